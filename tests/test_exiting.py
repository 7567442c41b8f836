"""A process ends with its own status, whatever its background threads are doing."""

import subprocess
import sys

import pytest

BUSY_WITH_TLS = """
import atexit, ssl, sys, time
import hookgate.cli
from hookgate.__main__ import main
from hookgate.workers import in_background

def connect_again_and_again():
    while True:
        ssl.create_default_context()

def command(**_):
    atexit.register(print, "tidied")
    for _ in range(4):
        in_background(connect_again_and_again)
    time.sleep(0.1)
    print("done")
    sys.exit({code!r})

hookgate.cli.main = command
main()
"""


@pytest.mark.parametrize(("code", "status"), [(None, 0), (0, 0), (True, 1), (2, 2), ("It failed.", 1)])
def test_a_thread_inside_openssl_does_not_crash_the_exit(code, status):
    ended = subprocess.run([sys.executable, "-c", BUSY_WITH_TLS.format(code=code)], capture_output=True, text=True)

    assert (ended.returncode, ended.stdout.split()) == (status, ["done", "tidied"])
    assert ended.stderr.strip() == (code if isinstance(code, str) else "")
