"""Moves lines from the journal into the index, each exactly once, however many processes do so at a time."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from hookgate.audit import rows
from hookgate.audit.backfill import describe, described
from hookgate.audit.chain import EMPTY, Entry, Head, decode_entry, extend_order
from hookgate.audit.checkpoint import Checkpoint, Mark, read_checkpoint
from hookgate.audit.database import Connection, Database, Row, stored_version
from hookgate.audit.entries import is_older
from hookgate.audit.journal import JournalReader
from hookgate.audit.keys import KeyRing, KeyStore, with_new_secret
from hookgate.audit.losses import Loss, lost_tails, note_loss
from hookgate.audit.times import time_of_id
from hookgate.model.errors import Conflict, HookgateError, StoreError
from hookgate.model.record import RECORD_VERSION

SLICE_RECORDS = 48
PAUSE_SECONDS = 0.01
MAX_GENTLE_FULL_BATCHES = 8

log = logging.getLogger(__name__)

OTHER_KEY = (
    "This audit log is signed with another key. Pass the --key-file that it was written with. "
    "`hookgate audit key rotate` changes keys, and `hookgate migrate` takes a data folder's to Redis."
)
ALTERED = (
    "The audit index's checkpoint has been altered or removed. Run `hookgate audit verify`, then restore a backup."
)


class KeyMissing(HookgateError):
    """The log was signed with a key that this process does not have."""


def stored_checkpoint(connection: Connection) -> Checkpoint | None:
    return read_checkpoint(connection.get("checkpoint").encode())


class Indexer:
    """Each transaction stores lines, the journal's position after them, and a checkpoint that covers them."""

    def __init__(self, journal: JournalReader, database: Database, key_store: KeyStore, *, trims: bool) -> None:
        self.database = database
        self.checkpoint = Checkpoint()
        """The latest that this process has seen."""
        self.undescribed = 0
        """How many indexed records wait for the backfill."""
        self._journal = journal
        self._key_store = key_store
        self._trims = trims
        self._position_name = f"position in {journal.name}"
        self._turn = threading.Lock()
        self._failure: StoreError | None = None
        self._hurry = threading.Event()
        self._full_batches = 0
        self._known_line = self._signed_line = ""
        self._load_keys_at_start()

    def catch_up(self) -> Checkpoint:
        """Index everything that was durable when this was called."""
        more = True
        while more:
            self._hurry.set()
            with self._take_turn() as connection:
                more = self._index_batch(connection, gently=False)
        return self.checkpoint

    def find_lost_tails(self) -> list[Loss]:
        """Catches up, too."""
        return lost_tails(self._journal.answered(), self.catch_up())

    def keep_up(self) -> bool:
        """Index one batch in slices with pauses between, as one long stretch would show in the hooks' slowest replies.

        It stops pausing when it is far behind or a reader waits. Returns whether it is still behind.
        """
        with self._take_turn() as connection:
            self._hurry.clear()
            more = self._index_batch(connection, gently=self._full_batches < MAX_GENTLE_FULL_BATCHES)
            self._full_batches = self._full_batches + 1 if more else 0
            return more

    def current(self, connection: Connection) -> Checkpoint:
        """The stored checkpoint. Only one that our keys signed is built on, or we would sign somebody's forgery."""
        line = connection.get("checkpoint")
        if line == self._known_line:
            return self.checkpoint
        checkpoint = read_checkpoint(line.encode())
        if checkpoint is None or not (line == self._signed_line or checkpoint.is_genuine()):
            raise StoreError(ALTERED)
        if checkpoint.key not in self.keys.public_keys:
            self.reload_keys()
        if checkpoint.key not in self.keys.public_keys:
            raise StoreError(OTHER_KEY)
        self._known_line, self.checkpoint = line, checkpoint
        return checkpoint

    def sign(self, connection: Connection, checkpoint: Checkpoint, **changes: Mark) -> None:
        self._signed_line = line = checkpoint.signed(self.keys, **changes).line().decode()
        connection.put("checkpoint", line)

    def reload_keys(self) -> None:
        if text := self._key_store.read():
            self.keys = KeyRing(text)

    def rotate_key(self) -> str:
        """Add a signing key. The other processes take it up when they meet a checkpoint that it signed."""
        self.catch_up()
        text = self._key_store.read()
        if not self._key_store.replace(text, with_new_secret(text)):
            raise Conflict("The keys were rotated by somebody else just now.")
        self.reload_keys()
        with self._take_turn() as connection, connection.transaction():
            self.sign(connection, self.current(connection))
        return self.keys.public_key

    @contextmanager
    def _take_turn(self) -> Iterator[Connection]:
        """Those who waited behind a turn that failed share its error, or each would sit out a time-out in turn."""
        earlier = self._failure
        with self._turn:
            if self._failure is not earlier:
                raise StoreError(str(self._failure))
            try:
                with self.database.connection() as connection:
                    yield connection
            except StoreError as error:
                self._failure = error
                raise

    def _load_keys_at_start(self) -> None:
        try:
            with self.database.connection() as connection:
                stored = stored_checkpoint(connection)
        except StoreError as error:
            log.warning("%s", error)
            stored = None
        text = self._key_store.read()
        if text is None and stored is None:
            self._key_store.replace(None, with_new_secret(None))
            text = self._key_store.read()
        if text is None:
            raise KeyMissing(OTHER_KEY)
        self.keys = KeyRing(text)
        if stored and stored.key not in self.keys.public_keys:
            raise KeyMissing(OTHER_KEY)
        if stored and stored.is_genuine():
            self._known_line, self.checkpoint = stored.line().decode(), stored

    def _index_batch(self, connection: Connection, gently: bool) -> bool:
        position = connection.get(self._position_name)
        batch = self._journal.read(position)
        if batch.lines:
            with connection.transaction():
                stored_version(connection)  # a newer replica may have migrated the index since we connected
                if (moved := connection.get(self._position_name)) != position:
                    batch = self._journal.read(moved)
                self._store(connection, batch.lines, gently and len(batch.lines) > SLICE_RECORDS)
                connection.put(self._position_name, batch.position)
            if self._trims:
                self.database.require_in_place()
                self._journal.trim(batch.position)
        checkpoint = self.current(connection)
        self.undescribed = max(0, checkpoint.end.records - described(connection, checkpoint))
        return batch.more

    def _store(self, connection: Connection, lines: list[bytes], gently: bool) -> None:
        def pause() -> None:
            if gently:
                self._hurry.wait(PAUSE_SECONDS)

        checkpoint = self.current(connection)
        heads, order, size = dict(checkpoint.end.heads), checkpoint.end.order, checkpoint.end.size
        position = checkpoint.end.records
        is_level = described(connection, checkpoint) == position
        times: dict[str, str] = {}
        kinds: dict[int, Row] = {}
        added: list[Row] = []
        step = SLICE_RECORDS if gently else len(lines) + 1
        for start in range(0, len(lines), step):
            entries, new_lines, new_rows = [], [], []
            for line in lines[start : start + step]:
                entry = _readable(line) if line else None
                if entry and entry.seq > (reached := heads.get(entry.chain, EMPTY).seq):
                    if entry.seq > reached + 1:
                        since = times.get(entry.chain, "")
                        note_loss(connection, Loss(entry.chain, reached + 1, entry.seq - 1, since, entry.time))
                    position += 1
                    heads[entry.chain], times[entry.chain] = Head(entry.seq, entry.hash), entry.time
                    order = extend_order(order, entry.hash)
                    entries.append(entry)
                    new_lines.append(line)
                    new_rows.append(rows.record_row(position, entry))
            if new_rows:
                rows.insert(connection, new_lines, new_rows)
                size += rows.stored_size(new_lines, new_rows)
                added += new_rows
                kinds |= rows.kinds_of(entries, new_rows)
                if is_level := is_level and not any(map(is_older, entries)):
                    describe(connection, new_rows[0][0], entries)
                pause()
        if added:
            rows.summarise(connection, added, kinds)
            self.sign(connection, checkpoint, end=Mark(position, heads, order, size))
            pause()


class _Versioned(msgspec.Struct):
    version: int


def _readable(line: bytes) -> Entry | None:
    try:
        try:
            entry = decode_entry(line)
        except msgspec.ValidationError:
            _refuse_newer(msgspec.json.decode(line, type=_Versioned).version)
            raise
        _refuse_newer(entry.version)
        time_of_id(entry.id)
    except (msgspec.DecodeError, ValueError) as error:
        log.error("A damaged line of the audit journal was left out (%s). Run `hookgate audit verify`.", error)
        return None
    return entry


def _refuse_newer(version: int) -> None:
    if version > RECORD_VERSION:
        raise StoreError("The audit journal holds records of a newer hookgate. Upgrade this one.")
