"""`then` and `out`, against NumPy's operation followed by the conversion."""

import tracemalloc

import numpy as np
import pytest
from arrays import (
    arrays,
    assert_equal,
    assert_same_answer,
    counting,
    dtypes,
    in_the_library,
    numbers,
    shapes,
)
from hypothesis import given
from hypothesis import strategies as st

import restride
from restride import Convert, Dequantize, Quantize, _core

FUNCTIONS = {
    Convert: restride.convert,
    Quantize: restride.quantize,
    Dequantize: restride.dequantize,
}
NAMES = ["stack", "concatenate", "pad", "roll", "take", "rearrange", "pack", "unpack"]


def second_call(x, then):
    return FUNCTIONS[type(then)](x, **vars(then))


def padded_by_indices(x, widths, mode):
    for axis, (before, after) in enumerate(widths):
        forth, places = list(range(x.shape[axis])), np.arange(-before, x.shape[axis] + after)
        back = {"reflect": forth[-2:0:-1], "symmetric": forth[::-1]}.get(mode, [])
        x = x.take(np.take(forth + back, places, mode="clip" if mode == "edge" else "wrap"), axis)
    return x


def draw_call(data, name, dtype):
    """Return the arguments, the keywords, and the result without `then`."""
    shape = data.draw(shapes(1, 3).filter(lambda shape: np.prod(shape) < 600))
    x, axis = data.draw(arrays(shape, dtype)), data.draw(st.integers(-len(shape), len(shape) - 1))
    keywords, oracle = {}, np
    if name in ("stack", "concatenate"):
        others = data.draw(st.just([x] * 9) | st.lists(arrays(shape, dtype), max_size=3))
        arguments = [x, *others], axis
    elif name == "pad":
        modes = ["constant", "edge", "reflect", "symmetric", "wrap"] if x.size else ["constant"]
        widths = [(data.draw(st.integers(0, 4)), data.draw(st.integers(0, 2))) for _ in shape]
        if (mode := data.draw(st.sampled_from(modes))) == "constant":
            keywords = {"constant_values": 3}
        arguments = x, widths, mode
        if mode != "constant" and not x.dtype.hasobject:  # NumPy 1 is wrong in a wide border
            return arguments, keywords, padded_by_indices(x, widths, mode)
    elif name == "roll":
        arguments = x, data.draw(st.integers(-9, 9)), data.draw(st.sampled_from([axis, None]))
    elif name == "take":
        counts = data.draw(st.sampled_from([(), (5,), (2, 3), (4, 1, 2)])) if shape[axis] else (0,)
        places = np.random.default_rng(axis + 3).integers(-shape[axis], shape[axis] or 1, counts)
        arguments = x, places.astype(data.draw(st.sampled_from(["i1", "i4", ">i4", "i8"]))), axis
    elif name == "rearrange":
        oracle, keywords = pytest.importorskip("einops"), {"p": 2}
        results = ["h (w p c)", "(c p) 1 h w", "c (h p) w", "(w c h p)", "h p w c"]
        x = data.draw(arrays((6, 4, 3), dtype))
        arguments = x, f"(h p) w c -> {data.draw(st.sampled_from(results))}"
    else:
        oracle, arguments = restride, (x, [axis], [data.draw(st.integers(1, 5))], 3)
        if name == "unpack":
            arguments = restride.pack(*arguments), [axis], shape
    return arguments, keywords, np.asarray(getattr(oracle, name)(*arguments, **keywords))


