"""Redact and bound the parts of one call."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import msgspec

from hookgate.catalogue.lookup import KnownTool
from hookgate.redaction import Excerpt, Known, Redactor

T = TypeVar("T")

# A beginning is redacted with far more text than is kept of it, so that the cut cannot disguise a secret.
READ_CHARS = 8000
KEPT_CHARS = 1000
KEPT_VALUES = 40


class Scrubber:
    """A secret that one part of the call gave away is hidden in the later parts too, where it stands bare."""

    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._known = Known()
        self.found = self._known.found
        # The last value that was cut, how many secrets were known by then, and the whole of it, redacted.
        self._long: tuple[object, int, Any] = (self, 0, None)

    def expect(self, tools: Iterable[KnownTool | None]) -> None:
        """Hide the arguments that these entries call passwords."""
        self._known.password_keys = frozenset()
        for tool in tools:
            if tool and "password" in tool.roles.values():
                self._known.password_keys |= {key for key, role in tool.roles.items() if role == "password"}

    def whole(self, value: T) -> T:
        long, markers, whole = self._long
        is_done = long is value and markers == len(self._known.markers)
        redacted: T = whole if is_done else self._redactor.value(value, self._known)
        return redacted

    def as_json(self, value: object) -> bytes:
        """One pass over the text is far cheaper than one over each field, and nearly always finds nothing."""
        encoded = msgspec.json.encode(value)
        # The name of this field of a flow would wake a slow detector.
        text = encoded.replace(b'"credential":false,', b"")
        if self._redactor.data(text, self._known) == text:
            return encoded
        return msgspec.json.encode(self.whole(msgspec.to_builtins(value)))

    def short(self, text: str, limit: int = 2000) -> str:
        redacted = self._redactor.text(text, self._known)
        return redacted if len(redacted) <= limit else f"{redacted[: limit // 2]} [...] {redacted[-limit // 2 :]}"

    def excerpt(self, value: dict[str, Any]) -> Excerpt:
        excerpt = self._redactor.excerpt(value, self._known) if value else Excerpt(value, False, False)
        if excerpt.truncated:
            self._long = value, len(self._known.markers), excerpt.whole
        return excerpt

    def beginnings(self, value: dict[str, Any]) -> tuple[dict[str, Any], bool]:
        """The start of the first few values, and whether it held a secret. Takes little time whatever their size."""
        read = _cut(value, READ_CHARS, iter(range(KEPT_VALUES)))
        redacted = self.whole(read)
        return _cut(redacted, KEPT_CHARS, iter(range(KEPT_VALUES))), redacted is not read


def _cut(value: Any, chars: int, allowance: Iterator[int]) -> Any:
    """Each item of a list or an object takes one from `allowance`, and an object's own come before nested ones."""
    if isinstance(value, str):
        return value if len(value) <= chars else f"{value[:chars]} [...]"
    if isinstance(value, dict):
        items = [item for item, _ in zip(value.items(), allowance, strict=False)]
        return {_cut(key, chars, allowance): _cut(item, chars, allowance) for key, item in items}
    if isinstance(value, list):
        return [_cut(item, chars, allowance) for item, _ in zip(value, allowance, strict=False)]
    return value
