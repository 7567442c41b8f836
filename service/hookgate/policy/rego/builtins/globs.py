"""Glob patterns, matched as the regular expressions that they stand for."""

import re
from functools import lru_cache

from hookgate.policy.rego.budget import tick
from hookgate.policy.rego.builtins.regexes import literal, matcher
from hookgate.policy.rego.builtins.registry import ARRAY, NULL, STRING, builtin, expect_all
from hookgate.policy.rego.errors import BuiltinError, OperandError
from hookgate.policy.rego.values import Array

_TOKEN = re.compile(r"\*\*|\[(!?+)(?:(.)-(.)|(?!.-)((?>\\.|[^\\\]])++))\]|\\.?|.", re.DOTALL)
_ESCAPED = re.compile(r"\\(.)", re.DOTALL)
_SPECIAL = {ord(character): "\\" + character for character in "*?\\[]{}"}


@builtin("glob.match", STRING, ARRAY | NULL, STRING)
def match(pattern: str, delimiters: Array | None, text: str) -> bool:
    return matcher(to_regex(pattern, delimiters)).finds(text)


@builtin("glob.quote_meta", STRING)
def quote_meta(text: str) -> str:
    return text.translate(_SPECIAL)


def to_regex(pattern: str, delimiters: Array | None) -> str:
    characters = [] if delimiters is None else expect_all(delimiters, STRING, 2) or ["."]
    if any(len(character) != 1 for character in characters):
        raise OperandError("operand 2 must hold single characters")
    return _translate(pattern, "".join(characters))


@lru_cache(maxsize=512)
def _translate(pattern: str, delimiters: str) -> str:
    single = f"[^{''.join(map(literal, delimiters))}]" if delimiters else "."
    wildcards = {"**": ".*", "*": single + "*", "?": single, "{": "(?:"}
    in_braces = {",": "|", "}": ")"}
    parts = []
    depth = 0
    for token in _TOKEN.finditer(pattern):
        tick()
        text = token[0]
        if text in wildcards or (depth and text in in_braces):
            parts.append(wildcards.get(text) or in_braces[text])
            depth += (text == "{") - (text == "}")
        elif text.startswith("["):
            parts.append(_character_class(*token.groups()))
        else:
            parts += map(literal, text.removeprefix("\\"))
    return f"(?s)^{''.join(parts)}{')' * depth}$"


def _character_class(negated: str, low: str | None, high: str | None, listed: str | None) -> str:
    if low and high and low <= high:
        members = f"{literal(low)}-{literal(high)}"
    elif listed:
        members = "".join(map(literal, _ESCAPED.sub(r"\1", listed)))
    else:
        raise BuiltinError("brackets must hold one range, such as [a-z], or a list of characters")
    return f"[{'^' if negated else ''}{members}]"
