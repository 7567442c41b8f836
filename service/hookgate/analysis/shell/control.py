"""Lists, pipelines, branches and loops. Where the text does not tell which way a script goes, every way is taken."""

import re
from collections.abc import Callable, Sequence

from hookgate.analysis.shell import syntax
from hookgate.analysis.shell.channels import Channel, capturing
from hookgate.analysis.shell.machine import Shell
from hookgate.analysis.shell.reruns import Reruns
from hookgate.analysis.shell.state import Definition, State, Value
from hookgate.analysis.shell.syntax import Node
from hookgate.analysis.shell.variation import mentioned_variables, sketches
from hookgate.analysis.unknowns import is_known

# Programs that are run to ask a question. Any other is expected to succeed, so a `cd` after its `&&` is taken to run.
_TESTS = frozenset({"[", "test", "false", "grep", "command", "which", "type", "cmp", "diff", "pgrep"})
_ALWAYS = {
    "while": re.compile(
        r"(?:/[\w/]*/)?(?:true|sleep .*)|:|(?:\[ |test )?(?:[1-9]|true|(\d) ?(?:-eq|==?) ?\1)(?: \]\]?)?"
    ),
    "until": re.compile(r"(?:/[\w/]*/)?false|0"),
}
_NAME = re.compile(r"-{0,2}[A-Za-z][\w:.-]*", re.ASCII)
_MOST_FEEDERS = 64
_LEAVES_LOOP = frozenset({"break", "exit", "return"})


def _block(shell: Shell, block: syntax.Block) -> None:
    for statement in block.statements:
        shell.run(statement)


def _background(shell: Shell, node: syntax.Background) -> None:
    inner = shell.subshell()
    inner.scope.background = True
    inner.run(node.body)


def _in_subshell(shell: Shell, node: syntax.Subshell) -> None:
    shell.subshell().run(node.body)


def _chain(shell: Shell, chain: syntax.Chain) -> None:
    stops: list[State] = []
    failures: list[dict[str, Value]] = []
    previous = chain.first
    shell.run(previous)
    for operator, node in chain.rest:
        if operator == "||" or _is_test(shell, previous):
            stops.append(shell.snapshot())
        elif not failures or failures[-1] != shell.state.variables:
            shell.scope.collector.spend(len(shell.state.variables))
            failures.append(shell.state.variables.copy())
        if operator == "||" and _leaves(shell, node):
            shell.subshell().run(node)
            stops.pop()
        else:
            shell.run(node)
        previous = node
    shell.keep_possible(failures)
    if stops:
        shell.merge(stops)


def _is_test(shell: Shell, node: Node) -> bool:
    if not isinstance(node, int):
        return True
    command = shell.script.commands[node]
    return command.inert or (bool(command.words) and isinstance(word := command.words[0], str) and word in _TESTS)


def _leaves(shell: Shell, node: Node) -> bool:
    """It ends by leaving the script, so that nothing it changes is seen afterwards."""
    while isinstance(node, syntax.Redirected) or (isinstance(node, syntax.Block) and node.statements):
        node = node.body if isinstance(node, syntax.Redirected) else node.statements[-1]
    return (
        isinstance(node, int)
        and shell.script.commands[node].words[:1] == ["exit"]
        and "exit" not in shell.state.functions
    )


def _pipeline(shell: Shell, pipeline: syntax.Pipeline) -> None:
    commands = shell.scope.collector.effects.commands
    reused = shell.reruns.reused
    first, first_reused, stdin = len(commands), len(reused), shell.descriptors["0"]
    for n, stage in enumerate(pipeline.stages, 1):
        output: list[str] = []
        inner = shell.subshell()
        inner.descriptors["0"] = stdin
        if n < len(pipeline.stages):
            inner.descriptors["1"] = capturing(output)
        if n > 1:
            feeders: Sequence[int] = range(max(first, len(commands) - _MOST_FEEDERS), len(commands))
            if len(reused) > first_reused:
                feeders = sorted({*feeders, *reused[max(first_reused, len(reused) - _MOST_FEEDERS) :]})
            inner.scope.fed_by = tuple(feeders)
        inner.run(stage)
        stdin = Channel("".join(output))
    if isinstance(stage, int) and shell.script.commands[stage].words[:1] == ["read"]:
        # zsh runs the last stage in the shell itself.
        shell.keep_possible([inner.state.variables])


def _choice(shell: Shell, choice: syntax.Choice) -> None:
    for test in choice.tests:
        shell.run(test)
    staying = []
    for branch in _possible_branches(shell, choice):
        if _leaves(shell, branch):
            shell.subshell().run(branch)
        else:
            staying.append(branch)
    if staying:
        shell.either(shell.run, staying)


