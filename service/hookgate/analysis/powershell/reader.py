"""Reads PowerShell's statements and commands, in one pass that never goes back.

tree-sitter's grammar rejects everyday commands such as `git checkout -- .`, so this follows PowerShell's own parser.
It reads on after an error, so that a mistake in it hides no command.
"""

import re

from hookgate.analysis.powershell import syntax
from hookgate.analysis.powershell.expressions import NUMBER, ExpressionReader
from hookgate.analysis.powershell.scanner import DASH, DOUBLE, GAP, LINES, SINGLE, VARIABLE
from hookgate.analysis.powershell.syntax import Block, Group, Node, Perhaps, Text

_KEYWORD = re.compile(
    r"(?::\w++\s++)?(if|foreach|for|while|do|switch|function|filter|workflow|try|trap|param|begin|process|end|clean"
    r"|dynamicparam|return|throw|exit|break|continue|class|enum|using|data)(?=[\s({};)]|\Z)",
    re.IGNORECASE,
)
_CLAUSE = re.compile(r"(?:elseif|else|catch|finally)(?=[\s({\[])", re.IGNORECASE)
_CONDITION = re.compile(r"(?:while|until)(?=[\s(])", re.IGNORECASE)
_IN = re.compile(r"in\b", re.IGNORECASE)
_UP_TO_BRACE = re.compile(r"[^{};]*+")
_IN_CLASS = re.compile(r"(?>[^{}(=#<\[]++|#[^\n]*+|<#.*?#>|\[[\w.,\[\] ]*+|<)*+", re.DOTALL)
_STARTS_EXPRESSION = re.compile(
    rf"[$(@\[{{,{SINGLE}{DOUBLE}]|[!+](?![^\W\d])|[{DASH}](?:[^a-z]|(?:not|bnot|join|split)\b)", re.I
)
_ENDS_NUMBER = re.compile(rf"[\s;,|&(){{}}\]+*/%=<>{DASH}]|\.\.|\Z")
_ASSIGNS = re.compile(rf"(?:[{DASH}+*/%]|\?\?)?=")
_PARAMETER = re.compile(rf"[{DASH}]((?:[^\W\d]|\?)[^\s(){{}};,|&.\[:{SINGLE}{DOUBLE}]*+)(?:(:)|(?![{SINGLE}{DOUBLE}]))")
_REDIRECT = re.compile(r"[1-6*]?>&[12]|([1-6*]?>>?|<(?!#))")
_END_OF_PARAMETERS = re.compile(r"--(?!\S)")
_SPLAT = re.compile(r"@(\w++(?::\w++)?)(?=[\s;|&)}]|\Z)")
_STOP_PARSING = re.compile(r'--%(?=\s|\Z)((?>[^\n|&"]++|"[^"\n]*+"?|&(?!&))*+)')
_CALLS = re.compile(rf"&(?!&)|\.(?=[\s$({{{SINGLE}{DOUBLE}])")
_AFTER_VARIABLE = re.compile(r"[\s(){};,|&.\[]|\?[.\[]|::|\Z")
_ENDS_COMMAND = ("", "\n", ";", "|", "&", ")", "}")


