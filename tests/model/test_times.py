from datetime import UTC, datetime

import pytest

from hookgate.model.errors import HookgateError
from hookgate.model.times import parse_duration, parse_expiry, parse_period


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("90s", 90),
        ("1h30m", 5400),
        (" 30 Days ", 30 * 86400),
        ("1.5 hours", 5400),
        ("2w", 14 * 86400),
        ("5 min", 300),
        ("12 months", 365 * 86400),
    ],
)
def test_reads_a_duration_as_people_type_it(text, seconds):
    assert parse_duration(text).total_seconds() == seconds


@pytest.mark.parametrize("text", ["", "30", "5ms", "-1h", "soon", "1h and more", "999999999y"])
def test_refuses_a_duration_that_it_would_have_to_guess(text):
    with pytest.raises(HookgateError, match="not a length of time"):
        parse_duration(text)


@pytest.mark.parametrize(
    "text", ["31 Mar 2031", "March 31, 2031", "2031-03-31", "2031/3/31", "31/03/2031", "March 2031"]
)
def test_an_expiry_lasts_through_its_day(text):
    assert parse_expiry(text).isoformat() == "2031-03-31T23:59:59.999999+00:00"


@pytest.mark.parametrize("text", ["tomorrow", "3 months", "Jan 1", "friday"])
def test_an_expiry_in_a_file_cannot_move_with_the_clock(text):
    with pytest.raises(HookgateError, match="depends on when it is read"):
        parse_expiry(text)


@pytest.mark.parametrize("future", [False, True])
@pytest.mark.parametrize(
    ("text", "year"), [("15 jan 26", 2026), ("31 mar 31", 2031), ("1 jan 99", 1999), ("1 jan 1950", 1950)]
)
def test_a_year_of_two_digits_is_the_nearest_one(text, year, future):
    assert parse_period(text, datetime(2027, 6, 1, tzinfo=UTC), future=future).start.year == year
