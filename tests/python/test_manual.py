"""Each block of Python in the README and the manual runs."""

import re
from pathlib import Path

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
    for module in "torch", "einops", "ml_dtypes":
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
        assert getattr(restride, name).__doc__
        assert f"`{name}" in PAGES[1].read_text()
