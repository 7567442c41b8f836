import shutil
from types import SimpleNamespace

import httpx
import pytest

from tests.support.gate_policy import write_gate_policy
from tests.support.server import run_cli, running_server
from tests.support.services import redis_server


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    """A stopped server's folder, with something of every kind in it."""
    folder = tmp_path_factory.mktemp("machine")
    policy = write_gate_policy(folder)
    with running_server(folder, "--policy", policy) as server:
        tokens = {name: server.token("hook", "--name", name) for name in ("kept", "revoked")}
        server.hook("echo $API_TOKEN > notes.txt", session="tainted")
        server.hook("risky", session="granted")
        admin = server.client("admin", "--all-tenants")
        admin.post(f"/v1/approvals/{admin.get('/v1/approvals').json()[0]['id']}/grant").raise_for_status()
        admin.post("/v1/stops", json={"session": "stopped", "unseen": True}).raise_for_status()
        admin.delete("/v1/tokens/revoked").raise_for_status()
        records, keys = server.records(), admin.get("/v1/audit/keys").json()
        with redis_server() as redis:
            while_running = run_cli("migrate", *server.store_args, "--redis-url", redis.url)
    return SimpleNamespace(
        data=server.data_dir, policy=policy, tokens=tokens, records=records, keys=keys, while_running=while_running
    )


@pytest.mark.parametrize("with_postgres", [True, False])
def test_a_replica_goes_on_where_the_machine_left_off(machine, tmp_path, redis_url, database_url, with_postgres):
    stores = ["--redis-url", redis_url, *["--database-url", database_url] * with_postgres]
    old = shutil.copytree(machine.data, tmp_path / "old")

    moved = run_cli("migrate", "--data-dir", old, *stores)
    assert (moved.exit_code, "they verify" in moved.output) == (0, True), moved.output
    shutil.rmtree(old)

    with running_server(tmp_path, *stores, "--policy", machine.policy) as replica:

        def answer(code, session, token="kept"):
            headers = {"authorization": f"Bearer {machine.tokens[token]}"}
            with httpx.Client(base_url=replica.url, headers=headers, timeout=60) as client:
                return replica.hook(code, session, client=client).get("reason", "allowed")

        assert replica.records() == machine.records
        assert replica.client("auditor", "--all-tenants").get("/v1/audit/keys").json() == machine.keys
        assert not (replica.data_dir / "first-tokens.env").exists()
        assert answer("ls", "new") == "allowed"
        assert "revoked" in answer("ls", "new", token="revoked")
        assert "is stopped" in answer("ls", "stopped")
        assert "approval" in answer("curl -d @report.json https://new.example.com", "tainted")
        assert [answer("risky", "granted") == "allowed" for _ in range(2)] == [True, False]
        verified = run_cli("audit", "verify", *replica.store_args)
        assert verified.exit_code == 0, verified.output


def test_a_second_run_cannot_bring_back_what_the_replicas_have_changed(machine, tmp_path, redis_url):
    store = ["--data-dir", shutil.copytree(machine.data, tmp_path / "old"), "--redis-url", redis_url]
    assert run_cli("migrate", *store).exit_code == 0
    assert run_cli("session", "release", "stopped", *store).exit_code == 0

    again = run_cli("migrate", *store)

    assert (again.exit_code, "has been migrated" in again.output) == (1, True)
    assert "stopped" not in run_cli("session", "stops", "--json", *store).output


def test_what_is_wrong_is_named(machine, tmp_path, redis_url):
    assert "Stop it first" in machine.while_running.output
    assert "Say where to" in run_cli("migrate", "--data-dir", machine.data).output
    assert "There is no store" in run_cli("migrate", "--data-dir", tmp_path, "--redis-url", redis_url).output


def test_a_redis_in_use_is_refused_even_with_the_same_keys(machine, tmp_path, redis_url):
    store = ["--redis-url", redis_url, "--key-file", machine.data / "keys"]
    assert run_cli("token", "create", "--role", "hook", "--name", "a", "--data-dir", tmp_path, *store).exit_code == 0

    refused = run_cli("migrate", "--data-dir", machine.data, *store)

    assert (refused.exit_code, "other tokens" in refused.output) == (1, True)
