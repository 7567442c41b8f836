"""Follow strings through variables and concatenation into the calls that act on them."""

import re

from hookgate.analysis.inline.languages import Language
from hookgate.analysis.inline.tokens import END, LITERALS, LOOKAHEAD, tokenize
from hookgate.analysis.inline.verbs import Term, Verbs
from hookgate.analysis.scope import Scope
from hookgate.analysis.unknowns import clean

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_SEPARATORS = frozenset({",", ";", "\n", ")", "]", "}"})
_FILLERS = frozenset(
    ["const", "let", "var", "my", "our", "local", "new", "await", "async", "return", "function", "void"]
)
_CONDITIONS = frozenset(["if", "unless", "while", "until", "for", "foreach", "or", "and", "do", "then", "else", "end"])
_REDIRECTS = frozenset({">", ">>", "|", "|&", "<"})
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_ASSIGNMENTS = frozenset({"=", "+=", ".="})
_STARTS_OPERAND = LITERALS | _CLOSERS.keys()
_TESTS = frozenset({"!", "==", "===", "!=", "!=="})
_ENDS_OR_WAITS = frozenset({"wait", "waitpid", "sleep", "exit", "last", "break"})
_WORD = re.compile(r"\w+")
# An embedded database is taken for the script's own, and a server's statements wait for a request.
_SPARES_DATABASE = ("sqlite", "SQLite", "pglite", ":memory:", ".listen(", "serve(")
_MAX_TEXT = 2**18


def _each_of(collection: Term) -> Term:
    return Term(items=collection.items, each=True) if collection.items else Term(collection.text, "item")


