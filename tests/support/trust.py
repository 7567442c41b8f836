"""Every HTTP client loads all the authorities that it trusts, which takes most of a short test's time."""

import certifi
import pytest


@pytest.fixture(scope="session")
def one_certificate(tmp_path_factory):
    path = tmp_path_factory.mktemp("trust") / "one.pem"
    path.write_text("".join(certifi.contents().partition("-----END CERTIFICATE-----")[:2]))
    return str(path)


@pytest.fixture
def one_authority(monkeypatch, one_certificate):
    """For tests that make many clients, and download nothing."""
    monkeypatch.setenv("SSL_CERT_FILE", one_certificate)
