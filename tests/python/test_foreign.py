"""Buffers, DLPack, and what is left to NumPy."""

import array

import numpy as np
import pytest
from arrays import assert_equal, assert_same_answer, counting, in_the_library

import restride


class OnlyDLPack:
    def __init__(self, x):
        self.x = x

    def __dlpack__(self, **keywords):
        return self.x.__dlpack__(**keywords)

    def __dlpack_device__(self):
        return self.x.__dlpack_device__()


@pytest.mark.parametrize("wrap", [OnlyDLPack, memoryview])
def test_a_source_is_borrowed(wrap):
    x = counting((30, 20)).T
    with in_the_library(5):
        assert_equal(restride.ascontiguousarray(wrap(x)), x)
        assert_equal(restride.astype(wrap(x), "i2"), x.astype("i2"))
        assert_equal(restride.convert(wrap(x), "f8"), x.astype("f8"))
        assert_equal(restride.pad(wrap(x), 1), np.pad(x, 1))
        assert_equal(restride.stack([wrap(x), x]), np.stack([x, x]))
    assert np.shares_memory(restride.reshape(wrap(x), (20, 5, 6)), x)


def test_a_buffer_is_written():
    numbers = array.array("h", [0] * 4)
    restride.copyto(numbers, counting((4,), "i1")[::-1])
    assert numbers.tolist() == [4, 3, 2, 1]
    with pytest.raises(ValueError, match="read-only"):
        restride.copyto(memoryview(b"abcd"), counting((4,), "u1"))
    with pytest.raises(TypeError):
        restride.copyto([1, 2], counting((2,)))


def test_a_mapped_file(tmp_path):
    x = counting((30, 20), ">i2")
    x.tofile(tmp_path / "samples")
    mapped = np.memmap(tmp_path / "samples", ">i2", "r", shape=x.shape)
    with in_the_library(2):
        assert_equal(restride.ascontiguousarray(mapped.T), x.T)
        assert_equal(restride.astype(mapped, "f4"), x.astype("f4"))


@pytest.mark.parametrize(
    "x", [[[1, 2], [3, 4]], 5, np.float32(2), np.ma.masked_less(counting((2, 2)), 2).T]
)
def test_lists_scalars_and_subclasses_get_numpys_answer(x):
    assert_same_answer(restride.ascontiguousarray, np.ascontiguousarray, x)
    assert_same_answer(restride.asfortranarray, np.asfortranarray, x, "f8")
    assert_same_answer(restride.reshape, np.reshape, x, -1)
    assert_same_answer(restride.roll, np.roll, x, 1)
    assert_same_answer(restride.pad, np.pad, x, 1)
    assert_same_answer(restride.take, np.take, x, [0], 0)
    assert_same_answer(restride.stack, np.stack, [x, x])
    assert_same_answer(restride.concatenate, np.concatenate, [x, x])


def test_strings_of_varying_length_are_left_to_numpy():
    if not hasattr(getattr(np, "dtypes", None), "StringDType"):
        pytest.skip("needs NumPy 2")
    x = np.array([["a" * 40, "b"], ["c", "d" * 90]], np.dtypes.StringDType())
    with in_the_library(0):
        assert restride.ascontiguousarray(x.T).tolist() == x.T.tolist()
        assert restride.roll(x, 1, 0).tolist() == x[::-1].tolist()
        assert restride.concatenate([x, x]).tolist() == x.tolist() * 2


class LendsACopy(OnlyDLPack):
    """As an array of Arrow with a null does."""

    def __array__(self, dtype=None, copy=None):
        return self.x.copy()


def test_a_copy_is_no_destination():
    x = counting((2, 2))
    for write in (
        lambda out: restride.copyto(out, x),
        lambda out: restride.take(x, [1, 0], 0, out),
        lambda out: restride.stack(list(x), out=out),
        lambda out: restride.convert(x, "f4", out=out),
        restride.transpose_inplace,
    ):
        with pytest.raises(TypeError):
            write(LendsACopy(x + 1))


def test_a_mask_is_never_lost():
    x = np.ma.masked_less(counting((2, 3)), 3)
    for call in (
        lambda: restride.transpose_inplace(x),
        lambda: restride.convert(x, "f8"),
        lambda: restride.convert(x.data, "f4", scale=2, out=x),
        lambda: restride.quantize(x, 1, dtype="i1"),
        lambda: restride.pack(x, [1], [2]),
        lambda: restride.rearrange(x, "a b -> b a"),
    ):
        with pytest.raises(TypeError, match="mask"):
            call()
    assert x.tolist() == [[None, None, 3], [4, 5, 6]]


class Overrides:
    """Like an array of dask, it gets NumPy's calls. It returns their arguments."""

    def __array_function__(self, function, types, arguments, keywords):
        return function.__name__, arguments, keywords

    def astype(self, *arguments, **keywords):
        return arguments, keywords


def test_another_kind_of_array_gets_only_what_the_caller_wrote():
    x = Overrides()
    for name, arguments, keywords in [
        ("concatenate", [[x, x]], {}),
        ("concatenate", [[np.ones(2), x]], {"axis": 1, "dtype": "f4"}),
        ("stack", [[x, x]], {}),
        ("stack", [[x, x]], {"axis": -1}),
        ("take", [x, [1]], {}),
        ("take", [x, [1]], {"axis": None}),
        ("take", [x, [1]], {"axis": 0, "mode": "wrap"}),
        ("reshape", [x, -1], {}),
        ("roll", [x, 1], {}),
        ("pad", [x, 1], {}),
        ("pad", [x, 1], {"mode": "reflect", "reflect_type": "odd"}),
    ]:
        ours, numpys = (getattr(each, name)(*arguments, **keywords) for each in (restride, np))
        assert ours == numpys
    assert restride.astype(x, "f4") == x.astype("f4")
