"""`hookgate token`."""

from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import quote

import click
import msgspec

from hookgate.admin.administration import NewToken
from hookgate.cli.options import Lifetime, ServerAccess, json_option, option, server_options, store_options
from hookgate.cli.options.admin import administer
from hookgate.cli.options.data_dir import existing_store_options
from hookgate.cli.output import print_json, print_table
from hookgate.model.call import ALL_TENANTS
from hookgate.state.tokens import MAX_WAIT_SECONDS, ROLES, Token, TokenSpec
from hookgate.storage import StoreSettings


@click.group()
def token() -> None:
    """Create, list and revoke tokens."""


@token.command()
@option("--role", type=click.Choice(ROLES, case_sensitive=False), required=True, help="What the token may do.")
@option("--name", required=True, help="The name that its records carry.")
@option("--tenant", default="", show_default="default", help="The one tenant that it acts for and sees.")
@option("--all-tenants", is_flag=True, help="Let an auditor, approver or admin see every tenant.")
@option("--agent", default="", help="The agent that its records name.")
@option("--initiator", default="", help="The person who holds it, whom its records name.")
@option("--group", "groups", multiple=True, help="A group of that person. Repeat it for more.")
@option("--expires", type=Lifetime(may_be_endless=True), help="Such as 90d or 31 Mar 2031. By default, never.")
@option(
    "--wait",
    type=click.FloatRange(0, MAX_WAIT_SECONDS),
    default=0,
    help="Seconds that an `ask` waits for a person. It must be under the host's hook time-out.",
)
@store_options
@server_options
def create(
    store: StoreSettings, access: ServerAccess, tenant: str, all_tenants: bool, expires: timedelta | None, **given: Any
) -> None:
    """Make a token and print it. Only its hash is kept, so it cannot be shown again."""
    if all_tenants and tenant:
        raise click.UsageError("Give --tenant or --all-tenants, not both.")
    until = None if expires is None else datetime.now(UTC) + expires
    spec = TokenSpec(tenant=ALL_TENANTS if all_tenants else tenant, expires=until, **given)
    made = administer(
        store,
        access,
        lambda admin, actor: admin.create_token(actor, spec),
        lambda api: api.post("/v1/tokens", spec, into=NewToken),
        may_create=True,
    )
    click.echo(made.secret)


@token.command("list")
@json_option
@existing_store_options
@server_options
def list_tokens(store: StoreSettings, access: ServerAccess, as_json: bool) -> None:
    """List tokens, without their secrets."""
    tokens = administer(
        store, access, lambda admin, actor: admin.tokens(actor), lambda api: api.get("/v1/tokens", into=list[Token])
    )
    if as_json:
        print_json(tokens)
    else:
        columns = ("id", "name", "role", "tenant", "status", "created", "expires")
        print_table(columns, [[getattr(each, column) for column in columns] for each in tokens])


@token.command()
@click.argument("name_or_id")
@existing_store_options
@server_options
def revoke(store: StoreSettings, access: ServerAccess, name_or_id: str) -> None:
    """Revoke a token, in every worker and replica at once."""
    revoked = administer(
        store,
        access,
        lambda admin, actor: admin.revoke_token(actor, name_or_id),
        lambda api: msgspec.convert(api.delete(f"/v1/tokens/{quote(name_or_id, safe='')}"), Token),
    )
    click.echo(f"Token {revoked.id} ({revoked.name}) is {revoked.status}.")
