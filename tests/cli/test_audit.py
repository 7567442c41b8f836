import json
import subprocess
import sys
import zipfile

import pytest

from hookgate.cli.options.audit import parse_size
from tests.support.audit import json_lines
from tests.support.server import run_cli, running_server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("server")) as running:
        running.hook("echo \x1b[2Jhello", "s")
        running.hook("echo \x1b[2Jhello", "s", phase="post")
        running.hook("rm -rf /", "s")
        running.auditor = running.token("auditor", "--all-tenants", "--name", "cli")
        yield running


@pytest.fixture(params=["store", "server"])
def where(request, server):
    return server.store_args if request.param == "store" else ["--server", server.url, "--token", server.auditor]


def audit(*args, status=0):
    result = run_cli("audit", *args)
    assert result.exit_code == status, result.output
    return result


def test_query_and_show(where):
    (denied,) = json_lines(audit("query", "--decision", "DENY", "--since", "1 hour ago", "--json", *where).stdout)
    table = audit("query", "--session", "s", "--limit", 2, "--oldest-first", *where)

    assert denied["args"]["code"] == "rm -rf /"
    assert "echo \\x1b[2Jhello" in table.stdout and "rm -rf" not in table.stdout
    assert "There are more" in table.stderr
    assert denied["rule"] in audit("show", denied["id"], *where).stdout
    assert "no record" in audit("show", "0" * 20, *where, status=1).stderr
    assert "No record matches" in audit("query", "-q", "absent", *where).stderr


def test_the_servers_own_variables_filter_nothing(server):
    variables = {"HOOKGATE_HOST": "127.0.0.1", "HOOKGATE_POLICY": "strict"}

    assert "rm -rf /" in run_cli("audit", "query", *server.store_args, env=variables).stdout


def test_timeline_counts_and_report(where):
    _, ran, refused = audit("timeline", "s", *where).stdout.splitlines()
    counted = json.loads(audit("counts", "--by", "session", "--session", "s", "--json", *where).stdout)
    report = audit("report", "--session", "s", *where).stdout

    assert " ran (" in ran and "deny" in refused
    assert len(json_lines(audit("timeline", "s", "--json", *where).stdout)) == 2
    assert counted == [{"key": "s", "total": 2, "allow": 1, "ask": 0, "deny": 1}]
    assert "2 calls: 1 allowed, 0 needed approval, 1 denied" in report
    assert "Policy revisions" in report and "rm -rf /" in report and "Known gaps" in report


def test_tail_prints_new_records_as_they_come(server, where):
    command = [sys.executable, "-m", "hookgate", "audit", "tail", *where]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as tail:
        try:
            assert "Waiting" in tail.stderr.readline()
            server.hook("echo live", "tailed")
            assert "echo live" in tail.stdout.readline()
        finally:
            tail.terminate()


def test_an_export_verifies_by_public_key_and_kept_checkpoint(where, tmp_path):
    export, kept, key = tmp_path / "export.jsonl", tmp_path / "kept.jsonl", tmp_path / "key.txt"
    key.write_text(audit("key", "show", *where).stdout, encoding="utf-8-sig")
    kept.write_text(audit("checkpoint", *where).stdout)
    export.write_bytes(audit("export", *where).stdout_bytes)
    trust = ["--public-key", key, "--checkpoint", kept]

    assert "The log verifies" in audit("verify", "--file", export, *trust).stdout
    assert json.loads(audit("verify", *where, *trust, "--json").stdout)["ok"]
    assert "--public-key" in audit("verify", "--file", export).stderr
    assert "not the trusted key" in audit("verify", *where, "--public-key", "ab" * 32, status=1).stdout
    assert "holds no checkpoint" in audit("verify", *where, "--checkpoint", key, status=1).stderr
    assert "neither a key" in audit("verify", *where, "--public-key", "missing.txt", status=1).stderr
    export.write_bytes(export.read_bytes().replace(b"rm -rf /", b"ls"))
    assert "was edited" in audit("verify", "--file", export, status=1).stdout


def test_an_export_goes_to_a_file_or_says_why_not(where, tmp_path):
    audit("export", "--format", "CSV", "--decision", "deny", "--out", tmp_path / "denied.csv", *where)

    assert len((tmp_path / "denied.csv").read_text(encoding="utf-8-sig").splitlines()) == 2
    assert "could not be written" in audit("export", "--out", tmp_path / "missing" / "x", *where, status=1).stderr


