"""The actions of SQL. What cannot be parsed counts as a change, and as worse where its keywords say so."""

# ruff: noqa: SIM905 (a list of keywords reads best as one line)

import re
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from hookgate.analysis.scope import Scope
from hookgate.analysis.sql import phrases
from hookgate.analysis.sql.deeds import Deed
from hookgate.analysis.sql.statements import Script
from hookgate.analysis.unknowns import is_known
from hookgate.model.effects import Action

if TYPE_CHECKING:
    from hookgate.analysis.sql.trees import Trees

ANY_DATABASE = Action("read", "database", "sql")
# For each service: how it quotes, and its name in sqlglot.
_DIALECTS = {
    **dict.fromkeys(("postgres", "cockroach", "supabase", "neon"), ("standard", "postgres")),
    **dict.fromkeys(("mysql", "mariadb", "planetscale"), ("backslashes", "mysql")),
    **dict.fromkeys(("sqlite", "turso", "d1"), ("brackets", "sqlite")),
    **{name: ("standard", name) for name in ("duckdb", "redshift", "trino", "athena", "oracle")},
    **{name: ("backslashes", name) for name in ("bigquery", "clickhouse", "spark", "hive", "databricks")},
    "sqlserver": ("brackets", "tsql"),
}
_ANY_DIALECT = ("postgres", "mysql", "tsql", "snowflake", "bigquery")
_QUOTING_MATTERS = re.compile(r"[\\#\[$]|/\*|--\S")
_ONLY_POSTGRES = re.compile(
    r"\b(?:function|procedure)\s[^;$]{0,1000}+(\$\w{0,63}+\$).*?(?:\1|\Z)|\bfrom stdin;\n.*?(?:\n\\\.|\Z)",
    re.IGNORECASE | re.DOTALL,
)
# Parsing is slow, and far slower where brackets nest. Past these bounds the keywords decide.
_PARSED_CHARACTERS = 24 * 1024
_DEEPEST_PARSED = 10
# sqlglot would try each dialect on these, and make neither a query nor a change to tables of them.
_NO_TREE = re.compile(
    r"(?:alter\s++(?:aggregate|domain|extension|function|operator|procedure|sequence|type)|comment\s++on|pragma)\s",
    re.IGNORECASE | re.ASCII,
)
# How many actions may lie between dropping a table and making it anew.
_LONGEST_REBUILD = 200
_BRACKET = re.compile(r"[()\[\]]|\b(?:case|end)\b", re.IGNORECASE)
_PLAIN_INSERT = re.compile(
    r"(insert\s++into\s[^;]{1,400}?\svalues)[\s\d(),.-]*+(?>(?:'_v\d++_'|null|true|false)[\s\d(),.-]*+)*+", re.I
)
_INCLUDE = re.compile(
    r"(?:\\(?:ir?|include(?:_relative)?|\.) |\.read |source |:r |@@?)\s*+['\"]?([^'\";]++)", re.IGNORECASE
)
_CHANGING_COMMAND = re.compile(r"\\copy\b.*\bfrom\b|\\lo_|\\password|\.(?:import|restore|clone|load)\b", re.IGNORECASE)
_OTHER_DATABASE = re.compile(r"(?:\\c(?:onnect)?|\\[ur]|\.open|use)\s++([^\s;]++)", re.IGNORECASE)
_RUNS_STRINGS = frozenset("do exec execute prepare sp_executesql dblink dblink_exec query_to_xml".split())


def run_sql(text: str, scope: Scope, target: Action = ANY_DATABASE) -> None:
    """Record the actions of `text`. They take their service, context and first tags from `target`."""
    quoting, dialect = _DIALECTS.get(target.service, ("", ""))
    reader = _Reader(scope, target, (dialect,) if dialect else _ANY_DIALECT)
    for (other,) in scope.unfolded([text]) if scope.collector.unknowns.folded else ():
        reader.read(other, quoting or "standard")
    reader.read(text, quoting or "standard")
    if not quoting and _QUOTING_MATTERS.search(text):
        # What is a string or a comment to one database is a statement to another.
        reader.read_again(text, "backslashes")
        reader.read_again(text, "brackets")
    reader.report()


def run_sql_file(path: str, scope: Scope, target: Action) -> None:
    actions = scope.collector.effects.actions
    first = len(actions)
    scope.run_script(path, "sql")
    if len(actions) == first:
        scope.act(replace(target, verb="change", kind="statement", tags=["sql", *target.tags, "unparsed"]))
    for action in actions[first:]:
        if "sql" in action.tags:
            action.service, action.command = target.service, scope.command
            action.context = {
                key: scope.collector.unknowns.spell(v) for key, v in target.context.items()
            } | action.context


