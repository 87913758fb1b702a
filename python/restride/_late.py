"""The modules that import PyTorch, and so wait until a tensor has been seen."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import _tensors as tensors
    from . import _torch as torch

__all__ = ["tensors", "torch"]


def __getattr__(name: str) -> Any:
    """Python comes here once for each. An import statement in a function would cost every call."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = import_module(f"._{name}", __package__)
    return globals()[name]
