"""`/v1/mcp/NAME`: the MCP gateway over Streamable HTTP. It is imported only where `--mcp` lists a server."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from litestar.types import Receive, Send

from hookgate.admin.administration import Administration
from hookgate.gate.pipeline import Gate
from hookgate.mcp import messages
from hookgate.mcp.downstream import Downstream
from hookgate.mcp.exchange import SESSION_HEADER, Exchange, Visit
from hookgate.mcp.remote import Remote
from hookgate.mcp.sessions import Session, opened
from hookgate.mcp.upstreams import PATH, McpSettings, listed_upstreams
from hookgate.model.call import ALL_TENANTS
from hookgate.model.errors import (
    BadEvent,
    BadToken,
    Forbidden,
    HookgateError,
    NotFound,
    StoreError,
    TooLarge,
    UnknownRoute,
)
from hookgate.server.auth import bearer
from hookgate.server.bodies import ARRIVED, Bodies
from hookgate.server.connections import KNOWN
from hookgate.state.tokens import Token

# How soon an open stream ends once its token is revoked, or the server is closing.
WATCH_SECONDS = 2
_LOOPBACK_ORIGIN = re.compile(r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?")
_STATUSES = {BadToken: 401, Forbidden: 403, NotFound: 404, UnknownRoute: 405, BadEvent: 400, TooLarge: 413}


class Gateway:
    def __init__(self, gate: Gate, admin: Administration, settings: McpSettings, origin: str) -> None:
        self._gate, self._admin, self._origin = gate, admin, origin
        self._upstreams = listed_upstreams(settings)
        self._remotes: dict[tuple[str, str], Remote] = {}
        self._bodies = Bodies()

    async def close(self) -> None:
        for remote in self._remotes.values():
            await remote.close()

    async def __call__(self, scope: dict[str, Any], receive: Receive, send: Send) -> None:
        out, visit = Downstream(send), None
        try:
            visit = await self._visit(scope)
            body = await self._bodies.read(receive, ARRIVED in scope)
        except HookgateError as error:
            if visit is None:
                await self._bodies.discard(receive)
            if isinstance(error, BadToken):
                out.headers.append((b"www-authenticate", b"Bearer"))
            return await out.finish(messages.error(None, str(error)), _STATUSES.get(type(error), 503))

        self._bodies.release(body)  # a slow server's calls must not use up the room of the others
        exchange = Exchange(self._gate, self._admin, visit, out)
        try:
            async with asyncio.timeout(None) as limit:
                watch = asyncio.create_task(self._watch(receive, visit.reauthenticate, scope["method"], limit))
                try:
                    await exchange.serve(scope["method"], body)
                finally:
                    watch.cancel()
        except TimeoutError:
            await out.finish(b"" if out.is_streaming else messages.error(None, "The token no longer holds."), 401)
        finally:
            # After the reply, which need not wait for it.
            if exchange.running:
                await exchange.record_outcome(exchange.running, exchange.outcome)
        return None

    async def _visit(self, scope: dict[str, Any]) -> Visit:
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        # Host proves nothing: with DNS rebinding, it is the page's own name.
        if (origin := headers.get("origin")) and origin != self._origin and not _LOOPBACK_ORIGIN.fullmatch(origin):
            raise Forbidden("A web page may use the gateway only from this machine or from the --console-url.")

        async def authenticate() -> Token:
            return await self._gate.state.tokens.authenticate(bearer(headers.get("authorization", "")))

        token = await authenticate()
        scope[KNOWN] = True
        if not token.is_an_agents:
            raise BadToken(f"This token has the wrong role ({token.role}). The gateway needs one with the role hook.")
        remote = self._remote(token.tenant, scope["path"].removeprefix(PATH).rstrip("/"))
        if scope["method"] not in ("POST", "GET", "DELETE"):
            raise UnknownRoute("MCP is spoken with POST, GET and DELETE.")
        key = self._admin.audit.fingerprint_key
        session = opened(headers[SESSION_HEADER], key, token, remote.name) if SESSION_HEADER in headers else Session()
        if session is None:
            raise NotFound("That session is not this token's. Start a new one.")
        return Visit(token, session, remote, headers, authenticate)

    def _remote(self, tenant: str, name: str) -> Remote:
        if (tenant, name) not in self._remotes:
            upstream = self._upstreams.get((tenant, name)) or self._upstreams.get((ALL_TENANTS, name))
            if upstream is None:
                raise NotFound(f"No MCP server of that name is listed for the tenant {tenant}. See `serve --mcp`.")
            self._remotes[tenant, name] = Remote(upstream, self._admin.audit.fingerprint_key)
        return self._remotes[tenant, name]

    async def _watch(
        self, receive: Receive, authenticate: Callable[[], Awaitable[object]], method: str, limit: asyncio.Timeout
    ) -> None:
        """End the exchange when its client leaves or its token lapses. A call under way may finish as we close."""
        with suppress(BadToken):
            while method == "POST" or not self._gate.closing:
                with suppress(TimeoutError):
                    async with asyncio.timeout(WATCH_SECONDS):
                        await receive()
                    break
                with suppress(StoreError):
                    await authenticate()
        limit.reschedule(0)
