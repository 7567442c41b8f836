"""zsh is the shell of every Mac. What it reads otherwise than bash is rewritten as bash here, for a second reading."""

import re
from collections.abc import Callable

from hookgate.model.patterns import lazy_regex

_STARTS = r"(?:(?<=[\n;&|()]{0})|(?<=[\n;&|)] {0})|(?<=^{0}))"
# Each pattern starts with a plain character, which lets a search pass over ordinary code quickly.
_REWRITES: dict[str, Callable[[str], str]] = {
    # A brace needs no blank beside it, and no `;` before it closes.
    rf"\{{{_STARTS.format('.')}(?![^\s}}]*[,\"]|\d|\}})(?=\S)[^{{}}\n]{{1,200}}+\}}": lambda text: (
        f"{{ {text[1:-1]}\n}}"
    ),
    r"\} always \{": lambda _: "\n}; {",
    # `=rm` is the path of `rm`, and `=(...)` a file that holds a command's output.
    rf"={_STARTS.format('.')}(?=[a-z])": lambda _: "",
    r"=(?<= =)\(": lambda _: "<(",
    r">!(?= )": lambda _: ">",
    # Output goes to every file that it is redirected to.
    r">(?<= >) ?[\w./~-]++ (?=>[^>&])": lambda text: f"| tee {text[1:]}",
    r"\$(?:[=~^]\w++|\{(?:[=~^]|\([a-zA-Z@]++\))\w++\})": lambda text: "${" + re.findall(r"\w+", text)[-1] + "}",
    r"\$(?:\w++(?>:h)++(?!\w)|\{\w++(?>:h)++\})": lambda text: (
        "$(dirname " * text.count(":h") + "$" + text.strip("${").partition(":")[0] + ")" * text.count(":h")
    ),
    # A pattern's qualifier may run code for each file.
    r"\(e:(?:'[^']{0,999}+'|\"[^\"]{0,999}+\"):\)": lambda text: f" $(eval {text[3:-2]})",
}
_PATTERNS = [(lazy_regex(pattern), rewrite) for pattern, rewrite in _REWRITES.items()]
_ANY = lazy_regex("|".join([*_REWRITES, r"=\("]))
_ARRAY = lazy_regex(r"\b([A-Za-z_]\w{0,63}+)=\(")
_ELEMENT = r"\$(?:\{\w++(?:\[\d{1,4}\])?\}|\w++(?:\[\d{1,4}\])?)"
_DATA = r"""\\.|'[^']*+'?|"(?>[^"\\]++|\\.)*+"?|\#(?<!\S\#)[^\n]*+|<<(?!<)-? ?['"\\]?(\w++).*?(?:\n\t*+\1$|\Z)"""
_PIECE = lazy_regex("|".join([*_REWRITES, _ELEMENT, _DATA]), re.DOTALL | re.MULTILINE)
_INDEXED = lazy_regex(r"\$\{?(\w++)\[([1-9]\d{0,3})\]\}?")


def zsh_reading(code: str) -> str:
    """The bash code that does what zsh would do with `code`, or empty if the two agree."""
    if not _ANY.search(code):
        return ""
    arrays = set(_ARRAY.findall(code))

    def counted_from_one(element: re.Match[str]) -> str:
        return f"${{{element[1]}[{int(element[2]) - 1}]}}" if element[1] in arrays else element[0]

    def rewritten(piece: re.Match[str]) -> str:
        text = piece[0]
        if text[0] == "$" and (name := text.strip("${}")) in arrays:
            return f'"${{{name}[@]}}"'
        for pattern, rewrite in _PATTERNS:
            if pattern.match(code, piece.start()):
                return rewrite(text)
        return _INDEXED.sub(counted_from_one, text) if text[0] in '$"' else text

    reading = _PIECE.sub(rewritten, code)
    return reading if reading != code else ""
