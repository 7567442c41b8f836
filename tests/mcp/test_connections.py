"""The gateway's own connections: kept alive, over TLS, and through a proxy."""

import asyncio
import ssl
from contextlib import asynccontextmanager, closing, suppress

import pytest
import trustme
import uvloop

from hookgate.mcp import connections
from hookgate.mcp.connections import Connections, proxy_for
from hookgate.mcp.link import MAX_HEAD_BYTES, MAX_UNREAD_BYTES, NoAnswer
from hookgate.model.errors import HookgateError

NAME = "wiki.invalid"
OK = b"HTTP/1.1 200 OK\r\n"
LONG = b"x" * 8 * MAX_UNREAD_BYTES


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


async def get(pool, headers=None):
    link = await pool.take()
    try:
        await pool.send(link, "GET", headers or {}, None)
        return b"".join([chunk async for chunk in link.body()])
    finally:
        pool.release(link)


@asynccontextmanager
async def replying(reply, then_close):
    """A pool for a server that gives this reply to every request."""

    async def answer(reader, writer):
        with closing(writer), suppress(EOFError, OSError):
            while await reader.readuntil(b"\r\n\r\n"):
                writer.write(reply)
                if then_close:
                    break

    async with await asyncio.start_server(answer, "127.0.0.1", 0) as server:
        with closing(Connections(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/")) as pool:
            yield pool


REPLIES = {
    "after a hint": (
        b"HTTP/1.1 103 Hints\r\nlink: a\r\n\r\n" + OK + b"content-length: 2\r\n\r\nhi",
        False,
        b"hi",
    ),
    "chunks": (OK + b"transfer-encoding: chunked\r\n\r\n1\r\nh\r\n1\r\ni\r\n0\r\na: b\r\n\r\n", False, b"hi"),
    "until closed": (OK + b"\r\nhi", True, b"hi"),
    "last on its connection": (OK + b"connection: close\r\ncontent-length: 2\r\n\r\nhi", True, b"hi"),
    "no content": (b"HTTP/1.1 204 No Content\r\n\r\n", False, b""),
    "one too many": (OK + b"content-length: 2\r\n\r\nhi" + OK + b"content-length: 2\r\n\r\nno", False, b"hi"),
    "long": (OK + b"content-length: %d\r\n\r\n%s" % (len(LONG), LONG), False, LONG),
}
BROKEN = {
    "nothing": (b"", "closed"),
    "short of its length": (OK + b"content-length: 3\r\n\r\nhi", "closed"),
    "no last chunk": (OK + b"transfer-encoding: chunked\r\n\r\n2\r\nhi\r\n", "closed"),
    "another protocol": (b"SSH-2.0\r\n", "not valid HTTP"),
    "endless headers": (OK + b"a: b\r\n" * MAX_HEAD_BYTES, "too long"),
}


@pytest.mark.parametrize("run", [asyncio.run, uvloop.run])
@pytest.mark.parametrize(("reply", "then_close", "body"), REPLIES.values(), ids=REPLIES)
def test_each_request_gets_its_own_whole_reply(run, reply, then_close, body):
    async def main():
        async with replying(reply, then_close) as pool:
            return [await get(pool), await get(pool)]

    assert run(main()) == [body, body]


@pytest.mark.parametrize(("reply", "why"), BROKEN.values(), ids=BROKEN)
async def test_a_broken_reply_is_no_answer(reply, why):
    async with replying(reply, then_close=True) as pool:
        with pytest.raises(NoAnswer, match=why):
            await get(pool)


async def test_a_header_cannot_begin_another():
    async with replying(OK + b"\r\n", then_close=True) as pool:
        with pytest.raises(NoAnswer, match="cannot be sent"):
            await get(pool, {"mcp-session-id": "a\r\nauthorization: b"})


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
            pool.close()
            with pytest.raises(NoAnswer, match="SSLCertVerificationError"):
                await get(Connections(f"https://127.0.0.1:{port}/mcp"))

    run(main())


@pytest.mark.parametrize(("scheme", "first"), [("http", f"GET http://{NAME}/mcp"), ("https", f"CONNECT {NAME}:443")])
def test_the_proxy_variables_are_followed(tls, monkeypatch, scheme, first):
    async def main():
        async with listening(behind_connect=tls) as (port, heads, _):
            monkeypatch.setenv(f"{scheme.upper()}_PROXY", f"gate:word@127.0.0.1:{port}")
            pool = Connections(f"{scheme}://{NAME}/mcp")
            assert (await get(pool)).endswith(b"/mcp HTTP/1.1")
            pool.close()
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
