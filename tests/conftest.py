import gc
import signal

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.support.services", "tests.support.residents", "tests.support.team", "tests.support.trust"]

# A run that was started in the background ignores Ctrl-C, and so would the programs whose tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker runs a whole file, so that what its tests share is made once. A file may name a wider group."""
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(item.nodeid.partition(".py")[0]))


def pytest_collection_finish():
    # Every full collection of garbage would otherwise scan all the tests, and all that they import.
    gc.freeze()
    gc.set_threshold(10_000)
