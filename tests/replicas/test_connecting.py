"""Which Redis is accepted, and what a wrong URL is told."""

import asyncio
import secrets
from contextlib import suppress

import pytest
import redis

from hookgate.model.errors import HookgateError, StoreError
from hookgate.state import State
from hookgate.storage import StoreSettings
from tests.support.replicas import SERVICE, Cluster, SentinelGroup, ask, running
from tests.support.server import run_cli
from tests.support.services import RedisTls, redis_server
from tests.support.waiting import free_port

UNFIT = [
    ("maxmemory-policy", "allkeys-lru", "noeviction", "may evict records"),
    ("maxmemory-policy", "volatile-ttl", "noeviction", "may evict records"),
    ("appendonly", "no", "yes", "does not persist"),
    ("appendfsync", "no", "always", "does not persist"),
]


@pytest.fixture(scope="module")
def group():
    with running(SentinelGroup) as started:
        yield started


@pytest.fixture(scope="module")
def cluster():
    with running(Cluster, replicas=0) as started:
        yield started


async def works(url):
    async with State.open(StoreSettings(redis_url=url), 30) as state:
        return await state.store.count(secrets.token_hex(), 2**32) == 1


async def refusal(url):
    with pytest.raises(HookgateError) as raised:
        await works(url)
    return str(raised.value)


async def eventually_true(question):
    async with asyncio.timeout(60):
        while True:
            with suppress(StoreError):
                if await question():
                    return
            await asyncio.sleep(0.05)


@pytest.mark.parametrize(("setting", "unfit", "_", "message"), UNFIT)
def test_the_start_refuses_a_redis_that_could_lose_records(tmp_path, setting, unfit, _, message):
    with redis_server(f"--{setting}", unfit) as server:
        result = run_cli("serve", "--data-dir", tmp_path, "--port", free_port(), "--redis-url", server.url)

    assert (result.exit_code, message in result.output) == (1, True)


@pytest.mark.parametrize(("setting", "unfit", "fit", "message"), UNFIT[::3])
async def test_every_node_that_could_hold_the_records_is_checked(group, cluster, setting, unfit, fit, message):
    for url, node in ((group.url, group.nodes[0]), (group.url, group.nodes[1]), (cluster.url, cluster.nodes[2])):
        assert await works(url)
        ask(node, "CONFIG SET", setting, unfit)
        try:
            assert message in await refusal(url)
        finally:
            ask(node, "CONFIG SET", setting, fit)


@pytest.mark.parametrize("settings", [("--appendfsync", "everysec"), ("--rename-command", "CONFIG", "")])
async def test_a_sync_that_is_late_or_unknown_gets_a_warning(settings, caplog):
    with redis_server(*settings) as server:
        assert await works(server.url)

    assert "a power cut can lose answered calls" in caplog.text


async def test_the_wrong_kind_of_url_is_told_the_right_one(group, cluster):
    assert "redis+cluster://" in await refusal(cluster.nodes[0].url)
    assert "is a Sentinel" in await refusal(group.sentinel.url)
    assert "read-only replica" in await refusal(group.nodes[1].url)
    assert "Cluster mode is not enabled" in await refusal(group.nodes[0].url.replace("redis", "redis+cluster"))
    assert "No master found for 'other'" in await refusal(group.url.replace(SERVICE, "other"))


@pytest.mark.parametrize(
    "url",
    [
        "127.0.0.1:{port}",
        "http://127.0.0.1:{port}",
        "redis+shards://127.0.0.1:{port}",
        "redis+sentinel://:hunter2@127.0.0.1:{port}",
        "redis://:hunter2/x@127.0.0.1:{port}",
        "redis://:hunter2@127.0.0.1:{port}?colour=red",
    ],
)
async def test_a_bad_url_is_shown_the_forms_and_is_not_repeated(url, group):
    message = await refusal(url.format(port=group.nodes[0].port))

    assert "redis+sentinel://HOST" in message
    assert "hunter2" not in message


async def test_tls_checks_the_servers_certificate_and_name(tmp_path):
    tls = RedisTls(tmp_path)
    with redis_server(tls=tls) as server:
        assert await works(server.url)
        assert "certificate verify failed" in await refusal(f"rediss://127.0.0.1:{server.port}")

        tls.authority.issue_cert("other.example").private_key_and_cert_chain_pem.write_to_path(tmp_path / "other.pem")
        with redis.Redis.from_url(server.url) as client:
            client.config_set("tls-cert-file", str(tmp_path / "other.pem"), "tls-key-file", str(tmp_path / "other.pem"))
        assert "IP address mismatch" in await refusal(server.url)


async def test_the_primary_and_its_sentinels_each_get_their_own_login(group):
    password, other = secrets.token_hex(), secrets.token_hex()
    ask(group.nodes[0], "ACL SETUSER", "gate", "on", f">{password}/", "~hookgate:*", "+@all")
    ask(group.sentinel, "ACL SETUSER", "watcher", "on", f">{other}", "+@all")

    def url(password, other):
        return (
            f"{group.url.replace('//', f'//gate:{password}%2F@')}/3?sentinel_username=watcher&sentinel_password={other}"
        )

    assert await works(url(password, other))
    assert "db3" in ask(group.nodes[0], "INFO")
    assert "invalid username-password" in await refusal(url(other, other))
    assert "invalid username-password" in await refusal(url(password, password))


async def test_a_cluster_is_found_through_any_of_its_hosts(cluster):
    with redis_server() as dead:
        dead.kill()

        assert await works(f"REDIS+Cluster://127.0.0.1:{dead.port}, 127.0.0.1:{cluster.nodes[1].port}")


async def test_a_frozen_sentinel_is_passed_over(group):
    spare = group.add_sentinel()
    async with State.open(StoreSettings(redis_url=group.url_through(spare, group.sentinel)), 0.5) as state:
        spare.freeze()
        ask(group.nodes[0], "CLIENT KILL", "TYPE", "normal")

        await eventually_true(lambda: state.store.count("calls", 2**32))
    spare.kill()


async def test_a_primary_that_is_demoted_behind_one_address_is_left():
    async def pipe(reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(2**16):
                writer.write(data)
        writer.close()

    async def forward(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", behind.port)
        await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))

    with redis_server(local=True) as old, redis_server(local=True) as new:
        behind = old
        async with await asyncio.start_server(forward, "127.0.0.1", 0) as address:
            url = f"redis://127.0.0.1:{address.sockets[0].getsockname()[1]}"
            async with State.open(StoreSettings(redis_url=url), 30) as state:
                behind = new
                ask(old, "REPLICAOF", "127.0.0.1", new.port)

                await eventually_true(lambda: state.store.count("calls", 2**32))
                assert ask(new, "KEYS", "*calls")
