"""What every host's wire format shares: reading an event safely."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct

from hookgate.model.call import Call, CheckResult, OfflineDenial, Phase
from hookgate.model.errors import BadEvent, TooDeep, TooLarge
from hookgate.model.facts import Facts
from hookgate.model.limits import MAX_NESTING

Event = TypeVar("Event")

NO_OPINION = b"{}"
MAX_CHANGED_FILES = 1000

_TOO_DEEP = f"The event nests JSON deeper than the limit of {MAX_NESTING} levels. Flatten the call's arguments."
# Escaped backslashes and whole pairs are matched too, so that what the group catches stands alone.
_LONE_SURROGATE = re.compile(rb"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})", re.I)
_REPLACEMENT = "\ufffd".encode()
# The arguments that carry a file's text, in lower case without `_`.
_FILE_TEXT = frozenset(
    {"content", "contents", "codecontent", "filetext", "newsource", "replacementcontent", "targetcontent"}
    | {"oldstring", "newstring", "oldstr", "newstr"}
)
_ONE_KIND_OF_BRACKET = bytes.maketrans(b"{}", b"[]")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))


class ShimReport(Struct, frozen=True):
    """What the shim adds to an event, under the key `hookgate`."""

    cwd: str = ""
    home: str = ""
    scripts: dict[str, str] = {}
    links: dict[str, str] = {}
    looks: bool = False
    facts: Facts | None = None
    too_much: str = ""
    """From an earlier shim: the limit that cut its search for scripts short."""
    changed: list[str] = []
    check_results: list[CheckResult] = []
    offline_denials: list[OfflineDenial] = []

    def add_to(self, call: Call) -> Call:
        if self.too_much:
            raise too_much(self.too_much)
        call.cwd = call.cwd or self.cwd
        call.home = self.home or call.home
        call.scripts = self.scripts
        call.links = self.links
        call.looks = self.looks
        call.facts = self.facts
        call.changed = self.changed
        call.check_results = self.check_results
        call.offline_denials = self.offline_denials
        return call


def shim_report(value: Any) -> ShimReport:
    try:
        return msgspec.convert(_without_nulls(value), ShimReport)
    except msgspec.ValidationError as error:
        raise BadEvent(f"The event's `hookgate` has a missing field or a wrong type: {error}.") from None


class EventReader(Generic[Event]):
    """Turns a request body into a call, or into a refusal that names what is wrong with it."""

    def __init__(self, shape: type[Event], to_call: Callable[[Event, Phase], Call]) -> None:
        self._shape = shape
        self._decode_strictly = msgspec.json.Decoder(shape).decode
        self._to_call = to_call

    def read(self, body: bytes, phase: Phase) -> Call:
        mended = False
        try:
            if not body.isascii():
                body.decode()  # not kept: as text, a large body can take four times the room
            text = body.removeprefix(BOM_UTF8)
            try:
                event = self._decode(text)
            except msgspec.DecodeError:
                # Hosts that cut a long output in the middle of an emoji send half of its surrogate pair.
                event = self._decode(_LONE_SURROGATE.sub(lambda found: _REPLACEMENT if found[1] else found[0], text))
                mended = True
        except UnicodeDecodeError as error:
            raise BadEvent(f"The event is not valid UTF-8 (at byte {error.start}).") from None
        except RecursionError:
            raise TooDeep(_TOO_DEEP) from None
        except msgspec.ValidationError as error:
            raise BadEvent(f"The event has a missing field or a wrong type: {error}.") from None
        except msgspec.DecodeError as error:
            raise BadEvent(_why_not_json(body, error)) from None

        call = self._to_call(event, phase)
        if not call.tool:
            raise BadEvent("The event names no tool.")
        if len(call.changed) > MAX_CHANGED_FILES:
            raise TooLarge(f"The event lists more than {MAX_CHANGED_FILES} changed files.")
        # After the fact only the arguments are kept, so a deeply nested result must not cost the record.
        if _nests_too_deep(body) and (call.phase == "pre" or _nests_too_deep(msgspec.json.encode(call.args))):
            raise TooDeep(_TOO_DEEP)
        if (mended or b"\\u0000" in text) and call.phase == "pre":
            _refuse_ambiguous_text(call, mended)
        return call

    def _decode(self, text: bytes) -> Event:
        try:
            return self._decode_strictly(text)
        except msgspec.ValidationError:
            return msgspec.convert(_without_nulls(msgspec.json.decode(text)), self._shape)


def _without_nulls(event: Any) -> Any:
    """Many encoders write an absent field as null. A null inside the tool's arguments is the tool's own, and stays."""
    if not isinstance(event, dict) or None not in event.values():
        return event
    return {key: value for key, value in event.items() if value is not None}


def too_much(limit: str) -> TooLarge:
    return TooLarge(f"The call {limit[:100]}, so not all that it runs can be read. Split it into smaller calls.")


def _why_not_json(body: bytes, error: msgspec.DecodeError) -> str:
    if not body.strip():
        return "The event is empty: a JSON object was expected."
    if "truncated" in str(error):
        return "The event is cut off: its JSON ends too early."
    return f"The event is not valid JSON: {error}."


def _nests_too_deep(document: bytes) -> bool:
    """Measure valid JSON with whole-string operations, which stay quick on a body of millions of brackets."""
    if document.count(b"{") + document.count(b"[") <= MAX_NESTING:
        return False
    unescaped = document.replace(b"\\\\", b"").replace(b'\\"', b"")
    structure = unescaped.translate(_ONE_KIND_OF_BRACKET, _NOT_STRUCTURE).replace(b'""', b"")
    brackets = b"".join(structure.split(b'"')[::2])
    for _ in range(MAX_NESTING):
        brackets = brackets.replace(b"[]", b"")
    return bool(brackets)


def _refuse_ambiguous_text(call: Call, mended: bool) -> None:
    """Programs drop these characters, replace them or stop at them, so no one reading of the call is safe."""
    args = _without_file_text(call.args, is_patch=call.tool == "apply_patch")
    judged = msgspec.json.encode([call.tool, args, call.cwd, call.home]).replace(b"\\\\", b"")
    if b"\\u0000" in judged:
        raise BadEvent("The call holds a raw NUL character, so what would run is unclear. Write it as an escape.")
    if mended and _REPLACEMENT in judged:
        raise BadEvent("The call holds a lone Unicode surrogate, so what would run is unclear. Send valid text.")


def _without_file_text(value: Any, is_patch: bool) -> Any:
    """A file may hold any character. Where it is a script, the analysis judges each reading of it."""
    if isinstance(value, dict):
        kept = (key for key in value if key.lower().replace("_", "") not in _FILE_TEXT)
        return {key: _without_file_text(value[key], is_patch) for key in kept}
    if isinstance(value, list):
        return [_without_file_text(item, is_patch) for item in value]
    if is_patch and isinstance(value, str):
        return [line for line in value.split("\n") if not line.startswith(("+", "-"))]
    return value
