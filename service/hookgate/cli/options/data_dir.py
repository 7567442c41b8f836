"""Find the store when a command names none: `serve` uses the current folder, and a laptop the user's."""

from contextlib import suppress
from pathlib import Path

import click
from msgspec.structs import replace
from platformdirs import user_data_path

from hookgate.cli.options import store_options_with
from hookgate.model.text import visible
from hookgate.storage import DEFAULT_DATA_DIR, StoreSettings

DEVICE_FOLDER_PREFIX = "device-"

existing_store_options = store_options_with(shown=f"{DEFAULT_DATA_DIR}, or else the store in your user data folder")
latest_store_options = store_options_with(shown=f"{DEFAULT_DATA_DIR}, or a newer store in your user data folder")
users_store_options = store_options_with(lambda: user_data_path("hookgate"), "in your user data folder")


def existing_store(store: StoreSettings) -> StoreSettings:
    """The current folder's store, or the user's if there is only that. Not a device's: its server administers it."""
    return store if DEFAULT_DATA_DIR.exists() else _latest(store, user_data_path("hookgate"))


def latest_store(store: StoreSettings) -> StoreSettings:
    """Of the current folder's store, the user's and their devices', the one that was last written to."""
    users = user_data_path("hookgate")
    return _latest(store, users, *users.glob(f"{DEVICE_FOLDER_PREFIX}*"))


def _latest(store: StoreSettings, *others: Path) -> StoreSettings:
    context = click.get_current_context(silent=True)
    source = context and context.get_parameter_source("data_dir")
    if source is not click.core.ParameterSource.DEFAULT or store.redis_url or store.database_url:
        return store
    latest = max(store.data_dir, *others, key=_last_written)
    if latest != store.data_dir:
        click.echo(f"Using the store in {visible(str(latest))}. Name another with --data-dir.", err=True)
    return replace(store, data_dir=latest)


def _last_written(data_dir: Path) -> float:
    from hookgate.audit.stores import JOURNAL_FOLDER

    times = [0.0]
    for path in (journal := data_dir / JOURNAL_FOLDER, *journal.glob("*")):
        with suppress(OSError):  # a running gate removes files that it has indexed
            times.append(path.stat().st_mtime)
    return max(times)
