"""Secrets that a file's name gives away: all that is written to `secrets/db_password.txt` or `master.key`."""

import re2

from hookgate.redaction.detector import Detector, Match, Secret
from hookgate.redaction.names import FILE_CUE, FILE_STEMS, kind_of_file
from hookgate.redaction.values import literal

_PATH = rf"""["']?([\w./~${{}}\\:-]*(?i:{FILE_STEMS})[\w./\\-]*)["']?"""
_INTO = r"(?:>>? *|\| *(?:sudo +)?(?:tee|Set-Content|Out-File)(?: +-\w+)* +)"
_TEXT = r"""(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'|;&<>()]+))"""
_HERE = r"""<<-? *["']?\w+["']?"""
_INTO_A_SECRET = rf"(?:>|tee|-Content|-File)(?: +-\w+)* *{_PATH}"
PRINTED = rf"""\b(?:echo|printf)(?: +-\w+| +["']?%s(?:\\n)?["']?)* +{_TEXT}"""
"""A command that prints one text, which is in one of three groups."""

_LONGEST_FILE = 2**14
_LINE = re2.compile(rb"(?m)^\+?[ \t]*([^\s#][^\r\n]*?)[ \t\r]*$")
_END_OF_TEXT = re2.compile(rb"(?m)^(?:\s*[A-Z_]+|\*\*\* .*)\r?$")
_SETTING = re2.compile(rb"(?:export )?[A-Za-z_][\w.-]{0,40}(?:=[^=]|: | = )|[-\[{}<]")


def content(data: bytes, start: int, end: int, kind: str) -> list[Secret]:
    """Each line of a file that holds nothing but secrets. A line with a name on it is left to that name."""
    lines = (line.span(1) for line in _LINE.finditer(data, start, end) if not _SETTING.match(line[1]))
    found = (literal(data, first, last, kind, is_data=True) for first, last in lines)
    return [secret for secret in found if secret]


def here_document(match: Match, kind: str) -> list[Secret]:
    end = _END_OF_TEXT.search(match.string, match.end(), match.end() + _LONGEST_FILE)
    return content(match.string, match.end(), end.start(), kind) if end else []


def text_among(match: Match, groups: range, kind: str) -> Secret | None:
    """The secret in whichever of `groups` took part in the match."""
    start, end = max(map(match.span, groups))
    if match.string.endswith(rb"\n", start, end):
        end -= 2
    if _SETTING.match(match.string, start, end):
        return None
    return literal(match.string, start, end, kind, is_data=match.string[start - 1 : start] == b"'")


def _text_then_path(match: Match, _: str) -> Secret | None:
    kind = kind_of_file(match[4].decode())
    return text_among(match, range(1, 4), kind) if kind else None


def _path_then_text(match: Match, _: str) -> Secret | None:
    kind = kind_of_file(match[1].decode())
    return text_among(match, range(2, len(match.groups()) + 1), kind) if kind else None


def _path_then_lines(match: Match, _: str) -> list[Secret]:
    kind = kind_of_file(match[1].decode())
    return here_document(match, kind) if kind else []


FILES = [
    Detector("", rf"{PRINTED} *{_INTO}{_PATH}", _text_then_path, hint=_INTO_A_SECRET, cue=FILE_CUE),
    Detector("", rf"(?:> *|\btee +){_PATH} *<<< *{_TEXT}", _path_then_text, hint="<<<"),
    Detector("", rf"\bSet-Content +(?:-\w*Path +)?{_PATH} +(?:-Value +)?{_TEXT}", _path_then_text, hint="Set-Content"),
    Detector(
        "",
        rf"""(?:\bopen|Path|[wW]rite\w*|put_contents)\({_PATH}"""
        r"""(?:[^\n()]*\)(?: as \w+:\s*\w+)?\.write\w*\(|, *)b?(?:"([^"\n]{4,})"|'([^'\n]{4,})')""",
        _path_then_text,
        hint=rf"(?:open|Path|[wW]rite\w*|put_contents)\({_PATH}",
        cue=FILE_CUE,
    ),
    Detector(
        "",
        rf"(?:>>? *|\btee +(?:-a +)?){_PATH}[^\n]*{_HERE}[^\n]*\n",
        _path_then_lines,
        hint=_INTO_A_SECRET,
        cue=FILE_CUE,
    ),
    Detector("", rf"{_HERE} *{_INTO}{_PATH}[^\n]*\n", _path_then_lines, hint=_INTO_A_SECRET, cue=FILE_CUE),
    Detector("", rf"\*\*\* (?:Add|Update) File: {_PATH}\r?\n", _path_then_lines, hint=r"\*\*\* (?:Add|Update)"),
]
