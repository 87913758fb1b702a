"""Runs NumPy's or einops' own tests on our functions: in_their_place.py pad|concatenate|einops."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest

import restride
from restride import _core

calls = {"in all": 0, "reached the library": 0}


def counted(ours, theirs):
    """Our function leaves some work to theirs, which it finds under the name that is replaced."""
    depth = 0

    def replacement(*arguments, **keywords):
        nonlocal depth
        if depth:
            return theirs(*arguments, **keywords)
        depth, before = 1, _core.library_calls()
        try:
            result = ours(*arguments, **keywords)
            calls["reached the library"] += _core.library_calls() > before
            return result
        finally:
            depth = 0
            calls["in all"] += 1

    return replacement


def pad():
    np.pad = counted(restride.pad, np.pad)
    return [Path(np.__file__).parent / "lib/tests/test_arraypad.py"]


def concatenate():
    for name in "concatenate", "stack":
        replacement = counted(getattr(restride, name), getattr(np, name))
        setattr(np, name, replacement)
        setattr(np._core, name, replacement)
    tests = Path(np.__file__).parent / "_core/tests/test_shape_base.py"
    return [tests, "-k", "(TestConcatenate or test_stack) and not test_huge_list_error"]


def einops():
    import einops
    import einops.einops

    os.environ["EINOPS_TEST_BACKENDS"] = "numpy"
    einops.rearrange = einops.einops.rearrange = counted(restride.rearrange, einops.rearrange)
    tests = Path(einops.__file__).parent / "tests"
    return [tests / "test_ops.py", tests / "test_examples.py", "-k", "not array_api"]


_core.set_eager(True)
arguments = {suite.__name__: suite for suite in (pad, concatenate, einops)}[sys.argv[1]]()
status = pytest.main(["-q", "-p", "no:cacheprovider", *map(str, arguments)])
print(f"{sys.argv[1]}:", ", ".join(f"{count} calls {what}" for what, count in calls.items()))
sys.exit(status or not calls["reached the library"])
