"""Opening hours as people write them: `10:00-18:00`, `10.00-18.00` or `10am-6pm`."""

import re
from typing import NamedTuple

HOUR, NOON, DAY = 60, 720, 1440  # minutes
DAWN = 7 * HOUR  # no gallery opens before it, so a bare `1:00` may well be in the afternoon
SMALL_HOURS = 4 * HOUR  # a night may end at `02:00`, but a day that ends at `05:00` is probably a slip
TIME = re.compile(r"(\d\d?)(?:[:.]([0-5]\d)|h([0-5]\d)?)? ?(?:([ap])\.?m\.?)?", re.ASCII)
DASH = re.compile(r" ?(?:[-\u2010-\u2015\u2212]|\bto\b) ?")
WORDS = {"noon": "12pm", "midnight": "12am"}
UNREADABLE = "it should be two times of day, such as 10:00-18:00 or 10am-6pm"


class _Time(NamedTuple):
    minutes: int
    sure: bool  # by its am or pm, or by an hour that only the 24-hour clock has
    padded: bool  # with a zero, as on the 24-hour clock
    twelve_hour: bool

    def spelled(self, half: str) -> str:
        return f"{self.minutes // HOUR % 12 or 12}:{self.minutes % HOUR:02}{half}"


def minutes(span: str) -> tuple[int, int]:
    """When it opens and closes, from midnight. A closing that is not after the opening is the next day's."""
    ends = DASH.split(" ".join(span.lower().split()))
    if len(ends) != 2:
        raise ValueError(UNREADABLE)
    opens, closes = map(_time, ends)
    if opens.minutes == DAY:
        raise ValueError(UNREADABLE)
    if doubtful := _doubtful(opens, closes):
        choices = f"{doubtful.spelled('am')} or {doubtful.spelled('pm')}"
        raise ValueError(f"it is ambiguous: write {choices}, whichever is meant, or use the 24-hour clock")
    return opens.minutes, closes.minutes if closes.minutes > opens.minutes else closes.minutes + DAY


def _time(text: str) -> _Time:
    if not (found := TIME.fullmatch(WORDS.get(text, text))):
        raise ValueError(UNREADABLE)
    hour, half = int(found[1]), found[4]
    if half and not 1 <= hour <= 12:
        raise ValueError(UNREADABLE)
    total = (hour % 12 * HOUR + NOON * (half == "p") if half else hour * HOUR) + int(found[2] or found[3] or 0)
    if total > DAY:
        raise ValueError(UNREADABLE)
    return _Time(total, bool(half) or not 1 <= hour < 12, found[1][0] == "0", bool(half))


def _doubtful(opens: _Time, closes: _Time) -> _Time | None:
    """The time that would make as much sense twelve hours later."""
    if not (opens.sure or opens.padded):
        if closes.twelve_hour and opens.minutes + NOON < closes.minutes:  # 7-11pm
            return opens
        if opens.minutes < min(DAWN, closes.minutes) and not closes.sure:  # 1:00-5:00
            return opens
    late_night = closes.padded and closes.minutes <= SMALL_HOURS
    if not (closes.sure or late_night) and closes.minutes <= opens.minutes < closes.minutes + NOON:  # 9:00-5:00
        return closes
    return None
