"""What a shell remembers between commands. After a branch, a variable may have any of several values."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain, filterfalse

from msgspec import Struct

from hookgate.analysis.scope import Scope
from hookgate.analysis.shell.syntax import Node, Script
from hookgate.analysis.unknowns import UNKNOWN_PART, is_known

# The folder and the positional parameters are kept as variables, under names that no script can assign.
CWD = "."
ARGUMENTS = "@"
# So is `set -x`, under which the shell prints each command with its values.
TRACING = "-x"

_MAX_VALUES = 6
_MOST_VALUES = 64
_TAKEN_TO_CHANGE = (CWD, "OLDPWD", ARGUMENTS)

# A scalar is an array of one. None is the value that the shell inherited, which is not known.
Value = tuple[str, ...] | None


class Definition(Struct, eq=False):
    body: Node
    script: Script


# None among them means that the name may still be a program's.
Definitions = tuple[Definition | None, ...]


class State(Struct):
    """Only its methods change it. Copies share what seldom changes, until one of them changes that."""

    variables: dict[str, Value]
    exported: set[str] = set()
    alternatives: dict[str, tuple[Value, ...]] = {}
    """Every value of each variable that may have more than one."""
    functions: dict[str, Definitions] = {}
    aliases: dict[str, str] = {}
    readonly: frozenset[str] = frozenset()
    published: tuple[str, Mapping[str, str]] | None = None
    """The folder and the environment that programs get, or None once either may have changed."""
    _shares: bool = False
    _changes: list[str] = []
    """The name of each variable that this state or a copy has changed, in order."""
    _copied_at: int = 0

    def traces(self) -> bool:
        return any(self.values(TRACING))

    def copy(self) -> "State":
        self._shares = True
        return State(
            self.variables.copy(),
            self.exported,
            self.alternatives.copy(),
            self.functions,
            self.aliases,
            self.readonly,
            self.published,
            True,
            self._changes,
            len(self._changes),
        )

    def _unshare(self) -> None:
        if self._shares:
            self.exported, self.functions, self.aliases = {*self.exported}, {**self.functions}, {**self.aliases}
            self._shares = False

    def export(self, name: str) -> None:
        if name not in self.exported:
            self._unshare()
            self.exported.add(name)
            self.published = None

    def define(self, name: str, definition: Definition) -> None:
        self._unshare()
        self.functions[name] = (definition,)

    def undefine(self, name: str) -> None:
        if name in self.functions:
            self._unshare()
            del self.functions[name]

    def alias(self, name: str, text: str) -> None:
        self._unshare()
        self.aliases[name] = text

    def publish(self) -> tuple[str, Mapping[str, str]]:
        variables, exported = self.variables, self.exported
        env = {name: value[0] for name in sorted(exported) if (value := variables.get(name))} if exported else {}
        self.published = "".join(variables[CWD] or ()), env
        return self.published

    def assign(self, name: str, value: Value) -> None:
        if name in self.readonly:
            # The assignment fails, unless the `readonly` was on a branch that was not taken.
            self.alternatives[name] = tuple(dict.fromkeys((*self.values(name), value)))
            self._changes.append(name)
        else:
            self.choose(name, value)

    def choose(self, name: str, value: Value) -> None:
        """Settle on one of a variable's values."""
        self.variables[name] = value
        self.alternatives.pop(name, None)
        self._changes.append(name)
        if name in self.exported or name == CWD:
            self.published = None

    def choose_all(self, values: dict[str, Value]) -> None:
        self.variables |= values
        for name in values:
            self.alternatives.pop(name, None)
        self._changes += values
        if CWD in values or not self.exported.isdisjoint(values):
            self.published = None

    def keep_possible(self, earlier: dict[str, Value]) -> None:
        """The assignments since `earlier` may have been skipped, so a variable may still hold what it held then."""
        variables, alternatives = self.variables, self.alternatives
        for name, value in earlier.items():
            values = alternatives.get(name) or (variables.get(name),)
            if value and value not in values and name not in _TAKEN_TO_CHANGE:
                alternatives[name] = (*values, value)
                self._changes.append(name)

    def values(self, name: str) -> tuple[Value, ...]:
        return self.alternatives.get(name) or (self.variables.get(name),)

    def merge(self, copies: list["State"], scope: Scope) -> int:
        """Allow for any of `copies`, oldest first, having been the way taken. Returns the work that this took."""
        names = sorted(set(self._changes[copies[0]._copied_at :]))
        states = (*copies, self)
        for name in names:
            each = [state.alternatives.get(name) or (state.variables.get(name),) for state in states]
            if each.count(each[0]) == len(each):
                continue
            values = tuple(dict.fromkeys(chain(*each)))
            if len(values) > _MAX_VALUES:
                values = _fewer(name, values, scope)
            if len(values) > 1:
                if not self.variables.get(name):
                    self.variables[name], self.published = values[0], None
                self.alternatives[name] = values
        for state in copies:
            if state.readonly is not self.readonly:
                self.readonly |= state.readonly
            if state.functions is not self.functions:
                self._merge_names(state)
        return len(copies) * (len(names) + len(self.functions) + len(self.aliases) + len(self.exported))

    def _merge_names(self, other: "State") -> None:
        self._unshare()
        if other.functions != self.functions:
            for name in {name for name, _ in other.functions.items() ^ self.functions.items()}:
                definitions = (*other.functions.get(name, (None,)), *self.functions.get(name, (None,)))
                self.functions[name] = tuple(dict.fromkeys(definitions))
        for name in other.exported - self.exported:
            self.export(name)
        self.aliases |= other.aliases


def _fewer(name: str, values: Sequence[Value], scope: Scope) -> tuple[Value, ...]:
    """The first few values, and enough others that no word is lost. The rest only combine those words anew."""
    texts = {value: " ".join(value or ()) for value in values}
    scope.collector.spend(sum(map(len, texts.values())))
    ordered = sorted(values, key=lambda value: not (value and is_known(texts[value])))
    kept = ordered[: _MAX_VALUES - 1]
    others = {value: _words(texts[value]) for value in ordered[_MAX_VALUES - 1 :]}
    seen = _words(" ".join([texts[value] for value in kept]))
    dropped: list[Value] = []
    for value in sorted(others, key=lambda value: -len(others[value])):
        if (new := others[value] - seen) and len(kept) < _MOST_VALUES:
            kept.append(value)
            seen |= new
        else:
            dropped.append(value)
            if new:
                scope.give_up("A variable has too many possible values to follow.", f"${name}")
    return (*kept, blurred(name, dropped, scope.unknown)) if dropped else tuple(kept)


def _words(text: str) -> set[str]:
    words = set(text.replace(":", " ").replace(",", " ").split())
    return words if text.isascii() else set(filterfalse(UNKNOWN_PART.search, words))


def blurred(name: str, values: Sequence[Value], unknown: Callable[..., str]) -> Value:
    """One unknown value in place of several. It still carries their data."""
    return (unknown("$PWD" if name == CWD else f"${name}", *(text for value in values for text in value or ())),)
