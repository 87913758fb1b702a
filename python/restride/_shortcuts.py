"""Calls that PyTorch finishes first: tiny ones, and copies of long runs that stay in the caches.

Each function declines any other call. It also declines what PyTorch refuses, since the long way
may take that, or has NumPy's words for what is wrong.
"""

from typing import Any

import torch
from torch import Tensor
from torch.compiler import is_dynamo_compiling

from ._core import get_eager, is_recording

REFUSALS = (RuntimeError, TypeError, IndexError)

MOST_CHANNELS, LONG_RUN, TINY, LARGE = 16, 256, 2 << 10, 4 << 20
# PyTorch takes a piece in half the library's time. From HUGE on, its page faults cost more.
FEW_PIECES, SMALL_PIECE, HUGE = 4, 32 << 10, 32 << 20


def _has_long_runs(piece: Any, stacks: bool, axis: int) -> bool:
    if not piece.is_contiguous():
        return False
    outer = axis if stacks and axis < 0 else axis - 1
    return bool(axis == 0 or piece.stride(outer) * piece.itemsize >= LONG_RUN)


def join(stacks: bool, pieces: Any, axis: Any) -> Any:
    first, count = pieces[0], len(pieces)
    if type(first) is not Tensor or is_dynamo_compiling() or get_eager():
        return None
    try:
        size = first.nbytes
        if size < TINY:
            is_short = count <= FEW_PIECES or first.is_contiguous()
        else:
            most = HUGE if size < SMALL_PIECE else LARGE
            is_short = size * count < most and _has_long_runs(first, stacks, axis)
        if is_short:
            return torch.stack(pieces, axis) if stacks else torch.cat(pieces, axis)
    except REFUSALS:
        pass
    return None


def copy(dst: Any, src: Any) -> bool:
    """copy_ does not allow for an overlap, or for a storage that has been freed."""
    if type(dst) is not Tensor or type(src) is not Tensor or is_dynamo_compiling() or get_eager():
        return False
    try:
        size = dst.nbytes
        if size >= LARGE or dst.dtype is not src.dtype:
            return False
        to, start = dst.data_ptr(), src.data_ptr()
        is_apart = to and start and abs(to - start) >= size
        if not (is_apart and dst.is_contiguous() and src.is_contiguous()):
            return False
        dst.copy_(src)
    except REFUSALS:
        return False
    return True


def _selects_as_fast(source: Any, axis: int, count: int) -> bool:
    """PyTorch has a loop for whole rows, and one for the columns of f32."""
    if axis == 0:
        run = source.stride(0) * source.itemsize
        return bool(run >= LONG_RUN and run * count < LARGE)
    is_matrix = source.dtype is torch.float32 and source.ndim == 2
    return is_matrix and count > MOST_CHANNELS and source.nbytes < LARGE // 4


def take(source: Any, indices: Any, axis: Any) -> Any:
    """index_select refuses a negative index, but a graph or a GPU would not say so in time."""
    if type(source) is not Tensor or type(indices) is not Tensor or is_dynamo_compiling():
        return None
    try:
        if indices.ndim != 1 or not source.is_cpu or get_eager() or is_recording():
            return None
        count = indices.numel()
        is_tiny = source.nbytes < TINY and count < TINY
        if not is_tiny and not (source.is_contiguous() and _selects_as_fast(source, axis, count)):
            return None
        return source.index_select(axis, indices)
    except REFUSALS:
        return None
