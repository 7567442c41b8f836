"""No record is lost in silence: it is put back, its call is denied, or the loss shows."""

import json
import shutil
import subprocess
import sys
import time
from datetime import timedelta

import pytest
import redis
from msgspec.structs import replace

from hookgate.audit import AuditLog, AuditQuery, AuditSettings, file_journal, redis_journal
from hookgate.audit.indexer import Indexer
from hookgate.model.errors import NotFound, Overloaded, StoreError
from hookgate.state import State
from tests.support.audit import call, codes, eventually, write, write_at

NUMBERS = [f"call {number}" for number in range(120)]


@pytest.fixture
def unasked_indexing_is_off(monkeypatch):
    monkeypatch.setattr(Indexer, "keep_up", lambda _: False)


@pytest.fixture
async def unindexed(store, monkeypatch, unasked_indexing_is_off):
    """The one segment of a server that was killed before it had indexed anything."""
    with monkeypatch.context() as killed:
        killed.setattr(Indexer, "catch_up", lambda _: None)
        async with AuditLog.open(store) as log:
            await write(log, *map(call, NUMBERS))
    (segment,) = store.data_dir.glob("journal/*/*.jsonl")
    return segment


async def gaps(log):
    return [gap.kind for gap in (await log.report(AuditQuery())).gaps]


@pytest.mark.parametrize("removed", ["journal", "journal/*", "journal/*/*.jsonl"])
@pytest.mark.parametrize("later", [[], ["after"]])
async def test_a_journal_that_is_removed_under_its_writer_is_put_back(store, unasked_indexing_is_off, removed, later):
    async with AuditLog.open(store) as log:
        await write(log, call("before"))
        for path in store.data_dir.glob(removed):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        await write(log, *map(call, later))

    async with AuditLog.open(store) as log:
        await write(log, call("next start"))
        assert await codes(log) == ["before", *later, "next start"]
        assert (await log.verify()).ok


@pytest.mark.parametrize("made_again", [False, True])
async def test_calls_are_denied_once_the_data_folder_is_removed(store, log, made_again):
    await write(log, call())
    shutil.rmtree(store.data_dir)
    if made_again:
        store.data_dir.mkdir()

    for _ in range(2):
        with pytest.raises(StoreError, match="removed or replaced"):
            await write(log, call())
    with pytest.raises(NotFound, match="no audit log"):
        await log.verify()


async def test_the_journal_is_kept_while_the_index_is_gone(store, log, monkeypatch):
    monkeypatch.setattr(file_journal, "SEGMENT_BYTES", 1)
    await log.checkpoint()
    for path in store.data_dir.glob("audit.db*"):
        path.unlink()

    for code in "abc":
        await write(log, call(code))
        with pytest.raises(StoreError, match="removed or replaced"):
            await log.checkpoint()

    async with AuditLog.open(store) as restarted:
        assert await codes(restarted) == list("abc")


async def test_a_state_that_was_removed_answers_nothing(store, monkeypatch):
    monkeypatch.setattr("hookgate.state.sqlite.LOOK_SECONDS", 0)
    async with State.open(store, 30) as state:
        assert await state.holds.take("default", "s1") is None
        (store.data_dir / "state.db").unlink()

        for request in (state.holds.take("default", "s1"), state.store.count("calls", time.time() + 60)):
            with pytest.raises(StoreError, match="removed or replaced"):
                await request


def zeroed(data, text, length=1):
    return data[: data.index(text)] + bytes(length) + data[data.index(text) + length :]


DAMAGE = {
    "a zero byte": (lambda data: zeroed(data, b"call 66"), [*NUMBERS[:66], *NUMBERS[67:]]),
    "a zero byte in the last line": (lambda data: zeroed(data, b"call 119"), NUMBERS[:119]),
    "zeros to the end": (lambda data: zeroed(data, b"call 66", len(data)), NUMBERS[:66]),
    "a cut in a line": (lambda data: data[: data.index(b"call 66")], NUMBERS[:66]),
    "a cut between lines": (lambda data: b"".join(data.splitlines(True)[:66]), NUMBERS[:66]),
    "emptied": (lambda data: b"", []),
    "removed": (None, []),
}


