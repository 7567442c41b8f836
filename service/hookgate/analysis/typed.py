"""Text that is typed into a shell, REPL or database client which is already open."""

import re
from textwrap import dedent

from hookgate.analysis.scope import Scope
from hookgate.model.patterns import lazy_regex

_SQL = lazy_regex(
    r"(?>--.*+\n|/\*.{0,500}?\*/|[\s(])*+(?:select\s|with\s[^;]{0,200}?\sas\b|insert\s++into\s|delete\s++from\s"
    r"|update\s++\S++\s[^;]{0,80}?\bset\s|truncate\s++[^\s-]"
    r"|(?:begin|start transaction)\s*+;|merge\s++into\s|explain\s|grant\s"
    r"|(?:drop|create|alter)\s++(?:or replace\s++)?(?:table|database|schema|view|index|user|role|owned|keyspace)\s)",
    re.IGNORECASE,
)
_CALL = lazy_regex(r"\w\(|\.(?:delete|destroy)_all\b")
_CLIENT_COMMAND = lazy_regex(r"\\[!a-z]|\.(?:shell|system|read) ")
# Clients that have a language of their own, each with how a line of it starts.
_CLIENTS = {
    "mongosh": re.compile(r"^[ \t]*+db[.\[]", re.MULTILINE),
    "redis-cli": re.compile(r"^[ \t]*+(?:flush(?:all|db)|config set)\b", re.IGNORECASE | re.MULTILINE),
    "cypher-shell": re.compile(r"^[ \t]*+match \(", re.IGNORECASE | re.MULTILINE),
}
_ENTER = lazy_regex(r"\{enter\}|<(?:enter|cr)>|(?: (?:Enter|C-m)|\\[nr])\Z|\r\n?", re.IGNORECASE)


def looks_like_sql(text: str) -> bool:
    return _SQL.match(text) is not None


def run_typed(scope: Scope, text: str) -> str:
    """The call does not tell which program reads the text, so it is read as each that it would suit."""
    scope.collector.shell_persists = True
    text = dedent(_ENTER.sub("\n", text))
    output = scope.interpret("shell", text)
    if looks_like_sql(text) or _CLIENT_COMMAND.match(text):
        output += scope.run(["sql"], stdin=text)
    output += run_client_lines(scope, text)
    if _CALL.search(text):
        # An earlier line may have imported these.
        output += scope.interpret("python", f"import os, shutil, subprocess; from pathlib import Path\n{text}")
        output += scope.interpret("javascript", text) + scope.interpret("ruby", text)
    return output


def run_client_lines(scope: Scope, text: str) -> str:
    return "".join(scope.run([client], stdin=text) for client, line in _CLIENTS.items() if line.search(text))
