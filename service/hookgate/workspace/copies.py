"""Copies of what calls destroy. Each is a folder with the bytes in `data`, and their places in `manifest.json`."""

from __future__ import annotations

import os
import stat
import time

from hookgate.workspace.file_stakes import entries_in, folders_above
from hookgate.workspace.folders import sync_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any, BinaryIO

    Json = dict[str, Any]

FORMAT_VERSION = 1
FOLDER, MANIFEST, DATA = "copies", "manifest.json", "data"
MAX_COPY_BYTES = 256 * 2**20
MAX_TOTAL_BYTES = 2 * 2**30
MAX_AGE_SECONDS = 14 * 86400
# No copy this young makes room for another, so that a run of deletions cannot push out the first of them.
PROTECTED_SECONDS = 86400
_CHUNK_BYTES = 2**20
_BLOCK_BYTES = 8192


class NotSaved(Exception):
    """The message says why, for the model and the person who is asked."""


class TooMuch(NotSaved):
    """Saving works, but not for this much."""


class Copy:
    """Nothing is on disk until something is added. That is durable at once or, if `is_batched`, after `sync`."""

    def __init__(self, state: str, about: Json, deadline: float = float("inf"), limit: float = MAX_COPY_BYTES) -> None:
        self.id = f"{int(time.time() * 1000):011x}{os.urandom(2).hex()}"
        self.folder = os.path.join(state, FOLDER, self.id)
        self.size = 0
        self.manifest: Json = {"version": FORMAT_VERSION, "id": self.id, "time": time.time(), **about}
        self.manifest.update(files={}, folders={}, history=[], names=[], is_spare=True)
        self.deadline = deadline
        self.is_batched = False
        self._limit = limit
        self._free = -1
        self._is_synced = True

    @property
    def is_empty(self) -> bool:
        return not (self.manifest["files"] or self.manifest["history"])

    def add_files(self, paths: Sequence[str], *, is_spare: bool = False, if_missing: bool = False) -> None:
        """All of them or none. With `if_missing`, an undo leaves alone those that the call turns out to spare.

        No verdict rests on files that are `is_spare`, so a copy of these alone gives way to any other.
        """
        known = self.manifest["files"]
        try:
            found = {path: os.lstat(path) for path in paths if path not in known or known[path]["if_missing"]}
            if not found:
                return
            with self._room_for(sum(status.st_size for status in found.values())) as data:
                entries = {path: self._entry(path, status, data, if_missing) for path, status in found.items()}
                end = data.tell()
            modes = self.manifest["folders"]
            above = {folder for path in found if os.path.dirname(path) not in modes for folder in folders_above(path)}
            modes.update({folder: stat.S_IMODE(os.stat(folder).st_mode) for folder in above})
            known.update(entries)
            self.manifest["is_spare"] &= is_spare
            self._added(end)
        except OSError as error:
            raise NotSaved(f"the copy failed: {error}") from None

    def add_history(self, top: str, pack: bytes, what: Json) -> None:
        """A pack of git objects, and the `branch`, `stash` or `staged` entries that lead to them."""
        try:
            with self._room_for(len(pack)) as data:
                entry = {"top": top, "offset": data.tell(), "size": len(pack), **what}
                data.write(pack)
                end = data.tell()
            self.manifest["history"].append(entry)
            self.manifest["is_spare"] = False
            self._added(end)
        except OSError as error:
            raise NotSaved(f"the copy failed: {error}") from None

    def sync(self) -> None:
        if not self._is_synced:
            with open(os.path.join(self.folder, DATA), "ab", opener=_privately) as data:
                os.fsync(data.fileno())
            self.write()
            copies = os.path.dirname(self.folder)
            for folder in (self.folder, copies, os.path.dirname(copies)):  # Or a crash could lose the files' names.
                sync_folder(folder)
            self._is_synced = True

    def write(self) -> None:
        write_manifest(self.folder, self.manifest)

    def discard(self) -> None:
        remove(self.folder)

    def _room_for(self, size: int) -> BinaryIO:
        if self.size + size > self._limit:
            raise TooMuch(f"it is more than the {self._limit // 2**20:.0f} MiB that a copy may hold")
        copies = os.path.dirname(self.folder)
        self._free = self._free - size if self._free >= size + _BLOCK_BYTES else make_room(copies, size)
        if self._free < 0 and self._limit <= MAX_COPY_BYTES:
            raise NotSaved(f"the last day's copies fill the {MAX_TOTAL_BYTES // 2**30} GiB that are kept")
        if self.is_empty:
            for folder in (os.path.dirname(copies), copies, self.folder):
                os.makedirs(folder, mode=0o700, exist_ok=True)
        return open(os.path.join(self.folder, DATA), "ab", opener=_privately)

    def _entry(self, path: str, status: os.stat_result, data: BinaryIO, if_missing: bool) -> Json:
        entry: Json = {"mode": stat.S_IMODE(status.st_mode), "if_missing": if_missing}
        if stat.S_ISLNK(status.st_mode):
            return {**entry, "link": os.readlink(path)}
        if not stat.S_ISREG(status.st_mode):
            return {**entry, "folder": True}
        offset = data.tell()
        with open(path, "rb", buffering=0) as file:
            for chunk in chunks(file, status.st_size):
                if time.monotonic() > self.deadline:
                    raise TooMuch("copying it takes too long")
                data.write(chunk)
        return {**entry, "offset": offset, "size": data.tell() - offset, "modified": status.st_mtime_ns}

    def _added(self, end: int) -> None:
        self.size, self._is_synced = end, False
        if not self.is_batched:
            self.sync()


