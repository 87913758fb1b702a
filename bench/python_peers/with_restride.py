"""restride's Python package, planning included."""

from collections.abc import Iterator
from functools import partial

import ml_dtypes

import restride

from .jobs import BIASES, SCALES, Job, Way


def ways(job: Job, threads: int) -> Iterator[Way]:
    src, dst = job.src, job.dst
    convert = partial(restride.convert, src, dst.dtype, out=dst)
    restride.set_num_threads(threads)
    if job.operation == "copy":
        yield Way(partial(restride.copyto, dst, src))
    elif job.operation == "bfloat16":
        yield Way(partial(restride.copyto, dst.view(ml_dtypes.bfloat16), src))
    elif job.operation == "normalise":
        yield Way(partial(convert, scale=SCALES, bias=BIASES))
    else:
        yield Way(partial(convert, function=job.operation))