def _possible_branches(shell: Shell, choice: syntax.Choice) -> list[Node]:
    """A `case` on one known word, as in a script with subcommands, skips the arms that spell out other words."""
    # An `if` has a test fewer than it has branches. A loop is not followed for every round, so its values may differ.
    if len(choice.tests) != len(choice.branches) or shell.scope.loop:
        return choice.branches
    subject, *arms = (shell.script.commands[test].words for test in choice.tests if isinstance(test, int))
    word = _settled_word(shell, subject[0]) if subject else ""
    if not word:
        return choice.branches
    arms.append([word])  # No arm need match.
    return [
        branch
        for branch, patterns in zip(choice.branches, arms, strict=True)
        if not all(isinstance(each, str) and _NAME.fullmatch(each) and each.lower() != word for each in patterns)
    ]


def _settled_word(shell: Shell, word: syntax.Word) -> str:
    """The value of a lone variable, in lower case, if it can only be one plain name."""
    parts = [] if isinstance(word, str) else [part for part in word if part != ""]
    if len(parts) != 1 or not isinstance(parts[0], syntax.Parameter) or not isinstance(parts[0].operand, str):
        return ""
    if any(name in shell.state.alternatives for name in mentioned_variables(f"${parts[0].name}")):
        return ""
    text = shell.text(word)
    return text.lower() if _NAME.fullmatch(text) else ""


def _while(shell: Shell, loop: syntax.While) -> None:
    commands = shell.scope.collector.effects.commands
    first, outer = len(commands), shell.scope.loop
    condition = shell.script.commands[loop.condition].source if isinstance(loop.condition, int) else ""
    always, reruns = _ALWAYS[loop.keyword].fullmatch(condition.strip()), shell.reruns
    if always:
        # Its commands may be marked as endless, so none of them can stand for one outside it, or the reverse.
        shell.reruns = Reruns()
    shell.scope.loop = outer or "bounded"
    stdin, first_jump = shell.descriptors["0"], len(shell.jumps)
    # A second round shows what the first one's assignments lead to. `while read` goes on to the last known line.
    for round_number in range(len(stdin.text) + 2):
        unread = len(stdin.text)
        shell.run(loop.condition)
        before = shell.snapshot()
        reads = len(stdin.text) < unread
        shell.run(loop.body)
        changed = shell.state.variables != before.variables
        shell.land(first_jump)
        shell.merge([before])
        if not (stdin.text if reads else changed and not (round_number or outer or sketches(shell.scope))):
            break
    shell.scope.loop, shell.reruns = outer, reruns
    if always and not any(command.program in _LEAVES_LOOP for command in commands[first:]):
        for command in commands[first:]:
            command.loop = "endless"


def _for(shell: Shell, loop: syntax.For) -> None:
    name, header = shell.text(shell.script.commands[loop.variable].words[0]), shell.script.commands[loop.items]
    items = shell.fields(header.words)
    for variable in dict.fromkeys(mentioned_variables(header.source)):
        for value in shell.state.alternatives.get(variable, ()):
            inner = shell.subshell()
            inner.state.choose(variable, value)
            items += inner.fields(header.words)
    outer, first_jump = shell.scope.loop, len(shell.jumps)
    if not items or not is_known(items[0]) or "*" in items[0]:
        # The list may be empty.
        shell.jumps.append(shell.snapshot().variables)
    shell.scope.loop = outer or "bounded"
    for item in dict.fromkeys(items or [shell.scope.unknown(f"${name}")]):
        shell.assign(name, (item,))
        shell.run(loop.body)
    shell.scope.loop = outer
    shell.land(first_jump)


def _define(shell: Shell, function: syntax.Function) -> None:
    name = shell.text(shell.script.commands[function.name].words[0])
    shell.state.define(name, Definition(function.body, shell.script))


def _with_redirects(shell: Shell, node: syntax.Redirected) -> None:
    redirects = shell.script.commands[node.redirects].redirects
    if not redirects:
        return shell.run(node.body)
    outer, shell.descriptors = shell.descriptors, shell.redirected(redirects)
    shell.run(node.body)
    shell.descriptors = outer
    return None


RUNNERS: dict[type, Callable[..., None]] = {
    syntax.Block: _block,
    syntax.Background: _background,
    syntax.Subshell: _in_subshell,
    syntax.Chain: _chain,
    syntax.Pipeline: _pipeline,
    syntax.Choice: _choice,
    syntax.While: _while,
    syntax.For: _for,
    syntax.Function: _define,
    syntax.Redirected: _with_redirects,
}
