"""Run every detector over a text."""

from functools import cache

import re2

from hookgate.catalogue import builtin
from hookgate.catalogue.flags import PasswordFlag
from hookgate.model.errors import HookgateError
from hookgate.redaction.detector import Detector, Match, Secret
from hookgate.redaction.fields import FIELDS
from hookgate.redaction.files import FILES
from hookgate.redaction.nested import NESTED
from hookgate.redaction.places import PLACES, after_flags, without_code
from hookgate.redaction.screen import Screen
from hookgate.redaction.shapes import LOOSE_SHAPES, MIXED, SHAPED_KINDS, SHAPES, decoded, is_credential
from hookgate.redaction.stores import STORES
from hookgate.redaction.tables import TABLES

Found = dict[bytes, str]
"""Secrets, each with its kind."""

MARKER = re2.compile(rb"REDACTED_(\w+?)_[0-9a-f]{16}")

_NOT_A_WORD = re2.compile("[^0-9A-Za-z]+")
# Past this many, comparing each with each would cost more than a second look.
_MOST_COMPARED = 256
_LONGEST_DECODED = 2**16


class Finder:
    def __init__(self, extra_patterns: tuple[tuple[str, str], ...], flags: tuple[PasswordFlag, ...]) -> None:
        extra = [_of_a_team(kind, pattern) for kind, pattern in extra_patterns]
        encoded = Detector("", r"[0-9A-Za-z+/]{24,}=*", self._in_encoded, hint=rf"{MIXED}|(?:[2-7][0-9a-fA-F]){{4}}")
        placed = [
            *PLACES,
            *after_flags([*builtin().password_flags, *flags]),
            *NESTED,
            *FIELDS,
            *FILES,
            *STORES,
            *TABLES,
        ]
        self.detectors = [*extra, *SHAPES, encoded, *placed, *LOOSE_SHAPES]
        self._screen = Screen(self.detectors)

    def find(self, data: bytes) -> list[Secret]:
        detectors = self._screen.worth_running(data)
        if not detectors:
            return []
        secrets = [secret for detector in detectors for secret in detector.find(data)]
        return secrets and without_code(data, secrets)

    def _in_encoded(self, word: Match, _: str) -> Secret | None:
        """Base64 or hex that holds a secret is one too."""
        plain = decoded(word[0][:_LONGEST_DECODED])
        kinds = [secret.kind for secret in self.find(plain) if secret.kind != "email"] if plain else []
        return Secret(word.start(), word.end(), max(kinds, key=SHAPED_KINDS.__contains__)) if kinds else None


finder_for = cache(Finder)


def _of_a_team(kind: str, pattern: str) -> Detector:
    kind = _NOT_A_WORD.sub("_", kind)
    options = re2.Options()
    options.log_errors = False
    try:
        re2.compile(pattern, options)
    except re2.error:
        raise HookgateError(f"The redaction pattern for {kind} is not valid RE2 syntax.") from None
    return Detector(kind, pattern)


def kinds_in(text: str, found: Found, *, look_again: bool) -> list[tuple[bytes, str]]:
    """The secrets in a text that was made from a call, given those `found` in the call. Placeholders are left out.

    With `look_again`, also those that only came together in this text, and the markers in a remembered script.
    """
    data = text.encode(errors="replace")
    held = {value: kind for value, kind in found.items() if value in data} if len(found) <= _MOST_COMPARED else {}
    if look_again:
        held |= {marker[0]: marker[1].decode() for marker in MARKER.finditer(data)} if b"REDACTED_" in data else {}
        for start, end, kind in merged(finder_for((), ()).find(data)):
            if not any(data.startswith(value, start) for value in held) or len(held) > _MOST_COMPARED:
                held[data[start:end]] = kind
    return [(value, kind) for value, kind in held.items() if is_credential(value, kind)]


def merged(secrets: list[Secret]) -> list[Secret]:
    """Join the secrets that overlap. Of two that start together, the earlier detector names the kind."""
    joined: list[Secret] = []
    for secret in sorted(secrets, key=lambda secret: secret.start):
        if joined and secret.start < joined[-1].end:
            joined[-1] = joined[-1]._replace(end=max(joined[-1].end, secret.end))
        else:
            joined.append(secret)
    return joined
