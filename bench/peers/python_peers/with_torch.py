"""Eager PyTorch, in every formulation that may be the fastest."""

import ctypes
from collections.abc import Iterator
from functools import partial

import torch

from .jobs import Job, Side, Way, in_turn

MOST_DIMENSIONS = 25


def keep_freed_memory() -> None:
    """Spare its temporaries the page faults, as the block cache does for ours."""
    m_trim_threshold, m_mmap_max = -1, -4
    ctypes.CDLL(None).mallopt(m_trim_threshold, 2**31 - 1)
    ctypes.CDLL(None).mallopt(m_mmap_max, 0)


def tensor(side: Side) -> torch.Tensor:
    side = side.forward()
    flat = torch.from_numpy(side.flat()).view(getattr(torch, side.type))
    return flat.as_strided(side.sizes, side.strides, side.offset)


def ways(job: Job, threads: int) -> Iterator[Way]:
    if len(job.src.sizes) > MOST_DIMENSIONS or "uint16" in (job.dst.type, job.src.type):
        return
    keep_freed_memory()
    torch.set_num_threads(threads)
    dst, src = tensor(job.dst), tensor(job.src)
    copy = partial(dst.copy_, src)

    if axes := set(job.src.reversed_axes()) ^ set(job.dst.reversed_axes()):
        if job.scaling or job.function:
            return
        # It has no negative strides, and flip() makes a new tensor in the source's order.
        flip = partial(src.flip, sorted(axes))
        if flip().stride() == job.dst.strides and src.dtype == dst.dtype:
            yield Way(flip, lambda: dst.copy_(flip()))
        yield Way(lambda: dst.copy_(flip()))
    elif job.scaling and not job.function and not job.dst.reversed_axes():
        scales, biases = map(torch.from_numpy, job.scaling)
        yield Way(partial(torch.addcmul, biases, src, scales, out=dst))
        yield in_turn(copy, partial(torch.addcmul, biases, dst, scales, out=dst))
        yield in_turn(copy, partial(dst.mul_, scales), partial(dst.add_, biases))
    elif job.function and not job.scaling:
        function = getattr(torch.ops.aten, job.function).out
        yield Way(partial(function, src, out=dst))
        yield in_turn(copy, partial(function, dst, out=dst))
    elif not job.scaling:
        yield Way(copy)
        if src.dtype != dst.dtype:
            cast = torch.empty_like(src, dtype=dst.dtype)
            yield in_turn(partial(cast.copy_, src), partial(dst.copy_, cast))
