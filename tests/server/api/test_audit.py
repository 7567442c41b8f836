from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from hookgate.audit import AuditQuery
from hookgate.audit.jobs import MAX_JOBS
from tests.support.audit import json_lines
from tests.support.server import running_server
from tests.support.waiting import wait_until

ROUTES = ["", "/timeline?session=s", "/counts", "/tail", "/report", "/export", "/checkpoint", "/keys", "/records/x"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("server")) as running:
        running.hook("ls", "s")
        running.hook("ls", "s", phase="post")
        running.hook("rm -rf /", "s")
        running.hook("echo theirs", "s", client=running.client("hook", "--tenant", "other", "--name", "theirs"))
        yield running


@pytest.fixture
def auditor(server):
    return server.client("auditor", "--tenant", "default", "--name", "ours")


@pytest.fixture
def overseer(server):
    return server.client("auditor", "--all-tenants")


def test_records_page_back_with_the_promised_fields(auditor):
    first = auditor.get("/v1/audit", params={"session": "s", "limit": 2, "since": "1h"}).json()
    rest = auditor.get("/v1/audit", params={"session": "s", "cursor": first["next_cursor"]}).json()

    records = first["records"] + rest["records"]
    assert [(record["phase"], record["decision"]) for record in records] == [
        ("pre", "deny"),
        ("post", ""),
        ("pre", "allow"),
    ]
    assert {"id", "time", "session", "tool", "args", "rule", "reason", "policy"} <= records[0].keys()
    assert rest["next_cursor"] is None
    assert auditor.get(f"/v1/audit/records/{records[0]['id']}").json() == records[0]


@pytest.mark.parametrize("route", ROUTES)
def test_each_route_needs_an_auditor(server, route):
    assert httpx.get(f"{server.url}/v1/audit{route}").status_code == 401
    assert server.client("hook").get(f"/v1/audit{route}").status_code == 403


@pytest.mark.parametrize(
    "route",
    ["?phase=all", "/timeline?session=s", "/counts?by=token", "/tail?cursor=0", "/export", "/export?format=csv"],
)
def test_a_token_sees_only_its_tenant(auditor, overseer, route):
    assert "theirs" in overseer.get(f"/v1/audit{route}").text
    assert "theirs" not in auditor.get(f"/v1/audit{route}").raise_for_status().text


def test_a_tenant_learns_nothing_of_the_others_by_asking(server, auditor, overseer):
    (theirs,) = server.records(tenant="other")

    assert auditor.get(f"/v1/audit/records/{theirs['id']}").status_code == 404
    assert auditor.get("/v1/audit/report", params={"tenant": "other"}).status_code == 404
    assert auditor.get("/v1/audit/report", params={"session": "s"}).json()["calls"]["total"] == 2
    assert auditor.get("/v1/audit/checkpoint").status_code == 403
    assert server.client("hook").post("/v1/audit/verify").status_code == 403
    ours, whole = (client.post("/v1/audit/verify").json() for client in (auditor, overseer))
    assert (ours["ok"], ours["records"]) == (True, 0)
    assert whole["ok"] and whole["records"] > 4


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ("?limit=1001", "limit"),
        ("?limit=x", "limit"),
        ("?since=whenever", "not a time"),
        ("?cursor=-1", "cursor"),
        ("?decision=blocked", "decision"),
        ("?sesion=s", "sesion"),
        ("?tool=a&tool=b", "twice"),
        ("/counts?by=args", "by"),
        ("/export?format=xml", "format"),
        ("/timeline", "session"),
    ],
)
def test_a_bad_request_names_its_cause(auditor, request_, cause):
    reply = auditor.get(f"/v1/audit{request_}")

    assert reply.status_code == 400
    assert cause in reply.json()["detail"]


def test_an_empty_parameter_is_as_if_left_out(auditor):
    reply = auditor.get("/v1/audit?limit&cursor&since&until&session=s&tool=&decision=&rule&q")

    assert len(reply.json()["records"]) == 3


def test_a_tail_waits_for_the_next_record(server, auditor):
    cursor = auditor.get("/v1/audit/tail").json()["next_cursor"]

    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(auditor.get, "/v1/audit/tail", params={"cursor": cursor})
        server.hook("echo next", "tailed")

    assert [record["session"] for record in waiting.result().json()["records"]] == ["tailed"]


def test_an_export_is_a_download_with_every_phase(overseer):
    reply = overseer.get("/v1/audit/export")

    assert "attachment" in reply.headers["content-disposition"]
    assert {"server.start", "token.create", "audit.export"} <= {line["tool"] for line in json_lines(reply.content)}


def test_abandoned_downloads_do_not_use_up_the_exports(server, overseer):
    for _ in range(300):
        server.hook(f"echo {'x' * 3000}", "large")

    for _ in range(MAX_JOBS + 2):
        with overseer.stream("GET", "/v1/audit/export"):
            pass

    wait_until(lambda: overseer.get("/v1/audit/export").is_success)


def test_openapi_lists_every_filter(server):
    operation = httpx.get(f"{server.url}/schema/openapi.json").json()["paths"]["/v1/audit"]["get"]

    assert {parameter["name"] for parameter in operation["parameters"]} == set(AuditQuery.__struct_fields__)
