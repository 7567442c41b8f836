"""The ASGI app: hook routes first, and Litestar for the rest."""

import gc
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from litestar import Litestar, Request, Response, Router
from litestar.exceptions import HTTPException
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import JsonRenderPlugin
from litestar.openapi.spec import Components, SecurityScheme
from litestar.response.base import ASGIResponse
from litestar.types import ASGIApp, Receive, Send

from hookgate.mcp.upstreams import PATH as GATEWAY_PATH
from hookgate.model.errors import Conflict, Forbidden, HookgateError, NotFound, Overloaded, StoreError
from hookgate.policy.live import LivePolicy
from hookgate.server.api import approvals, audit, devices, fleet, health, runs, sessions, tokens
from hookgate.server.auth import HOOK_TOKEN_PATHS, keep_agents_out
from hookgate.server.console.app import is_console_path, make_console
from hookgate.server.devices.desk import Desk
from hookgate.server.hooks import HookRoutes, is_hook_path
from hookgate.server.settings import ServerSettings
from hookgate.server.worker import open_worker
from hookgate.workers import return_freed_memory

# Beside the hook routes, all that --port serves once there is an --admin-port.
HOOK_PORT_PATHS = frozenset({"/healthz", "/readyz", *HOOK_TOKEN_PATHS, *fleet.PATHS})
MAX_API_BODY_BYTES = 2 * 2**20
_STATUSES = {Forbidden: 403, NotFound: 404, Conflict: 409, StoreError: 503, Overloaded: 503}
_HOOKS_ONLY = ASGIResponse(body=b'{"status_code":404,"detail":"This port serves hooks alone."}', status_code=404)
_NO_GATEWAY = ASGIResponse(
    body=b'{"status_code":404,"detail":"No MCP server is listed. See `serve --mcp`."}', status_code=404
)

log = logging.getLogger(__name__)


class App:
    hooks: HookRoutes
    _console: ASGIApp
    _gateway: Callable[[Any, Receive, Send], Awaitable[None]] = _NO_GATEWAY

    def __init__(self, settings: ServerSettings, start: LivePolicy | Path) -> None:
        self._settings = settings
        self._start = start
        guarded = [approvals.router, audit.router, devices.router, runs.router, sessions.router, tokens.router]
        self.api = Litestar(
            route_handlers=[health.router, fleet.router, Router("/", route_handlers=guarded, guards=[keep_agents_out])],
            lifespan=[self._lifespan],
            exception_handlers={Exception: _problem},
            request_max_body_size=MAX_API_BODY_BYTES,
            logging_config=None,
            openapi_config=OpenAPIConfig(
                title="hookgate",
                version=version("hookgate"),
                render_plugins=[JsonRenderPlugin()],
                components=Components(security_schemes={"token": SecurityScheme(type="http", scheme="bearer")}),
                security=[{"token": []}],
            ),
        )

    async def __call__(self, scope: Any, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and is_hook_path(scope["path"]):
            await self.hooks(scope, receive, send)
        elif scope["type"] == "http" and scope["path"].startswith(GATEWAY_PATH):
            await self._gateway(scope, receive, send)
        elif scope["type"] == "http" and self._is_hidden(scope):
            await _HOOKS_ONLY(scope, receive, send)
        elif scope["type"] == "http" and is_console_path(scope["path"]):
            await self._console(scope, receive, send)
        else:
            await self.api(scope, receive, send)

    def _is_hidden(self, scope: Any) -> bool:
        admin_port = self._settings.listen.admin_port
        return admin_port is not None and scope["server"][1] != admin_port and scope["path"] not in HOOK_PORT_PATHS

    @asynccontextmanager
    async def _lifespan(self, api: Litestar) -> AsyncIterator[None]:
        settings = self._settings
        async with open_worker(settings, self._start) as worker, AsyncExitStack() as resources:
            api.state.update(gate=worker.gate, admin=worker.admin, metrics=worker.metrics, settings=settings)
            api.state.desk = Desk(worker.gate, worker.admin)
            self.hooks = HookRoutes(worker.gate, worker.metrics)
            self._console = make_console(worker.gate, worker.admin, settings.console, settings.store, _as_http_error)
            if settings.mcp.mcp:
                from hookgate.server.gateway import Gateway

                self._gateway = gateway = Gateway(worker.gate, worker.admin, settings.mcp, settings.console.origin)
                resources.push_async_callback(gateway.close)
            # What exists now lives as long as the process: scanning it would only stall hooks.
            gc.freeze()
            gc.set_threshold(10_000)
            return_freed_memory()
            yield


def _problem(request: Request[Any, Any, Any], error: Exception) -> Response[dict[str, object]]:
    problem = _as_http_error(error)
    body = {"status_code": problem.status_code, "detail": problem.detail}
    return Response(body, status_code=problem.status_code, headers=problem.headers)


def _as_http_error(error: Exception) -> HTTPException:
    headers = None
    if isinstance(error, HookgateError):
        status, detail = _STATUSES.get(type(error), 400), str(error)
    elif isinstance(error, HTTPException):
        status, detail, headers = error.status_code, error.detail, error.headers
        if isinstance(error.extra, list):
            detail = "; ".join(f"{fault.get('key', 'request')}: {fault['message']}" for fault in error.extra)
    else:
        log.error("A request failed", exc_info=error)
        status, detail = 500, "hookgate failed on this request. Its log has the cause."
    return HTTPException(detail, status_code=status, headers=headers)
