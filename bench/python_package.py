#!/usr/bin/env python3
"""Time the Python package beside NumPy and PyTorch, on one thread, with fresh results."""

import argparse
import csv
import importlib.util
import math
import statistics
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import restride

SIZES = {"tiny": 100, "16K": 16 << 10, "128K": 128 << 10, "1M": 1 << 20, "32M": 32 << 20}
WORD_TYPES = {1: "u1", 2: "i2", 4: "f4", 8: "f8", 16: "c16"}
SAMPLE_SECONDS = 1e-3
TURNS = 7

Array = NDArray[Any]
Call = Callable[[Any], Callable[[], object]]


def call(name: str, *arguments: Any, **keywords: Any) -> Call:
    return lambda module: partial(getattr(module, name), *arguments, **keywords)


def cast(x: Array, dtype: str) -> Call:
    return lambda module: partial(getattr(module, "astype", np.ndarray.astype), x, dtype)


def calls(size: int) -> Iterator[tuple[str, Call]]:
    """Each has a result or a source of at least `size` bytes."""
    side = math.isqrt(size // 4) + 1
    matrix = np.arange(side * (side + 3), dtype="f4").reshape(side, -1) % 100
    image = np.resize(matrix.astype("u1"), (side, -(-size // 3 // side), 3))
    planes = list(image.transpose(2, 0, 1).copy())
    rows, columns = (np.random.default_rng(1).permutation(n) for n in matrix.shape)

    yield "ascontiguousarray, no copy", call("ascontiguousarray", matrix)
    yield "ascontiguousarray, slice", call("ascontiguousarray", matrix[:, 1:])
    yield "ascontiguousarray, transpose", call("ascontiguousarray", matrix.T)
    yield "asfortranarray", call("asfortranarray", matrix)
    yield "reshape, view", call("reshape", matrix, -1)
    yield "reshape, copy", call("reshape", matrix[:, 1:], -1)
    yield "copyto, dense", call("copyto", matrix.copy(), matrix)
    yield "copyto, broadcast", call("copyto", matrix.copy(), matrix[0])
    yield "copyto, scalar", call("copyto", matrix.copy(), 1.5)
    yield "copyto, complex", call("copyto", matrix.astype("c8"), matrix)
    yield "astype, f32 to f32", cast(matrix, "f4")
    yield "astype, f32 to f64", cast(matrix, "f8")
    yield "astype, u8 to f32", cast(image, "f4")
    yield "astype, f32 to c64", cast(matrix, "c8")
    yield "pad, constant", call("pad", matrix, 2)
    yield "pad, reflect", call("pad", image, ((2, 2), (2, 2), (0, 0)), "reflect")
    yield "pad, maximum", call("pad", matrix, 2, "maximum")
    yield "roll", call("roll", matrix, 3, 1)
    yield "roll, flat", call("roll", matrix, 3)
    yield "concatenate, rows", call("concatenate", [matrix[:2], matrix[2:]])
    yield "concatenate, columns", call("concatenate", [matrix, matrix], 1)
    yield "concatenate, channels", call("concatenate", [image, image[..., :1]], 2)
    yield "concatenate, mixed", call("concatenate", [matrix, matrix.astype("f8")])
    yield "stack, mixed", call("stack", [matrix, matrix.astype("f8")])
    yield "stack, rows", call("stack", list(matrix))
    yield "stack, planes", call("stack", planes, -1)
    yield "take, rows", call("take", matrix, rows, 0)
    yield "take, columns", call("take", matrix, columns, 1)
    yield "take, channels", call("take", image, [2, 1, 0], 2)


def seconds_of(*runs: Callable[[], object]) -> list[float]:
    """Time them in turns, each after a call that warms the caches, and return the medians."""
    batches = [math.ceil(SAMPLE_SECONDS / timeit.timeit(run, run, number=1)) for run in runs]
    turns = [
        [timeit.timeit(run, run, number=n) / n for run, n in zip(runs, batches, strict=True)]
        for _ in range(TURNS)
    ]
    return [statistics.median(samples) for samples in zip(*turns, strict=True)]


def source_of(row: dict[str, str]) -> Array:
    sizes, strides = ([int(n) for n in row[key].split(",")] for key in ("sizes", "src_strides"))
    size, offset = int(row["elem_bytes"]), int(row["src_offset"])
    count = offset + 1 + sum((n - 1) * max(s, 0) for n, s in zip(sizes, strides, strict=True))
    buffer = np.resize(np.arange(101).astype(WORD_TYPES[size]), count)
    return np.ndarray(sizes, buffer.dtype, buffer, offset * size, [s * size for s in strides])


def time_functions() -> None:
    cells: dict[str, list[str]] = {}
    for label, size in SIZES.items():
        for name, bind in calls(size):
            ours, numpys = seconds_of(bind(restride), bind(np))
            figure = (ours - numpys) * 1e6 if label == "tiny" else numpys / ours
            cells.setdefault(name, []).append(f"{figure:7.2f}")
    print("Microseconds more than NumPy when tiny; otherwise times its speed")
    print(" " * 30 + "".join(f"{label:>7}" for label in SIZES))
    for name, row in cells.items():
        print(f"{name:<30}{''.join(row)}")


def time_workloads(path: Path) -> None:
    speedups: dict[str, list[float]] = {"NumPy": [], "PyTorch": []}
    print("\nascontiguousarray, times the speed of NumPy and of PyTorch")
    with path.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for row in rows:
        src = source_of(row)
        if src.flags.c_contiguous:
            continue
        runs = [partial(module.ascontiguousarray, src) for module in (restride, np)]
        if importlib.util.find_spec("torch") and min(src.strides) >= 0:
            import torch

            torch.set_num_threads(1)
            runs.append(torch.from_numpy(src).contiguous)
        ours, *theirs = seconds_of(*runs)
        for peer, seconds in zip(speedups.values(), theirs, strict=False):
            peer.append(seconds / ours)
        print(f"{row['name']:<30}" + "".join(f"{seconds / ours:7.2f}" for seconds in theirs))
    for name, peer in speedups.items():
        if peer:
            geometric, arithmetic = statistics.geometric_mean(peer), statistics.mean(peer)
            print(
                f"{name}, {len(peer)} rows: geometric mean {geometric:.2f}, mean {arithmetic:.2f}"
            )


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    restride.set_num_threads(1)
    time_functions()
    time_workloads(Path(__file__).parent / "data/workloads.tsv")


if __name__ == "__main__":
    main()
