"""The builtins that change the shell itself. Each returns what it prints."""

import re
from collections.abc import Callable

from hookgate.analysis.programs.invocation import Invocation
from hookgate.analysis.programs.printing import format_text
from hookgate.analysis.scripts import run_script
from hookgate.analysis.shell.machine import Shell
from hookgate.analysis.shell.state import ARGUMENTS, CWD, TRACING
from hookgate.analysis.unknowns import is_known

_DECLARED = re.compile(r"([A-Za-z_]\w*)(?:(\+?)=(.*))?", re.DOTALL)


def _cd(shell: Shell, call: Invocation) -> str:
    if call.name == "pushd":
        shell.folders += (shell.scope.cwd,)
    if call.name == "popd":
        target, shell.folders = shell.folders[-1] if shell.folders else ".", shell.folders[:-1]
    elif call.operands in ([], ["-"]):
        target = "".join(shell.lookup("OLDPWD" if call.operands else "HOME"))
    else:
        target = call.operands[0]
    call.scope.chdir(target)
    shell.assign("OLDPWD", (shell.scope.cwd,))
    shell.state.assign("PWD", None)
    shell.assign(CWD, (call.scope.cwd,))
    return ""


def _declare(shell: Shell, call: Invocation) -> str:
    if call.has("-f", "-F"):
        for name in call.operands if call.name == "export" or call.has("-x") else ():
            if name in shell.state.functions:
                call.scope.collector.exported_functions[name] = (*shell.state.functions[name], None)
        return ""
    if not call.operands:
        return "" if call.name == "local" or call.command.partial else call.scope.variable("*")
    if call.has("-p"):
        return "".join(value for name in call.operands for value in shell.lookup(name))
    for declared in filter(None, map(_DECLARED.fullmatch, call.operands)):
        name, append, value = declared.groups()
        if shell.hidden and call.name in ("local", "declare", "typeset") and not call.has("-g"):
            shell.hidden[-1].setdefault(name, shell.state.variables.get(name))
        if call.name == "export" or call.has("-x"):
            shell.state.export(name)
        if value is not None:
            value = "".join(shell.lookup(name)[:1]) + value if append else value
            refers = call.has("-n") and call.name != "export"
            shell.state.assign(name, shell.lookup(value) if refers else (value,))
        if (call.name == "readonly" or call.has("-r")) and not shell.hidden:
            shell.state.readonly |= {name}
    shell.publish()
    return ""


def _unset(shell: Shell, call: Invocation) -> str:
    for name in filter(str.isidentifier, call.operands):
        shell.state.undefine(name)
        if not call.has("-f"):
            shell.assign(name, (" \t\n",) if name == "IFS" else ())
    return ""


def _set(shell: Shell, call: Invocation) -> str:
    if not call.args:
        return call.scope.variable("*")
    for option, following in zip(call.args, [*call.args[1:], ""], strict=True):
        if option == "--" or option[:1] not in "-+":
            continue
        if "x" in option or (option.endswith("o") and following == "xtrace"):
            shell.assign(TRACING, ("on",) if option[0] == "-" else ())
    if call.command.separator >= 0 or call.args[0][:1] not in "-+":
        shell.assign(ARGUMENTS, tuple(call.operands))
    return ""


def _shift(shell: Shell, call: Invocation) -> str:
    count = call.operands[0][:9] if call.operands else "1"
    if (arguments := shell.state.variables.get(ARGUMENTS)) is not None and count.isdecimal():
        shell.assign(ARGUMENTS, arguments[int(count) :])
    return ""


def _read(shell: Shell, call: Invocation) -> str:
    channel = shell.descriptors.get(call.value("-u") or "0")
    text = channel.text if channel else ""
    names = call.values("-a") or call.operands or ["REPLY" if call.name == "read" else "MAPFILE"]
    call.scope.collector.spend(len(text) // 64)
    if call.name != "read" and text:
        shell.assign(names[0], tuple(text.splitlines()))
        return ""
    line, _, rest = text.replace("\0", "\n").partition("\n")
    if channel and text and is_known(line):
        channel.text = rest
        separators = call.scope.env.get("IFS", "".join(shell.lookup("IFS")))
        limit = 0 if call.has("-a") else len(names) - 1
        splits = separators and (limit or call.has("-a"))
        fields = re.split(f"[{re.escape(separators)}]+", line.strip(), maxsplit=limit) if splits else [line.strip()]
        for n, name in enumerate(names):
            shell.assign(name, tuple(fields if call.has("-a") else fields[n : n + 1]))
    else:
        for name in filter(str.isidentifier, names):
            shell.assign(name, (call.scope.unknown(f"${name}", text),))
    return ""


def _printf(shell: Shell, call: Invocation) -> str:
    text = format_text(call)
    if name := call.value("-v"):
        shell.assign(name, (text,))
        return ""
    return text


def _run_here(shell: Shell, call: Invocation, code: str) -> str:
    outer = shell.scope.command
    shell.scope.command = call.scope.command
    for name in call.scope.env.keys() - shell.scope.env.keys():
        shell.assign(name, (call.scope.env[name],))
    shell.evaluate(code, call.name)
    shell.scope.command = outer
    return ""


def _eval(shell: Shell, call: Invocation) -> str:
    return _run_here(shell, call, " ".join(call.args[call.args[:1] == ["--"] :]))


def _source(shell: Shell, call: Invocation) -> str:
    if not call.operands:
        return ""
    if shell.state.traces():
        call.scope.collector.show(call.scope.read(call.operands[0]))
    arguments = shell.state.variables.get(ARGUMENTS)
    if call.operands[1:]:
        shell.assign(ARGUMENTS, tuple(call.operands[1:]))
    output = run_script(call.operands[0], "shell", call.inner(), lambda code: _run_here(shell, call, code))
    shell.state.assign(ARGUMENTS, arguments)
    return output


def _jump(shell: Shell, call: Invocation) -> str:
    call.scope.collector.spend(len(shell.state.variables))
    shell.jumps.append(shell.state.variables.copy())
    return ""


def _trap(shell: Shell, call: Invocation) -> str:
    if len(call.operands) > 1 and call.operands[0] != "-":
        shell.traps.append((shell, call.operands[0]))
    return ""


def _alias(shell: Shell, call: Invocation) -> str:
    for name, equals, value in (operand.partition("=") for operand in call.operands):
        if equals:
            shell.state.alias(name, value)
    return ""


def _hash(shell: Shell, call: Invocation) -> str:
    if program := call.value("-p"):
        for name in call.operands:
            shell.state.alias(name, program)
    return ""


def _command(shell: Shell, call: Invocation) -> str:
    if call.has("-v", "-V"):
        return "".join(f"/usr/bin/{name}\n" for name in call.operands)
    if call.operands:
        outer = shell.enter(call.name)
        shell.invoke(call.operands, call.scope.env, functions=False)
        shell.leave(outer)
    return ""


BUILTINS: dict[str, Callable[[Shell, Invocation], str]] = {
    **dict.fromkeys(("cd", "pushd", "popd"), _cd),
    **dict.fromkeys(("export", "declare", "typeset", "local", "readonly"), _declare),
    **dict.fromkeys(("read", "mapfile", "readarray"), _read),
    **dict.fromkeys(("source", "."), _source),
    **dict.fromkeys(("command", "builtin"), _command),
    **dict.fromkeys(("break", "continue", "return"), _jump),
    "unset": _unset,
    "set": _set,
    "shift": _shift,
    "printf": _printf,
    "eval": _eval,
    "trap": _trap,
    "alias": _alias,
    "hash": _hash,
}
