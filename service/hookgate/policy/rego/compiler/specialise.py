"""Partial evaluation: what does not depend on the input is computed now, and the rest is computed once."""

from dataclasses import dataclass, field
from typing import Protocol

from hookgate.policy.rego.compiler import fast_paths, ops
from hookgate.policy.rego.compiler.ir import (
    Block,
    Body,
    Call,
    Const,
    Exit,
    Function,
    Label,
    Let,
    Loop,
    Op,
    Operand,
    Operands,
    Test,
    Var,
)
from hookgate.policy.rego.image import Position
from hookgate.policy.rego.values import elements

_PASSED = Const(True)
_FEW_PARTS = 8


class Callees(Protocol):
    def fold(self, op: Op, args: Operands) -> Const | None:
        """The operation's value, if its operands are constant and it gives one now, without an error."""

    def fold_call(self, name: str, args: Operands) -> Const | None: ...

    def to_inline(self, name: str, runs_once: bool, loops: int) -> Function | None: ...

    def operation(self, name: str) -> Op: ...


@dataclass
class _Copy:
    """What the variables and labels of a function stand for in one copy of it."""

    runs_once: bool
    values: dict[Var, Operand]
    labels: dict[Label, Label]
    cells: dict[Var, Var] = field(default_factory=dict)

    def value(self, operand: Operand) -> Operand:
        if isinstance(operand, Const):
            return operand
        return self.cells.setdefault(operand, Var(cell=True)) if operand.cell else self.values[operand]


def specialise(function: Function, callees: Callees) -> Function:
    """A new function; the given one is left as it is, to be inlined elsewhere."""
    specialiser = _Specialiser(callees)
    params = [Var(defined=param.defined) for param in function.params]
    undefined = Label()
    result = specialiser.inline(function, tuple(params), undefined, function.runs_once)
    return Function(params, specialiser.out, result, undefined, function.runs_once)


class _Specialiser:
    def __init__(self, callees: Callees) -> None:
        self.callees = callees
        self.out: Body = []
        self.loops = 0
        self.known: dict[tuple[Op, Operands], Operand] = {}
        """The operations done, and tests passed, on every path to the present step."""

    def ended(self) -> bool:
        return bool(self.out) and isinstance(self.out[-1], Exit)

    def inline(self, function: Function, args: Operands, undefined: Label, runs_once: bool) -> Operand:
        copy = _Copy(runs_once, dict(zip(function.params, args, strict=True)), {function.undefined: undefined})
        self.steps(function.body, copy)
        return Const(None) if self.ended() else copy.value(function.result)

    def steps(self, body: Body, copy: _Copy) -> None:
        for step in body:
            if isinstance(step, Let):
                value = self.compute(step.op, tuple(map(copy.value, step.args)), step.at, step.target)
                self.bind(step.target, value, copy)
            elif isinstance(step, Test):
                self.test(step.op, tuple(map(copy.value, step.args)), copy.labels[step.label], step.at)
            elif isinstance(step, Call):
                self.call(step, copy)
            elif isinstance(step, Exit):
                self.out.append(Exit(copy.labels[step.label]))
            elif isinstance(step, Block):
                self.out.append(self.block(step, copy))
            else:
                self.loop(step, copy)
            if self.ended():
                return

    def bind(self, target: Var | None, value: Operand, copy: _Copy) -> None:
        if target is None or self.ended():
            return
        if target.cell:
            self.out.append(Let(copy.cells.setdefault(target, Var(cell=True)), ops.COPY, (value,)))
        else:
            copy.values[target] = value

    def compute(self, op: Op, args: Operands, at: Position, target: Var | None) -> Operand:
        if op is not ops.COPY:
            if folded := self.callees.fold(op, args):
                return folded
            op, args = fast_paths.choose(op, args)
        if op is ops.COPY and not args[0].cell:
            return args[0]
        if earlier := self.known.get((op, args)):
            return earlier
        var = Var(op.kind, op.defined, mutable=bool(target and target.mutable))
        if op is ops.ARRAY_OF and len(args) <= _FEW_PARTS and not any(arg.cell for arg in args):
            var.parts = args
        self.out.append(Let(var if target else None, op, args, at))
        self.remember(op, args, var)
        return var

    def remember(self, op: Op, args: Operands, value: Operand) -> None:
        if op.stable and not any(arg.cell or arg.mutable for arg in args):
            self.known[op, args] = value

    def test(self, op: Op, args: Operands, label: Label, at: Position) -> None:
        if op is ops.DEFINED and args[0].defined:
            return
        if op is ops.HAS_TYPE and args[0].kind and args[0].defined:
            op, args = ops.TRUE, (Const(Const(args[0].kind) == args[1]),)
        if outcome := self.callees.fold(op, args):
            self.out += [] if outcome.value else [Exit(label)]
            return
        op, args = fast_paths.choose(op, args)
        op = ops.TRUE if op is ops.COPY else op
        if self.known.get((op, args)) is not _PASSED:
            self.out.append(Test(op, args, label, at))
            if (op, args) not in self.known:
                self.remember(op, args, _PASSED)

    def call(self, step: Call, copy: _Copy) -> None:
        args, label = tuple(map(copy.value, step.args)), copy.labels[step.label]
        value: Operand | None = self.callees.fold_call(step.name, args)
        runs_once = copy.runs_once and not self.loops
        if value is None and (callee := self.callees.to_inline(step.name, runs_once, self.loops)):
            value = self.inline(callee, args, label, runs_once and callee.runs_once)
            if value.cell:
                self.out.append(Let(var := Var(defined=True), ops.COPY, (value,)))
                value = var
        else:
            value = value or self.compute(self.callees.operation(step.name), args, step.at, step.target)
            self.test(ops.DEFINED, (value,), label, step.at)
        self.bind(step.target, value, copy)

    def block(self, step: Block | Loop, copy: _Copy) -> Block:
        outer, known = self.out, len(self.known)
        block = Block(Label(), [])
        copy.labels[step.label], self.out = block.label, block.body
        self.steps(step.body, copy)
        self.out = outer
        while len(self.known) > known:
            self.known.popitem()
        return block

    def loop(self, step: Loop, copy: _Copy) -> None:
        source = copy.value(step.source)
        if isinstance(source, Const) and not elements(source.value):
            return
        key = Var(int if source.kind is list else None, defined=True)
        value = Var(str if fast_paths.constant_strings(source) else None, defined=True)
        outer, self.out = self.out, []
        self.bind(step.key, key, copy)
        self.bind(step.value, value, copy)
        self.loops += 1
        block = self.block(step, copy)
        self.loops -= 1
        outer.append(Loop(block.label, self.out + block.body, source, key, value, step.at))
        self.out = outer
