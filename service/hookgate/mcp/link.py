"""One HTTP/1.1 connection to a server, read by httptools."""

import asyncio
import re
from collections import deque
from collections.abc import AsyncIterator, Mapping
from typing import cast

import httptools

SILENT_SECONDS = 3600
MAX_HEAD_BYTES = 100 * 2**10
MAX_UNREAD_BYTES = 256 * 2**10
_LINE_BREAK = re.compile("[\0\n\r]")
CLOSED = "the connection was closed"


class NoAnswer(Exception):
    """Says why in a few words, which quote nothing of the server's."""


class Link(asyncio.Protocol):
    """Carries one request at a time, and stands for its response until the next is sent."""

    transport: asyncio.Transport

    def __init__(self) -> None:
        self.status = 0
        self.headers: dict[bytes, bytes] = {}
        self._parser = httptools.HttpResponseParser(self)
        self._chunks: deque[bytes] = deque()
        # The parser keeps headers and trailers, however long, so what is not body is counted.
        self._head_bytes = self._unread_bytes = 0
        self._is_complete = self._may_be_kept = True
        self._failure = ""
        self._news = asyncio.Event()

    @property
    def is_reusable(self) -> bool:
        return self._is_complete and self._may_be_kept and not self._chunks and not self.transport.is_closing()

    async def send(self, method: str, target: bytes, headers: Mapping[str, str], body: bytes = b"") -> None:
        """Returns once the response's head has come."""
        if _LINE_BREAK.search("".join(headers.values())):
            raise NoAnswer("a header cannot be sent")
        head = "".join([f"{name}: {value}\r\n" for name, value in headers.items()]).encode("latin-1")
        self.status, self._head_bytes, self._is_complete = 0, 0, False
        if not self.transport.is_closing():
            self.transport.write(b"%s %s HTTP/1.1\r\n%s\r\n%s" % (method.encode(), target, head, body))
        while not self.status:
            await self._more()

    async def body(self) -> AsyncIterator[bytes]:
        while self._chunks or not self._is_complete:
            if self._chunks:
                self._unread_bytes -= len(self._chunks[0])
                if not self._unread_bytes and not self.transport.is_closing():
                    self.transport.resume_reading()
                yield self._chunks.popleft()
            else:
                await self._more()

    async def _more(self) -> None:
        if self._failure:
            raise NoAnswer(self._failure)
        self._news.clear()
        silence = asyncio.get_running_loop().call_later(SILENT_SECONDS, self.end, "it fell silent")
        try:
            await self._news.wait()
        finally:
            silence.cancel()

    def end(self, why: str = CLOSED) -> None:
        self._failure = self._failure or why
        self._may_be_kept = False
        self.transport.abort()
        self._news.set()

    # What the event loop calls

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._head_bytes += len(data)
        try:
            self._parser.feed_data(data)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade):
            self.end("its reply is not valid HTTP")
        if self._head_bytes > MAX_HEAD_BYTES:
            self.end("its headers are too long")
        elif self._unread_bytes > MAX_UNREAD_BYTES and not self.transport.is_closing():
            self.transport.pause_reading()
        self._news.set()

    def connection_lost(self, exc: Exception | None) -> None:
        is_framed = b"content-length" in self.headers or b"transfer-encoding" in self.headers
        if self.status and not (is_framed or exc or self._failure):
            self._is_complete = True
        self._failure, self._may_be_kept = self._failure or CLOSED, False
        self._news.set()

    # What the parser calls

    def on_message_begin(self) -> None:
        if self._is_complete:  # what nobody asked for must not pass for the answer to the next request
            raise httptools.HttpParserError
        self.headers = {}

    def on_header(self, name: bytes, value: bytes) -> None:
        if not self.status:
            self.headers.setdefault(name.lower(), value.rstrip(b" \t"))

    def on_headers_complete(self) -> None:
        if (status := self._parser.get_status_code()) >= 200:
            self.status, self._may_be_kept = status, self._parser.should_keep_alive()

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        self._unread_bytes += len(body)
        self._chunks.append(body)

    def on_message_complete(self) -> None:
        self._is_complete = bool(self.status)
