"""The notation for times in the lives and the cases. All are on the user's own clock."""

import re
from datetime import datetime, time, timedelta

from benchmarks.requests.times import NOW

DAY = timedelta(days=1)
HORIZON = datetime.combine(NOW.date(), time()) + 63 * DAY  # Repeats are compared up to here.
WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]


def moment(day, clock="00:00"):
    """Read "03-05" and "14:00"."""
    return datetime.fromisoformat(f"{NOW.year}-{day}T{clock}")


def weekdays(text):
    """Read "Mon-Fri" or "Mon/Wed"."""
    numbers = [WEEKDAYS.index(name) for name in re.split("[-/]", text)]
    return list(range(numbers[0], numbers[1] + 1)) if "-" in text else numbers


def within(at, span):
    """Say whether a moment is in a span such as "03-05", "03-05 14:00..16:00" or "..03-06"."""
    first, _, last = span.partition("..")
    day, _, clock = (first or f"{NOW:%m-%d}").partition(" ")
    if at is None:
        return False
    if clock:
        return moment(day, clock) <= at <= moment(day, last or clock)
    return moment(day) <= at < moment(last or day) + DAY


def rings(terms, exceptions=""):
    """Return the moments of terms such as "Mon-Fri 07:45 from 03-03 until 03-20, 03-07 09:00"."""
    found = set()
    for term in terms.split(", "):
        days, clock, *rest = term.split()
        if days[0].isdigit():
            found.add(moment(days, clock))
            continue
        bounds = dict(zip(rest[::2], rest[1::2], strict=True))
        at = moment(bounds.get("from", f"{NOW:%m-%d}"), clock)
        while at < (moment(bounds["until"]) + DAY if "until" in bounds else HORIZON):
            if at > NOW and at.weekday() in weekdays(days):
                found.add(at)
            at += DAY
    return {at for at in found if not any(within(at, span) for span in exceptions.split(", ") if span)}