def draw_conversion(data, kind, shape, source):
    if kind is Convert:
        axis = data.draw(st.sampled_from([None, *range(len(shape))]))
        period = data.draw(st.sampled_from([3, 100]))
        scale = 0.3 if axis is None else np.arange(shape[axis]) % period - 1.5
        function, divide = data.draw(st.sampled_from([None, "relu"])), data.draw(st.booleans())
        keywords = {"scale": scale, "bias": 2, "axis": axis, "function": function, "divide": divide}
        return Convert(data.draw(numbers), **keywords)
    block = [data.draw(st.sampled_from([1, 2, 3, 6, 32])) for _ in shape]
    counts = [-(-size // length) for size, length in zip(shape, block, strict=True)]
    if data.draw(st.booleans()):
        block, counts = None, [data.draw(st.sampled_from([1, size])) for size in shape]
        counts = counts[data.draw(st.integers(0, len(shape))) :]
    scale = (counting(counts) % 7 + 1) / 4
    if kind is Dequantize:
        return Dequantize(scale, counting(counts, source), block=block)
    dtype = data.draw(st.sampled_from(["u1", "i1", ">i2"]))
    return Quantize(scale, counting(counts, dtype), dtype=dtype, block=block)


def draw_composed(data, name, is_native=False):
    kind = data.draw(st.sampled_from(list(FUNCTIONS)))
    sources = ["u1", "i1", "i2"] if kind is Dequantize else ["u1", "f2", "f4", "f8"]
    source = data.draw(st.sampled_from(sources + ([] if is_native else [">i2"])))
    arguments, keywords, first = draw_call(data, name, source)
    return arguments, keywords, first, draw_conversion(data, kind, first.shape, source)


@pytest.mark.parametrize("name", NAMES)
@given(st.data())
def test_then_gives_the_bits_of_two_calls(name, data):
    arguments, keywords, first, then = draw_composed(data, name)
    function, expected = getattr(restride, name), second_call(first, then)
    result = function(*arguments, **keywords, then=then)
    assert_equal(result, expected)
    assert result.flags.c_contiguous
    out = data.draw(arrays(expected.shape, expected.dtype, writable=True))
    assert function(*arguments, **keywords, then=then, out=out) is out
    assert_equal(out, expected)


@pytest.mark.parametrize("name", NAMES)
@given(st.data())
def test_out_alone(name, data):
    dtype = data.draw(numbers if "pack" in name else dtypes.filter(lambda t: not t.names))
    arguments, keywords, expected = draw_call(data, name, dtype)
    if expected.ndim:
        out = data.draw(arrays(expected.shape, expected.dtype, writable=True))
        assert getattr(restride, name)(*arguments, **keywords, out=out) is out
        assert_equal(out, expected)


@pytest.mark.parametrize("mode", ["reflect", "symmetric", "wrap"])
def test_a_wide_border_is_the_same_at_an_odd_pitch(mode):
    for size in 2, 3:
        x, out = (np.zeros(n, "u1, i2")["f1"] for n in (size, size + 9))
        x[:] = counting([size])
        expected = padded_by_indices(x, [(8, 1)], mode)
        assert_equal(restride.pad(x, (8, 1), mode), expected)
        assert_equal(restride.pad(x.copy(), (8, 1), mode, out=out), expected)


@pytest.mark.parametrize("name", NAMES)
@given(st.data())
def test_then_for_tensors(name, data):
    torch = pytest.importorskip("torch")

    def as_tensor(x):
        if isinstance(x, list) and isinstance(x[0], np.ndarray):
            return [as_tensor(each) for each in x]
        if not isinstance(x, np.ndarray):
            return x
        return torch.from_numpy(x.astype(x.dtype.newbyteorder("=")))

    arguments, keywords, first, then = draw_composed(data, name, is_native=True)
    then.dtype = then.dtype and np.dtype(then.dtype).newbyteorder("=")
    function, expected = getattr(restride, name), second_call(first, then)
    arguments, then.scale = [as_tensor(each) for each in arguments], as_tensor(then.scale)
    assert_equal(function(*arguments, **keywords, then=then).numpy(), expected)
    for conversion, wanted in (then, expected), (None, first):
        out = as_tensor(np.ones_like(wanted, order="F"))
        assert function(*arguments, **keywords, then=conversion, out=out) is out
        assert_equal(out.numpy(), wanted)


IMAGE = counting((6, 8, 3), "u1")
MEAN, STD = np.array([0.4, 0.5, 0.6]), np.array([0.2, 0.25, 0.3])
IDS = np.array([[5, 0, 3], [3, -1, 1]], "i4")
ONE_PASS = {
    "stack": lambda module, x, **more: module.stack([x[1:], x[:-1], x[1:, ::-1]], **more),
    "concatenate": lambda module, x, **more: module.concatenate([x, x[:, 2:]], 1, **more),
    "pad": lambda module, x, **more: module.pad(x, [(1, 2), (3, 0), (0, 0)], **more),
    "roll": lambda module, x, **more: module.roll(x, (1, 2), (0, 1), **more),
    "take": lambda module, x, **more: module.take(x, IDS, 0, **more),
    "pack": lambda _, x, **more: restride.pack(x.swapaxes(0, 2), [1], [3], 7, **more),
    "unpack": lambda _, x, **more: restride.unpack(x.swapaxes(1, 2), [0], (45, 3), **more),
}


@pytest.mark.parametrize("name", ONE_PASS)
def test_normalising_is_one_pass_and_has_numpys_values(name):
    scale, bias = (1 / (255 * STD)).astype("f4"), (-MEAN / STD).astype("f4")
    first = ONE_PASS[name](np, IMAGE)
    with in_the_library(1):
        result = ONE_PASS[name](restride, IMAGE, then=Convert("f4", scale=scale, bias=bias))
    assert_equal(result, first * scale + bias)


def test_scales_follow_axes_that_the_library_sees_otherwise():
    table, scales = counting((6, 64), "i1"), counting((6, 2)) / 4
    with in_the_library(1):
        rows = restride.take(table, IDS, 0, then=Dequantize(scales[IDS], block=(1, 1, 32)))
    assert_equal(rows, table[IDS] * scales[IDS].repeat(32, -1))

    einops, pattern = pytest.importorskip("einops"), "(h p) w c -> h (w p c)"
    first = einops.rearrange(IMAGE, pattern, p=2)
    factors, steps = np.tile(STD, 16).astype("f4"), counting((3, 4))
    with in_the_library(2):
        scaled = restride.rearrange(IMAGE, pattern, p=2, then=Convert("f4", scale=factors))
        real = restride.rearrange(IMAGE, pattern, p=2, then=Dequantize(steps, block=(1, 12)))
    assert_equal(scaled, first * factors)
    assert_equal(real, first * steps.repeat(12, 1))
    assert restride.rearrange(IMAGE, "(out i) w c -> i out w c", out=2).shape == (3, 2, 8, 3)


@pytest.mark.parametrize("name", ONE_PASS)
@pytest.mark.parametrize("small", ["int4", "float4_e2m1fn", "float8_e4m3fn"])
def test_the_types_of_ml_dtypes_on_either_side(name, small):
    dtype, call = getattr(pytest.importorskip("ml_dtypes"), small), ONE_PASS[name]
    real = (IMAGE % 5).astype("f4") - 2
    expected = call(np, real.astype(dtype))
    assert_equal(call(restride, real.astype(dtype), then=Dequantize(2)), expected.astype("f4") * 2)
    expected = restride.quantize(call(np, real), 0.5, dtype=dtype)
    for out in None, np.zeros_like(expected, order="F"):
        result = call(restride, real, then=Quantize(0.5, dtype=dtype), out=out)
        assert result.tobytes() == expected.tobytes()


@pytest.mark.parametrize("name", ["pad", "roll"])
def test_a_tensor_goes_to_an_array_of_ml_dtypes(name):
    torch, dtype = pytest.importorskip("torch"), pytest.importorskip("ml_dtypes").bfloat16
    expected = ONE_PASS[name](np, IMAGE).astype(dtype)
    out = np.zeros_like(expected)
    ONE_PASS[name](restride, torch.from_numpy(IMAGE).bfloat16(), out=out)
    assert out.tobytes() == expected.tobytes()


def test_out_may_be_a_source_or_a_scale():
    x = counting((40, 30))
    restride.roll(x, (3, -7), (0, 1), then=Convert("f4", scale=2), out=x)
    assert_equal(x, np.roll(counting((40, 30)), (3, -7), (0, 1)) * 2)
    x = counting((40, 30))
    restride.concatenate([x[9:], x[:9]], then=Convert("f4", bias=1), out=x)
    assert_equal(x, np.roll(counting((40, 30)), -9, 0) + 1)
    x = counting((40, 30))
    restride.take(x, order := np.arange(40) * 7 % 40, 0, out=x)
    assert_equal(x, counting((40, 30))[order])
    assert restride.dequantize(np.full(x.shape, 3, "i1"), x, out=x) is x
    assert_equal(x, counting((40, 30))[order] * 3)


def test_divide_and_the_out_of_quantize():
    x, out = counting((100,)), np.zeros(200, "i1")[::2]
    assert_equal(restride.convert(x, "f4", scale=255, divide=True), x / np.float32(255))
    assert restride.quantize(x, 2, dtype="i1", out=out) is out
    assert_equal(out, np.rint(x / 2).astype("i1"))


@pytest.mark.parametrize("name", ONE_PASS)
def test_bad_input_is_named_and_out_is_kept(name):
    call = ONE_PASS[name]
    out = np.full(call(np, IMAGE).shape, 9, "f4")
    for error, words, keywords in [
        (TypeError, "then must be a Convert", {"then": np.float32}),
        (TypeError, "out has dtype float32", {"then": Convert("f8")}),
        (ValueError, "out has shape", {"then": Convert("f4"), "out": out[1:]}),
        (ValueError, "read-only", {"then": Convert("f4"), "out": np.broadcast_to(out, out.shape)}),
        (ValueError, r"scale has shape \(11,\)", {"then": Convert("f4", scale=[1] * 11)}),
        (ValueError, "scale tensor is 11", {"then": Dequantize([1] * 11)}),
        (ValueError, "block is", {"then": Dequantize(1, block=[1])}),
    ]:
        with pytest.raises(error, match=words):
            call(restride, IMAGE, **{"out": out} | keywords)
    assert (out == 9).all()


@pytest.mark.parametrize("index", [np.int32(6), np.int32(-(2**31)), np.int64(-(2**63))])
def test_an_index_out_of_range(index):
    for then in None, Convert("f4"):
        with pytest.raises(IndexError, match=str(index)):
            restride.take(IMAGE, np.array([0, index], index.dtype), 0, then=then)


@given(st.data(), shapes(1, 3), numbers, st.sampled_from(["same_kind", "unsafe", "safe"]))
def test_a_dtype_on_a_join_is_numpys(data, shape, dtype, casting):
    kinds = st.sampled_from(data.draw(st.lists(numbers, min_size=1, max_size=2)))
    pieces = [data.draw(arrays(shape, data.draw(kinds))) for _ in range(3)]
    axis = data.draw(st.integers(-len(shape), len(shape) - 1))
    for name in "stack", "concatenate":
        ours, numpys = getattr(restride, name), getattr(np, name)
        assert_same_answer(ours, numpys, pieces, axis, dtype=dtype, casting=casting)


def test_a_dtype_on_a_join_is_one_pass():
    _core.set_eager(False)
    pieces = list(counting((5, 40, 30)))
    with in_the_library(3):
        assert_equal(restride.stack(pieces, dtype="f2"), np.stack(pieces, dtype="f2"))
        assert_equal(restride.concatenate(pieces, 1, dtype="f8"), np.hstack(pieces).astype("f8"))
        assert_equal(restride.stack(pieces, out=np.zeros((5, 40, 30))), counting((5, 40, 30), "f8"))
    pieces[3][7, 7] = 1e9
    with pytest.warns(RuntimeWarning, match="overflow"):
        assert np.isinf(restride.stack(pieces, dtype="f2")[3, 7, 7])


def test_like_pieces_cost_a_few_pointers_each():
    pieces = list(counting((20_000, 3), "u1"))
    tracemalloc.start()
    result = restride.stack(pieces, then=Convert("f4", scale=2))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_equal(result, counting((20_000, 3), "u1") * np.float32(2))
    assert peak < result.nbytes + 32 * len(pieces)
