import time
from datetime import datetime

import pytest

from ttaudio.gallery.hours import closed_notice, is_open
from ttaudio.settings.venue import Hours

HOURS = Hours(daily=["10:00-18:00"], monday=[], saturday=["20:00-02:30"], closed=["2027-12-24"])


@pytest.fixture(autouse=True)
def in_berlin(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("moment", "expected"),
    [
        ("2027-01-05 09:59+01:00", False),
        ("2027-01-05 10:00+01:00", True),
        ("2027-07-06 10:00+02:00", True),
        ("2027-07-06 18:00+02:00", False),
        ("2027-01-04 12:00+01:00", False),  # a Monday
        ("2027-12-24 12:00+01:00", False),
        ("2027-01-10 02:00+01:00", True),  # still Saturday night
        ("2027-10-31 02:15+02:00", True),
        ("2027-10-31 02:15+01:00", False),  # the same time again, after closing
        ("2027-03-28 01:59+01:00", True),
        ("2027-03-28 03:31+02:00", False),  # 02:30 never came
    ],
)
def test_hours_follow_the_local_clock(moment, expected):
    assert is_open(HOURS, datetime.fromisoformat(moment).timestamp()) == expected


def test_without_hours_it_never_closes():
    start = datetime(2027, 10, 30).timestamp()
    assert all(is_open(Hours(), start + 600 * step) for step in range(500))


@pytest.mark.parametrize(
    ("hours", "until"),
    [
        (HOURS, "until Tuesday 2027-01-05 10:00."),
        (Hours(daily=["21:00-22:00", "20:00-20:30"]), "until Sunday 2027-01-03 20:00."),
        (Hours(daily=[], sunday=["10:00-11:00"], closed=["2027-01-10"]), "until Sunday 2027-01-17 10:00."),
        (Hours(daily=[]), "on every day."),
    ],
)
def test_while_closed_it_says_the_time_and_when_it_opens(hours, until):
    notice = closed_notice(hours, datetime(2027, 1, 3, 19).timestamp())
    assert notice.startswith("It is Sunday 19:00")
    assert notice.endswith(until)
