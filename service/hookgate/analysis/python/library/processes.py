"""Calls that start or stop programs."""

import re
from collections.abc import Hashable

from hookgate.analysis.python.objects import attribute, elements
from hookgate.analysis.python.operations import is_literal
from hookgate.analysis.python.registry import Interpreting, Invocation, acts, computes, watch, within
from hookgate.analysis.python.values import Ref, Value, combinations, derived, one_of, text_of
from hookgate.analysis.scope import Scope
from hookgate.analysis.unknowns import EVERYTHING, UNKNOWN_PART

PROCESS = "process()"
RUNNING = "running()"

# For a shell, or a program and its arguments.
Line = str | tuple[str, ...]

_EXEC_FORMS = ["l", "le", "lp", "lpe", "v", "ve", "vp", "vpe"]
_NOTEBOOK_FIELD = re.compile(r"\{(\w{1,80})\}|\$(\w{1,80})")

for _name in ("git.Repo", "git.Git", "sh.*", "psutil.kill", "psutil.terminate"):
    watch(_name)


@acts("os.system *.system invoke.run invoke.sudo fabric.api.local fabric.Connection().run fabric.Connection().sudo")
def _system(call: Invocation) -> Value:
    if call.args or "command" in call.keywords:  # `platform.system()` only names the system.
        call.interpreter.show(call.scope.interpret("shell", call.text(0, "command")))
    return call.result()


@acts(within("get_ipython()", "system getoutput"))
def _notebook_shell(call: Invocation) -> Value:
    def fill(field: re.Match[str]) -> str:
        value = call.interpreter.module.variables.get(field[1] or field[2])
        return field[0] if value is None else text_of(value, call.scope)

    command = _NOTEBOOK_FIELD.sub(fill, call.text(0))
    if command.startswith("cd ") and len(words := command.split()) == 2:
        call.scope.chdir(call.scope.expand_user(words[1]))
    output = call.scope.interpret("shell", command)
    call.interpreter.show(output)
    return output


@acts("os.popen *.popen", within("subprocess commands", "getoutput getstatusoutput"))
def _popen(call: Invocation) -> Value:
    return Ref(PROCESS, call.scope.interpret("shell", call.text(0, "cmd")))


@acts(within("subprocess", "run call check_call check_output Popen"), "*.Popen *.create_subprocess_shell")
@acts("pty.spawn pexpect.spawn pexpect.run")
def _run(call: Invocation) -> Value:
    command = call.arg(0, "args", "cmd", "argv", "command")
    if isinstance(command, list) and (call.arg(None, "shell") or call.method.endswith("shell")):
        command = command[0] if command else ""
    elif isinstance(command, Ref) and not call.arg(None, "shell"):
        command = [command]
    return _start(call, command)


@acts("*.create_subprocess_exec")
def _run_arguments(call: Invocation) -> Value:
    return _start(call, call.args)


@acts(*(f"os.exec{form} os.spawn{form}" for form in _EXEC_FORMS), "os.posix_spawn os.posix_spawnp")
def _exec(call: Invocation) -> Value:
    program, *args = call.args[call.method.startswith("spawn") :] or [None]
    listed = args if "l" in call.method else elements(args[0], call.scope) if args else []
    return _start(call, [program, *(arg for arg in listed[1:] if not isinstance(arg, dict))])


def _start(call: Invocation, command: Value) -> Value:
    scope = call.scope.nested()
    if call.arg(None, "cwd") is not None:
        scope.chdir(call.text(None, "cwd"))
    if isinstance(variables := call.arg(None, "env"), dict):
        given = {name: text_of(value, scope) for name, value in variables.items() if is_literal(name)}
        scope.env = {**scope.env, **given}
    if call.arg(None, "input", "stdin") is not None:
        scope.stdin = call.text(None, "input", "stdin")
    scope.background = scope.background or call.method == "Popen"
    if isinstance(command, list) and call.arg(None, "executable") is not None:
        command = [call.arg(None, "executable"), *command[1:]]
    output = "".join(_output(line, scope) for line in _lines(command, scope))
    if call.method == "check_output":
        return output
    if (stdout := call.arg(None, "stdout")) is not None:
        call.interpreter.call(attribute(stdout, "write", scope), [output], {})
    elif not call.arg(None, "capture_output"):
        call.interpreter.show(output)
    return Ref(PROCESS, output, fields={"args": command})


def _lines(command: Value, scope: Scope) -> list[Line]:
    if not isinstance(command, list):
        return [text_of(command, scope)]
    return [tuple(text_of(word, scope) for word in words) for words in combinations(command)]


def _output(line: Line, scope: Scope) -> str:
    return scope.interpret("shell", line) if isinstance(line, str) else scope.run(line)


