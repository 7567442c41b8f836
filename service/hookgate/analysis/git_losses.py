"""Which of git's commands can destroy work, as the questions that would tell whether one does."""

from collections.abc import Sequence
from functools import reduce

from msgspec.structs import replace

from hookgate.analysis.paths import is_absolute, resolve
from hookgate.model.effects import Command
from hookgate.model.facts import Question
from hookgate.model.patterns import lazy_regex

GIT_REVERTS = frozenset({"checkout", "restore", "rm"})
SWITCHES = "switches"
_MAX_REVISIONS = 4

# These change neither the working tree nor what is staged, nor any local branch.
_LOOKING = frozenset(
    {"status", "log", "diff", "show", "fetch", "rev-parse", "rev-list", "ls-files", "ls-remote", "merge-base"}
    | {"describe", "blame", "grep", "cherry", "clean", "restore"}
)
# These add no commit that only one branch would hold.
_KEEPING_BRANCHES = frozenset({"checkout", "switch", "pull", "merge", "push", "worktree", "branch", "add"})
_ELSEWHERE = frozenset({"--git-dir", "--work-tree", "--namespace", "--config-env", "--recurse-submodules"})
# Settings that change only what git prints or records.
_IDLE_SETTING = lazy_regex(r"(?i)(?:color|advice|user|pager|commit|gc|safe)\.|core\.(?:pager|quotepath|editor)=")
# These run a command in each of many folders, which the call does not show.
_IN_EACH_FOLDER = frozenset({"find", "fd", "lerna", "pnpm", "yarn", "repo", "parallel"})
_RESUMABLE = frozenset({"merge", "rebase", "cherry-pick", "revert", "am"})
_UNTOLD = frozenset({"--pathspec-from-file", "--patch", "--interactive", "--remotes", "--orphan", "-B"})
_UNTOLD |= {"--icase-pathspecs", "--glob-pathspecs"}


def git_questions(command: Command, commands: Sequence[Command]) -> list[Question]:
    flags = set(command.flags)
    if not command.operands or not flags.isdisjoint(("--help", "--dry-run")):
        return []
    folder = reduce(lambda cwd, step: resolve(step, cwd), command.options.get("-C", ()), command.cwd)
    if not is_absolute(folder) or flags & _ELSEWHERE or any(name.startswith("GIT_") for name in command.env):
        return []
    question = _question(command, flags, folder, commands)
    reverts = question is not None and question.kind == "revert"
    if "git" in command.wrappers:  # As under `git submodule foreach`.
        return [Question("revert", folder, options=("in-submodules", "maybe"))] if reverts else []
    is_plain = all(map(_IDLE_SETTING.match, command.options.get("-c", ()))) and "xargs" not in command.wrappers
    is_plain &= _IN_EACH_FOLDER.isdisjoint(command.wrappers) and not command.partial
    is_moved = question and question.kind == "branch" and question.revision
    asked = [question] if question and is_plain and (is_moved or not flags & _UNTOLD) else []
    if reverts:
        return asked or [Question("revert", folder, options=("whole", "maybe"), revision="HEAD")]
    return asked + (_switches(command, flags, folder) if is_plain else [])


def _switches(command: Command, flags: set[str], folder: str) -> list[Question]:
    """Checking out another commit's files replaces the ignored ones of the same names."""
    name, *operands = command.operands
    if name in ("checkout", "switch") or (name == "reset" and "--keep" in flags):
        return [Question("revert", folder, (), (SWITCHES,), operands[0])] if len(operands) == 1 else []
    if name not in ("merge", "rebase", "cherry-pick") or flags & {"--continue", "--quit"}:
        return []
    # These take only some of that commit's files.
    revisions = [*command.options.get("--onto", ()), *operands] or ["@{upstream}"]
    return [Question("revert", folder, (), (SWITCHES, "maybe"), revision) for revision in revisions[:_MAX_REVISIONS]]


