"""PowerShell's values, as far as the text tells them. A file is its path, and a number or a truth value its text."""

from collections.abc import Iterable, Sequence
from itertools import product
from math import prod

from msgspec import Struct

from hookgate.analysis.powershell.syntax import Block
from hookgate.analysis.scope import Scope

_MOST_OPTIONS = 16


class Item(Struct, eq=False):
    """An object of a kind that matters, such as a `process`, a `type` or a .NET class's name."""

    kind: str
    text: str = ""


class OneOf(Struct, eq=False):
    options: list["Value"]


Value = str | list["Value"] | dict[str, "Value"] | Block | Item | OneOf | None


def one_of(values: Iterable[Value], scope: Scope) -> Value:
    distinct: dict[object, Value] = {}
    for value in values:
        for option in value.options if type(value) is OneOf else (value,):
            distinct[option if type(option) is str else id(option)] = option
    options = [*distinct.values()]
    if len(options) > _MOST_OPTIONS:
        rest = [text_of(item, scope) for item in items_of(options[_MOST_OPTIONS // 2 :], scope)]
        options[_MOST_OPTIONS // 2 :] = [scope.fold(rest, choices=True)]
    return OneOf(options) if len(options) > 1 else options[0] if options else None


def options_of(value: Value) -> list[Value]:
    return value.options if type(value) is OneOf else [value]


def variations(values: Sequence[Value]) -> Iterable[Sequence[Value]]:
    """Ways to pick one option of each value. Where there are too many, every option still turns up in one."""
    if OneOf not in map(type, values):
        return [values]
    choices = list(map(options_of, values))
    if prod(map(len, choices)) <= _MOST_OPTIONS:
        return product(*choices)
    return ([options[n % len(options)] for options in choices] for n in range(max(map(len, choices))))


def items_of(value: Value, scope: Scope) -> list[Value]:
    """All that could come out of it into a pipeline."""
    items: list[Value] = []
    pending = [value]
    while pending:
        item = pending.pop()
        inner = item.options if type(item) is OneOf else item
        if isinstance(inner, list):
            scope.collector.spend(16 * len(inner))
            pending += reversed(inner)
        elif item is not None:
            items.append(item)
    return items


def texts_of(value: Value, scope: Scope) -> list[str]:
    return [value] if type(value) is str else [text_of(item, scope) for item in items_of(value, scope)]


def text_of(value: Value, scope: Scope, between: str = " ") -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Item):
        return value.text or scope.unknown(f"${{{value.kind}}}")
    if isinstance(value, Block):
        return scope.unknown("{…}")
    if isinstance(value, dict):
        texts = [f"{key}={text_of(entry, scope)}" for key, entry in value.items()]
    else:
        texts = texts_of(value, scope)
    scope.collector.spend(sum(map(len, texts)))
    return between.join(texts)


def derived(scope: Scope, *values: Value) -> str:
    """An unknown that carries the data of `values`."""
    return scope.unknown("${value}", *(text_of(value, scope) for value in values))


def single(values: list[Value]) -> Value:
    """A statement's output as a value: PowerShell unwraps a list of one."""
    return values[0] if len(values) == 1 else values or None
