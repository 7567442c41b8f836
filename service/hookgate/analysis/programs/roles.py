"""What a program does with an argument, by the role that the catalogue gives it."""

import re
from collections.abc import Callable
from posixpath import basename

from hookgate.analysis.addresses import URL
from hookgate.analysis.programs.invocation import Invocation
from hookgate.analysis.programs.sql_clients import run_client
from hookgate.analysis.scope import Scope
from hookgate.analysis.unknowns import EVERYTHING, SELECTION, has_text

# Of the words handed to a program that is not known, those that could name a file worth a rule.
_PATH_LIKE = re.compile(r"(?:[/~]|\.\.?/|[A-Za-z]:[\\/]|(?:[^\s/]*+/)*\.\w|\S*(?:\.(?:pem|key|p12|pfx)$|id_[a-z]+))\S*")
# No system opens a longer path.
_LONGEST_PATH = 4096


def apply_roles(call: Invocation) -> str:
    """Record what the catalogue says that the program does, and return what it prints."""
    if "inert" in call.traits:
        return call.output()
    roles = operand_roles(call)
    values = call.valued + roles
    if "sql" in call.traits or "sql" in dict(values):
        run_client(call, values)
    shown = apply_values(call, values)
    if call.spec.final >= 0 and (output := _run_rest(call)) is not None:
        return output + shown
    if "filter" in call.traits and "show" not in dict(roles):
        searches = "recursive" in call.traits and not call.scope.stdin
        shown += apply_values(call, [("show", "." if searches else "-")])
    if "names" in call.traits and "recursive" in call.traits:
        folders = [path for role, path in roles if role == "show"] or ["."]
        return "".join(f"{folder.rstrip('/')}/{SELECTION}/*\n" for folder in folders)
    if "quiet" in call.traits or "names" in call.traits or not shown:
        return call.output()
    if "lines" in call.traits and has_text(shown):
        return shown.replace(EVERYTHING, f"{SELECTION}/*") if "selects" in call.traits else shown
    return call.output(shown)


def without_values(call: Invocation, text: str) -> str:
    """The output of a filter that keeps only what stands before each `=`, which leaves no setting's value."""
    return call.output(names_in(text, call.scope))


def names_in(text: str, scope: Scope) -> str:
    unknowns = scope.collector.unknowns
    kept = [s for s in unknowns.sources((text,)) if s.kind != "environment" and "env" not in basename(s.origin)]
    return unknowns.add("…", tuple(kept))


def operand_roles(call: Invocation) -> list[tuple[str, str]]:
    roles, operands = call.spec.roles, call.arguments
    if roles[0] == "pattern" and ("lists" in call.traits or dict(call.valued).keys() & {"pattern", "patterns"}):
        roles = roles[1:]
    if not operands:
        return [("list", ".")] if roles == ("list*",) else []
    if call.spec.final >= 0:
        return list(zip(roles[:-1], operands, strict=False))
    expanded: list[str] = []
    for role in roles:
        expanded += [role[:-1]] * (len(operands) - len(roles) + 1) if role[-1] == "*" else [role]
    return list(zip(expanded, operands, strict=False))


def apply_values(call: Invocation, values: list[tuple[str, str]]) -> str:
    """Act on each value in its role, and return the data that goes on to the program's output."""
    shown, written = [], []
    for role, value in values:
        if role != "write":
            shown.append(ROLES[role](call, value) or "")
        elif value != "-":
            written.append(value)
    data = "".join(shown)
    if written and "filter" in call.traits:
        data += "" if data else call.scope.stdin
    for path in written:
        call.scope.write(path, call.output(data), append="append" in call.traits)
    if written and "filter" in call.traits:
        call.traits |= {"quiet"}
    return data


def _run_rest(call: Invocation) -> str | None:
    role, argv = call.spec.roles[-1], call.arguments[call.spec.final :]
    if role == "rest":
        return None
    argv = argv[argv[:1] == ["--"] :]
    if not argv:
        starts_shell = "shell" in call.traits and not any(role == "shell" for role, _ in call.valued)
        return call.run(["sh"]) if starts_shell else None
    if "python" in call.traits and argv[0].endswith(".py"):
        argv = ["python", *argv]
    return call.interpret(" ".join(argv)) if role == "script" else call.run(argv)


def _read(call: Invocation, path: str, text: bool = True) -> str:
    return call.scope.stdin if path == "-" else call.scope.read(path, recursive="recursive" in call.traits, text=text)


def _load(call: Invocation, path: str) -> None:
    if URL.match(path):
        call.scope.connect(path, method="GET")
    else:
        _read(call, path, text=False)


def _show(call: Invocation, path: str) -> str:
    if "lists" in call.traits:
        _list(call, path)
        return ""
    content = _read(call, path, text="inplace" not in call.traits)
    if "inplace" in call.traits:
        call.scope.write(path, call.scope.unknown("…", content))
        return ""
    for name in (
        [value for role, value in call.valued if role == "select" and value[:1] != "!"]
        if "recursive" in call.traits
        else ()
    ):
        content += call.scope.read(f"{path}/{SELECTION}/{name}")
    return content


def _input(call: Invocation, path: str) -> None:
    if path != "-":
        call.command.stdin += call.scope.collector.unknowns.spell(call.scope.read(path))


def _use(call: Invocation, word: str) -> None:
    if "://" in word and URL.match(word):
        call.scope.connect(word)
    elif len(word) <= _LONGEST_PATH and word.split() == [word] and _PATH_LIKE.fullmatch(word):
        call.scope.access("use", call.scope.resolve(word))


def _host(call: Invocation, address: str) -> None:
    if not address.startswith(("/", "unix:")):
        call.scope.connect(address)


def _send(call: Invocation, address: str) -> None:
    attachments = "".join(_read(call, path) for role, path in call.valued if role == "attach")
    call.scope.connect(address, body=call.scope.stdin + attachments + "".join(call.args))


def _list(call: Invocation, path: str) -> None:
    call.scope.list_files(path, recursive="recursive" in call.traits)


def _nothing(call: Invocation, value: str) -> None:
    """The value is data, or another role's business."""


ROLES: dict[str, Callable[[Invocation, str], str | None]] = {
    "show": _show,
    "read": _load,
    "patterns": _read,
    "input": _input,
    "list": _list,
    "use": _use,
    "host": _host,
    "send": _send,
    "echo": lambda call, text: text if not text.isascii() else None,
    "unpack": lambda call, path: call.scope.write(path, "", recursive=True),
    "create": lambda call, path: call.scope.write(path, "", append=True),
    "delete": lambda call, path: call.scope.delete(path, recursive="recursive" in call.traits) if path else None,
    "chmod": lambda call, path: call.scope.chmod(path, recursive="recursive" in call.traits),
    "chdir": lambda call, path: call.scope.chdir(path),
    "remote": lambda call, code: call.interpret(code, call.elsewhere(call.name, call.scope.home)),
    "shell": lambda call, code: call.interpret(code),
    **dict.fromkeys(("text", "password", "sql", "pattern", "select", "attach"), _nothing),
}
