"""Packed views, tables, biases and ranges, against loops over bits and other projects' writers."""

import numpy as np
import pytest
from arrays import arrays, assert_equal, in_the_library, numbers
from hypothesis import given
from hypothesis import strategies as st

import restride
from restride import Convert, Dequantize, Quantize, packed

E2M1 = np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6, -0.0, -0.5, -1, -1.5, -2, -3, -4, -6], "f4")
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in range(1, 33)]
HALVES = ["int4", "uint4", "float4_e2m1fn"]
ORDERS = ["little", "big"]


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, "u1")


def from_hex(text):
    return np.frombuffer(bytes.fromhex(text), "u1")


def width(name):
    return 4 if name == "float4_e2m1fn" else int(name.partition("int")[2])


def naive(data, name, order="little"):
    bits = width(name)
    count = data.shape[-1] * 8 // bits
    digits = np.unpackbits(data, -1, count * bits, order).reshape(*data.shape[:-1], count, bits)
    codes = digits @ (1 << np.arange(bits, dtype="i8"))[:: 1 if order == "little" else -1]
    if name == "float4_e2m1fn":
        return E2M1[codes]
    return codes if name[0] == "u" else codes - (codes >> (bits - 1) << bits)


def limits(name):
    bits = width(name)
    return (0, 2**bits - 1) if name[0] == "u" else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)


def assert_holds(view, expected):
    assert_equal(restride.astype(view, "f8"), np.asarray(expected, "f8"))


def test_known_answers():
    assert_holds(packed(from_hex("236145"), "uint12"), [0x123, 0x456])
    assert_holds(packed(bytes.fromhex("010000ffffff"), "int24"), [1, -1])
    two = restride.dequantize(packed(from_hex("e4"), "int2"), 0.5)
    assert two.tolist() == [0, 0.5, -1, -0.5]
    biased = restride.dequantize(packed(from_hex("100f"), "uint4")[:3], 0.5, bias=-0.25)
    assert biased.tolist() == [-0.25, 0.25, 7.25]
    high_first, table = packed(from_hex("21"), "uint4", bitorder="big"), np.arange(16.0) ** 2 + 5
    assert restride.lookup(high_first, table).tolist() == [9, 6]
    assert restride.dequantize(high_first, 2, table=table).tolist() == [18, 12]


def test_known_answers_with_small_floats():
    ml = pytest.importorskip("ml_dtypes")
    x = packed(from_hex("21f7"), "float4_e2m1fn")
    assert restride.dequantize(x, from_hex("80").view(ml.float8_e8m0fnu)).tolist() == [
        1,
        2,
        12,
        -12,
    ]
    e4m3 = from_hex("44").view(ml.float8_e4m3fn)
    assert restride.dequantize(x, e4m3).tolist() == [1.5, 3, 18, -18]
    reals = np.array([1, 1.25, 4], "f4")
    assert restride.convert(reals, ml.float8_e8m0fnu).view("u1").tolist() == [127, 128, 129]
    assert restride.astype(reals, ml.float8_e8m0fnu).view("u1").tolist() == [127, 127, 129]


@pytest.mark.parametrize("order", ORDERS)
def test_every_width_is_read_and_written(order):
    for name in INTEGERS:
        memory = noise(3, 80)
        data, (low, high) = memory[::-1, 2:71], limits(name)
        view, expected = packed(data, name, bitorder=order), naive(data, name, order)
        assert view.data is data
        assert_equal(restride.convert(view, "i8"), expected)
        assert_equal(restride.convert(view, ">f8", scale=2), (expected * 2).astype(">f8"))
        for dtype in "?", "i1", "u2", "i4", "f4":
            assert_equal(restride.astype(view, dtype), expected.astype(dtype))

        wanted = np.random.default_rng(1).integers(2 * low - 2, 2 * high + 2, view.shape)[:, :-1]
        before, out = memory.copy(), view[:, :-1]
        assert restride.convert(wanted, name, out=out) is out
        assert np.array_equal(naive(data, name, order)[:, :-1], wanted.clip(low, high))
        start = 16 + wanted.shape[1] * width(name)
        changed = np.unpackbits(before ^ memory, -1, bitorder=order)
        assert not changed[:, :16].any()
        assert not changed[:, start:].any()


