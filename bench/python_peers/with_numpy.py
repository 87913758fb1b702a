"""NumPy, which has one thread, and neither bfloat16 nor erf."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from .jobs import BIASES, SCALES, Job, Way


def ways(job: Job, _threads: int) -> Iterator[Way]:
    src, dst = job.src, job.dst
    scales, biases = SCALES.astype(np.float32), BIASES.astype(np.float32)

    def normalise() -> None:
        np.copyto(dst, src)
        np.multiply(dst, scales, out=dst)
        np.add(dst, biases, out=dst)

    def silu() -> None:
        np.negative(src, out=dst)
        np.exp(dst, out=dst)
        np.add(dst, 1, out=dst)
        np.divide(src, dst, out=dst)

    if job.operation == "copy":
        yield Way(partial(np.copyto, dst, src))
    elif job.operation == "normalise":
        yield Way(normalise)
    elif job.operation == "silu":
        yield Way(silu)
