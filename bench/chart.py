#!/usr/bin/env python3
"""Draw the results of peers.py: the fraction of the limit for each group of copies."""

import argparse
import json
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure
from python_peers.results import PEERS, Result, copy_groups, mean_ratio

OURS, THEIRS, GRID = "#1f6feb", "#a8b1bb", "#e6e9ed"
BAR = 0.38


def draw(results: list[Result], threads: int) -> Figure:
    groups = copy_groups(results)
    # The groups outside "all" go below it.
    names = sorted(groups, key=lambda name: groups[name][0]["mean"] == "group")
    peers = [PEERS[name] for name in PEERS if any(name in r["speeds"] for r in results)]

    figure = Figure(figsize=(7.5, 1.4 + 0.42 * len(names)), layout="constrained")
    axes = figure.subplots()
    for shift, key, colour, label in (
        (-BAR / 2, "restride", OURS, "restride"),
        (BAR / 2, "best", THEIRS, f"best for each row of {', '.join(peers)}"),
    ):
        fractions = [mean_ratio(groups[name], key, "limit") or 0 for name in names]
        places = [i + shift for i in range(len(names))]
        bars = axes.barh(places, fractions, BAR, color=colour, label=label)
        box = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
        axes.bar_label(bars, fmt="%.2f", padding=3, fontsize=9, bbox=box)

    axes.axvline(1, color="black", linewidth=0.8, linestyle="--", zorder=0.8)
    axes.set_yticks(range(len(names)), [f"{name} ({len(groups[name])})" for name in names])
    for name, text in zip(names, axes.get_yticklabels(), strict=True):
        text.set_fontweight("bold" if name == "all" else "normal")
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.set_xlim(0, max(1.1, axes.get_xlim()[1] + 0.04))
    axes.set_xlabel(
        f"Fraction of the fastest plain copy's speed on {threads} "
        f"thread{'s' if threads > 1 else ''}: geometric mean of (n) layouts"
    )
    axes.grid(axis="x", color=GRID)
    axes.set_axisbelow(True)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    figure.legend(loc="outside upper center", ncols=2, frameon=False, fontsize=9)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="from peers.py --out")
    parser.add_argument("chart", type=Path, help="an .svg or .png file")
    arguments = parser.parse_args()
    merged = json.loads(arguments.results.read_text())
    if "results" not in merged or not copy_groups(merged["results"]):
        parser.error(f"{arguments.results} has no copies that peers.py timed")

    # Text stays text, dollar signs included, and the same results give the same file.
    mpl.rcParams.update(
        {"svg.fonttype": "none", "text.parse_math": False, "svg.hashsalt": "restride"}
    )
    figure = draw(merged["results"], merged["threads"])
    figure.savefig(arguments.chart, dpi=110, metadata={"Date": None})


if __name__ == "__main__":
    main()
