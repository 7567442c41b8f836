"""Times, and lengths of time, as people type them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from hookgate.model.errors import HookgateError

_SECONDS_IN = {"seconds": 1, "secs": 1, "minutes": 60, "mins": 60, "hours": 3600, "hrs": 3600, "days": 86400}
_SECONDS_IN |= {"weeks": 7 * 86400, "years": 365 * 86400, "months": 365 * 86400 // 12}
_PART = re.compile(r"(\d{1,9}(?:\.\d+)?)\s*([a-z]+)\s*")
_LONGEST = 1000 * _SECONDS_IN["years"]
_RELATIVE = re.compile(r"(in |-)?(\d+(\.\d+)?|an?|[a-z]+(?= \w+s\b)) ?(sec|min|hour|day|week|mo|year|yr).*|.* ago")
_CLOCK = re.compile(r"\b(\d\d?):(\d\d)")
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)[./-](\d\d?)(?![\d:])")


class Period(NamedTuple):
    """A day, week, month, quarter or year, or a moment, which ends where it starts."""

    start: datetime
    end: datetime


def parse_duration(text: str) -> timedelta:
    """Read `90s`, `1h30m` or `30 days`."""
    spelled = text.strip().lower()
    parts = [
        (float(amount), next((size for name, size in _SECONDS_IN.items() if name.startswith(unit)), 0))
        for amount, unit in _PART.findall(spelled)
    ]
    seconds = sum(amount * size for amount, size in parts)
    if not parts or _PART.sub("", spelled) or not all(size for _, size in parts) or seconds > _LONGEST:
        raise HookgateError(f"{text!r} is not a length of time. Give a number and a unit, such as 90s, 2h or 30 days.")
    return timedelta(seconds=seconds)


def parse_period(text: str, now: datetime | None = None, *, future: bool = False) -> Period:
    """In UTC unless `text` names a zone. What could lie either way, such as `friday` or `2h`, is past or `future`."""
    now = now or datetime.now(UTC)
    words = " ".join(text.lower().replace(",", " ").split())
    words = re.sub(r"^(last|past) (?=\d)", "", re.sub(r"^past (?=\D)", "past 1 ", words))  # "last 7 days"
    try:
        period = _machine_written(words, now, future) or _spoken(words, now, future)
    except (ValueError, OverflowError):
        period = None
    if period is None and _is_ambiguous(words):
        raise HookgateError(
            f"{text!r} is ambiguous: either number could be the month. Write 2027-01-31 or 31 Jan 2027."
        )
    if period is None:
        raise HookgateError(
            f"{text!r} is not a time. Write 2027-01-31, 31 Jan 9:30, 2h, 3 days ago, yesterday or friday."
        )
    return period


def parse_lifetime(text: str, now: datetime | None = None) -> timedelta | None:
    """How long until an expiry, given as a length of time or as the last day or moment. None for `never`."""
    if text.strip().lower() in ("never", "forever"):
        return None
    now = now or datetime.now(UTC)
    lifetime = parse_period(text, now, future=True).end - now
    if lifetime <= timedelta():
        raise HookgateError(f"{text!r} is not in the future.")
    return lifetime


def parse_expiry(text: str) -> datetime:
    """The last moment of a time that is written in a file, and so must mean the same whenever it is read."""
    now = datetime.now(UTC)
    period = parse_period(text, now)
    if period != parse_period(text, now - timedelta(days=1000)):
        raise HookgateError(f"{text!r} depends on when it is read. Give its year too, as in 31 Mar 2031.")
    return period.end - timedelta(microseconds=period.end > period.start)


def _machine_written(words: str, now: datetime, future: bool) -> Period | None:
    """What programs send is read with no library to load."""
    if re.fullmatch(r"\d{10}(\.\d+)?|\d{13}", words):
        return _period(
            datetime.fromtimestamp(float(words) / (1000 if words.isdigit() and len(words) == 13 else 1), UTC)
        )
    # A "+" that was not escaped in a URL arrives as a space.
    iso = re.sub(r"(:\d\d(?:\.\d+)?) \+?(\d\d:?\d\d)$", r"\1+\2", words.upper().removesuffix(" UTC"))
    with suppress(ValueError):
        return _period(datetime.fromisoformat(iso), "day" if len(iso) <= len("2027-01-31") else "time")
    with suppress(HookgateError):
        if "mo" not in words:  # months differ in length
            length = parse_duration(span := words.removeprefix("-").removesuffix(" ago"))
            return _period(now + length if future and span == words else now - length)
    return None


def _spoken(words: str, now: datetime, future: bool) -> Period | None:
    from dateparser.date import DateDataParser

    # dateparser makes something of these too: it takes 5 for May, and passes over a time of 25:00.
    clock, year_first = _CLOCK.search(words), re.match(r"\d{4}[./-](\d+)", words)
    if re.fullmatch(r"\d{0,3}", words) or (year_first and int(year_first[1]) > 12) or _is_ambiguous(words):
        return None
    if clock and (int(clock[1]) > 23 or int(clock[2]) > 59):
        return None
    if not future:
        words = re.sub(rf"^({now:%A|%a})(?=( at)?( [\d:]+ ?([ap]m)?)?$)".lower(), "today", words)
    settings = {
        "RELATIVE_BASE": now.astimezone(UTC).replace(tzinfo=None),
        "PREFER_DATES_FROM": "future" if future else "past",
        "TIMEZONE": "UTC",
        "RETURN_AS_TIMEZONE_AWARE": True,
        "RETURN_TIME_AS_PERIOD": True,
    }
    found = DateDataParser(languages=["en"], settings=settings).get_date_data(words)
    is_moment = clock or words == "now" or _RELATIVE.fullmatch(words) or re.search(r"\d ?[ap]m|noon|midnight", words)
    unit = "time" if is_moment else "quarter" if re.search(r"q[1-4]\b", words) else found.period
    if not (moment := found.date_obj):
        return None
    if abs(years := moment.year - now.year) > 50 and not (_RELATIVE.fullmatch(words) or re.search(r"\b\d{4}\b", words)):
        # To put a year of two digits on the side that it was told to prefer, dateparser moves it by a century.
        moment = moment.replace(year=moment.year - 100 * round(years / 100))
    return _period(moment, unit)


def _is_ambiguous(words: str) -> bool:
    both = None if _RELATIVE.fullmatch(words) else _DAY_AND_MONTH.search(words)
    return bool(both and int(both[1]) != int(both[2]) and max(map(int, both.groups())) <= 12)


def _period(moment: datetime, unit: str = "time") -> Period:
    moment = moment.replace(tzinfo=moment.tzinfo or UTC)
    day = moment.replace(hour=0, minute=0, second=0, microsecond=0)
    match unit:
        case "day":
            return Period(day, day + timedelta(days=1))
        case "week":
            return Period(monday := day - timedelta(days=day.weekday()), monday + timedelta(weeks=1))
        case "month":
            return Period(first := day.replace(day=1), (first + timedelta(days=31)).replace(day=1))
        case "quarter":
            first = day.replace(month=day.month - (day.month - 1) % 3, day=1)
            return Period(first, (first + timedelta(days=92)).replace(day=1))
        case "year":
            return Period(day.replace(month=1, day=1), day.replace(year=day.year + 1, month=1, day=1))
    return Period(moment, moment)
