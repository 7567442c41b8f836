"""Replace each secret with its kind and a keyed fingerprint."""

import hmac
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from types import MappingProxyType
from typing import Any

import re2
from msgspec import Struct

from hookgate.catalogue.flags import PasswordFlag
from hookgate.catalogue.lookup import argument_key
from hookgate.redaction import files, structures
from hookgate.redaction.bounds import MAX_CHARS, MAX_ITEMS, MAX_KEY_CHARS, fit
from hookgate.redaction.detector import Secret
from hookgate.redaction.finder import MARKER, Found, finder_for, merged
from hookgate.redaction.names import kind_of_name, kind_within
from hookgate.redaction.shapes import SHAPED_KINDS, change_rate
from hookgate.redaction.values import could_be_a_name, literal, looks_random

_SECRET_LABEL = re2.compile(rb"(?i)secret[\w-]*\W{1,8}$")
_MAX_KNOWN = 32
_LONGEST_WORD = 12
_FINGERPRINT_DIGITS = 16
_BETWEEN_ARGUMENTS = b'", "'
_REST_OF_WORD = re2.compile(rb"([;&|<>][^\s\"'/=]+)(?:\r?\n|$)")
_BEFORE_A_PROGRAM = (b"./", b"bin/", b";", b"; ", b"&& ", b"| ", b"sudo ")


class Known(Struct):
    """The secrets met so far in one call."""

    found: Found = {}
    markers: dict[bytes, bytes] = {}
    """What replaces those that are hidden wherever else they stand."""
    password_keys: frozenset[str] = frozenset()
    """The arguments that the catalogue calls this tool's passwords, as `argument_key` spells them."""
    searched: dict[bytes, list[Secret]] = {}
    """What each text held. A call's effects repeat its words many times."""


class Excerpt(Struct, frozen=True):
    value: Any
    redacted: bool
    truncated: bool
    whole: Any = None
    """The redacted value before it was cut."""


class _Walk:
    """What one pass over a value has met."""

    __slots__ = ("chars", "items", "known", "originals")

    def __init__(self, known: Known) -> None:
        self.known = known
        self.chars = self.items = 0
        self.originals: dict[int, str] = {}


