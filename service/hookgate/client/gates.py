"""The gate for a Python program: in its own process, or on a server. Both are thread-safe."""

import asyncio
import json
from abc import ABC, abstractmethod
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, suppress
from typing import Self, cast

import msgspec
from anyio.from_thread import BlockingPortal

from hookgate.admin.administration import Administration, HostAnswer
from hookgate.admin.definitions import see_listing
from hookgate.analysis import analyse
from hookgate.audit.chain import Entry
from hookgate.audit.query import MAX_LIMIT, AuditQuery
from hookgate.gate.pipeline import Gate
from hookgate.gate.settings import GateSettings
from hookgate.gate.verdicts import as_refusal, unrecorded_denial
from hookgate.hosts import NATIVE
from hookgate.model.call import Call, Caller
from hookgate.model.definitions import Listing, ToolFacts
from hookgate.model.errors import BadEvent, HookgateError, Refusal, Unreachable
from hookgate.model.limits import check_body_size
from hookgate.model.verdict import Verdict
from hookgate.policy.live import LivePolicy
from hookgate.policy.settings import PolicySettings
from hookgate.state.tokens import MAX_WAIT_SECONDS
from hookgate.storage import StoreSettings
from hookgate.workers import in_background

REMOTE_TIMEOUT_SECONDS = 10


class GateClient(ABC):
    def __init__(self) -> None:
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    def check(self, call: Call) -> Verdict:
        """The verdict on a pre event, or the receipt for a post event. Never raises: a failure is a deny."""
        try:
            return self._check(call)
        except HookgateError as error:
            return unrecorded_denial(error if isinstance(error, Refusal) else Unreachable(str(error)))
        except Exception as error:
            return unrecorded_denial(as_refusal(error))

    def answer(self, verdict: Verdict, granted: bool, person: str) -> None:
        """Record a person's answer to an interactive `ask`. If this raises, do not run the call."""
        self._answer(HostAnswer(verdict.id, granted, person))

    @abstractmethod
    def refuse(self, call: Call, refusal: Refusal) -> Verdict:
        """Deny a call that could not be read or judged, and record that if the gate can be reached."""

    @abstractmethod
    def see_tools(self, listing: Listing) -> dict[str, ToolFacts]:
        """Report an MCP server's tools, and learn what the gate knows of each."""

    @abstractmethod
    def _check(self, call: Call) -> Verdict: ...

    @abstractmethod
    def _answer(self, answer: HostAnswer) -> None: ...


class EmbeddedGate(GateClient):
    def __init__(
        self, store: StoreSettings, policy: PolicySettings, caller: Caller, settings: GateSettings | None = None
    ) -> None:
        super().__init__()
        self._caller = caller
        live_policy = LivePolicy(policy, analyse)

        opened: Future[tuple[BlockingPortal, Gate, Administration]] = Future()

        async def hold_open() -> None:
            async with Administration.open(store, policy=live_policy) as admin:
                await live_policy.require_newest(admin.state.store)
                gate = Gate(admin.state, admin.audit, live_policy, settings or GateSettings())
                async with BlockingPortal() as portal:
                    opened.set_result((portal, gate, admin))
                    await portal.sleep_until_stopped()

        # All that must be closed lives on a daemon thread, so an exit with no `close` has nothing to wait for.
        # The records are durable already, and the next reader indexes them.
        closed = in_background(lambda: asyncio.run(hold_open()))
        wait(cast(list[Future[object]], [opened, closed]), return_when=FIRST_COMPLETED)
        if not opened.done():
            closed.result()
        self._portal, self._gate, self._admin = opened.result()
        self._resources.callback(closed.result)
        self._resources.callback(lambda: self._portal.call(self._portal.stop, False))

    def refuse(self, call: Call, refusal: Refusal) -> Verdict:
        return self._portal.call(self._gate.refuse, call, self._caller, refusal)

    def records(self, session: str) -> list[Entry]:
        """All the records of a session, oldest first."""
        query = AuditQuery(session=session, phase="all", order="oldest", limit=MAX_LIMIT)
        page = self._portal.call(self._admin.audit.query, query)
        found = list(page.records)
        while page.next_cursor:
            page = self._portal.call(self._admin.audit.query, query.replace(cursor=page.next_cursor))
            found += page.records
        return found

    def see_tools(self, listing: Listing) -> dict[str, ToolFacts]:
        return self._portal.call(see_listing, self._admin, self._caller, listing)

    def _check(self, call: Call) -> Verdict:
        try:
            call, _ = as_received(call)
        except Refusal as refusal:
            return self.refuse(call, refusal)
        return self._portal.call(self._gate.decide, call, self._caller)

    def _answer(self, answer: HostAnswer) -> None:
        self._portal.call(self._admin.record_host_answer, self._caller, answer)


class RemoteGate(GateClient):
    def __init__(self, url: str, token: str | None, timeout: float = REMOTE_TIMEOUT_SECONDS) -> None:
        from hookgate.client.api import ApiClient

        super().__init__()
        self._timeout = timeout
        self._api = self._resources.enter_context(ApiClient(url, token, timeout))
        self._wait: float | None = None

    def refuse(self, call: Call, refusal: Refusal) -> Verdict:
        with suppress(Exception):
            denial = {"call": msgspec.Raw(_wire_form(call)), "cause": refusal.cause, "reason": str(refusal)}
            return self._api.post("/v1/check/denial", denial, into=Verdict)
        return unrecorded_denial(refusal)

    def see_tools(self, listing: Listing) -> dict[str, ToolFacts]:
        return self._api.post("/v1/check/tools", listing, into=dict[str, ToolFacts])

    def _check(self, call: Call) -> Verdict:
        if self._wait is None:
            self._wait = min(float(self._api.get("/v1/whoami")["wait"]), MAX_WAIT_SECONDS)
            self._api.timeout = self._timeout + self._wait
        return self._api.post("/v1/check", msgspec.Raw(_wire_form(call)), into=Verdict)

    def _answer(self, answer: HostAnswer) -> None:
        self._api.post("/v1/check/answer", answer)


def as_received(call: Call) -> tuple[Call, int]:
    """The call after its wire form, and that form's size. The limits and verdicts are then those of a hook's event."""
    body = _wire_form(call)
    check_body_size(len(body))
    return NATIVE.decode(body, call.phase), len(body)


def _wire_form(call: Call) -> bytes:
    try:
        return json.dumps(msgspec.to_builtins(call), allow_nan=False).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise BadEvent(f"The call's arguments cannot be written as JSON ({type(error).__name__}).") from error