class _Reader:
    def __init__(self, scope: Scope, target: Action, dialects: tuple[str, ...]) -> None:
        self._again = False
        self._statements = 0
        self._scope, self._target, self._dialects = scope, target, dialects
        self._parsed = 0
        self._database = target.context.get("database", "")
        self._deeds: dict[tuple[Deed, str], None] = {}
        # The tables and columns that the script has made, and which therefore hold nothing else.
        self._new: set[tuple[str, str]] = set()

    def read(self, text: str, quoting: str) -> None:
        self._scope.collector.spend(len(text))
        script, seen = Script(text, quoting), set()
        for statement, command in script.statements():
            if insert := _PLAIN_INSERT.fullmatch(statement):
                statement = f"{insert[1]} (0)"
            if (statement, self._database) not in seen and (words := phrases.words_of(statement)):
                seen.add((statement, self._database))
                self._statement(statement, words, script)
                if command.startswith("\\gexec") or not _RUNS_STRINGS.isdisjoint(map(str.lower, words)):
                    self._read_strings(script.strings(statement), quoting)
            if other := _OTHER_DATABASE.match(command or statement):
                self._database = script.restored(other[1])
            elif command:
                self._client_command(command)

    def read_again(self, text: str, quoting: str) -> None:
        """Look for harm that another way of quoting reveals. That it fails to parse that way says nothing."""
        self._again, first = True, self._statements
        text, skipped = _ONLY_POSTGRES.subn("", text)
        self.read(text, quoting)
        if skipped or self._statements > 2 * first:
            self._deeds[Deed("change", "statement", tags=("unparsed",)), self._database] = None
        self._statements = first

    def _read_strings(self, strings: list[str], quoting: str) -> None:
        outer, self._scope = self._scope, self._scope.nested()
        for text in strings:
            # A string that ends where a name would follow is joined to one.
            self.read(text + self._scope.unknown("${name}") * text.endswith(" "), quoting)
        self._scope = outer

    def _statement(self, statement: str, words: list[str], script: Script) -> None:
        self._scope.collector.spend()
        self._statements += 1
        deeds = self._understood(statement, words, script)
        if deeds is None:
            deeds = [Deed("change", "statement", tags=("unparsed",))]
            for inner in phrases.inner_statements(statement):
                self._scope.collector.spend()
                words = phrases.words_of(inner)
                deeds += (inner != statement and self._understood(inner, words, script)) or phrases.guessed(words)
            self._run_files(script.restored(statement))
        for deed in deeds:
            self._note(deed._replace(name=script.restored(deed.name)))

    def _understood(self, statement: str, words: list[str], script: Script) -> list[Deed] | None:
        if (deeds := phrases.known_phrase(words)) is not None:
            return deeds
        if words[0].startswith("_v") or self._parsed + len(statement) > _PARSED_CHARACTERS or _nests(statement):
            return None
        deeds = None if _NO_TREE.match(statement) else self._trees.deeds_of(statement, script.restored)
        cost = (len(statement) + 40) * (1 if deeds else len(self._dialects))
        self._parsed += cost
        self._scope.collector.spend(100 * cost)
        return deeds

    @cached_property
    def _trees(self) -> "Trees":
        # Imported here because it takes a tenth of a second.
        from hookgate.analysis.sql.trees import Trees

        return Trees(self._dialects)

    def _run_files(self, statement: str) -> None:
        """A statement that is not known may be the content of a file, as in `psql < FILE`."""
        if not is_known(statement[:1]):
            sources = self._scope.collector.unknowns.sources((statement,))
            for path in dict.fromkeys(source.origin for source in sources if source.kind == "file"):
                # What this call wrote there is in the text already.
                is_sql = path.lower().endswith(".sql") or path in self._scope.collector.remembered
                if is_sql and path not in self._scope.collector.contents:
                    run_sql_file(path, self._scope, self._target)

    def _client_command(self, command: str) -> None:
        if (included := _INCLUDE.match(command)) and not self._again:
            run_sql_file(included[1].strip(), self._scope, self._target)
        self._note(Deed("change", "statement") if _CHANGING_COMMAND.match(command) else Deed("read"))

    def _note(self, deed: Deed) -> None:
        table = deed.name.lower()
        if "create" in deed.tags and "if-missing" not in deed.tags:
            self._new.add((table, "*" if "temporary" in deed.tags else ""))
        elif "alter" in deed.tags:
            self._new.update((table, column) for column in deed.columns)
        elif deed.verb == "destroy":
            fills = deed.columns and ((table, "") in self._new or all((table, c) in self._new for c in deed.columns))
            if fills or (table, "*") in self._new:
                deed = deed._replace(verb="change")
        if not (self._again and (deed.verb == "read" or "unparsed" in deed.tags)):
            self._deeds[deed._replace(columns=()), self._database] = None

    def report(self) -> None:
        target, actions = self._target, self._scope.collector.effects.actions
        for deed, database in self._deeds:
            tags = ["sql", *target.tags, *deed.tags]
            context = target.context | ({"database": database} if database else {})
            self._scope.act(replace(target, verb=deed.verb, kind=deed.kind, name=deed.name, tags=tags, context=context))
            made = actions[-1]
            for earlier in actions[-_LONGEST_REBUILD:] if "create" in tags else ():
                if "if-exists" in earlier.tags and (earlier.name, earlier.context) == (made.name, made.context):
                    earlier.tags = [*earlier.tags, "rebuilt"]


def _nests(statement: str) -> bool:
    depth = 0
    for bracket in _BRACKET.findall(statement):
        depth = max(0, depth + (1 if bracket[0] in "([cC" else -1))
        if depth > _DEEPEST_PARSED:
            return True
    return False
