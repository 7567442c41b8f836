import subprocess
import sys

import pytest

from hookgate.client.gates import EmbeddedGate, RemoteGate
from hookgate.gate.settings import GateSettings
from hookgate.model.call import Call, Caller
from hookgate.model.errors import HookgateError
from hookgate.policy.settings import PolicySettings
from hookgate.storage import StoreSettings
from tests.support.gate_policy import write_gate_policy
from tests.support.server import run_cli, running_server
from tests.support.waiting import free_port


@pytest.fixture(scope="module", params=["embedded", "remote"])
def client(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("client")
    policy = write_gate_policy(folder)
    if request.param == "embedded":
        store, settings = StoreSettings(data_dir=folder / "data"), PolicySettings(policy=(str(policy),))
        with EmbeddedGate(store, settings, Caller(token="local"), GateSettings(deadline=30)) as gate:
            yield gate
    else:
        with running_server(folder, "--policy", policy) as server, RemoteGate(server.url, server.token("hook")) as gate:
            yield gate


@pytest.mark.parametrize(
    ("code", "rule"),
    [("ls", ""), ("forbidden", "test-deny"), ("risky", "test-ask"), (object(), "hookgate.bad_event")],
)
def test_both_clients_give_the_same_verdicts(client, code, rule):
    verdict = client.check(Call("code_execution", {"code": code}))

    assert (verdict.rule, verdict.decision == "allow") == (rule, not rule)


def test_a_persons_answer_is_taken_for_an_ask_alone(client):
    asked, denied = (client.check(Call("Bash", {"command": code}, interactive=True)) for code in ("risky", "forbidden"))

    client.answer(asked, True, "someone")

    with pytest.raises(HookgateError, match="not the record of an `ask`"):
        client.answer(denied, True, "someone")


def test_a_server_that_is_down_is_a_deny():
    with RemoteGate(f"http://127.0.0.1:{free_port()}", "token") as gate:
        verdict = gate.check(Call("code_execution", {"code": "ls"}))

    assert (verdict.decision, verdict.rule) == ("deny", "hookgate.unreachable")


def test_an_embedded_gate_that_is_never_closed_lets_python_exit(tmp_path):
    script = """
from hookgate.client.gates import *
gate = EmbeddedGate(StoreSettings(), PolicySettings(), Caller())
print(gate.check(Call("Bash", {"command": "ls"})).id)
"""

    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, timeout=60)

    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.strip() in run_cli("audit", "export", "--data-dir", tmp_path / "hookgate-data").stdout
