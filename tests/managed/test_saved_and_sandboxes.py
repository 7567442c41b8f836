import json
import tarfile

import pytest

from hookgate.managed import GeminiError, GeminiSettings, Sandboxes, Service
from tests.support.hooks import scripted_server
from tests.support.managed_sandbox import Sandbox
from tests.support.managed_stub import Refusal
from tests.support.waiting import free_port


def test_a_saved_agent_runs_with_its_model_and_sources(world, tmp_path):
    (tmp_path / "guide.txt").write_text("hello")
    world.cli("saved", "create", "fixer", "--model", "gemini-x", "--source", tmp_path / "guide.txt")

    code, verdicts, outcome = world.launch("run", "$ cp workspace/guide.txt copy.txt", "--agent", "fixer")

    assert (code, len(verdicts), world.read(outcome["sandbox"], "copy.txt")) == (0, 1, b"hello")
    assert "was fixed" in world.cli("run", "x", "--agent", "fixer", "--model", "gemini-y").stderr
    assert "gemini-x" in world.cli("saved", "list").stdout
    assert json.loads(world.cli("saved", "show", "fixer", "--json").stdout)["model"] == "gemini-x"
    assert world.cli("saved", "delete", "fixer").exit_code == 0
    assert world.cli("saved", "list", "--json").stdout == "[]\n"


def test_a_saved_agent_that_hookgate_did_not_start_can_do_nothing(world):
    world.cli("saved", "create", "fixer")
    saved = world.stub.agents["fixer"]
    sandbox = world.stub.sandboxes["own"] = Sandbox("own", world.stub.folder, world.stub.url, saved["base_environment"])

    assert "No token was sent" in sandbox.shell("echo hi")["result"]
    assert saved["tools"] == [{"type": "code_execution"}]
    assert "reserves" in world.cli("saved", "create", "antigravity-mine").stderr


def test_sandboxes_are_listed_through_every_page_and_shown_without_secrets(world):
    network = {"allowlist": [{"domain": "code.example", "transform": {"Authorization": "Bearer quiet-word"}}]}
    sources = [{"type": "inline", "target": "/workspace/a", "content": "quiet-word"}]
    for name in "abcde":
        environment = {"network": network, "sources": sources}
        world.stub.sandboxes[name] = Sandbox(name, world.stub.folder, world.stub.url, environment)
    world.stub.faults["GET /environments"] = [None, Refusal(503)]

    listed = json.loads(world.cli("env", "list", "--json").stdout)
    shown = world.cli("env", "inspect", "a").stdout
    world.cli("env", "delete", "a", "b")

    assert [(each["id"], each["size_bytes"]) for each in listed] == [(name, 10) for name in "abcde"]
    assert "code.example (with a secret)" in shown and "quiet-word" not in shown + json.dumps(listed)
    assert [line.split()[0] for line in world.cli("env", "list").stdout.splitlines()] == ["sandbox", *"cde"]
    assert "does not know" in world.cli("env", "inspect", "a").stderr
    assert "is not an id" in world.cli("env", "delete", "../agents/x").stderr


def test_the_agent_s_work_is_downloaded_whole_and_stays_in_its_folder(world, tmp_path):
    sandbox = world.stub.sandboxes["work"] = Sandbox("work", world.stub.folder, world.stub.url, {})
    sandbox.write("workspace/app/deep/a b#1.txt", b"kept")
    sandbox.write("workspace/notes.md", b"notes")
    sandbox.path("workspace").joinpath("out").symlink_to(tmp_path)

    whole = world.cli("env", "download", "work", "--out", tmp_path / "all")
    world.cli("env", "download", "work", "app/deep/a b#1.txt", "--out", tmp_path / "one")

    assert "Wrote 2 files" in whole.stdout and "Left out: 'out' is a link" in whole.stderr
    assert (tmp_path / "all/app/deep/a b#1.txt").read_bytes() == (tmp_path / "one/a b#1.txt").read_bytes() == b"kept"
    assert "not empty" in world.cli("env", "download", "work", "--out", tmp_path / "all").stderr
    assert "has no /workspace/x" in world.cli("env", "download", "work", "x", "--out", tmp_path / "none").stderr


def test_a_python_that_cannot_unpack_safely_is_named(world, tmp_path, monkeypatch):
    sandbox = world.stub.sandboxes["work"] = Sandbox("work", world.stub.folder, world.stub.url, {})
    sandbox.write("workspace/notes.md", b"notes")
    monkeypatch.delattr(tarfile, "data_filter")

    assert "needs Python 3.11.4" in world.cli("env", "download", "work", "--out", tmp_path / "all").stderr
    assert not any((tmp_path / "all").iterdir())


def test_the_api_key_does_not_follow_a_download_to_another_server(stub):
    with (
        scripted_server(lambda _: (200, {}, b"kept")) as store,
        scripted_server(lambda _: (302, {"location": store.url}, b"")) as google,
        Service(GeminiSettings(gemini_url=google.url)) as service,
    ):
        assert Sandboxes(service).read_file("a", "b.txt") == b"kept"

    assert ["x-goog-api-key" in each.requests[0].headers for each in (google, store)] == [True, False]


def test_a_download_that_cannot_connect_is_one_sentence_too(stub):
    nowhere = GeminiSettings(gemini_url=f"http://127.0.0.1:{free_port()}")

    with Service(nowhere) as service, pytest.raises(GeminiError, match="could not be reached"):
        Sandboxes(service).read_file("a", "b.txt")
