"""Quiet windows: taking some out of others, and putting them in words."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, time, timedelta
from itertools import groupby

from core.language import i18n
from core.language.i18n import tr
from core.profile import WEEK, QuietWindow

DAY_MINUTES = 24 * 60
WEEK_MINUTES = len(WEEK) * DAY_MINUTES


def minutes(windows: Iterable[QuietWindow]) -> set[int]:
    """Return the minutes of the week that the windows hold, whatever their dates."""
    return {minute % WEEK_MINUTES for window in windows for day in window.days for minute in _on(window, day)}


def without(window: QuietWindow, lifted: Sequence[QuietWindow]) -> list[QuietWindow]:
    """Return what is left of a window. To lift a whole day is to lift what starts on it."""
    whole_days = {day for other in lifted if other.is_whole_day for day in other.days}
    free = minutes(other for other in lifted if not other.is_whole_day)
    days_by_hours: dict[tuple[time | None, time | None], set[int]] = defaultdict(set)
    for day in set(window.days) - whole_days:
        held = _on(window, day)
        for is_free, run in groupby(held, lambda minute: minute % WEEK_MINUTES in free):
            if not is_free:
                kept = list(run)
                start = window.start if kept[0] == held.start else _clock(kept[0])
                end = window.end if kept[-1] == held[-1] else _clock(kept[-1] + 1)
                if start and not (end or window.start):
                    end = time()  # The rest of a whole day ends at midnight.
                days_by_hours[start, end].add(kept[0] // DAY_MINUTES % len(WEEK))
    return [
        window.model_copy(update={"start": start, "end": end, "days": tuple(sorted(days))})
        for (start, end), days in days_by_hours.items()
    ]


def outside(allowed: Sequence[QuietWindow], days: tuple[int, ...]) -> list[QuietWindow]:
    """Return the windows that leave only the allowed ones on these weekdays."""
    closed = [
        window.model_copy(update={"end": time()}) if window.start and not window.end else window
        for window in allowed
    ]
    rest = without(QuietWindow(days=days, since=allowed[0].since, until=allowed[0].until), closed)
    return [window.model_copy(update={"end": None}) if window.end == time() else window for window in rest]


def describe(windows: Iterable[QuietWindow], today: date) -> str:
    """Return the windows in words, without those that are over."""
    return "; ".join(_describe(window, today) for window in windows if (window.until or today) >= today)


def describe_days(days: Sequence[int]) -> str:
    names = i18n.weekdays()
    if tuple(days) == WEEK:
        return tr("every day")
    if len(days) > 2 and days[-1] - days[0] == len(days) - 1:
        return f"{names[days[0]]}–{names[days[-1]]}"
    return ", ".join(names[day] for day in days)


def describe_dates(first: date, last: date | None, today: date) -> str:
    if last is None:
        return tr("from {day} on", day=i18n.weekday_and_date(first, today))
    return " – ".join(i18n.weekday_and_date(day, today) for day in dict.fromkeys([first, last]))


def _describe(window: QuietWindow, today: date) -> str:
    if window.is_whole_day:
        hours = tr("all day")
    elif window.start is None:
        hours = tr("before {time:%H:%M}", time=window.end)
    elif window.end is None:
        hours = tr("after {time:%H:%M}", time=window.start)
    else:
        hours = str(window.hours)
    dates = describe_dates(window.since, window.until, today) if window.since else ""
    return " ".join(filter(None, [dates, describe_days(window.days) if window.days != WEEK else "", hours]))


def _on(window: QuietWindow, day: int) -> range:
    start = day * DAY_MINUTES + window.hours.start.hour * 60 + window.hours.start.minute
    return range(start, start + window.hours.length // timedelta(minutes=1))


def _clock(minute: int) -> time:
    return time(*divmod(minute % DAY_MINUTES, 60))
