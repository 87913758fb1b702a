"""What `then` and `out` do with an operation's result.

An operation with a conversion gives the bits of the one followed by the other. So whatever the
library cannot do in one pass is done in two, and those also say what is wrong with bad input.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _core
from ._copying import copyto
from ._dtypes import Array, DType, name_of, native
from ._foreign import as_array, dtype_for, is_tensor, written
from ._scaling import Scales, Scaling, Shape

# Writes to a destination and returns it. None means that it declines, and has written nothing.
Write = Callable[[Array, Any], Array | None]
# A source, which has the dtype; the result's shape; and how to write it, with a Scaling or None.
Operation = tuple[Array, Shape, Write]

HALF_BYTE_TYPES = ("uint4", "int4", "float4_e2m1fn")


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


def _check_target(target: Array, shape: Shape, dtype: DType) -> None:
    """The byte order of a number does not count."""
    is_number = _core.is_convertible(target.dtype) and _core.is_convertible(dtype)
    given, wanted = (name_of(target.dtype), name_of(dtype)) if is_number else (target.dtype, dtype)
    check_out(target.shape, given, shape, wanted)
    if not target.flags.writeable:
        raise ValueError("output array is read-only")


def _writes_directly(target: Array, source: DType, scaling: Scaling | None) -> bool:
    if scaling is None:  # a hole in a record may belong to another field
        is_bits = not source.names or _core.is_convertible(source)
        return is_bits and target.dtype.isnative == source.isnative
    if name_of(target.dtype) in HALF_BYTE_TYPES:
        return False
    if not isinstance(scaling, Scales):
        return True
    factors = (each for each in (scaling.scales, scaling.zeros) if each is not None)
    return target.dtype.isnative and not any(np.may_share_memory(target, x) for x in factors)


def _write_to(target: Array, operation: Operation, scaling: Scaling | None) -> Array | None:
    source, shape, write = operation
    if _writes_directly(target, source.dtype, scaling):
        return write(target, scaling)
    dtype = target.dtype if target.dtype.isnative else target.dtype.newbyteorder()
    fresh = write(_core.empty(source, shape, dtype if scaling else source.dtype, False), scaling)
    if fresh is None:
        return None
    copyto(target, fresh)
    return target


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
        dtype = dtype_for(then._dtype(), for_tensor or (out is not None and is_tensor(out)))
        for each in source.dtype, dtype:
            if not _core.is_convertible(each):
                raise TypeError(f"restride cannot convert {name_of(each)}")
        scaling = then._fit(shape, source.dtype, dtype)
        if isinstance(scaling, Scales) and not source.dtype.isnative:
            return None
    if out is None:
        fresh = _core.empty(source, shape, dtype, False)
        is_direct = dtype.isnative or not isinstance(scaling, Scales)
        return write(fresh, scaling) if is_direct else _write_to(fresh, operation, scaling)
    with written(out, "out") as target:
        _check_target(target, shape, dtype)
        return None if _write_to(target, operation, scaling) is None else out


def converted(x: Array, then: Conversion, out: Any, for_tensor: bool = False) -> Any:
    def write(dst: Array, scaling: Scaling) -> Array:
        return _core.convert(dst, x, scaling)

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
        _check_target(target, array.shape, array.dtype)
        copyto(target, array)
    return out
