#!/usr/bin/env python3
"""A ctypes binding of restride over NumPy arrays, which checks itself when it is run.

Usage: numpy_binding.py [path of librestride.so]
"""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_RANK = 64
COPY_IF_NEEDED, COPY_NEVER, COPY_ALWAYS, COPY_UNLESS_DENSE = range(4)


class Tensor(ctypes.Structure):
    """restride_tensor."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("allocation", ctypes.c_void_p),
        ("offset", ctypes.c_int64),
        ("elem_size", ctypes.c_size_t),
        ("rank", ctypes.c_int),
        ("sizes", ctypes.c_int64 * MAX_RANK),
        ("strides", ctypes.c_int64 * MAX_RANK),
    )


class RestrideError(Exception):
    """A failed call, with the library's message."""


def describe(array: NDArray[Any]) -> Tensor:
    """Borrow an array as bytes, since NumPy's strides need not be whole elements.

    The last dimension counts an element's bytes. The planner merges it back at no cost.
    """
    if array.dtype.hasobject:
        raise TypeError("Python objects cannot be copied as bits")
    tensor = Tensor(data=array.ctypes.data, elem_size=1, rank=array.ndim + 1)
    tensor.sizes[: tensor.rank] = (*array.shape, array.itemsize)
    tensor.strides[: tensor.rank] = (*array.strides, 1)
    return tensor


class Result:
    """The base of a returned array. It owns the tensor, or keeps alive what that borrows."""

    def __init__(self, library: ctypes.CDLL, tensor: Tensor, source: NDArray[Any]) -> None:
        self.release = library.restride_release
        self.tensor = tensor
        self.source = None if tensor.allocation else source
        read_only = not (tensor.allocation or source.flags.writeable)
        self.__array_interface__ = {
            "version": 3,
            "data": (tensor.data + tensor.offset, read_only),
            "typestr": f"|V{source.itemsize}",
            "shape": tuple(tensor.sizes[: tensor.rank - 1]),
            "strides": tuple(tensor.strides[: tensor.rank - 1]),
        }

    def __del__(self) -> None:
        self.release(self.tensor)


class Restride:
    """The library. ctypes releases the interpreter's lock during each call."""

    def __init__(self, path: str = "librestride.so.1") -> None:
        tensor, options = ctypes.POINTER(Tensor), ctypes.c_void_p
        sizes, integer = ctypes.POINTER(ctypes.c_int64), ctypes.c_int
        self.library = library = ctypes.CDLL(path)
        library.restride_copy.argtypes = (tensor, tensor, options)
        library.restride_reshape.argtypes = (tensor, tensor, integer, sizes, integer, options)
        library.restride_release.argtypes = (tensor,)
        library.restride_release.restype = None
        library.restride_last_error.restype = ctypes.c_char_p

    def check(self, status: int) -> None:
        if status != 0:
            raise RestrideError(self.library.restride_last_error().decode())

    def copyto(self, dst: NDArray[Any], src: NDArray[Any]) -> None:
        """Like numpy.copyto, for equal shapes and types."""
        if dst.dtype != src.dtype:
            raise TypeError(f"cannot copy {src.dtype} to {dst.dtype}")
        if not dst.flags.writeable:
            raise ValueError("the destination is read-only")
        self.check(self.library.restride_copy(describe(dst), describe(src), None))

    def reshape(
        self, array: NDArray[Any], shape: Sequence[int], mode: int = COPY_IF_NEEDED
    ) -> NDArray[Any]:
        """Like numpy.reshape: a view of `array`, or an array over the library's memory."""
        rank = len(shape) + 1
        sizes = (ctypes.c_int64 * rank)(*shape, array.itemsize)
        out = Tensor()
        self.check(self.library.restride_reshape(out, describe(array), rank, sizes, mode, None))
        return np.asarray(Result(self.library, out, array)).view(array.dtype)


def main() -> None:
    restride = Restride(*sys.argv[1:2])
    cube = np.arange(24 * 30 * 16, dtype=np.float32).reshape(24, 30, 16)
    records = np.zeros(60, dtype=[("tag", "u1"), ("value", "f8")])
    records["value"] = np.arange(60)
    arrays: list[NDArray[Any]] = [
        cube,
        cube.transpose(2, 0, 1),
        cube[::-2, 3:, ::-1],
        cube[:, :, ::2],
        cube[:0],
        np.broadcast_to(cube[0, 0], (6, 16)),
        records,
        records["value"],  # 8-byte elements, 9 bytes apart
    ]

    for array in arrays:
        ours, theirs = restride.reshape(array, (2, -1)), array.reshape(2, -1)
        np.testing.assert_array_equal(ours, theirs)
        np.testing.assert_equal(np.shares_memory(ours, array), np.shares_memory(theirs, array))
        columns = np.zeros_like(array, order="F")
        restride.copyto(columns, array)
        np.testing.assert_array_equal(columns, array)

    with np.testing.assert_raises_regex(RestrideError, "do not merge"):
        restride.reshape(cube.T, (-1,), COPY_NEVER)
    print(f"{len(arrays)} arrays agree with NumPy")


if __name__ == "__main__":
    main()
