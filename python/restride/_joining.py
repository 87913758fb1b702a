"""Joining arrays, and taking slices of one."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import ndarray

from . import _core, _late
from ._copying import reshape
from ._dtypes import Array
from ._entries import with_shortcut
from ._foreign import as_destination, borrow, given, is_tensor
from ._packed import Packed
from ._results import Conversion, Operation, check_conversion, delivered, in_one_pass
from ._scaling import Scaling


class _NoAxis:
    """NumPy's default for take is None, but that of another kind of array may be 0."""

    def __repr__(self) -> str:
        return "None"


NO_AXIS = _NoAxis()


def joining(stacks: bool, arrays: Any, axis: Any) -> Operation | None:
    """For arrays of one dtype."""
    pieces = tuple(arrays)
    if isinstance(axis, np.integer):
        axis = int(axis)
    if (shape := _core.joined_shape(pieces, axis, stacks)) is None:
        return None
    return pieces[0], shape, lambda dst, then: _core.join_into(pieces, axis, stacks, dst, then)


def _are_packed(arrays: Any) -> bool:
    is_listed = type(arrays) is list or type(arrays) is tuple
    return is_listed and len(arrays) > 0 and isinstance(arrays[0], Packed)


def _join_then(
    stacks: bool, arrays: Any, axis: Any, out: Any, dtype: Any, casting: Any, then: Conversion
) -> Any:
    check_conversion(then)
    is_listed = type(arrays) is list or type(arrays) is tuple
    if not is_listed or {*map(type, arrays)} != {ndarray}:
        if any(map(is_tensor, arrays)) if is_listed else is_tensor(arrays):
            return _late.tensors.join_then(stacks, arrays, axis, out, dtype, casting, then)
        if is_listed or type(arrays) is ndarray:
            arrays, is_listed = [borrow(piece) for piece in arrays], True
    if is_listed and dtype is None and casting == "same_kind":
        joined = in_one_pass(joining(stacks, arrays, axis), then, out)
        if joined is not None:
            return joined
    return delivered(_join(stacks, arrays, axis, None, dtype, casting), then, out)


def _join(stacks: bool, arrays: Any, axis: Any, out: Any, dtype: Any, casting: Any) -> Any:
    is_listed = type(arrays) is list or type(arrays) is tuple
    # The extension looks at the other pieces faster. It must not see what torch.compile traces.
    if is_listed and arrays:
        if type(arrays[0]) is ndarray:
            joined = _core.join(arrays, axis, stacks, out, dtype, casting, False)
            if joined is not None:
                return joined
        elif is_tensor(arrays[0]):
            return _late.tensors.join(stacks, arrays, axis, out, dtype, casting)
    if is_tensor(out) or (not is_listed and is_tensor(arrays)):
        return _late.tensors.join(stacks, arrays, axis, out, dtype, casting)
    numpys: Callable[..., Any] = np.stack if stacks else np.concatenate
    if is_listed:
        if out is None and {*map(type, arrays)} == {ndarray}:
            return numpys(arrays, axis, dtype=dtype, casting=casting)
        if any(map(is_tensor, arrays)):
            return _late.tensors.join(stacks, arrays, axis, out, dtype, casting)
        arrays = [borrow(piece) for piece in arrays]
        if (joined := _core.join(arrays, axis, stacks, out, dtype, casting, False)) is not None:
            return joined
    keywords = given(
        axis=(axis, 0), out=(out, None), dtype=(dtype, None), casting=(casting, "same_kind")
    )
    return numpys(arrays, **keywords)


@with_shortcut
def concatenate(
    arrays: Any,
    /,
    axis: Any = 0,
    out: Any = None,
    *,
    dtype: Any = None,
    casting: Any = "same_kind",
    then: Conversion | None = None,
) -> Any:
    """Join arrays along an axis that they have, as numpy.concatenate.

    `dtype` casts in the same pass, by NumPy's rules. `then` converts in it, by the library's.
    """
    if _are_packed(arrays):
        return _late.unpacking.join(False, arrays, axis, out, dtype, casting, then)
    if then is None:
        return _join(False, arrays, axis, out, dtype, casting)
    return _join_then(False, arrays, axis, out, dtype, casting, then)


