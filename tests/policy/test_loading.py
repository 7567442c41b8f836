import subprocess
import sys
from bisect import bisect_left
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from hookgate.model.errors import PolicyError
from hookgate.policy import shipping, sources, yaml_nodes
from hookgate.policy.builtin import builtin_modules
from hookgate.policy.policy import Policy
from hookgate.redaction import Redactor
from tests.support.policies import load, outcome, policy_of, regex_rule, rego, rego_rule, write_files

BAD_POLICIES = yaml.safe_load(Path(__file__).with_name("bad_policies.yaml").read_text())
CLEAN = "rules:\n  - id: no-psql\n    decision: deny\n    reason: Not here.\n    match:\n      command: '^psql'\n"


@pytest.mark.parametrize("case", BAD_POLICIES, ids=lambda case: case["name"])
def test_a_bad_policy_names_the_file_the_line_and_the_fix(tmp_path, case):
    with pytest.raises(PolicyError) as error:
        policy_of(tmp_path, case["files"])

    assert case["says"] in str(error.value)


def test_problems_arrive_together_and_in_order(tmp_path):
    files = {"b.yaml": "rules:\n  - {id: x}\n  - {id: y}\n", "a.yaml": "nonsense: 1", "c.rego": "package other\nx := 1"}

    with pytest.raises(PolicyError) as error:
        policy_of(tmp_path, files)

    places = [line.split(": ")[0] for line in str(error.value).splitlines()]
    assert places == ["policy/a.yaml:1", "policy/b.yaml:2", "policy/b.yaml:3", "policy/c.rego:1"]


@pytest.mark.parametrize(("source", "says"), [("missing", "does not exist"), (" ", "--policy is empty")])
def test_a_source_that_is_not_there_is_refused(tmp_path, monkeypatch, source, says):
    monkeypatch.chdir(tmp_path)

    with pytest.raises(PolicyError, match=says):
        load(source)


@pytest.mark.parametrize(
    "files",
    [
        {"a.yaml": b"\xef\xbb\xbf" + CLEAN.encode()},
        {"a.yaml": CLEAN.replace("\n", "\r\n").encode()},
        {"a.yml": CLEAN},
        {"deep/er/A.YAML": CLEAN},
        {"a.yaml": CLEAN.replace("deny", "DENY").replace("rules", "Rules")},
        {"a.yaml": f"---\nversion: 1\n---\n{CLEAN}  -\n---\n", "empty.yaml": ""},
        {"a.yaml": CLEAN.replace("'^psql'", "|\n        ^psql")},
        {"a.yaml": CLEAN.replace("decision: deny", "<<: {decision: deny}")},
        {"a.yaml": CLEAN, ".git/x.yaml": "[", ".#a.yaml": "[", "notes.md": "["},
        {"a.REGO": b"\xef\xbb\xbf" + rego(rego_rule("psql")).replace("\n", "\r\n").encode()},
    ],
)
def test_files_as_people_save_them_load_like_clean_ones(tmp_path, files):
    assert outcome(policy_of(tmp_path, files), "psql") == ["deny", "no-psql"]


def test_a_file_that_cannot_be_read_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MAX_FILE_BYTES", 500)
    folder = write_files(tmp_path / "policy", {"wide.yaml": CLEAN.encode("utf-16"), "large.yaml": "#" * 501})
    (folder / "gone.yaml").symlink_to("nowhere")

    with pytest.raises(
        PolicyError, match=r"(?s)gone.yaml: .*leads nowhere.*large.yaml: .*larger.*wide.yaml:1: .*UTF-8"
    ):
        load(folder)


def test_aliases_cannot_expand_without_bound(tmp_path, monkeypatch):
    monkeypatch.setattr(yaml_nodes, "MAX_NODES", 1000)
    levels = ["a0: &a0 [x, x]", *(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}, *a{n - 1}]" for n in range(1, 25))]

    with pytest.raises(PolicyError, match="expands to more than"):
        policy_of(tmp_path, {"a.yaml": "\n".join(levels)})


def test_sources_join_even_when_their_names_are_the_same(tmp_path):
    first = write_files(tmp_path / "one/policy", {"a.rego": rego(rego_rule("psql"))})
    second = write_files(tmp_path / "two/policy", {"a.rego": rego(rego_rule("mysql"))})
    (second / "loop").symlink_to(second)
    lone = write_files(tmp_path, {"lone.yaml": regex_rule("mongo")}) / "lone.yaml"

    assert set(outcome(load(first, second, lone), "psql; mysql; mongo")) == {"deny", "no-psql", "no-mysql", "no-mongo"}