def test_an_export_that_cannot_start_leaves_the_last_one_alone(server, tmp_path):
    (tmp_path / "export").write_text("earlier")

    audit("export", "--out", tmp_path / "export", "--server", server.url, "--token", "wrong", status=1)

    assert (tmp_path / "export").read_text() == "earlier"


def test_a_tenant_is_told_that_its_export_cannot_be_verified(server):
    token = server.token("auditor", "--name", "one-tenant")

    assert "all tenants" in audit("export", "--server", server.url, "--token", token).stderr
    assert not audit("export", "--server", server.url, "--token", server.auditor).stderr


def test_a_kept_checkpoint_is_read_as_the_api_gives_it_and_never_passed_over(server, tmp_path):
    kept = tmp_path / "kept.jsonl"
    kept.write_text(server.client("auditor", "--all-tenants").get("/v1/audit/checkpoint").text + "\n")
    audit("verify", "--checkpoint", kept, *server.store_args)

    kept.write_text(kept.read_text() + audit("checkpoint", *server.store_args).stdout[:-20])

    assert "Line 2" in audit("verify", "--checkpoint", kept, *server.store_args, status=1).stderr


def test_a_running_server_is_backed_up_and_served_again_from_the_backup(server, tmp_path):
    backup, restored = tmp_path / "backup.zip", ["--data-dir", tmp_path / "data"]
    server.hook("echo just before", "backup")

    audit("backup", backup, *server.store_args)
    assert "already holds data" in audit("restore", backup, *server.store_args, status=1).stderr
    assert "The log verifies" in audit("restore", backup, *restored).stdout

    assert sorted(zipfile.ZipFile(backup).namelist()) == ["audit.db", "keys", "state.db"]
    with running_server(tmp_path) as second:
        second.hook("echo after", "backup", client=second.client("hook", "--name", "new"))
        found = audit("query", "--session", "backup", "--server", second.url, "--token", server.auditor).stdout
        assert "echo just before" in found and "echo after" in found
    audit("verify", *restored, "--public-key", audit("key", "show", *server.store_args).stdout)


def test_a_bad_backup_restores_nothing(server, tmp_path):
    backup, target = tmp_path / "backup.zip", ["--data-dir", tmp_path / "data"]
    audit("backup", backup, *server.store_args)
    sound = backup.read_bytes()
    damaged = {
        "cannot be restored": sound[:200] + bytes(50) + sound[250:],
        "not a zip": sound[:1000],
        "newer hookgate": sound[:-1] + b"2",
        "was not made by": sound[:-5] + b"other",
    }

    for message, data in damaged.items():
        backup.write_bytes(data)
        assert message in audit("restore", backup, *target, status=1).stderr
        assert {file.name for file in (tmp_path / "data").glob("*")} <= {".gitignore"}
    assert "failed" in audit("backup", tmp_path / "missing" / "b.zip", *server.store_args, status=1).stderr
    assert "their own tools" in audit("backup", backup, "--redis-url", "redis://127.0.0.1:1", status=1).stderr


def test_a_key_file_rotates_and_a_public_key_alone_verifies_the_store(tmp_path):
    (tmp_path / "keys").write_text(audit("key", "new").stdout)
    folder = ["--data-dir", tmp_path / "data"]
    keyed = [*folder, "--key-file", tmp_path / "keys"]
    run_cli("token", "create", "--role", "hook", "--name", "a", *keyed)
    first = audit("key", "show", *keyed).stdout

    assert audit("key", "rotate", *keyed).stdout != first
    assert "Removed 2 records" in audit("prune", "--retention-size", "1B", *keyed).stdout

    assert "removed the 2 oldest" in audit("verify", *folder, "--public-key", first).stdout
    assert "--key-file" in audit("verify", *folder, status=1).stderr
    assert "pruned" in audit("report", *keyed).stdout
    assert "--retention-age" in audit("prune", *keyed, status=2).stderr


@pytest.mark.parametrize("command", ["query", "verify", "export"])
def test_a_mistyped_folder_is_an_error_and_is_not_made(tmp_path, command):
    assert "no audit log" in audit(command, "--data-dir", tmp_path / "typo", status=1).stderr
    assert not (tmp_path / "typo").exists()


def test_sizes_need_a_unit():
    assert [parse_size(size) for size in ("5b", "1.5 KB", "2MiB", "20G")] == [5, 1500, 2**21, 20 * 10**9]
    with pytest.raises(ValueError, match="such as 500MB"):
        parse_size("20")
