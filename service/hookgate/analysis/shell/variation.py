"""Which of its variables' possible values a command is tried with, within a bound on the whole."""

from itertools import product
from math import prod

from hookgate.analysis.scope import Scope
from hookgate.analysis.shell.state import ARGUMENTS, CWD, State, Value, blurred
from hookgate.analysis.shell.syntax import Parameter, Simple
from hookgate.analysis.unknowns import is_known
from hookgate.model.patterns import lazy_regex

# Past this many combinations of values, the variables of a command are varied one at a time.
_MAX_COMBINATIONS = 8
_MAX_REPEATS = 300
_SUBSTITUTES = lazy_regex(r"[$<>]\(|`|\$\{\w+:?=")
_REFERENCE = lazy_regex(r"\$\{?[!#]?(\w+|[@*])")
_READ_BY_PROGRAMS = lazy_regex("GIT_|TAR_OPTIONS|BASH_ENV|RSYNC_RSH")
_WITHOUT_EFFECT = frozenset({"[", "test", ":", "true", "false", "shift", "exit", "return", "break", "continue"})
_PLACELESS = frozenset({"echo", "printf", "export", "local", "set", "unset", "read"})


def value_choices(command: Simple, state: State, scope: Scope) -> list[dict[str, Value]]:
    """One setting of the variables for each time that the command is to be tried; none if nothing varies."""
    if command.mentions is None:
        command.substitutes = _SUBSTITUTES.search(command.source) is not None
        command.mentions = _dependencies(command)
    used, alternatives = command.mentions, state.alternatives
    if CWD in used and not state.exported.isdisjoint(alternatives):
        scope.collector.spend(len(alternatives))
        used = used.union(filter(_READ_BY_PROGRAMS.match, state.exported.intersection(alternatives)))
    if alternatives.keys().isdisjoint(used):
        return []
    scope.collector.spend(len(command.source) + len(alternatives))
    varying = {name: values for name, values in alternatives.items() if name in used}
    if sketches(scope) and (command.substitutes or _program(command) in state.functions):
        return [{name: _as_one(name, values, scope) for name, values in varying.items()}]
    options = [[(name, value) for value in values] for name, values in varying.items()]
    choices: list[dict[str, Value]]
    if prod(map(len, options)) <= _MAX_COMBINATIONS:
        choices = list(map(dict, product(*options)))
    else:
        first = dict(values[0] for values in options)
        choices = [first, *(first | dict([option]) for values in options for option in values[1:])]
    scope.collector.repeats += len(choices) - 1
    return choices


def mentioned_variables(source: str) -> list[str]:
    return [ARGUMENTS if name == "*" or name.isdecimal() else name for name in _REFERENCE.findall(source)]


def sketches(scope: Scope) -> bool:
    """The script branches so much that to follow each value on its own would multiply the work."""
    return scope.collector.repeats > _MAX_REPEATS


def gives_up(scope: Scope) -> bool:
    """Even a sketch takes too much work. The agent's own code gets more, since a person must then approve it."""
    collector = scope.collector
    if collector.repeats <= (_MAX_REPEATS if scope.found else 2 * _MAX_REPEATS):
        return False
    if (whose := "\0found" if scope.found else "\0own") not in collector.sketched:
        collector.sketched.add(whose)
        scope.give_up("The script branches too much for every value to be followed.")
    return True


def _as_one(name: str, values: tuple[Value, ...], scope: Scope) -> Value:
    """The values are only put off: each is tried where a program or a path takes it."""
    if gives_up(scope):
        return blurred(name, values, scope.unknown)
    return (scope.fold([" ".join(value) for value in values if value], choices=True),)


def run_unfolded(argv: list[str], scope: Scope) -> None:
    """Run the command with each value that was put off, if that gives it a word which it has not had yet."""
    collector = scope.collector
    command = collector.unknowns.spell(" ".join([scope.cwd, *argv]))
    for words in sorted(scope.unfolded(argv), key=lambda words: -sum(map(len, words))):
        fields = [
            field for was, now in zip(argv, words, strict=True) for field in ([now] if was == now else now.split())
        ]
        collector.spend(sum(map(len, fields)))
        if new := {(command, field) for field in fields if is_known(field)} - collector.tried:
            collector.tried |= new
            scope.run(fields)


def _program(command: Simple) -> str:
    return command.words[0] if command.words and isinstance(command.words[0], str) else ""


def _dependencies(command: Simple) -> frozenset[str]:
    """The variables on which the command's effects depend. With the folder, so do some that are exported."""
    program, plain = _program(command), not (command.redirects or command.substitutes)
    if plain and (command.inert or program in _WITHOUT_EFFECT):
        return frozenset()
    used = mentioned_variables(command.source) if "$" in command.source else []
    for redirect in command.redirects:
        if isinstance(redirect.target, list):
            used += [part.name for part in redirect.target if isinstance(part, Parameter)]
    if "PWD" in used or not plain or (command.words and program not in _PLACELESS):
        used.append(CWD)
    return frozenset(used)
