"""Parse Python, a notebook's shell lines included, and read its literals."""

import codecs
import re
from functools import cache
from threading import local
from time import monotonic

import re2
import tree_sitter_python
from tree_sitter import Language, Node, Parser

from hookgate.analysis.unknowns import clean
from hookgate.model.limits import check_deadline

_CHUNK_BYTES = 2048
_SHELL_LINE = re2.compile(
    rb"(?m)^[ \t]*(?:[\w.]+ *= *)?((?:!!? *|%(?:sx|system|sc) +|%)([^=\s](?:.*\\\n)*.*))"
    rb"|^((?:rm|rmdir|cat|cp|mv) +[-/~.][\w/.-]*(?: .*)?)$"
)
_ESCAPE = re.compile(
    r"\\(?:[0-3]?[0-7]{1,2}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|N\{[\w -]{1,90}\}|[\n\\'\"abfnrtv])",
    re.ASCII,
)
_parsers = local()


def has_shell_lines(source: bytes) -> bool:
    return _SHELL_LINE.search(source) is not None


def parse(source: bytes, deadline: float) -> Node:
    if not hasattr(_parsers, "parser"):
        _parsers.parser = Parser(_language())
    parser: Parser = _parsers.parser
    if len(source) <= _CHUNK_BYTES:
        return parser.parse(source).root_node
    # Ending the input is the way to stop a parse that runs past the deadline.
    tree = parser.parse(lambda at, _: source[at : at + _CHUNK_BYTES] if monotonic() < deadline else b"")
    check_deadline(deadline)
    return tree.root_node


def without_shell_lines(source: bytes, deadline: float) -> bytes:
    """Turn IPython's `!command` and `%magic` lines into the calls that they stand for."""
    lines = list(_SHELL_LINE.finditer(source))
    # A quote in a shell line would throw the parser off, so each is blanked before asking which lie in strings.
    blanked = bytearray(source)
    for line in lines:
        start, end = line.span(1 if line[1] else 3)
        if b'"""' not in line[0] and b"'''" not in line[0]:
            blanked[start:end] = b"_".ljust(end - start)
    root = parse(bytes(blanked), deadline)
    pieces, done = [], 0
    for line in lines:
        check_deadline(deadline)
        start, end = line.span(1 if line[1] else 3)
        node = root.descendant_for_byte_range(start, start + 1)
        if not (node and node.type == "string_content"):
            command = (line[2] or line[3]).replace(b"\\", b"\\\\").replace(b"'", b"\\'").replace(b"\n", b"\\n")
            pieces += [source[done:start], b"get_ipython().system('%s')" % command]
            done = end
    return b"".join([*pieces, source[done:]])


def unescape(text: str) -> str:
    return _ESCAPE.sub(_character, text)


def _character(escape: re.Match[str]) -> str:
    return clean(codecs.decode(escape[0].encode(), "unicode_escape", "replace"))


@cache
def _language() -> Language:
    return Language(tree_sitter_python.language())
