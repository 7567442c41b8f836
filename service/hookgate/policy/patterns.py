"""RE2, as policies use it."""

from collections.abc import Sequence

import re2

from hookgate.model.errors import PolicyError
from hookgate.model.regex_set import regex_set

# A ceiling, not an allocation: the automaton grows only with the text that it meets.
SET_MEMORY_BYTES = 64 * 2**20
CASELESS_KEYS = {"host", *(f"action.{name}" for name in ("verb", "area", "service", "kind", "tags", "environment"))}


def _options(key: str) -> "re2.Options":
    options = re2.Options()
    options.log_errors = False
    options.case_sensitive = key not in CASELESS_KEYS
    return options


def refusal(pattern: str) -> str:
    """Why RE2 does not take `pattern`, or nothing if it does."""
    try:
        re2.compile(pattern, _options(""))
    except re2.error as error:
        return str(error.args[0].decode(errors="replace"))
    return ""


def literal(text: str) -> str:
    """A pattern that matches just `text`. Unlike `re2.escape`, it leaves spaces and slashes readable."""
    return "".join(
        f"\\{char}" if char in r"\.+*?()|[]{}^$" else char if char.isprintable() else f"\\x{{{ord(char):x}}}"
        for char in text
    )


class PatternSet:
    """Tries any number of patterns in one pass over a text."""

    def __init__(
        self, key: str, patterns: Sequence[str], *, whole: bool = False, memory: int = SET_MEMORY_BYTES
    ) -> None:
        options = _options(key)
        options.max_mem = memory
        # A newline within an argument or a file name must not cut a rule's `.*` short.
        options.dot_nl = key not in ("text", "input") and not whole
        try:
            self._matching = regex_set(patterns, options, whole=whole)
        except re2.error as error:
            raise PolicyError(f"The `{key}` patterns are too large together. Use smaller repeat counts.") from error

    def matching(self, text: str) -> list[int]:
        """The indexes of the patterns that match."""
        hits = self._matching(text.encode(errors="replace"))
        if hits is None:
            raise PolicyError("RE2 ran out of memory on the policy's patterns. Use smaller repeat counts.")
        return hits
