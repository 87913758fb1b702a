"""Each block of Python in the README and the manual runs, and each function describes itself."""

import inspect
import pickle
import pydoc
import re
from pathlib import Path

import numpy as np
import pytest

import restride

TOP = Path(__file__).parents[2]
PAGES = [TOP / "README.md", TOP / "docs/python.md"]
BLOCKS = {
    f"{page.name}-{number}": code
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL))
}


@pytest.mark.parametrize("name", BLOCKS)
def test_a_block_runs(name):
    for module in "torch", "einops", "ml_dtypes", "gguf":
        if module in BLOCKS[name]:
            pytest.importorskip(module)
    exec(BLOCKS[name], names := {})
    if name.startswith("README"):
        assert names["batch"].shape == (32, 3, 224, 224)
        assert (names["batch"] == 1).all()
    else:
        assert "assert" in BLOCKS[name]


def test_every_function_is_described():
    for name in restride.__all__:
        assert inspect.unwrap(getattr(restride, name)).__doc__
        assert f"`{name}" in PAGES[1].read_text()


@pytest.mark.parametrize("name", ["astype", "copyto", "pad", "stack", "take"])
def test_a_function_with_a_shortcut_is_like_any_other(name):
    function = getattr(restride, name)
    plain, x = function.__wrapped__, np.arange(3)
    assert pickle.loads(pickle.dumps(function)) is function
    assert inspect.signature(function) == inspect.signature(plain)
    assert plain.__doc__.splitlines()[0] in pydoc.render_doc(function)
    assert str(inspect.signature(plain)) in pydoc.render_doc(function)
    first = next(iter(inspect.signature(plain).parameters))
    for arguments, keywords in (
        ([], {}),
        ([x] * 7, {}),
        ([x, 0], {first: x}),
        ([], {"x": x, "dtype": "f4"}),
    ):
        with pytest.raises(TypeError) as expected:
            plain(*arguments, **keywords)
        with pytest.raises(TypeError, match=re.escape(str(expected.value))):
            function(*arguments, **keywords)


def test_a_shortcut_reads_keywords():
    x = np.arange(6).reshape(2, 3)
    assert restride.roll(axis=1, shift=1, a=x).tolist() == [[2, 0, 1], [5, 3, 4]]
    assert restride.roll(x, 1, **{"".join(["ax", "is"]): 0}).tolist() == [[3, 4, 5], [0, 1, 2]]
