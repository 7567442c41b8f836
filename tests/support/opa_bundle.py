"""A real OPA server that loads a bundle file."""

from contextlib import contextmanager

import httpx

from hookgate.programs import find_opa
from tests.support.services import LocalService, Service, opa_answers
from tests.support.waiting import free_port


@contextmanager
def opa_serving(bundle, *options):
    address = f"127.0.0.1:{free_port()}"
    command = [find_opa(), "run", "--server", "--skip-version-check", "--addr", address, "--bundle", bundle.name]
    runner = LocalService([*command, *options], bundle.parent)
    service = Service(runner, f"http://{address}", opa_answers, httpx.HTTPError)
    with service.running() as opa:
        yield opa
