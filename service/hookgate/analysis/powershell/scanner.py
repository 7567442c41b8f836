"""Reads PowerShell's strings, variables and bare words."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable

from hookgate.analysis.powershell.syntax import Group, Node, Text, Variable
from hookgate.analysis.unknowns import clean
from hookgate.model.errors import TooDeep
from hookgate.model.limits import MAX_NESTING

# PowerShell takes typographic quotes and dashes for plain ones.
SINGLE, DOUBLE, DASH = "'\u2018\u2019\u201a\u201b", '"\u201c\u201d\u201e', "-\u2013\u2014\u2015"
VARIABLE = re.compile(r"\$(?:\{((?>[^}`]|`.)*+)\}|(\w[\w?]*+(?::(?!:)[\w?]++)?|[$?^]))", re.DOTALL)
GAP = re.compile(r"(?>[^\S\n]++|`\n|<#.*?(?:#>|\Z)|#[^\n]*+)*+", re.DOTALL)
LINES = re.compile(r"(?>\s++|`\n|<#.*?(?:#>|\Z)|#[^\n]*+)*+", re.DOTALL)
HERE_STRING = re.compile(rf"@([{SINGLE}{DOUBLE}])[^\S\n]*+(?=\n)")

_OPENS_STRING = frozenset(f"@{SINGLE}{DOUBLE}")
_VERBATIM = re.compile(rf"[{SINGLE}]((?>[^{SINGLE}]++|[{SINGLE}]{{2}})*+)([{SINGLE}]?)")
_DOUBLED = re.compile(rf"[{SINGLE}]([{SINGLE}])")
_HERE_VERBATIM = re.compile(rf"(.*?)(?:\n[{SINGLE}]@|\Z)", re.DOTALL)
_IN_QUOTES = re.compile(rf"[^`${DOUBLE}]*+")
_QUOTES_END = re.compile(rf"[{DOUBLE}](?![{DOUBLE}])")
_IN_HERE = re.compile(rf"(?>[^`$\n]++|\n(?![{DOUBLE}]@))*+")
_HERE_END = re.compile(rf"\n[{DOUBLE}]@")
_IN_WORD = re.compile(rf"[^\s`${SINGLE}{DOUBLE}(){{}};,|&]*+")
_ESCAPE = re.compile(r"`(?:u\{([0-9a-fA-F]{1,5})\}|(.?))", re.DOTALL)
_ESCAPES = {"0": "", "a": "\a", "b": "\b", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}


class _Nesting:
    _depth = 0

    def __enter__(self) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise TooDeep(f"The PowerShell code nests more than {MAX_NESTING} deep. Write it more plainly.")

    def __exit__(self, *_: object) -> None:
        self._depth -= 1


class Scanner(ABC):
    def __init__(self, text: str, spend: Callable[[int], None]) -> None:
        self.text, self.spend = text, spend
        self.at = 0
        self.problem = ""
        self.nested = _Nesting()

    @abstractmethod
    def statements(self, closer: str) -> list[Node]:
        """Read up to `closer`, and pass it."""

    def peek(self) -> str:
        return self.text[self.at : self.at + 1]

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.at):
            self.at = found.end()
        return found

    def next_is(self, literal: str, after: re.Pattern[str] = GAP) -> bool:
        """Pass `literal` if it comes next."""
        gap = after.match(self.text, self.at)
        if gap and self.text.startswith(literal, gap.end()):
            self.at = gap.end() + len(literal)
            return True
        return False

    def complain(self, problem: str) -> None:
        self.problem = self.problem or problem

    def string(self) -> Text | None:
        if self.peek() not in _OPENS_STRING:
            return None
        if here := self.take(HERE_STRING):
            if here[1] in SINGLE:
                body = self.take(_HERE_VERBATIM)
                return Text([body[1][1:] if body else ""])
            first, *rest = self._expandable(_IN_HERE, _HERE_END)
            return Text([str(first)[1:], *rest])
        if verbatim := self.take(_VERBATIM):
            if not verbatim[2]:
                self.complain("A string is never closed.")
            return Text([_DOUBLED.sub(r"\1", verbatim[1])])
        if self.peek() in DOUBLE:
            self.at += 1
            return Text(self._expandable(_IN_QUOTES, _QUOTES_END))
        return None

    def bare_word(self) -> Text:
        parts: list[str | Node] = []
        while plain := self.take(_IN_WORD):
            parts.append(plain[0])
            if self.peek() in ("`", "$") and not self.text.startswith("`\n", self.at):
                parts.append(self._embedded())
            elif quoted := self.string():
                parts += quoted.parts
            else:
                break
        return Text(parts, bare=True)

    def _expandable(self, plain: re.Pattern[str], end: re.Pattern[str]) -> list[str | Node]:
        parts: list[str | Node] = []
        while literal := self.take(plain):
            parts.append(literal[0])
            if self.take(end):
                break
            if not self.peek():
                self.complain("A string is never closed.")
                break
            if self.peek() in DOUBLE:
                parts.append(self.text[self.at + 1])
                self.at += 2
            else:
                parts.append(self._embedded())
        return parts

    def _embedded(self) -> str | Node:
        """What a backtick or a dollar sign starts."""
        self.spend(0)
        if escape := self.take(_ESCAPE):
            return clean(chr(int(escape[1], 16))) if escape[1] else _ESCAPES.get(escape[2], escape[2])
        if variable := self.variable():
            return variable
        self.at += 1
        if self.peek() != "(":
            return "$"
        self.at += 1
        return Group(self.statements(")"))

    def variable(self) -> Variable | None:
        found = self.take(VARIABLE)
        return found and Variable((found[2] or found[1].replace("`", "")).lower())
