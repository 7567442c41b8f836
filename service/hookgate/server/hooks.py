"""The hook routes, as a plain ASGI app in front of Litestar, whose per-request work would slow every call.

Hosts run the tool on anything but a 200 that denies, so that is how every failure here is answered.
"""

import asyncio
import contextlib
import math
from functools import partial
from time import monotonic
from typing import Any

from litestar.types import Receive, Send

from hookgate.gate.pipeline import QUEUE_SECONDS, Arrival, Gate
from hookgate.gate.verdicts import CANARY_TOOL, FAILURE_CAUSES, as_refusal, unrecorded_denial
from hookgate.hosts import HOSTS, NATIVE, EventFormat, deny_for_unknown_host
from hookgate.model.call import Call, Phase
from hookgate.model.errors import BadEvent, BadToken, Overloaded, Refusal, StoreError, UnknownRoute
from hookgate.model.verdict import Verdict
from hookgate.server.auth import bearer
from hookgate.server.bodies import ARRIVED, Bodies
from hookgate.server.connections import KNOWN
from hookgate.server.metrics import Metrics
from hookgate.state.tokens import Token

CHECK_PATH = "/v1/check"
PHASES: tuple[Phase, ...] = ("pre", "post")
ROUTES: dict[str, tuple[EventFormat, Phase]] = {
    CHECK_PATH: (NATIVE, "pre"),
    **{f"/v1/hooks/{name}/{phase}": (host, phase) for name, host in HOSTS.items() for phase in PHASES},
}
MAX_IN_FLIGHT = 512
MAX_WAITING = 1000
# Short of the time for which a proxy waits.
MAX_QUEUE_SECONDS = 20
# A host that gives up runs the call. One that states no time-out may wait only 5 s, as in Gemini CLI's own example.
UNSTATED_QUEUE_SECONDS = 3.5
# What a wait leaves of the host's time-out, beyond two verdicts' deadlines.
REPLY_SECONDS = 1
_CONTENT_TYPE = (b"content-type", b"application/json")


def is_hook_path(path: str) -> bool:
    """Mistyped paths too, such as the doubled slash that a base URL's last slash makes: a 404 would be an allow."""
    return path in ROUTES or "/v1/hooks" in path.lower() or path.lower().strip("/") == CHECK_PATH[1:]


