"""Attributes, items and calls of values that come from libraries."""

from hookgate.analysis.python.operations import TESTS, as_setting, is_literal, item_of
from hookgate.analysis.python.registry import ATTRIBUTES, TAKE_OPTIONS, Interpreting, Invocation, handler_for
from hookgate.analysis.python.values import (
    Bound,
    Function,
    OneOf,
    Ref,
    Value,
    carried,
    combinations,
    one_of,
    text_of,
)
from hookgate.analysis.scope import Scope
from hookgate.analysis.unknowns import EVERYTHING

CLASS = "<class>"
INSTANCE = "<instance>"
METHOD = "<method>"
ENVIRONMENT = "os.environ"
VARIABLES = ("globals()", "locals()")

_LONGEST_NAME = 160
_SAME_AS = {
    "posix": "os",
    "nt": "os",
    "_os": "os",
    "posixpath": "os.path",
    "ntpath": "os.path",
    "__builtins__": "builtins",
    "__builtin__": "builtins",
    "_socket": "socket",
    "_io": "io",
    "urllib2": "urllib.request",
    "Path": "pathlib.Path",
    "os.environb": ENVIRONMENT,
    "sys.__stdout__": "sys.stdout",
}
# Most modules import these, so `shutil.os` and `logging.sys` reach them too.
_IMPORTED_EVERYWHERE = frozenset({"os", "_os", "sys", "subprocess", "shutil", "builtins", "__builtins__"})
_NAMESPACES = ("__dict__", "__globals__", *VARIABLES, "builtins", "sys.modules")
# What these return holds what they were given. A client that is given a key does not return it, so others do not.
_CONVERTERS = frozenset(
    [
        "base64",
        "binascii",
        "bz2",
        "codecs",
        "collections",
        "configparser",
        "copy",
        "csv",
        "email",
        "gzip",
        "html",
        "io",
        "itertools",
        "json",
        "lzma",
        "marshal",
        "pandas",
        "pickle",
        "pprint",
        "re",
        "string",
        "struct",
        "tabulate",
        "textwrap",
        "toml",
        "tomllib",
        "urllib",
        "xml",
        "yaml",
        "zlib",
        "ast",
        "ascii",
        "bytearray",
        "format",
        "frozenset",
        "hex",
        "max",
        "memoryview",
        "min",
        "repr",
    ]
)
_CONVERSIONS = frozenset({"encrypt", "decrypt", "encode", "decode", "dumps", "format", "join", "replace", "render"})
_MUTATORS = frozenset(
    [
        "append",
        "extend",
        "add",
        "put",
        "update",
        "write",
        "writelines",
        "writerow",
        "writerows",
        "attach",
        "set_content",
        "set_payload",
        "add_attachment",
        "read_file",
        "read_string",
    ]
)
_METADATA = TESTS | {"returncode", "status_code", "status", "ok", "shape", "size", "pid", "sections"}


def top_level(name: str) -> Ref:
    """The module or the built-in with this name."""
    return Ref(_SAME_AS.get(name, name))


def named(name: str, scope: Scope) -> Value:
    """The module, or the thing in one, with this dotted name."""
    first, *rest = name.split(".", 8)
    value: Value = top_level(first)
    for part in rest:
        value = attribute(value, part, scope)
    return value


def attribute(value: Value, name: str, scope: Scope) -> Value:
    if type(value) is not Ref:
        if type(value) is OneOf:
            return one_of([attribute(option, name, scope) for option in value.options], scope)
        return Bound(Ref(METHOD, name), [value]) if isinstance(value, (str, list, dict)) else Ref(f"value.{name}")
    if value.fields and name in value.fields:
        found = value.fields[name]
        return Bound(found, [value]) if type(found) is Function and value.name == INSTANCE else found
    if name == "__self__" and "." not in value.name:
        return Ref("builtins")
    if name == "__call__" or (name == "__dict__" and value.name == "builtins"):
        return value
    if name in _IMPORTED_EVERYWHERE or value.name == "builtins":
        return named(name, scope)
    full = f"{value.name if len(value.name) < _LONGEST_NAME else 'value'}.{name}"
    full = _SAME_AS.get(full, full)
    if known := ATTRIBUTES.get(full):
        return known(scope, value)
    return Ref(full, "" if name in _METADATA else value.text, value.place, value)


