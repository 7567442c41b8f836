"""The texts that a call sends away, each with where it goes."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import unquote

from hookgate.analysis import Analysis
from hookgate.analysis.programs.interpreters import language_of
from hookgate.model.call import Call
from hookgate.model.effects import Command, Effects, NetworkAccess
from hookgate.model.patterns import lazy_regex
from hookgate.model.policy_input import SecretPart, SecretSink
from hookgate.redaction.names import kind_of_field, kind_of_name

_USER_INFO = lazy_regex(r"(?<=://)[^/@\s]*+@")
_ID_KEY = lazy_regex(r"(?i)(?:ids?|cursor|ref|sha|hash|page_?token|path)$")
_SERVICE_TOOL = lazy_regex(r"(?i)^mcp_|(?:web|google)_?search")
_STRING = lazy_regex(r"""(["'`])((?>(?!\1)[^\\\n]|\\.)*+)\1""")
_FIELD_LABELS = ("element", "selector", "name", "key", "field", "label")
_LONGEST_NAME = 48
_LONGEST_PIPELINE = 16


class Parcel(NamedTuple):
    text: str
    sink: SecretSink
    target: str
    part: SecretPart
    network: int = -1
    command: int = -1


def parcels(call: Call, analysis: Analysis) -> Iterator[Parcel]:
    effects = analysis.effects
    if effects.network:
        yield from _in_requests(analysis)
    connecting = {access.command for access in effects.network}
    for action in effects.actions:
        if action.verb == "send" and action.command >= 0 and action.command not in connecting:
            text = _given_to(effects.commands[action.command])
            yield Parcel(text, "tool", action.service, "body", command=action.command)
    # Such a tool hands its arguments to some service, unless it is known to work on this machine.
    is_explained = effects.commands or effects.network or any(file.op != "use" for file in effects.files)
    posts = any(action.verb == "send" and action.command < 0 for action in effects.actions)
    if (posts or not is_explained) and _SERVICE_TOOL.search(call.tool):
        yield from (Parcel(text, "tool", call.tool, part) for text, part in _arguments(call.args, "body"))


def remembered_code(analysis: Analysis) -> list[str]:
    """The redacted text of each script that the call runs and does not show."""
    run = (file.path for file in analysis.effects.files if file.op == "execute") if analysis.effects.network else ()
    unshown = dict.fromkeys(path for path in run if path not in analysis.written)
    return [text for path in unshown for text in analysis.disk.earlier_texts(path)[:1]]


def parcels_of_code(call: Call, effects: Effects, remembered: list[str]) -> Iterator[Parcel]:
    """Analysis does not follow a string through every library, so any in a program may be in its requests.

    And whatever a command on another machine is given has gone there.
    """
    scripts = {file.command for file in effects.files if file.op == "execute"}
    reached = {access.host: index for index, access in enumerate(effects.network)}
    for command in effects.commands:
        if command.remote and (index := reached.get(command.remote.lower())) is not None:
            access = effects.network[index]
            yield Parcel(_given_to(command), "network", access.host, "", index, access.command)
    strings = ""
    for index, access in enumerate(effects.network):
        by_code = access.command < 0 or access.command in scripts
        if not access.listens and (by_code or language_of(effects.commands[access.command].program)):
            texts = () if strings else _arguments([call.args, call.scripts, remembered], "")
            strings = strings or "\n".join(found[2] for text, _ in texts for found in _STRING.finditer(text))
            yield Parcel(strings, "network", access.host, "", index, access.command)


def _in_requests(analysis: Analysis) -> Iterator[Parcel]:
    effects = analysis.effects
    for index, access in enumerate(effects.network):
        body, login = analysis.sent.get(index) or _from_flags(access, effects)
        parts: list[tuple[SecretPart, str]] = [
            ("address", unquote(_USER_INFO.sub("", access.url))),
            ("body", unquote(body)),
            ("login", "\n".join([login, *_USER_INFO.findall(access.url)])),
        ]
        if access.command >= 0:
            options = effects.commands[access.command].options
            parts += [("login", text) for flag in ("--user-agent", "--referer") for text in options.get(flag, ())]
        if access.sends and access.command >= 0:
            fed_by = effects.commands[access.command].fed_by[-_LONGEST_PIPELINE:]
            parts += [("body", effects.commands[earlier].stdin) for earlier in fed_by]
            if access.url.startswith(("tcp://", "udp://")):
                parts.append(("body", _given_to(effects.commands[access.command])))
        for part, text in parts:
            if text and not access.listens:
                yield Parcel(text, "network", access.host, part, index, access.command)
    # A secret that goes through `base64` or `rev` on the way still leaves.
    for flow in effects.flows:
        if flow.sink == "network" and flow.source in ("command", "decoded") and flow.origin_command >= 0:
            text = _given_to(effects.commands[flow.origin_command])
            yield Parcel(text, "network", flow.target, "login" if flow.credential else "body", command=flow.command)


def _given_to(command: Command) -> str:
    return " ".join([*command.args, command.stdin])


def _from_flags(access: NetworkAccess, effects: Effects) -> tuple[str, str]:
    """A remembered script keeps its commands, but not what each of them sends."""
    if access.command < 0:
        return "", ""
    command = effects.commands[access.command]
    logins = [value for flag in ("--header", "--user", "--auth") for value in command.options.get(flag, ())]
    others = [value for values in command.options.values() for value in values if value not in logins]
    return " ".join([*others, command.stdin]) if access.sends else "", "\n".join(logins)


def _arguments(value: Any, part: SecretPart) -> Iterator[tuple[str, SecretPart]]:
    if isinstance(value, str):
        yield value, part
    elif isinstance(value, list):
        for item in value:
            yield from _arguments(item, part)
    elif isinstance(value, Mapping):
        is_login = any(kind_of_field(str(value[key])[-_LONGEST_NAME:]) for key in _FIELD_LABELS if key in value)
        for key, item in value.items():
            name = str(key)[-_LONGEST_NAME:]
            if _ID_KEY.search(name):
                yield from _arguments(item, "address")
            else:
                yield from _arguments(item, "login" if is_login or kind_of_name(name) else part)
