"""Text with unknown parts.

Every value in the analysis is a plain `str`. A part that is not known is one private-use character, which indexes a
table of what it is called and where its data came from. So slicing, joining, quoting and handing text from one
language to another all keep both facts, at no cost to text that has no such part.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TypeVar

from msgspec import Struct

from hookgate.model.effects import FlowSource
from hookgate.model.errors import TooLarge

T = TypeVar("T")

# Path components that stand for what a search finds: everything below a folder, or only what passes a test.
EVERYTHING = "\U000f0000"
SELECTION = "\U000f0001"

_FIRST = 0xF0002
_CAPACITY = 0x110000 - _FIRST
_MAX_SOURCES = 4096
_MAX_SPELLING = 120
_MAX_KEPT, _LONGEST_KEPT = 512, 8192
_TOO_MANY = "The call does too many things to judge. Split it into smaller calls."

UNKNOWN_PART = re.compile("[\U000f0002-\U0010ffff]")
# Splitting at these leaves the marks at the odd places, where they can be looked up with no call to Python for each.
_AT_MARKS = re.compile("([\U000f0000-\U0010ffff])")
_AT_PARTS = re.compile(f"({UNKNOWN_PART.pattern})")
_TEXT = re.compile("[^\\s\U000f0002-\U0010ffff]")
_UNSAFE = re.compile("[\ud800-\udfff\U000f0000-\U0010ffff]")


class DataOrigin(Struct, frozen=True, cache_hash=True, gc=False):
    """Where data came from. The indexes point into the effects."""

    kind: FlowSource
    origin: str
    command: int = -1
    file: int = -1
    parsed: bool = False
    picks: tuple[str, ...] = ()


class Unknown(Struct, gc=False):
    spelling: str
    sources: tuple[DataOrigin, ...]
    may_be_empty: bool = False
    upstream: str = ""
    """The parts whose sources are this one's too. They are gathered when asked for, so a long chain stays linear."""


def clean(text: str) -> str:
    """Make outside text safe to analyse: it can neither forge an unknown part nor fail to encode."""
    return text if text.isascii() else _UNSAFE.sub("\ufffd", text)


def is_known(text: str) -> bool:
    return text.isascii() or not UNKNOWN_PART.search(text)


def has_text(text: str) -> bool:
    """Some of it is known, and not just white space."""
    return _TEXT.search(text) is not None


def with_text(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(_TEXT.search, texts))


def _kept(answers: dict[str, T], text: str, answer: T) -> T:
    if len(answers) == _MAX_KEPT:
        answers.clear()
    if len(text) <= _LONGEST_KEPT:
        answers[text] = answer
    return answer


class _Table(dict[str, T]):
    """A mark of another call stands for nothing here."""

    __slots__ = ("foreign",)
    foreign: T

    def __missing__(self, mark: str) -> T:
        return self.foreign


_FOREIGN = Unknown("\ufffd", ())
_SEARCHES = dict.fromkeys((EVERYTHING, SELECTION), "**")


