"""What people do to the state, from the CLI, the API or the console. Each change is a record.

A change that loosens is recorded before it is made. One that tightens is made first, so that it works in an outage.
"""

import getpass
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, Self

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from hookgate.admin.answers import MAX_NOTE_LENGTH, Answer, answered, is_repeat, require_may_grant
from hookgate.admin.stop_targets import Target, Targets
from hookgate.audit import AuditLog, AuditSettings
from hookgate.model.call import ALL_TENANTS, DEFAULT_TENANT, Caller
from hookgate.model.errors import Conflict, HookgateError, NotFound
from hookgate.model.record import Record
from hookgate.redaction import Redactor
from hookgate.state import State
from hookgate.state.approvals import Approval, Status
from hookgate.state.holds import Stop
from hookgate.state.tokens import Hashed, Token, TokenSpec, describe_token, new_secret
from hookgate.state.turns import sole_turn
from hookgate.storage import StoreSettings

if TYPE_CHECKING:
    from hookgate.policy.live import LivePolicy

STORE_SECONDS = 10
# The arguments of an event in which an e-mail address says who was given a role, or who answered.
NAMING_PEOPLE = ("initiator", "decided_by", "person", "note")


class NewToken(Struct):
    secret: str
    token: Token


class HostAnswer(Struct, frozen=True):
    """What a person said to an `ask` that the host put to them itself. It is recorded, and grants nothing."""

    record: str
    granted: bool
    person: str


class StopOrder(Struct, frozen=True, forbid_unknown_fields=True):
    """One session; with no session, a whole tenant; with the tenant `*`, everything."""

    tenant: str = ""
    session: str = ""
    reason: str = ""
    unseen: bool = False
    """Take the names as they are given, though no call has used them yet."""


class SessionView(Struct):
    tenant: str
    id: str
    tainted: bool
    secrets: list[str]
    hosts: list[str]
    scripts: list[str]
    stop: Stop | None


def local_operator() -> Caller:
    """Whoever can open the store has every right over it."""
    return Caller(ALL_TENANTS, "local", initiator=getpass.getuser())


