"""Tell which detectors could find something in a text, reading most texts once.

RE2 builds its automaton as it reads, and one for all the hints has so many states that new text keeps adding some.
So the first automaton knows plainer patterns, and a detector's hint is only tried on a text that holds its cue.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import re2

from hookgate.redaction.detector import Detector

# RE2 answers None for "no match" and for "out of memory" alike, so each set starts with a pattern that always matches.
_ALWAYS = "^"


class Screen:
    def __init__(self, detectors: Sequence[Detector]) -> None:
        self._detectors = detectors
        by_cue: dict[str, list[int]] = {_ALWAYS: []}
        for index, detector in enumerate(detectors):
            by_cue.setdefault(detector.cue or detector.sign, []).append(index)
        self._cues, self._groups = _set_of(tuple(by_cue)), list(by_cue.values())
        signs = [(_ALWAYS, *(detectors[index].sign for index in group)) for group in self._groups]
        # A detector with no cue has been screened by its own sign already.
        self._signs = [None if set(each[1:]) <= {cue} else each for cue, each in zip(by_cue, signs, strict=True)]

    def worth_running(self, data: bytes) -> list[Detector]:
        """In the order in which they were given."""
        hits: list[int] = []
        for cue in self._cues.Match(data) or range(len(self._groups)):
            group, signs = self._groups[cue], self._signs[cue]
            shown = signs and _set_of(signs).Match(data)
            hits += [group[sign - 1] for sign in shown if sign] if shown else group
        return [self._detectors[hit] for hit in sorted(hits)] if hits else []


@cache
def _set_of(patterns: tuple[str, ...]) -> Any:
    options = re2.Options()
    # A hint that stays half matched along a line doubles the states, and once they overflow this, all is slow.
    options.max_mem = 32 * 2**20
    together = re2.Set.SearchSet(options)
    for pattern in patterns:
        together.Add(pattern)
    together.Compile()
    return together