class Scanner:
    def __init__(self, language: Language, scope: Scope) -> None:
        self._language = language
        self._scope = scope
        self._verbs = Verbs(language.name, scope)
        self._variables: dict[str, Term] = {}
        self._kinds: list[str] = []
        self._texts: list[str] = []
        self._at = 0

    def run(self, code: str) -> str:
        words = set(_WORD.findall(code)) if "fork" in code else set()
        self._verbs.loops_freely = bool(words & {"while", "loop", "until"}) and not words & _ENDS_OR_WAITS
        self._verbs.spares_database = any(sign in code for sign in _SPARES_DATABASE)
        last = self._scan(code)
        unasked = self._scope.stdin if self._language.filters else ""
        # `node -p` prints the value of the last statement.
        return self._verbs.finish() + self._verbs.data_of(last.text, unasked)

    def _scan(self, code: str) -> Term:
        outer = self._kinds, self._texts, self._at
        (self._kinds, self._texts), self._at = tokenize(code, self._language, self._scope.collector), 0
        terms = self._sequence("")
        self._kinds, self._texts, self._at = outer
        return terms[-1] if terms else Term()

    def _sequence(self, closer: str, *, until_callback: bool = False) -> list[Term]:
        """The expressions up to `closer`, which is passed unless a callback comes first."""
        terms, kinds = [], self._kinds
        while (kind := kinds[self._at]) != END:
            if kind in _SEPARATORS or (kind == "word" and self._texts[self._at] in _CONDITIONS):
                self._at += 1
                if kind == closer:
                    break
            elif until_callback and self._at_callback():
                self._at -= 1
                kinds[self._at], self._texts[self._at] = "callback", ""
                break
            else:
                terms.append(self._expression())
        return terms

    def _note_import(self) -> None:
        """JavaScript's `name from "module"` and `function as name`."""
        name, keyword, following = self._texts[self._at : self._at + 3]
        if keyword == "from" and self._kinds[self._at + 2] == "escaped":
            self._variables[name] = self._verbs.module([Term(following)])
        elif keyword == "as" and self._language.verb(name):
            self._variables[following] = Term(name=name)

    def _at_callback(self) -> bool:
        if self._language.name != "javascript":
            return False
        kinds, at = self._kinds, self._at
        if kinds[at] == "(" and ")" in kinds[at : at + LOOKAHEAD]:
            at = kinds.index(")", at)
        return kinds[at + 1] == "=>" or (kinds[at] == "word" and self._texts[at] in ("function", "async"))

    def _expression(self, *, until_redirect: bool = False) -> Term:
        """Operands up to the next separator."""
        terms: list[Term] = []
        symbols: list[str] = []
        key, kinds, texts = "", self._kinds, self._texts
        while (kind := kinds[at := self._at]) not in _SEPARATORS:
            if kind == "word":
                if texts[at] in _CONDITIONS:
                    break
                if texts[at] in _FILLERS:
                    self._at += 1
                elif kinds[at + 1] in _ASSIGNMENTS or (kinds[at + 1] == "word" and texts[at + 1] == "of"):
                    terms = [self._assignment()]
                else:
                    terms.append(self._operand())
            elif kind in _STARTS_OPERAND:
                terms.append(self._operand())
            elif kind == END or (until_redirect and kind in _REDIRECTS):
                break
            else:
                self._at += 1 + (kinds[at + 1] == "\n")
                if kind in (":", "=>") and len(terms) == 1 and not (key or symbols):
                    key = self._key(terms.pop())
                elif kind in ("|", "|&") and (kinds[self._at], texts[self._at]) == ("word", "getline"):
                    self._verbs.read_from_command(self._joined(terms))
                elif kind == "?":
                    terms, symbols = [], [kind]
                elif kind != self._language.concatenation:
                    symbols.append(kind)
        term = terms[0] if len(terms) == 1 and not symbols else self._combined(terms, symbols)
        return Term(term.text, term.name, term.items, key) if key else term

    def _combined(self, terms: list[Term], symbols: list[str]) -> Term:
        """Concatenation keeps the text, a test keeps nothing, and any other operator keeps only the data."""
        if symbols and _TESTS.issuperset(symbols):
            return Term(name="test", called=True)
        return terms[0] if len(terms) == 1 else Term(self._joined(terms, exact=not symbols))

    def _key(self, term: Term) -> str:
        at = self._at
        if self._kinds[at] == "word" and self._kinds[at + 1] in (",", "}") and self._language.verb(term.name):
            self._variables.setdefault(self._texts[at], term)  # const {execSync: run} = ...
        return term.name or term.text

    def _joined(self, terms: list[Term], exact: bool = True) -> str:
        texts = [*map(self._verbs.text if exact else self._verbs.data_in, terms)]
        size = sum(map(len, texts))
        self._scope.collector.spend(min(size, _MAX_TEXT) // 4)
        if not exact:
            return self._verbs.value_of(*texts)
        return "".join(texts) if size <= _MAX_TEXT else self._scope.fold(texts)

    def _assignment(self) -> Term:
        name, symbol = self._texts[self._at : self._at + 2]
        self._at += 2
        term = self._expression()
        if symbol == "of":
            term = _each_of(term)
        elif symbol != "=":
            term = Term(self._joined([self._variables.get(name, Term()), term]))
        self._variables[name] = term
        return Term(term.text, term.name, term.items, name)

    def _operand(self) -> Term:
        at = self._at
        kind, text = self._kinds[at], self._texts[at]
        if self._kinds[at + 1] == "word":
            self._note_import()
        self._at = at + 1
        if kind == "word":
            term = self._variables.get(text) or Term("", text)
        elif kind in _CLOSERS:
            items = self._sequence(_CLOSERS[text])
            term = items[0] if text == "(" and len(items) == 1 else Term(items=items)
        else:
            term = self._literal(kind, text)
        return self._postfix(term)

    def _literal(self, kind: str, text: str) -> Term:
        if kind == "words":
            return Term(items=[Term(word) for word in text.split()])
        if kind == "plain":
            return Term(text.replace("\\'", "'"))
        if kind in ("escaped", "string", "command"):
            text = self._language.embedded.sub(lambda match: self._embedded(match, kind), text)
        return self._verbs.shell([Term(text)]) if kind == "command" else Term(text)

    def _embedded(self, match: re.Match[str], kind: str) -> str:
        self._scope.collector.spend()
        if match.lastindex:
            return match[0] if kind == "escaped" else self._joined([self._scan(match[match.lastindex])])
        escape = match[0][1:]
        if escape[0] in "01234567":
            return chr(int(escape, 8))
        return clean(chr(int(escape[1:], 16))) if len(escape) > 1 else _ESCAPES.get(escape, escape)

    def _postfix(self, term: Term) -> Term:
        language, kinds = self._language, self._kinds
        while True:
            kind, following = kinds[self._at], kinds[self._at + 1]
            verb = term.name and language.verb(term.name)
            if kind == "\n" and following in (".", "\n"):
                self._at += 1
            elif following == "word" and kind in language.member:
                name = self._texts[self._at + 1]
                self._at += 2
                if name in ("each", "forEach", "map"):
                    self._bind_block_variable(term)
                term = self._member(self._settled(term, verb) if verb else term, name)
            elif kind == "[" or (kind == "{" and term.name.startswith("$")):
                self._at += 1
                keys = self._sequence(_CLOSERS[kind])
                term = self._member(term, (keys[0].text or keys[0].name) if keys else "")
            elif kind == "(" and term.name and (language.concatenation or verb):
                self._at += 1
                term = self._call(term, verb)
            elif not verb:
                return term
            elif not term.called and self._takes_bare_arguments(verb):
                term = self._bare_call(term, verb)
            else:
                return self._settled(term, verb)

    def _bind_block_variable(self, collection: Term) -> None:
        """The first name in `each { |name|` or `forEach((name) =>`."""
        ahead = slice(self._at, self._at + 4)
        for kind, text in zip(self._kinds[ahead], self._texts[ahead], strict=True):
            if kind == "word" and text not in ("do", "function", "async"):
                if not self._language.verb(text) and (collection.items or collection.text):
                    self._variables[text] = _each_of(collection)
                return

    def _settled(self, term: Term, verb: str) -> Term:
        """In Ruby, to name a method is to call it."""
        if self._language.name == "ruby" and not term.called and verb in ("home", "cwd", "temp", "same", "empty_model"):
            return self._verbs.apply(verb, term, [])
        if verb == "environment" and not term.text:
            return Term(self._scope.variable("*"), term.name)
        return term

    def _member(self, term: Term, name: str) -> Term:
        if self._language.verb(term.name) == "environment":
            if name in ("get", "fetch", "toObject", "to_h", "each", "inspect", "to_a", "to_s", "to_json"):
                return Term(name=term.name)
            return Term(self._scope.variable(name if name.isidentifier() else "*"), called=True)
        self._scope.collector.spend(4 * len(term.items))
        chosen = next((item for item in term.items if item.key == name), None) if term.items else None
        if name in ("length", "size", "status", "keys"):
            return Term(name=name)
        return chosen or Term(term.text, f"{term.name[:100]}.{name[:100]}", term.items)

    def _call(self, callee: Term, verb: str) -> Term:
        """A callback runs after the call that takes it, and so may use what that call read."""
        result = self._verbs.apply(verb, callee, self._sequence(")", until_callback=True))
        if self._kinds[self._at] == "callback":
            self._at += 1
            self._sequence(")")
        return result

    def _takes_bare_arguments(self, verb: str) -> bool:
        kind = self._kinds[self._at]
        if not self._language.bare_calls:
            return kind == "string"  # A tagged template.
        if verb in ("print", "getline", "fork"):
            return True
        is_value = (kind == "word" or kind in LITERALS) and self._texts[self._at] not in _CONDITIONS
        return (is_value or kind in ("[", "<")) and verb not in ("environment", "home", "cwd", "temp")

    def _bare_call(self, callee: Term, verb: str) -> Term:
        redirects = self._language.name == "awk"
        args = [self._expression(until_redirect=redirects)]
        while self._kinds[self._at] == ",":
            self._at += 1
            args.append(self._expression(until_redirect=redirects))
        if redirects and (symbol := self._kinds[self._at]) in _REDIRECTS:
            self._at += 1
            target = self._joined([self._expression(until_redirect=True)])
            return self._verbs.redirect(symbol, self._joined(args), target)
        return self._verbs.apply(verb, callee, args)
