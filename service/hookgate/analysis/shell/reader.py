"""Reads shell text into simple commands and the shape that joins them."""

import re
from collections.abc import Callable
from itertools import count

from hookgate.analysis.shell.braces import finish
from hookgate.analysis.shell.grammar import CLOSERS, COMMAND, PATTERN_END, flatten, parse_shape
from hookgate.analysis.shell.syntax import Arithmetic, Assignment, Redirect, Script, Simple, Unsplit, Word
from hookgate.analysis.shell.words import WordReader

_GAP = r"(?>[ \t]++|\\\n)*+"
_ENDS_WORD = r"(?=[ \t\n;&|()]|[<>](?!\()|\Z)"
_KEYWORDS = "if then elif else fi while until for select do done case esac function coproc { } [[ !"
# A line continuation may fall inside a keyword too.
_KEYWORD = "|".join(r"(?>\\\n)*+".join(map(re.escape, keyword)) for keyword in _KEYWORDS.split())
_TIME = r"time(?:[ \t]++-p)?(?:[ \t]++--)?(?=[ \t]++[^-]|\()"
_STRUCTURE = re.compile(
    rf"{_GAP}(?:#[^\n]*+)?"
    rf"(\n|\Z|;;&|;;|;&|;|&&|&(?!>)|\|\||\|&|\||\(\(|\(|\)|(?:{_KEYWORD})(?>\\\n)*+{_ENDS_WORD}|{_TIME})?"
)
_PLAIN = r"""[^ \t\n;&|<>()'"\\$`{~]++(?!\()"""
# `plain` takes a run of words at once. It stops before what may be a comment, an assignment or a descriptor.
_ELEMENT = re.compile(
    rf"""{_GAP}(?:
        (?P<end>[\n;|()\#]|&(?!>)|\Z)
      | (?P<redirect>(?P<descriptor>[0-9]{{1,9}}+|\{{\w++\}}|)
            (?P<operator><<<|<<-|<<|<>|<&|>&|>>|>\||&>>|&>|[<>](?!\()){_GAP})
      | (?P<assignment>(?P<name>[A-Za-z_]\w*+)(?:\[(?P<index>[^\]\s;&|<>]*+)\])?(?P<append>\+?)=)
      | (?:
            (?P<plain>{_PLAIN}(?:[ ](?!\#|[A-Za-z_]\w*+[\[+=]){_PLAIN}(?=[ \t\n;|)]|&(?!>)|\Z)){{0,32}})
          | '(?P<single>[^']*+)'
          | "(?P<double>(?>[^"\\$`]++|\\[^"\\$`\n])*+)"
        ){_ENDS_WORD}
      | (?P<word>)
    )""",
    re.VERBOSE,
)
_BLANK_LINES = re.compile(r"(?>[ \t]++|\\\n|\#[^\n]*+)*+(\n?)")
_NO_PARAMETERS = re.compile(rf"{_GAP}\({_GAP}\)")
_COPROCESS_NAME = re.compile(r"(?:[ \t]++\w++(?=[ \t]++[({]))?")
_LOOP_VARIABLE = re.compile(rf"{_GAP}(\w*+)(\s++in{_ENDS_WORD})?")
_CASE_IN = re.compile(rf"in{_ENDS_WORD}")
_CASE_END = re.compile(rf"esac{_ENDS_WORD}")
_TEST_END = re.compile(rf"\]\]{_ENDS_WORD}")
_DELIMITER = re.compile(r"""(?>[^ \t\n;&|<>()'"\\]++|\\.|'[^']*+'|"(?>[^"\\]++|\\.)*+")*+""", re.DOTALL)
# `((ls -l))` is no arithmetic, and a POSIX shell runs it as two subshells.
_COMMAND_LIKE = re.compile(r"\s*+[a-z/][\w/.]++\s++(?:-[a-zA-Z-]|[a-zA-Z~.'\"])")
_EXPANDABLE = re.compile(r"""'[^']*'|\\.|(\$(?!['"])|`|^~)""")
_LINE = re.compile(r"[^\n]*+")
_CONTINUED_LINE = re.compile(r"(?>[^\\\n]++|\\.?)*+", re.DOTALL)

