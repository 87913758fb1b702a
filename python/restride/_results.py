"""What `then` and `out` do with an operation's result.

An operation with a conversion gives the bits of the one followed by the other. So whatever the
library cannot do in one pass is done in two, and those also say what is wrong with bad input.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from . import _core
from ._copying import copyto
from ._dtypes import (
    HALF_BYTE_TYPES,
    PAIRS,
    Array,
    DType,
    as_dtype,
    element_type,
    has_fields,
    has_whole_elements,
    in_whole_elements,
    memory_of,
    name_of,
    native,
)
from ._foreign import as_array, dtype_for, is_tensor, written
from ._packed import Packed, halves_of, shape_in_pairs, written_as
from ._scaling import UNSCALED, Scales, Scaling, Shape

# Writes to a destination and returns it. None means that it declines, and has written nothing.
Write = Callable[[Array, Any], Array | None]
# A source, which has the dtype; the result's shape; and how to write it, with a Scaling or None.
Operation = tuple[Array, Shape, Write]


class Conversion(ABC):
    """It keeps its arguments as they were given, since each result has its own shape."""

    dtype: Any

    def _dtype(self) -> Any:
        return self.dtype

    @abstractmethod
    def _fit(self, shape: Shape, source: DType, target: DType) -> Scaling: ...

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({arguments})"


def check_conversion(then: Any) -> Conversion:
    if not isinstance(then, Conversion):
        raise TypeError(f"then must be a Convert, a Quantize or a Dequantize, not {then!r}")
    return then


def check_out(shape: Shape, dtype: Any, wanted_shape: Shape, wanted_dtype: Any) -> None:
    if dtype != wanted_dtype:
        raise TypeError(f"out has dtype {dtype}, but the result has {wanted_dtype}")
    if shape != wanted_shape:
        raise ValueError(f"out has shape {shape}, but the result has shape {wanted_shape}")


def check_target(target: Array, shape: Shape, dtype: DType) -> None:
    """The byte order of a number does not count."""
    is_number = _core.is_convertible(target.dtype) and _core.is_convertible(dtype)
    given, wanted = (name_of(target.dtype), name_of(dtype)) if is_number else (target.dtype, dtype)
    check_out(target.shape, given, shape, wanted)
    if not target.flags.writeable:
        raise ValueError("output array is read-only")


def _writes_directly(target: Array, source: Array, scaling: Scaling | None) -> bool:
    if scaling is None:  # a hole in a record may belong to another field
        is_bits = not source.dtype.names or _core.is_convertible(source.dtype)
        return is_bits and target.dtype.isnative == source.dtype.isnative
    if name_of(target.dtype) in HALF_BYTE_TYPES:
        return False
    if isinstance(scaling, Scales):  # if both sides counted bytes, blocks would lack an axis
        return target.dtype.isnative and has_whole_elements(target)
    return has_whole_elements(target) or not has_fields(source)


def _write_to(target: Array, operation: Operation, scaling: Scaling | None) -> Array | None:
    source, shape, write = operation
    if _writes_directly(target, source, scaling):
        if isinstance(scaling, Scales):
            scaling = scaling.apart_from(memory_of(target))
        return write(target, scaling)
    dtype = target.dtype if target.dtype.isnative else target.dtype.newbyteorder()
    fresh = write(_core.empty(source, shape, dtype if scaling else source.dtype, False), scaling)
    if fresh is None:
        return None
    copyto(target, fresh)
    return target


def _fitted(then: Conversion, source: Array, shape: Shape, dtype: DType) -> Scaling | None:
    """None if the source must first get the machine's byte order."""
    for each in element_type(source), dtype:
        if not _core.is_convertible(each):
            raise TypeError(f"restride cannot convert {name_of(each)}")
    scaling = then._fit(shape, element_type(source), dtype)
    return None if isinstance(scaling, Scales) and not source.dtype.isnative else scaling


def _packs(target: Array, operation: Operation, then: Conversion) -> bool:
    scaling = _fitted(then, operation[0], operation[1], element_type(target))
    return scaling is not None and _write_to(target, operation, scaling) is not None


def _type_name(dtype: Any) -> str:
    is_named = isinstance(dtype, str) or type(dtype).__module__ == "torch"
    return str(dtype).removeprefix("torch.") if is_named else name_of(as_dtype(dtype))


def _in_pairs(operation: Operation, then: Conversion, dtype: DType, out: Any) -> Any:
    shape = shape_in_pairs(operation[1])
    if out is None:
        fresh = _core.empty(operation[0], shape, dtype, False)
        return fresh if _packs(halves_of(fresh), operation, then) else None
    with written(out, "out") as target:
        check_target(target, shape, dtype)
        return out if _packs(halves_of(target), operation, then) else None


def in_one_pass(
    operation: Operation | None, then: Conversion | None, out: Any, for_tensor: bool = False
) -> Any:
    """Return a dense row-major result or `out`, or else None if the library declines."""
    if then is not None:
        check_conversion(then)
    if operation is None:
        return None
    source, shape, write = operation
    dtype, scaling = source.dtype, None
    if then is not None:
        if name_of(dtype) == PAIRS:  # the operation moves pairs, as PyTorch's does
            return None
        if isinstance(out, Packed):
            with written_as(out, _type_name(then._dtype()), shape, True) as target:
                return out if _packs(target, operation, then) else None
        dtype = dtype_for(then._dtype(), for_tensor or (out is not None and is_tensor(out)))
        if name_of(dtype) == PAIRS:
            return _in_pairs(operation, then, dtype, out)
        if (scaling := _fitted(then, source, shape, dtype)) is None:
            return None
    if out is None:
        fresh = _core.empty(source, shape, dtype, False)
        is_direct = dtype.isnative or not isinstance(scaling, Scales)
        return write(fresh, scaling) if is_direct else _write_to(fresh, operation, scaling)
    with written(out, "out") as target:
        check_target(target, shape, dtype)
        return None if _write_to(target, operation, scaling) is None else out


def _beside_fields(x: Array) -> Array:
    """Opposite bit fields, the library needs whole elements."""
    if not has_fields(x):
        return in_whole_elements(x)
    return _core.convert(_core.empty(x, x.shape, element_type(x), False), x, UNSCALED)


def converted(x: Array, then: Conversion, out: Any, for_tensor: bool = False) -> Any:
    if name_of(x.dtype) == PAIRS:
        x = halves_of(x)

    def write(dst: Array, scaling: Scaling) -> Array:
        return _core.convert(dst, _beside_fields(x) if has_fields(dst) else x, scaling)

    result = in_one_pass((x, x.shape, write), then, out, for_tensor)
    return converted(native(x), then, out, for_tensor) if result is None else result


def delivered(result: Any, then: Conversion | None, out: Any) -> Any:
    """The second of two passes, if there is anything left to do."""
    if then is not None:
        return converted(as_array(result), check_conversion(then), out)
    if out is None:
        return result
    with written(out, "out") as target:
        array = as_array(result)
        check_target(target, array.shape, array.dtype)
        copyto(target, array)
    return out
