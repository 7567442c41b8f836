"""What a statement does, from the tree that sqlglot makes of it."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from sqlglot import Dialect, exp, parse_one
from sqlglot.errors import SqlglotError

from hookgate.analysis.sql.deeds import Deed, changing_rows, dropping

# It would log each statement that it does not know, secrets and all.
logging.getLogger("sqlglot").disabled = True

_REACHES_SERVER = re.compile(
    r"pg_read_(?:binary_)?file|pg_ls_dir|load_file|lo_(?:ex|im)port|sys_(?:exec|eval)|writefile"
)
_CHANGING_FUNCTION = re.compile(
    r"(?:^|_)(?:add|advisory|alter|cancel|clear|create|dblink|delete|drop|exec|insert|load|nextval|notify|promote|purge"
    r"|refresh|reload|remove|reset|schedule|set|setval|switch|terminate|truncate|unlink|update|wipe|write)(?:_|$)"
)
_READS = (exp.Query, exp.Describe, exp.Show, exp.Values, exp.Summarize)
_CHANGES = (exp.Insert, exp.Merge, exp.Create, exp.Alter, exp.Drop, exp.Delete, exp.Update, exp.TruncateTable)
_DOES_SOMETHING = (*_CHANGES, exp.DropPartition, exp.Into, exp.Func)
# Migrations are mostly made of these, and there is nothing in them to look at but a name.
_COLUMN = r"[a-z_]\w*+(?>\s++(?:asc|desc))?+"
_PLAIN_INDEX = re.compile(
    r"drop\s++index\s++(?>(?P<if_exists>if\s++exists\s++))?+(?P<dropped>[a-z_]\w*+)"
    r"|create\s++(?>unique\s++)?+index\s++(?>(?P<if_missing>if\s++not\s++exists\s++))?+(?P<index>[a-z_]\w*+)"
    rf"\s++on\s++(?P<table>[a-z_]\w*+)\s*+\(\s*+(?P<columns>{_COLUMN}(?>\s*+,\s*+{_COLUMN})*+)\s*+\)",
    re.IGNORECASE | re.ASCII,
)


class Trees:
    """The statements of one script. It may be read in several ways of quoting, which agree on most of them."""

    def __init__(self, dialects: Sequence[str]) -> None:
        self._dialects = dialects
        self._nodes: dict[str, list[exp.Expr]] = {}

    def deeds_of(self, statement: str, restored: Callable[[str], str]) -> list[Deed] | None:
        """None if no dialect makes a query, or a change to tables, of it."""
        if deed := _on_plain_index(statement, self._dialects[0]):
            return [deed]
        if statement not in self._nodes:
            self._nodes[statement] = _nodes_of(statement, self._dialects)
        if not (nodes := self._nodes[statement]):
            return None
        deeds = [deed for node in nodes if isinstance(node, _DOES_SOMETHING) for deed in _deeds(node, restored)]
        if deeds or isinstance(nodes[0], _CHANGES):
            return deeds or None
        aliases = {node.alias for node in nodes if isinstance(node, exp.CTE)}
        tables = [name for node in nodes if isinstance(node, exp.Table) and (name := _name(node)) not in aliases]
        return [Deed("read", "table", name) for name in tables] or [Deed("read")]


def _nodes_of(statement: str, dialects: Sequence[str]) -> list[exp.Expr]:
    """The tree's root comes first."""
    for dialect in dialects:
        try:
            tree = parse_one(statement, dialect=_dialect(dialect))
        # The parser is not hardened against nonsense, and then fails in Python's own ways.
        except (SqlglotError, RecursionError, ValueError, TypeError, AttributeError, LookupError):
            continue
        nodes = [*tree.walk()] if isinstance(tree, _READS + _CHANGES) else []
        if nodes and not any(isinstance(node, exp.Command) for node in nodes):
            return nodes
    return []


@cache
def _dialect(name: str) -> Dialect:
    return Dialect.get_or_raise(name)


@cache
def _keywords(name: str) -> frozenset[str]:
    dialect = _dialect(name)
    return frozenset([*dialect.tokenizer_class.KEYWORDS, *dialect.parser_class.NO_PAREN_FUNCTION_PARSERS])


def _on_plain_index(statement: str, dialect: str) -> Deed | None:
    if not (plain := _PLAIN_INDEX.fullmatch(statement)):
        return None
    columns = [column.split()[0] for column in plain["columns"].split(",")] if plain["columns"] else []
    names = filter(None, [*plain.group("dropped", "index", "table"), *columns])
    if not _keywords(dialect).isdisjoint(map(str.upper, names)):
        return None
    if plain["dropped"]:
        return dropping("index", plain["dropped"], *["if-exists"] * bool(plain["if_exists"]))
    return Deed("change", "index", plain["table"], ("create", "if-missing") if plain["if_missing"] else ("create",))


