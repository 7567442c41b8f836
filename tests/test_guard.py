import asyncio
import enum
import inspect
import pickle
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import pydantic
import pytest
from google import genai
from pydantic import BaseModel

from hookgate.guard import Denied, Guard
from hookgate.managed.functions import Conversation
from tests.support.gemini_stub import call, gemini_stub
from tests.support.hooks import generating_model
from tests.support.server import run_cli
from tests.support.waiting import free_port

pytestmark = pytest.mark.usefixtures("one_authority")

COMMANDS = ["ls", "team-forbidden"]


@pytest.fixture
def remote(team_server):
    with Guard.remote(team_server.url, team_server.hook_token) as guard:
        yield guard


@pytest.fixture(params=["embedded", "remote"])
def guard(request, tmp_path, team_policy):
    if request.param == "remote":
        yield request.getfixturevalue("remote")
    else:
        with Guard.embedded(team_policy, data_dir=tmp_path) as guard:
            yield guard


def tools(guard):
    """Functions that only note the command that they were given."""
    noted = []

    @guard
    def shell(command: str) -> str:
        """Run a shell command."""
        noted.append(command)
        return "ran"

    @guard
    async def shell_async(command: str) -> dict:
        """Run a shell command."""
        noted.append(command)
        return {"status": 0}

    return SimpleNamespace(shell=shell, shell_async=shell_async, noted=noted)


def client(url):
    return genai.Client(api_key="dummy", http_options={"base_url": url, "api_version": "v1beta"})


async def test_a_denied_function_does_not_run(guard):
    made = tools(guard)

    assert (made.shell("ls"), await made.shell_async(command="pwd")) == ("ran", {"status": 0})
    with pytest.raises(Denied, match="Not that one") as denied:
        made.shell("sudo team-forbidden")
    with pytest.raises(Denied, match="approval"):
        await made.shell_async("team-sensitive")

    assert made.noted == ["ls", "pwd"]
    assert pickle.loads(pickle.dumps(denied.value)).verdict.rule == "forbidden"
    assert (list(inspect.signature(made.shell).parameters), made.shell.__doc__) == (["command"], "Run a shell command.")


