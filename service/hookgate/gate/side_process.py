"""Assess large or slow calls in another process, so that they do not hold up the small ones."""

import asyncio
import gc
import threading
from concurrent.futures import ThreadPoolExecutor
from time import monotonic

from hookgate.gate.assessor import Assessment, Assessor, Job
from hookgate.gate.time_budget import TimeBudget
from hookgate.model.errors import Refusal
from hookgate.policy.policy import Policy
from hookgate.workers import Child, ChildEnded, keep, lower_priority, on_kept, return_freed_memory

# How long past its deadline a job may take to notice, before its process is killed.
GRACE_SECONDS = 1.0
NEVER = 2**31 - 1


class SideProcess:
    """One child, one job at a time."""

    def __init__(self, niceness: int = 0) -> None:
        self._niceness = niceness
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="side")
        self._child: Child | None = None
        self._assessor: Assessor | None = None

    async def prepare(self, assessor: Assessor) -> None:
        """Start the child and load the policy now, rather than within some call's deadline."""
        await asyncio.wrap_future(self._thread.submit(self._prepared, assessor))

    async def assess(self, assessor: Assessor, job: Job, budget: TimeBudget) -> Assessment:
        return await asyncio.wrap_future(self._thread.submit(self._assess, assessor, job, budget))

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)
        self._end_child()

    def _prepared(self, assessor: Assessor) -> Child:
        if self._child is None or not self._child.is_alive:
            self._end_child()
            self._child = Child()
        if self._assessor is not assessor:
            self._child.run(keep, _load_assessor, assessor.policy.snapshot(), assessor.key, self._niceness)
            self._assessor = assessor
        return self._child

    def _assess(self, assessor: Assessor, job: Job, budget: TimeBudget) -> Assessment:
        try:
            child = self._prepared(assessor)
            killer = threading.Timer(budget.ends - monotonic() + GRACE_SECONDS, child.kill)
            killer.start()
            try:
                assessment: Assessment = child.run(on_kept, _assess_and_free, job, budget)
            finally:
                killer.cancel()
        except ChildEnded as error:
            self._end_child()
            raise Refusal(
                "The process that judges large calls ended. Retry, and tell an operator if it recurs."
            ) from error
        return assessment

    def _end_child(self) -> None:
        child, self._child, self._assessor = self._child, None, None
        if child:
            child.close()


def _load_assessor(snapshot: bytes, key: bytes, niceness: int) -> Assessor:
    # A large call makes many objects and few cycles: frequent collections would take a quarter of its time.
    gc.set_threshold(200_000, NEVER)
    gc.unfreeze()
    assessor = Assessor(Policy.from_snapshot(snapshot), key)
    assessor.warm_up()
    gc.collect()
    gc.freeze()
    lower_priority(niceness)
    return_freed_memory()
    return assessor


def _assess_and_free(assessor: Assessor, job: Job, budget: TimeBudget) -> Assessment:
    try:
        return assessor.assess(job, budget)
    finally:
        # The few cycles hold whole syntax trees, whose size the collector does not see. All that the job made is in the
        # young generations. The oldest has the parsers that earlier jobs loaded, which take longer to scan than a job.
        gc.collect(1)
