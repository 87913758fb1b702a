"""Borders, rolls and blocked layouts."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy import ndarray

from . import _core, _late
from ._copying import reshape
from ._dtypes import Array, element_type, in_whole_elements, name_of
from ._entries import with_shortcut
from ._foreign import as_array, borrow, element, given, is_tensor, normalize_axis
from ._packed import Packed
from ._results import Conversion, Operation, delivered, in_one_pass
from ._scaling import Scaling, Shape

# restride_pad_mode, and the one keyword that each mode may have.
MODES = {"constant": 0, "edge": 1, "reflect": 2, "symmetric": 3, "wrap": 4}
KEYWORDS = {"constant": "constant_values", "reflect": "reflect_type", "symmetric": "reflect_type"}
WRAP = MODES["wrap"]
# Common dtypes whose 0 has no bit set.
ZEROED = frozenset(("uint8", "int8", "int32", "int64", "float16", "bfloat16", "float32", "float64"))


def takes_keywords(mode: str, keywords: dict[str, Any]) -> bool:
    return not keywords or (
        list(keywords) == [KEYWORDS.get(mode)] and keywords.get("reflect_type", "even") == "even"
    )


def _how(x: Array, mode: Any, keywords: dict[str, Any]) -> tuple[int, Array | None] | None:
    """Return the library's mode and its value, or None for what only NumPy does."""
    if not isinstance(mode, str) or mode not in MODES:
        return None
    if not keywords and (mode != "constant" or name_of(x.dtype) in ZEROED):
        return MODES[mode], None
    if not takes_keywords(mode, keywords) or x.dtype.hasobject or x.size == 0 or x.ndim == 0:
        return None
    values = np.asarray(keywords.get("constant_values", 0))
    if values.size != 1 or values.ndim > 2:
        return None
    return MODES[mode], element(values.ravel()[0], element_type(x)) if mode == "constant" else None


def padding(x: Array, pad_width: Any, mode: Any, keywords: dict[str, Any]) -> Operation | None:
    if (border := _core.border(x, pad_width)) is None or (how := _how(x, mode, keywords)) is None:
        return None
    shape, before = border
    return x, shape, lambda dst, scaling: _core.pad_into(dst, x, before, *how, scaling)


def pad_array(
    x: Array, pad_width: Any, mode: Any, keywords: dict[str, Any], keeps_format: bool
) -> Array | None:
    how = _how(x, mode, keywords)
    return None if how is None else _core.pad(x, pad_width, how[0], how[1], keeps_format)


@with_shortcut
def pad(
    array: Any,
    pad_width: Any,
    mode: Any = "constant",
    *,
    then: Conversion | None = None,
    out: Any = None,
    **kwargs: Any,
) -> Any:
    """Give an array a border, as numpy.pad.

    The library does one constant, "edge", "reflect", "symmetric" and "wrap". NumPy does the rest.
    `then` converts in the same pass, and `out` takes the result.
    """
    if type(array) is not ndarray:
        if is_tensor(array):
            return _late.tensors.pad(array, pad_width, mode, kwargs, then, out)
        if isinstance(array, Packed):
            return _late.unpacking.pad(array, pad_width, mode, kwargs, then, out)
        array = np.asarray(borrow(array)) if isinstance(array, list | tuple) else borrow(array)
        if type(array) is not ndarray:
            theirs = np.pad(array, pad_width, **given(mode=(mode, "constant")), **kwargs)
            return delivered(theirs, then, out)
    if type(pad_width) is not int and type(pad_width) is not tuple:
        pad_width = borrow(pad_width) if is_tensor(pad_width) else pad_width
        if type(pad_width) is ndarray and pad_width.dtype.kind == "i" and pad_width.size:
            pad_width = pad_width.tolist()
    if kwargs and isinstance(mode, str):  # a function of the caller's gets them as they are
        kwargs = {name: borrow(value) for name, value in kwargs.items()}
    if then is None and out is None:
        padded = pad_array(array, pad_width, mode, kwargs, True)
    else:
        padded = in_one_pass(padding(array, pad_width, mode, kwargs), then, out)
    if padded is not None:
        return padded
    # NumPy 1 repeats the wrong elements in a wide border, so no layout may be left to it.
    if _how(array, mode, kwargs):
        padded = pad_array(in_whole_elements(array), pad_width, mode, kwargs, False)
    if padded is None:
        padded = np.pad(array, pad_width, mode, **kwargs)
    return delivered(padded, then, out)


def _shifts(shape: Shape, shift: Any, axis: Any) -> Shape | None:
    totals = [0] * len(shape)
    try:
        if type(shift) is int and type(axis) is int:
            totals[axis] = shift % shape[axis]
            return tuple(totals)
        pairs: Any = np.broadcast(shift, axis)
        if pairs.ndim > 1:
            return None
        for distance, k in pairs:
            totals[operator.index(k)] += operator.index(distance)
    except (IndexError, TypeError, ValueError):
        return None
    return tuple(map(operator.mod, totals, shape))


