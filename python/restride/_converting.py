"""Conversion and quantisation, by the library's rules."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core, _late
from ._dtypes import FLOAT32, Array, DType, cast, in_whole_elements, name_of, native
from ._foreign import as_array, borrow, is_tensor, normalize_axis
from ._results import Conversion, converted
from ._scaling import CONVERT, DEQUANTIZE, QUANTIZE, Scales, Shape, Transform

# In the order of restride_function.
FUNCTIONS = (None, "relu", "exp", "log", "tanh", "sigmoid", "silu", "gelu", "sin", "cos")
SCALE_TYPES = ("float32", "float16", "bfloat16", "float8_e8m0fnu")
FP8_TYPES = ("float8_e4m3fn", "float8_e5m2")


def _real_numbers(x: Any, name: str) -> Array:
    """A cast would turn None into NaN, parse text and drop an imaginary part."""
    array = as_array(x)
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


def _scales(scale: Any) -> Array:
    scales = _real_numbers(scale, "scale")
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
    with np.errstate(all="ignore"):
        zeros = cast(np.asarray(borrow(zero_point)), dtype)
    if (cast(zeros, np.float64) != cast(given, np.float64)).any():
        raise ValueError(f"zero_point has a value that {name_of(dtype)} cannot hold")
    return zeros


def _blockwise(kind: int, shape: Shape, scales: Array, zeros: Array | None, block: Any) -> Scales:
    if block is not None and len(block := tuple(map(operator.index, block))) != len(shape):
        raise ValueError(f"block is {block}, but needs a length for each axis of {shape}")
    if zeros is not None and zeros.shape != scales.shape:
        scales, zeros = np.broadcast_arrays(scales, zeros)
    return Scales(kind, scales, zeros, block)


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
        return _blockwise(QUANTIZE, shape, _scales(self.scale), zeros, self.block)


class Dequantize(Conversion):
    """The arguments of `dequantize`, for the `then` of another function."""

    def __init__(
        self,
        scale: Any,
        zero_point: Any = None,
        *,
        block: Sequence[int] | None = None,
        dtype: Any = None,
    ) -> None:
        self.scale, self.zero_point, self.block, self.dtype = scale, zero_point, block, dtype

    def _dtype(self) -> Any:
        if self.dtype is not None:
            return self.dtype
        given = _real_numbers(self.scale, "scale").dtype
        if name_of(given) not in ("float16", "bfloat16"):
            return FLOAT32
        return given if given.isnative else given.newbyteorder()

    def _fit(self, shape: Shape, source: DType, target: DType) -> Scales:
        zeros = _zero_points(self.zero_point, source if source.isnative else source.newbyteorder())
        return _blockwise(DEQUANTIZE, shape, _scales(self.scale), zeros, self.block)


def _apply(x: Any, conversion: Conversion, out: Any) -> Any:
    if type(x) is not np.ndarray and is_tensor(x):
        return _late.tensors.converted(x, conversion, out)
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
    becomes the integer 0. Wider floats overflow to infinity.

    `scale` and `bias` are numbers, or have a value for each index of `axis`. Without `axis` they
    broadcast along one axis. `function` is "relu", "exp", "log", "tanh", "sigmoid", "silu", "gelu",
    "sin" or "cos". With `divide` it computes `x / scale + bias`. `out` takes the result instead; it
    may have any strides, and may be `x`.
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

    `dtype` is an integer of up to 16 bits, fp8, or for an array a 4-bit type of ml_dtypes. `block`
    has a length for each axis, and index i takes scale i // length there. Without it, `scale`
    broadcasts. It is rounded to f32, unless it is f16, bf16 or e8m0. The result is dense and
    row-major, unless it goes to `out`.
    """
    return _apply(x, Quantize(scale, zero_point, dtype=dtype, block=block), out)


def dequantize(
    q: Any,
    scale: Any,
    zero_point: Any = None,
    *,
    block: Sequence[int] | None = None,
    dtype: Any = None,
    out: Any = None,
) -> Any:
    """Return `(q - zero_point) * scale` as ONNX's DequantizeLinear does, bit for bit.

    `scale`, `block` and `out` are as for quantize. By default `dtype` is that of a scale in f16 or
    bf16, and otherwise f32.
    """
    return _apply(q, Dequantize(scale, zero_point, block=block, dtype=dtype), out)
