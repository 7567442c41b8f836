"""What the input must hold for some steps to wake: to have an effect, or to raise an error.

The steps are followed as they would run while none has woken, when every collection that they build is still empty.
"""

from collections.abc import Mapping
from typing import NamedTuple

from hookgate.policy.rego.compiler import fast_paths, ops
from hookgate.policy.rego.compiler.facts import (
    FREELY,
    MOST_WAYS,
    Condition,
    Demand,
    Fact,
    Path,
    Place,
    Relation,
    Text,
    Way,
    both,
    either,
    given,
    simplest,
)
from hookgate.policy.rego.compiler.ir import (
    Block,
    Body,
    Const,
    Function,
    Label,
    Let,
    Loop,
    Op,
    Operand,
    Operands,
    Test,
    Var,
    every_step,
)
from hookgate.policy.rego.values import UNDEFINED

_LISTINGS = ("elements", "entries")
_TEXT_TESTS = ("startswith", "endswith", "contains")
_UNEQUAL: dict[type | None, Relation] = {bool: "not false", list: "not []", dict: "not {}"}


class Selection(NamedTuple):
    """An object of some of the items of a collection of the input, under their own keys."""

    collection: Path
    item: Operand
    when: Condition


class Summary(NamedTuple):
    """When a function wakes, and what it may give if it does not. Giving any other value is an effect."""

    params: list[Var]
    wakes: Condition
    gives_empty: bool
    texts: list[Text]
    selection: Selection | None


class Survey:
    """Where a function's variables come from."""

    def __init__(self, function: Function, callees: Mapping[Op, Summary]) -> None:
        self.function = function
        self.callees = callees
        self.input = function.params[0]
        self.places: dict[Operand, Place] = {}
        self.listings: dict[Operand, Path] = {}
        """Those of collections of the input."""
        self.selections: dict[Operand, Selection] = {}
        """And their listings."""
        self.items: dict[Operand, Path] = {}
        self.keys: dict[Operand, Var | None] = {}
        self.declarations: dict[Var, Let] = {}
        for step in every_step(function.body):
            if isinstance(step, Let) and step.target:
                self._note(step, step.target)
            elif isinstance(step, Loop) and step.source in self.listings:
                self.items[step.value], self.keys[step.value] = self.listings[step.source], step.key
            elif isinstance(step, Loop) and step.source in self.selections:
                self.items[step.value] = self.selections[step.source].collection

    def _note(self, step: Let, target: Var) -> None:
        if target.cell:
            self.declarations.setdefault(target, step)
        elif step.op is fast_paths.FIELD and isinstance(key := step.args[1], Const):
            root, path = self.place(step.args[0])
            self.places[target] = Place(root, (*path, key.value))
        elif step.op.name in _LISTINGS and (listed := self.place(step.args[0])).root is self.input:
            self.listings[target] = listed.path
        elif step.op.name in _LISTINGS and step.args[0] in self.selections:
            self.selections[target] = self.selections[step.args[0]]
        elif (callee := self.callee(step)) and callee.selection:
            self.selections[target] = callee.selection

    def callee(self, step: Let) -> Summary | None:
        """None under `with input`, of which the index knows nothing."""
        return self.callees[step.op] if step.op in self.callees and step.args[0] is self.input else None

    def place(self, operand: Operand) -> Place:
        return self.places.get(operand) or Place(operand)

    def is_followed(self, place: Place) -> bool:
        return place.root in self.items or place.root in self.function.params

    def wakes(self, body: Body, own: Label) -> Condition:
        """An exit to any other label than `own` is an effect."""
        probe = _Probe(self, None)
        probe.follow(body, {FREELY})
        return probe.wakes_unless_at(own)

    def summary(self) -> Summary:
        function, result = self.function, self.function.result
        probe = _Probe(self, result)
        at_end = probe.follow(function.body, {FREELY})
        if result not in probe.empty and result not in probe.texts:
            probe.wakes |= at_end
        wakes = simplest(set(map(self._for_caller, probe.wakes_unless_at(function.undefined))))
        texts = [text._replace(when=self._for_caller(text.when)) for text in probe.texts.get(result, [])]
        return Summary(function.params, wakes, result in probe.empty and not probe.selection, texts, probe.selection)

    def _for_caller(self, way: Way) -> Way:
        facts = [fact for fact in way if isinstance(fact, Fact) and not fact.other]
        return frozenset([*self.demands(way), *(fact for fact in facts if fact.place.root in self.function.params[1:])])

    def demands(self, way: Way) -> list[Demand]:
        """What it asks of the input."""
        facts: dict[Place, list[Fact]] = {}
        for fact in way:
            if isinstance(fact, Fact) and not fact.other:
                root, path = fact.place
                if (root is self.input and path) or (root in self.items and len(path) < 2):
                    facts.setdefault(Place(root, path[:-1]), []).append(fact)
        return [fact for fact in way if isinstance(fact, Demand)] + [
            Demand(
                self.items.get(root, path),
                root is not self.input,
                tuple(sorted((fact.place.path[-1], fact.relation, fact.strings) for fact in group if fact.place.path)),
            )
            for (root, path), group in facts.items()
        ]