class Reader(ExpressionReader):
    def script(self) -> Block:
        return self._body("")

    def block(self) -> Block:
        return self._body("}")

    def _body(self, closer: str) -> Block:
        statements = self.statements(closer)
        lists = [node.parameters for node in statements if isinstance(node, _ParameterList)]
        return Block(lists[0] if lists else [], [node for node in statements if not isinstance(node, _ParameterList)])

    def statements(self, closer: str) -> list[Node]:
        statements: list[Node] = []
        with self.nested:
            while self.take(LINES) and (mark := self.peek()) != closer:
                start = self.at
                if not mark:
                    self.complain("A bracket is never closed.")
                    return statements
                if mark not in ";)}|":
                    statements.append(self.statement())
                elif mark != ";":
                    self.complain(f"A `{mark}` stands where no statement has begun.")
                self.at += self.at == start
        self.at += len(closer)
        return statements

    def statement(self) -> Node:
        self.spend(0)
        start = self.at
        if (keyword := self.take(_KEYWORD)) and (node := self._compound(keyword[1].lower())):
            return node
        self.at = start
        first, later = self._pipeline(), []
        while self.next_is("&&") or self.next_is("||"):
            certain = self.text[self.at - 1] == "&"
            self.take(LINES)
            later.append(self._pipeline() if certain else Perhaps([self._pipeline()]))
        self.next_is("&")
        return Group([first, *later]) if later else first

    # Compound statements

    def _compound(self, keyword: str) -> Node | None:
        """None, with nothing read, where the word turns out to name a command."""
        if keyword in ("return", "throw", "exit", "break", "continue", "using"):
            with self.nested:
                ends = self.take(GAP) and self.peek() in _ENDS_COMMAND
                value = [] if ends else [self.statement()]
            return Group(value if keyword in ("return", "throw", "exit") else [])
        if keyword in ("function", "filter", "workflow"):
            return self._function()
        if keyword in ("class", "enum"):
            return self._class()
        if keyword == "switch":
            return self._switch()
        if keyword in ("if", "foreach", "for", "while", "param"):
            return self._with_header(keyword) if self.next_is("(", LINES) else None
        if keyword in ("trap", "data"):
            self.take(_UP_TO_BRACE)
        if not self.next_is("{", LINES):
            return None
        body = self.block().statements
        if keyword == "do":
            self.take(LINES)
            tested = self.take(_CONDITION) and self.next_is("(", LINES)
            return syntax.Loop(body + (self.statements(")") if tested else []))
        return Group([*body, *self._clauses()])

    def _with_header(self, keyword: str) -> Node:
        if keyword == "param":
            return _ParameterList(self.parameters())
        if keyword == "foreach":
            self.take(LINES)
            variable = self.variable()
            self.take(LINES)
            self.take(_IN)
            items = Group(self.statements(")"))
            return syntax.Loop(self._braces(), variable.name if variable else "_", items)
        start = self.at
        header = self.statements(")")
        if keyword == "if":
            return Group([_silent(header), Perhaps(self._braces()), *self._clauses()])
        always = self.text[start : self.at - 1].strip(" ;").lower() in ("$true", "1", "")
        body = self._braces()
        endless = always and not _LEAVES.search(self.text, start, self.at)
        return Group([_silent(header), syntax.Loop([Perhaps(body)], endless=endless)])

    def _braces(self) -> list[Node]:
        if self.next_is("{", LINES):
            return self.block().statements
        self.complain("A block is missing.")
        return []

    def _clauses(self) -> list[Node]:
        clauses: list[Node] = []
        while (gap := LINES.match(self.text, self.at)) and (clause := _CLAUSE.match(self.text, gap.end())):
            self.at = clause.end()
            if self.next_is("(", LINES):
                clauses.append(_silent(self.statements(")")))
            elif clause[0].lower() == "catch":
                self.take(_UP_TO_BRACE)
            clauses.append(Perhaps(self._braces()))
        return clauses

    def _function(self) -> Node:
        self.take(LINES)
        start = self.at
        name = "".join(part for part in self.bare_word().parts if isinstance(part, str))
        parameters = self.parameters() if self.next_is("(", LINES) else []
        body = self.block() if self.next_is("{", LINES) else Block([], [])
        body = Block(parameters or body.parameters, body.statements)
        return syntax.Function(name.lower().rpartition(":")[2], body, self.text[start : self.at])

    def _class(self) -> Node:
        """Its methods and initial values, any of which may run."""
        members: list[Node] = []
        self.take(_UP_TO_BRACE)
        with self.nested:
            opened = self.next_is("{")
            while opened and self.take(_IN_CLASS) and self.peek() and not self.next_is("}"):
                if self.next_is("=") and self.take(LINES):
                    members.append(self.statement())
                elif self.next_is("("):
                    self.statements(")")
                elif self.next_is("{"):
                    members += self.block().statements
        return _silent([Perhaps(members)])

    def _switch(self) -> Node:
        subject: list[Node] = []
        while self.take(LINES) and self.peek() not in ("{", *_ENDS_COMMAND):
            subject += [] if self.take(_PARAMETER) else [self._argument()]
        cases: list[Node] = []
        with self.nested:
            opened = self.next_is("{")
            while opened and self.take(LINES) and self.peek() not in ("", "|", "&", ")") and not self.next_is("}"):
                if not self.next_is(";"):
                    test = self._argument()
                    cases += [_silent(test.statements if isinstance(test, Block) else [test]), Perhaps(self._braces())]
        return syntax.Loop(cases, "_", Group(subject))

    # Pipelines

    def _pipeline(self) -> Node:
        number = NUMBER.match(self.text, self.at)
        if _STARTS_EXPRESSION.match(self.text, self.at) or (number and _ENDS_NUMBER.match(self.text, number.end())):
            first = self.expression()
            if operator := self.take(_ASSIGNS):
                self.take(LINES)
                with self.nested:
                    return syntax.Assignment(first, operator[0], self.statement())
            targets: list[tuple[str, Node]] = []
            while self.take(GAP) and self._redirect(targets):
                self.spend(0)
            stages = [syntax.Redirected(first, targets) if targets else first]
        else:
            stages = [self._command()]
        while self._at_pipe():
            stages.append(self._command())
        return stages[0] if len(stages) == 1 else syntax.Pipeline(stages)

    def _at_pipe(self) -> bool:
        start = self.at
        if self.next_is("|", LINES) and self.peek() != "|":
            self.take(LINES)
            return True
        self.at = start
        return False

    def _command(self) -> Node:
        operator = self.take(_CALLS)
        words: list[Node] = []
        takes_parameters = True
        targets: list[tuple[str, Node]] = []
        while self.take(GAP) and self.peek() not in _ENDS_COMMAND:
            self.spend(0)
            if not words:
                words.append(self._single_argument())
            elif verbatim := self.take(_STOP_PARSING):
                words += [Text(["--%"]), Text([verbatim[1].strip()])]
            elif takes_parameters and self.take(_END_OF_PARAMETERS):
                words.append(Text(["--"]))
                takes_parameters = False
            elif not takes_parameters and (parameter := self.take(_PARAMETER)):
                words.append(Text([parameter[0]]))
            elif parameter := self.take(_PARAMETER):
                has_value = parameter[2] and self.take(GAP) and self.peek() not in _ENDS_COMMAND
                words.append(syntax.Parameter(parameter[1], self._argument() if has_value else None))
            elif not self._redirect(targets):
                words.append(self._argument())
        command = syntax.Command(words, dotted=bool(operator and operator[0] == ".")) if words else Group([])
        return syntax.Redirected(command, targets) if targets else command

    def _redirect(self, targets: list[tuple[str, Node]]) -> bool:
        found = self.take(_REDIRECT)
        if found and found[1] and self.take(GAP) and self.peek() not in _ENDS_COMMAND:
            targets.append((found[1], self._single_argument()))
        return found is not None

    def _argument(self) -> Node:
        items = [self._single_argument()]
        while self.next_is(",") and self.take(LINES) and self.peek() not in _ENDS_COMMAND:
            self.spend(0)
            items.append(self._single_argument())
        return items[0] if len(items) == 1 else syntax.Array(items)

    def _single_argument(self) -> Node:
        self.next_is(",")
        if splat := self.take(_SPLAT):
            return syntax.Variable(splat[1].lower(), splat=True)
        # `$a.b` is a member, but `$a\b` and `1st` are words.
        variable = VARIABLE.match(self.text, self.at)
        is_word = not _AFTER_VARIABLE.match(self.text, variable.end()) if variable else NUMBER.match(self.text, self.at)
        value = None if is_word else self.primary()
        return self.postfix(value, in_command=True) if value else self.bare_word()


_LEAVES = re.compile(r"\b(?:break|exit|return|throw)\b", re.IGNORECASE)


class _ParameterList(Node):
    parameters: list[syntax.Declared]


def _silent(statements: list[Node]) -> Node:
    """Statements whose output is only tested."""
    return syntax.Unary("[void]", Group(statements))
