"""`sed`, whose scripts can also read and write other files and run commands."""

import re
import shlex
from textwrap import dedent

from hookgate.analysis.picks import searched
from hookgate.analysis.programs.invocation import Invocation
from hookgate.analysis.programs.roles import apply_values, operand_roles, without_values
from hookgate.analysis.scope import Scope
from hookgate.analysis.unknowns import has_text
from hookgate.model.patterns import lazy_regex

_ADDRESS = r"(?>/(?>[^/\\\n]++|\\.)*+/[IM]?|[0-9$,~+!{}; \t\n])*+"
_FIELD = r"(?>\\.|(?!(?P=delimiter)).)*+"
_COMMAND = lazy_regex(
    rf"""{_ADDRESS}(?:
        [sy](?P<delimiter>[^\\\n])(?P<old>{_FIELD})(?P=delimiter)(?P<new>{_FIELD})(?:(?P=delimiter)|\\?\Z)(?P<flags>[0-9gpiImMe]*+)
      | (?P<action>[ewWrR])[ \t]*+(?P<argument>[^\n]*+)
      | [aic](?:\\\n|\\(?![nt]))?(?P<added>(?>\\.|[^\n])*+)
      | \#(?>\\.|[^\n])*+
      | [^;\n]*+
    )""",
    re.VERBOSE | re.DOTALL,
)
_HIDES_VALUES = lazy_regex(
    # All that follows the `=` goes, or all but a glimpse of it.
    r"s([/|#])(?:\^?\\?\(\[(?:\^#?=#?|[-\w]+)\]\\?[*+]=?\\?\)=?|=(?:\\?\(\.\\?\{(?:0,)?[1-8]\\?\}\\?\))?)"
    r"\.\\?[*+]\$?\1(?:[^&\\]|\\1)*\1[gp]?"
)
_PRINTS_MATCHES = lazy_regex(r"/([^/]++)/ *+(?:p|s/[^/]*+/[^/]*+/p);?|s/([^/]++)/[^/]*+/p;?")
_ONLY_SELECTS = lazy_regex(r"[0-9$,;pdq ]*+")
_LITERAL = lazy_regex(r"[\w /-]+")
_ESCAPE = lazy_regex(r"\\(.)", re.DOTALL)


def _sed(call: Invocation) -> str:
    scope = call.scope
    if call.has("--in-place") and call.operands[:1] == [""]:
        call.operands = call.operands[1:]  # BSD's `-i ''`
    roles = [*call.valued, *operand_roles(call)]
    script = "\n".join(value for role, value in roles if role == "pattern")
    commands = [] if _ONLY_SELECTS.fullmatch(script) else list(_COMMAND.finditer(script))
    paths = [value for role, value in roles if role == "show"]
    for path in map(scope.resolve, paths) if "inplace" in call.traits else ():
        if lines := [line for command in commands for line in _new_lines(command, path, scope)]:
            scope.collector.contents.setdefault(path, []).append("")
            scope.collector.disk.patched.add(path)
            scope.fill(path, "\n".join(lines))
    text = apply_values(call, roles if paths else [*roles, ("show", "-")])
    if call.has("--quiet") and (search := _PRINTS_MATCHES.fullmatch(script)):
        text = searched(text, [search[1] or search[2]], scope)
    for command in commands:
        scope.collector.spend()
        action, argument = command["action"], command["argument"]
        if action == "e" or "e" in (command["flags"] or ""):
            text += call.interpret(argument or command["new"] or text)
        elif action in ("w", "W"):
            scope.write(argument, call.output(text))
        elif action:
            text += scope.read(argument)
        elif _HIDES_VALUES.fullmatch(command[0]) and command.start() == 0:
            text = without_values(call, text)
        elif command["old"] and _LITERAL.fullmatch(command["old"]) and has_text(text):
            scope.collector.spend(len(text) + text.count(command["old"]) * len(command["new"]))
            text = text.replace(command["old"], command["new"].replace("\\", ""))
    return text if "inplace" in call.traits or has_text(text) else call.output(text, script)


def _new_lines(command: re.Match[str], path: str, scope: Scope) -> list[str]:
    """What an edit puts into a file: its own text, and each known line as a plain substitution leaves it."""
    collector = scope.collector
    collector.spend(len(command[0]))
    if not (command["added"] or command["old"]):
        return []
    new = _unescaped(command["added"] or command["new"])
    old = _unescaped(command["old"] or "").removeprefix("^").removesuffix("$")
    if not old:
        return [dedent(new)] if new else []
    texts = collector.scripts.get(path, ""), *scope.versions(path, old)
    known = [line for text in texts for line in text.splitlines() if old in line]
    # A value that one line sets and another uses shows only in the whole text.
    known += [text for text in (collector.scripts.get(path), *collector.disk.earlier_texts(path)[:1]) if text]
    for effects in collector.remembered.get(path, ()):
        known += [shlex.join([each.program, *each.args]) for each in effects.commands]
    collector.spend(sum(len(line) + line.count(old) * len(new) for line in known))
    return [line.replace(old, new) for line in known if old in line] + ([dedent(new)] if new else [])


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: {"n": "\n", "t": "\t"}.get(found[1], found[1]), text)


HANDLERS = {"sed gsed": _sed}
