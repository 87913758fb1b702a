#!/usr/bin/env python3
"""Print bench/data/cliffs.tsv: seeded layouts that look for slow cases."""

import math
import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

MIB = 1 << 20
LEAST_BYTES, MOST_BYTES = 16 * MIB, 48 * MIB

rng = random.Random(1)


class Row(NamedTuple):
    name: str
    elem_bytes: int
    sizes: Sequence[int]
    src_strides: Sequence[int]
    dst_strides: Sequence[int] = ()  # dense


def dense(sizes: Sequence[int]) -> list[int]:
    return [math.prod(sizes[k + 1 :]) for k in range(len(sizes))]


def count_of(item_bytes: int) -> int:
    """Return how many such items make a copy of a random size within the range."""
    return rng.randrange(LEAST_BYTES // item_bytes + 1, 32 * MIB // item_bytes)


def permuted(name: str, elem: int, shape: Sequence[int], order: Sequence[int]) -> Row:
    strides = dense(shape)
    return Row(name, elem, [shape[k] for k in order], [strides[k] for k in order])


def permutations() -> Iterator[Row]:
    extents = [2, 2, 3, 3, 4, 5, 6, 7, 8, 9, 11, 16, 17, 31, 50, 128]
    for i in range(24):
        elem = [1, 2, 4, 8][i % 4]
        shape: list[int] = []
        while not LEAST_BYTES <= elem * math.prod(shape) <= MOST_BYTES:
            shape = rng.choices(extents, k=rng.randint(5, 10))
        order = rng.sample(range(len(shape)), len(shape))
        yield permuted(f"permute{i}_e{elem}", elem, shape, order)


def channels() -> Iterator[Row]:
    for elem in (1, 2, 4, 8):
        for low, high in ((2, 4), (5, 8), (9, 16), (17, 32), (33, 64)):
            for way in ("split", "merge"):
                count = rng.randint(low, high)
                shape = [count_of(elem * count), count]
                if way == "merge":
                    shape.reverse()
                yield permuted(f"{way}_c{count}_e{elem}", elem, shape, [1, 0])


def odd_elements() -> Iterator[Row]:
    for elem in (3, 6, 12, 24):
        width = rng.randint(900, 3000)
        height = count_of(elem * width)
        yield permuted(f"transpose_e{elem}", elem, [height, width], [1, 0])
        yield permuted(f"split_c3_e{elem}", elem, [count_of(3 * elem), 3], [1, 0])
        yield Row(f"mirror_e{elem}", elem, [height, width], [width, -1])


def short_rows() -> Iterator[Row]:
    for elem, length, pitch in (
        (1, 2, 3),
        (1, 5, 8),
        (1, 7, 9),
        (2, 3, 4),
        (2, 9, 16),
        (4, 5, 6),
        (4, 7, 16),
        (4, 16, 17),
        (8, 5, 7),
        (1, 100, 128),
    ):
        sizes = [count_of(elem * length), length]
        yield Row(f"rows_{length}of{pitch}_e{elem}", elem, sizes, [pitch, 1])


def steps() -> Iterator[Row]:
    for elem, step in ((1, 2), (1, 3), (1, 8), (2, 2), (2, 5), (4, 3), (8, 2), (4, -2)):
        yield Row(f"step{step}_e{elem}", elem, [count_of(elem)], [step])
    yield Row("halve_rgb", 1, [count_of(6000), 2000, 3], [24000, 6, 1])


def flips() -> Iterator[Row]:
    for elem in (1, 2, 8):
        yield Row(f"reverse_e{elem}", elem, [count_of(elem)], [-1])
    yield Row("flip_c5_e2", 2, [count_of(10), 5], [5, -1])
    yield Row("flip_rows_of_10_e4", 4, [count_of(40), 10], [-10, 1])
    height = count_of(2 * 3001)
    yield Row("antitranspose_e2", 2, [3001, height], [-1, -3001])


def broadcasts() -> Iterator[Row]:
    for elem, count in ((1, 3), (2, 7), (4, 2), (8, 33)):
        sizes = [count_of(elem * count), count]
        yield Row(f"repeat{count}_e{elem}", elem, sizes, [1, 0])
    yield Row("fill_e2", 2, [count_of(2)], [0])
    yield Row("tile_3_e4", 4, [count_of(12), 3], [0, 1])
    yield Row("upsample_e1", 1, [count_of(8000), 2, 2000, 2], [2000, 0, 1, 0])


def destinations() -> Iterator[Row]:
    for elem, step in ((1, 2), (2, 3), (4, 2), (1, -1), (4, -1), (8, -2)):
        yield Row(f"to_step{step}_e{elem}", elem, [count_of(elem)], [1], [step])
    for elem, length, pitch in ((1, 3, 4), (4, 3, 8), (4, 30, 32), (2, 500, 512)):
        sizes = [count_of(elem * length), length]
        name = f"to_rows_{length}of{pitch}_e{elem}"
        yield Row(name, elem, sizes, [length, 1], [pitch, 1])
    for name, elem, strides in (
        ("padded", 1, [2600, 1]),
        ("padded", 4, [2600, 1]),
        ("mirrored", 4, [2500, -1]),
        ("step2", 4, [5000, 2]),
    ):
        height = count_of(elem * 2500)
        name = f"transpose_to_{name}_e{elem}"
        yield Row(name, elem, [height, 2500], [1, height], strides)


def main() -> None:
    print("name\tgroup\telem_bytes\tsizes\tsrc_strides\tdst_strides")
    for group in (
        permutations,
        channels,
        odd_elements,
        short_rows,
        steps,
        flips,
        broadcasts,
        destinations,
    ):
        for row in group():
            lists = (row.sizes, row.src_strides, row.dst_strides or dense(row.sizes))
            fields = [",".join(map(str, numbers)) for numbers in lists]
            print(row.name, group.__name__, row.elem_bytes, *fields, sep="\t")


if __name__ == "__main__":
    main()
