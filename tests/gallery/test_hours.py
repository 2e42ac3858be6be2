import time
from datetime import datetime

import pytest

from ttaudio.gallery.hours import closed_notice, is_open, opens_in_words
from ttaudio.settings.clock_times import minutes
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


def test_once_a_day_has_hours_the_others_are_closed():
    def open_days(**days):
        return [day for day in range(4, 11) if is_open(Hours(**days), datetime(2027, 1, day, 12).timestamp())]

    assert open_days(tuesday=["10:00-18:00"], friday="10am-6pm") == [5, 8]
    assert open_days(monday=[]) == [5, 6, 7, 8, 9, 10]


@pytest.mark.parametrize(
    ("spans", "opens", "closes"),
    [
        (
            ["10.00-18.00", "10am-6pm", "10:00 \u2013 18:00", "10 A.M. to 6pm", "10-18", "10h-18h00", "10-6pm"],
            10,
            18,
        ),
        (["9am-5am", "9:00-5:00am"], 9, 29),
        (["noon-midnight", "12pm\u202f\u2014\u202f12am", "12:00-00:00"], 12, 24),
        (["19:00-1:00", "19:00-01:00"], 19, 25),
        (["10:00-02:00"], 10, 26),
        (["22:00-6:00"], 22, 30),
        (["9:00-11:30"], 9, 11.5),
    ],
)
def test_hours_are_read_as_people_write_them(spans, opens, closes):
    assert set(map(minutes, spans)) == {(60 * opens, 60 * closes)}


@pytest.mark.parametrize("span", ["9:00-5:00", "09:00-05:00", "12:00-6:00", "10am-6", "1:00-5:00", "7-11pm", "10-10"])
def test_hours_that_could_be_morning_or_evening_are_refused(span):
    with pytest.raises(ValueError, match=r"ambiguous: write \d+:00am or \d+:00pm"):
        minutes(span)


def test_visitors_are_told_when_it_opens():
    def told(day, hour, hours=HOURS):
        return opens_in_words(hours, datetime(2027, 1, day, hour).timestamp())

    assert [told(5, 8), told(4, 8), told(3, 19)] == ["today at 10:00", "tomorrow at 10:00", "on Tuesday at 10:00"]
    assert told(5, 19, Hours(tuesday="10-18")) == "on Tuesday 12 January at 10:00"
    assert told(5, 19, Hours(daily=[])) is None
