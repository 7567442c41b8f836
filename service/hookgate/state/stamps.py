"""Shared memory in which a writer marks what it changes, so that a reader can trust its cache with no query."""

import functools
import mmap
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

HALF_BYTES = 8
STAMP_BYTES = 2 * HALF_BYTES
SLOTS = 4096


class ChangeStamps:
    """A stamp has two halves: one is written before a commit, and its twin after.

    So a writer that is killed in between leaves a stamp that no cache holds, and that none may be filled under.
    """

    def __init__(self, path: Path) -> None:
        size = STAMP_BYTES * SLOTS
        with path.open("a+b") as file:
            # Real zeros, not a sparse file: touching a hole on a full disk would kill the process.
            file.write(bytes(max(0, size - file.tell())))
            file.flush()
            self._memory = mmap.mmap(file.fileno(), size)

    def read(self, name: str) -> bytes:
        start = _start(name)
        return self._memory[start : start + STAMP_BYTES]

    @staticmethod
    def is_settled(stamp: bytes) -> bool:
        return stamp[:HALF_BYTES] == stamp[HALF_BYTES:]

    @contextmanager
    def changing(self, names: Iterable[str]) -> Iterator[None]:
        """Enter it under the database's write lock, and commit inside it."""
        mark, starts = os.urandom(HALF_BYTES), [_start(name) for name in names]
        for start in starts:
            self._memory[start : start + HALF_BYTES] = mark
        yield
        for start in starts:
            self._memory[start + HALF_BYTES : start + STAMP_BYTES] = mark

    def close(self) -> None:
        self._memory.close()


@functools.lru_cache(maxsize=SLOTS)
def _start(name: str) -> int:
    return zlib.crc32(name.encode()) % SLOTS * STAMP_BYTES
