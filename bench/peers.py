#!/usr/bin/env python3
"""Compare restride with NumPy, PyTorch and JAX, and with restride-bench's peers."""

import argparse
import csv
import ctypes
import importlib
import importlib.util
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import ModuleType

from python_peers.jobs import Job, Source, make_job
from python_peers.results import PEERS, Result, best_peer, copy_groups, mean_ratio
from python_peers.timing import median_seconds

# A call this long hides Python's overhead.
LONG_CALL_SECONDS = 100e-6


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--build", type=Path, default="build", help="build directory (default: build)")
    add("--threads", type=int, default=1, help="one thread count (default: 1)")
    add("--workloads", metavar="NAME", help="a built-in list or a file, as for restride-bench")
    add("--suites", default="copy,convert", choices=["copy", "convert", "copy,convert"])
    add("--filter", default=".", metavar="REGEX", help="as --benchmark_filter")
    add("--min-time", type=float, default=0.05, help="restride's seconds in each row")
    add("--merge", type=Path, metavar="FILE.json", help="a finished restride-bench run")
    add("--out", type=Path, metavar="FILE.json", help="the results, for chart.py")
    arguments = parser.parse_args()
    cpus = len(os.sched_getaffinity(0))
    if not 1 <= arguments.threads <= cpus:
        parser.error(f"--threads must be from 1 to {cpus}")
    if not (arguments.build / "bench/restride-bench").exists():
        parser.error(f"{arguments.build} has no bench/restride-bench; see --build")
    if not all(map(importlib.util.find_spec, ("restride", "ml_dtypes"))):
        parser.error("it needs restride's package and ml_dtypes: pip install . ml_dtypes")
    return arguments


