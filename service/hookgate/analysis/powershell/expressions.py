"""Reads PowerShell's expressions."""

import re
from abc import abstractmethod

from hookgate.analysis.powershell import syntax
from hookgate.analysis.powershell.scanner import DASH, GAP, LINES, Scanner
from hookgate.analysis.powershell.syntax import Block, Group, Node, Text

NUMBER = re.compile(
    r"(?:0x[\da-f]++|(?:\d++(?:\.\d++)?|\.\d++)(?:e[-+]?\d++)?)(?:u?[lsy]|[dnu])?(?:[kmgtp]b)?(?!\w)", re.I
)
_NAME = re.compile(r"\w++")
_OPENER = re.compile(r"[$@]?\(|@?\{")
_KEY = re.compile(r"[\w.-]++")
_TYPE = re.compile(
    r"\[[^\S\n]*+([^\W\d][\w.+`]*+(?>\[(?>[\w.,` ]|\[(?>[\w.,` ]|\[[\w.,` ]*+\])*+\])*+\])*+)[^\S\n]*+([\](])"
)
_AFTER_CAST = re.compile(rf"[^\S\n]*+(?:[$(\[{{!\d'\"\u2018-\u201e]|@|[{DASH}+](?:[\d$(]|join\b|split\b|not\b))", re.I)
_UNARY = re.compile(rf"[{DASH}](?:not|bnot|join|[ic]?split)\b|[{DASH}]{{1,2}}|\+\+?|[!,]", re.IGNORECASE)
_BINARY = re.compile(rf"[{DASH}][a-z]++|\.\.|(?:\?\?|\*(?!>)|[{DASH}+/%])(?!=)|[?,]", re.IGNORECASE)
_MEMBER = re.compile(r"(?:\??\.(?!\.)|::)(?=[\w$('\"\s])")
_MEMBER_IN_COMMAND = re.compile(r"(?:\??\.|::)(?=[\w$('\"])")
_STEP = re.compile(r"\+\+|--")
_ENTRY_GAP = re.compile(r"[\s;]*+")
# How tightly each operator binds. Comparisons, `-join`, `-replace` and their like come between these.
_BINDING = {",": 7, "..": 6, "-f": 5, "*": 4, "/": 4, "%": 4, "+": 3, "-": 3, "-and": 1, "-or": 1, "-xor": 1, "?": 0}
_COMPARISON = 2


def _operator(written: str) -> str:
    return "-" + written[1:].lower() if written[0] in DASH else written


class ExpressionReader(Scanner):
    @abstractmethod
    def statement(self) -> Node: ...

    @abstractmethod
    def block(self) -> Block:
        """Read from after a `{`."""

    def expression(self, *, commas: bool = True, weakest: int = 0) -> Node:
        first = self._unary()
        rest: list[tuple[str, Node]] = []
        while self.take(GAP) and (found := _BINARY.match(self.text, self.at)):
            operator = _operator(found[0])
            binding = _BINDING.get(operator, _COMPARISON)
            if binding < weakest or (operator == "," and not commas):
                break
            self.at = found.end()
            self.take(LINES)
            if operator == "?":
                with self.nested:
                    rest.append(("?", self.expression(commas=commas)))
                    self.next_is(":", LINES)
                    self.take(LINES)
                    rest.append((":", self.expression(commas=commas)))
            elif operator != ",":
                rest.append((operator, self.expression(commas=commas, weakest=binding + 1)))
            elif isinstance(first, syntax.Array):
                first.items.append(self._unary())
            else:
                first = syntax.Array([first, self._unary()])
        return syntax.Operation(first, rest) if rest else first

    def _unary(self) -> Node:
        self.spend(0)
        self.take(GAP)
        if operator := self.take(_UNARY):
            self.take(LINES)
            with self.nested:
                return syntax.Unary(_operator(operator[0]), self._unary())
        if not (found := self.take(_TYPE)):
            return self.postfix(self.primary() or self._missing())
        name = found[1].lower().removeprefix("system.")
        if found[2] == "(":
            # An attribute, which may stand on a line of its own.
            self._attribute()
            self.take(LINES)
            if self.peek() not in ("[", "$"):
                return Group([])
        elif not _AFTER_CAST.match(self.text, self.at):
            return self.postfix(syntax.TypeName(name))
        with self.nested:
            return syntax.Unary(f"[{name}]", self._unary())

    def _attribute(self) -> None:
        with self.nested:
            while self.take(LINES) and self.peek() not in (")", ""):
                start = self.at
                if not (self.take(_NAME) or self.next_is("=") or self.next_is(",")):
                    self.expression(commas=False)
                self.at += self.at == start
        self.next_is(")")
        self.next_is("]")

    def _missing(self) -> Node:
        self.complain("A value is missing.")
        return Group([])

    def primary(self) -> Node | None:
        if simple := self.variable() or self.string():
            return simple
        if number := self.take(NUMBER):
            return Text([number[0]])
        if not (opener := self.take(_OPENER)):
            return None
        if opener[0] == "{":
            return self.block()
        return self._table() if opener[0] == "@{" else Group(self.statements(")"), opener[0] == "@(")

    def postfix(self, node: Node, *, in_command: bool = False) -> Node:
        while True:
            self.spend(0)
            if self.take(_MEMBER_IN_COMMAND if in_command else _MEMBER):
                self.take(LINES)
                word = self.take(_NAME)
                node = syntax.Member(node, Text([word[0]]) if word else self.primary() or self._missing())
                if self.peek() in ("(", "{"):
                    self.at += 1
                    node.arguments = self._arguments(")") if self.text[self.at - 1] == "(" else [self.block()]
            elif self.text.startswith(("[", "?["), self.at):
                self.at += 1 + (self.peek() == "?")
                indexes = self._arguments("]")
                node = syntax.Index(node, indexes[0] if len(indexes) == 1 else syntax.Array(indexes))
            else:
                if not in_command:
                    self.take(_STEP)
                return node

    def _arguments(self, closer: str) -> list[Node]:
        arguments: list[Node] = []
        with self.nested:
            while not self.next_is(closer, LINES):
                if arguments and not self.next_is(",", LINES):
                    self.complain("A bracket is never closed.")
                    break
                self.take(LINES)
                arguments.append(self.expression(commas=False))
        return arguments

    def _table(self) -> Node:
        entries: list[tuple[Node, Node]] = []
        with self.nested:
            while self.take(LINES) and self.take(_ENTRY_GAP) and self.take(LINES) and not self.next_is("}"):
                word = self.take(_KEY)
                key = Text([word[0]]) if word else self._unary()
                if not self.next_is("="):
                    self.complain("A hash table is never closed.")
                    break
                self.take(LINES)
                entries.append((key, self.statement()))
        return syntax.Table(entries)

    def parameters(self) -> list[syntax.Declared]:
        """Read from after the `(` of a parameter list."""
        parameters: list[syntax.Declared] = []
        with self.nested:
            while self.take(LINES) and not self.next_is(")"):
                node, is_switch = self._unary(), False
                while isinstance(node, syntax.Unary):
                    is_switch, node = node.operator == "[switch]", node.operand
                if isinstance(node, syntax.Variable):
                    has_default = self.next_is("=", LINES) and self.take(LINES)
                    default = self.expression(commas=False) if has_default else None
                    parameters.append(syntax.Declared(node.name, default, is_switch))
                    self.next_is(",", LINES)
                elif not isinstance(node, syntax.TypeName):
                    self.complain("A list of parameters is never closed.")
                    break
        return parameters
