"""Answers the gate's questions about this machine, and saves a copy of what a call would destroy.

| Kind | `path` | `names` | Other fields |
|---|---|---|---|
| `script` | The file | | |
| `delete`, `overwrite` | The file or pattern | What is copied there | `options` |
| `revert`, `clean` | Where git runs | Pathspecs | `options`, `revision` |
| `branch`, `stash`, `worktree` | Where git runs | Those dropped | `options`, `revision` |
| `remote` | Where git runs | The remote that is named | |
| `setting` | Where the program runs | Where to look: see `settings_lookup` | |
| `variables`, `worktrees` | The workspace | | |

The option `maybe` marks a loss that the gate only suspects. What is small is saved, and the answer is known only if
that fails. With `unpacked`, what is copied is an archive or a folder, whose list of files may make the loss certain.
With `partly`, the files are changed and not replaced, so a database or a credential file counts as any other.
A `revert` with no `names` and without `whole` is an unforced switch to `revision`.
"""

from __future__ import annotations

import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from hookgate.workspace.losses import Losses

    Json = dict[str, Any]

LOOK_SECONDS = 5
MAX_SCRIPT_BYTES = 2**20
MAX_SCRIPTS_BYTES = 3 * 2**20
MAX_VARIABLES = 1000
# These would lead to this process's own pipes, as /dev/stdout does.
OWN_FILES = ("/dev/", "/proc/")
SCRIPT_SUFFIXES = (".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".ps1", ".sql")
SECRET_WORDS = ("secret", "secrets", "credential", "credentials")
PLAIN_SETTING = (
    r"(?m)^[ \t]*(?:#.*|(?:export[ \t]+)?\w+="
    r"""(?:'[^']*'|"(?:[^"`$\\]|\\[^\n]|\$(?!\())*"|(?:[^\s'"`$;|<>()\\]|\$(?!\())*)(?:[ \t]+#.*)?)[ \t\r]*$"""
)


class Looker:
    """One for each event. Each kind's code is imported only when it is asked for, as the hook starts afresh."""

    def __init__(self, cwd: str, home: str, state: str, variables: Mapping[str, str], deadline: float) -> None:
        self.scripts: dict[str, str] = {}
        self.losses: Losses | None = None
        self._cwd, self._home, self._state, self._variables = cwd, home, state, variables
        self._deadline = deadline

    def answer(self, questions: Json) -> list[Json]:
        # A third of the time that is left. The copy and the verdict need the rest.
        deadline = time.monotonic() + min(LOOK_SECONDS, (self._deadline - time.monotonic()) / 3)
        asked = questions["asked"]
        answers = [self._answer(each, deadline) for each in asked if hasattr(self, "_" + each["kind"] + "_fact")]
        about_losses = [each for each in asked if not hasattr(self, "_" + each["kind"] + "_fact")]
        if about_losses:
            from hookgate.workspace.losses import Losses

            self.losses = self.losses or Losses(self._state, self._cwd, questions.get("workspace") or self._cwd)
            redirected = "GIT_DIR" in self._variables or "GIT_WORK_TREE" in self._variables
            answers += self.losses.answer(about_losses, questions.get("lists", {}), redirected, deadline)
        return answers

    def _answer(self, question: Json, deadline: float) -> Json:
        try:
            return {
                "question": question,
                "known": True,
                **getattr(self, f"_{question['kind']}_fact")(question, deadline),
            }
        except Exception:  # Whatever went wrong, the fact is unknown and the text decides.
            return {"question": question}

    def _script_fact(self, question: Json, deadline: float) -> Json:
        path = question["path"]
        if "*" not in path or os.path.exists(path):
            return self._read(path)
        from glob import glob

        troubles = [self._read(match).get("trouble") for match in glob(path)]
        return {"trouble": next(filter(None, troubles), "")}

    def _read(self, path: str) -> Json:
        if os.path.realpath(path).startswith(OWN_FILES) and not path.startswith("/dev/shm/"):
            return {"known": False}
        if not os.path.isfile(path):
            return {"known": False}
        with open(path, "rb") as file:
            start = file.readline(80)
            # As bash does: a NUL on the first line marks a binary, and a later one is dropped.
            if b"\0" in start and not (start.startswith(b"#!") or path.endswith(SCRIPT_SUFFIXES)):
                return {}
            body = start + file.read(MAX_SCRIPT_BYTES + 1 - len(start))
        if sum(map(len, self.scripts.values())) + len(body) > MAX_SCRIPTS_BYTES:
            return {"trouble": f"the call runs more than {MAX_SCRIPTS_BYTES // 2**20} MiB of scripts"}
        text = body[:MAX_SCRIPT_BYTES].replace(b"\0", b"").decode(errors="replace")
        # A file of settings is run for its values, and those stay here. Whatever else it holds is sent.
        self.scripts[path] = _without_settings(text) if _holds_settings(path) else text
        return {"trouble": f"it is over {MAX_SCRIPT_BYTES // 2**20} MiB" if body[MAX_SCRIPT_BYTES:] else ""}

    def _variables_fact(self, question: Json, deadline: float) -> Json:
        names = sorted(name for name, value in self._variables.items() if value and name.isprintable())
        return {"names": names} if len(names) <= MAX_VARIABLES else {"known": False}

    def _setting_fact(self, question: Json, deadline: float) -> Json:
        from hookgate.workspace.settings_lookup import first_setting

        return {"names": first_setting(question["names"], question["path"], self._home, self._variables)}

    def _remote_fact(self, question: Json, deadline: float) -> Json:
        """The branch, the name of the remote, and its address."""
        from hookgate.workspace.repository import Repository
        from hookgate.workspace.settings_lookup import without_login

        repository = Repository(question["path"], deadline)
        config, branch = repository.config, repository.branch()
        keys = (f"branch.{branch}.pushremote", "remote.pushdefault", f"branch.{branch}.remote")
        remote = next(filter(None, [*question.get("names", ()), *map(config.get, keys)]), "origin")
        address = config.get(f"remote.{remote}.pushurl") or config.get(f"remote.{remote}.url", "")
        return {"names": [branch, without_login(remote), without_login(address)]}

    def _worktrees_fact(self, question: Json, deadline: float) -> Json:
        from hookgate.workspace.repository import Repository

        repository = Repository(question["path"], deadline)
        return {"names": [repository.top, *repository.worktrees()]}


def _holds_settings(path: str) -> bool:
    name = os.path.basename(path).lower()
    stem, _, ending = name.rpartition(".")
    if stem.endswith(SECRET_WORDS) and ending.replace("_", "a").isalnum():
        return True
    return ".env." in name or name.endswith((".env", ".envrc", ".vars", *SECRET_WORDS))


def _without_settings(text: str) -> str:
    import re

    return re.sub(PLAIN_SETTING, "", text)
