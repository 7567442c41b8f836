"""Backup and restore of one machine's data folder, while its server runs."""

import os
import re
import shutil
import sqlite3
import zipfile
import zlib
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from hookgate.audit.file_journal import ANSWERED_FOLDER
from hookgate.audit.sqlite import INDEX_FILE, Sqlite
from hookgate.audit.stores import JOURNAL_FOLDER, KEYS_FILE
from hookgate.audit.verify import Trust, Verification, verify_index
from hookgate.model.errors import HookgateError
from hookgate.storage import StoreSettings
from hookgate.workspace.folders import sync_folder

FORMAT = b"hookgate backup "
BACKUP_VERSION = b"1"


def require_one_machine(store: StoreSettings) -> None:
    if store.redis_url or store.database_url:
        raise HookgateError("This works on a data folder. Back up Redis and PostgreSQL with their own tools.")


def write_backup(store: StoreSettings, target: Path) -> None:
    """Catch the index up first: the journal is left out, as the index then holds all of it."""
    try:
        with TemporaryDirectory(prefix=".hookgate-", dir=target.parent) as scratch:
            draft = Path(scratch, "backup.zip")
            draft.touch(mode=0o600)
            with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                archive.comment = FORMAT + BACKUP_VERSION
                for database in sorted(store.data_dir.glob("*.db")):
                    copy = Path(scratch, database.name)
                    with closing(sqlite3.connect(database)) as live, closing(sqlite3.connect(copy)) as snapshot:
                        live.backup(snapshot)
                    archive.write(copy, database.name)
                    copy.unlink()
                if not store.key_file:
                    archive.write(store.data_dir / KEYS_FILE, KEYS_FILE)
            _publish(draft, target)
    except (OSError, sqlite3.Error) as error:
        raise HookgateError(f"The backup to {target} failed: {error}") from error


def restore_backup(source: Path, store: StoreSettings) -> Verification:
    """Fill a data folder that holds no data yet, and say whether the log in it verifies."""
    try:
        with zipfile.ZipFile(source) as archive:
            _check(archive, source)
            names = archive.namelist()
            if taken := [name for name in {*names, JOURNAL_FOLDER, ANSWERED_FOLDER} if store.file(name).exists()]:
                raise HookgateError(
                    f"{store.data_dir} already holds data ({min(taken)}). Stop its server and move it aside, "
                    "or restore into another --data-dir."
                )
            with TemporaryDirectory(prefix=".restore-", dir=store.data_dir) as scratch:
                for name in names:
                    Path(scratch, name).touch(mode=0o600)
                    with archive.open(name) as packed, Path(scratch, name).open("wb") as unpacked:
                        shutil.copyfileobj(packed, unpacked)
                for name in names:
                    _publish(Path(scratch, name), store.file(name))
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise HookgateError(f"{source} cannot be restored: {error}") from error
    with closing(Sqlite(store.file(INDEX_FILE))) as database:
        return verify_index(database, Trust())


def _check(archive: zipfile.ZipFile, source: Path) -> None:
    names = archive.namelist()
    plain = all(re.fullmatch(r"\w[\w.-]*", name) for name in names)
    if not archive.comment.startswith(FORMAT) or INDEX_FILE not in names or not plain:
        raise HookgateError(f"{source} was not made by `hookgate audit backup`.")
    if archive.comment != FORMAT + BACKUP_VERSION:
        raise HookgateError(f"{source} was made by a newer hookgate. Upgrade this one.")


def _publish(draft: Path, target: Path) -> None:
    with draft.open("r+b") as file:
        os.fsync(file.fileno())
    draft.replace(target)
    sync_folder(target.parent)
