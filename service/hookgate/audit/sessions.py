"""The sessions that were active in a period."""

from msgspec import Struct

from hookgate.audit.counts import session_tallies
from hookgate.audit.database import Connection
from hookgate.audit.query import AuditQuery
from hookgate.audit.rows import SPANS, key
from hookgate.audit.search import LAST_POSITION, matching, time_range
from hookgate.audit.times import MICROS, format_time
from hookgate.model.errors import HookgateError


class SessionSummary(Struct):
    """The same id in two tenants is two sessions."""

    tenant: str
    session: str
    agent: str
    host: str
    last_seen: str
    allow: int
    ask: int
    deny: int


def sessions(connection: Connection, query: AuditQuery) -> list[SessionSummary]:
    """The `limit` that were seen last, latest first. The period is widened to whole minutes."""
    if unknown := query.filters() - {"since", "until", "tenant", "session"}:
        raise HookgateError(f"Sessions are listed by since, until, tenant and session, and not by {min(unknown)}.")
    query = query.whole_minutes().replace(phase="calls")
    if not (latest := _latest(connection, query)):
        return []
    in_period, parameters = session_tallies(connection, query)
    totals = connection.run(
        f"SELECT tenant, session, sum(allow), sum(ask), sum(deny) FROM ({in_period}) t"
        f" WHERE session IN ({','.join('?' * len(latest))}) GROUP BY 1, 2",
        [*parameters, *(session for _, session in latest)],
    )
    found = []
    for tenant, session, *counts in totals:
        if (tenant, session) not in latest:
            continue
        source, parameters = matching(connection, query.replace(tenant=tenant, session=session), 1, LAST_POSITION)
        for agent, host, time in connection.run(
            f"SELECT agent, host, time FROM (SELECT r.kind, r.time FROM {source} ORDER BY r.pos DESC LIMIT 1) newest"
            " JOIN audit_kinds k ON k.kind = newest.kind",
            parameters,
        ):
            found.append(SessionSummary(tenant, session, agent, host, format_time(time), *map(int, counts)))
    return sorted(found, key=lambda summary: summary.last_seen, reverse=True)


def _latest(connection: Connection, query: AuditQuery) -> set[tuple[str, str]]:
    since, until = (micros // MICROS for micros in time_range(query))
    wanted = {name: key(value) for name in ("tenant", "session") if (value := getattr(query, name))}
    count = 4 * query.limit
    while True:
        minutes = connection.run(
            "SELECT tenant, session FROM audit_session_tallies WHERE span = ? AND start >= ? AND start < ?"
            f"{''.join(f' AND {name} = ?' for name in wanted)} ORDER BY start DESC LIMIT ?",
            (SPANS["minute"], since, until, *wanted.values(), count),
        )
        if len(distinct := dict.fromkeys(minutes)) >= query.limit or len(minutes) < count:
            return set(list(distinct)[: query.limit])
        count *= 8
