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
    """Reports each case as cmocka does, so that one count covers both."""
    labels = {
        "passed": "      OK",
        "failed": " FAILED ",
        "error": " FAILED ",
        "skipped": " SKIPPED",
    }
    for outcome, label in labels.items():
        for report in terminalreporter.stats.get(outcome, []):
            reason = f": {report.longrepr[2]}" if outcome == "skipped" else ""
            terminalreporter.write_line(f"[ {label} ] {report.nodeid}{reason}")
