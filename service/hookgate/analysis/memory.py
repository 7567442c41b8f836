"""What the scripts that a call writes would do, for the session to remember until they are run."""

from collections.abc import Callable, Sequence
from posixpath import basename

import msgspec
from msgspec.structs import replace

from hookgate.analysis.collector import Collector
from hookgate.analysis.replay import ARGUMENTS, RUN_FOLDER, append_effects
from hookgate.analysis.scope import Scope
from hookgate.analysis.scripts import script_language
from hookgate.analysis.tasks import holds_tasks, tasks_in
from hookgate.analysis.unknowns import UNKNOWN_PART, DataOrigin, has_text, is_known
from hookgate.analysis.versions import NOT_READ, READ_AS_SHELL, added_by, size_of, without_repeats
from hookgate.analysis.work import Work
from hookgate.model.effects import Effects, NetworkAccess, Opaque
from hookgate.model.errors import TooDeep, TooLarge
from hookgate.model.patterns import lazy_regex

# Writing a file must not fail because it is long, so past this it is remembered as unread.
_LONGEST_READ = 128 * 1024
_NOTHING = Effects()
# Any file can be handed to a shell. A short one is read as shell if its name is one of those that shells are handed.
# Of any other, the session remembers only that it was written.
_SOURCED = lazy_regex(r"(?i)(?:^|/)(?:\.?[^./]+|\.env\.[^/]+|[^/]*\.(?:env|conf|cfg|rc|profile|run|in))$")
_PLAIN = lazy_regex(r"(?i)\.(?:txt|tmp|bin|dat|bak|new|out|log)$")
_LONGEST_SOURCED, _LONGEST_PLAIN = 16 * 1024, 512
# Past this many effects in all of a script's versions, replaying them would make every run of it slow.
_MAX_REMEMBERED = 4000
_TOO_MANY_VERSIONS = Effects(opaque=[Opaque("unread", "The script has been rewritten too often. Use a new name.")])


class _Scripts:
    """The effects of each script, and for those that are read, the state of that reading."""

    def __init__(self, writer: Collector) -> None:
        self.found: dict[str, Effects] = {}
        self._readers: dict[str, Collector] = {}
        self._writer, self._work = writer, Work(writer.deadline)

    def effects_of(self, name: str) -> Effects:
        if name not in self.found:
            self._writer.spend()
            self.found[name] = Effects()
        return self.found[name]

    def reader_of(self, name: str) -> Collector:
        if not (reader := self._readers.get(name)):
            reader = self._readers[name] = Collector(self._writer.zones, self._writer.runners, self._work, {}, {}, {})
        reader.effects = self.effects_of(name)
        return reader


def written_scripts(collector: Collector) -> dict[str, Effects]:
    scripts = _Scripts(collector)
    found = scripts.found
    first_paths: dict[tuple[str, ...], str] = {}
    for path, versions in collector.contents.items():
        if not is_known(path):
            continue
        # A host's relative path has two readings, so one text is often written to both.
        first = first_paths.setdefault(tuple(versions), path)
        is_twin = first != path and first in found and first.endswith(path) and not collector.copied
        if is_twin and (moved := _moved(found[first], first, path, versions)):
            collector.spend()
            found[path] = moved
            continue
        for body in dict.fromkeys(versions):
            if not has_text(body):
                # A download can be run whatever its name.
                if collector.unknowns.hosts(body):
                    _read("shell", body, Scope(scripts.reader_of(path), RUN_FOLDER), collector)
            elif holds_tasks(path):
                _read_tasks(path, body, scripts.reader_of, collector)
            elif (language := script_language(path, body)) or _may_be_sourced(path, body):
                scope = Scope(scripts.reader_of(path), RUN_FOLDER, argv=[path, *ARGUMENTS])
                _read(language or "shell", body, scope, collector)
                if not language:
                    found[path].opaque.append(READ_AS_SHELL)
            elif not path.startswith("/dev/"):
                scripts.effects_of(path).opaque += map(replace, NOT_READ.opaque)
        for effects in collector.copied.get(path, ()):
            append_effects(scripts.effects_of(path), effects)
        if path in found:
            found[path] = without_repeats(found[path])
    return {
        name: new
        for name, effects in found.items()
        if effects != _NOTHING and (new := _new_in(effects, collector.remembered.get(name, ()))) != _NOTHING
    }


