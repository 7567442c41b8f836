"""What the shim sends when the gate asks, and what the gate makes of it."""

import json
import os
import subprocess
import sys

import pytest

import hookgate
from hookgate.hosts import HOSTS
from hookgate.shim.exchange import RECORD_HEADER
from hookgate.shim.facts import MAX_ROUNDS
from hookgate.shim.hook import Hook
from hookgate.shim.surroundings import Surroundings
from tests.support.hooks import ALL_HOSTS, event, outcome, shell_event
from tests.support.workspace import open_gate

HARM = "rm -rf ~"


class Shim:
    """The shim's own logic, before a real gate. `calls` are the rounds of the last event."""

    def __init__(self, shop, host="claude-code"):
        self.shop, self.host = shop, HOSTS[host]

    def fire(self, body):
        self.calls, self.verdicts = [], []
        hook = Hook(self.host.wire, "pre", self._send, "gate", 60, Surroundings.of_process())
        return outcome(self.host.name, hook.answer(lambda: json.dumps(body).encode()))

    def shell(self, code):
        return self.fire(shell_event(self.host.name, code, session=self.shop.session, cwd=self.shop.folder))

    def _send(self, phase, body, seconds):
        self.calls.append(self.host.decode(body, phase))
        self.verdicts.append(verdict := self.shop.gate.check(self.calls[-1]))
        return {RECORD_HEADER: verdict.id}, self.host.encode(verdict, phase)


@pytest.fixture
def shim(shop, monkeypatch):
    monkeypatch.chdir(shop.folder)
    return Shim(shop)


@pytest.mark.parametrize("host", ALL_HOSTS)
def test_only_the_last_round_is_a_verdict(shop, shim, host):
    shim = Shim(shop, host)
    shop.write({"notes.md": "idea"})

    assert shim.shell("git status; cat notes.md")[0] == "allow"
    assert len(shim.calls) == 1
    assert shim.shell("rm notes.md")[0] == "allow"
    asking, verdict = shim.verdicts
    assert (asking.decision, asking.id) == ("deny", "")
    assert HOSTS[host].wire.allow != json.loads(HOSTS[host].encode(asking, "pre"))
    assert json.loads((shop.copies()[0] / "manifest.json").read_text())["record"] == verdict.id


FILES = {
    "run.sh": "echo run",
    "outer.sh": "bash run.sh",
    "my file.sh": "echo spaced",
    "plain": "echo plain",
    "tool.py": "print(1)",
    "pkg/job.py": "print(2)",
    "sub/deep.sh": "echo deep",
    "../../own.sh": "echo own",
    "keys.json": "{}",
    "sub/keys.json": "{}",
    "binary": "\0ELF",
    "no\xa0break.sh": "echo odd",
    "zero\u200bwidth.sh": "echo unseen",
}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        *[
            (code, ["run.sh"])
            for code in (
                *("./run.sh", "bash run.sh", "/bin/sh -e run.sh keys.json", ". run.sh", "source ./run.sh"),
                *("bash -o pipefail run.sh", "A=1 sudo -u me timeout 5 ./run.sh", "bash<run.sh", "b\\ash 'run'.sh"),
                *("cat run.sh | sudo bash", "sh -c 'ls; ./run.sh'", "if true; then ./run.sh; fi", "$PWD/run.sh"),
                *(
                    "ionice bash run.sh",
                    "cp run.sh x; sh x",
                    """python -c 'import os; os.system("./run.sh")'""",
                    'echo "$(./run.sh)"',
                ),
                *("bash \\\n  run.sh", "# it's fine\nbash run.sh # isn't it", 'eval "$(cat run.sh)"'),
                *('bash -c "$(cat run.sh)"', "bash <(cat run.sh)", "cat run.sh | bash -s -- x", "bash 2>&1 run.sh"),
                *("$SHELL run.sh", 'f=run.sh; bash "$f"', "bash ru*.sh", 'echo "a\nb"; bash run.sh; echo "c"'),
            )
        ],
        ("bash outer.sh", ["outer.sh", "run.sh"]),
        ("bash 'my file.sh'", ["my file.sh"]),
        ("chmod +x plain && ./plain", ["plain"]),
        ("uv run python3.12 -u tool.py keys.json", ["tool.py"]),
        ("python -m pkg.job", ["pkg/job.py"]),
        ("cd sub && sh deep.sh", ["sub/deep.sh"]),
        ("sh deep.sh; cd sub; sh deep.sh", ["sub/deep.sh"]),
        ("cd pkg; cd ..; " * 20 + "cd sub; sh deep.sh", ["sub/deep.sh"]),
        ('f=x; sh "$f"; f=run.sh; sh "$f"', ["run.sh"]),
        ("sh no\xa0break.sh; sh zero\u200bwidth.sh", ["no\xa0break.sh", "zero\u200bwidth.sh"]),
        ("~/own.sh", ["../../own.sh"]),
        ("cat run.sh keys.json; git add tool.py ./run.sh", []),
        ("cat keys.json | python -m json.tool", []),
        ("cat keys.json; python tool.py", ["tool.py"]),
        ("python -m json.tool keys.json", []),
        ("sudo cat ./keys.json sub/keys.json", []),
        ("""python -c 'open("./keys.json")'""", []),
        ("./binary; bash missing.sh; bash sub; bash pipe", []),
    ],
)
def test_the_scripts_that_a_call_runs_are_sent_and_no_other_file(shop, shim, code, expected):
    shop.write(FILES)
    os.mkfifo(shop.folder / "pipe")

    shim.shell(code)

    assert shim.calls[-1].scripts == {os.path.normpath(shop.folder / name): FILES[name] for name in expected}


