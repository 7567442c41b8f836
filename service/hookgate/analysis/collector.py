"""The state that one call's analysis shares: the effects so far, and what is known of the files that it has made."""

from bisect import bisect_left, insort
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from hookgate.analysis.disk import Disk
from hookgate.analysis.paths import Zones
from hookgate.analysis.unknowns import DataOrigin, Unknowns
from hookgate.analysis.work import Work
from hookgate.catalogue import NOTHING_ADDED, Catalogue
from hookgate.model.effects import Effects, FileAccess, Flow, FlowSink, NetworkAccess


class Runners(NamedTuple):
    """The analysers. They call each other through a scope, their last argument, so that none imports another."""

    program: Callable[[list[str], Any], str]
    code: Callable[[str, str, Any], str]
    script: Callable[[str, str, Any], str]
    added: Catalogue = NOTHING_ADDED
    """A team's own entries."""


class Collector:
    def __init__(
        self,
        zones: Zones,
        runners: Runners,
        work: Work,
        remembered: Mapping[str, Sequence[Effects]],
        scripts: Mapping[str, str],
        links: dict[str, str],
        disk: Disk | None = None,
    ) -> None:
        self.disk = disk or Disk()
        self.zones = zones
        self.runners = runners
        self.spend, self.once, self.deadline = work.spend, work.once, work.deadline
        self.remembered = remembered
        self.scripts = scripts
        self.links = links
        self.effects = Effects()
        self.unknowns = Unknowns()
        # Each version that this call has written to a file: a write may fail or be skipped, so none replaces another.
        self.contents: dict[str, list[str]] = {}
        self._sorted_names: list[str] = []
        # Where the data in all of a file's versions came from.
        self.held: dict[str, dict[DataOrigin, None]] = {}
        self._held_parts: dict[str, set[str]] = {}
        # What it has left in a folder, under names that it does not tell.
        self.unpacked: dict[str, str] = {}
        # What each `/dev/fd/N` of a process substitution holds.
        self.streams: dict[str, str] = {}
        # The code of each `FILE#TASK` that has been looked up.
        self.tasks: dict[str, list[str]] = {}
        # The body and the login of each request, by its index in the effects.
        self.sent: dict[int, tuple[str, str]] = {}
        self.named_pipes: set[str] = set()
        self.folders: set[str] = set()
        # Shell functions that child shells inherit, and whether the shell lives on to run its functions later.
        self.exported_functions: dict[str, tuple[Any, ...]] = {}
        self.shell_persists = False
        # The syntax of each shell text that has been read.
        self.shell_scripts: dict[str, Any] = {}
        # The variables of the last command that had any, and the same as a policy sees them. Neither is changed.
        self.last_env: tuple[object, dict[str, str]] = (None, {})
        self.git_settings: dict[str, str] = {}
        # The effects of redirects, which are opened before the command that they belong to is recorded.
        self.unclaimed: list[FileAccess | NetworkAccess] = []
        # The remembered scripts that this call has given a new name.
        self.copied: dict[str, Sequence[Effects]] = {}
        # Text that a decoder produced, with the decoder's name.
        self.decoded: dict[str, str] = {}
        # The scripts that are running now, so that one which runs itself ends.
        self.running: set[str] = set()
        self._flows: set[tuple[DataOrigin, FlowSink, str, bool]] = set()
        # The unknown parts whose data has reached each sink.
        self._arrived: dict[tuple[FlowSink, str, bool], set[str]] = {}
        # How often code has been gone through again for another value, and the function calls made since that ran out.
        self.repeats = 0
        self.sketched: set[str] = set()
        self.tried: set[tuple[str, str]] = set()

    def written_from(self, prefix: str) -> list[str]:
        """The names in `contents` that start with `prefix`."""
        names = self._sorted_names
        for name in islice(reversed(self.contents), len(self.contents) - len(names)):
            insort(names, name)
        first = end = bisect_left(names, prefix)
        while end < len(names) and names[end].startswith(prefix):
            end += 1
        self.spend(8 * (end - first))
        return names[first:end]

    def flow(self, source: DataOrigin, sink: FlowSink, target: str, command: int, credential: bool = False) -> None:
        key = (source, sink, target, credential)
        if key not in self._flows:
            self.spend()
            self._flows.add(key)
            flow = Flow(source.kind, source.origin, sink, target, credential, source.file, source.command, command)
            flow.picks += source.picks
            self.effects.flows.append(flow)

    def flow_from(self, data: str, sink: FlowSink, target: str, command: int, credential: bool = False) -> None:
        """Record the sources of those parts of `data` that are new to this sink."""
        if not data.isascii():
            for source in self.unknowns.gathered(data, self._arrived.setdefault((sink, target, credential), set())):
                self.flow(source, sink, target, command, credential)

    def hold(self, path: str, data: str) -> None:
        """Note the sources of what a file gains. Two paths with unknown parts stay apart, though spelled alike."""
        if not data.isascii() and (sources := self.unknowns.gathered(data, self._held_parts.setdefault(path, set()))):
            self.held.setdefault(path, {}).update(dict.fromkeys(sources))

    def show(self, output: str) -> None:
        """Note that the agent sees `output`."""
        for source in self.unknowns.sources((output,)):
            if source.kind == "command":
                self.effects.commands[source.command].prints = True
            elif source.kind != "decoded":
                self.flow(source, "output", "", source.command)
