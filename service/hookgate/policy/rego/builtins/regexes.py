"""Regular expressions. OPA's syntax is RE2's, and so is its promise of linear time."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any

import re2

from hookgate.policy.rego.budget import limit_elements, tick
from hookgate.policy.rego.builtins.registry import ANY, NUMBER, STRING, builtin, small_integer
from hookgate.policy.rego.errors import BuiltinError, LimitError
from hookgate.policy.rego.numbers import Number
from hookgate.policy.rego.patterns import UNKNOWN, Patterns
from hookgate.policy.rego.render import from_utf8, join, to_utf8
from hookgate.policy.rego.values import Array, Value

MAX_PATTERN_LENGTH = 2**18
# A search cannot be interrupted, and at worst takes a step for each byte and each instruction of the pattern.
MAX_SEARCH_STEPS = 2**32
_SHORT = 2**10

_REFERENCE = re.compile(r"\$(?:(\$)|(\w+)|\{(\w+)\})", re.ASCII)


def compile_regex(pattern: str, groups: bool = True) -> Any:
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise LimitError(f"the pattern is longer than {MAX_PATTERN_LENGTH:,} characters")
    options = re2.Options()
    options.log_errors = False
    options.never_capture = not groups
    try:
        return re2.compile(to_utf8(pattern), options)
    except re2.error as error:
        raise BuiltinError(f"error parsing regexp: {from_utf8(error.args[0])}") from None


class Matcher:
    """A pattern that says only whether it is found in a text. It is compiled when it is first used."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        # A set answers in a third of the time, since it does not say where the match is.
        self._alone = Patterns({pattern: 1})

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return Matcher, (self.pattern,)

    @cached_property
    def regex(self) -> Any:
        return compile_regex(self.pattern, groups=False)

    def finds(self, text: str) -> bool:
        if len(text) + len(self.pattern) <= _SHORT and (found := self._alone.matching(text)) != UNKNOWN:
            return found == 1
        data = to_utf8(text)
        _limit_search(self.regex, data)
        return self.regex.search(data) is not None


def _limit_search(regex: Any, data: bytes) -> None:
    if regex.programsize * len(data) > MAX_SEARCH_STEPS:
        raise LimitError("the text is too long to search with a pattern of this size")


matcher = lru_cache(maxsize=512)(Matcher)
_with_groups = lru_cache(maxsize=128)(compile_regex)


def _matches(pattern: str, data: bytes, most: int = -1) -> Iterator[Any]:
    regex = _with_groups(pattern)
    _limit_search(regex, data)
    return islice(_successive_matches(regex, data), None if most < 0 else most)


def _successive_matches(regex: Any, data: bytes) -> Iterator[Any]:
    """As Go finds them: an empty match counts neither right after another match nor inside a character."""
    previous_end = -1
    for count, found in enumerate(regex.finditer(data)):
        tick()
        limit_elements(count)
        start, end = found.span()
        if start < end or (start != previous_end and not b"\x80" <= data[start : start + 1] < b"\xc0"):
            yield found
        previous_end = end


@builtin("regex.match", STRING, STRING)
def match(pattern: str, text: str) -> bool:
    return matcher(pattern).finds(text)


@builtin("regex.is_valid", ANY)
def is_valid(pattern: Value) -> bool:
    try:
        return type(pattern) is str and matcher(pattern).regex is not None
    except BuiltinError:
        return False


@builtin("regex.find_n", STRING, STRING, NUMBER)
def find(pattern: str, text: str, most: Number) -> Array:
    return [from_utf8(found.group()) for found in _matches(pattern, to_utf8(text), small_integer(most, 3))]


@builtin("regex.find_all_string_submatch_n", STRING, STRING, NUMBER)
def find_groups(pattern: str, text: str, most: Number) -> Array:
    matches = _matches(pattern, to_utf8(text), small_integer(most, 3))
    return [[from_utf8(group) for group in (found.group(), *found.groups(b""))] for found in matches]


@builtin("regex.split", STRING, STRING)
def split(pattern: str, text: str) -> Array:
    data = to_utf8(text)
    parts = []
    done = last_start = 0
    for found in _matches(pattern, data):
        last_start, end = found.span()
        if end:
            parts.append(from_utf8(data[done:last_start]))
        done = end
    if last_start != len(data) or (pattern and not text):
        parts.append(from_utf8(data[done:]))
    return parts


@builtin("regex.replace", STRING, STRING, STRING)
def replace(text: str, pattern: str, template: str) -> str:
    limit_elements(template.count("$"))
    return join("", _replaced(to_utf8(text), pattern, template))


def _replaced(data: bytes, pattern: str, template: str) -> Iterator[str]:
    references = list(_REFERENCE.finditer(template)) if "$" in template else []
    done = 0
    for found in _matches(pattern, data):
        start, end = found.span()
        yield from_utf8(data[done:start])
        done, copied = end, 0
        for reference in references:
            yield template[copied : reference.start()]
            yield reference[1] or _group(found, reference[2] or reference[3])
            copied = reference.end()
        yield template[copied:]
    yield from_utf8(data[done:])


def _group(found: Any, name: str) -> str:
    """A group that does not exist, or did not match, is empty."""
    numbered = name.isdecimal() and len(name) < 9 and name == str(int(name))
    try:
        return from_utf8(found.group(int(name) if numbered else name.encode()) or b"")
    except IndexError:
        return ""


@builtin("regex.template_match", STRING, STRING, STRING, STRING)
def template_match(template: str, text: str, opening: str, closing: str) -> bool:
    """The template is literal text, with patterns between the delimiters."""
    if len(to_utf8(opening)) != 1 or len(to_utf8(closing)) != 1:
        raise BuiltinError("each delimiter has to be exactly one character long")
    limit_elements(len(template))
    pattern = []
    depth = 0
    for character in template:
        if character == opening:
            pattern.append(character if depth else "(")
            depth += 1
        elif character == closing:
            depth -= 1
            pattern.append(character if depth else ")")
        else:
            pattern.append(character if depth else literal(character))
        if depth < 0:
            break
    if depth:
        raise BuiltinError("unbalanced delimiters in the template")
    return matcher(f"^{''.join(pattern)}$").finds(text)


def literal(character: str) -> str:
    """The pattern for exactly this character, inside or outside a class."""
    return character if character.isalnum() else f"\\x{{{ord(character):x}}}"
