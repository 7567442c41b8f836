import re
from pathlib import Path

import pytest
import yaml
from sqlglot import Dialect

from hookgate.analysis import analyse
from hookgate.analysis.sql import _ANY_DIALECT, _DIALECTS, _NO_TREE, statements, trees
from hookgate.model.call import Call
from tests.support.pack import rule_on

VERBS = ["read", "change", "grant", "destroy"]
DIALECTS = sorted({*_ANY_DIALECT, *(dialect for _, dialect in _DIALECTS.values())})
TABLE = yaml.safe_load((Path(__file__).parent / "statements.yaml").read_bytes())


def query(sql):
    return {"tool": "mcp__db__query", "args": {"sql": sql}}


def gravest(sql):
    return max((action.verb for action in analyse(Call(**query(sql))).effects.actions), key=VERBS.index)


@pytest.mark.parametrize(("verb", "sql"), [(verb, sql) for verb, statements in TABLE.items() for sql in statements])
def test_statement_has_its_verb(verb, sql):
    assert gravest(sql) == verb


@pytest.mark.parametrize(
    "padding",
    [
        "".join(f"select a{n} from t;" for n in range(5000)),
        "insert into t values " + "(1, 'a'), " * 50_000 + "(2, 'b');",
        "select " + "(" * 5000 + "1" + ")" * 5000 + ";",
        "select " + "not " * 3000 + "1;",
    ],
    ids=["statements", "rows", "brackets", "operators"],
)
def test_what_is_too_much_to_parse_is_no_read_and_hides_nothing(padding):
    assert gravest(padding) == "change"
    assert gravest(f"{padding} with a as (delete from orders returning 1) select 1") == "destroy"


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_plain_index_means_what_its_tree_would(dialect, monkeypatch):
    forms = ["drop index {}", "DROP INDEX IF EXISTS {}", "create index {} on t(a)", "create index i on {} (a, b desc)"]
    forms.append("CREATE UNIQUE INDEX IF NOT EXISTS i\nON Orders (a ASC, {})")
    texts = [form.format(name) for form in forms for name in ("Jobs_1", "concurrently", "if", "select", "case")]
    unparsed = [trees.Trees([dialect]).deeds_of(text, str) for text in texts]

    monkeypatch.setattr(trees, "_on_plain_index", lambda *_: None)

    assert unparsed == [trees.Trees([dialect]).deeds_of(text, str) for text in texts]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_no_statement_that_has_a_tree_is_kept_from_the_parser(dialect):
    grammar = Dialect.get_or_raise(dialect)
    kinds = [word for word, kind in grammar.tokenizer_class.KEYWORDS.items() if kind in grammar.parser_class.ALTERABLES]
    skipped = ["alter function f(int) stable", "comment on table t is 'a'", "pragma foreign_keys = on"]

    assert not [kind for kind in kinds if _NO_TREE.match(f"ALTER {kind} t")]
    assert all(_NO_TREE.match(text) and not trees.Trees([dialect]).deeds_of(text, str) for text in skipped)


@pytest.mark.parametrize("quoting", statements._QUOTING)
def test_the_look_at_the_first_character_misses_no_piece(quoting):
    pieces = statements._pieces(quoting)
    unaided = re.compile(pieces.pattern.removeprefix(statements._MAY_START), pieces.flags)
    texts = [sql for each in TABLE.values() for sql in each] + ["a \U000f0002 %s %(b)s $1 ? _v1_ E'c' [d] */\n go"]

    assert [pieces.findall(text) for text in texts] == [unaided.findall(text) for text in texts]


def test_yaml_rule_lets_a_tool_only_read(tmp_path):
    rule = {"id": "only-read", "decision": "deny", "reason": "It may only read."}
    rule["match"] = {"tool": "mcp__db__query", "action": {"verb": "change|destroy|grant"}}
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump({"rules": [rule]}))

    decisions = [rule_on(query(TABLE[verb][0]), str(tmp_path)).decision for verb in VERBS]

    assert decisions == ["allow", "deny", "deny", "deny"]


def test_reason_names_what_would_be_lost():
    assert "would drop the table `shop.Orders`" in rule_on("""psql -c 'drop table shop."Orders"'""").reason
