"""The way in: from a call to its effects."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msgspec import Struct

from hookgate.analysis import languages, memory, scripts
from hookgate.analysis.catalogued import apply_request_entries, apply_settings_entries
from hookgate.analysis.collector import Collector, Runners
from hookgate.analysis.disk import NOTHING_EARLIER, Disk
from hookgate.analysis.paths import Zones, resolve, zones_for
from hookgate.analysis.programs.dispatch import run_program
from hookgate.analysis.scope import Scope
from hookgate.analysis.tools import analyse_tool
from hookgate.analysis.unknowns import clean
from hookgate.analysis.work import Work
from hookgate.catalogue import NOTHING_ADDED, Catalogue
from hookgate.model.call import DEFAULT_CWD, DEFAULT_HOME, Call
from hookgate.model.effects import Effects
from hookgate.model.errors import TooDeep
from hookgate.model.facts import EarlierWrites
from hookgate.model.limits import MAX_NESTING, NO_DEADLINE

_RUNNERS = Runners(run_program, languages.run_code, scripts.run_script)
_UNPASSABLE = re.compile("[\0\ud800-\udfff]")


class Analysis(Struct):
    effects: Effects
    written_scripts: dict[str, Effects]
    """For each file that the call writes and that could be run later, what running it would do that is new."""
    zones: Zones
    disk: Disk
    written_texts: dict[str, str]
    """The whole text of those scripts, for a later edit to be applied to."""
    sent: dict[int, tuple[str, str]] = {}
    """The text of the body and of the login of each request, by its index in `effects.network`."""
    written: dict[str, list[str]] = {}
    """The texts that the call writes to each file."""


def analyse(
    call: Call,
    deadline: float = NO_DEADLINE,
    remembered: Mapping[str, Sequence[Effects]] = {},
    added: Catalogue = NOTHING_ADDED,
    earlier: EarlierWrites = NOTHING_EARLIER,
) -> Analysis:
    """Say what `call` would do.

    `remembered` holds the `written_scripts` of the session's earlier calls, and `added` a team's own entries.
    """
    links = {resolve(clean(name), "/"): resolve(clean(target), "/") for name, target in call.links.items()}
    zones, disk = _zones(call, links), _disk(call, earlier)
    runners = _RUNNERS if added is NOTHING_ADDED else _RUNNERS._replace(added=added)
    collector = Collector(zones, runners, Work(deadline), remembered, call.scripts, links, disk)
    try:
        for args in _readings(call.args):
            collector.show(analyse_tool(call.tool, call.host, args, Scope(collector, zones.cwd)))
        if collector.effects.files:
            apply_settings_entries(collector)
        if collector.effects.network:
            apply_request_entries(collector)
        written = memory.written_scripts(collector) if collector.contents else {}
        texts = memory.written_texts(collector) if collector.contents and call.phase == "pre" and not call.looks else {}
    except RecursionError:
        raise TooDeep("The call nests commands too deeply. Write it more plainly.") from None
    return Analysis(collector.effects, written, zones, disk, texts, collector.sent, collector.contents)


def _zones(call: Call, links: dict[str, str]) -> Zones:
    place = clean(call.cwd or DEFAULT_CWD), clean(call.home or DEFAULT_HOME), call.workspace and clean(call.workspace)
    zones = zones_for(*place)
    if not (links or call.facts):
        return zones
    # The workspace is the same one by its real name, and so is each of its repository's worktrees.
    others = [links[name] + zones.top[len(name) :] for name in links if f"{zones.top}/".startswith(f"{name}/")]
    answers = call.facts.answers if call.facts else ()
    others += [clean(name) for answer in answers if answer.question.kind == "worktrees" for name in answer.names]
    return Zones(*place, tuple(others))


def _disk(call: Call, earlier: EarlierWrites) -> Disk:
    if call.looks:  # What the shim sees is truer than what the session remembers.
        answers = call.facts.answers if call.facts else ()
        unread = {each.question.path: each.trouble for each in answers if each.question.kind == "script"}
        return Disk(EarlierWrites(places=earlier.places), unread)
    # An edit has been applied once, when it was asked about.
    return Disk(earlier if call.phase == "pre" else NOTHING_EARLIER)


def _readings(args: dict[str, Any]) -> list[dict[str, Any]]:
    """The arguments as any host might take them: one drops a NUL or a lone surrogate, another stops or breaks there."""
    for value in args.values():
        if not (type(value) in (int, bool) or (type(value) is str and value.isascii() and "\0" not in value)):
            break
    else:
        return [args]
    readings: list[dict[str, Any]] = []
    for reading in (_dropped, _cut, _spaced):
        if (rewritten := _rewrite(args, reading, 0)) not in readings:
            readings.append(rewritten)
        if rewritten == args:
            break
    return readings


def _dropped(text: str) -> str:
    return _UNPASSABLE.sub("", text)


def _cut(text: str) -> str:
    return text.partition("\0")[0]


def _spaced(text: str) -> str:
    return _UNPASSABLE.sub(" ", text)


def _rewrite(value: Any, reading: Callable[[str], str], depth: int) -> Any:
    if isinstance(value, str):
        return value if value.isascii() and "\0" not in value else clean(reading(value))
    if depth > MAX_NESTING:
        raise TooDeep(f"The call's arguments nest more than {MAX_NESTING} deep.")
    if isinstance(value, dict):
        return {_rewrite(key, _dropped, 0): _rewrite(item, reading, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_rewrite(item, reading, depth + 1) for item in value]
    return value
