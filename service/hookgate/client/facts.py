"""The shim's round trips, for a program that asks the gate from its own process."""

from time import monotonic

import msgspec
from msgspec.structs import replace

from hookgate.client.gates import GateClient
from hookgate.hosts.wire import shim_report
from hookgate.model.call import Call
from hookgate.model.errors import Refusal
from hookgate.model.verdict import Verdict
from hookgate.shim.facts import Facts
from hookgate.shim.surroundings import Surroundings

LOOK_SECONDS = 30


def check_here(gate: GateClient, call: Call) -> Verdict:
    """The verdict on a call that will run on this machine, with a copy saved of what it destroys. Never raises."""
    try:
        facts = Facts(call.args, call.cwd, Surroundings.of_process(), monotonic() + LOOK_SECONDS)
        record, may_run = "", False
        try:
            verdict = _converse(gate, call, facts)
            is_put_to_person = verdict.decision == "ask" and call.interactive and not verdict.approval
            record, may_run = verdict.id, verdict.decision == "allow" or is_put_to_person
        finally:
            facts.settle(record, may_run)
    except (OSError, ValueError, Refusal) as error:
        return gate.refuse(call, Refusal(f"hookgate could not look at the workspace: {error}."))
    return verdict


def _converse(gate: GateClient, call: Call, facts: Facts) -> Verdict:
    while True:
        verdict = gate.check(shim_report(facts.seen).add_to(replace(call)))
        if not (verdict.questions and facts.answer(msgspec.to_builtins(verdict.questions), verdict.id)):
            return replace(verdict, questions=None)
