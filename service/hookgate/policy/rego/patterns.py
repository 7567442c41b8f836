"""Seeking any number of regular expressions in one pass over a short text."""

from functools import cached_property

import re2

from hookgate.model.regex_set import Matching, regex_set
from hookgate.policy.rego.render import to_utf8

# A search cannot be interrupted, so a longer text goes to each pattern in turn, with the deadline checked between.
LONGEST_TEXT = 2**14
UNKNOWN = -1


class Patterns:
    """Each stands for some bits."""

    def __init__(self, bits: dict[str, int]) -> None:
        self._patterns = list(bits)
        self._bits = list(bits.values())

    def matching(self, value: object) -> int:
        """The bits of those that are found in the text. UNKNOWN, which has every bit, where that cannot be told."""
        if type(value) is not str or len(value) > LONGEST_TEXT or self._all is None:
            return UNKNOWN
        matched = self._all(to_utf8(value))
        if matched is None:
            return UNKNOWN
        bits = 0
        for number in matched:
            bits |= self._bits[number]
        return bits

    @cached_property
    def _all(self) -> Matching | None:
        options = re2.Options()
        options.log_errors = False
        try:
            return regex_set(map(to_utf8, self._patterns), options)
        except re2.error:
            return None
