"""Adds the remembered effects of a script to the call that runs it.

They were worked out when the script was written, with stand-ins for the folder and arguments of a run.
"""

import re
from posixpath import dirname

import msgspec
from msgspec.structs import replace

from hookgate.analysis.programs.actions import note_replayed_actions
from hookgate.analysis.scope import Scope
from hookgate.analysis.unknowns import DataOrigin
from hookgate.model.effects import Command, Effects, FileAccess

# Several levels, so that a path which climbs out of the folder still says how far.
_LEVEL, _LEVELS = "/<cwd>", 6
RUN_FOLDER = _LEVEL * _LEVELS
ARGUMENTS = ("<arg1>", "<arg2>", "<arg3>")
_STAND_IN = re.compile(rf"({_LEVEL}(?>{_LEVEL})*+(?:/<arg[1-3]>)?|<arg[1-3]>)")


def append_effects(effects: Effects, more: Effects) -> None:
    """Add copies of `more`, with their indexes moved to match."""
    commands, files = len(effects.commands), len(effects.files)

    def moved(index: int, by: int = commands) -> int:
        return index + by if index >= 0 else index

    effects.commands += [replace(item, fed_by=[moved(index) for index in item.fed_by]) for item in more.commands]
    effects.files += [replace(item, command=moved(item.command)) for item in more.files]
    effects.network += [replace(item, command=moved(item.command)) for item in more.network]
    effects.actions += [replace(item, command=moved(item.command)) for item in more.actions]
    effects.opaque += [replace(item, command=moved(item.command)) for item in more.opaque]
    effects.flows += [
        replace(
            item, command=moved(item.command), origin_command=moved(item.origin_command), file=moved(item.file, files)
        )
        for item in more.flows
    ]


def replay(remembered: Effects, scope: Scope) -> str:
    """Add the effects as they would be in `scope`, and return what the script prints."""
    collector, effects = scope.collector, scope.collector.effects
    stored = msgspec.json.encode(remembered).decode()
    collector.spend(len(stored))
    pieces = _STAND_IN.split(stored)
    filled = {stand_in: _filled_in(stand_in, scope) for stand_in in set(pieces[1::2])}
    pieces[1::2] = map(filled.__getitem__, pieces[1::2])
    rebased = msgspec.json.decode("".join(pieces), type=Effects)
    rebased.opaque = [item for item in rebased.opaque if item.kind != "script"]
    first_command, first_file, first_flow = len(effects.commands), len(effects.files), len(effects.flows)
    append_effects(effects, rebased)
    commands, files, flows = effects.commands[first_command:], effects.files[first_file:], effects.flows[first_flow:]
    effects.flows[first_flow:] = [flow for flow in flows if flow.sink != "output"]
    printed = [
        DataOrigin(f.source, f.origin, f.origin_command, f.file, picks=tuple(f.picks))
        for f in flows
        if f.sink == "output"
    ]
    for index, command in enumerate(commands, first_command):
        printed += [DataOrigin("command", command.program, index)] if command.prints else []
        _place_command(command, scope)
    note_replayed_actions(first_command, scope)
    output = [collector.unknowns.add("…", tuple(printed))]
    for file in files:
        _place_file(file, scope)
    output += [scope.run_script(file.path) for file in files if file.op == "execute" and "#" not in file.path]
    if any(command.program == ARGUMENTS[0] for command in remembered.commands):
        output.append(scope.run(scope.argv[1:]))
    elif ARGUMENTS[-1] in stored and (rest := scope.argv[1 + len(ARGUMENTS) :]):
        # A script that uses the last stand-in may use `"$@"`, which holds the further arguments too.
        for first in range(0, len(rest), len(ARGUMENTS)):
            argv = [scope.argv[0], *rest[first : first + len(ARGUMENTS)], *rest[:2]][: 1 + len(ARGUMENTS)]
            output.append(replay(remembered, replace(scope, argv=argv)))
    return "".join(output)


def _filled_in(stand_in: str, scope: Scope) -> str:
    levels, number = stand_in.count(_LEVEL), stand_in.partition("<arg")[2][:1]
    text = "".join(scope.argv[int(number) :][:1]) if number else ""
    if levels:
        folder = scope.cwd
        for _ in range(_LEVELS - levels):
            folder = dirname(folder)
        # An argument that was not given is left as a name, so that `rm -r "$1"` does not become the folder itself.
        text = replace(scope, cwd=folder).resolve(text or (f"${number}" if number else "."))
    return msgspec.json.encode(scope.collector.unknowns.spell(text)).decode()[1:-1]


def _place_command(command: Command, scope: Scope) -> None:
    command.wrappers = [*scope.wrappers, *command.wrappers]
    command.remote = command.remote or scope.remote
    command.background |= scope.background
    command.prints = False


def _place_file(file: FileAccess, scope: Scope) -> None:
    file.remote = file.remote or scope.remote
    file.command = scope.command if file.command < 0 else file.command
    if file.zone != "unknown":
        file.path = scope.resolve(file.path)
        file.zone, file.within = scope.collector.zones.locate(file.path)
        file.glob = file.glob or "*" in file.path
        if (target := scope.through_links(file.path)) != file.path:
            scope.access(file.op, target, file.recursive)