def about(item: Operand, way: Way, instead: Operand) -> Way:
    """Its facts about the item, told of another."""
    facts = (fact for fact in way if isinstance(fact, Fact) and fact.place.root is item)
    return frozenset(fact._replace(place=Place(instead, fact.place.path)) for fact in facts if not fact.other)


class _Probe:
    def __init__(self, survey: Survey, result: Operand | None) -> None:
        """With the function's `result`, the values that a `Summary` can describe may be put there."""
        self.survey = survey
        self.result = result
        self.loops = 0
        self.wakes: Condition = set()
        self.exits: dict[Label, Condition] = {}
        self.empty: set[Operand] = set()
        self.selected: set[Operand] = set()
        self.undefined: set[Operand] = set()
        self.defined_if: dict[Operand, Fact] = {}
        self.texts: dict[Operand, list[Text]] = {}
        self.selection: Selection | None = None

    def wakes_unless_at(self, own: Label) -> Condition:
        return simplest(self.wakes.union(*(ways for label, ways in self.exits.items() if label is not own)))

    def follow(self, body: Body, reached: Condition) -> Condition:
        """When the end of the body is reached with nothing woken, given when its start is."""
        for step in body:
            if not reached or FREELY in self.wakes:
                return set()
            if isinstance(step, Let):
                if not self.is_quiet(step, reached):
                    reached = self.wake(reached)
            elif isinstance(step, Block):
                reached = either(self.follow(step.body, reached), self.exits.pop(step.label, ()))
            elif isinstance(step, Loop):
                self.loop(step, reached)
            else:
                self.exits[step.label] = either(reached, self.exits.get(step.label, ()))
                reached = self.passed(step, reached) if isinstance(step, Test) else set()
        return reached

    def wake(self, reached: Condition) -> Condition:
        self.wakes |= reached
        return set()

    def loop(self, loop: Loop, reached: Condition) -> None:
        if loop.source in self.survey.selections and loop.source not in self.selected:
            self.wake(reached)  # Its rule ran before these steps. If it woke, these need be no items of the input.
            return
        if loop.value in self.survey.items:
            reached = given(reached, Fact(Place(loop.value), "exists"))
        if loop.source in self.selected:
            _, item, when = self.survey.selections[loop.source]
            reached = both(reached, {about(item, way, loop.value) for way in when})
        if loop.source not in self.empty:
            self.loops += 1
            self.follow(loop.body, reached)
            self.loops -= 1
            self.exits.pop(loop.label, None)

    def is_quiet(self, step: Let, reached: Condition) -> bool:
        """Whether the step can be passed, with what is known of its value noted."""
        target, op, args = step.target, step.op, step.args
        if target is None:
            return op is ops.INSERT_ONCE and args[0] is self.result and self.selects(args[1], args[2], reached)
        if target.cell:
            return self.assigns(step, target, reached)
        if callee := self.survey.callee(step):
            self.call(callee, step, target, reached)
        elif op.name in ("lower", "trim_prefix", "joined") and (texts := self.made_text(op, args, reached)):
            self.texts[target] = texts
        elif op.raises:
            return False
        elif op.name in _LISTINGS and args[0] in self.selected:
            self.selected.add(target)
        elif op.name == "new" or (op.name in _LISTINGS and args[0] in self.empty):
            self.empty.add(target)
        elif op.name == "lookup" and args[0] in self.empty:
            self.undefined.add(target)
        elif op.name == "lookup" and isinstance(table := args[0], Const) and table.kind in (set, dict):
            keys, place = fast_paths.constant_strings(Const(set(table.value))), self.survey.place(args[1])
            if keys is not None:
                self.defined_if[target] = Fact(place, "among", tuple(sorted(keys)))
        return True

    def assigns(self, step: Let, cell: Var, reached: Condition) -> bool:
        if self.survey.declarations[cell] is step and step.args == (Const(UNDEFINED),):
            self.undefined.add(cell)
        elif cell is self.result and not self.loops and step.args[0] in self.texts:
            self.undefined.discard(cell)
            when = frozenset.intersection(*reached)
            self.texts.setdefault(cell, []).extend(t._replace(when=t.when | when) for t in self.texts[step.args[0]])
        else:
            return False
        return True

    def selects(self, key: Operand, item: Operand, reached: Condition) -> bool:
        """Items under their own keys cannot conflict."""
        if self.survey.keys.get(item) is not key or (self.selection and self.selection.item is not item):
            return False
        earlier = self.selection.when if self.selection else set()
        self.selection = Selection(self.survey.items[item], item, either(reached, earlier))
        return True

    def call(self, callee: Summary, step: Let, target: Var, reached: Condition) -> None:
        arguments: dict[Operand, Place] = dict(zip(callee.params, map(self.survey.place, step.args), strict=True))

        def placed(place: Place) -> Place:
            root, path = arguments[place.root]
            return Place(root, path + place.path)

        def here(way: Way) -> Way:
            return frozenset(
                fact._replace(place=placed(fact.place)) if isinstance(fact, Fact) else fact for fact in way
            )

        self.wake(both(reached, set(map(here, callee.wakes))))
        if len(callee.texts) > MOST_WAYS:
            self.wake(reached)
        elif callee.texts:
            self.texts[target] = [
                text._replace(place=placed(text.place), when=here(text.when)) for text in callee.texts
            ]
        elif callee.selection:
            self.selected.add(target)
        else:
            (self.empty if callee.gives_empty else self.undefined).add(target)

    def texts_of(self, operand: Operand, reached: Condition) -> list[Text]:
        """All that it can be, or nothing if that is not known. An unusual field wakes, so the rest cannot raise."""
        if operand in self.texts and not operand.cell:
            return self.texts[operand]
        if not self.survey.is_followed(place := self.survey.place(operand)):
            return []
        self.wake(given(reached, Fact(place, "unusual")))
        return [Text(place)]

    def is_string(self, operand: Operand, reached: Condition) -> bool:
        return operand.kind is str or bool(self.texts_of(operand, reached))

    def made_text(self, op: Op, args: Operands, reached: Condition) -> list[Text]:
        if op.name == "lower":
            texts = self.texts_of(args[0], reached)
            return [text._replace(before=text.before.lower(), after=text.after.lower()) for text in texts]
        if op.name == "trim_prefix":
            texts = self.texts_of(args[0], reached) if self.is_string(args[1], reached) else []
            return (
                [] if any(text.before or text.after for text in texts) else [t._replace(is_trimmed=True) for t in texts]
            )
        variable, *others = [arg for arg in args if isinstance(arg, Var)]
        separator, *parts = [arg.value if isinstance(arg, Const) else "\0" for arg in args]
        before, _, after = separator.join(parts).partition("\0")
        if others or not (before + after).isascii() or "\0" in after or len(before + after) > 100:
            return []
        texts = self.texts_of(variable, reached)
        return [text._replace(before=before + text.before, after=text.after + after) for text in texts]

    def passed(self, test: Test, reached: Condition) -> Condition:
        op, args = test.op, test.args
        if search := fast_paths.searched(op, args):
            return self.wake(given(reached, Fact(self.survey.place(search[0]), "matches", (search[1],))))
        if affixed := fast_paths.affixed(op, args):
            name, operands, affixes = affixed
            texts = [self.texts_of(operand, reached) for operand in operands]
            if all(texts):
                ways = (way for each in texts for text in each for way in text.having(name, affixes))
                return either(set(), both(reached, set(ways)))
        if op.raises and not (op.name in _TEXT_TESTS and all(self.is_string(arg, reached) for arg in args)):
            return self.wake(reached)
        if (op is ops.DEFINED and args[0] in self.undefined) or (op.name == ops.MEMBER and args[1] in self.empty):
            return set()
        for fact in self.facts(test):
            reached = given(reached, fact) if self.survey.is_followed(fact.place) else reached
        return reached

    def facts(self, test: Test) -> list[Fact]:
        op, place, last = test.op, self.survey.place(test.args[0]), test.args[-1]
        if op is ops.DEFINED:
            return [self.defined_if[last]] if last in self.defined_if else []
        if not isinstance(last, Const):
            other = self.survey.place(last)
            return [Fact(place, "equals", (), other), Fact(other, "equals", (), place)] if op.name == "equal" else []
        if op is fast_paths.AMONG:
            return [Fact(place, "among", tuple(sorted(last.value)))]
        if op.name in ("equal", "neq") and last.kind is str:
            return [Fact(place, "among" if op.name == "equal" else "not among", (last.value,))]
        if op.name == "neq" and last.kind in _UNEQUAL and not last.value:
            return [Fact(place, _UNEQUAL[last.kind])]
        return [Fact(place, "not false")] if op.name == "equal" and last.value is True else []
