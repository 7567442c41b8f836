"""Finding records in the index."""

import re
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import asdict

from hookgate.audit.chain import Entry
from hookgate.audit.database import Connection, Database
from hookgate.audit.entries import Lines, with_stories
from hookgate.audit.query import EFFECT_FILTERS, AuditQuery, Page, SessionSearch
from hookgate.audit.rows import BLOCK_RECORDS, KIND_FIELDS, key, searchable
from hookgate.audit.sieves import Sieve, containing, has_term, sieves_of
from hookgate.audit.terms import term
from hookgate.audit.times import END_OF_TIME, time_of_id, to_micros
from hookgate.model.errors import StoreError

LAST_POSITION = 2**62
MAX_LISTED_KINDS = 500
CHUNK_RECORDS = 1000
MAX_CANDIDATES = 16_000
TEST_COST = 8
"""Testing one record against a sieve takes about as long as listing this many that pass it."""


class Conditions:
    """A WHERE clause in the making."""

    def __init__(self) -> None:
        self.parameters: list[object] = []
        self._terms: list[str] = []

    def add(self, term: str, *parameters: object) -> None:
        self._terms.append(term)
        self.parameters += parameters

    def __bool__(self) -> bool:
        return bool(self._terms)

    def __str__(self) -> str:
        return " AND ".join(self._terms) or "1 = 1"


def kind_conditions(query: AuditQuery) -> Conditions:
    conditions = Conditions()
    if query.phase == "calls":
        conditions.add("k.phase <> 'event'")
    elif query.phase != "all":
        conditions.add("k.phase = ?", query.phase)
    for field in KIND_FIELDS:
        if field != "phase" and (value := getattr(query, field)):
            # A person is one person in any letter case, as for approvals.
            conditions.add("lower(k.initiator) = lower(?)" if field == "initiator" else f"k.{field} = ?", key(value))
    return conditions


def time_range(query: AuditQuery) -> tuple[int, int]:
    return to_micros(query.since) if query.since else 0, to_micros(query.until) if query.until else END_OF_TIME


def matching(
    connection: Connection, query: AuditQuery, first: int, last: int, among: Conditions | None = None
) -> tuple[str, list[object]]:
    """FROM and WHERE for the records `r` that match, among the positions from `first` to `last`.

    `among` names a few positions, and takes the place of the query's sieves.
    """
    conditions = Conditions()
    if query.q and (named := _position_of(connection, query.q.strip().lower())):  # a denial's reason gives its id
        query, first, last = query.replace(q="", phase="all"), max(first, named), min(last, named)
    if query.since or query.until:
        since, until = time_range(query)
        earliest, latest = _positions_of(connection, since, until)
        first, last = max(first, earliest), min(last, latest)
        conditions.add("r.time >= ? AND r.time < ?", since, until)
    index = "by_position"
    kinds = kind_conditions(query)
    listed = None
    if _names_kinds(query) and not (among or query.session):
        listed, earliest, latest = _matching_kinds(connection, kinds)
        first, last = max(first, earliest), min(last, latest)
    if listed:
        conditions.add(f"r.kind IN ({','.join(map(str, listed))})")
        index = "by_position" if query.q else "by_kind"
    elif kinds:
        conditions.add(f"EXISTS (SELECT 1 FROM audit_kinds k WHERE k.kind = r.kind AND {kinds})", *kinds.parameters)
    if query.session:
        conditions.add("r.session = ?", key(query.session))
        index = "by_session"
    if isinstance(query, SessionSearch) and query.q:
        text, session = containing(searchable(query.q)), key(query.or_session)
        conditions.add("(r.session = ? OR r.text LIKE ? ESCAPE '!')", session, text)
    elif query.q:
        conditions.add("r.text LIKE ? ESCAPE '!'", containing(searchable(query.q)))
    if among is None:
        among = sifted(connection, sieves_of(query), first, last)
    if among:
        conditions.add(str(among), *among.parameters)
        index = "by_position"
    conditions.add("r.pos BETWEEN ? AND ?", first, last)
    return f"audit_records r {connection.dialect[index]} WHERE {conditions}", conditions.parameters


def find_lines(
    connection: Connection, query: AuditQuery, first: int, last: int, limit: int, more: Sequence[Sieve] = ()
) -> list[tuple[int, str]]:
    direction = "DESC" if query.order == "newest" else "ASC"
    if sieves := [*sieves_of(query), *more]:
        return _find_sifted(connection, query, sieves, first, last, limit)
    if query.is_unfiltered():
        sql = f"SELECT pos, line FROM audit_lines WHERE pos BETWEEN ? AND ? ORDER BY pos {direction} LIMIT ?"
        return connection.run(sql, (first, last, limit))
    return _lines(connection, *matching(connection, query, first, last), direction, limit)


