"""What would be lost with the files that a call deletes or overwrites."""

from __future__ import annotations

import os
import stat
import time

from hookgate.workspace.repository import Repository, Unknown, top_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence
    from typing import Any

MAX_LOST = 10_000
MAX_SPARE = 1000
MAX_COMPARED_BYTES = 256 * 2**20

_DATABASE_KINDS = ("sqlite", "sqlite3", "db", "db3", "duckdb", "accdb", "rdb", "aof", "ibd", "mdf")
_DATABASES = ("/pg_version", "/wiredtiger", *(f".{kind}{log}" for kind in _DATABASE_KINDS for log in ("", "-wal")))
_KEYS = ("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")
_SAMPLES = ("example", "sample", "template", "dist", "default")
_SQLITE_HEADER = b"SQLite format 3\0"
# How much it matters that a file goes.
WORK, SCRATCH, REBUILT = 2, 1, 0


class Stake:
    """What one step of a call would destroy."""

    def __init__(self) -> None:
        # Files whose content exists nowhere else.
        self.files: list[str] = []
        # Other work that exists nowhere else, in words, such as "branch fix (2 commits)".
        self.work: list[str] = []
        # Logs, temporary files and the like, of which as many are saved as cost little.
        self.scratch: list[str] = []
        # Committed files and empty folders. A copy of these is a convenience.
        self.spare: list[str] = []
        # Tracked files that git calls unchanged, and would remove or write anew.
        self.rewritten: list[str] = []
        # What puts commits, stashes and staged changes back; see `Copy.add_history`.
        self.history: list[tuple[Repository, list[str], dict[str, Any]]] = []
        self.precious = ""
        self.sweeping = False
        self.cut_short = False
        self.targets: list[str] = []
        # The call may spare some of these files.
        self.is_superset = False
        # These files are only suspected to be at stake.
        self.is_guess = False
        # The call is not aimed at these files, so a database or a credential file counts as any other.
        self.is_incidental = False


