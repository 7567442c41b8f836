"""The gate: every host, the Python guard and the desktop runner get their verdicts here."""

import asyncio
import contextlib
import functools
from collections.abc import Awaitable, Callable
from time import monotonic

from msgspec import Struct
from msgspec.structs import replace

from hookgate.audit import AuditLog
from hookgate.gate.assess import NO_SESSION, placed
from hookgate.gate.assessor import Assessment, Assessor, Job
from hookgate.gate.decision import CallDecision, RedactedCall, record_of
from hookgate.gate.digest import digest_of_older
from hookgate.gate.scheduler import Scheduler
from hookgate.gate.settings import GateSettings
from hookgate.gate.stops_and_limits import StopsAndLimits
from hookgate.gate.time_budget import TimeBudget
from hookgate.gate.verdicts import (
    CANARY_RULE,
    CANARY_TOOL,
    OWN_RULE,
    as_refusal,
    unrecorded_denial,
    verdict_of,
    waiting_for,
)
from hookgate.model.call import Call, Caller
from hookgate.model.errors import Overloaded, Refusal, StoreError
from hookgate.model.record import Record
from hookgate.model.verdict import Verdict
from hookgate.policy.live import LivePolicy
from hookgate.state import State
from hookgate.state.approvals import MAX_REQUESTS_AN_HOUR, Approval, Request
from hookgate.state.sessions import Memory, MemoryEntry

# The rest of the deadline is for the record.
JUDGING_SHARE = 0.8
CHECKS_TOOL = "hookgate_checks"
APPROVAL_POLL_SECONDS = 0.2
# For a caller that states no time-out. The answer then comes within ten seconds.
QUEUE_SECONDS = 7
SQL_CALLS = (("bash", "psql -c 'select 1'; mysql -e 'select 1'; sqlite3 a.db 'select 1'"), ("sql", "select ("))


class Arrival(Struct):
    """How an event came to a server."""

    size: int = 0
    # The seconds of the deadline that have gone already.
    spent: float = 0
    # Until when a busy gate may keep the call waiting, outside the deadline. A reading of `time.monotonic`.
    queue_until: float = 0
    # The seconds that an `ask` may wait for a person, outside the deadline.
    wait: float = 0
    has_waited: bool = False
    # Raises if the token has lapsed during the wait.
    reauthenticate: Callable[[], Awaitable[object]] | None = None


