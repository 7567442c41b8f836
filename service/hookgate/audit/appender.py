"""Group commit: the records that arrive while one write is under way share the next."""

import asyncio
import logging
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from time import monotonic, time_ns

import msgspec

from hookgate.audit.journal import ChainWriter
from hookgate.audit.space import FairShare
from hookgate.audit.times import MICROS, format_second, format_time
from hookgate.model.call import ALL_TENANTS
from hookgate.model.errors import BadEvent, Overloaded, Refusal, StoreError
from hookgate.model.record import Record

MAX_WAITING_BYTES = 16 * 2**20
OUTAGE_SECONDS = 5
GATHER_SECONDS = 0.01

log = logging.getLogger(__name__)
_encode = msgspec.json.Encoder().encode


class NotWritten(StoreError):
    """Counted toward an outage already, as is `Congested`."""


class Congested(Overloaded):
    pass


class Appender:
    def __init__(self, writer: ChainWriter, space: FairShare) -> None:
        self.written = 0
        self.error = ""
        """Why the last write failed, if it did."""
        self._writer = writer
        self._space = space
        self._loop = asyncio.get_running_loop()
        self._id_suffix = secrets.token_hex(4)[:7]
        self._last_time = 0
        self._records: list[bytes] = []
        self._waiters: list[asyncio.Future[None]] = []
        self._waiting_bytes = 0
        self._flushing: asyncio.Task[None] | None = None
        self._expected: set[asyncio.Future[None]] = set()
        self._closed = False
        self._refused = 0
        self._refusing_since = self._refusing_until = 0
        self._refusal_cause = ""
        self._next_outage = 0.0

    def append(self, record: Record) -> asyncio.Future[None]:
        waiter = self._loop.create_future()
        try:
            encoded = self._stamp(record)
            if self._closed:
                raise StoreError("The audit log has been closed.")
            if self._waiting_bytes > MAX_WAITING_BYTES:
                raise Congested("Too many records are waiting for the audit journal. Try again shortly.")
            if record.phase != "event":
                self._space.charge(record.tenant, record.token, len(encoded))
        except (BadEvent, Overloaded, StoreError) as error:
            self._note_refusal(1, str(error))
            waiter.set_exception(NotWritten(str(error)) if isinstance(error, StoreError) else error)
            return waiter
        self._records.append(encoded)
        self._waiters.append(waiter)
        self._waiting_bytes += len(encoded)
        if self._flushing is None:
            self._flushing = self._loop.create_task(self._flush())
        return waiter

    @contextmanager
    def expecting(self) -> Iterator[None]:
        """A record will follow this block. The next write waits a moment for it, or it would lose a whole round."""
        self._expected.add(arrival := self._loop.create_future())
        try:
            yield
        finally:
            self._expected.remove(arrival)
            arrival.set_result(None)

    def note_unrecorded(self, refusal: Refusal) -> None:
        if not isinstance(refusal, NotWritten | Congested):
            self._note_refusal(1, str(refusal))

    async def settle(self, *, has_backlog: bool = False, at_once: bool = False) -> None:
        """What the next write would do, as none may come: record an outage, and put back what the journal has lost."""
        if at_once:
            self._next_outage = 0
        if has_backlog or self._outage_is_due():
            self._flushing = self._flushing or self._loop.create_task(self._flush())
            if at_once:  # a write that is under way has missed it
                self._waiters.append(waiter := self._loop.create_future())
                with suppress(StoreError):
                    await waiter

    async def close(self) -> None:
        self._closed = True
        if self._flushing:
            await self._flushing
        if self._refused or self.written:
            await self._flush()
        await self._writer.close()

    def _stamp(self, record: Record) -> bytes:
        now = time_ns() // 1000
        if 0 <= self._last_time - now < MICROS:  # a coarse clock must not repeat an id
            now = self._last_time + 1
        self._last_time = now
        record.id = f"{now:013x}{self._id_suffix}"
        record.time = f"{format_second(now // MICROS)}.{now % MICROS:06d}Z"
        try:
            return _encode(record)
        except UnicodeEncodeError as error:
            raise BadEvent("The call holds text that is not valid Unicode, so it cannot be recorded.") from error

    async def _flush(self) -> None:
        try:
            while True:
                if self._expected:
                    await asyncio.wait(self._expected, timeout=GATHER_SECONDS)
                records, waiters = self._records, self._waiters
                self._records, self._waiters, self._waiting_bytes = [], [], 0
                await self._write(records, waiters)
                if not self._waiters:
                    return
        finally:
            self._flushing = None

    async def _write(self, records: list[bytes], waiters: list[asyncio.Future[None]]) -> None:
        events = len(records)
        reported = self._refused if self._outage_is_due() else 0
        if reported:
            records.insert(0, self._stamp(self._outage()))
        try:
            await self._writer.write(records)
        except Exception as error:
            if not self.error:
                log.error("The audit journal cannot be written: %s", error, exc_info=not isinstance(error, StoreError))
            self.error = str(error)
            self._note_refusal(events, self.error)
            for waiter in waiters:
                if not waiter.done():
                    waiter.set_exception(NotWritten(self.error))
            return
        self.error = "" if records or not self._refused else self.error
        self.written += len(records)
        if reported:
            self._refused -= reported
            self._refusing_since, self._next_outage = self._refusing_until, monotonic() + OUTAGE_SECONDS
        for waiter in waiters:
            if not waiter.done():
                waiter.set_result(None)

    def _note_refusal(self, records: int, cause: str) -> None:
        if not records:
            return
        self._refusing_until = time_ns() // 1000
        if not self._refused:
            self._refusing_since = self._refusing_until
        self._refused += records
        self._refusal_cause = cause

    def _outage_is_due(self) -> bool:
        """At once when the journal is back. Refusals beside a working journal are summed up every few seconds."""
        return self._refused > 0 and (bool(self.error) or self._closed or monotonic() >= self._next_outage)

    def _outage(self) -> Record:
        args = {
            "from": format_time(self._refusing_since),
            "until": format_time(self._refusing_until),
            "refused": self._refused,
        }
        return Record(phase="event", tenant=ALL_TENANTS, tool="audit.outage", args=args, reason=self._refusal_cause)
