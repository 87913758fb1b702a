"""Copies, casts and reshapes."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy import ndarray

from . import _core
from ._dtypes import Array, cast, check_casting, is_stand_in, name_of
from ._foreign import as_array, borrow, delegate, dtype_for, is_tensor, like, written

NUMBERS = frozenset((bool, int, float, complex))
CLASSES = ("contiguous: one run", "inner-contiguous: many runs", "general: element by element")


def _dense(a: Any, dtype: Any, order: Literal["C", "F"]) -> Any:
    array = as_array(a) if dtype is None or isinstance(a, ndarray) else borrow(a)
    numpys = np.ascontiguousarray if order == "C" else np.asfortranarray
    if type(array) is not ndarray:
        return numpys(a, dtype)
    dtype = array.dtype if dtype is None else np.dtype(dtype_for(a, dtype))
    if dtype != array.dtype or not array.flags[order]:
        result = _core.cast(array, dtype, order)
        if result is None:
            is_numpys = not (is_stand_in(dtype) or is_stand_in(array.dtype))
            result = numpys(array, dtype) if is_numpys else cast(array, dtype, order)
        return like(a, numpys(result))
    return a if is_tensor(a) and array.ndim else like(a, numpys(array, dtype))


def ascontiguousarray(a: Any, dtype: Any = None, *, like: Any = None) -> Any:
    """What the extension's function of this name leaves to Python."""
    return _dense(a, dtype, "C") if like is None else np.ascontiguousarray(a, dtype, like=like)


def asfortranarray(a: Any, dtype: Any = None, *, like: Any = None) -> Any:
    """What the extension's function of this name leaves to Python."""
    return _dense(a, dtype, "F") if like is None else np.asfortranarray(a, dtype, like=like)


def _numpys_reshape(a: Any, shape: Any, order: Any, copy: bool | None) -> Any:
    keywords: dict[str, Any] = {} if copy is None else {"copy": copy}
    return np.reshape(a, shape, order, **keywords)


def reshape(
    a: Any, shape: Any = None, order: Any = "C", *, newshape: Any = None, copy: bool | None = None
) -> Any:
    """Give `a` a new shape, as numpy.reshape: a view if strides can express it, or else a copy.

    `copy=True` always copies, and `copy=False` raises ValueError instead of copying.
    """
    if shape is None and (shape := newshape) is None:
        raise TypeError("reshape() missing 1 required positional argument: 'shape'")
    if type(a) is not ndarray:
        return delegate(reshape, _numpys_reshape, a, shape, order, copy=copy)
    if copy or _core.reshape_copies(a, shape, order):
        if copy is not None and not copy:
            raise ValueError("Unable to avoid creating a copy while reshaping.")
        a = cast(a, a.dtype, order or "C")
    return a.reshape(shape) if order == "C" else a.reshape(shape, order=order)


def copyto(dst: Any, src: Any, casting: Any = "same_kind", where: Any = True) -> None:
    """Copy `src` into `dst`, with broadcasting and casting, as numpy.copyto. They may overlap."""
    if where is True:
        if type(src) in NUMBERS and type(dst) is ndarray and not dst.dtype.names:
            np.copyto(dst, src, casting)
            return
        if _core.assign(dst, src, casting) is not None:
            return
    if type(dst) is not ndarray:
        with written(dst) as array:
            (copyto if type(array) is ndarray else np.copyto)(array, borrow(src), casting, where)
        return
    src = borrow(src)
    if is_stand_in(dst.dtype) or (type(src) is ndarray and is_stand_in(src.dtype)):
        src = np.asarray(src)
        check_casting(src.dtype, dst.dtype, casting)
        if where is True and _core.assign(dst, src, "unsafe") is not None:
            return
        src = cast(src, dst.dtype)
    if where is not True:
        np.copyto(dst, src, casting, borrow(where))
    elif _core.assign(dst, src, casting) is None:
        np.copyto(dst, src, casting)  # even `where=True` takes its slow, masked loop


