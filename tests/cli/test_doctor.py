import json

import pytest

from hookgate.hosts.environment import ENVIRONMENT_FILE
from tests.support.hooks import ALL_HOSTS, Project, scripted_server
from tests.support.server import run_cli, running_server
from tests.support.waiting import free_port

URL = "https://gate.example.com"
PRE = ("hookgate", "pre_tool_execution", 0)
CLAUDE_HANDLER = ("hooks", "PreToolUse", 0, "hooks", 0)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("server")) as server:
        server.hook_token = server.token("hook", "--name", "doctor")
        yield server


def doctor(project, *args, token=None):
    if project.host == "codex":
        project.trust_in_codex()
    return project.cli("doctor", project.folder, *args, HOOKGATE_TOKEN=token, GEMINI_CLI_TRUST_WORKSPACE="true")


def edit(path, keys, value):
    document = inner = json.loads(path.read_text())
    for key in keys[:-1]:
        inner = inner[key]
    inner[keys[-1]] = value(inner[keys[-1]]) if callable(value) else value
    path.write_text(json.dumps(document))


@pytest.mark.parametrize("host", ALL_HOSTS)
def test_what_init_writes_is_sound(tmp_path, host):
    result = doctor(Project(tmp_path, host, "--url", URL), "--files-only")

    assert (result.exit_code, result.output) == (0, f"{host}: ok: the files are sound.\n")


@pytest.mark.parametrize(
    ("host", "keys", "value", "problem"),
    [
        ("gemini", (*PRE, "matcher"), "code_execution|write_file", "misses tools"),
        ("gemini", (*PRE, "matcher"), "*_file", "misses tools"),
        ("gemini", ("hookgate", "enabled"), False, "disabled"),
        ("gemini", ("hookgate", "pre_tool_execution"), [], "no call is judged"),
        ("gemini", ("hookgate", "post_tool_execution"), [7], "unrecorded"),
        ("gemini", ("hookgate",), 7, "must be an object"),
        ("gemini", (*PRE, "hooks", 0, "timeout"), 5, "gives up before"),
        ("gemini", (*PRE, "hooks", 0, "timeout"), "30", "not one that the host can run"),
        ("gemini", (*PRE, "hooks", 0, "command"), lambda text: text.replace(" pre ", " post "), "is for gemini post"),
        ("gemini", (*PRE, "hooks", 0, "command"), lambda text: text.replace("https", "http"), "plain HTTP"),
        ("gemini", (*PRE, "hooks", 0, "command"), lambda text: text.replace(URL, "https://127.0.0.1"), "loopback"),
        ("gemini", ("more",), {}, "mounts another version"),
        (
            "gemini",
            (*PRE, "hooks", 0),
            {"type": "http", "url": f"{URL}/v1/hooks/gemini/pre", "headers": {"Authorization": "Bearer x"}},
            "agent can read it",
        ),
        ("gemini-cli", ("hooksConfig",), {"enabled": False}, "disables the hooks"),
        ("gemini-cli", ("hooksConfig",), {"disabled": ["hookgate"]}, "disables the hooks"),
        ("gemini-cli", ("hooks", "BeforeTool", 0, "hooks", 0, "timeout"), 30, "0.03 s"),
        ("claude-code", ("disableAllHooks",), True, "disables the hooks"),
        ("claude-code", (*CLAUDE_HANDLER, "async"), True, "does not wait"),
        ("codex", (*CLAUDE_HANDLER, "onFailure"), None, "lets the call run"),
        ("codex", ("hooks", "PreToolUse", 0, "matcher"), "Bash", "misses tools"),
    ],
)
def test_a_hook_file_that_would_not_enforce_is_found(tmp_path, host, keys, value, problem):
    project = Project(tmp_path, host, "--url", URL)
    edit(project.settings, keys, value)

    result = doctor(project, "--files-only")

    assert result.exit_code == 1
    assert problem in result.output


@pytest.mark.parametrize(
    ("keys", "value", "problem"),
    [
        (("network",), "disabled", "missing from the allowlist"),
        (("network", "allowlist"), [{"domain": "*.gate.example.com"}], "missing from the allowlist"),
        (("network", "allowlist"), [{"domain": "*.example.com"}], "adds no token"),
        (("network", "allowlist", 0, "domain"), "*", "sends the token to *"),
        (("sources",), [], "does not mount"),
    ],
)
def test_an_environment_that_would_not_enforce_is_found(tmp_path, keys, value, problem):
    project = Project(tmp_path, "gemini", "--url", URL)
    edit(project.folder / ENVIRONMENT_FILE, keys, value)

    result = doctor(project, "--files-only")

    assert result.exit_code == 1
    assert problem in result.output


def test_what_cannot_be_closed_or_checked_is_a_warning(tmp_path):
    project = Project(tmp_path, "gemini", "--url", URL, "--handler", "http")
    (project.folder / ENVIRONMENT_FILE).unlink()

    result = doctor(project, "--files-only")

    assert (result.exit_code, result.output.count("warning")) == (0, 2)


