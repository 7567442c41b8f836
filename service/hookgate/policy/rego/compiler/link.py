"""Compiling a plan's functions as they are needed, and deciding which calls need no function."""

from collections import Counter
from collections.abc import Callable
from time import monotonic
from types import CodeType
from typing import NamedTuple

from hookgate.policy.rego import plan
from hookgate.policy.rego.budget import FIRST_RULE, State, current_state, new_state
from hookgate.policy.rego.compiler import flow, ops
from hookgate.policy.rego.compiler.demands import READER, Demands
from hookgate.policy.rego.compiler.emit import emit
from hookgate.policy.rego.compiler.index import add_guards
from hookgate.policy.rego.compiler.ir import (
    NOWHERE,
    Call,
    Const,
    Exit,
    Function,
    Let,
    Loop,
    Op,
    Operands,
    Test,
    every_step,
    reads,
)
from hookgate.policy.rego.compiler.lower import DATA, Lowering, PlanContext
from hookgate.policy.rego.compiler.prune import prune
from hookgate.policy.rego.compiler.screen import screen_loops
from hookgate.policy.rego.compiler.specialise import specialise
from hookgate.policy.rego.compiler.waking import Summary, Survey
from hookgate.policy.rego.errors import EvaluationError
from hookgate.policy.rego.image import GLOBALS, Image, Position
from hookgate.policy.rego.plan import Json
from hookgate.policy.rego.values import UNDEFINED, Value

FOLDING_SECONDS = 1.0
"""For all that is computed at load. Whatever is left by then is computed in each evaluation instead."""

# The sizes, in steps, up to which a function is inlined. A condition's first test is what `index` looks for.
_SMALL_CONDITION, _SMALL_FUNCTION = 80, 12
_MOST_INLINED_LOOPS = 8
_LITERALS = {Const(None): "None", Const(True): "True", Const(False): "False", Const(UNDEFINED): "U"}


class _Facts(NamedTuple):
    """Of a function together with all that it calls."""

    size: int
    loops: int
    reads_input: bool


