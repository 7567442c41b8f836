"""One tenant's connections to one Streamable HTTP server, with bounds that no other server shares."""

import re
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from hookgate.mcp.connections import Connections
from hookgate.mcp.link import Link, NoAnswer
from hookgate.mcp.replies import (
    INLINE_BYTES,
    MAX_BUFFERED_BYTES,
    MAX_REPLY_BYTES,
    ReplyReader,
    UpstreamError,
    too_large,
    too_many,
)
from hookgate.mcp.upstreams import Upstream

MAX_IN_FLIGHT = 1000

_LINE_END = re.compile(rb"\r\n?")
_FIELDS = (b"id:", b"event:", b"retry:", b":")


def header_of(response: Link, name: str) -> str:
    return response.headers.get(name.encode(), b"").decode("latin-1")


def is_success(response: Link) -> bool:
    return 200 <= response.status < 300


def is_stream(response: Link) -> bool:
    return is_success(response) and header_of(response, "content-type").lower().startswith("text/event-stream")


class Remote:
    def __init__(self, upstream: Upstream, key: bytes) -> None:
        self.name = upstream.name
        self.reader = ReplyReader(key, upstream.credentials)
        self.fresh_until = 0.0
        self._connections = Connections(upstream.url)
        # Compressed, a small reply could be huge.
        self._headers = {"user-agent": "hookgate", "accept-encoding": "identity", **upstream.headers}
        self._in_flight = self._buffered = 0

    def close(self) -> None:
        self.reader.close()
        self._connections.close()

    @asynccontextmanager
    async def request(self, method: str, headers: dict[str, str], body: bytes | None) -> AsyncIterator[Link]:
        if self._in_flight >= MAX_IN_FLIGHT:
            raise UpstreamError(f"The MCP server {self.name} has {MAX_IN_FLIGHT} requests open. Retry in a moment.")
        self._in_flight += 1
        response = None
        try:
            response = await self._connections.take()
            await self._connections.send(response, method, headers | self._headers, body)
            if response.status in (401, 403, 407):
                raise UpstreamError(f"The MCP server {self.name} refused the gateway (HTTP {response.status}).")
            if 300 <= response.status < 400:
                raise UpstreamError(f"The MCP server {self.name} redirects, which the gateway does not follow.")
            yield response
        except (NoAnswer, UnicodeError) as error:
            why = error if isinstance(error, NoAnswer) else type(error).__name__
            raise UpstreamError(f"The MCP server {self.name} did not answer ({why}).") from None
        finally:
            if response:
                self._connections.release(response)
            self._in_flight -= 1

    async def body(self, response: Link) -> bytes:
        with self._buffer() as buffer:
            async for chunk in response.body():
                self._add(buffer, chunk)
            return bytes(buffer)

    async def events(self, response: Link) -> AsyncGenerator[tuple[list[bytes], bytes], None]:
        """Each server-sent event, as its lines other than data, and its data."""
        after_return = False
        with self._buffer() as buffer:
            async for chunk in response.body():
                rest = chunk.removeprefix(b"\n") if after_return else chunk
                after_return, start = chunk.endswith(b"\r"), max(0, len(buffer) - 1)
                self._add(buffer, _LINE_END.sub(b"\n", rest))
                while (end := buffer.find(b"\n\n", start)) >= 0:
                    lines = bytes(buffer[:end]).removeprefix(b"\xef\xbb\xbf").split(b"\n")
                    del buffer[: end + 2]
                    self._buffered, start = self._buffered - end - 2, 0
                    # A comment keeps the connection alive, and its text is of no use to anyone.
                    fields = [line if line[:1] != b":" else b":" for line in lines if line.startswith(_FIELDS)]
                    yield fields, b"\n".join(line[5:] for line in lines if line.startswith(b"data:")).strip()

    @contextmanager
    def _buffer(self) -> Iterator[bytearray]:
        buffer = bytearray()
        try:
            yield buffer
        finally:
            self._buffered -= len(buffer)

    def _add(self, buffer: bytearray, chunk: bytes) -> None:
        buffer += chunk
        self._buffered += len(chunk)
        if len(buffer) > MAX_REPLY_BYTES:
            raise too_large()
        if len(buffer) > INLINE_BYTES and self._buffered > MAX_BUFFERED_BYTES:
            raise too_many()
