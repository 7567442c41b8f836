"""What the code's names stand for, and which of them could lead to an effect."""

import re
from collections.abc import Hashable

from tree_sitter import Node

from hookgate.analysis.python import objects, searches
from hookgate.analysis.python.expressions import Expressions
from hookgate.analysis.python.registry import ATTRIBUTES, HANDLERS, ROOTS, TRIGGERS, handler_for
from hookgate.analysis.python.relevance import words_in
from hookgate.analysis.python.values import Frame, Function, Ref, Value, one_of
from hookgate.analysis.scope import Scope
from hookgate.analysis.unknowns import is_known

# How many bytes of code may be followed a second time, as further turns of loops and further calls of functions.
_REPEATS = 64 * 1024
_OVERDRAFT = 2**16
# Without one of these, an expression calls nothing, defines nothing and binds no name.
_MAY_ACT = re.compile(rb"(?s).\(|:=|for|lambda|yield")
# A longer one may nest too deeply, which is refused wherever it stands.
_LONGEST_IDLE = 300


class Variables(Expressions):
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.source = b""
        self.output: list[str] = []
        self.frame = self.module = Frame()
        self.functions: list[Function] = []
        self.calls = 0
        self.imported: set[str] = set()
        self.live = {"setattr"}
        """A statement that holds none of these words does nothing of interest."""
        self.triggers = {"setattr", "global", "nonlocal", "import"}
        """The words with which a function can have an effect that outlasts it, beside the names of other things."""
        self.narrowing: searches.Patterns = ()
        """The patterns that the enclosing conditions hold a search's findings to."""
        self.saw_search = False
        self.from_search: set[str] = set()
        """The variables that were worked out from a search's findings."""
        self.environment = ""
        """The unknown that stands for any variable's value in a loop over the environment."""
        self.fed: dict[Hashable, str] = {}
        """What a process printed when it was written to."""
        self.fed_again = 0
        """How often such a write stood for a later one, which then recorded nothing and yet acted."""
        self._has_search = False
        """Some name stands for a search's findings, so that merely to mention it counts."""
        self._repeats = _REPEATS
        self._branches: list[dict[tuple[Frame, str], Value]] = []

    def lookup(self, name: str) -> Value:
        frame = self.frame
        while name not in frame.variables:
            if frame.parent is None:
                if name == "__file__":
                    return self.scope.resolve(next(iter(self.scope.argv), "").lstrip("-") or "script.py")
                return objects.top_level(name)
            frame = frame.parent
        value = frame.variables[name]
        if self._has_search and searches.is_everything(value):
            self.saw_search = True
            return one_of(searches.narrowed(value, self.narrowing), self.scope) if self.narrowing else value
        if value is self.environment and searches.spares_secrets(self.narrowing):
            return one_of(map(self.scope.variable, self.narrowing), self.scope)
        return value

    def bind(self, name: str, value: Value) -> None:
        frame = self.frame
        if name in frame.outer_names:
            while frame.parent and (frame is self.frame or name not in frame.variables):
                frame = frame.parent
        if self._branches and (name in frame.variables or name in HANDLERS or name in TRIGGERS):
            self._branches[-1].setdefault((frame, name), frame.variables.get(name, Ref(name)))
        frame.variables[name] = value
        self._has_search = self._has_search or searches.is_everything(value)
        if name not in self.live and not _is_inert(value):
            self.live.add(name)

    def import_all(self, module: str) -> None:
        prefix = f"{module}."
        names = [name.removeprefix(prefix) for name in [*HANDLERS, *ATTRIBUTES] if name.startswith(prefix)]
        self.scope.collector.spend(len(HANDLERS))
        for name in {name.partition(".")[0] for name in names} - {"open"}:
            self.bind(name, objects.named(prefix + name, self.scope))

    def begin_branch(self) -> None:
        """What follows may not run."""
        self._branches.append({})

    def end_branch(self) -> dict[tuple[Frame, str], Value]:
        """From here on, a name that the branch has rebound has either value. Gives the earlier ones."""
        rebound = self._branches.pop()
        for (frame, name), before in rebound.items():
            frame.variables[name] = one_of((before, frame.variables[name]), self.scope)
            if self._branches:
                self._branches[-1].setdefault((frame, name), before)
        return rebound

    def run_only(self, node: Node | None) -> None:
        """Evaluate an expression whose value is not wanted, unless it can do nothing."""
        if node:
            start, end = node.byte_range
            if self._has_search or end - start > _LONGEST_IDLE or _MAY_ACT.search(self.source, start, end):
                self.evaluate(node)

    def words(self, node: Node) -> list[str]:
        return words_in(self.source[node.start_byte : node.end_byte])

    def is_live(self, node: Node) -> bool:
        text = self.source[node.start_byte : node.end_byte]
        return not self.live.isdisjoint(words_in(text)) or text.find(b":=") >= 0

    def afford(self, size: int, *, needed: bool = False) -> bool:
        """Whether code of this size may be gone through again. What is `needed` for a verdict may overdraw."""
        if size > self._repeats + needed * _OVERDRAFT:
            return False
        self._repeats -= size
        return True


def _is_inert(value: Value) -> bool:
    """It carries no data, cannot be changed in place, and does not lead to a function with an effect."""
    if type(value) is Ref:
        if value.text or value.place or value.fields:
            return False
        return not (value.name.partition(".")[0] in ROOTS or handler_for(value.name) or "?" in value.name)
    return value is None or isinstance(value, int) or (isinstance(value, str) and is_known(value))