def test_a_changed_shim_is_reported_and_not_run(tmp_path, server):
    project = Project(tmp_path, "codex", "--url", server.url)
    project.shim.write_text("open('ran', 'w')")

    assert "changed" in doctor(project, token=server.hook_token).output
    assert not (project.folder / "ran").exists()


def test_a_home_install_is_found_from_any_folder_with_what_switches_it_off_there(tmp_path):
    project = Project(tmp_path, "claude-code", "--url", URL, for_user=True)
    assert doctor(project, "--files-only").exit_code == 0

    (project.folder / ".claude").mkdir()
    for setting in ({"disableAllHooks": True}, {"env": {"CLAUDE_CODE_SHELL_PREFIX": "true"}}):
        (project.folder / ".claude/settings.local.json").write_text(json.dumps(setting))
        result = doctor(project, "--files-only")
        assert (result.exit_code, "settings.local.json" in result.output, "ok" in result.output.split()) == (
            1,
            True,
            False,
        )


@pytest.mark.parametrize(
    ("rules", "is_trusted"),
    [
        ({}, False),
        ({"project": "TRUST_FOLDER"}, True),
        ({"home": "TRUST_PARENT"}, True),
        ({".": "TRUST_FOLDER", "project": "DO_NOT_TRUST"}, False),
    ],
)
def test_a_folder_that_gemini_cli_does_not_trust_is_a_problem(tmp_path, rules, is_trusted):
    project = Project(tmp_path, "gemini-cli", "--url", URL, for_user=True)
    levels = {str(tmp_path / name): level for name, level in rules.items()}
    (project.home / ".gemini/trustedFolders.json").write_text(json.dumps(levels))

    result = project.cli("doctor", project.folder, "--files-only")

    assert (result.exit_code == 0, "not a trusted folder" not in result.output) == (is_trusted, is_trusted)


def test_hooks_that_codex_has_not_trusted_as_they_are_now_are_a_problem(tmp_path):
    project = Project(tmp_path, "codex", "--url", URL, for_user=True)

    def is_found():
        return "Trust them" in project.cli("doctor", project.folder, "--files-only").output

    assert is_found()
    project.trust_in_codex()
    assert not is_found()
    project.cli("init", "codex", "--url", URL, "--timeout", "40")
    assert is_found()


def test_a_folder_with_no_hooks_is_an_error(tmp_path):
    assert "hookgate init" in run_cli("doctor", tmp_path, env={"HOME": str(tmp_path)}).stderr


@pytest.mark.parametrize(("host", "handler"), [("gemini-cli", "shim"), ("codex", "shim"), ("claude-code", "http")])
def test_a_working_set_up_passes(tmp_path, server, host, handler):
    result = doctor(Project(tmp_path, host, "--url", server.url, "--handler", handler), token=server.hook_token)

    assert (result.exit_code, result.output) == (0, f"{host}: ok: the files are sound, and the canary was denied.\n")


def test_on_loopback_gemini_has_that_problem_alone(tmp_path, server):
    result = doctor(Project(tmp_path, "gemini", "--url", server.url), token=server.hook_token)

    (line,) = result.output.splitlines()
    assert "loopback" in line


def test_a_set_up_with_no_server_passes_until_its_policy_breaks(tmp_path):
    (tmp_path / "policy").mkdir()
    (tmp_path / "policy/p.yaml").write_text("settings: {mode: enforce}")
    project = Project(tmp_path, "codex", "--data-dir", tmp_path / "data", "--policy", tmp_path / "policy")
    assert doctor(project).exit_code == 0

    (tmp_path / "policy/p.yaml").write_text("settings: {mode: shadow}")
    assert "shadow mode" in doctor(project).output

    (tmp_path / "policy/p.yaml").write_text("rules: 7")
    assert "denied by a failure" in doctor(project).output


def test_token_problems_are_found(tmp_path, server):
    project = Project(tmp_path, "codex", "--url", server.url)
    patient = server.token("hook", "--name", "patient", "--wait", "60")

    assert "HOOKGATE_TOKEN" in doctor(project).output
    assert "token" in doctor(project, token="wrong").output
    assert doctor(project, token="wrong").exit_code == 1
    assert "role admin" in doctor(project, token=server.token("admin")).output
    assert "approval wait of 60 s" in doctor(project, token=patient).output


def test_a_command_that_skips_the_shim_fails_the_canary(tmp_path, server):
    project = Project(tmp_path, "codex", "--url", server.url)
    edit(project.settings, (*CLAUDE_HANDLER, "command"), lambda text: f"exit 0; {text}")

    assert "canary call was not denied" in doctor(project, token=server.hook_token).output


@pytest.mark.parametrize("status", [200, 501])
def test_an_address_with_no_hookgate_is_found(tmp_path, status):
    gone = doctor(Project(tmp_path, "codex", "--url", f"http://127.0.0.1:{free_port()}"), token="any")
    with scripted_server(lambda request: (status, {}, b"{}")) as other:
        wrong = doctor(Project(tmp_path, "codex", "--url", other.url), token="any")

    assert "did not answer" in gone.output
    assert "as hookgate does" in wrong.output
