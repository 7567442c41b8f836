"""PowerShell's operators, worked out where the operands are known."""

import re

from hookgate.analysis.powershell.values import Item, Value, derived, items_of, one_of, text_of, texts_of
from hookgate.analysis.programs.roles import names_in
from hookgate.analysis.scope import Scope
from hookgate.analysis.unknowns import has_text, is_known

_FIELD = re.compile(r"\{(\d{1,4})[^{}]{0,40}\}")
# A pattern that matches only itself. Nothing from a call is ever compiled, since matching it could take any time.
_LITERAL_PATTERN = re.compile(r"(?>[^\\.^$*+?()\[\]{}|]|\\\W)++")
_VALUES = frozenset({"=.*", "=.+", "=.*$", "=.+$"})
_FILTERS = frozenset({"-match", "-notmatch", "-like", "-notlike", "-ne"})
_ARITHMETIC = frozenset({"-", "*", "/", "%", "-bxor", "-band", "-bor"})
_FILE_TYPES = frozenset({"[io.fileinfo]", "[io.directoryinfo]"})


def binary(operator: str, left: Value, right: Value, scope: Scope) -> Value:
    if operator[:2] in ("-c", "-i") and operator[2:] in ("replace", "split", "match", "like"):
        operator = f"-{operator[2:]}"
    if operator == "+":
        return _sum(left, right, scope)
    if operator in ("??", ":"):
        return one_of([value for value in (left, right) if value is not None], scope)
    if operator in ("?", "-as"):
        return right if operator == "?" else left
    if operator == "..":
        return [left, right]
    if operator == "-join":
        return text_of([left], scope, text_of(right, scope))
    if operator == "-f":
        return formatted(text_of(left, scope), items_of(right, scope), scope)
    if operator in ("-replace", "-split"):
        return _by_pattern(operator, left, texts_of(right, scope), scope)
    sources = scope.collector.unknowns.sources(texts_of(left, scope)) if operator in _FILTERS else ()
    # On many lines a comparison picks some out. On one variable it is only a test.
    picks = any(source.kind != "environment" for source in sources)
    return derived(scope, left, right) if picks or operator in _ARITHMETIC else scope.unknown("${test}")


def _sum(left: Value, right: Value, scope: Scope) -> Value:
    if isinstance(left, list):
        return items_of([left, right], scope)
    if isinstance(left, dict) and isinstance(right, dict):
        return left | right
    first, second = text_of(left, scope), text_of(right, scope)
    scope.collector.spend(len(first) + len(second))
    if left is None:
        return right
    return scope.unknown("${number}") if first.isdecimal() and second.isdecimal() else first + second


def formatted(template: str, values: list[Value], scope: Scope) -> str:
    def fill(field: re.Match[str]) -> str:
        text = text_of(values[int(field[1]) :][:1], scope)
        scope.collector.spend(len(text))
        return text

    return _FIELD.sub(fill, template)


def _by_pattern(operator: str, subject: Value, arguments: list[str], scope: Scope) -> Value:
    pattern, replacement, *_ = [*arguments, "", ""]
    if operator == "-replace" and pattern in _VALUES and "$" not in replacement and is_known(replacement):
        texts = texts_of(subject, scope)
        return derived(scope, *(names_in(text, scope) if _is_line(text, scope) else text for text in texts))
    if not _LITERAL_PATTERN.fullmatch(pattern) or "$" in replacement:
        return derived(scope, subject, replacement)
    plain = re.sub(r"\\(.)", r"\1", pattern)
    if operator == "-split":
        return [part for text in texts_of(subject, scope) for part in split(text, plain, scope)]
    changed: list[Value] = [replaced(text, plain, replacement, scope) for text in texts_of(subject, scope)]
    return changed[0] if len(changed) == 1 else changed


def split(text: str, separator: str, scope: Scope) -> list[str]:
    return [names_in(text, scope), text] if separator == "=" and _is_line(text, scope) else text.split(separator)


def _is_line(text: str, scope: Scope) -> bool:
    """What was read may be a line of a settings file, with a name before its `=`. A variable's value has none."""
    sources = scope.collector.unknowns.sources((text,))
    return bool(sources) and not has_text(text) and all(source.kind != "environment" for source in sources)


def replaced(text: str, old: str, new: str, scope: Scope) -> str:
    scope.collector.spend(len(text) + text.count(old) * len(new))
    return text.replace(old, new) if is_known(text) or is_known(new) else derived(scope, text, new)


def unary(operator: str, value: Value, scope: Scope) -> Value:
    if operator == "[void]":
        return None
    if operator in ("!", "-not", "[bool]", "[boolean]"):
        return scope.unknown("${test}")
    if operator == "-join":
        return text_of([value], scope, "")
    if operator == ",":
        return [value]
    if operator in ("[char]", "[char[]]"):
        codes = texts_of(value, scope)
        letters: list[Value] = [chr(int(code)) if code.isdecimal() and len(code) < 4 else code for code in codes]
        return letters[0] if len(letters) == 1 else letters
    if operator in _FILE_TYPES or operator in ("[string]", "-"):
        return ("-" if operator == "-" else "") + text_of(value, scope)
    return Item("type", text_of(value, scope).lower().removeprefix("system.")) if operator == "[type]" else value
