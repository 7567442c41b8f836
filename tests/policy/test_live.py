import asyncio
import hashlib
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from hookgate.analysis import analyse
from hookgate.model.errors import PolicyError
from hookgate.policy import bundle_origins, compiler, live
from hookgate.policy.bundle import write_bundle
from hookgate.policy.live import LivePolicy
from hookgate.policy.load import Loader
from hookgate.policy.rego import child
from hookgate.policy.settings import PolicySettings
from hookgate.state.sqlite import SqliteStore
from tests.support.policies import key_pair, load, outcome, policy_of, regex_rule, rego, rego_rule, write_files
from tests.support.server import running_server
from tests.support.waiting import free_port, wait_until


@pytest.fixture(autouse=True)
def quick_looks(monkeypatch):
    monkeypatch.setattr(live, "LOOK_SECONDS", 0.02)


@asynccontextmanager
async def watching(source, initial=None, **settings):
    """The live policy, and a function that waits for its next reload."""
    policy = LivePolicy(PolicySettings(policy=(str(source),), **settings), analyse, initial)
    outcomes = asyncio.Queue()
    with TemporaryDirectory() as folder, SqliteStore(Path(folder, "state"), 60) as store:
        task = asyncio.create_task(policy.watch(outcomes.put, store))
        try:
            yield policy, lambda: asyncio.wait_for(outcomes.get(), 60)
        finally:
            task.cancel()


def loader_of(folder, **settings):
    return Loader(PolicySettings(policy=(str(folder),), **settings), analyse)


async def test_a_bad_edit_leaves_the_last_good_policy_until_it_is_mended(tmp_path):
    async with watching(write_files(tmp_path, {"a.yaml": regex_rule("a")})) as (policy, reloaded):
        write_files(tmp_path, {"b.yaml": regex_rule("b")})
        assert (await reloaded()).changed
        good = policy.current
        assert outcome(good, "b")[0] == "deny"

        write_files(tmp_path, {"b.yaml": "rules: ["})
        failed = await reloaded()
        assert "b.yaml" in failed.error
        assert not failed.changed
        assert policy.current is good

        write_files(tmp_path, {"b.yaml": regex_rule("b")})
        assert (await reloaded()).error == ""


async def test_a_config_map_swap_is_seen(tmp_path):
    write_files(tmp_path, {"..one/a.yaml": regex_rule("a"), "..two/a.yaml": regex_rule("b")})
    (tmp_path / "..data").symlink_to("..one")
    (tmp_path / "a.yaml").symlink_to("..data/a.yaml")

    async with watching(tmp_path) as (policy, reloaded):
        (tmp_path / "..data_tmp").symlink_to("..two")
        (tmp_path / "..data_tmp").replace(tmp_path / "..data")
        await reloaded()

        assert outcome(policy.current, "a; b") == ["deny", "no-b"]


async def test_a_worker_can_start_on_a_snapshot_while_the_folder_is_gone(tmp_path):
    good = policy_of(tmp_path, {"a.yaml": regex_rule("a")})

    async with watching(tmp_path / "gone", initial=good) as (policy, reloaded):
        assert "does not exist" in (await reloaded()).error
        assert policy.current is good


async def test_the_watch_outlives_a_fault_in_loading_or_reporting(tmp_path, monkeypatch):
    policy = LivePolicy(PolicySettings(), analyse)
    monkeypatch.setattr(Loader, "reload", lambda *_: 1 / 0)
    outcomes = asyncio.Queue()

    async def report(result):
        await outcomes.put(result)
        raise OSError

    task = asyncio.create_task(policy.watch(report, store=None))
    for _ in range(2):
        policy.request_reload()
        assert "ZeroDivisionError" in (await outcomes.get()).error
    task.cancel()


@pytest.mark.parametrize("broken", [{"a.yaml": "rules: ["}, {"b.rego": rego("deny contains nonsense(1)")}])
def test_a_broken_layer_holds_back_only_its_own_tenant(tmp_path, broken):
    layers = {"tenants/sound/a.yaml": regex_rule("a"), "tenants/broken/a.yaml": regex_rule("b")}
    loader = loader_of(write_files(tmp_path, layers))
    first = loader.load()
    write_files(tmp_path, {"base.yaml": regex_rule("c"), "tenants/sound/a.yaml": regex_rule("d")})
    write_files(tmp_path / "tenants/broken", broken)

    second, errors = loader.reload(first)

    assert ["tenants/broken/" in error for error in errors] == [True]
    assert outcome(second, "a; b; c; d", "sound") == ["deny", "no-c", "no-d"]
    assert outcome(second, "a; b; c; d", "broken") == ["deny", "no-c", "no-b"]
    with pytest.raises(PolicyError, match="tenants/broken/"):
        loader.load()


