"""Faster forms of an operation, for what is known of its operands.

Each covers the usual types inline and leaves the rest, errors included, to the general form.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from itertools import compress, groupby
from operator import itemgetter
from typing import NamedTuple

from hookgate.policy.rego.compiler import ops
from hookgate.policy.rego.compiler.ir import Const, Op, Operand, Operands, Var
from hookgate.policy.rego.errors import EvaluationError
from hookgate.policy.rego.values import NUMBERS, Value, all_strings, elements, lookup, make_set

Choice = tuple[Op, Operands]

FIELD = Op("lookup", "{0}.get({1}, U) if type({0}) is dict else " + ops.CALL, lookup, defined=False)
ITEM = Op("lookup", "{0}[{1}] if type({0}) is list and len({0}) > {1} else " + ops.CALL, lookup, defined=False)
MEMBER = Op("lookup", "({1} if {1} in {0} else U) if type({1}) is str else " + ops.CALL, lookup, defined=False)
AMONG = Op("among", "type({0}) is str and {0} in {1}", kind=bool)
SAME = Op("equal", "{0} == {1}", kind=bool)
_COMPARISONS = {
    "equal": (
        SAME,
        Op("equal", "{0} is {1}", kind=bool),
        Op("equal", "{0} == {1} and type({0}) is not bool", kind=bool),
    ),
    "neq": (
        Op("neq", "{0} != {1}", kind=bool),
        Op("neq", "{0} is not {1}", kind=bool),
        Op("neq", "{0} != {1} or type({0}) is bool", kind=bool),
    ),
}


class Inline(NamedTuple):
    template: str
    accepts: tuple[tuple[type, ...], ...]
    """For each of the builtin's operands, the types that the template is right for. None listed means any."""
    condition: str = ""
    costly: bool = False


_SHORT = 2**16
_STRING, _INTEGER = (str,), (int,)
_SMALL = "-2**62 < {0} < 2**62 and -2**62 < {1} < 2**62"
_INLINE = {
    "startswith": Inline("{0}.startswith({1})", (_STRING, _STRING)),
    "endswith": Inline("{0}.endswith({1})", (_STRING, _STRING)),
    "contains": Inline("{1} in {0}", (_STRING, _STRING), costly=True),
    "trim_prefix": Inline("{0}.removeprefix({1})", (_STRING, _STRING), costly=True),
    "trim_suffix": Inline("{0}.removesuffix({1})", (_STRING, _STRING), costly=True),
    "lower": Inline("{0}.lower()", (_STRING,), "{0}.isascii()", costly=True),
    "upper": Inline("{0}.upper()", (_STRING,), "{0}.isascii()", costly=True),
    "split": Inline("{0}.split({1})", (_STRING, _STRING), "{1} and len({0}) < 2**16", costly=True),
    "count": Inline("len({0})", ((list, str, set, dict),)),
    "plus": Inline("{0} + {1}", (_INTEGER, _INTEGER), _SMALL),
    "minus": Inline("{0} - {1}", (_INTEGER, _INTEGER), _SMALL),
    "lt": Inline("{0} < {1}", (_INTEGER, _INTEGER)),
    "lte": Inline("{0} <= {1}", (_INTEGER, _INTEGER)),
    "gt": Inline("{0} > {1}", (_INTEGER, _INTEGER)),
    "gte": Inline("{0} >= {1}", (_INTEGER, _INTEGER)),
    "and": Inline("{0} & {1}", ((set,), (set,)), costly=True),
    "or": Inline("{0} | {1}", ((set,), (set,)), costly=True),
    "is_string": Inline("type({0}) is str", ((),)),
    "is_boolean": Inline("type({0}) is bool", ((),)),
    "is_array": Inline("type({0}) is list", ((),)),
    "is_object": Inline("type({0}) is dict", ((),)),
    "object.get": Inline("{0}.get({1}, {2})", ((dict,), _STRING, ())),
    "internal.member_2": Inline("{0} in {1}", (_STRING, (list, set)), costly=True),
}
_IN_SET = Inline("{0} in {1}", ((str, int), (set,)))
_AFFIX_METHODS = {"strings.any_prefix_match": "startswith", "strings.any_suffix_match": "endswith"}
_NEVER_RAISE = {"lt", "lte", "gt", "gte", "internal.member_2"}


