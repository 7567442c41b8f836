"""Reading a git repository, without changing it and without running any program that it configures."""

from __future__ import annotations

import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    import subprocess
    from collections.abc import Iterable, Sequence

MAX_PATHSPECS = 100

_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",  # `status` would write the index.
    "GIT_NO_LAZY_FETCH": "1",  # A partial clone would fetch, through the configured ssh command.
    "GIT_ALLOW_PROTOCOL": "none",
    "LC_ALL": "C",
}
_SETTINGS = ("core.fsmonitor=", "core.hooksPath=" + os.devnull)
# `status` takes a file marked `assume-unchanged` or `skip-worktree` for unchanged.
_UNWATCHED = "\0[a-zS] ([^\0]*)"


class Unknown(Exception):
    """A fact could not be had."""


class Change:
    """One line of `git status`. `staged` and `edited` are its two letters, with `.` for no change."""

    def __init__(self, path: str, staged: str, edited: str, mode: str = "", blob: str = "") -> None:
        self.path, self.staged, self.edited, self.mode, self.blob = path, staged, edited, mode, blob


class Repository:
    """The repository that holds `folder`. Pathspecs are relative to that folder, and results are absolute."""

    def __init__(self, folder: str, deadline: float) -> None:
        self.folder = folder
        self._deadline = deadline
        self._ignored: dict[str, bool] = {}
        self._settings = list(_SETTINGS)
        self.top = os.path.realpath(self.text("rev-parse", "--show-toplevel"))
        listed = self.text("config", "-z", "--get-regexp", r"^(filter|submodule|remote|branch)\.", may_fail=True)
        self.config = {key: value for key, _, value in (item.partition("\n") for item in listed.split("\0"))}
        self._filters = {key.rpartition(".")[0] for key in self.config if key.startswith("filter.")}
        for name in self._filters:
            if "=" in name:
                raise Unknown("a filter of this repository cannot be switched off")
            self._settings += [f"{name}.{key}=" for key in ("clean", "smudge", "process", "required")]

    def trusting(self) -> Repository:
        """With its filters on again, as files that are checked out need them."""
        self._settings = list(_SETTINGS)
        return self

    def start(self, *args: str) -> subprocess.Popen[bytes]:
        import subprocess

        settings = [word for setting in self._settings for word in ("-c", setting)]
        env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        pipe = subprocess.PIPE
        command = ["git", "-C", self.folder, *settings, *args]
        return subprocess.Popen(command, env={**env, **_ENVIRONMENT}, stdin=pipe, stdout=pipe, stderr=pipe)

    def finish(self, process: subprocess.Popen[bytes], stdin: bytes = b"", may_fail: bool = False) -> bytes:
        from subprocess import TimeoutExpired

        with process:
            try:
                output, errors = process.communicate(stdin, max(0.01, self._deadline - time.monotonic()))
            except TimeoutExpired:
                process.kill()
                raise Unknown("git took too long") from None
        if process.returncode and not (may_fail and process.returncode == 1):
            raise Unknown("git failed: " + errors.decode(errors="replace").strip()[:200])
        return output

    def text(self, *args: str, stdin: str = "", may_fail: bool = False) -> str:
        output = os.fsdecode(self.finish(self.start(*args), os.fsencode(stdin), may_fail))
        return output[:-1] if output.endswith("\n") else output

    def commit(self, revision: str) -> str:
        """The commit that `revision` names, or nothing."""
        revision = "@{-1}" if revision == "-" else revision
        if revision.startswith("-"):
            raise Unknown("the revision looks like an option")
        return self.text("rev-parse", "--quiet", "--verify", revision + "^{commit}", may_fail=True)

    def on_a_remote(self, name: str) -> str:
        """The commit of a remote's branch of that name, from which `checkout` and `switch` would make a local one."""
        return self.text("for-each-ref", "--count=1", "--format=%(objectname)", "refs/remotes/*/" + name)

    def branch(self) -> str:
        return self.text("symbolic-ref", "--quiet", "HEAD", may_fail=True)[len("refs/heads/") :]

    def status(self, pathspecs: Sequence[str]) -> tuple[list[Change], str]:
        """The tracked files that differ from `HEAD`, and git's listing of all tracked files."""
        import re

        listing = self.start("ls-files", "-z", "-v", "--full-name", "--", *(pathspecs or [":/"]))
        flags = ("--porcelain=v2", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=all")
        try:
            status = self.start("status", *flags, "--", *pathspecs)
        finally:
            listed = "\0" + os.fsdecode(self.finish(listing))
        changes = []
        for line in os.fsdecode(self.finish(status)).split("\0"):
            if line.startswith("1 "):
                _, letters, _, _, mode, _, _, blob, name = line.split(" ", 8)
                changes.append(Change(self.path(name), letters[0], letters[1], mode, blob))
            elif line.startswith("u "):
                changes.append(Change(self.path(line.split(" ", 10)[10]), ".", "M"))
        unwatched = map(self.path, re.findall(_UNWATCHED, listed))
        return changes + [Change(path, ".", "M") for path in unwatched if os.path.lexists(path)], listed

    def committed(self, paths: Sequence[str]) -> tuple[set[str], set[str]]:
        """The tracked files at or below `paths`: those that `HEAD` holds as they are, and the others."""
        names = [os.path.relpath(path, self.top) for path in paths]
        whole = len(names) > MAX_PATHSPECS or "." in names
        changes, listed = self.status([] if whole else [":(top,literal)" + name for name in names])
        changed = {change.path for change in changes}
        tracked = listed.replace("/", os.sep).replace("\0H ", "\0" + os.path.join(self.top, "")).split("\0")
        changed |= self._stripped(tracked)
        return set(tracked) - changed, changed

    def _stripped(self, paths: Iterable[str]) -> set[str]:
        """Those of which a filter commits only a part, as of a notebook with outputs. `status` calls them unchanged."""
        filters = self._filters - {"filter.lfs"}
        if not filters:
            return set()
        files = "".join(path + "\0" for path in paths if os.path.isabs(path))
        fields = self.text("check-attr", "-z", "--stdin", "filter", stdin=files).split("\0")
        found = [path for path, name in zip(fields[::3], fields[2::3]) if "filter." + name in filters]
        found = [path for path in found if os.path.isfile(path)]
        blobs = self.text("hash-object", "--no-filters", "--stdin-paths", stdin="".join(p + "\n" for p in found))
        held = self.text("cat-file", "--batch-check", stdin=blobs).split("\n")
        return {path for path, line in zip(found, held) if line.endswith(" missing")}

    def ignores(self, path: str) -> bool:
        if path not in self._ignored:
            self._ignored[path] = bool(self.text("check-ignore", "--stdin", "-z", stdin=path + "\0", may_fail=True))
        return self._ignored[path]

    def differences(self, old: str, new: str, *more: str) -> set[str]:
        names = self.text("diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new, *more)
        return {name for name in names.split("\0") if name}

    def worktrees(self) -> list[str]:
        lines = self.text("worktree", "list", "--porcelain").split("\n")
        return [os.path.normpath(line[len("worktree ") :]) for line in lines if line.startswith("worktree ")]

    def stashes(self) -> list[tuple[str, str]]:
        """Each stash's commit and message, newest first."""
        if not self.commit("refs/stash"):
            return []
        lines = self.text("rev-list", "--walk-reflogs", "--format=%H %s", "refs/stash", "--").split("\n")[1::2]
        return [(commit, message) for commit, _, message in (line.partition(" ") for line in lines)]

    def only_on(self, tips: Iterable[str], doomed: Iterable[str], *, objects: bool = False, but: str = "") -> list[str]:
        """The commits, or all objects, behind `tips` that no tag or branch but the `doomed` ones leads to."""
        others = [*(f"--exclude={name}" for name in doomed), "--branches", "--tags", "--remotes", *filter(None, [but])]
        lines = self.text("rev-list", *(["--objects"] if objects else []), *tips, "--not", *others, "--")
        return [line.partition(" ")[0] for line in lines.split("\n") if line]

    def pack(self, objects: Iterable[str]) -> bytes:
        return self.finish(self.start("pack-objects", "--stdout", "--quiet"), "\n".join([*objects, ""]).encode())

    def path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.top, name))


def top_of(path: str) -> str:
    """The nearest folder at or above `path` that holds a `.git`, or nothing."""
    while not os.path.lexists(os.path.join(path, ".git")):
        path, name = os.path.split(path)
        if not name:
            return ""
    return path
