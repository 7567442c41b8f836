"""The compiler's own form of a function: straight-line steps, and exits from labelled blocks and loops."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from hookgate.policy.rego.image import GLOBALS, Position
from hookgate.policy.rego.values import UNDEFINED, Value

NOWHERE: Position = ("", 0)


@dataclass(eq=False, slots=True)
class Var:
    """Assigned once, before any use, unless it is a cell."""

    kind: type | None = None
    """Its Python type whenever it is defined, if that is known."""
    defined: bool = False
    cell: bool = False
    mutable: bool = False
    """It holds a collection that is still being filled."""
    parts: "Operands" = ()
    """Its elements, if it is an array that the policy writes out."""


class Const:
    __slots__ = ("_key", "defined", "kind", "value")
    cell = mutable = False
    parts = ()

    def __init__(self, value: Value) -> None:
        self.value = value
        self.kind: type | None = type(value)
        self.defined = value is not UNDEFINED
        self._key = (self.kind, value if self.kind in (str, int) else id(value))

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return type(other) is Const and self._key == other._key


Operand = Var | Const
Operands = tuple[Operand, ...]


@dataclass(frozen=True, eq=False)
class Op:
    """An operation, as Python source in which `{0}`, `{1}`... are the operands, `{all}` all of them, `{f}` the helper.

    A template is always the compiler's own text. What comes from a policy is an operand.
    """

    name: str
    template: str
    helper: Callable[..., Any] | None = None
    kind: type | None = None
    defined: bool = True
    """It never gives UNDEFINED."""
    stable: bool = True
    """The same operands give the same value, so it may be computed early, or once for several uses."""
    raises: bool = False
    costly: bool = False
    """Its time grows with its operands, so the deadline is checked before it."""
    slot: int = 0
    """For the call of a rule: where the evaluation's state keeps its value."""

    def source(self, operands: list[str], helper: str) -> str:
        return self.template.format(*operands, all=", ".join(operands), f=helper)

    def apply(self, values: list[Value]) -> Value:
        """Run it now, from the same template, so that load time and run time cannot disagree."""
        if len(values) not in self._compiled:
            names = [f"a{number}" for number in range(len(values))]
            source = f"lambda {', '.join(names)}: {self.source(names, 'f')}"
            self._compiled[len(values)] = eval(source, GLOBALS | {"f": self.helper})
        return self._compiled[len(values)](*values)

    @cached_property
    def _compiled(self) -> dict[int, Callable[..., Value]]:
        return {}


class Label:
    __slots__ = ()


@dataclass(slots=True)
class Let:
    target: Var | None
    """None where the operation is run for its effect."""
    op: Op
    args: Operands
    at: Position = NOWHERE


@dataclass(slots=True)
class Test:
    """Exit unless the operation gives true."""

    op: Op
    args: Operands
    label: Label
    at: Position = NOWHERE


@dataclass(slots=True)
class Call:
    """Call a function of the plan, and exit if its value is undefined. `specialise` replaces every one."""

    target: Var
    name: str
    args: Operands
    label: Label
    at: Position


@dataclass(slots=True)
class Exit:
    label: Label


@dataclass(slots=True)
class Block:
    label: Label
    body: "Body"


@dataclass(slots=True)
class Loop:
    """An exit to its label goes on to the next element. From `prune` on, the source is a list of elements or pairs."""

    label: Label
    body: "Body"
    source: Operand
    key: Var | None
    value: Var
    at: Position
    bits: Var | None = None
    """`index` gives it rows to run over, each a key, a value and these."""


Step = Let | Test | Call | Exit | Block | Loop
Body = list[Step]


@dataclass
class Function:
    params: list[Var]
    """The input, the evaluation's state, the data if the plan ever replaces it, then the function's own."""
    body: Body
    result: Operand
    """Its value when the body runs to its end."""
    undefined: Label = field(default_factory=Label)
    runs_once: bool = False
    """It is a rule or an entrypoint, and not a function with arguments."""


def every_step(body: Body) -> Iterator[Step]:
    waiting = body[::-1]
    while waiting:
        step = waiting.pop()
        yield step
        if isinstance(step, Block | Loop):
            waiting += reversed(step.body)


def reads(step: Step) -> Operands:
    if isinstance(step, Block | Exit):
        return ()
    return (step.source,) if isinstance(step, Loop) else step.args
