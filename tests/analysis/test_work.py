"""The bound on work stops code that multiplies itself, and not code that is merely long."""

import pytest

from hookgate.analysis import analyse, work
from hookgate.model.call import Call
from hookgate.model.errors import TooLarge


@pytest.fixture(autouse=True)
def small_bound(monkeypatch):
    monkeypatch.setattr(work, "_STEPS", 50)


def commands_in(code):
    return analyse(Call("Bash", {"command": code}, cwd="/work", home="/home/dev")).effects.commands


@pytest.mark.parametrize("line", ["ls {n}", "cp a{n} b{n}", "cat {n} | wc -l && echo {n} > f{n}\r"])
def test_long_plain_code_is_read_to_its_end(line):
    commands = commands_in("\n".join(line.format(n=n) for n in range(200)))

    assert any("199" in command.text for command in commands)


@pytest.mark.parametrize(
    "code",
    [
        "for a in 1 2 3 4 5 6 7 8; do for b in 1 2 3 4 5 6 7 8; do touch $a$b; done; done",
        "a='ls;ls;ls;ls;'; a=$a$a$a$a; a=$a$a$a$a; a=$a$a$a$a; eval $a",
    ],
)
def test_short_code_that_multiplies_is_too_large(code):
    with pytest.raises(TooLarge):
        commands_in(code)
