"""Tokens, approvals, sessions and stops, through the CLI: on a server's API, and straight on its store."""

import json
import subprocess
import uuid

import httpx
import pytest

from tests.support.gate_policy import write_gate_policy
from tests.support.server import run_cli, running_server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("admin")
    with running_server(folder, "--policy", write_gate_policy(folder)) as running:
        yield running


@pytest.fixture(params=["server", "store"])
def cli(request, server):
    remote = ["--server", server.url, "--token", server.token("admin", "--all-tenants")]
    return lambda *args: run_cli(*args, *(remote if request.param == "server" else server.store_args))


@pytest.fixture
def name():
    return f"n{uuid.uuid4().hex[:8]}"


def events(server, tool, **filters):
    return server.records(phase="event", tool=tool, **filters)


def test_a_token_works_from_its_creation_to_its_revocation(server, cli, name):
    secret = cli("token", "create", "--role", "HOOK", "--name", name, "--tenant", name, "--expires", "1d").stdout
    with httpx.Client(base_url=server.url, headers={"authorization": f"Bearer {secret.strip()}"}) as client:
        assert server.hook("ls", client=client)["decision"] == "allow"
        assert name in cli("token", "list").stdout

        assert "is revoked" in cli("token", "revoke", name).stdout

        assert "revoked" in server.hook("ls", client=client)["reason"]
    assert secret.strip() not in cli("token", "list", "--json").stdout
    assert [len(events(server, f"token.{verb}", tenant=name)) for verb in ("create", "revoke")] == [1, 1]


def test_a_name_that_is_unknown_or_shared_revokes_nothing(cli, name):
    assert "No token has" in cli("token", "revoke", name).stderr
    for _ in range(2):
        cli("token", "create", "--role", "auditor", "--name", name)

    assert "Give an id" in cli("token", "revoke", name).stderr


@pytest.mark.parametrize(("verb", "decision"), [("grant", "allow"), ("refuse", "deny")])
def test_a_person_decides_seeing_the_whole_call(server, cli, name, verb, decision):
    code = "risky '\x1b[2K' \nlast-line"
    server.hook(code, name)
    [pending] = [each for each in json.loads(cli("approval", "list", "--json").stdout) if each["session"] == name]
    shown = cli("approval", "show", pending["id"]).stdout
    assert ("\\x1b[2K" in shown, "last-line" in shown) == (True, True)
    assert pending["id"] in cli("approval", "list").stdout

    assert cli("approval", verb, pending["id"]).exit_code == 0

    assert server.hook(code, name)["decision"] == decision
    assert [record["approval"] for record in events(server, f"approval.{verb}", session=name)] == [pending["id"]]


def test_a_session_is_stopped_and_released(server, cli, name):
    server.hook("ls", name)
    cli("session", "stop", name, "--reason", "looping")
    assert "looping" in server.hook("ls", name)["reason"]
    assert name in cli("session", "stops").stdout
    assert "looping" in cli("session", "show", name).stdout

    cli("session", "release", name)

    assert server.hook("ls", name) == {"decision": "allow"}
    assert "no such stop" in cli("session", "release", name).stderr


@pytest.mark.parametrize("target", ["{id}", "{id} ", "{id}|--tenant|{ID}", "--tenant| {ID}"])
def test_a_stop_finds_its_target_in_any_tenant_however_it_is_typed(server, cli, name, target):
    agent, words = server.client("hook", "--tenant", name), target.format(id=name, ID=name.upper()).split("|")
    server.hook("ls", name, client=agent)

    assert f"of the tenant {name} is denied" in cli("session", "stop", *words).stdout
    assert "hookgate.stopped" in server.hook("ls", name, client=agent)["reason"]

    assert cli("session", "release", *words).exit_code == 0
    assert server.hook("ls", name, client=agent) == {"decision": "allow"}


def test_a_stop_of_a_name_never_seen_is_deliberate(server, cli, name):
    assert "No session has the id" in cli("session", "stop", name).stderr
    assert "No tenant named" in cli("session", "stop", "--tenant", name).stderr
    assert "No session has the id" in cli("session", "clear", name).stderr
    assert name not in cli("session", "stops").stdout

    assert cli("session", "stop", name, "--unseen").exit_code == 0

    assert "hookgate.stopped" in server.hook("ls", name)["reason"]


def test_a_stop_does_not_guess_between_tenants(server, cli, name):
    for client in (server.client("hook"), server.client("hook", "--tenant", "other")):
        server.hook("ls", name, client=client)

    assert "default, other. Name one" in cli("session", "stop", name).stderr


def test_a_session_is_shown_and_cleared(server, cli, name):
    server.hook("echo $API_TOKEN > notes.txt", name)
    assert json.loads(cli("session", "show", name, "--json").stdout)["tainted"]

    cli("session", "clear", name)

    assert not json.loads(cli("session", "show", name, "--json").stdout)["tainted"]
    assert "Nothing is remembered" in cli("session", "show", name).stdout


def test_a_new_store_says_so_and_stays_out_of_git(tmp_path):
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)

    made = run_cli("token", "create", "--role", "hook", "--name", "ci", "--data-dir", tmp_path / "data")

    assert "Making a new store" in made.stderr
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=tmp_path) == b""


def test_a_stop_needs_a_target_and_a_real_store(cli, tmp_path):
    assert "Name a session" in cli("session", "stop").stderr
    assert "There is no store" in run_cli("session", "stop", "--everything", "--data-dir", tmp_path / "typo").stderr


def test_a_hook_token_can_use_no_route_of_the_api(server):
    paths = server.client("hook").get("/schema/openapi.json").json()["paths"]
    own = {"/v1/whoami", "/v1/check/answer", "/v1/check/denial", "/v1/check/tools"}
    own |= {"/healthz", "/readyz", "/metrics", "/v1/device/welcome"}
    routes = [(method, path) for path, methods in paths.items() if path not in own for method in methods]
    assert ("get", "/v1/audit") in routes

    for method, path in routes:
        url = server.url + path.replace("{", "").replace("}", "")
        assert server.client("hook").request(method, url).status_code == 403, (method, path)
        assert httpx.request(method, url, verify=False).status_code == 401, (method, path)


def test_an_admin_of_one_tenant_cannot_reach_another(server, name):
    server.hook("risky", name)
    admin = server.client("admin", "--tenant", "other")

    assert admin.get("/v1/approvals").json() == []
    assert {token["tenant"] for token in admin.get("/v1/tokens").json()} == {"other"}
    for tenant in ("default", "*"):
        assert admin.post("/v1/stops", json={"tenant": tenant}).status_code == 404
        assert admin.post("/v1/tokens", json={"name": "x", "role": "admin", "tenant": tenant}).status_code == 404
        assert admin.get("/v1/session", params={"tenant": tenant, "session": name}).status_code == 404


def test_a_bad_request_names_its_field(server):
    reply = server.client("admin").post("/v1/tokens", json={"name": "x", "role": "king"})

    assert (reply.status_code, "role" in reply.json()["detail"]) == (400, True)
