"""NumPy, PyTorch and JAX as peers. python.cc calls these two functions."""

import importlib
from types import ModuleType
from typing import Any

started: dict[str, ModuleType] = {}


def start(peer: str) -> str | None:
    """Return why the peer cannot run, if it cannot."""
    try:
        started[peer] = importlib.import_module(f".with_{peer}", __name__)
    except (ImportError, OSError) as error:
        return str(error)
    return None


def ways(peer: str, threads: int, *task: Any) -> list[Any]:
    from .jobs import make_job

    job = make_job(*task)
    return list(started[peer].ways(job, threads)) if job else []