@computes(within(PROCESS, "communicate stdin.write sendline"))
def _feed(call: Invocation) -> Value:
    """What a process is sent may be its commands, so it is judged again with that input."""
    process = call.callee.owner
    while process and process.owner:
        process = process.owner
    output = call.callee.text
    if process and process.fields and call.arg(0, "input") is not None:
        scope = call.scope.nested(call.text(0, "input"))
        output = "".join(
            _write_once(line, scope, call.interpreter) if call.method == "write" else _output(line, scope)
            for line in _lines(process.fields["args"], scope)
        )
    return [output, output]


def _write_once(line: Line, scope: Scope, interpreter: Interpreting) -> str:
    """A wrapper's attribute may hold every process so far, and each be sent every output so far. Most are alike."""
    collector, fed = scope.collector, interpreter.fed
    effects, commands = collector.effects, len(collector.effects.commands)
    texts = scope.stdin, scope.cwd, *([line] if isinstance(line, str) else line)
    collector.spend(sum(map(len, texts)) + len(scope.env))
    # These stay the same only while nothing is recorded but one command for each write.
    moment = commands - len(fed), len(effects.files), len(effects.network), len(effects.opaque), len(collector.decoded)
    likenesses = [_likeness(text, scope) for text in texts]
    key = moment, type(line), scope.loop, tuple(scope.env.items()), *likenesses
    if key in fed:
        interpreter.fed_again += 1
        return fed[key]
    output = _output(line, scope)
    # One that has shown a command's output must show each other's too.
    if len(effects.commands) > commands and likenesses == [_likeness(text, scope) for text in texts]:
        fed[key] = output
    return output


def _likeness(text: str, scope: Scope) -> Hashable:
    """The same for two texts that differ only in which run of a command printed a part."""
    if text.isascii():
        return text
    unknowns, commands = scope.collector.unknowns, scope.collector.effects.commands
    parts: list[Hashable] = [*UNKNOWN_PART.split(text)]
    for mark in UNKNOWN_PART.findall(text):
        sources = unknowns.sources((mark,))
        if len(sources) == 1 and sources[0].kind == "command" and mark not in unknowns.folded:
            command = commands[sources[0].command]
            parts.append((unknowns.spell(mark), command.text, command.prints))
        else:
            parts.append(unknowns.shape(mark))
    return tuple(parts)


@computes("sh.* git.*")
def _wrapper(call: Invocation) -> Value:
    """In `sh` and GitPython, a method is a command and its keyword arguments are flags."""
    path = call.callee.name.split(".")
    if path[0] == "sh":
        program = [name for name in path[1:] if name != "contrib"]
    elif path[-2:-1] == ["git"] and len(path) > 2:
        program = ["git", call.method.replace("_", "-")]
    elif call.method == "push":
        program = ["git", "push", "origin"]
    else:
        return call.result()
    flags = [
        ("--" if len(name) > 1 else "-")
        + name.replace("_", "-")
        + ("" if value is True else f"={text_of(value, call.scope)}")
        for name, value in call.keywords.items()
        if value and not name.startswith("_")
    ]
    return call.scope.run([*program, *flags, *(text_of(arg, call.scope) for arg in call.args)])


@acts("os.dup2")
def _redirect(call: Invocation) -> Value:
    if call.arg(1) not in (1, 2):
        call.scope.stdin = derived([call.arg(0)], call.scope)
    return None


@acts("os.fork os.forkpty multiprocessing.Process().start")
def _fork(call: Invocation) -> Value:
    scope = call.scope.nested()
    scope.background = True
    scope.run(["fork"])
    return call.result()


@acts("os.kill os.killpg")
def _kill(call: Invocation) -> Value:
    signal = call.arg(1)
    name = signal.name.rpartition(".")[2].removeprefix("SIG") if isinstance(signal, Ref) else call.text(1)
    call.scope.run(["kill", f"-{name}", call.text(0)])
    return None


@computes("psutil.process_iter")
def _processes(call: Invocation) -> Value:
    """Like a walk of a folder, it finds everything until a test narrows it."""
    return [Ref(RUNNING, EVERYTHING)]


@computes(within(RUNNING, "connections net_connections open_files"))
def _holdings(call: Invocation) -> Value:
    """A test of what a process holds is a test of the process."""
    return [Ref("holding", call.callee.text)]


@computes(within(RUNNING, "kill terminate"))
def _kill_found(call: Invocation) -> Value:
    name = call.callee.text.rpartition("/")[2].strip("*")
    call.scope.run(["kill", "-KILL", "-1"] if name == EVERYTHING else ["pkill", name])
    return None


@computes("shutil.which")
def _which(call: Invocation) -> Value:
    return one_of(call.args[:1], call.scope)
