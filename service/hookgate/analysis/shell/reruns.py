"""Loops, functions and values that vary reach one command again and again. The same run is recorded only once."""

from collections.abc import Callable, Hashable, Mapping

from msgspec import Struct

from hookgate.analysis.programs.invocation import Invocation
from hookgate.analysis.scope import Scope
from hookgate.analysis.unknowns import UNKNOWN_PART

# No command is named here whose place among the others matters, as that of `export`, `git switch` or `mktemp` does.
_IN_THE_SHELL = frozenset(
    {"echo", "printf", "[", "test", "true", "false", ":", "exit", "wait", "exec", "type", "pwd", "kill"}
    | {"shift", "return", "break", "continue", "local", "declare", "set", "unset", "read"}
)
# Once a file has been written, these may find something else there, or be another program.
_ON_FILES = frozenset(
    {"awk", "basename", "cat", "chmod", "chown", "cmp", "cut", "date", "diff", "dirname", "egrep", "expr", "fgrep"}
    | {"fmt", "grep", "head", "id", "ls", "readlink", "realpath", "rm", "sed", "sleep", "sort", "stat", "tail", "tr"}
    | {"uname", "uniq", "wc", "which"}
)
_CHANGE_FILES = frozenset({"write", "execute"})

# The command's own scope, and what a program printed. A builtin has only been recorded, and is yet to change the shell.
Run = tuple[Scope, Invocation | str]
Start = Callable[[list[str], Mapping[str, str], str, Scope], Run]


class Reruns(Struct):
    """The runs in one script that can stand for a later one."""

    reused: list[int] = []
    """The index of a command, for each time that it stood for another."""
    _in_the_shell: dict[Hashable, tuple[Run, str, bool]] = {}
    """Each run, with all the text that it was given and whether it holds for other unknowns of the same shape."""
    _on_files: dict[Hashable, tuple[Run, str, bool]] = {}
    _files_seen: int = 0

    def once(self, start: Start, argv: list[str], env: Mapping[str, str], stdin: str, scope: Scope) -> Run:
        """The run of `argv`, which comes from `start` unless an earlier one is the same."""
        collector = scope.collector
        runs = self._in_the_shell if argv[0] in _IN_THE_SHELL else self._runs_on_files(argv[0], scope)
        # The files of a redirect need a command of their own.
        if runs is None or collector.unclaimed:
            return start(argv, env, stdin, scope)
        words = [stdin, scope.cwd, *argv]
        if env or scope.env:
            words += (*scope.env, *scope.env.values(), *env, *env.values())
        given = "".join(words)
        shape = given if given.isascii() else collector.unknowns.shape(given)
        place = (scope.loop, scope.background, scope.wrappers, scope.fed_by)
        key = (shape, place, len(argv), len(env), *map(len, words))
        if (earlier := runs.get(key)) and (run := _again(*earlier, given)):
            collector.spend(len(given))
            self.reused.append(run[0].command)
            return run

        effects = collector.effects
        first_file, others = len(effects.files), len(effects.commands) + len(effects.network) + len(effects.actions)
        run = start(argv, env, stdin, scope)
        files = effects.files[first_file:]
        is_alone = len(effects.commands) + len(effects.network) + len(effects.actions) == others + 1
        if is_alone and not (files and any(file.op in _CHANGE_FILES or runs is self._in_the_shell for file in files)):
            # What has been written is found by the very unknowns in its path.
            runs[key] = run, given, not (files and (collector.contents or collector.links or collector.unpacked))
        return run

    def forget_files(self) -> None:
        self._on_files.clear()

    def _runs_on_files(self, program: str, scope: Scope) -> dict[Hashable, tuple[Run, str, bool]] | None:
        if program.rpartition("/")[2] not in _ON_FILES or scope.collector.streams:
            return None
        files = scope.collector.effects.files
        if self._on_files and "write" in [file.op for file in files[self._files_seen :]]:
            self.forget_files()
        self._files_seen = len(files)
        return self._on_files


def _again(run: Run, was_given: str, by_shape: bool, given: str) -> Run | None:
    """The run as it would be now: it passes on the unknowns that it is given, and what it adds is a new one."""
    scope, result = run
    is_same = given == was_given
    if not isinstance(result, str):
        return run if is_same else None
    if not (is_same or by_shape):
        return None
    if result.isascii():
        return run
    pairs = set(zip(UNKNOWN_PART.findall(was_given), UNKNOWN_PART.findall(given), strict=True))
    renewed = dict(pairs)
    if len(renewed) < len(pairs):
        return None
    if (last := result[-1]) not in renewed and UNKNOWN_PART.match(last):
        renewed[last] = scope.unknown(last, last)
    if len(result) == 1:
        return scope, renewed.get(result, result)
    return scope, UNKNOWN_PART.sub(lambda mark: renewed.get(mark[0], mark[0]), result)
