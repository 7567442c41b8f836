"""A shell's state as it goes through a script, and what builtins and compound commands may ask of it."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Self, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from hookgate.analysis.scope import Scope
from hookgate.analysis.shell.channels import Descriptors
from hookgate.analysis.shell.expansion import Expander
from hookgate.analysis.shell.reruns import Reruns
from hookgate.analysis.shell.state import CWD, State, Value
from hookgate.analysis.shell.syntax import Node, Redirect, Script

Way = TypeVar("Way")


class Shell(Expander, Struct, eq=False):
    descriptors: Descriptors
    script: Script
    reruns: Reruns
    traps: list[tuple["Shell", str]] = []
    """Trap handlers run last, with the variables that the shell which set them ends with."""
    calls: list[str] = []
    """The functions and aliases being run."""
    folders: tuple[str, ...] = ()
    hidden: list[dict[str, Value]] = []
    """For each function being run, the variables that its `local` has hidden."""
    jumps: list[dict[str, Value]] = []
    """The variables at each `break`, `continue` or `return` whose loop or function has not ended yet."""
    consumers: list[tuple[str, Script]] = []
    """The `>(...)` of the current command, which run once it has written to them."""

    @abstractmethod
    def run(self, node: Node) -> None: ...

    @abstractmethod
    def evaluate(self, code: str, runner: str) -> None: ...

    @abstractmethod
    def invoke(self, argv: list[str], env: Mapping[str, str], functions: bool = True) -> None: ...

    @abstractmethod
    def redirected(self, redirects: list[Redirect], for_command: bool = False) -> Descriptors: ...

    def assign(self, name: str, values: tuple[str, ...]) -> None:
        state = self.state
        state.assign(name, values)
        if name == CWD or name in state.exported:
            self.publish()

    def publish(self) -> None:
        """Hand the folder and the exported variables on to the programs that this shell starts."""
        scope, state = self.scope, self.state
        if not (published := state.published):
            scope.collector.spend(len(state.exported))
            published = state.publish()
        scope.cwd, scope.env = published

    def enter(self, *wrappers: str) -> Scope:
        """Go one level deeper, and return the scope to `leave` to."""
        outer, self.scope = self.scope, self.scope.nested()
        self.scope.wrappers += wrappers
        return outer

    def leave(self, outer: Scope) -> None:
        outer.cwd, outer.env = self.scope.cwd, self.scope.env
        self.scope = outer

    def land(self, first_jump: int) -> None:
        """At the end of a loop or function: any of its jumps may have been taken."""
        if len(self.jumps) > first_jump:
            self.keep_possible(self.jumps[first_jump:])
            del self.jumps[first_jump:]

    def keep_possible(self, moments: list[dict[str, Value]]) -> None:
        for variables in filter(self.state.variables.__ne__, moments):
            self.scope.collector.spend(len(variables) + len(moments))
            self.state.keep_possible(variables)

    def snapshot(self) -> State:
        state = self.state
        self.scope.collector.spend(len(state.variables) + len(state.functions) + len(state.aliases))
        return state.copy()

    def subshell(self) -> Self:
        return type(self)(
            replace(self.scope),
            self.snapshot(),
            self.descriptors.copy(),
            self.script,
            self.reruns,
            self.traps,
            self.calls,
            self.folders,
        )

    def merge(self, copies: list[State]) -> None:
        self.scope.collector.spend(self.state.merge(copies, self.scope))
        self.publish()

    def either(self, take: Callable[[Way], None], ways: Sequence[Way]) -> None:
        """Take each way from the present state, and end in one that allows for them all."""
        if len(ways) == 1:
            return take(ways[0])
        start, copies = self.state, []
        for way in ways[:-1]:
            self.state = self.snapshot()
            copies.append(self.state)
            self.publish()
            take(way)
            self.state = start
        self.publish()
        take(ways[-1])
        return self.merge(copies)
