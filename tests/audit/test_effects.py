"""Searching by what calls did, and each call's story."""

import random
import secrets
from contextlib import closing
from csv import DictReader
from datetime import timedelta

import msgspec
import pytest
from msgspec.structs import replace

from hookgate.audit import AuditLog, AuditQuery, AuditSettings, stories
from hookgate.audit.gaps import GAP_EVENT, Gap
from hookgate.audit.stores import open_database
from hookgate.model.errors import StoreError
from hookgate.model.record import Digest, RecordedAction
from hookgate.model.verdict import Finding
from hookgate.redaction import Redactor
from tests.support.audit import call, codes, event, exported, find, json_lines, run_sql, write, write_at


@pytest.fixture(params=["sqlite", "postgres"])
def store(request, store):
    return (
        replace(store, database_url=request.getfixturevalue("database_url")) if request.param == "postgres" else store
    )


@pytest.fixture(autouse=True)
def jobs_run_in_this_process(monkeypatch):
    async def run(store, job, *args):
        with closing(open_database(store)) as database:
            result = job(database, *args)
            for item in result if hasattr(result, "__next__") else [result]:
                yield item

    monkeypatch.setattr("hookgate.audit.jobs.run_job", run)


def acting(*actions):
    return Digest(actions=[RecordedAction(verb, environment=environment) for verb, environment in actions])


async def write_calls(log):
    lifted = Finding("deny", "files.wipe", "", lifted_by="exception:E1")
    await write(
        log,
        call("fetch", effects=Digest(hosts=["api.example.com"])),
        call("look-alike", effects=Digest(hosts=["badexample.com"], paths=["/workspace/src-old/a.py"])),
        call("edit", cwd="/workspace", effects=Digest(paths=["/workspace/src/App.py", "/home/dev/.ssh/config"])),
        call("drop", effects=acting(("destroy", "production"))),
        call("drop", phase="post"),
        call("mixed", effects=acting(("destroy", "local"), ("read", "production"))),
        call("mixed", phase="post", error="Exit code 1"),
        call(
            "blocked",
            decision="deny",
            rule="cloud.destroy",
            effects=replace(acting(("stop", "production")), secrets=["password"]),
        ),
        call("lifted", findings=[lifted, Finding("ask", "trial", "", lifted_by="shadow")]),
        call("leak", effects=Digest(secrets=["github_token"])),
    )


FILTERS = [
    ({"contacted": "example.com"}, "fetch"),
    ({"contacted": " https://API.example.com:8443/v1 "}, "fetch"),
    ({"contacted": "*.example.com"}, "fetch"),
    ({"contacted": "other.example.com"}, ""),
    ({"path": "/workspace/src/"}, "edit"),
    ({"path": "/workspace"}, "look-alike edit"),
    ({"path": "/"}, "look-alike edit"),
    ({"path": "app.py"}, "edit"),
    ({"path": "./src"}, "edit"),
    ({"path": "~/.ssh/config"}, "edit"),
    ({"path": "src/config"}, ""),
    ({"action": "Destroy"}, "drop mixed"),
    ({"environment": "production"}, "drop mixed blocked"),
    ({"action": "destroy", "environment": "production"}, "drop"),
    ({"environment": "production", "outcome": "failed"}, "mixed"),
    ({"outcome": "ran"}, "drop"),
    ({"outcome": "ran", "phase": "post"}, ""),
    ({"outcome": "not-run"}, "blocked"),
    ({"finding": "files.wipe"}, "lifted"),
    ({"finding": "trial"}, "lifted"),
    ({"finding": "cloud.destroy"}, "blocked"),
    ({"secret": "github_token"}, "leak"),
    ({"secret": "any", "decision": "deny"}, "blocked"),
    ({"secret": "any", "tenant": "other"}, ""),
]


async def test_lists_counts_and_exports_filter_by_effect(log):
    await write_calls(log)

    for filters, wanted in FILTERS:
        assert await codes(log, **filters) == wanted.split(), filters
        assert [line["args"]["code"] for line in json_lines(await exported(log, **filters))] == wanted.split()
        assert sum(count.total for count in await log.counts(AuditQuery.parse(filters), "tool")) == len(wanted.split())


