import asyncio
import json
import re
from contextlib import closing

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookgate.audit import AuditLog, AuditQuery, AuditSettings
from hookgate.audit.chain import Head, decode_entry, extend_order, seal
from hookgate.audit.checkpoint import Mark, read_checkpoint
from hookgate.audit.keys import KeyRing, with_new_secret
from hookgate.audit.rows import BLOCK_RECORDS
from hookgate.audit.stores import open_database
from hookgate.audit.verify import Trust, verify_export, verify_index
from hookgate.model.errors import Conflict, HookgateError, StoreError
from hookgate.model.record import Digest
from hookgate.storage import StoreSettings
from tests.support.audit import call, exported, run_sql, write


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    """An export whose lines 1 to 6 alternate between two writers, and the keys that signed it."""
    store = StoreSettings(data_dir=tmp_path_factory.mktemp("data"))

    async def make():
        async with AuditLog.open(store) as first, AuditLog.open(store) as second:
            for number in range(6):
                await write((first, second)[number % 2], call(f"echo {number}"))
            return (await exported(first)).splitlines()

    return asyncio.run(make()), KeyRing((store.data_dir / "keys").read_text())


def rechained(lines):
    """What a forger makes of edited lines: every hash is right again."""
    heads, order, sealed = {}, Mark().order, []
    for line in lines:
        chain = decode_entry(line).chain
        text, heads[chain] = seal(chain, heads.get(chain, Head()), [line.rpartition(b',"chain":')[0] + b"}"])
        order = extend_order(order, heads[chain].hash)
        sealed.append(text.strip())
    return sealed, Mark(len(lines), heads, order)


def forged(lines, keys):
    records, end = rechained(lines[1:])
    return [read_checkpoint(lines[0]).signed(keys, end=end).line(), *records]


def edit(lines):
    return [line.replace(b"echo 2", b"echo X") for line in lines]


TAMPERING = {
    "edited": (edit, "Line 4, .* edited"),
    "removed": (lambda x: x[:3] + x[4:], "seq 2 to 2 .* removed"),
    "first removed": (lambda x: x[:1] + x[2:], "seq 1 to 1 .* removed"),
    "repeated": (lambda x: [*x[:4], x[3], *x[4:]], "inserted or moved"),
    "reordered in a chain": (lambda x: [x[0], x[3], x[2], x[1], *x[4:]], "moved"),
    "reordered across chains": (lambda x: [x[0], x[2], x[1], *x[3:]], "different writers were reordered"),
    "tail cut off": (lambda x: x[:-1], "is cut off"),
    "last line cut short": (lambda x: [*x[:-1], x[-1][:50]], "not a sealed record"),
    "writer missing": (lambda x: [x[0], x[1], x[3], x[5], x[7]], "is missing"),
    "edited and rehashed": (lambda x: [x[0], *rechained(edit(x[1:]))[0]], "rewritten"),
    "appended and rehashed": (lambda x: [x[0], *rechained([*x[1:], x[1]])[0]], "inserted: nobody signed"),
    "checkpoint removed": (lambda x: x[1:], "does not start with"),
    "checkpoint edited": (
        lambda x: [x[0].replace(b'"records":7', b'"records":6').replace(b"-0-7", b"-0-6"), *x[1:]],
        "signature",
    ),
    "signed by a stranger": (lambda x: forged(edit(x), KeyRing(with_new_secret(None))), "not the trusted key"),
    "emptied": (lambda x: [], "does not start with"),
}


@pytest.mark.parametrize(("tamper", "message"), TAMPERING.values(), ids=TAMPERING)
def test_each_kind_of_tampering_is_named(sample, tamper, message):
    lines, keys = sample

    result = verify_export(tamper(lines), Trust([keys.public_key]))

    assert not result.ok
    assert re.search(message, result.problems[0])


@given(data=st.data())
def test_no_single_byte_can_change(sample, data):
    lines, keys = sample
    text = bytearray(b"\n".join(lines))
    place = data.draw(st.integers(0, len(text) - 1))
    text[place] ^= data.draw(st.integers(1, 255))

    try:
        assert not verify_export(bytes(text).split(b"\n"), Trust([keys.public_key])).ok
    except HookgateError as error:
        assert "newer hookgate" in str(error)


def test_an_export_verifies_as_an_editor_saves_it(sample):
    lines, keys = sample
    saved = b"\xef\xbb\xbf" + b"\r\n\r\n".join(lines) + b"\r\n"

    result = verify_export(saved.split(b"\n"), Trust([keys.public_key]))

    assert (result.ok, result.records, result.chains) == (True, 7, 2)
    with pytest.raises(HookgateError, match="UTF-16"):
        verify_export(saved.decode("utf-8-sig").encode("utf-16").split(b"\n"), Trust())


@pytest.mark.parametrize(
    ("tamper", "message"), [(edit, "rewritten"), (lambda x: x[:-2], "cut off"), (lambda x: x[:2], "missing")]
)
def test_a_kept_checkpoint_exposes_even_the_holder_of_the_key(sample, tamper, message):
    lines, keys = sample
    forgery = forged(tamper(lines), keys)

    assert verify_export(forgery, Trust([keys.public_key])).ok
    assert message in " ".join(verify_export(forgery, Trust([], [read_checkpoint(lines[0])])).problems)


@pytest.mark.parametrize("slip_in", [True, False], ids=["a writer slipped in", "writers reordered"])
def test_a_kept_checkpoint_fixes_more_than_each_writers_own_chain(sample, slip_in):
    lines, keys = sample
    backdated = re.sub(rb'"chain":"\w+"', b'"chain":"new"', lines[1])
    forgery = forged([lines[0], backdated, *lines[1:]] if slip_in else [lines[0], lines[2], lines[1], *lines[3:]], keys)

    assert verify_export(forgery, Trust([keys.public_key])).ok
    assert "rewritten since" in verify_export(forgery, Trust([], [read_checkpoint(lines[0])])).problems[0]


