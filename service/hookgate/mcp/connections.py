"""HTTP connections to one address, on httpx2's lower layer and plain asyncio streams.

That takes a third of the CPU time of httpx2 on anyio. It also keeps no cookie, and follows no redirect to an address
that nobody listed.
"""

import asyncio
import functools
import ipaddress
import socket
import ssl
import urllib.request
from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

import httpcore2
import httpx2
from aiohappyeyeballs import start_connection

from hookgate.model.errors import HookgateError

CONNECT_SECONDS = 10
NEXT_ADDRESS_SECONDS = 0.25
SILENT_SECONDS = 3600
# Short of the five seconds after which Node and uvicorn close an idle connection: a POST is never sent twice.
KEEP_ALIVE_SECONDS = 4
FAILURES = (httpcore2.NetworkError, httpcore2.TimeoutException, httpcore2.ProtocolError, httpcore2.ProxyError)

_tls = functools.cache(httpx2.create_ssl_context)


class Connections:
    """The idle ones are a stack, since a pool looks through all of its own for every request."""

    def __init__(self, url: str) -> None:
        address = httpx2.URL(url)
        self._url, self._host = _plain(address), address.netloc.decode()
        maker = httpcore2.AsyncConnectionPool(
            ssl_context=_tls() if address.scheme == "https" else None,
            proxy=proxy_for(url),
            keepalive_expiry=KEEP_ALIVE_SECONDS,
            network_backend=_Sockets(),
        )
        self._connect = functools.partial(maker.create_connection, self._url.origin)
        self._idle: deque[httpcore2.AsyncConnectionInterface] = deque()

    async def close(self) -> None:
        while self._idle:
            await self._idle.pop().aclose()

    @asynccontextmanager
    async def request(
        self, method: str, headers: dict[str, str], body: bytes | None
    ) -> AsyncIterator[httpcore2.Response]:
        framing = {"host": self._host} if body is None else {"host": self._host, "content-length": str(len(body))}
        sent = [(name.encode(), value.encode("latin-1")) for name, value in (framing | headers).items()]
        connection, response = await self._send(httpcore2.Request(method, self._url, headers=sent, content=body))
        try:
            yield response
        finally:
            await response.aclose()
            if connection.is_available():
                self._idle.append(connection)

    async def _send(self, request: httpcore2.Request) -> tuple[httpcore2.AsyncConnectionInterface, httpcore2.Response]:
        while self._idle and self._idle[0].has_expired():
            await self._idle.popleft().aclose()
        while True:
            connection = self._idle.pop() if self._idle else self._connect()
            with suppress(httpcore2.ConnectionNotAvailable):  # the server had closed it, and nothing was sent
                return connection, await connection.handle_async_request(request)


def proxy_for(url: str) -> httpcore2.Proxy | None:
    """What the usual variables name. A proxy's loopback is not ours, so that never goes through one."""
    address, named = httpx2.URL(url), urllib.request.getproxies()
    proxy = named.get(address.scheme) or named.get("all")
    if not proxy or _is_loopback(address.host) or urllib.request.proxy_bypass(address.netloc.decode()):
        return None
    with suppress(ValueError, httpx2.InvalidURL):
        given = httpx2.Proxy(proxy if "://" in proxy else f"http://{proxy}")
        if given.url.scheme in ("http", "https") and given.url.host:
            return httpcore2.Proxy(_plain(given.url), auth=given.raw_auth)
    raise HookgateError("The proxy variable for an MCP server must hold an http:// or https:// URL. See NO_PROXY.")


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def _plain(url: httpx2.URL) -> httpcore2.URL:
    return httpcore2.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)


@contextmanager
def _failing_as(error: type[Exception], timeout: type[Exception]) -> Iterator[None]:
    try:
        yield
    except OSError as cause:
        raise (timeout if isinstance(cause, TimeoutError) else error)() from cause


class _Sockets(httpcore2.AsyncNetworkBackend):
    async def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore2.AsyncNetworkStream:
        with _failing_as(httpcore2.ConnectError, httpcore2.ConnectTimeout):
            async with asyncio.timeout(CONNECT_SECONDS):
                addresses = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
                connected = await start_connection(addresses, happy_eyeballs_delay=NEXT_ADDRESS_SECONDS)
                return _Socket(*await asyncio.open_connection(sock=connected))


class _Socket(httpcore2.AsyncNetworkStream):
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._unsent: list[bytes] = []

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        """Held until the reply is awaited, so that a request's head and body leave together."""
        self._unsent.append(buffer)

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        with _failing_as(httpcore2.ReadError, httpcore2.ReadTimeout):
            if self._unsent and not self._writer.is_closing():
                self._writer.write(b"".join(self._unsent))
            self._unsent.clear()
            async with asyncio.timeout(SILENT_SECONDS):
                return await self._reader.read(max_bytes)

    async def aclose(self) -> None:
        self._writer.transport.abort()

    async def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore2.AsyncNetworkStream:
        with _failing_as(httpcore2.ConnectError, httpcore2.ConnectTimeout):
            await self._writer.start_tls(
                ssl_context, server_hostname=server_hostname, ssl_handshake_timeout=CONNECT_SECONDS
            )
        return self

    def get_extra_info(self, info: str) -> Any:
        return (self._reader.at_eof() or self._writer.is_closing()) if info == "is_readable" else None
