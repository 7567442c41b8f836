"""The Compose file, as Compose resolves it, and its services started with what it gives them."""

import functools
import json
import os
import re
import stat
import subprocess
from urllib.parse import urlsplit

import httpx
import psycopg
import pytest
import redis

from hookgate.device import enrolment
from hookgate.programs import pinned_program
from tests.support.containers import ROOT, Containers, bearer, image_environment, run, tokens_in, trusting, verdict
from tests.support.policies import rego, rego_rule, write_files
from tests.support.server import run_cli
from tests.support.services import LocalService, Service
from tests.support.waiting import free_port, wait_until

DASHBOARD = json.loads((ROOT / "deploy/grafana/dashboards/hookgate.json").read_text())


def compose_services(*args, **env):
    compose = pinned_program("docker-compose", "docker-compose", "5.5.1")
    resolved = run(compose, *args, "config", "--format=json", cwd=ROOT, env={"PATH": os.defpath, **env})
    return json.loads(resolved)["services"]


@pytest.fixture(scope="module")
def env_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("compose") / ".env"
    run(ROOT / "deploy/new-env", path)
    return path


class Stack(Containers):
    def __init__(self, folder, services, postgres):
        super().__init__(folder)
        self.services = services
        for name, port in (("redis", 6379), ("opa", 8181), ("hookgate", 8700), ("hookgate", 8701)):
            self.addresses[f"{name}:{port}"] = f"127.0.0.1:{self.ports[port]}"
        self.addresses["postgres:5432"] = f"127.0.0.1:{urlsplit(postgres.url).port}"
        self._postgres = postgres

    def up(self, name, *more, **more_env):
        service = self.services[name]
        mounts = {mount["target"]: self.folder / mount["source"] for mount in service["volumes"]}
        for folder in mounts.values():
            folder.mkdir(exist_ok=True)
        ours = "build" in service
        entrypoint = service.get("entrypoint") or (["hookgate"] if ours else [])
        env = (image_environment() if ours else {}) | service.get("environment", {}) | more_env
        self.start(name, [*entrypoint, *service["command"], *more], env, mounts)

    def up_hookgate(self):
        wanted = self.services["postgres"]["environment"]
        with psycopg.connect(self._postgres.url, autocommit=True) as admin:
            admin.execute(f"DROP DATABASE IF EXISTS {wanted['POSTGRES_DB']} WITH (FORCE)")
            admin.execute(f"DROP USER IF EXISTS {wanted['POSTGRES_USER']}")
            admin.execute(f"CREATE USER {wanted['POSTGRES_USER']}")
            admin.execute(f"CREATE DATABASE {wanted['POSTGRES_DB']} OWNER {wanted['POSTGRES_USER']}")
        self.up("redis", "--bind", "127.0.0.1", "--port", "6379")
        url = self.localise(self.services["hookgate"]["environment"]["HOOKGATE_REDIS_URL"])
        with redis.Redis.from_url(url, retry=None) as client:
            wait_until(client.ping, ignoring=redis.ConnectionError)
        self.up("hookgate", HOOKGATE_DEADLINE="10")
        self.wait_for_probe("hookgate", 8700, "/readyz")
        self.tokens = tokens_in((self.folder / "hookgate/first-tokens.env").read_text())


def test_no_password_has_a_default(env_file):
    passwords = dict(line.split("=") for line in env_file.read_text().split())

    assert len(set(passwords.values())) == 3
    for name in passwords:
        with pytest.raises(AssertionError, match=f"{name}.*run deploy/new-env"):
            compose_services("--env-file", env_file, **{name: ""})


def test_the_passwords_are_private_and_never_replaced(env_file):
    before = env_file.read_text()

    assert subprocess.run([ROOT / "deploy/new-env", env_file], capture_output=True).returncode == 1
    assert (env_file.read_text(), stat.S_IMODE(env_file.stat().st_mode)) == (before, 0o600)