class Gate:
    """Without a `scheduler`, every call is assessed on the event loop: right for a gate that serves one agent."""

    def __init__(
        self,
        state: State,
        audit: AuditLog,
        policy: LivePolicy,
        settings: GateSettings,
        scheduler: Scheduler | None = None,
    ) -> None:
        self.state = state
        self.audit = audit
        self.policy = policy
        self.settings = settings
        self.on_record: Callable[[Record], None] = lambda record: None
        self.on_approval: Callable[[Approval], None] = lambda approval: None
        self.closing = False
        self.waiting = 0
        self._scheduler = scheduler
        self._limits = StopsAndLimits(state, settings)
        self._assessor_of = functools.lru_cache(maxsize=1)(lambda policy: Assessor(policy, audit.fingerprint_key))
        audit.label = lambda text: self._assessor_of(policy.current).label(text)
        audit.digester = functools.partial(digest_of_older, audit.fingerprint_key)

    async def prepare(self) -> None:
        assessor = self._assessor_of(self.policy.current)
        assessor.warm_up()
        if self._scheduler:
            # The SQL parser is slow to load, and on the event loop every other agent would wait for it.
            assessor.warm_up(SQL_CALLS)
            await self._scheduler.prepare(assessor)

    async def decide(self, call: Call, caller: Caller, arrival: Arrival | None = None) -> Verdict:
        """The recorded verdict. Never raises: a failure is a deny."""
        if call.cwd and not call.workspace:  # The session's first such folder stays its workspace.
            call = replace(call, workspace=call.cwd)
        call, started = placed(call, self.settings.cwd, self.settings.home), monotonic()
        arrival = arrival or Arrival(queue_until=started + QUEUE_SECONDS)
        outcome = await self._attempt(call, caller, arrival)
        if isinstance(outcome, Verdict):
            # Given an `ask`, such a host would put it to its own user, who is not the one to grant an approval.
            is_for_others = call.interactive and outcome.approval and outcome.decision == "ask"
            return replace(outcome, decision="deny") if is_for_others else outcome
        await self._wait_for_person(outcome, started + arrival.wait - monotonic())
        # From the start again, because the token, the policy, the session or a stop may have changed meanwhile.
        again = replace(arrival, spent=0, wait=0, has_waited=True)
        return await self.decide(replace(call, check_results=[], offline_denials=[]), caller, again)

    async def refuse(self, call: Call, caller: Caller, refusal: Refusal, kept: RedactedCall | None = None) -> Verdict:
        """Deny a call that could not be read or judged, and record what is known of it. Never raises."""
        if not isinstance(refusal, Overloaded | StoreError):
            with contextlib.suppress(Exception):
                assessor = self._assessor_of(self.policy.current)
                kept = kept or assessor.outline(call)
                decided = assessor.refused(kept, caller, refusal)
                async with asyncio.timeout(self.settings.deadline * (1 - JUDGING_SHARE)):
                    return verdict_of(decided, await self._record(record_of(caller, kept, decided)), [], False)
        self.audit.note_unrecorded(refusal)
        return unrecorded_denial(refusal)

    async def _attempt(self, call: Call, caller: Caller, arrival: Arrival) -> Verdict | Request:
        """The verdict, or the request to wait on."""
        seconds, started = self.settings.deadline, monotonic() - arrival.spent
        is_judging, kept = False, None
        try:
            async with asyncio.timeout(seconds - arrival.spent) as limit:
                if arrival.has_waited and arrival.reauthenticate:
                    await arrival.reauthenticate()

                # 1. Recall the session, under the name that its records have.
                assessor = self._assessor_of(self.policy.current)
                if (session := assessor.label(call.session)) != call.session:
                    call = replace(call, session=session)
                memory = await self.state.sessions.recall(caller.tenant, session) if session else None

                # 2. Analyse, apply the policy and redact. From here on, only redacted text is handled.
                is_judging, deadline = True, started + seconds * JUDGING_SHARE
                assessment = await self._assess(assessor, _job(call, caller, memory), arrival, deadline, limit)
                is_judging, kept, decided = False, assessment.call, assessment.decided
                if assessment.questions and assessment.questions.asked:
                    return waiting_for(assessment.questions)
                if assessment.reports:
                    await self._take_reports(assessment, call, caller)

                # 3. Stops, limits and approvals. A post event comes after the fact, so nothing refuses it.
                if call.phase == "pre":
                    decided = await self._settled(assessment, call, caller, arrival)
                    if arrival.wait and decided.decision == "ask" and assessment.request:
                        return assessment.request

                # 4. Remember before allowing, or a crash here would let the next call run with a clean slate.
                #    A host that asks its own person does not tell us the answer, so assume a yes.
                may_run = decided.decision in ("allow", "") or (decided.decision == "ask" and not assessment.request)
                if may_run and memory and (assessment.to_remember or memory.is_due_for_renewal):
                    await self._remember(caller, memory, assessment.to_remember)

                # 5. Record before answering. The shim's own event is whole in the reports that it carries.
                is_reported = assessment.reports and call.tool == CHECKS_TOOL and call.phase == "post"
                record_id = "" if is_reported else await self._record(record_of(caller, kept, decided))
        except TimeoutError:
            refusal = StoreError(f"The store did not answer within the deadline of {seconds:g} s.")
            return await self.refuse(call, caller, Overloaded() if is_judging else refusal, kept)
        except Exception as error:
            return await self.refuse(call, caller, as_refusal(error), kept)
        verdict = verdict_of(decided, record_id, assessment.checks, call.phase == "pre" and assessor.has_checks)
        # No fact lifts a denial, and asking again would use up a failed check's notice.
        is_open = assessment.questions and decided.decision != "deny"
        return replace(verdict, questions=assessment.questions) if is_open else verdict

    async def _assess(
        self, assessor: Assessor, job: Job, arrival: Arrival, deadline: float, limit: asyncio.Timeout
    ) -> Assessment:
        """At once where it can be. Otherwise in its turn, with `limit` moved so that the wait does not count."""
        scheduler = self._scheduler
        if scheduler and (assessment := scheduler.at_once(assessor, job, arrival.size, deadline)):
            return assessment

        async def fresh_job() -> Job:
            call, caller = job.call, job.caller
            return (
                _job(call, caller, await self.state.sessions.recall(caller.tenant, call.session))
                if call.session
                else job
            )

        seconds, clock = self.settings.deadline, asyncio.get_running_loop().time
        share = seconds * JUDGING_SHARE
        budget = TimeBudget(share, max(deadline, arrival.queue_until + share), deadline - share)
        due = clock() + budget.ends - monotonic() + seconds * (1 - JUDGING_SHARE)
        limit.reschedule(due)
        if scheduler:
            give_up = max(arrival.queue_until, (2 * monotonic() + deadline) / 3)
            assessment = await scheduler.in_turn(assessor, job, fresh_job, arrival.size, give_up, budget)
        else:
            assessment = assessor.assess(job, budget)
        limit.reschedule(min(due, clock() + seconds))
        return assessment

    async def _settled(self, assessment: Assessment, call: Call, caller: Caller, arrival: Arrival) -> CallDecision:
        decided = assessment.decided
        if call.tool == CANARY_TOOL:
            return decided.denied(CANARY_RULE, "The canary is always denied. The gate is enforcing.")
        is_revision = bool(call.facts and call.facts.revises)
        if denial := await self._limits.denial(caller.tenant, call.session, arrival.has_waited, is_revision):
            return decided.denied(*denial)
        if assessment.request:
            return await self._with_approval(decided, assessment.request)
        is_denied_by_policy = decided.decision == "deny" and not decided.rule.startswith(OWN_RULE)
        if is_denied_by_policy and (quarantine := await self._limits.count_denial(caller.tenant, call.session)):
            await self._record(quarantine)
        return decided

    async def _with_approval(self, decided: CallDecision, request: Request) -> CallDecision:
        approval, is_new = await self.state.approvals.claim(request)
        if approval is None:
            excess = f"Nobody was asked: this token has made its {MAX_REQUESTS_AN_HOUR} requests for this hour."
            return decided.denied(decided.rule, f"{decided.reason} {excess}")
        decided = replace(decided, approval=approval.id, approver=approval.decided_by)
        if approval.status == "granted":
            return replace(decided, decision="allow")
        if approval.status == "refused":
            told = f"A person refused this call. Do not retry it. {approval.note}".rstrip()
            redactor = self._assessor_of(self.policy.current).redactor
            return replace(decided.denied(decided.rule, redactor.text(told)), told=told)
        if is_new:
            self.on_approval(approval)
        needs = dict.fromkeys(f" It needs {who}." for ask in approval.asks for who in ask.approvers)
        return replace(decided, reason=decided.reason + "".join(needs))

    async def _wait_for_person(self, request: Request, seconds: float) -> None:
        self.waiting += 1
        try:
            with contextlib.suppress(StoreError, TimeoutError):
                async with asyncio.timeout(seconds):
                    while not self.closing and await self.state.approvals.is_pending(request.digest):
                        await asyncio.sleep(APPROVAL_POLL_SECONDS)
        finally:
            self.waiting -= 1

    async def _remember(self, caller: Caller, memory: Memory, to_remember: list[MemoryEntry]) -> None:
        # Made-up sessions must not get around the fair share of a store that is nearly full.
        if size := sum(len(entry.name) + len(entry.effects) for entry in to_remember if memory.is_new(entry)):
            self.audit.charge(caller, size)
        with self.audit.expecting():
            await self.state.sessions.remember(caller.tenant, memory, to_remember)

    async def _take_reports(self, assessment: Assessment, call: Call, caller: Caller) -> None:
        await asyncio.gather(*map(self._record, assessment.reports))
        if assessment.notice:
            await self.state.holds.notify(caller.tenant, call.session, assessment.notice)

    async def _record(self, record: Record) -> str:
        """Returns the id that the log gave it."""
        await self.audit.append(record)
        self.on_record(record)
        return record.id


def _job(call: Call, caller: Caller, memory: Memory | None) -> Job:
    if memory is None:
        return Job(call, caller, NO_SESSION)
    if memory.workspace and memory.workspace != call.workspace:
        call = replace(call, workspace=memory.workspace)
    return Job(call, caller, memory.facts, memory.scripts.versions, memory.earlier, bool(memory.workspace))
