"""End a process safely while background threads still run.

At exit, OpenSSL frees its state under any thread that is using it, which crashes the process. Such a thread may be
waiting for a service that never answers, so it cannot be joined.
"""

import atexit
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def last_work() -> Iterator[None]:
    """The process ends after this block. Exit handlers that were registered inside it still run."""
    status: int | None = None

    @atexit.register
    def skip_library_cleanup() -> None:
        if status is not None and any(thread.daemon for thread in threading.enumerate()):
            with suppress(OSError, ValueError):  # Python's own exit then reports the output that was lost.
                for stream in filter(None, (sys.stdout, sys.stderr)):
                    stream.flush()
                os._exit(status)

    try:
        yield
        status = 0
    except SystemExit as end:
        status = end.code if isinstance(end.code, int) else int(end.code is not None)
        raise