@with_shortcut
def stack(
    arrays: Any,
    axis: Any = 0,
    out: Any = None,
    *,
    dtype: Any = None,
    casting: Any = "same_kind",
    then: Conversion | None = None,
) -> Any:
    """Join arrays of one shape along a new axis, as numpy.stack.

    `dtype` casts in the same pass, by NumPy's rules. `then` converts in it, by the library's.
    """
    if _are_packed(arrays):
        return _late.unpacking.join(True, arrays, axis, out, dtype, casting, then)
    if then is None:
        return _join(True, arrays, axis, out, dtype, casting)
    return _join_then(True, arrays, axis, out, dtype, casting, then)


def taking(a: Array, indices: Any, axis: Any, mode: Any) -> Operation | None:
    if axis is None:
        a, axis = reshape(a, -1), 0
    is_axis = type(axis) is int or isinstance(axis, np.integer)
    if mode != "raise" or not is_axis or not -a.ndim <= axis < a.ndim:
        return None
    places, start = np.asarray(borrow(indices)), int(axis) % a.ndim
    shape = (*a.shape[:start], *places.shape, *a.shape[start + 1 :])

    def write(dst: Array, scaling: Scaling | None) -> Array | None:
        merged = scaling and scaling.merged(shape, start, start + places.ndim)
        return None if scaling and not merged else _core.take_into(dst, a, places, start, merged)

    return a, shape, write


def _take_to(a: Any, indices: Any, axis: Any, out: Any, mode: Any, then: Conversion | None) -> Any:
    """For any source but a tensor. Without `then`, NumPy's rules hold for `out`."""
    target = out if then is not None else as_destination(out)
    operation = None
    if type(a) is ndarray and (then is not None or type(target) is ndarray):
        operation = taking(a, indices, None if axis is NO_AXIS else axis, mode)
    if then is not None:
        taken = in_one_pass(operation, then, out)
        return delivered(take(a, indices, axis, None, mode), then, out) if taken is None else taken
    fits = operation is not None and (target.shape, target.dtype) == (operation[1], a.dtype)
    if operation is not None and fits and operation[2](target, None) is not None:
        return out
    keywords = given(axis=(axis, NO_AXIS), out=(target, None), mode=(mode, "raise"))
    result = np.take(a, borrow(indices), **keywords)
    return result if out is None else out


@with_shortcut
def take(
    a: Any,
    indices: Any,
    axis: Any = NO_AXIS,
    out: Any = None,
    mode: Any = "raise",
    *,
    then: Conversion | None = None,
) -> Any:
    """Take the slices at `indices` along an axis, as numpy.take.

    `then` converts in the same pass.
    """
    if type(a) is not ndarray or out is not None or then is not None:
        if isinstance(a, Packed):
            return _late.unpacking.take(
                a, indices, None if axis is NO_AXIS else axis, out, mode, then
            )
        if is_tensor(a) or (then is None and is_tensor(out)):
            return _late.tensors.take(
                a, indices, None if axis is NO_AXIS else axis, out, mode, then
            )
        if type(a := borrow(a)) is not ndarray or out is not None or then is not None:
            return _take_to(a, indices, axis, out, mode, then)
    if type(indices) is not ndarray:
        if type(indices) is list and _core.is_small_take(a, indices):
            return a.take(indices, None if axis is NO_AXIS else axis, None, mode)
        indices = borrow(indices)
        if not isinstance(indices, ndarray) and (listed := np.asarray(indices)).dtype.kind == "i":
            indices = listed
    if axis is None or axis is NO_AXIS:
        return (a if a.flags.c_contiguous else reshape(a, -1)).take(indices, None, None, mode)
    if mode == "raise" and type(indices) is ndarray:
        taken = _core.take(a, indices, axis)
        if taken is not None:
            return taken
    return a.take(indices, axis, None, mode)