@pytest.mark.parametrize("order", ORDERS)
def test_a_mask_is_that_of_packbits(order):
    mask, data = noise(5, 43) > 99, np.zeros((5, 6), "u1")
    restride.convert(mask, "uint1", out=packed(data, "uint1", bitorder=order))
    assert_equal(data, np.packbits(mask, -1, order))
    assert_equal(restride.astype(packed(data, "uint1", bitorder=order)[:, :43], bool), mask)


def test_both_sides_may_be_packed_and_may_overlap():
    kinds = [("uint12", "big"), ("int3", "little"), ("int4", "little"), ("uint4", "big")]
    for name, order in kinds:
        for other, other_order in kinds:
            data = noise(2, 24)
            expected = naive(data, name, order)[:, :16].clip(*limits(other))
            source = packed(data, name, bitorder=order)[:, :16]
            restride.convert(source, other, out=packed(data, other, bitorder=other_order)[:, :16])
            assert np.array_equal(naive(data, other, other_order)[:, :16], expected)


@given(st.data(), numbers, st.sampled_from(["uint1", "int4", "int7", "uint12", "int24"]))
def test_the_other_side_has_any_layout(data, dtype, name):
    x, memory = data.draw(arrays((3, 8), dtype, writable=True)), noise(3, width(name))
    expected = np.rint(x.astype("f8")).clip(*limits(name))
    restride.convert(x, name, out=packed(memory, name))
    assert np.array_equal(naive(memory, name), expected)
    x[...] = 1
    restride.convert(packed(memory, name), dtype, out=x)
    assert_equal(x, restride.convert(expected, dtype))


@pytest.mark.parametrize("name", ["int2", "uint3", "int4", "uint4", "uint12"])
@pytest.mark.parametrize("order", ORDERS)
def test_quantising(name, order):
    x = np.random.default_rng(2).normal(0, 4, (6, 16)).astype("f4")
    scale, zero = noise(3, 4) / np.float32(99) + np.float32(0.1), noise(3, 4) % 2
    wide_scale, wide_zero = (each.repeat(2, 0).repeat(4, 1) for each in (scale, zero))
    codes = (np.rint(x / wide_scale) + wide_zero).clip(*limits(name))
    out = packed(noise(6, 2 * width(name)), name, bitorder=order)
    restride.quantize(x, scale, zero, dtype=name, block=(2, 4), out=out)
    assert np.array_equal(naive(out.data, name, order), codes)
    back = restride.dequantize(out, scale, zero, block=(2, 4), bias=-scale)
    assert_equal(back, (codes - wide_zero) * wide_scale - wide_scale)


def test_wide_unsigned_elements_and_packed_zero_points_are_dequantised():
    data, zeros = noise(2, 5), noise(2, 2, seed=1)
    expected = naive(data, "uint20").astype("f4") / 4
    assert_equal(restride.dequantize(packed(data, "uint20"), 0.25), expected)
    expected = naive(data[:, :4], "uint4") - naive(zeros, "uint4").repeat(2, 1)
    result = restride.dequantize(
        packed(data[:, :4], "uint4"), 1, packed(zeros, "uint4"), block=(1, 2)
    )
    assert_equal(result, expected.astype("f4"))


VIEWS = [
    lambda x: x,
    lambda x: x.transpose(),
    lambda x: x[1:, 1:-2],
    lambda x: x[::-1, ::-3],
    lambda x: x[None, 2, 3:],
    lambda x: x[..., 5],
    lambda x: x[1, 3, ...],
    lambda x: x[:0],
    lambda x: x.reshape(4, -1, 2).transpose(0, 2, 1),
    lambda x: x.reshape((2, 2, 12))[::-1, 1].transpose((1, 0)),
]


