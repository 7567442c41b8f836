"""Secrets in a table whose heading gives them away: a column of a CSV file, of Markdown or of an SQL `INSERT`."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import re2

from hookgate.redaction.detector import Detector, Match, Secret
from hookgate.redaction.names import NAME_CUE, STEMS, kind_of_name
from hookgate.redaction.values import in_group

_CELL = r"""["']?[\w .-]*["']?"""
_TELLING = rf"""["']?[\w .-]*(?i:{STEMS})[\w .-]*["']?"""
_LINE_END = r"(?:\r?\n|\\n)"
_ROW = re2.compile(rb"([^\r\n]*?)(?:\r?\n|\\n|[\"'] *>|$)")
_TUPLE = re2.compile(rb"\s*,?\s*\(((?:'(?:[^']|'')*'|\([^()]*\)|[^()'])*)\)")
_SQL_VALUE = re2.compile(rb"""\s*(?:N?'((?:[^']|'')*)'|"([^"]*)"|(?:\([^()]*\)|[^,])*)\s*(?:,|$)""")


@cache
def _cells(separator: bytes) -> Any:
    mark = re2.escape(separator)
    return re2.compile(rb' *(?:"((?:[^"]|"")*)"|([^%s]*?)) *(?:%s|$)' % (mark, mark))


def _kinds(names: list[bytes]) -> list[str]:
    return [kind_of_name(name.strip(b" \t\r\n\"'`[]").decode(errors="replace")) for name in names]


def _in_row(row: Match, cells: Any, kinds: list[str]) -> list[Secret]:
    text, at = row[1], row.span(1)[0]
    found = (
        in_group(cell, cell.lastindex, kind)
        for kind, cell in zip(kinds, cells.finditer(text), strict=False)
        if kind and cell.lastindex
    )
    return [Secret(at + start, at + end, kind) for start, end, kind in filter(None, found)]


class _Columns(Detector):
    def find(self, data: bytes) -> Iterator[Secret]:
        return self._located(data, partial(_in_columns, {}))


def _in_columns(read: dict[tuple[bytes, int, str], tuple[int, int]], heading: Match, _: str) -> list[Secret]:
    """Any row may be a heading too. So `read` has, for each column, the width of its table and where that ended."""
    data, separator = heading.string, max((b",", b";", b"\t", b"|"), key=heading[1].count)
    names = heading[1].split(separator)
    # A line of code ends in its comma or semicolon, and has no other under it.
    if not any(kinds := _kinds(names)) or not (separator == b"|" or (names[0].strip() and names[-1].strip())):
        return []
    secrets, at = [], heading.end()
    columns = [(separator, index, kind) for index, kind in enumerate(kinds) if kind]
    if all(width <= len(names) and at <= end for width, end in (read.get(column, (0, 0)) for column in columns)):
        return []
    while at < len(data) and (row := _ROW.match(data, at)) and (separator in row[1] or not row[1]):
        if row[1].count(separator) < len(names) - 1 and row[1]:
            break
        secrets += _in_row(row, _cells(separator), kinds)
        at = row.end()
    read |= dict.fromkeys(columns, (len(names), at))
    return secrets


def _in_insert(match: Match, _: str) -> list[Secret]:
    secrets, at, kinds = [], match.end(), _kinds(match[1].split(b","))
    while any(kinds) and (row := _TUPLE.match(match.string, at)):
        secrets += _in_row(row, _SQL_VALUE, kinds)
        at = row.end()
    return secrets


TABLES = [
    _Columns(
        "",
        rf"""(?m)(?:^\x{{feff}}?|(?:echo|printf) (?:-e )?["'])"""
        rf"((?:{_CELL}[,;\t|])+{_TELLING}(?:[,;\t|]{_CELL})*|{_TELLING}(?:[,;\t|]{_CELL})+){_LINE_END}",
        hint=rf"""(?i:{STEMS})\w*["']? ?[,;\t|]|[,;\t|]["']?(?:\w+ )?\w*(?i:{STEMS})\w*["']?{_LINE_END}""",
        cue=NAME_CUE,
    ),
    Detector("", r"(?i)\binsert\s+into\s+[^\s(]+\s*\(([^()]+)\)\s*values", _in_insert, hint=r"(?i)insert\s+into"),
]
