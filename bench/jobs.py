#!/usr/bin/env python3
"""Time whole jobs with the Python package, and with the code that a user would have without it.

The data is generated, and nothing is read from a disk. It needs PyTorch, gguf and safetensors.
"""

import argparse
import runpy
import statistics
import sys
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import gelu, layer_norm, scaled_dot_product_attention

import restride

TURNS = 5

Run = Callable[[], list[Any]]  # gives arrays or tensors
Job = tuple[Run, Run]  # our way, and the usual one


def pixels(*shape: int) -> Tensor:
    return torch.randint(256, shape, dtype=torch.uint8)


def checkpoint(dtype: torch.dtype) -> list[Tensor]:
    """The matrices of four layers of GPT-2."""
    shapes = [(768, 2304), (768, 768), (768, 3072), (3072, 768)] * 4
    return [torch.randn(shape, dtype=dtype) / 50 for shape in shapes]


def scan() -> Job:
    voxels = torch.randint(4096, (200, 36, 64, 64), dtype=torch.int16).numpy().T
    return (
        lambda: [restride.astype(voxels, np.float32, order="C")],
        lambda: [voxels.astype(np.float32, order="C")],
    )


def audio() -> Job:
    samples = torch.randint(-(2**15), 2**15, (180 * 44100, 2), dtype=torch.int16).numpy()
    return (
        lambda: [restride.ascontiguousarray(samples.T)],
        lambda: [np.ascontiguousarray(samples.T)],
    )


def batch() -> Job:
    images = pixels(64, 256, 256, 3).unbind()
    mean, deviation = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
    scale, bias = 1 / (255 * deviation), -mean / deviation
    normalise = restride.Convert(torch.float32, scale=scale, bias=bias)

    def crops() -> list[Tensor]:
        return [image[16:240, 16:240].permute(2, 0, 1) for image in images]

    return (
        lambda: [restride.stack(crops(), then=normalise)],
        lambda: [torch.stack(crops()).float().mul_(scale).add_(bias)],
    )


def video() -> Job:
    """Each way writes to buffers that it keeps, so it has no page faults."""
    frames = [frame.permute(2, 0, 1) for frame in pixels(8, 1080, 1920, 3)]
    ours, theirs = (
        list(zip(frames, each, strict=True)) for each in torch.empty(2, 8, 3, 1080, 1920)
    )
    return (
        lambda: [restride.convert(x, torch.float32, scale=1 / 255, out=out) for x, out in ours],
        lambda: [out.copy_(x).mul_(1 / 255) for x, out in theirs],
    )


def to_bf16() -> Job:
    matrices = checkpoint(torch.float32)
    return (
        lambda: [restride.astype(x.T, torch.bfloat16, order="C") for x in matrices],
        lambda: [x.bfloat16().T.contiguous() for x in matrices],
    )


def to_int4() -> Job:
    example = runpy.run_path(str(Path(__file__).parents[1] / "examples/int4_checkpoint.py"))
    matrices = checkpoint(torch.bfloat16)
    return (
        lambda: [part for x in matrices for part in example["in_restride"](x)],
        lambda: [part for x in matrices for part in example["in_pytorch"](x)],
    )


def from_gguf() -> Job:
    kind = gguf.GGMLQuantizationType.Q4_0
    stored = [gguf.quantize(x.numpy(), kind) for x in checkpoint(torch.float32)]

    def dequantize(rows: Any) -> Any:
        blocks = rows.reshape(-1, 18)
        scales = blocks[:, None, :2].view(np.float16)
        codes = restride.packed(blocks[:, 2:], "uint4").reshape(-1, 16, 2).transpose(0, 2, 1)
        return restride.dequantize(codes, scales, 8, dtype=np.float32).reshape(len(rows), -1)

    return (
        lambda: [dequantize(x) for x in stored],
        lambda: [gguf.dequantize(x, kind) for x in stored],
    )


def inference() -> Job:
    """Four layers read a prompt of 128 tokens, and then 16 more one at a time."""
    matrices, tokens = checkpoint(torch.float32), torch.randn(128 + 16, 768)

    def run(dense: Callable[[Tensor], Tensor], join: Callable[..., Tensor]) -> list[Any]:
        caches, results = [torch.empty(2, 1, 12, 0, 64)] * 4, []
        for x in tokens[:128], *tokens[128:].split(1):
            for layer in range(4):
                project, merge, up, down = matrices[4 * layer : 4 * layer + 4]
                heads = (layer_norm(x, [768]) @ project).view(1, -1, 3, 12, 64)
                heads = heads.permute(2, 0, 3, 1, 4)
                caches[layer] = cache = join([caches[layer], heads[1:]], 3)
                y = scaled_dot_product_attention(dense(heads[0]), *cache, is_causal=len(x) > 1)
                x = x + dense(y.transpose(1, 2)).view(-1, 768) @ merge
                x = x + gelu(layer_norm(x, [768]) @ up) @ down
            results.append(x)
        return results

    return (
        lambda: run(restride.ascontiguousarray, restride.concatenate),
        lambda: run(Tensor.contiguous, torch.cat),
    )


def collate() -> Job:
    """As a DataLoader does, it takes the rows one by one."""
    rows, batches = torch.randn(200 * 256, 32), torch.randperm(200 * 256).view(-1, 256).tolist()
    return (
        lambda: [restride.stack([rows[i] for i in indices]) for indices in batches],
        lambda: [torch.stack([rows[i] for i in indices]) for indices in batches],
    )


JOBS: dict[str, Callable[[], Job]] = {
    "An fMRI scan from Fortran i16 to C f32": scan,
    "Splitting the channels of stereo audio": audio,
    "Images cropped into a normalised batch": batch,
    "Video frames to planar f32": video,
    "A checkpoint transposed to bf16": to_bf16,
    "A checkpoint to packed int4": to_int4,
    "A checkpoint from GGUF's Q4_0 to f32": from_gguf,
    "Inference of a transformer": inference,
    "Batches of small rows": collate,
}


def are_equal(ours: list[Any], theirs: list[Any]) -> bool:
    """In type, layout and every value."""
    pairs = zip(map(torch.as_tensor, ours), map(torch.as_tensor, theirs), strict=True)
    return all((a.dtype, a.stride()) == (b.dtype, b.stride()) and a.equal(b) for a, b in pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1, help="of restride and of PyTorch")
    threads = parser.parse_args().threads
    if threads < 1:
        parser.error("--threads must be at least 1")
    restride.set_num_threads(threads)
    torch.set_num_threads(threads)
    torch.manual_seed(1)

    print(f"{'Job':40}{'Ours, ms':>10}{'Usual, ms':>11}{'Gain':>7}")
    for name, prepare in JOBS.items():
        ways = prepare()
        if not are_equal(*(way() for way in ways)):
            sys.exit(f"{name}: the two ways give different results")
        turns = [[timeit.timeit(way, number=1) for way in ways] for _ in range(TURNS)]
        ours, usual = map(statistics.median, zip(*turns, strict=True))
        print(f"{name:40}{ours * 1e3:10.1f}{usual * 1e3:11.1f}{usual / ours:7.2f}", flush=True)


if __name__ == "__main__":
    main()
