"""A stdio MCP server in front of another."""

import asyncio
import os
import shutil
import signal
import sys
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from contextlib import suppress
from time import monotonic
from typing import Any, TypeVar

from hookgate.client.facts import check_here
from hookgate.client.gates import GateClient
from hookgate.mcp import messages
from hookgate.mcp.messages import BadMessage, Id, Json
from hookgate.mcp.passage import LIST_SECONDS, NO_RESULT, PERSON, Admitted, Passage, can_elicit
from hookgate.mcp.replies import MAX_REPLY_BYTES, Reply, ReplyReader, UpstreamError, too_large
from hookgate.model.call import Call
from hookgate.model.definitions import Listing, ToolFacts
from hookgate.model.errors import HookgateError, Refusal
from hookgate.model.verdict import Verdict
from hookgate.workers import in_background

T = TypeVar("T")

EXIT_SECONDS = 2
# For the replies that are still due when the client has closed its end.
LAST_REPLIES_SECONDS = 30


async def relay(server: str, command: Sequence[str], gate: GateClient, blank: Call) -> int:
    """Serve this process's standard input and output until either side ends. Gives the exit code."""
    # The gate's token is not the server's to see.
    env = {name: value for name, value in os.environ.items() if not name.startswith("HOOKGATE_")}
    program, pipe = shutil.which(command[0]) or command[0], asyncio.subprocess.PIPE
    try:
        process = await asyncio.create_subprocess_exec(
            program, *command[1:], stdin=pipe, stdout=pipe, env=env, limit=MAX_REPLY_BYTES
        )
    except OSError as error:
        raise HookgateError(f"The MCP server's command {command[0]} did not start: {error.strerror}.") from None
    return await _Relay(server, blank, gate, process).run()


