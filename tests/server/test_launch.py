import json
import os
import secrets
import signal
import socket
import ssl
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest
import trustme

from tests.support.gate_policy import POLICY, write_gate_policy
from tests.support.server import Server, gemini_event, run_cli, running_server
from tests.support.waiting import free_port, wait_until


def hook_on_new_connection(server, code):
    url, headers = f"{server.url}/v1/hooks/gemini/pre", server.client("hook").headers
    return httpx.post(url, json=gemini_event(code), headers=headers, timeout=60, verify=False).json()


def test_the_first_start_prints_a_request_that_is_denied_and_no_token(tmp_path):
    with running_server(tmp_path) as server:
        pasted = server.log().partition("terminal:\n")[2].partition('AUDITOR_TOKEN"')
        output = subprocess.run(["sh", "-c", "".join(pasted[:2])], capture_output=True, text=True, check=True).stdout

    tokens = server.data_dir / "first-tokens.env"
    assert output.startswith('{"decision":"deny"')
    assert '"records":[{' in output
    assert stat.S_IMODE(tokens.stat().st_mode) == 0o600
    assert not any(line.partition("=")[2] in server.log() for line in tokens.read_text().splitlines())
    assert server.process.returncode == 0


def test_given_first_tokens_work_and_a_revoked_one_stays_revoked(tmp_path):
    secret = secrets.token_hex(20)
    (tmp_path / "tokens").write_bytes(f'\ufeff# ours\r\n\r\nexport hookgate_admin_token="{secret}"  # new\r\n'.encode())
    headers = {"authorization": f"Bearer {secret}"}

    with running_server(tmp_path, "--first-tokens", tmp_path / "tokens") as server:
        server.token("admin", "--all-tenants")
        assert httpx.delete(f"{server.url}/v1/tokens/first-admin", headers=headers).status_code == 200
        server.stop()
        server.start()

        assert httpx.get(f"{server.url}/v1/whoami", headers=headers).status_code == 401
        assert [len(server.records(phase="event", tool=f"server.{verb}")) for verb in ("start", "stop")] == [2, 1]


def test_workers_share_their_metrics_and_follow_the_policy_and_their_supervisor(tmp_path):
    rules = write_gate_policy(tmp_path) / "rules.yaml"
    with running_server(tmp_path, "--workers", 2, "--policy", rules.parent) as server:

        def started():
            return [record["args"]["process"] for record in server.records(phase="event", tool="server.start")]

        wait_until(lambda: len(started()) == 2)
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda _: hook_on_new_connection(server, "forbidden"), range(40)))
        assert server.metric("hookgate_verdicts_total", decision="deny", rule="test-deny") == 40
        assert server.metric("hookgate_verdict_seconds_count") == 40

        rules.write_text(POLICY.replace("^forbidden", "^banned"))
        server.process.send_signal(signal.SIGHUP)
        wait_until(lambda: len(server.records(phase="event", tool="policy.change")) == 2)

        rules.write_text("rules: [{id: broken}]")
        wait_until(lambda: server.metric("hookgate_policy_healthy") == 0)
        for pid in started():
            os.kill(pid, signal.SIGKILL)
        wait_until(lambda: len(started()) == 4, ignoring=httpx.TransportError)
        assert "test-deny" in hook_on_new_connection(server, "banned")["reason"]
        logged = [json.loads(line) for line in server.log().splitlines() if line.startswith("{")]
        assert any("rules.yaml:1" in line["message"] for line in logged if line["level"] == "error")

        family = psutil.Process(server.process.pid).children(recursive=True)
        server.process.kill()
        wait_until(
            lambda: not any(each.is_running() and each.status() != "zombie" for each in family), ignoring=psutil.Error
        )


def test_a_shutdown_drains(tmp_path):
    with running_server(tmp_path, "--drain-seconds", 4, "--policy", write_gate_policy(tmp_path)) as server:
        patient, approver = server.client("hook", "--wait", "200"), server.client("approver")
        with ThreadPoolExecutor() as pool:
            waiting = pool.submit(server.hook, "risky", client=patient)
            wait_until(lambda: approver.get("/v1/approvals").json())
            server.client("hook")

            server.process.terminate()

            wait_until(lambda: approver.get("/readyz").status_code == 503)
            assert server.hook("ls") == {"decision": "allow"}
            assert "is pending" in waiting.result()["reason"]
        assert server.process.wait(60) == 0


def test_with_tls_and_an_admin_port_only_hooks_face_outward(tmp_path):
    authority, trust, admin_port = trustme.CA(), ssl.create_default_context(), free_port()
    authority.configure_trust(trust)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "tls.pem")
    server = Server(tmp_path, ["--tls-cert", tmp_path / "tls.pem", "--admin-port", admin_port], {})
    server.url = server.url.replace("http", "https")
    try:
        server.start(verify=trust)
        with httpx.Client(verify=trust, headers={"authorization": f"Bearer {server.token('admin')}"}) as client:
            for path in ("/v1/audit", "/metrics", "/v1/tokens"):
                assert client.get(server.url + path).status_code == 404
                assert client.get(f"https://127.0.0.1:{admin_port}{path}").status_code == 200
            assert client.post(f"{server.url}/v1/hooks/gemini/pre").json()["decision"] == "deny"
    finally:
        server.stop()


def test_the_deadline_stops_a_slow_rule_and_no_long_call(tmp_path):
    (rules := tmp_path / "slow.rego").write_text(
        'package hookgate\ndeny contains "slow" if {\n input.commands[0].program == "slow"\n'
        " some a in numbers.range(1, 99999)\n some b in numbers.range(1, 99999)\n a + b < 0\n}"
    )
    with running_server(tmp_path, "--deadline", 0.3, "--policy", rules) as server:
        # A host that states no time-out is answered within five seconds, which a slow machine would miss.
        server.client("hook").headers["x-hookgate-timeout"] = "60"
        assert server.hook("a | b $(c); " * 5_000) == {"decision": "allow"}
        reply = server.hook("slow")

        assert "hookgate.deadline" in reply["reason"]
        assert server.metric("hookgate_failures_total", cause="deadline") == 1


@pytest.mark.parametrize(
    ("option", "content", "cause"),
    [
        ("--tls-cert", "not a certificate", "PEM certificate"),
        ("--tls-key", "", "needs --tls-cert"),
        ("--first-tokens", "HOOKGATE_HOOK_TOKEN=short", "given:1: a token is 32"),
        ("--first-tokens", "\nOTHER=1", "given:2: expected NAME=TOKEN"),
        ("--first-tokens", "", "holds no token"),
    ],
)
def test_a_bad_file_stops_the_start(tmp_path, option, content, cause):
    (tmp_path / "given").write_text(content)
    command = [sys.executable, "-m", "hookgate", "serve", "--data-dir", tmp_path, option, tmp_path / "given"]

    result = subprocess.run(command, capture_output=True, text=True, timeout=120)

    assert (result.returncode, cause in result.stderr) == (1, True), result.stderr


def test_a_port_in_use_stops_the_start(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        env = {**os.environ, "HOOKGATE_PORT": str(taken.getsockname()[1]), "HOOKGATE_DATA_DIR": str(tmp_path)}
        result = subprocess.run([sys.executable, "-m", "hookgate", "serve"], capture_output=True, text=True, env=env)

    assert "Cannot listen" in result.stderr


def test_a_missing_policy_stops_the_start(tmp_path):
    result = run_cli("serve", "--data-dir", tmp_path, "--policy", tmp_path / "missing")

    assert (result.exit_code, "missing" in result.stderr) == (1, True)
