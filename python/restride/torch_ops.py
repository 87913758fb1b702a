"""The conversions as PyTorch's custom ops, which a graph can hold.

Importing this module registers them. That happens by itself while a graph is made. A program that
only loads an exported graph imports it first.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

import restride

from ._converting import Convert, Dequantize, Quantize
from ._foreign import as_array
from ._packed import shape_in_pairs
from ._results import Conversion
from ._torch import (
    Tensor,
    as_tensor,
    has_pairs,
    refuse_derivatives,
    refuse_other_kinds,
    usable_dtype,
)

__all__: list[str] = []

CONVERT = "ScalarType dtype, Tensor? scale, Tensor? bias, int? axis, str? function, bool divide"
BLOCKWISE = "ScalarType dtype, Tensor scale, Tensor? zero_point, SymInt[]? block"
DEQUANTIZE = f"{BLOCKWISE}, Tensor? table, Tensor? bias"
OPERATION = "str name, Tensor[] operands, SymInt[] numbers, str text, Scalar value"


def _custom_op(name: str, arguments: str, fake: Callable[..., Tensor]) -> Callable[..., Any]:
    def register(kernel: Callable[..., Tensor]) -> Any:
        schema = f"({arguments}) -> Tensor"
        op = torch.library.custom_op(f"restride::{name}", kernel, mutates_args=(), schema=schema)
        op.register_fake(fake)
        return getattr(torch.ops.restride, name).default

    return register


def _fake_conversion(x: Tensor, dtype: Any, *_: Any) -> Tensor:
    shape = (*x.shape[:-1], 2 * x.shape[-1]) if has_pairs(x.dtype) else x.shape
    return x.new_empty(shape_in_pairs(shape) if has_pairs(dtype) else shape, dtype=dtype)


@_custom_op("convert", f"Tensor x, {CONVERT}", _fake_conversion)
def _convert(
    x: Tensor, dtype: Any, scale: Tensor, bias: Tensor, axis: Any, function: Any, divide: bool
) -> Tensor:
    return restride.convert(
        x, dtype, scale=scale, bias=bias, axis=axis, function=function, divide=divide
    )


@_custom_op("quantize", f"Tensor x, {BLOCKWISE}", _fake_conversion)
def _quantize(x: Tensor, dtype: Any, scale: Tensor, zero_point: Tensor, block: Any) -> Tensor:
    return restride.quantize(x, scale, zero_point, dtype=dtype, block=block)


@_custom_op("dequantize", f"Tensor q, {DEQUANTIZE}", _fake_conversion)
def _dequantize(
    q: Tensor,
    dtype: Any,
    scale: Tensor,
    zero_point: Tensor,
    block: Any,
    table: Tensor,
    bias: Tensor,
) -> Tensor:
    return restride.dequantize(
        q, scale, zero_point, dtype=dtype, block=block, table=table, bias=bias
    )


def _operate(
    name: str, operands: list[Tensor], numbers: list[int], text: str, value: Any, then: Any
) -> Tensor:
    """A schema has few types, so each function's arguments come as numbers, a text and a value."""
    x = operands[0]
    if name in ("stack", "concatenate"):
        return getattr(restride, name)(operands, numbers[0], then=then)
    if name == "take":
        return restride.take(x, operands[1], numbers[0] if numbers else None, mode=text, then=then)
    if name == "pad":
        keywords = {"constant_values": value} if text == "constant" else {}
        widths = list(zip(numbers[::2], numbers[1::2], strict=True))
        return restride.pad(x, widths or 0, text, then=then, **keywords)
    if name == "roll":
        count = (len(numbers) + 1) // 2
        return restride.roll(x, numbers[:count], numbers[count:] or None, then=then)
    if name == "rearrange":
        pattern, *axes = text.split(",")
        return restride.rearrange(x, pattern, then=then, **dict(zip(axes, numbers, strict=True)))
    dims, sizes = numbers[1 : 1 + numbers[0]], numbers[1 + numbers[0] :]
    if name == "pack":
        return restride.pack(x, dims, sizes, value, then=then)
    return restride.unpack(x, dims, sizes, then=then)


def _fake_composed(
    name: str, operands: list[Tensor], numbers: list[int], text: str, value: Any, *conversion: Any
) -> Tensor:
    return _fake_conversion(_operate(name, operands, numbers, text, value, None), *conversion)


@_custom_op("then_convert", f"{OPERATION}, {CONVERT}", _fake_composed)
def _then_convert(*arguments: Any) -> Tensor:
    *operation, dtype, scale, bias, axis, function, divide = arguments
    then = Convert(dtype, scale=scale, bias=bias, axis=axis, function=function, divide=divide)
    return _operate(*[*operation, then])


@_custom_op("then_quantize", f"{OPERATION}, {BLOCKWISE}", _fake_composed)
def _then_quantize(*arguments: Any) -> Tensor:
    *operation, dtype, scale, zero_point, block = arguments
    return _operate(*[*operation, Quantize(scale, zero_point, dtype=dtype, block=block)])


@_custom_op("then_dequantize", f"{OPERATION}, {DEQUANTIZE}", _fake_composed)
def _then_dequantize(*arguments: Any) -> Tensor:
    *operation, dtype, scale, zero_point, block, table, bias = arguments
    then = Dequantize(scale, zero_point, dtype=dtype, block=block, table=table, bias=bias)
    return _operate(*[*operation, then])


def _checked(tensor: Tensor) -> Tensor:
    refuse_derivatives(tensor)
    refuse_other_kinds(tensor, True)
    return tensor


def _factors(given: Any) -> Tensor:
    """f64 holds any scale, bias or zero point that is given as Python's numbers."""
    if given is None or isinstance(given, torch.Tensor):
        return None if given is None else _checked(given)
    if isinstance(given, (np.ndarray, np.generic)):
        return as_tensor(given)
    if isinstance(given, int | float):
        return torch.scalar_tensor(given, dtype=torch.float64, device="cpu")
    if isinstance(given, list | tuple):
        return torch.tensor(given, dtype=torch.float64, device="cpu")
    return as_tensor(as_array(given))


def _op_for(then: Any) -> tuple[Any, Any, tuple[Any, ...]]:
    """Return the op for the conversion alone, that for after an operation, and their arguments."""
    scale = _factors(then.scale)
    if isinstance(then, Convert):
        rest = _factors(then.bias), then.axis, then.function, then.divide
        return _convert, _then_convert, (usable_dtype(then.dtype), scale, *rest)
    if scale is None:
        raise TypeError("scale must be one or more real numbers, not None")
    factors = scale, _factors(then.zero_point), None if then.block is None else list(then.block)
    if isinstance(then, Quantize):
        return _quantize, _then_quantize, (usable_dtype(then.dtype), *factors)
    default = scale.dtype if scale.dtype in (torch.float16, torch.bfloat16) else torch.float32
    dtype = default if then.dtype is None else usable_dtype(then.dtype)
    return (
        _dequantize,
        _then_dequantize,
        (dtype, *factors, _factors(then.table), _factors(then.bias)),
    )


def record_conversion(tensor: Tensor, then: Conversion) -> Tensor:
    op, _, arguments = _op_for(then)
    return op(_checked(tensor), *arguments)


def record_composed(
    name: str, operands: list[Tensor], numbers: list[int], text: str, value: Any, then: Conversion
) -> Tensor:
    _, op, arguments = _op_for(then)
    return op(name, [_checked(each) for each in operands], numbers, text, value, *arguments)
