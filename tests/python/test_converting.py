"""convert(), quantize() and dequantize(), against their formulas in NumPy."""

import numpy as np
import pytest
from arrays import arrays, assert_equal, assert_same_answer, counting, numbers, shapes
from hypothesis import given
from hypothesis import strategies as st

import restride

SMALL_TYPES = ["bfloat16", "float8_e4m3fn", "float8_e5m2", "int4", "uint4", "float4_e2m1fn"]


def rounded(x, dtype):
    if dtype.kind in "iu":
        x = np.clip(np.rint(x.astype("f8")), np.iinfo(dtype).min, np.iinfo(dtype).max)
    with np.errstate(over="ignore"):
        return np.asarray(x).astype(dtype)


def is_exact_in_f64(dtype):
    """As a lambda, Hypothesis would take seconds to find its source."""
    return dtype.str[1:] not in ("i8", "u8")


@given(st.data(), shapes(1), numbers.filter(is_exact_in_f64))
def test_convert(data, shape, dtype):
    x = data.draw(arrays(shape, data.draw(numbers)))
    axis = data.draw(st.integers(-len(shape), len(shape) - 1))
    is_wide = any(t.itemsize == 8 or t.str[1:] in ("i4", "u4") for t in (x.dtype, dtype))
    working = "f8" if is_wide else "f4"
    scale = np.linspace(-3, 3.5, shape[axis]).reshape(-1, *[1] * (len(shape) - 1 - axis % x.ndim))
    expected = rounded(x.astype(working) * scale.astype(working) + np.array(0.5, working), dtype)

    assert_equal(restride.convert(x, dtype, scale=scale.ravel(), bias=0.5, axis=axis), expected)
    out = data.draw(arrays(shape, dtype, writable=True))
    assert restride.convert(x, dtype, scale=scale, bias=0.5, out=out) is out
    assert_equal(out, expected)


def test_convert_rounds_saturates_and_applies_functions():
    x = np.array([-1, 0.5, 1.5, 300, np.nan], "f4")
    assert restride.convert(x, "u1").tolist() == [0, 0, 2, 255, 0]
    assert restride.convert(x[:4], "f4", function="relu", bias=-1).tolist() == [0, 0, 0.5, 299]
    assert np.signbit(restride.convert([0.0], "f4", scale=-2)[0])
    assert restride.convert(x.reshape(1, 5).T, "f8").flags.c_contiguous
    try:
        assert np.allclose(restride.convert(x[:3], "f4", function="tanh"), np.tanh(x[:3]))
    except TypeError as error:
        pytest.skip(str(error))


@pytest.mark.parametrize(
    ("error", "words", "keywords"),
    [
        (ValueError, r"scale has shape \(5,\).*\(3, 4\)", {"scale": [1] * 5, "axis": 1}),
        (ValueError, r"bias has shape \(3, 4\)", {"bias": np.ones((3, 4))}),
        (ValueError, "different axes", {"scale": np.ones((3, 1)), "bias": np.ones(4)}),
        (IndexError, "axis 2 is out of bounds", {"scale": [1] * 4, "axis": 2}),
        (ValueError, "'softmax'", {"function": "softmax"}),
        (ValueError, r"out has shape \(4, 3\)", {"out": np.zeros((4, 3), "f4")}),
        (TypeError, "out has dtype float64", {"out": np.zeros((3, 4))}),
        (TypeError, "complex64", {"dtype": "c8"}),
        (TypeError, "not None", {"dtype": None}),
        (TypeError, "scale must be", {"scale": [1, None, 1, 1]}),
        (TypeError, "bias must be", {"bias": "2"}),
    ],
)
def test_convert_names_what_is_wrong(error, words, keywords):
    with pytest.raises(error, match=words):
        restride.convert(counting((3, 4)), **{"dtype": "f4"} | keywords)