def rolling(x: Array, shift: Any, axis: Any) -> Operation | None:
    if x.size == 0 or x.dtype.hasobject:
        return None
    source = reshape(x, -1) if axis is None else x
    if not (before := _shifts(source.shape, shift, 0 if axis is None else axis)):
        return None

    def write(dst: Array, scaling: Scaling | None) -> Array | None:
        is_flat = source.ndim != dst.ndim
        if is_flat and not (dst.flags.c_contiguous and (scaling is None or scaling.is_uniform())):
            return None
        target = dst.reshape(-1) if is_flat else dst
        return None if _core.pad_into(target, source, before, WRAP, None, scaling) is None else dst

    return x, x.shape, write


@with_shortcut
def roll(
    a: Any, shift: Any, axis: Any = None, *, then: Conversion | None = None, out: Any = None
) -> Any:
    """Shift the elements along axes, and bring those that fall off round again, as numpy.roll.

    `then` converts in the same pass. `out` takes the result, and may be `a`.
    """
    if type(a) is not ndarray:
        if is_tensor(a):
            return _late.tensors.roll(a, shift, axis, then, out)
        if type(a := borrow(a)) is not ndarray:
            return delivered(np.roll(a, shift, **given(axis=(axis, None))), then, out)
    if type(shift) is not int:
        shift = borrow(shift)
    operation = rolling(a, shift, axis)
    if operation is not None and axis is not None and then is None and out is None:
        rolled = operation[2](_core.empty_like(a), None)
    else:
        rolled = in_one_pass(operation, then, out)
    return delivered(np.roll(a, shift, axis), then, out) if rolled is None else rolled


def tiled_axes(dims: Sequence[int], ndim: int) -> Shape:
    axes = tuple([normalize_axis(dim, ndim) for dim in dims])
    if len(set(axes)) < len(axes):
        raise ValueError(f"repeated axis in dims {tuple(dims)}")
    return axes


def packed_shape(shape: Sequence[int], axes: Sequence[int], tiles: Sequence[int]) -> Shape:
    if len(tiles) != len(axes) or min(tiles, default=1) < 1:
        raise ValueError(f"tiles is {tuple(tiles)}, but needs {len(axes)} positive sizes")
    counts = list(shape)
    for axis, tile in zip(axes, tiles, strict=True):
        counts[axis] = -(-shape[axis] // tile)
    return (*counts, *tiles)


def _plain_elements(x: Any) -> Array:
    array = in_whole_elements(as_array(x))
    if array.dtype.hasobject or array.itemsize == 0:
        raise TypeError(f"cannot move elements of {array.dtype!r} as plain bytes")
    return array


def packing(x: Any, dims: Sequence[int], tiles: Sequence[int], value: Any) -> Operation:
    array = _plain_elements(x)
    axes = tiled_axes(dims, array.ndim)
    shape, filler = packed_shape(array.shape, axes, tiles), element(borrow(value), array.dtype)
    return array, shape, lambda dst, scaling: _core.pack(dst, array, axes, filler, scaling)


def unpacked_axes(packed: Shape, dims: Sequence[int], shape: Shape) -> Shape:
    axes, tiles = tiled_axes(dims, len(shape)), packed[len(shape) :]
    if len(tiles) != len(axes) or packed != packed_shape(shape, axes, tiles):
        raise ValueError(f"packing shape {shape} along {axes} does not give shape {packed}")
    return axes


def unpacking(x: Any, dims: Sequence[int], shape: Shape) -> Operation:
    array = _plain_elements(x)
    axes = unpacked_axes(array.shape, dims, shape)
    return array, shape, lambda dst, scaling: _core.unpack(dst, array, axes, scaling)


def _retile(operation: Operation, then: Conversion | None, out: Any) -> Any:
    if (result := in_one_pass(operation, then, out)) is not None:
        return result
    if (result := in_one_pass(operation, None, None)) is None:
        raise ValueError(f"cannot tile shape {operation[0].shape} as {operation[1]}")
    return delivered(result, then, out)


def pack(
    x: Any,
    dims: Sequence[int],
    tiles: Sequence[int],
    value: Any = 0,
    *,
    then: Conversion | None = None,
    out: Any = None,
) -> Any:
    """Cut axes `dims` into tiles of the sizes `tiles`, as MLIR's linalg.pack does.

    In the result those axes count tiles, and new last axes run through each tile. `value` fills the
    rest of a tile at the edge. So (5, 8) with dims (0, 1) and tiles (2, 4) gives (3, 2, 2, 4).
    `then` converts in the same pass, and `out` takes the result.
    """
    if value is None:
        raise TypeError("value must be an element, not None")
    if is_tensor(x):
        return _late.tensors.pack(x, dims, tiles, value, then, out)
    return _retile(packing(x, dims, tiles, value), then, out)


def unpack(
    x: Any,
    dims: Sequence[int],
    shape: Sequence[int],
    *,
    then: Conversion | None = None,
    out: Any = None,
) -> Any:
    """Undo `pack(original, dims, tiles)`, where `shape` is that of the original.

    `then` converts in the same pass, and `out` takes the result.
    """
    if is_tensor(x):
        return _late.tensors.unpack(x, dims, tuple(shape), then, out)
    return _retile(unpacking(x, dims, tuple(shape)), then, out)
