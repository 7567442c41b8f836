"""Counts of records, read from tallies by the minute, hour and day wherever those can answer.

A call that facts had judged again has two verdicts, and counts once: the one that was revised is taken off again.
"""

from collections.abc import Iterator

from hookgate.audit.database import Connection
from hookgate.audit.query import EFFECT_FILTERS, AuditQuery, Count, Grouping, Rank
from hookgate.audit.rows import DECISIONS, SPANS, key
from hookgate.audit.search import LAST_POSITION, kind_conditions, matching, period_positions, sifted, time_range
from hookgate.audit.sieves import REVISED, Sieve, sieves_of
from hookgate.audit.times import MICROS, format_second

_BY_DECISION = ", ".join(f"sum(CASE k.decision WHEN '{name}' THEN t.total ELSE 0 END) AS {name}" for name in DECISIONS)


def counts(connection: Connection, query: AuditQuery, by: Grouping, rank: Rank) -> list[Count]:
    """The period is widened to whole minutes. By time: every bucket with records. By a field: the top `limit`."""
    query = query.whole_minutes()
    is_tallied = query.filters() <= {"since", "until", "tenant"} and query.phase in ("calls", "pre")
    if by == "session" and is_tallied:
        sql, parameters = _from_session_tallies(connection, query)
    else:
        sql, parameters = _from_kinds(connection, query, by)
    if by in SPANS:
        found = connection.run(f"SELECT * FROM ({sql}) counted WHERE total > 0 ORDER BY label", parameters)
        return [Count(f"{format_second(start)}Z", *map(int, numbers)) for start, *numbers in found]
    score = "ask + deny" if rank == "stopped" else rank
    found = connection.run(
        f"SELECT * FROM ({sql}) counted WHERE label <> '' AND {score} > 0 ORDER BY {score} DESC, label LIMIT ?",
        (*parameters, query.limit),
    )
    return [Count(label, *map(int, numbers)) for label, *numbers in found]


def _from_kinds(connection: Connection, query: AuditQuery, by: Grouping) -> tuple[str, list[object]]:
    if by in SPANS:
        detail, label = f"start / {SPANS[by]} * {SPANS[by]}", "t.detail"
    else:
        detail, label = ("session", "t.detail") if by == "session" else ("''", f"k.{by}")
    if by == "session" or query.filters() & {"session", "q", *EFFECT_FILTERS}:
        source, parameters = _records(connection, query)
        columns = "start, kind, session"
    else:
        source, parameters = _tallies("audit_tallies", query, SPANS.get(by, SPANS["day"])), []
        columns = "start, kind"
    revised, more = _records(connection, query, REVISED)
    source = f"SELECT {columns}, total FROM ({source}) t UNION ALL SELECT {columns}, -1 FROM ({revised}) r"
    kinds = kind_conditions(query)
    # Summing before the join looks each kind up once.
    summed = f"SELECT {detail} AS detail, kind, sum(total) AS total FROM ({source}) source GROUP BY 1, 2"
    return (
        f"SELECT {label} AS label, sum(t.total) AS total, {_BY_DECISION}"
        f" FROM ({summed}) t JOIN audit_kinds k ON k.kind = t.kind WHERE {kinds} GROUP BY 1",
        parameters + more + kinds.parameters,
    )


def _from_session_tallies(connection: Connection, query: AuditQuery) -> tuple[str, list[object]]:
    total = "total" if query.phase == "calls" else "allow + ask + deny"
    source, parameters = session_tallies(connection, query)
    return (
        f"SELECT session AS label, sum({total}) AS total, sum(allow) AS allow, sum(ask) AS ask, sum(deny) AS deny"
        f" FROM ({source}) t {'WHERE tenant = ?' if query.tenant else ''} GROUP BY 1",
        [*parameters, key(query.tenant)] if query.tenant else parameters,
    )


def session_tallies(connection: Connection, query: AuditQuery) -> tuple[str, list[object]]:
    """Rows whose sums for a session and tenant are its counts in the period."""
    revised, parameters = _records(connection, query, REVISED)
    by_decision = ", ".join(f"CASE k.decision WHEN '{name}' THEN -1 ELSE 0 END" for name in DECISIONS)
    return (
        f"{_tallies('audit_session_tallies', query, SPANS['day'])} UNION ALL"
        f" SELECT 0, r.start, r.session, k.tenant, -1, {by_decision} FROM ({revised}) r"
        " CROSS JOIN audit_kinds k WHERE k.kind = r.kind",
        parameters,
    )


def _records(connection: Connection, query: AuditQuery, *more: Sieve) -> tuple[str, list[object]]:
    among = sifted(connection, [*more, *sieves_of(query)], *period_positions(connection, query))
    records, parameters = matching(connection, query, 1, LAST_POSITION, among)
    return f"SELECT r.time / {MICROS} AS start, r.kind, r.session, 1 AS total FROM {records}", parameters


def _tallies(table: str, query: AuditQuery, widest: int) -> str:
    since, until = time_range(query)
    spans = [span for span in SPANS.values() if span <= widest]
    return " UNION ALL ".join(
        f"SELECT * FROM {table} WHERE span = {span} AND start >= {start} AND start < {end}"
        for span, start, end in _cover(since // MICROS, until // MICROS, spans)
    )


def _cover(start: int, end: int, spans: list[int]) -> Iterator[tuple[int, int, int]]:
    """Cover a period with the widest buckets that fit: days in the middle, then hours and minutes at its edges."""
    span, *wider = spans
    if wider:
        inner_start, inner_end = -(-start // wider[0]) * wider[0], end // wider[0] * wider[0]
        if inner_start < inner_end:
            yield span, start, inner_start
            yield from _cover(inner_start, inner_end, wider)
            start = inner_end
    yield span, start, end
