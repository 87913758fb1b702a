"""Our functions in PyTorch's own operations, which it can record and run on any device."""

from typing import Any

import torch

from ._padding import MODES, packed_shape, pad_widths, takes_keywords, tiled_axes, unpacked_axes
from ._torch import Tensor


def _reversed(tensor: Tensor) -> Tensor:
    return tensor.permute(list(range(tensor.ndim - 1, -1, -1)))


def copy_as(tensor: Tensor, dtype: Any, order: str) -> Tensor:
    if order == "F":
        return _reversed(copy_as(_reversed(tensor), dtype, "C"))
    layout = torch.contiguous_format if order == "C" else torch.preserve_format
    return tensor.to(dtype, memory_format=layout, copy=True)


def contiguous(tensor: Tensor, order: str) -> Tensor:
    if order == "C" or tensor.ndim < 2:
        return tensor.contiguous()
    turned = _reversed(tensor)
    return tensor if (dense := turned.contiguous()) is turned else _reversed(dense)


def resolve_order(tensor: Tensor, order: Any, allowed: str) -> str:
    """Return "C", "F" or "K"."""
    if not isinstance(order, str) or len(order) != 1 or order.upper() not in allowed:
        raise ValueError(f"order must be one of {tuple(allowed)}, not {order!r}")
    if order.upper() != "A":
        return order.upper()
    return "F" if not tensor.is_contiguous() and _reversed(tensor).is_contiguous() else "C"


def reshape(tensor: Tensor, shape: Any, order: Any, copy: bool | None) -> Tensor:
    is_listed = isinstance(shape, list | tuple) or getattr(shape, "ndim", 0) > 0
    sizes = list(shape) if is_listed else [shape]
    if resolve_order(tensor, order or "C", "CFA") == "F":
        return _reversed(reshape(_reversed(tensor), sizes[::-1], "C", copy))
    if copy is None:
        return tensor.reshape(sizes)
    return (copy_as(tensor, tensor.dtype, "C") if copy else tensor).view(sizes)


def copyto(dst: Tensor, src: Tensor, where: Tensor | None) -> None:
    while src.ndim > dst.ndim and src.shape[0] == 1:
        src = src[0]
    values = src.to(dst.device, dst.dtype, copy=True)  # copy_ does not allow for an overlap
    dst.copy_(values if where is None else torch.where(where.to(dst.device), values, dst))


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


def pad(tensor: Tensor, pad_width: Any, mode: Any, keywords: dict[str, Any]) -> Tensor | None:
    """Return None for what only NumPy does."""
    widths = pad_widths(pad_width, tensor.ndim)
    if widths is None or mode not in MODES or not takes_keywords(mode, keywords):
        return None
    if mode == "constant":
        value = keywords.get("constant_values", 0)
        if not isinstance(value, int | float):
            return None
        from_the_last = [width for pair in widths[::-1] for width in pair]
        return torch.constant_pad_nd(tensor, from_the_last, value)
    padded = tensor
    for axis, (before, after) in enumerate(widths):
        if before or after:
            indices = _border_indices(tensor.shape[axis], before, after, mode, tensor.device)
            padded = padded.index_select(axis, indices)
    return tensor.clone() if padded is tensor else padded


def roll(tensor: Tensor, shift: Any, axis: Any) -> Tensor:
    shifts = list(shift) if isinstance(shift, list | tuple) else [shift]
    if axis is None:
        return tensor.roll(sum(shifts))
    axes = list(axis) if isinstance(axis, list | tuple) else [axis]
    count = max(len(shifts), len(axes))
    return tensor.roll(shifts * (count // len(shifts)), axes * (count // len(axes)))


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