@pytest.mark.parametrize(
    ("files", "code", "decision"),
    [
        ({"a.sh": b"# \xff\nr\0m -rf ~"}, "sh a.sh", "deny"),
        ({"a.js": b"//\0\nrequire('child_process').execSync('rm -rf ~')"}, "node a.js", "deny"),
        ({"a.sh": HARM}, "sh /proc/self/cwd/a.sh", "deny"),
        ({"a.sh": "#\n" * 2**20}, "sh a.sh", "ask"),
        ({f"{n}.py": "#" * 2**20 for n in range(4)}, "python 0.py; python 1.py; python 2.py; python 3.py", "ask"),
        ({f"{n}.sh": f"sh {n + 1}.sh" for n in range(MAX_ROUNDS + 1)}, "sh 0.sh", "deny"),
        ({"package.json": json.dumps({"scripts": {"nuke": HARM}})}, "npm run nuke", "deny"),
        ({"Makefile": f"wipe:\n\t{HARM}\n"}, "make wipe", "deny"),
    ],
    ids=range(8),
)
def test_no_script_goes_unread_in_silence(shop, shim, files, code, decision):
    shop.write(files)

    assert shim.shell(code)[0] == decision


def test_a_look_that_finds_nothing_at_stake_needs_no_slow_import(shop):
    shop.write({"build.sh": "cp README.md out.md"})
    script, source, target = (str(shop.folder / name) for name in ("build.sh", "README.md", "out.md"))
    asked = [{"kind": "script", "path": script}, {"kind": "overwrite", "path": target, "names": [source]}]
    code = f"""
import sys; sys.path[:0] = [{hookgate.__path__[0]!r} + "/.."]
from hookgate.workspace.looker import Looker
answers = Looker("/", "/", {str(shop.state)!r}, {{}}, 1e12).answer({{"asked": {asked!r}}})
print([each["known"] for each in answers], {{"re", "json", "subprocess"}} & set(sys.modules))"""

    assert subprocess.check_output([sys.executable, "-I", "-S", "-c", code], text=True) == "[True, True] set()\n"


@pytest.mark.parametrize("name", ["a.ENV", ".envrc", ".env.local", "a.vars", "app-secrets", "credentials.sh", "env.sh"])
def test_a_file_of_settings_is_known_by_its_name(shop, shim, name):
    shop.write({name: "A=one"})
    shim.shell(f"source ./{name}")

    assert list(shim.calls[-1].scripts.values()) == ["A=one" if name == "env.sh" else ""]


def test_the_values_in_a_file_of_settings_stay_on_the_machine(shop, shim):
    shop.write({".env": f"A=one\r\nexport B='two\nlines' # three\nC=\"four\"\nD=$({HARM})\n"})

    assert shim.shell("source .env")[0] == "deny"
    assert [text.strip() for text in shim.calls[-1].scripts.values()] == [f"D=$({HARM})"]


