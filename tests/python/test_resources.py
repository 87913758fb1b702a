"""Memory, reference counts, Ctrl-C, and operands that another thread changes."""

import gc
import signal
import sys
import threading
import tracemalloc

import numpy as np
import pytest
from arrays import assert_equal, counting, in_the_library

import restride
from restride import _core


def peak_of(call):
    tracemalloc.start()
    try:
        return call(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_the_counts_of_none_and_false_stay():
    """From Python 3.12 on they never change, so a module that it built may forget to count."""
    _core.set_eager(False)
    x = counting((3, 4))

    def counts_after(calls):
        for _ in range(calls):
            restride.take(x, [1], 0)
            restride.reshape(x, -1)
            restride.stack([x, x.astype("f8")])
            restride.astype(x, object)
            restride.set_num_threads(0)
        gc.collect()
        return np.array([sys.getrefcount(each) for each in (None, False, True)])

    before = counts_after(10)
    assert abs(counts_after(2000) - before).max() < 100


def test_a_large_field_costs_only_its_bytes():
    x = np.zeros(2, [("image", "u1", (1000, 1000, 3)), ("label", "i4")])
    x["image"][1], x["label"] = 7, (1, 2)
    out = np.zeros_like(x)
    with in_the_library(2):
        result, peak = peak_of(lambda: restride.ascontiguousarray(x[::-1]))
        assert peak < 1.1 * x.nbytes
        assert peak_of(lambda: restride.copyto(out, x[::-1]))[1] < 0.1 * x.nbytes
    assert result.tobytes() == out.tobytes() == x[::-1].tobytes()


def test_many_pieces_take_no_more_memory_than_in_numpy():
    x = counting((20_000, 3))
    pieces = list(x)
    with in_the_library():
        result, peak = peak_of(lambda: restride.stack(pieces))
    assert_equal(result, x)
    assert peak < peak_of(lambda: np.stack(pieces))[1]


def test_a_signal_is_heard_between_the_pieces():
    pieces, out = [np.ones(3)] * 300_000, np.zeros((300_000, 3))

    def interrupt_once_begun(*_):
        if out[0, 0] and not out[-1, 0]:
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt

    previous = signal.signal(signal.SIGALRM, interrupt_once_begun)
    signal.setitimer(signal.ITIMER_REAL, 0.0005, 0.0005)
    try:
        with pytest.raises(KeyboardInterrupt):
            restride.stack(pieces, out=out)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


class InterruptedOnce:
    def __init__(self):
        self.calls = 0

    def __index__(self):
        self.calls += 1
        if self.calls == 1:
            raise KeyboardInterrupt
        return 1


def test_ctrl_c_is_heard_while_an_argument_is_read():
    x = counting((3, 4)).T
    with pytest.raises(KeyboardInterrupt):
        restride.reshape(x, (InterruptedOnce(), 12))
    with pytest.raises(KeyboardInterrupt):
        restride.take(x, [0], InterruptedOnce())


def test_another_thread_changes_the_indices():
    x, stop = counting((50, 64)), threading.Event()
    indices = np.arange(20_000) * 7 % 50
    good, expected = indices[-1], x[indices]

    def change():
        while not stop.is_set():
            indices[-1] = 1 << 40
            stop.is_set()  # a call lets the other thread run
            indices[-1] = good

    interval, thread = sys.getswitchinterval(), threading.Thread(target=change)
    sys.setswitchinterval(1e-5)
    thread.start()
    try:
        for _ in range(100):
            try:
                assert np.array_equal(restride.take(x, indices, 0)[-2:], expected[-2:])
            except IndexError as error:
                assert str(1 << 40) in str(error)
    finally:
        stop.set()
        thread.join()
        sys.setswitchinterval(interval)


def test_rearrange_keeps_little_for_each_shape():
    pytest.importorskip("einops")

    def blocks_after(sizes):
        for size in sizes:
            restride.rearrange(np.zeros((size, 0)), "a b -> b a")
        gc.collect()
        return sys.getallocatedblocks()

    before = blocks_after(range(1000, 2500))  # more than the caches hold
    assert blocks_after(range(2500, 4000)) - before < 500
