"""Reads one of cmd's statements: a line, or several where a parenthesis is open."""

import re
from collections.abc import Callable

from msgspec import Struct

from hookgate.model.errors import TooDeep
from hookgate.model.limits import MAX_NESTING

_GAP = re.compile(r"[ \t@,;]*+")
_COMMENT = re.compile(r"(?:rem(?![\w.])|:)[^\n]*+", re.IGNORECASE)
_WORD = r'(?>[^\s"=]++|"[^"\n]*+"?)++'
_IF = re.compile(
    rf"if\s++(?:/i\s++)?(?:not\s++)?(?:(?:exist|defined|errorlevel)\s++{_WORD}"
    rf"|(?:{_WORD})?[ \t]*+(?:==|equ|neq|lss|leq|gtr|geq)[ \t]*+(?:{_WORD})?)",
    re.IGNORECASE,
)
_ELSE = re.compile(r"[ \t]*+else(?=[\s(])", re.IGNORECASE)
_FOR = re.compile(
    r"""for\s++((?>[^\s%"]++\s++|"[^"\n]*+"\s++){0,4}+)%%?(\w)\s++in\s*+\(((?>"[^"\n]*+"|'[^'\n]*+'|\^.|[^)])*+)\)\s*+do\b""",
    re.IGNORECASE,
)
_PIECE = r'"[^"\n]*+"?|\^\n?.?'
_TEXT = {
    False: re.compile(rf'(?>[^"^&|<>\n\d]++|{_PIECE}|(?<=\S)\d|\d(?![<>]))*+', re.DOTALL),
    True: re.compile(rf'(?>[^"^&|<>\n\d)]++|{_PIECE}|(?<=\S)\d|\d(?![<>]))*+', re.DOTALL),
}
_REDIRECT = re.compile(r'[ \t]*+(\d?(?:>>?|<))[ \t]*+(&\d|(?>[^\s"&|<>)]++|"[^"\n]*+"?)*+)')
_JOINT = re.compile(r"[ \t]*+(&&?|\|\|?)")
_CARET = re.compile(r'("[^"\n]*+"?)|\^\n?(.?)', re.DOTALL)


class Simple(Struct):
    text: str
    redirects: list[tuple[str, str]]


class Group(Struct):
    """Each command comes with the `&`, `&&`, `||` or `|` before it."""

    commands: list[tuple[str, "Node"]]
    redirects: list[tuple[str, str]] = []
    optional: bool = False


class For(Struct):
    options: str
    variable: str
    items: str
    body: Group


Node = Simple | Group | For


def without_carets(text: str) -> str:
    return _CARET.sub(lambda found: found[1] or found[2], text)


class Reader:
    def __init__(self, text: str, spend: Callable[[int], None], at: int = 0) -> None:
        self.text, self.at, self._spend = text, at, spend
        self._depth = 0

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.at):
            self.at = found.end()
        return found

    def line(self, in_block: bool = False, optional: bool = False) -> Group:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise TooDeep(f"The cmd code nests more than {MAX_NESTING} deep. Write it more plainly.")
        commands = [("&", self._command(in_block))]
        while joint := self._take(_JOINT):
            commands.append((joint[1], self._command(in_block)))
        self._depth -= 1
        return Group(commands, optional=optional)

    def _command(self, in_block: bool) -> Node:
        self._spend(0)
        self._take(_GAP)
        if self._take(_COMMENT):
            return Group([])
        if self._take(_IF):
            branches = [self.line(in_block, optional=True)]
            if self._take(_ELSE):
                branches.append(self.line(in_block, optional=True))
            return Group([("&", branch) for branch in branches])
        if loop := self._take(_FOR):
            return For(loop[1], loop[2], without_carets(loop[3]), self.line(in_block, optional=True))
        if self.text.startswith("(", self.at):
            return self._block()
        parts, redirects = [], []
        while text := self._take(_TEXT[in_block]):
            parts.append(text[0])
            if not (found := self._redirects()):
                break
            redirects += found
        return Simple(without_carets("".join(parts)), redirects)

    def _block(self) -> Group:
        lines: list[tuple[str, Node]] = []
        while self.at < len(self.text) and self.text[self.at] != ")":
            self.at += 1
            lines.append(("&", self.line(in_block=True)))
        self.at += 1
        return Group(lines, self._redirects())

    def _redirects(self) -> list[tuple[str, str]]:
        redirects = []
        while found := self._take(_REDIRECT):
            self._spend(0)
            redirects.append((found[1], found[2].replace('"', "")))
        return redirects
