"""What the name of a key, variable, flag or header says about its value."""

from functools import lru_cache

import re2

from hookgate.model.patterns import lazy_regex

STEMS = "pass|pwd|_pw|secret|token|key|credential|creds|auth|cookie|sig|sess|salt|_pat|bearer|jwt|cvv|cvc|otp|psk"
"""Every telling name holds one of these."""

FIELD_STEMS = "pass|pw|secret|token|key|pin|otp|2fa|mfa|cvv|cvc|code"
FILE_STEMS = "pass|pw|secret|token|key|cred"

NAME_CUE = f"(?i:{STEMS}|stringData)"
FILE_CUE = f"(?i:{FILE_STEMS})"

_LONGEST_NAME = 80
_WORDS = lazy_regex("[A-Z]?[a-z]+|[A-Z]+")
_AFTER_ACRONYM = lazy_regex("(?<=[A-Z])(?=[A-Z][a-z])")
_KINDS = {
    "password": r"\w*(?:password|passwd|passphrase|passcode)|(?:db|ssh|store|key|require|user|root)?pass|pw|\w+ ?pwd"
    r"|rediscli auth|masterauth|cvv|cvc|psk",
    "token": r"\w*token|bearer|jwt",
    "secret": r"\w*secret(?: ?key)?|credentials?|creds|authorization"
    r"|(?:api|access|private|signing|encryption|master|account|license|auth|app|client|subscription|admin) ?key",
    "cookie": r"cookies?",
    "credential": r"secrets|passwords|(?:api|access|secret) ?keys|string data",
    # These are as often a sort key or a function's signature, so the value must look random too.
    "key": r"keys?|\w*tokens|auth|sig|signature|session(?: ?id)?|\w*sessid|salt|pat|t?otp",
}
_TELLING = {kind: lazy_regex(rf"(?:^| )(?:{words})(?: |$)") for kind, words in _KINDS.items()}
_ABOUT_A_SECRET = lazy_regex(
    r" (?:file|filename|path|dir|url|uri|endpoint|name|names|type|kind|ref|arn|count|limit|length|len|size|ttl|env|var"
    r"|field|prompt|label|policy|required|enabled|stdin|helper|command|cmd|method|mode|format|pattern|regex|re|error"
    r"|expiry|expires|at|header|prefix|provider|store|jar|class|user|username|host|rate|through|authentication)$"
    r"|(?:token|secret|key|credentials?) ids?$|^(?:no|ask|has|is|use|max|min|num|first|second|old ?pwd$)\b"
    r"|(?:public|pub|primary|foreign|cache|sort|partition|idempotency|host) key"
)
_FIELDS = {
    "password": re2.compile(
        r"\b(?:\w*(?:password|passwd|passphrase|passcode)\w*|pass|pwd?|pin|cvv|cvc|t?otp|mfa|passwort|mot de passe"
        r"|(?:fa|factor|verification|security|recovery|backup|one time|authenticat\w+) code)\b"
    ),
    "secret": re2.compile(r"\b(?:secret|(?:api|access|private|license) ?key)\b"),
    "token": re2.compile(r"\btoken\b"),
}
_ABOUT_A_FIELD = re2.compile(r"\b(?:search|hint|name|forgot|description|note|length|ttl|expiry|url|file|path|policy)$")
_SECRET_FILE = re2.compile(r"(?i)\.(?:key|secret|token|pass|password|pwd?)$|(?:^|/)\.?secrets?/[\w.-]+$")
_PLAIN_FILE = re2.compile(r"(?:^|/)\.?([\w-]+)(?:(?:\.[\w-]+)*\.(?:txt|key|secret|token|pass|password|pwd?))?$")


def kind_of_field(label: str) -> str:
    """The kind of secret that is typed into the field with this label or selector, or nothing."""
    label = label.encode(errors="replace").decode()
    words = " ".join(_WORDS.findall(label)).lower()
    if _ABOUT_A_FIELD.search(words) or "REDACTED_" in label:
        return ""
    return next((kind for kind, telling in _FIELDS.items() if telling.search(words)), "") or kind_of_name(label)


def kind_of_file(path: str) -> str:
    """`secret` for a file whose whole content is one, such as `secrets/db_password.txt` or `master.key`."""
    path = path.encode(errors="replace").decode().replace("\\", "/")
    if not (plain := _PLAIN_FILE.search(path)) or "bin/" in path:
        return ""
    return "secret" if _SECRET_FILE.search(path) or kind_of_name(plain[1]) not in ("", "key", "cookie") else ""


def kind_of_name(name: str) -> str:
    """The kind of secret that goes by this name, or nothing."""
    return _kind_of_name(name[-_LONGEST_NAME:])


def kind_within(key: str) -> str:
    """The kind of what lies under `key` in a collection of secrets: nothing for `user`, `host` and the like."""
    return kind_of_name(f"secret_{key}") and "credential"


@lru_cache(maxsize=4096)
def _kind_of_name(name: str) -> str:
    if name in ("pwd", "Pwd"):  # In capitals it is the working directory.
        return "password"
    if "REDACTED_" in name:
        return ""
    # An acronym may end before the last capital, as in APIKey, or with it, as in APIkey.
    parted = _AFTER_ACRONYM.sub(" ", name)
    kind = _kind_of_words(parted) or (_kind_of_words(name) if parted != name else "")
    is_setting = name.endswith(("_KEY", "_AUTH", "_SALT")) or name == "auth"
    return "credential" if kind == "key" and is_setting else kind


def _kind_of_words(name: str) -> str:
    words = " ".join(_WORDS.findall(name)).lower()
    for kind, telling in _TELLING.items():
        if telling.search(words):
            return "" if _ABOUT_A_SECRET.search(words) else kind
    return ""