def test_only_the_proxy_faces_the_network(env_file):
    services = compose_services("--env-file", env_file, "--profile=*")

    public = {name for name, one in services.items() for port in one.get("ports", []) if "host_ip" not in port}
    assert public == {"proxy"}
    assert {port.get("host_ip") for one in services.values() for port in one.get("ports", [])} == {None, "127.0.0.1"}
    for service in services.values():
        assert service["read_only"]
        assert all((ROOT / mount["source"]).is_dir() for mount in service["volumes"] if mount["type"] == "bind")


def test_the_opa_and_tls_profiles_give_verdicts(env_file, shared_postgres, tmp_path, monkeypatch):
    policy = write_files(tmp_path / "team", {"a.rego": rego(rego_rule("fortune", condition="opa.runtime().version"))})
    files = ["--env-file", env_file, "--env-file", "deploy/opa.env"]
    services = compose_services(*files, COMPOSE_PROFILES="opa,tls", POLICY_DIR=str(policy))

    with Stack(tmp_path / "stack", services, shared_postgres) as stack:
        stack.up("bundle")
        stack.wait_for_exit("bundle")
        stack.up("opa")
        stack.up("proxy", PROXY_PORT="8443", XDG_DATA_HOME="/data")
        stack.wait_for_probe("opa", 8181, "/health")
        stack.up_hookgate()
        authority = wait_until(
            (stack.folder / "proxy/caddy/pki/authorities/local/root.crt").read_bytes, ignoring=OSError
        )

        def through_proxy():
            url = f"https://localhost:{stack.ports[8443]}"
            return verdict(url, stack.tokens["hook"], "fortune", verify=trusting(authority))

        assert wait_until(through_proxy, ignoring=httpx.ConnectError) == ("deny", "no-fortune")
        assert stack.start("health", services["opa"]["healthcheck"]["test"][1:], {}, {}).wait() == 0

        # The console is on another port, so a link to this one would be dead.
        monkeypatch.setattr(enrolment, "LOGIN_SECONDS", 0)
        login = run_cli("login", stack.url(8700), "--no-browser", env={"HOME": str(tmp_path)})
        assert (login.stdout, "--console-url" in login.stderr) == ("", True)


def test_prometheus_has_data_for_every_panel_and_alert(env_file, shared_postgres, tmp_path):
    services = compose_services("--env-file", env_file)
    assert set(services) == {"hookgate", "redis", "postgres", "prometheus", "grafana"}
    alerts = (ROOT / "deploy/prometheus/alerts.yml").read_text()
    panels = [target["expr"] for panel in DASHBOARD["panels"] for target in panel["targets"]]
    queries = [query.replace("$job", "hookgate").replace("$__rate_interval", "1m") for query in panels]
    queries += set(re.findall(r"\w+\{job=[^}]*\}", alerts))

    with Stack(tmp_path / "stack", services, shared_postgres) as stack:
        stack.up_hookgate()
        config = stack.localise((ROOT / "deploy/prometheus/prometheus.yml").read_text()).replace("15s", "1s")
        folder = write_files(tmp_path / "prometheus", {"prometheus.yml": config, "alerts.yml": alerts})
        address = f"127.0.0.1:{free_port()}"
        command = [
            "prometheus",
            "--config.file=prometheus.yml",
            "--storage.tsdb.path=.",
            f"--web.listen-address={address}",
        ]
        api = stack.enter_context(httpx.Client(base_url=f"http://{address}", timeout=60))
        service = Service(LocalService(command, folder), "/-/ready", lambda at: api.get(at).is_success, httpx.HTTPError)
        stack.enter_context(service.running())

        def has_data(query):
            for command in ("ls", "rm -rf /"):
                verdict(stack.url(8700), stack.tokens["hook"], command, verify=False)
            series = api.get("/api/v1/query", params={"query": query}).raise_for_status().json()["data"]["result"]
            return series and all(one["value"][1] != "NaN" for one in series)

        for query in queries:
            wait_until(functools.partial(has_data, query))
        (group,) = api.get("/api/v1/rules").json()["data"]["groups"]
        assert {rule["health"] for rule in group["rules"]} <= {"ok", "unknown"}
        assert len(group["rules"]) == alerts.count("- alert:")
        assert httpx.get(f"{stack.url(8701)}/v1/audit", headers=bearer(stack.tokens["auditor"])).json()["records"]
