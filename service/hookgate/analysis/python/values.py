"""What is known of a Python value without running the code. Text and bytes are both `str`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from math import prod
from typing import TypeAlias, final

from msgspec import Struct
from tree_sitter import Node

from hookgate.analysis.scope import Scope

MAX_ALTERNATIVES = 64
_FEW_ALTERNATIVES = 8


@final
class Ref(Struct, eq=False):
    """Anything from outside the code, named by how it was reached: `os.path`, `boto3.client().delete_bucket`."""

    name: str
    text: str = ""
    """What it stands for or was made from: a path object's path, an open file's content, a socket's reply."""
    place: str = ""
    """Where what is written to it goes: a path, an address or a service."""
    owner: "Ref | None" = None
    """The object that it is an attribute of."""
    fields: "dict[str, Value] | None" = None


class Frame(Struct, eq=False):
    parent: "Frame | None" = None
    variables: "dict[str, Value]" = {}
    outer_names: set[str] = set()
    """The names declared `global` or `nonlocal`."""
    returned: "list[Value]" = []


@final
class Function(Struct, eq=False):
    node: Node
    source: bytes
    frame: Frame
    called: bool = False
    running: bool = False
    has_acted: bool = False
    words: set[str] | None = None
    """Those of its code, once they have been asked for."""


@final
class Bound(Struct, eq=False):
    """Something callable with its first arguments given: a method, or the result of `functools.partial`."""

    callee: "Value"
    args: "list[Value]"
    keywords: "dict[str, Value]" = {}


@final
class OneOf(Struct, eq=False):
    """A value that depends on which way the code goes."""

    options: "list[Value]"


Value: TypeAlias = "str | int | list[Value] | dict[str, Value] | Ref | Function | Bound | OneOf | None"


def options_of(value: Value) -> list[Value]:
    return value.options if type(value) is OneOf else [value]


def one_of(values: Iterable[Value], scope: Scope) -> Value:
    distinct: dict[object, Value] = {}
    for value in values:
        if type(value) is OneOf:
            for option in value.options:
                distinct[option if type(option) is str else id(option)] = option
        else:
            distinct[value if type(value) is str else id(value)] = value
    options = [*distinct.values()]
    if len(options) > _FEW_ALTERNATIVES:
        options = _unlike(options, scope)
    if len(options) > MAX_ALTERNATIVES:
        half = MAX_ALTERNATIVES // 2
        options[half:-half] = [folded(options[half:-half], scope)]
    return OneOf(options) if len(options) > 1 else options[0] if options else None


def _unlike(options: list[Value], scope: Scope) -> list[Value]:
    """Each turn of a loop makes new unknowns that tell no more than the last turn's. One of each kind is enough."""
    shape = scope.collector.unknowns.shape
    kinds: dict[object, Value] = {}
    for option in options:
        if type(option) is str:
            kinds.setdefault(shape(option), option)
        elif type(option) is Ref and not (option.fields or option.owner or option.place):
            kinds.setdefault((option.name, shape(option.text)), option)
        else:
            kinds[id(option)] = option
    return list(kinds.values())


def combinations(values: Sequence[Value]) -> Iterator[Sequence[Value]]:
    """Ways to pick one option of each value. Where there are too many, every option still turns up in one."""
    choices = [value.options if type(value) is OneOf else [value] for value in values]
    if prod(map(len, choices)) <= MAX_ALTERNATIVES:
        return product(*choices)
    return ([options[n % len(options)] for options in choices] for n in range(max(map(len, choices))))


def text_of(value: Value, scope: Scope) -> str:
    """The value as `str` would give it, near enough to follow its data."""
    if isinstance(value, str):
        return value
    if type(value) is Ref:
        return value.text or scope.unknown(f"${{{value.name.rpartition('.')[2]}}}")
    if value is None or isinstance(value, int):
        return str(value)
    if isinstance(value, (list, dict)):
        return " ".join(_texts([value], scope))
    return derived([value], scope)


def carried(values: Iterable[Value], scope: Scope) -> str:
    """An unknown that holds the data of `values`, or nothing if none of it came from a file, host or the like."""
    unknowns = scope.collector.unknowns
    sources = unknowns.sources(_texts(values, scope))
    return unknowns.add("${value}", sources) if sources else ""


def written_out(values: Iterable[Value], scope: Scope) -> str:
    """Every text in `values`, known or not, each on its own line."""
    return "\n".join(_texts(values, scope))


def derived(values: Iterable[Value], scope: Scope) -> str:
    """Unknown text that was made from `values`."""
    return scope.unknown("${value}", *_texts(values, scope))


def folded(values: Iterable[Value], scope: Scope) -> str:
    """One unknown in place of too many values. A list among them is taken for a command's words."""
    return scope.fold([text for value in values if (text := " ".join(_texts([value], scope)))], choices=True)


def _texts(values: Iterable[Value], scope: Scope) -> list[str]:
    texts, pending, seen = [], [*values][::-1], set()
    while pending:
        value = pending.pop()
        if type(value) is str:
            texts.append(value)
        elif type(value) is Ref:
            texts.append(value.text)
        elif isinstance(value, (list, dict, OneOf)) and id(value) not in seen:
            seen.add(id(value))
            parts = _parts(value)
            scope.collector.spend(4 * len(parts))
            pending += parts[::-1]
    return texts


def _parts(value: list[Value] | dict[str, Value] | OneOf) -> list[Value]:
    if isinstance(value, dict):
        return [part for entry in value.items() for part in entry]
    return value if isinstance(value, list) else value.options
