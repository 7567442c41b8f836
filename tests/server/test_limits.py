"""What a stranger, a dead outside service or a crowd can and cannot do to a server."""

import json
import resource
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import httpx
import psutil
import pytest

from hookgate.server import protocol
from tests.support.gate_policy import write_gate_policy
from tests.support.server import Server, gemini_event
from tests.support.waiting import wait_until

OPEN_FILES = 400
PRIVATE_RULE = "rules: [{id: merger-files, decision: deny, reason: No., match: {command: '^merge'}}]"
# Leaves the server's limit on open files low for good, as a container's can be.
LIMITED = ["sh", "-c", f'ulimit -n {OPEN_FILES} && exec "$@"', "sh"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    policy = write_gate_policy(folder)
    (policy / "tenants" / "legal").mkdir(parents=True)
    (policy / "tenants" / "legal" / "rules.yaml").write_text(PRIVATE_RULE)
    with socket.create_server(("127.0.0.1", 0), backlog=100) as silent:
        webhook = f"http://127.0.0.1:{silent.getsockname()[1]}"
        provider = ["--oidc-issuer", webhook, "--oidc-client-id", "console", "--oidc-group", "staff=auditor"]
        options = ["--policy", policy, "--approval-webhook", webhook, *provider, "--console-url", "http://localhost"]
        running = Server(folder, options, {"HOOKGATE_DEADLINE": "2"})
        running.policy, running.wrapper = policy, LIMITED
        running.start()
        try:
            yield running
        finally:
            running.stop()
    assert running.process.returncode == 0


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port), 60)


def is_cut_off(connection, data):
    """Within far more than any buffer holds."""
    with suppress(ConnectionError):
        for _ in range(2**26 // len(data)):
            connection.sendall(data)
        return False
    return True


def test_a_tenants_rules_are_named_only_to_an_auditor_of_all_tenants(server):
    before = server.metric("hookgate_verdicts_total", decision="deny", rule="other")
    server.hook("merge", client=server.client("hook", "--tenant", "legal"))
    server.hook("forbidden")

    for client in (httpx, server.client("hook", "--tenant", "legal"), server.client("auditor")):
        text = client.get(f"{server.url}/metrics").text
        assert ("merger-files" in text, "test-deny" in text) == (False, True)
    assert server.metric("hookgate_verdicts_total", decision="deny", rule="other") == before + 1
    assert 'rule="merger-files"} 1' in server.client("auditor", "--all-tenants").get("/metrics").text


def test_a_webhook_and_a_sign_in_provider_that_never_answer_hold_up_nothing_else(server):
    for number in range(40):
        server.hook(f"risky {number}")
    with ExitStack() as stack:
        visitors = [stack.enter_context(connect(server)) for _ in range(12)]
        for visitor in visitors:
            visitor.sendall(b"GET /console/oidc/start HTTP/1.1\r\nhost: localhost\r\n\r\n")

        (server.policy / "new.yaml").write_text("rules: [{id: new, reason: No., match: {command: '^novel'}}]")

        wait_until(lambda: server.hook("novel")["decision"] == "deny", timeout=25)
        assert httpx.get(f"{server.url}/metrics", timeout=8).is_success
        assert server.client("admin").get("/v1/tokens", timeout=8).is_success
        assert visitors[0].recv(4096).startswith(b"HTTP/1.1 502")


@pytest.mark.parametrize(
    ("start", "endless"),
    [
        (b"POST /v1/check HTTP/1.1\r\n", b"a: b\r\n"),
        (b"POST /v1/check HTTP/1.1\r\na: ", b"b"),
        (b"POST /v1/check HTTP/1.1\r\ntransfer-encoding: chunked\r\n\r\n0\r\n", b"a: b\r\n"),
        (b"", b"GET /healthz HTTP/1.1\r\n\r\n"),
    ],
    ids=["headers", "one header", "trailers", "pipelined requests"],
)
def test_endless_input_is_cut_off(server, start, endless):
    with connect(server) as connection:
        connection.sendall(start)

        assert is_cut_off(connection, endless * 4096)


def test_idle_connections_give_way_to_hooks_and_are_closed(server):
    assert resource.getrlimit(resource.RLIMIT_NOFILE)[0] > 2 * OPEN_FILES
    server.hook("ls")
    with ExitStack() as stack:
        idle = [stack.enter_context(connect(server)) for _ in range(OPEN_FILES + 100)]
        idle[-1].sendall(b"POST /v1/check HT")

        fresh = httpx.post(
            f"{server.url}/v1/hooks/gemini/pre",
            json=gemini_event("ls"),
            headers=server.client("hook").headers,
            timeout=60,
        )

        assert fresh.json() == server.hook("ls") == {"decision": "allow"}
        assert server.client("admin").get("/v1/tokens").is_success
        assert f"over {protocol.HEAD_SECONDS} s" in json.loads(idle[-1].recv(4096).partition(b"\r\n\r\n")[2])["reason"]
        wait_until(lambda: psutil.Process(server.process.pid).num_fds() < 100)


def test_agents_that_write_a_large_file_at_once_queue_or_are_told_to_retry(server):
    content = "".join(f"def step_{number}(path):\n    return open(path).read()\n" for number in range(1500))

    def write(seconds):
        event = {"tool": "Write", "args": {"file_path": "/workspace/steps.py", "content": content}, "session": "crowd"}
        return server.client("hook").post("/v1/check", json=event, headers={"x-hookgate-timeout": seconds}).json()

    with ThreadPoolExecutor(20) as crowd:
        verdicts = list(crowd.map(write, ["30"] * 4 + ["1"] * 16))

    assert [verdict["decision"] for verdict in verdicts[:4]] == ["allow"] * 4
    for verdict in verdicts[4:]:
        assert verdict["decision"] == "allow" or (verdict["rule"], "retry" in verdict["reason"]) == (
            "hookgate.overload",
            True,
        )
