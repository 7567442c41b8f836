"""Conditions on the input. Leaving a fact out of one is always safe, since that only lets a rule run in vain."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from hookgate.policy.rego.builtins.regexes import literal
from hookgate.policy.rego.compiler.ir import Operand

MOST_WAYS = 16
_MOST_AFFIXES = 500

Path = tuple[str, ...]
# "has text" is "matches" for a pattern that stands for a cheap test. "unusual" is all but a short string in ASCII.
Relation = Literal[
    "exists", "among", "not among", "not false", "not []", "not {}", "matches", "has text", "unusual", "equals"
]


class Place(NamedTuple):
    root: Operand
    path: Path = ()


class Fact(NamedTuple):
    place: Place
    relation: Relation
    strings: tuple[str, ...] = ()
    other: Place | None = None


class Demand(NamedTuple):
    """The object at this path of the input, or some item of the collection there, passes all of these field tests."""

    path: Path
    is_collection: bool
    tests: tuple[tuple[str, Relation, tuple[str, ...]], ...]


Way = frozenset[Fact | Demand]
"""All of these hold."""
Condition = set[Way]
"""One of these holds."""
FREELY: Way = frozenset()


def simplest(condition: Condition) -> Condition:
    if FREELY in condition:
        return {FREELY}
    if not 1 < len(condition) <= 4 * MOST_WAYS:
        return condition
    return {way for way in condition if not any(other < way for other in condition)}


def either(one: Condition, other: Iterable[Way]) -> Condition:
    ways = simplest(one.union(other))
    return ways if len(ways) <= MOST_WAYS else {frozenset.intersection(*ways)}


def both(one: Condition, other: Condition) -> Condition:
    if one and len(one) * len(other) > 4 * MOST_WAYS:
        one = {frozenset.intersection(*one)}
    return {way | more for way in one for more in other}


def given(condition: Condition, fact: Fact) -> Condition:
    return {way | {fact} for way in condition}


class Text(NamedTuple):
    """A string that is made of a field which is not unusual, between two constants. The field may be in any case."""

    place: Place
    before: str = ""
    after: str = ""
    is_trimmed: bool = False
    """The start of the field may be missing."""
    when: Way = FREELY

    def having(self, test: str, affixes: Iterable[str]) -> Condition:
        """What holds if it `startswith`, `endswith` or `contains` one of them."""
        if test == "startswith":
            affixes = [affix for affix in affixes if self.before.startswith(affix[: len(self.before)])]
        # This much of an affix cannot lie in the constants.
        cores = sorted({affix[len(self.before) : max(len(affix) - len(self.after), 0)] for affix in affixes})
        if not 0 < len(cores) <= _MOST_AFFIXES:
            return {self.when} if cores else set()
        start, end = "^" * (test == "startswith" and not self.is_trimmed), "$" * (test == "endswith")
        pattern = f"(?i){start}(?:{'|'.join(''.join(map(literal, core)) for core in cores)}){end}"
        return given({self.when}, Fact(self.place, "has text", (pattern,)))
