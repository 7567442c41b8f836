"""The named scripts inside a Makefile or a `package.json`. Each is treated as a shell script called `FILE#NAME`."""

import json
import re
from posixpath import basename

from hookgate.analysis.unknowns import clean
from hookgate.model.errors import TooLarge
from hookgate.model.limits import MAX_CODE_BYTES
from hookgate.model.patterns import lazy_regex

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
DEFAULT_TASK = ""

_RULE = lazy_regex(r"^([^\s:=#][^:=#\n]*+)::?(?!=)([^\n;#]*+)(?:;|#.*+)?(.*+(?>\n\t.*+|\n(?=[\n\t]))*+)", re.MULTILINE)
_SETTING = lazy_regex(r"^(\w++)[ \t]*+[:?]?=[ \t]*+(.*)", re.MULTILINE)
_REFERENCE = lazy_regex(r"\$(?:\$|[({](\w++)[)}]|\(shell )")
_MAX_COPIES = 64
_MAX_EXPANSION = 4 * MAX_CODE_BYTES


def holds_tasks(path: str) -> bool:
    return basename(path) in ("package.json", *MAKEFILES) or path.endswith(".mk")


def tasks_in(path: str, body: str) -> dict[str, str]:
    """The shell code of each task. A task that needs others runs them through its own tool."""
    if basename(path) != "package.json":
        return _make_targets(body)
    try:
        # As lenient as npm, which minds neither a lone surrogate, a long number nor an entry that is not text.
        scripts = json.loads(body.removeprefix("\ufeff"), parse_int=float)["scripts"].items()
    except (ValueError, KeyError, TypeError, AttributeError):
        return {}
    return {clean(name): clean(code) for name, code in scripts if isinstance(code, str)}


def _make_targets(body: str) -> dict[str, str]:
    body = body.replace("\r\n", "\n").replace("\\\n", " ")
    settings = {"MAKE": "make", "RM": "rm -f", "CURDIR": "$PWD", **dict(_SETTING.findall(body))}
    expanded = 0

    def expand(reference: re.Match[str]) -> str:
        nonlocal expanded
        if name := reference[1]:
            value: str = settings.get(name, f"${{{name}}}")
            expanded += len(value)
            if expanded > _MAX_EXPANSION:
                raise TooLarge("The Makefile's variables expand to too much to judge. Write it more plainly.")
            return value
        return "$" if reference[0] == "$$" else "$("

    targets: dict[str, str] = {}
    for names, needs, recipe in _RULE.findall(_REFERENCE.sub(expand, body)):
        lines = [f"make {needs}"] if needs.strip() else []
        # A setting may name another, and each line of a recipe has a shell of its own.
        lines += [re.sub(r"\$\(([A-Z_]+)\)", expand, line.lstrip("\t @+-")) for line in recipe.split("\n")]
        code = "".join(f"( {line}\n)\n" for line in lines if line and line[0] != "#")
        named = [name for name in names.split() if name[0] != "."]
        for n, name in enumerate(named):
            targets.setdefault(DEFAULT_TASK, f"make {name}")
            targets[name] = targets.get(name, "") + (code if n < _MAX_COPIES else f"make {named[0]}\n")
    return targets
