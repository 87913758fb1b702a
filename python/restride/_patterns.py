"""einops' patterns."""

from functools import lru_cache
from typing import Any

import numpy as np

from ._copying import ascontiguousarray, reshape
from ._foreign import as_array, is_tensor, tensors
from ._joining import stack

Step = tuple[bool, tuple[int, ...]]  # a reshape and its shape, or a transpose and its axes


class _Recorder(np.ndarray[Any, Any]):
    """Notes what is done to it and to its views."""

    steps: list[Step]

    def __array_finalize__(self, parent: Any) -> None:
        self.steps = getattr(parent, "steps", [])

    def reshape(self, shape: Any) -> Any:  # type: ignore[override]
        self.steps.append((True, tuple(shape)))
        return super().reshape(shape)

    def transpose(self, axes: Any) -> Any:  # type: ignore[override]
        self.steps.append((False, tuple(axes)))
        return super().transpose(axes)


def import_einops() -> Any:
    try:
        import einops
    except ImportError as error:
        raise ImportError("restride.rearrange needs einops: pip install einops") from error
    return einops


@lru_cache(1024)
def _steps(pattern: str, shape: tuple[int, ...], sizes: tuple[tuple[str, int], ...]) -> list[Step]:
    """Let einops rearrange an array that has no memory."""
    recorder = _Recorder(shape, bool, b"0", strides=(0,) * len(shape))
    import_einops().rearrange(recorder, pattern, **dict(sizes))
    return recorder.steps


def rearrange(x: Any, pattern: str, /, **sizes: int) -> Any:
    """Rearrange `x` as einops.rearrange does, and return a dense row-major result.

    That is a view if `x` has those elements in that order already. It needs einops installed.
    """
    if isinstance(x, list):
        if not x:
            raise TypeError("rearrange() cannot take an empty list")
        x = stack(x)
    if is_tensor(x):
        return tensors().rearrange(x, pattern, sizes)
    array = as_array(x)
    for is_reshape, argument in _steps(pattern, array.shape, tuple(sizes.items())):
        array = reshape(array, argument) if is_reshape else array.transpose(argument)
    return ascontiguousarray(array) if array.ndim else array
