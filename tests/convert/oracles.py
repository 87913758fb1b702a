"""Compares the library with NumPy, ml_dtypes and ONNX: oracles.py LIBRARY CASE."""

import ctypes
import sys
from itertools import product
from pathlib import Path

import ml_dtypes
import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

# In the order of restride_type.
TYPES = [
    np.dtype(name)
    for name in (
        *("u1", "i1", "u2", "i2", "i4", "i8", "f2", ml_dtypes.bfloat16, "f4", "f8"),
        *("?", "u4", "u8"),
        *(ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2, ml_dtypes.float8_e8m0fnu),
        *(ml_dtypes.uint4, ml_dtypes.int4, ml_dtypes.float4_e2m1fn),
    )
]
E4M3FN, E5M2, E8M0, U4, I4, E2M1 = TYPES[13:]
# ml_dtypes rounds to the nearest e8m0, so that destination has a check of its own.
WRITTEN = [dtype for dtype in TYPES if dtype != E8M0]
# Those are bit fields, with the type that holds them.
FIELDS = {np.dtype(ml_dtypes.uint2): np.dtype("u1"), np.dtype(ml_dtypes.int2): np.dtype("i1")}
TRUNCATE, WRAP, SATURATE_F8 = 1, 2, 4
# We follow ONNX 1.24. 1.21 quantises to e2m1 differently, and dequantises to the scale's type.
IS_OLDER_ONNX = tuple(map(int, onnx.__version__.split(".")[:2])) < (1, 24)
HALF_BYTE = ctypes.c_size_t(-1)

library = ctypes.CDLL(sys.argv[1])
library.restride_last_error.restype = ctypes.c_char_p


def call(name, *arguments):
    if getattr(library, f"restride_{name}")(*arguments):
        raise ValueError(library.restride_last_error().decode())


def int64s(values):
    return (ctypes.c_int64 * len(values))(*values)


def members(kind, names):
    return [(name, kind) for name in names.split()]


class Conversion(ctypes.Structure):
    _fields_ = (
        *members(ctypes.c_int, "kind dst_type src_type"),
        *members(ctypes.c_void_p, "transform scales"),
        *members(ctypes.c_int, "scale_type"),
        *members(ctypes.c_void_p, "zero_points blocks biases table"),
        *members(ctypes.c_int64, "table_length"),
        *members(ctypes.c_int, "table_type dst_bits dst_order src_bits src_order"),
    )


class Operation(ctypes.Structure):
    _fields_ = (
        *members(ctypes.c_int, "kind"),
        *members(ctypes.c_void_p, "dst src"),
        *members(ctypes.c_int, "count"),
        *members(ctypes.c_void_p, "addresses"),
        *members(ctypes.c_int, "dim"),
        *members(ctypes.c_void_p, "indices indices32 before"),
        *members(ctypes.c_int, "mode"),
        *members(ctypes.c_void_p, "dims value conversion"),
    )


class Tensor:
    """A dense copy of an array. ml_dtypes gives a smaller element a byte, so those are packed."""

    def __init__(self, array):
        self.dtype, self.shape, self.size = array.dtype, array.shape, array.size
        self.type = TYPES.index(FIELDS.get(array.dtype, array.dtype))
        self.is_packed, self.bits = array.dtype in (U4, I4, E2M1), 2 * (array.dtype in FIELDS)
        self.bytes, sizes = array.flatten().view("u1"), array.shape
        if self.bits:
            digits = np.unpackbits(self.bytes[:, None], -1, self.bits, "little")
            self.bytes = np.packbits(digits.reshape(*sizes[:-1], -1), -1, "little")
            sizes = self.bytes.shape
        if self.is_packed:
            codes = np.append(self.bytes & 15, np.zeros(array.size % 2, "u1"))
            self.bytes = codes[::2] | codes[1::2] << 4
        self._as_parameter_ = (ctypes.c_int64 * 256)()  # room for a restride_tensor
        size = HALF_BYTE if self.is_packed else ctypes.c_size_t(array.itemsize)
        call("wrap", self, self.bytes.ctypes, size, array.ndim, int64s(sizes))
        self.address = ctypes.addressof(self._as_parameter_)

    def array(self):
        data = self.bytes
        if self.bits:
            digits = np.unpackbits(data, -1, self.shape[-1] * self.bits, "little")
            data = np.packbits(digits.reshape(-1, self.bits), -1, "little")
        if self.is_packed:
            data = np.stack([data & 15, data >> 4], axis=1).flatten()[: self.size]
        return data.view(self.dtype).reshape(self.shape)


def run(kind, dst, src, **arguments):
    sides = {"dst_type": dst.type, "dst_bits": dst.bits, "src_type": src.type, "src_bits": src.bits}
    conversion = Conversion(["convert", "quantize", "dequantize"].index(kind), **sides, **arguments)
    copy = Operation(dst=dst.address, src=src.address, conversion=ctypes.addressof(conversion))
    call("run", ctypes.byref(copy), None)


