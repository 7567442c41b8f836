"""The rule index changes no value and no error, and spares the work that it is there to spare."""

import random
import sys

import pytest

from hookgate.model.errors import PolicyError
from hookgate.policy.rego import compile_plan
from hookgate.policy.rego.compiler import link
from hookgate.policy.rego.opa import plan_modules

HELPERS = """package t
home := concat("", [input.home, "/"])
place(item) := concat("/", ["~", item.name, ""]) if item.kind == "a"
else := concat("", ["~", trim_prefix(item.path, input.home), "/"]) if startswith(item.path, home)
else := concat("", [item.path, "/"])
under(item, places) if strings.any_prefix_match([place(item), lower(place(item))], places)
ends(text, endings) if strings.any_suffix_match([text, lower(text)], endings)
chosen[index] := item if { some index, item in input.items; item.kind in {"a", "b"}; not item.flag }
mixed[index] := item if { some index, item in input.items; item.kind == "a" }
mixed[index] := {"path": "/h/k", "kind": "b"} if { some index, item in input.items; item.kind == "c" }
flagged contains index if { some index, item in input.items; item.flag }
twins(item) := [other | some other in input.others; other.name == item.name; other.kind == item.kind]
has_kind(kind) if { some other in input.others; other.kind == kind; other.name == "k" }
"""
LOOPS = [*["some I, X in input.items"] * 3, "some I, X in chosen", "some I, X in mixed", "I := 0; X := input.one"]
CONDITIONS = [
    *('X.kind == "a"', 'X.kind != "b"', 'X.kind in {"b", "c"}', '{"c": 1}[X.kind]', "X.flag", "X.flag == true"),
    *("X.tags != []", "X.tags != {}", '"k" in X.tags', "I in flagged", "chosen[I]", "count(chosen) > 1"),
    *('under(X, {"~/k/", "/h/k"})', 'under(X, {"~", "/x"})', 'under(X, {"/k.", "~/h/"})', 'ends(X.path, {".k", "/i"})'),
    *('endswith(place(X), "k/")', 'contains(place(X), "~/k")', 'contains(lower(X.path), "/k")', 'contains(X.path, "")'),
    *('startswith(X.path, "/h/")', 'endswith(X.path, "K")', 'contains(X.path, "h/k")', "startswith(X.path, X.name)"),
    *('startswith(trim_prefix(X.path, "/h"), "/k")', 'endswith(concat("-", [X.name, X.kind]), "k-a")'),
    *("regex.match(`k$`, X.path)", "regex.match(`^~`, place(X))", 'glob.match("/h/*", ["/"], X.path)'),
    *("count(twins(X)) == 1", "twins(X)[0].flag", "has_kind(X.kind)", 'has_kind("a")', 'input.home == "/h"'),
    *("input.one.flag", 'input.one.kind != "a"', "regex.match(`k`, input.one.name)", "X.name == input.one.name"),
    *('has_kind("a") with input.others as [{"kind": "a", "name": "k"}]', "chosen[0] with input.items as input.others"),
]
SEARCHES = [
    *("some V in input.others; V.name == X.name", "some V in input.others; V.flag; X.kind == V.kind"),
    *('some V in chosen; V.kind == "b"', 'some V in input.others; V.kind == "c"; contains(X.path, "/k")'),
    *('every V in input.others { V.kind != "c" }', 'some V in ["/k", "/i"]; contains(X.path, V)'),
]
HEADS = ["R contains I if", "R[I] := X if", "R if", "R := X.kind if", "R := place(X) if"]
PATHS = [
    "/h/k",
    "/h/K",
    "/h/k/x",
    "/h",
    "/k.k",
    "/x/h/k",
    "/x/\u0130",
    "/h/\u212a",
    "",
    "/x",
    "/y",
    "/y/" + "y" * 20_000,
]


