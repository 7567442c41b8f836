"""The keys: a text of secrets, one a line. The first yields the fingerprint key and the last one signs."""

import hmac
import os
import re
import secrets
import sys
from base64 import b64decode, b64encode
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Protocol

from filelock import FileLock
from msgspec import Struct

from hookgate.audit.files import disk_errors
from hookgate.model.errors import HookgateError
from hookgate.workspace.folders import sync_folder

HEADER = "# hookgate keys "
KEYS_VERSION = 1
MIN_SECRET_CHARS = 32
KEY_PREFIX = "ed25519:"


class Handover(Struct, frozen=True):
    """An old key's word that `new` succeeds it, so that the first public key verifies the log for good."""

    old: str
    new: str
    signature: str

    def is_genuine(self) -> bool:
        return is_signed(self.old, _handover_message(self.new), self.signature)


class KeyRing:
    def __init__(self, text: str) -> None:
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

        found = _secrets(text)
        self.fingerprint_key = hmac.digest(found[0], b"hookgate fingerprint", "sha256")
        self._signers = [
            Ed25519PrivateKey.from_private_bytes(hmac.digest(secret, b"hookgate signing", "sha256")) for secret in found
        ]
        self.public_keys = [KEY_PREFIX + key.public_key().public_bytes_raw().hex() for key in self._signers]
        self.handovers = [
            Handover(old, new, b64encode(signer.sign(_handover_message(new))).decode())
            for signer, (old, new) in zip(self._signers, pairwise(self.public_keys), strict=False)
        ]

    @property
    def public_key(self) -> str:
        return self.public_keys[-1]

    def sign(self, message: bytes) -> str:
        return b64encode(self._signers[-1].sign(message)).decode()


def is_signed(public_key: str, message: bytes, signature: str) -> bool:
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    try:
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(public_key.removeprefix(KEY_PREFIX)))
        key.verify(b64decode(signature, validate=True), message)
    except (InvalidSignature, ValueError):
        return False
    return True


def descends(key: str, handovers: Iterable[Handover], trusted: Iterable[str]) -> bool:
    """Whether `key` is among `trusted`, or took over from one that is."""
    keys = set(trusted)
    for handover in handovers:
        if handover.old in keys and handover.is_genuine():
            keys.add(handover.new)
    return key in keys


def parse_public_keys(text: str) -> list[str]:
    return [KEY_PREFIX + key for key in re.findall(r"\b[0-9a-f]{64}\b", text.lower())]


def with_new_secret(text: str | None) -> str:
    return f"{(text or f'{HEADER}{KEYS_VERSION}').rstrip()}\n{secrets.token_urlsafe(32)}\n"


def _handover_message(new_key: str) -> bytes:
    return f"hookgate handover {new_key}".encode()


def _secrets(text: str) -> list[bytes]:
    found = []
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if line.startswith(HEADER) and line != f"{HEADER}{KEYS_VERSION}":
            raise HookgateError("The keys were written by a newer hookgate. Upgrade this one.")
        if line and not line.startswith("#"):
            if len(line) < MIN_SECRET_CHARS:
                raise HookgateError(
                    f"Line {number} of the keys is not a secret of at least {MIN_SECRET_CHARS} characters. "
                    "`hookgate audit key new` prints a key file."
                )
            found.append(line.encode())
    if not found:
        raise HookgateError("The key file holds no secret. `hookgate audit key new` prints one.")
    return found


class KeyStore(Protocol):
    def read(self) -> str | None: ...

    def replace(self, old: str | None, new: str) -> bool:
        """Store `new`, unless somebody else has changed the keys since `old` was read."""


class KeyFile:
    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self) -> str | None:
        with disk_errors():
            try:
                return self._path.read_text(encoding="utf-8-sig") if self._path.exists() else None
            except UnicodeDecodeError as error:
                raise HookgateError(f"The key file {self._path} is not UTF-8 text.") from error

    def replace(self, old: str | None, new: str) -> bool:
        with disk_errors(), FileLock(f"{self._path}.lock"):
            if self.read() != old:
                return False
            with NamedTemporaryFile("w", encoding="utf-8", dir=self._path.parent, delete=False) as draft:
                draft.write(new)
                draft.flush()
                os.fsync(draft.fileno())
            if old is not None and sys.platform != "win32":  # the server must still read what root has rotated
                before = self._path.stat()
                os.chown(draft.name, before.st_uid, before.st_gid)
                Path(draft.name).chmod(before.st_mode)
            Path(draft.name).replace(self._path)
            sync_folder(self._path.parent)
            return True
