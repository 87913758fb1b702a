"""Borders, rolls and blocked layouts."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy import ndarray

from . import _core
from ._copying import reshape
from ._dtypes import FLOAT32, Array, cast, element, in_whole_elements, is_stand_in
from ._foreign import as_array, borrow, delegate, like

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


def _pad_widths(pad_width: Any, ndim: int) -> list[list[int]] | None:
    if type(pad_width) is int:
        return [[pad_width, pad_width]] * ndim if pad_width >= 0 else None
    widths = np.asarray(pad_width)
    if widths.dtype.kind != "i" or widths.ndim > 2:
        return None
    rows: list[list[int]] = widths.reshape(widths.shape if widths.ndim == 2 else (1, -1)).tolist()
    if len(rows) not in (1, ndim) or len(rows[0]) not in (1, 2) or min(map(min, rows)) < 0:
        return None
    return [[row[0], row[-1]] for row in rows] * (ndim // len(rows))


def _pad_in_library(x: Array, pad_width: Any, mode: Any, keywords: dict[str, Any]) -> Array | None:
    if not isinstance(mode, str) or mode not in MODES or keywords.keys() - {KEYWORDS.get(mode)}:
        return None
    if x.dtype.hasobject or x.size == 0 or x.ndim == 0:
        return None
    widths = _pad_widths(pad_width, x.ndim)
    if widths is None or keywords.get("reflect_type", "even") != "even":
        return None
    value = None
    if mode == "constant":
        values = np.asarray(borrow(keywords.get("constant_values", 0)))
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
        if isinstance(array, list | tuple):
            return pad(np.asarray(array), pad_width, mode, **kwargs)
        return delegate(pad, np.pad, array, pad_width, mode, **kwargs)
    padded = _pad_in_library(array, pad_width, mode, kwargs)
    if padded is not None:
        return padded
    if is_stand_in(array.dtype):
        return cast(np.pad(cast(array, FLOAT32), pad_width, mode, **kwargs), array.dtype)
    return np.pad(array, pad_width, mode, **kwargs)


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
        return delegate(roll, np.roll, a, shift, axis)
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
    array = in_whole_elements(as_array(x))
    axes = _tiled_axes(dims, array.ndim)
    packed = _core.empty(_packed_shape(array.shape, axes, tiles), array.dtype, False)
    return like(x, _core.pack(packed, array, axes, element(borrow(value), array.dtype)))


def unpack(x: Any, dims: Sequence[int], shape: Sequence[int]) -> Any:
    """Undo `pack(original, dims, tiles)`, where `shape` is that of the original."""
    array, shape = in_whole_elements(as_array(x)), tuple(shape)
    axes = _tiled_axes(dims, len(shape))
    tiles = array.shape[len(shape) :]
    if len(tiles) != len(axes) or array.shape != _packed_shape(shape, axes, tiles):
        raise ValueError(f"packing shape {shape} along {axes} does not give shape {array.shape}")
    return like(x, _core.unpack(_core.empty(shape, array.dtype, False), array, axes))
