"""How a record becomes rows of the index.

The fields that repeat from call to call are stored once, as a *kind*. One index on it then serves every combination of
their filters, where an index for each field would cost more to write and serve only one.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from hashlib import sha256
from itertools import groupby
from operator import add, attrgetter
from typing import Any

import msgspec

from hookgate.audit.chain import Entry
from hookgate.audit.database import Connection, Row
from hookgate.audit.times import ID_TIME_DIGITS, MICROS, MINUTE_MICROS

KIND_FIELDS = ("phase", "tenant", "token", "agent", "run", "initiator", "host", "tool", "decision", "rule", "policy")
SPANS = {"minute": 60, "hour": 3600, "day": 86400}
BLOCK_RECORDS = 1024
ERA_RECORDS = 2**14
MAX_KEY_CHARS = 400
ROW_OVERHEAD_BYTES = 150
DECISIONS = ("allow", "ask", "deny")
TALLIES = {
    "audit_tallies": (("kind",), ("total",)),
    "audit_session_tallies": (("session", "tenant"), ("total", *DECISIONS)),
}
"""What each is kept by, beside `span` and `start`, and what it counts."""

_kind_of = attrgetter(*KIND_FIELDS)
_PHASE, _TENANT, _DECISION = (1 + KIND_FIELDS.index(name) for name in ("phase", "tenant", "decision"))


def key(value: str) -> str:
    """`value` in a form that PostgreSQL can index: bounded, and with no NUL. A key is its own key."""
    if len(value) > MAX_KEY_CHARS:
        ending = f"…{sha256(value.encode()).hexdigest()[:16]}"
        value = value[: MAX_KEY_CHARS - len(ending)] + ending
    return value.replace("\0", "\ufffd")


def searchable(text: str) -> str:
    return text.lower().replace("\0", "\ufffd")


def kind_id(fields: Sequence[str]) -> int:
    return int.from_bytes(sha256(msgspec.json.encode(fields)).digest()[:8], signed=True)


@lru_cache(maxsize=4096)
def _kind_row(fields: tuple[str, ...]) -> Row:
    keys = [key(field) for field in fields]
    return kind_id(keys), *keys


def record_row(position: int, entry: Entry) -> Row:
    texts = [entry.tool, entry.cwd, entry.rule, entry.reason, entry.error, *entry.summary]
    for value in entry.args.values():
        if type(value) is str:
            texts.append(value)
        else:
            _collect(value, texts)
    if entry.scripts:
        _collect(entry.scripts, texts)
    if entry.device:
        texts += (entry.device.id, entry.device.record)
    time = int(entry.id[:ID_TIME_DIGITS], 16)
    return position, time, _kind_row(_kind_of(entry))[0], key(entry.session), searchable("\n".join(filter(None, texts)))


def _collect(value: Any, texts: list[str]) -> None:
    if isinstance(value, dict):
        for name, item in value.items():
            texts.append(name)
            _collect(item, texts)
    elif isinstance(value, list):
        if all(type(item) is str for item in value):
            texts.append(" ".join(value))  # an argv, as one would type it
        else:
            for item in value:
                _collect(item, texts)
    elif value is not None:
        texts.append(str(value))


def stored_size(lines: Sequence[bytes], rows: Sequence[Row]) -> int:
    return sum(map(len, lines)) + sum([len(row[4]) for row in rows]) + ROW_OVERHEAD_BYTES * len(rows)


def insert(connection: Connection, lines: Sequence[bytes], rows: Sequence[Row]) -> None:
    connection.insert("audit_lines", list(enumerate(map(bytes.decode, lines), rows[0][0])))
    connection.insert("audit_records", rows)


def summarise(connection: Connection, rows: Sequence[Row], kinds: dict[int, Row]) -> None:
    """Bring the other tables up to date with the rows that were inserted."""
    blocks = []
    for block, members in groupby(rows, lambda row: row[0] // BLOCK_RECORDS):
        times = [row[1] for row in members]
        blocks.append((block, min(times), max(times)))
    widen = (
        "ON CONFLICT (block) DO UPDATE SET earliest = {least}(audit_blocks.earliest, excluded.earliest),"
        " latest = {greatest}(audit_blocks.latest, excluded.latest)"
    )
    connection.insert("audit_blocks", blocks, widen.format_map(connection.dialect))
    first, last = ({row[2]: row[0] for row in ordered} for ordered in (reversed(rows), rows))
    connection.insert(
        "audit_kinds",
        [(*row, first[kind], last[kind]) for kind, row in kinds.items()],
        "ON CONFLICT (kind) DO UPDATE SET last_pos = excluded.last_pos",
    )
    _tally(connection, rows, kinds, 1)


def delete(connection: Connection, entries: Sequence[Entry], rows: Sequence[Row]) -> None:
    """Remove the oldest records, with every trace of them in the other tables."""
    last, kinds = rows[-1][0], kinds_of(entries, rows)
    for table in ("audit_lines", "audit_records", "audit_stories", "audit_supplements"):
        connection.run(f"DELETE FROM {table} WHERE pos <= ?", (last,))
    connection.run("DELETE FROM audit_terms WHERE block <= ? AND pos <= ?", (last // BLOCK_RECORDS, last))
    connection.run("DELETE FROM audit_waiting WHERE era <= ? AND pos <= ?", (last // ERA_RECORDS, last))
    connection.run("DELETE FROM audit_blocks WHERE block < ?", ((last + 1) // BLOCK_RECORDS,))
    connection.run(f"DELETE FROM audit_kinds WHERE kind IN ({','.join(map(str, kinds))}) AND last_pos <= ?", (last,))
    _tally(connection, rows, kinds, -1)
    latest = max(row[1] for row in rows) // MICROS
    for table in TALLIES:
        connection.run(
            f"DELETE FROM {table} WHERE span IN (?,?,?) AND start <= ? AND total = 0", (*SPANS.values(), latest)
        )


def kinds_of(entries: Sequence[Entry], rows: Sequence[Row]) -> dict[int, Row]:
    examples = {row[2]: entry for row, entry in zip(rows, entries, strict=True)}
    return {kind: _kind_row(_kind_of(entry)) for kind, entry in examples.items()}


def _tally(connection: Connection, rows: Sequence[Row], kinds: dict[int, Row], sign: int) -> None:
    amounts = Counter([(row[1] // MINUTE_MICROS, row[2], row[3]) for row in rows])
    for table, minutes in minute_tallies(amounts, kinds, sign).items():
        keys, columns = TALLIES[table]
        additions = ", ".join(f"{column} = {table}.{column} + excluded.{column}" for column in columns)
        on_conflict = f"ON CONFLICT (span, start, {', '.join(keys)}) DO UPDATE SET {additions}"
        connection.insert(table, _by_span(minutes), on_conflict)


def minute_tallies(
    amounts: Mapping[tuple[int, int, str], int], kinds: Mapping[int, Row], sign: int = 1
) -> dict[str, dict[Row, list[int]]]:
    """For each table, what so many records of each minute, kind and session count, by minute and the table's keys."""
    by_kind: dict[Row, list[int]] = {}
    by_session: dict[Row, list[int]] = {}
    for (minute, kind, session), amount in amounts.items():
        amount *= sign
        by_kind.setdefault((minute, kind), [0])[0] += amount
        fields = kinds[kind]
        if session and fields[_PHASE] != "event":
            counts = by_session.setdefault((minute, session, fields[_TENANT]), [0, 0, 0, 0])
            counts[0] += amount
            if fields[_DECISION]:
                counts[1 + DECISIONS.index(fields[_DECISION])] += amount
    return {"audit_tallies": by_kind, "audit_session_tallies": by_session}


def _by_span(minutes: dict[Row, list[int]]) -> list[Row]:
    sums: dict[Row, list[int]] = {}
    for span in SPANS.values():
        for place, counts in minutes.items():
            place = (span, place[0] * 60 // span * span, *place[1:])
            sums[place] = list(map(add, sums[place], counts)) if place in sums else counts
    return [(*place, *counts) for place, counts in sums.items()]
