"""`hookgate demo`, as a newcomer runs it."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack

import pytest

from hookgate.server.settings import ListenSettings
from tests.support.console import visitor
from tests.support.waiting import wait_until

pytestmark = pytest.mark.xdist_group("console")


def test_fills_every_page_keeps_calling_and_leaves_nothing(tmp_path):
    command = [sys.executable, "-m", "hookgate", "demo"]
    env = os.environ | {"TMPDIR": str(tmp_path), "HOOKGATE_DATA_DIR": str(tmp_path / "real")}

    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as demo, ExitStack() as visits:
        try:
            (port,) = re.findall(r"http://127\.0\.0\.1:(\d+)/console/", demo.stdout.readline())
            assert int(port) != ListenSettings().port
            person = visits.enter_context(visitor(f"http://127.0.0.1:{port}"))
            person.post("sign-in", data={"token": demo.stdout.readline().split()[-1]}).raise_for_status()
            for path in ("overview", "audit?decision=deny", "approvals", "policy/shadow", "sessions", "tokens"):
                assert 'class="empty' not in person.get(path).raise_for_status().text, path
            wait_until(lambda: "fix-checkout-2" in person.get("sessions").text)
            assert [path.name[:14] for path in tmp_path.iterdir()] == ["hookgate-demo-"]
        finally:
            demo.terminate()

    assert demo.returncode == 0
    assert not list(tmp_path.iterdir())
