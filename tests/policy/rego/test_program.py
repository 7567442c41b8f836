"""What an evaluation does when a policy or its input goes wrong."""

import copy
import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from hookgate.model.errors import DeadlineExceeded, PolicyError
from hookgate.policy.rego import UNDEFINED, compile_plan
from hookgate.policy.rego.compiler import link
from hookgate.policy.rego.opa import plan_modules


def doubling(name, first, template, times):
    """Rules name0, name1..., each of which uses the one before it twice."""
    steps = (f"{name}{n + 1} := {template.replace('X', f'{name}{n}')}" for n in range(times))
    return "\n".join([f"{name}0 := {first}", *steps])


def test_an_undefined_entrypoint_differs_from_null(compiled):
    program = compiled("p := input.x")

    assert program.evaluate("t/p", {}) is UNDEFINED
    assert program.evaluate("t/p", {"x": None}) is None


def test_an_entrypoint_that_was_not_planned_is_refused(compiled):
    with pytest.raises(PolicyError, match="not planned for t/q"):
        compiled("p := 1").evaluate("t/q", {})


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("p if {\n input.n\n startswith(input.n, `a`)\n}", "team.rego:4: startswith: operand 1 must be string but got"),
        ("p if f(input.n)\n\nf(x) if regex.match(`a`, x)", "team.rego:4: regex.match: operand 2 must be string"),
        ("p := input.n / (input.n - 1)", "team.rego:2: div: divide by zero"),
        ("p if q\np if not q\nq := input.n\nq := 2", "team.rego:5: complete rules must not produce multiple outputs"),
        ("p if regex.match(`(`, input.s)", "team.rego:2: regex.match: error parsing regexp"),
    ],
)
def test_an_error_names_the_file_and_line(compiled, rules, message):
    with pytest.raises(PolicyError) as raised:
        compiled(rules).evaluate("t/p", {"n": 1, "s": "a"})

    assert str(raised.value).startswith(message)


def test_an_error_does_not_quote_the_input_at_length(compiled):
    with pytest.raises(PolicyError) as raised:
        compiled("p if regex.match(input, `a`)").evaluate("t/p", "(" + "secret" * 1000)

    assert "secret" not in str(raised.value)


def test_without_strict_a_builtin_error_is_undefined():
    plan = plan_modules({"t.rego": "package t\np := count(input)"}, ["t/p"])

    assert compile_plan(plan, {}, strict=False).evaluate("t/p", 1) is UNDEFINED


def test_input_that_is_not_json_is_an_error_and_not_a_miss(compiled):
    with pytest.raises(PolicyError, match="tuple"):
        compiled('p if "rm" in input.words').evaluate("t/p", {"words": ("rm",)})


def test_data_that_is_not_json_is_refused(compiled):
    with pytest.raises(PolicyError, match="tuple"):
        compiled("p if some word in data.words", {"words": ("rm",)})


def test_a_value_nested_past_the_stack_is_an_error(compiled):
    with pytest.raises(PolicyError, match=r"team\.rego:2: a value is nested too deeply"):
        compiled("p := json.unmarshal(input)").evaluate("t/p", "[" * 100_000)


ENDLESS = {
    "nested loops": "p contains 1 if { some a in input.many; some b in input.many; a + b == b / 7 }",
    "loops of cheap tests": "p if { some a in input.many; some b in input.many; some c in input.many; c == `x` }",
    "a builtin in a loop": "p contains 1 if { some a in input.many; count(sort(array.concat(input.many, [a]))) == 0 }",
    "a tree of calls": "p := f60(input.n)\nf0(x) := x\n"
    + "\n".join(f"f{n + 1}(x) := f{n}(x + 1) - f{n}(x + 2)" for n in range(60)),
    "hashing": "p := count({a60})\n" + doubling("a", "input.n", "f(X)", 60) + "\nf(x) := object.get({0: [x, x]}, 0, 0)",
    "comparing": "p := a60 == b60\nf(x) := object.get({0: [x, x]}, 0, 0)\n"
    + doubling("a", "input.n", "f(X)", 60)
    + "\n"
    + doubling("b", "input.n", "f(X)", 60),
    "paths of a graph": "p := graph.reachable_paths({k: input.many | some k in input.many}, input.many)",
    "YAML aliases": "p := yaml.unmarshal(input.aliases)",
}


@pytest.mark.parametrize("name", ENDLESS)
def test_endless_work_stops_at_the_deadline(compiled, name):
    aliases = "a0: &a0 [x]\n" + "\n".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]" for n in range(60))
    document = {"n": 1, "many": list(range(20_000)), "aliases": aliases}
    program = compiled(ENDLESS[name])

    with pytest.raises(DeadlineExceeded, match=r"^team\.rego:\d+: "):
        program.evaluate("t/p", document, time.monotonic() + 0.05)


@pytest.mark.parametrize(
    "expression",
    [
        "numbers.range(0, input.huge)",
        "numbers.range_step(input.huge, 0, 2)",
        "bits.lsh(1, input.huge)",
        "to_number(input.exponent)",
        "product([input.huge | some _ in numbers.range(1, 1000)])",
        "net.cidr_expand(input.network)",
        "replace(input.text, `a`, input.text)",
        "regex.replace(input.text, `a`, input.text)",
        "strings.replace_n({`a`: input.text}, input.text)",
        "concat(input.text, split(input.text, ``))",
        "sprintf(replace(input.text, `a`, `%999999[1]d`), [1])",
        "json.marshal([input.text | some _ in split(input.text, ``)])",
        "array.flatten([letters | letters := split(input.text, ``); some _ in letters])",
        "regex.match(concat(``, [input.text | some _ in numbers.range(1, 20)]), ``)",
        "regex.match(input.text, concat(``, [input.text | some _ in numbers.range(1, 20)]))",
        "time.format([0, `UTC`, input.text])",
    ],
)
def test_a_value_past_the_limits_is_refused_before_it_is_built(compiled, expression):
    document = {"huge": 10**12, "exponent": "1e-999999999", "network": "::/0", "text": "a" * 20_000}

    with pytest.raises(PolicyError, match=r"^team\.rego:2: .*(more|longer|too long)"):
        compiled(f"p := {expression}").evaluate("t/p", document)


