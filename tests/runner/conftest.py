import json
import sys

import pytest

from hookgate.client.gates import EmbeddedGate
from hookgate.gate.settings import GateSettings
from hookgate.model.call import Caller
from hookgate.policy.settings import PolicySettings
from hookgate.storage import StoreSettings
from tests.support.desktop import OUTER_SESSION, virtual_desktop
from tests.support.gemini_stub import gemini_stub
from tests.support.runner import POLICY, Runner
from tests.support.server import run_cli, running_server


@pytest.fixture(autouse=True)
def nothing_from_outside(monkeypatch, one_authority, tmp_path_factory):
    """No test sees the screen or the key of whoever runs it, or leaves copies in their home."""
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path_factory.mktemp("home")))
    for name in (*OUTER_SESSION, "GOOGLE_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("GEMINI_API_KEY", "not-a-real-key")


@pytest.fixture(scope="session")
def policy_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("policy")
    (folder / "rules.yaml").write_text(POLICY)
    return folder


@pytest.fixture(scope="session")
def gate_store(tmp_path_factory):
    return StoreSettings(data_dir=tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="session")
def gate(policy_folder, gate_store):
    policy = PolicySettings(policy=(str(policy_folder),))
    with EmbeddedGate(gate_store, policy, Caller(agent="desktop"), GateSettings(deadline=30)) as gate:
        yield gate


@pytest.fixture(scope="session")
def server(tmp_path_factory, policy_folder):
    with running_server(tmp_path_factory.mktemp("server"), "--policy", policy_folder) as server:
        yield server


@pytest.fixture
def records(gate_store):
    """The records of the latest task, oldest first."""

    def read():
        exported = run_cli("audit", "export", "--format", "jsonl", "--data-dir", gate_store.data_dir).stdout
        rows = [json.loads(line) for line in exported.splitlines()]
        found = sorted((row.get("record", row) for row in rows), key=lambda record: record.get("time", ""))
        found = [record for record in found if record.get("session")]
        return [record for record in found if record["session"] == found[-1]["session"]]

    return read


@pytest.fixture
def stub():
    with gemini_stub() as stub:
        yield stub


@pytest.fixture
def run(stub, gate):
    return Runner(stub, gate)


@pytest.fixture
def work(tmp_path):
    (tmp_path / "work").mkdir()
    return (tmp_path / "work").resolve()


@pytest.fixture
def system(work):
    return {"level": "system", "confirm_system": True, "allow_write": (work,)}


@pytest.fixture(scope="session")
def x_session():
    if sys.platform == "win32":
        pytest.skip("Windows has no X server; test_windows.py drives its own desktop")
    with virtual_desktop() as desktop:
        yield desktop


@pytest.fixture
def desktop(x_session, run, monkeypatch):
    for name, value in x_session.variables.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("HOME", x_session.env["HOME"])
    run.lacks = {}
    yield x_session
    x_session.close_apps()
