"""Rules give what a real OPA gives, however the compiler has rearranged them."""

import random
from pathlib import Path

import pytest
import yaml

from tests.support.two_engines import two_engines

POLICIES = yaml.safe_load(Path(__file__).with_name("policies.yaml").read_text())
DATA = {"names": ["b", "a"], "table": {"2": "two", "x": {"y": 1}}}

HELPERS = """package t
letters := {name | some name in data.names}
named(item, name) if item.name == name
either(item) if item.name == "a"
either(item) if item.name in {"c", "ab"}
tagged(item) if { some tag in item.tags; tag in letters }
searched(item) if { item.name == "c" } else if regex.match(`^.b`, item.name)
label(item) := "x" if item.kind == "a"
else := item.name
by_name[item.name][index] := item if some index, item in input.items
"""
# Conditions that the compiler indexes, screens, inlines or shares. None of these can raise an error.
SAFE = [
    *('X.name == "a"', '"b" == X.kind', 'X.name != "b"', "X.name in letters", "X.kind in data.names", "X.name == 1"),
    *("letters[X.name]", "data.table[X.kind]", 'X.name in ["c", 1]', "X.kind == true", "X.kind != null", "X.kind"),
    *('named(X, "c")', "either(X)", "not either(X)", 'not X.name == "a"', "not X.name in letters", "tagged(X)"),
    *("not tagged(X)", 'label(X) == "x"', '"a" in X.tags', 'X.tags[0] == "b"', 'X.tags == ["a"]', "X.name == X.kind"),
    *("X.name > 0", "is_string(X.name)", 'input.mode == "a"', "not input.mode", "X.name == input.mode"),
    *("X.tags != {}", "X.name in {V | some V in X.tags}", "index in {V | some V in X.tags}"),
    *("some V in letters; V == X.name", "some V in letters; V in X.tags", "some V in letters; by_name[V]"),
    *(
        'some V in X.tags; V == "c"',
        'every V in X.tags { V != "a" }',
        "count([V | some V in X.tags; V in letters]) > 0",
    ),
    *('some V in input.items; V.name == "b"; V != X', 'some V in letters; input.mode == "b"; X.kind == V'),
]
RAISING = [
    *(
        'startswith(X.name, "a")',
        'contains(X.kind, "b")',
        "count(X.tags) == 1",
        'lower(X.name) == "a"',
        "X.name + 1 == 2",
    ),
    *("regex.match(`b$`, input.mode)", "not regex.match(`c`, X.kind)", "searched(X)", "regex.match(``, X.name)"),
    *("regex.match(`^a`, X.name)", 'glob.match("?b", [], X.kind)', "strings.any_suffix_match(X.name, letters)"),
    *("some V in letters; endswith(X.name, V)", 'some V in ["^c", "(?i)B$"]; regex.match(V, X.name)'),
    *('some V in ["a*", "c"]; glob.match(V, [], X.kind)', 'some V in ["^c", "("]; regex.match(V, X.name)'),
    *('concat("-", ["a", X.name]) == "a-b"', 'strings.any_prefix_match([X.name, X.kind], {"ab", "c", "xyz"})'),
    *('strings.any_suffix_match([X.name], ["", "b"])', 'strings.any_suffix_match(X.tags, {"ab", "c"})'),
    *("some V in [`\\Qa`, `b\\E`]; regex.match(V, X.name)", 'object.get(X, "kind", "a") == "a"'),
]
VALUES = ["X.kind", "[index, 1]", '{"tags": X.tags}', "{t | some t in X.tags}", '"fixed"']
HEADS = [
    *("R contains [index, X.name] if", "R contains index if", "R if", "R[X.name] := X.kind if"),
    *("R[X.name][index] := X if", "R[X.kind] contains index if", "R := X.kind if", "R := [index] if"),
]


@pytest.mark.parametrize("name", POLICIES)
def test_policies(opa_url, name):
    case = POLICIES[name]

    with two_engines(opa_url, {"t.rego": "package t\n" + case["rules"]}, ["t/p"], DATA) as engines:
        assert not engines.disagreements((document, "t/p", document) for document in case["inputs"])


def generated_rule(name, generator):
    """OPA picks its own order for the bodies of a rule that ends at its first success, so such a rule gets one."""
    head = generator.choice(HEADS)
    definitions = []
    for _ in range(1 if head == "R if" else generator.randint(1, 3)):
        definition = f"{name}{head[1:]} {generated_body(generator)}"
        while head.startswith("R :=") and generator.random() < 0.6:
            definition += f" else := {generator.choice(VALUES)} if {generated_body(generator)}"
        definitions.append(definition)
    return "\n".join(definitions).replace("X", "item")


def generated_body(generator):
    start = generator.choice(["some index, X in input.items"] * 3 + ["index := 0; X := input.items[index]"])
    conditions = generator.choices(SAFE + RAISING, k=generator.randint(1, 3))
    lines = [condition.replace("V", f"v{number}") for number, condition in enumerate(conditions)]
    return f"{{ {'; '.join([start, *lines])} }}"


def generated_input(generator):
    def value():
        return generator.choice(["a", "b", "c", "ab", "x"] if generator.random() < 0.9 else [1, True, None, ["a"]])

    def item():
        fields = {"name": value(), "kind": value(), "tags": [value() for _ in range(generator.randint(0, 2))]}
        return {key: held for key, held in fields.items() if generator.random() < 0.9}

    items = [item() if generator.random() < 0.95 else value() for _ in range(generator.randint(0, 3))]
    return {
        "items": generator.choice([items] * 8 + [{f"k{n}": each for n, each in enumerate(items)}, 1]),
        "mode": value(),
    }


@pytest.mark.parametrize("seed", range(3))
def test_generated_rules(opa_url, seed):
    generator = random.Random(seed)
    rules = {f"r{number}": generated_rule(f"r{number}", generator) for number in range(80)}
    questions = [
        (f"{text} on {document}", f"t/{name}", document)
        for name, text in rules.items()
        for document in (generated_input(generator) for _ in range(10))
    ]

    with two_engines(
        opa_url, {"t.rego": HELPERS + "\n".join(rules.values())}, [f"t/{name}" for name in rules], DATA
    ) as engines:
        assert not engines.disagreements(questions)
        assert (
            sum(engines.embedded_answer(*question[1:]) not in ("undefined", [[]], [{}]) for question in questions) > 80
        )
