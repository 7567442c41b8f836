"""Start the server. Whatever can be wrong with the settings is found before the first worker starts."""

import asyncio
import functools
import os
import shlex
import signal
import socket
import ssl
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn
from prometheus_client.multiprocess import mark_process_dead
from uvicorn.supervisors import Multiprocess

from hookgate.admin.administration import Administration
from hookgate.admin.webhook import parse_webhooks
from hookgate.analysis import analyse
from hookgate.extras import require_extra
from hookgate.mcp.upstreams import listed_upstreams
from hookgate.model.errors import HookgateError
from hookgate.policy.live import LivePolicy
from hookgate.server.app import App
from hookgate.server.connections import allow_many_connections
from hookgate.server.first_tokens import FILE_NAME, adopt_first_tokens, make_first_tokens
from hookgate.server.logs import log_config
from hookgate.server.protocol import ClosedProtocol
from hookgate.server.settings import ListenSettings, ServerSettings
from hookgate.server.worker import save_policy

# Longer than proxies keep an idle connection: one that we close under a hook is a failure, and so an allow.
KEEP_ALIVE_SECONDS = 620
SHUTDOWN_SECONDS = 10
BACKLOG = 4096

WELCOME = """\
hookgate is at {url}. Its first tokens are in {file}. Paste this into another terminal:

. {file}
curl -s {url}/v1/hooks/gemini/pre -H "Authorization: Bearer $HOOKGATE_HOOK_TOKEN" \\
  -d '{{"tool_call": {{"name": "code_execution", "args": {{"code": "rm -rf /"}}}}, "environment_id": "demo"}}'
curl -s {admin_url}/v1/audit -H "Authorization: Bearer $HOOKGATE_AUDITOR_TOKEN"

The console is at {console_url}/console/. Sign in with the admin token.
"""


class Supervisor(Multiprocess):
    def keep_subprocess_alive(self) -> None:
        before = {process.pid for process in self.processes}
        super().keep_subprocess_alive()
        for pid in before - {process.pid for process in self.processes}:
            mark_process_dead(pid)  # type: ignore[no-untyped-call]

    def handle_hup(self) -> None:
        """Workers reload the policy in place; uvicorn would restart them."""
        for process in self.processes:
            if process.pid and process.is_ready():
                os.kill(process.pid, signal.SIGHUP)


def launch(settings: ServerSettings) -> None:
    listen = settings.listen
    _check_tls(listen)
    if settings.console.oidc_issuer:
        require_extra("oidc", "--oidc-issuer")
    allow_many_connections()
    parse_webhooks(settings.gate.approval_webhook)
    listed_upstreams(settings.mcp)
    policy = LivePolicy(settings.policy, analyse)
    with ExitStack() as resources:
        start: LivePolicy | Path = policy
        if listen.workers > 1:
            start = Path(resources.enter_context(TemporaryDirectory(prefix="hookgate-")))
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(start)
            save_policy(policy.current, start)
        config = _uvicorn_config(settings, start)
        asyncio.run(_prepare_store(settings, policy))
        sockets = [resources.enter_context(_bind(listen.host, listen.port))]
        if listen.admin_port:
            sockets.append(resources.enter_context(_bind(listen.admin_host or listen.host, listen.admin_port)))
        _welcome(settings)
        if listen.workers > 1:
            supervisor = Supervisor(config, sockets)
            supervisor.run()
            sys.exit(any(process.exitcode == uvicorn.config.STARTUP_FAILURE for process in supervisor.processes))
        # uvicorn raises the signal again once it has drained, which would make a clean stop look like a crash.
        for stop_signal in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop_signal, lambda *_: None)
        uvicorn.Server(config).run(sockets)


def _uvicorn_config(settings: ServerSettings, start: LivePolicy | Path) -> uvicorn.Config:
    listen = settings.listen
    return uvicorn.Config(
        functools.partial(App, settings, start),
        factory=True,
        interface="asgi3",
        loop="asyncio" if sys.platform == "win32" else "hookgate.server.loop:Loop",
        lifespan="on",
        workers=listen.workers,
        http=ClosedProtocol,
        ws="none",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        date_header=False,
        backlog=BACKLOG,
        log_config=log_config(listen.log_level),
        ssl_certfile=listen.tls_cert,
        ssl_keyfile=listen.tls_key,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_lame_duck=listen.drain_seconds,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        timeout_worker_healthcheck=30,
    )


def _check_tls(listen: ListenSettings) -> None:
    if listen.tls_key and not listen.tls_cert:
        raise HookgateError("--tls-key needs --tls-cert.")
    if listen.tls_cert:
        try:
            ssl.create_default_context(ssl.Purpose.CLIENT_AUTH).load_cert_chain(listen.tls_cert, listen.tls_key, "")
        except OSError as error:
            advice = "Give a PEM certificate and its unencrypted key"
            raise HookgateError(f"--tls-cert and --tls-key cannot be used ({error}). {advice}.") from error


async def _prepare_store(settings: ServerSettings, policy: LivePolicy) -> None:
    async with Administration.open(settings.store) as admin:
        await policy.require_newest(admin.state.store)
        if settings.listen.first_tokens:
            await adopt_first_tokens(admin, settings.listen.first_tokens)
        else:
            await make_first_tokens(admin, settings.store.file(FILE_NAME))


def _bind(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=BACKLOG)
    except OSError as error:
        raise HookgateError(f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _welcome(settings: ServerSettings) -> None:
    listen, file = settings.listen, settings.store.data_dir.absolute() / FILE_NAME
    if file.exists():
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(listen.host, listen.host)
        base = f"{'https' if listen.tls_cert else 'http'}://{f'[{host}]' if ':' in host else host}"
        urls = {"url": f"{base}:{listen.port}", "admin_url": f"{base}:{listen.admin_port or listen.port}"}
        console_url = settings.console.origin or urls["admin_url"]
        print(WELCOME.format(file=shlex.quote(str(file)), console_url=console_url, **urls), flush=True)
