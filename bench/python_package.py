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
Run = Callable[[], object]
Call = Callable[[Any], Run]
Case = tuple[str, Run, Run]  # a name, our call, and the peer's


def call(name: str, *arguments: Any, **keywords: Any) -> Call:
    return lambda module: partial(getattr(module, name), *arguments, **keywords)


def cast(x: Array, dtype: str) -> Call:
    return lambda module: partial(getattr(module, "astype", np.ndarray.astype), x, dtype)


def numpys_calls(size: int) -> Iterator[tuple[str, Call]]:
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


def array_cases(size: int) -> Iterator[Case]:
    return ((name, bind(restride), bind(np)) for name, bind in numpys_calls(size))


def tensor_cases(size: int) -> Iterator[Case]:
    import torch
    from torch.nn.functional import pad

    rs, side = restride, math.isqrt(size // 4) + 1
    matrix = torch.arange(side * (side + 3.0)).reshape(side, -1) % 100
    sliced, turned, target = matrix[:, 1:], matrix.T, matrix.clone()
    width = math.isqrt(size // 32) + 3
    pixels = torch.rand(1, width, width, 8)
    maps, image = pixels.permute(0, 3, 1, 2), (pixels[0, ..., :3] * 255).byte().repeat(4, 3, 1)
    heads = torch.rand(1, 4, size // 1024 + 2, 64).transpose(1, 2)
    merged, borders = (1, -1, 256), ((0, 0), (0, 0), (1, 1), (1, 1))
    planes, rows = list(image.permute(2, 0, 1).contiguous()), list(matrix)
    many = list(torch.rand(4096, size // (4 * 4096) + 1)) if size >= 16 << 10 else rows
    halves, order, bgr = [matrix[:2], matrix[2:]], torch.randperm(side), torch.tensor([2, 1, 0])

    yield "contiguous, no copy", lambda: rs.ascontiguousarray(matrix), lambda: matrix.contiguous()
    yield "contiguous, slice", lambda: rs.ascontiguousarray(sliced), lambda: sliced.contiguous()
    yield "contiguous, transpose", lambda: rs.ascontiguousarray(turned), lambda: turned.contiguous()
    yield "reshape, view", lambda: rs.reshape(matrix, -1), lambda: matrix.reshape(-1)
    yield "reshape, heads", lambda: rs.reshape(heads, merged), lambda: heads.reshape(merged)
    yield "copy_, dense", lambda: rs.copyto(target, matrix), lambda: target.copy_(matrix)
    for x, dtype in (matrix, torch.bfloat16), (matrix, torch.float64), (image, torch.float32):
        name = f"to, {x.dtype} to {dtype}".replace("torch.", "")
        yield name, partial(rs.astype, x, dtype), partial(x.to, dtype)
    yield "pad, constant", lambda: rs.pad(matrix, 2), lambda: pad(matrix, (2, 2, 2, 2))
    yield (
        "pad, reflect channels-last",
        lambda: rs.pad(maps, borders, "reflect"),
        lambda: pad(maps, (1, 1, 1, 1), "reflect"),
    )
    yield "roll", lambda: rs.roll(matrix, 3, 1), lambda: matrix.roll(3, 1)
    for name, ours, theirs, pieces, axis in (
        ("cat, rows", rs.concatenate, torch.cat, halves, 0),
        ("cat, columns", rs.concatenate, torch.cat, [matrix, matrix], 1),
        ("cat, channels", rs.concatenate, torch.cat, [image, image[..., :1]], 2),
        ("stack, rows", rs.stack, torch.stack, rows, 0),
        ("stack, 4096 pieces", rs.stack, torch.stack, many, 0),
        ("stack, planes", rs.stack, torch.stack, planes, -1),
    ):
        yield name, partial(ours, pieces, axis), partial(theirs, pieces, axis)
    for name, x, index, axis in (
        ("index_select, rows", matrix, order, 0),
        ("index_select, columns", matrix, order, 1),
        ("index_select, channels", image, bgr, 2),
    ):
        yield name, partial(rs.take, x, index, axis), partial(x.index_select, axis, index)


def composed_cases() -> Iterator[Case]:
    """The peer is our two calls."""
    rs, random = restride, np.random.default_rng(1)
    images = random.integers(0, 256, (48, 256, 256, 3), "u1")
    crops = [x[k % 32 :, k % 7 :][:224, 223::-1].transpose(2, 0, 1) for k, x in enumerate(images)]
    scaling: dict[str, Any] = {"scale": [0.017, 0.018, 0.019], "bias": [-2.1, -2, -1.8], "axis": 1}
    normalise, frames = rs.Convert("f4", **scaling), images[:8, :192].transpose(0, 3, 1, 2)
    box, weights = ((0, 0), (0, 0), (32, 32), (0, 0)), list(random.random((3, 1024, 1024), "f4"))
    table, ids = random.integers(-99, 99, (8192, 2048), "i1"), random.integers(0, 8192, 1024)
    scales = random.random((len(ids), 64), "f4")
    dequantize = rs.Dequantize(scales, block=(1, 32))

    yield (
        "stack 48 mirrored crops",
        lambda: rs.stack(crops, then=normalise),
        lambda: rs.convert(rs.stack(crops), "f4", **scaling),
    )
    yield (
        "pad to a letterbox",
        lambda: rs.pad(frames, box, then=normalise),
        lambda: rs.convert(rs.pad(frames, box), "f4", **scaling),
    )
    yield (
        "concatenate to f16",
        lambda: rs.concatenate(weights, then=rs.Convert("f2")),
        lambda: rs.convert(rs.concatenate(weights), "f2"),
    )
    yield (
        "take quantised rows",
        lambda: rs.take(table, ids, 0, then=dequantize),
        lambda: rs.dequantize(rs.take(table, ids, 0), scales, block=(1, 32)),
    )


def seconds_of(*runs: Run) -> list[float]:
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


def time_functions(peer: str, cases: Callable[[int], Iterator[Case]]) -> None:
    cells: dict[str, list[str]] = {}
    for label, size in SIZES.items():
        for name, *runs in cases(size):
            ours, theirs = seconds_of(*runs)
            figure = (ours - theirs) * 1e6 if label == "tiny" else theirs / ours
            cells.setdefault(name, []).append(f"{figure:7.2f}")
    print(f"\nMicroseconds more than {peer} when tiny; otherwise times its speed")
    print(" " * 30 + "".join(f"{label:>7}" for label in SIZES))
    for name, row in cells.items():
        print(f"{name:<30}{''.join(row)}")


def time_composed() -> None:
    print("\nWith then=, times the speed of our two calls")
    for name, *runs in composed_cases():
        one, two = seconds_of(*runs)
        print(f"{name:<30}{two / one:7.2f}")


def runs_on(src: Array, has_pytorch: bool) -> dict[str, tuple[Run, Run]]:
    """Each peer has its own kind of source, in memory that it has allocated."""
    runs: dict[str, tuple[Run, Run]] = {
        "NumPy": (partial(restride.ascontiguousarray, src), partial(np.ascontiguousarray, src))
    }
    if has_pytorch and min(src.strides) >= 0:
        import torch

        lent = torch.from_numpy(src)
        tensor = torch.empty(0, dtype=lent.dtype).set_(lent.untyped_storage().clone())
        tensor = tensor.as_strided(lent.shape, lent.stride())
        runs["PyTorch"] = partial(restride.ascontiguousarray, tensor), tensor.contiguous
    return runs


def time_workloads(name: str, has_pytorch: bool) -> None:
    speedups: dict[str, list[float]] = {}
    print(f"\nascontiguousarray over {name}.tsv, times the speed of NumPy and of PyTorch")
    with (Path(__file__).parent / f"data/{name}.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for row in rows:
        src = source_of(row)
        if src.flags.c_contiguous:
            continue
        print(f"{row['name']:<30}", end="")
        for peer, runs in runs_on(src, has_pytorch).items():
            ours, theirs = seconds_of(*runs)
            speedups.setdefault(peer, []).append(theirs / ours)
            print(f"{theirs / ours:7.2f}", end="")
        print()
    for peer, ratios in speedups.items():
        geometric, arithmetic = statistics.geometric_mean(ratios), statistics.mean(ratios)
        print(f"{peer}, {len(ratios)} rows: geometric mean {geometric:.2f}, mean {arithmetic:.2f}")


def main() -> None:
    has_pytorch = importlib.util.find_spec("torch") is not None
    tables: dict[str, Run] = {
        "arrays": partial(time_functions, "NumPy", array_cases),
        "tensors": partial(time_functions, "PyTorch", tensor_cases),
        "composed": time_composed,
        "models": partial(time_workloads, "models", has_pytorch),
        "workloads": partial(time_workloads, "workloads", has_pytorch),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", action="append", choices=tables, help="by default, all")
    chosen = parser.parse_args().table or [t for t in tables if has_pytorch or t != "tensors"]
    restride.set_num_threads(1)
    if has_pytorch:
        import torch

        torch.set_num_threads(1)
    for name in chosen:
        tables[name]()


if __name__ == "__main__":
    main()
