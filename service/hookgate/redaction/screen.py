"""Tell which detectors could find something in a text, reading most texts once.

RE2 builds its automaton as it reads, and one for all the hints has so many states that new text keeps adding some.
So the first automaton knows plainer patterns, and a detector's hint is only tried on a text that holds its cue.
"""

from collections.abc import Sequence
from functools import cache

import re2

from hookgate.model.regex_set import Matching, regex_set
from hookgate.redaction.detector import Detector


class Screen:
    def __init__(self, detectors: Sequence[Detector]) -> None:
        self._detectors = detectors
        by_cue: dict[str, list[int]] = {}
        for index, detector in enumerate(detectors):
            by_cue.setdefault(detector.cue or detector.sign, []).append(index)
        self._cues, self._groups = _set_of(tuple(by_cue)), list(by_cue.values())
        signs = [tuple(detectors[index].sign for index in group) for group in self._groups]
        # A detector with no cue has been screened by its own sign already.
        self._signs = [None if set(each) == {cue} else each for cue, each in zip(by_cue, signs, strict=True)]

    def worth_running(self, data: bytes) -> list[Detector]:
        """In the order in which they were given."""
        hits: list[int] = []
        cues = self._cues(data)
        for cue in range(len(self._groups)) if cues is None else cues:
            group, signs = self._groups[cue], self._signs[cue]
            shown = _set_of(signs)(data) if signs else None
            hits += group if shown is None else [group[sign] for sign in shown]
        return [self._detectors[hit] for hit in sorted(hits)] if hits else []


@cache
def _set_of(patterns: tuple[str, ...]) -> Matching:
    options = re2.Options()
    # A hint that stays half matched along a line doubles the states, and once they overflow this, all is slow.
    options.max_mem = 32 * 2**20
    return regex_set(patterns, options)