def test_strict_is_the_shipped_pack_whatever_the_working_folder_holds(tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, {"strict/a.yaml": regex_rule("psql")}))

    ids = load("strict").rule_ids

    assert "no-psql" not in ids
    assert any(id.startswith("strict.") for id in ids)


def test_helper_packages_and_functions_load(tmp_path):
    files = {
        "lib.rego": 'package ours.lib\n\nfinding(id) := {"rule": id, "reason": "No."}',
        "a.rego": rego(
            "import data.ours.lib", 'deny contains lib.finding("by-helper") if input.commands[_].program == "a"'
        ),
        "settings.yaml": "settings: {rules: {by-helper: ask}}",
    }

    assert outcome(policy_of(tmp_path, files), "a") == ["ask", "by-helper"]


def test_the_revision_follows_the_content_alone(tmp_path):
    one = policy_of(tmp_path / "1", {"a.yaml": CLEAN})
    same = policy_of(tmp_path / "2", {"a.yaml": CLEAN.replace("\n", "\r\n").encode()})
    layered = policy_of(tmp_path / "3", {"a.yaml": CLEAN, "tenants/t/a.yaml": regex_rule("mysql")})

    assert one.revision == same.revision == layered.revision_for("other")
    assert len({load().revision, one.revision, layered.revision, layered.revision_for("t")}) == 4


def test_a_snapshot_rules_as_its_policy_does(tmp_path):
    policy = policy_of(tmp_path, {"a.yaml": CLEAN, "tenants/t/a.rego": rego(rego_rule("mysql", "ask"))})

    copy = Policy.from_snapshot(policy.snapshot())

    assert outcome(copy, "psql; mysql", "t") == ["deny", "no-psql", "no-mysql"]
    assert copy.revision == policy.revision


def test_a_layers_plan_does_not_repeat_the_pack(tmp_path):
    spec = policy_of(tmp_path, {"tenants/t/a.rego": rego(rego_rule("mysql"))}).spec

    assert len(spec.tenants["t"].plan) < len(spec.base.plan) / 10


def test_the_default_and_a_yaml_policy_need_no_opa(tmp_path, monkeypatch):
    monkeypatch.delattr(subprocess, "Popen")

    assert outcome(load(), "rm -rf /")[0] == "deny"
    assert outcome(policy_of(tmp_path, {"a.yaml": CLEAN + "lists: {allowed_hosts: [a]}"}), "psql")[0] == "deny"


def test_the_default_policy_imports_nothing_heavy():
    code = (
        "import sys; from hookgate.policy.load import load_policy; from hookgate.policy.settings import PolicySettings;"
        "load_policy(PolicySettings(), None); print({'httpx', 'requests', 'jwt', 'tarfile', 'yaml'} & set(sys.modules))"
    )

    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_shipped_plan_can_be_checked_for_freshness(tmp_path):
    pack = write_files(tmp_path, {"builtin.json": "{}"}) / "builtin.json", builtin_modules()
    runner = CliRunner()

    assert "is stale" in runner.invoke(shipping.main, ["--check"], obj=pack).output
    assert runner.invoke(shipping.main, obj=pack).exit_code == 0
    assert runner.invoke(shipping.main, ["--check"], obj=pack).exit_code == 0


def test_a_link_to_a_folder_that_is_gone_is_refused(tmp_path):
    (tmp_path / "shared").symlink_to(tmp_path / "gone")

    with pytest.raises(PolicyError, match="shared: this link leads nowhere"):
        load(write_files(tmp_path, {"a.yaml": CLEAN}))


def test_the_largest_redaction_pattern_that_loads_fits_the_redactor(tmp_path):
    def patterns(count):
        try:
            return policy_of(tmp_path, {"a.yaml": rf"redact: {{name: '\pL{{{count}}}'}}"}).redaction_patterns
        except PolicyError:
            return None

    largest = bisect_left(range(1, 500), True, key=lambda count: patterns(count) is None)

    assert "REDACTED_name" in Redactor(bytes(32), patterns(largest)).text("x" * largest)


def test_a_snapshot_needs_no_compiler(tmp_path, monkeypatch):
    files = {"tenants/t/a.rego": rego(rego_rule("a", condition='regex.match("^x", command.args[0])'))}
    policy = policy_of(tmp_path, files)
    assert outcome(policy, "a x", "t") == ["deny", "no-a"]
    monkeypatch.delattr("hookgate.policy.rego.child.packed_image")

    assert outcome(Policy.from_snapshot(policy.snapshot()), "a x", "t") == ["deny", "no-a"]
