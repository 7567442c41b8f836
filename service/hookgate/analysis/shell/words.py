"""Reads shell words: quotes, escapes, parameters and substitutions."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Self

from hookgate.analysis.escapes import unescape
from hookgate.analysis.shell.braces import Bare, expand_braces, finish
from hookgate.analysis.shell.syntax import Arithmetic, Parameter, Part, Script, Substitution, Word
from hookgate.model.errors import TooDeep
from hookgate.model.limits import MAX_NESTING
from hookgate.model.patterns import lazy_regex

# The runs of ordinary characters in each context.
_UNQUOTED = lazy_regex(r"""[^ \t\n;&|<>()'"\\$`]+""")
_IN_BRACES = lazy_regex(r"""[^}'"\\$`<>]+""")
_IN_PATTERN = lazy_regex(r"""[^/}'"\\$`<>]+""")
_IN_INDEX = lazy_regex(r"""[^\]'"\\$`]+""")
_IN_QUOTES = lazy_regex(r'[^"\\$`]+')
_IN_DOCUMENT = lazy_regex(r"[^\\$`]+")

_SPECIAL = "'\"\\$`<>"

_DOLLAR = lazy_regex(r"""\$(?>\\\n)*+([A-Za-z_](?>[A-Za-z0-9_]|\\\n)*+|[0-9@*#?$!({\['"-])?""")
_BRACED = lazy_regex(r"([#!](?=[\w@*]))?([A-Za-z0-9_]+|[@*#?$!-])?")
_OPERATOR = lazy_regex(r":?[-=?+]|##?|%%?|/[/#%]?|\^\^?|,,?|[:@]|")
_ANSI_C = lazy_regex(r"((?>[^'\\]++|\\.)*+)('?)", re.DOTALL)
_BACKTICKS = lazy_regex(r"`((?>[^`\\]++|\\.)*+)(`?)", re.DOTALL)
_EXTENDED_GLOB = lazy_regex(r"\([^()$`'\"\\\n;&<>]+\)")
_PARENTHESIS = lazy_regex(r"[()]")


class WordReader(ABC):
    def __init__(self, text: str, spend: Callable[[int], None], depth: int = 0) -> None:
        self.text = text
        self.position = 0
        self.spend = spend
        self.depth = depth
        self.problem = ""

    @abstractmethod
    def script(self, nested: bool = False) -> Script:
        """Read commands to the end of the text or, if `nested`, to the closing parenthesis."""

    def words(self) -> list[Word]:
        """Read one word, which braces may turn into several."""
        start = self.position
        parts = self.parts()
        if self.text.find("{", start, self.position) >= 0 and any(type(part) is Bare and "{" in part for part in parts):
            return [finish(word) for word in expand_braces(parts, self.spend)]
        return [finish(parts)]

    def word(self) -> Word:
        return finish(self.parts())

    def parts(self, ordinary: re.Pattern[str] = _UNQUOTED, quoted: bool = False) -> list[Part]:
        text = self.text
        parts: list[Part] = []
        while self.position < len(text):
            self.spend(0)
            if run := ordinary.match(text, self.position):
                self.position = run.end()
                parts.append(run[0] if quoted else Bare(run[0]))
                if ordinary is _UNQUOTED and run[0][-1] in "?*+@!" and (glob := _EXTENDED_GLOB.match(text, run.end())):
                    self.position = glob.end()
                    parts[-1] = Bare(run[0][:-1] + "*")
            elif text[self.position] not in _SPECIAL or not self._special(parts, ordinary is _UNQUOTED, quoted):
                break
        return parts

    def expanded_text(self, text: str) -> Word:
        """Read the body of a here-document or of arithmetic, where quotes are ordinary characters."""
        if "$" not in text and "`" not in text and "\\" not in text:
            return text
        reader = self._reader_for(text)
        parts = reader._quoted_parts(_IN_DOCUMENT)
        self.problem = self.problem or reader.problem
        return finish(parts)

    def arithmetic(self) -> str | None:
        """Just after `((`: the text up to its `))`, or None if the parentheses turn out to open subshells."""
        start, open_count = self.position, 1
        for parenthesis in _PARENTHESIS.finditer(self.text, start):
            self.spend(0)
            open_count += 1 if parenthesis[0] == "(" else -1
            if open_count == 0:
                end = parenthesis.start()
                if not self.text.startswith("))", end):
                    return None
                self.position = end + 2
                return self.text[start:end]
        return None

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise TooDeep(f"The call nests commands more than {MAX_NESTING} deep. Write it more plainly.")

    def _reader_for(self, text: str) -> Self:
        reader = type(self)(text, self.spend, self.depth)
        reader.descend()
        self.spend(len(text))
        return reader

    def _special(self, parts: list[Part], ends_at_operator: bool, quoted: bool) -> bool:
        """Read the quote, escape or expansion at this position. False if the word ends here instead."""
        text, position = self.text, self.position
        character = text[position]
        if character == "'":
            end = text.find("'", position + 1)
            if end < 0:
                self.problem, end = "A single quote is never closed.", len(text)
            # Within "${name:-...}" single quotes pair up, yet what is between them is still expanded.
            inner = self.expanded_text(text[position + 1 : end]) if quoted else text[position + 1 : end]
            parts += [inner] if isinstance(inner, str) else inner
            self.position = end + 1
        elif character == '"':
            self.position += 1
            parts += self._quoted_parts(_IN_QUOTES) or [""]
            self._close('"', "A double quote is never closed.")
        elif character == "\\":
            self.position += 2
            if text[position + 1 : position + 2] != "\n":
                parts.append(text[position + 1 : position + 2])
        elif character in "$`":
            parts += self._expansion(quoted)
        elif character in "<>" and text.startswith("(", position + 1) and not quoted:
            self.position += 2
            parts.append(Substitution(character, self._nested_script(), True))
        elif character in "<>" and not ends_at_operator:
            self.position += 1
            parts.append(character)
        else:
            return False
        return True

    def _quoted_parts(self, ordinary: re.Pattern[str]) -> list[Part]:
        text = self.text
        escapable = '$`\\"' if ordinary is _IN_QUOTES else "$`\\"
        parts: list[Part] = []
        while (position := self.position) < len(text):
            if run := ordinary.match(text, position):
                self.position = run.end()
                parts.append(run[0])
            elif text[position] == "\\":
                self.spend(0)
                self.position += 2
                escaped = text[position + 1 : position + 2]
                parts.append("" if escaped == "\n" else escaped if escaped in escapable else "\\" + escaped)
            elif text[position] == '"':
                break
            else:
                self.spend(0)
                parts += self._expansion(True)
        return parts

    def _expansion(self, quoted: bool) -> list[Part]:
        dollar = _DOLLAR.match(self.text, self.position)
        if dollar is None:
            return [self._backticks(quoted)]
        self.position = dollar.end()
        opener = dollar[1]
        if opener == "(":
            return [self._parenthesised(quoted)]
        if opener == "{":
            return [self._braced(quoted)]
        if opener == "'" and not quoted:
            body = self._take(_ANSI_C)
            if not body[2]:
                self.problem = "A single quote is never closed."
            return [unescape(body[1]).partition("\0")[0]]
        if opener in (None, "'", '"', "["):
            self.position -= len(opener or "")
            return [] if opener == '"' and not quoted else ["$"]
        return [Parameter(opener.replace("\\\n", ""), quoted)]

    def _parenthesised(self, quoted: bool) -> Part:
        if self.text.startswith("(", self.position):
            self.position += 1
            if (expression := self.arithmetic()) is not None:
                return Arithmetic(self.expanded_text(expression))
            self.position -= 1
        return Substitution("$", self._nested_script(), quoted)

    def _nested_script(self) -> Script:
        self.descend()
        script = self.script(nested=True)
        self.depth -= 1
        return script

    def _backticks(self, quoted: bool) -> Part:
        body = self._take(_BACKTICKS)
        if not body[2]:
            self.position = len(self.text)
            self.problem = "A backtick is never closed."
        code = re.sub(r'\\([$`\\"])' if quoted else r"\\([$`\\])", r"\1", body[1])
        return Substitution("$", self._reader_for(code).script(), quoted)

    def _braced(self, quoted: bool) -> Part:
        self.descend()
        head = self._take(_BRACED)
        parameter = Parameter(head[2] or "", quoted, head[1] or "")
        if self.text.startswith("[", self.position):
            self.position += 1
            parameter.index = finish(self.parts(_IN_INDEX, True))
            self._close("]", "A subscript is never closed.")
        parameter.operator = self._take(_OPERATOR)[0]
        replaces = parameter.operator.startswith("/")
        start = self.position
        parameter.operand = finish(self.parts(_IN_PATTERN if replaces else _IN_BRACES, quoted))
        operand = self.text[start : self.position]
        if replaces and self.text.startswith("/", self.position):
            self.position += 1
            parameter.replacement = finish(self.parts(_IN_BRACES, quoted))
        self._close("}", "A `${` is never closed.")
        self.depth -= 1
        if not parameter.name and operand[:1] in (" ", "\t", "\n", "|"):
            # Since bash 5.3, `${ command; }` is a command substitution.
            return Substitution("$", self._reader_for(operand[1:]).script(), quoted)
        return parameter

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str]:
        """Consume a pattern that cannot fail here."""
        match = pattern.match(self.text, self.position)
        assert match
        self.position = match.end()
        return match

    def _close(self, closer: str, problem: str) -> None:
        if self.text.startswith(closer, self.position):
            self.position += 1
        else:
            self.problem = problem
