"""The gateway's own connections: kept alive, over TLS, and through a proxy."""

import asyncio
import ssl
from contextlib import asynccontextmanager

import httpcore2
import pytest
import trustme
import uvloop

from hookgate.mcp import connections
from hookgate.mcp.connections import Connections, proxy_for
from hookgate.model.errors import HookgateError

NAME = "wiki.invalid"


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


@pytest.fixture
def tls(monkeypatch):
    authority, trust, context = trustme.CA(), ssl.create_default_context(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.configure_trust(trust)
    authority.issue_cert(NAME, "localhost").configure_cert(context)
    monkeypatch.setattr(connections, "_tls", lambda: trust)
    return context


@asynccontextmanager
async def listening(tls=None, behind_connect=None):
    """Answers with the request's first line. As a proxy, it is itself the server at the end of the tunnel."""
    heads, writers = [], []

    async def answer(reader, writer):
        writers.append(writer)
        try:
            while True:
                heads.append(head := await reader.readuntil(b"\r\n\r\n"))
                if head.startswith(b"CONNECT"):
                    writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
                    await writer.start_tls(behind_connect)
                else:
                    line = head.splitlines()[0]
                    writer.write(b"HTTP/1.1 200 OK\r\ncontent-length: %d\r\n\r\n%s" % (len(line), line))
        except (EOFError, OSError):
            writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1", 0, ssl=tls) as server:
        yield server.sockets[0].getsockname()[1], heads, writers


async def get(pool):
    async with pool.request("GET", {}, None) as response:
        return await response.aread()


@pytest.mark.parametrize("run", [asyncio.run, uvloop.run])
def test_a_connection_is_kept_until_the_server_closes_it_and_its_name_is_checked(tls, run):
    async def main():
        async with listening(tls) as (port, _, writers):
            pool = Connections(f"https://localhost:{port}/mcp?a=b")
            assert [await get(pool), await get(pool)] == [b"GET /mcp?a=b HTTP/1.1"] * 2
            assert len(writers) == 1
            writers[0].close()
            await writers[0].wait_closed()
            assert await get(pool) and len(writers) == 2
            await pool.close()
            with pytest.raises(httpcore2.ConnectError):
                await get(Connections(f"https://127.0.0.1:{port}/mcp"))

    run(main())


@pytest.mark.parametrize(("scheme", "first"), [("http", f"GET http://{NAME}/mcp"), ("https", f"CONNECT {NAME}:443")])
def test_the_proxy_variables_are_followed(tls, monkeypatch, scheme, first):
    async def main():
        async with listening(behind_connect=tls) as (port, heads, _):
            monkeypatch.setenv(f"{scheme.upper()}_PROXY", f"gate:word@127.0.0.1:{port}")
            pool = Connections(f"{scheme}://{NAME}/mcp")
            assert (await get(pool)).endswith(b"/mcp HTTP/1.1")
            await pool.close()
        assert heads[0].startswith(first.encode()) and b"Proxy-Authorization: Basic " in heads[0]
        assert b"Proxy-Authorization" not in b"".join(heads[1:])

    uvloop.run(main())


def test_loopback_and_no_proxy_go_straight_and_a_bad_proxy_is_named(monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks5://gate:hidden@127.0.0.1:1")
    monkeypatch.setenv("NO_PROXY", ".internal.invalid")

    for host in ("localhost", "127.0.0.1:8080", "[::1]", "wiki.internal.invalid:8080"):
        assert proxy_for(f"http://{host}/mcp") is None
    with pytest.raises(HookgateError, match="must hold an http") as error:
        proxy_for(f"https://{NAME}/mcp")
    assert "hidden" not in str(error.value)
