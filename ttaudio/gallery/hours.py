"""Opening hours, in local time."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta

from ttaudio.settings.clock_times import minutes
from ttaudio.settings.venue import Hours

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
ALL_DAY = ("00:00-24:00",)


def is_open(hours: Hours, now: float) -> bool:
    """`now` is a Unix time. Comparing instants, an hour that the clocks repeat never opens twice."""
    today = datetime.fromtimestamp(now).date()
    spans = (span for day in (today - timedelta(days=1), today) for span in _spans(hours, day))
    return any(opens.timestamp() <= now < closes.timestamp() for opens, closes in spans)


def next_opening(hours: Hours, now: float) -> datetime | None:
    today = datetime.fromtimestamp(now).date()
    days = (today + timedelta(days=ahead) for ahead in range(7 * (len(hours.closed) + 1) + 1))
    return next((opens for day in days for opens, _ in sorted(_spans(hours, day)) if opens.timestamp() > now), None)


def opens_in_words(hours: Hours, now: float) -> str | None:
    """For visitors: "tomorrow at 10:00". None if it never opens."""
    if (opening := next_opening(hours, now)) is None:
        return None
    ahead = (opening.date() - datetime.fromtimestamp(now).date()).days
    far = f"on {opening:%A}" if ahead < 7 else f"on {opening:%A} {opening.day} {opening:%B}"
    return f"{('today', 'tomorrow', far)[min(ahead, 2)]} at {opening:%H:%M}"


def closed_notice(hours: Hours, now: float) -> str:
    """Says the time too, since a wrong clock or time zone is the usual reason to be closed unexpectedly."""
    opening = next_opening(hours, now)
    until = f"until {opening:%A %Y-%m-%d %H:%M}" if opening else "on every day"
    return f"It is {datetime.fromtimestamp(now):%A %H:%M}, and the venue's [hours] keep it closed {until}."


def _spans(hours: Hours, day: date) -> Iterator[tuple[datetime, datetime]]:
    if day not in hours.closed:
        midnight = datetime.combine(day, time())
        for opens, closes in map(minutes, _hours_of(hours, WEEKDAYS[day.weekday()])):
            yield midnight + timedelta(minutes=opens), midnight + timedelta(minutes=closes)


def _hours_of(hours: Hours, weekday: str) -> tuple[str, ...]:
    for spans in getattr(hours, weekday), hours.daily:
        if spans is not None:
            return spans
    return () if any(getattr(hours, other) for other in WEEKDAYS) else ALL_DAY
