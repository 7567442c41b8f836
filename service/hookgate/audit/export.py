"""Exports, a chunk at a time."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Literal

import msgspec

from hookgate.audit.chain import Entry
from hookgate.audit.checkpoint import Checkpoint
from hookgate.audit.database import Database
from hookgate.audit.entries import with_stories
from hookgate.audit.indexer import stored_checkpoint
from hookgate.audit.ocsf import ocsf_lines
from hookgate.audit.query import AuditQuery
from hookgate.audit.search import chunks
from hookgate.model.errors import Conflict, StoreError
from hookgate.model.text import visible

Format = Literal["jsonl", "csv", "ocsf"]

# The records that are decoded at once. So few stay in the processor's cache.
SLICE_RECORDS = 125
MEDIA_TYPES = {"jsonl": "application/x-ndjson", "csv": "text/csv", "ocsf": "application/x-ndjson"}
TEXT_COLUMNS = (
    *("id", "time", "phase", "tenant", "token", "agent", "run", "initiator", "host", "session", "call_id", "tool"),
    *("cwd", "decision", "rule", "reason", "error", "approval", "policy"),
)
JSON_COLUMNS = ("args", "scripts", "summary", "findings", "redacted", "truncated", "effects", "device")
STORY_COLUMNS = ("outcome", "answer", "approver")

# The start of a cell that a spreadsheet would run.
_FORMULA = re.compile("\\s*[-=+@\uff0d\uff1d\uff0b\uff20]")
_ANY_FORMULA = re.compile("\\|" + _FORMULA.pattern)
_texts, _values, _story = (attrgetter(*columns) for columns in (TEXT_COLUMNS, JSON_COLUMNS, STORY_COLUMNS))
_encode_lines = msgspec.json.Encoder().encode_lines


def export(database: Database, query: AuditQuery, form: Format) -> Iterator[bytes]:
    """Oldest first. JSON Lines with no filter start with the checkpoint that covers exactly the records after it."""
    with database.connection() as connection:
        checkpoint = stored_checkpoint(connection) or Checkpoint()
    whole = query.is_unfiltered()
    if form == "csv":
        # Without a BOM, Excel does not read UTF-8.
        yield b"\xef\xbb\xbf" + _csv([(*TEXT_COLUMNS, *JSON_COLUMNS, *STORY_COLUMNS, "succeeded")])
    elif form == "jsonl" and whole:
        yield checkpoint.line() + b"\n"
    exported = damaged = 0
    for chunk in chunks(database, query, checkpoint.start.records + 1, checkpoint.end.records):
        exported += len(chunk)
        if form == "jsonl":
            yield "".join([line + "\n" for _, line in chunk]).encode()
            continue
        written: list[bytes] = []
        with database.connection() as connection:
            for start in range(0, len(chunk), SLICE_RECORDS):
                entries = with_stories(connection, lines := chunk[start : start + SLICE_RECORDS]).values()
                damaged += len(lines) - len(entries)
                written.append(_csv(map(_cells, entries)) if form == "csv" else ocsf_lines(entries))
        yield b"".join(written)
    if damaged:
        raise StoreError(f"The export lacks {damaged} records that are damaged. Run `hookgate audit verify`.")
    if whole and exported != checkpoint.end.records - checkpoint.start.records:
        raise Conflict(
            "The export is incomplete: records were removed before or while it ran. "
            "If retention did not do that, run `hookgate audit verify`."
        )


def _cells(entry: Entry) -> tuple[str, ...]:
    values = _encode_lines(_values(entry)).decode().split("\n")[:-1]
    cells = *_texts(entry), *values, *_story(entry), _success(entry)
    # Looking at the whole row first is what makes this fast: few rows need any change.
    if visible(row := "|" + "|".join(cells), keep="") == row and not _ANY_FORMULA.search(row):
        return cells
    shown = [visible(cell, keep="") for cell in cells]
    return tuple("'" + cell if _FORMULA.match(cell) else cell for cell in shown)


def _success(entry: Entry) -> str:
    if entry.succeeded is None:
        return "" if entry.outcome == "not-run" or entry.phase == "event" else "unknown"
    return "yes" if entry.succeeded else "no"


def _csv(rows: Iterable[Iterable[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue().encode()
