"""Turns words into the fields that a program would get."""

import re
from abc import abstractmethod
from collections.abc import Callable, Sequence
from fnmatch import translate
from functools import lru_cache

from msgspec import Struct

from hookgate.analysis.scope import Scope
from hookgate.analysis.shell.state import ARGUMENTS, State
from hookgate.analysis.shell.syntax import Arithmetic, Parameter, Part, Substitution, Tilde, Unsplit, Word
from hookgate.analysis.unknowns import is_known

_BLANKS = " \t\n"
_NUMBERS = frozenset({"$", "?", "!", "#", "-", "RANDOM", "SECONDS", "LINENO", "PPID", "BASHPID", "UID", "EUID"})
# `${NAME:-default}` is taken at its default, except where that would lose sight of a secret.
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASS|CREDENTIAL|DSN|(?:DATABASE|DB|POSTGRES|MONGO|REDIS)_UR", re.IGNORECASE)
_INTEGER = re.compile(r"\s*\(?(-?[0-9]{1,9})\)?\s*")
_LONGEST_MATCHED = 512
_SPLIT = (Parameter, Substitution)


class Expander(Struct, eq=False):
    scope: Scope
    state: State

    @abstractmethod
    def substitute(self, substitution: Substitution) -> str: ...

    @abstractmethod
    def assign(self, name: str, values: tuple[str, ...]) -> None: ...

    def fields(self, words: list[Word]) -> list[str]:
        fields: list[str] = []
        for word in words:
            if isinstance(word, str):
                fields.append(word)
            else:
                self._split(word, fields)
        return fields

    def text(self, word: Word) -> str:
        """Expand a word that is not split into fields."""
        if isinstance(word, str):
            return word
        return "".join([part if isinstance(part, str) else " ".join(self._values(part)) for part in word])

    def lookup(self, name: str) -> tuple[str, ...]:
        variables = self.state.variables
        if (value := variables.get(name)) is not None:
            return value
        if name in (ARGUMENTS, "*") or name.isdecimal():
            return self._arguments(name)
        if name in _NUMBERS:
            return (self.scope.unknown(f"${name}"),)
        return (_BLANKS if name == "IFS" else self.scope.variable(name),)

    def _arguments(self, name: str) -> tuple[str, ...]:
        arguments = self.state.variables.get(ARGUMENTS)
        if arguments is None:
            return (self.scope.collector.unknowns.add(f"${name}", may_be_empty=name != "0"),)
        return arguments[int(name[:9]) - 1 :][:1] if name.isdecimal() else arguments

    def _split(self, parts: list[Part], fields: list[str]) -> None:
        # A field that nothing has started is dropped, unlike one that holds an empty string.
        field, started = "", False
        for part in parts:
            if isinstance(part, str):
                field, started = field + part, True
                continue
            values = self._values(part)
            if isinstance(part, _SPLIT) and not part.quoted:
                for n, piece in enumerate(self._pieces(values)):
                    if n and started:
                        fields.append(field)
                        field, started = "", False
                    if piece:
                        # bash leaves a `~` from a variable as it is, but the home is what its author meant.
                        field += piece if started or piece[0] != "~" else self.scope.expand_user(piece)
                        started = True
            elif values:
                field, started = field + values[0], True
                if len(values) > 1:
                    fields += (field, *values[1:-1])
                    field = values[-1]
        if started:
            fields.append(field)

    def _pieces(self, values: tuple[str, ...]) -> Sequence[str]:
        if "IFS" not in self.state.variables:
            split = _AT_BLANKS
        elif separators := "".join(self.lookup("IFS")):
            split = _splitter(separators)
        else:
            return values
        return split(values[0]) if len(values) == 1 else [piece for value in values for piece in split(value)]

    def _values(self, part: Tilde | Parameter | Substitution | Arithmetic | Unsplit) -> tuple[str, ...]:
        values: tuple[str, ...]
        if isinstance(part, Parameter):
            values = self._parameter(part)
        elif isinstance(part, Substitution):
            values = (self.substitute(part),)
        elif isinstance(part, Tilde):
            name = {"": "HOME", "+": "PWD", "-": "OLDPWD"}.get(part.user)
            values = self.lookup(name)[:1] if name else (self.scope.expand_user(f"~{part.user}"),)
        elif isinstance(part, Arithmetic):
            values = (self.scope.unknown(f"$(({self.text(part.expression)}))"),)
        else:
            values = (self.text(part.word),)
        self.scope.collector.spend(len(values[0]) + 1 if len(values) == 1 else sum(map(len, values)) + len(values))
        return values

    def _parameter(self, parameter: Parameter) -> tuple[str, ...]:
        name = parameter.name
        if (values := self.state.variables.get(name)) is None:
            values = self.lookup(name)
        is_plain = parameter.index is None and not (parameter.operator or parameter.operand or parameter.prefix)
        if is_plain and name not in (ARGUMENTS, "*"):
            return values[:1] or ("",)
        index = "0" if parameter.index is None else self.text(parameter.index)
        whole = name in (ARGUMENTS, "*") or index in ("@", "*")
        if not whole and (number := _INTEGER.fullmatch(index)):
            values = values[int(number[1]) :][:1]
        if parameter.prefix == "!":
            target = "".join(values)
            values = self.lookup(target)[:1] if target.isidentifier() else (self.scope.variable(target or name),)
        if parameter.operator or parameter.operand:
            values = self._operate(parameter, values, whole)
        if parameter.prefix == "#":
            return (self.scope.unknown(f"${{#{name}}}"),)
        if parameter.quoted and "*" in (name, index):
            return ("".join(self.lookup("IFS"))[:1].join(values),)
        return values if whole else values or ("",)

    def _operate(self, parameter: Parameter, values: tuple[str, ...], whole: bool) -> tuple[str, ...]:
        operator, operand = parameter.operator, self.text(parameter.operand)
        if operator.lstrip(":") in ("-", "=", "+", "?"):
            return self._defaulted(parameter, values, operand)
        replacement = self.text(parameter.replacement)
        if operator == ":" and whole and (offset := _INTEGER.match(operand)):
            return values[max(int(offset[1]) - (parameter.name in (ARGUMENTS, "*")), 0) :]
        results = []
        for value in values:
            self.scope.collector.spend(min(len(value), _LONGEST_MATCHED) * (len(operand) + len(replacement) + 8))
            known = is_known(value + operand) and len(value) + len(operand) <= _LONGEST_MATCHED
            result = _transform(value, operator, operand, replacement) if known else None
            if result is None:
                # Trimming a trailing slash, the usual case, changes nothing that matters about a path.
                spelling = f"${{{parameter.name}{operator}{operand}}}"
                kept = "" if _glimpses_key(parameter.name, operator + operand) else value
                result = value if operator + operand == "%/" else self.scope.unknown(spelling, kept, replacement)
            results.append(result)
        return tuple(results)

    def _defaulted(self, parameter: Parameter, values: tuple[str, ...], operand: str) -> tuple[str, ...]:
        name, kind = parameter.name, parameter.operator[-1]
        value = "".join(values)
        inherited = bool(value) and not self.scope.collector.unknowns.emptied(value)
        missing = not value if parameter.operator[0] == ":" else not values
        if kind == "+":
            return () if missing else (operand,)
        if kind == "?":
            # The shell stops here if the value is empty, so what follows never sees an empty one.
            return (self.scope.unknown(f"${{{name}:?}}", value),) if inherited or missing else values
        if not missing and not (inherited and operand and not _SECRET_NAME.search(name)):
            return values
        if kind == "=":
            self.assign(name, (operand,))
        return (operand,)


