"""Copies, casts and reshapes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy import ndarray

from . import _core, _late
from ._dtypes import cast, name_of
from ._entries import with_shortcut
from ._foreign import as_array, as_destination, borrow, given, is_tensor, written
from ._packed import Packed

NUMBERS = frozenset((bool, int, float, complex))
CLASSES = ("contiguous: one run", "inner-contiguous: many runs", "general: element by element")


def dense(a: Any, dtype: Any, order: str) -> Any:
    if type(a) is not ndarray:
        if is_tensor(a):
            return _late.tensors.dense(a, dtype, order)
        a = np.asarray(a) if isinstance(a, ndarray) else borrow(a)
    if type(a) is ndarray and (result := _core.dense(a, dtype, order == "F")) is not None:
        return result
    return np.ascontiguousarray(a, dtype) if order == "C" else np.asfortranarray(a, dtype)


@with_shortcut
def ascontiguousarray(a: Any, dtype: Any = None, *, like: Any = None) -> Any:
    """Return `a` if it is dense in row-major order, or else such a copy, as NumPy's function.

    With `dtype`, it casts in the same pass.
    """
    return dense(a, dtype, "C") if like is None else np.ascontiguousarray(a, dtype, like=like)


@with_shortcut
def asfortranarray(a: Any, dtype: Any = None, *, like: Any = None) -> Any:
    """Return `a` if it is dense in column-major order, or else such a copy, as NumPy's function.

    With `dtype`, it casts in the same pass.
    """
    return dense(a, dtype, "F") if like is None else np.asfortranarray(a, dtype, like=like)


@with_shortcut
def reshape(
    a: Any, shape: Any = None, order: Any = "C", *, newshape: Any = None, copy: bool | None = None
) -> Any:
    """Give `a` a new shape, as numpy.reshape: a view if strides can express it, or else a copy.

    `copy=True` always copies, and `copy=False` raises ValueError instead of copying.
    """
    if shape is None and (shape := newshape) is None:
        raise TypeError("reshape() missing 1 required positional argument: 'shape'")
    if type(a) is not ndarray:
        if is_tensor(a):
            return _late.tensors.reshape(a, shape, order, copy)
        if type(a := borrow(a)) is not ndarray:
            return np.reshape(a, shape, **given(order=(order, "C"), copy=(copy, None)))
    if copy or _core.reshape_copies(a, shape, order):
        if copy is not None and not copy:
            raise ValueError("Unable to avoid creating a copy while reshaping.")
        a = cast(a, a.dtype, order or "C")
    return a.reshape(shape) if order == "C" else a.reshape(shape, order=order)


@with_shortcut
def copyto(dst: Any, src: Any, casting: Any = "same_kind", where: Any = True) -> None:
    """Copy `src` into `dst`, with broadcasting and casting, as numpy.copyto. They may overlap."""
    if type(dst) is not ndarray:
        if is_tensor(dst):
            _late.tensors.copyto(dst, src, casting, where)
            return
        dst = as_destination(dst)
    if type(src) is not ndarray and type(src) not in NUMBERS:
        if is_tensor(src):
            _late.tensors.copyto(dst, src, casting, where)
            return
        src = borrow(src)
    if where is not True:  # even `where=True` would take NumPy's slow, masked loop
        np.copyto(dst, src, where=borrow(where), **given(casting=(casting, "same_kind")))
    elif type(dst) is not ndarray or type(src) is not ndarray:
        np.copyto(dst, src) if casting == "same_kind" else np.copyto(dst, src, casting)
    elif _core.assign(dst, src, casting, False) is None:
        np.copyto(dst, src, casting)


@with_shortcut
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
        if is_tensor(x):
            return _late.tensors.astype(x, dtype, copy, order, casting)
        if isinstance(x, Packed):
            return _late.unpacking.astype(x, dtype, order, casting)
        if not hasattr(x := borrow(x), "astype"):
            raise TypeError(f"astype() needs an array or a tensor, not {type(x).__name__}")
        if type(x) is not ndarray:
            keywords = given(copy=(copy, True), order=(order, "K"), casting=(casting, "unsafe"))
            return x.astype(dtype, **keywords)
    copies = copy is True or (
        copy is False and (x.dtype != dtype or (order in ("C", "F") and not x.flags[order]))
    )
    result = _core.cast(x, dtype, order, casting, False) if copies else None
    return x.astype(dtype, order, casting, copy=copy) if result is None else result


def transpose_inplace(x: Any, axes: Sequence[int] | None = None) -> Any:
    """Return `x.transpose(axes)` as a dense row-major array, on the memory of `x`.

    It takes little other memory. `x` must be writable, and fill its memory without gaps. Afterwards
    `x` and its other views show the elements in their new places, so use only the result.
    """
    if is_tensor(x):
        return _late.tensors.transpose_inplace(x, axes)
    with written(x, "x") as array:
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
        copyto(np.asarray(result), np.asarray(permuted))
    return result


def explain(x: Any) -> str:
    """Say in words what `ascontiguousarray(x)` would do."""
    array = as_array(x.detach() if is_tensor(x) else x)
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
