"""Borders, rolls and blocked layouts."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy import ndarray

from . import _core
from ._copying import reshape
from ._dtypes import Array, in_whole_elements
from ._foreign import as_array, borrow, element, given, is_tensor, tensors

try:
    from numpy.exceptions import AxisError
except ImportError:  # NumPy 1.24
    AxisError = np.AxisError  # type: ignore[attr-defined, misc]

# restride_pad_mode, and the one keyword that each mode may have.
MODES = {"constant": 0, "edge": 1, "reflect": 2, "symmetric": 3, "wrap": 4}
KEYWORDS = {"constant": "constant_values", "reflect": "reflect_type", "symmetric": "reflect_type"}
# The library copies each corner by itself, so their count triples with each axis.
MOST_PADDED_AXES = 4


def normalize_axis(axis: Any, ndim: int) -> int:
    if not -ndim <= operator.index(axis) < ndim:
        raise AxisError(axis, ndim)
    return operator.index(axis) % ndim


def pad_widths(pad_width: Any, ndim: int) -> list[list[int]] | None:
    """Return a pair for each axis, or None for any other form, which is left to NumPy."""
    if type(pad_width) is int:
        return [[pad_width, pad_width]] * ndim if pad_width >= 0 else None
    if isinstance(pad_width, (ndarray, np.generic)):
        return pad_widths(pad_width.tolist(), ndim) if pad_width.dtype.kind == "i" else None
    if not isinstance(pad_width, list | tuple) or not pad_width:
        return None
    rows = pad_width if isinstance(pad_width[0], list | tuple) else [pad_width]
    if len(rows) not in (1, ndim) or len(rows[0]) not in (1, 2):
        return None
    for row in rows:
        if not isinstance(row, list | tuple) or len(row) != len(rows[0]):
            return None
        for width in row:
            if not (type(width) is int or isinstance(width, np.signedinteger)) or width < 0:
                return None
    return [[int(row[0]), int(row[-1])] for row in rows] * (ndim // len(rows))


def takes_keywords(mode: str, keywords: dict[str, Any]) -> bool:
    return not keywords or (
        list(keywords) == [KEYWORDS.get(mode)] and keywords.get("reflect_type", "even") == "even"
    )


def pad_in_library(x: Array, pad_width: Any, mode: Any, keywords: dict[str, Any]) -> Array | None:
    if not isinstance(mode, str) or mode not in MODES or not takes_keywords(mode, keywords):
        return None
    if x.dtype.hasobject or x.size == 0 or x.ndim == 0:
        return None
    if (widths := pad_widths(pad_width, x.ndim)) is None:
        return None
    value = None
    if mode == "constant":
        values = np.asarray(keywords.get("constant_values", 0))
        if values.size != 1 or values.ndim > 2:
            return None
        value = element(values.ravel()[0], x.dtype)
    elif sum(map(any, widths)) > MOST_PADDED_AXES:
        return None
    shape = tuple([a + size + b for size, (a, b) in zip(x.shape, widths, strict=True)])
    before = tuple([a for a, _ in widths])
    return _core.pad(_core.empty(shape, x.dtype, x.flags.fnc), x, before, MODES[mode], value)


def pad(array: Any, pad_width: Any, mode: Any = "constant", **kwargs: Any) -> Any:
    """Give an array a border, as numpy.pad.

    The library does one constant, "edge", "reflect", "symmetric" and "wrap". NumPy does the rest.
    """
    if type(array) is not ndarray:
        if is_tensor(array):
            return tensors().pad(array, pad_width, mode, kwargs)
        array = np.asarray(borrow(array)) if isinstance(array, list | tuple) else borrow(array)
        if type(array) is not ndarray:
            return np.pad(array, pad_width, **given(mode=(mode, "constant")), **kwargs)
    if type(pad_width) is not int and is_tensor(pad_width):
        pad_width = borrow(pad_width)
    if kwargs and isinstance(mode, str):  # a function of the caller's gets them as they are
        kwargs = {name: borrow(value) for name, value in kwargs.items()}
    padded = pad_in_library(array, pad_width, mode, kwargs)
    return np.pad(array, pad_width, mode, **kwargs) if padded is None else padded


def _shifts(shape: tuple[int, ...], shift: Any, axis: Any) -> tuple[int, ...] | None:
    totals = [0] * len(shape)
    is_one = type(shift) is int and type(axis) is int
    try:
        pairs: Any = [(shift, axis)] if is_one else np.broadcast(shift, axis)
        if not is_one and pairs.ndim > 1:
            return None
        for distance, k in pairs:
            totals[operator.index(k)] += operator.index(distance)
    except (IndexError, TypeError, ValueError):
        return None
    return tuple(map(operator.mod, totals, shape))


def roll(a: Any, shift: Any, axis: Any = None) -> Any:
    """Shift the elements along axes, and bring those that fall off round again, as numpy.roll."""
    if type(a) is not ndarray:
        if is_tensor(a):
            return tensors().roll(a, shift, axis)
        if type(a := borrow(a)) is not ndarray:
            return np.roll(a, shift, **given(axis=(axis, None)))
    if type(shift) is not int:
        shift = borrow(shift)
    if axis is None:
        return roll(reshape(a, -1), shift, 0).reshape(a.shape)
    before = _shifts(a.shape, shift, axis) if a.size and not a.dtype.hasobject else None
    if before and len(before) - before.count(0) <= MOST_PADDED_AXES:
        rolled = _core.pad(_core.empty_like(a), a, before, MODES["wrap"], None)
        if rolled is not None:
            return rolled
    return np.roll(a, shift, axis)


def _tiled_axes(dims: Sequence[int], ndim: int) -> tuple[int, ...]:
    axes = tuple([normalize_axis(dim, ndim) for dim in dims])
    if len(set(axes)) < len(axes):
        raise ValueError(f"repeated axis in dims {tuple(dims)}")
    return axes


def _packed_shape(
    shape: Sequence[int], axes: Sequence[int], tiles: Sequence[int]
) -> tuple[int, ...]:
    if len(tiles) != len(axes) or min(tiles, default=1) < 1:
        raise ValueError(f"tiles is {tuple(tiles)}, but needs {len(axes)} positive sizes")
    counts = list(shape)
    for axis, tile in zip(axes, tiles, strict=True):
        counts[axis] = -(-shape[axis] // tile)
    return (*counts, *tiles)


def pack(x: Any, dims: Sequence[int], tiles: Sequence[int], value: Any = 0) -> Any:
    """Cut axes `dims` into tiles of the sizes `tiles`, as MLIR's linalg.pack does.

    In the result those axes count tiles, and new last axes run through each tile. `value` fills the
    rest of a tile at the edge. So (5, 8) with dims (0, 1) and tiles (2, 4) gives (3, 2, 2, 4).
    """
    if is_tensor(x):
        return tensors().library_only(pack, x, dims, tiles, value)
    if value is None:
        raise TypeError("value must be an element, not None")
    array = in_whole_elements(as_array(x))
    axes = _tiled_axes(dims, array.ndim)
    packed = _core.empty(_packed_shape(array.shape, axes, tiles), array.dtype, False)
    return _core.pack(packed, array, axes, element(borrow(value), array.dtype))


def unpack(x: Any, dims: Sequence[int], shape: Sequence[int]) -> Any:
    """Undo `pack(original, dims, tiles)`, where `shape` is that of the original."""
    if is_tensor(x):
        return tensors().library_only(unpack, x, dims, shape)
    array, shape = in_whole_elements(as_array(x)), tuple(shape)
    axes = _tiled_axes(dims, len(shape))
    tiles = array.shape[len(shape) :]
    if len(tiles) != len(axes) or array.shape != _packed_shape(shape, axes, tiles):
        raise ValueError(f"packing shape {shape} along {axes} does not give shape {array.shape}")
    return _core.unpack(_core.empty(shape, array.dtype, False), array, axes)
