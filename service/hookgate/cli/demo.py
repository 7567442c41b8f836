"""`hookgate demo`."""

import socket
import threading
from contextlib import suppress
from pathlib import Path
from random import expovariate
from tempfile import TemporaryDirectory

import click

from hookgate.cli.demo_team import SampleTeam, write_policy
from hookgate.cli.options import option
from hookgate.client.api import ApiClient
from hookgate.model.errors import HookgateError, Unreachable
from hookgate.policy.settings import PolicySettings
from hookgate.server.settings import ListenSettings, ServerSettings
from hookgate.state.tokens import new_secret
from hookgate.storage import StoreSettings

MEAN_PAUSE_SECONDS = 1.5

WELCOME = """\
The console is at {url}/console/
Sign in with this token: {secret}

Sample agents are sending calls through the gate. They are judged and recorded, and never run.
Press Ctrl-C to stop. The demo's data is then deleted."""


@click.command()
@option("--port", type=click.IntRange(1, 65535), show_default="a free one", help="The port to listen on.")
def demo(port: int | None) -> None:
    """Start a server in a temporary folder, and send it sample calls, to see the console at work."""
    from hookgate.server.launch import launch

    port, secret, ended = port or _free_port(), new_secret(), threading.Event()
    with TemporaryDirectory(prefix="hookgate-demo-") as scratch:
        folder = Path(scratch)
        (folder / "tokens.env").write_text(f"HOOKGATE_ADMIN_TOKEN={secret}\n")
        # Not read from the environment, which may name a real Redis, database or webhook.
        settings = ServerSettings(
            listen=ListenSettings(port=port, first_tokens=folder / "tokens.env", log_level="warning"),
            store=StoreSettings(data_dir=folder / "data"),
            policy=PolicySettings(policy=(str(write_policy(folder)),)),
        )
        url = f"http://{settings.listen.host}:{port}"
        threading.Thread(target=_act, args=(url, secret, ended), daemon=True).start()
        try:
            launch(settings)
        finally:
            ended.set()


def _free_port() -> int:
    """Not the usual one, which a real server may hold, and which real hooks may call."""
    with socket.create_server((ListenSettings().host, 0)) as probe:
        return int(probe.getsockname()[1])


def _act(url: str, secret: str, ended: threading.Event) -> None:
    with ApiClient(url, secret) as admin:
        while not _answers(admin):
            if ended.wait(0.1):
                return
        with SampleTeam(admin) as team:
            try:
                team.do_every_task()  # at once, so that no page starts empty
            except Unreachable:  # the server is stopping
                return
            click.echo(WELCOME.format(url=url, secret=secret))
            for step in team.further_steps():
                if ended.wait(expovariate(1 / MEAN_PAUSE_SECONDS)):
                    return
                with suppress(HookgateError):  # the server is stopping, or the visitor answered first
                    team.take(step)


def _answers(admin: ApiClient) -> bool:
    """Only the demo's own server knows its token, so another one on this port is never sent a call."""
    try:
        admin.get("/v1/whoami")
    except HookgateError:
        return False
    return True
