"""What can be told of code in any language: a socket beside a shell, and commands that are written out."""

import re

from hookgate.analysis.scope import Scope
from hookgate.model.patterns import lazy_regex

_SOCKET = lazy_regex(r"\b(?:[sS]ockets?|gen_tcp|net\.Dial|TcpStream|TcpClient)\b")
_SHELL = lazy_regex(r"""["`/](?:(?:ba|z|da)?sh|cmd\.exe)["` ]|\beval exec\b|\bexec \$|\.execute\(\)|:os\.cmd""")
_COMMAND = lazy_regex(
    r"""\b(?:exec|system|popen|shell|cmd|shell[ ]script)[( ]"((?>[^"\\\n]|\\.){0,1000}+)"
      | \brun\(`([^`\n]{0,1000}+)`
      | "([^"\n]{0,1000}+)"\.execute\(
      | (?:^|[;\[])[ ]{0,80}+(?:exec|spawn)[ ](\w[^;\]\n]*+)""",
    re.VERBOSE | re.MULTILINE,
)


def skim(language: str, code: str, scope: Scope) -> None:
    scope.collector.spend(len(code))
    if _SOCKET.search(code) and _SHELL.search(code):
        scope.flow(scope.connect(scope.unknown("${host}")), "interpreter", language)
    for spellings in _COMMAND.findall(code):
        scope.collector.show(scope.interpret("shell", "".join(spellings).replace('\\"', '"')))
