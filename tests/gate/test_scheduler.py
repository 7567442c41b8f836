import asyncio
import os
import signal
from contextlib import closing
from time import monotonic, sleep
from types import SimpleNamespace

import pytest

from hookgate.analysis import analyse
from hookgate.gate import scheduler
from hookgate.gate.assessor import Assessor, Job
from hookgate.gate.side_process import SideProcess
from hookgate.gate.time_budget import TimeBudget
from hookgate.model.call import Call, Caller
from hookgate.model.errors import DeadlineExceeded, Overloaded, Refusal
from hookgate.model.limits import check_deadline
from hookgate.model.policy_input import SessionFacts
from hookgate.policy.load import load_policy
from hookgate.policy.settings import PolicySettings

JOB = Job(Call("code_execution", {"code": "ls && rm -rf /"}, cwd="/workspace", home="/root"), Caller(), SessionFacts())


@pytest.fixture(scope="module")
def assessor():
    return Assessor(load_policy(PolicySettings(), analyse), os.urandom(32))


def budget(seconds=60):
    return TimeBudget(seconds, monotonic() + seconds)


async def in_turn(opened, assessor, size, patience=60):
    async def fresh_job():
        return JOB

    return await opened.in_turn(assessor, JOB, fresh_job, size, monotonic() + patience, budget())


@pytest.fixture
def opened():
    with closing(scheduler.Scheduler()) as made:
        yield made


async def test_a_call_is_assessed_alike_wherever_it_runs(assessor, opened, monkeypatch):
    expected = assessor.assess(JOB, monotonic() + 60)
    monkeypatch.setattr(scheduler, "INLINE_SECONDS", -1)

    assessments = [await in_turn(opened, assessor, size) for size in (10, 2**15, 2**20)]

    assert expected.decided.decision == "deny"
    assert assessments == [expected] * 3


async def test_a_small_call_that_was_interrupted_stays_on_the_loop(assessor, opened, monkeypatch):
    assessor.warm_up()
    assessor.assess(JOB, budget())
    pauses, assess = [0.3], assessor.assess
    monkeypatch.setattr(scheduler, "INLINE_SECONDS", 0.2)
    monkeypatch.setattr(assessor, "assess", lambda *a, **k: sleep(pauses.pop() if pauses else 0) or assess(*a, **k))
    monkeypatch.setattr(SideProcess, "assess", None)

    assert (await in_turn(opened, assessor, 10)).decided.rule == "files.destroy-system"
    assert not pauses


async def test_a_small_call_that_is_always_interrupted_goes_beside_the_loop(assessor, opened, monkeypatch):
    monkeypatch.setattr(scheduler, "INLINE_SECONDS", 1e-9)
    monkeypatch.setattr(scheduler, "thread_time", lambda: 0)

    assert (await in_turn(opened, assessor, 10)).decided.rule == "files.destroy-system"


@pytest.mark.parametrize(("share", "stretch"), [(1, 1), (0.5, 2), (0, scheduler.MAX_STRETCH)])
async def test_a_call_gets_longer_on_a_loop_that_shares_its_processor(opened, monkeypatch, share, stretch):
    clock, allowed = [1.0], []

    def assess(job, deadline, may_retry):
        allowed.append(deadline - clock[0])
        clock[0] += 0.01

    monkeypatch.setattr(scheduler, "monotonic", lambda: clock[0])
    monkeypatch.setattr(scheduler, "thread_time", lambda: clock[0] * share)
    for _ in range(100):
        opened.at_once(SimpleNamespace(policy=SimpleNamespace(remote=None), assess=assess), JOB, 10, 1000)
        await asyncio.sleep(0)

    assert allowed[-1] == pytest.approx(stretch * scheduler.INLINE_SECONDS, rel=0.01)


async def test_a_script_takes_the_other_side_process_while_that_is_idle(assessor, opened):
    outcomes = await asyncio.gather(*(in_turn(opened, assessor, 2**15, patience) for patience in (60, 0)))

    assert [each.decided.decision for each in outcomes] == ["deny", "deny"]


async def test_a_call_queues_while_its_host_waits_and_is_then_told_to_retry(assessor, opened):
    calls = [in_turn(opened, assessor, 2**20, patience) for patience in (60, 0, 60)]

    first, impatient, patient = await asyncio.gather(*calls, return_exceptions=True)

    assert (first.decided.decision, patient) == ("deny", first)
    assert isinstance(impatient, Overloaded) and "retry" in str(impatient) and "Split" not in str(impatient)


async def test_a_side_process_that_hangs_is_replaced(assessor):
    with closing(SideProcess()) as side:
        await side.prepare(assessor)
        os.kill(side._child.pid, signal.SIGSTOP)

        with pytest.raises(Refusal, match="ended"):
            await side.assess(assessor, JOB, budget(0.1))

        assert (await side.assess(assessor, JOB, budget())).decided.decision == "deny"


def starved(deadline):
    sleep(0.05)
    check_deadline(deadline)
    return "judged"


def endless(deadline):
    while True:
        check_deadline(deadline)


def test_time_that_other_work_took_does_not_count_against_a_call():
    assert TimeBudget(0.02, monotonic() + 60).spend(starved) == "judged"
    with pytest.raises(Overloaded):
        TimeBudget(0.02, monotonic() + 0.02).spend(starved)
    with pytest.raises(DeadlineExceeded, match="Split"):
        TimeBudget(0.02, monotonic() + 60).spend(endless)


def test_the_deadline_does_not_bound_the_reading_of_a_call(assessor):
    code = "import os\n" + "".join(f"os.remove('out/{n}')\n" for n in range(4000)) + "os.system('rm -rf /')"
    job = Job(Call("code_execution", {"code": code, "language": "python"}), Caller(), SessionFacts())
    write = Job(Call("write_file", {"path": "a.py", "content": code}, session="s"), Caller(), SessionFacts())

    assert assessor.assess(write, TimeBudget(0.02)) == assessor.assess(write, TimeBudget(60))
    assert assessor.assess(write, TimeBudget(0.02)).decided.decision == "allow"
    assert assessor.assess(job, TimeBudget(0.8)).decided.rule == "files.destroy-system"
    assert assessor.assess(job, TimeBudget(0.8, monotonic())).decided.rule == "hookgate.overload"


def test_the_scripts_of_one_call_share_one_bound_and_those_past_it_are_marked():
    loops = "for a in {a..z}; do " * 4 + "x=" + "; done" * 4
    call = Call("code_execution", {"code": f"echo '{loops}' > a.sh; echo 'rm -rf /' > b.sh"})

    assert [opaque.kind for opaque in analyse(call).written_scripts["/workspace/b.sh"].opaque] == ["unread"]
