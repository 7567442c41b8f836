"""Answers the questions on what a call would destroy, and saves all of that in one copy."""

from __future__ import annotations

import os
import time
from itertools import islice

from hookgate.workspace.copies import Copy, NotSaved, TooMuch
from hookgate.workspace.file_stakes import (
    MAX_LOST,
    MAX_SPARE,
    FileStakes,
    Finder,
    Stake,
    entries_in,
    everything_in,
    is_below,
    short_name,
)
from hookgate.workspace.repository import Unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    Json = dict[str, Any]

MAX_SPARE_BYTES = 16 * 2**20
MAX_NAMES = 5
MAX_RECORDED_NAMES = 20
MAX_SNIFFED = 2000
_FAILURES = (Unknown, OSError, ValueError)


class Losses:
    def __init__(self, state: str, cwd: str, workspace: str) -> None:
        self._workspace = os.path.realpath(workspace)
        self._state = os.path.realpath(state)
        self.copy = Copy(state, {"workspace": self._workspace, "cwd": os.path.realpath(cwd)})
        self.copy.is_batched = True
        self._names: dict[str, None] = {}

    def answer(
        self, questions: list[Json], lists: Mapping[str, Sequence[str]], redirected: bool, deadline: float
    ) -> list[Json]:
        """`redirected` says that the agent's git works on another repository than the one that it stands in."""
        files = FileStakes(self._workspace, lists, deadline)
        # The copy has as long again as the look.
        self.copy.deadline = 2 * deadline - time.monotonic()
        finder = Finder(lists.get("generated_names", ()), deadline)
        aims = [_aim(question, finder, deadline) for question in questions]
        files.survey([path for targets, _ in aims for path in targets or ()])
        stakes = [_stake(question, *aim, files, redirected, deadline) for question, aim in zip(questions, aims)]
        answers = [self._answer(question, stake, files) for question, stake in zip(questions, stakes)]
        _add_converted([stake for stake in stakes if stake], files)
        for stake, answer in zip(stakes, answers):
            if stake and (stake.files or stake.scratch or not self.copy.is_empty):
                answer.update(self._save_spare(stake))
        self.copy.manifest["names"] = list(self._names)
        self.copy.sync()  # If this fails, so does the hook, and the call is denied.
        return answers

    def summary(self) -> Json | None:
        if self.copy.is_empty:
            return None
        names = self.copy.manifest["names"]
        return {
            "id": self.copy.id,
            "count": len(names),
            "size": self.copy.size,
            "names": _shown(names, MAX_RECORDED_NAMES),
        }

    def settle(self, record: str, may_run: bool) -> None:
        """Keep the copy under the name of its call's record, or drop it if the call will not run."""
        if self.copy.is_empty or not may_run:
            self.copy.discard()
            return
        self.copy.manifest["record"] = record
        self.copy.write()

    def _answer(self, question: Json, stake: Stake | None, files: FileStakes) -> Json:
        if stake is None or stake.is_guess or (stake.cut_short and not stake.files):
            return {"question": question}
        stake.files = sorted(set(stake.files))
        lost = [path for path in stake.files if f"{os.sep}.git{os.sep}" not in path]
        kinds = {path: files.precious(path) for path in lost[:MAX_SNIFFED]}
        kinds.update((path, files.precious(path, by_name=True)) for path in lost[MAX_SNIFFED:])
        lost.sort(key=lambda path: not kinds[path])
        names = [short_name(name, self._workspace) for name in stake.work + lost]
        trouble = ""
        try:
            self._save(stake, names)
        except (NotSaved, Unknown) as error:
            trouble = str(error)
        precious = stake.precious or (kinds[lost[0]] if lost else "")
        return {
            "question": question,
            "known": True,
            "count": len(names),
            "names": _shown(names, MAX_NAMES),
            "precious": "" if stake.is_incidental or "partly" in question.get("options", ()) else precious,
            "sweeping": stake.sweeping,
            "saved": bool(names) and not trouble,
            "trouble": _shown([trouble], 1)[0] if names else "",
        }

    def _save(self, stake: Stake, names: list[str]) -> None:
        if stake.cut_short:
            many = len(stake.files) > MAX_LOST
            raise NotSaved(
                f"it is more than the {MAX_LOST} files that a copy may hold" if many else "it is too much to list"
            )
        if any(path == self._state or is_below(self._state, path) for path in stake.targets):
            raise NotSaved("the call would delete the copies too")
        self.copy.add_files(stake.files, if_missing=stake.is_superset)
        for repository, objects, what in stake.history:
            self.copy.add_history(repository.top, repository.pack(objects), what)
        self._name(names or [what.get("branch") or what.get("stash", "") for _, _, what in stake.history])

    def _save_spare(self, stake: Stake) -> Json:
        """What costs little of the rest, so that an undo brings a folder back whole. Returns a guess's failure."""
        if not (stake.is_guess or stake.scratch or stake.spare):
            return {}
        guessed = _smallest(stake.files, MAX_LOST) if stake.is_guess else []
        spare = [] if stake.is_superset else _smallest(_committed(stake), MAX_SPARE)
        for paths in filter(None, (guessed, _smallest(stake.scratch, MAX_SPARE), spare)):
            names = [short_name(path, self._workspace) for path in paths]
            try:
                self.copy.add_files(paths, is_spare=True, if_missing=stake.is_superset)
            except NotSaved as error:
                if paths is guessed and not isinstance(error, TooMuch):
                    trouble = _shown([str(error)], 1)[0]
                    return {"known": True, "count": len(names), "names": _shown(names, MAX_NAMES), "trouble": trouble}
            else:
                self._name([] if paths is spare else names)
        return {}

    def _name(self, names: list[str]) -> None:
        self._names.update(dict.fromkeys(names))


