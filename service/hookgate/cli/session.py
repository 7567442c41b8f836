"""`hookgate session`."""

from typing import TYPE_CHECKING

import click
from msgspec.structs import replace

from hookgate.admin.administration import SessionView, StopOrder
from hookgate.admin.stop_targets import Target
from hookgate.cli.options import ServerAccess, json_option, option, server_options
from hookgate.cli.options.admin import administer
from hookgate.cli.options.data_dir import existing_store_options
from hookgate.cli.output import print_fields, print_json, print_table
from hookgate.model.call import ALL_TENANTS
from hookgate.model.text import visible
from hookgate.state.holds import Stop
from hookgate.storage import StoreSettings

if TYPE_CHECKING:
    from hookgate.client.api import ApiClient

tenant_option = option(
    "--tenant", default="", show_default="the one that has the session", help="The session's tenant."
)
everything_option = option("--everything", is_flag=True, help="Every session of every tenant.")


@click.group()
def session() -> None:
    """See sessions, and stop or release agents."""


@session.command()
@click.argument("session_id", metavar="SESSION")
@tenant_option
@json_option
@existing_store_options
@server_options
def show(store: StoreSettings, access: ServerAccess, session_id: str, tenant: str, as_json: bool) -> None:
    """Show what the gate remembers of a session."""
    view = administer(
        store,
        access,
        lambda admin, actor: admin.session(actor, tenant, session_id),
        lambda api: api.get("/v1/session", {"tenant": tenant, "session": session_id}, into=SessionView),
    )
    if as_json:
        print_json(view)
    elif view.secrets or view.hosts or view.scripts or view.stop:
        print_fields(view)
    else:
        click.echo(
            "Nothing is remembered of that session here: it has done nothing of note, it runs on a device, "
            "or the id or tenant is wrong."
        )


@session.command()
@click.argument("session_id", metavar="SESSION")
@tenant_option
@existing_store_options
@server_options
def clear(store: StoreSettings, access: ServerAccess, session_id: str, tenant: str) -> None:
    """Forget a session's taint, hosts, scripts and used budget."""
    administer(
        store,
        access,
        lambda admin, actor: admin.clear_session(actor, tenant, session_id),
        lambda api: api.delete("/v1/session", {"tenant": tenant, "session": session_id}),
    )
    click.echo("Cleared.")


@session.command()
@click.argument("session_id", metavar="[SESSION]", default="")
@tenant_option
@everything_option
@option("--reason", default="", help="Why. It is recorded, and the model reads it.")
@option("--unseen", is_flag=True, help="Stop a session or tenant that has made no call yet.")
@existing_store_options
@server_options
def stop(
    store: StoreSettings,
    access: ServerAccess,
    session_id: str,
    tenant: str,
    everything: bool,
    reason: str,
    unseen: bool,
) -> None:
    """Deny every call of a session, of a whole --tenant, or of --everything, until it is released."""
    order = replace(_order(session_id, tenant, everything), reason=reason, unseen=unseen)

    def on_server(api: "ApiClient") -> Target:
        found = api.post("/v1/stops/target", order, into=Target)
        api.post("/v1/stops", replace(order, tenant=found.tenant))
        return found

    target = administer(store, access, lambda admin, actor: admin.stop(actor, order), on_server)
    what = f"Session {visible(target.session)}" if target.session else "Every session"
    where = "every tenant" if target.tenant == ALL_TENANTS else f"the tenant {visible(target.tenant)}"
    click.echo(f"Stopped. {what} of {where} is denied until `hookgate session release`, with the same target.")
    if not target.is_checked:
        click.echo("The audit index is down, so nothing shows that a session has that id. Check it yourself.", err=True)


@session.command()
@click.argument("session_id", metavar="[SESSION]", default="")
@tenant_option
@everything_option
@existing_store_options
@server_options
def release(store: StoreSettings, access: ServerAccess, session_id: str, tenant: str, everything: bool) -> None:
    """Release a stop or a quarantine."""
    order = _order(session_id, tenant, everything)
    administer(
        store,
        access,
        lambda admin, actor: admin.release(actor, order),
        lambda api: api.post("/v1/stops/release", order),
    )
    click.echo("Released.")


@session.command()
@json_option
@existing_store_options
@server_options
def stops(store: StoreSettings, access: ServerAccess, as_json: bool) -> None:
    """List the stops in force."""
    found = administer(
        store, access, lambda admin, actor: admin.stops(actor), lambda api: api.get("/v1/stops", into=list[Stop])
    )
    if as_json:
        print_json(found)
    else:
        rows = [(each.tenant, each.session or "(all)", each.time, each.by, each.reason) for each in found]
        print_table(("tenant", "session", "since", "by", "reason"), rows)


def _order(session_id: str, tenant: str, everything: bool) -> StopOrder:
    if everything == bool(session_id or tenant):
        raise click.UsageError("Name a session, a --tenant, or --everything.")
    return StopOrder(ALL_TENANTS if everything else tenant, session_id)