def _question(command: Command, flags: set[str], folder: str, commands: Sequence[Command]) -> Question | None:
    name, *operands = command.operands
    forced = not flags.isdisjoint(("--force", "--discard-changes"))
    revert = Question("revert", folder, tuple(operands))
    if name == "reset" and not flags.isdisjoint(("--hard", "--merge")):
        return Question("revert", folder, (), ("whole", "moves-branch"), "".join(operands[:1]) or "HEAD")
    if name == "switch" and forced:
        # The branch that it replaces is not looked at, so the answer must not excuse the call.
        options = ["whole", *["maybe"] * ("--force-create" in flags)]
        return Question("revert", folder, (), tuple(options), "".join(operands[:1]) or "HEAD")
    if moved := _moved_branch(command, forced):
        return Question("branch", folder, moved[:1], moved[:1], moved[1])
    if (name in _RESUMABLE and flags & {"--abort", "--skip"}) or (name == "apply" and "--reverse" in flags):
        # Giving up is what was asked for, though what was merged or changed by hand is worth a copy.
        return Question("revert", folder, (), ("whole", "maybe"), "HEAD")
    if name == "submodule" and operands[:1] == ["update"] and forced:
        return Question("revert", folder, tuple(operands[1:]), ("in-submodules",))
    if name == "checkout":
        return _checkout(command, flags, revert)
    if name == "restore" and ("--worktree" in flags or "--staged" not in flags):
        source = "".join(command.options.get("--source", ())[-1:]) or ("HEAD" if "--staged" in flags else "")
        return replace(revert, revision=source)
    if name == "rm" and forced and "--cached" not in flags:
        return replace(revert, options=("removes",), revision="HEAD")
    if name == "clean":
        excluded = [f"--exclude={pattern}" for pattern in command.options.get("--exclude", ())]
        is_forced_twice = sum(arg.count("f") for arg in command.args if arg[:1] == "-") > 1
        options = [*sorted(flags & {"-d", "-x", "-X"}), *["-f", "-f"][: 1 + is_forced_twice], *excluded]
        return Question("clean", folder, tuple(operands), tuple(options))
    if name == "branch" and forced and "--delete" in flags:
        doomed = [branch for other in commands if _deletes_branches(other) for branch in other.operands[1:]]
        return Question("branch", folder, tuple(operands), tuple(doomed))
    if name == "stash" and operands[:1] in (["drop"], ["clear"]):
        return Question("stash", folder, tuple(operands[1:] or ["0"]) if operands[0] == "drop" else ())
    if name == "worktree" and operands[:1] == ["remove"] and operands[1:]:
        return Question("worktree", folder, (operands[1],), () if forced else ("maybe",))
    return None


def _moved_branch(command: Command, forced: bool) -> tuple[str, str] | None:
    """The branch that is put on another commit, and that commit."""
    name, *operands = command.operands
    if name == "branch" and forced and operands and "--delete" not in command.flags:
        is_renamed = "--move" in command.flags or "--copy" in command.flags
        branch, *start = operands[::-1] if is_renamed else operands
        return branch, "".join(start[:1]) or "HEAD"
    named = command.options.get("-B" if name == "checkout" else "--force-create")
    if name in ("checkout", "switch") and named and not forced:
        return named[-1], "".join(operands[:1]) or "HEAD"
    return None


def _checkout(command: Command, flags: set[str], revert: Question) -> Question | None:
    operands, before = revert.names, command.separator - 1
    # Taking one side of a conflict is what was asked for, though what was merged by hand is worth a copy.
    options = ("maybe",) if not flags.isdisjoint(("--ours", "--theirs")) else ()
    if before >= 0 and operands[before:]:
        return replace(revert, names=operands[before:], options=options, revision="".join(operands[:before][:1]))
    if "--force" in flags:
        return replace(revert, options=("may-name-revision", "whole"), revision="HEAD")
    if not flags.isdisjoint(("-b", "-B", "--detach", "--track", "--orphan")) or operands in ((), ("-",)):
        return None
    return replace(revert, options=("may-name-revision", *options))


def _deletes_branches(command: Command) -> bool:
    return command.program == "git" and command.operands[:1] == ["branch"] and "--delete" in command.flags


def leaves_facts_true(command: Command, kind: str) -> bool:
    """Running this git command first puts nothing new at stake for a loss of that kind."""
    name, *operands = command.operands or [""]
    if name in _LOOKING or (name in ("stash", "worktree") and operands[:1] in (["list"], ["show"])):
        return True
    if name == "branch" and (not operands or not set(command.flags).isdisjoint(("--delete", "--list"))):
        return True
    if kind in ("branch", "worktree"):
        return name in _KEEPING_BRANCHES and set(command.flags).isdisjoint(("--move", "-B", "--force-create"))
    reverts_all = name == "reset" and "--hard" in command.flags and operands in ([], ["HEAD"])
    return reverts_all or (name == "checkout" and (command.separator == 1 or operands == ["."]))