def chunks(file: BinaryIO, size: int) -> Iterator[bytes]:
    while size > 0:
        chunk = file.read(min(size, _CHUNK_BYTES))
        if not chunk:
            return
        size -= len(chunk)
        yield chunk


def write_manifest(folder: str, manifest: Json) -> None:
    import json

    path = os.path.join(folder, MANIFEST)
    with open(path + ".new", "w", encoding="ascii", opener=_privately) as file:
        file.write(json.dumps(manifest))
        file.flush()
        os.fsync(file.fileno())
    os.replace(path + ".new", path)


def saved_copies(state: str) -> Iterator[tuple[str, Json]]:
    """Each copy's folder and manifest, newest first."""
    copies = os.path.join(state, FOLDER)
    make_room(copies, 0)
    for folder in sorted((entry.path for entry in entries_in(copies)), reverse=True):
        manifest = _manifest_in(folder)
        if manifest.get("version") == FORMAT_VERSION:
            yield folder, manifest


def _manifest_in(folder: str) -> Json:
    import json

    try:
        with open(os.path.join(folder, MANIFEST), encoding="ascii") as file:
            return dict(json.load(file))
    except (OSError, ValueError):  # Still being written, or its writer was killed.
        return {}


def make_room(copies: str, size: int) -> int:
    """Remove the copies that have expired, and as many of the oldest as `size` more bytes need. Gives what is left."""
    kept = []
    for entry in entries_in(copies):
        try:
            status = os.stat(os.path.join(entry.path, DATA))
        except OSError:
            continue
        kept.append((status.st_mtime, entry.path, status.st_size + _BLOCK_BYTES))
    total = size + sum(taken for _, _, taken in kept)
    for written, folder, taken in sorted(kept):
        age = time.time() - written
        if age < MAX_AGE_SECONDS and total <= MAX_TOTAL_BYTES:
            break
        # A spare copy with no record yet is of a call that is still being judged.
        about = _manifest_in(folder) if age < PROTECTED_SECONDS else None
        if about is None or (about.get("is_spare") and "record" in about):
            remove(folder)
            total -= taken
    return MAX_TOTAL_BYTES - total


def remove(folder: str) -> None:
    try:
        for name in sorted(os.listdir(folder), reverse=True):  # The manifest first, so that none outlives its data.
            os.remove(os.path.join(folder, name))
        os.rmdir(folder)
    except OSError:  # Another hook removed it first.
        pass


def _privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
