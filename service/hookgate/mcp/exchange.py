"""One HTTP request of a client whose token is known, from its verdict to the end of the server's reply."""

import asyncio
import json
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import aclosing, asynccontextmanager
from hashlib import sha256

from httpcore2 import Response
from mcp.shared.inbound import (
    MCP_METHOD_HEADER,
    MCP_NAME_HEADER,
    MCP_PROTOCOL_VERSION_HEADER,
    NAME_BEARING_METHODS,
    decode_header_value,
)
from mcp_types import HEADER_MISMATCH
from msgspec import Struct
from msgspec.structs import replace

from hookgate.admin.administration import Administration, HostAnswer
from hookgate.admin.definitions import Definitions
from hookgate.client.gates import as_received
from hookgate.gate.pipeline import QUEUE_SECONDS, Arrival, Gate
from hookgate.mcp import messages
from hookgate.mcp.downstream import Downstream
from hookgate.mcp.messages import BadMessage, Json
from hookgate.mcp.passage import HOST, LIST_SECONDS, NO_RESULT, PERSON, PERSON_SECONDS, Admitted, Passage, can_elicit
from hookgate.mcp.remote import Remote, header_of, is_stream, is_success
from hookgate.mcp.replies import Reply, UpstreamError
from hookgate.mcp.sessions import Session, sealed
from hookgate.model.call import Call
from hookgate.model.definitions import ToolFacts
from hookgate.model.errors import HookgateError, Refusal
from hookgate.model.verdict import Verdict
from hookgate.runs.registry import is_given_mcp, session_of_run
from hookgate.state.tokens import Token

SESSION_HEADER = "mcp-session-id"
NOTES = "mcp-note"
POLL_SECONDS = 0.2
MAX_WAITING = 1000

# No other header of the client's is passed on, and so neither its token nor its cookies.
_PASSED = ("accept", "last-event-id", MCP_PROTOCOL_VERSION_HEADER, MCP_METHOD_HEADER, MCP_NAME_HEADER, "mcp-param-")
_EITHER = "application/json, text/event-stream"


class Visit(Struct, frozen=True):
    """Who has come, and to which server."""

    token: Token
    session: Session
    remote: Remote
    headers: Mapping[str, str]
    reauthenticate: Callable[[], Awaitable[object]]


