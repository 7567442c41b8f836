import asyncio
import csv
import io

import jsonschema
import psutil
import pytest
from ocsf_json_schema import OcsfJsonSchemaEmbedded, get_ocsf_schema

from hookgate.audit import AuditQuery
from hookgate.audit.jobs import MAX_JOBS
from hookgate.audit.ocsf import OCSF_VERSION
from hookgate.model.errors import Conflict, StoreError
from tests.support.audit import OPERATOR, call, event, eventually, exported, find, json_lines, write


async def test_a_filtered_export_holds_its_matches_alone_and_is_on_record(log):
    written = await write(log, *(call("needle" if number % 2 else "hay") for number in range(2500)))

    lines = json_lines(await exported(log, q="needle"))

    assert [line["id"] for line in lines] == written[1::2]
    (record,) = await find(log, phase="event")
    assert (record.tool, record.token, record.args["format"]) == ("audit.export", "local", "jsonl")
    assert "needle" not in str(record.args)


async def test_no_csv_cell_is_a_formula_or_hides_text(log):
    hostile = ["=1+1", "+1", "-1", "@SUM(A1)", "  =1", "\t=1", "\r=1", "\uff1d1", 'a",=1\n=2', "a\u202eb", "é"]
    hostile.append("a\u3164b")
    await write(log, *(call(session=text) for text in hostile))

    rows = list(csv.DictReader(io.StringIO((await exported(log, "csv", phase="pre")).decode("utf-8-sig"))))

    assert [row["session"] for row in rows] == [
        *("'=1+1", "'+1", "'-1", "'@SUM(A1)", "'  =1", "\\t=1", "\\r=1", "'\uff1d1", 'a",=1\\n=2', "a\\u202eb", "é"),
        "a\\u3164b",
    ]
    assert (rows[0]["args"], rows[0]["decision"], rows[0]["truncated"]) == ('{"code":"ls"}', "allow", "false")


async def test_ocsf_events_fit_the_published_schema(log):
    verdicts = [call(decision=name, initiator="ops", run="r1", rule="r") for name in ("allow", "ask", "deny")]
    await write(log, *verdicts, call(phase="post"), call(phase="post", error="exit 1"), event("server.start"))
    schemas = OcsfJsonSchemaEmbedded(get_ocsf_schema(version=OCSF_VERSION))

    events = json_lines(await exported(log, "ocsf"))

    for each in events:
        schema = schemas.get_class_schema("api_activity", each["metadata"].get("profiles", []))
        jsonschema.Draft202012Validator(schema).validate(each)
    assert [each["disposition"] for each in events[:3]] == ["Allowed", "Delayed", "Blocked"]
    assert [each["status_id"] for each in events[3:5]] == [1, 2]
    assert events[0]["metadata"]["uid"] == verdicts[0].id


async def test_exports_are_limited_and_an_abandoned_one_ends_its_process(log):
    await write(log, *(call("x" * 500) for _ in range(3000)))
    before = set(psutil.Process().children())
    exports = [log.export(AuditQuery(), "jsonl", OPERATOR) for _ in range(MAX_JOBS)]
    for export in exports:
        await anext(export)
    started = set(psutil.Process().children()) - before

    with pytest.raises(Conflict, match="Try again"):
        await exported(log)
    for export in exports:
        await export.aclose()

    assert len(started) == MAX_JOBS
    await eventually(lambda: not any(process.is_running() for process in started))
    assert (await log.verify()).ok


async def test_an_export_whose_process_dies_fails(log):
    await write(log, *(call("x" * 500) for _ in range(3000)))
    before = set(psutil.Process().children())
    export = log.export(AuditQuery(), "jsonl", OPERATOR)
    await anext(export)

    (process,) = set(psutil.Process().children()) - before
    process.kill()

    with pytest.raises(StoreError, match="ended early"):
        _ = [chunk async for chunk in export]


async def test_a_tenants_verification_takes_no_place_of_the_other_auditors(log, monkeypatch):
    monkeypatch.setattr("hookgate.audit.jobs.MAX_JOBS", 1)
    await write(log, call())

    theirs, whole = await asyncio.gather(log.verify(tenant="default"), log.verify())

    assert (theirs.ok, theirs.records, whole.records) == (True, 0, 1)
