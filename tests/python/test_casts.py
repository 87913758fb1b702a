"""What NumPy does about a cast besides its values: warnings, errors, and ways to name a dtype."""

import warnings

import numpy as np
import pytest
from arrays import assert_equal, assert_same_answer, counting, in_the_library

import restride
from restride import _core


def copied(module, x, dtype):
    module.copyto(out := np.zeros(x.shape, dtype), x, "unsafe")
    return out


CASTS = [
    lambda module, x, dtype: getattr(module, "astype", np.ndarray.astype)(x, dtype),
    lambda module, x, dtype: module.ascontiguousarray(x, dtype),
    copied,
]


def outcome(cast, *arguments):
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        try:
            return cast(*arguments).tobytes(), [str(each.message) for each in heard]
        except FloatingPointError as error:
            return str(error)


@pytest.mark.parametrize(
    ("source", "dtype", "values"),
    [
        ("f4", "f2", [1e30, -65520, 65519.9, np.inf, np.nan, 1e-30]),
        (">f8", "f2", [-1e30, 65520, 65519.999, -np.inf, 1e-6]),
        ("f8", "f4", [1e300, -3.4028236e38, 3.4028235e38, 1e-300, 5e-324]),
        ("u2", "f2", [65519, 65520]),
        ("i4", ">f2", [65519, 65520, -65520]),
        ("i8", "f2", [-(2**40)]),
        ("f4", "i4", [np.nan, 2**31, -np.inf]),
        ("f2", "u1", [np.nan, np.inf]),
        ("f8", "i8", [np.nan, 1e19]),
    ],
)
@pytest.mark.parametrize("rows", [3, 3000])
def test_errstate(source, dtype, values, rows):
    _core.set_eager(rows == 3)
    states = [{"all": "raise"}, {"invalid": "raise", "over": "raise"}]
    if np.dtype(dtype).kind == "f":
        states += [{}, {"all": "ignore"}, {"all": "warn"}]
    for number, value in enumerate(values):
        whole = np.ones((rows, 11), source)
        whole[-number % rows, -1 - 2 * (number % 2)] = value
        for x in whole, whole[::-1, ::2].T, np.broadcast_to(whole[:, -1:], whole.shape):
            for state in states:
                with np.errstate(**state):
                    for cast in CASTS:
                        assert outcome(cast, restride, x, dtype) == outcome(cast, np, x, dtype)


def test_values_that_fit_stay_in_the_library():
    _core.set_eager(False)
    x = counting((100, 300), "f8").T
    x[5, 5:8] = -65519, -np.inf, np.nan
    with in_the_library(2):
        assert_equal(restride.astype(x, "f2"), x.astype("f2"))
        assert_equal(restride.astype(x, "f4", order="C"), x.astype("f4"))
    with in_the_library(1), np.errstate(all="raise"):
        assert_equal(restride.astype(x[6:], "i2"), x[6:].astype("i2"))


@pytest.mark.parametrize("repeats", [1, 10_000])
def test_an_integer_that_numpy_leaves_undefined_saturates(repeats):
    _core.set_eager(False)
    x = np.array([-1, 300, np.nan, 1e30] * repeats, "f4")
    assert restride.astype(x, "u1").tolist() == [0, 255, 0, 255] * repeats


@pytest.mark.parametrize("name", ["Float32DType", "Int16DType", "StrDType", "ObjectDType"])
def test_a_class_of_dtypes(name):
    if not hasattr(np, "dtypes"):
        pytest.skip("needs NumPy 1.25")
    dtype, x = getattr(np.dtypes, name), counting((3, 4), "f8")
    for given in x, x.T, x.astype(object):
        assert_same_answer(restride.ascontiguousarray, np.ascontiguousarray, given, dtype)
        assert_same_answer(restride.asfortranarray, np.asfortranarray, given, dtype)
        for keywords in {}, {"copy": False}, {"casting": "safe"}:
            assert_same_answer(restride.astype, np.ndarray.astype, given, dtype, **keywords)
    assert restride.convert(x, np.dtypes.Int16DType).dtype == "i2"


@pytest.mark.parametrize("dtype", [np.longdouble, np.clongdouble])
@pytest.mark.parametrize("size", [20, 50_000])
def test_padding_holds_nothing_of_an_earlier_result(dtype, size):
    x, count = np.ones(size, "f4"), size * np.dtype(dtype).itemsize
    for _ in range(3):
        restride.ascontiguousarray(np.broadcast_to(np.uint8(0xAB), count))
        assert b"\xab\xab\xab" not in restride.astype(x, dtype).tobytes()
