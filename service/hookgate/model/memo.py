"""Answers about short texts that recur, such as a program's name or a folder."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

_LONGEST_KEPT = 256


class Memo(dict[str, T]):
    """`memo[text]` is `function(text)`. Unlike `lru_cache` it keeps no long text, so its size has a bound."""

    __slots__ = ("_function", "_size")

    def __init__(self, function: Callable[[str], T], size: int = 1024) -> None:
        self._function, self._size = function, size

    def __missing__(self, text: str) -> T:
        answer = self._function(text)
        if len(text) <= _LONGEST_KEPT:
            if len(self) >= self._size:
                self.clear()
            self[text] = answer
        return answer
