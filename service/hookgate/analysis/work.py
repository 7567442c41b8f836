"""The bound on analysis. It counts work and not time, so a call gets the same verdict under any load."""

from hookgate.model.errors import TooLarge
from hookgate.model.limits import MAX_CODE_BYTES, check_deadline

# Loops, functions and variables multiply text. These bound the total, far above what honest calls need.
_STEPS = 200_000
_TEXT = 16 * MAX_CODE_BYTES
# Code that multiplies nothing still takes steps to read and record, so the longest code adds to the bound.
_STEPS_A_CHARACTER = 2
_STEPS_BETWEEN_LOOKS = 16


class Work:
    __slots__ = ("_most_steps", "_steps", "_text", "deadline")

    def __init__(self, deadline: float) -> None:
        """`deadline` is when nobody waits any more: it never decides how much is read."""
        self.deadline = deadline
        self._steps = self._text = 0
        self._most_steps = _STEPS

    def spend(self, characters: int = 0, is_code: bool = False) -> None:
        """Count one step, and the text that it handles, which may be code that is about to be read."""
        steps = self._steps
        self._steps = steps + 1
        self._text += characters
        if is_code:
            self._most_steps = max(self._most_steps, _STEPS + _STEPS_A_CHARACTER * characters)
        if steps >= self._most_steps or self._text > _TEXT:
            raise TooLarge("The call expands to too much to judge. Split it into smaller calls.")
        if not steps % _STEPS_BETWEEN_LOOKS:
            check_deadline(self.deadline)
