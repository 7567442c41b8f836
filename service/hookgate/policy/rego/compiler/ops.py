"""The operations that a plan's statements are made of, in the form that suits any operands."""

from dataclasses import replace
from functools import cache, partial
from typing import get_origin

from hookgate.policy.rego import runtime, values
from hookgate.policy.rego.builtins import find_builtin
from hookgate.policy.rego.compiler.ir import Op

CALL = "{f}({all})"
CLOCK = "time.now_ns"
MEMBER = "internal.member_2"

COPY = Op("copy", "{0}", defined=False)
TRUE = Op("true", "{0}", kind=bool)
DEFINED = Op("defined", "{0} is not U", kind=bool)
UNDEFINED = Op("undefined", "{0} is U", kind=bool)
HAS_TYPE = Op("has type", "type({0}) is {1}", kind=bool)
EQUAL = Op("equal", "{0} == {1} if type({0}) is str else " + CALL, values.equal, bool, costly=True)
NOT_EQUAL = Op("neq", "{0} != {1} if type({0}) is str else not " + CALL, values.equal, bool, costly=True)

LOOKUP = Op(
    "lookup",
    "{0}.get({1}, U) if type({0}) is dict and (type({1}) is str or type({1}) is int) else " + CALL,
    values.lookup,
    defined=False,
)
LOOKUP_STORED = Op("lookup stored", CALL, runtime.lookup_stored, defined=False)
LOOKUP_TO_EXTEND = Op("lookup to extend", CALL, runtime.lookup_to_extend, stable=False, raises=True)
LENGTH = Op("length", "len({0})", kind=int)
ELEMENTS = Op("elements", "{0} if type({0}) is list else " + CALL, values.elements, list)
ENTRIES = Op("entries", "[*enumerate({0})] if type({0}) is list else " + CALL, values.entries, list)

FREEZE = Op("freeze", "{0} if type({0}) is str or type({0}) is int else " + CALL, values.freeze)
ARRAY_OF = Op("array", "[{all}]", kind=list)
SET_OF = Op("set", "{{{all}}}", kind=set)
EMPTY = {
    list: Op("new", "[]", kind=list, stable=False),
    dict: Op("new", "{{}}", kind=dict, stable=False),
    set: Op("new", "set()", kind=set, stable=False),
}
APPEND = Op("append", "{0}.append({1})", stable=False)
ADD = Op("add", "{0}.add({1})", stable=False)
INSERT = Op("insert", "{0}[{1}] = {2}", stable=False)
INSERT_ONCE = Op("insert once", CALL, runtime.insert_once, stable=False, raises=True)
ASSIGN_ONCE = Op("assign once", "{1} if {0} is U else " + CALL, runtime.assign_once, raises=True)
MERGE = Op("merge", CALL, runtime.merge, costly=True)

REPLACE_AT = Op("with", CALL, runtime.replace_at, defined=False, costly=True)
FRESH_STATE = Op("with", CALL, runtime.without_results, stable=False)


@cache
def object_of(size: int) -> Op:
    """Its operands are keys and values in turn."""
    pairs = ", ".join(f"{{{2 * number}}}: {{{2 * number + 1}}}" for number in range(size))
    return Op("object", "{{" + pairs + "}}", kind=dict)


@cache
def builtin(name: str, strict: bool) -> Op | None:
    function = find_builtin(name)
    if function is None:
        return None
    stable = name != CLOCK
    if not strict and stable:
        return Op("lenient", CALL, partial(runtime.undefined_on_error, function), None, False, stable, True, True)
    returned = function.__annotations__["return"]
    kind = returned if returned in (bool, int, str) else get_origin(returned)
    kind = kind if kind in (bool, int, str, list, dict, set) else None
    return Op(name, CALL, function, kind, defined=returned is not values.Value, stable=stable, raises=True, costly=True)


@cache
def for_kind(listing: Op, kind: type | None) -> Op:
    """ELEMENTS or ENTRIES for a collection of this type. Most sets of findings are empty, and need no call."""
    return replace(listing, template=CALL + " if {0} else ()") if kind in (set, dict) else listing
