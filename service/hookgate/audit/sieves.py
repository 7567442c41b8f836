"""The filters that the tables of terms and stories answer."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from hookgate.audit.database import Connection
from hookgate.audit.query import AuditQuery
from hookgate.audit.rows import BLOCK_RECORDS, key
from hookgate.audit.terms import as_recorded, host_term, path_term, term


class Sieve(NamedTuple):
    """Passes the records that have a row `t` in `table` for which `condition` holds."""

    table: str
    condition: str
    parameters: tuple[object, ...] = ()
    is_indexed: bool = True
    """Whether the positions that pass can be listed quickly. If not, it is only put to records found otherwise."""
    negated: bool = False

    def positions(self, connection: Connection, first: int, last: int, direction: str = "") -> str:
        bounds, order = f"t.pos BETWEEN {first} AND {last}", f"t.pos {direction}"
        if self.table == "audit_terms":
            terms = connection.dialect["terms_of_block"].format(self.condition)
            blocks = f"b.block BETWEEN {first // BLOCK_RECORDS} AND {last // BLOCK_RECORDS}"
            source, order = f"audit_blocks b CROSS JOIN {terms} WHERE {blocks}", f"b.block {direction}, {order}"
        else:
            source = f"{self.table} t WHERE {self.condition}"
        return f"SELECT t.pos FROM {source} AND {bounds}" + (f" ORDER BY {order}" if direction else "")

    def test(self) -> str:
        """Of the record `r`."""
        block = f"t.block = r.pos / {BLOCK_RECORDS} AND " if self.table == "audit_terms" else ""
        rows = f"SELECT 1 FROM {self.table} t WHERE {block}t.pos = r.pos AND {self.condition}"
        return f"{'NOT ' * self.negated}EXISTS ({rows})"


ANSWERED = Sieve("audit_stories", "t.approver <> ''")
# The outcome lets an index find them. A result takes the answer away, so it rules none out.
REVISED = Sieve("audit_stories", "t.outcome IN ('', 'not-run') AND t.answer = 'revised'")
NOTHING = Sieve("audit_stories", "1 = 0")


def has_term(wanted: str) -> Sieve:
    return Sieve("audit_terms", "t.term = ?", (wanted,))


def containing(text: str) -> str:
    """A pattern for `LIKE ? ESCAPE '!'`."""
    return "%" + re.sub("[%_!]", r"!\g<0>", text) + "%"


def sieves_of(query: AuditQuery) -> list[Sieve]:
    sieves = [has_term(term(name, value)) for name in ("finding", "secret") if (value := getattr(query, name))]
    if query.action and query.environment:  # one and the same action
        sieves.append(has_term(term("action", f"{query.action} in {query.environment}")))
    elif query.action or query.environment:
        sieves.append(has_term(term("action" if query.action else "environment", query.action or query.environment)))
    if query.contacted:
        sieves.append(_below(host_term(_host_named(query.contacted))))
    if query.path:
        sieves += _path_sieves(as_recorded(query.path))
    if (query.decision, query.outcome) == ("allow", "not-run"):
        sieves.append(NOTHING)  # only a call that was stopped is known not to have run
    elif query.outcome:
        sieves.append(Sieve("audit_stories", "t.outcome = ?", (query.outcome,)))
    if query.approver.lower() == "any":
        sieves.append(ANSWERED)
    elif query.approver:
        sieves.append(
            Sieve("audit_stories", "t.approver <> '' AND lower(t.approver) = lower(?)", (key(query.approver),))
        )
    # Only pre records have terms and stories.
    return [NOTHING] if sieves and query.phase in ("post", "event") else sieves


def _host_named(text: str) -> str:
    """People paste a whole address, or write `*.example.com`."""
    try:
        host = urlsplit(text if "//" in text else f"//{text}").hostname if text.count(":") < 2 or "/" in text else None
    except ValueError:
        host = None
    return (host or text.strip("[]")).removeprefix("*")


def _below(prefix: str) -> Sieve:
    return Sieve("audit_terms", "t.term >= ? AND t.term < ?", (prefix, prefix + "\U0010ffff"))


def _path_sieves(path: str) -> list[Sieve]:
    if re.match("/|[A-Za-z]:", path):
        return [_below(path_term(path))]
    parts = path.removeprefix("~/").split("/")
    sieves = [has_term(term("name", parts[-1]))]
    if len(parts) > 1:
        paths, pattern = _below("path:"), containing(f"/{'/'.join(parts).lower()}/")
        condition = f"{paths.condition} AND t.term LIKE ? ESCAPE '!'"
        sieves.append(Sieve(paths.table, condition, (*paths.parameters, pattern), is_indexed=False))
    return sieves