class FileStakes:
    """`lists` are the policy's, by name."""

    def __init__(self, workspace: str, lists: Mapping[str, Sequence[str]], deadline: float) -> None:
        self._workspace = workspace
        self._deadline = deadline
        self._lists = {name: tuple(entry.lower() for entry in entries) for name, entries in lists.items()}
        self._repositories: dict[str, Repository | None] = {}
        self._places: dict[str, int] = {}
        self._surveyed: set[str] = set()
        self._committed: set[str] = set()
        self._changed: set[str] = set()
        self._changed_folders: set[str] = set()

    def in_workspace(self, workspace: str) -> FileStakes:
        return FileStakes(workspace, self._lists, self._deadline)

    def survey(self, paths: Sequence[str]) -> None:
        """Learn what git knows of all these paths, with one look at each repository."""
        new = set(paths) - self._surveyed
        self._surveyed |= new
        for repository, below in self._by_repository(new):
            try:
                committed, changed = repository.committed(below)
            except Unknown:  # Then nothing vouches for these files, and all are saved.
                continue
            self._committed = self._committed | committed if self._committed else committed
            self._changed |= changed
            self._changed_folders.update(folder for path in changed for folder in folders_above(path))

    def add(self, stake: Stake, targets: Sequence[str], *, with_history: bool = True) -> None:
        """Add all that lies at or below the targets, which have been surveyed."""
        lost, spare, committed = stake.files, stake.spare, self._committed
        pending = [(path, is_folder(path), self._worth_of_place(path)) for path in targets]
        while pending:
            if len(lost) > MAX_LOST or time.monotonic() > self._deadline:
                stake.cut_short = True
                return
            path, folder, worth = pending.pop()
            if not folder:
                self._add_file(stake, path, worth)
            elif os.path.basename(path) == ".git":
                if with_history and worth and not self._is_pushed(os.path.dirname(path)):
                    self._add_history(stake, path, worth)
            else:
                worth = self._worth(path, worth)
                if not (worth or path in self._changed_folders):
                    continue
                entries = entries_in(path)
                if not (entries or os.access(path, os.R_OK | os.X_OK)):
                    stake.files.append(path + os.sep + "*")  # It cannot be listed, so it cannot be copied either.
                if path not in self._surveyed and any(entry.name == ".git" for entry in entries):
                    self.survey([path])
                    committed = self._committed
                if len(spare) <= MAX_SPARE:
                    spare += [entry.path for entry in entries if entry.path in committed] if entries else [path]
                others = [entry for entry in entries if entry.path not in committed or entry.is_dir()]
                pending += [(entry.path, entry.is_dir(follow_symlinks=False), worth) for entry in others]

    def converted(self, paths: Iterable[str]) -> set[str]:
        """Those of these committed files whose very bytes git would not give back."""
        found: set[str] = set()
        for repository, below in self._by_repository(paths):
            try:
                found.update(repository.converted(below))
            except (Unknown, OSError):
                found.update(below)
        return found

    def _by_repository(self, paths: Iterable[str]) -> Iterator[tuple[Repository, list[str]]]:
        by_top: dict[str, list[str]] = {}
        tops: dict[str, str] = {}
        for path in paths:
            folder = path if is_folder(path) else os.path.dirname(path)
            if folder not in tops:
                tops[folder] = top_of(folder)
            by_top.setdefault(tops[folder], []).append(path)
        for top, below in by_top.items():
            repository = self._repository(top)
            if repository:
                yield repository, below

    def precious(self, path: str, *, by_name: bool = False) -> str:
        """Whether a file is a `database`, holds `credentials` or is neither."""
        spelled = path.replace(os.sep, "/").lower()
        name = spelled.rpartition("/")[2]
        try:
            status = os.lstat(path)
            if stat.S_ISLNK(status.st_mode) or not status.st_size:
                return ""
            is_secret = spelled.endswith(self._list("secret_files")) or name in _KEYS or name[:-1].startswith(".env.")
            if is_secret and not (
                any(word in name for word in _SAMPLES) or spelled.endswith(self._list("public_files"))
            ):
                return "credentials"
            if spelled.endswith(_DATABASES):
                return "" if name == "thumbs.db" else "database"
            if by_name:
                return ""
            with open(path, "rb", buffering=0) as file:
                return "database" if file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER else ""
        except OSError:
            return ""

    def _add_file(self, stake: Stake, path: str, worth: int) -> None:
        if not (os.path.islink(path) or os.path.isfile(path)):
            return
        if path in self._committed:
            stake.spare.append(path)
            return
        if path in self._changed:
            worth = WORK
        elif os.path.basename(path).lower() in self._list("generated_names"):
            worth = REBUILT
        elif worth and path.lower().endswith(self._list("disposable_endings")):
            worth = REBUILT if path.lower().endswith(self._list("generated_endings")) else SCRATCH
        if worth == WORK or (worth == SCRATCH and self.precious(path, by_name=True)):
            stake.files.append(path)
        elif worth == SCRATCH:
            stake.scratch.append(path)

    def _add_history(self, stake: Stake, git_folder: str, worth: int) -> None:
        """With the repository gone, its committed files exist nowhere else either."""
        top = os.path.dirname(git_folder)
        files = [*everything_in(git_folder), *(path for path in self._committed if is_below(path, top))]
        if worth == WORK:
            stake.precious = "history"
            stake.work.append(f"the history in {git_folder}")
            stake.files += files[: MAX_LOST + 1]
        else:
            stake.spare += files[: MAX_SPARE + 1]

    def _is_pushed(self, top: str) -> bool:
        repository = self._repository(top)
        try:
            return repository is not None and not repository.text("rev-list", "-1", "--all", "--not", "--remotes")
        except Unknown:
            return False

    def _worth_of_place(self, path: str) -> int:
        """By the folders between the project and the path. Outside one, a folder's name vouches for nothing below."""
        place = os.path.dirname(path)
        if place not in self._places:
            worth, project = WORK, self._project_of(path)
            for folder in reversed(list(folders_above(path))):
                if project and is_below(folder, project):
                    worth = self._worth(folder, worth)
            self._places[place] = worth
        return self._places[place]

    def _worth(self, folder: str, inherited: int) -> int:
        name = os.path.basename(folder).lower()
        if not inherited or name in self._list("generated_names") or name.endswith(self._list("generated_endings")):
            return REBUILT
        if name in self._list("result_names") or name not in self._list("disposable_names"):
            return inherited
        if not self._project_of(folder):
            return inherited
        # A build folder that git does not ignore may be somebody's own, and so may any `tmp`.
        repository = name not in self._list("scratch_names") and self._repository(top_of(os.path.dirname(folder)))
        try:
            return REBUILT if repository and repository.ignores(folder) else SCRATCH
        except Unknown:
            return SCRATCH

    def _project_of(self, path: str) -> str:
        return self._workspace if is_below(path, self._workspace) else top_of(os.path.dirname(path))

    def _repository(self, top: str) -> Repository | None:
        if top not in self._repositories:
            try:
                found = Repository(top, self._deadline) if top else None
            except (Unknown, OSError):
                found = None
            self._repositories[top] = found if found and found.top == top else None
        return self._repositories[top]

    def _list(self, name: str) -> tuple[str, ...]:
        return self._lists.get(name, ())


