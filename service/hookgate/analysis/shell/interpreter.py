"""Follows a shell script without running it: its variables, functions, descriptors and simple commands."""

from collections.abc import Iterable, Mapping
from functools import partial

from msgspec.structs import replace

from hookgate.analysis.programs.dispatch import only_prints_help, record_command, run_program
from hookgate.analysis.replay import ARGUMENTS as STAND_INS
from hookgate.analysis.scope import Scope
from hookgate.analysis.shell.builtins import BUILTINS
from hookgate.analysis.shell.channels import TERMINAL, Channel, Descriptors, capturing, redirect
from hookgate.analysis.shell.control import RUNNERS
from hookgate.analysis.shell.machine import Shell
from hookgate.analysis.shell.reader import read_script
from hookgate.analysis.shell.reruns import REUSABLE, Reruns, Run
from hookgate.analysis.shell.state import ARGUMENTS, CWD, TRACING, Definition, State, Value
from hookgate.analysis.shell.syntax import Assignment, Node, Redirect, Script, Simple, Substitution
from hookgate.analysis.shell.variation import gives_up, run_unfolded, value_choices
from hookgate.analysis.shell.windows import windows_language
from hookgate.analysis.unknowns import has_text

# These only hand their arguments on, so a value that stands for several can stay as it is.
_PASS_ON = frozenset({"echo", "printf", "[", "test", "dirname", "basename", "expr", *BUILTINS})
_NO_SCRIPT = Script(0, [])
_CALLED_BY_THE_SHELL = ("command_not_found_handle", "command_not_found_handler")


def analyse_shell(code: str, scope: Scope) -> str:
    output: list[str] = []
    variables: dict[str, Value] = {name: (value,) for name, value in scope.env.items()} if scope.env else {}
    variables[CWD] = (scope.cwd,)
    if scope.argv:
        variables |= {"0": (scope.argv[0],), "BASH_SOURCE": (scope.argv[0],), ARGUMENTS: tuple(scope.argv[1:])}
    if scope.wrappers and _starts_traced(code, scope):
        variables[TRACING] = ("on",)
    descriptors = {"0": Channel(scope.stdin), "1": capturing(output), "2": TERMINAL}
    state = State(variables, set(scope.env), {}, scope.collector.exported_functions.copy())
    shell = _Interpreter(scope, state, descriptors, _NO_SCRIPT, Reruns())
    scope.collector.spend(len(code), is_code=True)
    shell.run_code(code)
    for owner, handler in shell.traps:
        owner.evaluate(handler, "trap")
    if shell.state.functions:
        shell.run_functions(shell.state.functions if scope.collector.shell_persists else _CALLED_BY_THE_SHELL)
    return "".join(output)


def _starts_traced(code: str, scope: Scope) -> bool:
    first_line = code[:80].partition("\n")[0]
    if first_line.startswith("#!") and any(word[0] == "-" and "x" in word for word in first_line.split()):
        return True
    starter = scope.collector.effects.commands[scope.command] if scope.command >= 0 else None
    return bool(starter and starter.program.endswith("sh") and ("-x" in starter.flags or "xtrace" in starter.args))


def _start(argv: list[str], scope: Scope) -> Run:
    return scope, record_command(argv, scope) if argv[0] in BUILTINS else run_program(argv, scope)