async def test_pages_by_effect_match_a_plain_scan_whatever_is_rare(log):
    chance = random.Random(0)
    records = [
        call(
            str(number),
            session=f"s{chance.randrange(300)}",
            decision="deny" if chance.random() < 0.01 else "allow",
            effects=Digest(hosts=["a.test"] * (chance.random() < 0.5), paths=[f"/w/{chance.randrange(40)}"]),
        )
        for number in range(3000)
    ]
    await write(log, *records)
    tests = {
        ("contacted", "a.test"): lambda record: record.effects.hosts,
        ("path", "/w/7"): lambda record: record.effects.paths == ["/w/7"],
        ("outcome", "not-run"): lambda record: record.decision == "deny",
        ("decision", "deny"): lambda record: record.decision == "deny",
        ("session", "s5"): lambda record: record.session == "s5",
    }

    for filter, test in list(tests.items())[1:]:
        wanted = [record.args["code"] for record in records if test(record) and record.effects.hosts]
        filters = dict([filter], contacted="a.test", limit=7)
        assert await codes(log, **filters) == wanted
        assert await codes(log, **filters, order="newest") == wanted[::-1]


@pytest.mark.parametrize("one_at_a_time", [False, True])
async def test_one_row_tells_who_answered_and_whether_it_ran(log, one_at_a_time):
    def answer(asked, granted):
        return event("ask.answer", tenant="default", args={"record": asked.id, "granted": granted, "person": "desk"})

    def records():
        yield call("prompt", decision="ask", host="claude-code", initiator="dev", call_id="1")
        yield call("prompt", phase="post", host="claude-code", initiator="dev", call_id="1")
        yield call("unanswered", decision="ask", call_id="2")
        for granted in (True, False):
            yield (asked := call(f"desktop {granted}", decision="ask", host="desktop"))
            yield answer(asked, granted)
        yield call("desktop True", phase="post", host="desktop", error="No such window")
        yield call("queued", decision="ask", approval="a1")
        yield event("approval.grant", tenant="default", approval="a1", args={"decided_by": "lead"})
        yield call("queued", approval="a1", approver="lead")
        yield call("queued", phase="post", tenant="other")
        yield (first := call("looked at", decision="ask"))
        yield call("looked at", facts={"revises": first.id})
        # The agent's word never takes an allowed call off a report.
        yield (first := call("disowned"))
        yield call("disowned", facts={"revises": first.id})
        yield from (call("defied", decision="deny", call_id="3"), call("defied", phase="post", call_id="3"))
        yield from (call("twice"), call("twice"), call("twice", phase="post"), call("twice", phase="post"))

    for record in records():
        waiter = log.append(record)
        if one_at_a_time:
            await waiter
            await log.checkpoint()
    await waiter

    assert [(row.args["code"], row.answer, row.approver, row.outcome) for row in await find(log, phase="pre")] == [
        ("prompt", "granted", "dev", "ran"),
        ("unanswered", "", "", "not-run"),
        ("desktop True", "granted", "desk", "failed"),
        ("desktop False", "refused", "desk", "not-run"),
        ("queued", "granted", "lead", "not-run"),
        ("queued", "granted", "lead", ""),
        ("looked at", "revised", "", "not-run"),
        ("looked at", "", "", ""),
        ("disowned", "revised", "", ""),
        ("disowned", "", "", ""),
        ("defied", "", "", "ran"),
        ("twice", "", "", "ran"),
        ("twice", "", "", "ran"),
    ]
    assert await codes(log, decision="allow", outcome="not-run") == []
    assert len(await codes(log, approver="any")) == 5
    assert await codes(log, approver="DESK") == ["desktop True", "desktop False"]
    assert await codes(log, initiator="Dev", phase="pre") == ["prompt"]
    report = await log.report(AuditQuery())
    assert [row.args["code"] for row in report.refusals] == ["desktop False", "unanswered"]
    assert [row.approver for row in report.approvals] == ["lead", "desk", "desk", "dev"]
    first = next(DictReader((await exported(log, "csv")).decode("utf-8-sig").splitlines()))
    assert (first["decision"], first["answer"], first["approver"], first["outcome"]) == ("ask", "granted", "dev", "ran")
    assert (await log.verify()).ok


async def test_an_approval_is_reported_once_and_a_grant_that_was_taken_back_as_refused(log):
    def answer(name, approval, person):
        return event(f"approval.{name}", tenant="default", approval=approval, initiator=person)

    for record in (
        *(call(code, decision="ask", approval=code) for code in ("unused", "unused", "used")),
        *(answer("grant", approval, "lead") for approval in ("unused", "used")),
        call("used", approval="used", approver="lead"),
        *(answer("refuse", approval, "admin") for approval in ("unused", "used")),
    ):
        await write(log, record)
        await log.checkpoint()

    report = await log.report(AuditQuery())

    told = [(row.args["code"], row.answer, row.approver) for row in report.approvals]
    assert told == [("used", "granted", "lead"), ("unused", "refused", "admin")]
    assert {row.args["code"] for row in report.refusals} == {"unused"}
    assert (await log.verify()).ok


