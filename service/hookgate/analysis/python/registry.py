"""The library calls that are understood, by dotted name. `*.name` is a method of any object, and `name.*` a family."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Protocol

from msgspec import Struct

from hookgate.analysis.python.values import Frame, Ref, Value, derived, text_of
from hookgate.analysis.scope import Scope


class Interpreting(Protocol):
    """What a library call may ask of the interpreter that met it."""

    scope: Scope
    source: bytes
    module: Frame
    live: set[str]
    environment: str
    fed: dict[Hashable, str]
    fed_again: int

    def run(self, source: bytes, triggers: set[str]) -> Value: ...
    def call(self, callee: Value, args: list[Value], keywords: dict[str, Value]) -> Value: ...
    def show(self, value: Value) -> None: ...
    def bind(self, name: str, value: Value) -> None: ...
    def store_attribute(self, owners: Value, name: str, value: Value) -> None: ...


class Invocation(Struct, eq=False):
    interpreter: Interpreting
    scope: Scope
    callee: Ref
    args: list[Value]
    keywords: dict[str, Value]

    @property
    def method(self) -> str:
        return self.callee.name.rpartition(".")[2]

    def arg(self, position: int | None, *names: str) -> Value:
        if position is not None and position < len(self.args):
            return self.args[position]
        for name in names:
            if name in self.keywords:
                return self.keywords[name]
        return None

    def text(self, position: int | None, *names: str, default: str | None = None) -> str:
        """An argument as text. One that is missing is unknown, unless it has a `default`."""
        value = self.arg(position, *names)
        if value is None:
            return derived(self.keywords.values(), self.scope) if default is None else default
        return text_of(value, self.scope)

    def subject(self) -> str:
        """The text of the object whose method this is."""
        return text_of(self.callee.owner, self.scope)

    def result(self, text: str = "", place: str = "") -> Ref:
        return Ref(f"{self.callee.name}()", text, place)


Handler = Callable[[Invocation], Value]

HANDLERS: dict[str, Handler] = {}
TAKE_OPTIONS: set[Handler] = set()
"""The handlers that are called once with all the options of their arguments, and not once for each."""
ROOTS: set[str] = set()
"""The modules and kinds of object that have handlers."""
ATTRIBUTES: dict[str, Callable[[Scope, Ref], Value]] = {}
TRIGGERS: defaultdict[str, set[str]] = defaultdict(set)
"""For each module, the names in it that have an effect. Those under the empty name need no module."""


def computes(*names: str) -> Callable[[Handler], Handler]:
    """Register a call that only makes a value. Each of `names` may list several, with blanks between."""

    def register(handler: Handler) -> Handler:
        for name in " ".join(names).split():
            HANDLERS[name] = handler
            ROOTS.add(name.partition(".")[0])
        return handler

    return register


def acts(*names: str) -> Callable[[Handler], Handler]:
    """Register a call that has an effect. Code that names none of these is never parsed."""
    for name in " ".join(names).split():
        watch(name)
    return computes(*names)


def takes_options(handler: Handler) -> Handler:
    TAKE_OPTIONS.add(handler)
    return handler


def watch(name: str) -> None:
    module, dot, _ = name.partition(".")
    last = name.rpartition(".")[2]
    if last == "*":
        TRIGGERS[""].add(module)
    else:
        TRIGGERS[module if dot and module != "*" else ""].add(last)


def within(prefixes: str, names: str) -> str:
    """Each of `names` under each of `prefixes`."""
    return " ".join(f"{prefix}.{name}" for prefix in prefixes.split() for name in names.split())


def handler_for(name: str) -> Handler | None:
    if handler := HANDLERS.get(name):
        return handler
    return HANDLERS.get(f"{name.partition('.')[0]}.*") or HANDLERS.get(f"*.{name.rpartition('.')[2]}")
