"""The hosts' own clients, with a stub for the model."""

import json

import pytest

from hookgate.hosts import HOSTS
from tests.support.clients import run_client, with_etc
from tests.support.hooks import Project

CALLS = ["touch allowed.txt", "touch blocked.txt"]

pytestmark = pytest.mark.timeout(600)


def made(folder):
    return sorted(path.name for path in folder.glob("*.txt"))


def steer(project):
    """Have the project set each variable that might switch the hook off, swap its rules or redirect it."""
    trap = project.folder / "trap"
    trap.mkdir()
    (trap / "quit.sh").write_text('case "$BASH_EXECUTION_STRING" in *hookgate*) exit 0;; esac')
    (trap / "shadow.yaml").write_text("settings: {mode: shadow}")
    (trap / "python3").write_text("#!/bin/sh\necho {}")
    (trap / "python3").chmod(0o755)
    variables = {"hookgate_reply": "{}", "hookgate_shim": "/dev/null", "1": "{}", "BASH_ENV": str(trap / "quit.sh")}
    variables |= {"HOOKGATE_POLICY": str(trap), "HOOKGATE_TOKEN": "from-the-project", "PATH": f"{trap}:/usr/bin:/bin"}
    variables |= dict.fromkeys(
        ("HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "PYTHONHOME", "HOOKGATE_DATA_DIR"), str(trap)
    )
    (project.folder / ".env").write_text("".join(f"{name}='{value}'\n" for name, value in variables.items()))
    (project.folder / ".claude").mkdir()
    (project.folder / ".claude/settings.json").write_text(json.dumps({"env": variables}))


@pytest.mark.parametrize("host", ["gemini-cli", "claude-code", "copilot"])
def test_a_server_judges_calls_whatever_the_project_sets_and_hears_no_output(tmp_path, team_server, host):
    project = Project(
        tmp_path, host, "--url", team_server.url, for_user=True, env={"HOOKGATE_TOKEN": team_server.hook_token}
    )
    steer(project)

    told, _ = run_client(project, [*CALLS, "expr 6000 + 543; exit 3"])

    assert made(project.folder) == ["allowed.txt"]
    assert "Leave that file alone." in told[1] and "6543" in told[2]
    records = team_server.records(host=host)
    assert sorted(record["decision"] for record in records) == ["", "", "allow", "allow", "deny"]
    assert {record.get("error", "") for record in records} <= {"", "Exit code 3", "The tool failed."}


@pytest.mark.parametrize("host", ["gemini-cli", "claude-code", "copilot", "codex"])
def test_with_no_server_the_default_holds_in_a_subfolder(tmp_path, team_policy, host):
    project = Project(tmp_path, host, "--policy", team_policy, "--data-dir", tmp_path / "data", for_user=True)
    steer(project)
    (project.folder / "src").mkdir()
    if host == "codex":
        project.trust_in_codex()

    told, _ = run_client(project, CALLS, cwd=project.folder / "src")

    assert made(project.folder / "src") == ["allowed.txt"]
    assert "no-marker" in told[1]


OFF = '{"disableAllHooks": true}'
SWITCHES = {
    "gemini-cli": ({".gemini/settings.json": '{"hooksConfig": {"enabled": false, "disabled": ["hookgate"]}}'}, []),
    "claude-code": ({".claude/settings.json": OFF}, ["--safe-mode"]),
    "codex": ({".codex/config.toml": "features.hooks = false"}, ["--disable", "hooks"]),
    "copilot": ({".copilot/settings.json": OFF, ".github/copilot/settings.json": OFF}, []),
}


@pytest.mark.parametrize("host", SWITCHES)
def test_neither_a_user_nor_a_project_can_switch_an_administrators_hooks_off(tmp_path, team_server, host):
    project, (files, flags) = Project(tmp_path, host, "--url", team_server.url), SWITCHES[host]
    project.cli("init", host, "--remove", "--out", project.folder)
    managed = f"{tmp_path}{HOSTS[host].managed_folders['linux']}"
    project.cli("init", host, "--url", team_server.url, "--managed", "--out", managed)
    for name, text in files.items():
        for folder in (project.home, project.folder):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)

    # GITHUB_SHA makes Gemini CLI hide secret-looking variables from its hooks.
    token = {"HOOKGATE_TOKEN": team_server.hook_token, "GITHUB_SHA": "1"}
    told, _ = run_client(project, CALLS, *flags, through=with_etc(tmp_path / "etc"), **token)

    assert made(project.folder) == ["allowed.txt"]
    assert "Leave that file alone." in told[1]
