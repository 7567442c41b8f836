"""`hookgate check`."""

import sys
from typing import Any

import click
import msgspec

from hookgate.analysis import analyse
from hookgate.cli.options import language_option, option
from hookgate.cli.options.gate import place_options
from hookgate.cli.options.policy import policy_options
from hookgate.gate.assess import judge, placed
from hookgate.gate.settings import GateSettings
from hookgate.gate.time_budget import TimeBudget
from hookgate.gate.verdicts import OWN_RULE, as_refusal
from hookgate.hosts import NATIVE
from hookgate.model.call import DEFAULT_TENANT, Caller
from hookgate.model.limits import check_body_size
from hookgate.model.text import visible
from hookgate.model.verdict import Ruling
from hookgate.policy.load import load_policy
from hookgate.policy.policy import Policy
from hookgate.policy.settings import PolicySettings
from hookgate.workbench.typed_call import typed_event

COLOURS = {"allow": "green", "ask": "yellow", "deny": "red"}


@click.command()
@click.argument("command", required=False)
@option("--jsonl", is_flag=True, help='Read {"tool","args","cwd","home"} lines on stdin, and answer each with a line.')
@language_option
@option("--tenant", default=DEFAULT_TENANT, help="Judge with this tenant's layer of the policy.")
@place_options
@policy_options
def check(
    command: str | None, jsonl: bool, language: str, tenant: str, gate: GateSettings, policy_settings: PolicySettings
) -> None:
    """Judge COMMAND, or a call as JSON, without running or recording it. Exits 0 only on allow."""
    if jsonl == (command is not None):
        raise click.UsageError("Give one command in quotes, or --jsonl.")
    policy, caller = load_policy(policy_settings, analyse), Caller(tenant)
    if jsonl:
        for line in sys.stdin.buffer:
            if line.strip():
                ruling, document = _judge_event(line, policy, caller, gate)
                answer = {"decision": ruling.decision, "rule": ruling.rule, "reason": ruling.reason, "input": document}
                click.echo(msgspec.json.encode(answer))
        return
    ruling, _ = _judge_event(typed_event(command or "", language), policy, caller, gate)
    click.echo(click.style(ruling.decision, fg=COLOURS[ruling.decision], bold=True))
    lines = [f"{each.rule} ({each.lifted_by or each.decision}): {each.reason}" for each in ruling.findings]
    for described in dict.fromkeys(lines or ([f"{ruling.rule}: {ruling.reason}"] if ruling.rule else [])):
        click.echo(f"  {visible(described, keep='')}")
    sys.exit(0 if ruling.decision == "allow" else 1)


def _judge_event(event: bytes, policy: Policy, caller: Caller, gate: GateSettings) -> tuple[Ruling, Any]:
    try:
        check_body_size(len(event))
        call = placed(NATIVE.decode(event, "pre"), gate.cwd, gate.home)
        judgement = judge(call, policy, caller, TimeBudget(gate.deadline))
    except Exception as error:
        refusal = as_refusal(error)
        return Ruling("deny", OWN_RULE + refusal.cause, str(refusal)), None
    return judgement.ruling, judgement.input