def test_a_new_lock_binds_a_layer_that_it_breaks(tmp_path):
    exception = "exceptions: [{id: e, rule: no-a, owner: o, reason: r, expires: 2999-01-01, match: {command: a}}]"
    files = {"a.yaml": regex_rule("a"), "tenants/t/a.yaml": f"settings: {{rules: {{no-a: off}}}}\n{exception}"}
    loader = loader_of(write_files(tmp_path, files))
    first = loader.load()
    write_files(tmp_path, {"locks.yaml": "settings: {locked: no-a}"})

    second, errors = loader.reload(first)

    assert "is locked" in errors[0]
    assert [outcome(policy, "a", "t") for policy in (first, second)] == [["allow"], ["deny", "no-a"]]


def test_a_broken_candidate_does_not_hold_back_the_real_policy(tmp_path):
    write_files(tmp_path, {"real/a.yaml": regex_rule("a"), "candidate/a.yaml": regex_rule("b")})
    loader = loader_of(tmp_path / "real", shadow_policy=(str(tmp_path / "candidate"),))
    first = loader.load()
    write_files(tmp_path, {"real/a.yaml": regex_rule("c"), "candidate/a.yaml": "rules: ["})

    second, errors = loader.reload(first)

    assert errors[0].startswith("In the shadow policy")
    assert outcome(second, "b; c") == ["deny", "no-c", "no-b:shadow"]


def test_a_yaml_edit_compiles_no_rego_again(tmp_path, monkeypatch):
    loader = loader_of(write_files(tmp_path, {"a.rego": rego(rego_rule("a"))}))
    first = loader.load()
    monkeypatch.delattr(compiler, "plan_modules")
    monkeypatch.setattr("hookgate.policy.load.compile_in_child", None)
    write_files(tmp_path, {"b.yaml": regex_rule("b")})

    assert outcome(loader.reload(first)[0], "a; b") == ["deny", "no-b", "no-a"]


def test_a_reload_compiles_no_rego_in_the_server_process(tmp_path, monkeypatch):
    loader = loader_of(write_files(tmp_path, {"a.rego": rego(rego_rule("a"))}))
    first = loader.load()
    monkeypatch.delattr(child, "packed_image")
    write_files(tmp_path, {"a.rego": rego(rego_rule("b"))})

    assert outcome(loader.reload(first)[0], "a; b") == ["deny", "no-b"]


def test_the_compiling_child_passes_its_error_on():
    with pytest.raises(PolicyError, match=r"^The plan is damaged"):
        child.compile_in_child(b"{}", {}, False)


def test_files_that_change_while_they_are_read_are_read_again(tmp_path):
    rule = "rules: [{id: x, reason: r, match: {command: a}, examples: {match: a}}]"
    write_files(tmp_path, {"a.yaml": rule})

    def analyse_during_an_edit(call, added):
        if not (tmp_path / "b.yaml").exists():
            write_files(tmp_path, {"b.yaml": regex_rule("b")})
        return analyse(call)

    assert "no-b" in Loader(PolicySettings(policy=(str(tmp_path),)), analyse_during_an_edit).load().rule_ids


class BundleHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        content = self.server.content
        etag = f'"{hashlib.sha256(content).hexdigest()}"'
        status = 304 if self.headers["If-None-Match"] == etag else 200
        if self.headers["Authorization"] != "Bearer letmein":
            status = 401
        self.server.statuses.append(status)
        self.send_response(status)
        self.send_header("ETag", etag)
        self.end_headers()
        self.wfile.write(content if status == 200 else b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def bundle_server():
    with ThreadingHTTPServer(("127.0.0.1", 0), BundleHandler) as server:
        server.statuses, server.url = [], f"http://127.0.0.1:{server.server_port}/bundle.tar.gz?signature=hidden"
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.shutdown()


async def test_a_bundle_url_is_polled_with_etags(tmp_path, bundle_server):
    private, public = key_pair(tmp_path)
    first, second = (policy_of(tmp_path, {"a.yaml": regex_rule(program)}).spec for program in "ab")
    bundle_server.content = write_bundle(first, private)

    settings = {"bundle_key": public, "bundle_token": "letmein", "bundle_poll": 0.02}
    async with watching(bundle_server.url, **settings) as (policy, reloaded):
        await asyncio.to_thread(wait_until, lambda: len(bundle_server.statuses) >= 3)
        assert bundle_server.statuses[:3] == [200, 304, 304]

        bundle_server.content = write_bundle(second)
        assert "not signed" in (await reloaded()).error
        assert policy.current.revision == first.revision

        bundle_server.content = write_bundle(second, private)
        assert (await reloaded()).revision == second.revision


def test_an_older_signed_bundle_loads_only_when_an_operator_asks(tmp_path, bundle_server):
    private, public = key_pair(tmp_path)
    old, new = (policy_of(tmp_path, {"a.yaml": regex_rule(program)}).spec for program in ("old", "new"))
    older, bundle_server.content = write_bundle(old, private), write_bundle(new, private)
    options = ("--policy", bundle_server.url, "--bundle-token", "letmein", "--bundle-key", public)

    with running_server(tmp_path, *options, "--bundle-poll", "0.05") as server:
        bundle_server.content = older
        wait_until(lambda: f"--bundle-rollback {old.revision}" in server.log())
        assert "no-new" in server.hook("new")["reason"]

    serve = [sys.executable, "-m", "hookgate", "serve", "--port", str(free_port()), "--data-dir", server.data_dir]
    restarted = subprocess.run([*serve, *options], capture_output=True, text=True, timeout=60)
    assert restarted.returncode != 0
    assert "older than one that was loaded before" in restarted.stderr
    assert "Traceback" not in restarted.stderr

    with running_server(tmp_path, *options, "--bundle-rollback", old.revision) as server:
        assert "no-old" in server.hook("old")["reason"]


def test_a_bundle_url_that_fails_names_the_cause_and_no_secret(bundle_server, monkeypatch):
    bundle_server.content = bytes(100)

    with pytest.raises(PolicyError, match=r"bundle\.tar\.gz: the server answered 401"):
        load(bundle_server.url)
    with pytest.raises(PolicyError, match=r"^127\.0\.0\.1:\d+/b: the bundle cannot be fetched"):
        load(f"http://user:word@127.0.0.1:{free_port()}/b")
    for limit, says in (("DOWNLOAD_SECONDS", "took more than"), ("MAX_BUNDLE_BYTES", "larger than")):
        monkeypatch.setattr(bundle_origins, limit, -1)
        with pytest.raises(PolicyError, match=says):
            load(bundle_server.url, bundle_token="letmein")


def test_every_worker_swaps_whole_and_drops_no_request(tmp_path):
    folder = write_files(tmp_path / "policy", {"a.yaml": regex_rule("old")})
    done = threading.Event()

    def keep_calling(server):
        replies = []
        while not done.is_set() or not replies:
            replies.append(server.hook("old; new", session="")["reason"])
        return replies

    def changes(server):
        return [record for record in server.records(phase="event") if record["tool"] == "policy.change"]

    with running_server(tmp_path, "--policy", folder, "--workers", "2") as server, ThreadPoolExecutor() as threads:
        assert "no-old" in server.hook("old")["reason"]
        calls = threads.submit(keep_calling, server)
        try:
            write_files(folder, {".next": regex_rule("new")}).joinpath(".next").replace(folder / "a.yaml")
            wait_until(lambda: "no-new" in server.hook("new").get("reason", ""))
        finally:
            done.set()
        assert all("rule no-old" in reason or "rule no-new" in reason for reason in calls.result())
        revision = load(folder).revision
        assert server.records(rule="no-new")[0]["policy"] == revision
        assert wait_until(lambda: changes(server))[0]["args"]["revision"] == revision

        write_files(folder, {"a.yaml": "rules: ["})
        wait_until(lambda: server.metric("hookgate_policy_healthy") == 0)
        wait_until(lambda: "policy/a.yaml" in server.log())
        assert "no-new" in server.hook("new")["reason"]


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="Windows has no SIGHUP")
def test_sighup_fetches_the_bundle_at_once(tmp_path, bundle_server):
    bundle_server.content = write_bundle(load().spec)
    options = ("--policy", bundle_server.url, "--bundle-token", "letmein", "--bundle-poll", "3600")

    with running_server(tmp_path, *options) as server:
        bundle_server.content = write_bundle(policy_of(tmp_path, {"a.yaml": regex_rule("psql")}).spec)
        assert server.hook("psql") == {"decision": "allow"}
        server.process.send_signal(signal.SIGHUP)

        assert "no-psql" in wait_until(lambda: server.hook("psql").get("reason"))
