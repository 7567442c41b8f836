"""The audit log as the rest of hookgate uses it."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, AsyncExitStack, aclosing, asynccontextmanager, suppress
from typing import Any, Self, TypeVar

import msgspec

from hookgate.audit import search
from hookgate.audit.appender import Appender
from hookgate.audit.backfill import Digester, backfill
from hookgate.audit.chain import EMPTY, Entry, damage_errors
from hookgate.audit.checkpoint import Checkpoint
from hookgate.audit.counts import counts
from hookgate.audit.database import Connection
from hookgate.audit.export import Format, export
from hookgate.audit.forward import Forwarder
from hookgate.audit.jobs import Jobs
from hookgate.audit.keys import KeyRing
from hookgate.audit.losses import Loss
from hookgate.audit.query import EFFECT_FILTERS, AuditQuery, Count, Grouping, Page, Rank
from hookgate.audit.report import Report, report
from hookgate.audit.retention import Pruned, prune_chunk
from hookgate.audit.sessions import SessionSummary, sessions
from hookgate.audit.settings import AuditSettings
from hookgate.audit.space import FairShare
from hookgate.audit.status import AuditStatus
from hookgate.audit.stores import Stores, open_stores
from hookgate.audit.timeline import Timeline, timeline
from hookgate.audit.upkeep import Upkeep
from hookgate.audit.verify import Trust, Verification, verify_index
from hookgate.model.call import ALL_TENANTS, Caller
from hookgate.model.errors import Refusal, StoreError
from hookgate.model.record import Record
from hookgate.storage import StoreSettings
from hookgate.storage.clock import SteadyClock
from hookgate.storage.folder import RESERVE_BYTES, keep_reserve, make_room
from hookgate.workers import in_background

INDEX_SECONDS = 0.4
SPACE_SECONDS = 0.5
TAIL_SECONDS = 0.25
FORWARD_SECONDS = 0.5
RETENTION_SECONDS = 60.0
BACKFILL_SECONDS = 30.0
QUICK_BACKFILL_RECORDS = 2000
QUERY_THREADS = 4

T = TypeVar("T")


class AuditLog:
    """Every read first indexes what the journal holds, so it sees each call that any process has answered."""

    @classmethod
    @asynccontextmanager
    async def open(cls, store: StoreSettings, settings: AuditSettings | None = None) -> AsyncIterator[Self]:
        async with open_stores(store) as stores, AsyncExitStack() as stack:
            self = cls(store, settings or AuditSettings(), stores)
            stack.push_async_callback(self._close)
            await self._start()
            yield self

    def __init__(self, store: StoreSettings, settings: AuditSettings, stores: Stores) -> None:
        self.fingerprint_key = stores.indexer.keys.fingerprint_key
        # Redaction and analysis lie beside this package, so whoever opens the log supplies them.
        self.label: Callable[[str], str] = str
        """What a name that an agent chose, such as a session's, is recorded as."""
        self.digester: Digester | None = None
        self.patience: float | None = 20
        """The seconds that a question about effects waits for older records to be given theirs."""
        self._backfill: asyncio.Task[None] | None = None
        self._store = store
        self._settings = settings
        self._stores = stores
        self._indexer = stores.indexer
        self._space = FairShare(settings.reserve_space)
        self._appender = Appender(stores.writer, self._space)
        self._forwarder = Forwarder(self._indexer, settings) if settings.forward_url else None
        self._query_threads = ThreadPoolExecutor(QUERY_THREADS, "audit-query")
        self._upkeep_threads = ThreadPoolExecutor(4, "audit-upkeep")
        self._upkeep = Upkeep()
        self._jobs = Jobs(store)
        self._clock = SteadyClock.start()

    def append(self, record: Record) -> Awaitable[None]:
        """Sets the record's id and time at once, and resolves when it is durable. Raises StoreError or Overloaded."""
        return self._appender.append(record)

    def expecting(self) -> AbstractContextManager[None]:
        return self._appender.expecting()

    def note_unrecorded(self, refusal: Refusal) -> None:
        """Count an event that was refused with no record, so that reports show a gap. Never waits or raises."""
        self._appender.note_unrecorded(refusal)

    def make_room(self) -> None:
        """Call it before a change that must work on a full disk."""
        make_room(self._store.data_dir)

    def charge(self, caller: Caller, size: int) -> None:
        """Count bytes that are kept beside the journal toward the token's share. Raises StoreError past it."""
        self._space.charge(caller.tenant, caller.token, size)

    async def query(self, query: AuditQuery, span: int | None = None) -> Page:
        """With `span`, no more records than that are looked at, so a short or empty page may still have a cursor."""
        return await self._read(query, lambda connection, query, end: search.page(connection, query, end, span))

    async def get(self, record_id: str, tenant: str = ALL_TENANTS) -> Entry | None:
        entry = await self._read(
            AuditQuery(), lambda connection, *_: search.by_id(connection, record_id.strip().lower())
        )
        return entry if entry and tenant in (ALL_TENANTS, entry.tenant) else None

    async def counts(self, query: AuditQuery, by: Grouping, rank: Rank = "total") -> list[Count]:
        return await self._read(query, lambda connection, query, _: counts(connection, query, by, rank))

    async def sessions(self, query: AuditQuery) -> list[SessionSummary]:
        return await self._read(query, lambda connection, query, _: sessions(connection, query))

    async def timeline(self, query: AuditQuery) -> Timeline:
        return await self._read(query, timeline)

    async def newer(self, query: AuditQuery) -> Page:
        """The matches after `query.cursor`, oldest first, and always a cursor. With none given, it starts from now."""

        def read(connection: Connection, query: AuditQuery, end: int) -> Page:
            after = int(query.cursor or end)
            found = search.find_lines(connection, query.replace(order="oldest"), after + 1, end, query.limit)
            reached = found[-1][0] if len(found) == query.limit else max(end, after)
            return search.page_of(connection, found, str(reached))

        return await self._read(query, read)

    async def tail(self, query: AuditQuery) -> AsyncGenerator[Page, None]:
        """`newer`, over and over. Pages with no records come too, so that the caller can do its own checks."""
        while True:
            page = await self.newer(query)
            yield page
            query = query.replace(cursor=page.next_cursor)
            if len(page.records) < query.limit:
                await asyncio.sleep(TAIL_SECONDS)

    async def report(self, query: AuditQuery) -> Report:
        lost, recorded = await self.lost_tails(), await self._as_recorded(query)
        await self._describe_older(needed=True)
        made: Report = await self._jobs.result(query.tenant, report, recorded, lost)
        made.filters.pop("or_session", None)
        return made

    async def export(self, query: AuditQuery, form: Format, caller: Caller | None) -> AsyncGenerator[bytes, None]:
        """With no `caller` it is not recorded: that is for a copy of the log, where a record would fork a chain."""
        if caller:
            filters = await self._read(query, lambda connection, query, _: search.safe_filters(connection, query))
            await self.record_event("audit.export", caller, {"format": form, "filters": filters})
        query = await self._as_recorded(query)
        if form != "jsonl":
            await self._describe_older(needed=True)
        async with aclosing(self._jobs.each(query.tenant, export, query, form)) as chunks:
            async for chunk in chunks:
                yield chunk

    async def verify(self, trust: Trust | None = None, tenant: str = ALL_TENANTS) -> Verification:
        """The whole log, by default against its own keys, with as much of the result as `tenant` may see.

        An index that cannot be added to is verified as it stands.
        """
        trust = trust or Trust()
        try:
            behind = [str(loss) for loss in await self.lost_tails()]
        except StoreError as error:
            behind = [f"The journal's latest records are not covered. {error}"]
        result = await self._jobs.result(tenant, verify_index, Trust(trust.keys or self.public_keys, trust.checkpoints))
        result = msgspec.structs.replace(result, ok=result.ok and not behind, problems=result.problems + behind)
        with suppress(StoreError):
            if trust == Trust():  # or any auditor could raise the alarm with a key of their own
                await self._in_background(self._remember, result)
        return result if tenant == ALL_TENANTS else result.for_one_tenant()

    async def failed_verification(self, tenant: str = ALL_TENANTS) -> Verification | None:
        """What the log's own latest verification found, on any replica, if it failed."""

        def read() -> str:
            with self._indexer.database.connection() as connection:
                return connection.get("failed verification")

        failed = msgspec.json.decode(await self._in_background(read) or "null", type=Verification | None)
        return failed.for_one_tenant() if failed and tenant != ALL_TENANTS else failed

    async def checkpoint(self) -> Checkpoint:
        """The one that covers every call answered so far."""
        return await asyncio.get_running_loop().run_in_executor(self._query_threads, self._indexer.catch_up)

    @property
    def keys(self) -> KeyRing:
        return self._indexer.keys

    @property
    def public_keys(self) -> list[str]:
        """Oldest first."""
        return self._indexer.keys.public_keys

    async def rotate_key(self, caller: Caller) -> str:
        key = await self._in_background(self._indexer.rotate_key)
        await self.record_event("audit.key_rotate", caller, {"key": key})
        return key

    async def prune(self, settings: AuditSettings, now: float | None = None) -> Pruned:
        # So that it waits for the SIEM even before the first attempt to send.
        settings = msgspec.structs.replace(settings, forward_url=self._settings.forward_url)
        pruned = Pruned()

        async def remove_due() -> None:
            while await self._in_background(prune_chunk, self._indexer, settings, pruned, now or time.time()):
                await asyncio.sleep(0.01)  # lets the other processes take the index's lock

        try:
            make_room(self._store.data_dir, RESERVE_BYTES // 2)
            await remove_due()  # first, as indexing takes room
            await self._in_background(self._indexer.catch_up)
            await remove_due()
        finally:
            if pruned.records:
                await self.record_event("audit.prune", Caller(tenant=ALL_TENANTS), msgspec.to_builtins(pruned))
        return pruned

    async def record_event(self, tool: str, caller: Caller, args: dict[str, Any]) -> None:
        await self.append(
            Record(
                phase="event",
                tool=tool,
                args=args,
                tenant=caller.tenant,
                token=caller.token,
                initiator=caller.initiator,
            )
        )

    def status(self) -> AuditStatus:
        checkpoint, writer = self._indexer.checkpoint, self._stores.writer
        unindexed = writer.head.seq - checkpoint.end.heads.get(writer.chain, EMPTY).seq
        space = self._space.space
        forwarded = self._forwarder.position if self._forwarder else None
        return AuditStatus(
            backlog=max(0, min(unindexed, self._appender.written)),
            records=checkpoint.end.records - checkpoint.start.records,
            size=checkpoint.end.size - checkpoint.start.size,
            free_bytes=space and space.free,
            free_share=space and space.free / space.total,
            forward_lag=0
            if forwarded is None
            else max(0, checkpoint.end.records - max(forwarded, checkpoint.start.records)),
            journal_error=self._appender.error,
            index_error=self._upkeep.errors.get("index", ""),
            forward_error=self._upkeep.errors.get("forward", ""),
            retention_error=self._upkeep.errors.get("retention", ""),
        )

    async def lost_tails(self) -> list[Loss]:
        await self._appender.settle(has_backlog=self.status().backlog > 0, at_once=True)
        return await asyncio.get_running_loop().run_in_executor(self._query_threads, self._indexer.find_lost_tails)

    async def _as_recorded(self, query: AuditQuery) -> AuditQuery:
        return await self._read(query, lambda _connection, query, _end: query)

    async def _read(self, query: AuditQuery, read: Callable[[Connection, AuditQuery, int], T]) -> T:
        def run(end: int) -> T:
            with damage_errors(), self._indexer.database.connection() as connection:
                return read(connection, search.with_recorded_session(connection, query, self.label), end)

        end = (await self.checkpoint()).end.records
        if self._indexer.undescribed:
            await self._describe_older(needed=bool(query.filters() & EFFECT_FILTERS))
        return await asyncio.get_running_loop().run_in_executor(self._query_threads, run, end)

    async def _describe_older(self, *, needed: bool) -> None:
        """Wait for the backfill, if the answer would be false without it or it is soon done."""
        if needed or self._indexer.undescribed <= QUICK_BACKFILL_RECORDS:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._finish_backfill(), self.patience)
        if needed and self._indexer.undescribed:
            raise StoreError(
                f"{self._indexer.undescribed:,} records of an earlier release are still being indexed by effect. "
                "Try again later."
            )

    async def _finish_backfill(self) -> None:
        async def run(digester: Digester) -> None:
            await self._jobs.result("", backfill, digester)
            await self.checkpoint()

        if self._indexer.undescribed and self.digester:
            if self._backfill is None or self._backfill.done():
                self._backfill = asyncio.create_task(run(self.digester))
            await asyncio.shield(self._backfill)

    def _remember(self, result: Verification) -> None:
        with self._indexer.database.connection() as connection:
            if not result.ok or connection.get("failed verification"):
                connection.put("failed verification", "" if result.ok else msgspec.json.encode(result).decode())

    async def _in_background(self, work: Callable[..., T], *args: Any) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._upkeep_threads, work, *args)

    async def _start(self) -> None:
        with suppress(StoreError):
            await self._measure_space()
        self._upkeep.repeat("space", self._measure_space, SPACE_SECONDS)
        self._upkeep.repeat(
            "journal", lambda: self._appender.settle(has_backlog=self.status().backlog > 0), SPACE_SECONDS
        )
        self._upkeep.repeat("backfill", self._finish_backfill, BACKFILL_SECONDS)
        self._upkeep.repeat("index", lambda: self._until_done(self._indexer.keep_up), INDEX_SECONDS)
        if forwarder := self._forwarder:
            self._upkeep.repeat("forward", lambda: self._forward(forwarder), FORWARD_SECONDS)
        if self._settings.retention_age is not None or self._settings.retention_size is not None:
            self._upkeep.repeat("retention", self._apply_retention, RETENTION_SECONDS)

    async def _apply_retention(self) -> None:
        self._clock = self._clock.advanced()
        await self.prune(self._settings, self._clock.surely_past)

    async def _measure_space(self) -> None:
        self._space.update(await self._in_background(self._stores.reader.space))
        if not self._store.redis_url:
            await self._in_background(keep_reserve, self._store.data_dir)

    async def _forward(self, forwarder: Forwarder) -> None:
        """On threads of its own: a SIEM that never answers must hold up neither other work nor the exit."""
        while await asyncio.wrap_future(in_background(forwarder.send_batch)):
            pass

    async def _until_done(self, step: Callable[[], bool]) -> None:
        while await self._in_background(step):
            pass

    async def _close(self) -> None:
        await self._upkeep.stop(self._backfill)
        await self._appender.close()
        await asyncio.to_thread(self._finish)

    def _finish(self) -> None:
        self._upkeep_threads.shutdown()
        self._query_threads.shutdown(cancel_futures=True)
        with suppress(StoreError):  # the journal keeps what is left for the next start
            try:
                if self._appender.written and "index" not in self._upkeep.errors:
                    self._indexer.catch_up()
            finally:
                if self._forwarder:
                    self._forwarder.close()
