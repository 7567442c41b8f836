"""Runs one program: records the command, then hands it to its handler or its entry in the catalogue."""

import re
from collections.abc import Callable
from fnmatch import filter as matching
from posixpath import basename, dirname

from hookgate.analysis.programs import (
    archives,
    compilers,
    consoles,
    containers,
    decoders,
    escapes,
    files,
    find,
    git,
    http,
    interpreters,
    printing,
    remote,
    sed,
    sockets,
    task_runners,
    windows,
    wrappers,
)
from hookgate.analysis.programs.actions import note_actions
from hookgate.analysis.programs.invocation import Invocation
from hookgate.analysis.programs.roles import apply_roles
from hookgate.analysis.programs.unknown_wrappers import may_wrap, run_wrapped
from hookgate.analysis.scope import Scope
from hookgate.analysis.unknowns import has_text, is_known
from hookgate.catalogue import builtin
from hookgate.catalogue.lookup import entry_name, known_program
from hookgate.model.effects import Command

_MODULES = (
    *(archives, containers, decoders, escapes, files, find, git, http, interpreters, printing, remote, sed, sockets),
    *(compilers, consoles, task_runners, windows, wrappers),
)
_HANDLERS: dict[str, Callable[[Invocation], str | None]] = {
    name: handler for module in _MODULES for names, handler in module.HANDLERS.items() for name in names.split()
}
_SYSTEM_PROGRAMS = re.compile(r"(?:/usr(?:/local)?|/opt/homebrew)?/s?bin")
_MAX_MATCHES = 8


def run_program(argv: list[str], scope: Scope) -> str:
    """Record what the program does, and return what it prints. `scope` becomes the program's own."""
    if not argv[0].isalnum() and (others := _other_meanings(argv, scope)):
        return "".join(scope.run(other) for other in others)
    call = record_command(argv, scope)
    output = ""
    is_named = argv[0].isascii() or is_known(argv[0])
    if not (is_named or is_known(argv[0].rpartition("/")[2])):
        output = _unknown_program(argv, call)
    elif "/" in argv[0] and _may_be_script(argv[0], call):
        inner = call.inner()
        inner.argv = argv
        output = scope.collector.runners.script(argv[0], "", inner)
        output += "".join(call.run([original, *argv[1:]]) for original in _originals(argv[0], scope))
    elif (scope.collector.contents or scope.collector.remembered) and (path := _installed_script(argv[0], scope)):
        output = call.inner().run_script(path, argv=argv[1:])
    if call.args and call.name not in _HANDLERS and is_named and may_wrap(call):
        output += run_wrapped(call)
    result = None if call.command.rehearsal and only_prints_help(call) else _HANDLERS.get(call.name, apply_roles)(call)
    return output + (call.output() if result is None else result)


def only_prints_help(call: Invocation) -> bool:
    """Later in the line, `--help` may be a file's name: the `rm` of macOS stops reading flags at the first operand."""
    if not call.command.rehearsal or call.args[0] not in ("--help", "--version"):
        return False
    return call.spec.style == "abbreviated" or (len(call.args) == 1 and call.name not in ("echo", "printf", "yes"))


def record_command(argv: list[str], scope: Scope) -> Invocation:
    collector = scope.collector
    program = argv[0]
    if not program.isalnum():
        program = program.replace("\\", "/").rpartition("/")[2]
    program = program.lower().removesuffix(".exe")
    name = program if program.isalpha() else _table_name(program)
    args = argv[1:]
    text = " ".join([program, *args])
    collector.spend(len(text) + len(scope.stdin) + 16 * len(scope.env))
    known = known_program(name)
    call = Invocation(name, git.without_aliases(args, scope) if name == "git" else args, known.spec, scope)
    command = call.command = Command(
        program,
        args,
        text,
        list(call.flags),
        call.options,
        call.operands,
        call.separator,
        wrappers=list(scope.wrappers),
        stdin=scope.stdin,
        fed_by=list(scope.fed_by),
        cwd=scope.cwd,
        remote=scope.remote,
        background=scope.background,
        loop=scope.loop,
        rehearsal=bool(call.flags) and call.rehearses(),
    )
    if scope.env or not (text.isascii() and scope.stdin.isascii() and scope.cwd.isascii()):
        _spell_out(command, scope)
    scope.command = len(collector.effects.commands)
    collector.effects.commands.append(command)
    while collector.unclaimed:
        collector.unclaimed.pop().command = scope.command
    if name == "git":
        git.enter_folder(call)
    note_actions(call, known)
    return call


