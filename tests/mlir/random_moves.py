"""Writes a program of random ops that move data, and what NumPy says that it must print.

usage: random_moves.py PROGRAM EXPECTED
"""

import os
import random
import sys
from pathlib import Path

import numpy as np

SEED = int(os.environ.get("TEST_SEED", "0"))
rng = random.Random(SEED)
FILLER = 77


def random_shape(rank):
    return [rng.choice([1, 2, 3, 4, 6, 7, 9]) for _ in range(rank)]


def shuffled(count):
    return rng.sample(range(count), count)


def numbered(shape):
    return (np.arange(np.prod(shape, dtype=int)) * 37 % 101).reshape(shape)


# Each returns a source, the result, and the op from %src to %dst with their types SRC and DST.


def transpose():
    src = numbered(random_shape(rng.randint(1, 4)))
    order = shuffled(src.ndim)
    op = f"linalg.transpose ins(%src : SRC) outs(%dst : DST) permutation = {order}"
    return src, src.transpose(order), op


def copy():
    src = numbered(random_shape(rng.randint(0, 3)))
    return src, src, "linalg.copy ins(%src : SRC) outs(%dst : DST) -> DST"


def broadcast():
    shape = random_shape(rng.randint(1, 4))
    added = sorted(rng.sample(range(len(shape)), rng.randint(1, len(shape))))
    src = numbered([size for dim, size in enumerate(shape) if dim not in added])
    op = f"linalg.broadcast ins(%src : SRC) outs(%dst : DST) dimensions = {added}"
    return src, np.broadcast_to(np.expand_dims(src, added), shape), op


