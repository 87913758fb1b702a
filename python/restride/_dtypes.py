"""Dtypes, and those that NumPy itself lacks.

A tensor of such a type is seen as an array of a *stand-in*: one field that holds the bits, and is
named after the tensor's dtype. NumPy can move those, and only the library can cast them.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core

Array = NDArray[Any]
DType = np.dtype[Any]

BYTE, FLOAT32 = np.dtype(np.uint8), np.dtype(np.float32)
HALF_BYTE_TYPES = ("uint4", "int4", "float4_e2m1fn")
PAIRS = "float4_e2m1fn_x2"
NOTHING = np.dtype([])  # that of an operand with packed elements: see core/packed.c


class Packing(NamedTuple):
    """The base of such an operand."""

    memory: Array
    holder: DType  # an integer for bit fields, or else the stand-in of a 4-bit type
    offset: int  # in bytes for bit fields, or else in halves
    bits: int  # 0 unless they are bit fields
    is_big: bool


def packing_of(x: Array) -> Packing | None:
    base: Any = x.base
    return base if type(base) is Packing else None


def element_type(x: Array) -> DType:
    return packing.holder if (packing := packing_of(x)) else x.dtype


def memory_of(x: Array) -> Array:
    return packing.memory if (packing := packing_of(x)) else x


def has_fields(x: Array) -> bool:
    return (packing := packing_of(x)) is not None and packing.bits > 0


@lru_cache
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


def as_dtype(dtype: Any) -> DType:
    """Like np.dtype, which takes None for f64, and a class of np.dtypes for objects."""
    if dtype is None:
        raise TypeError("dtype must be a data type, not None")
    is_class = isinstance(dtype, type) and type(dtype) is not type and issubclass(dtype, np.dtype)
    result: DType = dtype() if is_class else np.dtype(dtype)
    return result


def cast(x: Array, dtype: Any, order: Any = "K") -> Array:
    """Return `x.astype(dtype, order)`."""
    result = _core.cast(x, dtype, order, "unsafe", False)
    return x.astype(dtype, order) if result is None else result


def has_whole_elements(x: Array) -> bool:
    """The strides of a record's field may be no multiples of its size."""
    return x.flags.forc or not any(stride % (x.itemsize or 1) for stride in x.strides)


def in_whole_elements(x: Array) -> Array:
    return x if has_whole_elements(x) else cast(x, x.dtype)


def native(x: Array) -> Array:
    """The same, and in the machine's byte order."""
    return in_whole_elements(x) if x.dtype.isnative else cast(x, x.dtype.newbyteorder())
