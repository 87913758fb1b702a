"""einops' patterns."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from . import _core, _late
from ._copying import ascontiguousarray, reshape
from ._dtypes import Array
from ._foreign import as_array, is_tensor
from ._joining import stack
from ._results import Conversion, Operation, delivered, in_one_pass
from ._scaling import Scaling, Shape

Step = tuple[bool, Shape]  # a reshape and its shape, or a transpose and its axes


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
def _steps(pattern: str, shape: Shape, sizes: tuple[tuple[str, int], ...]) -> list[Step]:
    """Let einops rearrange an array that has no memory."""
    recorder = _Recorder(shape, bool, b"0", strides=(0,) * len(shape))
    import_einops().rearrange(recorder, pattern, **dict(sizes))
    return recorder.steps


def _groups(fine: Shape, coarse: Shape) -> list[Shape] | None:
    """The sizes that merge into each of `coarse`. Those of 1 are left out."""
    sizes, groups = [size for size in fine[::-1] if size != 1], []
    for size in coarse:
        group: Shape = ()
        while sizes and math.prod(group) < size:
            group += (sizes.pop(),)
        groups.append(group)
    return groups if tuple(map(math.prod, groups)) == coarse and 0 not in coarse else None


def permuted(x: Array, pattern: str, sizes: dict[str, int]) -> tuple[Array, Shape]:
    """Return a view with the elements in their new order, and the shape that they merge into."""
    for name, size in sizes.items():
        if not hasattr(size, "__index__") or type(size).__hash__ is None:
            found = type(size).__name__
            raise TypeError(f"the size of axis {name!r} must be an integer, not {found}")
    steps = _steps(pattern, x.shape, tuple(sizes.items()))
    for k, (is_reshape, argument) in enumerate(steps):
        if is_reshape and k == len(steps) - 1:
            return x, argument
        x = reshape(x, argument) if is_reshape else x.transpose(argument)
    return x, x.shape


def rearranging(x: Array, pattern: str, sizes: dict[str, int]) -> Operation | None:
    view, shape = permuted(x, pattern, sizes)
    if (groups := _groups(view.shape, shape)) is None:
        view = reshape(view, shape)
        groups = [(size,) for size in shape]
    fine = tuple([size for group in groups for size in group])
    source = view.reshape(fine)

    def write(dst: Array, scaling: Scaling | None) -> Array | None:
        if scaling is None:
            done = _core.assign(dst.reshape(fine), source, "no", False)
        else:
            split = scaling.split(groups) if dst.size else None
            done = split and _core.convert(dst.reshape(fine), source, split)
        return None if done is None else dst

    return source, shape, write


def rearrange(
    x: Any, pattern: str, /, *, then: Conversion | None = None, out: Any = None, **sizes: int
) -> Any:
    """Rearrange `x` as einops.rearrange does, and return a dense row-major result.

    That is a view if `x` has those elements in that order already. It needs einops installed.
    `then` converts in the same pass, and `out` takes the result.
    """
    if isinstance(out, int | np.integer):  # patterns often have an axis of that name
        sizes["out"], out = int(out), None
    if isinstance(then, int | np.integer):
        sizes["then"], then = int(then), None
    if isinstance(x, list):
        if not x:
            raise TypeError("rearrange() cannot take an empty list")
        x = stack(x)
    if is_tensor(x):
        return _late.tensors.rearrange(x, pattern, sizes, then, out)
    array = as_array(x)
    if then is not None or out is not None:
        result = in_one_pass(rearranging(array, pattern, sizes), then, out)
        if result is not None:
            return result
    array = reshape(*permuted(array, pattern, sizes))
    return delivered(ascontiguousarray(array) if array.ndim else array, then, out)