@pytest.mark.parametrize(("damage", "left"), DAMAGE.values(), ids=DAMAGE)
async def test_damage_costs_only_the_lines_it_touches_and_shows(store, unindexed, monkeypatch, damage, left):
    async def in_this_process(_jobs, _tenant, job, *args):
        return job(log._indexer.database, *args)

    monkeypatch.setattr("hookgate.audit.jobs.Jobs.result", in_this_process)
    if damage:
        unindexed.write_bytes(damage(unindexed.read_bytes()))
    else:
        shutil.rmtree(store.data_dir / "journal")

    async with AuditLog.open(store) as log:
        for later in ([], ["after"]):
            await write(log, *map(call, later))
            assert await codes(log) == left + later
            assert not (await log.verify()).ok
            assert await gaps(log) == ["lost"]


async def test_retention_passes_a_loss_and_the_rest_verifies(store, unindexed):
    unindexed.write_bytes(zeroed(unindexed.read_bytes(), b"call 66"))

    async with AuditLog.open(store) as log:
        assert (await log.prune(AuditSettings(retention_size=0))).records == 119
        assert (await log.verify()).ok


async def test_what_redis_loses_beyond_a_writers_memory_shows(store, redis_url, unasked_indexing_is_off, monkeypatch):
    monkeypatch.setattr(redis_journal, "KEPT_BYTES", 1)
    async with AuditLog.open(replace(store, redis_url=redis_url)) as log:
        await write(log, call("lost"))
        await write(log, call("kept"))
        with redis.Redis.from_url(redis_url) as client:
            client.delete(redis_journal.STREAM, redis_journal.HEADS)

        assert await gaps(log) == ["lost"]
        assert await codes(log) == ["kept"]
        assert not (await log.verify()).ok


async def test_events_refused_before_they_reach_the_journal_are_a_gap(log):
    for _ in range(3):
        log.note_unrecorded(Overloaded("Too many."))
    await eventually(lambda: log.status().records == 1)
    log.note_unrecorded(Overloaded("Too many."))

    assert [gap.detail.split()[0] for gap in (await log.report(AuditQuery())).gaps] == ["3", "1"]


async def test_a_jump_of_the_clock_does_not_hasten_retention(store, monkeypatch):
    async with AuditLog.open(store, AuditSettings(retention_age=timedelta(days=30))) as log:
        await write_at(log, "2001-01-01", call("old"))
        await write(log, call("recent"))
        monkeypatch.setattr(time, "time", lambda real=time.time: real() + 40 * 86400)

        await log._apply_retention()

        assert await codes(log) == ["recent"]


ON_A_SMALL_DISK = """
import json, os, subprocess, sys
from tests.support.server import run_cli
source, disk = sys.argv[1:]
subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk], check=True)
subprocess.run(["cp", "-r", source, disk + "/data"], check=True)
def run(*args):
    result = run_cli(*args, "--data-dir", disk + "/data")
    print(json.dumps([result.exit_code, result.stdout[-300:] or result.stderr]))
def fill():
    with open(disk + "/filler", "ab") as filler:
        filler.write(bytes(os.statvfs(disk).f_bavail * 4096))
    assert os.statvfs(disk).f_bavail == 0
fill()
run("session", "stop", "s1")
fill()
run("audit", "prune", "--retention-age", "30d")
subprocess.run(["mount", "-o", "remount,ro", disk], check=True)
run("audit", "verify")
run("audit", "export")
"""


async def test_an_operator_can_work_on_a_full_disk_and_an_auditor_on_a_read_only_one(store, tmp_path, pytestconfig):
    async with State.open(store, 30), AuditLog.open(store) as log:
        await write_at(log, "2001-01-01", *(call("x" * 2000) for _ in range(700)))
        await write(log, call("recent"))
    (tmp_path / "disk").mkdir()
    has_own_mounts = subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode == 0
    own_mounts = ["unshare", "-rm"] if has_own_mounts else ["sudo", "unshare", "-m"]

    command = [*own_mounts, sys.executable, "-B", "-c", ON_A_SMALL_DISK, store.data_dir, tmp_path / "disk"]
    printed = subprocess.check_output(command, cwd=pytestconfig.rootpath)

    stop, prune, verify, export = map(json.loads, printed.splitlines())
    assert [stop[0], prune[0], verify[0], export[0]] == [0] * 4, printed
    assert "Removed 700 records" in prune[1]
    assert "The log verifies: 3 records" in verify[1]
    assert '"seq":703' in export[1]
