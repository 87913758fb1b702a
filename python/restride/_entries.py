"""Public functions that start in C, which does their common calls by itself."""

import inspect
from collections.abc import Callable
from functools import partial, update_wrapper
from types import MethodType
from typing import Any, TypeVar, cast

from . import _core

Function = TypeVar("Function", bound=Callable[..., Any])


class Entry(partial[Any]):
    """A call goes straight to C. But torch.compile cannot follow C, and traces `func` instead."""

    __name__: str
    __wrapped__: Callable[..., Any]

    @property
    def func(self) -> Callable[..., Any]:
        return self.__wrapped__

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __reduce__(self) -> str:
        return self.__name__

    def __repr__(self) -> str:
        return f"<function restride.{self.__name__}>"


def with_shortcut(function: Function) -> Function:
    """Try the shortcut of that name in core/shortcuts.c first. `function` must do every call."""
    signature = inspect.signature(function)
    named = [p for p in signature.parameters.values() if p.kind != p.VAR_KEYWORD]
    start = _core.entry(
        function,
        function.__name__,
        tuple(p.name for p in named),
        {p.name: p.default for p in named if p.default is not p.empty},
        sum(p.kind == p.POSITIONAL_ONLY for p in named),
        sum(p.kind != p.KEYWORD_ONLY for p in named),
    )
    entry = update_wrapper(Entry(start), function)
    # help() shows no signature for a partial.
    entry.__doc__ = f"{function.__name__}{signature}\n\n{inspect.getdoc(function)}"
    return cast(Function, entry)