def generated_rule(name, generator):
    def condition(number):
        if generator.random() < 0.15:
            return generator.choice(SEARCHES).replace("V", f"v{number}")
        return generator.choice(["", "", "", "not "]) + generator.choice(CONDITIONS)

    def body():
        return "; ".join([generator.choice(LOOPS), *map(condition, range(generator.randint(1, 3)))])

    head = name + generator.choice(HEADS)[1:]
    text = "\n".join(f"{head} {{ {body()} }}" for _ in range(generator.randint(1, 2)))
    return text.replace("X", "item").replace("I", "index")


def generated_input(generator):
    oddness = generator.choice([0, 0, 0.1])

    def odd(usual):
        return generator.choice([0, 1, True, None, ["k"], {}, "k"]) if generator.random() < oddness else usual

    def item():
        choices = {"kind": "abcd", "name": ["k", "K", "h", "/h"], "path": PATHS, "flag": [False, False, True]}
        fields = {key: generator.choice(values) for key, values in (choices | {"tags": [[], ["k"], {}]}).items()}
        return odd({key: odd(value) for key, value in fields.items() if generator.random() >= oddness})

    def items():
        listed = [item() for _ in range(generator.choice([0, 1, 1, 1, 2, 12]))]
        return odd(listed if generator.random() < 0.9 else {f"k{n}": each for n, each in enumerate(listed)})

    return {"items": items(), "others": items(), "one": item(), "home": odd(generator.choice(["/h", "/x"]))}


def outcome(program, entrypoint, document):
    try:
        return program.evaluate(entrypoint, document)
    except PolicyError as error:
        return str(error)


def test_generated_rules_give_the_same_without_the_index(monkeypatch):
    generator = random.Random(0)
    rules = {f"t/r{number}": generated_rule(f"r{number}", generator) for number in range(200)}
    plan = plan_modules({"t.rego": HELPERS + "\n".join(rules.values())}, list(rules))
    indexed = compile_plan(plan, {})
    monkeypatch.setattr(link, "add_guards", lambda *_: None)
    plain = compile_plan(plan, {})
    outcomes = set()

    for document in (generated_input(generator) for _ in range(60)):
        for entrypoint, text in rules.items():
            expected = outcome(plain, entrypoint, document)
            assert outcome(indexed, entrypoint, document) == expected, text
            outcomes.add(repr(expected))

    assert len(outcomes) > 100


def lines_run(program, document):
    """A count of work that does not depend on the machine's load."""
    program.evaluate("t/p", document)
    events, earlier = [], sys.gettrace()

    def trace(frame, event, _arg):
        events.append(event)
        return trace if frame.f_code.co_filename == "<rego>" else None

    sys.settrace(trace)
    try:
        program.evaluate("t/p", document)
    finally:
        sys.settrace(earlier)
    return len(events)


@pytest.mark.parametrize(
    "conditions",
    [
        'input.tool == "tool{0}"',
        'some c in input.commands; c.program == "git"; c.verb == "verb{0}"',
        'some c in input.commands; endswith(lower(c.program), "tool{0}")',
        'some c in gits; c.verb == "verb{0}"',
    ],
)
def test_rules_that_cannot_match_are_not_entered(compiled, conditions):
    rules = [f"p contains {number} if {{ {conditions.format(number)} }}" for number in range(100)]
    program = compiled("\n".join([*rules, 'gits[i] := c if { some i, c in input.commands; c.program == "git" }']))

    assert lines_run(program, {"tool": "shell", "commands": [{"program": "git", "verb": "status"}]}) < 50


def test_a_join_of_two_lists_takes_linear_work(compiled):
    program = compiled("p contains a.id if { some a in input.left; some b in input.right; b.id == a.id }")
    small, large = ([{"id": number} for number in range(size)] for size in (100, 400))

    assert lines_run(program, {"left": large, "right": large}) < 5 * lines_run(program, {"left": small, "right": small})
    assert program.evaluate("t/p", {"left": small, "right": large}) == list(range(100))
