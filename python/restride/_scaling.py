"""A conversion's numbers, fitted to one shape, as the extension reads them.

The library's shape is not always the result's. It sees the indices of a take as one axis, and an
axis that rearrange merges as several.
"""

import math
from collections.abc import Callable, Sequence
from operator import methodcaller
from typing import NamedTuple

import numpy as np

from ._dtypes import Array

Shape = tuple[int, ...]

CONVERT, QUANTIZE, DEQUANTIZE = range(3)  # restride_conversion_kind


class Transform(NamedTuple):
    kind: int
    scale: float | Array  # these two are floats, or else dense arrays of f64 for `axis`
    bias: float | Array
    axis: int | None
    function: int
    divides: bool

    def is_uniform(self) -> bool:
        return self.axis is None

    def merged(self, shape: Shape, start: int, stop: int) -> "Transform":
        """For that shape, once its axes from `start` to `stop` are one."""
        if self.axis is None or self.axis < start:
            return self
        if self.axis >= stop:
            return self._replace(axis=self.axis + start + 1 - stop)
        outer, inner = math.prod(shape[start : self.axis]), math.prod(shape[self.axis + 1 : stop])
        scale, bias = (np.tile(np.repeat(each, inner), outer) for each in (self.scale, self.bias))
        return self._replace(scale=scale, bias=bias, axis=start)

    def split(self, groups: Sequence[Shape]) -> "Transform | None":
        """For a shape in which each axis has become a group, if one of those has the scales."""
        if self.axis is None:
            return self
        group, start = groups[self.axis], sum(map(len, groups[: self.axis]))
        for k, size in enumerate(group):
            tables = np.array((self.scale, self.bias)).reshape(2, math.prod(group[:k]), size, -1)
            if (tables.view(np.int64) == tables.view(np.int64)[:, :1, :, :1]).all():
                scale, bias = tables[:, 0, :, 0].copy()
                return self._replace(scale=scale, bias=bias, axis=start + k)
        return None


UNSCALED = Transform(CONVERT, 1.0, -0.0, None, 0, False)


class Lookup(NamedTuple):
    table: Array  # dense, with the result's dtype, of 1, 2, 4 or 8 bytes


class Scales(NamedTuple):
    kind: int
    scales: Array
    zeros: Array | None  # with the shape of `scales`
    blocks: Shape | None
    biases: Array | None = None  # with the shape and the dtype of `scales`
    table: Array | None = None  # dense, of f32

    def with_factors(self, change: Callable[[Array], Array]) -> "Scales":
        zeros, biases = (None if x is None else change(x) for x in (self.zeros, self.biases))
        return Scales(self.kind, change(self.scales), zeros, self.blocks, biases, self.table)

    def apart_from(self, memory: Array) -> "Scales":
        """A block's scale may be stored beside its elements."""
        return self.with_factors(lambda x: x.copy() if np.may_share_memory(x, memory) else x)

    def is_uniform(self) -> bool:
        return self.blocks is None and self.scales.ndim == 0

    def _blocks_of(self, shape: Shape) -> Shape | None:
        """Also for scales that broadcast. None if they do not fit, which the library can word."""
        counts = (1,) * (len(shape) - self.scales.ndim) + self.scales.shape
        if len(counts) != len(shape) or 0 in shape:
            return None
        blocks = self.blocks or tuple(
            size if count == 1 else 1 for size, count in zip(shape, counts, strict=True)
        )
        given = self.scales.shape if self.blocks else counts
        return blocks if min(blocks, default=1) > 0 and given == _counts(shape, blocks) else None

    def _reshaped(self, shape: Shape, blocks: Shape) -> "Scales":
        counts = _counts(shape, blocks)
        return self.with_factors(lambda x: x.reshape(counts))._replace(blocks=blocks)

    def merged(self, shape: Shape, start: int, stop: int) -> "Scales | None":
        if stop - start == 1 or self.is_uniform():
            return self
        if (blocks := self._blocks_of(shape)) is None:
            return None
        finer = self._reshaped(shape, blocks)
        size = math.prod(shape[start:stop])
        block = size if math.prod(finer.scales.shape[start:stop]) == 1 else 1
        for k in range(start, stop):
            if block == 1 and blocks[k] > 1:
                places = np.arange(shape[k]) // blocks[k]
                finer = finer.with_factors(methodcaller("take", places, k))
        return finer._reshaped(
            (*shape[:start], size, *shape[stop:]), (*blocks[:start], block, *blocks[stop:])
        )

    def split(self, groups: Sequence[Shape]) -> "Scales | None":
        if self.is_uniform():
            return self
        if (blocks := self._blocks_of(tuple(map(math.prod, groups)))) is None:
            return None
        finer: list[int] = []
        for group, block in zip(groups, blocks, strict=True):
            if (lengths := _split_block(block, group)) is None:
                return None
            finer += lengths
        return self._reshaped(tuple(size for group in groups for size in group), tuple(finer))


Scaling = Transform | Scales


def _counts(shape: Shape, blocks: Shape) -> Shape:
    return tuple([-(-size // block) for size, block in zip(shape, blocks, strict=True)])


def _split_block(block: int, group: Shape) -> list[int] | None:
    """A length for each axis of the group, unless a block is no box there."""
    if block >= math.prod(group):
        return list(group)
    lengths = []
    for size in group[:0:-1]:
        if block % size and size % block:
            return None
        lengths.append(min(block, size))
        block //= lengths[-1]
    return [block, *lengths[::-1]]
