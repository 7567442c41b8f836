"""Where each action lands, by its own words, by what the call ran before it, or by the shim's answer."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from functools import cached_property
from math import inf

from msgspec.structs import replace

from hookgate.analysis.paths import is_absolute, resolve
from hookgate.catalogue.places import BY_AREA, BY_SERVICE, KEY_BY_VARIABLE, SWITCHED_BY_PROGRAM, Place, variable_lookups
from hookgate.model.effects import Action, Command, Effects
from hookgate.model.facts import Answer, Question
from hookgate.model.patterns import lazy_regex

_AS_ANOTHER_USER = frozenset({"sudo", "doas", "su", "runuser"})
_VARIABLE = lazy_regex(r"\$\{?(\w+)\}?")
_ADDRESS_VARIABLE = lazy_regex(r"\$\{?(\w*(?:URL|URI|DSN))\b")
_GIT_MOVES = frozenset({"checkout", "switch"})


class Course:
    """What a call's commands switch to as it goes. Each kind of switch is looked for once, however many actions ask."""

    def __init__(self, effects: Effects) -> None:
        self.effects = effects
        self._switches: dict[re.Pattern[str], list[tuple[int, str]]] = {}
        self._first_writes: dict[str, float] = {}

    def chosen_before(self, place: Place, action: Action) -> str | None:
        """Empty where the call changes the place to one that it does not name."""
        if (pattern := place.switched_by) is None:
            return None
        if pattern not in self._switches:
            matches = enumerate(pattern.search(command.text) for command in self.effects.commands)
            self._switches[pattern] = [(index, found[found.lastindex or 0]) for index, found in matches if found]
        if earlier := bisect_left(self._switches[pattern], (action.command,)):
            return self._switches[pattern][earlier - 1][1]
        if not place.file_key:
            return None
        named = action.context.get(place.file_key, "kube").rpartition("/")[2]
        if named not in self._first_writes:
            writers = (file.command for file in self.effects.files if file.op == "write" and named in file.path)
            self._first_writes[named] = min(writers, default=inf)
        return "" if self._first_writes[named] < action.command else None

    @cached_property
    def checkouts(self) -> list[tuple[int, str]]:
        """Each command that moves to another branch, with that branch's name as far as it is given."""
        moves = []
        for index, git in enumerate(self.effects.commands):
            if git.program == "git" and git.operands[:1] and git.operands[0] in _GIT_MOVES and git.separator < 0:
                created = [name for flag in ("-b", "-B", "--create") for name in git.options.get(flag, ())]
                moves.append((index, next(iter(created or git.operands[1:2]), "")))
        return moves


def landed(
    action: Action, course: Course, answers: Mapping[Question, Answer], wants_remote: bool
) -> tuple[Action, Question | None]:
    """The action with its context filled in as far as that is known, and the question that would tell more."""
    if action.command < 0 or action.verb == "read":
        return action, None
    command = course.effects.commands[action.command]
    if action.service == "git":
        return _pushed(action, command, course, answers, wants_remote) if "remote" in action.tags else (action, None)
    place = place_of(action)
    if place and (variable := _named_by_variable(place, action, command)):
        action = _with(action, place.key, f"${variable}")
        question = Question("setting", command.cwd, variable_lookups(variable))
        return _with(action, place.key, "".join(answers[question].names[:1]) if question in answers else ""), question
    if place is None or not action.context.keys().isdisjoint((place.key, *place.settled_by)):
        return action, None
    if (chosen := course.chosen_before(place, action)) is not None:
        return _with(action, place.key, chosen), None
    if command.remote or not is_absolute(command.cwd) or not _AS_ANOTHER_USER.isdisjoint(command.wrappers):
        return action, None
    lookups = place.lookups
    if file := action.context.get(place.file_key):
        lookups = (f"{file}#{lookups[-1].partition('#')[2]}",)
    # What the call sets itself comes before what the shim sees.
    set_here = (command.env.get(lookup[1:]) for lookup in lookups if lookup[0] == "$")
    if value := next(filter(None, set_here), ""):
        return _with(action, place.key, _host(value)), None
    question = Question("setting", command.cwd, lookups)
    answer = answers.get(question)
    return _with(action, place.key, "".join(answer.names[:1]) if answer else ""), question


def place_of(action: Action) -> Place | None:
    return BY_SERVICE.get(action.service, BY_AREA.get(action.area))


def lasting_choices(effects: Effects) -> Iterator[tuple[str, str]]:
    """The places that a call leaves chosen, each under its key. One that lasts only in its shell is under `$KEY`."""
    for command in effects.commands:
        if command.program == "export" and not command.remote:
            for name, _, value in (operand.partition("=") for operand in command.operands):
                if value and name in KEY_BY_VARIABLE:
                    yield "$" + KEY_BY_VARIABLE[name], _host(value) if "://" in value else value
        for place in SWITCHED_BY_PROGRAM.get(command.program, ()):
            if not command.remote and place.switched_by and (found := place.switched_by.search(command.text)):
                yield place.key, found[found.lastindex or 0]


def _host(address: str) -> str:
    return address.rpartition("@")[2].split("://")[-1].partition("/")[0]


def _named_by_variable(place: Place, action: Action, command: Command) -> str:
    """As in `--context "$CLUSTER"`, or `psql "$DATABASE_URL"`."""
    if not command.partial or command.remote or not is_absolute(command.cwd):
        return ""
    if place.key in action.context:
        found = _VARIABLE.fullmatch(action.context[place.key])
    else:
        found = _ADDRESS_VARIABLE.search(command.text) if action.area == "database" else None
    return found[1] if found else ""


def _pushed(
    action: Action, command: Command, course: Course, answers: Mapping[Question, Answer], wants_remote: bool
) -> tuple[Action, Question | None]:
    if action.kind == "branch" and action.name:
        action = _with(action, "branch", action.name)
    if "refspec" in action.context or (action.name and not wants_remote):
        return action, None
    if command.program != "git" or command.remote:
        return action, None
    folder = command.cwd
    for step in command.options.get("-C", ()):
        folder = resolve(step, folder)
    question = Question("remote", folder, tuple(filter(None, [action.context.get("remote")])))
    answer = answers.get(question)
    if not answer or len(answer.names) != 3:
        return action, question if is_absolute(folder) else None
    branch, remote, address = answer.names
    if earlier := bisect_left(course.checkouts, (action.command,)):
        branch = course.checkouts[earlier - 1][1]
    if not action.name:
        action = _with(replace(action, name=branch), "branch", branch)
    return _with(_with(action, "remote", remote), "address", address), question


def _with(action: Action, key: str, value: str) -> Action:
    return replace(action, context={**action.context, key: value}) if value else action
