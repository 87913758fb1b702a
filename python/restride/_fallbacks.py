"""Our functions in PyTorch's own operations, which it can record and run on any device."""

from typing import Any

import numpy as np
import torch
from torch._prims_common import suggest_memory_format

from ._padding import MODES, packed_shape, takes_keywords, tiled_axes, unpacked_axes
from ._torch import Tensor

WIDTHS = (int, torch.SymInt, np.signedinteger)


def reversed_axes(tensor: Tensor) -> Tensor:
    return tensor.permute(list(range(tensor.ndim - 1, -1, -1)))


def copy_as(tensor: Tensor, dtype: Any, order: str) -> Tensor:
    if order == "F":
        return reversed_axes(copy_as(reversed_axes(tensor), dtype, "C"))
    layout = torch.contiguous_format if order == "C" else torch.preserve_format
    return tensor.to(dtype, memory_format=layout, copy=True)


def contiguous(tensor: Tensor, order: str) -> Tensor:
    if order == "C" or tensor.ndim < 2:
        return tensor.contiguous()
    turned = reversed_axes(tensor)
    return tensor if (dense := turned.contiguous()) is turned else reversed_axes(dense)


def resolve_order(tensor: Tensor, order: Any, allowed: str) -> str:
    """Return "C", "F" or "K"."""
    if not isinstance(order, str) or len(order) != 1 or order.upper() not in allowed:
        raise ValueError(f"order must be one of {tuple(allowed)}, not {order!r}")
    if order.upper() != "A":
        return order.upper()
    return "F" if not tensor.is_contiguous() and reversed_axes(tensor).is_contiguous() else "C"


def sizes_of(shape: Any) -> list[Any]:
    is_listed = isinstance(shape, list | tuple) or getattr(shape, "ndim", 0) > 0
    return list(shape) if is_listed else [shape]


def reshape(tensor: Tensor, shape: Any, copy: bool | None) -> Tensor:
    sizes = shape if type(shape) is int or type(shape) is tuple else sizes_of(shape)
    if copy is None:
        return tensor.reshape(sizes)
    return (copy_as(tensor, tensor.dtype, "C") if copy else tensor).view(sizes)


def copyto(dst: Tensor, src: Tensor, where: Tensor | None) -> None:
    while src.ndim > dst.ndim and src.shape[0] == 1:
        src = src[0]
    values = src.to(dst.device, dst.dtype, copy=True)  # copy_ does not allow for an overlap
    dst.copy_(values if where is None else torch.where(where.to(dst.device), values, dst))