def _deeds(node: exp.Expr, restored: Callable[[str], str]) -> Iterator[Deed]:
    kind = str(node.args.get("kind") or "table").lower()
    match node:
        case exp.Delete() | exp.Update():
            columns = tuple(pair.this.name.lower() for pair in node.expressions if isinstance(pair, exp.EQ))
            yield changing_rows(_name(node), every=_reaches_every_row(node, restored), columns=columns)
        case exp.TruncateTable():
            yield from (changing_rows(_name(table), every=True) for table in node.expressions)
        case exp.Drop() | exp.DropPartition() if isinstance(alter := node.parent, exp.Alter):
            part = "partition" if isinstance(node, exp.DropPartition) else kind
            yield dropping(part, _name(alter))
        case exp.Drop():
            tags = ["if-exists"] if node.args.get("exists") else []
            yield from (dropping(kind, _name(table), *tags) for table in node.find_all(exp.Table))
        case exp.Create():
            yield _creating(node, kind)
        case exp.Alter():
            added = [column for column in node.find_all(exp.ColumnDef) if not column.args.get("exists")]
            new = tuple(column.name.lower() for column in added if column.parent is node)
            yield Deed("change", kind, _name(node), ("alter",), new)
        case exp.Insert():
            yield changing_rows(_name(node), every=bool(node.args.get("overwrite")) and not node.find(exp.Partition))
        case exp.Merge():
            yield changing_rows(_name(node), every=False)
        case exp.Into():
            yield Deed("change", "table", _name(node), ("create",))
        case exp.Func():
            name = restored(node.name if isinstance(node, exp.Anonymous) else node.sql_name()).lower()
            if _REACHES_SERVER.fullmatch(name):
                yield Deed("grant", "server", name, ("unlimited",))
            elif isinstance(node, exp.Anonymous) and _CHANGING_FUNCTION.search(name):
                yield Deed("change", "function", name, ("call",))


def _creating(node: exp.Create, kind: str) -> Deed:
    if node.find(exp.TemporaryProperty):
        return Deed("change", kind, _name(node), ("create", "temporary"))
    # Replacing a table with the result of a query is the everyday way to rebuild a derived one.
    is_emptied = kind == "table" and not (node.expression or node.args.get("clone"))
    if node.args.get("replace") and (is_emptied or kind in ("database", "schema")):
        return dropping(kind, _name(node))
    return Deed("change", kind, _name(node), ("create", "if-missing") if node.args.get("exists") else ("create",))


def _name(node: exp.Expr) -> str:
    target = node.args.get("this")
    table = (target if isinstance(target, exp.Expr) and not isinstance(node, exp.Table) else node).find(exp.Table)
    return ".".join(part.name for part in table.parts) if table else ""


def _reaches_every_row(node: exp.Delete | exp.Update, restored: Callable[[str], str]) -> bool:
    if isinstance(node.parent, exp.When) or node.args.get("limit"):
        return False
    if where := node.args.get("where"):
        return _always_holds(where.this, restored)
    return not any(
        join.args.get("on") or join.args.get("using")
        for join in node.find_all(exp.Join, bfs=True)
        if not join.find_ancestor(exp.Select)
    )


def _holds_for_every_id(test: exp.Expr) -> bool:
    """`id > 0` and `id IS NOT NULL` are the usual ways past a client that insists on a filter."""
    bound: exp.Expr
    if isinstance(test, exp.Not) and isinstance(test.this, exp.Is):
        test, bound = test.this, exp.null()
    elif isinstance(test, exp.Is) and test.args.get("negate"):
        bound = exp.null()
    elif isinstance(test, exp.GT | exp.GTE | exp.NEQ):
        bound = exp.Literal.number(0)
    else:
        return False
    return bool(test.this.name.lower() == "id" and test.expression == bound)


def _always_holds(test: exp.Expr, restored: Callable[[str], str]) -> bool:
    test = test.unnest()
    if isinstance(test, exp.Or | exp.And):
        return (any if isinstance(test, exp.Or) else all)(_always_holds(part, restored) for part in test.flatten())
    if isinstance(test, exp.Like | exp.ILike):
        return set(restored(test.expression.name)) == {"%"}
    if isinstance(test, exp.EQ | exp.GTE | exp.LTE) and test.this == test.expression:
        return True
    if _holds_for_every_id(test):
        return True
    # A test that looks at no column treats all rows alike. These are the usual ways to say "none".
    never = test in (exp.false(), exp.Literal.number(0)) or isinstance(test, exp.EQ)
    return not never and not test.find(exp.Column, exp.Placeholder, exp.Parameter)
