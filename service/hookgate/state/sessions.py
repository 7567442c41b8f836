"""A session's memory: a list that only grows, so that no event can loosen it."""

import os
import sys
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import timedelta
from typing import Literal

import msgspec
from msgspec import Struct

from hookgate.model.effects import Effects, Opaque
from hookgate.model.facts import EarlierWrites
from hookgate.model.policy_input import SessionFacts
from hookgate.state.store import Store, session_key

IDLE_LIFETIME = timedelta(days=30).total_seconds()
RENEW_SECONDS = timedelta(days=1).total_seconds()
MAX_SCRIPT_BYTES = 8 * 2**20
MAX_HOSTS = 1000
MAX_SECRETS = 100
MAX_PLACES = 100
CACHE_BYTES = 16 * 2**20
SESSION_OVERHEAD_BYTES = 1024
# An edit that the host refused leaves the file as an earlier text has it.
KEPT_TEXTS = 3
_NO_ROOM = msgspec.json.encode(Effects(opaque=[Opaque("unread", "The session's memory had no room for this script.")]))


class MemoryEntry(Struct, frozen=True, array_like=True):
    """One thing that a session has done: seen a secret, sent to a host, begun in a workspace, or written a file.

    `effects` holds a `script`'s effects, its `text`, a `link`'s target, or the name of a `place` that was chosen.
    `full` says that a write went unremembered.
    """

    kind: Literal["secret", "host", "workspace", "script", "text", "link", "place", "full"]
    name: str
    effects: bytes = b""


class Scripts(Mapping[str, list[Effects]]):
    """The effects of every version of each script, decoded only when the script is run.

    Paths are stored redacted, so `redact` must be applied to the path that is asked for too.
    """

    def __init__(self, versions: dict[str, tuple[bytes, ...]], redact: Callable[[str], str] = str) -> None:
        self.versions = versions
        self._redact = redact

    def __getitem__(self, path: str) -> list[Effects]:
        return [msgspec.json.decode(version, type=Effects) for version in self.versions[self._redact(path)]]

    def __contains__(self, path: object) -> bool:
        return isinstance(path, str) and self._redact(path) in self.versions

    def __iter__(self) -> Iterator[str]:
        return iter(self.versions)

    def __len__(self) -> int:
        return len(self.versions)


class Memory(Struct, frozen=True):
    """The first `length` entries of a session's list, folded together. `last` is the last of them."""

    key: str
    facts: SessionFacts
    scripts: Scripts = Scripts({})
    length: int = 0
    last: bytes = b""
    size: int = SESSION_OVERHEAD_BYTES
    renewed: float = 0
    workspace: str = ""
    earlier: EarlierWrites = EarlierWrites()

    @property
    def is_due_for_renewal(self) -> bool:
        return self.length > 0 and time.time() >= self.renewed + RENEW_SECONDS

    def is_new(self, entry: MemoryEntry) -> bool:
        if entry.kind == "script":
            return entry.effects not in self.scripts.versions.get(entry.name, ())
        if entry.kind == "text":
            return (entry.effects,) != self.earlier.texts.get(entry.name, ())[-1:]
        if entry.kind == "link":
            return entry.effects.decode() not in self.earlier.links.get(entry.name, ())
        if entry.kind == "place":
            chosen = self.earlier.places.get(entry.name, ())
            return entry.effects.decode() not in chosen and len(chosen) < MAX_PLACES
        if entry.kind in ("workspace", "full"):
            return not (self.workspace if entry.kind == "workspace" else self.earlier.is_incomplete)
        if entry.kind == "secret":
            return entry.name not in self.facts.secrets and len(self.facts.secrets) < MAX_SECRETS
        return not self.facts.tainted and entry.name not in self.facts.hosts and len(self.facts.hosts) < MAX_HOSTS

    def after(self, entries: list[bytes]) -> "Memory":
        secrets, hosts = dict.fromkeys(self.facts.secrets), dict.fromkeys(self.facts.hosts)
        versions = dict(self.scripts.versions)
        decoded = list(map(_decode_entry, entries))
        for kind, name, effects in map(msgspec.structs.astuple, decoded):
            if kind == "secret":
                secrets[name] = None
            elif kind == "script" and effects not in versions.get(name, ()):
                versions[name] = (*versions.get(name, ()), effects)
            # A host first used after a secret was read never becomes trusted: one GET would launder it.
            elif kind == "host" and not secrets:
                hosts[name] = None
        facts = SessionFacts(self.facts.id, bool(secrets), list(secrets), list(hosts))
        size = self.size + sum(map(len, entries))
        # Only the first counts, so that no event can move the workspace.
        workspace = self.workspace or next((entry.name for entry in decoded if entry.kind == "workspace"), "")
        length, earlier = self.length + len(entries), _with_writes(self.earlier, decoded)
        return Memory(self.key, facts, Scripts(versions), length, entries[-1], size, self.renewed, workspace, earlier)

    def fitted(self, entries: list[MemoryEntry]) -> list[MemoryEntry]:
        """As much of the writes as there is room for. A script with no room needs approval to run, where unseen."""
        size, kept = self.size, []
        for entry in entries:
            room = MAX_SCRIPT_BYTES - size - len(entry.name) - len(entry.effects)
            if entry.kind == "text" and room < MAX_SCRIPT_BYTES // 2:
                continue
            if entry.kind == "script" and room < MAX_SCRIPT_BYTES // 8:
                room += len(entry.effects) - len(_NO_ROOM)
                entry = MemoryEntry("script", entry.name, _NO_ROOM)
            if entry.kind in ("script", "link") and room < 0:
                entry = MemoryEntry("full", "")
            size += len(entry.name) + len(entry.effects)
            kept.append(entry)
        return list(filter(self.is_new, dict.fromkeys(kept)))


