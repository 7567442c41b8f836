"""The journal of one machine: a folder for each chain, which holds segments named after their first `seq`.

A segment grows by zeros that later lines overwrite, because a sync that leaves a file's size alone costs a third as
much. Its content ends at the last newline. Nothing written is ever rewritten: after a torn write, a new segment begins.

A second folder notes the last `seq` that each chain has made durable. That tells a torn write, for which no call was
answered, from a journal that was cut or removed later.
"""

import asyncio
import heapq
import os
import shutil
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from io import FileIO
from itertools import takewhile
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from hookgate.audit.chain import EMPTY, Head, decode_entry, new_chain, seal
from hookgate.audit.files import disk_errors, sync_data
from hookgate.audit.journal import BATCH_BYTES, INDEXED_ELSEWHERE, Batch, Space
from hookgate.model.errors import StoreError
from hookgate.storage.folder import InUse, is_at
from hookgate.workspace.folders import sync_folder

SEGMENT_BYTES = 4 * 2**20
GROWTH_BYTES = 256 * 2**10
ANSWERED_FOLDER = "answered"
SHARED_INDEX_MARKER = "indexed-in-postgresql"

Place = tuple[int, int]
"""A segment, and an offset in it."""

_decode_places = msgspec.json.Decoder(dict[str, Place]).decode


class FileWriter:
    def __init__(self, folder: Path, indexed_heads: Callable[[], Mapping[str, Head]]) -> None:
        self.chain = ""
        self.head = EMPTY
        self._folder = folder
        self._indexed_heads = indexed_heads
        self._thread = ThreadPoolExecutor(1, "audit-journal")
        self._lock: FileLock | None = None
        self._data_folder = InUse(folder.parent)
        self._answered: FileIO | None = None
        self._segment: FileIO | None = None
        self._opened: tuple[Path, os.stat_result] | None = None
        self._offset = 0
        self._size = 0

    async def write(self, records: list[bytes]) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, self._write, records)

    async def close(self) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, self._release)
        self._thread.shutdown()

    def _write(self, records: list[bytes]) -> None:
        try:
            segment = self._segment or self._resume()
            if not records or self._offset >= SEGMENT_BYTES:
                self._keep_in_place(segment)
                if not records:
                    return
                segment = self._begin_segment()
            lines, head = seal(self.chain, self.head, records)
            end = self._offset + len(lines)
            if end <= self._size:
                _write_all(segment, lines)
            else:
                _write_all(segment, lines + bytes(GROWTH_BYTES))
                self._size = segment.seek(end) + GROWTH_BYTES
            sync_data(segment.fileno())
            self.head, self._offset = head, end
            self._keep_in_place(segment)
            self._note_answered()
        except OSError:
            with disk_errors():
                self._close_segment()  # the next write finds out how much of this one landed
                raise

    def _keep_in_place(self, segment: FileIO) -> None:
        """A segment that was removed can still be read through its descriptor, so it is put back whole."""
        path, file = self._opened = self._opened or (Path(str(segment.name)), os.fstat(segment.fileno()))
        if is_at(path, file):
            return
        self._data_folder.require()
        self._folder.mkdir(mode=0o700, exist_ok=True)
        path.parent.mkdir(exist_ok=True)
        if self._lock:
            self._lock.release()
        self._lock = _try_lock(path.parent)
        if self._lock is None:
            raise OSError("its journal was removed")
        segment.seek(0)
        with FileIO(path.with_suffix(".draft"), "w") as draft:
            _write_all(draft, segment.readall())
            sync_data(draft.fileno())
        self._close_segment()
        path.with_suffix(".draft").replace(path)
        self._sync_folders()

    def _note_answered(self) -> None:
        """With no sync, so a power cut can leave it behind the lines and never ahead of them."""
        if self._answered is None:
            path = _answered_path(self._folder, self.chain)
            path.parent.mkdir(exist_ok=True)
            path.touch()
            self._answered = FileIO(path, "r+")
        self._answered.seek(0)
        self._answered.write(b"%016d" % self.head.seq)

    def _resume(self) -> FileIO:
        self._data_folder.require()
        folder = self._folder / self.chain
        if self._lock is None or not folder.exists():
            self._release()
            self._claim()
            folder = self._folder / self.chain
        tail, place = _tail(folder)
        # Lost lines keep their numbers, so that the loss shows.
        answered = Head(_answered(self._folder).get(self.chain, 0), tail.hash)
        self.head = max(tail, self._indexed_heads().get(self.chain, EMPTY), answered, key=lambda head: head.seq)
        if place is None or self.head != tail:
            return self._begin_segment()
        self._segment = FileIO(_segment_path(folder, place[0]), "r+")
        self._size = self._segment.seek(0, 2)
        self._offset = self._segment.seek(place[1])
        return self._segment

    def _claim(self) -> None:
        """Continue a chain that nobody is writing, so that there are only as many as have been written at once."""
        self._folder.mkdir(mode=0o700, exist_ok=True)
        candidates = _chains(self._folder)
        while self._lock is None:
            self.chain = candidates.pop() if candidates else new_chain()
            (self._folder / self.chain).mkdir(exist_ok=True)
            self._lock = _try_lock(self._folder / self.chain)

    def _begin_segment(self) -> FileIO:
        self._close_segment()
        self._segment = FileIO(_segment_path(self._folder / self.chain, self.head.seq + 1), "w+")
        self._offset = self._size = 0
        self._sync_folders()
        return self._segment

    def _sync_folders(self) -> None:
        for changed in (self._folder / self.chain, self._folder, self._folder.parent):
            sync_folder(changed)

    def _close_segment(self) -> None:
        segment, self._segment, self._opened = self._segment, None, None
        if segment:
            segment.close()

    def _release(self) -> None:
        self._close_segment()
        if self._answered:
            self._answered.close()
        if self._lock:
            self._lock.release()
        self._answered = self._lock = None


