"""Amounts with a unit, such as `10Gi`."""

import re
from decimal import Context, Decimal

from hookgate.policy.rego.budget import MAX_DIGITS
from hookgate.policy.rego.builtins.registry import STRING, builtin
from hookgate.policy.rego.errors import BuiltinError
from hookgate.policy.rego.numbers import Number, exact, from_ratio, parse_number, ratio

_AMOUNT = re.compile(r"((?>[0-9.+-]|[eE](?=[0-9+-]))*+)(.*)", re.DOTALL)
_SCALES = {"": 1} | {
    letter + suffix: base**power
    for power, letter in enumerate("kmgtpe", 1)
    for suffix, base in (("", 1000), ("i", 1024))
}
_DECIMAL_PLACES = 10


def _split(text: str) -> tuple[Number, str]:
    if " " in text:
        raise BuiltinError("spaces not allowed in resource strings")
    found = _AMOUNT.match(text.replace('"', ""))
    if not found or not found[1]:
        raise BuiltinError("no amount provided")
    if len(found[1].lower().partition("e")[2].lstrip("+-")) > 6:
        raise BuiltinError("exponent too large")
    return parse_number(found[1]), found[2]


def _scale(unit: str) -> int:
    if unit not in _SCALES:
        raise BuiltinError("unit not recognized")
    return _SCALES[unit]


@builtin("units.parse", STRING)
def parse(text: str) -> Number:
    amount, unit = _split(text)
    scale = Decimal("0.001") if unit == "m" else _scale(unit.lower())
    result = Context(prec=2 * MAX_DIGITS).multiply(exact(amount), scale)
    return int(result) if result == int(result) else parse_number(f"{result:.{_DECIMAL_PLACES}f}")


@builtin("units.parse_bytes", STRING)
def parse_bytes(text: str) -> int:
    amount, unit = _split(text.lower())
    numerator, denominator = ratio(amount)
    scaled = exact(from_ratio(numerator * _scale(unit if unit == "b" else unit.removesuffix("b")), denominator))
    return int(scaled)
