"""A real `hookgate serve` process, and the CLI."""

import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import httpx
from click.testing import CliRunner
from prometheus_client.parser import text_string_to_metric_families

from hookgate.cli import main
from tests.support.waiting import free_port, wait_until

STORE_OPTIONS = ("--redis-url", "--database-url", "--key-file")
_one_cli_at_a_time = threading.RLock()


def run_cli(*args, input=None, env=None):
    with _one_cli_at_a_time:  # the runner swaps the process's stdout
        return CliRunner().invoke(main, [str(arg) for arg in args], input=input, env=env, catch_exceptions=False)


def gemini_event(code, session="env_1", language="bash"):
    return {
        "tool_call": {"name": "code_execution", "args": {"code": code, "language": language}},
        "environment_id": session,
    }


class Server:
    wrapper = ()

    def __init__(self, folder, args, env):
        self.args = [str(arg) for arg in args]
        self.env = {**os.environ, "HOOKGATE_DEADLINE": "10", **env}
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.data_dir = Path(folder) / "data"
        self.log_file = Path(folder) / "server.log"
        self.store_args = ["--data-dir", str(self.data_dir)]
        for index, arg in enumerate(self.args):
            if arg in STORE_OPTIONS:
                self.store_args += self.args[index : index + 2]
        self._clients = {}

    def start(self, verify=False):
        self.log_file.parent.mkdir(parents=True, exist_ok=True)
        command = [sys.executable, "-m", "hookgate", "serve", "--data-dir", self.data_dir, "--port", str(self.port)]
        with self.log_file.open("ab") as log:
            self.process = subprocess.Popen([*self.wrapper, *command, *self.args], stdout=log, stderr=log, env=self.env)

        def is_ready():
            assert self.process.poll() is None, self.log()
            return probe.get(f"{self.url}/readyz").is_success

        with httpx.Client(verify=verify) as probe:
            wait_until(is_ready, timeout=120, ignoring=httpx.TransportError)

    def stop(self):
        for client in self._clients.values():
            client.close()
        self._clients.clear()
        self.process.terminate()
        try:
            self.process.wait(60)
        finally:
            self.process.kill()

    def log(self):
        return self.log_file.read_text()

    def token(self, role, *args):
        name = () if "--name" in args else ("--name", f"test-{role}")
        result = run_cli("token", "create", "--role", role, *name, *self.store_args, *args)
        assert result.exit_code == 0, result.output
        return result.stdout.strip()

    def client(self, role, *token_args):
        """One client, and one token, for each role and set of arguments."""
        key = (role, *token_args)
        with _one_cli_at_a_time:
            if key not in self._clients:
                headers = {"authorization": f"Bearer {self.token(role, *token_args)}"}
                self._clients[key] = httpx.Client(base_url=self.url, headers=headers, timeout=60, verify=False)
        return self._clients[key]

    def hook(self, code, session="env_1", phase="pre", language="bash", client=None):
        event = gemini_event(code, session, language)
        reply = (client or self.client("hook")).post(f"/v1/hooks/gemini/{phase}", json=event)
        assert reply.status_code == 200
        return reply.json()

    def records(self, **filters):
        return self.client("auditor", "--all-tenants").get("/v1/audit", params=filters).json()["records"]

    def metric(self, name, **labels):
        """The sum of that metric's samples that have these labels."""
        families = text_string_to_metric_families(self.client("hook").get("/metrics").text)
        samples = [sample for family in families for sample in family.samples if sample.name == name]
        assert samples, f"{name} is not listed"
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


@contextmanager
def running_server(folder, *args, env=None):
    server = Server(folder, args, env or {})
    try:
        server.start()
        yield server
    finally:
        server.stop()
