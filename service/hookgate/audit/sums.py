"""Checks the tables that later records change, the tallies and the stories, with no need to hold them in memory.

Each is folded into one number, from the stored rows and again from the records. Python salts the hash of bytes anew
in each process, so nobody can prepare two tables with the same sum. A tally counts as a product of weights for its
period, its keys and its counts, so a record counts as the weight of its minute in every span, times the rest.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from operator import itemgetter, mul

import msgspec

from hookgate.audit import rows
from hookgate.audit.chain import Entry
from hookgate.audit.database import Connection, Row
from hookgate.audit.stories import Stories, links_of
from hookgate.audit.times import MINUTE_MICROS

STORIES = "audit_stories"
PROBLEMS = {
    "audit_tallies": "The tallies were edited, so counts and reports may be wrong.",
    "audit_session_tallies": "The sessions' tallies were edited, so counts and the list of sessions may be wrong.",
    STORIES: "The calls' outcomes or approvers were edited in the index, so queries may show false ones.",
}

_encode = msgspec.msgpack.Encoder().encode
_COLUMN_WEIGHTS = [hash(column.encode()) for column in ("total", *rows.DECISIONS)]


class Sums:
    def __init__(self, connection: Connection) -> None:
        """Use the snapshot in which the checkpoint was read."""
        self._left: Counter[str] = Counter()
        self._stories = Stories()
        for table in PROBLEMS:
            for stored in connection.scan(table):
                self._left[table] += sum(_weights(stored)) if table == STORIES else _sum_of_tallies(table, stored)

    def tally(self, record_rows: Sequence[Row], kinds: Mapping[int, Row]) -> None:
        amounts: defaultdict[tuple[int, int, str], int] = defaultdict(int)
        for _, time, kind, session, _ in record_rows:
            amounts[0, kind, session] += _weight_of_minute(time // MINUTE_MICROS)
        for table, tallies in rows.minute_tallies(amounts, kinds).items():
            self._left[table] -= _weighed(_weights([place[1:] for place in tallies]), tallies.values())

    def tell(self, first: int, entries: Sequence[Entry | None]) -> None:
        take = self._stories.take
        for position, entry in enumerate(entries, first):
            if entry:
                take(position, entry, links_of(entry))
            if position % (2 * rows.ERA_RECORDS) == 0:
                self._take_stories(self._stories.finished(position))

    def problems(self) -> Iterator[str]:
        self._take_stories(self._stories.told.items())
        return (problem for table, problem in PROBLEMS.items() if self._left[table])

    def _take_stories(self, stories: Iterable[tuple[int, Row]]) -> None:
        self._left[STORIES] -= sum(_weights([(call, *story) for call, story in stories]))


def _sum_of_tallies(table: str, stored: list[Row]) -> int:
    edge = -len(rows.TALLIES[table][1])
    periods, keys, counts = (map(itemgetter(part), stored) for part in (slice(2), slice(2, edge), slice(edge, None)))
    return _weighed(map(mul, _weights(periods), _weights(keys)), counts)


def _weights(values: Iterable[Row]) -> Iterator[int]:
    return map(hash, map(_encode, values))


@lru_cache(maxsize=1024)
def _weight_of_minute(minute: int) -> int:
    return sum(_weights((span, minute * 60 // span * span) for span in rows.SPANS.values()))


def _weighed(weights: Iterable[int], counts: Iterable[Sequence[int]]) -> int:
    weights, columns = list(weights), list(zip(*counts, strict=True))
    if any({*map(type, column)} != {int} for column in columns):  # SQLite lets a column hold anything
        return 1
    return sum(map(mul, _COLUMN_WEIGHTS, [sum(map(mul, weights, column)) for column in columns]))