def look_up(value: Value, name: Value, scope: Scope) -> Value:
    """An attribute whose name the code works out, as with `getattr`."""
    if isinstance(name, str) and is_literal(name):
        return attribute(value, name, scope)
    return Ref(f"{value.name}.?" if type(value) is Ref else "value.?", carried([value], scope))


def item(container: Value, key: Value, scope: Scope) -> Value:
    if type(container) is not Ref:
        return item_of(container, key, scope)
    if container.name == ENVIRONMENT:
        return scope.variable(key if isinstance(key, str) and is_literal(key) else "*")
    if container.name.endswith("__dict__"):
        return look_up(container.owner, key, scope)
    if container.name.endswith(_NAMESPACES):
        return named(key, scope) if isinstance(key, str) and is_literal(key) else Ref("builtins.?")
    found = Ref(f"{container.name[:_LONGEST_NAME]}.item", carried([container], scope), container.place)
    return as_setting(found, key, scope)


def elements(value: Value, scope: Scope) -> list[Value]:
    """What a loop over `value` meets. One element stands for all where they are not known."""
    if isinstance(value, (list, dict)):
        return list(value)
    if type(value) is OneOf:
        return [element for option in value.options for element in elements(option, scope)]
    if type(value) is Ref and value.name == ENVIRONMENT:
        return [EVERYTHING]
    if type(value) is Ref and value.name == "dotenv.dotenv_values()":
        return [scope.unknown("${name}")]
    return [item(value, None, scope)]


def call_library(interpreter: Interpreting, callee: Ref, args: list[Value], keywords: dict[str, Value]) -> Value:
    scope = interpreter.scope
    handler = handler_for(callee.name) or _unknown_call
    values = [*args, *keywords.values()] if keywords else args
    if OneOf not in map(type, values) or handler is _unknown_call or (handler in TAKE_OPTIONS and not keywords):
        return handler(Invocation(interpreter, scope, callee, args, keywords))
    results = []
    for chosen in combinations(values):
        scope.collector.spend()
        named_args = dict(zip(keywords, chosen[len(args) :], strict=True))
        results.append(handler(Invocation(interpreter, scope, callee, [*chosen[: len(args)]], named_args)))
    return one_of(results, scope)


def _unknown_call(call: Invocation) -> Value:
    callee, method = call.callee, call.method
    if call.args or call.keywords:
        _call_back(call)
    if method == "?" and callee.name.partition(".")[0] in _IMPORTED_EVERYWHERE:
        call.scope.opaque("code", "The function that is called is not known.", callee.name)
    converts = callee.name.partition(".")[0] in _CONVERTERS or method in _CONVERSIONS
    given = [*call.args, *call.keywords.values()] if converts or method in _MUTATORS else []
    data = carried([callee, *given], call.scope) if callee.text or given else ""
    if data and method in _MUTATORS and callee.owner:
        callee.owner.text = data
    return call.result("" if method in _METADATA else data, callee.place)


def _call_back(call: Invocation) -> None:
    """Threads, pools and the like call the function that they are given, with the arguments that follow it."""
    for position, value in enumerate([*call.args, call.arg(None, "target", "function")]):
        if type(value) is not str and _may_be_callable(value):
            packed = call.arg(None, "args")
            args = packed if isinstance(packed, list) else call.args[position + 1 :]
            if args and "map" in call.method:
                args = [one_of(elements(args[0], call.scope), call.scope)]
            if args:
                call.interpreter.call(value, args, {})
            return


def _may_be_callable(value: Value) -> bool:
    if type(value) is OneOf:
        return any(map(_may_be_callable, value.options))
    return type(value) in (Function, Bound) or is_library_function(value)


def is_library_function(value: Value) -> bool:
    return type(value) is Ref and handler_for(value.name) is not None


def store_item(container: Value, key: Value, value: Value, scope: Scope) -> None:
    if isinstance(container, dict):
        name = text_of(key, scope)
        container[name] = one_of([container[name], value], scope) if name in container else value
    elif isinstance(container, list):
        if isinstance(key, int) and -len(container) <= key < len(container):
            container[key] = one_of([container[key], value], scope)
        else:
            container.append(value)
    elif type(container) is Ref and container.name == ENVIRONMENT:
        scope.collector.spend(len(scope.env))
        scope.env = {**scope.env, text_of(key, scope): text_of(value, scope)}
    elif type(container) is Ref:
        container.text = carried([container, value], scope)