@lru_cache(maxsize=16)
def _splitter(separators: str) -> Callable[[str], list[str]]:
    return re.compile(f"[{re.escape(separators)}]+").split


_AT_BLANKS = _splitter(_BLANKS)


@lru_cache(maxsize=256)
def _pattern(glob: str) -> re.Pattern[str]:
    return re.compile(translate(glob))


def _glimpses_key(name: str, operation: str) -> bool:
    """`${API_KEY:0:8}` is the usual way to see which kind of key is set, and shows too little of one to matter."""
    return name.endswith(("_KEY", "_TOKEN")) and re.fullmatch(r":0?:(?:\d|10)", operation) is not None


def _transform(value: str, operator: str, operand: str, replacement: str) -> str | None:
    """Apply a string operator such as `%`, `//` or `^^`. None where the result is not worked out."""
    cuts = range(len(value) + 1)
    match operator:
        case "#" | "##":
            order = cuts if operator == "#" else reversed(cuts)
            matches = _pattern(operand).match
            return next((value[cut:] for cut in order if matches(value, 0, cut)), value)
        case "%" | "%%":
            order = cuts if operator == "%%" else reversed(cuts)
            matches = _pattern(operand).match
            return next((value[:cut] for cut in order if matches(value, cut)), value)
        case "/" | "//" if not re.search(r"[*?\[]", operand):
            return value.replace(operand, replacement, 1 if operator == "/" else -1) if operand else value
        case "^^" | ",,":
            return value.upper() if operator == "^^" else value.lower()
        case "^" | ",":
            return (value[:1].upper() if operator == "^" else value[:1].lower()) + value[1:]
        case ":":
            offset, _, length = operand.partition(":")
            start, size = _INTEGER.fullmatch(offset or "0"), _INTEGER.fullmatch(length or str(len(value)))
            return value[int(start[1]) :][: int(size[1])] if start and size else None
    return None
