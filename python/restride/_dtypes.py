"""The dtypes that NumPy itself lacks, and casts that involve them.

A tensor of such a type is seen as an array of a *stand-in*: one field that holds the bits, and is
named after the tensor's dtype. NumPy can move those, and only the library can cast them.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core

Array = NDArray[Any]
DType = np.dtype[Any]

FLOAT32 = np.dtype(np.float32)
OPAQUE, WITH_HOLES = -1, -2
# restride_type, by the names in ml_dtypes and PyTorch.
TYPE_CODES = {
    "bfloat16": 7,
    "float8_e4m3fn": 13,
    "float8_e5m2": 14,
    "float8_e8m0fnu": 15,
    "uint4": 16,
    "int4": 17,
    "float4_e2m1fn": 18,
}


def stand_in(name: str, size: int) -> DType:
    return np.dtype([(f"torch.{name}", f"V{size}")])


def is_stand_in(dtype: DType) -> bool:
    names = dtype.names
    return names is not None and len(names) == 1 and names[0].startswith("torch.")


@lru_cache
def name_of(dtype: DType) -> str:
    return (
        dtype.names[0].removeprefix("torch.") if dtype.names and is_stand_in(dtype) else dtype.name
    )


def _bytes_in_use(dtype: DType) -> set[int]:
    if dtype.subdtype:
        used, step = _bytes_in_use(dtype.base), dtype.base.itemsize or 1
        return {start + at for start in range(0, dtype.itemsize, step) for at in used}
    if dtype.fields is None:
        return set(range(dtype.itemsize))
    return {field[1] + at for field in dtype.fields.values() for at in _bytes_in_use(field[0])}


@lru_cache
def type_code(dtype: DType) -> int:
    """The extension asks this. A hole in a view of some fields holds the other fields."""
    if dtype.names is not None and len(_bytes_in_use(dtype)) < dtype.itemsize:
        return WITH_HOLES
    return TYPE_CODES.get(name_of(dtype), OPAQUE)


def cast(x: Array, dtype: Any, order: Any = "K") -> Array:
    """Return `x.astype(dtype, order)`, for stand-ins too."""
    result = _core.cast(x, dtype, order)
    if result is not None:
        return result
    target = np.dtype(dtype)
    if x.dtype == target or not (is_stand_in(x.dtype) or is_stand_in(target)):
        return x.astype(dtype, order)
    if FLOAT32 in (x.dtype, target):
        raise TypeError(f"restride cannot cast {name_of(x.dtype)} to {name_of(target)}")
    return cast(cast(x, FLOAT32, order), target, order)


def check_casting(source: DType, target: DType, casting: Any) -> None:
    """A stand-in casts to what f32 casts to, and from what f16 does."""
    if source != target and not np.can_cast(
        FLOAT32 if is_stand_in(source) else source,
        np.float16 if is_stand_in(target) else target,
        casting,
    ):
        raise TypeError(
            f"Cannot cast array data from {name_of(source)} to {name_of(target)} "
            f"according to the rule {casting!r}"
        )


def element(value: Any, dtype: DType) -> Array:
    """Return one element, as an assignment would make it."""
    if is_stand_in(dtype):
        return cast(np.asarray(value).reshape(()), dtype)
    result = np.zeros((), dtype)
    result[...] = value
    return result


def in_whole_elements(x: Array) -> Array:
    """Return `x`, or a copy if it is a field whose strides are no multiples of its size."""
    if x.flags.forc or not any(stride % (x.itemsize or 1) for stride in x.strides):
        return x
    return cast(x, x.dtype)
