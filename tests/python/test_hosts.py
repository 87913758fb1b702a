"""Threads, forks, and PyTorch's own OpenMP."""

import os
import re
import subprocess
import sys
import sysconfig
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from arrays import assert_equal, counting

import restride

PRELUDE = """
import numpy as np, os
x = np.arange(6_000_000, dtype="f4").reshape(2000, 3000).T
def copy(_=None):
    import restride
    return np.array_equal(restride.ascontiguousarray(x), x)
"""


def run(script, **environment):
    done = subprocess.run(
        [sys.executable, "-c", PRELUDE + script],
        env=os.environ | {"OMP_NUM_THREADS": "2"} | environment,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stderr


def test_many_threads():
    def work(k):
        x = counting((300 + k, 500)).T
        restride.set_num_threads(k % 3)
        assert_equal(restride.ascontiguousarray(x), x)
        assert_equal(restride.pad(x, k), np.pad(x, k))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(64)))
    restride.set_num_threads(0)


@pytest.mark.skipif(sysconfig.get_config_var("Py_GIL_DISABLED") == 1, reason="Python has no GIL")
def test_a_large_call_releases_the_gil():
    """With so long an interval, this thread runs again only if the other lets go, or ends."""
    x, stop, calls = counting((1000, 1000)).T, [], []

    def work():
        while not stop and len(calls) < 5000:
            calls.append(restride.ascontiguousarray(x).size)

    interval, thread = sys.getswitchinterval(), threading.Thread(target=work)
    sys.setswitchinterval(1000)
    thread.start()
    stop.append(len(calls))
    thread.join()
    sys.setswitchinterval(interval)
    assert stop[0] < 5000


def test_the_thread_cap():
    log = run("import restride; restride.set_num_threads(1); assert copy()", RESTRIDE_VERBOSE="1")
    assert re.findall(r"threads=(\d+)", log) == ["1"]
    with pytest.raises(ValueError, match="-1"):
        restride.set_num_threads(-1)


def test_the_cap_can_be_read():
    run("""
import restride
default = restride.get_num_threads()
assert default in (1, 2)
restride.set_num_threads(1)
assert restride.get_num_threads() == 1
restride.set_num_threads(0)
assert restride.get_num_threads() == default
""")


def test_the_cache_can_be_trimmed():
    restride.ascontiguousarray(counting((1000, 1000)).T)
    assert restride.trim_cache(1 << 40) >= 4_000_000
    assert restride.trim_cache() == restride.trim_cache(1 << 40) == 0
    with pytest.raises(ValueError, match="keep is -1"):
        restride.trim_cache(-1)


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="Python has a GIL")
def test_the_gil_stays_off():
    run("import restride, sys; assert copy() and not sys._is_gil_enabled()")


def test_after_fork():
    run("""
assert copy()
if os.fork() == 0:
    os._exit(0 if copy() else 1)
assert os.wait()[1] == 0 and copy()
""")


@pytest.mark.parametrize("imports", ["torch, restride", "restride, torch", "torch"])
def test_beside_pytorch_and_in_its_workers(imports):
    pytest.importorskip("torch")
    script = f"""
import {imports}
assert torch.ones(10_000_000).sum() == 10_000_000
assert "restride" not in globals() or copy()
loader = torch.utils.data.DataLoader(
    range(4), collate_fn=copy, num_workers=2, multiprocessing_context="fork"
)
assert list(loader) == [True] * 4
assert copy() and torch.ones(10_000_000).sum() == 10_000_000

import restride, threading
def copy_with(pytorchs, ours, source):
    torch.set_num_threads(pytorchs), restride.set_num_threads(ours)
    restride.ascontiguousarray(source[pytorchs + ours :])

# On a busy machine a thread may have given up on teams, and a new one has not.
tensor = torch.from_numpy(x)
for case in (2, 0, x), (1, 0, tensor), (2, 0, tensor), (2, 1, tensor):
    thread = threading.Thread(target=copy_with, args=case)
    thread.start(), thread.join()
"""
    log = run(script, RESTRIDE_VERBOSE="1")
    counts = re.findall(r"threads=(\d+)", log)
    assert "Traceback" not in log
    assert counts[-3:] == ["1", counts[-4], "1"]
