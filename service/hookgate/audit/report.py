"""What an agent or a tenant did in a period, who agreed, and why that account may be incomplete."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec import Struct

from hookgate.audit.chain import Entry
from hookgate.audit.counts import counts
from hookgate.audit.database import Database
from hookgate.audit.gaps import Gap, known_gaps, period_of
from hookgate.audit.losses import Loss
from hookgate.audit.query import MAX_LIMIT, AuditQuery, Count, Field
from hookgate.audit.search import LAST_POSITION, find_lines, page_of
from hookgate.audit.sieves import ANSWERED, Sieve, has_term
from hookgate.audit.terms import LOOKS, USED_EXCEPTION, term
from hookgate.audit.times import format_time, to_micros

LISTED_CALLS = 50
REFUSED = Sieve("audit_stories", "t.outcome = 'not-run' AND t.answer NOT IN ('granted', 'revised')")
MAY_HAVE_RUN = Sieve("audit_stories", "t.outcome = 'not-run'", is_indexed=False, negated=True)


class Section(NamedTuple):
    """One list of calls in a report."""

    heading: str
    sieves: tuple[Sieve, ...]
    causes: Callable[[Entry], Iterable[str]]

    def why(self, call: Entry) -> str:
        """What put the call on the list."""
        return ", ".join(dict.fromkeys(filter(None, self.causes(call))))


def _changes(call: Entry) -> list[str]:
    actions = [each for each in call.effects.actions if each.environment == "production" and each.verb not in LOOKS]
    return [" ".join(filter(None, (each.verb, each.service, each.kind, each.name))) for each in actions]


def _rules(call: Entry) -> list[str]:
    return [call.rule, *(each.rule for each in call.findings if each.decision != "warn" and not each.lifted_by)]


def _exceptions(call: Entry) -> list[str]:
    return [f"{each.lifted_by} for {each.rule}" for each in call.findings if each.lifted_by.startswith("exception")]


def _secrets(call: Entry) -> list[str]:
    return [*call.effects.secrets, *(f"to {host}" for host in call.effects.hosts)]


SECTIONS = {
    "production": Section("Changes to production", (has_term(term("changes", "production")), MAY_HAVE_RUN), _changes),
    "approvals": Section("Approvals", (ANSWERED,), _rules),
    "exceptions": Section("Exceptions used", (has_term(USED_EXCEPTION),), _exceptions),
    "secrets": Section("Secrets that left", (has_term(term("secret", "any")), MAY_HAVE_RUN), _secrets),
    "refusals": Section("Not allowed", (REFUSED,), _rules),
}


class Revision(Struct):
    policy: str
    first: str
    last: str
    calls: int


class Report(Struct, kw_only=True):
    filters: dict[str, str]
    made: str
    log_begins: str
    """The time of the log's oldest record. It says nothing of what came before."""
    calls: Count
    tools: list[Count]
    rules: list[Count]
    initiators: list[Count]
    runs: list[Count]
    revisions: list[Revision]
    production: list[Entry]
    """The calls that changed production, or may have. Like the four lists after it, it holds the latest."""
    approvals: list[Entry]
    """The calls that a person granted or refused."""
    exceptions: list[Entry]
    """The calls in which an exception lifted a finding."""
    secrets: list[Entry]
    """The calls that sent a secret away, or may have."""
    refusals: list[Entry]
    """The calls that did not run, and that nobody granted."""
    shortened: list[str]
    """The names of those lists that leave earlier calls out."""
    gaps: list[Gap]


def report(database: Database, query: AuditQuery, lost_tails: list[Loss]) -> Report:
    query = query.whole_minutes().replace(phase="calls", order="newest", limit=MAX_LIMIT, cursor="")
    calls = query.replace(phase="pre")

    def by(field: Field) -> list[Count]:
        with database.connection() as connection:
            return counts(connection, calls, field, "total")

    decisions = {count.key: count.total for count in by("decision")}
    allow, ask, deny = (decisions.get(name, 0) for name in ("allow", "ask", "deny"))
    runs = by("run")
    now = format_time(to_micros(datetime.now(UTC)))
    begins = period_of(database, AuditQuery(phase="all"))[0] or now
    with database.connection() as connection:
        found = {
            name: find_lines(connection, calls, 1, LAST_POSITION, LISTED_CALLS + 1, section.sieves)
            for name, section in SECTIONS.items()
        }
        pages = {name: page_of(connection, lines[:LISTED_CALLS], None) for name, lines in found.items()}
    gaps = known_gaps(database, query, runs, lost_tails, begins, now)
    if damaged := {position for page in pages.values() for position in page.damaged}:
        gaps.append(Gap("damaged", "", "", f"{len(damaged)} records cannot be read. Run `hookgate audit verify`."))
    return Report(
        filters={name: value for name, value in query.parameters().items() if name in query.filters()},
        made=now,
        log_begins=begins,
        calls=Count("calls", allow + ask + deny, allow, ask, deny),
        tools=by("tool"),
        rules=by("rule"),
        initiators=by("initiator"),
        runs=runs,
        revisions=sorted((_revision(database, calls, count) for count in by("policy")), key=lambda found: found.first),
        production=_last_verdicts(pages["production"].records),
        approvals=_one_row_each(pages["approvals"].records),
        exceptions=_last_verdicts(pages["exceptions"].records),
        secrets=_last_verdicts(pages["secrets"].records),
        refusals=pages["refusals"].records,
        shortened=[name for name, lines in found.items() if len(lines) > LISTED_CALLS],
        gaps=gaps,
    )


def _last_verdicts(listed: list[Entry]) -> list[Entry]:
    """A verdict leaves a list only for a later one on the very same call."""
    later = {str(call.facts.get("revises")): (call.tool, call.args) for call in listed}
    return [call for call in listed if call.answer != "revised" or later.get(call.id) != (call.tool, call.args)]


def _one_row_each(answered: list[Entry]) -> list[Entry]:
    """Every use of a grant is listed. An attempt that was stopped is listed only if no later one had its answer."""
    latest = {(call.approval, call.answer): call for call in reversed(answered)}
    return [
        call
        for call in answered
        if call.decision == "allow" or not call.approval or latest[call.approval, call.answer] is call
    ]


def _revision(database: Database, calls: AuditQuery, count: Count) -> Revision:
    return Revision(count.key, *period_of(database, calls.replace(policy=count.key)), count.total)
