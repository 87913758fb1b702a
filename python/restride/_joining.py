"""Joining arrays, and taking slices of one."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import ndarray

from . import _core
from ._copying import reshape
from ._foreign import as_destination, borrow, given, is_tensor, tensors


class _NoAxis:
    """NumPy's default for take is None, but that of another kind of array may be 0."""

    def __repr__(self) -> str:
        return "None"


NO_AXIS = _NoAxis()


def _join(stacks: bool, arrays: Any, axis: Any, out: Any, dtype: Any, casting: Any) -> Any:
    is_listed = type(arrays) is list or type(arrays) is tuple
    is_simple = is_listed and dtype is None and casting == "same_kind"
    # The extension looks at the other pieces faster. It must not see what torch.compile traces.
    if is_simple and arrays and type(arrays[0]) is ndarray:
        joined = _core.join(arrays, axis, out, stacks)
        if joined is not None:
            return joined
    if is_tensor(out) or (not is_listed and is_tensor(arrays)):
        return tensors().join(stacks, arrays, axis, out, dtype, casting)
    numpys: Callable[..., Any] = np.stack if stacks else np.concatenate
    if is_listed:
        if out is None and {*map(type, arrays)} == {ndarray}:
            return numpys(arrays, axis, dtype=dtype, casting=casting)
        if any(map(is_tensor, arrays)):
            return tensors().join(stacks, arrays, axis, out, dtype, casting)
        arrays = [borrow(piece) for piece in arrays]
        if is_simple and (joined := _core.join(arrays, axis, out, stacks)) is not None:
            return joined
    keywords = given(
        axis=(axis, 0), out=(out, None), dtype=(dtype, None), casting=(casting, "same_kind")
    )
    return numpys(arrays, **keywords)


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
    return _join(False, arrays, axis, out, dtype, casting)


def stack(
    arrays: Any, axis: Any = 0, out: Any = None, *, dtype: Any = None, casting: Any = "same_kind"
) -> Any:
    """Join arrays of one shape along a new axis, as numpy.stack."""
    return _join(True, arrays, axis, out, dtype, casting)


def take(a: Any, indices: Any, axis: Any = NO_AXIS, out: Any = None, mode: Any = "raise") -> Any:
    """Take the slices at `indices` along an axis, as numpy.take."""
    if type(a) is not ndarray or out is not None:
        if is_tensor(a) or is_tensor(out):
            return tensors().take(a, indices, None if axis is NO_AXIS else axis, out, mode)
        a = borrow(a)
        if type(a) is not ndarray or out is not None:
            target = as_destination(out)
            keywords = given(axis=(axis, NO_AXIS), out=(target, None), mode=(mode, "raise"))
            result = np.take(a, borrow(indices), **keywords)
            return result if out is None else out
    if type(indices) is not ndarray:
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
