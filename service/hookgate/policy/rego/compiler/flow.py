"""Straightening control flow, and finding the variables that flow makes more than names for a value."""

from collections import Counter

from hookgate.policy.rego.compiler import ops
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
    Operand,
    Step,
    Var,
    reads,
)
from hookgate.policy.rego.values import UNDEFINED


def straighten(function: Function) -> None:
    """Remove unreachable steps, and every block that an enclosing one can stand in for."""
    function.body = _straighten(function.body, None, {}, Counter())


def straighten_loops(body: Body) -> None:
    """The blocks outside any loop stay: each is the body of a rule, which `index` may skip as a whole."""
    for step in body:
        if isinstance(step, Block):
            straighten_loops(step.body)
        elif isinstance(step, Loop):
            step.body = _straighten(step.body, step.label, {}, Counter())


def _straighten(body: Body, own: Label | None, same_as: dict[Label, Label], exits: Counter[Label]) -> Body:
    """Running off the end of `body` is the same as an exit to `own`."""
    out: Body = []
    for step, following in zip(body, [*body[1:], None], strict=False):
        if isinstance(step, Block):
            after = own if following is None else following.label if isinstance(following, Exit) else None
            if after is not None:
                same_as[step.label] = same_as.get(after, after)
            step.body = _straighten(step.body, same_as.get(step.label, step.label), same_as, exits)
            out += [step] if exits[step.label] and step.body else step.body
        elif isinstance(step, Loop):
            step.body = _straighten(step.body, step.label, same_as, exits)
            out += [step] if step.body else []
        else:
            if not isinstance(step, Let):
                step.label = same_as.get(step.label, step.label)
                exits[step.label] += 1
            out.append(step)
        if out and isinstance(last := out[-1], Exit):
            if last.label is own:
                exits[last.label] -= 1
                out.pop()
            break
    return out


def mark_cells(function: Function) -> None:
    """A cell is read outside the block that assigns it, or is assigned again in an inner block."""
    read_early: dict[Var, None] = {}
    scope: dict[Var, int] = dict.fromkeys(function.params, 0)

    def read(operand: Operand) -> None:
        if isinstance(operand, Var) and operand not in scope:
            operand.cell = True
            read_early[operand] = None

    def visit(step: Step, depth: int) -> None:
        for operand in reads(step):
            read(operand)
        if isinstance(step, Let | Call) and step.target:
            step.target.cell |= scope.setdefault(step.target, depth) != depth
        elif isinstance(step, Block | Loop):
            outer = len(scope)
            if isinstance(step, Loop):
                scope.update({var: depth + 1 for var in (step.key, step.value) if var})
            for inner in step.body:
                visit(inner, depth + 1)
            while len(scope) > outer:
                scope.popitem()

    for step in function.body:
        visit(step, 0)
    read(function.result)
    function.body[:0] = [Let(cell, ops.COPY, (Const(UNDEFINED),)) for cell in read_early]
