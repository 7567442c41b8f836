"""`hookgate mcp`."""

import asyncio
import getpass
import secrets
import sys
from pathlib import Path

import click

from hookgate.cli.options import ServerAccess, option, server_options
from hookgate.cli.options.data_dir import users_store_options
from hookgate.cli.options.policy import policy_options
from hookgate.client.gates import EmbeddedGate, GateClient, RemoteGate
from hookgate.mcp.upstreams import server_name
from hookgate.model.call import Call, Caller
from hookgate.policy.settings import PolicySettings
from hookgate.storage import StoreSettings


@click.command(context_settings={"allow_interspersed_args": False})
@option("--name", required=True, help="The server's name. The policy knows its tools as mcp__NAME__TOOL.")
@option("--session", show_default="a new one", help="The session of its calls. Servers that share one share its taint.")
@server_options
@users_store_options  # the client chooses the working folder, and the agent writes there
@policy_options
@click.argument("command", nargs=-1, required=True)
def mcp(
    name: str,
    session: str | None,
    command: tuple[str, ...],
    access: ServerAccess,
    store: StoreSettings,
    policy_settings: PolicySettings,
) -> None:
    """Start the stdio MCP server COMMAND, and ask the gate before each of its tool calls and resource reads.

    Without --server the gate runs in this process, and keeps its records in your user data folder.
    """
    from hookgate.mcp.passage import HOST
    from hookgate.mcp.stdio import relay

    name, session = server_name(name), session or f"mcp-{secrets.token_hex(12)}"
    blank = Call("", {}, HOST, session=session, cwd=str(Path.cwd()), home=str(Path.home()))
    with _gate(access, store, policy_settings) as gate:
        code = asyncio.run(relay(name, command, gate, blank))
    sys.exit(code)


def _gate(access: ServerAccess, store: StoreSettings, policy: PolicySettings) -> GateClient:
    if access.server:
        if click.get_current_context().get_parameter_source("policy") is click.core.ParameterSource.COMMANDLINE:
            raise click.UsageError("--policy is for a gate in this process. A server has its own.")
        return RemoteGate(access.server, access.token)
    return EmbeddedGate(store, policy, Caller(token="local", initiator=getpass.getuser()))