def convert(array, dtype, flags):
    src, dst, transform = Tensor(array), Tensor(np.ones(array.shape, dtype)), ctypes.c_void_p()
    call("transform_create", ctypes.byref(transform))
    call("transform_set_flags", transform, flags)
    run("convert", dst, src, transform=transform)
    library.restride_transform_destroy(transform)
    return dst.array()


def is_integer(dtype):
    return dtype.kind in "iu" or dtype in (U4, I4, *FIELDS)


def assert_same(ours, theirs, what):
    """Bit for bit, except that any NaN stands for any other."""
    assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape), what
    bits = f"u{ours.itemsize}"
    mask = 15 if ours.dtype in (U4, I4, E2M1) else np.iinfo(bits).max
    mask = 3 if ours.dtype in FIELDS else mask
    differs = (ours.view(bits) ^ theirs.view(bits)) & mask != 0
    differs &= ~(np.isnan(ours.astype("f8")) & np.isnan(theirs.astype("f8")))
    assert not differs.any(), f"{what}: {ours[differs][:4]}, not {theirs[differs][:4]}"


def every_value(dtype):
    count = 2 if dtype.kind == "b" else 16 if dtype in (U4, I4, E2M1) else 1 << 8 * dtype.itemsize
    return np.arange(count).astype(f"u{dtype.itemsize}").view(dtype)


def check_astype(values, dtype):
    """NumPy leaves a float undefined that no integer holds. ml_dtypes lacks some pairs, so both
    sides go through a type that holds the source exactly."""
    exact = values.astype("i8" if is_integer(values.dtype) else "f4")
    if is_integer(dtype) and not is_integer(values.dtype):
        limits, whole = ml_dtypes.iinfo(dtype), np.trunc(exact.astype("f8"))
        defined = (whole >= limits.min) & (whole < limits.max + 1.0)
        values, exact = values[defined], whole[defined]
    assert_same(
        convert(values, dtype, TRUNCATE | WRAP), exact.astype(dtype), f"{values.dtype} to {dtype}"
    )


def small_types():
    for source in TYPES:
        for dtype in WRITTEN if source.itemsize <= 2 else []:
            check_astype(every_value(source), dtype)
        if source.itemsize <= 2:
            check_e8m0(every_value(source))


def check_e8m0(values):
    """The least power of two that is at least the magnitude."""
    powers, magnitudes = np.ldexp(1.0, np.arange(-127, 128)), np.abs(values.astype("f8"))
    codes = np.searchsorted(powers, magnitudes)  # 255, which is NaN, for a greater one
    saturated = np.where(np.isnan(magnitudes), 255, codes.clip(0, 254))
    for flags, expected in (0, codes), (SATURATE_F8, saturated):
        ours = convert(values, E8M0, flags)
        assert_same(ours, expected.astype("u1").view(E8M0), f"{values.dtype} to e8m0, {flags}")


def boundaries():
    """Each value of a type, and each point halfway to the next, with the f32 on either side."""
    for real in "f4", "f8":
        powers = np.ldexp(1.0, np.arange(-150, 130)).astype(real)
        check_e8m0(np.concatenate([powers, np.nextafter(powers, 0), -np.nextafter(powers, np.inf)]))
    for dtype in WRITTEN:
        steps = every_value(dtype if dtype.itemsize <= 2 else TYPES[7]).astype("f8")
        steps = np.unique(steps[np.isfinite(steps)])
        steps = np.concatenate([2 * steps[:1] - steps[1], steps, 2 * steps[-1:] - steps[-2]])
        points = np.concatenate([steps, (steps[1:] + steps[:-1]) / 2, [np.inf, -np.inf, np.nan]])
        points = points.astype("f4")
        values = np.concatenate([points, *(np.nextafter(points, end) for end in (-np.inf, np.inf))])
        check_astype(values, dtype)
        if is_integer(dtype) and dtype.itemsize <= 4:
            limits = ml_dtypes.iinfo(dtype)
            nearest = np.clip(np.rint(np.nan_to_num(values.astype("f8"))), limits.min, limits.max)
            assert_same(convert(values, dtype, 0), nearest.astype(dtype), f"nearest {dtype}")
        if dtype in (E4M3FN, E5M2):
            saturated = numpy_helper.saturate_cast(values, dtype)
            assert_same(convert(values, dtype, SATURATE_F8), saturated, f"saturated {dtype}")


def cast(attributes, dtype, x):
    flags = TRUNCATE | WRAP | SATURATE_F8 * attributes.get("saturate", 1)
    if is_integer(dtype) and not is_integer(x.dtype):  # ONNX's cases wrap floats out of range
        x = convert(x, np.dtype("i8"), flags)
    return convert(x, dtype, flags)


