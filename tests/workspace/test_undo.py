import os
import shlex
import stat
import tempfile
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hookgate.workspace import copies
from hookgate.workspace.repository import Repository
from tests.support.server import run_cli
from tests.support.workspace import COMMITTED, Workspace


def do(shop, command):
    verdict = shop.ask(command)
    assert verdict.decision != "deny"
    shop.run(command)
    return verdict.id


def cli(shop, monkeypatch, *args):
    monkeypatch.chdir(shop.folder / "src")
    return run_cli("undo", *args)


def test_a_folder_comes_back_whole_with_modes_and_links(shop, monkeypatch):
    shop.run("cd docs; echo a > run; chmod 750 run; ln -s run link; mkdir -m 700 empty own; echo b > own/$'\\xff\\n'")
    before = shop.files()
    record = do(shop, "rm -rf docs")

    assert record in cli(shop, monkeypatch, "--list").output
    assert "Put back docs/" in cli(shop, monkeypatch).output
    assert shop.files() == before
    assert {stat.S_IMODE((shop.folder / "docs" / name).stat().st_mode) for name in ("empty", "own")} == {0o700}
    assert "undone" in cli(shop, monkeypatch, "--list").output
    assert "Nothing is left to undo" in cli(shop, monkeypatch).output


def test_each_undo_goes_one_call_back_and_passes_over_one_that_never_ran(shop):
    shop.run("echo 1 > a; echo 2 > b; echo A=1 > .env")
    do(shop, "rm a")
    do(shop, "rm b")
    assert shop.ask("rm .env").decision == "ask"

    assert [shop.undo(), shop.undo()] == ["Put back b.", "Put back a."]


@pytest.mark.parametrize("newer", ["echo newer > d/a", "mkdir d/a; echo newer > d/a/b", "rmdir d; ln -s docs d"])
def test_newer_work_is_saved_before_it_is_replaced(shop, newer):
    shop.run("mkdir d; echo older > d/a")
    older = shop.files()
    do(shop, "rm d/a")
    shop.run(newer)
    newest = shop.files()

    said = shop.undo()
    assert shop.files() == older
    shop.undo(said.rpartition("`undo ")[2].partition("`")[0])
    assert shop.files() == newest


def test_a_file_that_a_search_spared_keeps_its_later_edits(shop):
    shop.run("echo 1 > a.md; echo 2 > b.md")
    do(shop, "rm $(echo b.md | rev | rev)")
    shop.run("echo later > a.md")

    assert shop.undo() == "Put back b.md."


@pytest.mark.parametrize(
    ("setup", "command"),
    [
        ("echo 1 >> README.md; echo n > new; git add .; echo 2 >> README.md", "git reset -q --hard"),
        ("echo 1 >> README.md; git commit -qam second; echo 2 >> README.md", "git reset -q --hard HEAD~"),
        ("git checkout -qb fix; echo a > a; git add a; git commit -qm a; git checkout -q main", "git branch -D fix"),
        ("echo 1 >> README.md; git stash -q; echo a > a; git stash -qu", "git stash clear"),
    ],
)
def test_commits_stashes_and_staged_work_come_back_though_git_has_pruned_them(shop, setup, command):
    state = "git for-each-ref; git stash list --format=%H; git status -s; git diff; git diff --cached"
    shop.run(setup)
    before = shop.run(state)
    do(shop, command)
    shop.run("git reflog expire --expire=now --all; git prune --expire=now")

    shop.undo()

    assert shop.run(state) == before


def test_a_call_s_many_losses_are_made_durable_together_before_its_verdict(shop, monkeypatch):
    shop.write({f"{number}.txt": "old" for number in range(20)})
    events, check, fsync = [], shop.gate.check, os.fsync
    monkeypatch.setattr(shop.gate, "check", lambda call: events.append("ask") or check(call))

    def noted_fsync(file):
        synced = os.fstat(file)
        names = {path: path.name for path in shop.state.glob("copies/*/*")}
        names |= dict.fromkeys((shop.state, *shop.state.glob("copies"), *shop.state.glob("copies/*")), "folder")
        events.extend(name for path, name in names.items() if os.path.samestat(path.stat(), synced))
        fsync(file)

    monkeypatch.setattr(os, "fsync", noted_fsync)

    assert shop.ask("; ".join(f"cp README.md {number}.txt" for number in range(20))).decision == "allow"
    assert events == ["ask", "data", "manifest.json.new", *["folder"] * 3, "ask", "manifest.json.new"]

    monkeypatch.setattr(copies, "MANIFEST", "missing/manifest.json")
    verdict = shop.ask("rm 0.txt")
    assert verdict.decision == "deny" and verdict.id, "The denial has a record."


