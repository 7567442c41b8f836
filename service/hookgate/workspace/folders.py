"""Making a folder's list of names durable."""

from __future__ import annotations

import errno
import os


def sync_folder(folder: str | os.PathLike[str]) -> None:
    if os.name == "nt":
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno != errno.EINVAL:  # Some network file systems cannot sync a folder.
            raise
    finally:
        os.close(descriptor)
