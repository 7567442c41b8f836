"""Put real calls through a server with wrk. Needs Linux, two cores and wrk."""

import itertools
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import msgspec
from msgspec.structs import replace

from benchmarks.mixes import MixedCall, short_calls
from hookgate.analysis import analyse
from hookgate.gate.assess import Judgement
from hookgate.model.call import DEFAULT_CWD, DEFAULT_HOME, DEFAULT_TENANT
from hookgate.model.record import Record
from hookgate.policy.load import load_policy
from hookgate.policy.settings import PolicySettings
from hookgate.workbench.replay import Replay
from tests.support.server import Server, running_server

SERVER_CORE, LOAD_CORE = sorted(os.sched_getaffinity(0))[:2]
HOOK_PATH = "/v1/hooks/gemini/pre"
_rounds = itertools.count()


class Load(msgspec.Struct):
    """Latencies are in milliseconds."""

    sent: int
    answered: int
    seconds: float
    p50: float
    p99: float
    expected_stops: int
    racing: int
    """Calls that a session's earlier one decides. wrk may send them before that is answered, as no agent would."""
    stops: int
    failures: int

    @property
    def rate(self) -> float:
        return self.answered / self.seconds


@contextmanager
def on_cores(*cores: int) -> Iterator[None]:
    """What is started inside stays on these cores."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def policy_options(policy: Sequence[str]) -> list[str]:
    return [word for file in policy for word in ("--policy", file)]


def write_requests(calls: Path | list[MixedCall], folder: Path, policy: Sequence[str] = ()) -> tuple[Path, Path]:
    """The same calls as Gemini events for hookgate, and as ready-made effects for OPA.

    A numbered comment makes each command unique. Each pass has new sessions, so that their state is written anew.
    `hookgate check` gives the effects and the verdicts. It keeps no session, so where a session's memory changes a
    verdict, both come from judging the calls in order, and OPA is handed what hookgate remembers too.
    """
    events, alone, in_order, judge_next = [], "", [], _session_judge(policy)
    for call in short_calls(calls) if isinstance(calls, Path) else calls:
        args, place = dict(call["args"]), {key: call[key] for key in ("cwd", "home") if key in call}
        if "code" in args:
            args["code"] += "\n# @CALL@"
        tool_call, session = {"name": call["tool"], "args": args}, f"{call['session']}-@PASS@"
        events.append({"tool_call": tool_call, "environment_id": session, "hookgate": place})
        alone += json.dumps({"tool": call["tool"], "args": args, **place}) + "\n"
        in_order.append(judge_next(call | {"args": args}))
    command = [sys.executable, "-m", "hookgate", "check", "--jsonl", *policy_options(policy)]
    checked = subprocess.run(command, input=alone.encode(), capture_output=True, check=True)

    with (folder / "events").open("w") as ours, (folder / "effects").open("w") as opas:
        for event, answer, judged in zip(events, map(json.loads, checked.stdout.splitlines()), in_order, strict=True):
            is_allowed = judged.ruling.decision == "allow"
            expected, needs_memory = "allow" if is_allowed else "stop", is_allowed != (answer["decision"] == "allow")
            ours.write(_line(f"{expected}?" if needs_memory else expected, event))
            opas.write(_line(expected, {"input": judged.input if needs_memory else answer["input"]}))
    return folder / "events", folder / "effects"


def _line(expected: str, body: object) -> str:
    return f"{expected}\t{json.dumps(body, separators=(',', ':'))}\n"


def _session_judge(policy: Sequence[str]) -> Callable[[MixedCall], Judgement]:
    sessions, workspaces = Replay(load_policy(PolicySettings(policy=tuple(policy)), analyse)), {}
    blank = Record(phase="pre", tool="", time="2030-01-01", tenant=DEFAULT_TENANT, cwd=DEFAULT_CWD, home=DEFAULT_HOME)

    def judge_next(call: MixedCall) -> Judgement:
        workspace = workspaces.setdefault(call["session"], call.get("cwd", ""))
        record = replace(blank, **call, host="gemini", workspace=workspace)
        judged = sessions.judge(record)
        # Only a record that says it was allowed is remembered.
        return sessions.judge(replace(record, decision="allow")) if judged.ruling.decision == "allow" else judged

    return judge_next


def require_verdicts(server: Server, requests: Path) -> None:
    """One call at a time, so that none races with another and each reply is checked by itself."""
    for number, line in enumerate(requests.read_text().splitlines(), 1):
        expected, body = line.split("\t")
        reply = server.client("hook").post(HOOK_PATH, content=body)
        if (reply.json()["decision"] == "allow") != expected.startswith("allow"):
            raise SystemExit(f"Call {number} of the mix should get `{expected}`, and got {reply.text}")


def replay(url: str, requests: Path, connections: int, seconds: int, token: str = "") -> Load:
    """Fails unless every reply was a verdict, and as many were stops as the file of requests expects."""
    command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=10s"]
    command += ["-s", str(Path(__file__).with_name("replay.lua")), "-H", "Content-Type: application/json"]
    command += ["-H", f"Authorization: Bearer {token}"] if token else []
    with on_cores(LOAD_CORE):
        run = subprocess.run([*command, url, "--", requests, str(next(_rounds))], capture_output=True, check=True)
    load = msgspec.json.decode(run.stdout.splitlines()[-1], type=Load)
    unanswered = load.sent - load.answered
    if load.failures or not -load.racing <= load.expected_stops - load.stops <= unanswered + load.racing:
        raise SystemExit(f"{url} gave wrong replies: {load}")
    return load


@contextmanager
def pinned_hookgate(folder: Path, *args: object, cores: tuple[int, ...] = (SERVER_CORE,)) -> Iterator[Server]:
    with ExitStack() as stack:
        with on_cores(*cores):
            server = stack.enter_context(running_server(folder, *args, env={"HOOKGATE_DEADLINE": ""}))
        yield server


def replay_to_hookgate(server: Server, requests: Path, connections: int, seconds: int) -> Load:
    """The clock runs on until a query shows the newest record, which it does only once the index has caught up."""
    token = server.client("hook").headers["authorization"].removeprefix("Bearer ")
    server.records(limit=1)
    load = replay(server.url + HOOK_PATH, requests, connections, seconds, token)
    started, marker = time.perf_counter(), f"marker-{next(_rounds)}"
    server.hook("true", session=marker)
    if not server.records(session=marker):
        raise SystemExit("An answered call is missing from the index.")
    load.seconds += time.perf_counter() - started
    return load
