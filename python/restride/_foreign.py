"""Arguments that are not plain NumPy arrays."""

import operator
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from . import _core, _late
from ._dtypes import HALF_BYTE_TYPES, Array, DType, as_dtype, is_stand_in, name_of
from ._scaling import UNSCALED

try:
    from numpy.exceptions import AxisError
except ImportError:  # NumPy 1.24
    AxisError = np.AxisError  # type: ignore[attr-defined, misc]

LITERALS = frozenset((int, float, list, tuple))
LEFT_TO_NUMPY = (np.ndarray, np.generic, bytes, list, tuple, int, float, type(None))


def is_tensor(x: Any) -> bool:
    return isinstance(x, getattr(sys.modules.get("torch"), "Tensor", ()))


def borrow(x: Any) -> Any:
    """Return a plain array with the values of `x`, or else `x`, for NumPy to deal with.

    It is on the memory of `x`, where NumPy can read that.
    """
    if type(x) is list or type(x) is tuple:
        # NumPy would ask a tensor for an array. No trace follows that, and it could never grow.
        is_plain = "torch" not in sys.modules or LITERALS.issuperset(map(type, x))
        return x if is_plain or not any(map(is_tensor, x)) else [borrow(item) for item in x]
    if type(x) is np.memmap:
        return np.asarray(x)
    if is_tensor(x):
        return _late.torch.to_numpys(x)
    if isinstance(x, LEFT_TO_NUMPY):
        return x
    if type(x).__module__.startswith("torch.fx."):
        raise RuntimeError("torch.fx.symbolic_trace cannot follow restride; torch.export can")
    if hasattr(x, "__array_function__"):
        return x
    if hasattr(x, "__dlpack__"):
        return np.asarray(x) if hasattr(x, "__array__") else np.from_dlpack(x)
    try:
        memoryview(x).release()
    except TypeError:
        return x
    return np.asarray(x)


def _refuse_a_mask(x: Any) -> None:
    if isinstance(x, getattr(sys.modules.get("numpy.ma"), "MaskedArray", ())):
        raise TypeError("this function would lose the mask of a masked array; use x.filled()")


def as_array(x: Any) -> Array:
    """A source for one of the library's own functions. It may have a stand-in's dtype."""
    if type(x) is np.ndarray:
        return x
    _refuse_a_mask(x)
    array: Array = _late.torch.to_array(x) if is_tensor(x) else np.asarray(borrow(x))
    return array


def as_destination(x: Any) -> Any:
    """Borrow what will be written. Two copies would not have one address."""
    if isinstance(x, list | tuple) or (array := borrow(x)) is x:
        return x
    if array.size and borrow(x).ctypes.data != array.ctypes.data:
        raise TypeError(f"cannot write to a {type(x).__name__}, since it only lends a copy")
    return array


@contextmanager
def written(x: Any, name: str) -> Iterator[Array]:
    """Borrow the destination of one of the library's own functions."""
    if is_tensor(x):
        with _late.torch.written(x) as array:
            yield array
        return
    _refuse_a_mask(x)
    if not isinstance(array := as_destination(x), np.ndarray):
        raise TypeError(f"{name} must be an array or a tensor, not {type(x).__name__}")
    yield array


def dtype_for(dtype: Any, for_tensor: bool) -> DType:
    """Beside a tensor, a dtype may be PyTorch's."""
    result: DType = _late.torch.numpy_dtype(dtype) if for_tensor else as_dtype(dtype)
    return result


def element(value: Any, dtype: DType) -> Array:
    """Return one element, as an assignment would make it. One of a packed view saturates."""
    result: Array = np.zeros((), dtype)
    if is_stand_in(dtype) and name_of(dtype) in HALF_BYTE_TYPES:
        return _core.convert(result, np.asarray(value, np.float32), UNSCALED)
    result[...] = _late.torch.element(value, dtype) if is_stand_in(dtype) else value
    return result


def normalize_axis(axis: Any, ndim: int) -> int:
    if not -ndim <= operator.index(axis) < ndim:
        raise AxisError(axis, ndim)
    return operator.index(axis) % ndim


def given(**arguments: tuple[Any, Any]) -> dict[str, Any]:
    """From pairs of a value and its default, keep those that the caller must have written.

    NumPy passes arguments on to other kinds of array, whose functions may not know them all.
    """
    return {
        name: value
        for name, (value, default) in arguments.items()
        if type(value) is not type(default) or value != default
    }