def choose(op: Op, args: Operands) -> Choice:
    chooser = _CHOOSERS.get(op.name)
    choice = chooser(op, args) if chooser else None
    if choice is None and op.name in _INLINE:
        return _inlined(op, _INLINE[op.name], args), args
    return choice or (op, args)


def _inlined(op: Op, inline: Inline, args: Operands) -> Op:
    return _guarded(op, inline, tuple(arg.kind for arg in args[: len(inline.accepts)]))


@cache
def _guarded(op: Op, inline: Inline, kinds: tuple[type | None, ...]) -> Op:
    """The template behind a check of each type that is not known already."""
    checks = [
        "(" + " or ".join(f"type({{{number}}}) is {kind.__name__}" for kind in accepted) + ")"
        for number, accepted in enumerate(inline.accepts)
        if accepted and kinds[number] not in accepted
    ] + [inline.condition] * bool(inline.condition)
    operands = ", ".join(f"{{{number}}}" for number in range(len(kinds)))
    template = inline.template + (f" if {' and '.join(checks)} else {{f}}({operands})" if checks else "")
    raises = bool(checks) and op.name not in _NEVER_RAISE
    return replace(op, template=template, raises=raises, costly=inline.costly, defined=True)


def constant_strings(operand: Operand) -> frozenset[str] | None:
    """The elements of a constant collection, if all are strings."""
    if isinstance(operand, Const) and operand.kind in (list, set, dict):
        items = operand.value.values() if operand.kind is dict else operand.value
        return frozenset(items) if all_strings(items) else None
    return None


def _lookup(op: Op, args: Operands) -> Choice | None:
    source, key = args
    if op is ops.LOOKUP and source.kind is set:
        return MEMBER, args
    if key.kind is str:
        return FIELD, args
    if op is ops.LOOKUP and isinstance(key, Const) and key.kind is int and key.value >= 0:
        return ITEM, args
    return None


def _freeze(op: Op, args: Operands) -> Choice | None:
    return (ops.COPY, args) if args[0].kind in (str, int) else None


def _is_empty(operand: Operand) -> bool:
    return isinstance(operand, Const) and not operand.value


def _compare(op: Op, args: Operands) -> Choice:
    """Python's `==` is Rego's, except that it takes a boolean for a number, however deep in a collection."""
    left, right = args[::-1] if isinstance(args[0], Const) else args
    plain, identity, numeric = _COMPARISONS[op.name]
    if isinstance(right, Const) and right.kind in (bool, type(None)):
        if left.kind is bool and right.value is (op.name == "equal"):
            return ops.COPY, (left,)
        return identity, (left, right)
    only_strings = constant_strings(right) is not None and (right.kind is not dict or _is_empty(right))
    if str in (left.kind, right.kind) or only_strings or (left.kind is int and right.kind in NUMBERS):
        return plain, (left, right)
    if right.kind in NUMBERS:
        return numeric, (left, right)
    return ops.EQUAL if op.name == "equal" else ops.NOT_EQUAL, args


def _member(op: Op, args: Operands) -> Choice | None:
    value, collection = args
    if (strings := constant_strings(collection)) is not None:
        return AMONG, (value, Const(strings))
    if isinstance(collection, Const) and collection.kind in (list, dict):
        return choose(op, (value, Const(make_set(elements(collection.value)))))
    # Only a set keeps a boolean apart from a number.
    return (_inlined(op, _IN_SET, args), args) if collection.kind is set else None


def _concat(op: Op, args: Operands) -> Choice | None:
    separator, parts = args[0], args[1].parts
    if not parts or not isinstance(separator, Const) or not all(map(_may_be_short, (separator, *parts))):
        return None
    given = (separator, *parts)
    return _joining(op, tuple(isinstance(part, Var) for part in parts), bool(separator.value)), given


def _may_be_short(operand: Operand) -> bool:
    return isinstance(operand, Var) or (operand.kind is str and len(operand.value) < _SHORT)


