"""JAX: a compiled slice, transpose, flip and broadcast, into a donated result."""

import ctypes
import math
import mmap
from collections.abc import Callable, Iterator
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from .jobs import BIASES, HUGE_PAGE, SCALES, Array, Job, Layout, Way

configure: Callable[[str, bool], None] = jax.config.update
configure("jax_enable_x64", True)
configure("jax_cpu_enable_async_dispatch", False)

Function = Callable[[jax.Array], jax.Array]

OPERATIONS: dict[str, Function] = {
    "copy": jnp.copy,
    "normalise": lambda x: x * SCALES.astype(np.float32) + BIASES.astype(np.float32),
    "bfloat16": lambda x: x.astype(jnp.bfloat16),
    "silu": jax.nn.silu,
    "gelu": partial(jax.nn.gelu, approximate=False),
}


def as_view(layout: Layout) -> tuple[list[int], Function] | None:
    """Find a dense array's shape, and the operations that give `layout` from it."""
    forward = layout.forward()
    axes = [k for k, n in enumerate(layout.sizes) if n > 1 and layout.strides[k]]
    nested = sorted(axes, key=lambda k: -forward.strides[k])
    strides = [forward.strides[k] for k in nested]
    sizes = [layout.sizes[k] for k in nested]
    if not nested or strides[-1] > 1:
        strides.append(1)
        sizes.append(1)

    whole = [forward.offset // strides[0] + sizes[0]]
    window = [slice(forward.offset // strides[0], None)]
    for outer, stride, size in zip(strides[:-1], strides[1:], sizes[1:], strict=True):
        start = forward.offset % outer // stride
        if outer % stride or start + size > outer // stride:
            return None
        whole.append(outer // stride)
        window.append(slice(start, start + size))

    def view(x: jax.Array) -> jax.Array:
        x = x[tuple(window)].reshape(sizes[: len(nested)])
        x = x.transpose([nested.index(k) for k in axes])
        x = jax.lax.broadcast_in_dim(x, layout.sizes, axes)
        return jnp.flip(x, layout.reversed_axes())

    return whole, view


def move_to_huge_pages(array: jax.Array) -> None:
    """Give JAX's own buffer the pages that the others have. Its contents are lost."""
    address = array.unsafe_buffer_pointer()
    skipped = -address % HUGE_PAGE
    size = (array.nbytes - skipped) // HUGE_PAGE * HUGE_PAGE
    if size > 0:
        for advice in (mmap.MADV_HUGEPAGE, mmap.MADV_DONTNEED):
            start = ctypes.c_void_p(address + skipped)
            ctypes.CDLL(None).madvise(start, ctypes.c_size_t(size), advice)


def ways(job: Job, threads: int) -> Iterator[Way]:
    found = as_view(job.src_layout)
    if not found or not job.dst.flags.c_contiguous:
        return
    whole, view = found
    src = jax.device_put(job.src_flat[: math.prod(whole)].reshape(whole), may_alias=True)

    def function(_donated: jax.Array, x: jax.Array) -> jax.Array:
        return OPERATIONS[job.operation](view(x))

    dtype = jnp.bfloat16 if job.operation == "bfloat16" else job.dst.dtype
    dst = jnp.zeros(job.dst.shape, dtype).block_until_ready()
    move_to_huge_pages(dst)
    compiled = jax.jit(function, donate_argnums=0, keep_unused=True)

    def run() -> None:
        nonlocal dst
        dst = compiled(dst, src).block_until_ready()

    def result() -> Array:
        return np.array(jnp.copy(dst)).view(job.dst.dtype)

    yield Way(run, result, own_threads=threads > 1)
