"""The merged results, which peers.py writes and chart.py reads."""

from collections.abc import Iterable, Sequence
from statistics import geometric_mean
from typing import TypedDict

PEERS = {
    "numpy": "NumPy",
    "torch": "PyTorch",
    "jax": "JAX",
    "eigen": "Eigen",
    "onednn": "oneDNN",
    "hptt": "HPTT",
    "mlir": "MLIR",
}


class Result(TypedDict):
    name: str
    group: str
    mean: str
    speeds: dict[str, float]  # GB/s of restride, its baseline, and the peers that can do the row


def best_peer(result: Result) -> str | None:
    speeds = result["speeds"]
    return max(PEERS.keys() & speeds.keys(), key=speeds.__getitem__, default=None)


def copy_groups(results: Iterable[Result]) -> dict[str, list[Result]]:
    """Return the rows of each geometric mean, with "all" last."""
    copies = [row for row in results if "limit" in row["speeds"]]
    groups: dict[str, list[Result]] = {}
    for row in copies:
        if row["mean"] != "none":
            groups.setdefault(row["group"], []).append(row)
    if counted := [row for row in copies if row["mean"] == "all"]:
        groups["all"] = counted
    return groups


def mean_ratio(rows: Sequence[Result], above: str, below: str) -> float | None:
    """Average a ratio of speeds over the rows that have both. "best" is each row's best peer."""
    ratios = []
    for row in rows:
        speeds = dict(row["speeds"])
        if peer := best_peer(row):
            speeds["best"] = speeds[peer]
        if above in speeds and below in speeds:
            ratios.append(speeds[above] / speeds[below])
    return geometric_mean(ratios) if ratios else None