GENERATED = "#! /bin/sh\n# Generated by GNU Autoconf 2.71.\n" + 'eval "$as_x"; rm -f -r "$ac_tmp"/* $ac_files\n' * 4000


@pytest.mark.parametrize(
    ("path", "body", "decision"),
    [
        ("./configure", GENERATED, "allow"),
        ("./configure", f"{GENERATED}{HARM}\n", "deny"),
        ("./configure", "#! /bin/sh\n# Generated by GNU Autoconf\nd=~; rm -rf $d\n", "deny"),
        ("../../google-cloud-sdk/bin/gcloud", GENERATED.replace("Generated", "Written"), "allow"),
        ("node_modules/.bin/tool", 'rm -rf "$DIR"/*', "allow"),
        ("../../bin/tidy", HARM, "deny"),
    ],
    ids=range(6),
)
def test_installed_programs_and_generated_scripts_run(shop, shim, path, body, decision):
    shop.write({path: body})

    assert shim.shell(f"{path} --version")[0] == decision


def test_a_script_that_the_session_wrote_is_read_wherever_it_lies(shop, shim):
    path = shop.folder / "node_modules/.bin/tool"
    shim.fire(event("claude-code", "Write", {"file_path": str(path), "content": HARM}, shop.session, shop.folder))
    shop.write({path: HARM})

    assert shim.shell(str(path))[0] == "deny"


@pytest.mark.parametrize(
    ("tool", "args", "rounds"),
    [
        ("Bash", {"command": "cat note"}, 1),
        ("Bash", {"command": "base64 <door/id_rsa"}, 1),
        ("Bash", {"command": "cat door/*"}, 1),
        ("Bash", {"command": "cat door/../.ssh/id_rsa"}, 1),
        ("Read", {"file_path": "note"}, 1),
        ("Bash", {"command": "cd docs && cat inner"}, 1),
        ("Bash", {"command": "a=no; cat ${a}te"}, 2),
    ],
)
def test_a_link_is_judged_by_where_it_leads(shop, shim, tool, args, rounds):
    shop.write({"../../.ssh/id_rsa": "key"})
    shop.run("ln -s ~/.ssh/id_rsa note; ln -s ~/.ssh door; ln -s ../note docs/inner")

    decision, reason = shim.fire(event("claude-code", tool, args, shop.session, shop.folder))

    assert (decision != "allow", "/.ssh" in reason, len(shim.calls)) == (True, True, rounds)
    assert rounds == 1 or shim.calls[1].facts.revises == shim.verdicts[0].id


def test_a_call_that_is_judged_twice_spends_the_budget_once(shop, shim, tmp_path):
    shop.run("ln -s README.md note")

    with open_gate(tmp_path / "gate", call_budget=3) as shop.gate:
        outcomes = [(shim.shell("a=no; cat ${a}te")[0], len(shim.calls)) for _ in range(4)]

    assert outcomes == [("allow", 2)] * 3 + [("deny", 1)]


def test_a_gemini_path_without_its_slash_is_also_followed_from_the_root(shop, shim):
    shop.run("ln -s ~/.ssh/id_rsa note")

    assert Shim(shop, "gemini").fire(event("gemini", "read_file", {"path": str(shop.folder / "note")[1:]}))[0] == "deny"


@pytest.mark.parametrize("code", ["git reset --hard", "git clean -fdx", "rm -r src", "git stash drop", "git push"])
def test_looking_changes_nothing_and_runs_nothing_that_the_repository_configures(shop, shim, code):
    mark = f"touch {shop.home}/ran"
    shop.run("echo a >> README.md; git stash -q; echo b > new; sed -i s/app/ppa/ src/app.py; touch src/util.py")
    shop.write({".gitattributes": "* filter=Odd.one diff=d", ".git/hooks/post-index-change": f"#!/bin/sh\n{mark}"})
    keys = "core.fsmonitor core.pager filter.Odd.one.clean filter.Odd.one.process diff.d.textconv diff.external"
    shop.run(f"chmod +x .git/hooks/*; for key in {keys}; do git config $key '{mark}'; done")
    before = shop.files(with_git=True)

    shim.shell(code)

    assert all(answer.known for answer in shim.calls[-1].facts.answers)
    assert (shop.files(with_git=True), (shop.home / "ran").exists()) == (before, False)
    shop.run("git status", check=False)
    assert (shop.home / "ran").exists()
