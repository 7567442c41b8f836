"""Split code into tokens, so that what stands in a string, a comment or a regex is never taken for code."""

import re

from hookgate.analysis.collector import Collector
from hookgate.analysis.inline.languages import Language

END = "end"
LOOKAHEAD = 12
LITERALS = frozenset({"plain", "escaped", "string", "command", "words", "number", "regex", "callback"})
"""`plain` has no escapes, `escaped` has, `string` may hold code too, `command` is run by a shell, `words` is a list."""

_REGEX = re.compile(r"/(?>[^/\\\n\[]|\\.|\[[^\]\n]{0,40}\]){1,200}+/")
_QUOTE_KINDS = {
    "q": "plain",
    "qq": "string",
    "Q": "string",
    "qx": "command",
    "x": "command",
    "qw": "words",
    "w": "words",
}
_QUOTE_OPENING = re.compile(r"%?(\w+) ?.", re.DOTALL)
_TOKENS_A_STEP = 64


def tokenize(code: str, language: Language, collector: Collector) -> tuple[list[str], list[str]]:
    """Each token's kind, and its text. The kind is `word`, one of `LITERALS`, or for a symbol the symbol itself.

    Enough of `END` follows that looking ahead needs no check.
    """
    kinds, texts = [";"], [";"]
    ignores_case = language.name == "php"
    matches = language.token.finditer(code)
    while match := next(matches, None):
        kind = match.lastgroup or "comment"
        if kind == "comment":
            continue
        text = match[kind]
        if kind == "word":
            text = text.lower() if ignores_case else text
        elif kind == "punctuation":
            kind = text
        elif kind == "symbol":
            kind = text
            if text == "/" and _expects_value(kinds[-1], texts[-1]) and (regex := _REGEX.match(code, match.end() - 1)):
                kind, matches = "regex", language.token.finditer(code, regex.end())
        elif kind == "quote" and (opening := _QUOTE_OPENING.match(text)):
            kind, text = _QUOTE_KINDS[opening[1]], text[opening.end() : -1]
        elif kind != "number":
            text = text[1:].removesuffix(text[0])
        kinds.append(kind)
        texts.append(text)
        if len(kinds) % _TOKENS_A_STEP == 1:
            collector.spend()
    return kinds + [END] * (LOOKAHEAD + 1), texts + [""] * (LOOKAHEAD + 1)


def _expects_value(kind: str, text: str) -> bool:
    if kind == "word":
        return text in ("return", "if", "unless", "split", "and", "or")
    return kind not in LITERALS and kind not in (")", "]", "+", "-", "<")
