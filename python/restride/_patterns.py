"""einops' patterns."""

from functools import lru_cache
from typing import Any

import numpy as np

from . import _core
from ._copying import reshape
from ._foreign import as_array, like
from ._joining import stack

Step = tuple[bool, tuple[int, ...]]  # a reshape and its shape, or a transpose and its axes


@lru_cache(1024)
def _steps(pattern: str, shape: tuple[int, ...], sizes: tuple[tuple[str, int], ...]) -> list[Step]:
    """Let einops rearrange an array that has no memory, and note what it does."""
    try:
        import einops
    except ImportError as error:
        raise ImportError("restride.rearrange needs einops: pip install einops") from error
    steps: list[Step] = []

    class Recorder(np.ndarray[Any, Any]):
        def reshape(self, shape: Any) -> Any:  # type: ignore[override]
            steps.append((True, tuple(shape)))
            return super().reshape(shape)

        def transpose(self, axes: Any) -> Any:  # type: ignore[override]
            steps.append((False, tuple(axes)))
            return super().transpose(axes)

    einops.rearrange(np.broadcast_to(False, shape).view(Recorder), pattern, **dict(sizes))
    return steps


def rearrange(x: Any, pattern: str, /, **sizes: int) -> Any:
    """Rearrange `x` as einops.rearrange does, and return a dense row-major result.

    That is a view if `x` has those elements in that order already. It needs einops installed.
    """
    if isinstance(x, list):
        if not x:
            raise TypeError("rearrange() cannot take an empty list")
        x = stack(x)
    array = as_array(x)
    for is_reshape, argument in _steps(pattern, array.shape, tuple(sizes.items())):
        array = reshape(array, argument) if is_reshape else array.transpose(argument)
    return like(x, _core.ascontiguousarray(array) if array.ndim else array)
