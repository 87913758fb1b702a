"""restride-bench's method: turns of a warm-up and a few samples, and the median."""

import statistics
import time
from collections.abc import Sequence

from .jobs import Way

SAMPLE_SECONDS = 100e-6
SLOW_SECONDS = 50e-3
WARM_UP_RUNS = 8
WARM_UP_SECONDS = 4e-3
SAMPLES_PER_TURN = 4
MIN_SAMPLES = 3
OPENMP_SPIN_SECONDS = 10e-3


class Entry:
    def __init__(self, way: Way) -> None:
        self.way = way
        self.samples: list[float] = []
        self.spent = 0.0
        self.batch = 1
        while self.time_batch() < SAMPLE_SECONDS:
            self.batch *= 2

    def time_batch(self) -> float:
        run = self.way.run
        start = time.perf_counter()
        for _ in range(self.batch):
            run()
        return time.perf_counter() - start

    def take_turn(self) -> None:
        if self.way.own_threads:
            time.sleep(OPENMP_SPIN_SECONDS)
            self.spent += OPENMP_SPIN_SECONDS
        times = [self.time_batch()]
        if times[0] < SLOW_SECONDS:
            while len(times) * self.batch < WARM_UP_RUNS and sum(times) < WARM_UP_SECONDS:
                times.append(self.time_batch())
            times = [self.time_batch() for _ in range(SAMPLES_PER_TURN)]
        self.samples += [seconds / self.batch for seconds in times]
        self.spent += sum(times)


def median_seconds(ways: Sequence[Way], min_time: float) -> list[float]:
    """Time the ways in turns, until the first has had `min_time`."""
    entries = [Entry(way) for way in ways]
    ours = entries[0]
    while ours.spent < min_time:
        for entry in entries:
            if entry.spent <= 2 * ours.spent:
                entry.take_turn()
    for entry in entries:
        while len(entry.samples) < MIN_SAMPLES:
            entry.take_turn()
    return [statistics.median(entry.samples) for entry in entries]