class FileReader:
    name = "files"

    def __init__(self, folder: Path, *, shared_index: bool) -> None:
        self._folder = folder
        self._shared_index = shared_index

    def read(self, position: str) -> Batch:
        if not self._shared_index and has_shared_index(self._folder):
            raise StoreError(INDEXED_ELSEWHERE)
        places = _decode_places(position or "{}")
        with disk_errors():
            found = {name: _read_chain(self._folder / name, places.get(name, (0, 0))) for name in _chains(self._folder)}
        # A line starts with its id and an id with its time, so lines compare by time. What is later than the end of
        # a chain that was read only in part waits for the next batch.
        horizon = min((lines[-1] for lines, _, more in found.values() if more), default=None)
        chains = []
        for name, (lines, (segment, offset), _) in found.items():
            if horizon is not None and lines and lines[-1] > horizon:
                lines = list(takewhile(horizon.__ge__, lines))
            if lines:
                chains.append(lines)
                places[name] = (segment, offset + sum(map(len, lines)) + len(lines))
        return Batch(list(heapq.merge(*chains)), msgspec.json.encode(places).decode(), horizon is not None)

    def trim(self, position: str) -> None:
        for chain, (current, _) in _decode_places(position).items():
            with suppress(OSError):  # Windows keeps a file that is being read; the next trim removes it
                for segment in _segments(self._folder / chain):
                    if segment < current:
                        _segment_path(self._folder / chain, segment).unlink()

    def answered(self) -> dict[str, int]:
        with disk_errors():
            return _answered(self._folder)

    def space(self) -> Space | None:
        with disk_errors():
            disk = shutil.disk_usage(self._folder.parent)
        return Space(disk.free, disk.total) if disk.total else None


def has_shared_index(folder: Path) -> bool:
    return (folder / SHARED_INDEX_MARKER).exists()


