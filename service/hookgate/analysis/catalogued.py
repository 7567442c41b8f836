"""What the catalogue says of the settings files that a call writes, and of the requests that it makes."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from hookgate.analysis.collector import Collector
from hookgate.analysis.scope import Scope
from hookgate.analysis.unknowns import is_known
from hookgate.catalogue import builtin
from hookgate.catalogue.conditions import Words
from hookgate.model.effects import FileAccess
from hookgate.model.patterns import lazy_regex

_ASSIGNMENT = lazy_regex(r"[ \t]*+([^\s=]++)(?:[ \t]*+=|[ \t])[ \t]*+[\[\"']*+([^\s\"']*+)")
_HEADING = lazy_regex(r"[ \t]*+\[++([\w.-]{1,80}+)\]")
_STRING = lazy_regex(r'"(?>[^"\\\n]|\\.)*+"|\w++')


def apply_settings_entries(collector: Collector) -> None:
    # The first write to a file tells how it is opened.
    written = {file.path: file for file in reversed(collector.effects.files) if file.op == "write"}
    for path, file in written.items():
        for behaviour in (*builtin().settings(path), *collector.runners.added.settings(path)):
            for action in behaviour.actions(_written(file, collector)):
                Scope(collector, "/").act(replace(action, context=action.context | {"file": path}))


def _written(file: FileAccess, collector: Collector) -> Words:
    """Each line that is written is an operand, spelled `NAME=VALUE`. The flags say how the file is changed."""
    content = "\n".join(collector.contents.get(file.path, ()))
    text, changes = collector.unknowns.spell(content), collector.disk.changes.get(file.path, [])
    effects = collector.effects
    collector.spend(len(text) + len(effects.files) + len(effects.commands) + sum(len(old) for old, _ in changes))
    is_read = any(other.path == file.path and other.op == "read" for other in effects.files)
    whole = is_known(content) and not (file.append or file.in_place or is_read)
    options = {
        "--replaced": [old for old, _ in changes],
        "--removed": [word for old, new in changes for word in _removed(old, new)],
        "--by": [command.text for command in effects.commands],
    }
    return Words(list(_settings(text)), ["--whole"] * whole, options, stdin=text)


def _settings(text: str) -> Iterator[str]:
    """Under a heading such as `[tool.uv]`, each is given a second time, as `tool.uv.NAME=VALUE`."""
    heading = ""
    for line in text.splitlines():
        if found := _HEADING.match(line):
            heading = found[1]
        elif found := _ASSIGNMENT.match(line):
            setting = f"{found[1].removesuffix(':')}={found[2]}"
            yield from (setting, f"{heading}.{setting}") if heading else (setting,)


def _removed(old: str, new: str) -> Iterator[str]:
    """The quoted strings and other words that an edit leaves fewer of."""
    return (Counter(_STRING.findall(old)) - Counter(_STRING.findall(new))).elements()


def apply_request_entries(collector: Collector) -> None:
    for index, access in enumerate(collector.effects.network):
        if access.command >= 0 and collector.effects.commands[access.command].rehearsal:
            continue
        # An address that is not known may still be held by a variable with a telling name.
        host = access.host or access.url
        for behaviour in (*builtin().requests(host), *collector.runners.added.requests(host)):
            body, login = map(collector.unknowns.spell, collector.sent.get(index, ("", "")))
            words = Words([access.url], options={"--method": [access.method]}, args=[login], stdin=body)
            for action in behaviour.actions(words):
                Scope(collector, "/", command=access.command).act(action)
