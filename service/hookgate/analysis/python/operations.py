"""Operators, subscripts and methods of Python's own types, worked out where the operands are known."""

import operator
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from hookgate.analysis.picks import picked
from hookgate.analysis.python.searches import ANY_NAME, is_everything, narrowed
from hookgate.analysis.python.values import Ref, Value, carried, derived, folded, one_of, text_of
from hookgate.analysis.scope import Scope
from hookgate.analysis.unknowns import EVERYTHING, SELECTION, is_known

PATH = "pathlib.Path()"
MAX_TEXT = 2**18
MAX_ITEMS = 4096
DOLLAR_FIELD = re.compile(r"\$\{?(\w{1,200})\}?")

TESTS = frozenset(
    [
        "startswith",
        "endswith",
        "count",
        "find",
        "rfind",
        "index",
        "keys",
        "isdigit",
        "isalpha",
        "isupper",
        "islower",
        "hexdigest",
        "digest",
        "exists",
    ]
)
"""Methods whose results tell next to nothing of the data."""

_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "^": operator.xor,
    "|": operator.or_,
    "&": operator.and_,
}
# A few characters from either end are how people check which key is set.
_GLIMPSES = [*([None, end] for end in range(9)), *([-start, None] for start in range(1, 5))]
_SAME_TEXT = frozenset({"encode", "decode", "read", "getvalue", "__str__"})
_TEXT_METHODS = frozenset(
    [
        "strip",
        "lstrip",
        "rstrip",
        "lower",
        "upper",
        "swapcase",
        "title",
        "replace",
        "removeprefix",
        "removesuffix",
        "split",
        "rsplit",
        "splitlines",
        "partition",
        "rpartition",
    ]
)
_VIEWS: dict[str, Callable[[dict[str, Value]], Value]] = {
    "keys": list,
    "values": lambda entries: list(entries.values()),
    "items": lambda entries: [[key, value] for key, value in entries.items()],
    "copy": dict,
}
_PERCENT_FIELD = re.compile(r"%(?:\((\w{1,80})\))?[-#0 +.\d]{0,9}([a-zA-Z%])")
_BRACE_FIELD = re.compile(r"\{\{|\}\}|\{(\w{0,80})[^{}]{0,80}\}")


def is_literal(text: str) -> bool:
    return text.isascii() or (is_known(text) and EVERYTHING not in text and SELECTION not in text)


