"""Secrets in a collection whose name gives them away: `SECRETS = {...}`, a YAML block, an INI or TOML section."""

from collections.abc import Iterator

import re2

from hookgate.redaction.detector import Detector, Match, Secret
from hookgate.redaction.names import NAME_CUE, kind_within
from hookgate.redaction.values import in_group, literal

_NAME = r"(?i:secrets?|passwords?|credentials?|creds|(?:api|access|secret)[_-]?keys?|tokens?|stringData)"
_OPENING = rf"""{_NAME}\\*["']?(?: *\{{|(?:: ?\w+(?:\[[\w, ]*\])?)? *(?::|=>?) *[\[{{(])"""
_FLAT = r"[^\[\]{}()]"
_SECTION = rf"(?m)^\[[\w.-]*{_NAME}\]\r?\n"

_QUOTED_ITEM = re2.compile(rb"""(?:([\w.-]+)\\*["']? *(?::|=>?) *)?\\*["']([^"'\\\n]*)\\*["'](\s*(?::|=>))?""")
_LINE = re2.compile(rb"""([ \t]*)(- +)?(?:([\w.-]+)(?::[ \t]| *= *))? *["']?([^\s"']*)["']?([^\n]*)\n?""")
_KIND = re2.compile(rb"""\bkind\\?["']?: *\\?["']?Secret\b|\bpatch secrets?\b""")
_VALUE_LINE = re2.compile(rb"(?m)^([ \t]*)([^\r\n]*)")
_ENTRY = re2.compile(rb"""\S+: +(?:[|>][+-]?|"(.*)"|'(.*)'|(.*?))(?: +#.*)? *""")
_FLOW_ENTRY = re2.compile(rb""": *\\?["']?([^"'\\,\n]*[^\s"'\\,])""")
_LONGEST_MANIFEST = 2**14
_LONGEST_BLOCK_LINES = 200


def _in_brackets(match: Match, _: str) -> list[Secret]:
    secrets, key = [], b""
    for item in _QUOTED_ITEM.finditer(match.string, *match.span(1)):
        if item[3]:
            key = item[2]
            continue
        secrets += _member(item, item[1] or key, 2)
        key = b""
    return secrets


def _in_block(match: Match, _: str) -> list[Secret]:
    secrets, depth = [], len(match[1])
    for line in _lines(match.string, match.end()):
        if len(line[1]) + bool(line[2]) <= depth:
            break
        secrets += _on_line(line)
    return secrets


def _in_section(match: Match, _: str) -> list[Secret]:
    secrets = []
    for line in _lines(match.string, match.end()):
        if line[0].startswith(b"["):
            break
        if line[3]:
            secrets += _on_line(line)
    return secrets


def _lines(data: bytes, at: int) -> Iterator[Match]:
    for _ in range(_LONGEST_BLOCK_LINES):
        if at == len(data):
            return
        line = _LINE.match(data, at)
        at = line.end()
        yield line


def _on_line(line: Match) -> list[Secret]:
    """A word with others after it may be a command."""
    return _member(line, line[3] or b"", 4) if line[5].strip()[:1] in b"#" else []


def _member(match: Match, key: bytes, group: int) -> list[Secret]:
    kind = kind_within(key.decode(errors="replace"))
    secret = literal(match.string, *match.span(group), kind) if kind else None
    return [secret] if secret else []


def _in_manifest(match: Match, kind: str) -> list[Secret]:
    """Every value of a Kubernetes Secret, whatever its name. The kind may stand before the data or after it."""
    data, depth = match.string, len(match[1])
    if not _is_in_a_secret(match):
        return []
    secrets, names_at = [], 0
    for line in _VALUE_LINE.finditer(data, match.end()):
        indent = len(line[1])
        if line[2] and indent <= depth:
            break
        names_at = names_at or (indent if line[2] else 0)
        if indent > names_at:
            secrets.append(Secret(line.start(2), line.end(2), kind))
        elif (value := _ENTRY.fullmatch(data, *line.span(2))) and value.lastindex:
            secrets += _whole(value, value.lastindex, kind)
    return secrets


def _in_flow_manifest(match: Match, kind: str) -> list[Secret]:
    values = _FLOW_ENTRY.finditer(match.string, *match.span(1)) if _is_in_a_secret(match) else ()
    return [secret for value in values for secret in _whole(value, 1, kind)]


def _is_in_a_secret(match: Match) -> bool:
    data, start = match.string, match.start()
    before = data[max(0, start - _LONGEST_MANIFEST) : start].rpartition(b"\n---")[2]
    after = data[start : start + _LONGEST_MANIFEST].partition(b"\n---")[0]
    if before.rfind(b"ConfigMap") > before.rfind(b"Secret"):
        return False
    return any(b"ecret" in part and _KIND.search(part) for part in (before, after))


def _whole(match: Match, group: int, kind: str) -> list[Secret]:
    secret = in_group(match, group, kind)
    return [secret] if secret else []


NESTED = [
    Detector("secret", r"(?m)^([ \t]*)(?:data|stringData):[ \t]*\r?\n", _in_manifest),
    Detector(
        "secret",
        r"""\b(?:data|stringData)\\?["']?: *\{([^{}]*)\}""",
        _in_flow_manifest,
        hint=r"""(?:\bd|gD)ata\\?["']?: *\{""",
    ),
    Detector("", rf"{_OPENING}((?:{_FLAT}|[\[{{(]{_FLAT}*[\]}})])*)", _in_brackets, hint=_OPENING, cue=NAME_CUE),
    Detector("", rf"(?m)^([ \t]*)[\w.-]*{_NAME}:[ \t]*\r?\n", _in_block, hint=rf"{_NAME}:[ \t]*\r?\n", cue=NAME_CUE),
    Detector("", _SECTION, _in_section, cue=NAME_CUE),
]