def test_a_constant_that_takes_too_long_is_left_to_the_evaluation(compiled, monkeypatch):
    monkeypatch.setattr(link, "FOLDING_SECONDS", 0.01)
    program = compiled("many := numbers.range(1, 9999)\np if { some a in many; some b in many; a / b == 1e9 }")

    with pytest.raises(DeadlineExceeded, match=r"^team\.rego:[23]: "):
        program.evaluate("t/p", {}, time.monotonic() + 0.01)


def test_nothing_from_a_policy_or_its_data_is_in_the_generated_source(monkeypatch):
    marker = "MARK\"'''\\n)]}; raise SystemExit # {0} {f} {all}"
    module = f"""package t
    MARK_rule[{json.dumps(marker)}][MARK_key] := 1 if some MARK_key in input.MARK_field
    MARK_function(MARK_argument) if regex.match("MARK", MARK_argument)
    p := [MARK_rule, data.text, 1234567.5] if {{ some x in input.MARK_field; MARK_function(x); x == data.text }}
    """
    sources, load = [], link.Linker.load
    monkeypatch.setattr(link.Linker, "load", lambda *args: sources.append(args[2]) or load(*args))

    program = compile_plan(plan_modules({marker: module}, ["t/p"]), {"text": marker})

    assert program.evaluate("t/p", {"MARK_field": [marker]})[1:] == [marker, 1234567.5]
    assert sources
    assert not [source for source in sources if "MARK" in source or "1234567" in source or set(source) & set("'\"")]


def test_neither_the_input_nor_a_constant_is_changed(compiled):
    program = compiled("p[k] := v if some k, v in input.given\np[k].z := 1 if k := input.extend\np.c := {}")
    document = {"given": {"a": {"x": 1}}, "extend": "a"}
    before = copy.deepcopy(document)

    with pytest.raises(PolicyError, match="keys must be unique"):
        program.evaluate("t/p", document)
    program.evaluate("t/p", {})["c"]["added"] = 1

    assert document == before
    assert program.evaluate("t/p", {}) == {"c": {}}


def test_threads_share_a_program_but_no_rule_values(compiled):
    program = compiled("q := sum(numbers.range(1, input))\np := [q, q]")

    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(lambda n: program.evaluate("t/p", n), range(1000, 1040)))

    assert results == [[n * (n + 1) // 2] * 2 for n in range(1000, 1040)]


def test_a_rule_may_have_more_conditions_than_python_has_indentation(compiled):
    conditions = "\n".join(f"not input.k{n} == {n}" for n in range(300))
    program = compiled(f"p contains 1 if {{ {conditions} }}\np contains 2")

    assert program.evaluate("t/p", {}) == [1, 2]
    assert [program.evaluate("t/p", {f"k{n}": n}) for n in (0, 40, 150, 299)] == [[2]] * 4


def nested_loops(depth):
    return f"p if {{ x0 := input; {'; '.join(f'some x{n + 1} in x{n}' for n in range(depth))} }}"


def test_loops_nest_as_deeply_as_python_allows_and_no_deeper(compiled):
    document = 0
    for _ in range(20):
        document = [document]

    assert compiled(nested_loops(20)).evaluate("t/p", document) is True
    with pytest.raises(PolicyError, match=r"team\.rego:2: this rule nests more than 20 loops"):
        compiled(nested_loops(21))


def test_rules_for_other_programs_do_not_look_at_the_commands(compiled):
    """The work is counted in calls, which do not depend on the machine's load."""
    rule = 'p contains {0} if {{ some c in input.commands; c.program == "tool{0}"; count(c.args) > 0 }}'
    program = compiled("\n".join(map(rule.format, range(200))))
    document = {"commands": [{"program": f"other{n}", "args": ["x"]} for n in range(10)]}
    calls = []

    sys.setprofile(lambda _frame, event, _arg: calls.append(event) if event.endswith("call") else None)
    try:
        found = program.evaluate("t/p", document)
    finally:
        sys.setprofile(None)

    assert found == []
    assert len(calls) < 100
    assert program.evaluate("t/p", {"commands": [{"program": "tool7", "args": ["x"]}]}) == [7]


@pytest.mark.parametrize("padding", ["", " " * 100_000], ids=["short", "long"])
def test_patterns_sought_in_one_pass_each_find_their_own_text(compiled, padding):
    in_loop = "p contains {0} if {{ some c in input.commands; regex.match(`deploy{0}$`, c.text) }}"
    direct = 'p contains -{0} if glob.match("*<{0}>*", null, input.args.code)'
    program = compiled("\n".join(rule.format(number) for number in range(1, 50) for rule in (in_loop, direct)))
    commands = [{"text": f"{padding}deploy{number}"} for number in (1, 49, 77)]

    assert program.evaluate("t/p", {"commands": commands, "args": {"code": f"{padding}<2> <3>"}}) == [-3, -2, 1, 49]


def test_patterns_too_large_for_one_pass_are_sought_one_by_one(compiled):
    program = compiled("\n".join(f"p contains {n} if regex.match(`^{n}:\\pL{{1,40}}$`, input.text)" for n in range(30)))

    assert program.evaluate("t/p", {"text": "7:abc"}) == [7]
