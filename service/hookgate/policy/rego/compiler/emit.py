"""Writing a function as Python source. Every name in it is the compiler's own: a value is only ever referred to."""

from collections.abc import Callable
from dataclasses import dataclass, field

from hookgate.model.errors import PolicyError
from hookgate.policy.rego.budget import DEADLINE
from hookgate.policy.rego.compiler.ir import (
    NOWHERE,
    Block,
    Body,
    Const,
    Exit,
    Function,
    Label,
    Let,
    Loop,
    Operand,
    Step,
    Test,
    Var,
)
from hookgate.policy.rego.image import Position

# Python allows 20 nested loops and 100 levels of indentation in a function.
MAX_LOOPS = 20
_DEEP = 30


@dataclass
class _Line:
    depth: int
    text: str
    at: Position


@dataclass
class _Scope:
    """One Python loop, or the function outside any."""

    label: Label | None
    depth: int = 0
    blocks: set[Label] = field(default_factory=set)


def emit(name: str, function: Function, constant_name: Callable[[Const], str]) -> tuple[str, list[Position]]:
    """The source, and the Rego position of each line."""
    emitter = _Emitter(function, constant_name)
    emitter.write(f"def {name}({', '.join(map(emitter.name, function.params))}):")
    emitter.depth = 1
    result = function.result
    if function.body and isinstance(last := function.body[-1], Block) and (isinstance(result, Const) or result.cell):
        emitter.returns[last.label] = emitter.name(result)
    emitter.body(function.body, None)
    emitter.write(f"return {emitter.name(result)}")
    lines = [line for line in emitter.lines if line.text]
    return "".join(f"{' ' * line.depth}{line.text}\n" for line in lines), [line.at for line in lines]


class _Emitter:
    """Python has no jump, so an exit is a `return`, a `continue`, the end of an `if`, or else a flag.

    A flag is set where the exit is, and tested after each construct that lies between there and the label.
    """

    def __init__(self, function: Function, constant_name: Callable[[Const], str]) -> None:
        self.constant_name = constant_name
        self.state = function.params[1]
        self.returns = {function.undefined: "U"}
        self.lines: list[_Line] = []
        self.depth = 0
        self.at = NOWHERE
        self.scope = _Scope(None)
        self.names: dict[Var | Label, str] = {}
        self.variables = 0
        """How many variables are in scope. Their names are reused, since a call pays for each local."""
        self.flagged: dict[Label, None] = {}

    def write(self, text: str = "") -> _Line:
        self.lines.append(line := _Line(self.depth, text, self.at))
        return line

    def open(self, header: str) -> None:
        self.write(header)
        self.depth += 1

    def close(self, depth: int) -> None:
        last = next(line for line in reversed(self.lines) if line.text)
        if last.text.endswith(":"):
            self.lines.append(_Line(last.depth + 1, "pass", self.at))
        self.depth = depth

    def name(self, operand: Operand) -> str:
        if isinstance(operand, Const):
            return self.constant_name(operand)
        if operand not in self.names:
            self.variables += not operand.cell
            self.names[operand] = f"c{len(self.names)}" if operand.cell else f"v{self.variables}"
        return self.names[operand]

    def flag(self, label: Label) -> str:
        return self.names.setdefault(label, f"x{len(self.names)}")

    def expression(self, step: Let | Test) -> str:
        helper = self.name(Const(step.op.helper)) if step.op.helper else ""
        return step.op.source(list(map(self.name, step.args)), helper)

    def body(self, body: Body, own: Label | None) -> None:
        """Running off the end of these steps is the same as an exit to `own`."""
        depth, variables = self.depth, self.variables
        start, stage, stages = self.write(), f"s{len(self.lines)}", 0
        checked = False
        for step in body:
            if self.depth > max(_DEEP, depth + 3):
                # Go on at the first level, provided that every test so far has passed.
                start.text, stages = f"{stage} = 0", stages + 1
                self.write(f"{stage} = {stages}")
                self.depth = depth
                self.open(f"if {stage} == {stages}:")
            if isinstance(step, Let | Test | Loop) and step.at[1]:
                self.at = step.at
            if not checked and self.is_costly(step):
                checked = True
                self.write(f"if now() > {self.name(self.state)}[{DEADLINE}]: raise OutOfTime")
            self.step(step, own)
        if self.depth > depth:
            self.close(depth)
        self.variables = variables

    def is_costly(self, step: Step) -> bool:
        """A loop of cheap steps takes no longer than reading its collection did, and so needs no check."""
        return self.scope.depth > 0 if isinstance(step, Loop) else isinstance(step, Let | Test) and step.op.costly

    def step(self, step: Step, own: Label | None) -> None:
        if isinstance(step, Let):
            self.let(step)
        elif isinstance(step, Test):
            self.exit_unless(self.expression(step), step.label, own)
        elif isinstance(step, Exit):
            if step.label is not own:
                self.write(self.jump(step.label) or self.raise_flag(step.label))
        elif isinstance(step, Block | Loop):
            self.nested(step, own)

    def let(self, step: Let) -> None:
        expression = self.expression(step)
        if step.target is None:
            self.write(expression)
        elif step.op.slot:
            target, kept = self.name(step.target), f"{self.name(step.args[1])}[{step.op.slot}]"
            self.write(f"if ({target} := {kept}) is PENDING: {target} = {kept} = {expression}")
        else:
            self.write(f"{self.name(step.target)} = {expression}")

    def jump(self, label: Label) -> str | None:
        """The statement that leaves at once, where there is one."""
        if label in self.returns:
            return f"return {self.returns[label]}"
        if label is self.scope.label:
            return "continue"
        return None if label in self.scope.blocks else f"{self.raise_flag(label)}; break"

    def raise_flag(self, label: Label) -> str:
        self.flagged[label] = None
        return f"{self.flag(label)} = True"

    def exit_unless(self, condition: str, label: Label, own: Label | None) -> None:
        if jump := self.jump(label):
            self.write(f"if not ({condition}): {jump}")
        elif label is own:
            self.open(f"if ({condition}):")
        else:
            self.write(f"if not ({condition}): {self.raise_flag(label)}")
            self.open("else:")

    def nested(self, step: Block | Loop, own: Label | None) -> None:
        lower_flags = self.write()
        outer, self.flagged = self.flagged, {}
        if isinstance(step, Block):
            self.scope.blocks.add(step.label)
            self.body(step.body, step.label)
        else:
            self.loop(step)
        flagged, self.flagged = self.flagged, outer
        lower_flags.text = "".join(f"{self.flag(label)} = " for label in flagged) + "False" * bool(flagged)
        for label in flagged:
            self.exit_unless(f"not {self.flag(label)}", label, own)

    def loop(self, loop: Loop) -> None:
        outer, depth, variables = self.scope, self.depth, self.variables
        if outer.depth == MAX_LOOPS:
            problem = f"this rule nests more than {MAX_LOOPS} loops. Move the inner ones into a function."
            raise PolicyError(f"{loop.at[0]}:{loop.at[1]}: {problem}")
        source, targets = self.name(loop.source), [self.name(var) for var in (loop.key, loop.value, loop.bits) if var]
        self.open(f"for {', '.join(targets)} in {source}:")
        self.scope = _Scope(loop.label, outer.depth + 1)
        self.body(loop.body, loop.label)
        self.close(depth)
        self.scope, self.variables = outer, variables