class Unknowns:
    """The unknown parts of one call."""

    __slots__ = ("_firsts", "_likes", "_names", "_parts", "_shapes", "_sources", "_spellings", "choices", "folded")

    def __init__(self) -> None:
        self._parts: _Table[Unknown] = _Table()
        self._names = _Table(_SEARCHES)
        self._parts.foreign, self._names.foreign = _FOREIGN, _FOREIGN.spelling
        # The parts that stand for known text which was too much to carry along, each with the texts that it may be.
        self.folded: dict[str, Sequence[str]] = {}
        # The same with the choices of their inner parts, once they have been asked for.
        self.choices: dict[str, Sequence[str]] = {}
        # Loops ask about the same few texts again and again.
        self._sources: dict[str, tuple[DataOrigin, ...]] = {}
        self._spellings: dict[str, str] = {}
        self._shapes: dict[str, str] = {}
        self._likes: dict[str, str] = {}
        self._firsts: dict[tuple[str, tuple[DataOrigin, ...], bool], str] = {}

    def add(self, spelling: str, sources: tuple[DataOrigin, ...] = (), may_be_empty: bool = False) -> str:
        count = len(self._parts)
        if count == _CAPACITY or len(sources) > _MAX_SOURCES:
            raise TooLarge(_TOO_MANY)
        spelling = spelling[:_MAX_SPELLING]
        if not spelling.isascii():
            spelling = self.spell(spelling)[:_MAX_SPELLING]
        mark = chr(_FIRST + count)
        self._parts[mark], self._names[mark] = Unknown(spelling, sources, may_be_empty), spelling
        return mark

    def add_downstream(self, spelling: str, source: DataOrigin, made_from: Sequence[str]) -> str:
        """A part that has a source of its own and all those of `made_from`."""
        text = "".join(made_from)
        if text not in self._parts:
            return self.add(spelling, (source, *self.sources((text,))))
        mark = self.add(spelling, (source,))
        self._parts[mark].upstream = text
        return mark

    def add_lazily(self, spelling: str, made_from: Iterable[str]) -> str:
        """A part that has the sources of `made_from`, at a cost that does not grow with their number."""
        mark = self.add(spelling)
        self._parts[mark].upstream = self.carriers(made_from)
        return mark

    def carriers(self, texts: Iterable[str]) -> str:
        """The unknown parts of `texts` that have any source."""
        text = "".join(texts)
        if text.isascii():
            return ""
        marks = dict.fromkeys(UNKNOWN_PART.findall(text))
        return "".join(mark for mark in marks if (part := self._parts[mark]).sources or part.upstream)

    def sources(self, texts: Iterable[str]) -> tuple[DataOrigin, ...]:
        """Everything that the unknown parts of `texts` were made from."""
        text = "".join(texts)
        if text.isascii():
            return ()
        marks = text if len(text) == 1 else "".join(UNKNOWN_PART.findall(text))
        if len(marks) == 1:
            part = self._parts[marks]
            if part.upstream:
                if len(gathered := self.gathered(marks, set())) > _MAX_SOURCES:
                    raise TooLarge(_TOO_MANY)
                part.sources, part.upstream = gathered, ""
            return part.sources
        if (found := self._sources.get(marks)) is None:
            found = _kept(self._sources, marks, self.gathered(marks, set()))
        return found

    def gathered(self, text: str, seen: set[str]) -> tuple[DataOrigin, ...]:
        """The sources of the parts that are not yet in `seen`. Each is visited once, however many were made from it."""
        found: list[tuple[DataOrigin, ...]] = []
        waiting = UNKNOWN_PART.findall(text)[::-1]
        while waiting:
            if (mark := waiting.pop()) not in seen:
                part = self._parts[mark]
                seen.add(mark)
                found.append(part.sources)
                waiting += part.upstream[::-1]
        return tuple(dict.fromkeys(chain.from_iterable(found)))

    def shape(self, text: str) -> str:
        """The same for two texts that differ only in unknown parts of the same name and sources."""
        if text.isascii():
            return text
        if shape := self._shapes.get(text):
            return shape
        pieces, likes = _AT_PARTS.split(text), self._likes
        pieces[1::2] = [likes.get(mark) or self._first_like(mark) for mark in pieces[1::2]]
        return _kept(self._shapes, text, "".join(pieces))

    def _first_like(self, mark: str) -> str:
        part = self._parts[mark]
        key = part.spelling, self.sources((mark,)), part.may_be_empty
        like = self._likes[mark] = mark if mark in self.folded else self._firsts.setdefault(key, mark)
        return like

    def hosts(self, text: str) -> set[str]:
        """The hosts whose replies are in `text`."""
        return {source.origin for source in self.sources((text,)) if source.kind == "network"}

    def spell(self, text: str) -> str:
        """The text as a policy sees it, each unknown part under its name."""
        if text.isascii():
            return text
        if spelling := self._spellings.get(text) or self._names.get(text):
            return spelling
        pieces = _AT_MARKS.split(text)
        pieces[1::2] = map(self._names.__getitem__, pieces[1::2])
        return _kept(self._spellings, text, "".join(pieces))

    def spell_each(self, texts: Iterable[str]) -> list[str]:
        return [text if text.isascii() else self.spell(text) for text in texts]

    def emptied(self, text: str) -> str:
        """The text if every variable in it were empty. Other unknown parts stay."""
        return UNKNOWN_PART.sub(lambda mark: "" if self._parts[mark[0]].may_be_empty else mark[0], text)
