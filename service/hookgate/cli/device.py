"""`hookgate device`."""

from typing import BinaryIO

import click

from hookgate.admin.coverage import Coverage, coverage, set_roster
from hookgate.admin.roster import read_roster
from hookgate.cli.options import ServerAccess, json_option, option, server_options
from hookgate.cli.options.admin import administer
from hookgate.cli.options.data_dir import existing_store_options
from hookgate.cli.output import print_json, print_table
from hookgate.storage import StoreSettings

tenant_option = option("--tenant", default="", help="Only this tenant. By default, all that you may see.")


@click.group()
def device() -> None:
    """See the enrolled devices, and who has none."""


@device.command("list")
@tenant_option
@option("--quiet", default="7d", help="The silence after which a device counts as quiet.")
@json_option
@existing_store_options
@server_options
def list_devices(store: StoreSettings, access: ServerAccess, tenant: str, quiet: str, as_json: bool) -> None:
    """List the devices, and who on the roster is missing or has gone quiet."""
    found = administer(
        store,
        access,
        lambda admin, actor: coverage(admin.state, actor, tenant, quiet),
        lambda api: api.get("/v1/devices", {"tenant": tenant, "quiet": quiet}, into=Coverage),
    )
    if as_json:
        print_json(found)
        return
    rows = [
        (
            *(one.id, one.person, one.name, one.tenant, one.status, " ".join(each.host for each in one.hosts)),
            *(one.version, one.policy, one.last_contact, " ".join(one.every_problem)),
        )
        for one in found.devices
    ]
    print_table(
        ("id", "person", "name", "tenant", "status", "hosts", "version", "policy", "last contact", "problems"), rows
    )
    _print_people(found)


@device.command()
@click.argument("file", type=click.File("rb"))
@tenant_option
@existing_store_options
@server_options
def roster(store: StoreSettings, access: ServerAccess, file: BinaryIO, tenant: str) -> None:
    """Say who should have a device: a CSV, or a list of the names that their tokens have. It replaces the last."""
    people = read_roster(file.read())
    found = administer(
        store,
        access,
        lambda admin, actor: set_roster(admin, actor, tenant, people),
        lambda api: api.put("/v1/devices/roster", people, {"tenant": tenant}, into=Coverage),
    )
    _print_people(found)


def _print_people(found: Coverage) -> None:
    uncovered = [(one.name, one.status, one.last_contact) for one in found.people if one.status != "covered"]
    if found.people:
        click.echo(f"\nOn the roster: {len(found.people):,}. Not covered: {len(uncovered):,}.")
    if uncovered:
        print_table(("person", "status", "last contact"), uncovered)