class Linker:
    def __init__(self, whole: Json, data: Json, strict: bool) -> None:
        owners = plan.functions(whole) + plan.entrypoints(whole)
        statements = [each for owner in owners for block in plan.blocks(owner) for each in plan.every_statement(block)]
        replaces_data = any(kind == "WithStmt" and fields["local"] == DATA for kind, fields in statements)
        self.call_sites = Counter(fields["func"] for kind, fields in statements if kind == "CallStmt")
        self.entrypoints = plan.entrypoints(whole)
        self.data = Const(data)
        self.source = PlanContext(
            strings=list(map(Const, plan.static(whole, "strings"))),
            files=plan.static(whole, "files"),
            functions={function["name"]: function for function in plan.functions(whole)},
            data=None if replaces_data else self.data,
            strict=strict,
        )
        self.lowered = {name: self.lower(function) for name, function in self.source.functions.items()}
        self.summaries: dict[Op, Summary] = {}
        self.demands = Demands(self.constant_name)
        self.facts: dict[str, _Facts] = {}
        self.operations: dict[str, Op] = {}
        self.folded_rules: dict[str, Const | None] = {}
        self.folding_left = FOLDING_SECONDS
        self.state_size = FIRST_RULE
        self.namespace = dict(GLOBALS)
        self.constant_names = dict(_LITERALS)
        self.positions: dict[str, list[Position]] = {}

    def image(self) -> Image:
        """The entrypoints and what they refer to. Whatever served only to compute a constant is left behind."""
        entrypoints = {entry["name"]: self.entrypoint(entry) for entry in self.entrypoints}
        reader = self.demands.source()
        self.load(READER, reader, [NOWHERE] * reader.count("\n"))
        code: dict[str, CodeType] = {}
        constants = {}
        waiting = list(entrypoints.values())
        while waiting:
            name = waiting.pop()
            if name in self.positions and name not in code:
                code[name] = self.namespace[name].__code__
                waiting += code[name].co_names
            elif name in self.namespace and name not in GLOBALS and name not in code:
                constants[name] = self.namespace[name]
        return Image(code, {name: self.positions[name] for name in code}, constants, entrypoints, self.state_size)

    def lower(self, owner: Json) -> Function:
        function = Lowering(self.source, owner).function()
        flow.straighten(function)
        flow.mark_cells(function)
        return function

    def entrypoint(self, entry: Json) -> str:
        function = self.lower(entry)
        if self.source.data is None:
            function.body.insert(0, Let(function.params.pop(), ops.COPY, (self.data,)))
        return self.define(self.optimise(function)[0])

    def optimise(self, lowered: Function) -> tuple[Function, Summary]:
        function = specialise(lowered, self)
        flow.straighten_loops(function.body)
        prune(function)
        function.body = screen_loops(function.body)
        survey = Survey(function, self.summaries)
        summary = survey.summary()
        add_guards(function, survey, self.demands)
        flow.straighten(function)
        return function, summary

    def define(self, function: Function) -> str:
        name = f"f{len(self.positions)}"
        self.load(name, *emit(name, function, self.constant_name))
        return name

    def load(self, name: str, source: str, positions: list[Position]) -> None:
        self.positions[name] = positions
        exec(compile(source, "<rego>", "exec"), self.namespace)

    def constant_name(self, constant: Const) -> str:
        if constant not in self.constant_names:
            name = self.constant_names[constant] = f"k{len(self.constant_names)}"
            self.namespace[name] = constant.value
        return self.constant_names[constant]

    def operation(self, name: str) -> Op:
        if name not in self.operations:
            function, summary = self.optimise(self.lowered[name])
            template = self.define(function) + "({all})"
            slot = self.state_size if function.runs_once else 0
            self.state_size += function.runs_once
            kind, exits = (
                function.result.kind,
                (s.label for s in every_step(function.body) if isinstance(s, Test | Exit)),
            )
            defined = function.result.defined and function.undefined not in exits
            self.operations[name] = Op("call", template, None, kind, defined, raises=True, costly=not slot, slot=slot)
            self.summaries[self.operations[name]] = summary
        return self.operations[name]

    def facts_of(self, name: str) -> _Facts:
        if name not in self.facts:
            function = self.lowered[name]
            size, loops, reads_input = 0, 0, self.source.data is None
            for step in every_step(function.body):
                size += not (isinstance(step, Let) and step.op is ops.COPY)
                loops += isinstance(step, Loop)
                operands = reads(step)
                if isinstance(step, Call):
                    callee, operands = self.facts_of(step.name), operands[1:]
                    size += 0 if self.lowered[step.name].runs_once else callee.size
                    reads_input |= callee.reads_input
                reads_input |= function.params[0] in operands or (isinstance(step, Let) and step.op.name == ops.CLOCK)
            self.facts[name] = _Facts(size, loops, reads_input)
        return self.facts[name]

    def to_inline(self, name: str, runs_once: bool, loops: int) -> Function | None:
        function, facts = self.lowered[name], self.facts_of(name)
        if function.runs_once:
            wanted = runs_once and self.call_sites[name] == 1
        else:
            small = _SMALL_CONDITION if isinstance(function.result, Const) else _SMALL_FUNCTION
            wanted = facts.size <= small and loops + facts.loops <= _MOST_INLINED_LOOPS
        return function if wanted else None

    def fold(self, op: Op, args: Operands) -> Const | None:
        values = [arg.value for arg in args if isinstance(arg, Const)]
        if not op.stable or op.name == "call" or len(values) < len(args):
            return None
        return self.attempt(lambda _: op.apply(values)) if op.costly or op.raises else Const(op.apply(values))

    def fold_call(self, name: str, args: Operands) -> Const | None:
        values = [arg.value for arg in args[2:] if isinstance(arg, Const)]
        if len(values) < len(args) - 2 or self.facts_of(name).reads_input:
            return None
        if name not in self.folded_rules:
            function = self.namespace[self.operation(name).template.partition("(")[0]]
            value = self.attempt(lambda state: function(UNDEFINED, state, *values))
            if values:
                return value
            self.folded_rules[name] = value
        return self.folded_rules[name]

    def attempt(self, compute: Callable[[State], Value]) -> Const | None:
        """An error is left for the evaluations that reach it, as in OPA."""
        if self.folding_left <= 0:
            return None
        start = monotonic()
        state = new_state(start + self.folding_left, self.state_size)
        token = current_state.set(state)
        try:
            return Const(compute(state))
        except (EvaluationError, RecursionError):
            return None
        finally:
            current_state.reset(token)
            self.folding_left -= monotonic() - start