def _with_writes(earlier: EarlierWrites, entries: list[MemoryEntry]) -> EarlierWrites:
    texts, links, places = dict(earlier.texts), dict(earlier.links), dict(earlier.places)
    for entry in entries:
        if entry.kind == "text":
            texts[entry.name] = (*texts.get(entry.name, ()), entry.effects)[-KEPT_TEXTS:]
        elif entry.kind in ("link", "place"):
            named = links if entry.kind == "link" else places
            named[entry.name] = (*named.get(entry.name, ()), entry.effects.decode())
    is_incomplete = earlier.is_incomplete or any(entry.kind == "full" for entry in entries)
    return EarlierWrites(texts, links, places, is_incomplete)


_decode_entry = msgspec.msgpack.Decoder(MemoryEntry).decode


def _encoded(entry: MemoryEntry) -> bytes:
    """With random bytes that decoding skips, so that no list that was begun anew can pass for the one we have read."""
    return msgspec.msgpack.encode((*msgspec.structs.astuple(entry), os.urandom(8)))


class Sessions:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._cache: OrderedDict[tuple[str, str], Memory] = OrderedDict()
        self._cached_bytes = 0

    async def recall(self, tenant: str, session: str) -> Memory:
        known = self._cache.get((tenant, session))
        if known:
            # Reading our last entry again shows whether the list expired, was cleared or lost its end in a failover.
            entries = await self._store.tail(known.key, max(0, known.length - 1))
            if not known.length or entries[:1] == [known.last]:
                fresh = entries[1:] if known.length else entries
                return self._keep(tenant, known.after(fresh)) if fresh else known
        key, size = "session:" + session_key(tenant, session), SESSION_OVERHEAD_BYTES + sys.getsizeof(session)
        empty = Memory(key, SessionFacts(session), size=size)
        entries = await self._store.tail(empty.key, 0)
        return self._keep(tenant, empty.after(entries) if entries else empty)

    async def remember(self, tenant: str, memory: Memory, entries: Iterable[MemoryEntry]) -> None:
        """Commit what is new among `entries`, and keep a session that is in use from expiring."""
        news = memory.fitted([entry for entry in entries if memory.is_new(entry)])
        if not news and not memory.is_due_for_renewal:
            return
        now = time.time()
        await self._store.append(memory.key, [_encoded(entry) for entry in news], now + IDLE_LIFETIME)
        self._keep(tenant, msgspec.structs.replace(memory, renewed=now))

    async def count(self, name: str, tenant: str, session: str, window: float | None = None) -> int:
        """Count one more `name` for the session: in the present `window` of seconds, or in its whole life."""
        key, now = f"{name}:{session_key(tenant, session)}", time.time()
        if window is None:
            return await self._store.count(key, now + IDLE_LIFETIME)
        return await self._store.count(f"{key}:{now // window:.0f}", now + window)

    async def reset(self, name: str, tenant: str, session: str) -> None:
        await self._store.drop(f"{name}:{session_key(tenant, session)}")

    async def clear(self, tenant: str, session: str) -> None:
        await self.reset("session", tenant, session)

    def _keep(self, tenant: str, memory: Memory) -> Memory:
        previous = self._cache.pop((tenant, memory.facts.id), None)
        self._cache[tenant, memory.facts.id] = memory
        self._cached_bytes += memory.size - (previous.size if previous else 0)
        while self._cached_bytes > CACHE_BYTES:
            self._cached_bytes -= self._cache.popitem(last=False)[1].size
        return memory
