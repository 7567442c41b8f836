"""What generated code calls for the statements of a plan that take more than an expression."""

from collections.abc import Callable

from hookgate.policy.rego.budget import INDEX, PENDING, State, tick
from hookgate.policy.rego.errors import BuiltinError, ConflictError
from hookgate.policy.rego.values import NUMBERS, UNDEFINED, Object, Value, equal, freeze, lookup

RULE_CONFLICT = "complete rules must not produce multiple outputs"
FUNCTION_CONFLICT = "functions must not produce multiple outputs for same inputs"
KEY_CONFLICT = "object keys must be unique"


def assign_once(held: Value, value: Value, conflict: str) -> Value:
    if held is not UNDEFINED and not equal(held, value):
        raise ConflictError(conflict)
    return value


def insert_once(target: Object, key: Value, value: Value) -> None:
    if (held := target.setdefault(freeze(key), value)) is not value and not equal(held, value):
        raise ConflictError(KEY_CONFLICT)


def lookup_stored(document: Value, key: Value) -> Value:
    """A step of a path into `data`, where a number also finds the key that spells it."""
    found = lookup(document, key)
    if found is UNDEFINED and type(key) in NUMBERS:
        return lookup(document, repr(key))
    return found


def lookup_to_extend(parent: Object, key: Value, kind: type, owned: dict[int, Value]) -> Value:
    """The collection under `key`, which a rule such as `p[a][b]` is about to add to. `owned` lists those made here.

    Any other is the whole value that another body gave, and may be part of the input or a constant.
    """
    found = parent.get(freeze(key), UNDEFINED)
    if found is UNDEFINED:
        found = kind()
        owned[id(found)] = found
    elif id(found) not in owned or type(found) is not kind:
        raise ConflictError(KEY_CONFLICT)
    return found


def merge(preferred: Value, other: Value) -> Value:
    """Objects are merged at every depth. Of two other values, `preferred` stays."""
    if type(preferred) is not dict or type(other) is not dict:
        return preferred
    tick()
    return other | {key: merge(value, other[key]) if key in other else value for key, value in preferred.items()}


def replace_at(document: Value, path: list[str], value: Value) -> Value:
    """The document as `with` leaves it."""
    if not path:
        return value
    parent = document if type(document) is dict else {}
    return parent | {path[0]: replace_at(parent.get(path[0]), path[1:], value)}


def without_results(state: State) -> State:
    return state[:INDEX] + [PENDING] * (len(state) - INDEX)


def undefined_on_error(function: Callable[..., Value], *operands: Value) -> Value:
    try:
        return function(*operands)
    except BuiltinError:
        return UNDEFINED


def may_share(collection: Value, strings: frozenset[str]) -> bool:
    """False only if none of the strings is an element of the collection."""
    try:
        return type(collection) is dict or not strings.isdisjoint(collection)
    except TypeError:
        return True
