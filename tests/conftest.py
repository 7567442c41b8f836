import signal

from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.support.services", "tests.support.residents", "tests.support.team", "tests.support.trust"]

# A run that was started in the background ignores Ctrl-C, and so would the programs whose tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
