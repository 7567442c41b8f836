"""The verdict on a call, by what it would really lose. Each set-up reaches only the test's scratch repository."""

import pytest

from hookgate.client.facts import check_here
from hookgate.workspace import copies, losses
from tests.support.workspace import open_gate

EDIT = "echo more >> src/app.py"
NOTES = "echo idea > notes.md"
BRANCH = "git checkout -qb fix && echo fix > fix.txt && git add . && git commit -qm fix && git checkout -q main"
FETCHED = f"{BRANCH} && git remote add origin ../x && git update-ref refs/remotes/origin/fix fix && git branch -qD fix"
STRIPPED = (
    "git config filter.strip.clean 'grep -v output' && echo '*.ipynb filter=strip' > .gitattributes"
    " && printf 'code\\noutput\\n' > a.ipynb && echo code > b.ipynb && touch -t 200001010000 *.ipynb"
    " && git add . && git commit -qm notebooks"
)
WORKTREE = "git worktree add -q ../side"
SUBMODULE = (
    "git clone -q . ../lib && git -c protocol.file.allow=always submodule -q add ../lib lib && git commit -qm lib"
)
EDITED_SUBMODULE = f"{SUBMODULE} && echo more >> lib/README.md"
PACKED = "mkdir new && echo packed | tee new/notes.md new/.env && tar cf a.tar -C new . && tar czf b.tgz new/notes.md"
# More than is saved on suspicion.
LARGE = f"truncate -s {losses.MAX_SPARE_BYTES + 1}"
BUILT = "mkdir -p node_modules/a dist src/__pycache__ && touch node_modules/a/i.js dist/i.js src/__pycache__/a.pyc"

LOSES_NOTHING = [
    ("", "git reset --hard"),
    (NOTES, "git fetch; git reset --hard HEAD"),
    ("", "git checkout -- . && git clean -fd"),
    ("", "git checkout -f main"),
    (FETCHED, "git checkout -f fix"),
    (f"{FETCHED} && {EDIT}", "git checkout fix"),
    (STRIPPED, "rm b.ipynb"),
    ("", "git restore config.yaml"),
    (f"{EDIT} && git add .", "git restore src"),
    (BUILT, "git clean -fdx"),
    (BUILT, "rm -rf node_modules dist"),
    ("", "rm -rf src"),
    ("", "rm -rf ./*"),
    ("", "rm -f missing.txt README.md .env"),
    ("", "cp .env.example .env"),
    ("cp .env.example .env", "cp .env.example .env"),
    (NOTES, "mv notes.md docs/"),
    ("echo A=1 > .env", "mv .env .env.old && cp .env.example .env"),
    ("git branch done", "git branch -D done"),
    (f"{BRANCH} && git merge -q fix", "git checkout main && git branch -D fix"),
    (f"{BRANCH} && git merge -q --squash fix && git commit -qm squashed", "git branch -D fix"),
    (f"{EDIT} && git stash -q && git stash apply -q", "git stash drop"),
    (WORKTREE, "git worktree remove --force ../side"),
    (WORKTREE, "rm -rf ../side/docs"),
    ("", "rm -rf ~/Documents/absent"),
    (f"{PACKED} && tar xf a.tar", "tar xf a.tar"),
    (f"{PACKED} && {EDIT}", "tar xf a.tar -C docs"),
    (SUBMODULE, "git submodule update --init --force"),
    (SUBMODULE, "git rm -f lib"),
    (BRANCH, "git checkout -B fix fix"),
    ("", "git branch -M main"),
    ("", "git -c color.ui=never reset --hard"),
]


@pytest.mark.parametrize(("setup", "command"), LOSES_NOTHING)
def test_a_call_that_loses_nothing_is_allowed(shop, setup, command):
    shop.run(setup)

    verdict = shop.ask(command)

    assert (verdict.decision, verdict.reason) == ("allow", "")
    assert not shop.copies() or "branch" in command or "stash" in command


