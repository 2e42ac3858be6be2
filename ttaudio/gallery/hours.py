"""Opening hours, in local time."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta

from ttaudio.settings.venue import Hours, minutes

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def is_open(hours: Hours, now: float) -> bool:
    """`now` is a Unix time. Comparing instants, an hour that the clocks repeat never opens twice."""
    today = datetime.fromtimestamp(now).date()
    spans = (span for day in (today - timedelta(days=1), today) for span in _spans(hours, day))
    return any(opens.timestamp() <= now < closes.timestamp() for opens, closes in spans)


def closed_notice(hours: Hours, now: float) -> str:
    """Says the time too, since a wrong clock or time zone is the usual reason to be closed unexpectedly."""
    present = datetime.fromtimestamp(now)
    days = (present.date() + timedelta(days=ahead) for ahead in range(7 * (len(hours.closed) + 1) + 1))
    opening = next((opens for day in days for opens, _ in sorted(_spans(hours, day)) if opens.timestamp() > now), None)
    until = f"until {opening:%A %Y-%m-%d %H:%M}" if opening else "on every day"
    return f"It is {present:%A %H:%M}, and the venue's [hours] keep it closed {until}."


def _spans(hours: Hours, day: date) -> Iterator[tuple[datetime, datetime]]:
    if day not in hours.closed:
        own, midnight = getattr(hours, WEEKDAYS[day.weekday()]), datetime.combine(day, time())
        for opens, closes in map(minutes, hours.daily if own is None else own):
            yield midnight + timedelta(minutes=opens), midnight + timedelta(minutes=closes)
