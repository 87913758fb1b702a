"""A row of restride-bench, with its buffers and its expected result."""

import math
import mmap
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

HUGE_PAGE = 2 << 20
POISON = 0xD5
WORD_TYPES = {1: "uint8", 2: "int16", 4: "float32", 8: "float64", 16: "complex128"}

# ImageNet's (x / 255 - mean) / deviation, for each index of dimension 1.
DEVIATIONS = np.array([0.229, 0.224, 0.225]).reshape(3, 1, 1)
SCALES = 1 / (255 * DEVIATIONS)
BIASES = -np.array([0.485, 0.456, 0.406]).reshape(3, 1, 1) / DEVIATIONS

# The rows of restride-bench's convert suite: operation, source type and result type. NumPy has no
# bfloat16, so those results are kept as their bits.
CONVERSIONS = {
    "normalise_u8": ("normalise", "uint8", "float32"),
    "transpose_bf16": ("bfloat16", "float32", "int16"),
    "head_merge_silu": ("silu", "float32", "float32"),
    "head_merge_gelu": ("gelu", "float32", "float32"),
}


class Way(NamedTuple):
    """One formulation. `run` fills the destination, unless `result` fetches it from elsewhere."""

    run: Callable[[], object]
    result: Callable[[], Array] | None = None
    own_threads: bool = False


@dataclass(frozen=True)
class Layout:
    sizes: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int

    def extent(self) -> int:
        reach = ((n - 1) * max(s, 0) for n, s in zip(self.sizes, self.strides, strict=True))
        return self.offset + sum(reach) + 1

    def reversed_axes(self) -> list[int]:
        return [k for k, stride in enumerate(self.strides) if stride < 0]

    def forward(self) -> "Layout":
        """Return the same elements, with the reversed axes flipped."""
        back = sum((n - 1) * min(s, 0) for n, s in zip(self.sizes, self.strides, strict=True))
        strides = tuple(map(abs, self.strides))
        return replace(self, strides=strides, offset=self.offset + back)

    def in_words(self, words: int) -> "Layout":
        if words == 1:
            return self
        strides = [stride * words for stride in self.strides]
        return Layout((*self.sizes, words), (*strides, 1), self.offset * words)

    def view(self, flat: Array) -> Array:
        strides = [stride * flat.itemsize for stride in self.strides]
        return np.lib.stride_tricks.as_strided(flat[self.offset :], self.sizes, strides)


@dataclass(frozen=True)
class Job:
    operation: str  # "copy", or one of CONVERSIONS
    src_layout: Layout
    dst_layout: Layout
    src_flat: Array
    dst_flat: Array

    @property
    def src(self) -> Array:
        return self.src_layout.view(self.src_flat)

    @property
    def dst(self) -> Array:
        return self.dst_layout.view(self.dst_flat)

    def expected(self) -> Array:
        x = self.src.copy()
        if self.operation == "copy":
            return x
        if self.operation == "bfloat16":
            bits = x.view(np.uint32)
            rounded: Array = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16
            return rounded.astype(np.int16)
        x = x.astype(np.float64)
        if self.operation == "normalise":
            x = x * SCALES + BIASES
        elif self.operation == "silu":
            x = x / (1 + np.exp(-x))
        else:
            erf = np.fromiter(map(math.erf, (x / math.sqrt(2)).flat), np.float64)
            x = x * (1 + erf.reshape(x.shape)) / 2
        return x.astype(np.float32)

    def is_done_by(self, way: Way, expected: Array) -> bool:
        self.dst_flat.view(np.uint8).fill(POISON)
        way.run()
        result = way.result() if way.result else self.dst
        if self.operation in ("copy", "bfloat16"):
            return np.array_equal(result, expected)
        return np.allclose(result, expected, rtol=1e-5, atol=1e-5)


def huge_pages(size: int) -> Array:
    mapping = mmap.mmap(-1, size + HUGE_PAGE, flags=mmap.MAP_PRIVATE)
    mapping.madvise(mmap.MADV_HUGEPAGE)
    block = np.frombuffer(mapping, np.uint8)
    return block[-block.ctypes.data % HUGE_PAGE :][:size]


class Source:
    """Seeded bytes, which every floating-point type reads as normal numbers."""

    def __init__(self) -> None:
        self.bytes: Array = np.empty(0, np.uint8)

    def take(self, size: int) -> Array:
        if size > self.bytes.size:
            self.bytes = huge_pages(size + -size % HUGE_PAGE)
            words = self.bytes.view(np.uint64)
            words[:] = np.random.SFC64(1).random_raw(words.size)
            words &= 0xBFFF_BFFF_BFFF_BFFF
            words |= 0x2000_2000_2000_2000
        return self.bytes[:size]


def make_job(row: dict[str, str], source: Source) -> Job:
    """Set up a row that `restride-bench --print-workloads` printed."""

    def numbers(column: str) -> tuple[int, ...]:
        return (1,) if row[column] == "-" else tuple(map(int, row[column].split(",")))

    elem_bytes = int(row["elem_bytes"])
    word = math.gcd(elem_bytes, max(WORD_TYPES))
    src, dst = (
        Layout(numbers("sizes"), numbers(f"{side}_strides"), int(row[f"{side}_offset"])).in_words(
            elem_bytes // word
        )
        for side in ("src", "dst")
    )
    if row["group"] == "convert":
        operation, src_type, dst_type = CONVERSIONS[row["name"]]
        src_flat = huge_pages(src.extent() * word).view(src_type)
        low, high = (0, 256) if src_type == "uint8" else (-4, 4)
        src_flat[:] = np.random.default_rng(1).uniform(low, high, src_flat.size)
    else:
        operation, dst_type = "copy", WORD_TYPES[word]
        # With one more outermost step, a slice's whole parent array is there.
        words = src.extent() + max(map(abs, src.strides))
        src_flat = source.take(words * word).view(dst_type)
    dst_flat = huge_pages(dst.extent() * np.dtype(dst_type).itemsize).view(dst_type)
    return Job(operation, src, dst, src_flat, dst_flat)