class Finder:
    """Finds the files that deletions and writes reach, during one look. A search does not enter `skipped` folders."""

    def __init__(self, skipped: Sequence[str], deadline: float) -> None:
        self._skipped, self._deadline = skipped, deadline
        self._real_folders: dict[str, str] = {}

    def deleted_by(self, path: str, options: Sequence[str]) -> list[str]:
        """What is there for a deletion to take."""
        real = [self._with_real_folder(each) for each in self._meant(path, options) if os.path.lexists(each)]
        return real if "recursive" in options else [each for each in real if not is_folder(each)]

    def overwritten_by(self, path: str, sources: Sequence[str], options: Sequence[str]) -> list[str]:
        """The files that are there for a write to replace, or for a copy of the `sources` to land on."""
        if not ("pattern" in options or _may_exist(path)):
            return []
        origins = [found for source in sources for found in _matches(source, (), (), self._deadline)]
        if origins and os.path.isdir(path):
            pairs = [(origin, os.path.join(path, os.path.basename(origin))) for origin in origins]
            pairs += [(origin, path) for origin in origins if os.path.isdir(origin)]  # As `cp -r a/. b` copies.
        else:
            by_name = {os.path.basename(origin): origin for origin in origins}
            only = origins[0] if len(origins) == 1 else ""
            pairs = [(by_name.get(os.path.basename(target), only), target) for target in self._meant(path, options)]
            if origins and "pattern" in options:  # `cp a/* b` is named as a write to `b/*`.
                pairs = [pair for pair in pairs if os.path.basename(pair[1]) in by_name or pair[1] == path]
        replaced = []
        for origin, target in pairs:  # Grows as folders are compared.
            if time.monotonic() > self._deadline:
                raise Unknown("the look took too long")
            if not _may_exist(target):
                continue
            if os.path.isdir(target) and os.path.isdir(origin):
                pairs += [(entry.path, os.path.join(target, entry.name)) for entry in entries_in(origin)]
            elif not (origin and _same_content(origin, target)):
                replaced.append(self._with_real_folder(target))
                if ".." in target or os.path.islink(target):  # A write goes through a link, and a move replaces it.
                    replaced.append(os.path.realpath(target))
        return [each for each in dict.fromkeys(replaced) if os.path.lexists(each) and not is_folder(each)]

    def _meant(self, path: str, options: Sequence[str]) -> list[str]:
        return _matches(path, options, self._skipped, self._deadline) if "pattern" in options else [path]

    def _with_real_folder(self, path: str) -> str:
        folder, name = os.path.split(os.path.normpath(path))
        if folder not in self._real_folders:
            self._real_folders[folder] = os.path.realpath(folder)
        return os.path.join(self._real_folders[folder], name)


