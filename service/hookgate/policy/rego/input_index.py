"""What the rule index finds in one pass over the input. `compiler/demands` writes that pass."""

from collections.abc import Iterable
from typing import Any

from hookgate.policy.rego.values import UNDEFINED, Value, freeze, lookup

_FEW_ROWS = 8

Row = tuple[Value, Value, int]
"""An item's key, the item, and the bits of the demands that it may meet."""
Found = list[Any]
"""The bits that any item has, the groups made by `rows_with`, then the rows of each collection."""
BITS, GROUPS, FIRST_ROWS = range(3)


def rows_with(found: Found, number: int, keys: tuple[str, ...], *values: Value) -> list[Row]:
    """At least the rows whose fields have these values. So a rule that joins two lists takes linear time."""
    rows: list[Row] = found[number]
    if len(rows) <= _FEW_ROWS:
        return rows
    made = found[GROUPS] = found[GROUPS] or {}
    if (number, keys) not in made:
        groups = made[number, keys] = {}
        for row in rows:
            groups.setdefault(_group([lookup(row[1], key) for key in keys]), []).append(row)
    return made[number, keys].get(_group(values), [])  # type: ignore[no-any-return]


def _group(values: Iterable[Value]) -> tuple[Any, ...]:
    return tuple([value if value is UNDEFINED else freeze(value) for value in values])