def restride_bench(arguments: argparse.Namespace, *flags: str) -> str:
    command = [arguments.build / "bench/restride-bench", f"--suites={arguments.suites}"]
    if arguments.workloads:
        command.append(f"--workloads={arguments.workloads}")
    done = subprocess.run([*command, *flags], capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        sys.exit(done.stderr.strip() or f"restride-bench ended with {done.returncode}")
    return done.stdout


def native_speeds(arguments: argparse.Namespace) -> dict[str, dict[str, float]]:
    """Return restride-bench's counters for each row: the medians of its repetitions."""
    if arguments.merge:
        text = arguments.merge.read_text(encoding="utf-8")
    else:
        print("Running restride-bench with its peers", file=sys.stderr)
        text = restride_bench(
            arguments,
            "--peers",
            f"--threads={arguments.threads}",
            f"--benchmark_filter={arguments.filter}",
            f"--benchmark_min_time={arguments.min_time}",
            "--benchmark_format=json",
        )
    runs: dict[str, list[dict[str, float]]] = {}
    for run in json.loads(text)["benchmarks"]:
        row, _, rest = run["run_name"].rpartition("/threads:")
        if run.get("error_occurred"):
            sys.exit(f"{row}: {run['error_message']}")
        if run["run_type"] == "iteration" and rest.startswith(f"{arguments.threads}/"):
            runs.setdefault(row, []).append(run)
    return {
        row: {
            name: statistics.median(run[name] for run in repetitions)
            for name in ("restride", "limit", "two_passes", *PEERS)
            if name in repetitions[0]
        }
        for row, repetitions in runs.items()
    }


def load_peers(threads: int) -> dict[str, ModuleType]:
    # XLA has no thread count, and sizes its pool by the CPUs that it may use.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:threads])
    # LLVM's OpenMP would spin through the next contender's turn.
    os.environ.setdefault("KMP_BLOCKTIME", "5")
    # A peer's temporaries stay on the heap, so that it pays no page faults for them.
    m_trim_threshold, m_mmap_max = -1, -4
    ctypes.CDLL(None).mallopt(m_trim_threshold, 2**31 - 1)
    ctypes.CDLL(None).mallopt(m_mmap_max, 0)

    peers = {}
    for name in ("restride", "numpy", "torch", "jax"):
        if importlib.util.find_spec(name):
            peers[name] = importlib.import_module(f"python_peers.with_{name}")
        else:
            print(f"Skipping {PEERS[name]}, which is not installed", file=sys.stderr)
    return peers


def time_job(
    job: Job, peers: dict[str, ModuleType], arguments: argparse.Namespace
) -> dict[str, float]:
    """Return the seconds of each library's best way."""
    names, ways = [], []
    for name, module in peers.items():
        for way in module.ways(job, arguments.threads):
            names.append(name)
            ways.append(way)
    expected = job.expected()
    for name, way in zip(names, ways, strict=True):
        if not job.is_done_by(way, expected):
            sys.exit(f"{name} gave a wrong result")
    timed = zip(names, median_seconds(ways, arguments.min_time), strict=True)
    return dict(sorted(timed, key=lambda pair: -pair[1]))


def measure(arguments: argparse.Namespace) -> list[Result]:
    # Not splitlines(), which also cuts at characters that a name may have.
    listing = restride_bench(arguments, "--print-workloads").split("\n")
    native = native_speeds(arguments)
    peers = load_peers(arguments.threads)
    source = Source()
    results = []
    for row in csv.DictReader(listing, delimiter="\t", quoting=csv.QUOTE_NONE):
        speeds = native.get(f"{row['group']}/{row['name']}")
        if not speeds:
            continue
        if row["src_type"]:
            print(f"Skipping {row['name']}: peers take no row with types", file=sys.stderr)
            continue
        print(f"Timing {row['name']}", file=sys.stderr)
        job = make_job(row, source)
        seconds = time_job(job, peers, arguments)
        # restride ran in both processes, so its two times show how the machine drifted.
        ours = seconds.pop("restride")
        is_long = ours >= LONG_CALL_SECONDS
        gigabytes = speeds["restride"] * ours if is_long else job.dst.nbytes * 1e-9
        speeds |= {name: gigabytes / time for name, time in seconds.items()}
        results.append(
            Result(name=row["name"], group=row["group"], mean=row["mean"], speeds=speeds)
        )
    if not results:
        sys.exit(f"restride-bench has no result with --threads {arguments.threads}")
    return results


def print_line(title: str, cells: Iterable[float | str | None]) -> None:
    texts = (f"{x:.2f}" if isinstance(x, float) else x or "-" for x in cells)
    print(f"{title:<24}" + "".join(f"{text:>9}" for text in texts))


def print_tables(results: Sequence[Result]) -> None:
    peers = [name for name in PEERS if any(name in row["speeds"] for row in results)]

    print_line("GB/s", ["baseline", "restride", *peers, "vs best", "which"])
    for row in results:
        speeds = row["speeds"]
        baseline = speeds.get("limit", speeds.get("two_passes"))
        cells = [baseline, *map(speeds.get, ["restride", *peers])]
        lead = mean_ratio([row], "restride", "best")
        print_line(row["name"], [*cells, lead, best_peer(row)])

    if groups := copy_groups(results):
        print()
        print_line("fraction of the limit", ["restride", "best", *peers, "vs best"])
    for group, rows in groups.items():
        cells = [mean_ratio(rows, name, "limit") for name in ("restride", "best", *peers)]
        print_line(group, [*cells, mean_ratio(rows, "restride", "best")])

    behind = [
        f"\n  {row['name']:<24}{lead:.2f} of {best_peer(row)}"
        for row in results
        if (lead := mean_ratio([row], "restride", "best")) and lead < 1
    ]
    print(
        "\nRows where a peer is ahead, with our share of its speed:",
        "".join(behind) or "none",
    )


def main() -> None:
    arguments = parse_arguments()
    results = measure(arguments)
    print_tables(results)
    if arguments.out:
        merged = {"threads": arguments.threads, "results": results}
        arguments.out.write_text(json.dumps(merged, indent=1) + "\n")


if __name__ == "__main__":
    main()
