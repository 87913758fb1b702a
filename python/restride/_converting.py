"""Conversion and quantisation, by the library's rules."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core, _late
from ._dtypes import (
    FLOAT32,
    HALF_BYTE_TYPES,
    Array,
    DType,
    cast,
    in_whole_elements,
    name_of,
    native,
)
from ._foreign import as_array, borrow, is_tensor, normalize_axis
from ._packed import Packed
from ._results import Conversion, converted
from ._scaling import CONVERT, DEQUANTIZE, QUANTIZE, Scales, Shape, Transform

# In the order of restride_function.
FUNCTIONS = (None, "relu", "exp", "log", "tanh", "sigmoid", "silu", "gelu", "sin", "cos")
FP8_TYPES = ("float8_e4m3fn", "float8_e5m2")
SCALE_TYPES = ("float32", "float16", "bfloat16", "float8_e8m0fnu", *FP8_TYPES)


def _real_numbers(x: Any, name: str) -> Array:
    """A cast would turn None into NaN, parse text and drop an imaginary part."""
    array = _late.unpacking.values(x) if isinstance(x, Packed) else as_array(x)
    if array.dtype.kind != "f" and not _core.is_convertible(array.dtype):
        found = type(x).__name__ if array.dtype.hasobject else name_of(array.dtype)
        raise TypeError(f"{name} must be one or more real numbers, not {found}")
    return array


def _doubles(x: Any, name: str) -> Array:
    array = _real_numbers(x, name)
    return cast(array, np.float64) if array.dtype.names else np.asarray(array, np.float64)


def _axis_of(factor: Array, name: str, shape: Shape, axis: int | None) -> int | None:
    """Return the one axis along which a scale or a bias varies."""
    if factor.size == 1:
        return None
    if axis is None or factor.ndim > 1:
        varying = [k for k in range(-factor.ndim, 0) if factor.shape[k] != 1]
        found = len(shape) + varying[0] if len(varying) == 1 and factor.ndim <= len(shape) else -1
        axis = found if axis in (None, found) else -1
    if axis < 0 or factor.size != shape[axis]:
        raise ValueError(
            f"{name} has shape {factor.shape}, but needs one value, or one for each index of one "
            f"axis of {shape}"
        )
    return axis


def _factors(
    shape: Shape, scale: Any, bias: Any, axis: int | None
) -> tuple[float | Array, float | Array, int | None]:
    scale = 1.0 if scale is None else scale
    bias = -0.0 if bias is None else bias  # adding +0 would turn -0 into +0
    axis = None if axis is None else normalize_axis(axis, len(shape))
    if isinstance(scale, int | float) and isinstance(bias, int | float):
        return float(scale), float(bias), None
    scales, biases = _doubles(scale, "scale"), _doubles(bias, "bias")
    axes = {_axis_of(scales, "scale", shape, axis), _axis_of(biases, "bias", shape, axis)} - {None}
    if len(axes) > 1:
        raise ValueError(f"scale {scales.shape} and bias {biases.shape} follow different axes")
    if (axis := axes.pop() if axes else None) is None:
        return scales.item(), biases.item(), None
    tables = np.empty((2, shape[axis]))
    tables[0], tables[1] = scales.ravel(), biases.ravel()
    return tables[0], tables[1], axis


def _scales(scale: Any, name: str = "scale") -> Array:
    scales = _real_numbers(scale, name)
    return native(scales) if name_of(scales.dtype) in SCALE_TYPES else cast(scales, FLOAT32)


def _zero_points(zero_point: Any, dtype: DType) -> Array | None:
    if zero_point is None:
        return None
    given = _real_numbers(zero_point, "zero_point")
    if name_of(dtype) in FP8_TYPES:
        if cast(given, np.float64).any():
            raise ValueError(f"zero_point must be 0 for {name_of(dtype)}")
        return None
    if given.dtype == dtype:
        return in_whole_elements(given)
    if name_of(dtype) in HALF_BYTE_TYPES:  # NumPy may not know them
        zeros: Array = converted(given, Convert(dtype), None)
    else:
        with np.errstate(all="ignore"):
            zeros = cast(np.asarray(borrow(zero_point)) if given.dtype.names else given, dtype)
    held = converted(zeros, Convert(np.float64), None) if zeros.dtype.names else zeros
    if (cast(held, np.float64) != cast(given, np.float64)).any():
        raise ValueError(f"zero_point has a value that {name_of(dtype)} cannot hold")
    return zeros


def block_lengths(block: Any, shape: Shape) -> Shape:
    if len(lengths := tuple(map(operator.index, block))) != len(shape):
        raise ValueError(f"block is {lengths}, but needs a length for each axis of {shape}")
    return lengths


def _blockwise(given: Scales, shape: Shape, block: Any) -> Scales:
    if block is not None:
        given = given._replace(blocks=block_lengths(block, shape))
    shapes = {x.shape for x in (given.scales, given.zeros, given.biases) if x is not None}
    if len(shapes) == 1:
        return given
    common = np.broadcast_shapes(*shapes)
    return given.with_factors(lambda x: np.broadcast_to(x, common))


def _table(table: Any) -> Array:
    entries = _real_numbers(table, "table")
    if entries.ndim != 1:
        raise ValueError(f"table has shape {entries.shape}, but needs one axis")
    return cast(entries, FLOAT32, "C")


class Convert(Conversion):
    """The arguments of `convert`, for the `then` of another function."""

    def __init__(
        self,
        dtype: Any,
        *,
        scale: Any = None,
        bias: Any = None,
        axis: int | None = None,
        function: str | None = None,
        divide: bool = False,
    ) -> None:
        if dtype is None:
            raise TypeError("dtype must be a data type, not None")
        if function not in FUNCTIONS:
            raise ValueError(f"function is {function!r}; it must be one of {FUNCTIONS}")
        self.dtype, self.scale, self.bias = dtype, scale, bias
        self.axis, self.function, self.divide = axis, function, bool(divide)

    def _fit(self, shape: Shape, source: DType, target: DType) -> Transform:
        factors = _factors(shape, self.scale, self.bias, self.axis)
        return Transform(CONVERT, *factors, FUNCTIONS.index(self.function), self.divide)


class Quantize(Conversion):
    """The arguments of `quantize`, for the `then` of another function."""

    def __init__(
        self, scale: Any, zero_point: Any = None, *, dtype: Any, block: Sequence[int] | None = None
    ) -> None:
        if dtype is None:
            raise TypeError("dtype must be a data type, not None")
        self.scale, self.zero_point, self.dtype, self.block = scale, zero_point, dtype, block

    def _fit(self, shape: Shape, source: DType, target: DType) -> Scales:
        zeros = _zero_points(self.zero_point, target if target.isnative else target.newbyteorder())
        return _blockwise(Scales(QUANTIZE, _scales(self.scale), zeros, None), shape, self.block)


class Dequantize(Conversion):
    """The arguments of `dequantize`, for the `then` of another function."""

    def __init__(
        self,
        scale: Any,
        zero_point: Any = None,
        *,
        block: Sequence[int] | None = None,
        dtype: Any = None,
        table: Any = None,
        bias: Any = None,
    ) -> None:
        if table is not None and zero_point is not None:
            raise TypeError("only one of `table` and `zero_point` may be given")
        self.scale, self.zero_point, self.block, self.dtype = scale, zero_point, block, dtype
        self.table, self.bias = table, bias

    def _dtype(self) -> Any:
        if self.dtype is not None:
            return self.dtype
        given = _real_numbers(self.scale, "scale").dtype
        if name_of(given) not in ("float16", "bfloat16"):
            return FLOAT32
        return given if given.isnative else given.newbyteorder()

    def _fit(self, shape: Shape, source: DType, target: DType) -> Scales:
        zeros = _zero_points(self.zero_point, source if source.isnative else source.newbyteorder())
        scales = _scales(self.scale)
        biases = None if self.bias is None else _scales(self.bias, "bias")
        if biases is not None and biases.dtype != scales.dtype:
            scales, biases = cast(scales, FLOAT32), cast(biases, FLOAT32)
        table = None if self.table is None else _table(self.table)
        return _blockwise(Scales(DEQUANTIZE, scales, zeros, None, biases, table), shape, self.block)


def _apply(x: Any, conversion: Conversion, out: Any) -> Any:
    if type(x) is not np.ndarray and is_tensor(x):
        return _late.tensors.converted(x, conversion, out)
    if isinstance(x, Packed):
        return _late.unpacking.converted(x, conversion, out)
    return converted(as_array(x), conversion, out)


def convert(
    x: Any,
    dtype: Any,
    *,
    scale: Any = None,
    bias: Any = None,
    axis: int | None = None,
    function: str | None = None,
    divide: bool = False,
    out: Any = None,
) -> Any:
    """Return `function(x * scale + bias)` as a dense row-major array of `dtype`, in one pass.

    Unlike astype, it rounds to nearest even. Integers and floats of up to 8 bits saturate, and NaN
    becomes the integer 0. Wider floats overflow to infinity. To e8m0 a magnitude is rounded up.

    `scale` and `bias` are numbers, or have a value for each index of `axis`. Without `axis` they
    broadcast along one axis. `function` is "relu", "exp", "log", "tanh", "sigmoid", "silu", "gelu",
    "sin" or "cos". With `divide` it computes `x / scale + bias`. `out` takes the result instead; it
    may have any strides, and may be `x`. If it is a packed view, `dtype` is the name of its type.
    """
    conversion = Convert(dtype, scale=scale, bias=bias, axis=axis, function=function, divide=divide)
    return _apply(x, conversion, out)


def quantize(
    x: Any,
    scale: Any,
    zero_point: Any = None,
    *,
    dtype: Any,
    block: Sequence[int] | None = None,
    out: Any = None,
) -> Any:
    """Return `saturate(round(x / scale) + zero_point)` as ONNX's QuantizeLinear does, bit for bit.

    `dtype` is an integer of up to 16 bits, fp8, a 4-bit type of ml_dtypes or PyTorch, or the type
    of a packed `out`. `block` has a length for each axis, and index i takes scale i // length
    there. Without it, `scale` broadcasts. It is rounded to f32, unless it is a narrower float. The
    result is dense and row-major, unless it goes to `out`.
    """
    return _apply(x, Quantize(scale, zero_point, dtype=dtype, block=block), out)


def dequantize(
    q: Any,
    scale: Any,
    zero_point: Any = None,
    *,
    block: Sequence[int] | None = None,
    dtype: Any = None,
    table: Any = None,
    bias: Any = None,
    out: Any = None,
) -> Any:
    """Return `(q - zero_point) * scale` as ONNX's DequantizeLinear does, bit for bit.

    `scale`, `block` and `out` are as for quantize. By default `dtype` is that of a scale in f16 or
    bf16, and otherwise f32.

    With `table`, `table[q]` stands for `q`, which is unsigned and has at most 8 bits. `bias` has
    the sizes of `scale`, and is added after the product is rounded to f32.
    """
    conversion = Dequantize(scale, zero_point, block=block, dtype=dtype, table=table, bias=bias)
    return _apply(q, conversion, out)