async def test_a_call_that_was_judged_again_counts_once_and_no_agent_hides_one_that_way(log):
    async def twice(code, again, decision="allow", **fields):
        fields |= {"call_id": code, "effects": acting(("change", "production"))}
        (first,) = await write(log, call(code, decision=decision, **fields))
        await log.checkpoint()
        await write(log, call(again, facts={"revises": first}, **fields), call(again, phase="post", call_id=code))

    await twice("allowed", "allowed")
    await twice("asked", "asked", "ask", rule="asks")

    report = await log.report(AuditQuery())
    assert [(row.args["code"], row.outcome) for row in report.production] == [("asked", "ran"), ("allowed", "ran")]
    assert (report.calls.total, report.calls.ask, report.tools[0].total, report.refusals) == (2, 0, 2, [])

    await twice("denied", "denied", "deny")
    await twice("refused", "ls", "ask")
    await twice("done", "ls")

    report = await log.report(AuditQuery())
    assert [row.args["code"] for row in report.refusals] == ["refused", "denied"]
    assert "done" in [row.args["code"] for row in report.production]
    assert (await log.verify()).ok


@pytest.mark.parametrize("filters", [{}, {"tenant": "default"}, {"since": "2026-01-01"}, {"q": "ls"}, {"path": "/w"}])
async def test_every_count_has_a_call_once_by_its_final_verdict(log, filters):
    effects = Digest(paths=["/w/link"])
    for session, decisions in (("s1", ["ask", "allow"]), ("s2", ["allow", "allow", "deny"])):
        facts = {}
        for minute, decision in enumerate(decisions):
            verdict = call(session=session, decision=decision, rule=decision, facts=facts, effects=effects)
            facts = {"revises": (await write_at(log, f"2026-01-01T10:0{minute}", verdict))[0]}
    query = AuditQuery.parse(filters)

    async def counted(by):
        return {count.key: (count.total, count.allow, count.ask, count.deny) for count in await log.counts(query, by)}

    allowed, denied = (1, 1, 0, 0), (1, 0, 0, 1)
    assert await counted("tool") == {"code_execution": (2, 1, 0, 1)}
    assert await counted("rule") == {"allow": allowed, "deny": denied}
    assert await counted("session") == {"s1": allowed, "s2": denied}
    assert await counted("minute") == {"2026-01-01T10:01:00Z": allowed, "2026-01-01T10:02:00Z": denied}
    listed = await log.sessions(query.replace(q="", path=""))
    assert [(each.session, each.allow, each.ask, each.deny) for each in listed] == [("s2", 0, 0, 1), ("s1", 1, 0, 0)]


async def test_a_call_stops_waiting_for_its_result_and_still_verifies(store, log, monkeypatch):
    for module in ("stories", "rows"):
        monkeypatch.setattr(f"hookgate.audit.{module}.ERA_RECORDS", 2)
    await write_at(log, "2001-01-01", call("pruned"))
    for batch in ([call("late")], [call(str(n)) for n in range(2 * stories.ERAS)], [call("late", phase="post")]):
        await write(log, *batch, call("pruned", phase="post"))
        await log.checkpoint()

    assert await codes(log, outcome="ran") == ["pruned"]
    assert run_sql(store, "SELECT count(*) FROM audit_waiting")[0][0] <= 2 * stories.ERAS
    assert (await log.verify()).ok
    await log.prune(AuditSettings(retention_age=timedelta(days=1)))
    assert (await log.verify()).ok


async def test_the_report_lists_what_an_auditor_asks_for(log):
    await write_calls(log)
    gap = Gap("undelivered", "2001-01-01T00:00:00Z", "", "A laptop's records are missing.")
    await write(log, event(GAP_EVENT, tenant="web", args=msgspec.to_builtins(gap)))

    report = await log.report(AuditQuery())

    listed = [[row.args["code"] for row in rows] for rows in (report.production, report.exceptions, report.secrets)]
    assert listed == [["drop"], ["lifted"], ["leak"]]
    assert report.gaps == [gap]
    assert (await log.report(AuditQuery(tenant="default"))).gaps == []


