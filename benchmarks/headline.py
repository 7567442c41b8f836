"""hookgate beside an OPA server: the same core, the same pack and the same calls, in alternating rounds."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click
import httpx
import psutil

from benchmarks.load import (
    SERVER_CORE,
    Load,
    on_cores,
    pinned_hookgate,
    policy_options,
    replay,
    replay_to_hookgate,
    require_verdicts,
    write_requests,
)
from benchmarks.mixes import MIXES, MixedCall
from hookgate.policy.builtin import builtin_layer
from hookgate.programs import find_opa
from tests.support.waiting import free_port, wait_until

CONNECTIONS = 32
FIVE_RULES = Path(__file__).with_name("five_rules.rego")


@contextmanager
def pinned_opa(folder: Path, policy: list[str]) -> Iterator[str]:
    """With its decision log in a file, and no access log: hookgate has none either."""
    address = f"127.0.0.1:{free_port()}"
    command = [str(find_opa()), "run", "--server", "--addr", address, "--skip-version-check"]
    command += ["--log-level=error", "--set=decision_logs.console=true", *policy]
    with (folder / "decisions.log").open("wb") as log, on_cores(SERVER_CORE):
        process = subprocess.Popen(command, stdout=log, stderr=log)
    try:
        wait_until(lambda: httpx.get(f"http://{address}/health").is_success, ignoring=httpx.TransportError)
        yield f"http://{address}/v1/data/hookgate/findings"
    finally:
        process.terminate()
        process.wait()


def sync_milliseconds(folder: Path) -> float:
    """The median time to append a record's worth of bytes and sync them, on the data folder's disk."""
    times = []
    with (folder / "sync-probe").open("ab", buffering=0) as file:
        for _ in range(500):
            started = time.perf_counter()
            file.write(bytes(700))
            os.fdatasync(file.fileno())
            times.append(time.perf_counter() - started)
    return median(times) * 1000


def peak_megabytes(process: psutil.Process) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1000


def row(measure: str, ours: list[Load], opas: list[Load], field: str, digits: int) -> str:
    mine, theirs = ([getattr(load, field) for load in loads] for loads in (ours, opas))
    ratios = [a / b for a, b in zip(mine, theirs, strict=True)]
    spread = f"{median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})"
    return f"| {measure} | {median(mine):,.{digits}f} | {median(theirs):,.{digits}f} | {spread} |"


def five_rules(folder: Path) -> tuple[list[str], list[str]]:
    """hookgate's policy files and OPA's options. hookgate switches its pack off, and OPA never loads it."""
    settings, query = folder / "settings.yaml", folder / "query.rego"
    settings.write_text(json.dumps({"settings": {"rules": {rule.id: "off" for rule in builtin_layer().declared}}}))
    query.write_text(
        'package hookgate\nfindings contains object.union(item, {"decision": "deny"}) if some item in deny'
    )
    return [str(FIVE_RULES), str(settings)], [str(FIVE_RULES), str(query)]


def full_pack(folder: Path) -> tuple[list[str], list[str]]:
    bundle = folder / "bundle.tar.gz"
    command = [sys.executable, "-m", "hookgate", "policy", "build", "--out", str(bundle)]
    subprocess.run(command, check=True, capture_output=True)
    return [], ["--bundle", str(bundle)]


POLICIES = {"pack": full_pack, "five-rules": five_rules}


def compare(calls: list[MixedCall], policy: str, folder: Path, rounds: int, seconds: int) -> None:
    own_policy, opa_options = POLICIES[policy](folder)
    events, effects = write_requests(calls, folder, own_policy)
    with pinned_hookgate(folder, *policy_options(own_policy)) as server, pinned_opa(folder, opa_options) as opa:

        def alternate(connections: int, times: int, length: int) -> tuple[list[Load], list[Load]]:
            ours, opas = [], []
            for _ in range(times):
                ours.append(replay_to_hookgate(server, events, connections, length))
                opas.append(replay(opa, effects, connections, length))
            return ours, opas

        require_verdicts(server, events)
        alternate(CONNECTIONS, 1, 2)  # to warm both up
        busy, alone = alternate(CONNECTIONS, rounds, seconds), alternate(1, rounds, max(1, seconds // 4))
        worker = psutil.Process(server.process.pid)
        memory, beside = peak_megabytes(worker), sum(map(peak_megabytes, worker.children(recursive=True)))
    if not (folder / "decisions.log").stat().st_size:
        raise SystemExit("OPA wrote no decision log.")
    sync = sync_milliseconds(folder)

    print("| Measure | hookgate | OPA | Ratio: median (range of rounds) |\n|---|---|---|---|")
    print(row(f"Requests a second, {CONNECTIONS} connections", *busy, "rate", 0))
    print(row(f"p99 in ms, {CONNECTIONS} connections", *busy, "p99", 1))
    print(row("p50 in ms, one connection", *alone, "p50", 2))
    print(f"\nOne disk sync takes {sync:.2f} ms: {sync / median(load.p50 for load in alone[0]):.0%} of that p50.")
    print(f"Peak memory: {memory:.0f} MB for the worker, and {beside:.0f} MB for its side processes.\n", flush=True)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--mix", type=click.Choice(list(MIXES)), multiple=True, default=list(MIXES))
@click.option("--policy", type=click.Choice(list(POLICIES)), multiple=True, default=list(POLICIES))
@click.option("--rounds", default=5, show_default=True)
@click.option("--seconds", default=8, show_default=True, help="The length of a round.")
def main(data: Path, mix: tuple[str, ...], policy: tuple[str, ...], rounds: int, seconds: int) -> None:
    for policy_name, mix_name in product(policy, mix):
        print(f"Mix: {mix_name}. Policy: {policy_name}.\n")
        # Not the system's temp folder, which may be in memory, where a sync is free.
        with TemporaryDirectory(dir=".", prefix=".benchmark-") as name:
            compare(MIXES[mix_name](data), policy_name, Path(name).absolute(), rounds, seconds)


if __name__ == "__main__":
    main()
