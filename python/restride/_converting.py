"""Conversion and quantisation, by the library's rules."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _core
from ._copying import copyto
from ._dtypes import FLOAT32, Array, DType, as_dtype, cast, in_whole_elements, name_of
from ._foreign import as_array, borrow, dtype_for, is_tensor, tensors, written
from ._padding import normalize_axis

# In the order of restride_function.
FUNCTIONS = (None, "relu", "exp", "log", "tanh", "sigmoid", "silu", "gelu", "sin", "cos")
SCALE_TYPES = ("float32", "float16", "bfloat16", "float8_e8m0fnu")
FP8_TYPES = ("float8_e4m3fn", "float8_e5m2")
HALF_BYTE_TYPES = ("uint4", "int4", "float4_e2m1fn")


def _real_numbers(x: Any, name: str) -> Array:
    """A cast would turn None into NaN, parse text and drop an imaginary part."""
    array = as_array(x)
    if array.dtype.kind != "f" and not _core.is_convertible(array.dtype):
        found = type(x).__name__ if array.dtype.hasobject else name_of(array.dtype)
        raise TypeError(f"{name} must be one or more real numbers, not {found}")
    return array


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
    scales = cast(_real_numbers(scale, "scale"), np.float64)
    biases = cast(_real_numbers(bias, "bias"), np.float64)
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

    Unlike astype, it rounds to nearest even. Integers and floats of up to 8 bits saturate, and NaN
    becomes the integer 0. Wider floats overflow to infinity.

    `scale` and `bias` are numbers, or have a value for each index of `axis`. Without `axis` they
    broadcast along one axis. `function` is "relu", "exp", "log", "tanh", "sigmoid", "silu", "gelu",
    "sin" or "cos". `out` takes the result instead; it may have any strides, and may be `x`.
    """
    if type(x) is not np.ndarray and is_tensor(x):
        return tensors().library_only(
            convert, x, dtype=dtype, scale=scale, bias=bias, axis=axis, function=function, out=out
        )
    if function not in FUNCTIONS:
        raise ValueError(f"function is {function!r}; it must be one of {FUNCTIONS}")
    array = as_array(x)
    transform = (*_scaling(array.shape, scale, bias, axis), FUNCTIONS.index(function))
    if out is None:
        return _core.convert(_core.empty(array.shape, as_dtype(dtype), False), array, *transform)
    with written(out, "out") as target:
        _check_out(target, array.shape, dtype_for(out, dtype))
        if name_of(target.dtype) in HALF_BYTE_TYPES:
            fresh = _core.empty(array.shape, target.dtype, False)
            copyto(target, _core.convert(fresh, array, *transform))
        else:
            _core.convert(target, array, *transform)
    return out


def _check_out(out: Array, shape: tuple[int, ...], dtype: DType) -> None:
    if name_of(out.dtype) != name_of(dtype):
        raise TypeError(f"out has dtype {name_of(out.dtype)}, but dtype is {name_of(dtype)}")
    if out.shape != shape:
        raise ValueError(f"out has shape {out.shape}, but x has shape {shape}")
    if not out.flags.writeable:
        raise ValueError("output array is read-only")


def _native(x: Array) -> Array:
    return in_whole_elements(x) if x.dtype.isnative else cast(x, x.dtype.newbyteorder())


def _scales(scale: Any) -> Array:
    scales = _real_numbers(scale, "scale")
    return _native(scales) if name_of(scales.dtype) in SCALE_TYPES else cast(scales, FLOAT32)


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

    `dtype` is an integer of up to 16 bits, fp8, or for an array a 4-bit type of ml_dtypes. `block`
    has a length for each axis, and index i takes scale i // length there. Without it, `scale`
    broadcasts. It is rounded to f32, unless it is f16, bf16 or e8m0. The result is dense and
    row-major.
    """
    if is_tensor(x):
        return tensors().library_only(quantize, x, scale, zero_point, dtype=dtype, block=block)
    dtype = as_dtype(dtype)
    zeros = _zero_points(zero_point, dtype if dtype.isnative else dtype.newbyteorder())
    array = _native(as_array(x))
    return _apply_scales(_core.quantize, array, dtype, _scales(scale), zeros, block)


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
    if is_tensor(q):
        return tensors().library_only(dequantize, q, scale, zero_point, block=block, dtype=dtype)
    array, scales = _native(as_array(q)), _scales(scale)
    if dtype is None:
        dtype = scales.dtype if scales.itemsize == 2 else FLOAT32
    dtype, zeros = as_dtype(dtype), _zero_points(zero_point, array.dtype)
    return _apply_scales(_core.dequantize, array, dtype, scales, zeros, block)