def joined(parts: list[str], scope: Scope, separator: str = "") -> str:
    size = sum(map(len, parts)) + len(separator) * len(parts)
    scope.collector.spend(min(size, MAX_TEXT) // 4)
    return separator.join(parts) if size <= MAX_TEXT else scope.fold([separator, *parts])


def join_paths(parts: list[str], scope: Scope) -> str:
    last_root = max((n for n, part in enumerate(parts) if part.startswith("/") or part[1:2] == ":"), default=0)
    first, *rest = parts[last_root:] or ["."]
    return joined([first.rstrip("/"), *rest], scope, "/") if rest and first else "/".join(rest) or first


def binary(scope: Scope, symbol: str, left: Value, right: Value) -> Value:
    if symbol == "+" and str in (type(left), type(right)) and list not in (type(left), type(right)):
        return joined([text_of(left, scope), text_of(right, scope)], scope)
    if isinstance(left, int) and isinstance(right, int):
        return _ARITHMETIC[symbol](left, right) % 2**64 if symbol in _ARITHMETIC else Ref("number")
    if symbol == "/" and not isinstance(left, int) and (isinstance(right, str) or PATH in map(_name, (left, right))):
        return Ref(PATH, join_paths([text_of(left, scope), text_of(right, scope)], scope))
    if symbol == "+" and (isinstance(left, list) or isinstance(right, list)):
        items = [item for side in (left, right) for item in (side if isinstance(side, list) else [side])]
        scope.collector.spend(len(items))
        return items if len(items) <= MAX_ITEMS else [*items[: MAX_ITEMS // 2], folded(items, scope)]
    if symbol == "%" and isinstance(left, str):
        return _percent(left, right, scope)
    if symbol == "*" and isinstance(left, str) and isinstance(right, int):
        return (left and left * right) if len(left) * right <= MAX_ITEMS else scope.fold([left])
    if symbol == "|" and isinstance(left, dict) and isinstance(right, dict):
        return left | right
    return Ref("value", carried([left, right], scope))


def item_of(container: Value, key: Value, scope: Scope) -> Value:
    if isinstance(container, dict):
        if isinstance(key, (str, int)) and str(key) in container:
            return container[str(key)]
        absent = isinstance(key, str) and is_literal(key)
        candidates = [value for name, value in container.items() if not (absent and is_literal(name))]
        scope.collector.spend(len(container))
        return as_setting(one_of(candidates, scope), key, scope) if candidates else Ref("item")
    if isinstance(container, list) and container:
        in_range = isinstance(key, int) and -len(container) <= key < len(container)
        return container[key] if in_range and isinstance(key, int) else one_of(container, scope)
    if isinstance(container, str) and isinstance(key, int) and is_literal(container):
        return container[key : key + 1 or None]
    return as_setting(Ref("item", carried([container], scope)), key, scope)


def as_setting(value: Value, key: Value, scope: Scope) -> Value:
    """What is found under a name in capitals is one setting of the file that it came from, not all of them."""
    if not (isinstance(key, str) and key.isupper() and key.isidentifier() and is_known(key)):
        return value
    data = carried([value], scope)
    narrow = picked(data, [f"{key}="], scope)
    return value if narrow == data else narrow


def slice_of(container: Value, bounds: list[Any], scope: Scope) -> Value:
    sliceable = isinstance(container, list) or (isinstance(container, str) and is_literal(container))
    if sliceable and isinstance(container, list | str) and all(isinstance(bound, int | None) for bound in bounds):
        scope.collector.spend(len(container) // 4)
        if isinstance(container, list) and len(container) == 1 and is_everything(container[0]):
            return narrowed(container[0], ANY_NAME) if any(bounds[:2]) else container
        with suppress(ValueError, TypeError):
            return container[slice(*bounds)]
    if isinstance(container, list):
        return container
    return derived([] if bounds in _GLIMPSES else [container], scope)


def text_method(text: str, method: str, args: list[Value], keywords: dict[str, Value], scope: Scope) -> Value:
    if method in _SAME_TEXT or (method.endswith("strip") and not args):
        return text.strip() if method.endswith("strip") else text
    if method == "join" and args and isinstance(args[0], list):
        return joined([text_of(item, scope) for item in args[0]], scope, text)
    if method in ("format", "format_map"):
        named = args[0] if method == "format_map" and args and isinstance(args[0], dict) else keywords
        return _format(text, args, named, scope)
    plain: list[Any] = [arg for arg in args if isinstance(arg, (str, int))]
    growth = len(plain[1]) if method == "replace" and len(plain) > 1 and isinstance(plain[1], str) else 1
    splits_words = method == "split" and not args and len(text) > 1
    if (
        method in _TEXT_METHODS
        and len(plain) == len(args)
        and (is_literal(text) or splits_words or method == "replace")
    ):
        scope.collector.spend(len(text) // 4)
        if growth > 1 and len(text) + growth * text.count(str(plain[0])) > MAX_TEXT:
            return scope.fold([text, plain[1]])
        with suppress(TypeError, ValueError, OverflowError):
            result = getattr(text, method)(*plain)
            return result if isinstance(result, str) else list(result)
    return Ref("test") if method in TESTS else derived([text, *args], scope)


def list_method(items: list[Value], method: str, args: list[Value], scope: Scope) -> Value:
    if method in ("append", "add", "extend", "update", "insert") and args:
        added = args[-1] if method in ("extend", "update") and isinstance(args[-1], list) else [args[-1]]
        at = args[0] if method == "insert" and isinstance(args[0], int) and abs(args[0]) < len(items) else len(items)
        items[at:at] = added if len(items) <= MAX_ITEMS else [folded([items.pop(), *added], scope)]
    elif method == "reverse":
        items.reverse()
    return one_of(items, scope) if method == "pop" else items if method == "copy" else None


def dict_method(
    entries: dict[str, Value], method: str, args: list[Value], keywords: dict[str, Value], scope: Scope
) -> Value:
    scope.collector.spend(len(entries))
    if method in ("get", "pop", "setdefault") and args:
        return one_of([item_of(entries, args[0], scope), *args[1:]], scope)
    if method == "update":
        entries.update(as_entries(args[0], scope) if args else {}, **keywords)
    view = _VIEWS.get(method)
    return view(entries) if view else None


def as_entries(value: Value, scope: Scope) -> dict[str, Value]:
    return value if isinstance(value, dict) else {scope.unknown("${key}"): value}


def _name(value: Value) -> str:
    return value.name if type(value) is Ref else ""


def _percent(template: str, values: Value, scope: Scope) -> str:
    following = iter(values if isinstance(values, list) else [values])

    def fill(field: re.Match[str]) -> str:
        if field[2] == "%":
            return "%"
        value = item_of(values, field[1], scope) if field[1] else next(following, values)
        return chr(value) if field[2] == "c" and isinstance(value, int) and 0 < value < 128 else text_of(value, scope)

    return fill_fields(_PERCENT_FIELD, template, fill, scope)


def _format(template: str, args: list[Value], named: dict[str, Value], scope: Scope) -> str:
    following: Iterator[Value] = iter(args)

    def fill(field: re.Match[str]) -> str:
        key = field[1]
        if key is None:
            return field[0][0]
        if key.isdecimal():
            return text_of(item_of(args, int(key), scope), scope)
        return text_of(item_of(named, key, scope) if key else next(following, args), scope)

    return fill_fields(_BRACE_FIELD, template, fill, scope)


def fill_fields(fields: re.Pattern[str], template: str, fill: Callable[[re.Match[str]], str], scope: Scope) -> str:
    parts, done = [], 0
    for field in fields.finditer(template):
        scope.collector.spend()
        parts += [template[done : field.start()], fill(field)]
        done = field.end()
    return joined([*parts, template[done:]], scope)