def mark_shared_index(folder: Path) -> None:
    with disk_errors():
        folder.mkdir(mode=0o700, exist_ok=True)
        (folder / SHARED_INDEX_MARKER).touch()


def holds_whole(folder: Path, chain: str) -> bool:
    return _segment_path(folder / chain, 1).exists()


def has_writer(folder: Path) -> bool:
    for chain in _chains(folder):
        if (lock := _try_lock(folder / chain)) is None:
            return True
        lock.release()
    return False


def _try_lock(chain_folder: Path) -> FileLock | None:
    lock = FileLock(chain_folder / "writer.lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except (Timeout, PermissionError):  # a command run with sudo leaves a chain that only root can continue
        return None
    return lock


def _chains(folder: Path) -> list[str]:
    return [entry.name for entry in os.scandir(folder) if entry.is_dir()] if folder.exists() else []


def _answered_path(folder: Path, chain: str) -> Path:
    return folder.with_name(ANSWERED_FOLDER) / chain


def _answered(folder: Path) -> dict[str, int]:
    noted = {path.name: path.read_bytes() for path in folder.with_name(ANSWERED_FOLDER).glob("*")}
    return {chain: int(seq) for chain, seq in noted.items() if seq.isdigit()}


def _segments(folder: Path) -> list[int]:
    return sorted(int(path.stem) for path in folder.iterdir() if path.suffix == ".jsonl" and path.stem.isdigit())


def _segment_path(folder: Path, first_seq: int) -> Path:
    return folder / f"{first_seq:016d}.jsonl"


def _write_all(file: FileIO, data: bytes) -> None:
    while data:
        data = data[file.write(data) :]


def _tail(folder: Path) -> tuple[Head, Place | None]:
    """The chain's head, and where its next line belongs unless the last write was torn."""
    segments = _segments(folder)
    for segment in reversed(segments):
        with FileIO(_segment_path(folder, segment), "r+") as file:
            data = file.readall()
            sync_data(file.fileno())
        end = data.rfind(b"\n") + 1
        clean = segment == segments[-1] and data.count(0, end) == len(data) - end
        for later, line in enumerate(reversed(_split(data[:end]))):
            with suppress(msgspec.DecodeError, UnicodeDecodeError):
                entry = decode_entry(line)
                return Head(entry.seq, entry.hash), (segment, end) if clean and not later else None
    return EMPTY, None


def _read_chain(folder: Path, place: Place) -> tuple[list[bytes], Place, bool]:
    """The next lines, where they start, and whether more may follow."""
    segments = [segment for segment in _segments(folder) if segment >= place[0]]
    for segment in segments:
        offset = place[1] if segment == place[0] else 0
        with suppress(FileNotFoundError):  # trimmed since it was listed, so it is in the index
            data, more = _read_lines(_segment_path(folder, segment), offset)
            if data:
                return _split(data), (segment, offset), more or segment != segments[-1]
    return [], place, False


def _split(lines: bytes) -> list[bytes]:
    """A zero ends a line too, so that damage costs only the lines that it touches."""
    return lines.replace(b"\0", b"\n").split(b"\n")[:-1]


def _read_lines(path: Path, offset: int) -> tuple[bytes, bool]:
    """Whole lines from `offset` on, and whether more may follow."""
    with FileIO(path, "r+" if sys.platform == "win32" else "r") as file:  # Windows syncs only what it may write
        file.seek(offset)
        data = file.read(BATCH_BYTES)
        if (more := len(data) == BATCH_BYTES) and b"\n" not in data:
            data += file.readall()
        data = data[: data.rfind(b"\n") + 1]
        if b"\0" in data:  # damage, unless this read overtook a write
            file.seek(offset)
            data = file.read(len(data))
        if data:
            sync_data(file.fileno())  # the index must not hold a line that a power cut could take from its chain
    return data, more and bool(data)
