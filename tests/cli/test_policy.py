"""`hookgate policy`, as the guide walks through it."""

import json
import re

import pytest

from tests.support.policies import regex_rule, write_files
from tests.support.server import run_cli, running_server


def policy(*args, code=0):
    result = run_cli("policy", *args)
    assert result.exit_code == code, result.output
    return result.output


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("history")) as running:
        for code in ("ls", "psql -h prod \x1b[2J", "rm -rf /etc"):
            running.hook(code)
        yield running


@pytest.fixture(params=["store", "server"])
def history(request, server):
    return (
        server.store_args if request.param == "store" else ["--server", server.url, "--token", server.token("auditor")]
    )


def test_a_new_policy_passes_its_tests_and_explains_a_call(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    policy("init")

    assert "(examples: 2, calls: 4, input fields: 1, rego: 2), 0 failed" in policy("test", "--policy", "policy")
    explained = policy("explain", "--policy", "policy", "sudo psql -h prod.internal")
    assert all(part in explained for part in ("deny no-prod-db", "run psql -h prod.internal", "policy/rules.yaml:2"))
    assert re.search(r"keep-migrations +deny +enforce +policy/migrations.rego:3", policy("rules", "--policy", "policy"))
    assert "would be written over" in policy("init", code=1)


def test_explain_takes_any_tools_call():
    call = json.dumps({"tool": "Read", "args": {"file_path": "/srv/.ssh/id_rsa"}, "home": "/srv"}, indent=1)

    explained = json.loads(policy("explain", "--json", call))

    assert explained["decision"] != "allow"
    assert (explained["input"]["tool"], explained["input"]["commands"]) == ("Read", [])
    assert "run ls" in policy("explain", "{ ls; }")
    assert run_cli("check", call).exit_code == 1


@pytest.mark.parametrize("call", ['{"tool": "Read"', '{"tool_name": "Read", "tool_input": {}}', "{'tool': 'Read'}"])
def test_a_call_that_cannot_be_read_is_not_explained_as_shell(call):
    assert 'Write a call as {"tool"' in policy("explain", call, code=1)


def test_mistakes_on_the_command_line_are_named(tmp_path):
    blocked = write_files(tmp_path, {"file": ""}) / "file" / "below"

    assert "Did you mean `egress-allowlist`?" in policy("init", tmp_path, "--example", "egress-list", code=1)
    assert "cannot be written" in policy("init", blocked, code=1)
    assert "cannot be written" in policy("build", "--out", blocked, code=1)
    assert "Name the policy" in policy("test", code=2)
    assert "There is no" in policy("backtest", "--data-dir", tmp_path / "typo", code=1)


def test_json_output_is_for_programs():
    assert json.loads(policy("explain", "--json", "ls"))["input"]["commands"][0]["program"] == "ls"
    assert {"id", "file", "line", "mode"} <= json.loads(policy("rules", "--json"))[0].keys()
    assert "commands" in json.dumps(json.loads(policy("schema")))


def test_a_backtest_shows_what_would_change(tmp_path, history):
    candidate = write_files(tmp_path, {"a.yaml": regex_rule("psql")})

    shown = policy("backtest", "--policy", candidate, "--fail-on-change", *history, code=1)

    assert "Replayed 3 calls" in shown
    assert "no-psql  allow -> deny  1" in shown
    assert "psql -h prod \\x1b[2J" in shown
    assert json.loads(policy("backtest", "--json", "--since", "1d", "--fail-on-change", *history))["changes"] == []
    assert "no recorded calls" in policy("backtest", "--until", "2001-01-01", *history, code=1)


def test_a_denied_record_is_explained_and_then_excepted(tmp_path, server, history):
    (denied,) = server.records(decision="deny")

    assert f"as deny by {denied['rule']}, under this revision" in policy("explain", denied["id"], *history)
    assert "no record" in policy("explain", "0" * len(denied["id"]), *history, code=1)
    write_files(tmp_path, {"e.yaml": policy("exception", denied["id"], "--owner", "o", "--reason", "r", *history)})
    assert "not enforced: exception:allow-" in policy("explain", "--policy", tmp_path, denied["id"], *history)
    assert "deny -> allow" in policy("backtest", "--policy", tmp_path, *history)