def test_a_local_script_is_judged_by_its_text_however_many_others_run_too(remote, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = tools(remote)
    (tmp_path / "job.sh").write_text("team-forbidden")
    for number in range(200):
        (tmp_path / f"{number}.sh").touch()

    with pytest.raises(Denied, match="Not that one"):
        made.shell("sh job.sh")
    with pytest.raises(Denied, match="Not that one"):
        made.shell("sh *.sh")

    assert made.noted == []


@pytest.mark.parametrize(("answer", "noted"), [(True, ["team-sensitive"]), (False, []), ("no", [])])
def test_an_ask_goes_to_the_person_and_the_answer_is_recorded(team_server, answer, noted):
    with Guard.remote(team_server.url, team_server.hook_token, ask=lambda call, verdict: answer) as guard:
        made = tools(guard)
        results = [guard.respond(SimpleNamespace(id="1", name="shell", arguments={"command": "team-sensitive"}))]

    (record,) = team_server.records(session=guard.session, tool="ask.answer", phase="event")
    assert (made.noted, record["args"]["granted"], results[0]["is_error"]) == (noted, bool(noted), not noted)


def test_a_server_that_is_gone_is_a_deny():
    with Guard.remote(f"http://127.0.0.1:{free_port()}", "any") as guard, pytest.raises(Denied, match="did not answer"):
        tools(guard).shell("ls")


def test_the_policy_can_be_shown_a_call_as_another_tool(remote):
    @remote(tool="Bash", args=lambda program, flags: {"command": " ".join([program, *flags])})
    def start(program, *flags):
        return "ran"

    assert start("ls", "-l") == "ran"
    with pytest.raises(Denied):
        start("sudo", "team-forbidden")


def test_arguments_of_any_kind_reach_the_policy(team_server, remote):
    class Model(pydantic.BaseModel):
        a: Path

    @dataclass
    class Plain:
        b: bytes

    class Tools:
        @remote
        def work(self, first, second=enum.Enum("Mode", {"ON": "on"}).ON, **more):  # noqa: B008
            pass

    Tools().work(Model(a="x"), third=Plain(b"y"), fourth={1})

    (record,) = team_server.records(session=remote.session, phase="pre")
    assert record["args"] == {"first": {"a": "x"}, "second": "on", "third": {"b": "y"}, "fourth": [1]}


async def test_how_a_call_ended_is_recorded(team_server, remote):
    @remote
    def fails():
        raise KeyError("gone")

    @remote
    async def fails_async():
        raise asyncio.CancelledError

    with pytest.raises(KeyError):
        fails()
    with pytest.raises(asyncio.CancelledError):
        await fails_async()

    errors = {record["tool"]: record["error"] for record in team_server.records(session=remote.session, phase="post")}
    assert errors == {"fails": "KeyError: 'gone'", "fails_async": "CancelledError: "}


def test_the_sdks_automatic_function_calling(guard):
    made = tools(guard)
    with generating_model([("shell", {"command": command}) for command in COMMANDS]) as model, client(model.url) as sdk:
        sdk.models.generate_content(model="m", contents="go", config={"tools": [made.shell]})

    (declared,) = model.requests[0].body["tools"][0]["functionDeclarations"]
    assert (declared["name"], declared["description"]) == ("shell", "Run a shell command.")
    assert (made.noted, model.results[0]) == (["ls"], {"result": "ran"})
    assert "Not that one." in model.results[1]["error"]


async def test_the_sdks_async_automatic_function_calling(guard):
    made = tools(guard)
    with generating_model([("shell_async", {"command": command}) for command in COMMANDS]) as model:
        async with client(model.url).aio as sdk:
            await sdk.models.generate_content(model="m", contents="go", config={"tools": [made.shell_async]})

    assert made.noted == ["ls"]
    assert "Not that one." in model.results[1]["error"]


async def test_the_function_calls_of_an_interaction(remote):
    made = tools(remote)
    with gemini_stub() as stub, client(stub.url) as sdk:
        stub.script = [[*(call(name, command=c) for name in ("shell", "shell_async") for c in COMMANDS), call("other")]]
        interaction = sdk.interactions.create(model="m", input=[{"type": "text", "text": "go"}])
        steps = [step for step in interaction.steps if step.type == "function_call"]

        results = [await remote.respond_async(step) for step in steps]
        sdk.interactions.create(model="m", previous_interaction_id=interaction.id, input=results)

    told = stub.results()
    assert (made.noted, told[0], told[2]) == (["ls", "ls"], "ran", '{"status": 0}')
    assert "Not that one." in told[1] and "Not that one." in told[3] and "no guarded function" in told[4]
    with pytest.raises(TypeError, match="respond_async"):
        remote.respond(steps[2])


def test_a_managed_agent_s_function_gets_the_types_that_were_declared(team_server):
    class Order(BaseModel):
        count: int

    async def place(order: Order, copies: int) -> str:
        return "x" * order.count * copies

    step = {"type": "function_call", "id": "1", "name": "place", "arguments": {"order": {"count": 2}, "copies": 2.0}}
    conversation = Conversation([place], team_server.url, team_server.hook_token, {})

    (result,) = conversation.results({"steps": [step]}, "orders")

    assert (result["result"][0]["text"], result["is_error"]) == ("xxxx", False)


def test_a_script_that_never_closes_its_guard_exits_with_its_record_kept(tmp_path):
    script = "from hookgate.guard import Guard\nguard = Guard.embedded()\n@guard\ndef greet(name): pass\ngreet('all')"

    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, timeout=60)

    assert (done.returncode, done.stderr) == (0, b"")
    assert '"name":"all"' in run_cli("audit", "export", "--data-dir", tmp_path / "hookgate-data").stdout
