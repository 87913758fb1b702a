"""Random arrays in random layouts, and comparisons with NumPy."""

import math
import warnings
from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import strategies as st

from restride import _core

NUMBERS = ["?", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"]
SWAPPED = [np.dtype(name).newbyteorder() for name in ("i2", "u4", "i8", "f2", "f4", "f8")]
RECORD = np.dtype([("a", "u1"), ("b", "f4", 2), ("c", ">i2")])
WITH_HOLES = np.dtype([("a", "u1"), ("b", "f8")], align=True)
OTHERS = ["c8", ">c16", "g", "M8[s]", "m8[ms]", "S3", "U2", "O", RECORD, WITH_HOLES]

numbers = st.sampled_from(NUMBERS + SWAPPED).map(np.dtype)
dtypes = st.sampled_from(NUMBERS + SWAPPED + OTHERS).map(np.dtype)
sizes = st.sampled_from([1, 2, 3, 4, 5, 6, 7, 2, 3, 4, 17, 64, 0])


def shapes(least=0, most=4):
    return st.lists(sizes, min_size=least, max_size=most).map(tuple).filter(is_small)


def is_small(shape):
    return math.prod(size or 1 for size in shape) <= 10000


def counting(shape, dtype="f4"):
    return np.arange(1, math.prod(shape) + 1).astype(dtype).reshape(shape)


def values(shape, dtype, seed):
    """Every type can hold them, once they are truncated."""
    random = np.random.default_rng(seed)
    if dtype.kind in "iu":
        return random.integers(-(2**63), 2**63, shape).astype(dtype)
    whole = random.integers(0, 2 if dtype.kind == "b" else 100, shape)
    return np.asarray(whole + random.random(shape) if dtype.kind in "fc" else whole).astype(dtype)


@st.composite
def arrays(draw, shape=None, dtype=None, writable=False):
    """With any order, steps and flips; perhaps unaligned, at an odd pitch, or broadcast."""
    shape = draw(shapes()) if shape is None else shape
    dtype = draw(dtypes) if dtype is None else np.dtype(dtype)
    order = draw(st.permutations(range(len(shape))))
    steps = [draw(st.sampled_from([1, 1, 1, -1, 2, -3])) for _ in shape]
    whole = [shape[k] * abs(steps[k]) for k in order]
    holder = draw(st.sampled_from([[], [], [], [("before", "u1")], [("before", "V16")]]))
    parent = np.zeros(whole, [*holder, ("field", dtype)])["field"]
    view = parent.transpose(np.argsort(order).tolist())
    view = view[(*(slice(None, None, step) for step in steps), ...)]
    view[...] = values(shape, dtype, draw(st.integers(0, 99)))
    if not writable and shape and shape[0] and draw(st.integers(0, 9)) == 0:
        return np.broadcast_to(view[:1], shape)
    return view


def layout(x):
    return [stride for size, stride in zip(x.shape, x.strides, strict=True) if size > 1]


def assert_equal(ours, theirs):
    assert (type(ours), ours.dtype, ours.shape) == (type(theirs), theirs.dtype, theirs.shape)
    if ours.dtype.kind in "biuf" and ours.dtype.char != "g":
        assert ours.tobytes() == theirs.tobytes()
    elif ours.dtype.kind == "O":  # they may hold arrays, which have no truth value
        assert repr(ours.tolist()) == repr(theirs.tolist())
    else:
        assert np.array_equal(ours, theirs)


def assert_same_answer(ours, numpys, *arguments, **keywords):
    """The same exception, or the same values, layout and sharing of memory."""
    if hasattr(ours, "__wrapped__"):  # also without its shortcut
        assert_same_answer(ours.__wrapped__, numpys, *arguments, **keywords)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            expected = numpys(*arguments, **keywords)
        except Exception as error:
            with pytest.raises(type(error)) as raised:
                ours(*arguments, **keywords)
            assert str(raised.value) == str(error)
            return
        result = ours(*arguments, **keywords)
    if not isinstance(expected, np.ndarray):
        assert (type(result), result) == (type(expected), expected)
        return
    assert_equal(result, expected)
    assert result.flags.writeable == expected.flags.writeable
    if expected.size:
        assert layout(result) == layout(expected)
    if isinstance(given := arguments[0], np.ndarray):
        assert np.may_share_memory(result, given) == np.may_share_memory(expected, given)


@contextmanager
def in_the_library(calls=None):
    """At least one call reaches it, or else exactly that many."""
    before = _core.library_calls()
    yield
    made = _core.library_calls() - before
    assert made > 0 if calls is None else made == calls