def _lines(
    connection: Connection, source: str, parameters: list[object], direction: str, limit: int
) -> list[tuple[int, str]]:
    return connection.run(
        f"SELECT pos, line FROM audit_lines WHERE pos IN"
        f" (SELECT r.pos FROM {source} ORDER BY r.pos {direction} LIMIT ?) ORDER BY pos {direction}",
        (*parameters, limit),
    )


def _find_sifted(
    connection: Connection, query: AuditQuery, sieves: list[Sieve], first: int, last: int, limit: int
) -> list[tuple[int, str]]:
    """In rounds. Each filter lists its next few positions, and those of the rarest are put to the others."""
    newest, count = query.order == "newest", 2 * limit
    direction = "DESC" if newest else "ASC"
    earliest, latest = period_positions(connection, query)
    first, last = max(first, earliest), min(last, latest)
    plain = query.replace(q="", **dict.fromkeys(EFFECT_FILTERS, ""))
    if query.decision in ("ask", "deny"):  # they are spread over too many kinds to be listed by those
        sieves, plain = [*sieves, has_term(term("decision", query.decision))], plain.replace(decision="")
    found: list[tuple[int, str]] = []
    while first <= last and len(found) < limit:
        lists: dict[Sieve | None, tuple[str, Sequence[object]]] = {
            sieve: (sieve.positions(connection, first, last, direction), sieve.parameters)
            for sieve in sieves
            if sieve.is_indexed
        }
        # Most pages are filled by the first round, with no need to ask how rare the other filters are.
        if count > 2 * limit and (plain.session or _names_kinds(plain)):
            source, parameters = matching(connection, plain, first, last)
            lists[None] = (f"SELECT r.pos FROM {source} ORDER BY r.pos {direction}", parameters)
        size, reach = {}, {}
        for each, (listing, arguments) in lists.items():
            ((size[each], lowest, highest),) = connection.run(
                f"SELECT count(*), min(pos), max(pos) FROM ({listing} LIMIT {count}) listed", arguments
            )
            reach[each] = last - first if size[each] < count else last - lowest if newest else highest - first
        rarest = max(lists, key=lambda each: (reach[each], -size[each]))
        window = (last - reach[rarest], last) if newest else (first, first + reach[rarest])
        if size[rarest]:
            # The sieves go first: their tables are far smaller than that of the records.
            tests = Conditions()
            for sieve in sieves:
                if sieve is rarest:
                    continue
                if sieve in lists and reach[rarest] * count <= TEST_COST * reach[sieve] * size[rarest]:
                    tests.add(f"+r.pos IN ({sieve.positions(connection, *window)})", *sieve.parameters)
                else:
                    tests.add(sieve.test(), *sieve.parameters)
            listing, arguments = lists[rarest]
            listing = rarest.positions(connection, *window) if rarest else f"{listing} LIMIT {count}"
            among = Conditions()
            among.add(f"r.pos IN (SELECT r.pos FROM ({listing}) r WHERE {tests})", *arguments, *tests.parameters)
            found += _lines(connection, *matching(connection, query, *window, among), direction, limit - len(found))
        first, last = (first, window[0] - 1) if newest else (window[1] + 1, last)
        count = min(4 * count, MAX_CANDIDATES)
    return found


def sifted(connection: Connection, sieves: list[Sieve], first: int, last: int) -> Conditions:
    conditions = Conditions()
    for sieve in sieves:
        passes = f"r.pos IN ({sieve.positions(connection, first, last)})" if sieve.is_indexed else sieve.test()
        conditions.add(passes, *sieve.parameters)
    return conditions


def _names_kinds(query: AuditQuery) -> bool:
    """The default phase, `calls`, matches nearly everything: listing its kinds would narrow nothing."""
    return bool(query.filters().intersection(KIND_FIELDS)) or query.phase not in ("calls", "all")


def page_of(connection: Connection, lines: Lines, next_cursor: str | None) -> Page:
    entries = with_stories(connection, lines)
    return Page(list(entries.values()), next_cursor, [position for position, _ in lines if position not in entries])


