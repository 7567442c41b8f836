import asyncio
from unittest.mock import AsyncMock, Mock

from hookgate.audit import appender as appending
from hookgate.model.record import Record


def record():
    return Record(phase="pre", tenant="default", tool="Bash")


async def test_a_record_that_is_expected_shares_the_next_write(monkeypatch):
    monkeypatch.setattr(appending, "GATHER_SECONDS", 60)
    appender = appending.Appender(writer := AsyncMock(), Mock())

    with appender.expecting():
        first = appender.append(record())
        await asyncio.sleep(0.01)
        assert not first.done()
    await asyncio.gather(first, appender.append(record()))

    assert [len(write.args[0]) for write in writer.write.await_args_list] == [2]


async def test_a_record_that_never_comes_holds_up_no_other():
    appender = appending.Appender(AsyncMock(), Mock())

    with appender.expecting():
        await appender.append(record())

    assert appender.written == 1
