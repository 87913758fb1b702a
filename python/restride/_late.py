"""The modules that wait until a tensor, or a packed source, has been seen.

The first kind import PyTorch, and all of them import the modules that call them.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import _tensors as tensors
    from . import _torch as torch
    from . import _unpacking as unpacking

__all__ = ["tensors", "torch", "unpacking"]


def __getattr__(name: str) -> Any:
    """Python comes here once for each. An import statement in a function would cost every call."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = import_module(f"._{name}", __package__)
    return globals()[name]