def written_texts(collector: Collector) -> dict[str, str]:
    """The scripts whose whole text the call shows, or adds to."""
    appended = {file.path for file in collector.effects.files if file.append}
    texts = {}
    for path, versions in collector.contents.items():
        before = collector.disk.earlier_texts(path)[:1] if path in appended else [""]
        if not before or path in collector.disk.patched:
            continue
        text = before[0] + versions[-1]
        is_script = 0 < len(text) <= _LONGEST_READ and (script_language(path, text) or holds_tasks(path))
        if is_script and is_known(path) and is_known(text):
            texts[path] = text
    return texts


def _moved(effects: Effects, old: str, new: str, versions: list[str]) -> Effects | None:
    """The effects of the same script at another path. None if they may depend on the folders above it."""
    top = "/".join(old.split("/")[:2])
    before, after, mark = (msgspec.json.encode(name)[1:-1] for name in (old, new, top.lower()))
    pieces = msgspec.json.encode(effects).split(before)
    if new.startswith("/dev/") or any(top in body for body in versions) or any(mark in each.lower() for each in pieces):
        return None
    return msgspec.json.decode(after.join(pieces), type=Effects)


def _new_in(effects: Effects, earlier: Sequence[Effects]) -> Effects:
    if not earlier:
        return effects
    added = added_by(effects, earlier)
    is_too_much = added != _NOTHING and sum(map(size_of, [added, *earlier])) > _MAX_REMEMBERED
    return _TOO_MANY_VERSIONS if is_too_much else added


def _read_tasks(path: str, body: str, reader_of: Callable[[str], Collector], writer: Collector) -> None:
    env = {"MAKEFILE_LIST": basename(path)} if path.endswith(".mk") else {}
    for name, code in tasks_in(path, body).items():
        reader = reader_of(f"{path}#{name}")
        # A task finds the others that it runs in the same file.
        reader.contents[f"{RUN_FOLDER}/{basename(path)}"] = [writer.unknowns.spell(body)]
        _read("shell", code, Scope(reader, RUN_FOLDER, env, argv=[name]), writer)


def _may_be_sourced(path: str, body: str) -> bool:
    if len(body) > _LONGEST_SOURCED:
        return False
    return bool(_SOURCED.search(path) or (len(body) <= _LONGEST_PLAIN and _PLAIN.search(path)))


def _read(language: str, body: str, scope: Scope, writer: Collector) -> None:
    if len(body) > _LONGEST_READ:
        scope.opaque("unread", "The script was too long to read when it was written.", scope.argv[0])
        return
    if not body.isascii():
        body = UNKNOWN_PART.sub(lambda mark: _carried_over(mark[0], writer, scope.collector), body)
    try:
        scope.collector.show(scope.collector.runners.code(language, body, scope))
    except (TooDeep, TooLarge):
        scope.opaque("unread", "The script was too involved to follow when it was written.", scope.argv[0])
    _note_downloads(scope.collector.effects, writer)


def _carried_over(mark: str, writer: Collector, reader: Collector) -> str:
    """The writer's unknown parts point into its own effects, so only their names and their hosts carry over."""
    sources = writer.unknowns.sources((mark,))
    writer.spend(len(sources))
    picked_out = any(source.kind == "command" or source.parsed for source in sources)
    hosts = [DataOrigin("network", host, parsed=picked_out) for host in sorted(writer.unknowns.hosts(mark))]
    return reader.unknowns.add(writer.unknowns.spell(mark), tuple(hosts))


def _note_downloads(effects: Effects, writer: Collector) -> None:
    """Keep the addresses that the script's code came from: a rule may trust a host only over HTTPS."""
    if hosts := {flow.origin for flow in effects.flows if flow.source == "network" and flow.origin_command < 0}:
        writer.spend(8 * len(writer.effects.network))
        downloaded = hosts - {access.host for access in effects.network}
        for flow in effects.flows:
            flow.earlier |= flow.source == "network" and flow.origin in downloaded
        addresses = {(a.host, a.url.partition("?")[0], a.port) for a in writer.effects.network if a.host in hosts}
        effects.network += [NetworkAccess(*address, "GET") for address in sorted(addresses)]
