"""What a git command would destroy that exists nowhere else."""

from __future__ import annotations

import codecs
import os
import re

from hookgate.workspace.file_stakes import FileStakes, Stake, everything_in, obstacle_at
from hookgate.workspace.repository import Repository, Unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

KINDS = ("revert", "clean", "branch", "stash", "worktree")
MAX_NAMED_FILES = 10
_MAIN_LINES = ("origin/HEAD", "main", "master", "develop", "origin/main", "origin/master")


def at_stake(question: dict[str, Any], files: FileStakes, deadline: float) -> Stake:
    kind, names, options = question["kind"], question.get("names", []), question.get("options", [])
    repository, revision = Repository(question["path"], deadline), question.get("revision", "")
    if kind == "clean":
        return cleaned(repository, names, options, files)
    if kind == "branch":
        return dropped_branches(repository, names, options, revision)
    if kind == "stash":
        return dropped_stashes(repository, names)
    if kind == "worktree":
        return removed_worktree(repository, names[0], files, deadline)
    if "in-submodules" in options:
        return _reverted_submodules(repository, names, deadline)
    if "may-name-revision" in options and names and _is_revision(repository, names, "whole" in options):
        revision, names = names[0], names[1:]
    if not names and "whole" not in options:
        return _switched(repository, revision, files)
    stake = reverted(repository, names, revision, options)
    if "removes" in options:
        submodules = list(_submodules(repository, names))
        files.survey(submodules)
        files.add(stake, submodules)
        # One that is clean loses only the file that points to its history.
        pointers = {os.path.join(path, ".git") for path in submodules}
        stake.spare += pointers.intersection(stake.files)
        stake.files = [path for path in stake.files if path not in pointers]
    return stake


def _switched(repository: Repository, revision: str, files: FileStakes) -> Stake:
    """Unforced, git spares changed and untracked files. It takes an ignored one that is in its way for litter."""
    stake, target = Stake(), revision and _target(repository, revision)
    stake.is_incidental = True
    if target:
        added, stake.rewritten = _checked_out(repository, repository.commit("HEAD"), target, [])
        obstacles = _obstacles(added)
        files.survey(obstacles)
        files.add(stake, obstacles)
        stake.spare = []
    return stake


def _target(repository: Repository, revision: str) -> str:
    return repository.commit(revision) or repository.on_a_remote(revision)


def _checked_out(repository: Repository, old: str, new: str, pathspecs: Sequence[str]) -> tuple[list[str], list[str]]:
    """The files that going from one revision to the other adds, and those that it replaces or removes."""
    if old == new:
        return [], []
    added, others = (repository.differences(old, new, f"--diff-filter={kind}", "--", *pathspecs) for kind in "Aa")
    return [*map(repository.path, sorted(added))], [*map(repository.path, sorted(others))]


def _obstacles(paths: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(obstacle_at, paths))))


def _submodules(repository: Repository, pathspecs: Sequence[str]) -> Iterator[str]:
    """Those that are checked out."""
    if os.path.exists(repository.path(".gitmodules")):
        listed = repository.text("ls-files", "-z", "--stage", "--full-name", "--", *(pathspecs or [":/"]))
        paths = map(repository.path, re.findall("(?:^|\0)160000 [^\t]*\t([^\0]*)", listed))
        yield from (path for path in paths if os.path.lexists(os.path.join(path, ".git")))


def _reverted_submodules(repository: Repository, pathspecs: Sequence[str], deadline: float) -> Stake:
    stake, paths = Stake(), list(_submodules(repository, pathspecs))
    stake.sweeping = True
    for path in paths:  # Grows.
        submodule = Repository(path, deadline)
        stake.files += [change.path for change in submodule.status([])[0] if os.path.isfile(change.path)]
        paths += _submodules(submodule, [])
    return stake


def reverted(repository: Repository, pathspecs: Sequence[str], revision: str, options: Sequence[str]) -> Stake:
    """Files put back as `revision` has them, or with none as the index has them."""
    stake = Stake()
    if "submodule.recurse" in repository.config and os.path.exists(repository.path(".gitmodules")):
        raise Unknown("the command also reaches submodules")
    target = revision and _target(repository, revision)
    # It is not fetched yet, or is no commit. What differs from `HEAD` goes in any case.
    stake.is_guess = bool(revision and not target)
    stake.sweeping = len(pathspecs) not in range(1, MAX_NAMED_FILES + 1) or not all(
        _names_one_file(name, repository.folder) for name in pathspecs
    )
    changes, tracked = repository.status(pathspecs)
    changes = [change for change in changes if revision or change.edited != "."]
    paths = [change.path for change in changes]
    head = repository.commit("HEAD") if revision != "HEAD" else target
    tree = target or (revision and repository.named(revision, "tree"))
    if tree:
        added, stake.rewritten = _checked_out(repository, head, tree, pathspecs)
        paths += added  # They replace untracked files of the same names.
    if "moves-branch" in options and head and target and target != head:
        _add_branch(stake, repository, repository.branch(), head, [repository.branch()], but=target)
    if "removes" in options:
        paths += sorted(repository.stripped(tracked))
    if "removes" in options or not stake.sweeping:
        stake.rewritten = [path for path in tracked if os.path.isabs(path)]
    obstacles = _obstacles(paths)
    stake.files = [path for obstacle in obstacles for path in everything_in(obstacle)]
    present = set(obstacles)
    staged = [change for change in changes if revision and change.staged in "AMT"]
    stake.work += [f"the staged {change.path}" for change in staged if change.path not in present]
    if staged:
        entries = [[change.mode, change.blob, os.path.relpath(change.path, repository.top)] for change in staged]
        stake.history.append((repository, [change.blob for change in staged], {"staged": entries}))
    return stake


