"""HTTP connections to one address.

They take a fraction of the CPU time of httpx2. They also keep no cookie, and follow no redirect to an address that
nobody listed.
"""

import asyncio
import functools
import ipaddress
import socket
import urllib.request
from base64 import b64encode
from collections import deque
from contextlib import ExitStack, suppress
from time import monotonic
from typing import cast

import httpx2
from aiohappyeyeballs import start_connection

from hookgate.mcp.link import CLOSED, Link, NoAnswer
from hookgate.model.errors import HookgateError

CONNECT_SECONDS = 10
NEXT_ADDRESS_SECONDS = 0.25
# Short of the five seconds after which Node and uvicorn close an idle connection: a POST is never sent twice.
KEEP_ALIVE_SECONDS = 4

_tls = functools.cache(httpx2.create_ssl_context)


class Connections:
    """The idle ones are a stack, so that those which a quiet time does not need grow old."""

    def __init__(self, url: str) -> None:
        self._address, self._proxy = httpx2.URL(url), proxy_for(url)
        self._target, self._headers = self._address.raw_path, {"host": self._address.netloc.decode()}
        login = self._proxy and self._proxy.raw_auth
        self._proxy_login = {"Proxy-Authorization": f"Basic {b64encode(b':'.join(login)).decode()}"} if login else {}
        if self._proxy and self._address.scheme == "http":
            self._target = b"http://" + self._address.netloc + self._target
            self._headers |= self._proxy_login
        self._idle: deque[tuple[float, Link]] = deque()

    def close(self) -> None:
        while self._idle:
            self._idle.pop()[1].end()

    async def take(self) -> Link:
        """The caller must `release` it."""
        while self._idle and self._idle[0][0] < monotonic():
            self._idle.popleft()[1].end()
        while self._idle:
            if (link := self._idle.pop()[1]).is_reusable:
                return link
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                return await self._connect()
        except OSError as error:
            raise NoAnswer(f"no connection: {type(error).__name__}") from error

    async def send(self, link: Link, method: str, headers: dict[str, str], body: bytes | None) -> None:
        framing = {} if body is None else {"content-length": str(len(body))}
        await link.send(method, self._target, self._headers | framing | headers, body or b"")

    def release(self, link: Link) -> None:
        if link.is_reusable:
            self._idle.append((monotonic() + KEEP_ALIVE_SECONDS, link))
        else:
            link.end()

    async def _connect(self) -> Link:
        loop, first = asyncio.get_running_loop(), self._proxy.url if self._proxy else self._address
        addresses = await loop.getaddrinfo(first.raw_host.decode(), _port(first), type=socket.SOCK_STREAM)
        connected = await start_connection(addresses, happy_eyeballs_delay=NEXT_ADDRESS_SECONDS)
        _, link = await loop.create_connection(Link, sock=connected)
        with ExitStack() as on_failure:
            on_failure.callback(link.end)
            if first.scheme == "https":
                link = await _secured(link, first)
            if self._proxy and self._address.scheme == "https":
                place = self._address.netloc + (b"" if self._address.port else b":443")
                await link.send("CONNECT", place, {"host": place.decode()} | self._proxy_login)
                if link.status >= 300:
                    raise NoAnswer(f"the proxy answered HTTP {link.status}")
                link = await _secured(link, self._address)
            on_failure.pop_all()
        return link


async def _secured(plain: Link, address: httpx2.URL) -> Link:
    if plain.transport.is_closing():
        raise NoAnswer(CLOSED)
    link, loop = Link(), asyncio.get_running_loop()
    transport = await loop.start_tls(plain.transport, link, _tls(), server_hostname=address.raw_host.decode())
    link.transport = cast(asyncio.Transport, transport)
    return link


def _port(address: httpx2.URL) -> int:
    return address.port or (443 if address.scheme == "https" else 80)


def proxy_for(url: str) -> httpx2.Proxy | None:
    """What the usual variables name. A proxy's loopback is not ours, so that never goes through one."""
    address, named = httpx2.URL(url), urllib.request.getproxies()
    proxy = named.get(address.scheme) or named.get("all")
    if not proxy or _is_loopback(address.host) or urllib.request.proxy_bypass(address.netloc.decode()):
        return None
    with suppress(ValueError, httpx2.InvalidURL):
        given = httpx2.Proxy(proxy if "://" in proxy else f"http://{proxy}")
        if given.url.scheme in ("http", "https") and given.url.host:
            return given
    raise HookgateError("The proxy variable for an MCP server must hold an http:// or https:// URL. See NO_PROXY.")


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"
