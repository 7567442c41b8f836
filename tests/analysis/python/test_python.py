import base64
import time
import zlib
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookgate.analysis import python
from hookgate.analysis.python.registry import HANDLERS
from hookgate.model.errors import DeadlineExceeded, TooDeep, TooLarge
from tests.support.facts import assert_case, cases_in, effects_of, facts_of

CASES = cases_in(Path(__file__).with_name("cases"))
CODES = [case.values[0]["code"] for case in CASES]
PIECES = sorted({piece for code in CODES for piece in code.replace("(", " ( ").replace(")", " ) ").split(" ")})
PADDING = "\n#" + " padding" * 20


@pytest.mark.parametrize("case", CASES)
def test_effects(case):
    assert_case(case, facts_of("python", case["code"]))


@pytest.mark.parametrize("case", CASES)
def test_the_short_cuts_for_long_programs_hide_no_effect(case):
    assert_case(case, facts_of("python", case["code"] + PADDING))


def test_code_that_names_nothing_with_an_effect_is_not_parsed(monkeypatch):
    monkeypatch.delattr(python, "Interpreter")

    assert not facts_of("python", "import os, json\nprint(json.dumps(os.path.join('a', 'b')))" + PADDING)


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_byte_order_mark_and_other_line_endings_change_nothing(newline):
    assert facts_of("python", f"\ufeffimport os # a{newline}os.remove('/a'){newline}") == {"delete /a"}


def test_follows_one_decoder_into_another():
    blob = base64.b64encode(zlib.compress(b"os.remove('/a')"))

    assert "delete /a" in facts_of("python", f"exec(zlib.decompress(base64.b64decode({blob})))")


@pytest.mark.parametrize(
    ("command", "fact"),
    [
        ("python3 -c 'print(\"rm /a\")' | sh", "delete /a"),
        ("python3 -c 'import os, sys; os.remove(sys.argv[1])' /a", "delete /a"),
        ("cat /s | python3 -c 'import sys; print(sys.stdin.read())'", "file /s > output"),
        ("curl https://a.test | python3 -c 'import sys; exec(sys.stdin.read())'", "network a.test > interpreter"),
        ("echo 'os.remove(\"/a\")' > m.py; python3 -c 'import m'", "delete /a"),
    ],
)
def test_data_passes_between_the_shell_and_python(command, fact):
    assert fact in facts_of("bash", command)


def test_a_write_is_judged_once_for_all_the_processes_that_are_alike():
    start = "if x: p = subprocess.Popen(['cat'])\nif x: text = subprocess.check_output(['date'])\n"

    commands = effects_of("python", start * 20 + "p.stdin.write(text)").commands

    assert [command.stdin for command in commands if command.stdin] == ["$(date)"]


@pytest.mark.parametrize(
    ("program", "text", "between", "fact"),
    [
        ("'sh'", "rm a", "os.chdir('/b')", "delete /b/a"),
        ("'sh'", "sh /f", "open('/f', 'w').write('rm /a')", "delete /a"),
        ("['xargs', 'cat']", "/f", "os.symlink('/a', '/f')", "read /a"),
    ],
)
def test_a_write_to_a_process_is_judged_again_once_anything_has_changed(program, text, between, fact):
    write = f"p.stdin.write({text!r})"

    assert fact in facts_of("python", f"p = subprocess.Popen({program})\n{write}\n{between}\n{write}")


def test_each_output_that_a_process_shows_is_shown():
    code = "p = subprocess.Popen('cat >&2')\na, b = [subprocess.check_output(['date']) for _ in (1, 2)]\n"
    code += "p.stdin.write(a)\np.stdin.write(b)"

    assert [command.prints for command in effects_of("python", code).commands if command.text == "date"] == [True] * 2


def test_a_function_whose_write_was_judged_before_still_counts_as_acting():
    send = "def send(text):\n    p.stdin.write(text)  # " + "x" * 2**17 + "\n    pass\n"
    code = f"p = subprocess.Popen(['cat'])\n{send}p.stdin.write('a')\nsend('a')\nsend('b')"

    assert "opaque unread" in facts_of("python", code)


def test_every_option_of_a_text_is_written_in_one_go():
    code = "text = 'ls;'\n" + "".join(f"if x: text = 'rm /{n};'\n" for n in range(20))
    code += "open('/f', 'w').write(text)\nos.system('sh /f')"

    assert sum(file.op == "write" for file in effects_of("python", code).files) == 2
    assert {f"delete /{n}" for n in range(20)} <= facts_of("python", code)


@pytest.mark.parametrize("place", ["if {}: pass", "x: {} = 1", "def f(a={}): pass", "def f() -> {}: pass"])
@pytest.mark.parametrize(
    ("expression", "after"),
    [("os.remove('/a')", ""), ("[g := os.remove]", "g('/a')"), ("[0 for d['k'] in ['/a']]", "os.remove(d['k'])")],
)
def test_an_expression_whose_value_is_not_used_may_still_act(place, expression, after):
    assert "delete /a" in facts_of("python", f"d = {{}}\n{place.format(expression)}\n{after}")


def test_a_long_sum_is_not_too_deep():
    assert facts_of("python", "os.remove('/a'" + " + ''" * 3000 + ")") == {"delete /a"}


def test_an_effect_after_much_other_code_is_found():
    assert "delete /a" in facts_of("python", "x = f(1, 'a')\n" * 5000 + "os.remove('/a')")


@pytest.mark.parametrize("use", ['("$TOKEN")', '("/a").write("x")', '("/a")[0].write("x")'])
def test_no_library_call_loses_an_effect_in_a_long_program(use):
    names = [name for name in HANDLERS if "." in name and "(" not in name and "*" not in name]
    codes = [f"import {name.partition('.')[0]}\nprint({name}{use})" for name in names]

    assert [code for code in codes if set(facts_of("python", code)) - set(facts_of("python", code + PADDING))] == []


def test_calls_that_multiply_end_as_opaque():
    levels = [f"def f{n}(p):\n    f{n - 1}(p); f{n - 1}(p); f{n - 1}(p)" for n in range(1, 11)]

    assert "opaque unread" in facts_of(
        "python", "\n".join(["def f0(p): os.remove(p)", *levels, "f10('/a'); os.remove('/b')"])
    )


def test_deep_nesting_is_refused():
    with pytest.raises(TooDeep):
        effects_of("python", "os.remove(" + "(" * 5000 + "1" + ")" * 5001)


def test_stops_at_the_deadline():
    with pytest.raises(DeadlineExceeded):
        effects_of("python", "os.remove('/a')\n" * 5000, deadline=time.monotonic() - 1)


@given(
    st.lists(st.sampled_from(PIECES) | st.sampled_from(CODES) | st.text(max_size=3), max_size=20),
    st.sampled_from(" \n"),
)
def test_no_text_crashes_it(pieces, separator):
    with suppress(TooDeep, TooLarge):
        effects_of("python", separator.join(pieces))


@given(st.sampled_from(CODES))
def test_code_quoted_as_data_has_no_effect(code):
    assert not facts_of("python", f"import os\n\n\nexample = {code!r}")
