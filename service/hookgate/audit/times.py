"""Times as records hold them."""

from datetime import UTC, datetime, timedelta
from functools import lru_cache

MICROS = 1_000_000
MINUTE_MICROS = 60 * MICROS
ID_TIME_DIGITS = 13
END_OF_TIME = 1 << 4 * ID_TIME_DIGITS
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def time_of_id(record_id: str) -> int:
    """An id starts with its record's time: microseconds since the epoch, in hexadecimal."""
    return int(record_id[:ID_TIME_DIGITS], 16)


def to_micros(moment: datetime) -> int:
    """Held to the times that an id can have."""
    micros = (moment.replace(tzinfo=moment.tzinfo or UTC) - EPOCH) // timedelta(microseconds=1)
    return min(max(micros, 0), END_OF_TIME)


def format_time(micros: int) -> str:
    seconds, fraction = divmod(micros, MICROS)
    return f"{format_second(seconds)}.{fraction:06d}Z"


@lru_cache(maxsize=1)
def format_second(seconds: int) -> str:
    return (EPOCH + timedelta(seconds=seconds)).isoformat().removesuffix("+00:00")
