"""Which store a command opens when it is given none, and that its help says so."""

import click
import pytest

from hookgate.cli import main
from tests.support.server import run_cli

# What each command needs before it looks for a store.
ARGUMENTS = {
    "token create": ["--role", "hook", "--name", "a"],
    "policy exception": ["--owner", "a", "--reason", "b"],
    "audit prune": ["--retention-age", "9d"],
    "migrate": ["--database-url", "postgresql://127.0.0.1:1/none"],
}
RUN_UNTIL_STOPPED = ("serve", "hook", "mcp", "agent", "desktop", "audit tail")


def commands_with_a_store(command=main, words=()):
    if " ".join(words) in RUN_UNTIL_STOPPED:
        return
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            yield from commands_with_a_store(command.get_command(None, name), (*words, name))
    elif any(param.name == "redis_url" for param in command.params):
        yield " ".join(words), command


def shown_default(command):
    (option,) = [param for param in command.params if param.name == "data_dir"]
    return option.get_help_extra(click.Context(command))["default"]


@pytest.fixture
def users_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path / ".local/share/hookgate"


def make_store(folder):
    assert run_cli("token", "create", *ARGUMENTS["token create"], "--data-dir", folder).exit_code == 0


def test_the_help_names_the_users_folder_just_where_a_command_turns_to_it(users_folder, tmp_path_factory, monkeypatch):
    make_store(users_folder)
    said, done = {}, {}

    for name, command in commands_with_a_store():
        monkeypatch.chdir(folder := tmp_path_factory.mktemp("project"))
        (folder / (operand := "0" * 20)).write_text("person@example.com")
        operands = [operand for param in command.params if isinstance(param, click.Argument)]
        result = run_cli(*name.split(), *operands, *ARGUMENTS.get(name, []))
        assert result.exit_code != 2, result.output
        said[name], done[name] = "user data folder" in shown_default(command), str(users_folder) in result.stderr

    assert said == done
    assert said["audit query"] and not said["token create"]


def test_the_gateway_keeps_its_records_where_its_help_says(users_folder):
    command = main.get_command(None, "mcp")

    assert command.make_context("mcp", ["--name", "a", "true"]).params["data_dir"] == users_folder
    assert shown_default(command) == "(in your user data folder)"


def test_a_devices_records_are_found_but_its_store_is_not_administered(users_folder):
    make_store(users_folder / "device-0a1b2c3d")

    assert "token.create" in run_cli("audit", "query", "--phase", "event").stdout
    assert "There is no store" in run_cli("session", "stop", "--everything").stderr
