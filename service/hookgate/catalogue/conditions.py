"""Conditions over a parsed call. They see flags as a set, so neither order nor spelling can matter."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from fnmatch import translate

import re2
from msgspec import Struct

from hookgate.model.regex_set import regex_set

_VARIABLE = re.compile(r"\$([A-Za-z_]\w*)=(.*)")
_SCOPES = ("arg:", "input:", "text:", "under:")
_REGEX_OPTIONS = re2.Options()
_REGEX_OPTIONS.case_sensitive = _REGEX_OPTIONS.log_errors = False
# A set needs several times the memory of its pattern, which RE2 by default lets take 8 MiB.
_REGEX_OPTIONS.max_mem = 64 * 2**20


class Words(Struct):
    """What a program or tool is given."""

    operands: Sequence[str]
    flags: Collection[str] = ()
    options: Mapping[str, Sequence[str]] = {}
    loose: Mapping[int, str] = {}
    """The positions of the operands that follow a flag of which nothing is known, and so may be its value."""
    args: Sequence[str] = ()
    env: Mapping[str, str] = {}
    stdin: str = ""
    wrappers: Sequence[str] = ()
    cwd: str = ""

    def values(self, flag: str) -> list[str]:
        return [*self.options.get(flag, ()), *(self.operands[n] for n, before in self.loose.items() if before == flag)]


class Pattern:
    """Shell patterns joined by `|`, or `~` and a regular expression to search for. Letter case is ignored."""

    __slots__ = ("_regex", "_search", "literals", "only_literals", "prefixes", "suffixes")

    def __init__(self, text: str) -> None:
        choices = [] if text[:1] == "~" else text.lower().split("|")
        self.literals = frozenset(choice for choice in choices if _is_plain(choice))
        self.prefixes = tuple(choice[:-1] for choice in choices if choice[-1:] == "*" and _is_plain(choice[:-1]))
        self.suffixes = tuple(choice[1:] for choice in choices if choice[:1] == "*" and _is_plain(choice[1:]))
        self.only_literals = self.literals == set(choices) != set()
        self._search: Callable[[str], object] | None = None
        self._regex = "" if choices else text[1:]
        if not choices:
            self._search = _searcher(self._regex)
        elif others := [choice for choice in choices if not (_is_plain(choice[1:-1]) and _is_simple(choice))]:
            self._search = re.compile("|".join(map(translate, others))).match

    def __call__(self, word: str) -> bool:
        word = word.lower()
        if word in self.literals or word.startswith(self.prefixes) or word.endswith(self.suffixes):
            return True
        return self._search is not None and bool(self._search(word))

    def tail(self, word: str) -> str:
        """What a closing `*` stands for, or the last group of a regular expression."""
        if self._regex and (found := re2.search(self._regex, word, _REGEX_OPTIONS)) and found.groups():
            return str(found.groups()[-1] or "")
        return next((word[len(prefix) :] for prefix in self.prefixes if word.lower().startswith(prefix)), "")


def _searcher(regex: str) -> Callable[[str], object]:
    """A set answers several times faster than a search, which also works out where the match is."""
    try:
        matching = regex_set([regex], _REGEX_OPTIONS)
    except re2.error:
        raise ValueError(f"`{regex}` is not a regular expression in RE2's syntax.") from None
    return lambda word: re2.search(regex, word, _REGEX_OPTIONS) if (hits := matching(word)) is None else hits


def _is_plain(text: str) -> bool:
    return "*" not in text and "?" not in text and "[" not in text


def _is_simple(choice: str) -> bool:
    return _is_plain(choice.removesuffix("*")) or _is_plain(choice.removeprefix("*"))


class Condition:
    """Terms with blanks between, all of which must hold."""

    __slots__ = ("_anywhere", "_closed", "_leading", "_tests", "last", "needed")

    def __init__(self, text: str) -> None:
        self._leading: list[Pattern] = []
        self._anywhere: list[Pattern] = []
        self._tests: list[Callable[[Words], bool]] = []
        self._closed = False
        for term in text.split():
            if term == "END":
                self._closed = True
            elif term[0] == "+":
                self._anywhere.append(Pattern(term[1:]))
            elif term[0] in "-!" or term.startswith(_SCOPES) or _VARIABLE.match(term):
                self._tests.append(_test(term))
            else:
                self._leading.append(Pattern(term))
        patterns = (self._leading + self._anywhere)[::-1]
        self.last = next(iter(patterns), None)
        # One of these must be among the operands. Empty where that cannot be told.
        self.needed = next((pattern.literals for pattern in patterns if pattern.only_literals), frozenset())

    def match(self, words: Words, skips: bool = True) -> list[int] | None:
        """The positions of the operands that its last word matched, or None if it does not hold."""
        operands = words.operands
        found = self._lead(words, skips) if self._leading or self._closed else []
        if found is None:
            return None
        for test in self._tests:
            if not test(words):
                return None
        for pattern in self._anywhere:
            if not (found := [n for n, operand in enumerate(operands) if pattern(operand)]):
                return None
        return found

    def _lead(self, words: Words, skips: bool) -> list[int] | None:
        operands, loose = words.operands, words.loose if skips else ()
        # The positions at which the next word may stand. An operand that may be a flag's value is tried both ways.
        places = [0]
        for pattern in self._leading:
            places = [n + 1 for n in _past_values(places, loose) if n < len(operands) and pattern(operands[n])]
            if not places:
                return None
        if self._closed and len(operands) not in places:
            return None
        return [places[0] - 1] if self._leading else []


def _past_values(places: list[int], loose: Collection[int]) -> list[int]:
    if not loose:
        return places
    reached: list[int] = []
    for place in places:
        if not reached or place > reached[-1]:
            reached.append(place)
            while reached[-1] in loose:
                reached.append(reached[-1] + 1)
    return reached


def _test(term: str) -> Callable[[Words], bool]:
    if term[0] == "!":
        opposite = Condition(term[1:])
        return lambda words: opposite.match(words, skips=False) is None
    if term[0] == "-":
        return _flag_test(term)
    if variable := _VARIABLE.match(term):
        name, value = variable[1], Pattern(variable[2])
        return lambda words: name in words.env and value(words.env[name])
    scope, _, text = term.partition(":")
    pattern = Pattern(text)
    if scope == "under":
        return lambda words: any(map(pattern, words.wrappers))
    return lambda words: (
        (scope != "input" and any(map(pattern, words.args)))
        or (scope != "arg" and words.stdin != "" and pattern(words.stdin))
    )


def _flag_test(term: str) -> Callable[[Words], bool]:
    spellings, equals, text = term.partition("=")
    flags = frozenset(spellings.split("|"))
    if equals:
        pattern = Pattern(text)
        return lambda words: any(pattern(value) for flag in flags for value in words.values(flag))
    if prefixes := tuple(flag[:-1] for flag in flags if flag[-1] == "*"):
        return lambda words: any(flag in flags or flag.startswith(prefixes) for flag in words.flags)
    if len(flags) == 1:
        return lambda words: spellings in words.flags
    return lambda words: any(map(words.flags.__contains__, flags))
