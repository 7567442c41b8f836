import asyncio
import sqlite3
import time
from contextlib import contextmanager

import pytest
import redis

from hookgate.model.errors import StoreError
from hookgate.state import State
from hookgate.state.redis import VERSION_KEY
from hookgate.state.sqlite import SqliteStore
from hookgate.state.stamps import ChangeStamps
from hookgate.storage import StoreSettings
from tests.support.services import redis_server

LATER = time.time() + 86400


async def test_a_swap_needs_the_old_value(state):
    assert await state.store.swap("kind", "key", None, b"1")
    assert not await state.store.swap("kind", "key", None, b"2")
    assert await state.store.swap("kind", "key", b"1", b"3")
    assert await state.store.get("kind", "absent", "key") == [None, b"3"]
    assert await state.store.swap("kind", "key", b"3", None)
    assert await state.store.all("kind") == []


async def test_a_write_is_seen_at_once_by_a_reader_that_had_read_before(state, other):
    assert await other.store.get("kind", "key") == [None]
    assert await other.store.tail("list", 0) == []

    await state.store.swap("kind", "key", None, b"1")
    await state.store.append("list", [b"a", b"b"], LATER)

    assert await other.store.get("kind", "key") == [b"1"]
    assert await other.store.tail("list", 0) == [b"a", b"b"]
    assert await other.store.tail("list", 1) == [b"b"]


async def test_following_a_list_takes_no_query_until_it_changes(tmp_path, monkeypatch):
    with SqliteStore(tmp_path / "state.db") as store:
        await store.append("list", [b"a", long := bytes(2**16)], LATER)
        assert await store.tail("list", 0) == [b"a", long]
        with monkeypatch.context() as patch:
            patch.setattr(store, "_read", None)
            assert await store.tail("list", 1) == [long]

        await store.append("list", [b"c"], LATER)

        assert await store.tail("list", 1) == [long, b"c"]
        assert await store.tail("list", 0) == [b"a", long, b"c"]


async def test_concurrent_counts_are_each_counted(state, other):
    counts = await asyncio.gather(*(side.store.count("calls", LATER) for side in (state, other) * 10))

    assert sorted(counts) == list(range(1, 21))


async def test_what_has_expired_is_dropped(settings, state):
    past = time.time() - 5
    await state.store.swap("kind", "old", None, b"1", past)
    await state.store.append("list", [b"a"], past)
    await state.store.count("calls", past)

    async with State.open(settings, 30) as later:
        await later.store.swap("kind", "new", None, b"2")

    assert await state.store.get("kind", "old", "new") == [None, b"2"]
    assert await state.store.tail("list", 0) == []
    assert await state.store.count("calls", LATER) == 1


async def test_a_copy_to_redis_can_be_run_twice(tmp_path, redis_url):
    with SqliteStore(tmp_path / "state.db") as source:
        await source.swap("kind", "key", None, b"1")
        await source.append("list", [b"a", b"b"], LATER)
        await source.count("calls", LATER, 7)
        async with State.open(StoreSettings(redis_url=redis_url), 30) as target:
            await source.copy_to(target.store)
            await source.copy_to(target.store)

            assert await target.store.all("kind") == [b"1"]
            assert await target.store.tail("list", 0) == [b"a", b"b"]
            assert await target.store.count("calls", LATER) == 8


def test_refuses_a_newer_format(tmp_path):
    sqlite3.connect(tmp_path / "state.db").execute("PRAGMA user_version = 99").connection.close()

    with pytest.raises(StoreError, match="needs a newer hookgate"):
        SqliteStore(tmp_path / "state.db")


async def test_a_writer_that_dies_after_its_commit_leaves_no_stale_cache(tmp_path, monkeypatch):
    changing = ChangeStamps.changing

    @contextmanager
    def dying(stamps, names):
        with changing(stamps, names):
            yield
            raise OSError("killed")

    with SqliteStore(tmp_path / "state.db") as writer, SqliteStore(tmp_path / "state.db") as reader:
        assert await reader.get("kind", "key") == [None]
        monkeypatch.setattr(ChangeStamps, "changing", dying)

        with pytest.raises(StoreError):
            await writer.swap("kind", "key", None, b"1")

        assert await reader.get("kind", "key") == [b"1"]


async def test_requests_of_every_kind_in_one_batch_each_get_their_own_answer(state):
    store, binary = state.store, bytes(range(256))
    await store.append("list", [binary, *[b"x"] * 10_000], LATER)
    await store.swap("kind", "key", None, binary)

    answers = await asyncio.gather(
        store.get("kind", "absent", "key", "absent"),
        store.count("calls", LATER),
        store.count("calls", LATER),
        store.swap("other", "key", None, b"1"),
        store.swap("other", "key", None, b"1"),
        store.tail("list", 10_000),
        store.tail("list", 10_000),
        store.all("kind"),
        store.drop("absent", "also absent"),
    )

    assert answers == [[None, binary, None], 1, 2, True, False, [b"x"], [b"x"], [binary], None]


async def test_a_full_redis_refuses_writes_alone_and_can_still_be_opened():
    with redis_server() as server, redis.Redis.from_url(server.url) as client:
        settings = StoreSettings(redis_url=server.url)
        async with State.open(settings, 30) as state:
            await state.store.swap("kind", "key", None, b"1")
        client.config_set("maxmemory", 1)

        async with State.open(settings, 30) as state:
            requests = state.store.append("list", [b"a"], LATER), state.store.get("kind", "key")
            refused, found = await asyncio.gather(*requests, return_exceptions=True)

    assert (type(refused), "maxmemory" in str(refused), found) == (StoreError, True, [b"1"])


async def test_a_write_that_was_given_up_on_before_it_was_sent_never_lands():
    with redis_server() as server:
        async with State.open(StoreSettings(redis_url=server.url), 0.1) as state:
            server.freeze()
            for request in (state.store.get("kind", "key"), state.store.swap("kind", "key", None, b"1")):
                with pytest.raises(StoreError):
                    await request
            server.thaw()

            async with State.open(StoreSettings(redis_url=server.url), 30) as other:
                assert await other.store.get("kind", "key") == [None]


async def test_redis_refuses_a_newer_format(redis_url):
    with redis.Redis.from_url(redis_url) as client:
        client.set(VERSION_KEY, 99)

    with pytest.raises(StoreError, match="needs a newer hookgate"):
        async with State.open(StoreSettings(redis_url=redis_url), 30):
            pass


@pytest.mark.parametrize("days", [40, -40])
async def test_a_brief_jump_of_the_clock_erases_nothing(settings, state, monkeypatch, days):
    async def another_process_writes(name):
        async with State.open(settings, 30) as other:
            await other.store.append(name, [b"a"], time.time() + 30 * 86400)
            await other.store.count(f"{name} calls", time.time() + 30 * 86400)

    await another_process_writes("before")
    with monkeypatch.context() as jumped:
        jumped.setattr(time, "time", lambda real=time.time: real() + days * 86400)
        await another_process_writes("during")
        await another_process_writes("again")
    await another_process_writes("after")

    for name in ("before", "during"):
        assert await state.store.tail(name, 0) == [b"a"]
        assert await state.store.count(f"{name} calls", LATER) == 2
