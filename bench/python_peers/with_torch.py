"""Eager PyTorch, in every formulation that may be the fastest."""

from collections.abc import Callable, Iterator
from functools import partial

import torch

from .jobs import BIASES, SCALES, Array, Job, Layout, Way


def tensor(flat: Array, layout: Layout) -> torch.Tensor:
    layout = layout.forward()
    return torch.from_numpy(flat).as_strided(layout.sizes, layout.strides, layout.offset)


def in_turn(*steps: Callable[[], object]) -> Way:
    return Way(lambda: [step() for step in steps])


def copies(job: Job, dst: torch.Tensor, src: torch.Tensor) -> Iterator[Way]:
    axes = set(job.src_layout.reversed_axes()) ^ set(job.dst_layout.reversed_axes())
    if not axes:
        yield Way(partial(dst.copy_, src))
        return
    # It has no negative strides, and flip() makes a new tensor in the source's order.
    flip = partial(src.flip, sorted(axes))
    if flip().stride() == job.dst_layout.strides:
        yield Way(flip, lambda: flip().numpy())
    yield Way(lambda: dst.copy_(flip()))


def ways(job: Job, threads: int) -> Iterator[Way]:
    torch.set_num_threads(threads)
    src = tensor(job.src_flat, job.src_layout)
    dst = tensor(job.dst_flat, job.dst_layout)
    copy = partial(dst.copy_, src)

    if job.operation == "copy":
        yield from copies(job, dst, src)
    elif job.operation == "bfloat16":
        dst = dst.view(torch.bfloat16)
        narrow = torch.empty_like(src, dtype=torch.bfloat16)
        yield Way(partial(dst.copy_, src))
        yield in_turn(partial(narrow.copy_, src), partial(dst.copy_, narrow))
    elif job.operation == "normalise":
        scales, biases = (torch.from_numpy(x).float() for x in (SCALES, BIASES))
        yield Way(partial(torch.addcmul, biases, src, scales, out=dst))
        yield in_turn(copy, partial(torch.addcmul, biases, dst, scales, out=dst))
        yield in_turn(copy, partial(dst.mul_, scales), partial(dst.add_, biases))
    else:
        function = getattr(torch.ops.aten, job.operation).out
        yield Way(partial(function, src, out=dst))
        yield in_turn(copy, partial(function, dst, out=dst))
