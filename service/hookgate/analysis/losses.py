"""The steps of a call that may destroy work, each as the question that would tell."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from posixpath import dirname

from msgspec import Struct

from hookgate.analysis.git_losses import GIT_REVERTS, SWITCHES, git_questions, leaves_facts_true
from hookgate.analysis.paths import Zones, resolve
from hookgate.model.effects import Effects, FileAccess
from hookgate.model.facts import Question
from hookgate.model.patterns import lazy_regex

MAYBE, UNPACKED = "maybe", "unpacked"
_LISTS = ("generated_endings", "generated_names", "scratch_places")
_FILE_DATABASES = ("sqlite", "duckdb")
_UNSEEN = ("code", "script", "program", "unread")
# Outside the workspace any other program may mount or fill a folder, or reach one that the shim may not enter.
_PLAIN_PROGRAMS = frozenset({"rm", "rmdir", "cd", "ls", "echo", "test", "[", "true", "mkdir", "git"})
# Flags with which unpacking or mirroring spares some files, or puts them in other folders.
_SPARING = lazy_regex(r"--(?:exclude|include|filter|files-from|keep|skip|ignore|update|wildcards)|-[knux]$")
_FLATTENING = lazy_regex(r"--strip|-j$")
_BY_WHOLE_PATH = lazy_regex(r"(?<!-not )(?<!! )-i?(?:path|wholename) \S++(?! -prune)")
_WILDCARD = lazy_regex(r"[*?\[$]")


class Step(Struct, frozen=True):
    question: Question
    file: int = -1
    command: int = -1
    exact: bool = True


def destructive_steps(
    effects: Effects, zones: Zones, lists: Mapping[str, Sequence[str]], edits: Mapping[str, object]
) -> list[Step]:
    """`edits` has the old text that the call itself holds, by file."""
    steps = list(_git_steps(effects, zones))
    asking = {step.command for step in steps if SWITCHES not in step.question.options}
    changes = [(n, file) for n, file in enumerate(effects.files) if _replaces_content(file, effects, asking, edits)]
    if changes:
        steps += _FileSteps(effects, zones, lists, changes, bool(asking)).all()
    return [*steps, *_database_steps(effects)]


def _database_steps(effects: Effects) -> Iterator[Step]:
    """A database that is one file can be copied like any other."""
    for action in effects.actions:
        if action.verb == "destroy" and action.service in _FILE_DATABASES and action.command >= 0:
            command = effects.commands[action.command]
            if "database" in action.context and not command.remote:
                yield Step(Question("overwrite", resolve(action.context["database"], command.cwd), options=(MAYBE,)))


def _replaces_content(file: FileAccess, effects: Effects, asking: set[int], edits: Mapping[str, object]) -> bool:
    if file.op not in ("delete", "write") or file.remote or (file.append and not file.recursive):
        return False
    if file.command < 0:
        return not (file.in_place and edits.get(file.path))
    command = effects.commands[file.command]
    # git's own question covers the files that it names, but not one that its output is sent to.
    reverts = file.command in asking and "".join(command.operands[:1]) in GIT_REVERTS
    return not (reverts and file.path in {resolve(name, command.cwd) for name in command.operands[1:]})


def _git_steps(effects: Effects, zones: Zones) -> Iterator[Step]:
    first_change = cache(partial(_first_change, effects))
    for index, command in enumerate(effects.commands):
        if command.program == "git" and not command.remote:
            for question in git_questions(command, effects.commands):
                if not zones.is_temporary(question.path):
                    yield Step(question, -1, index, index <= first_change(question.kind))


def _first_change(effects: Effects, kind: str) -> int:
    """The facts are those from before the call, so they hold only up to the first command that may change them."""
    gits = ((index, command) for index, command in enumerate(effects.commands) if command.program == "git")
    changed = (file for file in effects.files if file.op in ("write", "delete"))
    changers = [
        *(opaque.command for opaque in effects.opaque if opaque.kind in _UNSEEN),
        *(index for index, command in gits if not leaves_facts_true(command, kind)),
        *(file.command for file in changed if file.moved or "/.git" in file.path),
    ]
    return min(changers, default=len(effects.commands))


class _FileSteps:
    def __init__(
        self,
        effects: Effects,
        zones: Zones,
        lists: Mapping[str, Sequence[str]],
        changes: list[tuple[int, FileAccess]],
        git_destroys: bool,
    ) -> None:
        self._effects, self._zones, self._changes = effects, zones, changes
        self._lists = {name: tuple(entry.lower() for entry in lists.get(name, ())) for name in _LISTS}
        self._origins: dict[str, set[str]] = {}
        for flow in effects.flows:
            if flow.source == flow.sink == "file":
                self._origins.setdefault(flow.target, set()).add(flow.origin)
        self._changed = {file.path for _, file in changes}
        self._read = {(file.path, file.command) for file in effects.files if file.op == "read"}
        self._moved = {file.path: n for n, file in changes if file.moved}
        self._moves_are_lost = bool(self._moved) and (git_destroys or self._hits_what_was_moved())
        self._is_plain = _first_change(effects, "delete") == len(effects.commands)
        self._only_deletes = all(command.program in _PLAIN_PROGRAMS for command in effects.commands)
        searches = " ".join(command.text for command in effects.commands if command.program == "find")
        self._finds_by_path, self._finds_empty = _BY_WHOLE_PATH.search(searches) is not None, " -empty" in searches
        self._shows_hidden = any(c.program in ("shopt", "setopt") or "GLOBIGNORE" in c.env for c in effects.commands)

    def all(self) -> Iterator[Step]:
        for index, file in self._changes:
            is_moved_away = self._moved.get(file.path, index + 1) <= index
            if (is_moved_away and not self._moves_are_lost) or self._is_free_to_go(file):
                continue
            if question := self._deletion(file) if file.op == "delete" else self._overwrite(file):
                exact = self._is_plain and not file.filtered and (file.zone == "workspace" or self._only_deletes)
                yield Step(question, index, file.command, exact)

    def _hits_what_was_moved(self) -> bool:
        """As in `mv notes.md build/ && rm -r build`."""
        movers = {file.command for _, file in self._changes if file.moved}
        landed: set[str] = set()
        holders: set[str] = set()
        for _, file in self._changes:
            place = _fixed_part(file.path)
            is_hit = place in holders or not landed.isdisjoint(_with_folders(place))
            if is_hit and not file.moved and (file.op == "delete" or file.path in landed):
                return True
            if file.op == "write" and file.command in movers:
                landed.add(place)
                holders.update(_with_folders(place))
        return False

    def _is_free_to_go(self, file: FileAccess) -> bool:
        lists, parts = self._lists, (file.within or file.path).lower().split("/")
        if file.zone == "device" or self._zones.is_temporary(file.path) or file.path.startswith(("/proc/", "/sys/")):
            return True
        if parts[-1].endswith(lists["generated_endings"]) or not set(parts).isdisjoint(lists["generated_names"]):
            return True
        place = f"~/{file.within}/" if file.zone == "home" else f"{file.path}/"
        return file.zone != "workspace" and place.lower().startswith(lists["scratch_places"])

    def _deletion(self, file: FileAccess) -> Question | None:
        if file.partial:  # It could be anything below the part that is known.
            folder = self._zones.top if file.zone == "unknown" else _fixed_part(file.path)
            is_ours = self._zones.locate(folder)[0] == "workspace"
            return Question("delete", folder, options=("recursive", MAYBE)) if is_ours else None
        options = {
            "recursive": file.recursive,
            "pattern": file.glob,
            "search": file.filtered,
            "hidden": self._shows_hidden,
            "whole-path": file.filtered and self._finds_by_path,
        }
        # A search by age or size, or by content, may take any of the files that it passes.
        takes_any = file.filtered and file.path.endswith("/**/*")
        is_sparse = self._finds_empty or file.path == f"{self._zones.top}/**/*"
        options |= {MAYBE: file.zone == "system" or (takes_any and is_sparse), "partly": takes_any}
        return Question("delete", file.path, options=_chosen(options))

    def _overwrite(self, file: FileAccess) -> Question | None:
        if file.partial:
            return None
        if file.recursive:
            return self._unpacking(file)
        is_read = file.path in self._origins.get(file.path, ()) or (file.path, file.command) in self._read
        is_edit = file.in_place or is_read
        options = {"pattern": file.glob, "search": file.filtered, "partly": is_edit}
        options[MAYBE] = file.zone == "system" or (is_edit and file.filtered and file.path.endswith("/*"))
        options |= {"move": file.copy_of in self._moved, "whole-path": file.filtered and self._finds_by_path}
        return Question("overwrite", file.path, (file.copy_of,) if file.copy_of else (), _chosen(options))

    def _unpacking(self, file: FileAccess) -> Question | None:
        """An archive or a mirror is unpacked there, under names that the call does not show."""
        command = self._effects.commands[file.command] if file.command >= 0 else None
        if file.zone == "system" or (command and command.program == "git"):
            return None
        flags, sources = command.flags if command else [], tuple(self._origins.get(file.path, ()))
        # One that the call has just made or fetched is not there to be listed.
        is_listed = len(sources) == 1 and sources[0] not in self._changed and (sources[0], file.command) in self._read
        flattens = any(map(_FLATTENING.match, flags))
        options = dict.fromkeys(("recursive", MAYBE), file.zone == "workspace")
        options |= {UNPACKED: is_listed, "flattens": flattens, "partly": flattens or any(map(_SPARING.match, flags))}
        is_asked = is_listed or options[MAYBE]
        return Question("overwrite", file.path, sources if is_listed else (), _chosen(options)) if is_asked else None


def _chosen(options: dict[str, bool]) -> tuple[str, ...]:
    return tuple(name for name, chosen in options.items() if chosen)


def _fixed_part(path: str) -> str:
    """The folder before the first wildcard or unknown part, or else the path."""
    head, *rest = _WILDCARD.split(path, 1)
    return dirname(head) if rest else head


def _with_folders(path: str) -> Iterator[str]:
    while path.strip("/"):
        yield path
        path = dirname(path)
