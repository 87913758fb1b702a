"""A task of restride-bench, as arrays on its buffers."""

import ctypes
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Numbers = tuple[int, ...]
Tensor = tuple[int, int, Numbers, Numbers, int]
Conversion = tuple[int, int, int, int, tuple[float, ...], float]

WORD_TYPES = {1: "uint8", 2: "int16", 4: "float32", 8: "float64", 16: "complex128"}
# In the order of restride_type.
INTEGERS = ["uint8", "int8", "uint16", "int16", "int32", "int64"]
TYPES = [*INTEGERS, "float16", "bfloat16", "float32", "float64"]
FUNCTIONS = {0: "", 6: "silu", 7: "gelu"}  # as restride_function has them
# Of NumPy before 2.0.
MOST_DIMENSIONS = 32


class Way(NamedTuple):
    """One formulation. `run` fills the destination, or a buffer that `deliver` copies to it."""

    run: Callable[[], object]
    deliver: Callable[[], object] = lambda: None
    own_threads: bool = False


@dataclass(frozen=True)
class Side:
    address: int
    type: str
    sizes: Numbers
    strides: Numbers
    offset: int

    def reversed_axes(self) -> list[int]:
        return [k for k, stride in enumerate(self.strides) if stride < 0]

    def forward(self) -> "Side":
        """Return the same elements, with the reversed axes flipped."""
        back = sum((n - 1) * min(s, 0) for n, s in zip(self.sizes, self.strides, strict=True))
        return replace(self, strides=tuple(map(abs, self.strides)), offset=self.offset + back)

    def flat(self) -> Array:
        """Return the buffer up to the highest element. NumPy sees a bfloat16 as its bits."""
        dtype = np.dtype(self.type.replace("bfloat", "int"))
        reach = sum((n - 1) * max(s, 0) for n, s in zip(self.sizes, self.strides, strict=True))
        size = (self.offset + reach + 1) * dtype.itemsize
        return np.frombuffer((ctypes.c_char * size).from_address(self.address), dtype)

    def array(self) -> Array:
        flat = self.flat()
        strides = [stride * flat.itemsize for stride in self.strides]
        return np.lib.stride_tricks.as_strided(flat[self.offset :], self.sizes, strides)


@dataclass(frozen=True)
class Job:
    """dst = function(src * scales + biases), in float32 if there is more to it than a cast."""

    dst: Side
    src: Side
    function: str = ""
    scaling: tuple[Array, Array] | None = None


def side_of(tensor: Tensor, type: str, words: int = 1) -> Side:
    address, _, sizes, strides, offset = tensor
    strides = tuple(stride * words for stride in strides)
    if words > 1 or not sizes:
        sizes, strides = (*sizes, words), (*strides, 1)
    return Side(address, type, sizes, strides, offset * words)


def make_job(dst: Tensor, src: Tensor, conversion: Conversion | None) -> Job | None:
    _, elem_size, sizes, _, _ = src
    if len(sizes) >= MOST_DIMENSIONS:
        return None
    if not conversion:
        word = math.gcd(elem_size, max(WORD_TYPES))
        words = elem_size // word
        return Job(side_of(dst, WORD_TYPES[word], words), side_of(src, WORD_TYPES[word], words))

    dst_code, src_code, function, dim, scales, bias = conversion
    to, source = TYPES[dst_code], TYPES[src_code]
    # These libraries truncate where restride rounds, and compute in the result's type.
    if (to in INTEGERS and source not in INTEGERS) or ((scales or function) and to != "float32"):
        return None
    shape = [-1 if k == dim else 1 for k in range(len(sizes))]
    factors, terms = (np.array(x, np.float32) for x in (scales, [bias] * len(scales)))
    scaling = (factors.reshape(shape), terms.reshape(shape)) if scales else None
    return Job(side_of(dst, to), side_of(src, source), FUNCTIONS[function], scaling)


def in_turn(*steps: Callable[[], object]) -> Way:
    return Way(steps[0] if len(steps) == 1 else lambda: [step() for step in steps])
