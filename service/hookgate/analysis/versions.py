"""What a new version of a script adds to those that are remembered, so that rewriting it makes no call slower."""

from collections.abc import Sequence
from itertools import count
from typing import TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from hookgate.model.effects import Command, Effects, Opaque

Item = TypeVar("Item")

# What is remembered of a file whose name does not say that it is a script.
NOT_READ = Effects(opaque=[Opaque("unread", "The file was not read as a script when it was written.")])
READ_AS_SHELL = Opaque("script", "The file was read as shell when it was written.")

_INDEXES = ("command", "origin_command", "file", "fed_by")
_OWNED = ("files", "network", "actions", "opaque")
_FEW = 200
_encode = msgspec.json.Encoder().encode


def size_of(effects: Effects) -> int:
    return (
        len(effects.commands) + len(effects.files) + len(effects.network) + len(effects.actions) + len(effects.opaque)
    )


def without_repeats(effects: Effects) -> Effects:
    """A loop, or a variable with several values, has a command read many times over. Each effect is needed once.

    This uses up `effects`.
    """
    if size_of(effects) <= _FEW:
        return effects
    commands: list[Command] = []
    places: dict[bytes, int] = {}
    command_at: list[int] = []
    for command in effects.commands:
        if command.fed_by:
            command.fed_by = [command_at[each] for each in command.fed_by]
        command_at.append(places.setdefault(_encode(command), len(commands)))
        if len(places) > len(commands):
            commands.append(command)
    command_at.append(-1)  # So that no command stays no command.
    for kind in (*_OWNED, "flows"):
        for item in getattr(effects, kind):
            item.command = command_at[item.command]
    files, file_at = _distinct(effects.files)
    file_at.append(-1)
    for flow in effects.flows:
        flow.origin_command, flow.file = command_at[flow.origin_command], file_at[flow.file]
    others = {kind: _distinct(getattr(effects, kind))[0] for kind in ("network", "flows", "opaque", "actions")}
    return Effects(commands, files, **others)


def _distinct(items: list[Item]) -> tuple[list[Item], list[int]]:
    """Each of `items` once, and where each has gone."""
    keys = list(map(_encode, items))
    kept = dict(zip(keys, items, strict=True))
    places = dict(zip(kept, count()))
    return list(kept.values()), list(map(places.__getitem__, keys))


def added_by(version: Effects, earlier: Sequence[Effects]) -> Effects:
    """The effects that no earlier version has, with all that they are tied to."""
    known = {key for effects in earlier for keys in _keys(effects).values() for key in keys}
    new = {kind: {n for n, key in enumerate(keys) if key not in known} for kind, keys in _keys(version).items()}
    commands = new["commands"] | {getattr(version, kind)[n].command for kind in _OWNED for n in new[kind]}
    flows = new["flows"]
    # A pipeline, and a flow with both of its ends, stay whole.
    size = -1
    while size != len(commands) + len(flows):
        size = len(commands) + len(flows)
        commands.discard(-1)
        commands |= {feeder for n in commands for feeder in version.commands[n].fed_by}
        flows |= {n for n, flow in enumerate(version.flows) if {flow.command, flow.origin_command} & commands}
        new["files"] |= {version.flows[n].file for n in flows} - {-1}
        commands |= {end for n in flows for end in (version.flows[n].command, version.flows[n].origin_command)}
        commands |= {version.files[n].command for n in new["files"]}
        commands.discard(-1)
    kept = {
        kind: [n for n, item in enumerate(getattr(version, kind)) if n in new[kind] or item.command in commands]
        for kind in _OWNED
    }
    command_at = {-1: -1} | {old: n for n, old in enumerate(sorted(commands))}
    file_at = {-1: -1} | {old: n for n, old in enumerate(kept["files"])}
    owned = {kind: [getattr(version, kind)[n] for n in kept[kind]] for kind in _OWNED}
    return Effects(
        commands=[
            replace(version.commands[n], fed_by=[command_at[feeder] for feeder in version.commands[n].fed_by])
            for n in sorted(commands)
        ],
        flows=[
            replace(
                flow,
                command=command_at[flow.command],
                origin_command=command_at[flow.origin_command],
                file=file_at[flow.file],
            )
            for flow in map(version.flows.__getitem__, sorted(flows))
        ],
        **{kind: [replace(item, command=command_at[item.command]) for item in items] for kind, items in owned.items()},
    )


def _keys(effects: Effects) -> dict[str, list[bytes]]:
    """Each effect, with the text of the commands that it points at in place of their indexes."""

    def text_of(index: int) -> str:
        return effects.commands[index].text if index >= 0 else ""

    def key(item: Struct) -> bytes:
        fields = msgspec.structs.asdict(item)
        command, origin, _, feeders = (fields.pop(name, None) for name in _INDEXES)
        tied = [index for index in (command, origin, *(feeders or ())) if index is not None]
        return msgspec.json.encode((fields, list(map(text_of, tied))))

    return {kind: list(map(key, getattr(effects, kind))) for kind in ("commands", "flows", *_OWNED)}