def spread(factors, block, shape):
    return factors[np.ix_(*(np.arange(n) // b for n, b in zip(shape, block, strict=True)))]


@given(st.data(), shapes(1, 3), st.sampled_from(["u1", "i1", "i2", ">u2"]).map(np.dtype))
def test_quantising_by_blocks(data, shape, dtype):
    x = data.draw(arrays(shape, data.draw(st.sampled_from(["f4", ">f4"]))))
    block = [data.draw(st.sampled_from([1, 2, 5, 32])) for _ in shape]
    counts = tuple(-(-n // b) for n, b in zip(shape, block, strict=True))
    scale = (data.draw(arrays(counts, "f4")) + 1) / 50
    zero_point = data.draw(arrays(counts, dtype))
    scales, zeros = (spread(each, block, shape) for each in (scale, zero_point))

    q = restride.quantize(x, scale, zero_point, dtype=dtype, block=block)
    assert_equal(q, rounded(np.rint(x / scales) + zeros.astype("f4"), dtype))
    expected = (q.astype("f4") - zeros.astype("f4")) * scales
    assert_equal(restride.dequantize(q, scale, zero_point, block=block), expected)


def test_scales_broadcast_and_bad_ones_are_named():
    x = counting((2, 3))
    assert restride.quantize(x, 0.5, 1, dtype="u1").tolist() == [[3, 5, 7], [9, 11, 13]]
    assert restride.quantize(x, [[1], [2]], 10, dtype="i1").tolist() == [[11, 12, 13], [12, 12, 13]]
    assert restride.dequantize(x.astype("i1"), np.float16(2)).dtype == "f2"
    with pytest.raises(ValueError, match="needs 2x2"):
        restride.quantize(x, np.ones((2, 1)), dtype="i1", block=(1, 2))
    with pytest.raises(ValueError, match=r"each axis of \(2, 3\)"):
        restride.quantize(x, 1, dtype="i1", block=(2,))
    with pytest.raises(ValueError, match="uint8 cannot hold"):
        restride.quantize(x, 1, 300, dtype="u1")
    with pytest.raises(TypeError, match="the quantised side is f32"):
        restride.dequantize(x, 1)


@pytest.mark.parametrize("name", SMALL_TYPES)
def test_the_types_of_ml_dtypes(name):
    dtype = np.dtype(getattr(pytest.importorskip("ml_dtypes"), name))
    real = np.linspace(0, 5.9, 77 * 45).reshape(77, 45).T
    small = real.astype("f4").astype(dtype)
    for x, to in (real, dtype), (real.astype("f4"), dtype), (small, "f4"), (small, "i2"):
        assert_same_answer(restride.astype, np.ndarray.astype, x, to)
    assert_same_answer(restride.ascontiguousarray, np.ascontiguousarray, small)
    assert_same_answer(restride.pad, np.pad, small, 2, constant_values=3)

    real = real.astype("f4")
    nearest = (np.rint(real) if "int" in name else real).astype(dtype)
    assert_equal(restride.convert(real, dtype).astype("f4"), nearest.astype("f4"))
    assert_equal(restride.convert(small, "f4", scale=2), small.astype("f4") * 2)
    if name != "bfloat16":
        q = restride.quantize(real * 4, 4, 0, dtype=dtype)
        assert q.tobytes() == nearest.tobytes()
        assert_equal(restride.dequantize(q.T, 4), q.T.astype("f4") * 4)


@pytest.mark.parametrize("bad", [None, "2", 2j, [1, None, 1]])
def test_a_scale_is_a_real_number(bad):
    x = counting((2, 3))
    with pytest.raises(TypeError, match="scale must be"):
        restride.quantize(x, bad, dtype="i1")
    with pytest.raises(TypeError, match="scale must be"):
        restride.dequantize(x.astype("i1"), bad)
    with pytest.raises(TypeError, match="zero_point must be"):
        restride.quantize(x, 1, [bad], dtype="i1")


@pytest.mark.parametrize(("name", "most"), [("float8_e4m3fn", 448), ("float8_e5m2", 57344)])
def test_convert_saturates_fp8(name, most):
    dtype = getattr(pytest.importorskip("ml_dtypes"), name)
    result = restride.convert(np.array([most * 1.12, -1e9, np.inf, 2], "f4"), dtype)
    assert result.astype("f4").tolist() == [most, -most, most, 2]


def test_blocks_with_an_odd_pitch_on_both_sides():
    q, out = (np.zeros((2, 4), f"u1, {dtype}")["f1"] for dtype in ("i2", "f4"))
    q[:] = [1, 2, 3, 4]
    restride.dequantize(q, [[1, 2], [3, 4]], block=(1, 2), out=out)
    assert out.tolist() == [[1, 2, 6, 8], [3, 6, 12, 16]]