def _committed(stake: Stake) -> list[str]:
    return [] if stake.is_guess or stake.spare[MAX_SPARE:] else stake.spare


def _add_converted(stakes: list[Stake], files: FileStakes) -> None:
    """No verdict rests on a file's line endings, but an undo should bring them back."""
    tracked = [stake.rewritten + _committed(stake) for stake in stakes]
    converted = files.converted(_smallest([path for paths in tracked for path in paths], MAX_SPARE))
    for stake, paths in zip(stakes, tracked):
        stake.scratch += converted.intersection(paths)


def _smallest(paths: list[str], most: int) -> list[str]:
    """As many as a spare copy holds. A source file is small, and what a program makes is large."""
    sizes = {}
    for path in paths[:MAX_LOST]:
        try:
            sizes[path] = os.lstat(path).st_size
        except OSError:
            continue
    chosen, total = [], 0
    for path in sorted(sizes, key=sizes.__getitem__):
        total += sizes[path]
        if total <= MAX_SPARE_BYTES:
            chosen.append(path)
    return sorted(sorted(chosen, key=lambda path: not sizes[path])[:most])


def _aim(question: Json, finder: Finder, deadline: float) -> tuple[list[str] | None, bool]:
    """The paths that a deletion or a write reaches, and whether that is only a guess."""
    path, names, options = question["path"], question.get("names", ()), question.get("options", ())
    is_guess = "maybe" in options
    # A drive's path under WSL, or a POSIX path on Windows, is not absent: it is spelled another way here.
    if not os.path.isabs(path) or (os.name == "nt" and not os.path.splitdrive(path)[0]):
        return None, is_guess
    try:
        if "unpacked" in options:
            return _unpacked_over(path, names[0], options, deadline), False
    except _FAILURES:
        pass
    try:
        if question["kind"] == "delete" or "recursive" in options:
            return finder.deleted_by(path, options), is_guess
        if question["kind"] == "overwrite" and "unpacked" not in options:
            return finder.overwritten_by(path, names, options), is_guess
    except _FAILURES:
        pass
    return None, is_guess


def _unpacked_over(folder: str, source: str, options: Sequence[str], deadline: float) -> list[str]:
    if not entries_in(folder):
        return []
    if os.path.isdir(source):
        return Finder((), deadline).overwritten_by(folder, [source], ())
    from hookgate.workspace.archives import replaced_by

    return replaced_by(source, folder, "flattens" in options, deadline)


def _stake(
    question: Json, targets: list[str] | None, is_guess: bool, files: FileStakes, redirected: bool, deadline: float
) -> Stake | None:
    try:
        if targets is not None:
            stake = _file_stake(question, targets, is_guess, files, deadline)
        else:
            from hookgate.workspace import git_stakes

            if redirected or question["kind"] not in git_stakes.KINDS:
                return None
            stake = git_stakes.at_stake(question, files, deadline)
    except _FAILURES:
        return None
    stake.is_guess |= is_guess
    return stake


def _file_stake(question: Json, targets: list[str], is_guess: bool, files: FileStakes, deadline: float) -> Stake:
    stake, options = Stake(), question.get("options", ())
    stake.targets = targets
    stake.is_superset = question["kind"] == "delete" and (is_guess or "search" in options)
    files.add(stake, targets, with_history=not is_guess)
    if targets and "move" in options:  # An undo puts the old file in the moved one's place.
        sources = Finder((), deadline).deleted_by(question["names"][0], ("pattern", "recursive"))
        stake.scratch += islice((path for source in sources for path in everything_in(source)), MAX_SPARE)
    return stake


def _shown(names: list[str], limit: int) -> list[str]:
    """A file's name need not be valid Unicode, and an event must be."""
    return [name.encode(errors="replace").decode() for name in names[:limit]]
