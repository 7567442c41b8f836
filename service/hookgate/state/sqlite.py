"""The state in one SQLite file, shared by every process on the machine."""

import asyncio
import sqlite3
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec
from filelock import FileLock

from hookgate.model.errors import StoreError
from hookgate.state.batches import Batches
from hookgate.state.migrations import STATE_VERSION, steps_after
from hookgate.state.stamps import ChangeStamps
from hookgate.state.store import CLOCK, NEVER, SWEEP_SECONDS, Store
from hookgate.storage.clock import SteadyClock
from hookgate.storage.folder import InUse

T = TypeVar("T")

FILE_NAME = "state.db"
LOOK_SECONDS = 0.05
CACHE_BYTES = 8 * 2**20
ANSWER_OVERHEAD_BYTES = 512
COPIES_AT_ONCE = 200

Write = tuple[Callable[[sqlite3.Connection], object], tuple[str, ...]]
"""A change, and the names under which what it changes may be cached."""


class SqliteStore:
    """Reads run on the event loop, because in WAL mode they wait for nobody. Writes share a thread and a sync."""

    def __init__(self, path: Path, timeout: float = 10) -> None:
        self._path = path
        with self._errors(), FileLock(path.with_suffix(".lock")):
            path.touch(mode=0o600)
            self._writer = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
            self._writer.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON")
            self._migrate()
            self._reader = sqlite3.connect(path, isolation_level=None, timeout=0.1, check_same_thread=False)
            self._stamps = ChangeStamps(path.with_suffix(".stamps"))
            self._files = InUse(path, path.with_suffix(".stamps"), Path(f"{path}-wal"))
        self._next_look = 0.0
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="state")
        self._writes = Batches(self._commit, timeout)
        self._cache: dict[tuple[str, object], tuple[bytes, list[Any]]] = {}
        self._cached_bytes = 0
        self._next_sweep = 0.0
        self._clock = SteadyClock.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._thread.shutdown()
        self._reader.close()
        self._writer.close()
        self._stamps.close()

    async def get(self, kind: str, *keys: str) -> list[bytes | None]:
        # Or a stop or a revocation in the file that replaced ours would not hold here.
        if time.monotonic() >= self._next_look:
            self._files.require()
            self._next_look = time.monotonic() + LOOK_SECONDS
        stamp = self._stamps.read(kind)
        cached = self._cache.get((kind, keys))
        if cached and cached[0] == stamp:
            return cached[1]
        if self._has_none(kind, stamp):
            return [None] * len(keys)
        query = f"SELECT key, value FROM documents WHERE kind = ? AND key IN ({','.join('?' * len(keys))})"
        found = dict(self._read(query, kind, *keys))
        return self._remember((kind, keys), stamp, [found.get(key) for key in keys])

    async def all(self, kind: str) -> list[bytes]:
        """This can be megabytes, so it has a thread, and a connection whose snapshot no other read shares."""

        def read() -> list[bytes]:
            with self._errors(), closing(sqlite3.connect(self._path)) as db:
                rows = db.execute("SELECT value FROM documents WHERE kind = ? AND expires > ?", (kind, time.time()))
                return [value for (value,) in rows]

        return await asyncio.to_thread(read)

    async def tail(self, key: str, start: int) -> list[bytes]:
        stamp = self._stamps.read(key)
        cached = self._cache.get((key, start))
        if cached and cached[0] == stamp:
            return cached[1]
        rows = self._read("SELECT value FROM entries WHERE key = ? AND position >= ? ORDER BY position", key, start)
        entries = [value for (value,) in rows]
        # Whoever follows a list asks next from the last entry that they have.
        self._remember((key, start + max(0, len(entries) - 1)), stamp, entries[-1:])
        return entries

    async def swap(self, kind: str, key: str, old: bytes | None, new: bytes | None, expires: float = NEVER) -> bool:
        def change(db: sqlite3.Connection) -> bool:
            row = db.execute("SELECT value FROM documents WHERE kind = ? AND key = ?", (kind, key)).fetchone()
            if (row[0] if row else None) != old:
                return False
            if new is None:
                db.execute("DELETE FROM documents WHERE kind = ? AND key = ?", (kind, key))
            else:
                db.execute("REPLACE INTO documents VALUES (?, ?, ?, ?)", (kind, key, new, expires))
            return True

        return await self._write(change, kind)

    async def append(self, key: str, entries: Sequence[bytes], expires: float) -> None:
        def change(db: sqlite3.Connection) -> None:
            [(length,)] = db.execute(
                "INSERT INTO lists VALUES (?, ?, ?) ON CONFLICT DO UPDATE"
                " SET length = length + excluded.length, expires = excluded.expires RETURNING length",
                (key, len(entries), self._clock.expiry(expires)),
            )
            numbered = enumerate(entries, length - len(entries))
            db.executemany("INSERT INTO entries VALUES (?, ?, ?)", [(key, *entry) for entry in numbered])

        await self._write(change, key)

    async def count(self, key: str, expires: float, amount: int = 1) -> int:
        def change(db: sqlite3.Connection) -> int:
            [(value,)] = db.execute(
                "INSERT INTO counters VALUES (?, ?, ?) ON CONFLICT DO UPDATE"
                " SET value = value + excluded.value, expires = excluded.expires RETURNING value",
                (key, amount, self._clock.expiry(expires)),
            )
            return int(value)

        return await self._write(change)

    async def drop(self, *keys: str) -> None:
        def change(db: sqlite3.Connection) -> None:
            for table in ("lists", "counters"):
                db.executemany(f"DELETE FROM {table} WHERE key = ?", [(key,) for key in keys])

        await self._write(change, *keys)

    async def copy_to(self, target: Store) -> None:
        """Copy what `target` lacks, so that a copy that was cut short can be run again."""

        async def copy_document(kind: str, key: str, value: bytes, expires: float) -> None:
            await target.swap(kind, key, None, value, expires)

        async def copy_list(key: str, expires: float) -> None:
            present = set(await target.tail(key, 0))
            await target.append(key, [entry for entry in await self.tail(key, 0) if entry not in present], expires)

        async def copy_counter(key: str, value: int, expires: float) -> None:
            await target.count(key, expires, max(0, value - await target.count(key, expires, 0)))

        copies: dict[str, Callable[..., Awaitable[None]]] = {
            "kind, key, value, expires FROM documents": copy_document,
            "key, expires FROM lists": copy_list,
            "key, value, expires FROM counters": copy_counter,
        }
        for selection, copy in copies.items():
            rows = self._read(f"SELECT {selection} WHERE expires > ?", time.time())
            for start in range(0, len(rows), COPIES_AT_ONCE):
                await asyncio.gather(*(copy(*row) for row in rows[start : start + COPIES_AT_ONCE]))

    def _migrate(self) -> None:
        """Under the file lock, so that of the processes that start at once, one does it."""
        if steps := steps_after(self._writer.execute("PRAGMA user_version").fetchone()[0]):
            with self._writer as db:
                db.execute("BEGIN IMMEDIATE")
                for step in steps:
                    step.sqlite(db)
                db.execute(f"PRAGMA user_version = {STATE_VERSION}")

    def _has_none(self, kind: str, stamp: bytes) -> bool:
        """Every new session asks for its holds, and usually there is none at all."""
        cached = self._cache.get((kind, None))
        if cached and cached[0] == stamp:
            return not cached[1]
        return not self._remember(
            (kind, None), stamp, self._read("SELECT 1 FROM documents WHERE kind = ? LIMIT 1", kind)
        )

    def _remember(self, question: tuple[str, object], stamp: bytes, answer: list[T]) -> list[T]:
        if self._cached_bytes >= CACHE_BYTES:
            self._cache, self._cached_bytes = {}, 0
        if ChangeStamps.is_settled(stamp):
            self._cache[question] = (stamp, answer)
            self._cached_bytes += ANSWER_OVERHEAD_BYTES + sum(len(each) for each in answer if isinstance(each, bytes))
        return answer

    def _read(self, query: str, *values: object) -> list[Any]:
        with self._errors():
            return self._reader.execute(query, values).fetchall()

    async def _write(self, change: Callable[[sqlite3.Connection], T], *changed: str) -> T:
        result: T = await self._writes.submit((change, changed))
        return result

    async def _commit(self, writes: list[Write]) -> list[object]:
        def transact() -> list[object]:
            with self._errors(), self._writer as db:
                db.execute("BEGIN IMMEDIATE")
                names = self._sweep(db).union(*(changed for _, changed in writes))
                results = [change(db) for change, _ in writes]
                with self._stamps.changing(names):
                    db.commit()
                self._files.require()
            return results

        return await asyncio.wrap_future(self._thread.submit(transact))

    def _sweep(self, db: sqlite3.Connection) -> set[str]:
        """Delete what has expired, and return the names under which it may be cached."""
        if time.monotonic() < self._next_sweep:
            return set()
        self._next_sweep = time.monotonic() + SWEEP_SECONDS
        [(stored,)] = db.execute("SELECT value FROM documents WHERE kind = ? AND key = ?", CLOCK)
        self._clock = msgspec.json.decode(stored, type=SteadyClock).advanced()
        db.execute(
            "UPDATE documents SET value = ? WHERE kind = ? AND key = ?", (msgspec.json.encode(self._clock), *CLOCK)
        )
        now = self._clock.surely_past
        db.execute("DELETE FROM counters WHERE expires < ?", (now,))
        kinds = db.execute("DELETE FROM documents WHERE expires < ? RETURNING kind", (now,)).fetchall()
        lists = db.execute("DELETE FROM lists WHERE expires < ? RETURNING key", (now,)).fetchall()
        return {name for (name,) in kinds + lists}

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise StoreError(f"The state store {self._path.name} failed: {error}.") from error
