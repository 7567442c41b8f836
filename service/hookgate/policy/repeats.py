"""A long script reaches one command again and again. The built-in pack says the same of each time, so it sees one.

That holds while its rules count no effects, and ask which command came first only in an endless loop.
"""

from collections import defaultdict
from typing import Any

import msgspec

Entry = dict[str, Any]

_FEW_FLOWS = 500
_OWNED = ("files", "network", "opaque")
_encode = msgspec.json.Encoder().encode


def is_repetitive(input: Entry) -> bool:
    """Finding the repeats takes about as long as judging a command, so it pays only where they bring many flows."""
    flows = input["flows"]
    return len(flows) > _FEW_FLOWS and 16 * len({(flow["origin"], flow["target"]) for flow in flows}) < len(flows)


def without_repeats(input: Entry) -> Entry:
    """The lists of effects become objects, so that what stays keeps its index."""
    kinds = [_encode({**flow, "file": 0, "origin_command": 0, "command": 0}) for flow in input["flows"]]
    first = _first_alike(input, kinds)
    kept = {
        name: {n: item for n, item in enumerate(input[name]) if first[item["command"]] == item["command"]}
        for name in _OWNED
    }
    commands = {n: command for n, command in enumerate(input["commands"]) if first[n] == n}
    feeders: dict[int, set[int]] = defaultdict(set)
    for n, command in enumerate(input["commands"]):
        if command["fed_by"]:
            feeders[first[n]].update(map(first.__getitem__, command["fed_by"]))
    commands |= {n: {**commands[n], "fed_by": sorted(each)} for n, each in feeders.items()}

    files_of = defaultdict(list)
    for n, file in enumerate(input["files"]):
        files_of[file["command"]].append(n)
    first_file = {-1: -1}
    for command, files in files_of.items():
        first_file.update(zip(files, files_of[first[command]], strict=True))

    flows, seen = {}, set()
    for n, flow in enumerate(input["flows"]):
        key = kinds[n], first_file[flow["file"]], first[flow["origin_command"]], first[flow["command"]]
        if key not in seen:
            seen.add(key)
            flows[n] = {**flow, "file": key[1], "origin_command": key[2], "command": key[3]}
    return {**input, **kept, "commands": commands, "flows": flows}


def _first_alike(input: Entry, kinds: list[bytes]) -> dict[int, int]:
    """For each command, the first with the same words and effects, and the same kinds of flow to and from them."""
    sent, received, read = (defaultdict[int, set[bytes]](set) for _ in range(3))
    for kind, flow in zip(kinds, input["flows"], strict=True):
        sent[flow["origin_command"]].add(kind)
        received[flow["command"]].add(kind)
        read[flow["file"]].add(kind)
    owned = defaultdict(list)
    for name in _OWNED:
        for n, item in enumerate(input[name]):
            flows = sorted(read.get(n, ())) if name == "files" else ()
            owned[item["command"]].append(({**item, "command": 0}, flows))

    # Other lists point at these, so they stay.
    named = {item["command"] for name in ("actions", "losses", "secrets", "suspects") for item in input[name]}
    named |= {input["files"][loss["file"]]["command"] for loss in input["losses"] if loss["file"] >= 0}
    requests = {secret["network"] for secret in input["secrets"] + input["suspects"]} - {-1}
    named |= {input["network"][n]["command"] for n in requests}

    first, firsts = {-1: -1}, dict[object, int]()
    for n, command in enumerate(input["commands"]):
        if n in named or command["loop"] == "endless":
            first[n] = n
        else:
            facts = _encode(({**command, "fed_by": 0}, owned.get(n)))
            first[n] = firsts.setdefault((facts, frozenset(sent.get(n, ())), frozenset(received.get(n, ()))), n)
    for flow in input["flows"]:
        # A flow between two commands must not pass for one inside a single script.
        if first[flow["origin_command"]] == first[flow["command"]] and flow["origin_command"] != flow["command"]:
            later = max(flow["origin_command"], flow["command"])
            first[later] = later
    return first
