"""Skipping the rules and items that cannot match. A guard only ever skips steps that would do, and raise, nothing.

So `some c in input.commands; c.program == "rm"` is entered only if "rm" is among the programs, and only for those.
"""

from functools import reduce
from itertools import groupby
from operator import or_

from hookgate.policy.rego.budget import INDEX
from hookgate.policy.rego.compiler import fast_paths, ops
from hookgate.policy.rego.compiler.demands import READER, Demands
from hookgate.policy.rego.compiler.facts import Condition, Demand, Fact, Place, Way
from hookgate.policy.rego.compiler.ir import (
    Block,
    Body,
    Const,
    Function,
    Label,
    Let,
    Loop,
    Op,
    Operand,
    Step,
    Test,
    Var,
    every_step,
)
from hookgate.policy.rego.compiler.waking import Survey, about
from hookgate.policy.rego.input_index import BITS, rows_with

_READ = Op("index", READER + "({all})", slot=INDEX)
_ALL_BITS = Op("bits", f"{{0}}[{BITS}]", kind=int)
_HAS_BIT = Op("has bit", "{0} & {1}", kind=bool)
_HAS_EITHER = Op("has bit", "{0} & {1} or {2} & {3}", kind=bool)
_ROWS = Op("rows", "{0}[{1}]", kind=list)
_ROWS_WITH = Op("rows", ops.CALL, rows_with, list, costly=True)
_NARROWNESS = {"not among": 0, "matches": 2, "has text": 2, "unusual": 10}
# Guards that follow one another get a guard in common, from this many on, and at most this many to a level.
_FEWEST_GROUPED, _MOST_GROUPED = 3, 8


def add_guards(function: Function, survey: Survey, demands: Demands) -> None:
    guards = _Guards(survey, demands)
    function.body = guards.guarded(function.body, 0, function.runs_once)
    if guards.is_used:
        read = Let(guards.found, _READ, tuple(function.params[:2]))
        function.body[:0] = [read, Let(guards.all_bits, _ALL_BITS, (guards.found,))]


def _rarity(demand: Demand) -> tuple[int, bool, int, Demand]:
    """A guess at which of a rule's demands the fewest inputs meet."""
    narrow = sum(_NARROWNESS.get(relation, 1) for _, relation, _ in demand.tests)
    return narrow, demand.is_collection, len(demand.tests), demand


class _Guards:
    def __init__(self, survey: Survey, demands: Demands) -> None:
        self.demands = demands
        self.survey = survey
        self.found, self.all_bits = Var(list, defined=True), Var(int, defined=True)
        self.is_used = False

    def guarded(self, body: Body, passed: int, runs_once: bool) -> Body:
        """One of the bits in `passed`, unless that is 0, is known to be set."""
        steps: list[tuple[int, Step]] = []
        for step in body:
            bits = 0
            if isinstance(step, Block):
                bits = self.bits(self.survey.wakes(step.body, step.label)) if runs_once else 0
                step.body = self.guarded(step.body, bits or passed, runs_once)
            elif isinstance(step, Loop):
                source = step.source
                wakes = self.survey.wakes(step.body, step.label) if source in self.survey.listings else None
                step.body = self.guarded(step.body, passed, False)
                if wakes and (narrowed := self.narrowed(step, wakes, passed)):
                    if steps and isinstance(listing := steps[-1][1], Let) and listing.target is source:
                        steps.pop()
                    step = narrowed
            steps.append((bits, step))
        runs = groupby(steps, key=lambda pair: bool(pair[0]))
        return [step for _, run in runs for step in self.grouped(list(run), passed)]

    def bits(self, wakes: Condition) -> int:
        """One of them is set whenever the condition holds. 0 if there are no such bits."""
        demands = list(filter(None, map(self.rarest, wakes)))
        return self.any_of(demands) if len(demands) == len(wakes) else 0

    def rarest(self, way: Way) -> Demand | None:
        return max(self.survey.demands(way), key=_rarity, default=None)

    def any_of(self, demands: list[Demand]) -> int:
        return reduce(or_, map(self.demands.bit, sorted(demands)), 0)

    def grouped(self, run: list[tuple[int, Step]], passed: int) -> Body:
        bits = reduce(or_, (bits for bits, _ in run))
        if not bits or len(run) == 1:
            return self.behind(bits, [step for _, step in run], passed)
        bits = bits if len(run) >= _FEWEST_GROUPED else 0
        size = -(-len(run) // _MOST_GROUPED)
        parts = (run[start : start + size] for start in range(0, len(run), size))
        return self.behind(bits, [step for part in parts for step in self.grouped(part, bits or passed)], passed)

    def behind(self, bits: int, body: Body, passed: int) -> Body:
        if not bits or (passed and not passed & ~bits):
            return body
        self.is_used, label = True, Label()
        return [Block(label, [Test(_HAS_BIT, (self.all_bits, Const(bits)), label), *body])]

    def narrowed(self, loop: Loop, wakes: Condition, passed: int) -> Block | None:
        """The loop over only those items that can wake its body, if some can be told from the rest."""
        own: list[Demand] = []
        others: list[Demand] = []
        for way in wakes:
            # What wakes for an unusual `input.home`, say, may do so for any item.
            rarest = self.rarest(
                frozenset(f for f in way if isinstance(f, Demand) or f.place.root is self.survey.input)
            )
            if rarest and any(relation == "unusual" for _, relation, _ in rarest.tests):
                others.append(rarest)
            else:
                own += self.survey.demands(about(loop.value, way, loop.value))
        tells_apart = len(own) + len(others) == len(wakes)
        joins = _joins(loop, frozenset.intersection(*wakes))
        if not tells_apart and not joins:
            return None
        bits, other_bits = (self.any_of(own), self.any_of(others)) if tells_apart else (0, 0)
        self.is_used = True
        number = Const(self.demands.rows_of(self.survey.listings[loop.source]))
        loop.source, loop.key, loop.bits = Var(list, defined=True), loop.key or Var(), Var(int, defined=True)
        body: Body = []
        if joins:
            values = [_read(place, body) for place in joins.values()]
            body.append(Let(loop.source, _ROWS_WITH, (self.found, number, Const(tuple(joins)), *values), loop.at))
        else:
            body.append(Let(loop.source, _ROWS, (self.found, number), loop.at))
        if other_bits:
            loop.body.insert(
                0, Test(_HAS_EITHER, (loop.bits, Const(bits), self.all_bits, Const(other_bits)), loop.label)
            )
        elif bits:
            loop.body.insert(0, Test(_HAS_BIT, (loop.bits, Const(bits)), loop.label))
        return Block(Label(), self.behind(bits | other_bits, [*body, loop], passed))


def _joins(loop: Loop, facts: Way) -> dict[str, Place]:
    """The fields of the item that must equal something which is known before the loop."""
    inside: set[Operand | None] = set()
    for step in every_step([loop]):
        inside |= (
            {step.key, step.value} if isinstance(step, Loop) else {step.target} if isinstance(step, Let) else set()
        )
    joins = {
        fact.place.path[0]: fact.other
        for fact in facts
        if isinstance(fact, Fact) and fact.place.root is loop.value and len(fact.place.path) == 1
        if fact.other and fact.other.root not in inside and not fact.other.root.cell
    }
    return dict(sorted(joins.items()))


def _read(place: Place, body: Body) -> Operand:
    value = place.root
    for key in place.path:
        body.append(Let(field := Var(), fast_paths.FIELD, (value, Const(key))))
        value = field
    return value
