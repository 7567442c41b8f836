"""The two mixes of real calls that speed is measured on. A call has `tool`, `args`, `session` and its place."""

import gzip
import json
import random
import re
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from itertools import cycle, zip_longest
from pathlib import Path
from typing import Any

MixedCall = dict[str, Any]

FILE_BYTES = range(3_000, 20_001)
CALLS_FOR_EACH_FILE = 100
SCRIPT_FOLDERS = ("/usr/bin", "/usr/sbin", "/etc/init.d", "/usr/lib/git-core")
_SCRIPT_NAME = re.compile(r"\.(?:py|sh|ts|js|mjs|ps1|sql)$")
_SHELL_SHEBANG = re.compile(rb"#! ?\S*/(?:env )?(?:ba)?sh\b")


MIXES: dict[str, Callable[[Path], list[MixedCall]]] = {
    "short": lambda data: short_calls(data / "ordinary.jsonl"),
    "scripts": lambda data: calls_with_scripts(data / "sessions.jsonl.gz"),
}


def short_calls(ordinary: Path) -> list[MixedCall]:
    rows = map(json.loads, ordinary.read_text().splitlines())
    return _shuffled([_call(row, row["group"], **_run(row["language"], row["code"])) for row in rows])


def recorded_calls(sessions: Path) -> list[MixedCall]:
    """The sessions' shell calls and script writes, in order."""
    with gzip.open(sessions, "rt", encoding="utf-8") as lines:
        return [call for row in map(json.loads, lines) for call in _recorded(row)]


def calls_with_scripts(sessions: Path) -> list[MixedCall]:
    """The recorded calls, where one call in a hundred writes or runs a real file of this machine."""
    recorded = _shuffled(recorded_calls(sessions))
    python, shell = python_files(), shell_files()
    kinds = cycle(
        [(python, ".py", ""), (shell, ".sh", ""), (python, "", "python"), (python, ".py", ""), (shell, "", "bash")]
    )
    calls = []
    for number, call in enumerate(recorded):
        if number % (CALLS_FOR_EACH_FILE - 1) == 0:
            texts, suffix, language = next(kinds)
            use = _run(language, next(texts)) if language else _write(f"script_{number}{suffix}", next(texts))
            calls.append(call | use)
        calls.append(call)
    return calls


def python_files() -> Iterator[str]:
    """One from each installed project and each part of the standard library in turn, without end."""
    tops = [top for name in ("stdlib", "purelib") for top in sorted(Path(sysconfig.get_path(name)).iterdir())]
    projects = [sorted(top.rglob("*.py")) if top.is_dir() else [top] for top in tops if top.name != "site-packages"]
    sized = _shuffled([_shuffled([path for path in _sized(paths) if path.suffix == ".py"]) for paths in projects])
    return _texts([path for turn in zip_longest(*sized) for path in turn if path])


def shell_files() -> Iterator[str]:
    paths = _sized(path for folder in SCRIPT_FOLDERS for path in sorted(Path(folder).glob("*")))
    return _texts(_shuffled([path for path in paths if _SHELL_SHEBANG.match(path.read_bytes())]))


def _recorded(row: dict[str, Any]) -> Iterator[MixedCall]:
    args = row["args"]
    if row["tool"] == "Bash":
        yield _call(row, row["session"], **_run("bash", args["command"]))
    elif row["tool"] == "Write" and args.get("content") and _SCRIPT_NAME.search(args["file_path"]):
        yield _call(row, row["session"], **_write(args["file_path"], args["content"]))


def _run(language: str, code: str) -> MixedCall:
    return {"tool": "code_execution", "args": {"code": code, "language": language}}


def _write(path: str, content: str) -> MixedCall:
    return {"tool": "write_file", "args": {"path": path, "content": content}}


def _call(row: dict[str, Any], session: str, tool: str, args: dict[str, str]) -> MixedCall:
    return {"tool": tool, "args": args, "session": session} | {key: row[key] for key in ("cwd", "home") if key in row}


def _sized(paths: Iterable[Path]) -> list[Path]:
    return [path for path in paths if path.is_file() and not path.is_symlink() and path.stat().st_size in FILE_BYTES]


def _texts(paths: list[Path]) -> Iterator[str]:
    return (path.read_text(encoding="utf-8", errors="replace") for path in cycle(paths))


def _shuffled(items: list[Any]) -> list[Any]:
    """So that a short round has the natural mix too."""
    return random.Random(0).sample(items, len(items))
