"""One tenant's connections to one Streamable HTTP server, with bounds that no other server shares."""

import re
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from httpcore2 import Response

from hookgate.mcp.connections import FAILURES, Connections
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


def header_of(response: Response, name: str) -> str:
    wanted = name.encode()
    return next((value.decode("latin-1") for key, value in response.headers if key.lower() == wanted), "")


def is_success(response: Response) -> bool:
    return 200 <= response.status < 300


def is_stream(response: Response) -> bool:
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

    async def close(self) -> None:
        self.reader.close()
        await self._connections.close()

    @asynccontextmanager
    async def request(self, method: str, headers: dict[str, str], body: bytes | None) -> AsyncIterator[Response]:
        if self._in_flight >= MAX_IN_FLIGHT:
            raise UpstreamError(f"The MCP server {self.name} has {MAX_IN_FLIGHT} requests open. Retry in a moment.")
        self._in_flight += 1
        try:
            async with self._connections.request(method, headers | self._headers, body) as response:
                if response.status in (401, 403, 407):
                    raise UpstreamError(f"The MCP server {self.name} refused the gateway (HTTP {response.status}).")
                if 300 <= response.status < 400:
                    raise UpstreamError(f"The MCP server {self.name} redirects, which the gateway does not follow.")
                yield response
        except (*FAILURES, UnicodeError) as error:
            raise UpstreamError(f"The MCP server {self.name} did not answer ({type(error).__name__}).") from None
        finally:
            self._in_flight -= 1

    async def body(self, response: Response) -> bytes:
        with self._buffer() as buffer:
            async for chunk in response.aiter_stream():
                self._add(buffer, chunk)
            return bytes(buffer)

    async def events(self, response: Response) -> AsyncGenerator[tuple[list[bytes], bytes], None]:
        """Each server-sent event, as its lines other than data, and its data."""
        after_return = False
        with self._buffer() as buffer:
            async for chunk in response.aiter_stream():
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
