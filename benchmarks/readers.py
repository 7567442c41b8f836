"""The processor time of judging each kind of text that the gate reads, at three sizes, to show how it grows."""

import time
from collections.abc import Callable
from itertools import count

from hookgate.analysis import analyse
from hookgate.gate.assessor import Assessor, Job
from hookgate.gate.verdicts import OWN_RULE
from hookgate.model.call import Call, Caller
from hookgate.model.limits import NO_DEADLINE
from hookgate.model.policy_input import SessionFacts
from hookgate.policy.live import LivePolicy
from hookgate.policy.settings import PolicySettings

SIZES = {"2.5 kB": 2_500, "25 kB": 25_000, "250 kB": 250_000}
_numbers = count(10_000)


def code(language: str, **more: bool) -> Callable[[str], Call]:
    return lambda text: Call("code_execution", {"language": language, "code": text}, session="s", **more)


# Each is a piece that is repeated, with a new number for every `#`, and the call that is made of the whole.
KINDS: dict[str, tuple[str, Callable[[str], Call]]] = {
    "Shell functions and branches": (
        'step#() { local out="build/$1"; if [ -d "$out" ]; then ls "$out"; else mkdir -p "$out"; fi; }\nstep# part#\n',
        code("bash"),
    ),
    "Shell that deletes, with a shim to ask": (
        "rm -r build/part#; cp a#.txt b#.txt; git checkout -- src/c#.py\n",
        code("bash", looks=True),
    ),
    "Cloud commands": ("aws s3 ls s3://media-#; kubectl apply -f app#.yaml; gh pr view #\n", code("bash")),
    "Python": (
        "def save#(rows):\n    with open('out/#.csv', 'w') as file:\n        file.write(str(len(rows)))\nsave#([#])\n",
        code("python"),
    ),
    "JavaScript": ("const text# = require('fs').readFileSync('in/#.txt'); console.log(text#.length);\n", code("js")),
    "PowerShell": (
        "function Get-Part# { param($Name) Get-ChildItem -Path \"build/$Name\" | Out-File '#.txt' }\nGet-Part# a#\n",
        code("powershell"),
    ),
    "cmd": ("set OUT=build\\part#\r\nif not exist %OUT% mkdir %OUT%\r\n", code("cmd")),
    "SQL through an MCP tool": (
        "CREATE TABLE t# (id int PRIMARY KEY, name text); UPDATE t# SET name = 'a' WHERE id = #;\n",
        lambda text: Call("mcp__postgres__execute_sql", {"sql": text}, session="s"),
    ),
    "Many arguments of an MCP tool": (
        "The note number # of this batch.\n",
        lambda text: Call("mcp__notes__add", {line.split()[3]: [line] for line in text.splitlines()}, session="s"),
    ),
    "A patch": (
        "*** Update File: src/part#.py\n@@\n-total = #\n+total = # + 1\n",
        lambda text: Call("apply_patch", {"input": f"*** Begin Patch\n{text}*** End Patch"}, "codex", session="s"),
    ),
    "A Makefile that is written": (
        "part#:\n\tcc -o build/part# src/part#.c\n",
        lambda text: Call("write_file", {"path": "/workspace/Makefile", "content": text}, session="s"),
    ),
}


def milliseconds(assessor: Assessor, piece: str, call_of: Callable[[str], Call], size: int) -> float:
    """The best of three texts that are all new."""
    taken = []
    for _ in range(3):
        pieces = [piece.replace("#", str(next(_numbers))) for _ in range(size // len(piece.replace("#", "12345")))]
        job, started = Job(call_of("".join(pieces)), Caller(), SessionFacts()), time.thread_time()
        decided = assessor.assess(job, NO_DEADLINE).decided
        taken.append(time.thread_time() - started)
        if decided.rule.startswith(OWN_RULE):
            raise SystemExit(f"{piece!r} was not judged at {size} bytes: {decided.reason}")
    return min(taken) * 1000


def main() -> None:
    assessor = Assessor(LivePolicy(PolicySettings(), analyse).current, bytes(32))
    print(f"| Processor ms for one call | {' | '.join(SIZES)} | The last step of ten times |\n|---{'|---' * 4}|")
    for label, (piece, call_of) in KINDS.items():
        times = [milliseconds(assessor, piece, call_of, size) for size in SIZES.values()]
        print(
            f"| {label} | {' | '.join(f'{each:,.1f}' for each in times)} | {times[-1] / times[-2]:.1f}x |", flush=True
        )


if __name__ == "__main__":
    main()
