"""Opening hours, in local time."""

from datetime import datetime, time, timedelta

from ttaudio.settings.venue import Hours, minutes

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def is_open(hours: Hours, now: float) -> bool:
    """`now` is a Unix time. Comparing instants, an hour that the clocks repeat never opens twice."""
    today = datetime.fromtimestamp(now).date()
    for day in {today, today - timedelta(days=1)} - set(hours.closed):
        spans = getattr(hours, WEEKDAYS[day.weekday()])
        for span in hours.daily if spans is None else spans:
            opens, closes = (datetime.combine(day, time()) + timedelta(minutes=edge) for edge in minutes(span))
            if opens.timestamp() <= now < closes.timestamp():
                return True
    return False
