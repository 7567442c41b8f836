"""uvicorn's HTTP, bounded in time and memory, and with no case left in which a hook gets an error, and so an allow."""

import asyncio
from typing import Any, cast

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from hookgate.model.errors import Overloaded, Refusal, UnknownRoute
from hookgate.server.bodies import ARRIVED
from hookgate.server.connections import KNOWN, Connections

MAX_HEAD_BYTES = 32 * 2**10
HEAD_SECONDS = 10
MAX_PIPELINED = 32
LINGER_SECONDS = 2

_MALFORMED = "The request is not valid HTTP, has an unknown method, or is pipelined too deeply. Use POST."
_open = Connections()


class _HeadWithBody:
    """A transport for one reply. Unless that is a stream, its head leaves with its body: one packet, and not two."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._head: bytes | None = None

    def write(self, data: bytes) -> None:
        if self._head is None and b"\r\ncontent-length:" in data:
            self._head = data
        else:
            self._transport.write(self._head + data if self._head else data)
            self._head = b""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)


class ClosedProtocol(HttpToolsProtocol):
    # Received since the last piece of a body: the parser keeps headers and trailers, however long.
    _head_bytes = 0
    _head_timer: asyncio.TimerHandle | None = None
    _was_known = False

    @property
    def is_known(self) -> bool:
        return self._was_known or (self.cycle is not None and KNOWN in self.cycle.scope)

    @property
    def is_busy(self) -> bool:
        return self._head_timer is not None or (self.cycle is not None and not self.cycle.response_complete)

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._head_timer = self.loop.call_later(HEAD_SECONDS, self._end_if_stalled)
        _open.add(self)

    def connection_lost(self, exc: Exception | None) -> None:
        _open.discard(self)
        if self._head_timer:
            self._head_timer.cancel()
        self._unset_keepalive_if_required()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        self._head_bytes += len(data)
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserUpgrade as upgrade:
            self._decline_upgrade(data[upgrade.args[0] :])
        except httptools.HttpParserError:
            self._deny(UnknownRoute(_MALFORMED))
        else:
            if self._head_bytes > MAX_HEAD_BYTES:
                self._deny(UnknownRoute(f"The request's headers are over {MAX_HEAD_BYTES // 2**10} KiB."))
            elif self._head_timer is None and (self.cycle is None or self.cycle.response_complete):
                self._head_timer = self.loop.call_later(HEAD_SECONDS, self._end_if_stalled)

    def on_headers_complete(self) -> None:
        if len(self.pipeline) >= MAX_PIPELINED:
            raise httptools.HttpParserError
        if self._head_timer:
            self._head_timer.cancel()
            self._head_timer = None
        self._was_known = self._was_known or self.is_known
        self._head_bytes = 0
        super().on_headers_complete()
        if self.scope["method"] == "POST" and not self.expect_100_continue and not self.parser.should_upgrade():
            self.cycle.transport = cast(asyncio.Transport, _HeadWithBody(self.transport))

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        cast(dict[str, object], self.scope)[ARRIVED] = True
        super().on_message_complete()

    def give_way(self) -> None:
        """A request may be on its way, so a new connection is answered too."""
        if self.is_busy:
            self._deny(Overloaded())
        else:
            self._hang_up()

    def _end_if_stalled(self) -> None:
        if self._head_bytes:
            self._deny(UnknownRoute(f"The request's headers took over {HEAD_SECONDS} s."))
        else:
            self._hang_up()

    def _should_upgrade(self) -> bool:
        """Keeps uvicorn from starting on a request whose body the parser is about to skip."""
        return True

    def _decline_upgrade(self, rest: bytes) -> None:
        """Java's client and `curl --http2` offer HTTP/2 this way. Read the request again, as if they had not."""
        headers = [b"%s: %s" % header for header in self.headers if header[0] != b"upgrade"]
        if len(headers) == len(self.headers):  # CONNECT
            self._deny(UnknownRoute(_MALFORMED))
            return
        request_line = b"%s %s HTTP/1.1" % (self.parser.get_method(), self.url)
        self.parser = httptools.HttpRequestParser(self)
        self.data_received(b"\r\n".join([request_line, *headers, b"", rest]))

    def _deny(self, refusal: Refusal) -> None:
        """The path may be unknown, so take the request for a hook."""
        if not self.transport.is_closing():
            reply = self.app.hooks.deny_unread(refusal)
            head = (
                b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\nconnection: close\r\ncontent-length: %d\r\n\r\n"
            )
            self.transport.write(head % len(reply) + reply)
        self._hang_up()

    def _hang_up(self) -> None:
        # Closing waits until the peer has read everything, which it may never do.
        if self.flow.write_paused or self.transport.is_closing():
            self.transport.abort()
        else:
            self.transport.close()
            self.loop.call_later(LINGER_SECONDS, self.transport.abort)
