from contextlib import ExitStack

import httpx
import pytest

from hookgate.managed import GateAccess, tunnel
from tests.support.managed_stub import managed_stub
from tests.support.managed_world import LIVE, POLICY, World
from tests.support.server import running_server
from tests.support.waiting import free_port, wait_until


@pytest.fixture(scope="package")
def gate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gate")
    (folder / "policy").mkdir()
    (folder / "policy" / "rules.yaml").write_text(POLICY)
    admin_port = free_port()
    with running_server(folder, "--policy", folder / "policy", "--admin-port", admin_port) as server:
        hooks_url, server.url = server.url, f"http://127.0.0.1:{admin_port}"
        tokens = {"token": server.token("launcher"), "approver_token": server.token("approver")}
        yield server, GateAccess(server=server.url, url=hooks_url, **tokens)


@pytest.fixture
def stub(tmp_path, monkeypatch, one_authority):
    monkeypatch.delenv("GOOGLE_API_KEY", raising=False)
    monkeypatch.setenv("GEMINI_API_KEY", "not-a-real-key")
    monkeypatch.setattr("hookgate.managed.service.READ_PAUSES", (0, 0))
    with managed_stub(tmp_path / "sandboxes") as stub:
        yield stub


@pytest.fixture
def world(gate, stub):
    return World(*gate, stub)


@pytest.fixture
def any_world(gate, request):
    """`world`, unless the live service was asked for."""
    if not LIVE:
        yield request.getfixturevalue("world")
        return
    server, access = gate
    with ExitStack() as resources:
        live = World(server, resources.enter_context(tunnel(access)))
        agents = resources.enter_context(live.agents())
        wait_until(lambda: httpx.get(f"{live.access.url}/readyz").is_success, 120, ignoring=httpx.TransportError)
        try:
            yield live
        finally:
            for sandbox in {run.sandbox for run in agents.runs()} & {each.id for each in agents.sandboxes.all()}:
                agents.sandboxes.delete(sandbox)
