"""Where a call is assessed: on the event loop if it is small and quick, and otherwise beside it, in its turn."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from math import inf
from time import monotonic, thread_time

from hookgate.gate.assessor import Assessment, Assessor, Job
from hookgate.gate.side_process import SideProcess
from hookgate.gate.time_budget import TimeBudget
from hookgate.model.errors import DeadlineExceeded, Overloaded

# A try that runs out of time is thrown away, so the size is one at which ordinary code does not.
INLINE_BYTES = 8 * 2**10
# Of a processor's time. While other work shares the processor a try lasts longer, up to MAX_STRETCH times.
INLINE_SECONDS = 0.04
MAX_STRETCH = 4
# Long enough that calls which came together share their writes, and short enough that ten turns fit in a deadline.
TURN_SECONDS = 0.04
RECENT_SECONDS = 0.1
INLINE_TRIES = 2
MEDIUM_BYTES = 128 * 2**10
# Huge calls get a quarter of a contested core. Ordinary scripts keep their share, or a busy machine would starve them.
HUGE_NICENESS = 5
REMOTE_POLICY_THREADS = 32
# The side processes' queues together must leave room for small calls among those that a server takes at once.
MAX_QUEUED = 128


class Scheduler:
    """Two side processes, so that a stream of huge calls does not starve those that are merely large."""

    def __init__(self) -> None:
        self._medium, self._huge = (SideProcess(), _Queue(1)), (SideProcess(HUGE_NICENESS), _Queue(1))
        self._threads = ThreadPoolExecutor(REMOTE_POLICY_THREADS, thread_name_prefix="opa")
        self._thread_queue = _Queue(REMOTE_POLICY_THREADS, length=inf)
        self._turn_ends = 0.0
        self._stretch = 1.0
        self._recent_elapsed = self._recent_used = TURN_SECONDS
        # The job that `at_once` has just given up on, so that `in_turn` does not try it on the loop again.
        self._slow: Job | None = None

    async def prepare(self, assessor: Assessor) -> None:
        await asyncio.gather(*(side.prepare(assessor) for side, _ in (self._medium, self._huge)))

    def at_once(self, assessor: Assessor, job: Job, size: int, deadline: float) -> Assessment | None:
        """None if the call must wait for its turn."""
        if size > INLINE_BYTES or assessor.policy.remote or not self._turn_has_time():
            return None
        used_before = thread_time()
        try:
            return assessor.assess(job, min(deadline, monotonic() + INLINE_SECONDS * self._stretch), may_retry=True)
        except DeadlineExceeded:
            # A call that a busy machine interrupted is tried again here: behind large calls it would wait far longer.
            if thread_time() - used_before >= INLINE_SECONDS / 2:
                self._slow = job
            return None

    async def in_turn(
        self,
        assessor: Assessor,
        job: Job,
        fresh_job: Callable[[], Awaitable[Job]],
        size: int,
        give_up: float,
        budget: TimeBudget,
    ) -> Assessment:
        """In order of arrival. A job that waited for a side process is made anew, as its session may have changed."""
        if size <= INLINE_BYTES and assessor.policy.remote:
            async with self._thread_queue.turn(give_up):
                return await asyncio.wrap_future(self._threads.submit(assessor.assess, job, budget))
        for _ in range(INLINE_TRIES):
            if size > INLINE_BYTES or job is self._slow:
                break
            while not self._turn_has_time():
                if monotonic() > give_up:
                    raise Overloaded
                await asyncio.sleep(0)
            if assessment := self.at_once(assessor, job, size, budget.ends):
                return assessment
        self._slow = None
        can_spill = self._medium[1].is_busy and not self._huge[1].is_busy
        side, queue = self._medium if size <= MEDIUM_BYTES and not can_spill else self._huge
        async with queue.turn(give_up):
            return await side.assess(assessor, await fresh_job(), budget)

    def _turn_has_time(self) -> bool:
        """Assessing gets only so much of one turn of the event loop, so that events are read and answered meanwhile."""
        now = monotonic()
        if not self._turn_ends:
            self._turn_ends = now + TURN_SECONDS
            asyncio.get_running_loop().call_soon(self._end_turn, now, thread_time())
        return now < self._turn_ends

    def _end_turn(self, began: float, used_before: float) -> None:
        """Note how much of its processor the loop gets. Or a busy machine would have calls begun and thrown away."""
        kept = RECENT_SECONDS / max(RECENT_SECONDS, self._recent_elapsed)
        self._recent_elapsed = kept * self._recent_elapsed + monotonic() - began
        self._recent_used = kept * self._recent_used + thread_time() - used_before
        self._stretch = self._recent_elapsed / max(self._recent_used, self._recent_elapsed / MAX_STRETCH)
        self._turn_ends = 0.0

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        for side, _ in (self._medium, self._huge):
            side.close()


class _Queue:
    def __init__(self, places: int, length: float = MAX_QUEUED) -> None:
        self._length = length
        self._places = asyncio.Semaphore(places)
        self._waiting = 0

    @property
    def is_busy(self) -> bool:
        return self._places.locked()

    @asynccontextmanager
    async def turn(self, give_up: float) -> AsyncIterator[None]:
        if self._waiting >= self._length:
            raise Overloaded
        self._waiting += 1
        try:
            async with asyncio.timeout(give_up - monotonic()):
                await self._places.acquire()
        except TimeoutError:
            raise Overloaded from None
        finally:
            self._waiting -= 1
        try:
            yield
        finally:
            self._places.release()
