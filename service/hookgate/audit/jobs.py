"""Long reads of the index run in a process of their own at a low priority, so that they do not slow verdicts."""

import asyncio
import gc
from collections import Counter
from collections.abc import AsyncGenerator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, closing
from typing import Any, TypeVar

from hookgate.audit.chain import damage_errors
from hookgate.audit.stores import open_database, require_log
from hookgate.model.errors import Conflict, StoreError
from hookgate.storage import StoreSettings
from hookgate.workers import Child, ChildEnded, lower_priority

NICENESS = 15
MAX_JOBS = 4

T = TypeVar("T")


class Jobs:
    """Limited for each tenant, so that one's stalled downloads do not shut the others out."""

    def __init__(self, store: StoreSettings) -> None:
        self._store = store
        self._running: Counter[str] = Counter()

    async def result(self, tenant: str, job: Callable[..., T], *args: object) -> T:
        results: list[T] = [result async for result in self.each(tenant, job, *args)]
        return results[0]

    async def each(self, tenant: str, job: Callable[..., Any], *args: object) -> AsyncGenerator[Any, None]:
        if self._running[tenant] >= MAX_JOBS:
            raise Conflict(f"{MAX_JOBS} exports, reports or verifications are running. Try again when one has ended.")
        require_log(self._store)
        self._running[tenant] += 1
        try:
            async with aclosing(run_job(self._store, job, *args)) as items:
                async for item in items:
                    yield item
        finally:
            self._running[tenant] -= 1


async def run_job(store: StoreSettings, job: Callable[..., Any], *args: object) -> AsyncGenerator[Any, None]:
    """What `job(database, *args)` returns, or each thing that it yields. Closing this ends the process."""
    loop = asyncio.get_running_loop()
    # Not asyncio's subprocesses: on Windows they need another event loop than the server's.
    thread = ThreadPoolExecutor(1, "audit-job")
    child = await loop.run_in_executor(thread, Child)
    items = child.each(_results, store, job, args)
    try:
        while (item := await loop.run_in_executor(thread, next, items, None)) is not None:
            yield item
    except ChildEnded as error:
        raise StoreError("The process that was reading the audit index ended early.") from error
    finally:
        child.kill()
        thread.submit(child.close)
        thread.shutdown(wait=False)


def _results(store: StoreSettings, job: Callable[..., Any], args: tuple[object, ...]) -> Iterator[Any]:
    lower_priority(NICENESS)
    gc.set_threshold(200_000)  # Records come and go by the million, and hold no cycles.
    with closing(open_database(store)) as database, damage_errors():
        result = job(database, *args)
        yield from result if isinstance(result, Iterator) else [result]
