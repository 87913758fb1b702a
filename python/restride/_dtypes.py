"""Dtypes, and those that NumPy itself lacks.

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


def in_whole_elements(x: Array) -> Array:
    """Return `x`, or a copy if it is a field whose strides are no multiples of its size."""
    if x.flags.forc or not any(stride % (x.itemsize or 1) for stride in x.strides):
        return x
    return cast(x, x.dtype)


def native(x: Array) -> Array:
    """The same, and in the machine's byte order."""
    return in_whole_elements(x) if x.dtype.isnative else cast(x, x.dtype.newbyteorder())