class HookRoutes:
    def __init__(self, gate: Gate, metrics: Metrics) -> None:
        self._gate = gate
        self._metrics = metrics
        self._in_flight = 0
        self._bodies = Bodies()

    async def __call__(self, scope: dict[str, Any], receive: Receive, send: Send) -> None:
        host, phase = ROUTES.get(scope["path"]) or _nearest_route(scope["path"])
        call = Call("", {}, host.name if host else "", phase)
        headers = dict(scope["headers"])
        token, body, seconds = None, b"", 0.0
        self._in_flight += 1
        try:
            if self._in_flight - self._gate.waiting - self._bodies.uploading > MAX_IN_FLIGHT:
                raise Overloaded
            arrived = monotonic()
            token = await self._authenticate(headers)
            scope[KNOWN], spent = True, monotonic() - arrived
            body = await self._bodies.read(receive, ARRIVED in scope)
            started = monotonic()
            call = await self._decode(scope, host, phase, token, body)
            spare = self._spare_seconds(headers.get(b"x-hookgate-timeout"))
            unstated = QUEUE_SECONDS if host is NATIVE else UNSTATED_QUEUE_SECONDS
            queue_until = arrived + (unstated if spare == math.inf else min(spare, MAX_QUEUE_SECONDS))
            arrival = Arrival(len(body), spent + monotonic() - started, queue_until)
            if token.wait and self._gate.waiting < MAX_WAITING:
                arrival.wait = max(0, min(token.wait, arrived + spare - started))
                arrival.reauthenticate = partial(self._authenticate, headers)
            if self._in_flight > 1:
                # The events that came together are all read first. Like work done in a row stays in the CPU's cache.
                await asyncio.sleep(0)
            verdict = await self._gate.decide(call, token.caller, arrival)
            seconds = 0 if verdict.approval else monotonic() - started
        except Exception as error:
            # Only a valid token's failure is recorded, so that strangers cannot fill the disk.
            refusal = as_refusal(error)
            verdict = await self._gate.refuse(call, token.caller, refusal) if token else unrecorded_denial(refusal)
            if token is None and isinstance(refusal, Overloaded | StoreError):
                self._gate.audit.note_unrecorded(refusal)
        finally:
            self._in_flight -= 1
            self._bodies.release(body)
        if token is None:
            await self._bodies.discard(receive)

        with contextlib.suppress(OSError):  # several workers keep their metrics in files
            self._metrics.count_answer(verdict, call.phase, seconds)
        if phase == "post" and headers.get(b"x-hookgate-reply") == b"verdict":
            host = NATIVE  # the shim wants the checks to run, which no host's own reply has room for
        reply = host.encode(verdict, phase) if host else deny_for_unknown_host(verdict.reason)
        await send({"type": "http.response.start", "status": 200, "headers": _reply_headers(verdict, reply)})
        await send({"type": "http.response.body", "body": reply, "more_body": False})

    def deny_unread(self, refusal: Refusal) -> bytes:
        verdict = unrecorded_denial(refusal)
        self._metrics.count_answer(verdict, "pre", 0)
        return deny_for_unknown_host(verdict.reason)

    async def _decode(
        self, scope: dict[str, Any], host: EventFormat | None, phase: Phase, token: Token, body: bytes
    ) -> Call:
        if host is None or scope["path"] not in ROUTES:
            routes = f"/v1/hooks/HOST/pre and /post, where HOST is one of {', '.join(HOSTS)}"
            raise UnknownRoute(f"Unknown path, host or phase. The hook routes are {routes}.")
        if scope["method"] != "POST":
            raise UnknownRoute("Unknown method: hook events are sent with POST.")
        call = host.decode(body, phase)
        if token.run and call.tool != CANARY_TOOL:
            await self._hold_to_session(token, call)
        return call

    async def _authenticate(self, headers: dict[bytes, bytes]) -> Token:
        token = await self._gate.state.tokens.authenticate(bearer(headers.get(b"authorization", b"").decode("latin-1")))
        if not token.is_an_agents:
            raise BadToken(f"This token has the wrong role ({token.role}). Events need a token with the role hook.")
        return token

    async def _hold_to_session(self, token: Token, call: Call) -> None:
        if not call.session or len(call.session) > 256:
            raise BadEvent("A run's token needs the session's id in each event.")
        tied = token if token.session else await self._gate.state.tokens.tie(token.id, call.session)
        if tied.session != call.session:
            raise BadEvent("This token belongs to a run in another session.")

    def _spare_seconds(self, host_timeout: bytes | None) -> float:
        """How long the call may wait, for its turn or for a person. Past the host's time-out it would be allowed."""
        try:
            return max(0, float(host_timeout or "inf") - 2 * self._gate.settings.deadline - REPLY_SECONDS)
        except ValueError:
            return math.inf


def _nearest_route(path: str) -> tuple[EventFormat | None, Phase]:
    """Whose words to deny in. Only the exact path of a post hook is taken for one."""
    parts = path.lower().split("/")
    return next((host for name, host in HOSTS.items() if name in parts), None), "pre"


def _reply_headers(verdict: Verdict, reply: bytes) -> list[tuple[bytes, bytes]]:
    headers = [_CONTENT_TYPE, (b"content-length", b"%d" % len(reply))]
    if verdict.id:
        headers.append((b"x-hookgate-record", verdict.id.encode()))
    if verdict.rule in FAILURE_CAUSES:
        headers.append((b"x-hookgate-failure", FAILURE_CAUSES[verdict.rule].encode()))
    if verdict.watch:
        headers.append((b"x-hookgate-watch", b"1"))
    return headers
