"""The processor time that judging and redacting real calls takes, against an earlier commit's, in one run."""

import io
import json
import os
import subprocess
import sys
import tarfile
from contextlib import ExitStack
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

import click

from benchmarks.mixes import MIXES, MixedCall, recorded_calls

ROOT = Path(__file__).parents[1]
BATCH = 50
# Runs under either commit: times each batch of calls that comes in on a line, and keeps each session's memory.
TIMER = """
import gc, json, msgspec, sys, time
from hookgate.analysis import analyse
from hookgate.model.call import Call, Caller
from hookgate.model.policy_input import SessionFacts
from hookgate.policy.live import LivePolicy
from hookgate.policy.settings import PolicySettings
from hookgate.state.sessions import Memory
try:
    from hookgate.gate.assessor import Assessor, Job
    def assess(call, memory):
        job = Job(call, Caller(), memory.facts, memory.scripts.versions, memory.earlier)
        assessment = assessor.assess(job, float("inf"))
        return assessment.decided.rule, assessment.to_remember
except ImportError:
    from hookgate.gate.draft import Drafter as Assessor, Job
    def assess(call, memory):
        draft = assessor.draft(Job(call, Caller(), memory.facts, memory.scripts.versions), float("inf"))
        return draft.record.rule, draft.lessons
memories = {}
assessor = Assessor(LivePolicy(PolicySettings(), analyse).current, bytes(32))
assessor.warm_up()
gc.freeze()
for line in sys.stdin:
    times = []
    for call in json.loads(line):
        memory = memories.get(call["session"]) or Memory("", SessionFacts(call["session"]))
        placed = Call(host="gemini", **{"cwd": "/workspace", "home": "/root", **call})
        started = time.thread_time()
        rule, entries = assess(placed, memory)
        times.append(time.thread_time() - started)
        assert rule != "hookgate.internal", call
        if entries:
            memories[call["session"]] = memory.after(list(map(msgspec.msgpack.encode, entries)))
    print(json.dumps(times), flush=True)
"""


def timed(sources: list[Path], calls: list[MixedCall]) -> list[list[float]]:
    """The milliseconds of each call under each source tree. They take turns, so that other load hits both alike."""
    with ExitStack() as stack:
        timers = [
            stack.enter_context(
                subprocess.Popen(
                    [sys.executable, "-c", TIMER],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=os.environ | {"PYTHONPATH": str(source)},
                )
            )
            for source in sources
        ]
        times: list[list[float]] = [[] for _ in timers]
        for first in range(0, len(calls), BATCH):
            for timer, own in zip(timers, times, strict=True):
                assert timer.stdin and timer.stdout
                timer.stdin.write(json.dumps(calls[first : first + BATCH]).encode() + b"\n")
                timer.stdin.flush()
                own += [1000 * seconds for seconds in json.loads(timer.stdout.readline())]
    return times


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--commit", default="0be6544", show_default=True)
def main(data: Path, commit: str) -> None:
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True).stdout
    mixes = {name: mix(data) for name, mix in MIXES.items()}
    # Shuffling runs many a script before it has been written.
    mixes["in order"] = recorded_calls(data / "sessions.jsonl.gz")
    print(f"| Mix | Measure, in ms | Now | {commit} | Ratio |\n|---|---|---|---|---|")
    with TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(folder, filter="data")
        sources = [ROOT / "service", Path(folder, "service")]
        for name, calls in mixes.items():
            others = mixes["scripts" if name == "short" else "short"]
            both = timed(sources, calls)
            measures = {
                "Mean": list(map(mean, both)),
                "Median": list(map(median, both)),
                "Slowest": list(map(max, both)),
                # Much is imported or compiled on first use, which a server that has run for a while has behind it.
                "Mean, after the other mix": [mean(times[len(others) :]) for times in timed(sources, others + calls)],
            }
            for measure, (now, then) in measures.items():
                print(f"| {name} | {measure} | {now:.2f} | {then:.2f} | {now / then:.2f}x |", flush=True)


if __name__ == "__main__":
    main()