@cache
def _joining(op: Op, variable: tuple[bool, ...], separated: bool) -> Op:
    parts = [f"{{{number}}}" for number in range(1, len(variable) + 1)]
    checks = [f"type({part}) is str and len({part}) < {_SHORT}" for part in compress(parts, variable)]
    joined = (" + {0} + " if separated else " + ").join(parts)
    return replace(
        op, name="joined", template=f"{joined} if {' and '.join(checks)} else {{f}}({{0}}, [{', '.join(parts)}])"
    )


def _any_affix(op: Op, args: Operands) -> Choice | None:
    affixes = constant_strings(args[1])
    if affixes is None or args[1].kind is dict:
        return None
    method = _AFFIX_METHODS[op.name]
    texts, shortest = args[0].parts or args[:1], min(map(len, affixes), default=0)
    edge = slice(shortest) if method == "startswith" or not shortest else slice(-shortest, None)
    edge_of = itemgetter(edge)
    by_edge = {key: tuple(group) for key, group in groupby(sorted(affixes, key=edge_of), edge_of)}
    costly = (args[0].kind is list and not args[0].parts) or any(len(group) > 100 for group in by_edge.values())
    return _by_edge(op, method, len(texts), bool(args[0].parts), costly), (
        Const(sorted(affixes)),
        Const(by_edge),
        Const(edge),
        *texts,
    )


@cache
def _by_edge(op: Op, method: str, count: int, is_array: bool, costly: bool) -> Op:
    """Only the affixes that start or end as the text does are tried. The texts are its last operands."""
    texts = [f"{{{3 + number}}}" for number in range(count)]
    tests = " or ".join(f"{text}.{method}({{1}}.get({text}[{{2}}], ()))" for text in texts)
    checks = " and ".join(f"type({text}) is str" for text in texts)
    given = f"[{', '.join(texts)}]" if is_array else texts[0]
    return replace(op, template=f"({tests}) if {checks} else {{f}}({given}, {{0}})", costly=costly)


def affixed(op: Op, args: Operands) -> tuple[str, Operands, Iterable[str]] | None:
    """The kind of test, the texts and the affixes, if this is a test of whether a text has a constant affix."""
    if op.name in _AFFIX_METHODS and op.template != ops.CALL:
        return _AFFIX_METHODS[op.name], args[3:], constant_strings(args[0]) or ()
    if op.name in ("startswith", "endswith", "contains") and isinstance(args[1], Const) and args[1].kind is str:
        return op.name, args[:1], [args[1].value]
    return None


def search_pattern(name: str, operands: list[Value]) -> str | None:
    """The regular expression of a `regex.match` or `glob.match`, from its operands before the text, if it is valid."""
    from hookgate.policy.rego.builtins import globs

    try:
        pattern: str = operands[0]
        ops.builtin(name, True).apply([*operands, ""])  # type: ignore[union-attr]
        return pattern if name == "regex.match" else globs.to_regex(*operands)
    except EvaluationError:
        return None


def searcher(pattern: str) -> Const:
    from hookgate.policy.rego.builtins.regexes import matcher

    return Const(matcher(pattern).finds)


def searched(op: Op, args: Operands) -> tuple[Operand, str] | None:
    """The text and the pattern, if this is a search that `_search` has prepared."""
    if op.name in ("regex.match", "glob.match") and op.template != ops.CALL and isinstance(args[-1], Const):
        return args[-2], args[-1].value.__self__.pattern
    return None


def _search(op: Op, args: Operands) -> Choice | None:
    given = [arg.value for arg in args[:-1] if isinstance(arg, Const)]
    pattern = search_pattern(op.name, given) if len(given) == len(args) - 1 else None
    if pattern is None:
        return None
    inline = Inline(f"{{{len(args)}}}({{{len(given)}}})", (*[()] * len(given), _STRING), costly=True)
    return _inlined(op, inline, args), (*args, searcher(pattern))


_CHOOSERS: dict[str, Callable[[Op, Operands], Choice | None]] = {
    "lookup": _lookup,
    "lookup stored": _lookup,
    "freeze": _freeze,
    "concat": _concat,
    "equal": _compare,
    "neq": _compare,
    "internal.member_2": _member,
    "strings.any_prefix_match": _any_affix,
    "strings.any_suffix_match": _any_affix,
    "regex.match": _search,
    "glob.match": _search,
}