class Redactor:
    """Output is valid UTF-8 with no NUL, and is the very object that came in if nothing had to change.

    Pass one `known`, empty at first, with every part of a call: a password that is plain to see in the
    arguments is then also replaced where the effects or a reason repeat it with nothing around it.
    """

    def __init__(
        self, key: bytes, extra_patterns: Mapping[str, str] = MappingProxyType({}), flags: Iterable[PasswordFlag] = ()
    ) -> None:
        """`flags` are those of a team's own catalogue entries."""
        self._keyed = hmac.new(key, digestmod="sha256")
        self._finder = finder_for(tuple(extra_patterns.items()), tuple(flags))
        self._plain_key = lru_cache(maxsize=1024)(self._read_key)
        self._in_word = lru_cache(maxsize=1024)(self._finder.find)

    def fingerprint(self, data: bytes) -> str:
        keyed = self._keyed.copy()
        keyed.update(data)
        return keyed.hexdigest()[:_FINGERPRINT_DIGITS]

    def text(self, text: str, known: Known | None = None) -> str:
        try:
            data = text.encode()
        except UnicodeEncodeError:
            return self.text(text.encode(errors="backslashreplace").decode(), known)
        redacted = self.data(data, known or Known())
        return text if redacted == data else redacted.decode(errors="replace")

    def data(self, data: bytes, known: Known) -> bytes:
        is_word = len(data) <= _LONGEST_WORD and data.isalpha()
        secrets = self._in_word(data) if is_word else self._secrets_in(data, known)
        return self._replace(data, secrets, known) if secrets or known.markers or 0 in data else data

    def _secrets_in(self, data: bytes, known: Known) -> list[Secret]:
        if (secrets := known.searched.get(data)) is None:
            secrets = known.searched[data] = self._finder.find(data)
        return secrets

    def note(self, text: str) -> str:
        """For what a person writes to an agent: secrets go, and an e-mail address stays as it was typed."""
        return self._only(text, lambda secret, _: secret.kind != "email")

    def mask(self, text: str) -> str:
        """For a tool's result on its way to the model, which needs the rest: a page's token, a test's password."""
        return self._only(text, _is_certain)

    def _only(self, text: str, wanted: Callable[[Secret, bytes], bool]) -> str:
        data = text.encode(errors="backslashreplace")
        secrets = [secret for secret in self._finder.find(data) if wanted(secret, data)]
        return self._replace(data, secrets, Known()).decode(errors="replace")

    def value(self, value: Any, known: Known | None = None) -> Any:
        """Redact anything that JSON can hold, keys included."""
        return self._redact(value, _Walk(known or Known()))

    def found_in(self, value: Any) -> Found:
        known = Known()
        self.value(value, known)
        return known.found

    def excerpt(self, value: Any, known: Known | None = None) -> Excerpt:
        """Redact, then bound. A string that is cut ends with the size and digest of the whole."""
        walk = _Walk(known or Known())
        clean = self._redact(value, walk)
        if walk.chars <= MAX_CHARS and walk.items <= MAX_ITEMS:
            return Excerpt(clean, clean is not value, False)

        def describe(text: str) -> str:
            data = walk.originals.get(id(text), text).encode(errors="backslashreplace")
            return f"{len(data)} bytes, digest {self.fingerprint(data)}"

        return Excerpt(fit(clean, describe), clean is not value, True, clean)

    def _redact(self, value: Any, walk: _Walk) -> Any:
        known = len(walk.known.markers)
        clean = self._visit(value, "", walk)
        if len(walk.known.markers) > known and walk.items > 1:
            # A secret may have gone by before the place that gave it away.
            walk.chars = walk.items = 0
            clean = self._visit(value, "", walk)
        return clean

    def _visit(self, value: Any, kind: str, walk: _Walk) -> Any:
        """`kind` is the kind of secret that the value's key or flag announces."""
        if isinstance(value, str):
            clean = self._under_name(value, kind, walk.known) if kind else self.text(value, walk.known)
            walk.chars += len(clean)
            if clean is not value:
                walk.originals[id(clean)] = value
            return clean
        if isinstance(value, dict):
            return self._visit_dict(value, kind, walk)
        if isinstance(value, list | tuple):
            walk.items += len(value)
            items = self._as_arguments(value, walk.known)
            items = [self._visit(item, told, walk) for item, told in zip(items, _kinds(value, kind), strict=False)]
            return value if all(new is old for new, old in zip(items, value, strict=True)) else items
        if isinstance(value, int) and value > 999:
            digits = str(value)
            clean = self._visit(digits, kind if kind == "password" else "", walk)
            return value if clean is digits else clean
        return value

    def _as_arguments(self, items: Sequence[Any], known: Known) -> Sequence[Any]:
        """A list of strings may be a command line, where the program tells which word is a password."""
        if len(items) < 2 or not all(isinstance(item, str) for item in items):
            return items
        words = [b"" if " " in item or not item.isprintable() else item.encode() for item in items]
        line = _BETWEEN_ARGUMENTS.join([*words, b""])
        if not (secrets := merged(self._secrets_in(line, known))[::-1]):
            return items
        clean, at = list(items), 0
        for index, word in enumerate(words):
            inside = []
            while secrets and secrets[-1].start < at + len(word):
                start, end, kind = secrets.pop()
                if start >= at:
                    inside.append(Secret(start - at, min(end - at, len(word)), kind))
            if inside and (redacted := self._replace(word, inside, known)) != word:
                clean[index] = redacted.decode(errors="replace")
            at += len(word) + len(_BETWEEN_ARGUMENTS)
        return clean

    def _visit_dict(self, value: dict[Any, Any], kind: str, walk: _Walk) -> dict[Any, Any]:
        walk.items += len(value)
        clean, changed = {}, False
        for key, item in value.items():
            name = key if isinstance(key, str) else str(key)
            plain = self._plain_key(name) if len(name) <= MAX_KEY_CHARS else None
            told, dependent = plain or ("", "")
            if plain is None or walk.known.markers:
                walk.chars += len(name)
                if (redacted := self.text(name, walk.known)) is not name:
                    key, changed = redacted, True
                told = kind_of_name(redacted)
            if dependent:
                told = structures.kind_by_neighbours(dependent, value) or told
            if kind == structures.EVERY_VALUE:
                told = "secret"
            elif walk.known.password_keys and argument_key(name) in walk.known.password_keys:
                told = "password"
            clean[key] = new = self._visit(item, told or (kind and _inherited(kind, name)), walk)
            changed = changed or new is not item
        return clean if changed else value

    def _read_key(self, key: str) -> tuple[str, str] | None:
        """For a key that is no secret itself: its kind, and its plain form if the entries beside it matter."""
        plain = argument_key(key)
        return (
            (kind_of_name(key), plain if plain in structures.DEPENDENT_KEYS else "") if self.text(key) is key else None
        )

    def _under_name(self, text: str, kind: str, known: Known) -> str:
        data = text.encode(errors="backslashreplace")
        secrets = self._finder.find(data)
        if kind == "cookie":
            secrets += self._shifted(b"Cookie: ", data)
        elif kind == structures.GRANTEE:
            secrets = [secret for secret in secrets if secret.kind != "email"]
        elif kind == structures.SETTINGS:
            secrets = [secret._replace(end=_end_of_word(data, secret.end)) for secret in secrets]
        elif kind == structures.EACH_LINE:
            secrets += files.content(data, 0, len(data), "secret")
        elif kind != structures.EVERY_VALUE:
            scheme, _, credentials = data.partition(b" ")
            start = len(scheme) + 1 if scheme.istitle() and looks_random(credentials) else 0
            whole = literal(data, start, len(data.rstrip(b"\r\n")), kind, is_data=True)
            secrets += [whole] if whole else []
        redacted = self._replace(data, secrets, known).decode(errors="replace")
        return text if redacted == text else redacted

    def _shifted(self, lead: bytes, data: bytes) -> Iterator[Secret]:
        for start, end, kind in self._finder.find(lead + data):
            yield Secret(max(start - len(lead), 0), end - len(lead), kind)

    def _replace(self, data: bytes, secrets: list[Secret], known: Known) -> bytes:
        pieces, at = [], 0
        for start, end, kind in merged(secrets):
            secret = data[start:end]
            if secret.startswith(b"REDACTED_") and MARKER.fullmatch(secret):
                continue
            marker = f"REDACTED_{kind}_{self.fingerprint(secret)}".encode()
            pieces += [data[at:start], marker]
            at = end
            known.found.setdefault(secret, kind)
            has_room = max(len(known.markers), len(pieces) // 2) <= _MAX_KNOWN
            if has_room and secret not in known.markers and _is_distinctive(secret, data):
                known.markers[secret] = marker
        data = b"".join([*pieces, data[at:]])
        for secret, marker in known.markers.items():
            data = data.replace(secret, marker)
        return data.replace(b"\0", rb"\x00")


def _is_distinctive(secret: bytes, data: bytes) -> bool:
    """Safe to replace wherever it occurs: calling `shutdown` or a host a password must not hide it elsewhere."""
    if len(secret) < 8 or secret.isdigit() or b" " in secret or could_be_a_name(secret):
        return False
    if not (looks_random(secret) or any(byte in b"0123456789!@#%^*" for byte in secret[:64])):
        return False
    at = data.find(secret)
    while at >= 0 and not data.endswith(_BEFORE_A_PROGRAM, 0, at):
        at = data.find(secret, at + 1)
    return at < 0


def _end_of_word(data: bytes, at: int) -> int:
    rest = _REST_OF_WORD.match(data, at)
    return int(rest.end(1)) if rest else at


def _inherited(kind: str, key: str) -> str:
    """The kind of a value whose own key says nothing, inside a mapping whose name does."""
    if kind in (structures.EACH_LINE, structures.SETTINGS, structures.GRANTEE):
        return kind
    return {"cookie": "secret", "key": "key"}.get(kind) or kind_within(key.encode(errors="replace").decode()) or "key"


def _kinds(items: Sequence[Any], kind: str) -> Iterator[str]:
    """In a list of arguments, a flag announces the item after it. So does the first of a pair, such as a header."""
    yield kind
    for item in items:
        is_flag = isinstance(item, str) and item.startswith("--") and "=" not in item and item.isascii()
        is_label = len(items) == 2 and isinstance(item, str) and item.isascii() and kind_of_name(item)
        yield kind_of_name(item) if is_flag else kind or ("credential" if is_label else "")


def _is_certain(secret: Secret, data: bytes) -> bool:
    """It is known by its shape, or is called a secret or a password and is random. A bare id is neither."""
    start, end, kind = secret
    if kind == "password" or (kind == "secret" and _SECRET_LABEL.search(data[max(0, start - 60) : start])):
        return end - start >= 16 and change_rate(data[start:end]) > 0.25
    return kind in SHAPED_KINDS
