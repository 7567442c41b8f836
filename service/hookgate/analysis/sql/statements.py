"""Cuts a script into statements, as a database's client does before it sends them.

Strings, quoted names and unknown parts become short plain words, so that a statement's length says how much work it is
to parse, and no parser can disagree about where a string ends.
"""

import re
from collections.abc import Iterator
from functools import cache

from hookgate.analysis.unknowns import UNKNOWN_PART

_PLAIN_STRING = r"'(?>[^']++|'')*+'?"
_ESCAPED_STRING = r"'(?>[^'\\]++|\\.?|'')*+'?"
_DOLLAR_STRING = r"(?<![\w$])\$(?P<tag>(?:[^\W\d]\w{0,62}+)?)\$.*?(?:\$(?P=tag)\$|\Z)"
_NAME = r""""(?>[^"]++|"")*+"?|`[^`]*+`?"""
_BRACKETED_NAME = r"(?<![\w\])])\[[^\]\[]*+\]"
_LINE_COMMENT = r"--[^\n\r]*+"
_BLOCK_COMMENT = r"/\*.*?(?:\*/|\Z)"
# For each way of quoting: its strings, its quoted names, and what is skipped. MySQL runs what is inside `/*! */`.
_QUOTING = {
    "standard": (rf"(?<!\w)[eE]{_ESCAPED_STRING}|{_PLAIN_STRING}|{_DOLLAR_STRING}", _NAME, _LINE_COMMENT),
    "brackets": (_PLAIN_STRING, rf"{_NAME}|{_BRACKETED_NAME}", _LINE_COMMENT),
    "backslashes": (
        _ESCAPED_STRING,
        r""""(?>[^"\\]++|\\.?|"")*+"?|`[^`]*+`?""",
        r"(?:--(?!\S)|\#)[^\n]*+|/\*M?!\d*+|\*/",
    ),
}
_CLIENT_COMMAND = r"\\[a-zA-Z.!?][^\n\\;]*+|^[ \t]*+(?:\.[a-z]|:r |@@?[\w./]++[ \t;]*+$|(?i:source|delimiter) )[^\n]*+"
# Most places start no piece, and this finds that out in one test where the pieces would take twenty.
_MAY_START = rf"""(?=['"`$\[%?;\\#/*-]|[eE]'|_v|^|{UNKNOWN_PART.pattern})"""
_STAND_IN = re.compile(r"'?_v(\d{1,9})_'?")
_NESTED_COMMENT = re.compile(r"/\*|\*/")
_COPIES_INPUT = re.compile(r"\s*+copy\b.*\bfrom\s++stdin\b", re.IGNORECASE | re.DOTALL)
_END_OF_COPY = re.compile(r"^\\\.$|\Z", re.MULTILINE)


@cache
def _pieces(quoting: str) -> re.Pattern[str]:
    string, name, skipped = _QUOTING[quoting]
    return re.compile(
        rf"{_MAY_START}(?:(?P<string>{string})|(?P<name>{name}|{UNKNOWN_PART.pattern}|%s|%\(\w++\)s|\$\d++|\?|_v\d++_)"
        rf"|(?P<skipped>{skipped})|(?P<comment>{_BLOCK_COMMENT})"
        rf"|(?P<end>;|^[ \t]*+(?:(?i:go)|/)[ \t\r]*+$)|(?P<client>{_CLIENT_COMMAND}))",
        re.DOTALL | re.MULTILINE,
    )


class Script:
    def __init__(self, text: str, quoting: str) -> None:
        self._text, self._quoting = text, quoting
        self._numbers: dict[str, int] = {}
        self._values: list[str] = []

    def statements(self) -> Iterator[tuple[str, str]]:
        """Each statement, with the client's own command that ends it, such as `\\gexec`. Either may be empty."""
        text, search = self._text, _pieces(self._quoting).search
        parts: list[str] = []
        done = 0
        while piece := search(text, done):
            parts.append(text[done : piece.start()])
            done = piece.end()
            if piece.lastgroup in ("end", "client"):
                statement, parts = "".join(parts).strip(), []
                yield statement, piece[0].strip() if piece.lastgroup == "client" else ""
                if self._quoting == "standard" and _COPIES_INPUT.match(statement):
                    done = next(_END_OF_COPY.finditer(text, done)).end()
            elif piece.lastgroup == "comment" and self._quoting == "standard":
                parts.append(" ")
                done = self._end_of_comment(piece.start())
            else:
                parts.append(self._stand_in(piece))
        yield ("".join(parts) + text[done:]).strip(), ""

    def restored(self, text: str) -> str:
        """A piece of a statement with its names and strings put back, without their quotes."""
        return _STAND_IN.sub(lambda found: "".join(self._values[int(found[1]) :][:1]), text)

    def strings(self, statement: str) -> list[str]:
        return [self.restored(found[0]) for found in _STAND_IN.finditer(statement) if found[0][0] == "'"]

    def _end_of_comment(self, start: int) -> int:
        depth = 0
        for mark in _NESTED_COMMENT.finditer(self._text, start):
            depth += 1 if mark[0] == "/*" else -1
            if not depth:
                return mark.end()
        return len(self._text)

    def _stand_in(self, piece: re.Match[str]) -> str:
        text = piece[0]
        if piece.lastgroup not in ("string", "name"):
            return " "
        if text[0] == "$" and piece.lastgroup == "string":
            value = text[len(piece["tag"]) + 2 :].removesuffix(f"${piece['tag']}$")
        else:
            value = text.lstrip("eE")[1:-1].replace("''", "'") if text[0] in "eE'\"`[" else text
        # Two placeholders look alike and hold different values.
        key = f"{piece.start()}" if text[0] in "%?" else f" {value}"
        if (number := self._numbers.setdefault(key, len(self._values))) == len(self._values):
            self._values.append(value)
        if piece.lastgroup == "string":
            return f" '_v{number}_' "
        # An unknown part may be glued to a name, as in `tmp_$n`; after a keyword a quoted name needs no blank.
        return (
            f"_v{number}_"
            if len(text) == 1 or self._text[piece.start() - 1 : piece.start()] == "."
            else f" _v{number}_"
        )
