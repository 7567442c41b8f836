"""Semantic versions."""

import re
from typing import Any

from hookgate.policy.rego.budget import limit_elements
from hookgate.policy.rego.builtins.registry import ANY, STRING, builtin
from hookgate.policy.rego.errors import BuiltinError
from hookgate.policy.rego.values import Value

_NAMES = r"[0-9A-Za-z-]++(?>\.[0-9A-Za-z-]++)*+"
_VERSION = re.compile(rf"v?(\d{{1,18}})\.(\d{{1,18}})\.(\d{{1,18}})(?:-({_NAMES})?)?(?:\+(?:{_NAMES})?)?", re.ASCII)


@builtin("semver.is_valid", ANY)
def is_valid(text: Value) -> bool:
    return type(text) is str and _VERSION.fullmatch(text) is not None


@builtin("semver.compare", STRING, STRING)
def compare(left: str, right: str) -> int:
    first, second = _precedence(left, 1), _precedence(right, 2)
    return (first > second) - (first < second)


def _precedence(text: str, position: int) -> tuple[Any, ...]:
    limit_elements(len(text))
    version = _VERSION.fullmatch(text)
    if version is None:
        raise BuiltinError(f"operand {position} is not a valid SemVer")
    *numbers, prerelease = version.groups("")
    names = [(0, int(name)) if name.isdecimal() else (1, name) for name in prerelease.split(".")]
    return *map(int, numbers), not prerelease, names
