"""Any number of RE2's regular expressions, tried in one pass over a text."""

from collections.abc import Callable, Iterable

import re2

Matching = Callable[[str | bytes], list[int] | None]
"""Gives the indexes of the patterns that match, or None if RE2 ran out of memory."""


def regex_set(patterns: Iterable[str | bytes], options: "re2.Options", *, whole: bool = False) -> Matching:
    """Raises `re2.error` if a pattern is badly written, or if they are too large together."""
    together = (re2.Set.FullMatchSet if whole else re2.Set.SearchSet)(options)
    for pattern in patterns:
        together.Add(pattern)
    # RE2 reports running out of memory as no match. A pattern that matches anything tells the two apart.
    anything = together.Add("(?s:.*)" if whole else "^")
    together.Compile()

    def matching(text: str | bytes) -> list[int] | None:
        hits: list[int] | None = together.Match(text)
        if hits:
            hits.remove(anything)
        return hits

    return matching
