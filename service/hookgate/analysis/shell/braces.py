"""What the shell does to a word's unquoted text before anything else: braces, then tildes."""

import re
from collections.abc import Callable, Iterator
from typing import cast

from hookgate.analysis.shell.syntax import Part, Tilde, Word
from hookgate.model.errors import TooDeep, TooLarge
from hookgate.model.limits import MAX_NESTING

_MAX_WORDS = 4096
# Of a longer run of numbers only the ends are kept: no rule tells 17 from 18.
_MAX_NUMBERS = 10

_ATOM = re.compile(r"[{},]|[^{},]+")
_RANGE = re.compile(r"(?:(-?\d{1,18})\.\.(-?\d{1,18})|([a-zA-Z])\.\.([a-zA-Z]))(?:\.\.-?\d+)?")
_TILDE = re.compile(r"(\w+=|--[\w-]+=|)~([\w.-]*|\+)(?=/|$)")


class Bare(str):
    """Unquoted text, in which braces and tildes are still special."""


def expand_braces(parts: list[Part], spend: Callable[[int], None]) -> list[list[Part]]:
    # For each open brace, its alternatives so far; each alternative is the list of words that it expands to.
    groups: list[list[list[list[Part]]]] = [[[[]]]]
    for atom in _atoms(parts):
        spend(0)
        mark = atom if isinstance(atom, Bare) else ""
        if mark == "{":
            if len(groups) > MAX_NESTING:
                raise TooDeep(f"The call nests braces more than {MAX_NESTING} deep.")
            groups.append([[[]]])
        elif mark == "," and len(groups) > 1:
            groups[-1].append([[]])
        elif mark == "}" and len(groups) > 1:
            endings = _closed(groups.pop())
            _extend(groups[-1][-1], endings, spend)
        else:
            _extend(groups[-1][-1], [[atom]], spend)
    words = groups[0][0]
    for unclosed in groups[1:]:
        for n, alternative in enumerate(unclosed):
            _extend(words, [["," if n else "{", *word] for word in alternative], spend)
    return words


def finish(parts: list[Part]) -> Word:
    """Expand a leading tilde and join the literal text. A word with nothing left to expand becomes a plain string."""
    leading = 0
    for part in parts:
        if type(part) is not Bare:
            break
        leading += 1
    if leading and "~" in (head := "".join(cast("list[str]", parts[:leading]))) and (tilde := _TILDE.match(head)):
        parts = [tilde[1], Tilde(tilde[2]), head[tilde.end() :], *parts[leading:]]
    word: list[Part] = []
    texts: list[str] = []
    for part in parts:
        if isinstance(part, str):
            texts.append(part)
        elif texts:
            word += ("".join(texts), part)
            texts = []
        else:
            word.append(part)
    if not texts:
        return word
    return [*word, "".join(texts)] if word else "".join(texts)


def _atoms(parts: list[Part]) -> Iterator[Part]:
    for part in parts:
        yield from (Bare(atom[0]) for atom in _ATOM.finditer(part)) if isinstance(part, Bare) else (part,)


def _closed(alternatives: list[list[list[Part]]]) -> list[list[Part]]:
    words = [word for alternative in alternatives for word in alternative]
    if len(alternatives) > 1:
        return words
    only = words[0][0] if len(words) == 1 and len(words[0]) == 1 else None
    if not (isinstance(only, Bare) and (bounds := _RANGE.fullmatch(only))):
        return [["{", *word, "}"] for word in words]
    if bounds[3]:
        low, high = sorted((ord(bounds[3]), ord(bounds[4])))
        return [[chr(code)] for code in range(low, high + 1)]
    low, high = sorted((int(bounds[1]), int(bounds[2])))
    return [[str(n)] for n in (range(low, high + 1) if high - low < _MAX_NUMBERS else (low, high))]


def _extend(words: list[list[Part]], endings: list[list[Part]], spend: Callable[[int], None]) -> None:
    if len(words) * len(endings) > _MAX_WORDS:
        raise TooLarge(f"Braces in the call expand to more than {_MAX_WORDS} words. Use a loop or a pattern.")
    spend(len(words) * sum(map(len, endings)))
    if len(endings) == 1:
        for word in words:
            word += endings[0]
    else:
        spend(len(endings) * sum(map(len, words)))
        words[:] = [word + ending for word in words for ending in endings]