class Exchange(Passage):
    def __init__(self, gate: Gate, admin: Administration, visit: Visit, out: Downstream) -> None:
        token = visit.token
        session = visit.headers.get("x-hookgate-session") or f"mcp-{visit.session.id or token.id}"
        super().__init__(visit.remote.name, Call("", {}, HOST, session=session))
        self.elicits = visit.session.elicits
        # A sandbox can use its run's token, and would answer for itself. A token that waits was made for approvers.
        self.trusts_answers = not token.run and not token.wait
        self._gate, self._admin, self._visit, self._out = gate, admin, visit, out
        self._token, self._remote = token, visit.remote
        self._definitions = Definitions(admin, token.caller, self.server, shared=True)
        # Set while a call has been passed on and its outcome is not recorded.
        self.running: Admitted | None = None
        self.outcome = NO_RESULT

    async def serve(self, method: str, body: bytes) -> None:
        message: Json = {}
        try:
            if self._token.run and not await is_given_mcp(self._gate.state.store, self._token, self.server):
                return await self._out.finish(messages.error(None, "This run was not given that MCP server."), 404)
            if method != "POST":
                return await self._forward(method, None, message)
            parsed, canonical = messages.read(body)
            message = parsed if isinstance(parsed, dict) else {}
            self._check_routing(message)
            if messages.is_gated(message):
                return await self._gated(message)
            if messages.is_own(message):
                await self._answer_question(message)
                return await self._out.finish(status=202)
            if message.get("method") == messages.CANCELLED and self._visit.session.id:
                await self._leave_note(self._note("cancelled", messages.params_of(message).get("requestId")), b"1")
            await self._forward(method, canonical, message)
        except BadMessage as bad:
            await self._out.finish(bad.reply, 400)
        except HookgateError as error:
            self.outcome = f"{NO_RESULT} {error}"
            is_request = "method" in message and messages.id_of(message) is not None
            await self._out.finish(messages.failure(message, str(error)), 200 if is_request else 502)

    async def check(self, call: Call) -> Verdict:
        caller, started = self._token.caller, time.monotonic()
        try:
            call, size = as_received(call)
        except Refusal as refusal:
            return await self._gate.refuse(call, caller, refusal)
        arrival = Arrival(size, queue_until=started + QUEUE_SECONDS)
        if self._token.wait and self._gate.waiting < MAX_WAITING:
            arrival.wait, arrival.reauthenticate = self._token.wait, self._visit.reauthenticate
        return await self._gate.decide(call, caller, arrival)

    async def refuse(self, call: Call, refusal: Refusal) -> Verdict:
        return await self._gate.refuse(call, self._token.caller, refusal)

    async def record_answer(self, verdict: Verdict, granted: bool) -> None:
        await self._visit.reauthenticate()
        await self._admin.record_host_answer(self._token.caller, HostAnswer(verdict.id, granted, PERSON))

    async def known_facts(self, tool: str) -> ToolFacts | None:
        return await self._definitions.facts(tool)

    def list_is_fresh(self) -> bool:
        return time.monotonic() < self._remote.fresh_until

    def note_list(self) -> None:
        self._remote.fresh_until = time.monotonic() + LIST_SECONDS

    async def ask_server(self, request: Json) -> Reply:
        headers = {"accept": _EITHER}
        if version := self._visit.headers.get(MCP_PROTOCOL_VERSION_HEADER):
            headers |= {MCP_PROTOCOL_VERSION_HEADER: version, MCP_METHOD_HEADER: request["method"]}
        async with self._upstream("POST", headers, messages.encode(request)) as response:
            if not is_stream(response):
                return await self._read(await self._remote.body(response))
            async with aclosing(self._remote.events(response)) as events:
                async for _, data in events:
                    if data and (reply := await self._read(data)).answers == request["id"]:
                        return reply
        raise UpstreamError(f"The MCP server {self.server} ended its reply early.")

    async def ask_client(self, request: Json) -> Json:
        """The answer comes in a request of its own, which may reach another worker."""
        note, store = self._note("answer", request["id"]), self._gate.state.store
        await self._leave_note(note, b"?")
        await self._out.event(messages.encode(request))
        while (action := (await store.get(NOTES, note))[0]) == b"?":
            await asyncio.sleep(POLL_SECONDS)
        return {"result": {"action": (action or b"").decode()}}

    async def _answer_question(self, answer: Json) -> None:
        action = messages.object_at(answer, "result").get("action")
        said = action if action in ("accept", "decline") else "cancel"
        await self._leave_note(self._note("answer", answer["id"]), said.encode(), over=b"?")

    def _note(self, kind: str, request_id: object) -> str:
        return sha256(json.dumps([kind, self._token.id, self._visit.session.id, request_id]).encode()).hexdigest()

    async def _leave_note(self, key: str, note: bytes, over: bytes | None = None) -> None:
        await self._gate.state.store.swap(NOTES, key, over, note, time.time() + PERSON_SECONDS)

    def _check_routing(self, message: Json) -> None:
        """A server, or a proxy before it, may go by these headers and not by the body that was judged."""
        headers, method = self._visit.headers, message.get("method")
        named = messages.params_of(message).get(NAME_BEARING_METHODS.get(method or "", ""))
        names_other = named is not None and decode_header_value(headers.get(MCP_NAME_HEADER)) != named
        if headers.get(MCP_METHOD_HEADER, method) != method or (MCP_NAME_HEADER in headers and names_other):
            raise BadMessage("Its Mcp-Method or Mcp-Name header does not agree with it.", HEADER_MISMATCH, message)

    async def _gated(self, request: Json) -> None:
        started, store = time.monotonic(), self._gate.state.store
        if self._token.run:
            self.blank = replace(self.blank, session=await session_of_run(store, self._token))
        outcome = await self.admit(request)
        if not isinstance(outcome, Admitted):
            return await self._out.finish(outcome)
        self.running = outcome
        has_waited = outcome.was_asked or time.monotonic() - started > POLL_SECONDS
        if has_waited and (await store.get(NOTES, self._note("cancelled", request["id"])))[0]:
            raise HookgateError("The client cancelled the call before it was passed on.")
        return await self._forward("POST", messages.encode(outcome.request), request)

    @asynccontextmanager
    async def _upstream(self, method: str, headers: dict[str, str], body: bytes | None) -> AsyncIterator[Response]:
        if body is not None:
            headers["content-type"] = "application/json"
        if self._visit.session.upstream:
            headers[SESSION_HEADER] = self._visit.session.upstream
        async with self._remote.request(method, headers, body) as response:
            yield response

    async def _forward(self, method: str, body: bytes | None, message: Json) -> None:
        out, request_id = self._out, messages.id_of(message) if "method" in message else None
        passed = _PASSED if body else _PASSED[:3]
        headers = {name: value for name, value in self._visit.headers.items() if name.startswith(passed)}
        async with self._upstream(method, headers, body) as response:
            if message.get("method") == "initialize" and is_success(response):
                self._begin_session(message, header_of(response, SESSION_HEADER))
            if is_stream(response):
                return await self._stream(response, request_id)
            if not (data := await self._remote.body(response)) and (request_id is None or not is_success(response)):
                return await out.finish(status=response.status)
            try:
                reply = await self._read(data)
            except UpstreamError:
                if is_success(response) and request_id is not None:
                    raise
                problem = f"The MCP server {self.server} answered HTTP {response.status}."
                return await out.finish(
                    b"" if is_success(response) else messages.error(request_id, problem), response.status
                )
            await self._concluded(reply)
            return await out.finish(reply.masked, response.status)

    async def _stream(self, response: Response, request_id: messages.Id | None) -> None:
        await self._out.start_stream()
        can_resume = is_answered = False
        async with aclosing(self._remote.events(response)) as events:
            async for fields, data in events:
                can_resume = can_resume or any(field.startswith(b"id:") for field in fields)
                reply = await self._read(data) if data else Reply(b"")
                if request_id is not None and reply.answers == request_id:
                    is_answered = True
                    await self._concluded(reply)
                await self._out.event(reply.masked, fields)
        if request_id is not None and not is_answered and not can_resume:
            raise UpstreamError(f"The MCP server {self.server} ended its reply early.")
        await self._out.finish()

    def _begin_session(self, request: Json, upstream: str) -> None:
        elicits = can_elicit(messages.object_at(request, "params", "capabilities"))
        session = Session(secrets.token_hex(12), upstream, elicits)
        text = sealed(session, self._admin.audit.fingerprint_key, self._token, self.server)
        self._out.headers.append((SESSION_HEADER.encode(), text.encode()))

    async def _read(self, data: bytes) -> Reply:
        reply = await self._remote.reader.read(data)
        if reply.tools_changed:
            self._remote.fresh_until = 0
        if reply.tools:
            await self._definitions.see(reply.tools)
        return reply

    async def _concluded(self, reply: Reply) -> None:
        self.outcome = reply.error
        if (admitted := self.running) and admitted.was_asked:
            await self.record_outcome(admitted, self.outcome)
            self.running = None
