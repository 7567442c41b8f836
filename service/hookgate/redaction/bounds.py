"""Cut a redacted value down to what a record may hold."""

from collections.abc import Callable
from io import BytesIO
from itertools import accumulate, islice
from typing import Any

import re2

MAX_CHARS = 32 * 1024
"""About how much text one excerpt keeps, shared among its strings."""
MAX_ITEMS = 512
MAX_KEY_CHARS = 256

_WHAT_A_CALL_DOES = ("code", "command", "cmd", "argv", "language", "path", "file_path", "url", "content", "input")
_SHORT_CHARS = 128
_LINE_CHARS = 2048
_PADDING = re2.compile(rb"([ \t]{8})[ \t]{56,}|([\w+/=.#-]{64})[\w+/=.#-]{192,}")


def fit(value: Any, describe: Callable[[str], str]) -> Any:
    """`value` with at most MAX_ITEMS items, and its longest strings shortened. `describe` names what a string was."""
    lengths: list[int] = []
    return _shorten_strings(_prune(value, MAX_ITEMS, lengths), _fair_share(lengths), describe)


def _prune(value: Any, room: int, lengths: list[int]) -> Any:
    """Each child gets a like part of the room, so that a crowded one cannot push out its neighbours."""
    if not isinstance(value, dict | list | tuple):
        lengths.append(len(value) if isinstance(value, str) else 0)
        return value
    kept = min(len(value), room)
    if isinstance(value, dict) and kept < len(value):
        value = {key: value[key] for key in _WHAT_A_CALL_DOES if key in value} | value
    items = value.values() if isinstance(value, dict) else value
    nested = sum(isinstance(item, dict | list | tuple) for item in islice(items, kept))
    share = (room - kept) // max(nested, 1)
    note = f"[{len(value) - kept} more left out]"
    if isinstance(value, dict):
        pruned = {key[:MAX_KEY_CHARS]: _prune(item, share, lengths) for key, item in islice(value.items(), kept)}
        return pruned if kept == len(value) else {**pruned, "...": note}
    return [_prune(item, share, lengths) for item in value[:kept]] + ([note] if kept < len(value) else [])


def _fair_share(lengths: list[int]) -> int:
    """The greatest length that lets all strings fit. Short ones are kept whole."""
    room = MAX_CHARS
    for done, length in enumerate(sorted(lengths)):
        share = room // (len(lengths) - done)
        if length > share:
            return max(share, _SHORT_CHARS)
        room -= length
    return MAX_CHARS


def _shorten_strings(value: Any, limit: int, describe: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _shorten_strings(item, limit, describe) for key, item in value.items()}
    if isinstance(value, list):
        return [_shorten_strings(item, limit, describe) for item in value]
    if isinstance(value, str) and len(value) > limit:
        return f"{_shorten(value, limit)}\n[excerpt of {describe(value)}]"
    return value


def _shorten(text: str, limit: int) -> str:
    """Drop what pads a text before anything else: long runs, repeated lines, then comments, then the middle."""
    # As bytes and as lines, since one emoji makes every character of a string take four bytes.
    data = _PADDING.sub(lambda run: run[1] or run[2] + b"[...]", text.encode())
    if len(data) <= 4 * limit and len(text := data.decode()) <= limit:
        return text
    lines = list(dict.fromkeys(line.removesuffix(b"\n").decode() for line in BytesIO(data + b"\n")))
    if sum(map(len, lines)) + len(lines) > limit:
        lines = [line for line in lines if not line.lstrip().startswith("#")] or lines
    longest = max(_LINE_CHARS, limit // len(lines))
    lines = [_ends(line, longest) for line in lines]
    lines[_enough(lines, limit) : -_enough(lines[::-1], limit)] = []
    return _ends("\n".join(lines), limit)


def _enough(lines: list[str], limit: int) -> int:
    """How many of the first lines it takes to pass `limit`."""
    return next((count for count, total in enumerate(accumulate(map(len, lines)), 1) if total > limit), len(lines))


def _ends(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]}[...]{text[-(limit // 2) :]}"