@pytest.mark.parametrize("name", HALVES)
@pytest.mark.parametrize("order", ORDERS)
def test_views_of_halves(name, order):
    for view in VIEWS:
        data = noise(4, 9)[::-1, 1:7]
        whole, expected = packed(data, name, bitorder=order), naive(data, name, order)
        assert view(whole).shape == view(expected).shape
        assert_holds(view(whole), view(expected))
        fresh = view(naive(noise(4, 6, seed=1), name))
        view(expected)[...] = fresh
        restride.convert(fresh, name, out=view(whole))
        assert_equal(naive(data, name, order), expected)


MOVES = {
    "take": lambda m, x, **k: m.take(x, [[2, -1], [0, 0]], 0, **k),
    "take columns": lambda m, x, **k: m.take(x, [4, 0, 3], -1, **k),
    "pad": lambda m, x, **k: m.pad(x, ((1, 0), (3, 1)), constant_values=3, **k),
    "pad zeros": lambda m, x, **k: m.pad(x, 1, **k),
    "reflect": lambda m, x, **k: m.pad(x, (2, 3), "reflect", **k),
    "concatenate": lambda m, x, **k: m.concatenate([x[:, 1:], x[:, :-1], x[:, 1:]], 1, **k),
    "stack": lambda m, x, **k: m.stack([x[:, 1:], x[:, :-1], x[:, 1:]], -1, **k),
}
ON_VALUES = {
    "take flat": lambda m, x, **k: m.take(x, [7, 1, 20], **k),
    "take one": lambda m, x, **k: m.take(x, 7, **k),
    "take wrapped": lambda m, x, **k: m.take(x, [7, 1], 0, mode="wrap", **k),
    "pad maximum": lambda m, x, **k: m.pad(x[:1], ((1, 0), (0, 0)), "maximum", **k),
    "concatenate flat": lambda m, x, **k: m.concatenate([x, x[1]], None, **k),
}


@pytest.mark.parametrize("move", MOVES | ON_VALUES)
@pytest.mark.parametrize("order", ORDERS)
def test_moving_halves(move, order):
    call = (MOVES | ON_VALUES)[move]
    for name in HALVES:
        data = noise(3, 5)
        x = packed(data, name, bitorder=order)[:, 1:]
        expected = np.asarray(call(np, naive(data, name, order)[:, 1:]), "f4")
        result = call(restride, x)
        assert (result.type, result.bitorder, result.shape) == (name, order, expected.shape)
        assert_holds(result, expected)
        assert_equal(call(restride, x, then=Convert("f4", scale=3)), np.asarray(expected * 3, "f4"))
        scale = noise(1, *expected.shape)[0, ...].astype("f4")
        result = call(restride, x, then=Dequantize(scale, bias=scale))
        assert_equal(result, np.asarray(expected * scale + scale))

        count = expected.size
        out = packed(noise(count), name)[1 : count + 1].reshape(expected.shape)
        assert call(restride, x, out=out) is out
        assert_holds(out, expected)


@pytest.mark.parametrize("move", ["take", "reflect", "concatenate", "stack"])
def test_a_move_with_a_table_is_one_pass(move):
    data, table = noise(3, 5), np.linspace(-1, 1, 16, dtype="f4")
    with in_the_library(2):  # the first copies the table
        result = MOVES[move](
            restride, packed(data, "uint4"), then=Dequantize(np.float32(2), table=table)
        )
    assert_equal(result, 2 * table[MOVES[move](np, naive(data, "uint4"))])


@pytest.mark.parametrize("name", ["int4", "int3"])
def test_any_operation_can_quantise_into_a_packed_view(name):
    x, out = noise(2, 8).astype("f4") - 128, packed(noise(2, 2, width(name)), name)
    restride.stack([x, -x], then=Quantize(16, dtype=name), out=out)
    assert np.array_equal(
        naive(out.data, name), np.rint(np.stack([x, -x]) / 16).clip(*limits(name))
    )