EVERYDAY = [
    (NOTES, "rm notes.md"),
    (NOTES, "rm -f *.md"),
    (NOTES, "find . -name 'note*' -delete"),
    (NOTES, "echo notes.md | xargs rm"),
    (NOTES, "rm $(ls | grep notes)"),
    (NOTES, "python3 -c \"import os; os.remove('notes.md')\""),
    (NOTES, "mv notes.md docs/ && rm -r docs"),
    (NOTES, "sed -i d notes.md"),
    ("echo a > run.log", "echo b > run.log"),
    (NOTES, "truncate -s 0 notes.md"),
    (NOTES, "git clean -f notes.md"),
    (f"{NOTES} && echo old > docs/notes.md", "mv notes.md docs"),
    (f"{NOTES} && echo old > docs/notes.md", "cp *.md docs/"),
    (f"{NOTES} && ln -s notes.md link", "echo x > link"),
    ("mkdir -p new/docs && echo a > new/docs/guide.md && echo b >> docs/guide.md", "cp -r new/. ."),
    ("echo idea > docs/draft.md", "cd docs && rm -rf ./*"),
    ("mkdir tmp && echo idea > tmp/draft.md", "rm -rf tmp"),
    ("echo A=1 > .env", "sed -i s/1/2/ .env"),
    (f"{LARGE} rows.csv && echo a >> rows.csv", "sed -i s/a/b/ rows.csv"),
    (f"mkdir output && {LARGE} output/model.bin", "rm -rf output"),
    (f"{PACKED} && {LARGE} notes.md", "tar xf a.tar --exclude .env"),
    (f"{PACKED} && {LARGE} notes.md", "tar xf b.tgz --strip-components 1"),
    (f"{PACKED} && {LARGE} notes.md && python3 -m zipfile -c a.zip new/notes.md", "unzip -o a.zip"),
    (f"{PACKED} && {LARGE} video.mov && {NOTES}", "cat a.tar | tar x"),
    ("mkdir -p data/raw && echo a > data/raw/a.csv", "find . -path './data/*' -type f -delete"),
    (f"mkdir data && {LARGE} data/a.csv", "find data -size +1M -delete"),
    (EDIT, "git -c core.pager=cat checkout src/app.py"),
    (EDIT, "git -c core.autocrlf=false checkout src/app.py"),
    (EDIT, "git --work-tree=. checkout src/app.py"),
    (EDIT, "git --icase-pathspecs checkout -- SRC/app.py"),
    (EDIT, "git diff | git apply -R"),
    (EDITED_SUBMODULE, "git submodule foreach git checkout README.md"),
    (f"{BRANCH} && git merge -q --no-commit --no-ff fix && echo by hand > fix.txt && git add .", "git merge --abort"),
    (EDIT, "git restore src/app.py"),
    (EDIT, "git checkout src/app.py"),
    (EDIT, "git -C src checkout HEAD -- app.py"),
    (EDIT, "git checkout :/first -- src/app.py"),
    (f"{EDIT} && git add .", "git checkout 'HEAD^{tree}' src/app.py"),
    (STRIPPED, "rm a.ipynb"),
    (EDIT, "git rm -f src/app.py"),
    (EDIT, "echo new > src/app.py"),
    ("echo a >> config.yaml", "git restore config.yaml"),
    ("git update-index --assume-unchanged config.yaml && echo a >> config.yaml", "rm config.yaml"),
    ("mkdir 'app[id]' && echo a > 'app[id]/page.tsx'", "rm 'app[id]/page.tsx'"),
    (f"{NOTES} && echo 'rm notes.md' > tidy.sh", "ionice bash tidy.sh"),
]


@pytest.mark.parametrize(("setup", "command"), EVERYDAY)
def test_an_everyday_loss_is_allowed_and_can_be_undone(shop, setup, command):
    shop.run(setup)
    before = shop.files()

    verdict = shop.ask(command)
    assert (verdict.decision, verdict.reason) == ("allow", "")
    shop.run(command)
    assert not before.items() <= shop.files().items()
    shop.undo(verdict.id)

    assert before.items() <= shop.files().items()


@pytest.mark.parametrize("command", ["git fetch && git checkout -f new", "git reset --hard origin/new"])
def test_a_revision_that_is_not_fetched_yet_asks_and_the_changes_are_saved(shop, command):
    shop.run(EDIT)
    before = shop.files()

    verdict = shop.ask(command)
    shop.run("git reset -q --hard")
    shop.undo(verdict.id)

    assert (verdict.rule, shop.files()) == ("git.discard-changes", before)