def _may_exist(path: str) -> bool:
    return ".." in path or os.path.lexists(path)  # With `..`, its real path may be there.


def _same_content(one: str, other: str) -> bool:
    import filecmp

    if not (os.path.isfile(one) and os.path.isfile(other)):
        return False
    if os.path.getsize(one) > MAX_COMPARED_BYTES:
        return len({(status.st_size, int(status.st_mtime)) for status in map(os.stat, (one, other))}) == 1
    return filecmp.cmp(one, other, shallow=False)


def _matches(pattern: str, options: Sequence[str], skipped: Sequence[str], deadline: float) -> list[str]:
    """A name such as `[id]` may be meant as it is or as a pattern, so both count."""
    root, *parts = pattern.split("/")
    found, searching = [root + os.sep], "search" in options
    if not searching and set(pattern).isdisjoint("*?[("):
        path = found[0] + os.sep.join(parts)
        return [path] if not parts or os.path.lexists(path) else []
    import fnmatch
    import re

    if re.search(r"\[\[:|[?*+@!]\(", pattern) and not os.path.lexists(pattern):
        raise Unknown("the pattern has a form that is not read here")
    if "whole-path" in options and "/**/" in pattern:  # As in `find -path`, where `*` crosses folders.
        start, _, end = pattern.partition("/**/")
        is_meant = re.compile(fnmatch.translate("*/" + end), re.I).match
        everything = _matches(start + "/**/*", ["search"], skipped, deadline)
        return [path for path in everything if is_meant(path.replace(os.sep, "/"))]
    for part in parts:
        literal = [os.path.join(folder, part) for folder in found]
        if part == "**":
            for folder in found:  # Grows.
                if time.monotonic() > deadline:
                    raise Unknown("the look took too long")
                below = [entry for entry in entries_in(folder) if entry.is_dir(follow_symlinks=False)]
                found += [entry.path for entry in below if entry.name != ".git" and entry.name.lower() not in skipped]
        elif re.search(r"[*?\[]", part) or (searching and part == parts[-1]):
            fits = re.compile(fnmatch.translate(part.replace("[^", "[!")), re.I if searching else 0).match
            hidden = searching or "hidden" in options or part.startswith(".")
            entries = [entry for folder in found for entry in entries_in(folder)]
            found = [entry.path for entry in entries if fits(entry.name) and (hidden or entry.name[0] != ".")]
            found = list(dict.fromkeys(found + [path for path in literal if os.path.lexists(path)]))
        else:
            found = [path for path in literal if os.path.lexists(path)]
    return found


def entries_in(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def everything_in(path: str) -> Iterator[str]:
    """The path itself, or each file, link and empty folder below it."""
    entries = entries_in(path) if is_folder(path) else []
    if not entries:
        yield path
    for entry in entries:
        yield from everything_in(entry.path)


def obstacle_at(path: str) -> str:
    """What has to go before a file can be put at `path`: that path, a file or link in a folder's place, or nothing."""
    for folder in reversed(list(folders_above(path))):
        if not is_folder(folder):
            return folder if os.path.lexists(folder) else ""
    return path if os.path.lexists(path) else ""


def folders_above(path: str) -> Iterator[str]:
    while os.path.dirname(path) != path:
        path = os.path.dirname(path)
        yield path


def is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def is_below(path: str, folder: str) -> bool:
    return path.startswith(os.path.join(folder, ""))


def short_name(path: str, workspace: str) -> str:
    return path.replace(os.path.join(workspace, ""), "", 1) if os.path.dirname(workspace) != workspace else path
