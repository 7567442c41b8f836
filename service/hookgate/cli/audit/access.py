"""The same reads of the audit log, straight from the store or through a server."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import quote

import click
from msgspec.structs import replace

from hookgate.admin.administration import local_operator
from hookgate.audit import AuditLog, AuditQuery, AuditSettings, Count, Entry, Page
from hookgate.audit.checkpoint import Checkpoint
from hookgate.audit.export import Format
from hookgate.audit.log import TAIL_SECONDS
from hookgate.audit.query import MAX_LIMIT, Grouping, Rank
from hookgate.audit.report import Report
from hookgate.audit.stores import LOG_FILES, require_log
from hookgate.audit.timeline import Timeline
from hookgate.audit.verify import Trust, Verification
from hookgate.cli.options import ServerAccess
from hookgate.cli.options.data_dir import latest_store
from hookgate.model.errors import NotFound
from hookgate.model.record import Digest
from hookgate.redaction import Redactor
from hookgate.storage import StoreSettings
from hookgate.storage.folder import is_read_only, scratch_copy

if TYPE_CHECKING:
    from hookgate.client.api import ApiClient

LONG_READ_SECONDS = 3600


class Reader(ABC):
    @abstractmethod
    def query(self, query: AuditQuery) -> Page: ...
    @abstractmethod
    def get(self, record_id: str) -> Entry: ...
    @abstractmethod
    def counts(self, query: AuditQuery, by: Grouping, rank: Rank) -> list[Count]: ...
    @abstractmethod
    def timeline(self, query: AuditQuery) -> Timeline: ...
    @abstractmethod
    def newer(self, query: AuditQuery) -> Page:
        """Waits a little when there is nothing new."""

    @abstractmethod
    def report(self, query: AuditQuery) -> Report: ...
    @abstractmethod
    def export(self, query: AuditQuery, form: Format) -> Iterator[bytes]: ...
    @abstractmethod
    def verify(self, trust: Trust) -> Verification: ...
    @abstractmethod
    def checkpoint(self) -> Checkpoint: ...
    @abstractmethod
    def public_keys(self) -> list[str]: ...

    def records(self, query: AuditQuery) -> Iterator[Entry]:
        """Every match, whatever the query's limit."""
        cursor: str | None = query.cursor
        while cursor is not None:
            page = self.query(query.replace(limit=MAX_LIMIT, cursor=cursor))
            for position in page.damaged:
                click.echo(f"The record at position {position} is damaged. Run `hookgate audit verify`.", err=True)
            yield from page.records
            cursor = page.next_cursor


class StoreReader(Reader):
    def __init__(self, log: AuditLog, runner: asyncio.Runner) -> None:
        self.log = log
        self.run = runner.run
        self.is_copy = False

    def query(self, query: AuditQuery) -> Page:
        return self.run(self.log.query(query))

    def get(self, record_id: str) -> Entry:
        if record := self.run(self.log.get(record_id)):
            return record
        raise NotFound(f"There is no record {record_id!r}.")

    def counts(self, query: AuditQuery, by: Grouping, rank: Rank) -> list[Count]:
        return self.run(self.log.counts(query, by, rank))

    def timeline(self, query: AuditQuery) -> Timeline:
        return self.run(self.log.timeline(query))

    def newer(self, query: AuditQuery) -> Page:
        page = self.run(self.log.newer(query))
        if query.cursor and not page.records:
            self.run(asyncio.sleep(TAIL_SECONDS))
        return page

    def report(self, query: AuditQuery) -> Report:
        return self.run(self.log.report(query))

    def export(self, query: AuditQuery, form: Format) -> Iterator[bytes]:
        chunks = self.log.export(query, form, None if self.is_copy else local_operator())

        async def next_chunk() -> memoryview | None:
            # Not bytes: asyncio's runner has Python take the repr of each result.
            chunk = await anext(chunks, None)
            return None if chunk is None else memoryview(chunk)

        while (chunk := self.run(next_chunk())) is not None:
            yield chunk.tobytes()

    def verify(self, trust: Trust) -> Verification:
        return self.run(self.log.verify(trust))

    def checkpoint(self) -> Checkpoint:
        return self.run(self.log.checkpoint())

    def public_keys(self) -> list[str]:
        return self.log.public_keys