async def test_a_result_from_codex_is_not_exported_as_a_success(log):
    await write(log, call(phase="post", host="codex"), call(phase="post", host="claude-code"))

    assert [line["status_id"] for line in json_lines(await exported(log, "ocsf", phase="post"))] == [0, 1]
    rows = DictReader((await exported(log, "csv", phase="post")).decode("utf-8-sig").splitlines())
    assert [(row["outcome"], row["succeeded"]) for row in rows] == [("ran", "unknown"), ("ran", "yes")]


async def test_a_call_from_codex_ran_and_its_result_is_unknown(log):
    await write(
        log, *(call(phase=phase, host="codex", decision=said) for phase, said in (("pre", "allow"), ("post", "")))
    )

    (row,) = (await log.query(AuditQuery(phase="pre", outcome="ran"))).records

    assert (row.succeeded, row.outcome_in_words) == (None, "ran, result unknown")


async def test_verify_checks_the_tallies_the_effects_and_the_stories(store):
    async with AuditLog.open(store) as log:
        await write_calls(log)
        await log.checkpoint()
        for edit, undo, problem in (
            ("audit_tallies SET total = total + 1", "audit_tallies SET total = total - 1", "The tallies"),
            ("audit_session_tallies SET deny = -deny", "audit_session_tallies SET deny = -deny", "sessions' tallies"),
            ("audit_stories SET approver = 'lead'", "audit_stories SET approver = ''", "approvers"),
            ("audit_terms SET term = upper(term)", "audit_terms SET term = lower(term)", "its effects"),
        ):
            run_sql(store, f"UPDATE {edit}")
            assert problem in (await log.verify()).problems[0]
            assert problem in (await log.failed_verification()).problems[0]
            run_sql(store, f"UPDATE {undo}")
            assert (await log.verify()).ok
            assert await log.failed_verification() is None


async def test_an_altered_record_leaves_the_others_listed(store, log):
    await write(log, call("a"), call("b", decision="deny"), call("c"))
    await log.checkpoint()
    garbage = "'{'" if store.database_url else "CAST(x'7bff' AS TEXT)"
    run_sql(store, f"UPDATE audit_lines SET line = {garbage} WHERE pos = 2")

    page = await log.query(AuditQuery())

    assert ([record.args["code"] for record in page.records], page.damaged) == (["c", "a"], [2])
    assert [gap.kind for gap in (await log.report(AuditQuery())).gaps] == ["damaged"]
    with pytest.raises(StoreError, match="lacks 1 records"):
        await exported(log, "csv")


async def test_an_id_finds_its_records_however_it_is_pasted(log):
    session, leaked = "ghp_" + secrets.token_hex(18), "tulip-" + secrets.token_hex(3)
    log.label = Redactor(log.fingerprint_key).text
    _, record_id = await write(log, call("a", session=log.label(session)), call("b", phase="post"))

    for filters in ({"session": session}, {"session": f" {session} "}, {"q": f"{session} "}):
        assert await codes(log, **filters) == ["a"]
        assert len(json_lines(await exported(log, **filters))) == 1
    assert await codes(log, session="s1 ") == await codes(log, q=record_id.upper(), phase="pre") == ["b"]
    assert [line["id"] for line in json_lines(await exported(log, q=record_id))] == [record_id]

    await exported(log, **dict.fromkeys(("session", "tool", "rule", "path", "q"), leaked))
    everything = (await exported(log)).decode()
    assert leaked not in everything and session not in everything


async def test_sessions_are_listed_by_tenant_latest_first(log):
    await write_at(
        log, "2026-01-01T10:00", call(tenant="web", agent="fixer"), call(tenant="web", decision="deny", agent="fixer")
    )
    await write_at(log, "2026-01-01T11:00", call(tenant="data", agent="loader"))

    listed = await log.sessions(AuditQuery())

    assert [
        (each.tenant, each.session, each.agent, each.last_seen[11:16], each.allow, each.deny) for each in listed
    ] == [
        ("data", "s1", "loader", "11:00", 1, 0),
        ("web", "s1", "fixer", "10:00", 1, 1),
    ]
    assert await log.sessions(AuditQuery(limit=1)) == listed[:1]
    assert await log.sessions(AuditQuery(tenant="web")) == listed[1:]


async def test_rules_can_be_ranked_by_their_denials_alone(log):
    await write(
        log, call(decision="ask", rule="asks"), call(decision="ask", rule="asks"), call(decision="deny", rule="denies")
    )

    assert [(count.key, count.deny) for count in await log.counts(AuditQuery(), "rule", "deny")] == [("denies", 1)]
