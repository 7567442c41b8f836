"""From the entries of a program or tool, and what it is given, to its actions."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import cast, get_args

from hookgate.catalogue.conditions import Condition, Words
from hookgate.catalogue.schema import AREAS, ActionEntry, Conditions, Subject
from hookgate.model.effects import Action, Verb

_POSITION = re.compile(r"\$([1-9])(\.\.)?")
_VARIABLE = re.compile(r"\$[A-Z_]\w*|\$npm_\w+")
_RELATIVE = ("$match", "$tail", "$rest", "$next", "$before", "$last")
_ALWAYS = Condition("")


class Rule:
    """One entry under `actions`. Raises ValueError where it is badly written."""

    def __init__(self, entry: ActionEntry) -> None:
        verb, self.area, self.kind, *self.tags = (*entry.does.split(), "", "", "")[: max(3, len(entry.does.split()))]
        for word, known, what in ((verb, get_args(Verb), "a verb"), (self.area, AREAS, "an area")):
            if word not in known:
                raise ValueError(f"`does` is a verb and an area, and `{word}` is not {what}: {', '.join(known)}.")
        self.verb = cast(Verb, verb)
        self.when, self.unless = _compiled(entry.when), _compiled(entry.unless)
        self.tagged = {tag: _compiled(conditions) for tag, conditions in entry.tags.items()}
        self.names, self.kinds = selectors(entry.name), selectors(entry.kind)
        self.context = {key: selectors(text) for key, text in entry.context.items()}


class Behaviour:
    """All that the entries of one program or tool say that it does."""

    def __init__(self, name: str, entries: Sequence[Subject]) -> None:
        self.service = next((entry.service for entry in entries if entry.service), name)
        self._context = {key: selectors(text) for entry in entries for key, text in entry.context.items()}
        self.rules = [Rule(action) for entry in entries for action in entry.actions]
        self._conditions = [(rule, condition) for rule in self.rules for condition in rule.when]
        self._always = [n for n, (_, condition) in enumerate(self._conditions) if not condition.needed]
        self._by_operand: dict[str, list[int]] = {}
        for number, (_, condition) in enumerate(self._conditions):
            for word in condition.needed:
                self._by_operand.setdefault(word, []).append(number)

    def actions(self, words: Words) -> list[Action]:
        numbers = self._always
        for word in self._by_operand.keys() & map(str.lower, words.operands):
            numbers = sorted({*numbers, *self._by_operand[word]})
        actions: list[Action] = []
        settled = None
        for number in numbers:
            rule, condition = self._conditions[number]
            if rule is not settled and (places := condition.match(words)) is not None:
                settled = rule
                if not any(other.match(words, skips=False) is not None for other in rule.unless):
                    actions += self._describe(rule, _Selection(words, condition, places))
        return actions

    def context(self, words: Words) -> dict[str, str]:
        """Where the call is aimed, whatever it does."""
        return _Selection(words, _ALWAYS, []).firsts(self._context)

    def _describe(self, rule: Rule, selection: "_Selection") -> Iterator[Action]:
        words = selection.words
        tags = rule.tags + [
            tag for tag, conditions in rule.tagged.items() if any(one.match(words) is not None for one in conditions)
        ]
        kind = singular(next(selection.all(rule.kinds), "")) or rule.kind
        context = selection.firsts(self._context | rule.context)
        for name in dict.fromkeys(selection.all(rule.names)) or [""]:
            yield Action(rule.verb, rule.area, self.service, kind, name, tags, context)


class _Selection:
    def __init__(self, words: Words, condition: Condition, places: list[int]) -> None:
        self.words, self._pattern, self._places = words, condition.last, places

    def all(self, chosen: list[str]) -> Iterator[str]:
        return (value for selector in chosen for value in self._values(selector) if value)

    def firsts(self, chosen: dict[str, list[str]]) -> dict[str, str]:
        return {key: value for key, choices in chosen.items() if (value := next(self.all(choices), ""))}

    def _values(self, selector: str) -> Iterable[str]:
        words, operands = self.words, self.words.operands
        if selector[0] == "-":
            # A program takes the last of a repeated flag. `--field:key` picks from values such as `key=value`.
            if "*" in selector:
                flags = [flag for flag in words.flags if fnmatchcase(flag, selector)]
                return [value for flag in flags for value in words.values(flag)]
            flag, _, key = selector.partition(":")
            lead = f"{key}=" if key else ""
            return [value[len(lead) :] for value in reversed(words.values(flag)) if value.startswith(lead)]
        if selector[0] != "$":
            return [selector]
        if selector in _RELATIVE:
            return self._relative(selector)
        if position := _POSITION.fullmatch(selector):
            return operands[int(position[1]) - 1 : None if position[2] else int(position[1])]
        return [words.cwd if selector == "$PWD" else words.env.get(selector[1:], "")]

    def _relative(self, selector: str) -> Sequence[str]:
        operands, places = self.words.operands, self._places
        after = places[0] + 1 if places else 0
        match selector:
            case "$match":
                return [operands[place] for place in places]
            case "$tail":
                return [self._pattern.tail(operands[place]) for place in places if self._pattern]
            case "$before":
                return operands[: max(after - 1, 0)][-1:]
            case "$last":
                return operands[-1:]
        return operands[after : after + 1 if selector == "$next" else None]


def selectors(text: str) -> list[str]:
    for word in text.split():
        if word[0] == "$" and not (word in _RELATIVE or _POSITION.fullmatch(word) or _VARIABLE.fullmatch(word)):
            raise ValueError(f"`{word}` selects nothing. Use a flag, `$1`, `$2..`, a variable, {', '.join(_RELATIVE)}.")
    return text.split()


def _compiled(conditions: Conditions) -> list[Condition]:
    return [Condition(text) for text in ([conditions] if isinstance(conditions, str) else conditions)]


def singular(kind: str) -> str:
    kind = kind.partition("/")[0].strip("-_:.").lower()
    if kind.endswith("ies"):
        return f"{kind[:-3]}y"
    return kind.removesuffix("s") if len(kind) > 3 and not kind.endswith(("ss", "us", "is")) else kind
