"""What every way of finding a secret has in common. All of them work on UTF-8 bytes, which RE2 reads in place."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import re2


class Match(Protocol):
    """What is used of re2's match objects, which have no types of their own."""

    string: bytes
    lastindex: int

    def __getitem__(self, group: int) -> bytes: ...
    def groups(self) -> tuple[bytes, ...]: ...
    def span(self, group: int) -> tuple[int, int]: ...
    def start(self) -> int: ...
    def end(self) -> int: ...


class Secret(NamedTuple):
    start: int
    end: int
    kind: str


Locate = Callable[[Match, str], Secret | list[Secret] | None]


@dataclass(frozen=True)
class Detector:
    kind: str
    pattern: str
    locate: Locate | None = None
    """Finds the secrets in or after a match. By default that is the group named `secret`, or else the whole match."""
    hint: str = ""
    """Stands in for `pattern` in the first pass, where that would match too often or cost too much."""
    cue: str = ""
    """A plainer pattern, found in every text that `pattern` matches. Detectors that share one cost less."""

    @property
    def sign(self) -> str:
        return self.hint or self.pattern

    @cached_property
    def _compiled(self) -> Any:
        return re2.compile(self.pattern.encode())

    @cached_property
    def _group(self) -> int:
        return int(self._compiled.groupindex.get(b"secret", 0))

    def find(self, data: bytes) -> Iterator[Secret]:
        return self._located(data, self.locate)

    def _located(self, data: bytes, locate: Locate | None) -> Iterator[Secret]:
        covered = 0
        matches: Iterator[Match] = self._compiled.finditer(data)
        for match in matches:
            if match.end() < covered:
                continue
            found = locate(match, self.kind) if locate else Secret(*match.span(self._group), self.kind)
            for secret in found if isinstance(found, list) else [found]:
                if secret and secret.end > secret.start:
                    covered = secret.end
                    yield secret
