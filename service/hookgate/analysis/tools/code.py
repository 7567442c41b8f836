"""The code that a tool is handed, and the languages that it may be in."""

import shlex
from typing import Any

from hookgate.analysis.programs.interpreters import language_of
from hookgate.analysis.tools.use import FOLDER, Use, strings
from hookgate.hosts import HOSTS
from hookgate.model.patterns import lazy_regex

_PYTHON = lazy_regex(r"\A(?>#.*+\n|\s)*+(?:import \w|from [\w.]++ import |with open\(|[\w.]++\([^)]|\w++ = )")
_JAVASCRIPT = lazy_regex(
    r"\A(?>//.*+\n|\s)*+(?:(?:const|let|var) [\w{\[][^=\n]{0,200}+= "
    r"|\(?async\b|await |require\(|import .{0,200} from ['\"])"
)
_DEFAULT_LANGUAGES = {"powershell": "powershell", "python": "python", "bash": "shell", "run_shell_command": "shell"}


def run_codes(use: Use, codes: list[Any], language: str = "") -> str:
    """`language` is the likely one, where the arguments name none."""
    scope = use.scope
    if not use.args.keys().isdisjoint(FOLDER):
        for folder in use.texts(FOLDER)[:1]:
            scope.chdir(scope.expand_user(folder))
    given = use.texts(("language",))
    named = (given[0].strip().lower() if given else "") or _DEFAULT_LANGUAGES.get(use.tool.lower(), "")
    # There these hosts hand their commands to PowerShell.
    on_windows = scope.cwd[1:2] == ":" and use.host in HOSTS and HOSTS[use.host].uses_powershell_on_windows
    output = ""
    for value in codes:
        if not (code := as_code(value)):
            continue
        # A program and its arguments pass through no shell, and are quoted here for bash.
        shell = "windows-shell" if on_windows and code != shlex.join(strings(value)) else "shell"
        for each in dict.fromkeys((*_languages(named, code), language) if language else _languages(named, code)):
            output += scope.interpret(shell if each == "shell" else each, code)
    return output


def as_code(value: Any) -> str:
    """A list is a program and its arguments, unless its first item is a whole command."""
    if isinstance(value, str):
        return value
    words = strings(value)
    return "\n".join(words) if " " in "".join(words[:1]) else shlex.join(words)


def _languages(named: str, code: str) -> tuple[str, ...]:
    if named:
        # Code in a language that nothing here knows may well be handed to a shell.
        return (language,) if (language := language_of(named)) else (named, "shell")
    if _JAVASCRIPT.match(code):
        return ("shell", "javascript")
    return ("shell", "python") if _PYTHON.search(code) else ("shell",)
