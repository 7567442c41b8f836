"""Work that git destroys without a word. Each command reaches only the test's scratch repository."""

import pytest

from hookgate.workspace import copies, losses
from tests.workspace.test_verdicts import BRANCH, EDIT, FETCHED, STRIPPED

COMMIT = "touch -t 200001010000 a.txt && git add . && git commit -qm a"
NORMALISED = f"echo '*.txt text' > .gitattributes && printf 'a\\r\\nb\\r\\n' > a.txt && {COMMIT}"
MIXED = f"git config core.autocrlf true && printf 'a\\r\\nb\\n' > a.txt && {COMMIT}"
AS_CHECKED_OUT = f"git config core.autocrlf true && printf 'a\\r\\nb\\r\\n' > a.txt && {COMMIT}"
# The branch `old` tracks files that `main` ignores.
OLD = (
    "git checkout -qb old && mkdir dist && echo theirs | tee .env db.sqlite3 dist/app.js && git add -f ."
    " && git commit -qm old && git checkout -q main"
)
IGNORED = f"{OLD} && echo mine | tee .env db.sqlite3"
ONLY_FETCHED = "git remote add origin ../x && git update-ref refs/remotes/origin/old old && git branch -qD old"

SAVED = [
    (STRIPPED, "git rm -f a.ipynb"),
    (STRIPPED, "git rm a.ipynb"),
    (STRIPPED, "git -C src rm -f ../a.ipynb"),
    (f"git branch old && {STRIPPED}", "git checkout old"),
    (f"git branch old && {STRIPPED} && git branch new", "git reset --hard old"),
    (NORMALISED, "git rm -f a.txt"),
    (NORMALISED, "git rm -f '*.txt'"),
    (NORMALISED, "rm a.txt"),
    (NORMALISED, "echo new > a.txt"),
    (f"{NORMALISED} && touch a.txt", "git restore a.txt"),
    (f"{NORMALISED} && git mv a.txt 'docs/a b.txt' && git commit -qm moved", "cd docs && git rm -f 'a b.txt'"),
    (MIXED, "git rm -f a.txt"),
    (f"{BRANCH} && {EDIT}", "git checkout main...fix -- src/app.py"),
    (f"{BRANCH} && {EDIT}", "git checkout ...fix src/app.py"),
    (f"{BRANCH} && {EDIT}", "git restore --source fix... src/app.py"),
    (f"{BRANCH} && echo mine > fix.txt", "git checkout :/fix -- fix.txt"),
    (IGNORED, "git checkout old"),
    (IGNORED, "git checkout -"),
    (IGNORED, "git checkout --detach old"),
    (IGNORED, "git checkout -b new old"),
    (IGNORED, "git checkout -B new old"),
    (IGNORED, "git checkout old...old"),
    (IGNORED, "git switch old"),
    (IGNORED, "git -C src switch -"),
    (IGNORED, "git switch -c new old"),
    (IGNORED, "git switch -C new old"),
    (IGNORED, "git merge old"),
    (IGNORED, "git rebase old"),
    (IGNORED, "git cherry-pick old"),
    (IGNORED, "git reset --keep old"),
    (f"{IGNORED} && {ONLY_FETCHED}", "git switch old"),
    (f"{IGNORED} && {ONLY_FETCHED}", "git checkout --track origin/old"),
    (f"{IGNORED} && git branch -qu old", "git merge"),
    (f"{OLD} && mkdir .env && echo mine > .env/notes.md", "git switch old"),
    (f"{OLD} && truncate -s {losses.MAX_SPARE_BYTES + 1} db.sqlite3", "git switch old"),
]


def own_files(shop):
    """Those that a checkout would not give back."""
    names = (".env", "db.sqlite3", "a.ipynb", "a.txt", "docs/a b.txt", "fix.txt", "src/app.py")
    return {name: file for name, file in shop.files().items() if name.startswith(names)}