class _Interpreter(Shell):
    def run_code(self, code: str) -> None:
        collector = self.scope.collector
        if not (script := collector.shell_scripts.get(code)):
            script = collector.shell_scripts[code] = read_script(code, collector.spend)
        if script.problem:
            self.scope.opaque("syntax", script.problem, code)
        self.run_in(script, script.tree)

    def evaluate(self, code: str, runner: str) -> None:
        """Run text in this shell, as `eval` and `source` do."""
        outer = self.enter(runner)
        self.scope.note_code("shell", code)
        self.scope.collector.spend(len(code))
        self.run_code(code)
        self.leave(outer)

    def run_in(self, script: Script, node: Node) -> None:
        outer, self.script = self.script, script
        self.run(node)
        self.script = outer

    def run(self, node: Node) -> None:
        if not isinstance(node, int):
            self.scope.collector.spend()
            return RUNNERS[type(node)](self, node)
        command = self.script.commands[node]
        if self.state.alternatives and (choices := value_choices(command, self.state, self.scope)):
            return self.either(partial(self._execute_with, command), choices)
        return self._execute(command)

    def run_functions(self, names: Iterable[str], arguments: Value = None) -> None:
        """Run functions that may be called in a way that the text does not show."""
        for name in [name for name in names if name not in self.calls]:
            for definition in filter(None, self.state.functions.get(name, ())):
                self.subshell()._call(name, arguments, definition)

    # Simple commands

    def _execute_with(self, command: Simple, values: dict[str, Value]) -> None:
        self.state.choose_all(values)
        self.publish()
        self._execute(command)

    def _execute(self, command: Simple) -> None:
        argv = self.fields(command.words)
        env: dict[str, str] = {}
        for assignment in command.assignments:
            if argv and not assignment.array:
                env[assignment.name] = self.text(assignment.values[0])
            else:
                self._assignment(assignment)
        if TRACING in self.state.variables and self.state.traces():
            self._trace(*argv, *env.values())
        runs = bool(argv) and not command.inert
        outer = self.descriptors
        if command.redirects:
            self.descriptors = self.redirected(command.redirects, for_command=runs)
        if runs:
            self.invoke(argv, env)
            if language := windows_language(command.source):
                self.emit(self.scope.interpret(language, command.source, stdin=self.descriptors["0"].text), self.scope)
        elif command.redirects and not command.words and command.source.startswith("<"):
            self.emit(self.descriptors["0"].text, self.scope)  # `$(< file)`
        if self.descriptors is not outer and argv != ["exec"]:
            self.descriptors = outer
        if self.consumers:
            self._run_consumers()

    def _assignment(self, assignment: Assignment) -> None:
        name = assignment.name
        values = tuple(self.fields(assignment.values) if assignment.array else map(self.text, assignment.values))
        if assignment.index is not None:
            index, old = self.text(assignment.index), self.state.variables.get(name) or ()
            position = int(index) if index.isdecimal() and len(index) < 9 else len(old)
            values = (*old[:position], *values, *old[position + 1 :])
        elif assignment.append:
            old = self.state.variables.get(name) or ()
            values = (*old, *values) if assignment.array else ("".join(old[:1]) + values[0], *old[1:])
        self.scope.collector.spend(len(values) + len(values[0] if values else ""))
        if TRACING in self.state.variables and self.state.traces():
            self._trace(*values)
        self.assign(name, values)

    def _trace(self, *words: str) -> None:
        self.emit(" ".join(words), self.scope, "2")

    def redirected(self, redirects: list[Redirect], for_command: bool = False) -> Descriptors:
        targets = [self.text(item.target) for item in redirects]
        scope, descriptors = self.scope, self.descriptors.copy()
        effects = scope.collector.effects
        first_file, first_connection = len(effects.files), len(effects.network)
        for item, target in zip(redirects, targets, strict=True):
            descriptor = item.descriptor
            if descriptor.startswith("{"):
                descriptor = str(10 + len(descriptors))
                self.assign(item.descriptor[1:-1], (descriptor,))
            if self.consumers and (consumer := dict(self.consumers).get(target)) and item.operator[0] != "<":
                self.consumers.remove((target, consumer))
                descriptors[descriptor or "1"] = Channel(write=partial(self.subshell()._consume, consumer))
                self.subshell()._consume(consumer, "", scope)
            else:
                redirect(descriptors, descriptor, item.operator, target, scope)
        if for_command and len(effects.files) + len(effects.network) > first_file + first_connection:
            scope.collector.unclaimed += [*effects.files[first_file:], *effects.network[first_connection:]]
        return descriptors

    def invoke(self, argv: list[str], env: Mapping[str, str], functions: bool = True) -> None:
        name = argv[0]
        if functions and name in self.state.aliases and name not in self.calls:
            self._alias(argv)
        if functions and self.state.functions:
            if name in self.state.functions and not self._function(argv, env):
                return
            if not self.calls and (name == STAND_INS[0] or not has_text(name)):
                self.run_functions(self.state.functions, tuple(argv[1:]))
        scope = replace(self.scope)
        scope.stdin = self.descriptors["0"].text
        if env:
            scope.env = {**scope.env, **env}
        if scope.collector.unknowns.folded and name not in _PASS_ON:
            run_unfolded(argv, scope)
        if name in REUSABLE and (scope.loop or self.calls or scope.collector.repeats):
            scope, output = self.reruns.once(_start, argv, scope)
        else:
            scope, output = _start(argv, scope)
        if not isinstance(output, str):
            output = "" if only_prints_help(output) else BUILTINS[name](self, output)
        if output:
            self.emit(output, scope)

    def emit(self, output: str, scope: Scope, descriptor: str = "1") -> None:
        if write := self.descriptors[descriptor].write:
            write(output, scope)

    def _alias(self, argv: list[str]) -> None:
        shell = self.subshell()
        shell.calls = [*self.calls, argv[0]]
        shell.state.assign(ARGUMENTS, tuple(argv[1:]))
        shell.evaluate(self.state.aliases[argv[0]] + ' "$@"', "alias")

    def _function(self, argv: list[str], env: Mapping[str, str]) -> bool:
        """Call the function, and say whether the name may mean a program instead."""
        name, definitions = argv[0], self.state.functions[argv[0]]
        if name in self.calls:
            record_command(argv, replace(self.scope)).command.recursive = True
            return False
        collector = self.scope.collector
        # Calls that the text writes out one by one do not multiply.
        collector.repeats += bool(self.calls or self.scope.loop or self.scope.found)
        if gives_up(self.scope):
            if (spelled := collector.unknowns.spell(" ".join(argv))) in collector.sketched:
                self.emit(self.scope.unknown(f"$({name})", *argv), self.scope)
                return None in definitions
            collector.sketched.add(spelled)
        for variable, value in env.items():
            self.state.export(variable)
            self.assign(variable, (value,))
        self.either(partial(self._call, name, tuple(argv[1:])), list(filter(None, definitions)))
        return None in definitions

    def _call(self, name: str, arguments: Value, definition: Definition) -> None:
        self.calls.append(name)
        self.hidden.append({ARGUMENTS: self.state.variables.get(ARGUMENTS)})
        self.state.assign(ARGUMENTS, arguments)
        first_jump = len(self.jumps)
        outer = self.enter()
        self.run_in(definition.script, definition.body)
        self.leave(outer)
        self.land(first_jump)
        self.state.choose_all(self.hidden.pop())
        self.calls.pop()

    # Substitutions

    def substitute(self, substitution: Substitution) -> str:
        script, collector = substitution.script, self.scope.collector
        if script.problem:
            self.scope.opaque("syntax", script.problem)
        if substitution.kind == "$":
            return self._capture(script).rstrip("\n").replace("\0", "")
        content = self._capture(script) if substitution.kind == "<" else ""
        path = f"/dev/fd/{100 + len(collector.streams)}"
        collector.streams[path] = content
        if substitution.kind == ">":
            self.consumers.append((path, script))
        return path

    def _capture(self, script: Script) -> str:
        output: list[str] = []
        shell = self.subshell()
        shell.enter()
        shell.descriptors["1"] = capturing(output)
        shell.run_in(script, script.tree)
        return "".join(output)

    def _run_consumers(self) -> None:
        consumers, self.consumers = self.consumers, []
        for path, script in consumers:
            self._consume(script, self.scope.collector.streams[path], self.scope)

    def _consume(self, script: Script, text: str, writer: Scope) -> None:
        shell = self.subshell()
        shell.enter()
        shell.descriptors["0"] = Channel(text)
        shell.run_in(script, script.tree)
