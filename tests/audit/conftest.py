import pytest

from hookgate.audit import AuditLog
from hookgate.storage import StoreSettings


@pytest.fixture
def store(tmp_path):
    return StoreSettings(data_dir=tmp_path / "data")


@pytest.fixture
async def log(store):
    async with AuditLog.open(store) as opened:
        yield opened


@pytest.fixture(autouse=True)
def quick_upkeep(monkeypatch):
    for name in ("SPACE_SECONDS", "TAIL_SECONDS", "FORWARD_SECONDS"):
        monkeypatch.setattr(f"hookgate.audit.log.{name}", 0.05)
    monkeypatch.setattr("hookgate.audit.upkeep.MAX_RETRY_SECONDS", 0.05)