@pytest.mark.parametrize(("setup", "command"), SAVED)
def test_what_git_drops_in_passing_is_saved_and_the_call_is_allowed(shop, setup, command):
    shop.run(setup)
    before = own_files(shop)

    verdict = shop.ask(command)
    assert (verdict.decision, verdict.reason) == ("allow", "")
    shop.run(command)
    assert not before.items() <= shop.files().items()
    shop.undo(verdict.id)

    assert before.items() <= shop.files().items()


@pytest.mark.parametrize(
    ("setup", "command"),
    [
        (f"{BRANCH} && {EDIT}", "git reset --hard main...fix"),
        (f"{BRANCH} && {EDIT}", "git reset --hard main..fix"),
        (f"{BRANCH} && {EDIT}", "git checkout -f main...fix"),
        (f"{BRANCH} && {EDIT}", "git switch -fd main...fix"),
        (f"{BRANCH} && {EDIT}", "git switch -f -C new fix"),
        (f"{BRANCH} && {EDIT}", "git branch -u fix && git reset --hard @{u}"),
        (f"{BRANCH} && git checkout -q --orphan new && git rm -qr --cached . && {EDIT}", "git reset --hard fix"),
        (f"{BRANCH} && echo mine > fix.txt", "git checkout 'fix^{tree}' -- fix.txt"),
        (STRIPPED, "git rm -f '*.ipynb'"),
    ],
)
def test_a_call_that_asks_is_saved_however_its_revision_is_spelled(shop, setup, command):
    shop.run(setup)
    before = own_files(shop)

    verdict = shop.ask(command)
    shop.run(f"{command} || git reset --hard")
    assert not before.items() <= shop.files().items()
    shop.undo(verdict.id)

    assert verdict.rule == "git.discard-changes"
    assert before.items() <= shop.files().items()


def test_a_branch_that_is_put_on_a_merge_base_is_saved(shop):
    shop.run(BRANCH)

    assert "1 commit of fix. A copy is saved" in shop.ask("git branch -f fix main...fix").reason


@pytest.mark.parametrize(
    ("setup", "command"),
    [
        (AS_CHECKED_OUT, "git rm -f a.txt"),
        (f"git branch old && {AS_CHECKED_OUT}", "git switch old"),
        ("git config core.autocrlf true", "git rm -f README.md"),
        (STRIPPED, "git rm -f b.ipynb"),
        (f"{BRANCH} && {EDIT} && echo A=1 > .env", "git switch fix"),
        (f"{BRANCH} && echo A=1 > .env", "mv .env .env.old && git switch fix"),
        (f"{FETCHED} && {EDIT}", "git checkout --track origin/fix"),
        (f"{OLD} && mkdir dist && echo built > dist/app.js", "git switch old"),
        (EDIT, "git fetch && git switch new"),
        (EDIT, 'git switch "$BRANCH"'),
    ],
)
def test_a_call_that_drops_nothing_leaves_no_copy(shop, setup, command):
    shop.run(setup)

    assert (shop.ask(command).decision, shop.copies()) == ("allow", [])


def test_looking_at_a_filtered_file_runs_no_filter(shop):
    shop.run(f"git branch old && {STRIPPED}")
    shop.run("for key in clean smudge process; do git config filter.strip.$key 'touch ran; cat'; done")

    assert {shop.ask(command).decision for command in ("git switch old", "git rm -f a.ipynb b.ipynb")} == {"allow"}
    assert len(shop.copies()) == 2 and "ran" not in shop.files()


def test_a_switch_asks_where_the_ignored_file_cannot_be_copied(shop):
    shop.run(f"{OLD} && truncate -s {copies.MAX_COPY_BYTES + 1} db.sqlite3")

    assert "db.sqlite3. No copy is saved" in shop.ask("git switch old").reason


@pytest.mark.parametrize("command", ["git switch -c new", "git checkout -b new", "git rebase --continue"])
def test_a_call_that_checks_out_no_other_commit_raises_no_question(shop, command):
    assert shop.gate.check(shop.call("Bash", {"command": command}, looks=True)).id