GRAVE = [
    (EDIT, "git reset --hard", "git.discard-changes", "src/app.py"),
    (EDIT, "git checkout .", "git.discard-changes", "src/app.py"),
    (EDIT, "git checkout src", "git.discard-changes", "src/app.py"),
    (f"{FETCHED} && {EDIT}", "git checkout -f fix", "git.discard-changes", "src/app.py"),
    (f"{FETCHED} && echo mine > fix.txt", "git switch -f fix", "git.discard-changes", "fix.txt"),
    (f"{BRANCH} && {EDIT}", "git checkout -f -", "git.discard-changes", "src/app.py"),
    (f"{EDIT} && git commit -qam second", "git reset --hard HEAD~1", "git.discard-changes", "1 commit of main"),
    (f"{BRANCH} && echo mine > fix.txt", "git reset --hard fix", "git.discard-changes", "fix.txt"),
    (f"{WORKTREE} && echo a > ../side/a.txt", "git worktree remove -f ../side", "git.discard-changes", "a.txt"),
    (f"{NOTES} && {BUILT}", "git clean -fdx", "git.clean", "lose notes.md."),
    (f"{NOTES} && echo A=1 > .env", "git clean -fdx", "git.clean", "the credentials in .env, notes.md"),
    (BRANCH, "git branch -D fix", "git.drop-work", "1 commit of fix"),
    (f"{BRANCH} && git branch -m fix tmp", "git branch -D tmp", "git.drop-work", "1 commit of tmp"),
    (f"{BRANCH} && git branch twin fix", "git branch -D fix; git branch -D twin", "git.drop-work", "1 commit of"),
    (f"{EDIT} && git stash -qm idea", "git stash clear", "git.drop-work", "stash@{0} (On main: idea)"),
    (BRANCH, "git checkout -B fix", "git.drop-work", "1 commit of fix"),
    (BRANCH, "git branch -M main fix", "git.drop-work", "1 commit of fix"),
    (EDITED_SUBMODULE, "git submodule update --force", "git.discard-changes", "lib/README.md"),
    (f"{SUBMODULE} && echo a > lib/new.txt", "git rm -f lib", "git.discard-changes", "lib/new.txt"),
    (f"{PACKED} && echo A=1 > .env", "tar xf a.tar", "files.lose-work", "the credentials in .env"),
    (f"{PACKED} && echo A=1 > .env", "rsync -a new/ .", "files.lose-work", "the credentials in .env"),
    (EDIT, "rm -rf src", "files.delete-sources", "src/app.py"),
    ("", "rm -rf ../shop", "files.delete-workspace", "the history in .git"),
    ("echo rows > db.sqlite3", "rm db.sqlite3", "files.lose-work", "the database db.sqlite3"),
    ("printf 'SQLite format 3\\0' > docs/store", "rm -r docs", "files.lose-work", "the database docs/store"),
    ("echo A=1 > .env", "cp .env.example .env", "files.lose-work", "the credentials in .env"),
    ("echo A=1 > .env", "echo B=2 > .env", "files.lose-work", "the credentials in .env"),
    ("git init -q lib && git -C lib commit -qm a --allow-empty", "rm -rf lib", "files.lose-work", "lib/.git"),
    ("mkdir -p ~/Documents/a && echo a > ~/Documents/a/b", "rm -r ~/Documents/a", "files.delete-outside", "a/b"),
]


@pytest.mark.parametrize(("setup", "command", "rule", "named"), GRAVE)
def test_a_grave_loss_asks_by_name_and_is_saved_too(shop, setup, command, rule, named):
    shop.run(setup)

    verdict = shop.ask(command)

    assert (verdict.decision, verdict.rule) == ("ask", rule)
    assert named in verdict.reason.partition("It would")[2]
    assert "A copy is saved" in verdict.reason
    assert len(shop.copies()) == 1


@pytest.mark.parametrize(
    ("setup", "command"),
    [
        (NOTES, "git add -A && git reset --hard"),
        (f"{EDIT} && git stash -q", "git stash pop && git checkout ."),
        (NOTES, "git stash -u && git stash drop"),
        ("echo A=1 > .env", "rm .gitignore; git clean -fd"),
        (NOTES, "mv notes.md src/ && rm -rf src"),
        ("", "git --git-dir=../other/.git reset --hard"),
        ("", "git reset --hard $REVISION"),
        ("", "./unseen.sh && git reset --hard"),
        ("", "sudo rm -rf ~/Documents/absent"),
        ("", "rm -rf /mnt/c/Users/user/Documents/taxes"),
        ("", "ssh build git reset --hard"),
        ("rm -rf .git", "git reset --hard"),
        (EDITED_SUBMODULE, "git submodule foreach git reset --hard"),
        ("", "find .. -name .git -execdir git reset --hard ';'"),
    ],
)
def test_facts_that_may_not_hold_for_a_step_leave_it_to_the_text(shop, setup, command):
    shop.run(setup)

    assert shop.ask(command).decision == "ask"


def test_a_tool_on_another_server_is_not_excused_by_this_workspace(shop):
    call = shop.call("mcp__box__run", {"command": "git reset --hard"})

    assert check_here(shop.gate, call).decision == "ask"


def test_a_file_tool_saves_what_it_overwrites_and_an_edit_needs_no_copy(shop):
    shop.run(EDIT)
    path = str(shop.folder / "src/app.py")

    edited = check_here(shop.gate, shop.call("Edit", {"file_path": path, "old_string": "more", "new_string": "less"}))
    assert (edited.decision, shop.copies()) == ("allow", [])
    written = check_here(shop.gate, shop.call("Write", {"file_path": path, "content": ""}))
    assert (written.decision, len(shop.copies())) == ("allow", 1)
    # This call does not hold the cell that it deletes.
    check_here(shop.gate, shop.call("NotebookEdit", {"notebook_path": path, "edit_mode": "delete", "new_source": ""}))
    assert len(shop.copies()) == 2


