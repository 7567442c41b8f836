"""One worker's life: open the gate, follow the policy, and close in order."""

import asyncio
import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, nullcontext, suppress
from importlib.metadata import version
from pathlib import Path
from types import FrameType

from hookgate.admin.administration import Administration
from hookgate.admin.webhook import Webhooks
from hookgate.analysis import analyse
from hookgate.exiting import last_work
from hookgate.gate.pipeline import JUDGING_SHARE, Gate
from hookgate.gate.scheduler import Scheduler
from hookgate.model.call import SERVER
from hookgate.model.errors import Refusal
from hookgate.policy.live import LivePolicy, ReloadOutcome
from hookgate.policy.policy import Policy
from hookgate.server.metrics import Metrics
from hookgate.server.settings import ServerSettings

LAST_GOOD_POLICY = "policy"
EVENT_SECONDS = 5

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, gate: Gate, admin: Administration, scratch: Path | None) -> None:
        self.gate = gate
        self.admin = admin
        self.metrics = Metrics(gate)
        self._scratch = scratch
        self._reload_error = ""
        gate.on_record = admin.on_event = self.metrics.count_record
        gate.on_approval = Webhooks(gate.settings.approval_webhook).announce

    async def on_reload(self, outcome: ReloadOutcome) -> None:
        self.metrics.policy_healthy.set(not outcome.error)
        if outcome.changed:
            log.info("The policy changed", extra={"revision": outcome.revision})
            await self.record("policy.change", previous=outcome.previous, revision=outcome.revision)
            await self.gate.prepare()
            if self._scratch:
                with suppress(OSError):
                    await asyncio.to_thread(save_policy, self.gate.policy.current, self._scratch)
        if outcome.error and outcome.error != self._reload_error:
            log.error("The policy did not load, so the last good one stays in force: %s", outcome.error)
            await self.record("policy.reload_failed", error=outcome.error)
        self._reload_error = outcome.error

    async def record(self, event: str, **args: str) -> None:
        """An outage must not keep the server from reloading or stopping."""
        try:
            async with asyncio.timeout(EVENT_SECONDS):
                facts = {"process": os.getpid(), **args}
                await self.admin.record_event(event, SERVER, facts, policy=self.gate.policy.current.revision)
        except (Refusal, TimeoutError) as error:
            log.error("The event %s was not recorded: %s", event, error)

    async def keep_gauges_fresh(self) -> None:
        """A scrape reaches one worker, and shows them all."""
        while True:
            self.metrics.read_audit_status()
            await asyncio.sleep(1)

    def begin_closing(self) -> None:
        self.gate.closing = True


def save_policy(policy: Policy, scratch: Path) -> None:
    """For a worker that must be started anew while the policy's files are broken."""
    partial = scratch / f"{LAST_GOOD_POLICY}.{os.getpid()}"
    partial.write_bytes(policy.snapshot())
    partial.replace(scratch / LAST_GOOD_POLICY)


@asynccontextmanager
async def open_worker(settings: ServerSettings, start: LivePolicy | Path) -> AsyncIterator[Worker]:
    """`start` is the policy itself for a lone worker, or the folder that several share."""
    scratch = start if isinstance(start, Path) else None
    if isinstance(start, Path):
        start = LivePolicy(settings.policy, analyse, Policy.from_snapshot((start / LAST_GOOD_POLICY).read_bytes()))
    timeout = settings.gate.deadline * JUDGING_SHARE
    async with Administration.open(settings.store, settings.audit, timeout, start) as admin:
        with last_work() if multiprocessing.parent_process() else nullcontext(), closing(Scheduler()) as scheduler:
            worker = Worker(Gate(admin.state, admin.audit, start, settings.gate, scheduler), admin, scratch)
            await worker.gate.prepare()
            _follow_signals(worker)
            await worker.record("server.start", version=version("hookgate"))
            jobs = start.watch(worker.on_reload, admin.state.store), worker.keep_gauges_fresh()
            upkeep = [asyncio.create_task(job) for job in jobs]
            try:
                yield worker
            finally:
                for task in upkeep:
                    task.cancel()
                await asyncio.wait(upkeep)
                await worker.record("server.stop")


def _follow_signals(worker: Worker) -> None:
    if threading.current_thread() is not threading.main_thread():
        return
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        _also_on(stop_signal, worker.begin_closing)
    if hasattr(signal, "SIGHUP"):
        asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, worker.gate.policy.request_reload)
    if supervisor := multiprocessing.parent_process():
        threading.Thread(target=_stop_with, args=(supervisor,), daemon=True).start()


def _also_on(number: signal.Signals, action: Callable[[], None]) -> None:
    uvicorns = signal.getsignal(number)

    def handle(received: int, frame: FrameType | None) -> None:
        action()
        if callable(uvicorns):
            uvicorns(received, frame)

    signal.signal(number, handle)


def _stop_with(supervisor: multiprocessing.process.BaseProcess) -> None:
    """A worker that outlived a killed supervisor would keep the port from its successor."""
    supervisor.join()
    signal.raise_signal(signal.SIGTERM)