@pytest.mark.parametrize("dtype", ["u1", "f2", ">i4", "f4", "f8", "c16", "U2", "?"])
def test_lookup(dtype):
    for bits in 1, 3, 4, 8:
        data, name = noise(3, 24), f"uint{bits}"
        table = noise(2 << bits, np.dtype(dtype).itemsize).view(dtype)[::2, 0]
        table = noise(1 << bits).astype(dtype) if dtype in ("U2", "?", "c16") else table
        for order in ORDERS:
            x, expected = packed(data, name, bitorder=order), table[naive(data, name, order)]
            assert_equal(restride.lookup(x, table), expected)
            out = np.zeros(x.shape[::-1], dtype).T
            assert restride.lookup(x, table, out=out) is out
            assert_equal(out, expected)
    assert_equal(restride.lookup(data.T, table), table[data.T])


def test_a_palette_and_a_lookup_in_place():
    data, palette, table = noise(4, 6), noise(4, 3), noise(256)
    assert_equal(restride.lookup(packed(data, "uint2"), palette), palette[naive(data, "uint2")])
    expected = table[data]
    assert_equal(restride.lookup(data, table, out=data), expected)


@given(st.data(), numbers)
def test_block_range(data, dtype):
    x = data.draw(
        arrays(data.draw(st.sampled_from([(), (70,), (5, 9), (3, 0), (2, 3, 33)])), dtype)
    )
    block = [data.draw(st.sampled_from([1, 2, 4, 32, 99])) for _ in x.shape]
    least, greatest = restride.block_range(x, block)
    assert least.shape == tuple(
        -(-size // length) for size, length in zip(x.shape, block, strict=True)
    )
    assert least.dtype == greatest.dtype == np.float32
    for index in np.ndindex(least.shape):
        part = x[(*(slice(i * n, i * n + n) for i, n in zip(index, block, strict=True)), ...)]
        assert (least[index], greatest[index]) == (part.astype("f4").min(), part.astype("f4").max())


def test_the_range_of_a_nan_and_of_packed_elements():
    least, greatest = restride.block_range(np.array([1, np.nan, 2, -3]), [2])
    np.testing.assert_array_equal([least, greatest], [[np.nan, -3], [np.nan, 2]])
    data = noise(3, 6)
    least, greatest = restride.block_range(packed(data, "int6"), (1, 8))
    assert np.array_equal(least[:, 0], naive(data, "int6").min(1))
    assert np.array_equal(greatest[:, 0], naive(data, "int6").max(1))


@pytest.mark.parametrize("name", ["Q4_0", "Q4_1", "Q8_0", "MXFP4"])
def test_blocks_of_gguf(name):
    gguf, ml = pytest.importorskip("gguf"), pytest.importorskip("ml_dtypes")
    kind = gguf.GGMLQuantizationType[name]
    stored = gguf.quantize(np.random.default_rng(3).normal(0, 2, (9, 256)).astype("f4"), kind)
    blocks = stored.reshape(72, 1, -1)
    scale, keywords = blocks[..., :2].view("f2"), {"dtype": "f4"}
    if name == "Q8_0":
        codes = blocks[..., 2:].view("i1")
    else:
        codes = packed(blocks[:, 0, -16:], "float4_e2m1fn" if name == "MXFP4" else "uint4")
        codes = codes.reshape(72, 16, 2).transpose(0, 2, 1)
    if name == "MXFP4":
        scale = blocks[..., :1].view(ml.float8_e8m0fnu)
    keywords |= {"Q4_0": {"zero_point": 8}, "Q4_1": {"bias": blocks[..., 2:4].view("f2")}}.get(
        name, {}
    )
    result = restride.dequantize(codes, scale, **keywords).reshape(9, 256)
    assert_equal(result, gguf.dequantize(stored, kind))

    if name == "Q4_0":  # written back beside its scales
        before = stored.copy()
        blocks[..., 2:] = 0
        restride.quantize(result.reshape(72, 2, 16), scale, 8, dtype="uint4", out=codes)
        assert_equal(stored, before)


@pytest.mark.parametrize(("scale_type", "length"), [("float8_e8m0fnu", 32), ("float8_e4m3fn", 16)])
def test_blocks_of_ml_dtypes(scale_type, length):
    ml, random = pytest.importorskip("ml_dtypes"), np.random.default_rng(4)
    x = random.normal(0, 4, (7, 96)).astype("f4")
    scale = random.uniform(0.3, 5, (7, 96 // length)).astype("f4").astype(getattr(ml, scale_type))
    wide = scale.astype("f4").repeat(length, 1)
    codes = (x / wide).astype(ml.float4_e2m1fn)
    out = packed(noise(7, 48), "float4_e2m1fn")
    restride.quantize(x, scale, dtype=ml.float4_e2m1fn, block=(1, length), out=out)
    assert_equal(out.data, codes.view("u1")[:, ::2] | codes.view("u1")[:, 1::2] << 4)
    assert_equal(restride.astype(out, ml.float4_e2m1fn), codes)
    for dtype in "f4", ml.bfloat16:
        result = restride.dequantize(out, scale, block=(1, length), dtype=dtype)
        assert result.tobytes() == (codes.astype("f4") * wide).astype(dtype).tobytes()


def test_refusals():
    data, x = noise(2, 6), np.ones((2, 5), "f4")
    twelve, four = packed(data, "uint12"), packed(data, "uint4")
    for error, words, call in [
        (ValueError, "needs 8 bytes", lambda: restride.convert(x, "uint12", out=twelve)),
        (ValueError, "needs 3 bytes", lambda: restride.quantize(x, 1, dtype="uint4", out=four)),
        (TypeError, "out has type uint12", lambda: restride.convert(x, "int12", out=twelve)),
        (ValueError, "needs 16 entries", lambda: restride.lookup(four, np.arange(15))),
        (ValueError, "need 16", lambda: restride.dequantize(four, 1, table=np.arange(17))),
        (ValueError, "need 256", lambda: restride.dequantize(data, 1, table=[])),
        (TypeError, "not uint12", lambda: restride.lookup(twelve, np.arange(4096))),
        (TypeError, "not int8", lambda: restride.lookup(data.view("i1"), np.arange(256))),
        (TypeError, "only one of", lambda: restride.dequantize(four, 1, 8, table=E2M1)),
        (ValueError, "uint4 cannot hold", lambda: restride.dequantize(four, 1, 16)),
        (ValueError, "type is 'int33'", lambda: packed(data, "int33")),
        (ValueError, "bitorder is", lambda: packed(data, "int4", bitorder="<")),
        (ValueError, "without gaps", lambda: packed(data[:, ::2], "int4")),
        (TypeError, "not float32", lambda: packed(x, "int4")),
        (ValueError, "must start a byte", lambda: twelve[:, 1:]),
        (ValueError, "must start a byte", twelve.transpose),
        (ValueError, "no view", lambda: four.transpose().reshape(-1)),
        (ValueError, "cannot reshape", lambda: four.reshape(25)),
        (IndexError, "out of bounds", lambda: four[2]),
        (TypeError, "only integers and slices", lambda: four[[0, 1]]),
        (IndexError, "index 12 is out", lambda: restride.take(four, [12], 1)),
        (TypeError, "needs a 4-bit type", lambda: restride.pad(twelve, 1)),
        (TypeError, "uint4 with int4", lambda: restride.stack([four, packed(data, "int4")])),
        (ValueError, "same shape", lambda: restride.stack([four, four[1:]])),
        (TypeError, "takes no packed view", lambda: restride.roll(four, 1)),
        (TypeError, "takes no packed view", lambda: restride.stack([x, four])),
        (
            ValueError,
            "read-only",
            lambda: restride.convert(x[0, :2], "int4", out=packed(b"a", "int4")),
        ),
        (ValueError, "must be positive", lambda: restride.block_range(x, (1, 0))),
        (ValueError, "for each axis", lambda: restride.block_range(x, (2,))),
    ]:
        with pytest.raises(error, match=words):
            call()
    assert_equal(data, noise(2, 6))