def _is_revision(repository: Repository, operands: Sequence[str], is_forced: bool) -> bool:
    """Whether `git checkout` takes its first operand for what to check out, and not for a path."""
    name = operands[0]
    if repository.commit(name) or (is_forced and not operands[1:] and repository.on_a_remote(name)):
        return True
    return not repository.text("ls-files", "--", name)


def _names_one_file(pathspec: str, folder: str) -> bool:
    path = os.path.join(folder, pathspec)
    return os.path.isfile(path) or not (os.path.isdir(path) or re.search(r"[*?\[]|^:", pathspec))


def cleaned(repository: Repository, pathspecs: Sequence[str], options: Sequence[str], files: FileStakes) -> Stake:
    if not all(re.match(r"(?s)(-[dfxX]|--exclude=.*)$", option) for option in options):
        raise Unknown("the command has an option that is not read here")
    listed = repository.text("-c", "core.quotePath=true", "clean", "--dry-run", *options, "--", *pathspecs)
    names = re.findall(r"(?m)^Would remove (.*)", listed)
    names = [os.fsdecode(codecs.escape_decode(name[1:-1])[0]) if name[0] == '"' else name for name in names]
    folder = os.path.realpath(repository.folder)
    stake = Stake()
    stake.sweeping = not pathspecs or not all(_names_one_file(name, folder) for name in pathspecs)
    files.add(stake, [os.path.normpath(os.path.join(folder, name)) for name in names])
    return stake


def dropped_branches(repository: Repository, names: Sequence[str], doomed: Sequence[str], moved_to: str) -> Stake:
    """`doomed` are all the branches that the call deletes or moves, none of which can vouch for another."""
    stake, target = Stake(), moved_to and repository.commit(moved_to)
    if moved_to and not target:
        raise Unknown("the revision is not there yet")
    for name in names:
        tip = repository.commit("refs/heads/" + name)
        if not tip:
            raise Unknown("there is no such branch yet")
        _add_branch(stake, repository, name, tip, doomed, but=target)
    return stake


def _add_branch(
    stake: Stake, repository: Repository, name: str, tip: str, doomed: Sequence[str], but: str = ""
) -> None:
    commits = repository.only_on([tip], doomed, but=but)
    if not commits:
        return
    objects = repository.only_on([tip], doomed, objects=True, but=but)
    stake.history.append((repository, objects, {"branch": name, "commit": tip, "moved_to": but}))
    lines = [but] if but else [line for line in _MAIN_LINES if line not in doomed]
    if not any(_is_squashed_into(repository, tip, repository.commit(line)) for line in lines):
        count = "1 commit" if len(commits) == 1 else f"{len(commits)} commits"
        stake.work.append(f"{count} of {name or 'the detached HEAD'}")
        stake.sweeping = True


def _is_squashed_into(repository: Repository, tip: str, line: str) -> bool:
    """Each file that the branch changes is the same on the other line."""
    base = line and repository.text("merge-base", tip, line, may_fail=True)
    own = base and repository.differences(base, tip)
    return bool(own) and repository.differences(tip, line).isdisjoint(own)


def dropped_stashes(repository: Repository, names: Sequence[str]) -> Stake:
    """With no name, all of them."""
    stake, stashes = Stake(), list(enumerate(repository.stashes()))
    for name in names[:1]:
        number = re.match(r"(?:(?:refs/)?stash@\{(\d+)\}|(\d+))$", name)
        if not number:
            raise Unknown("the stash is not named by its number")
        stashes = stashes[int(number[1] or number[2]) :][:1]
    for index, (commit, message) in reversed(stashes):
        objects = repository.only_on([commit], (), objects=True)
        stake.history.append((repository, objects, {"stash": message, "commit": commit}))
        if not _is_applied(repository, commit):
            stake.work.insert(0, f"stash@{{{index}}} ({message[:60]})")
    stake.sweeping = True
    return stake


def _is_applied(repository: Repository, stash: str) -> bool:
    """All that the stash changes is committed, or is in the working tree as well."""
    staged = repository.differences(stash + "^1", stash + "^2")
    if repository.commit(stash + "^3") or staged & repository.differences(stash + "^2", stash):
        return False
    names = sorted(repository.differences(stash + "^1", stash) & repository.differences(stash, "HEAD"))
    paths = [repository.path(name) for name in names]
    if not all(os.path.isfile(path) and "\n" not in path for path in paths):
        return False
    here = repository.text("hash-object", "--no-filters", "--stdin-paths", stdin="".join(p + "\n" for p in paths))
    wanted = "".join(f"{stash}:{name}\n" for name in names)
    return here == repository.text("cat-file", "--batch-check=%(objectname)", stdin=wanted)


def removed_worktree(repository: Repository, name: str, files: FileStakes, deadline: float) -> Stake:
    given, worktrees = os.path.realpath(os.path.join(repository.folder, name)), repository.worktrees()
    # git takes the end of a worktree's path before it takes a path.
    found = [path for path in worktrees if path.endswith(os.sep + name)]
    found = found if len(found) == 1 else [path for path in worktrees if os.path.realpath(path) == given]
    if not found:
        raise Unknown("there is no such worktree yet")
    stake, top = Stake(), os.path.realpath(found[0])
    stake.sweeping = True
    if os.path.isdir(top):
        files = files.in_workspace(top)
        files.survey([top])
        files.add(stake, [top])
        stake.files = [path for path in stake.files if path != os.path.join(top, ".git")]
        worktree = Repository(top, deadline)
        if not worktree.branch():
            _add_branch(stake, repository, "", worktree.commit("HEAD"), ())
    return stake
