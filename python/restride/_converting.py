"""Conversion and quantisation, by the library's rules."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _core
from ._copying import copyto
from ._dtypes import FLOAT32, Array, DType, cast, in_whole_elements, name_of
from ._foreign import as_array, dtype_for, like, written
from ._padding import normalize_axis

# In the order of restride_function.
FUNCTIONS = (None, "relu", "exp", "log", "tanh", "sigmoid", "silu", "gelu", "sin", "cos")
SCALE_TYPES = ("float32", "float16", "bfloat16", "float8_e8m0fnu")
FP8_TYPES = ("float8_e4m3fn", "float8_e5m2")
HALF_BYTE_TYPES = ("uint4", "int4", "float4_e2m1fn")


def _axis_of(factor: Array, name: str, shape: tuple[int, ...], axis: int | None) -> int | None:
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


def _scaling(
    shape: tuple[int, ...], scale: Any, bias: Any, axis: int | None
) -> tuple[float | Array, float | Array, int | None]:
    scale = 1.0 if scale is None else scale
    bias = -0.0 if bias is None else bias  # adding +0 would turn -0 into +0
    axis = None if axis is None else normalize_axis(axis, len(shape))
    if isinstance(scale, int | float) and isinstance(bias, int | float):
        return float(scale), float(bias), None
    scales, biases = (cast(as_array(factor), np.float64) for factor in (scale, bias))
    axes = {_axis_of(scales, "scale", shape, axis), _axis_of(biases, "bias", shape, axis)} - {None}
    if len(axes) > 1:
        raise ValueError(f"scale {scales.shape} and bias {biases.shape} follow different axes")
    if (axis := axes.pop() if axes else None) is None:
        return scales.item(), biases.item(), None
    tables = np.empty((2, shape[axis]))
    tables[0], tables[1] = scales.ravel(), biases.ravel()
    return tables[0], tables[1], axis


def convert(
    x: Any,
    dtype: Any,
    *,
    scale: Any = None,
    bias: Any = None,
    axis: int | None = None,
    function: str | None = None,
    out: Any = None,
) -> Any:
    """Return `function(x * scale + bias)` as a dense row-major array of `dtype`, in one pass.

    Unlike astype, it rounds to nearest even and saturates, and NaN becomes the integer 0.

    `scale` and `bias` are numbers, or have a value for each index of `axis`. Without `axis` they
    broadcast along one axis. `function` is "relu", "exp", "log", "tanh", "sigmoid", "silu", "gelu",
    "sin" or "cos". `out` takes the result instead; it may have any strides, and may be `x`.
    """
    if function not in FUNCTIONS:
        raise ValueError(f"function is {function!r}; it must be one of {FUNCTIONS}")
    array = as_array(x)
    transform = (*_scaling(array.shape, scale, bias, axis), FUNCTIONS.index(function))
    if out is None:
        result = _core.empty(
            array.shape, np.dtype(dtype if x is array else dtype_for(x, dtype)), False
        )
        return like(x, _core.convert(result, array, *transform))
    with written(out) as target:
        _check_out(target, array.shape, np.dtype(dtype_for(out, dtype_for(x, dtype))))
        if name_of(target.dtype) in HALF_BYTE_TYPES:
            fresh = _core.empty(array.shape, target.dtype, False)
            copyto(target, _core.convert(fresh, array, *transform))
        else:
            _core.convert(target, array, *transform)
    return out


def _check_out(out: Any, shape: tuple[int, ...], dtype: DType) -> None:
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out must be an array or a tensor, not {type(out).__name__}")
    if name_of(out.dtype) != name_of(dtype):
        raise TypeError(f"out has dtype {name_of(out.dtype)}, but dtype is {name_of(dtype)}")
    if out.shape != shape:
        raise ValueError(f"out has shape {out.shape}, but x has shape {shape}")
    if not out.flags.writeable:
        raise ValueError("output array is read-only")


def _native(x: Array) -> Array:
    return in_whole_elements(x) if x.dtype.isnative else cast(x, x.dtype.newbyteorder())


def _scales(scale: Any) -> Array:
    scales = as_array(scale)
    return _native(scales) if name_of(scales.dtype) in SCALE_TYPES else cast(scales, FLOAT32)


def _zero_points(zero_point: Any, dtype: DType) -> Array | None:
    if zero_point is None:
        return None
    given = as_array(zero_point)
    if name_of(dtype) in FP8_TYPES and not cast(given, FLOAT32).any():
        return None
    if given.dtype == dtype:
        return in_whole_elements(given)
    zeros = cast(given, dtype)
    if (cast(zeros, np.float64) != cast(given, np.float64)).any():
        raise ValueError(f"zero_point has a value that {name_of(dtype)} cannot hold")
    return zeros


def _apply_scales(
    apply: Callable[..., Array],
    src: Array,
    dtype: DType,
    scales: Array,
    zeros: Array | None,
    block: Sequence[int] | None,
) -> Array:
    if block is not None and len(block := tuple(block)) != src.ndim:
        raise ValueError(f"block is {block}, but needs a length for each axis of {src.shape}")
    if zeros is not None and zeros.shape != scales.shape:
        scales, zeros = np.broadcast_arrays(scales, zeros)
    native = dtype if dtype.isnative else dtype.newbyteorder()
    result = apply(_core.empty(src.shape, native, False), src, scales, zeros, block)
    return result if dtype.isnative else cast(result, dtype)


def quantize(
    x: Any, scale: Any, zero_point: Any = None, *, dtype: Any, block: Sequence[int] | None = None
) -> Any:
    """Return `saturate(round(x / scale) + zero_point)` as ONNX's QuantizeLinear does, bit for bit.

    `dtype` is an integer of up to 16 bits, fp8, or a 4-bit type of ml_dtypes. `block` has a length
    for each axis, and index i takes scale i // length there. Without it, `scale` broadcasts. It is
    rounded to f32, unless it is f16, bf16 or e8m0. The result is dense and row-major.
    """
    dtype = np.dtype(dtype_for(x, dtype))
    zeros = _zero_points(zero_point, dtype if dtype.isnative else dtype.newbyteorder())
    array = _native(as_array(x))
    return like(x, _apply_scales(_core.quantize, array, dtype, _scales(scale), zeros, block))


def dequantize(
    q: Any,
    scale: Any,
    zero_point: Any = None,
    *,
    block: Sequence[int] | None = None,
    dtype: Any = None,
) -> Any:
    """Return `(q - zero_point) * scale` as ONNX's DequantizeLinear does, bit for bit.

    `scale` and `block` are as for quantize. By default `dtype` is that of a scale in f16 or bf16,
    and otherwise f32.
    """
    array, scales = _native(as_array(q)), _scales(scale)
    if dtype is None:
        dtype = scales.dtype if scales.itemsize == 2 else FLOAT32
    dtype, zeros = np.dtype(dtype_for(q, dtype)), _zero_points(zero_point, array.dtype)
    return like(q, _apply_scales(_core.dequantize, array, dtype, scales, zeros, block))