def _pad_widths(pad_width: Any, ndim: int) -> list[list[int]] | None:
    """Return a pair for each axis, or None for any other form. A width may be symbolic."""
    rows = pad_width if isinstance(pad_width, list | tuple) else [pad_width]
    rows = rows if rows and isinstance(rows[0], list | tuple) else [rows]
    if len(rows) not in (1, ndim) or len(rows[0]) not in (1, 2):
        return None
    for row in rows:
        if not isinstance(row, list | tuple) or len(row) != len(rows[0]):
            return None
        for width in row:
            if isinstance(width, bool) or not isinstance(width, WIDTHS) or width < 0:
                return None
    return [[row[0], row[-1]] for row in rows] * (ndim // len(rows))


def _border_indices(size: Any, before: int, after: int, mode: str, device: Any) -> Tensor:
    places = torch.arange(-before, size + after, device=device)
    if mode == "edge" or size == 1:
        return places.clamp(0, size - 1)
    if mode == "wrap":
        return places % size
    if mode == "reflect":
        places = places % (2 * size - 2)
        return torch.minimum(places, 2 * size - 2 - places)
    places = places % (2 * size)
    return torch.minimum(places, 2 * size - 1 - places)


def in_format_of(model: Tensor, tensor: Tensor) -> Tensor:
    return tensor.clone(memory_format=suggest_memory_format(model))


def padding(
    tensor: Tensor, pad_width: Any, mode: Any, keywords: dict[str, Any]
) -> tuple[list[list[int]], float] | None:
    """Return the widths and the value, or None for what only NumPy does."""
    widths, value = _pad_widths(pad_width, tensor.ndim), keywords.get("constant_values", 0)
    if widths is None or mode not in MODES or not takes_keywords(mode, keywords):
        return None
    return (widths, value) if isinstance(value, int | float) else None


def pad(tensor: Tensor, pad_width: Any, mode: Any, keywords: dict[str, Any]) -> Tensor | None:
    if (how := padding(tensor, pad_width, mode, keywords)) is None:
        return None
    widths, value = how
    if mode == "constant":
        from_the_last = [width for pair in widths[::-1] for width in pair]
        return torch.constant_pad_nd(tensor, from_the_last, value)
    is_channels_last = mode != "wrap" and suggest_memory_format(tensor) != torch.contiguous_format
    start = padded = tensor.movedim(1, -1) if is_channels_last else tensor
    for axis, (before, after) in enumerate(widths):
        if before or after:
            indices = _border_indices(tensor.shape[axis], before, after, mode, tensor.device)
            moved = 0 if axis == 0 else -1 if axis == 1 else axis - 1
            padded = padded.index_select(moved if is_channels_last else axis, indices)
    padded = copy_as(padded, padded.dtype, "C") if padded is start else padded
    return padded.movedim(-1, 1) if is_channels_last else padded


def rolling(shift: Any, axis: Any) -> tuple[list[Any], list[Any]]:
    """Return the arguments of torch.roll."""
    shifts = list(shift) if isinstance(shift, list | tuple) else [shift]
    if axis is None:
        return [sum(shifts)], []
    axes = list(axis) if isinstance(axis, list | tuple) else [axis]
    count = max(len(shifts), len(axes))
    return shifts * (count // len(shifts)), axes * (count // len(axes))


def take(tensor: Tensor, indices: Tensor, axis: Any, mode: Any) -> Tensor:
    if mode not in ("raise", "wrap", "clip"):
        raise ValueError(f"mode must be 'raise', 'wrap' or 'clip', not {mode!r}")
    if indices.numel() and (indices.is_floating_point() or indices.is_complex()):
        raise TypeError(f"indices must be integers, not {indices.dtype}")
    if axis is None or tensor.ndim == 0:
        tensor, axis = tensor.reshape(-1), axis or 0
    size, places = tensor.size(axis), indices.to(tensor.device, torch.int64).reshape(-1)
    if mode == "raise":
        # Compiled code would count back a second time from an index that is still negative.
        places = torch.where((places < 0) & (places >= -size), places + size, places)
    else:
        places = places % size if mode == "wrap" else places.clamp(0, size - 1)
    axis %= tensor.ndim
    shape = [*tensor.shape[:axis], *indices.shape, *tensor.shape[axis + 1 :]]
    return tensor.index_select(axis, places).reshape(shape)


def _tiled_order(ndim: int, axes: Any) -> list[int]:
    """The axes of a packed tensor, with a tile's own just after the one that counts the tiles."""
    order = []
    for k in range(ndim):
        order += [k, ndim + axes.index(k)] if k in axes else [k]
    return order


def pack(tensor: Tensor, dims: Any, tiles: Any, value: Any) -> Tensor:
    axes = tiled_axes(dims, tensor.ndim)
    shape, order = packed_shape(tensor.shape, axes, tiles), _tiled_order(tensor.ndim, axes)
    from_the_last = [0] * (2 * tensor.ndim)
    for i, axis in enumerate(axes):
        from_the_last[-1 - 2 * axis] = shape[axis] * tiles[i] - tensor.shape[axis]
    whole = torch.constant_pad_nd(tensor, from_the_last, value).reshape([shape[k] for k in order])
    return whole.permute([order.index(k) for k in range(len(order))]).contiguous()


def unpack(tensor: Tensor, dims: Any, shape: Any) -> Tensor:
    axes, sizes = unpacked_axes(tuple(tensor.shape), dims, shape), list(shape)
    for i, axis in enumerate(axes):
        sizes[axis] = tensor.shape[axis] * tensor.shape[len(shape) + i]
    whole = tensor.permute(_tiled_order(len(shape), axes)).reshape(sizes)
    return copy_as(whole[tuple([slice(size) for size in shape])], tensor.dtype, "C")
