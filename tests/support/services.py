"""Real Redis, PostgreSQL and OPA servers: containers where Docker runs, local processes elsewhere."""

import functools
import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode

import httpx
import psutil
import psycopg
import pytest
import redis
import trustme

from hookgate.programs import OPA_VERSION, find_opa, pinned_program
from tests.support.waiting import free_port, wait_until

REDIS_VERSION = "8.8.0"
POSTGRES_VERSION = "18.6"
DURABLE = ("--appendonly", "yes", "--appendfsync", "always", "--maxmemory-policy", "noeviction")


@functools.cache
def docker_runs():
    return bool(shutil.which("docker")) and subprocess.run(["docker", "info"], capture_output=True).returncode == 0


def redis_program():
    return pinned_program("redis-server", "redis-server", REDIS_VERSION)


class LocalService:
    def __init__(self, command, folder, user=None):
        self._command, self._folder, self._user = [str(word) for word in command], folder, user

    def launch(self):
        with (Path(self._folder) / "service.log").open("ab") as log:
            self.process = subprocess.Popen(self._command, cwd=self._folder, user=self._user, stdout=log, stderr=log)

    def _send(self, number):
        if self.process.poll() is not None:
            return []
        parent = psutil.Process(self.process.pid)
        # Held still first, so that it starts no child that we would miss.
        parent.suspend()
        family = [*parent.children(recursive=True), parent]
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)
        return family

    def kill(self):
        family = self._send(signal.SIGKILL)
        self.process.wait()
        psutil.wait_procs(family, timeout=10)

    def freeze(self):
        self._send(signal.SIGSTOP)

    def thaw(self):
        self._send(signal.SIGCONT)

    remove = kill


class ContainerService:
    def __init__(self, image, command, port, env=None):
        from testcontainers.core.container import DockerContainer

        self._container = DockerContainer(image, command=[str(word) for word in command], env=env or {})
        # A fixed port, so that the URL outlives a restart.
        self._container.with_bind_ports(port, ("127.0.0.1", port))
        self._handle = None

    def launch(self):
        if self._handle:
            self._handle.start()
        else:
            self._handle = self._container.start().get_wrapped_container()

    def kill(self):
        self._handle.kill()
        self._handle.wait()

    def freeze(self):
        self._handle.pause()

    def thaw(self):
        self._handle.unpause()

    def remove(self):
        self._container.stop()


class Service:
    """A server that can be killed, started again on the same data and URL, frozen and thawed."""

    def __init__(self, runner, url, probe, not_ready):
        self.url = url
        self.kill, self.freeze, self.thaw = runner.kill, runner.freeze, runner.thaw
        self._runner, self._probe, self._not_ready = runner, probe, not_ready

    def start(self):
        self._runner.launch()
        wait_until(lambda: self._probe(self.url), ignoring=self._not_ready)

    @contextmanager
    def running(self):
        try:
            self.start()
            yield self
        finally:
            self._runner.remove()


def redis_answers(url):
    with redis.Redis.from_url(url, retry=None) as client:
        return client.ping()


def opa_answers(url):
    return httpx.get(f"{url}/health", verify=False).is_success


def _postgres_answers(url):
    with psycopg.connect(url, connect_timeout=5):
        return True


class RedisTls:
    """A private authority, and a certificate of its that servers and clients both show."""

    def __init__(self, folder):
        self.authority = trustme.CA()
        self.ca, self.certificate = folder / "ca.pem", folder / "certificate.pem"
        self.authority.cert_pem.write_to_path(self.ca)
        self.authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(self.certificate)
        self.query = urlencode({"ssl_ca_certs": self.ca, "ssl_certfile": self.certificate})


def redis_endpoint(port, tls):
    """A server's arguments for listening on the port, and its URL."""
    if not tls:
        return ["--port", port], f"redis://127.0.0.1:{port}"
    files = ["--tls-ca-cert-file", tls.ca, "--tls-cert-file", tls.certificate, "--tls-key-file", tls.certificate]
    listening = ["--port", 0, "--tls-port", port, "--tls-replication", "yes", "--tls-cluster", "yes", *files]
    return listening, f"rediss://127.0.0.1:{port}?{tls.query}"


@contextmanager
def redis_server(*settings, local=False, tls=None, parent=None):
    """`local` is for a server that other Redis servers must reach. Its files go in a folder under `parent`."""
    port = free_port()
    listening, url = redis_endpoint(port, tls)
    arguments = [*listening, "--save", "", "--protected-mode", "no", *DURABLE, *settings]
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        if docker_runs() and not (local or tls):
            runner = ContainerService(f"redis:{REDIS_VERSION}", ["redis-server", *arguments], port)
        else:
            runner = LocalService([redis_program(), "--bind", "127.0.0.1", *arguments], folder)
        with Service(runner, url, redis_answers, redis.RedisError).running() as service:
            service.port = port
            yield service


@contextmanager
def postgres_server():
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        if docker_runs():
            trust = {"POSTGRES_HOST_AUTH_METHOD": "trust"}
            runner = ContainerService(f"postgres:{POSTGRES_VERSION}", ["-p", port], port, trust)
        else:
            runner = _local_postgres(folder, port)
        url = f"postgresql://postgres@127.0.0.1:{port}/postgres"
        with Service(runner, url, _postgres_answers, psycopg.OperationalError).running() as service:
            yield service


def _local_postgres(folder, port):
    # PostgreSQL refuses to run as root, and no other user can enter root's cache.
    user = "nobody" if os.geteuid() == 0 else None
    cache = Path("/var/cache/hookgate-tests") if user else None
    programs = pinned_program("postgres", "postgresql", POSTGRES_VERSION, cache).parent
    if user:
        shutil.chown(folder, user)
    initdb = [
        programs / "initdb",
        "-D",
        "data",
        "-U",
        "postgres",
        "-A",
        "trust",
        "-E",
        "UTF8",
        "--locale=C",
        "--no-sync",
    ]
    subprocess.run(initdb, cwd=folder, user=user, check=True, capture_output=True)
    return LocalService([programs / "postgres", "-D", "data", "-p", port, "-h", "127.0.0.1", "-k", ""], folder, user)


@contextmanager
def opa_server():
    """An OPA with no policy: load one through its API."""
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        arguments = ["run", "--server", "--skip-version-check", "--addr"]
        if docker_runs():
            runner = ContainerService(f"openpolicyagent/opa:{OPA_VERSION}", [*arguments, f":{port}"], port)
        else:
            runner = LocalService([find_opa(), *arguments, f"127.0.0.1:{port}"], folder)
        url = f"http://127.0.0.1:{port}"
        with Service(runner, url, opa_answers, httpx.HTTPError).running() as opa:
            yield opa


@pytest.fixture(scope="session")
def shared_redis():
    with redis_server() as service:
        yield service


@pytest.fixture(scope="session")
def shared_postgres():
    with postgres_server() as service:
        yield service


@pytest.fixture
def redis_url(shared_redis):
    with redis.Redis.from_url(shared_redis.url) as client:
        client.flushall()
    return shared_redis.url


@pytest.fixture
def database_url(shared_postgres):
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(shared_postgres.url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return shared_postgres.url.removesuffix("postgres") + name
