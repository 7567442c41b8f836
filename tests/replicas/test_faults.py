"""Faults of two replicas and their stores, each under load. `under_load` asserts what must hold through all of them."""

import asyncio
import socket
from contextlib import ExitStack

import httpx
import pytest

from hookgate.audit.redis_journal import STREAM
from tests.support.flood import Flood, read_verdict, request_bytes
from tests.support.replicas import DEADLINE, ask
from tests.support.server import running_server
from tests.support.traffic import kill, under_load
from tests.support.waiting import wait_until

# Calls that are slow to judge, so that one process can send ten times what a server can take.
HEAVY = "\n" + "ls a | wc; " * 80


def stay_in_the_load_balancer(servers):
    return all(
        httpx.get(server.url + path, timeout=60, verify=False).is_success
        for server in servers
        for path in ("/readyz", "/healthz")
    )


def test_a_killed_replica_loses_nothing_and_the_other_goes_on(fleet):
    victim, survivor = fleet.servers
    with under_load(*fleet.servers, deadline=DEADLINE) as traffic:
        kill(victim)
        traffic.flows(survivor)
        victim.start()

    assert (traffic.failures, set(traffic.unanswered)) == ([], {victim})


@pytest.mark.parametrize(("fault", "repair"), [("kill", "start"), ("freeze", "thaw")])
def test_calls_are_denied_in_time_while_redis_is_away(fleet, fault, repair):
    with under_load(*fleet.servers, deadline=DEADLINE) as traffic:
        getattr(fleet.redis, fault)()
        try:
            wait_until(lambda: len(traffic.failures) >= 10)
            assert stay_in_the_load_balancer(fleet.servers)
            assert "hookgate.store" in fleet.servers[0].hook("ls")["reason"]
        finally:
            getattr(fleet.redis, repair)()

    assert traffic.was_denied_for("store")


@pytest.mark.parametrize(("fault", "repair"), [("kill", "start"), ("freeze", "thaw")])
def test_verdicts_go_on_while_postgres_is_away_and_the_backlog_is_then_indexed_and_trimmed(fleet, fault, repair):
    auditor = fleet.servers[0].client("auditor", "--all-tenants")
    with under_load(*fleet.servers, deadline=DEADLINE) as traffic:
        getattr(fleet.postgres, fault)()
        try:
            traffic.flows()
            assert stay_in_the_load_balancer(fleet.servers)
            assert auditor.get("/v1/audit").status_code == 503
            backlog = ask(fleet.redis, "XLEN", STREAM)
            assert backlog > 10
        finally:
            getattr(fleet.postgres, repair)()
        wait_until(lambda: ask(fleet.redis, "XLEN", STREAM) < backlog)

    assert (traffic.failures, traffic.unanswered) == ([], [])
    wait_until(lambda: ask(fleet.redis, "XLEN", STREAM) == 1)


def test_slow_and_stalled_clients_are_denied_and_hold_up_nobody(fleet):
    server = fleet.servers[0]

    async def send_in_part(request, pause):
        """The head at once, and then a byte after each pause."""
        reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
        head, _, body = request.partition(b"{")
        writer.write(head + b"{")
        answer = asyncio.ensure_future(read_verdict(reader))
        for byte in body[:-1]:
            if (await asyncio.wait([answer], timeout=pause))[0]:
                break
            writer.write(bytes([byte]))
        writer.close()
        return await answer

    async def slow_senders(request):
        async with asyncio.timeout(60):
            return await asyncio.gather(*(send_in_part(request, pause) for pause in [0.5] * 20 + [60] * 600))

    with under_load(*fleet.servers, deadline=DEADLINE) as traffic, ExitStack() as stalled:
        request = request_bytes(traffic, "ls")
        never_reads = b"GET /schema/openapi.json HTTP/1.1\r\nHost: hookgate\r\n\r\n" * 100
        for sent in [b"", request[:20]] * 100 + [never_reads]:
            stalled.enter_context(socket.create_connection(("127.0.0.1", server.port))).sendall(sent)

        answers = asyncio.run(slow_senders(request))
        traffic.flows()

    assert {(status, decision) for status, decision, _ in answers} == {(200, "deny")}
    assert "deadline" in {cause for _, _, cause in answers}
    assert traffic.unanswered == []


def overload(server, keep_alive):
    async def tenfold(flood):
        capacity = await flood.capacity()
        allowed_before = len(traffic.allowed)
        await flood.offer(10 * capacity, calls=min(3000, round(15 * capacity)))
        return len(traffic.allowed) - allowed_before

    with under_load(server, deadline=DEADLINE) as traffic:
        allowed_meanwhile = asyncio.run(tenfold(Flood(server, traffic, HEAVY, keep_alive)))

    assert traffic.was_denied_for("overload")
    assert allowed_meanwhile > 10


def test_ten_times_the_load_is_shed_in_time_on_shared_stores(fleet):
    overload(fleet.servers[0], keep_alive=True)


def test_ten_times_the_load_is_shed_in_time_on_the_default_store(tmp_path):
    with running_server(tmp_path, "--deadline", DEADLINE) as server:
        overload(server, keep_alive=False)
