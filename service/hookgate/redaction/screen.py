"""Tell in one pass over a text which detectors could find something in it.

RE2 builds its automaton as it reads, and one for all the detectors has so many states that new text keeps adding some.
So the first automaton knows little more than words, and a detector's hint is only tried on a text that holds its cue.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import re2

from hookgate.redaction.detector import Detector


class _Patterns:
    def __init__(self, patterns: Sequence[str]) -> None:
        self._patterns = patterns

    @cached_property
    def _set(self) -> Any:
        options = re2.Options()
        # A hint that stays half matched along a line doubles the states, and once they overflow this, all is slow.
        options.max_mem = 32 * 2**20
        patterns = re2.Set.SearchSet(options)
        for pattern in [*self._patterns, "^"]:  # RE2 gives the same answer for "no match" and "out of memory"
            patterns.Add(pattern)
        patterns.Compile()
        return patterns

    def matching(self, data: bytes) -> Sequence[int]:
        hits: list[int] | None = self._set.Match(data)
        if hits is None:
            return range(len(self._patterns))
        hits.remove(len(self._patterns))
        return hits


class Screen:
    def __init__(self, detectors: Sequence[Detector]) -> None:
        self._detectors = detectors
        by_cue: dict[str, list[int]] = {}
        for index, detector in enumerate(detectors):
            by_cue.setdefault(detector.cue or detector.sign, []).append(index)
        self._cues = _Patterns(list(by_cue))
        self._groups = [(group, _Patterns([detectors[index].sign for index in group])) for group in by_cue.values()]

    def worth_running(self, data: bytes) -> list[Detector]:
        """In the order in which they were given."""
        cues = self._cues.matching(data)
        if not cues:
            return []
        hits: list[int] = []
        for cue in cues:
            group, signs = self._groups[cue]
            hits += map(group.__getitem__, signs.matching(data))
        return [*map(self._detectors.__getitem__, sorted(hits))]
