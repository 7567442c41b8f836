"""Picks the journal, the index and the home of the keys that the settings name."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing
from typing import NamedTuple

from hookgate.audit.database import Database
from hookgate.audit.file_journal import (
    ANSWERED_FOLDER,
    FileReader,
    FileWriter,
    has_shared_index,
    holds_whole,
    mark_shared_index,
)
from hookgate.audit.indexer import Indexer, stored_checkpoint
from hookgate.audit.journal import ChainWriter, JournalReader
from hookgate.audit.keys import KeyFile, KeyStore
from hookgate.audit.redis_journal import RedisKeys, RedisReader, RedisWriter
from hookgate.audit.sqlite import INDEX_FILE, Sqlite
from hookgate.extras import require_extra
from hookgate.model.errors import HookgateError, NotFound
from hookgate.storage import StoreSettings, connect_redis

JOURNAL_FOLDER = "journal"
KEYS_FILE = "keys"
LOG_FILES = (KEYS_FILE, ANSWERED_FOLDER, INDEX_FILE, f"{INDEX_FILE}-wal", JOURNAL_FOLDER)


class Stores(NamedTuple):
    writer: ChainWriter
    reader: JournalReader
    indexer: Indexer


def open_database(store: StoreSettings) -> Database:
    if store.database_url:
        require_extra("postgres", "--database-url")
        from hookgate.audit.postgres import Postgres

        return Postgres(store.database_url)
    return Sqlite(store.file(INDEX_FILE))


def key_file(store: StoreSettings) -> KeyFile:
    return KeyFile(store.key_file or store.file(KEYS_FILE))


def require_log(store: StoreSettings) -> None:
    """A mistyped folder must not pass for a log with nothing in it."""
    found = any((store.data_dir / name).exists() for name in (INDEX_FILE, JOURNAL_FOLDER))
    if not (found or store.redis_url or store.database_url):
        raise NotFound(
            f"There is no audit log in {store.data_dir}. Give the server's --data-dir or, for a query, --server URL."
        )


def _hand_journal_to_postgres(store: StoreSettings) -> None:
    folder = store.file(JOURNAL_FOLDER)
    if has_shared_index(folder):
        return
    if store.file(INDEX_FILE).exists():
        with closing(Sqlite(store.file(INDEX_FILE))) as local, local.connection() as connection:
            checkpoint = stored_checkpoint(connection)
        if checkpoint and not all(holds_whole(folder, chain) for chain in checkpoint.end.heads):
            raise HookgateError(
                f"The audit history in {store.data_dir} would stay behind. Run `hookgate migrate` first."
            )
    mark_shared_index(folder)


@asynccontextmanager
async def open_stores(store: StoreSettings) -> AsyncIterator[Stores]:
    writer: ChainWriter
    reader: JournalReader
    keys: KeyStore
    async with AsyncExitStack() as stack:
        database = open_database(store)
        stack.callback(database.close)
        if store.redis_url:
            client = await stack.enter_async_context(connect_redis(store.redis_url))
            writer, reader = RedisWriter(client), RedisReader(client, shared_index=database.shared)
            keys = key_file(store) if store.key_file else RedisKeys(client)
        else:
            folder = store.file(JOURNAL_FOLDER)
            if database.shared:
                _hand_journal_to_postgres(store)
            writer = FileWriter(folder, lambda: indexer.checkpoint.end.heads)
            reader = FileReader(folder, shared_index=database.shared)
            keys = key_file(store)
        # The journal is trimmed only behind an index that all of its readers share.
        indexer: Indexer = await asyncio.to_thread(
            Indexer, reader, database, keys, trims=database.shared or not store.redis_url
        )
        yield Stores(writer, reader, indexer)
