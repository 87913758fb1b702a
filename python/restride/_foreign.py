"""Arguments that are not plain NumPy arrays."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ._dtypes import Array

LEFT_TO_NUMPY = (np.generic, bytes, list, tuple, int, float, type(None))


def is_tensor(x: Any) -> bool:
    return isinstance(x, getattr(sys.modules.get("torch"), "Tensor", ()))


def borrow(x: Any) -> Any:
    """Return a plain array on the memory of `x`, or else `x`, for NumPy to deal with."""
    if type(x) is np.memmap:
        return np.asarray(x)
    if isinstance(x, LEFT_TO_NUMPY) or hasattr(x, "__array_function__"):
        return x
    if is_tensor(x):
        from ._torch import to_array

        return to_array(x)
    if hasattr(x, "__dlpack__"):
        return np.asarray(x) if hasattr(x, "__array__") else np.from_dlpack(x)
    try:
        memoryview(x).release()
    except TypeError:
        return x
    return np.asarray(x)


def as_array(x: Any) -> Array:
    return x if type(x) is np.ndarray else np.asarray(borrow(x))


def dtype_for(x: Any, dtype: Any) -> Any:
    """Beside a tensor, a dtype may be PyTorch's."""
    if not is_tensor(x):
        return dtype
    from ._torch import numpy_dtype

    return numpy_dtype(dtype)


def like(x: Any, result: Any) -> Any:
    """Return the result as a tensor if `x` is one."""
    if type(x) is np.ndarray or not is_tensor(x):
        return result
    from ._torch import to_tensor

    return to_tensor(np.asarray(result))


def delegate(
    ours: Callable[..., Any], numpys: Callable[..., Any], x: Any, /, *args: Any, **kwargs: Any
) -> Any:
    """Call our function on a plain array, or NumPy's on anything else."""
    array = borrow(x)
    if type(array) is not np.ndarray:
        return numpys(x, *args, **kwargs)
    result = ours(array, *args, **kwargs)
    return x if result is array and is_tensor(x) else like(x, result)


@contextmanager
def written(x: Any) -> Iterator[Any]:
    """Borrow a destination."""
    array = borrow(x)
    yield array
    if is_tensor(x):
        from ._torch import finish_writing

        finish_writing(x, array)
