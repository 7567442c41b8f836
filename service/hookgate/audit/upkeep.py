"""Work that the log repeats in the background, and why it last failed."""

import asyncio
import logging
import threading
from collections.abc import Awaitable, Callable

from hookgate.model.errors import HookgateError

MAX_RETRY_SECONDS = 5.0

log = logging.getLogger(__name__)


class Upkeep:
    def __init__(self) -> None:
        self.errors: dict[str, str] = {}
        """By the name of the work, for as long as it fails."""
        self._tasks: list[asyncio.Task[None]] = []

    def repeat(self, name: str, work: Callable[[], Awaitable[object]], seconds: float) -> None:
        self._tasks.append(asyncio.create_task(self._repeat(name, work, seconds)))

    async def stop(self, *others: asyncio.Task[None] | None) -> None:
        tasks = [*self._tasks, *filter(None, others)]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _repeat(self, name: str, work: Callable[[], Awaitable[object]], seconds: float) -> None:
        pause = min(seconds, 1)
        while True:
            await asyncio.sleep(pause)
            try:
                await work()
            except Exception as error:
                if not threading.main_thread().is_alive():  # Python is exiting, and its thread pools take no work
                    return
                if self.errors.get(name) != str(error):
                    log.error("Audit %s failed: %s", name, error, exc_info=not isinstance(error, HookgateError))
                self.errors[name] = str(error)
                pause = max(seconds, min(pause * 2, MAX_RETRY_SECONDS))
            else:
                if self.errors.pop(name, None):
                    log.info("Audit %s works again.", name)
                pause = seconds
