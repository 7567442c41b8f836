"""The effects of Python code."""

import re
from posixpath import basename

from hookgate.analysis.python import library  # noqa: F401 (registers the calls that are understood)
from hookgate.analysis.python.interpreter import Interpreter
from hookgate.analysis.python.relevance import triggers_among, words_in
from hookgate.analysis.python.syntax import has_shell_lines, without_shell_lines
from hookgate.analysis.python.values import carried
from hookgate.analysis.scope import Scope
from hookgate.analysis.unknowns import is_known
from hookgate.model.errors import TooDeep

# What a program this short prints is worked out even if it has no effect, because a shell may be waiting to run it.
_ONE_LINER_BYTES = 100
_CELL_MAGIC = re.compile(r"\s*%%(?:script +)?(\w+) *(.*)\n")
_CELL_LANGUAGES = {
    "bash": "shell",
    "sh": "shell",
    "system": "shell",
    "perl": "perl",
    "ruby": "ruby",
    "js": "javascript",
}
_CODING = re.compile(r"(?:.{0,200}\n)?[ \t]{0,80}#.{0,80}?coding[:=] ?(?!utf-?8|ascii|latin|iso|cp\d)([\w-]+)", re.I)


def analyse_python(code: str, scope: Scope) -> str:
    """Record what `code` would do, and return what it prints."""
    code = code.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if "%%" in code[:80] and (cell := _CELL_MAGIC.match(code)):
        return _run_cell(cell[1], cell[2], code[cell.end() :], scope)
    if "coding" in code[:400] and (coding := _CODING.match(code)):
        scope.give_up("The code is written in an encoding that disguises it.", coding[1])
    source = code.encode()
    if has_shell_lines(source):
        source = without_shell_lines(source, scope.collector.deadline)
    words = words_in(source)
    triggers = triggers_among(words)
    given_data = not (is_known(code) and is_known(scope.stdin) and all(map(is_known, scope.argv)))
    # At depth 0 it is a file that is read for the session's memory, so nothing waits for what it prints.
    one_liner = len(source) <= _ONE_LINER_BYTES and scope.depth > 0
    if not (one_liner or given_data or triggers or _names_own_module(words, scope)):
        return scope.unknown("$(python)")

    interpreter = Interpreter(scope)
    if one_liner or given_data:
        interpreter.live |= {"print", "stdout", "stderr", "pprint"}
    else:
        interpreter.show(scope.unknown("$(python)"))
    try:
        last = interpreter.run(source, triggers)
        interpreter.call_the_rest(even_idle=one_liner or given_data)
    except RecursionError:
        raise TooDeep("The Python code nests too deeply to judge. Write it more plainly.") from None
    finally:
        # A function and its frame hold each other, and would keep the whole syntax tree until a full collection.
        for function in interpreter.functions:
            del function.node
    # A notebook shows the value of the last statement.
    return "".join(interpreter.output) + carried([last], scope)


def _run_cell(magic: str, arguments: str, body: str, scope: Scope) -> str:
    if magic in ("writefile", "file") and arguments.split():
        scope.write(scope.expand_user(arguments.split()[-1]), body, append="-a" in arguments)
        return ""
    return scope.interpret(_CELL_LANGUAGES.get(magic, "python"), body)


def _names_own_module(words: list[str], scope: Scope) -> bool:
    collector = scope.collector
    modules = {basename(path)[:-3] for path in (*collector.contents, *collector.remembered) if path.endswith(".py")}
    return bool(modules) and not modules.isdisjoint(words)
