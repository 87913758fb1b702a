"""NumPy, which has one thread, and neither bfloat16 nor erf."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from .jobs import Job, Way, in_turn


def ways(job: Job, _threads: int) -> Iterator[Way]:
    dst, src = job.dst.array(), job.src.array()
    copy = partial(np.copyto, dst, src, "unsafe")

    if "bfloat16" in (job.dst.type, job.src.type):
        return
    if job.scaling and not job.function:
        scales, biases = job.scaling
        yield in_turn(
            copy, partial(np.multiply, dst, scales, dst), partial(np.add, dst, biases, dst)
        )
    elif job.function == "silu" and not job.scaling:
        yield in_turn(
            partial(np.negative, src, dst),
            partial(np.exp, dst, dst),
            partial(np.add, dst, 1, dst),
            partial(np.divide, src, dst, dst),
        )
    elif not job.function:
        yield Way(copy)