def generic():
    """Steps, flips and sliding windows, and now and then a division, which must stay loops."""
    loops = random_shape(rng.randint(1, 3))
    grid = np.indices(loops)
    indices, expressions = [], []
    for _ in range(rng.randint(1, 3)):
        # MLIR checks bounds only at the two ends of the loops, so the steps have one sign.
        sign = rng.choice([1, -1])
        steps = [sign * rng.randint(0, 2) for _ in loops]
        index = np.tensordot(steps, grid, 1)
        start = rng.randint(0, 2) - index.min()
        text = " + ".join(f"d{k} * {step}" for k, step in enumerate(steps)) + f" + {start}"
        divisor = rng.choice([1] * 9 + [2])
        indices.append((index + start) // divisor)
        expressions.append(f"({text}) floordiv {divisor}")
    src = numbered([index.max() + 1 for index in indices])
    order = shuffled(len(loops))
    names = ", ".join(f"d{k}" for k in range(len(loops)))
    op = f"""linalg.generic {{indexing_maps = [
        affine_map<({names}) -> ({", ".join(f"d{k}" for k in order)})>,
        affine_map<({names}) -> ({", ".join(expressions)})>,
        affine_map<({names}) -> ({", ".join(f"d{k}" for k in order)})>],
        iterator_types = [{", ".join(['"parallel"'] * len(loops))}]}}
        ins(%dst, %src : DST, SRC) outs(%dst : DST) {{
      ^bb0(%unused: ELEMENT, %in: ELEMENT, %out: ELEMENT):
        linalg.yield %in : ELEMENT
      }} -> DST"""
    return src, src[tuple(indices)].transpose(order), op


def pad():
    src = numbered(random_shape(rng.randint(1, 3)))
    low, high = ([rng.randint(0, 2) for _ in src.shape] for _ in range(2))
    arguments = ", ".join(f"%i{k}: index" for k in range(src.ndim))
    op = f"""tensor.pad %src low{low} high{high} {{
      ^bb0({arguments}):
        tensor.yield %filler : ELEMENT
      }} : SRC to DST"""
    return src, np.pad(src, list(zip(low, high, strict=True)), constant_values=FILLER), op


def tiled(divides):
    shape = random_shape(rng.randint(1, 3))
    dims = shuffled(len(shape))[: rng.randint(1, len(shape))]
    tiles = [rng.randint(1, 4) for _ in dims]
    for dim, tile in zip(dims, tiles, strict=True):
        shape[dim] *= tile if divides else 1
    plain = packed = numbered(shape)
    for dim, tile in zip(dims, tiles, strict=True):
        border = [(0, -size % tile * (k == dim)) for k, size in enumerate(packed.shape)]
        packed = np.pad(packed, border, constant_values=FILLER)
        cut = packed.reshape((*packed.shape[:dim], -1, tile, *packed.shape[dim + 1 :]))
        packed = np.moveaxis(cut, dim + 1, -1)
    order = shuffled(len(shape))
    packed = packed.transpose(*order, *range(len(shape), packed.ndim))
    return plain, packed, f"outer_dims_perm = {order} inner_dims_pos = {dims} TILES{len(dims)}"


def pack():
    divides = rng.random() < 0.3
    plain, packed, how = tiled(divides)
    padding = "" if divides else "padding_value(%filler : ELEMENT)"
    return plain, packed, f"linalg.pack %src {padding} {how} into %dst : SRC -> DST"


def unpack():
    plain, packed, how = tiled(rng.random() < 0.3)
    return packed, plain, f"linalg.unpack %src {how} into %dst : SRC -> DST"


def tensor_type(shape, element):
    return "tensor<" + "".join(f"{size}x" for size in shape) + element + ">"


def with_tiles(op, packed_shape, packed_name, packed_type):
    """The lines that ask for dynamic tile sizes, and the op with its tiles."""
    if "TILES" not in op:
        return "", op
    count = int(op.split("TILES")[1][0])
    lines, tiles = "", []
    for dim in range(len(packed_shape) - count, len(packed_shape)):
        lines += f"""%c{dim} = arith.constant {dim} : index
      %tile{dim} = tensor.dim {packed_name}, %c{dim} : {packed_type}
      """
        tiles.append(f"%tile{dim}" if packed_shape[dim] == "?" else str(packed_shape[dim]))
    return lines, op.replace(f"TILES{count}", f"inner_tiles = [{', '.join(tiles)}]")


def write_case(number, kind):
    src, result, op = kind()
    element = rng.choice(["i8", "i16", "i32", "i64"])
    # The verifiers of the others want both sides to be dynamic in the same places.
    dynamic = rng.choice([0, 1, 0.7 if kind in (generic, pack, unpack) else 1])
    src_shape, dst_shape = (
        ["?" if rng.random() < dynamic else size for size in side.shape] for side in (src, result)
    )
    src_type, dst_type = tensor_type(src_shape, element), tensor_type(dst_shape, element)
    packed = (dst_shape, "%dst", dst_type) if kind is pack else (src_shape, "%src", src_type)
    lines, op = with_tiles(op, *packed)
    op = op.replace("SRC", src_type).replace("DST", dst_type).replace("ELEMENT", element)
    whole_src, whole_dst = tensor_type(src.shape, element), tensor_type(result.shape, element)
    wide = tensor_type(result.shape, "i64")
    weights = np.arange(1, result.size + 1).reshape(result.shape)

    text = f"""
    func.func private @move{number}(%src: {src_type}, %dst: {dst_type}) -> {dst_type} {{
      %filler = arith.constant {FILLER} : {element}
      {lines}%result = {op}
      return %result : {dst_type}
    }}
    func.func private @case{number}() {{
      %data = arith.constant dense<{src.tolist()}> : {whole_src}
      %junk = arith.constant dense<120> : {whole_dst}
      %src = tensor.cast %data : {whole_src} to {src_type}
      %dst = tensor.cast %junk : {whole_dst} to {dst_type}
      %moved = func.call @move{number}(%src, %dst) : ({src_type}, {dst_type}) -> {dst_type}
      %weights = arith.constant dense<{weights.tolist()}> : {wide}
      %zero = arith.constant dense<0> : tensor<i64>
      %sum = linalg.generic {{indexing_maps = [#all{result.ndim}, #all{result.ndim},
          #none{result.ndim}], iterator_types = [{", ".join(['"reduction"'] * result.ndim)}]}}
          ins(%moved, %weights : {dst_type}, {wide}) outs(%zero : tensor<i64>) {{
        ^bb0(%x: {element}, %weight: i64, %so_far: i64):
          %index = arith.index_cast %x : {element} to index
          %value = arith.index_cast %index : index to i64
          %term = arith.muli %value, %weight : i64
          %next = arith.addi %so_far, %term : i64
          linalg.yield %next : i64
      }} -> tensor<i64>
      %answer = tensor.extract %sum[] : tensor<i64>
      vector.print str "{number} {kind.__name__} "
      vector.print %answer : i64
      return
    }}"""
    return text, f"{number} {kind.__name__} {(result * weights).sum()}\n"


def main():
    print(f"TEST_SEED={SEED} repeats this run")
    kinds = [transpose, copy, broadcast, generic, generic, pad, pack, pack, unpack] * 6
    cases = [write_case(number, kind) for number, kind in enumerate(kinds)]
    program = ""
    for rank in range(7):
        names = ", ".join(f"d{k}" for k in range(rank))
        program += f"#all{rank} = affine_map<({names}) -> ({names})>\n"
        program += f"#none{rank} = affine_map<({names}) -> ()>\n"
    program += "".join(text for text, _ in cases) + "\nfunc.func @run() {\n"
    program += "".join(f"  func.call @case{k}() : () -> ()\n" for k in range(len(cases)))
    Path(sys.argv[1]).write_text(program + "  return\n}\n")
    Path(sys.argv[2]).write_text("".join(line for _, line in cases))


main()