def _numpys_astype(x: Any, dtype: Any, **keywords: Any) -> Any:
    if not hasattr(x, "astype"):
        raise TypeError(f"astype() needs an array or a tensor, not {type(x).__name__}")
    return x.astype(dtype, **keywords)


def astype(
    x: Any,
    dtype: Any,
    /,
    *,
    copy: bool = True,
    device: Any = None,
    order: Any = "K",
    casting: Any = "unsafe",
) -> Any:
    """Cast `x` to `dtype`, as numpy.astype: floats are truncated, and integers wrap.

    `order` and `casting` are those of ndarray.astype, so `order="C"` makes a view dense in the same
    pass. A float that the integer type cannot hold, which NumPy leaves undefined, saturates.
    """
    if device is not None and device != "cpu":
        raise ValueError(f'Device not understood. Only "cpu" is allowed, but received: {device}')
    if type(x) is not ndarray:
        dtype = dtype_for(x, dtype)
        return delegate(astype, _numpys_astype, x, dtype, copy=copy, order=order, casting=casting)
    if not copy and x.dtype == dtype and (order == "K" or (order in ("C", "F") and x.flags[order])):
        return x.astype(dtype, order, casting, copy=False)
    if casting != "unsafe" or not copy:
        if is_stand_in(x.dtype) or is_stand_in(np.dtype(dtype)):
            check_casting(x.dtype, np.dtype(dtype), casting)
        elif x.dtype == dtype or x.dtype.kind not in "biuf" or not _allows(x, dtype, casting):
            return x.astype(dtype, order, casting, copy=copy)
    return cast(x, dtype, order)


def _allows(x: Array, dtype: Any, casting: Any) -> bool:
    return casting in ("safe", "same_kind", "unsafe") and np.can_cast(x.dtype, dtype, casting)


def transpose_inplace(x: Any, axes: Sequence[int] | None = None) -> Any:
    """Return `x.transpose(axes)` as a dense row-major array, on the memory of `x`.

    It takes little other memory. `x` must be writable, and fill its memory without gaps. Afterwards
    `x` and its other views show the elements in their new places, so use only the result.
    """
    array = borrow(x)
    if not isinstance(array, ndarray):
        raise TypeError(f"transpose_inplace() needs an array or a tensor, not {type(x).__name__}")
    permuted = array.transpose(axes)
    backward = tuple(k for k, step in enumerate(array.strides) if step < 0)
    forward = np.flip(array, backward) if backward else array
    memory = forward.transpose(sorted(range(array.ndim), key=lambda k: -forward.strides[k]))
    if not memory.flags.c_contiguous:
        raise ValueError(
            f"an array of shape {array.shape} and strides {array.strides} has gaps or repeats, "
            "so it cannot be transposed in place"
        )
    result = memory.reshape(permuted.shape)
    if is_tensor(x):  # a lazy one was borrowed as a copy
        result = x.as_strided(result.shape, [step // result.itemsize for step in result.strides])
    copyto(result, permuted)
    return result


def explain(x: Any) -> str:
    """Say in words what `ascontiguousarray(x)` would do."""
    array = as_array(x)
    subject = f"{name_of(array.dtype)}, shape {array.shape}, strides {array.strides} in bytes"
    if array.flags.c_contiguous:
        return f"{subject}.\nIt is dense and row-major already, so it needs no copy."
    facts = _core.describe_copy(array)
    if facts is None:
        return f"{subject}.\nIts elements are not plain bytes, so NumPy would copy them."
    copy_class, kernels, threads = facts
    return (
        f"{subject}.\nA dense copy writes {array.nbytes:,} bytes. Its class is "
        f"{CLASSES[copy_class]}.\nIt runs {kernels}, and has work for "
        f"{'one thread' if threads == 1 else f'up to {threads} threads'}."
    )
