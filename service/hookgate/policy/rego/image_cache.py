"""Compiled plans on disk, so that a short-lived process need not compile the built-in pack.

They lie in this package's own `__pycache__`: whoever can write there can already replace the engine's bytecode, so
loading them trusts nobody new. Where that folder is read-only, nothing is kept.
"""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from threading import get_ident
from zlib import crc32

_ENGINE = Path(__file__).parent
FOLDER = _ENGINE / "__pycache__"
IMAGES_KEPT = 8


def cached_image(inputs: tuple[object, ...], build: Callable[[], bytes]) -> bytes:
    """The packed image. A missing or damaged file is only a miss."""
    path = FOLDER / f"{_digest(inputs)}.image"
    with suppress(OSError), path.open("rb") as file:
        if file.read(4) == _checksum(packed := file.read()):
            with suppress(OSError):
                os.utime(path)  # The least recently used go first.
            return packed
    packed = build()
    with suppress(OSError):
        _store(packed, path)
    return packed


def _checksum(packed: bytes) -> bytes:
    return crc32(packed).to_bytes(4)


def _digest(inputs: tuple[object, ...]) -> str:
    """Of all that the compiled code depends on: the inputs, the engine's source and Python's bytecode format."""
    digest = hashlib.sha256(MAGIC_NUMBER)
    sources = (path.read_bytes() for path in sorted(_ENGINE.rglob("*.py")))
    for part in (*sources, *inputs):
        digest.update(hashlib.sha256(part if isinstance(part, bytes) else repr(part).encode()).digest())
    return digest.hexdigest()


def _store(packed: bytes, path: Path) -> None:
    FOLDER.mkdir(exist_ok=True)
    unfinished = path.with_suffix(f".{os.getpid()}-{get_ident()}.image")
    unfinished.write_bytes(_checksum(packed) + packed)
    unfinished.replace(path)
    for old in sorted(FOLDER.glob("*.image"), key=os.path.getmtime)[:-IMAGES_KEPT]:
        old.unlink()