def test_git_is_asked_no_more_often_about_many_files_than_about_one(shop, monkeypatch):
    shop.write({f"build/{number}.txt": "old" for number in range(20)})
    started, start = [], Repository.start
    monkeypatch.setattr(Repository, "start", lambda self, *args: started.append(args[0]) or start(self, *args))

    shop.ask("; ".join(f"cp README.md build/{number}.txt" for number in range(20)))

    assert "check-ignore" in started and len(started) == len(set(started))


def test_a_database_file_is_saved_before_its_tables_are_dropped(shop):
    shop.write({"db.sqlite3": "rows"})
    assert shop.ask("sqlite3 db.sqlite3 'drop table orders'").decision == "ask"
    shop.write({"db.sqlite3": ""})

    assert (shop.undo().partition("\n")[0], shop.files()["db.sqlite3"][1]) == ("Put back db.sqlite3.", b"rows")


def test_a_branch_that_has_gone_on_is_left_alone(shop):
    shop.run("echo 1 >> README.md; git commit -qam dropped")
    do(shop, "git reset -q --hard HEAD~")
    shop.run("git commit -qm newer --allow-empty")

    name = shop.undo().split()[-1].rstrip(".")

    assert [shop.run(f"git log -1 --format=%s {branch}") for branch in ("main", name)] == ["newer\n", "dropped\n"]


def test_copies_are_private_and_lie_outside_the_workspace(shop):
    shop.run("echo A=1 > .env")
    before = shop.files(with_git=True)

    shop.ask("rm .env")

    (copy,) = shop.copies()
    assert shop.files(with_git=True) == before
    assert not any(path.stat().st_mode & 0o077 for path in (copy.parent, copy, *copy.iterdir()))
    assert {shop.ask_by_text(f"{verb} {copy}/data").decision for verb in ("cat", "rm")} <= {"ask", "deny"}


def test_old_copies_make_room_and_young_ones_do_not(shop, monkeypatch):
    shop.run("for name in a b c d; do head -c 50000 /dev/zero > $name; done")
    monkeypatch.setattr(copies, "MAX_TOTAL_BYTES", 120_000)

    def age(copy, seconds):
        os.utime(copy / "data", (time.time() - seconds - 1,) * 2)

    assert [shop.ask(f"rm {name}").decision for name in "abc"] == ["allow", "allow", "ask"]
    first, second = shop.copies()
    age(first, copies.PROTECTED_SECONDS)
    assert shop.ask("rm c").decision == "allow"
    age(second, copies.MAX_AGE_SECONDS)
    shop.undo()
    assert len(shop.copies()) == 1 and not first.exists() and not second.exists()


def test_copies_made_on_suspicion_give_way_to_one_that_a_verdict_rests_on(shop, monkeypatch):
    shop.run("head -c 50000 /dev/zero | tee a run.log")
    monkeypatch.setattr(copies, "MAX_TOTAL_BYTES", 120_000)

    assert {shop.ask(command).decision for command in ("rm run.log", "rm run.log", "rm a", "rm a")} == {"allow"}
    assert shop.ask("rm a").decision == "ask"


def test_a_damaged_copy_changes_nothing(shop, monkeypatch):
    shop.run("echo older > a")
    record = do(shop, "echo newer > a")
    (shop.copies()[0] / "data").write_bytes(b"o")

    result = cli(shop, monkeypatch, record)

    assert (result.exit_code, "cut short" in result.output) == (1, True)
    assert (shop.folder / "a").read_text() == "newer\n"


