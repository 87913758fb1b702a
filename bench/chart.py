#!/usr/bin/env python3
"""Draw the copies that restride-bench timed, by their size, beside the best peer of each."""

import argparse
import json
import math
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

# Each class of sizes ends at so many bytes.
CLASSES = {
    "Small\nup to 32 KiB": 32 << 10,
    "Cached\nup to 512 KiB": 512 << 10,
    "Cached\nup to 4 MiB": 4 << 20,
    "Large\nover 4 MiB": math.inf,
}
OURS, THEIRS, GRID = "#1f6feb", "#a8b1bb", "#e6e9ed"
BAR = 0.38

Row = dict[str, float]


def read_rows(paths: list[Path], threads: int) -> list[Row]:
    """Return each copy's bytes and fractions of the limit, as medians over its runs."""
    runs: dict[str, list[dict[str, Any]]] = {}
    for path in paths:
        for run in json.loads(path.read_bytes())["benchmarks"]:
            is_copy = run.get("bytes", 0) > 0 and run["run_type"] == "iteration"
            if is_copy and run["run_name"].endswith(f"/threads:{threads}/manual_time"):
                runs.setdefault(run["run_name"], []).append(run)
    return [
        {"bytes": same[0]["bytes"]}
        | {
            key: median(run[key] / run["limit"] for run in same)
            for key in ("restride", "best_peer")
            if all(run.get(key, 0) > 0 for run in same)
        }
        for same in runs.values()
    ]


def draw(rows: list[Row], threads: int, title: str) -> Figure:
    bars = [("restride", OURS, "restride")]
    # Both bars of a pair stand for the same layouts.
    if contested := [row for row in rows if "best_peer" in row]:
        rows = contested
        bars.append(("best_peer", THEIRS, "The best other library for each layout"))

    classes: dict[str, list[Row]] = {}
    for row in sorted(rows, key=lambda row: row["bytes"]):
        name = next(name for name, most in CLASSES.items() if row["bytes"] <= most)
        classes.setdefault(name, []).append(row)

    figure = Figure(figsize=(7.5, 3.9), layout="constrained")
    axes = figure.subplots()
    for i, (key, colour, label) in enumerate(bars):
        means = [geometric_mean(row[key] for row in group) for group in classes.values()]
        places = [k + (i - (len(bars) - 1) / 2) * BAR for k in range(len(classes))]
        axes.bar_label(
            axes.bar(places, means, BAR, color=colour, label=label), fmt="%.2f", padding=2
        )

    axes.axhline(1, color="black", linewidth=0.8, linestyle="--", label="A plain copy")
    axes.set_xticks(
        range(len(classes)),
        [f"{name}\n{len(rows)} layout{'s' * (len(rows) > 1)}" for name, rows in classes.items()],
    )
    axes.set_ylim(0, max(1.05, axes.get_ylim()[1]))
    axes.set_ylabel(f"Fraction of a plain copy's speed\non {threads} thread{'s' * (threads > 1)}")
    axes.set_title(title, fontsize=10)
    axes.grid(axis="y", color=GRID)
    axes.set_axisbelow(True)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, nargs="+", help="from restride-bench --benchmark_out")
    parser.add_argument("chart", type=Path, help="an .svg or .png file")
    parser.add_argument("--threads", type=int, default=1, help="which rows to draw (default: 1)")
    parser.add_argument("--title", default="", help="such as the name of the CPU")
    arguments = parser.parse_args()
    if arguments.chart.suffix.lower() not in (".svg", ".png"):
        parser.error(f"the chart comes last, and {arguments.chart} is no .svg or .png file")
    try:
        rows = read_rows(arguments.runs, arguments.threads)
    except OSError as error:
        parser.error(str(error))
    except (ValueError, KeyError, TypeError):
        parser.error("each run must be a whole JSON file from restride-bench --benchmark_out")
    if not rows:
        parser.error(f"the runs have no copies with threads:{arguments.threads}")

    # Text stays text, dollar signs included, and the same results give the same file.
    mpl.rcParams.update(
        {"svg.fonttype": "none", "text.parse_math": False, "svg.hashsalt": "restride"}
    )
    try:
        figure = draw(rows, arguments.threads, arguments.title)
        figure.savefig(arguments.chart, dpi=110, metadata={"Date": None})
    except OSError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
