"""JAX: a compiled slice, transpose, flip and broadcast, into a donated result."""

import ctypes
import mmap
import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import jax
import jax.numpy as jnp

from .jobs import Job, Side, Way

configure: Callable[[str, bool], None] = jax.config.update
configure("jax_enable_x64", True)
configure("jax_cpu_enable_async_dispatch", False)

Function = Callable[[jax.Array], jax.Array]

HUGE_PAGE = 2 << 20
FUNCTIONS: dict[str, Function] = {
    "": jnp.copy,
    "silu": jax.nn.silu,
    "gelu": partial(jax.nn.gelu, approximate=False),
}

# XLA makes one pool, with a thread for each CPU that it may use at the time.
pool_sizes: list[int] = []


def as_view(layout: Side) -> tuple[list[int], Function] | None:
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


def allocate(shape: Sequence[int], type: str) -> jax.Array:
    """Return an array of JAX's own, on the pages that the others have."""
    array = jnp.zeros(shape, type).block_until_ready()
    address = array.unsafe_buffer_pointer()
    skipped = -address % HUGE_PAGE
    size = (array.nbytes - skipped) // HUGE_PAGE * HUGE_PAGE
    if size > 0:
        for advice in (mmap.MADV_HUGEPAGE, mmap.MADV_DONTNEED):
            start = ctypes.c_void_p(address + skipped)
            ctypes.CDLL(None).madvise(start, ctypes.c_size_t(size), advice)
    return array


def compile_way(job: Job, whole: list[int], view: Function, threads: int) -> Way:
    dst, src = allocate(job.dst.sizes, job.dst.type), allocate(whole, job.src.type)
    ctypes.memmove(src.unsafe_buffer_pointer(), job.src.address, job.src.flat().nbytes)

    def function(_donated: jax.Array, x: jax.Array) -> jax.Array:
        x = view(x).astype(job.dst.type)
        return FUNCTIONS[job.function](x * job.scaling[0] + job.scaling[1] if job.scaling else x)

    compiled = jax.jit(function, donate_argnums=0, keep_unused=True)

    def run() -> None:
        nonlocal dst
        dst = compiled(dst, src).block_until_ready()

    def deliver() -> None:
        ctypes.memmove(job.dst.array().ctypes.data, dst.unsafe_buffer_pointer(), dst.nbytes)

    run()
    return Way(run, deliver, own_threads=threads > 1)


def ways(job: Job, threads: int) -> Iterator[Way]:
    found = as_view(job.src)
    pool_sizes.append(threads)
    if found and job.dst.array().flags.c_contiguous and threads == pool_sizes[0]:
        cpus = os.sched_getaffinity(0)
        os.sched_setaffinity(0, sorted(cpus)[:threads])
        yield compile_way(job, *found, threads)
        os.sched_setaffinity(0, cpus)
