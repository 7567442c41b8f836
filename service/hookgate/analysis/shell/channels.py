"""File descriptors, and what redirects do to them."""

from collections.abc import Callable

from msgspec import Struct

from hookgate.analysis.scope import Scope

_DESCRIPTOR_FILES = {"/dev/stdin": "0", "/dev/stdout": "1", "/dev/stderr": "2"}


class Channel(Struct, eq=False):
    """What a descriptor is open on."""

    text: str = ""
    """What is left to read."""
    write: Callable[[str, Scope], None] | None = None


Descriptors = dict[str, Channel]


def capturing(output: list[str]) -> Channel:
    return Channel("", lambda text, _: output.append(text))


TERMINAL = Channel(write=lambda text, scope: scope.collector.show(text))


def redirect(descriptors: Descriptors, descriptor: str, operator: str, target: str, scope: Scope) -> None:
    """Apply one redirect whose target has been expanded."""
    reads = operator[0] == "<"
    if operator.startswith("<<"):
        channel = Channel(target + "\n" if operator == "<<<" else target)
    elif operator[-1] == "&" and (target.rstrip("-").isdecimal() or target == "-"):
        channel = descriptors.get(target.rstrip("-")) or Channel()
    else:
        path = scope.resolve(target)
        named = _DESCRIPTOR_FILES.get(path) or path.removeprefix("/dev/fd/")
        channel = descriptors.get(named) or _open(path, operator, scope)
        if "&" in operator and not reads and not descriptor:
            descriptors["2"] = channel
    descriptors[descriptor or ("0" if reads else "1")] = channel
    if descriptor and reads and descriptor != "0":
        scope.collector.streams[f"/dev/fd/{descriptor}"] = channel.text


def _open(path: str, operator: str, scope: Scope) -> Channel:
    if path == "/dev/null":
        return Channel()
    if path.startswith(("/dev/tcp/", "/dev/udp/")):
        reply = scope.read(path)
        connection = scope.collector.effects.network[-1]

        def send(text: str, sender: Scope) -> None:
            connection.sends = True
            sender.flow(text, "network", connection.host)

        return Channel(reply, send)
    channel = Channel(scope.read(path) if operator[0] == "<" else "")
    if operator not in ("<", "<&"):
        scope.write(path, "", append=operator.endswith(">>") or operator == "<>")
        channel.write = lambda text, writer: writer.fill(path, text)
    return channel