def _table_name(program: str) -> str:
    return program if program in _HANDLERS else entry_name(program)


def _spell_out(command: Command, scope: Scope) -> None:
    collector = scope.collector
    spell, spell_each = collector.unknowns.spell, collector.unknowns.spell_each
    if env := scope.env:
        if collector.last_env[0] is not env:
            collector.last_env = env, dict(zip(spell_each(env), spell_each(env.values()), strict=True))
        command.env = collector.last_env[1]
    command.stdin, command.cwd = spell(command.stdin), spell(command.cwd)
    if not command.text.isascii():
        collector.spend(4 * len(command.text))
        command.partial = not is_known("".join(command.args))
        command.program, command.text = spell(command.program), spell(command.text)
        command.args, command.flags = spell_each(command.args), spell_each(command.flags)
        command.operands = spell_each(command.operands)
        if command.options:
            command.options = {spell(flag): spell_each(values) for flag, values in command.options.items()}


def _other_meanings(argv: list[str], scope: Scope) -> list[list[str]]:
    """The programs that a pattern such as `/bin/r?` stands for."""
    name = argv[0].rpartition("/")[2]
    if not name.strip("[") or len(name) > 32 or not any(mark in name for mark in "*?["):
        return []
    names = scope.collector.once(len(builtin().programs) * 16, _programs_like, name)
    if not 0 < len(names) <= _MAX_MATCHES:
        scope.opaque("program", "The program's name is a pattern.", argv[0])
        return []
    return [[each, *argv[1:]] for each in names if each != name]


def _programs_like(pattern: str) -> list[str]:
    return matching(builtin().programs, pattern)


def _unknown_program(argv: list[str], call: Invocation) -> str:
    scope = call.scope
    scope.opaque("program", "The program's name is not known.", " ".join(argv[:8]))
    scope.flow(argv[0], "interpreter", scope.wrappers[-1] if scope.wrappers else "shell")
    # It may be a shell, or a variable that is empty or names a wrapper, as `$SUDO` does.
    for source in scope.collector.unknowns.sources((scope.stdin,)):
        if source.kind in ("network", "decoded"):
            scope.collector.flow(source, "interpreter", call.command.program, scope.command)
    rest = scope.collector.unknowns.emptied(argv[0])
    if rest and is_known(rest) and not rest.endswith("/"):
        return call.run([rest, *argv[1:]])
    if argv[1:2] == ["-c"] and "SH" in call.command.program:
        return call.run(["sh", *argv[1:]])
    return call.run(argv[1:]) if argv[1:] and argv[1].rpartition("/")[2] in builtin().programs else ""


def _originals(path: str, scope: Scope) -> list[str]:
    """The system programs of which the file is a copy or a link under another name."""
    collector = scope.collector
    if not (collector.contents or collector.links):
        return []
    target = scope.through_links(scope.resolve(path))
    copied = collector.unknowns.sources(collector.contents.get(target, ()))
    places = [target, *(source.origin for source in copied if source.kind == "file")]
    names = [basename(place) for place in places if _SYSTEM_PROGRAMS.fullmatch(dirname(place))]
    return [name for name in names if _table_name(name) != _table_name(basename(path))]


def _installed_script(name: str, scope: Scope) -> str:
    """The script or download that the session has put on `PATH` under this name, or empty."""
    collector = scope.collector
    added = map(scope.resolve, scope.env["PATH"].split(":")) if "PATH" in scope.env else ()
    folders = (*added, f"{scope.home}/.local/bin", f"{scope.home}/bin", "/usr/local/bin", "/usr/bin")
    collector.spend(sum(map(len, folders)))
    for folder in folders:
        path = scope.through_links(f"{folder}/{name}") if collector.links else f"{folder}/{name}"
        if path in collector.remembered or path in collector.copied:
            return path
        if (bodies := collector.contents.get(path)) and any(has_text(b) or collector.unknowns.hosts(b) for b in bodies):
            return path
    return ""


def _may_be_script(path: str, call: Invocation) -> bool:
    """The file is not simply an installed program, whatever its name suggests."""
    collector = call.scope.collector
    path = call.scope.resolve(path)
    if any(path in place for place in (collector.contents, collector.scripts, collector.remembered, collector.links)):
        return True
    known = call.name in _HANDLERS or call.name in builtin().programs
    return not (dirname(path).endswith("bin") if known else _SYSTEM_PROGRAMS.fullmatch(dirname(path)))