class Administration:
    """The caller has checked the actor's role. Here each operation is held to the actor's tenant."""

    def __init__(self, state: State, audit: AuditLog, policy: "LivePolicy | None" = None) -> None:
        self.state = state
        self.audit = audit
        self._policy = policy
        self.on_event: Callable[[Record], None] | None = None

    @property
    def redactor(self) -> Redactor:
        """With the patterns of the policy in force, where there is one."""
        return Redactor(self.audit.fingerprint_key, self._policy.current.redaction_patterns if self._policy else {})

    @classmethod
    @asynccontextmanager
    async def open(
        cls,
        store: StoreSettings,
        audit_settings: AuditSettings | None = None,
        timeout: float = STORE_SECONDS,
        policy: "LivePolicy | None" = None,
    ) -> AsyncIterator[Self]:
        async with (
            State.open(store, timeout) as state,
            AuditLog.open(store, audit_settings or AuditSettings()) as audit,
        ):
            yield cls(state, audit, policy)

    async def record_event(self, name: str, actor: Caller, args: dict[str, Any], **fields: str) -> Record:
        """Record something that happened to hookgate. `fields` are more of the record's, such as its `session`."""
        rest = msgspec.to_builtins(args)
        people = {key: self.redactor.note(rest.pop(key))[:MAX_NOTE_LENGTH] for key in NAMING_PEOPLE if key in rest}
        excerpt = self.redactor.excerpt(rest)
        given: dict[str, Any] = msgspec.structs.asdict(actor) | {
            key: self.redactor.text(value) for key, value in fields.items()
        }
        record = Record(
            phase="event",
            tool=name,
            args=people | excerpt.value,
            redacted=excerpt.redacted,
            truncated=excerpt.truncated,
            **given,
        )
        await self.audit.append(record)
        if self.on_event:
            self.on_event(record)
        return record

    async def create_token(
        self, actor: Caller, spec: TokenSpec, secret: str | None = None, parent: str = ""
    ) -> NewToken:
        secret = secret or new_secret()
        return NewToken(secret, await self.register_token(actor, spec, secret, parent))

    async def register_token(self, actor: Caller, spec: TokenSpec, secret: str | Hashed, parent: str = "") -> Token:
        spec = replace(spec, tenant=_tenant_for(actor, spec.tenant))
        token = replace(describe_token(secret, spec, created_by=actor.token), parent=parent)
        await self.record_event("token.create", actor, msgspec.structs.asdict(token), tenant=token.tenant)
        await self.state.tokens.add(secret, token)
        return token

    async def tokens(self, actor: Caller) -> list[Token]:
        return [token for token in await self.state.tokens.all() if actor.sees(token.tenant)]

    async def revoke_token(self, actor: Caller, name_or_id: str) -> Token:
        named = [token for token in await self.tokens(actor) if name_or_id in (token.id, token.name)]
        active = [token for token in named if token.status == "active"]
        if not named:
            raise NotFound(f"No token has the name or id {name_or_id!r}. `hookgate token list` shows them.")
        if len(active) > 1:
            raise Conflict(f"Several tokens have that name. Give an id: {', '.join(token.id for token in active)}.")
        self.audit.make_room()
        token = await self._revoke(active[0]) if active else named[-1]
        # Its runs' tokens too, even if it has expired itself: whoever held it may hold theirs.
        minted = [each for each in await self.tokens(actor) if each.parent == token.id and each.status == "active"]
        for each in minted:
            await self.state.tokens.revoke(each.id)
        for each in (*active, *minted):
            await self.record_event("token.revoke", actor, {"id": each.id, "name": each.name}, tenant=each.tenant)
        return token

    async def _revoke(self, token: Token) -> Token:
        if token.role != "admin":
            return await self.state.tokens.revoke(token.id)
        # In turn, or two admins could each revoke the other.
        async with sole_turn(self.state.store, "admin-tokens"):
            admins = [one for one in await self.state.tokens.all() if (one.role, one.status) == ("admin", "active")]
            if not any(other.id != token.id and other.caller.sees(token.tenant) for other in admins):
                raise Conflict("That is the last admin token with its reach. Create another, then revoke this one.")
            return await self.state.tokens.revoke(token.id)

    async def approvals(self, actor: Caller, status: Status | None = None) -> list[Approval]:
        every = await self.state.approvals.all()
        return [approval for approval in every if actor.sees(approval.tenant) and status in (None, approval.status)]

    async def approval(self, actor: Caller, approval_id: str) -> Approval:
        wanted = approval_id.strip().lower()
        found = next((approval for approval in await self.approvals(actor) if approval.id == wanted), None)
        if (found := found or await self.state.approvals.past(wanted)) and actor.sees(found.tenant):
            return found
        raise NotFound(f"There is no approval {approval_id!r}, or it has expired. A retry of the call makes a new one.")

    async def answer(self, actor: Caller, approval_id: str, granted: bool, answer: Answer) -> Approval:
        seen = await self.approval(actor, approval_id)
        if granted:
            require_may_grant(seen, actor)
        terms = replace(answer, note=self.redactor.note(answer.note))
        decided = answered(seen, actor.initiator or actor.token, granted, terms)
        # In turn, so that of two people who answer at once, only the one whose answer counts is recorded.
        async with sole_turn(self.state.store, f"approval:{seen.id}"):
            now = await self.approval(actor, approval_id)
            if is_repeat(now, decided):
                return now
            # A grant that is not yet spent can be taken back.
            if now != seen or now.status not in (("pending",) if granted else ("pending", "granted")):
                raise Conflict(f"Approval {now.id} is {now.status} already ({now.decided_by}).")
            if granted:
                await self._record_answer("approval.grant", actor, decided)
            await self.state.approvals.decide(now, decided)
            if not granted:
                await self._record_answer("approval.refuse", actor, decided)
        return decided

    async def _record_answer(self, name: str, actor: Caller, decided: Approval) -> None:
        terms = {name: getattr(decided, name) for name in ("decided_by", "scope", "expires", "note", "tool", "args")}
        about = {name: getattr(decided, name) for name in ("tenant", "session", "agent", "run", "rule")}
        await self.record_event(name, actor, terms, approval=decided.id, **about)

    async def record_host_answer(self, caller: Caller, answer: HostAnswer) -> None:
        asked = await self.audit.get(answer.record)
        if not asked or asked.decision != "ask" or (asked.tenant, asked.token) != (caller.tenant, caller.token):
            raise NotFound("That is not the record of an `ask` that this token got.")
        if asked.approval:
            raise Conflict(f"That call waits for approval {asked.approval}, which no answer at the host can grant.")
        await self.record_event("ask.answer", caller, msgspec.structs.asdict(answer), session=asked.session)

    async def session(self, actor: Caller, tenant: str, session: str) -> SessionView:
        try:
            target = await self.target(actor, StopOrder(tenant, session))
        except NotFound:
            target = Target(_tenant_for(actor, tenant), self.redactor.text(session))
        tenant, session = target.tenant, target.session
        memory = await self.state.sessions.recall(tenant, session)
        stops = [stop for stop in await self.state.holds.stops() if stop.covers(tenant, session)]
        facts = memory.facts
        stop = stops[0] if stops else None
        return SessionView(tenant, session, facts.tainted, facts.secrets, facts.hosts, list(memory.scripts), stop)

    async def clear_session(self, actor: Caller, tenant: str, session: str) -> None:
        target = await self.target(actor, StopOrder(tenant, session))
        tenant, session = target.tenant, target.session
        await self.record_event("session.clear", actor, {}, tenant=tenant, session=session)
        await self.state.forget_session(tenant, session)
        await self.state.devices.order_clearing(tenant, session)

    async def stops(self, actor: Caller) -> list[Stop]:
        return [
            stop for stop in await self.state.holds.stops() if actor.sees(stop.tenant) or stop.tenant == ALL_TENANTS
        ]

    async def target(self, actor: Caller, order: StopOrder) -> Target:
        """What the order names, as the gate knows it."""
        session = self.redactor.text(order.session)
        if order.unseen or not (session or order.tenant.strip()):
            target = Target(_tenant_for(actor, order.tenant.strip()), session.strip() or session)
            if target.session and target.tenant == ALL_TENANTS:
                raise HookgateError("A session belongs to one tenant. Name it.")
            return target
        return await Targets(self.state, self.audit, actor).find(order.tenant, session)

    async def stop(self, actor: Caller, order: StopOrder) -> Target:
        self.audit.make_room()
        target = await self.target(actor, order)
        reason = self.redactor.text(order.reason)[:1000] or "by an admin"
        stop = Stop(target.tenant, target.session, reason, actor.initiator or actor.token, datetime.now(UTC))
        if await self.state.holds.stop(stop):
            await self.record_event("session.stop", actor, {"reason": reason}, tenant=stop.tenant, session=stop.session)
        return target

    async def release(self, actor: Caller, order: StopOrder) -> Target:
        session = self.redactor.text(order.session)
        tenant = order.tenant.strip() or ("" if session else _tenant_for(actor, ""))
        stops = [stop for stop in await self.state.holds.stops() if actor.sees(stop.tenant)]
        named = [stop for stop in stops if (stop.tenant, stop.session) == (tenant, session)] or [
            stop
            for stop in stops
            if tenant.casefold() in ("", stop.tenant.casefold())
            and stop.session in (session, session.strip() or session)
        ]
        if not named:
            raise NotFound("There is no such stop. `hookgate session stops` lists them.")
        if len(named) > 1:
            raise Conflict(f"Several tenants have such a stop: {', '.join(stop.tenant for stop in named)}. Name one.")
        stop = named[0]
        await self.record_event("session.release", actor, {}, tenant=stop.tenant, session=stop.session)
        await self.state.sessions.reset("strikes", stop.tenant, stop.session)
        await self.state.holds.release(stop.tenant, stop.session)
        return Target(stop.tenant, stop.session)


def _tenant_for(actor: Caller, tenant: str) -> str:
    """The tenant that was named, if the actor may see it. Where none was, the actor's own or the default one."""
    if not tenant:
        return DEFAULT_TENANT if actor.tenant == ALL_TENANTS else actor.tenant
    if not actor.sees(tenant):
        raise NotFound(f"This token is for the tenant {actor.tenant} alone.")
    return tenant