class ServerReader(Reader):
    def __init__(self, api: "ApiClient") -> None:
        self._api = api

    def query(self, query: AuditQuery) -> Page:
        return self._api.get("/v1/audit", query.parameters(), into=Page)

    def get(self, record_id: str) -> Entry:
        return self._api.get(f"/v1/audit/records/{quote(record_id, safe='')}", into=Entry)

    def counts(self, query: AuditQuery, by: Grouping, rank: Rank) -> list[Count]:
        parameters = query.parameters() | {"by": by, "rank": rank}
        return self._api.get("/v1/audit/counts", parameters, into=dict[str, list[Count]])["counts"]

    def timeline(self, query: AuditQuery) -> Timeline:
        return self._api.get("/v1/audit/timeline", query.parameters(), into=Timeline)

    def newer(self, query: AuditQuery) -> Page:
        return self._api.get("/v1/audit/tail", query.parameters(), into=Page)

    def report(self, query: AuditQuery) -> Report:
        self._api.timeout = LONG_READ_SECONDS
        return self._api.get("/v1/audit/report", query.parameters(), into=Report)

    def export(self, query: AuditQuery, form: Format) -> Iterator[bytes]:
        parameters = query.parameters() | {"phase": query.phase, "format": form}
        with self._api.stream("/v1/audit/export", parameters) as reply:
            yield from reply.iter_bytes()

    def verify(self, trust: Trust) -> Verification:
        self._api.timeout = LONG_READ_SECONDS
        return self._api.post("/v1/audit/verify", trust, into=Verification)

    def checkpoint(self) -> Checkpoint:
        return self._api.get("/v1/audit/checkpoint", into=Checkpoint)

    def public_keys(self) -> list[str]:
        return self._api.get("/v1/audit/keys", into=dict[str, list[str]])["keys"]


def _label(key: bytes, text: str) -> str:
    return Redactor(key).text(text)


def _digest_of_older(key: bytes, record: Entry) -> Digest:
    from hookgate.gate.digest import digest_of_older

    return digest_of_older(key, record)


@contextmanager
def open_store(store: StoreSettings, settings: AuditSettings | None = None) -> Iterator[StoreReader]:
    require_log(store)
    stack = AsyncExitStack()
    with asyncio.Runner() as runner:
        log = runner.run(stack.enter_async_context(AuditLog.open(store, settings)))
        log.label = partial(_label, log.fingerprint_key)
        log.digester, log.patience = partial(_digest_of_older, log.fingerprint_key), None
        try:
            yield StoreReader(log, runner)
        finally:
            runner.run(stack.aclose())


@contextmanager
def readable(store: StoreSettings) -> Iterator[StoreSettings]:
    """The store, or a passing copy of a data folder that cannot be written."""
    if store.redis_url or store.database_url or not is_read_only(store.data_dir):
        yield store
        return
    require_log(store)
    click.echo(f"{store.data_dir} is read-only, so a temporary copy is read and nothing is recorded.", err=True)
    with scratch_copy(store.data_dir, *LOG_FILES) as copy:
        yield replace(store, data_dir=copy)


@contextmanager
def open_reader(store: StoreSettings, access: ServerAccess) -> Iterator[Reader]:
    if access.server:
        from hookgate.client.api import ApiClient

        with ApiClient(access.server, access.token) as api:
            yield ServerReader(api)
    else:
        store = latest_store(store)
        with readable(store) as place, open_store(place) as reader:
            reader.is_copy = place is not store
            yield reader
