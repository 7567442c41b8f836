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
_READ_SETTINGS = r"^(filter|submodule|remote|branch)\.|^core\.autocrlf$"
_LFS_POINTER = b"version https://git-lfs"
_SETTINGS = ("core.fsmonitor=", "core.hooksPath=" + os.devnull)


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
        finding_top = self.start("rev-parse", "--show-toplevel")
        try:
            listed = self.text("config", "-z", "--get-regexp", _READ_SETTINGS, may_fail=True)
        finally:
            self.top = os.path.realpath(_decoded(self.finish(finding_top)))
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
        return _decoded(self.finish(self.start(*args), os.fsencode(stdin), may_fail))

    def commit(self, revision: str) -> str:
        """The commit that `revision` names, or nothing. As for `checkout`, `A...B` is where the two have parted."""
        one, dots, other = revision.partition("...")
        if not dots or revision.startswith(":/"):
            return self.named(revision, "commit")
        ends = [self.named(end or "HEAD", "commit") for end in (one, other)]
        return self.text("merge-base", *ends, may_fail=True) if all(ends) else ""

    def named(self, revision: str, kind: str) -> str:
        """The object of that kind which `revision` leads to, or nothing."""
        revision = "@{-1}" if revision == "-" else revision
        if revision.startswith("-"):
            raise Unknown("the revision looks like an option")
        if ":" in revision:  # A suffix would be read as part of the path, or of the text to search for.
            revision = self._object(revision)
        return revision and self._object(f"{revision}^{{{kind}}}")

    def _object(self, name: str) -> str:
        try:
            found = self.text("rev-parse", "--quiet", "--verify", name, may_fail=True)
        except Unknown:
            if "@{" not in name:
                raise
            return ""  # git dies where there is no such upstream, or the reflog is too short.
        return found if found.isalnum() else ""  # It prints the ends of a range, though it fails on one.

    def on_a_remote(self, name: str) -> str:
        """The commit of a remote's branch of that name, from which `checkout` and `switch` would make a local one."""
        return self.text("for-each-ref", "--count=1", "--format=%(objectname)", "refs/remotes/*/" + name)

    def branch(self) -> str:
        return self.text("symbolic-ref", "--quiet", "HEAD", may_fail=True)[len("refs/heads/") :]

    def status(self, pathspecs: Sequence[str]) -> tuple[list[Change], list[str]]:
        """The tracked files that differ from `HEAD`, and the paths of all that git watches."""
        listing = self.start("ls-files", "-z", "-v", "--full-name", "--", *(pathspecs or [":/"]))
        flags = ("--porcelain=v2", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=all")
        try:
            lines = self.text("status", *flags, "--", *pathspecs).split("\0")
        finally:
            listed = "\0" + os.fsdecode(self.finish(listing))
        changes = []
        for line in lines:
            if line.startswith("1 "):
                _, letters, _, _, mode, _, _, blob, name = line.split(" ", 8)
                changes.append(Change(self.path(name), letters[0], letters[1], mode, blob))
            elif line.startswith("u "):
                changes.append(Change(self.path(line.split(" ", 10)[10]), ".", "M"))
        unwatched = map(self.path, _unwatched(listed))
        tracked = listed.replace("/", os.sep).replace("\0H ", "\0" + os.path.join(self.top, "")).split("\0")
        return changes + [Change(path, ".", "M") for path in unwatched if os.path.lexists(path)], tracked

    def committed(self, paths: Sequence[str]) -> tuple[set[str], set[str]]:
        """The tracked files at or below `paths`: those that `HEAD` holds as they are, and the others."""
        names = [path[len(self.top) :].lstrip(os.sep) for path in paths]
        whole = len(names) > MAX_PATHSPECS or "" in names
        changes, tracked = self.status([] if whole else [":(top,literal)" + name for name in names])
        changed = {change.path for change in changes} | self.stripped(tracked)
        return set(tracked) - changed, changed

    def stripped(self, paths: Iterable[str]) -> set[str]:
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

    def converted(self, paths: Sequence[str]) -> list[str]:
        """The tracked files that a checkout would give back with other bytes, such as other line endings."""
        if paths and self.config.get("core.autocrlf", "false") == "false":
            fields = self.text("check-attr", "-z", "--stdin", "--all", stdin="\0".join([*paths, ""])).split("\0")
            paths = list(dict.fromkeys(fields[:-1:3]))
        paths = [path for path in paths if "\n" not in path and os.path.isfile(path) and not os.path.islink(path)]
        if not paths:
            return []
        names = [os.path.relpath(path, self.top).replace(os.sep, "/") for path in paths]
        blobs = self.text("cat-file", "--batch-check=%(objectname)", stdin="".join(f":0:{name}\n" for name in names))
        held = {path: f"{blob} {name}\n" for path, name, blob in zip(paths, names, blobs.split("\n")) if blob.isalnum()}
        # The size that git would print is the one from before the conversion, so a mark parts the files.
        mark = os.urandom(16).hex()
        reading = self.start("cat-file", "--filters", "--batch=" + mark)
        contents = self.finish(reading, os.fsencode("".join(held.values()))).split(mark.encode() + b"\n")[1:]
        return [path for path, content in zip(held, contents) if not _gives_back(content[:-1], path)]

    def ignores(self, path: str) -> bool:
        if path not in self._ignored:
            self._ignored[path] = bool(self.text("check-ignore", "--stdin", "-z", stdin=path + "\0", may_fail=True))
        return self._ignored[path]

    def differences(self, old: str, new: str, *more: str) -> set[str]:
        old = old or self.text("hash-object", "-t", "tree", "--stdin")  # A branch with no commit yet.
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


def _decoded(output: bytes) -> str:
    return os.fsdecode(output[:-1] if output.endswith(b"\n") else output)


def _gives_back(content: bytes, path: str) -> bool:
    """A file with plain line endings is in git as it is, whichever ones a checkout gives it."""
    with open(path, "rb") as file:
        own = file.read(len(content) + 1)
    return content.startswith(_LFS_POINTER) or own in (content, content.replace(b"\r\n", b"\n"))


def _unwatched(listed: str) -> list[str]:
    """The files marked `assume-unchanged` or `skip-worktree`, which `status` takes for unchanged."""
    if listed.count("\0H ") == listed.count("\0") - 1:
        return []
    return [line[2:] for line in listed.split("\0") if line[:1].islower() or line[:1] == "S"]


def top_of(path: str) -> str:
    """The nearest folder at or above `path` that holds a `.git`, or nothing."""
    while not os.path.lexists(os.path.join(path, ".git")):
        path, name = os.path.split(path)
        if not name:
            return ""
    return path
