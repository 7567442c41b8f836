"""Rego's values as Python's own, so that JSON input needs no conversion.

An array is a list, an object a dict, a set a set. A set's members and an object's keys are stored as `freeze` makes
them, because Python cannot hash a list and takes `True` for `1`. A value is never changed once it is built.
"""

from collections.abc import Iterable
from enum import Enum
from typing import Any, Final

from hookgate.policy.rego.budget import tick
from hookgate.policy.rego.errors import EvaluationError
from hookgate.policy.rego.numbers import Numeral

Value = Any
Array = list[Value]
Object = dict[Any, Value]
Set = set[Any]


class Undefined(Enum):
    UNDEFINED = "undefined"


UNDEFINED: Final = Undefined.UNDEFINED

TYPE_NAMES: Final = {
    type(None): "null",
    bool: "boolean",
    int: "number",
    float: "number",
    Numeral: "number",
    str: "string",
    list: "array",
    dict: "object",
    set: "set",
}
NUMBERS: Final = frozenset({int, float, Numeral})
_OWN_KEYS: Final = NUMBERS | {str, type(None)}
_ONLY_STRINGS: Final = frozenset({str})


class Frozen:
    """A boolean or a collection in its role as a set's member or an object's key."""

    __slots__ = ("_hash", "rank", "value")

    def __init__(self, value: Value) -> None:
        self.value = value
        self.rank = rank(value)
        self._hash = hash(self.rank)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return type(other) is Frozen and self.rank == other.rank

    def __reduce__(self) -> tuple[type, tuple[Value]]:
        # A string's hash differs from one process to the next.
        return Frozen, (self.value,)


def freeze(value: Value) -> Any:
    return value if type(value) in _OWN_KEYS else Frozen(value)


def thaw(key: Any) -> Value:
    return key.value if type(key) is Frozen else key


def make_set(values: Iterable[Value]) -> Set:
    return set(map(freeze, values))


def type_name(value: Value) -> str:
    try:
        return TYPE_NAMES[type(value)]
    except KeyError:
        raise EvaluationError(f"the input or data holds a Python {type(value).__name__}, which is not JSON") from None


def rank(value: Value) -> tuple[Any, ...]:
    """A key that hashes, equals and sorts as Rego says: null, booleans, numbers, strings, arrays, objects, sets."""
    kind = type(value)
    if kind is str:
        return 3, value
    if kind in NUMBERS:
        return 2, value
    if kind is bool:
        return 1, value
    if kind is Frozen:
        return value.rank  # type: ignore[no-any-return]
    tick()
    if kind is list:
        return 4, *map(rank, value)
    if kind is dict:
        return 5, *sorted(zip(map(rank, value), map(rank, value.values()), strict=True))
    if kind is set:
        return 6, *sorted(map(rank, value))
    type_name(value)
    return (0,)


def equal(left: Value, right: Value) -> bool:
    if left is right:
        return True
    if not isinstance(left, (list, dict)):
        return left == right and (type(left) is bool) == (type(right) is bool)
    if type(right) is not type(left) or len(left) != len(right):
        return False
    tick()
    if isinstance(left, list):
        return all(map(equal, left, right))
    return all(key in right and equal(value, right[key]) for key, value in left.items())


def all_strings(values: Iterable[Value]) -> bool:
    return _ONLY_STRINGS.issuperset(map(type, values))


def in_order(values: Array | Set | Object) -> Array:
    """The elements of an array, or the stored keys of a set or object, sorted."""
    if len(values) < 2:
        return list(values)
    kinds = set(map(type, values))
    return sorted(values) if kinds == _ONLY_STRINGS or kinds <= NUMBERS else sorted(values, key=rank)


def elements(collection: Value) -> Array:
    """The values of a collection in the order that Rego visits them. A scalar has none."""
    kind = type(collection)
    if kind is list:
        return collection  # type: ignore[no-any-return]
    if kind is set:
        return [key.value if type(key) is Frozen else key for key in in_order(collection)]
    if kind is dict:
        return [collection[key] for key in in_order(collection)]
    if collection is not UNDEFINED:
        type_name(collection)
    return []


def entries(collection: Value) -> list[tuple[Value, Value]]:
    """Like `elements`, each with its index or key. A set's member is its own key."""
    if type(collection) is list:
        return list(enumerate(collection))
    if type(collection) is dict:
        return [(key.value if type(key) is Frozen else key, collection[key]) for key in in_order(collection)]
    return [(member, member) for member in elements(collection)]


def lookup(collection: Value, key: Value) -> Value:
    """`collection[key]`, or UNDEFINED."""
    kind = type(collection)
    if kind is dict:
        return collection.get(freeze(key), UNDEFINED)
    if kind is list:
        return collection[key] if type(key) is int and 0 <= key < len(collection) else UNDEFINED
    if kind is set:
        return key if freeze(key) in collection else UNDEFINED
    if collection is not UNDEFINED:
        type_name(collection)
    return UNDEFINED