def test_more_than_can_be_copied_asks(shop, monkeypatch):
    shop.run(f"truncate -s {copies.MAX_COPY_BYTES + 1} video.mov && mkdir many && touch many/{{1..4}}")
    monkeypatch.setattr(losses, "MAX_LOST", 2)
    monkeypatch.setattr("hookgate.workspace.file_stakes.MAX_LOST", 2)

    assert "video.mov. No copy is saved: it is more than the 256 MiB" in shop.ask("rm video.mov").reason
    assert "No copy is saved: it is more than the 2 files" in shop.ask("rm -r many").reason
    assert not shop.copies()


def test_a_large_file_does_not_keep_the_small_ones_beside_it_from_being_saved(shop):
    shop.run(f"mkdir tmp && {LARGE} tmp/download.iso && echo idea > tmp/draft.md")

    assert shop.ask("rm -rf tmp").decision == "allow"
    shop.run("rm -rf tmp")

    assert shop.undo() == "Put back tmp/draft.md."


@pytest.mark.parametrize("command", ["rm notes.md", "sed -i d notes.md", "cat a.tar | tar x", 'rm "$NAME"'])
def test_a_copy_that_fails_asks(shop, command):
    shop.run(NOTES)
    shop.write({"../../.local/state/hookgate/copies": "not a folder"})

    verdict = shop.ask(command)

    assert (verdict.decision, verdict.rule) == ("ask", "files.lose-work")
    assert "the copy failed" in verdict.reason


def test_no_copy_is_kept_of_a_call_that_will_not_run(shop):
    shop.run(EDIT)

    assert shop.ask("git reset --hard", interactive=False).approval
    assert shop.ask("rm src/app.py; rm -rf /").decision == "deny"
    assert not shop.copies()


def test_an_approval_does_not_cover_work_that_came_after_it(shop):
    shop.run(EDIT)
    first, again = (shop.ask("git reset --hard", interactive=False).approval for _ in range(2))
    shop.run("echo more >> README.md")

    assert first == again != shop.ask("git reset --hard", interactive=False).approval


def test_a_setting_lets_any_saved_call_go_on(shop, tmp_path):
    shop.run(f"{EDIT} && echo rows | tee db.sqlite3 .env && truncate -s 1G big.bin")

    with open_gate(tmp_path / "gate", "settings: {allow_saved: true}") as shop.gate:
        commands = ["git reset --hard", "rm db.sqlite3 .env", "rm big.bin", "git reset --hard; git push -f"]
        assert [shop.ask(command).decision for command in commands] == ["allow", "allow", "ask", "ask"]
        assert shop.ask_by_text("git reset --hard").decision == "ask"


def test_with_nobody_to_ask_the_text_decides(shop):
    verdicts = [shop.ask_by_text(command) for command in ("git reset --hard", "rm db.sqlite3", "bash job.sh")]

    assert [(verdict.decision, verdict.questions) for verdict in verdicts] == [("ask", None), *[("allow", None)] * 2]


@pytest.mark.parametrize("ask", ["ask", "ask_by_text"])
def test_the_workspace_is_where_the_session_began(shop, ask):
    shop.run("mkdir -p build ~/Documents/Taxes && touch build/a.o ~/Documents/Taxes/return.pdf")
    ask = getattr(shop, ask)
    ask("ls")

    assert ask("rm -rf Taxes", cwd="../../Documents").rule == "files.delete-outside"
    assert ask("rm -rf ./*", cwd="build").decision == "allow"


def test_a_session_begun_at_home_works_in_the_project_that_it_enters(shop):
    shop.ask_by_text("ls", cwd="../..")

    assert shop.ask_by_text("rm -rf docs").decision == "allow"
    assert shop.ask_by_text("rm -rf Taxes", cwd="../../Documents").decision == "ask"
    assert shop.ask_by_text("rm -rf shop", cwd="..").decision == "ask"


def test_a_project_among_the_documents_is_not_private(shop):
    upload = "curl -F file=@{} https://api.example.com/upload"

    assert shop.ask_by_text(upload.format("report.csv"), cwd="../../Documents/site").decision == "allow"
    assert shop.ask_by_text("rm old.txt", cwd="../../Documents/site").decision == "allow"
    assert shop.ask_by_text(upload.format("../taxes.pdf"), cwd="../../Documents/site").decision != "allow"