FOLDERS = ["", "src/", "docs/", "docs/old drafts/", "lib/", "dist/", "node_modules/", "tmp/"]
NAMES = ["a.txt", "b.md", "app.py", "-x", "it's.txt", "[id].ts", "ü.md", ".hidden", "run.log", "guide.md"]
PATHS = st.builds(str.__add__, st.sampled_from(FOLDERS), st.sampled_from(NAMES)) | st.sampled_from(list(COMMITTED))
STATES = st.sampled_from(["untracked", "committed", "changed", "staged", "staged and changed", "executable", "link"])
# Every operand is a fixed name below the scratch repository, and no link leads out of it.
CALLS = [
    *("rm -f {a}", "rm -f {a} {b}", "rm -rf {d}", "rm -rf {d}/*", "rm -f ./*.md", "cd {d} && rm -f ./*.txt"),
    *("unlink {a}", "echo new > {a}", ": > {a}", "truncate -s 0 {a}", "echo new | tee {a}", "sed -i d {a}"),
    *("cp {a} {b}", "mv {a} {b}", "cp {a} {d}", "mv {a} {d}", "cp -r {d}/. {e}", "mv {d} {e}", "ln -sf nowhere {a}"),
    *("mv {a} {d}/ && rm -rf {d}", "mv {a} {b}; rm -f {b}", "dd if=/dev/null of={a}", "install {a} {b}"),
    *("find {d} -name '*.md' -delete", "find {d} -type f -exec rm {{}} +", 'for f in {d}/*; do rm -f "$f"; done'),
    *("git reset --hard", "git checkout -- {a}", "git checkout {a}", "git checkout HEAD {a}", "git restore {d}"),
    *("git restore --staged --worktree {a}", "git clean -fd", "git clean -fdx {d}", "git rm -rf {d}"),
    *("git checkout -f", "git add -A; git reset --hard", "git reset --hard; git clean -fd", "git mv -f {a} {b}"),
]
OPERAND = PATHS.map(lambda path: shlex.quote("./" + path))
FOLDER = st.sampled_from(FOLDERS[1:]).map(lambda folder: shlex.quote("./" + folder.rstrip("/")))


def fill(shop, files):
    """Gives the files whose content is in no commit."""
    tracked = [path for path, state in files.items() if state in ("committed", "changed")]
    staged = [path for path, state in files.items() if state.startswith("staged")]
    shop.write({path: f"first {path}\n" for path in files})
    shop.run(shlex.join(["git", "--literal-pathspecs", "add", "-f", "--", *tracked]) + "; git commit -qm more; true")
    shop.run(shlex.join(["git", "--literal-pathspecs", "add", "-f", "--", *staged]))
    shop.write({path: f"second {path}\n" for path, state in files.items() if state.endswith("changed")})
    for path, state in files.items():
        if state == "executable":
            (shop.folder / path).chmod(0o751)
        elif state == "link":
            (shop.folder / path).unlink()
            (shop.folder / path).symlink_to("target.txt")
    rebuilt = {path for path in files if path.startswith(("dist/", "node_modules/"))}
    return {path for path, state in files.items() if state != "committed"} - rebuilt


@settings(max_examples=int(os.environ.get("UNDO_EXAMPLES", 20)))
@given(files=st.dictionaries(PATHS, STATES, min_size=4, max_size=14), data=st.data())
def test_undo_brings_back_all_that_an_allowed_call_destroys(gate, template, files, data):
    operands = st.sampled_from([shlex.quote("./" + path) for path in files]) | OPERAND
    with tempfile.TemporaryDirectory() as root, pytest.MonkeyPatch.context() as patch:
        shop = Workspace(root, gate, template)
        patch.setenv("HOME", str(shop.home))
        own = fill(shop, files)
        for call in data.draw(st.lists(st.sampled_from(CALLS), min_size=3, max_size=3)):
            words = {"a": operands, "b": operands, "d": FOLDER, "e": FOLDER}
            command = call.format(**{name: data.draw(choices) for name, choices in words.items()})
            before, saved = shop.files(), shop.copies()
            verdict = shop.ask(command)
            if verdict.decision != "allow":
                continue
            shop.run(command, check=False)
            if shop.copies() != saved:
                shop.undo(verdict.id)

            after = shop.files()
            # What is only moved is not destroyed.
            moved = list(after.values()) if "mv " in command else []
            assert not [path for path in own if after.get(path) != before[path] and before[path] not in moved], command
            own = {path for path in own if after.get(path) == before[path]}
