"""The real Caddy, with the configuration that Compose and the chart both use."""

import json
import socket
import ssl
from urllib.request import Request, urlopen

import httpx
import pytest

from tests.support.chart import Release, new_certificate, start_pod
from tests.support.containers import Containers, bearer, trusting
from tests.support.hooks import ALL_HOSTS, outcome, scripted_server, shell_event
from tests.support.policies import write_files
from tests.support.waiting import free_port, wait_until


def start_ingress(containers, upstream_port, **env):
    values = {"ingress": {"enabled": True, "host": "localhost", "tlsSecret": "tls", "timeoutSeconds": 2}}
    release = Release.render(values)
    certificate, authority = new_certificate()
    release.add("Secret", "tls", certificate)
    pod = release.pod("hookgate-ingress")
    pod["containers"][0]["env"] += [{"name": name, "value": value} for name, value in env.items()]
    containers.addresses["hookgate:8700"] = f"127.0.0.1:{upstream_port}"
    start_pod(containers, release, pod)
    url = f"https://localhost:{containers.ports[8443]}"
    tls = trusting(authority)
    client = containers.enter_context(httpx.Client(base_url=url, verify=tls, timeout=60))
    client.tls = tls
    return client


@pytest.fixture(scope="module")
def upstream():
    """Answers with the status that the event names, or not at all."""

    def answer(request):
        status = request.body.get("status", 200)
        return status and (status, {"x-hookgate-record": "r1", "location": "/"}, b'{"from":"upstream"}')

    with scripted_server(answer) as server:
        yield server


@pytest.fixture(scope="module")
def proxy(upstream, tmp_path_factory):
    with Containers(tmp_path_factory.mktemp("proxy")) as containers:
        yield start_ingress(containers, upstream.server_port)


def denial(host, reply):
    assert reply.status_code == 200
    assert reply.headers["content-type"] == "application/json"
    assert reply.headers["x-hookgate-failure"] == "proxy"
    assert "x-hookgate-record" not in reply.headers
    decision, reason = outcome(host, reply.json())
    assert decision == "deny"
    return reason


@pytest.mark.parametrize(
    "path",
    [
        "/v1/hooks/codex/pre",
        "/v1/check",
        "/v1/check/answer",
        "/v1/check/denial",
        "/v1/check/tools",
        "/v1/mcp/notes",
        "//V1/hooks/typo",
    ],
)
def test_passes_the_servers_reply_on(proxy, path):
    reply = proxy.post(proxy.base_url.copy_with(path=path), json={})

    assert (reply.json(), reply.headers["x-hookgate-record"]) == ({"from": "upstream"}, "r1")


@pytest.mark.parametrize("route", ["welcome", "check-in", "policy", "approval", "records"])
def test_a_device_hears_the_servers_own_status(proxy, route):
    """A 401 tells it that it is revoked, and a 200 in its place would only make it go offline."""
    for status in (200, 401):
        reply = proxy.post(f"/v1/device/{route}", json={"status": status})
        assert (reply.status_code, reply.json()) == (status, {"from": "upstream"})


def test_another_host_header_gets_no_empty_reply(proxy):
    assert proxy.post("/v1/hooks/gemini/pre", json={}, headers={"host": "other"}).json() == {"from": "upstream"}


@pytest.mark.parametrize(
    "path",
    ["/", "/metrics", "/v1/audit", "/v1/tokens", "/v1/devices", "/v1/devices/roster"]
    + [f"/v1/{route}/%2e%2e/tokens" for route in ("hooks", "mcp", "device")],
)
def test_exposes_nothing_else(proxy, path):
    assert proxy.post(path, json={}).status_code == 404


@pytest.mark.parametrize("host", ALL_HOSTS)
@pytest.mark.parametrize("status", [307, 400, 404, 413, 500, 502, 503, 504])
def test_an_upstream_error_is_a_denial(proxy, host, status):
    assert "hookgate.proxy" in denial(host, proxy.post(f"/v1/hooks/{host}/pre", json={"status": status}))


def test_a_huge_body_is_denied_to_a_client_that_sends_it_all_before_reading(containers):
    release = Release.render({})
    start_pod(containers, release, release.pod())
    proxy = start_ingress(containers, containers.ports[8700])

    for host in ALL_HOSTS:
        url = proxy.base_url.join(f"/v1/hooks/{host}/pre")
        with urlopen(Request(str(url), b" " * 48 * 2**20, bearer(release.token("hook"))), context=proxy.tls) as reply:
            assert outcome(host, json.load(reply))[0] == "deny"


def test_http2_is_not_offered(proxy):
    tls = ssl.create_default_context()
    tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    tls.set_alpn_protocols(["h2", "http/1.1"])

    with tls.wrap_socket(socket.create_connection(("127.0.0.1", proxy.base_url.port))) as connection:
        assert connection.selected_alpn_protocol() == "http/1.1"


def test_a_server_that_does_not_answer_is_a_denial(proxy):
    assert "504" in denial("gemini", proxy.post("/v1/hooks/gemini/pre", json={"status": None}))


@pytest.mark.parametrize("host", ALL_HOSTS)
def test_a_post_event_is_never_refused(proxy, host):
    reply = proxy.post(f"/v1/hooks/{host}/post", json={"status": 503})

    assert (reply.status_code, reply.json(), reply.headers["x-hookgate-failure"]) == (200, {}, "proxy")


def test_the_native_route_and_a_mistyped_one_deny_too(proxy):
    native = proxy.post("/v1/check", json={"status": 503}).json()

    assert (native["decision"], native["rule"], native["id"]) == ("deny", "hookgate.proxy", "")
    assert denial("gemini", proxy.post("/v1/hooks/gemni/post", json={"status": 503}))


def test_no_server_and_then_a_frozen_one_are_denials(containers):
    port = free_port()
    proxy = start_ingress(containers, port)

    assert "502" in denial("codex", proxy.post("/v1/hooks/codex/pre", json=shell_event("codex", "ls")))
    assert proxy.get("/v1/whoami").status_code == proxy.post("/v1/device/check-in").status_code == 502
    with socket.create_server(("127.0.0.1", port)):  # accepts, and never reads
        assert denial("gemini", proxy.post("/v1/hooks/gemini/pre", content=b" " * 12 * 2**20))


def test_a_renewed_certificate_is_served(containers):
    url = start_ingress(containers, free_port(), PROXY_WATCH_SECONDS="0.2").base_url.join("/proxy-health")
    certificate, authority = new_certificate()

    write_files(containers.folder / "tls", certificate)

    wait_until(lambda: httpx.get(url, verify=trusting(authority)).is_success, ignoring=httpx.TransportError)
