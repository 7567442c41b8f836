"""Writing the one pass over the input that says which demands of the rules it meets, and with which items.

Each demand has a bit. A bit may be set in vain, but is never missing.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from textwrap import indent

from hookgate.policy.rego.budget import DEADLINE
from hookgate.policy.rego.compiler.facts import Demand, Path, Relation
from hookgate.policy.rego.compiler.ir import Const
from hookgate.policy.rego.input_index import BITS, FIRST_ROWS
from hookgate.policy.rego.patterns import LONGEST_TEXT, Patterns
from hookgate.policy.rego.values import Value, entries

READER = "read_input"

_FUNCTION = """\
def {name}(input, state):
 found, met, top = {empty}.copy(), 0, input if type(input) is dict else {{}}
{parts}
 found[{bits}] = met
 return found
"""
_ROWS = """\
rows = found[{number}] = []
for key, item in enumerate(part) if type(part) is list else {entries}(part):
{tests}
 rows.append((key, item, bits))"""
# An item that is no object, or that has a collection where a string was looked for, is left to the rules themselves.
_TESTS = """\
try:
{tests}
except (AttributeError, TypeError):
 bits = {all}
met |= bits"""
_UNMET: dict[Relation, str] = {
    "not false": "{} is False",
    "not []": "{} == []",
    "not {}": "{} == {{}}",
    "unusual": f"type(text := {{}}) is str and len(text) <= {LONGEST_TEXT} and text.isascii()",
}
# Fewer tests of one field for an affix take less time than a search for all of them.
_WORTH_A_SEARCH = 3
_SEARCH = """\
if bits & {waiting}:
 if now() > state[{deadline}]: raise OutOfTime
 bits &= {others} if (text := item.get({key}, U)) is U else {others} | {matching}(text)"""


class Demands:
    """Those of all the functions of a plan."""

    def __init__(self, constant_name: Callable[[Const], str]) -> None:
        self._constant_name = constant_name
        self._bits: dict[Demand, int] = {}
        self._rows: dict[Path, int] = {}

    def bit(self, demand: Demand) -> int:
        return self._bits.setdefault(demand, 1 << len(self._bits))

    def rows_of(self, collection: Path) -> int:
        """Where the pass leaves the rows of this collection."""
        return self._rows.setdefault(collection, FIRST_ROWS + len(self._rows))

    def source(self) -> str:
        subjects: dict[tuple[Path, bool], dict[Demand, int]] = {(path, True): {} for path in self._rows}
        for demand, bit in self._bits.items():
            subjects.setdefault((demand.path, demand.is_collection), {})[demand] = bit
        parts = "\n".join(line for subject, demands in subjects.items() for line in self._read(*subject, demands))
        empty = self._name([0, None, *[()] * len(self._rows)])
        return _FUNCTION.format(name=READER, empty=empty, parts=indent(parts, " "), bits=BITS)

    def _name(self, value: Value) -> str:
        return self._constant_name(Const(value))

    def _read(self, path: Path, is_collection: bool, demands: dict[Demand, int]) -> Iterator[str]:
        yield f"part = top.get({self._name(path[0])})" if path else "part = input"
        for key in path[1:]:
            yield f"part = part.get({self._name(key)}) if type(part) is dict else None"
        yield "if part:"
        every = self._name(sum(demands.values()))
        tests = _TESTS.format(tests=indent("\n".join(self._tests(demands)), " "), all=every)
        if not is_collection:
            yield indent("item = part\n" + tests, " ")
        elif path in self._rows or any(demand.tests for demand in demands):
            rows = _ROWS.format(number=self.rows_of(path), entries=self._name(entries), tests=indent(tests, " "))
            yield indent(rows, " ")
        else:
            yield f" met |= {every}"

    def _tests(self, demands: dict[Demand, int]) -> Iterator[str]:
        """Statements that leave in `bits` the demands that `item` may meet."""
        name, every = self._name, sum(demands.values())
        waiting: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
        by_string: dict[tuple[str, str], dict[str, int]] = defaultdict(lambda: defaultdict(int))
        for demand, bit in demands.items():
            for key, relation, strings in demand.tests:
                waiting[relation][key] |= bit
                for string in strings:
                    by_string[relation, key][string] |= bit
        lookups = []
        for key in waiting["among"] | waiting["not among"]:
            wanted, unwanted = by_string["among", key], by_string["not among", key]
            other = every & ~waiting["among"][key]
            by_value = {value: (other | wanted[value]) & ~unwanted[value] for value in wanted | unwanted}
            lookups.append(f"{name(by_value)}.get(item.get({name(key)}), {name(other)})")
        yield f"bits = {' & '.join(lookups) or name(every)}"
        for relation, test in _UNMET.items():
            for key, bits in waiting[relation].items():
                unmet = test.format(f"item.get({name(key)})")
                yield f"if bits & {name(bits)} and {unmet}: bits &= {name(every & ~bits)}"
        for key in waiting["matches"] | waiting["has text"]:
            patterns, cheap = by_string["matches", key], by_string["has text", key]
            if not patterns and len(cheap) < _WORTH_A_SEARCH:
                continue
            for pattern, bits in cheap.items():
                patterns[pattern] |= bits
            bits = waiting["matches"][key] | waiting["has text"][key]
            names = {"waiting": bits, "others": every & ~bits, "matching": Patterns(patterns).matching}
            yield _SEARCH.format(key=name(key), deadline=DEADLINE, **{part: name(one) for part, one in names.items()})
