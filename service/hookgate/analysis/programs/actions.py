"""A command's actions: what its entries in the catalogue say, or failing that, what its own words say."""

from msgspec.structs import replace

from hookgate.analysis.programs.git import enter_folder
from hookgate.analysis.programs.git_actions import git_actions
from hookgate.analysis.programs.invocation import Invocation
from hookgate.analysis.programs.roles import apply_roles
from hookgate.analysis.scope import Scope
from hookgate.catalogue.guesses import guess
from hookgate.catalogue.lookup import KnownProgram, entry_name, known_program


def note_actions(call: Invocation, known: KnownProgram) -> None:
    if known.behaviour.rules or _may_guess(call, known):
        _note(call, known)
    if (added := call.scope.collector.runners.added).programs and (own := added.program(call.name)):
        # A team's entries get a reading of their own, so that they cannot change what the built-in ones find.
        again = Invocation(call.name, call.args, own.spec, replace(call.scope))
        again.command = call.command
        _note(again, own, built_in=False)
        if any(
            entry.flags or entry.operands or entry.subcommands or entry.traits for entry in added.entries(call.name)
        ):
            call.scope.collector.show(apply_roles(again))


def _may_guess(call: Invocation, known: KnownProgram) -> bool:
    has_words = bool(call.operands) or call.name.startswith("remove-")
    return has_words and "literal" not in known.spec.traits and call.spec.roles[-1] != "run"


def _note(call: Invocation, known: KnownProgram, built_in: bool = True) -> None:
    if "inert" in call.traits or (call.flags and call.rehearses()):
        return
    words = call.words()
    call.scope.collector.spend(len(words.operands) * len(known.behaviour.rules))
    actions = known.behaviour.actions(words)
    if built_in and call.name == "git":
        actions += git_actions(call, known.behaviour, words)
    elif built_in and not actions and _may_guess(call, known):
        actions = [guessed] if (guessed := guess(call.name, words, bool(known.behaviour.rules))) else []
    for action in actions:
        call.scope.act(action)
        if action.kind == "folder" and action.area == "disk" and action.name[:1] not in ("", "-"):
            call.scope.delete(f"{_unspelled(action.name, call)}/*", recursive=True)


def _unspelled(name: str, call: Invocation) -> str:
    """The argument that `name` spells, with its unknown parts still unknown."""
    if not call.command.partial:
        return name
    call.scope.collector.spend(64 * len(call.args))
    given = (*call.operands, *(value for values in call.options.values() for value in values))
    return next((word for word in given if call.scope.collector.unknowns.spell(word) == name), name)


def note_replayed_actions(first_command: int, scope: Scope) -> None:
    """Work out anew what a remembered script's commands do, now that its arguments are known."""
    effects = scope.collector.effects
    stored = len(effects.actions)
    for index, command in enumerate(effects.commands[first_command:], first_command):
        name = entry_name(command.program)
        known = known_program(name)
        there = replace(scope, command=index, cwd=command.cwd, env=command.env, stdin=command.stdin)
        there.wrappers = tuple(command.wrappers)
        call = Invocation(name, command.args, known.spec, there)
        call.command = command
        if name == "git":
            enter_folder(call)
        note_actions(call, known)
    if len(effects.actions) > stored:
        seen = {repr(action) for action in effects.actions[:stored]}
        effects.actions[stored:] = [action for action in effects.actions[stored:] if repr(action) not in seen]
