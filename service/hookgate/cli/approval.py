"""`hookgate approval`."""

from datetime import timedelta
from urllib.parse import quote

import click
from msgspec.structs import replace

from hookgate.admin.answers import Answer
from hookgate.admin.definitions import accept_changes
from hookgate.cli.options import Lifetime, ServerAccess, json_option, option, server_options
from hookgate.cli.options.admin import administer
from hookgate.cli.options.data_dir import existing_store_options
from hookgate.cli.output import print_fields, print_json, print_table
from hookgate.state.approvals import Approval, Scope, Status
from hookgate.storage import StoreSettings

PREVIEW_LENGTH = 80
note_option = option("--note", default="", help="Why. It is recorded, and the model reads a refusal's.")


@click.group()
def approval() -> None:
    """See, grant and refuse the calls that wait for a person."""


@approval.command("list")
@option("--all", "everything", is_flag=True, help="Also those that are decided and have not expired.")
@json_option
@existing_store_options
@server_options
def list_approvals(store: StoreSettings, access: ServerAccess, everything: bool, as_json: bool) -> None:
    """List the pending approvals."""
    shown = _approvals(store, access, None if everything else "pending")
    if as_json:
        print_json(shown)
    elif not shown:
        click.echo("No call waits for approval.")
    else:
        rows = [(each.id, each.status, each.created, each.tenant, _rules(each), _preview(each)) for each in shown]
        print_table(("id", "status", "asked", "tenant", "rule", "call"), rows)


@approval.command()
@json_option
@existing_store_options
@server_options
def grants(store: StoreSettings, access: ServerAccess, as_json: bool) -> None:
    """List the grants in force. `refuse` takes one back."""
    shown = _approvals(store, access, "granted")
    if as_json:
        print_json(shown)
    elif not shown:
        click.echo("No grant is in force.")
    else:
        rows = [(each.id, each.decided_by, each.scope, each.expires, each.tenant, _preview(each)) for each in shown]
        print_table(("id", "by", "scope", "until", "tenant", "call"), rows)


@approval.command()
@click.argument("approval_id", metavar="ID")
@json_option
@existing_store_options
@server_options
def show(store: StoreSettings, access: ServerAccess, approval_id: str, as_json: bool) -> None:
    """Show the whole redacted call, and what it would do."""
    found = administer(
        store,
        access,
        lambda admin, actor: admin.approval(actor, approval_id),
        lambda api: api.get(_path(approval_id), into=Approval),
    )
    if as_json:
        print_json(found)
    else:
        _print(found)


@approval.command()
@click.argument("approval_id", metavar="ID")
@option(
    "--scope",
    type=click.Choice(("once", "session"), case_sensitive=False),
    default="once",
    help="Allow this exact call once, or whenever its session makes it.",
)
@option("--expires", type=Lifetime(), help="How long the grant lasts.", show_default="1h once, 24h for a session")
@note_option
@existing_store_options
@server_options
def grant(
    store: StoreSettings, access: ServerAccess, approval_id: str, scope: Scope, expires: timedelta | None, note: str
) -> None:
    """Let the call run when the agent retries it."""
    _answer(store, access, approval_id, True, Answer(scope, None if expires is None else expires.total_seconds(), note))


@approval.command()
@click.argument("approval_id", metavar="ID")
@note_option
@existing_store_options
@server_options
def refuse(store: StoreSettings, access: ServerAccess, approval_id: str, note: str) -> None:
    """Refuse the call, or take back a grant."""
    _answer(store, access, approval_id, False, Answer(note=note))


@approval.command("accept-tools")
@click.argument("name")
@option("--tenant", default="", show_default="all that you may see", help="Only for this tenant.")
@existing_store_options
@server_options
def accept_tools(store: StoreSettings, access: ServerAccess, name: str, tenant: str) -> None:
    """Accept the changes to the tools of the MCP server NAME. The events mcp.tool_changed show them."""
    count = administer(
        store,
        access,
        lambda admin, actor: accept_changes(admin, actor, name, tenant),
        lambda api: api.post(f"/v1/tools/{quote(name, safe='')}/accept", {"tenant": tenant}, into=int),
    )
    click.echo(f"Changed tools that were accepted: {count}.")


def _answer(store: StoreSettings, access: ServerAccess, approval_id: str, granted: bool, answer: Answer) -> None:
    decided = administer(
        store,
        access,
        lambda admin, actor: admin.answer(actor, approval_id, granted, answer),
        lambda api: api.post(f"{_path(approval_id)}/{'grant' if granted else 'refuse'}", answer, into=Approval),
    )
    _print(decided)


def _approvals(store: StoreSettings, access: ServerAccess, status: Status | None) -> list[Approval]:
    return administer(
        store,
        access,
        lambda admin, actor: admin.approvals(actor, status),
        lambda api: api.get("/v1/approvals", {"status": status}, into=list[Approval]),
    )


def _print(shown: Approval) -> None:
    asks = [
        f"{ask.rule}: {ask.reason}" + "".join(f" It needs {who}." for who in ask.approvers) for ask in shown.every_ask
    ]
    print_fields(replace(shown, asks=asks), leave_out=("digest", "rule", "reason"))


def _rules(shown: Approval) -> str:
    return ", ".join(ask.rule for ask in shown.every_ask)


def _path(approval_id: str) -> str:
    return f"/v1/approvals/{quote(approval_id, safe='')}"


def _preview(shown: Approval) -> str:
    text = "; ".join(shown.effects) or shown.tool
    return text if len(text) <= PREVIEW_LENGTH else f"{text[:PREVIEW_LENGTH]} [cut: see `approval show`]"
