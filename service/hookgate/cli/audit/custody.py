"""`hookgate audit`: the commands that verify, back up, prune and hold the keys."""

import re
import sys
from contextlib import closing
from pathlib import Path
from typing import IO

import click
import msgspec

from hookgate.admin.administration import local_operator
from hookgate.audit import AuditSettings
from hookgate.audit.backup import require_one_machine, restore_backup, write_backup
from hookgate.audit.checkpoint import Checkpoint, read_checkpoint
from hookgate.audit.indexer import KeyMissing
from hookgate.audit.keys import parse_public_keys, with_new_secret
from hookgate.audit.stores import open_database
from hookgate.audit.verify import Trust, Verification, text_lines, verify_export, verify_index
from hookgate.cli.audit.access import open_reader, open_store, readable
from hookgate.cli.options import ServerAccess, json_option, option, server_options, store_options
from hookgate.cli.options.audit import retention_options
from hookgate.cli.options.data_dir import existing_store, existing_store_options, latest_store, latest_store_options
from hookgate.cli.output import print_json
from hookgate.model.errors import HookgateError
from hookgate.model.text import visible
from hookgate.storage import StoreSettings
from hookgate.storage.folder import make_room

CHECKPOINT_ID = re.compile(rb'[^{]*\{[^{]*"id": ?"checkpoint-')


@click.command()
@click.option("--file", type=click.File("rb"), help="Verify this full JSON Lines export instead of the store.")
@option("--public-key", metavar="KEY", help="The key that must have signed, or a file that holds it.")
@click.option("--checkpoint", type=click.File("rb"), multiple=True, help="A file of checkpoints kept elsewhere.")
@json_option
@latest_store_options
@server_options
def verify(
    store: StoreSettings,
    access: ServerAccess,
    file: IO[bytes] | None,
    public_key: str | None,
    checkpoint: tuple[IO[bytes], ...],
    as_json: bool,
) -> None:
    """Check that no record was edited, removed, inserted or reordered. Exits 1 on any break."""
    trust = Trust(_trusted_keys(public_key), [kept for source in checkpoint for kept in _checkpoints(source)])
    result = verify_export(file, trust) if file else _verify_store(store, access, trust)
    if as_json:
        print_json(result)
    else:
        _print_verification(result)
    if result.ok and file and not (trust.keys or trust.checkpoints):
        click.echo("The key is the file's own word. Compare it with yours, or pass --public-key.", err=True)
    sys.exit(0 if result.ok else 1)


@click.command("checkpoint")
@latest_store_options
@server_options
def print_checkpoint(store: StoreSettings, access: ServerAccess) -> None:
    """Print a signed checkpoint. Kept elsewhere, it shows later that nothing up to now was cut off or rewritten."""
    with open_reader(store, access) as reader:
        checkpoint = reader.checkpoint()
    if not checkpoint.signature:
        raise HookgateError("The log has no record yet.")
    click.echo(checkpoint.line())


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@existing_store_options
def backup(store: StoreSettings, file: Path) -> None:
    """Write the data folder to one ZIP file, while the server runs. The file holds the keys: guard it."""
    require_one_machine(store := existing_store(store))
    with open_store(store) as reader:
        reader.run(reader.log.record_event("audit.backup", local_operator(), {}))
        reader.checkpoint()
        write_backup(store, file)
    click.echo(f"Wrote {file}." + (" It does not hold the --key-file: keep that too." if store.key_file else ""))


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@store_options
def restore(store: StoreSettings, file: Path) -> None:
    """Unpack a backup into an empty data folder, and verify it."""
    require_one_machine(store)
    result = restore_backup(file, store)
    _print_verification(result)
    if not result.ok:
        sys.exit(1)
    with open_store(store) as reader:
        reader.run(reader.log.record_event("audit.restore", local_operator(), {"backup_of": result.signed_at}))
    click.echo("The backup knows of no later revocation or stop. Make those again before you serve from here.")


@click.command()
@retention_options
@store_options
def prune(store: StoreSettings, audit_settings: AuditSettings) -> None:
    """Apply retention once, now. What is left still verifies."""
    if audit_settings.retention_age is None and audit_settings.retention_size is None:
        raise click.UsageError("Give --retention-age or --retention-size.")
    make_room(store.data_dir)
    with open_store(store) as reader:
        pruned = reader.run(reader.log.prune(audit_settings))
    click.echo(f"Removed {pruned.records} records" + (f", up to {pruned.last}." if pruned.records else "."))


@click.group()
def key() -> None:
    """Show, make and rotate the keys."""


@key.command()
@latest_store_options
@server_options
def show(store: StoreSettings, access: ServerAccess) -> None:
    """Print the public key that signs now."""
    with open_reader(store, access) as reader:
        click.echo(reader.public_keys()[-1])


@key.command()
def new() -> None:
    """Print a new secret key file, for --key-file."""
    click.echo(with_new_secret(None), nl=False)


@key.command()
@store_options
def rotate(store: StoreSettings) -> None:
    """Sign with a new key from now on, and print its public half. Earlier public keys still verify the log."""
    with open_store(store) as reader:
        click.echo(reader.run(reader.log.rotate_key(local_operator())))


COMMANDS: list[click.Command] = [verify, print_checkpoint, backup, restore, prune, key]


def _verify_store(store: StoreSettings, access: ServerAccess, trust: Trust) -> Verification:
    try:
        with open_reader(store, access) as reader:
            return reader.verify(trust)
    except KeyMissing:
        if not trust.keys:
            raise
    click.echo("Without the secret keys, records that are not yet indexed are left out.", err=True)
    with readable(latest_store(store)) as place, closing(open_database(place)) as database:
        return verify_index(database, trust)


def _trusted_keys(given: str | None) -> list[str]:
    if given is None:
        return []
    try:
        text = Path(given).read_text(encoding="utf-8", errors="replace")
    except OSError:
        text = given
    if keys := parse_public_keys(text):
        return keys
    raise HookgateError("--public-key is neither a key nor a UTF-8 file with one. `hookgate audit key show` prints it.")


def _checkpoints(source: IO[bytes]) -> list[Checkpoint]:
    """Other lines are passed over, as a SIEM's copy has records between its checkpoints."""
    found = []
    for number, line in text_lines(source):
        if checkpoint := read_checkpoint(line) or _as_the_api_gives_it(line):
            found.append(checkpoint)
        elif CHECKPOINT_ID.match(line):
            raise HookgateError(f"Line {number} of {source.name} is a damaged checkpoint.")
    if found:
        return found
    raise HookgateError(f"{source.name} holds no checkpoint. `hookgate audit checkpoint` prints one.")


def _as_the_api_gives_it(line: bytes) -> Checkpoint | None:
    try:
        checkpoint = msgspec.json.decode(line, type=Checkpoint)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None
    return checkpoint if checkpoint.signature else None


def _print_verification(result: Verification) -> None:
    for problem in result.problems:
        click.echo(visible(problem, keep=""))
    if not result.ok:
        click.echo("The log does NOT verify. Keep it as evidence, and compare it with a backup or the SIEM's copy.")
        return
    counted = f": {result.records} records from {result.chains} writers" if result.records else ""
    click.echo(f"The log verifies{counted}." if result.key else "The log is empty, so there is nothing to verify.")
    if result.pruned:
        click.echo(f"Retention has removed the {result.pruned} oldest.")
    if result.key:
        click.echo(visible(f"Signed at {result.signed_at} by {result.key}", keep=""))
