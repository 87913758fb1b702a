"""Joining arrays, and taking slices of one."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import ndarray

from . import _core
from ._copying import copyto, reshape
from ._dtypes import FLOAT32, cast, check_casting, is_stand_in
from ._foreign import borrow, delegate, dtype_for, is_tensor, like, written


def _join_tensors(
    ours: Callable[..., Any], given: Any, axis: Any, out: Any, dtype: Any, casting: Any
) -> Any:
    """NumPy cannot promote stand-ins, so beside another type they count as f32."""
    model = next(filter(is_tensor, (out, *given)))
    arrays = [np.asarray(borrow(piece)) for piece in given]
    dtype = dtype_for(model, dtype)
    if dtype is not None and out is not None:
        raise TypeError("only one of `out` and `dtype` may be given")
    if dtype is not None:
        for array in arrays:
            check_casting(array.dtype, np.dtype(dtype), casting)
        arrays = [array if array.dtype == dtype else cast(array, dtype) for array in arrays]
    elif len({array.dtype for array in arrays}) > 1:
        arrays = [cast(array, FLOAT32) if is_stand_in(array.dtype) else array for array in arrays]
    if out is None:
        return like(model, ours(arrays, axis, casting=casting))
    with written(out) as target:
        if is_stand_in(target.dtype) or is_stand_in(arrays[0].dtype):
            joined = ours(arrays, axis)
            if joined.shape != target.shape:
                raise ValueError(f"`out` has shape {target.shape}, but needs {joined.shape}")
            copyto(target, joined, casting)
        else:
            ours(arrays, axis, target, casting=casting)
    return out


def _join(stacks: bool, arrays: Any, axis: Any, out: Any, dtype: Any, casting: Any) -> Any:
    numpys: Callable[..., Any] = np.stack if stacks else np.concatenate
    if type(arrays) is not list and is_tensor(arrays):
        arrays = list(arrays)
    if type(arrays) in (list, tuple) and (out is not None or {*map(type, arrays)} != {ndarray}):
        if any(map(is_tensor, (out, *arrays))):
            return _join_tensors(
                stack if stacks else concatenate, arrays, axis, out, dtype, casting
            )
        arrays = [borrow(piece) for piece in arrays]
        if dtype is None and casting == "same_kind":
            joined = _core.join(arrays, axis, out, stacks)
            if joined is not None:
                return joined
    return numpys(arrays, axis, out, dtype=dtype, casting=casting)


def concatenate(
    arrays: Any,
    /,
    axis: Any = 0,
    out: Any = None,
    *,
    dtype: Any = None,
    casting: Any = "same_kind",
) -> Any:
    """Join arrays along an axis that they have, as numpy.concatenate."""
    if dtype is None and casting == "same_kind":
        joined = _core.join(arrays, axis, out, False)
        if joined is not None:
            return joined
    return _join(False, arrays, axis, out, dtype, casting)


def stack(
    arrays: Any, axis: Any = 0, out: Any = None, *, dtype: Any = None, casting: Any = "same_kind"
) -> Any:
    """Join arrays of one shape along a new axis, as numpy.stack."""
    if dtype is None and casting == "same_kind":
        joined = _core.join(arrays, axis, out, True)
        if joined is not None:
            return joined
    return _join(True, arrays, axis, out, dtype, casting)


def take(a: Any, indices: Any, axis: Any = None, out: Any = None, mode: Any = "raise") -> Any:
    """Take the slices at `indices` along an axis, as numpy.take."""
    if out is not None and type(out) is not ndarray:
        with written(out) as target:
            np.take(borrow(a), borrow(indices), axis, target, mode)
        return out
    if type(a) is not ndarray:
        result = delegate(take, np.take, a, borrow(indices), axis, out, mode)
        return result if out is None else out
    if type(indices) is not ndarray:
        indices = borrow(indices)
        if not isinstance(indices, ndarray) and (listed := np.asarray(indices)).dtype.kind == "i":
            indices = listed
    if axis is None:
        a = a if a.flags.c_contiguous else reshape(a, -1)
    elif out is None and mode == "raise" and type(indices) is ndarray:
        taken = _core.take(a, indices, axis)
        if taken is not None:
            return taken
    return a.take(indices, axis, out, mode)
