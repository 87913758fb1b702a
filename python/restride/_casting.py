"""NumPy's rules on which casts are allowed, for PyTorch's dtypes."""

from typing import Any

import numpy as np
import torch

from ._torch import BY_NAME, IN_NUMPY, Tensor

NUMBER_TYPES = {bool: torch.bool, int: torch.long, float: torch.double, complex: torch.cdouble}
BOOLEAN, UNSIGNED, SIGNED, REAL, COMPLEX = range(5)  # "same_kind" never casts to an earlier one
CASTINGS = ("no", "equiv", "safe", "same_kind", "unsafe")


def _casts_safely(source: str, target: str) -> bool:
    """By NumPy's rule, which is told here of the types that it lacks."""
    if source.startswith("float8") and target in ("float16", "bfloat16", "complex32"):
        return target == "bfloat16" or source != "float8_e8m0fnu"
    if target == "bfloat16":
        return source in ("bool", "uint8", "int8")
    like = source if source in IN_NUMPY else "complex64" if source == "complex32" else "float32"
    return source == "bool" or (target in IN_NUMPY and np.can_cast(np.dtype(like), target))


SAFE_CASTS = {(BY_NAME[a], BY_NAME[b]) for a in BY_NAME for b in BY_NAME if _casts_safely(a, b)}


def _kind(dtype: Any) -> int:
    if dtype.is_complex or dtype.is_floating_point:
        return COMPLEX if dtype.is_complex else REAL
    return BOOLEAN if dtype == torch.bool else SIGNED if dtype.is_signed else UNSIGNED


def check_casting(source: Any, target: Any, casting: Any) -> None:
    if casting not in CASTINGS:
        raise ValueError(f"casting must be one of {CASTINGS}, not {casting!r}")
    if not (
        source == target
        or casting == "unsafe"
        or (casting == "same_kind" and _kind(source) <= _kind(target))
        or (casting == "safe" and (source, target) in SAFE_CASTS)
    ):
        raise TypeError(f"Cannot cast from {source} to {target} according to the rule {casting!r}")


def number_for(dst: Tensor, number: complex, casting: Any) -> Tensor:
    """A Python number has a kind, but no size of its own."""
    wide = torch.tensor(number, dtype=NUMBER_TYPES[type(number)], device="cpu")
    if _kind(wide.dtype) > (SIGNED if _kind(dst.dtype) == UNSIGNED else _kind(dst.dtype)):
        check_casting(wide.dtype, dst.dtype, casting)
    elif type(number) is int and _kind(dst.dtype) < REAL:
        limits = torch.iinfo(dst.dtype)
        if not limits.min <= number <= limits.max:
            raise OverflowError(f"Python integer {number} out of bounds for {dst.dtype}")
    return wide.to(dst.dtype)
