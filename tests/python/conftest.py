import os

import hypothesis
import pytest

from restride import _core

hypothesis.settings.register_profile(
    "seeded",
    max_examples=max(int(os.environ.get("TEST_PERCENT", "100")), 10),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _eager():
    """Small arrays reach the library too."""
    _core.set_eager(True)


def pytest_terminal_summary(terminalreporter):
    """Reports each case in the Test Anything Protocol."""
    stats = terminalreporter.stats
    lines = [
        *(f"ok - {case.nodeid}" for case in stats.get("passed", [])),
        *(f"ok # SKIP {case.nodeid}: {case.longrepr[2]}" for case in stats.get("skipped", [])),
        *(f"not ok - {case.nodeid}" for case in stats.get("failed", []) + stats.get("error", [])),
    ]
    terminalreporter.write_line("\n".join([*lines, f"1..{len(lines)}"]))
