"""What happens to a tool call or a resource read before the server gets it, whatever the transport."""

import asyncio
import base64
import json
import secrets
from abc import ABC, abstractmethod
from contextlib import suppress
from hashlib import sha256
from typing import Any

from mcp_types import CLIENT_CAPABILITIES_META_KEY
from msgspec import Struct
from msgspec.structs import replace

from hookgate.gate.verdicts import as_refusal
from hookgate.mcp import messages
from hookgate.mcp.messages import Json, object_at
from hookgate.mcp.replies import Reply, UpstreamError
from hookgate.model.call import Call
from hookgate.model.definitions import ToolFacts, gateway_tool
from hookgate.model.errors import BadEvent, HookgateError, Refusal, Unreachable
from hookgate.model.text import visible
from hookgate.model.verdict import Verdict

HOST = "mcp"
READ_TOOL = "read_resource"
# How long a list of tools is relied on. A client need not ask for it, so the gateway does.
LIST_SECONDS = 60
LIST_TIMEOUT_SECONDS = 30
MAX_PAGES = 100
PERSON_SECONDS = 600
MAX_SHOWN_ARGUMENTS = 4000
PERSON = "the MCP client's user"
NO_RESULT = "No result came."

_QUESTION = "hookgate"
_STATE = "hookgate:"


class Admitted(Struct, frozen=True):
    call: Call
    request: Json
    was_asked: bool = False
    """The session learns what such a call reads from its post event, so that must come before the result leaves."""


def can_elicit(capabilities: Json) -> bool:
    modes = capabilities.get("elicitation")
    return isinstance(modes, dict) and ("form" in modes or "url" not in modes)


class Passage(ABC):
    """A client's way to one server. `blank` has what all its calls share, such as the session."""

    # Whether the client said in its handshake that it can put a question to its person.
    elicits = False
    # Whether that person's answer counts.
    trusts_answers = True

    def __init__(self, server: str, blank: Call) -> None:
        self.server = server
        self.blank = blank

    @abstractmethod
    async def check(self, call: Call) -> Verdict: ...

    @abstractmethod
    async def refuse(self, call: Call, refusal: Refusal) -> Verdict: ...

    @abstractmethod
    async def record_answer(self, verdict: Verdict, granted: bool) -> None: ...

    @abstractmethod
    async def known_facts(self, tool: str) -> ToolFacts | None: ...

    @abstractmethod
    def list_is_fresh(self) -> bool: ...

    @abstractmethod
    def note_list(self) -> None:
        """The whole list has just been read."""

    @abstractmethod
    async def ask_server(self, request: Json) -> Reply:
        """The response to a request of the gateway's own. The gate has seen any tools in it."""

    @abstractmethod
    async def ask_client(self, request: Json) -> Json: ...

    async def admit(self, request: Json) -> Admitted | Json:
        """The request to pass on, or else the reply to it."""
        subject = messages.subject_of(request)
        is_call = request["method"] == messages.CALL
        call = replace(
            self.blank,
            tool=gateway_tool(self.server, subject if is_call else READ_TOOL),
            args=object_at(request, "params", "arguments") if is_call else {"uri": subject},
            call_id=secrets.token_hex(12),
            interactive=self.trusts_answers and self._can_elicit(request),
        )
        try:
            facts = await self._facts(subject, request) if is_call else None
            return await self._decided(replace(call, mcp=facts or ToolFacts(self.server)), request)
        except Exception as error:
            is_outside = isinstance(error, HookgateError) and not isinstance(error, Refusal)
            verdict = await self.refuse(call, Unreachable(str(error)) if is_outside else as_refusal(error))
            return messages.failure(request, verdict.reason, messages.DENIED)

    async def record_outcome(self, admitted: Admitted, error: str) -> None:
        await self.check(replace(admitted.call, phase="post", error=error))

    def _can_elicit(self, request: Json) -> bool:
        envelope = messages.envelope_of(request)
        return can_elicit(object_at(envelope, CLIENT_CAPABILITIES_META_KEY)) if envelope else self.elicits

    async def _facts(self, tool: str, request: Json) -> ToolFacts | None:
        facts = await self.known_facts(tool)
        if facts and self.list_is_fresh():
            return facts
        try:
            await self._list_tools(request)
        except UpstreamError:
            if facts is None:
                raise
        return await self.known_facts(tool)

    async def _list_tools(self, request: Json) -> None:
        params: Json = {"_meta": envelope} if (envelope := messages.envelope_of(request)) else {}
        followed_empty = False
        with suppress(TimeoutError):
            async with asyncio.timeout(LIST_TIMEOUT_SECONDS):
                for _ in range(MAX_PAGES):
                    page = await self.ask_server(_own_request("tools/list", params))
                    if page.tools is None:
                        raise UpstreamError(f"The MCP server {self.server} did not list its tools. {page.error}")
                    # An empty cursor is valid, but some servers end every last page with one.
                    if page.next_cursor is None or (page.next_cursor == "" and followed_empty):
                        return self.note_list()
                    followed_empty |= page.next_cursor == ""
                    params = params | {"cursor": page.next_cursor}
        raise UpstreamError(f"The MCP server {self.server} did not finish listing its tools.")

    async def _decided(self, call: Call, request: Json) -> Admitted | Json:
        request, answered, answer = _unwrapped(request)
        verdict = await self.check(call)
        if verdict.decision == "ask" and call.interactive:
            question, binding = _question(call, verdict), _binding(call, verdict)
            if not messages.envelope_of(request):
                answer = await self._answer_to(question)
            elif answered != binding:
                return _input_required(request, question, binding)
            if (action := answer.get("action")) in ("accept", "decline"):
                await self.record_answer(verdict, action == "accept")
                if action == "accept":
                    return Admitted(call, request, was_asked=True)
                refused = f"A person refused this call. Do not retry it. {verdict.reason}"
                return messages.failure(request, refused, messages.DENIED)
            # Nobody chose, as under a client with no terminal.
            verdict = await self.check(call := replace(call, interactive=False))
        if verdict.decision == "allow":
            return Admitted(call, request)
        return messages.failure(request, verdict.reason, messages.DENIED)

    async def _answer_to(self, question: Json) -> Json:
        with suppress(TimeoutError):
            async with asyncio.timeout(PERSON_SECONDS):
                return object_at(await self.ask_client(_own_request("elicitation/create", question)), "result")
        return {}