async def test_a_kept_checkpoint_holds_before_at_and_after_what_retention_removed(log):
    kept = []
    for _ in range(3):
        await write(log, call("x" * 10_000))
        kept.append(await log.checkpoint())

    assert (await log.prune(AuditSettings(retention_size=25_000))).records == 2
    assert (await log.verify(Trust([], kept))).ok


async def test_a_call_cannot_pass_for_a_checkpoint(log):
    await write(log, call(tool="audit.checkpoint", args={"version": 99}))

    assert read_checkpoint(await exported(log, phase="pre")) is None


async def test_a_damaged_record_is_named_to_whoever_reads_it(store, log):
    await write(log, call())
    await log.checkpoint()
    run_sql(store, "UPDATE audit_lines SET line = 'x'")

    assert (await log.query(AuditQuery())).damaged == [1]
    with pytest.raises(StoreError, match=r"damaged.*audit verify"):
        await exported(log, "csv")


def test_a_kept_checkpoint_pins_the_key_and_must_itself_be_genuine(sample):
    lines, _ = sample
    kept = read_checkpoint(lines[0])

    assert "unrelated" in verify_export(forged(lines, KeyRing(with_new_secret(None))), Trust([], [kept])).problems[0]
    assert "not valid" in verify_export(lines, Trust([], [msgspec.structs.replace(kept, time="")])).problems[0]


def test_a_stranger_cannot_claim_to_succeed_the_trusted_key(sample):
    lines, keys = sample
    stranger = KeyRing(with_new_secret(with_new_secret(None)))
    stranger.handovers = [msgspec.structs.replace(stranger.handovers[0], old=keys.public_key)]

    assert not verify_export(forged(lines, stranger), Trust([keys.public_key])).ok


def test_a_newer_checkpoint_is_refused(sample):
    header = json.loads(sample[0][0])
    header["args"]["version"] = 2

    with pytest.raises(HookgateError, match="newer hookgate"):
        verify_export([json.dumps(header).encode()], Trust())


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("DELETE FROM audit_lines WHERE pos = 2", "removed"),
        ("DELETE FROM audit_lines WHERE pos = 3", "cut off"),
        ("INSERT INTO audit_lines SELECT 9, line FROM audit_lines WHERE pos = 1", "inserted"),
        ("DELETE FROM audit_records WHERE pos = 2", "index was edited"),
        ("UPDATE audit_records SET session = 'other'", "index was edited"),
        ("UPDATE audit_records SET text = ''", "index was edited"),
        ("UPDATE audit_kinds SET decision = 'deny'", "index was edited"),
        ("UPDATE audit_kinds SET last_pos = 1", "index was edited"),
        ("UPDATE audit_blocks SET latest = 0", "index was edited"),
        ("DELETE FROM audit_meta WHERE name = 'checkpoint'", "no checkpoint"),
    ],
)
async def test_tampering_with_the_store_is_named(store, log, sql, message):
    await write(log, call(), call(), call())
    await log.checkpoint()

    run_sql(store, sql)

    result = await log.verify()
    assert not result.ok
    assert message in result.problems[0]


async def test_the_store_is_checked_on_both_sides_of_a_blocks_edge(store, log):
    await write(log, *(call(effects=Digest(hosts=["a.test"])) for _ in range(BLOCK_RECORDS + 1)))
    await log.checkpoint()

    with closing(open_database(store)) as database:
        assert verify_index(database, Trust()).ok
        for position in (1, BLOCK_RECORDS - 1, BLOCK_RECORDS, BLOCK_RECORDS + 1):
            for table, column in (("audit_records", "text"), ("audit_terms", "term")):
                run_sql(store, f"UPDATE {table} SET {column} = upper({column}) WHERE pos = ?", position)
                assert re.match(rf"Position {position}\b", verify_index(database, Trust()).problems[0])
                run_sql(store, f"UPDATE {table} SET {column} = lower({column})")

        for block in (-1, 0, 5):
            run_sql(store, "INSERT INTO audit_terms VALUES (?, 'secret:any', ?)", block, BLOCK_RECORDS)
            assert re.match(rf"Position {BLOCK_RECORDS}\b", verify_index(database, Trust()).problems[0])
            run_sql(store, "DELETE FROM audit_terms WHERE term = 'secret:any'")


async def test_an_altered_checkpoint_is_never_signed_over_and_verdicts_go_on(store, log):
    await write(log, call())
    await log.checkpoint()

    run_sql(store, "UPDATE audit_meta SET value = replace(value, '\"records\":1', '\"records\":0')")
    await write(log, call())

    with pytest.raises(StoreError, match="altered"):
        await log.query(AuditQuery())
    assert "signature is not valid" in (await log.verify()).problems[0]


async def test_retention_does_not_remove_the_evidence_of_a_break(store, log):
    await write(log, call("one"), call("two"))
    await log.checkpoint()
    run_sql(store, "UPDATE audit_lines SET line = replace(line, 'one', 'ONE')")

    with pytest.raises(StoreError, match="evidence"):
        await log.prune(AuditSettings(retention_size=1))


async def test_an_export_that_lacks_records_fails(store, log):
    await write(log, call(), call())
    await log.checkpoint()
    run_sql(store, "DELETE FROM audit_lines WHERE pos = 1")

    with pytest.raises(Conflict, match="incomplete"):
        await exported(log)


async def test_a_log_with_no_record_verifies(log):
    assert (await log.verify()).ok
