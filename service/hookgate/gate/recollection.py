"""A session's scripts as one call sees them.

Most files that an agent writes are never run, so the reading of a new one is put off until a call asks about it.
"""

import zlib
from collections.abc import Callable, Iterator, Mapping

import msgspec
from msgspec.structs import replace

from hookgate.gate.scrubber import Scrubber
from hookgate.model.call import Call
from hookgate.model.effects import Effects
from hookgate.model.facts import EarlierWrites
from hookgate.redaction import Redactor
from hookgate.state.sessions import Memory, MemoryEntry, PutOff, Scripts

# A shorter script is quicker to read than to store.
SHORTEST_PUT_OFF = 1000

Stored = Mapping[str, tuple[bytes, ...]]
# What a text would do, from the call that wrote it, its path, and what is remembered of that path.
Reader = Callable[[Call, str, str, Scripts], Effects | None]


class Recollection:
    """`entries` is what the session has yet to be told: the scripts that were read at last, and those put off."""

    def __init__(self, memory: Memory, redactor: Redactor, redact_path: Callable[[str], str], read: Reader) -> None:
        self.entries: list[MemoryEntry] = []
        self._memory, self._redactor, self._read = memory, redactor, read
        self._room = memory.room_to_put_off
        self.scripts: Mapping[str, list[Effects]] = {}
        self.earlier: EarlierWrites = memory.earlier
        if memory.put_off:
            self.scripts = Scripts(_OnceRead(self, lambda memory: memory.scripts.versions), redact_path)
            self.earlier = replace(memory.earlier, texts=_OnceRead(self, lambda memory: memory.earlier.texts))
        elif memory.scripts:
            self.scripts = Scripts(memory.scripts.versions, redact_path)

    def puts_off(self, call: Call, path: str, text: str) -> bool:
        """Keep a script's first text in place of its effects, where it can be. The arguments must hold no secret."""
        memory = self._memory
        if len(text) < SHORTEST_PUT_OFF or path in memory.scripts.versions or path in memory.earlier.texts:
            return False
        script = PutOff(call.cwd, call.home, call.workspace, len(text), zlib.compress(text.encode()))
        entry = script.written_at(path)
        if entry in self.entries or path in memory.put_off:
            return entry in self.entries or memory.put_off[path] == (script,)
        kept = [path, call.cwd, call.home, call.workspace, "" if text in call.args.values() else text]
        if call.phase != "pre" or len(text) > self._room or any(self._redactor.text(each) != each for each in kept):
            return False
        self._room -= len(text)
        self.entries.append(entry)
        return True

    def with_read(self, path: str = "") -> Memory:
        """The memory, once whatever was put off at `path` has been read."""
        for script in self._memory.put_off.get(path, ()):
            writer = Call("", {}, cwd=script.cwd, home=script.home, workspace=script.workspace)
            effects = self._read(writer, path, zlib.decompress(script.packed_text).decode(), self._memory.scripts)
            entry = script.read_at(path, Scrubber(self._redactor).as_json(effects) if effects else b"")
            self.entries.append(entry)
            self._memory = self._memory.after([msgspec.msgpack.encode(entry)])
        return self._memory


class _OnceRead(Stored):
    """A part of the memory. It lists the scripts that are put off too, though some will turn out to do nothing."""

    def __init__(self, recollection: Recollection, part: Callable[[Memory], Stored]) -> None:
        self._memory, self._part = recollection.with_read, part

    def __getitem__(self, path: str) -> tuple[bytes, ...]:
        return self._part(self._memory(path))[path]

    def __iter__(self) -> Iterator[str]:
        memory = self._memory()
        return iter({**self._part(memory), **memory.put_off})

    def __len__(self) -> int:
        memory = self._memory()
        return len(self._part(memory).keys() | memory.put_off.keys())
