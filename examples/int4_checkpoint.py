"""Turns the matrices of a safetensors checkpoint into packed int4, with an f16 scale for each 32.

A matrix NAME becomes the bytes NAME.int4, with the even element in the low half, and NAME.scales.
Any other tensor stays as it is. This needs PyTorch and safetensors.
"""

import argparse
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

import restride

BLOCK = 32
Checkpoint = dict[str, Tensor]
Quantiser = Callable[[Tensor], tuple[Tensor, Tensor]]


def scales_for(magnitudes: Tensor) -> Tensor:
    """A block of zeros needs a scale that one can divide by."""
    limits = torch.finfo(torch.float16)
    return magnitudes.div_(7).clamp_(limits.tiny, limits.max).half()


def in_restride(matrix: Tensor) -> tuple[Tensor, Tensor]:
    least, greatest = restride.block_range(matrix, (1, BLOCK))
    scales = scales_for(torch.maximum(least.neg_(), greatest, out=greatest))
    data = torch.empty(len(matrix), matrix.shape[1] // 2, dtype=torch.uint8)
    out = restride.packed(data, "int4")
    restride.quantize(matrix, scales, dtype="int4", block=(1, BLOCK), out=out)
    return data, scales


def in_pytorch(matrix: Tensor) -> tuple[Tensor, Tensor]:
    blocks = matrix.to(torch.float32, copy=True).view(len(matrix), -1, BLOCK)
    scales = scales_for(blocks.abs().amax(-1))
    codes = blocks.div_(scales.float()[..., None]).round_().clamp_(-8, 7).to(torch.int8)
    pairs = codes.view(len(matrix), -1).view(torch.int16) & 0x0F0F
    return (pairs | pairs >> 4).to(torch.uint8), scales


def has_blocks(tensor: Tensor) -> bool:
    is_matrix = tensor.ndim == 2 and tensor.numel() > 0 and tensor.is_floating_point()
    return bool(is_matrix and tensor.shape[1] % BLOCK == 0)


def quantised(checkpoint: Checkpoint, quantise: Quantiser, threads: int) -> Checkpoint:
    """Most matrices are too small to share, so each thread takes whole ones."""
    result = dict(checkpoint)
    matrices = {name: result.pop(name) for name in checkpoint if has_blocks(checkpoint[name])}
    with ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,)) as pool:
        for name, parts in zip(matrices, pool.map(quantise, matrices.values()), strict=True):
            result[f"{name}.int4"], result[f"{name}.scales"] = parts
    return result


def compare(checkpoint: Checkpoint, ours: Checkpoint, threads: int) -> None:
    """The two take turns, and each has its best of seven."""
    for name, tensor in quantised(checkpoint, in_pytorch, threads).items():
        if name not in checkpoint and not torch.equal(tensor, ours[name]):
            sys.exit(f"{name} differs from PyTorch's")
    best = {in_restride: float("inf"), in_pytorch: float("inf")}
    for quantise in [*best] * 7:
        start = time.perf_counter()
        quantised(checkpoint, quantise, threads)
        best[quantise] = min(best[quantise], time.perf_counter() - start)
    print(
        f"The same bytes in {best[in_restride]:.3f} s, where PyTorch takes "
        f"{best[in_pytorch]:.3f} s: {best[in_pytorch] / best[in_restride]:.1f} times as long"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", help="a .safetensors file")
    parser.add_argument("result", help="the file to write")
    parser.add_argument("--compare", action="store_true", help="check and time it against PyTorch")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    arguments = parser.parse_args()

    checkpoint = load_file(arguments.source)
    result = quantised(checkpoint, in_restride, arguments.threads)
    save_file(result, arguments.result)
    before, after = (sum(x.nbytes for x in each.values()) for each in (checkpoint, result))
    print(f"{before:,} bytes became {after:,}")
    if arguments.compare:
        compare(checkpoint, result, arguments.threads)


if __name__ == "__main__":
    main()