class _Relay(Passage):
    def __init__(self, server: str, blank: Call, gate: GateClient, process: asyncio.subprocess.Process) -> None:
        super().__init__(server, blank)
        assert process.stdin and process.stdout
        self._gate, self._process = gate, process
        self._server_in, self._server_out = process.stdin, process.stdout
        self._reader = ReplyReader(os.urandom(32))
        self._definitions: dict[str, Json] = {}
        self._seen: dict[str, ToolFacts] = {}
        self._fresh_until = 0.0
        self._tasks: set[asyncio.Task[None]] = set()
        self._held: dict[Id, asyncio.Task[None]] = {}
        # The client's requests that have no reply yet, and those among them that the gate let through.
        self._open: dict[Id, Json] = {}
        self._admitted: dict[Id, Admitted] = {}
        self._own: dict[Id, asyncio.Future[Any]] = {}
        self._client_left = asyncio.get_running_loop().create_future()

    async def run(self) -> int:
        client, server = asyncio.create_task(self._follow_client()), asyncio.create_task(self._follow_server())
        with suppress(NotImplementedError):
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, client.cancel)
        try:
            await asyncio.wait([client, server], return_when=asyncio.FIRST_COMPLETED)
            ended_first = server.done()
        finally:
            client.cancel()
            await self._stop_server()
            await asyncio.wait([server], timeout=EXIT_SECONDS)
            for held in self._held.values():
                held.cancel()
            self._fail_open_requests(f"The MCP server {self.server} ended before it answered.")
            await asyncio.gather(*self._tasks, return_exceptions=True)
            self._reader.close()
        return (self._process.returncode or 0) if ended_first else 0

    async def check(self, call: Call) -> Verdict:
        return await _aside(lambda: check_here(self._gate, call) if call.phase == "pre" else self._gate.check(call))

    async def refuse(self, call: Call, refusal: Refusal) -> Verdict:
        return await _aside(lambda: self._gate.refuse(call, refusal))

    async def record_answer(self, verdict: Verdict, granted: bool) -> None:
        await _aside(lambda: self._gate.answer(verdict, granted, PERSON))

    async def known_facts(self, tool: str) -> ToolFacts | None:
        # The gate may have been down when the tool was listed, and a change may have been accepted since.
        if tool in self._definitions and (tool not in self._seen or self._seen[tool].changed):
            await self._report([self._definitions[tool]])
        return self._seen.get(tool)

    def list_is_fresh(self) -> bool:
        return monotonic() < self._fresh_until

    def note_list(self) -> None:
        self._fresh_until = monotonic() + LIST_SECONDS

    async def ask_server(self, request: Json) -> Reply:
        reply: Reply = await self._ask(request, self._to_server)
        return reply

    async def ask_client(self, request: Json) -> Json:
        asking = asyncio.ensure_future(self._ask(request, _to_client))
        try:
            await asyncio.wait([asking, self._client_left], return_when=asyncio.FIRST_COMPLETED)
            return asking.result() if asking.done() else {}
        finally:
            asking.cancel()

    async def _ask(self, request: Json, send: Callable[[bytes], None]) -> Any:
        answer = self._own[request["id"]] = asyncio.get_running_loop().create_future()
        try:
            send(messages.encode(request))
            return await answer
        finally:
            del self._own[request["id"]]

    def _settle(self, request_id: Id | None, answer: object) -> None:
        if (waiting := self._own.get(request_id or "")) and not waiting.done():
            waiting.set_result(answer)

    async def _follow_client(self) -> None:
        lines: asyncio.Queue[bytes] = asyncio.Queue()
        loop = asyncio.get_running_loop()

        def read_lines() -> None:
            # Not sys.stdin, whose lock this thread would hold while the interpreter exits.
            with open(sys.stdin.fileno(), "rb", closefd=False) as source:
                try:
                    for line in source:
                        loop.call_soon_threadsafe(lines.put_nowait, line)
                finally:
                    loop.call_soon_threadsafe(lines.put_nowait, b"")

        in_background(read_lines)
        while line := await lines.get():
            try:
                if line.strip():
                    self._from_client(*messages.read(line))
            except BadMessage as bad:
                _to_client(messages.encode(bad.reply))
        self._client_left.set_result(None)
        if self._held:
            await asyncio.wait(self._held.values(), timeout=LAST_REPLIES_SECONDS)

    def _from_client(self, message: Json | list[Json], canonical: bytes) -> None:
        if isinstance(message, list):
            return self._to_server(canonical)
        request_id, method = messages.id_of(message), message.get("method")
        if messages.is_own(message):
            return self._settle(request_id, message)
        if method and request_id is not None:
            if request_id in self._open:
                raise BadMessage("Its id is that of a request that is still open.")
            self._open[request_id] = message
            if messages.is_gated(message):
                self._held[request_id] = self._start(self._gated(request_id, message))
                return None
        if method == "initialize":
            self.elicits = can_elicit(messages.object_at(message, "params", "capabilities"))
        elif method == messages.CANCELLED:
            cancelled = messages.id_of(message.get("params"), "requestId")
            if cancelled is not None and self._cancel(cancelled):
                return None
        return self._to_server(canonical)

    def _cancel(self, request_id: Id) -> bool:
        """Whether the request was still here, so that the server need never hear of it."""
        self._open.pop(request_id, None)
        if admitted := self._admitted.pop(request_id, None):
            self._start(self.record_outcome(admitted, f"{NO_RESULT} The client cancelled the call."))
        return (held := self._held.pop(request_id, None)) is not None and held.cancel()

    async def _gated(self, request_id: Id, request: Json) -> None:
        outcome = await self.admit(request)
        del self._held[request_id]
        if isinstance(outcome, Admitted):
            self._admitted[request_id] = outcome
            self._to_server(messages.encode(outcome.request))
        else:
            self._open.pop(request_id, None)
            _to_client(messages.encode(outcome))

    async def _follow_server(self) -> None:
        while line := await self._next_line():
            try:
                reply = await self._reader.read(line) if line.strip() else None
            except HookgateError as error:
                print(f"hookgate: {error} It was dropped.", file=sys.stderr)
            else:
                if reply:
                    await self._from_server(reply)

    async def _next_line(self) -> bytes:
        is_too_large = False
        while True:
            try:
                line = await self._server_out.readuntil()
            except asyncio.IncompleteReadError as end:
                return end.partial
            except asyncio.LimitOverrunError as overrun:
                is_too_large = bool(await self._server_out.readexactly(overrun.consumed))
                continue
            if not is_too_large:
                return line
            is_too_large = False
            self._fail_open_requests(str(too_large()))  # which of them it answered is not known

    async def _from_server(self, reply: Reply) -> None:
        if reply.tools_changed:
            self._fresh_until = 0
        if reply.tools:
            named = {tool["name"]: tool for tool in reply.tools if isinstance(tool.get("name"), str)}
            news = {name: tool for name, tool in named.items() if self._definitions.get(name) != tool}
            self._definitions |= news
            self._seen = {name: facts for name, facts in self._seen.items() if name not in news}
            with suppress(HookgateError):  # each call of those tools tries again, and is denied if that fails
                await self._report(list(news.values()))
        if str(reply.answers).startswith(messages.OWN_ID) and reply.answers not in self._open:
            return self._settle(reply.answers, reply)
        admitted = None
        if reply.answers is not None:
            self._open.pop(reply.answers, None)
            admitted = self._admitted.pop(reply.answers, None)
        if admitted:
            recording = self._start(self.record_outcome(admitted, reply.error))
            if admitted.was_asked:
                await asyncio.shield(recording)
        return _to_client(reply.masked)

    async def _report(self, definitions: list[Json]) -> None:
        if definitions:
            self._seen |= await _aside(lambda: self._gate.see_tools(Listing(self.server, definitions)))

    def _fail_open_requests(self, text: str) -> None:
        for waiting in self._own.values():
            if not waiting.done():
                waiting.set_exception(UpstreamError(text))
        for request_id in [each for each in self._open if each not in self._held or self._held[each].cancelling()]:
            _to_client(messages.encode(messages.failure(self._open.pop(request_id), text)))
            if admitted := self._admitted.pop(request_id, None):
                self._start(self.record_outcome(admitted, f"{NO_RESULT} {text}"))

    def _to_server(self, message: bytes) -> None:
        self._server_in.write(message + b"\n")

    async def _stop_server(self) -> None:
        """As the protocol has it: close its input, then ask, then insist."""
        patience = LAST_REPLIES_SECONDS if self._open and self._client_left.done() else EXIT_SECONDS
        for step in (self._server_in.close, self._process.terminate, self._process.kill):
            with suppress(ProcessLookupError, TimeoutError):
                step()
                await asyncio.wait_for(self._process.wait(), patience)
                return
            patience = EXIT_SECONDS

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        return task


def _aside(work: Callable[[], T]) -> Awaitable[T]:
    return asyncio.wrap_future(in_background(work))


def _to_client(message: bytes) -> None:
    with suppress(OSError):
        sys.stdout.buffer.write(message + b"\n")
        sys.stdout.buffer.flush()
