"""Making files durable, on each operating system."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from hookgate.model.errors import StoreError

if sys.platform == "darwin":
    import fcntl

    def sync_data(descriptor: int) -> None:
        fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)  # fsync alone leaves the data in the drive's cache
else:
    sync_data = getattr(os, "fdatasync", os.fsync)


@contextmanager
def disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(f"The audit log's files cannot be used: {error}") from error
