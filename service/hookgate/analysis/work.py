"""The bound on analysis. It counts work and not time, so a call gets the same verdict under any load."""

from collections.abc import Callable, Hashable
from itertools import cycle
from typing import Any, TypeVar

from hookgate.model.errors import TooLarge
from hookgate.model.limits import MAX_CODE_BYTES, check_deadline

T = TypeVar("T")

# Loops, functions and variables multiply text. These bound the total, far above what honest calls need.
_STEPS = 200_000
_TEXT = 16 * MAX_CODE_BYTES
# Code that multiplies nothing still takes steps to read and record, so the longest code adds to the bound.
_STEPS_A_CHARACTER = 2
_STEPS_BETWEEN_LOOKS = 16
_ROUND = range(_STEPS_BETWEEN_LOOKS)


class Work:
    __slots__ = ("_done", "_longest_code", "_since_look", "_steps", "_text_left", "deadline")

    def __init__(self, deadline: float) -> None:
        """`deadline` is when nobody waits any more: it never decides how much is read."""
        self.deadline = deadline
        self._steps = self._longest_code = 0
        self._text_left = _TEXT
        self._since_look = cycle(_ROUND)
        self._done: dict[Hashable, Any] = {}

    def once(self, characters: int, compute: Callable[..., T], *texts: str) -> T:
        """The result of a pure function, which is worked out and counted only the first time. Do not change it."""
        if (key := (compute, texts)) not in self._done:
            self.spend(characters)
            self._done[key] = compute(*texts)
        result: T = self._done[key]
        return result

    def spend(self, characters: int = 0, is_code: bool = False) -> None:
        """Count one step, and the text that it handles, which may be code that is about to be read."""
        self._text_left = left = self._text_left - characters
        if is_code and characters > self._longest_code:
            self._longest_code = characters
        if not next(self._since_look) or left < 0:
            if left < 0 or self._steps >= _STEPS + _STEPS_A_CHARACTER * self._longest_code:
                self._text_left = -1  # Whoever goes on after this is stopped at once.
                raise TooLarge("The call expands to too much to judge. Split it into smaller calls.")
            self._steps += _STEPS_BETWEEN_LOOKS
            check_deadline(self.deadline)
