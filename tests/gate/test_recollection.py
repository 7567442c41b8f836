import secrets
import zlib

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hookgate.analysis import analyse, memory
from hookgate.gate import recollection
from hookgate.gate.assessor import Assessor, Job
from hookgate.model.call import Call, Caller
from hookgate.model.limits import NO_DEADLINE
from hookgate.model.policy_input import SessionFacts
from hookgate.policy.live import LivePolicy
from hookgate.policy.settings import PolicySettings
from hookgate.state import sessions
from hookgate.state.sessions import Memory

PADDING = "# What follows is the script.\n" * 40


@pytest.fixture(scope="module")
def assessor():
    return Assessor(LivePolicy(PolicySettings(), analyse).current, bytes(32))


@pytest.fixture
def readings(monkeypatch):
    """The text of each written script that has been read."""
    texts, read = [], memory._read
    monkeypatch.setattr(
        memory, "_read", lambda language, body, *rest: texts.append(body) or read(language, body, *rest)
    )
    return texts


class Session:
    def __init__(self, assessor):
        self.assessor, self.memory = assessor, Memory("", SessionFacts("s"))

    def assess(self, tool, args, **fields):
        call = Call(tool, args, "claude-code", session="s", **{"cwd": "/w", "home": "/home/u", **fields})
        return self.assessor.assess(Job(call, Caller(), self.memory.facts, self.memory), NO_DEADLINE)

    def keep(self, assessment):
        if news := self.memory.fitted(assessment.to_remember):
            self.memory = self.memory.after(list(map(msgspec.msgpack.encode, news)))
        return assessment

    def call(self, tool, args, **fields):
        return self.keep(self.assess(tool, args, **fields))

    def run(self, command, **fields):
        return self.call("Bash", {"command": command}, **fields).decided.decision


def write(name, code):
    return "Write", {"file_path": f"/w/{name}", "content": PADDING + code}


def edit(name, old, new):
    return "Edit", {"file_path": f"/w/{name}", "old_string": old, "new_string": new}


@pytest.fixture
def session(assessor):
    return Session(assessor)


def test_a_script_is_read_once_and_not_before_it_is_run(session, readings):
    session.call(*write("a.sh", "rm -r build"))
    session.call(*write("a.sh", "rm -r build"), phase="post")
    session.run("ls; cat a.sh")
    assert readings == []

    runs = [session.call("Bash", {"command": "sh a.sh"}) for _ in range(2)]

    assert [run.call.effects.paths for run in runs] == [["/w/a.sh", "/w/build"]] * 2
    assert len(readings) == 1


def test_no_later_event_chooses_the_home_that_a_script_is_read_with(session):
    session.call(*write("a.sh", "rm -rf ~"))

    session.run("cp a.sh b.sh", home="/tmp/nobody")

    assert not session.memory.put_off
    assert session.run("sh a.sh") == "deny"


def test_a_script_with_a_secret_is_not_kept_as_it_is(session):
    token = "ghp_" + secrets.token_hex(18)
    session.call(*write("a.sh", f"TOKEN={token}; rm -rf ~"))
    session.run(f"T={token[:3]}; echo '{PADDING}' \"$T\"'_''{token[4:20]}''{token[20:]}' > b.sh")

    kept = [zlib.decompress(text) for texts in session.memory.earlier.texts.values() for text in texts]
    assert not session.memory.put_off and kept and token.encode() not in b"".join(kept)
    assert session.run("sh a.sh") == "deny"


def test_scripts_written_at_once_to_one_path_both_count(session):
    for assessment in [session.assess(*write("a.sh", f"rm {name}")) for name in "xy"]:
        session.keep(assessment)

    assert session.call("Bash", {"command": "sh a.sh"}).call.effects.paths == ["/w/a.sh", "/w/x", "/w/y"]


def test_a_late_second_reading_does_not_undo_an_edit(session):
    session.call(*write("a.sh", 'target=build\nrm -rf "$target"'))
    run = session.assess("Bash", {"command": "sh a.sh"})
    session.call(*edit("a.sh", "build", "dist"))

    session.keep(run)

    assert b"dist" in zlib.decompress(session.memory.earlier.texts["/w/a.sh"][-1])


def test_past_its_allowance_a_session_has_its_scripts_read_at_once(session, readings, monkeypatch):
    monkeypatch.setattr(sessions, "MAX_PUT_OFF_CHARS", 3 * len(PADDING))

    for name in "abc":
        session.call(*write(f"{name}.sh", "rm -rf ~"))

    assert list(session.memory.put_off) == ["/w/a.sh", "/w/b.sh"] and len(readings) == 1
    assert [session.run(f"sh {name}.sh") for name in "abc"] == ["deny"] * 3


def test_a_reading_that_finds_no_room_leaves_the_script_put_off(session, monkeypatch):
    session.call(*write("a.sh", "rm -rf ~"))
    monkeypatch.setattr(sessions, "MAX_SCRIPT_BYTES", session.memory.size)

    session.run("cp a.sh b.sh")

    assert session.run("sh a.sh") == "deny"


STEPS = [
    *(write("a.sh", code) for code in ('d=build\nrm -rf "$d"', "d=build", 'rm -rf "$1"', "python3 b.py", "rm -rf ~")),
    *(write("b.py", code) for code in ("d = 'build'", "import shutil\nd = 'build'\nshutil.rmtree(d)")),
    write("c.sql", ";\nDROP TABLE users;"),
    *(edit(name, "build", "/etc") for name in ("a.sh", "b.py")),
    edit("a.sh", "d=build", 'd=build\nrm -r "$d"/..'),
    *(
        ("Bash", {"command": command})
        for command in (
            *("sh a.sh", "cd /tmp && sh /w/a.sh ~", ". ./a.sh", "cat a.sh | sh", "PATH=/w a.sh", "ln -s a.sh l; ./l"),
            *("cp a.sh d.sh", "sh d.sh", "sed -i s,build,/usr, a.sh", "echo 'rm -r /srv' >> a.sh"),
            *("python3 b.py", "python3 -m b", "python3 -c 'import b'", "psql -h db.prod < c.sql"),
            f"cat > a.sh <<'END'\n{PADDING}rm -r /var\nEND",
        )
    ),
]


@settings(max_examples=60)
@given(first=st.sampled_from(STEPS[:8]), steps=st.lists(st.sampled_from(STEPS), min_size=3, max_size=8))
def test_putting_off_changes_no_verdict_and_no_record(assessor, first, steps):
    def outcomes():
        session = Session(assessor)
        assessments = [session.call(*step, phase=phase) for step in (first, *steps) for phase in ("pre", "post")]
        return [(each.decided, each.call) for each in assessments]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recollection, "SHORTEST_PUT_OFF", 10**9)
        read_at_once = outcomes()

    assert outcomes() == read_at_once
