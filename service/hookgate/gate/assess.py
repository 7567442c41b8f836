"""Judge one call, with no state and no record."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from hookgate.analysis import Analysis, analyse
from hookgate.analysis.disk import NOTHING_EARLIER
from hookgate.analysis.versions import size_of
from hookgate.catalogue import Catalogue, builtin
from hookgate.gate.inquiry import Inquiry
from hookgate.gate.outgoing import outgoing
from hookgate.gate.time_budget import TimeBudget
from hookgate.model.call import DEFAULT_CWD, DEFAULT_HOME, Call, Caller
from hookgate.model.effects import Effects
from hookgate.model.facts import EarlierWrites, Questions
from hookgate.model.limits import NO_DEADLINE
from hookgate.model.policy_input import PolicyInput, Secret, SessionFacts
from hookgate.model.verdict import Ruling
from hookgate.policy.policy import Policy
from hookgate.redaction import Found

T = TypeVar("T")

ANONYMOUS = Caller()
NO_SESSION = SessionFacts()


class Judgement(Struct, frozen=True):
    input: dict[str, Any]
    ruling: Ruling
    analysis: Analysis
    # For a call that `looks`. While any are `asked`, the ruling must not be given.
    questions: Questions | None = None


def placed(call: Call, cwd: str = DEFAULT_CWD, home: str = DEFAULT_HOME) -> Call:
    """The call with a cwd and a home, where its host sent none."""
    if call.cwd and call.home:
        return call
    return replace(call, cwd=call.cwd or cwd, home=call.home or home)


def judge(
    call: Call,
    policy: Policy,
    caller: Caller = ANONYMOUS,
    deadline: float | TimeBudget = NO_DEADLINE,
    session: SessionFacts = NO_SESSION,
    remembered: Mapping[str, Sequence[Effects]] = {},
    found: Found | None = None,
    earlier: EarlierWrites = NOTHING_EARLIER,
) -> Judgement:
    """Raises a Refusal where the call cannot be judged. Give `found` where redaction has already read the call."""
    view, call = policy.view_for(caller.tenant), placed(call)

    def judged(added: Catalogue) -> Judgement:
        analysis = _in_time(deadline, lambda until: analyse(call, until, remembered, added, earlier))
        effects, inquiry = analysis.effects, None
        if call.looks or call.facts or effects.actions:
            inquiry = Inquiry(call, analysis, view.lists, view.environments)
            effects = replace(effects, actions=inquiry.actions)
            analysis = replace(analysis, effects=effects)
            if scripts := inquiry.scripts_to_read():
                return Judgement({}, Ruling("deny"), analysis, scripts)
        leaving = _in_time(deadline, partial(outgoing, call, analysis, found, (builtin(), added), session.tainted))
        document = _policy_input(call, caller, session, analysis, inquiry, *leaving)
        if isinstance(deadline, TimeBudget):
            ruling = deadline.spend(partial(policy.evaluate, document), size_of(effects) + len(effects.flows))
        else:
            ruling = policy.evaluate(document, deadline)
        return Judgement(document, ruling, analysis, inquiry.questions(ruling) if inquiry else None)

    judgement = judged(view.added)
    if view.added_for_locks is None or not judgement.input:
        return judgement
    plain = judged(view.added_for_locks)
    # With no input, it has yet to see a script.
    return (
        replace(judgement, ruling=view.with_locked_findings(judgement.ruling, plain.ruling)) if plain.input else plain
    )


def _policy_input(
    call: Call,
    caller: Caller,
    session: SessionFacts,
    analysis: Analysis,
    inquiry: Inquiry | None,
    secrets: list[Secret],
    suspects: list[Secret],
) -> dict[str, Any]:
    effects = analysis.effects
    given = PolicyInput(
        effects.commands,
        effects.files,
        effects.network,
        effects.flows,
        effects.opaque,
        effects.actions,
        tool=call.tool,
        args=call.args,
        host=call.host,
        tenant=caller.tenant,
        agent=caller.agent,
        initiator=caller.initiator,
        groups=list(caller.groups),
        cwd=call.cwd,
        workspace=analysis.zones.top,
        home=call.home,
        secrets=secrets,
        suspects=suspects,
        session=session,
        mcp=call.mcp,
    )
    if inquiry:
        given.losses, given.variables = inquiry.losses, inquiry.variables
    document: dict[str, Any] = msgspec.to_builtins(given)
    return document


def _in_time(deadline: float | TimeBudget, work: Callable[[float], T]) -> T:
    return deadline.finish(work) if isinstance(deadline, TimeBudget) else work(deadline)