def page(connection: Connection, query: AuditQuery, last: int, span: int | None = None) -> Page:
    """Positions are given out in the order of commits, so a cursor that is one can neither skip nor repeat."""
    first = 1
    if query.cursor and query.order == "newest":
        last = int(query.cursor) - 1
    elif query.cursor:
        first = int(query.cursor) + 1
    edge = None
    if span and _position_of(connection, query.q.strip().lower()):
        span = None
    if span:
        earliest, latest = period_positions(connection, query)
        first, last = max(first, earliest), min(last, latest)
    if span and last - first >= span:
        if query.order == "newest":
            first = edge = last - span + 1
        else:
            last = edge = first + span - 1
    found = find_lines(connection, query, first, last, query.limit + 1)
    shown = found[: query.limit]
    reached = shown[-1][0] if len(found) > query.limit else edge
    return page_of(connection, shown, str(reached) if reached else None)


def chunks(database: Database, query: AuditQuery, first: int, last: int) -> Iterator[list[tuple[int, str]]]:
    """Every match, oldest first. No transaction stays open between chunks, so a slow reader holds nothing up."""
    query = query.replace(order="oldest")
    while first <= last:
        with database.connection() as connection:
            found = find_lines(connection, query, first, last, CHUNK_RECORDS)
        if found:
            yield found
        first = found[-1][0] + 1 if len(found) == CHUNK_RECORDS else last + 1


def by_id(connection: Connection, record_id: str) -> Entry | None:
    named = _position_of(connection, record_id)
    lines = connection.run("SELECT * FROM audit_lines WHERE pos = ?", (named,))
    if lines and not (entries := with_stories(connection, lines)):
        raise StoreError(f"Record {record_id} is damaged. Run `hookgate audit verify`.")
    return entries[named] if lines else None


def has_session(connection: Connection, session: str) -> bool:
    return bool(connection.run("SELECT 1 FROM audit_records WHERE session = ? LIMIT 1", (key(session),)))


def with_recorded_session(connection: Connection, query: AuditQuery, label: Callable[[str], str]) -> AuditQuery:
    """An id may have been pasted with a space, or look so much like a secret that it was recorded redacted."""
    if not (typed := query.session or query.q):
        return query
    spellings = (typed, typed.strip(), label(typed.strip()))
    session = next((each for each in spellings if each and has_session(connection, each)), "")
    if query.session:
        return query.replace(session=session or typed)
    return SessionSearch(**asdict(query), or_session=session) if session else query


def safe_filters(connection: Connection, query: AuditQuery) -> dict[str, str]:
    """Somebody who looks for a leaked secret types it into a filter, so only what the log holds anyway is spelled."""

    def is_safe(name: str, value: str) -> bool:
        if name in KIND_FIELDS and name not in ("phase", "decision"):
            return bool(connection.run(f"SELECT 1 FROM audit_kinds WHERE {name} = ? LIMIT 1", (key(value),)))
        if name == "session":
            return has_session(connection, value)
        return name in ("action", "outcome") or name not in ("q", *EFFECT_FILTERS)

    filters = {name: value for name, value in query.parameters().items() if name != "or_session"}
    return {name: value if is_safe(name, value) else f"({len(value)} characters)" for name, value in filters.items()}


def _position_of(connection: Connection, record_id: str) -> int:
    """0 if there is no such record."""
    if not re.fullmatch("[0-9a-f]{20}", record_id):
        return 0
    time = time_of_id(record_id)
    found = connection.run(
        "SELECT pos, line FROM audit_lines WHERE pos IN"
        " (SELECT pos FROM audit_records WHERE pos BETWEEN ? AND ? AND time = ?)",
        (*_positions_of(connection, time, time + 1), time),
    )
    return next((position for position, line in found if f'"id":"{record_id}"' in line[:60]), 0)


def _matching_kinds(connection: Connection, kinds: Conditions) -> tuple[list[int], int, int]:
    """The kinds, unless they are so many that a scan soon fills a page, and the positions that they lie between."""
    ((count, first, last),) = connection.run(
        f"SELECT count(*), min(first_pos), max(last_pos) FROM audit_kinds k WHERE {kinds}", kinds.parameters
    )
    if not 0 < count <= MAX_LISTED_KINDS:
        return [], first or 1, last or 0
    found = connection.run(f"SELECT kind FROM audit_kinds k WHERE {kinds}", kinds.parameters)
    return [int(kind) for (kind,) in found], first, last


def period_positions(connection: Connection, query: AuditQuery) -> tuple[int, int]:
    return _positions_of(connection, *time_range(query))


def _positions_of(connection: Connection, since: int, until: int) -> tuple[int, int]:
    """Bounds on where a period's records lie. Writers' clocks differ, so time does not quite follow position."""
    ((first, last),) = connection.run(
        "SELECT min(block), max(block) FROM audit_blocks WHERE latest >= ? AND earliest < ?", (since, until)
    )
    return (1, 0) if first is None else (first * BLOCK_RECORDS, (last + 1) * BLOCK_RECORDS - 1)