def linear(name, attributes, dtype, x, scale, zero_point=None):
    axis, block, blocks = attributes.get("axis", 1), attributes.get("block_size", 0), None
    shape = [1] * x.ndim
    if block:
        shape[axis] = block
        blocks, shape = int64s(shape), scale.shape
    elif scale.size > 1:
        shape[axis] = scale.size
    if zero_point is not None and zero_point.dtype in (E4M3FN, E5M2):
        assert not zero_point.astype("f4").any()
        zero_point = None
    src, dst = Tensor(x), Tensor(np.ones(x.shape, dtype))
    scales = Tensor(scale.reshape(shape))
    factors = {"scales": scales.address, "scale_type": scales.type}
    if zero_point is not None:
        holder = FIELDS.get(zero_point.dtype, zero_point.dtype)
        zero_points = Tensor(zero_point.astype(holder).reshape(shape))
        factors["zero_points"] = zero_points.address
    run(name, dst, src, blocks=blocks and ctypes.addressof(blocks), **factors)
    return dst.array()


def onnx_nodes():
    counts = dict.fromkeys(["Cast", "QuantizeLinear", "DequantizeLinear", "with other types"], 0)
    counts["of the first three with 2 bits"] = 0
    for folder in sorted((Path(onnx.__file__).parent / "backend/test/data/node").iterdir()):
        prefixes = "test_cast_", "test_castlike_", "test_quantizelinear", "test_dequantizelinear"
        if not folder.name.startswith(prefixes):
            continue
        (node,) = onnx.load(folder / "model.onnx").graph.node
        attributes = {each.name: helper.get_attribute_value(each) for each in node.attribute}
        *inputs, expected = (
            numpy_helper.to_array(onnx.load_tensor(path))
            for path in sorted(folder.glob("test_data_set_0/*.pb"))
        )
        if expected.dtype not in (*WRITTEN, *FIELDS) or any(
            x.dtype not in (*TYPES, *FIELDS) for x in inputs
        ):
            counts["with other types"] += 1
            continue
        kind = node.op_type.removesuffix("Like")  # whose second input only names the type
        name = kind.removesuffix("Linear").lower()
        arguments = (attributes, expected.dtype, *(inputs[:1] if name == "cast" else inputs))
        assert_same(
            cast(*arguments) if name == "cast" else linear(name, *arguments), expected, folder.name
        )
        counts[kind] += 1
        counts["of the first three with 2 bits"] += any(
            x.dtype in FIELDS for x in (*inputs, expected)
        )
    print("ONNX's cases:", ", ".join(f"{count} {name}" for name, count in counts.items()))
    assert all(counts.values())


def check_reference(name, dtype, *inputs):
    """Compares with ONNX's own code, where each row has a scale and perhaps a zero point."""
    names = ["x", "scale", "zero_point"][: len(inputs)]
    output = {"output_dtype": helper.np_dtype_to_tensor_dtype(dtype)}
    if name == "dequantize" and IS_OLDER_ONNX:
        dtype, output = inputs[1].dtype, {}
    node = helper.make_node(f"{name.title()}Linear", names, ["y"], axis=0, **output)
    *sources, result = (helper.make_empty_tensor_value_info(each) for each in [*names, "y"])
    graph = helper.make_graph([node], name, sources, [result])
    feeds = dict(zip(names, inputs, strict=True))
    (expected,) = ReferenceEvaluator(graph, opsets={"": 25}).run(None, feeds)
    ours = linear(name, {"axis": 0}, dtype, *inputs)
    assert_same(ours, expected, f"{name} {[x.dtype.name for x in inputs]} to {dtype}")


def onnx_reference():
    """Every type of source, scale, zero point and result that the two operators take."""
    random, shape = np.random.default_rng(1), (64, 500)
    i32, reals = np.dtype("i4"), TYPES[6:9]
    for scale_type, quantised in product([*reals, E8M0], [*TYPES[:5], *WRITTEN[13:]]):
        codes = random.integers(-(2**31), 2**31, 9999, i32) if quantised == i32 else None
        codes = every_value(quantised) if codes is None else codes
        scale = random.uniform(0.01, 3, shape[0]).astype("f4").astype(scale_type)
        options = [[]] if quantised in (E4M3FN, E5M2) else [[], [random.choice(codes, shape[0])]]
        for zero_point in options:
            for real in [] if scale_type == E8M0 and IS_OLDER_ONNX else reals:
                x = random.choice(codes, shape)
                check_reference("dequantize", real, x, scale, *zero_point)
            if quantised == i32 or (quantised == E2M1 and IS_OLDER_ONNX):
                continue
            for real in [*reals, i32]:
                # Near ties, and within an i32, where the reference is defined.
                wide = real == i32 and scale_type != np.float16
                steps = (scale.astype("f4") * (2**22 if wide else 1)).astype(scale_type)
                x = random.integers(-300, 300, shape) / 2 * steps.astype("f8")[:, None]
                x = (x * random.choice([1, 1 / 32], shape)) + wide * random.integers(-1, 2, shape)
                x[:, 0] = -0.0
                check_reference("quantize", quantised, x.astype(real), steps, *zero_point)


with np.errstate(all="ignore"):
    cases = (small_types, boundaries, onnx_nodes, onnx_reference)
    {case.__name__: case for case in cases}[sys.argv[2]]()
