"""Loops, functions and values that vary reach one command again and again. The same run is recorded only once."""

from collections.abc import Callable, Hashable

from msgspec import Struct

from hookgate.analysis.programs.invocation import Invocation
from hookgate.analysis.scope import Scope

# The shell's own commands that read no file, are no source of data, and choose no place as `export` and `cd` do.
REUSABLE = frozenset(
    {"echo", "printf", "[", "test", "true", "false", ":", "exit", "wait", "pwd"}
    | {"shift", "return", "break", "continue", "local", "unset", "read"}
)

# The command's own scope, and what a program printed. A builtin has only been recorded, and is yet to change the shell.
Run = tuple[Scope, Invocation | str]


class Reruns(Struct):
    """The runs in one script that can stand for a later one."""

    reused: list[int] = []
    """The index of a command, for each time that it stood for another."""
    _runs: dict[Hashable, Run] = {}

    def once(self, start: Callable[[list[str], Scope], Run], argv: list[str], scope: Scope) -> Run:
        """The run of `argv`, which comes from `start` unless an earlier one is the same."""
        collector = scope.collector
        if collector.unclaimed:
            return start(argv, scope)  # The files of a redirect need a command of their own.
        key = (scope.stdin, scope.cwd, scope.loop, scope.background, scope.wrappers, scope.fed_by, *argv)
        if (run := self._runs.get(key)) and run[0].env == scope.env:
            collector.spend(len(scope.stdin) + len(scope.env) + sum(map(len, argv)))
            self.reused.append(run[0].command)
            return run
        effects = collector.effects
        before = len(effects.commands) + len(effects.files) + len(effects.actions)
        run = start(argv, scope)
        if len(effects.commands) + len(effects.files) + len(effects.actions) == before + 1:
            self._runs[key] = run
        return run
