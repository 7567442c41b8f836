"""Make this machine one of a server's devices, and get its person a token."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from platform import node
from urllib.parse import urlencode

from hookgate.client.device_messages import ROOT, Welcome, login_code
from hookgate.device.device_gate import open_device_gate
from hookgate.device.local_gate import LocalSettings
from hookgate.device.membership import Membership
from hookgate.device.uplink import Enrolment, client_for, connection_to
from hookgate.gate.settings import GateSettings
from hookgate.install.connections import keep_connection
from hookgate.model.errors import BadToken, HookgateError, NotFound, Unreachable
from hookgate.policy.settings import PolicySettings
from hookgate.shim.connection import connection_from, connections_file
from hookgate.state.tokens import Hashed, Token, new_secret
from hookgate.storage import StoreSettings

LOGIN_SECONDS = 600
LOGIN_POLL_SECONDS = 1


def enrolment_with(url: str) -> Enrolment:
    """With the key that the server has now."""
    return Enrolment(url, _welcome(url).key, Path.home())


def require_device_token(url: str) -> Token:
    """That in this shell, or else the saved one."""
    if not (connection := _connection(url)).get("token"):
        raise BadToken(f"A device needs a token. Run `hookgate login {url}`, or set HOOKGATE_TOKEN.")
    with client_for(url, connection) as api:
        token = api.get("/v1/whoami", into=Token)
    if token.role != "device":
        raise BadToken(
            f"The token {token.name} has the role {token.role}. Make one with `hookgate token create --role device`, "
            f"or unset HOOKGATE_TOKEN and run `hookgate login {url}`."
        )
    return token


def check_in(enrolment: Enrolment, data_dir: Path, project: Path | None = None) -> None:
    """Afterwards the server lists this device, and the device holds the policy."""
    _as_device(enrolment, data_dir, lambda membership: membership.settle(project))


def sign_off(enrolment: Enrolment, data_dir: Path) -> None:
    """After hooks were removed, no later call may come to send the records that wait."""
    if data_dir.is_dir():
        _as_device(enrolment, data_dir, Membership.sign_off)


def _as_device(enrolment: Enrolment, data_dir: Path, act: Callable[[Membership], Awaitable[None]]) -> None:
    async def run() -> None:
        settings = LocalSettings(StoreSettings(data_dir=data_dir), PolicySettings(), GateSettings())
        async with open_device_gate(settings, enrolment) as gate:
            await act(gate.membership)

    asyncio.run(run())


def log_in(url: str, show: Callable[[str, str], None]) -> Token:
    """The secret is made here, and only its hash goes through the browser. `show` gets a link and a code."""
    secret, console = new_secret(), _welcome(url).console or _own_console(url)
    digest, connection = Hashed.of(secret).digest, _connection(url) | {"token": secret}
    show(f"{console}/console/login?{urlencode({'key': digest, 'name': node()})}", login_code(digest))
    give_up = time.monotonic() + LOGIN_SECONDS
    with client_for(url, connection) as api:
        while time.monotonic() < give_up:
            try:
                token = api.get("/v1/whoami", into=Token)
            except (BadToken, Unreachable):
                time.sleep(LOGIN_POLL_SECONDS)
            else:
                keep_connection(Path(connections_file(str(Path.home()))), url, connection, 0o600)
                return token
    raise HookgateError(f"Nobody confirmed the code in {LOGIN_SECONDS // 60} minutes. Run `hookgate login` again.")


def _own_console(url: str) -> str:
    """A server that names no console may keep it on another port, or behind another proxy."""
    with client_for(url, _connection(url) | {"token": "none"}) as api:
        try:
            with api.stream("/console/sign-in"):
                return url
        except HookgateError as error:
            advice = "Ask the server's operator to give its address with `serve --console-url`"
            raise HookgateError(f"There is no console at {url} to sign in at. {advice}.") from error


def _connection(url: str) -> dict[str, object]:
    return connection_to(url, Path.home()) | connection_from(dict(os.environ))


def _welcome(url: str) -> Welcome:
    with client_for(url, _connection(url) | {"token": "none"}) as api:
        try:
            return api.get(f"{ROOT}/welcome", into=Welcome)
        except NotFound:
            raise HookgateError(f"The server at {url} takes no devices. Upgrade it.") from None
