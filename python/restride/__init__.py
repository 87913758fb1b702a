"""Faster copies, casts, pads and joins of NumPy arrays and PyTorch tensors.

A function that has NumPy's name takes NumPy's arguments, and gives NumPy's answer. Each also takes
a PyTorch tensor and returns one, and takes anything with DLPack or the buffer protocol.
"""

from . import _core
from ._blocks import block_range
from ._converting import Convert, Dequantize, Quantize, convert, dequantize, quantize
from ._copying import (
    ascontiguousarray,
    asfortranarray,
    astype,
    copyto,
    explain,
    reshape,
    transpose_inplace,
)
from ._joining import concatenate, stack, take
from ._lookup import lookup
from ._packed import packed
from ._padding import pack, pad, roll, unpack
from ._patterns import rearrange

__all__ = [
    "Convert",
    "Dequantize",
    "Quantize",
    "ascontiguousarray",
    "asfortranarray",
    "astype",
    "block_range",
    "concatenate",
    "convert",
    "copyto",
    "dequantize",
    "explain",
    "get_num_threads",
    "lookup",
    "pack",
    "packed",
    "pad",
    "quantize",
    "rearrange",
    "reshape",
    "roll",
    "set_num_threads",
    "stack",
    "take",
    "transpose_inplace",
    "trim_cache",
    "unpack",
]
__version__ = _core.version


def set_num_threads(n: int) -> None:
    """Cap the threads of every later call in this process. 0 removes the cap."""
    _core.set_threads(n)


def get_num_threads() -> int:
    """Return the cap of set_num_threads, or without one, how many threads OpenMP offers."""
    return _core.get_threads()


def trim_cache(keep: int = 0) -> int:
    """Free the cached memory of earlier results, down to `keep` bytes. Return what is left."""
    return _core.trim_cache(keep)
