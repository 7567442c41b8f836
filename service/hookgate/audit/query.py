"""Questions put to the log, and their answers."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Literal, Self

import msgspec
from msgspec import Struct

from hookgate.audit.chain import Entry, Outcome
from hookgate.audit.times import EPOCH, MINUTE_MICROS, to_micros
from hookgate.model.call import ALL_TENANTS
from hookgate.model.effects import Verb
from hookgate.model.errors import HookgateError, NotFound
from hookgate.model.times import parse_period

MAX_LIMIT = 1000
MAX_FILTER_CHARS = 4096

Phase = Literal["calls", "pre", "post", "event", "all"]
Field = Literal["rule", "tool", "decision", "session", "tenant", "token", "agent", "run", "initiator", "host", "policy"]
Grouping = Literal[Field, "minute", "hour", "day"]
Rank = Literal["total", "stopped", "deny", "ask"]
EFFECT_FILTERS = frozenset({"contacted", "path", "action", "environment", "outcome", "finding", "approver", "secret"})


class AuditQuery(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """Filters, which must all hold. An empty one matches everything."""

    since: datetime | None = None
    until: datetime | None = None
    """The first moment that is left out."""
    phase: Phase = "calls"
    """`calls` is `pre` and `post`; `event` is what happened to hookgate itself."""
    tenant: str = ""
    token: str = ""
    agent: str = ""
    run: str = ""
    initiator: str = ""
    host: str = ""
    session: str = ""
    tool: str = ""
    decision: Literal["allow", "ask", "deny", ""] = ""
    rule: str = ""
    policy: str = ""
    contacted: str = ""
    """A host, with those under it. This filter and the seven after it match a call's pre record."""
    path: str = ""
    """A file or folder, with all below it."""
    action: Literal[Verb, ""] = ""
    environment: str = ""
    outcome: Outcome = ""
    finding: str = ""
    """Any rule that fired, even in shadow or lifted by an exception."""
    approver: str = ""
    """The person who granted or refused the call, or `any`."""
    secret: str = ""
    """A kind of secret that the call sends away, or `any`."""
    q: str = ""
    """Text that the call's arguments, scripts, folder, tool, rule, reason or error contain; or an id."""
    order: Literal["newest", "oldest"] = "newest"
    limit: int = 100
    cursor: str = ""

    def __post_init__(self) -> None:
        if not 1 <= self.limit <= MAX_LIMIT:
            raise HookgateError(f"limit must be between 1 and {MAX_LIMIT}. Follow next_cursor for more.")
        if self.cursor and not (self.cursor.isascii() and self.cursor.isdigit() and len(self.cursor) < 19):
            raise HookgateError("This cursor is not one that the audit log gave out. Pass next_cursor unchanged.")
        if self.since and self.until and to_micros(self.since) > to_micros(self.until):
            raise HookgateError(f"since ({self.since.isoformat()}) is later than until ({self.until.isoformat()}).")

    @classmethod
    def parse(cls, given: Mapping[str, object]) -> Self:
        """From text as people type it: a URL's parameters, a form or the command line."""
        fields = {name: value for name, value in given.items() if value not in (None, "")}
        for name, value in fields.items():
            if name not in cls.__struct_fields__:
                raise HookgateError(f"There is no filter {name!r}. Choose from {', '.join(cls.__struct_fields__)}.")
            if not isinstance(value, str):
                continue
            if len(value) > MAX_FILTER_CHARS:
                raise HookgateError(f"{name} is longer than {MAX_FILTER_CHARS} characters.")
            if re.search("[\ud800-\udfff]", value):
                raise HookgateError(f"{name} is not valid Unicode.")
            if name in ("since", "until"):
                fields[name] = parse_period(value)[name == "until"]
            elif name in ("phase", "decision", "order", "action", "outcome"):
                fields[name] = value.strip().lower()
            elif name not in ("q", "session"):
                fields[name] = value.strip() or value
        try:
            return msgspec.convert(fields, cls, strict=False)
        except msgspec.ValidationError as error:
            raise HookgateError(f"A filter is not valid: {str(error).replace('$.', '')}.") from error

    def replace(self, **changes: object) -> Self:
        return msgspec.structs.replace(self, **changes)

    def within(self, tenant: str) -> Self:
        """Held to what a token of that tenant may see."""
        if tenant == ALL_TENANTS:
            return self
        if self.tenant not in ("", tenant):
            raise NotFound(f"This token is for the tenant {tenant} alone.")
        return self.replace(tenant=tenant)

    def whole_minutes(self) -> Self:
        since = self.since and EPOCH + to_micros(self.since) // MINUTE_MICROS * timedelta(minutes=1)
        until = self.until and EPOCH - -to_micros(self.until) // MINUTE_MICROS * timedelta(minutes=1)
        return self.replace(since=since, until=until)

    def parameters(self) -> dict[str, str]:
        """What differs from the defaults, in the form that `parse` reads."""
        return {name: str(value) for name, value in msgspec.to_builtins(self).items()}

    def filters(self) -> set[str]:
        return self.parameters().keys() - {"phase", "order", "limit", "cursor"}

    def is_unfiltered(self) -> bool:
        return self.phase == "all" and not self.filters()


class SessionSearch(AuditQuery, frozen=True, kw_only=True):
    """A search whose text is also a session's id."""

    or_session: str


class Page(Struct):
    records: list[Entry]
    next_cursor: str | None
    damaged: list[int] = []
    """The positions of records that belong on this page, but were altered so that they cannot be read."""


class Count(Struct):
    key: str
    """A field's value, or the start of a minute, hour or day."""
    total: int
    allow: int
    ask: int
    deny: int
