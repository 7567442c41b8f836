"""Narrow what a walk finds to what passes a test, so that removing each `.pyc` is not removing everything."""

import re

from hookgate.analysis.python.values import OneOf, Ref, Value, options_of
from hookgate.analysis.unknowns import EVERYTHING, SELECTION

Patterns = tuple[str, ...]

ANY_NAME: Patterns = ("?*",)

_MAX_CONDITION = 300
_KIND_TEST = re.compile(r"(?:not )?[\w.]*(?:is_?(?:file|dir|link|symlink)|exists)\([\w., ()]*\)")
_LITERAL = re.compile(r"""["']([\w.*-]+)["']( in )?""")
_SECRET_WORD = re.compile(r"key|token|secret|pass|cred|auth|api|aws|\*\w?\*", re.IGNORECASE)
_MARKS = (EVERYTHING, SELECTION)


def patterns_of(condition: str) -> Patterns:
    """The names that pass `condition`, as globs; none if it only tells files from folders."""
    if len(condition) > _MAX_CONDITION:
        return ANY_NAME
    if _KIND_TEST.fullmatch(condition):
        return ()
    if "not " in condition or "!=" in condition:
        return ANY_NAME
    return (
        tuple(_pattern(condition[: name.start()], name[1], bool(name[2])) for name in _LITERAL.finditer(condition))
        or ANY_NAME
    )


def _pattern(before: str, name: str, contained: bool) -> str:
    if contained or "any(" in before:
        return f"*{name}*"
    start, end = before.rfind("startswith"), max(map(before.rfind, ("endswith", "suffix", "ext")))
    return f"{name}*" if start > end else f"*{name}" if end > start else name


def spares_secrets(patterns: Patterns) -> bool:
    """Picking variables by these patterns is less than a dump. Picking them by `KEY` is as good as one."""
    return patterns not in ((), ANY_NAME) and not _SECRET_WORD.search(" ".join(patterns))


def is_everything(value: Value) -> bool:
    for option in value.options if type(value) is OneOf else (value,):
        text = option.text if type(option) is Ref else option
        if type(text) is str and EVERYTHING in text:
            return True
    return False


def narrowed(value: Value, patterns: Patterns) -> list[Value]:
    return [_narrowed(option, f"{SELECTION}/{pattern}") for option in options_of(value) for pattern in patterns]


def _narrowed(value: Value, selection: str) -> Value:
    if type(value) is Ref:
        return Ref(value.name, value.text.replace(EVERYTHING, selection), value.place)
    return value.replace(EVERYTHING, selection) if isinstance(value, str) else value


def one_search(path: str) -> str:
    """A walk's folder joined to one of its files is one search, not a search within a search."""
    found = [index for mark in _MARKS for index in (path.find(mark), path.rfind(mark)) if index >= 0]
    return path[: min(found)] + path[max(found) :] if found else path
