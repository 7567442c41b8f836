"""Read hook events' bodies within bounds of size, time and memory."""

import asyncio
import contextlib
from time import monotonic

from litestar.types import Receive, ReceiveMessage

from hookgate.model.errors import BadEvent, DeadlineExceeded, Overloaded, Refusal
from hookgate.model.limits import MAX_BODY_BYTES, check_body_size

MAX_BUFFERED_BYTES = 4 * MAX_BODY_BYTES
# Below this, a body is never turned away for the large ones' sake.
SMALL_BYTES = 64 * 2**10
PAUSE_SECONDS = 2
UPLOAD_SECONDS = 6
# In a request's scope, once all of it has come. Reading it then needs no time limit.
ARRIVED = "hookgate.arrived"


class Bodies:
    """A body that is refused is still read to its end, or its sender might never see the reply."""

    def __init__(self) -> None:
        self.uploading = 0
        self._buffered = 0

    async def read(self, receive: Receive, has_arrived: bool = False, limit: int = MAX_BODY_BYTES) -> bytes:
        """The caller must `release` what it gets."""
        chunks: list[bytes] = []
        size, kept, more = 0, 0, True
        give_up = monotonic() + UPLOAD_SECONDS
        self.uploading += 1
        try:
            while more:
                message = await (receive() if has_arrived else _in_time(receive, give_up))
                if message["type"] != "http.request":
                    raise BadEvent("The body was cut off.")
                chunk, more, is_whole = message["body"], message["more_body"], size == kept
                size += len(chunk)
                if is_whole and size <= limit and (size <= SMALL_BYTES or self._buffered < MAX_BUFFERED_BYTES):
                    chunks.append(chunk)
                    kept = size
                    self._buffered += len(chunk)
        except TimeoutError:
            check_body_size(size)
            raise DeadlineExceeded("The body was cut off, or came too slowly.") from None
        finally:
            self.uploading -= 1
            self._buffered -= kept
        check_body_size(size)
        if kept < size:
            raise Overloaded("The server is overloaded with large calls. Retry this call in a moment.")
        self._buffered += size
        return b"".join(chunks)

    async def discard(self, receive: Receive) -> None:
        with contextlib.suppress(Refusal):
            await self.read(receive, limit=0)

    def release(self, body: bytes) -> None:
        self._buffered -= len(body)


async def _in_time(receive: Receive, give_up: float) -> ReceiveMessage:
    async with asyncio.timeout(min(PAUSE_SECONDS, give_up - monotonic())):
        return await receive()