def _own_request(method: str, params: Json) -> Json:
    return {"jsonrpc": "2.0", "id": messages.OWN_ID + secrets.token_hex(12), "method": method, "params": params}


def _question(call: Call, verdict: Verdict) -> Json:
    shown = json.dumps(call.args, ensure_ascii=False)
    if (hidden := len(shown) - MAX_SHOWN_ARGUMENTS) > 0:
        shown = f"{shown[:MAX_SHOWN_ARGUMENTS]} [{hidden} more characters are not shown]"
    lines = (verdict.reason, f"{call.tool} {shown}", "Accept to run this call.")
    message = "\n\n".join(visible(line, keep="") for line in lines)
    return {"message": message, "requestedSchema": {"type": "object", "properties": {}}}


def _binding(call: Call, verdict: Verdict) -> str:
    """An answer holds for the call and the objections that the person was shown."""
    objections = verdict.reason.replace(verdict.id, "")
    return sha256(json.dumps([call.tool, call.args, objections], sort_keys=True).encode()).hexdigest()


def _input_required(request: Json, question: Json, binding: str) -> Json:
    """With no handshake, the client asks its person and sends the request again, which is then judged anew.

    So the state needs no signature: it can settle an `ask`, as any answer of the client's can, and nothing else.
    """
    servers_own = {key: request["params"].get(key) for key in ("requestState", "inputResponses")}
    state = _STATE + base64.urlsafe_b64encode(messages.encode([binding, servers_own])).decode()
    asked = {_QUESTION: {"method": "elicitation/create", "params": {"mode": "form", **question}}}
    return messages.result(request, {"resultType": "input_required", "inputRequests": asked, "requestState": state})


def _unwrapped(request: Json) -> tuple[Json, Any, Json]:
    """The request as it was before our question, what that question was bound to, and the answer."""
    params = request["params"]
    if not str(state := params.get("requestState")).startswith(_STATE):
        return request, "", {}
    with suppress(ValueError, TypeError, KeyError):
        binding, servers_own = json.loads(base64.urlsafe_b64decode(state.removeprefix(_STATE)))
        restored = params | {key: servers_own[key] for key in ("requestState", "inputResponses")}
        restored = {key: value for key, value in restored.items() if value is not None}
        return request | {"params": restored}, binding, object_at(params, "inputResponses", _QUESTION)
    raise BadEvent("The request's state is not one that hookgate gave. Make the call anew.")
