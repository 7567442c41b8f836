"""What a PowerShell session remembers between statements, and what a cmdlet may ask of it."""

# ruff: noqa: SIM905 (a list of names reads best as one line)

from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from posixpath import dirname

from msgspec.structs import replace

from hookgate.analysis.powershell.binding import Named
from hookgate.analysis.powershell.syntax import Block
from hookgate.analysis.powershell.values import Value, one_of, text_of, texts_of
from hookgate.analysis.scope import Scope

# Assigning one of these fails, and the script goes on with the value that it had.
_READ_ONLY = frozenset("home host pid pshome error executioncontext shellid psversiontable true false null".split())
_OUTER_SCOPES = ("script:", "global:")
_FOLDER = "<folder>"


class Session(ABC):
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        script = scope.resolve(scope.argv[0]) if scope.argv else ""
        profile = f"{scope.home}/Documents/PowerShell/Microsoft.PowerShell_profile.ps1"
        known: dict[str, Value] = {"true": "True", "false": "False", "null": None, "home": scope.home}
        known |= {"profile": profile, "psscriptroot": dirname(script), "pscommandpath": script, _FOLDER: scope.cwd}
        self.variables = ChainMap(known)
        # Each body that a name has had, by its text. A trap, a class or a lock can bring an earlier one back.
        self.functions: dict[str, dict[str, Block]] = {}
        self.aliases: dict[str, str] = {}
        self.pushed_folders: list[Value] = []
        # For each open branch, what the variables that it assigns held before it.
        self._branches: list[dict[str, Value]] = []

    @abstractmethod
    def run_block(self, block: Block, arguments: Sequence[Value | Named] = (), piped: Value = None) -> Value: ...

    @abstractmethod
    def run_text(self, code: str) -> Value: ...

    @abstractmethod
    def invoke(self, name: Value, arguments: Sequence[Value | Named], piped: Value, dotted: bool = False) -> Value: ...

    def lookup(self, name: str) -> Value:
        name = _unscoped(name)
        for variables in self.variables.maps:
            if name in variables:
                return variables[name]
        if name == "pwd":
            return self.folder
        if name.startswith("env:"):
            return self.scope.variable(name[4:].upper())
        # A variable that was never set is empty, but an earlier call may have set it.
        return self.scope.collector.unknowns.add(f"${name}", may_be_empty=name not in _READ_ONLY)

    def assign(self, written: str, value: Value) -> None:
        name = _unscoped(written)
        if name in _READ_ONLY:
            return
        if self._branches and name in self.variables:
            self._branches[-1].setdefault(name, self.variables[name])
        is_outer = written.startswith((*_OUTER_SCOPES, "env:", _FOLDER))
        (self.variables.maps[-1] if is_outer else self.variables)[name] = value
        if name.startswith("env:"):
            self.scope.collector.spend(len(self.scope.env))
            self.scope.env = {**self.scope.env, name[4:].upper(): text_of(value, self.scope)}

    @contextmanager
    def branch(self) -> Iterator[None]:
        """What is assigned inside may have been skipped."""
        self._branches.append({})
        yield
        for name, before in self._branches.pop().items():
            if name in self.variables and before is not None:
                holder = next(variables for variables in self.variables.maps if name in variables)
                holder[name] = one_of([holder[name], before], self.scope)
                if self._branches:
                    self._branches[-1].setdefault(name, before)

    @contextmanager
    def own_variables(self) -> Iterator[None]:
        self.variables = self.variables.new_child()
        yield
        self.variables = self.variables.parents

    @property
    def folder(self) -> Value:
        return self.variables[_FOLDER]

    def enter(self, folder: Value) -> None:
        scopes = [(scope, path) for scope in self.places() for path in texts_of(folder, self.scope)]
        entered = []
        for scope, path in scopes:
            moved = replace(scope)
            moved.chdir(moved.expand_user(path))
            entered.append(moved.cwd)
        self.assign(_FOLDER, one_of(entered, self.scope) or self.folder)

    def places(self) -> list[Scope]:
        """A scope for each folder that the session may be in."""
        return [replace(self.scope, cwd=folder) for folder in texts_of(self.folder, self.scope)]


def _unscoped(name: str) -> str:
    prefix, _, rest = name.partition(":")
    return (
        rest
        if rest and prefix in ("script", "global", "local", "private", "using", "variable")
        else name.replace("psitem", "_")
    )
