import ast
import re
from pathlib import Path

import hookgate

PIECE = re.compile(
    r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|(?P<opens>\((?:\?>)?)|\)(?P<possessive>(?:[*+?]|\{[\d,]*\})\+)?", re.S
)


def unsafe_repeats(pattern):
    """Before 3.11.5, as on Debian 12, `(?:ab?c)*+` keeps what a failed round read. `(?>ab?c)*+` means the same."""
    opened, count = [], 0
    for piece in PIECE.finditer(pattern):
        if piece["opens"]:
            opened.append(piece[0])
        elif piece[0][0] == ")":
            is_atomic = bool(opened) and opened.pop() == "(?>"
            count += bool(piece["possessive"]) and not is_atomic
    return count


def texts_in(node):
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "x" for part in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str | bytes):
        yield node.value if isinstance(node.value, str) else node.value.decode("latin-1")
    else:
        for child in ast.iter_child_nodes(node):
            yield from texts_in(child)


def test_the_check_tells_a_plain_group_from_an_atomic_one():
    assert list(map(unsafe_repeats, [r"(?:a[)]\))*+", r"(a){0,3}+", r"(?>a(b))*+", r"\)++(?:a)*"])) == [1, 1, 0, 0]


def test_every_group_that_is_repeated_possessively_is_atomic():
    files = sorted(Path(hookgate.__file__).parent.rglob("*.py"))
    texts = [(file.name, text) for file in files for text in texts_in(ast.parse(file.read_bytes()))]

    assert any("(?>" in text for _, text in texts)
    assert [(name, text) for name, text in texts if unsafe_repeats(text)] == []