_OPENERS = frozenset({"(", "{", "if", "while", "until", "for", "case"})
_JOINERS = frozenset({"&&", "||", "|", ";", "&"})
_ENDS_COMMAND = CLOSERS | {COMMAND}
_SYNONYMS = {"|&": "|", ";&": ";;", ";;&": ";;", "select": "for"}
_DECLARATIONS = ("export", "declare", "typeset", "local", "readonly")


def read_script(code: str, spend: Callable[[int], None]) -> Script:
    script = _Reader(code, spend).script()
    if code.endswith(("\\", "\\\n")) and not code.endswith(("\\\\", "\\\\\n")):
        script.problem = "The last line is continued."
    return script


class _Shape:
    """The tokens of one script, and an entry for each `c` and each closer among them."""

    def __init__(self) -> None:
        self.tokens: list[str] = []
        self.entries: list[Simple] = []
        self.open: list[str] = []

    def add(self, entry: Simple, *tokens: str) -> None:
        self.entries.append(entry)
        self.tokens += tokens

    def end_command(self) -> None:
        if self.tokens and self.tokens[-1] in _ENDS_COMMAND:
            self.tokens.append(";")


def _inert(*words: Word, source: str = "") -> Simple:
    return Simple(list(words), [], [], source, inert=True)


class _Reader(WordReader):
    def __init__(self, text: str, spend: Callable[[int], None], depth: int = 0) -> None:
        super().__init__(text, spend, depth)
        # Here-documents whose bodies start after the next newline: each redirect, its delimiter, and if it expands.
        self.pending: list[tuple[Redirect, str, bool]] = []
        self.in_substitution = False

    def script(self, nested: bool = False) -> Script:
        shape = _Shape()
        outer = self.depth, self.in_substitution, self.pending
        self.in_substitution, self.pending = nested, []
        while (token := self._take(_STRUCTURE)[1]) != "":
            self.spend(0)
            if token is None:
                self._command(shape)
            elif token in _JOINERS:
                shape.tokens.append(token)
            elif token == ")" and nested and "(" not in shape.open:
                break
            else:
                self._structure(token.replace("\\\n", ""), shape)
        else:
            if nested or self.pending:
                self.problem = "A parenthesis is never closed." if nested else "A here-document has no body."
        self.depth, self.in_substitution, self.pending = outer[0], outer[1], outer[2] + self.pending
        tree = 0 if shape.tokens == [COMMAND] else None if shape.open else parse_shape(shape.tokens, len(shape.entries))
        if tree is None:
            return Script(flatten(shape.tokens), shape.entries, self.problem or "It is not valid shell.")
        return Script(tree, shape.entries, self.problem)

    def _structure(self, token: str, shape: _Shape) -> None:
        token = _SYNONYMS.get(token, token)
        if token in _OPENERS:
            shape.open.append(token)
            self.descend()
        if token == "\n":
            shape.end_command()
            self._documents()
        elif token in CLOSERS:
            self._closer(token, shape)
        elif reader := _READERS.get(token):
            reader(self, shape)
        elif token == "coproc":
            self._take(_COPROCESS_NAME)
        elif token != "!" and not token.startswith("time"):
            if token in ("then", "do"):
                shape.end_command()
            shape.tokens.append(token)

    def _closer(self, token: str, shape: _Shape) -> None:
        if shape.open:
            shape.open.pop()
            self.depth -= 1
        shape.end_command()
        redirects = Simple([], [], [])
        while (element := self._peek()).lastgroup == "redirect":
            self.position = element.end()
            redirects.redirects.append(self._redirect(element))
        shape.add(redirects, token)

    def _peek(self) -> re.Match[str]:
        element = _ELEMENT.match(self.text, self.position)
        assert element  # Its last alternative is empty.
        return element

    def _command(self, shape: _Shape) -> None:
        start = self.position
        words: list[Word] = []
        command = Simple(words, [], [])
        for number in count(1):
            element = self._peek()
            if (kind := element.lastgroup) == "end":
                break
            if not number % 256:
                self.spend(0)
            self.position = element.end()
            if kind == "plain":
                words += element[kind].split(" ")
            elif kind == "single" or kind == "double":
                words.append(element[kind])
            elif kind == "redirect":
                command.redirects.append(self._redirect(element))
            elif kind == "assignment" and (not words or words[0] in _DECLARATIONS):
                self._assignment(element, command)
            else:
                self.position = element.start(kind or 0)
                words += self.words()
        command.source = self.text[start : self.position]
        if element["end"] == "(" and len(words) == 1 and _NO_PARAMETERS.match(self.text, self.position):
            self._take(_NO_PARAMETERS)
            shape.add(_inert(words[0]), COMMAND, "()")
        else:
            shape.entries.append(command)
            shape.tokens.append(COMMAND)

    def _assignment(self, element: re.Match[str], command: Simple) -> None:
        self.spend(0)
        assignment = Assignment(element["name"], [], bool(element["append"]))
        if element["index"] is not None:
            assignment.index = self.expanded_text(element["index"])
        if self.text.startswith("(", self.position):
            self.position += 1
            assignment.values, assignment.array = self._words_until(")"), True
        elif command.words and assignment.index is None:
            command.words.append([element["assignment"], Unsplit(self.word())])
            return
        else:
            assignment.values.append(self.word())
        command.assignments.append(assignment)

    def _redirect(self, element: re.Match[str]) -> Redirect:
        self.spend(0)
        redirect = Redirect(element["descriptor"], element["operator"], "")
        start = self.position
        if redirect.operator in ("<<", "<<-"):
            written = self._take(_DELIMITER)[0].replace("\\\n", "")
            expands = not any(quote in written for quote in "'\"\\")
            self.pending.append((redirect, self._delimiter(written), expands))
        else:
            redirect.target = self.word() if redirect.operator == "<<<" else self.words()[0]
        if self.position == start:
            self.problem = "A redirect has no target."
        return redirect

    def _delimiter(self, written: str) -> str:
        """A here-document's delimiter loses its quotes, but nothing in it is expanded."""
        if (bare := written.strip("'")).isalnum():
            return bare
        literal = _EXPANDABLE.sub(lambda found: "\\" + found[1] if found[1] else found[0], written)
        word = self._reader_for(literal).word()
        return word if isinstance(word, str) else written

    def _documents(self) -> None:
        pending, self.pending = self.pending, []
        for redirect, delimiter, expands in pending:
            body = self._document(delimiter, expands, strip_tabs=redirect.operator == "<<-")
            redirect.target = self.expanded_text(body) if expands else body

    def _document(self, delimiter: str, expands: bool, strip_tabs: bool) -> str:
        text, start = self.text, self.position
        end = text.find(f"\n{delimiter}", start - 1) + 1
        after = end + len(delimiter)
        if (
            end
            and not strip_tabs
            and text[after : after + 1] in ("", "\n")
            and not (expands and "\\\n" in text[start:end])
        ):
            self.position = min(after + 1, len(text))
            return text[start:end]
        self.spend(len(text) // 64)
        return self._document_by_line(delimiter, expands, strip_tabs)

    def _document_by_line(self, delimiter: str, expands: bool, strip_tabs: bool) -> str:
        text, lines = self.text, list[str]()
        line_at = (_CONTINUED_LINE if expands else _LINE).match
        while self.position < len(text) and (match := line_at(text, self.position)):
            line = match[0].replace("\\\n", "") if expands else match[0]
            line = line.lstrip("\t") if strip_tabs else line
            self.position = match.end() + 1
            if line == delimiter:
                break
            if self.in_substitution and line.startswith(delimiter) and ")" in line:
                self.position = match.end() - len(line) + len(delimiter)
                break
            lines.append(line)
            if not len(lines) % 1024:
                self.spend(0)
        else:
            self.problem = "A here-document is never ended."
        self.position = min(self.position, len(text))
        return "\n".join([*lines, ""])

    def _skip_blank_lines(self) -> None:
        while self._take(_BLANK_LINES)[1]:
            self.spend(0)
            self._documents()

    def _words_until(self, closer: str) -> list[Word]:
        """The words of an array, a case's patterns or `[[ ]]`. The operators between them do not matter."""
        words: list[Word] = []
        while True:
            self._skip_blank_lines()
            start = self.position
            if _TEST_END.match(self.text, start) if closer == "]]" else self.text.startswith(closer, start):
                self.position += len(closer)
                return words
            if self.text[start : start + 1] in ("", ";"):
                self.problem = f"A closing `{closer}` is missing."
                return words
            words += self.words()
            if self.position == start:
                words.pop()
                self.position += 1

    def _test(self, shape: _Shape) -> None:
        start = self.position
        test = _inert(*self._words_until("]]"), source=self.text[start : self.position])
        while (element := self._peek()).lastgroup == "redirect":
            self.position = element.end()
            test.redirects.append(self._redirect(element))
        shape.add(test, COMMAND)

    def _arithmetic_command(self, shape: _Shape) -> None:
        if _COMMAND_LIKE.match(self.text, self.position) or (expression := self.arithmetic()) is None:
            self.position -= 1
            self._structure("(", shape)
        else:
            shape.add(_inert([Arithmetic(self.expanded_text(expression))], source=expression), COMMAND)

    def _function(self, shape: _Shape) -> None:
        self._skip_blank_lines()
        shape.add(_inert(self.word()), COMMAND, "()")
        if _NO_PARAMETERS.match(self.text, self.position):
            self._take(_NO_PARAMETERS)

    def _for(self, shape: _Shape) -> None:
        header = self._take(_LOOP_VARIABLE)
        if not header[1] and self.text.startswith("((", self.position):
            self.position += 2
            clauses = self.arithmetic() or ""
            condition = "".join(clauses.split(";")[1:2]).strip() or "1"
            shape.add(_inert([Arithmetic(self.expanded_text(clauses))], source=condition), "while", COMMAND)
            return
        start = self.position
        items: list[Word] = [] if header[2] else [self._reader_for('"$@"').word()]
        while header[2] and (element := self._peek()).lastgroup not in ("end", "redirect"):
            self.position = element.start(element.lastgroup or 0) - (element.lastgroup in ("single", "double"))
            items += self.words()
        shape.add(_inert(header[1]), "for", COMMAND)
        shape.add(_inert(*items, source=self.text[start : self.position]), "in", COMMAND)

    def _case(self, shape: _Shape) -> None:
        self._skip_blank_lines()
        shape.add(_inert(finish(self.parts())), "case", COMMAND, "in")
        self._skip_blank_lines()
        if _CASE_IN.match(self.text, self.position):
            self._take(_CASE_IN)
            self._patterns(shape)
        else:
            self.problem = "A `case` has no `in`."

    def _next_case(self, shape: _Shape) -> None:
        shape.tokens.append(";;")
        if shape.open[-1:] == ["case"]:
            self._patterns(shape, falls_through=self.text[self.position - 1] != ";")
        else:
            self.problem = "A `;;` stands outside a `case`."

    def _patterns(self, shape: _Shape, falls_through: bool = False) -> None:
        self._skip_blank_lines()
        if not _CASE_END.match(self.text, self.position):
            shape.add(_inert(*self._words_until(")"), *["*"] * falls_through), COMMAND, PATTERN_END)


_READERS: dict[str, Callable[[_Reader, _Shape], None]] = {
    "[[": _Reader._test,
    "((": _Reader._arithmetic_command,
    "function": _Reader._function,
    "for": _Reader._for,
    "case": _Reader._case,
    ";;": _Reader._next_case,
}
