"""restride through ctypes, planning included."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_int64, c_void_p
from functools import partial
from pathlib import Path

from .jobs import BIASES, SCALES, Array, Job, Layout, Way

MAX_RANK = 64
TYPES = {"uint8": 0, "int16": 7, "float32": 8}  # int16 holds the bits of bfloat16
FUNCTIONS = {"silu": 6, "gelu": 7}

Dimensions = c_int64 * MAX_RANK


class Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("allocation", c_void_p),
        ("offset", c_int64),
        ("elem_size", ctypes.c_size_t),
        ("rank", ctypes.c_int),
        ("sizes", Dimensions),
        ("strides", Dimensions),
    )


def describe(flat: Array, layout: Layout) -> Tensor:
    return Tensor(
        data=flat.ctypes.data,
        offset=layout.offset,
        elem_size=flat.itemsize,
        rank=len(layout.sizes),
        sizes=Dimensions(*layout.sizes),
        strides=Dimensions(*layout.strides),
    )


class Restride:
    def __init__(self, path: Path, threads: int) -> None:
        self.library = ctypes.CDLL(path)
        self.library.restride_last_error.restype = ctypes.c_char_p
        self.options = c_void_p()
        self.call("options_create", byref(self.options))
        self.call("options_set_threads", self.options, threads)

    def call(self, name: str, *arguments: object) -> None:
        if getattr(self.library, f"restride_{name}")(*arguments):
            raise RuntimeError(self.library.restride_last_error().decode())

    @contextmanager
    def way(self, job: Job) -> Iterator[Way]:
        src = byref(describe(job.src_flat, job.src_layout))
        dst = byref(describe(job.dst_flat, job.dst_layout))
        if job.operation == "copy":
            yield Way(partial(self.library.restride_copy, dst, src, self.options))
            return

        transform = c_void_p()
        self.call("transform_create", byref(transform))
        self.call("transform_set_function", transform, FUNCTIONS.get(job.operation, 0))
        if job.operation == "normalise":
            arrays = (c_int64(SCALES.size), SCALES.ctypes, BIASES.ctypes)
            self.call("transform_set_scales", transform, 1, *arrays)
        sides = (dst, TYPES[job.dst.dtype.name], src, TYPES[job.src.dtype.name])
        yield Way(partial(self.call, "convert", *sides, transform, self.options))
        self.library.restride_transform_destroy(transform)
