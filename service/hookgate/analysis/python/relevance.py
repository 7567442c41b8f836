"""Tell from its words alone that code has no effect, which is true of most of it and far cheaper than parsing.

To have an effect, code must name a function that has one and the module that holds it, or a way to look one up.
"""

from collections.abc import Iterable
from functools import cache
from unicodedata import normalize

from hookgate.analysis.python.registry import TRIGGERS
from hookgate.analysis.python.values import Bound, Frame, Function, OneOf, Ref, Value
from hookgate.analysis.unknowns import is_known

_WORD_BYTES = bytes(
    byte if (chr(byte).isalnum() and byte < 128) or byte == ord("_") else ord(" ") for byte in range(256)
)
_LOOKUPS = frozenset(["getattr", "vars", "__dict__", "__getattribute__", "attrgetter", "methodcaller", "getmembers"])
# A notebook keeps its imports from one call to the next, so `Path` may come with no module in sight.
_ALSO_KNOWN_AS = {"Path": "pathlib", "posix": "os", "nt": "os", "_os": "os", "_socket": "socket"}
_MAX_FOLLOWED = 200


def words_in(source: bytes) -> list[str]:
    if not source.isascii():
        source = normalize("NFKC", source.decode(errors="replace")).encode()  # Python reads wide letters as plain ones.
    return source.translate(_WORD_BYTES).decode().split()


def triggers_among(words: Iterable[str]) -> set[str]:
    """The words that could lead to an effect."""
    named = _watched().intersection(words)
    found = named & TRIGGERS[""]
    for word in named:
        if (module := _ALSO_KNOWN_AS.get(word, word)) in TRIGGERS:
            found |= named & TRIGGERS[module] | named & _LOOKUPS
    return found


@cache
def _watched() -> set[str]:
    return set().union(TRIGGERS, *TRIGGERS.values(), _ALSO_KNOWN_AS, _LOOKUPS)


def may_act(function: Function, triggers: set[str]) -> bool:
    """False only if all that it names, and all that those name, is code without a trigger or a value that is fixed."""
    pending: list[Value] = [function]
    seen: set[int] = set()
    while pending:
        value = pending.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        if len(seen) > _MAX_FOLLOWED:
            return True
        if type(value) is Function:
            if value.words is None:
                text = value.source[value.node.start_byte : value.node.end_byte]
                if not text.isascii():
                    return True
                value.words = set(words_in(text))
            if not triggers.isdisjoint(value.words):
                return True
            pending += _values_named(value.words, value.frame)
        elif type(value) is Ref:
            if value.text or value.place or "(" in value.name or "?" in value.name or value.name == "<instance>":
                return True
            if not triggers.isdisjoint(words_in(value.name.encode())):
                return True
            pending += (value.fields or {}).values()
        elif type(value) is OneOf:
            pending += value.options
        elif isinstance(value, (list, dict, Bound)) or (isinstance(value, str) and not is_known(value)):
            return True
    return False


def _values_named(names: set[str], frame: Frame | None) -> list[Value]:
    values: list[Value] = []
    while frame:
        values += map(frame.variables.get, sorted(frame.variables.keys() & names))
        frame = frame.parent
    return values
