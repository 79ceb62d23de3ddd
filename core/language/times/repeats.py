"""When a reminder comes again. dateutil's rrule does the calendar's arithmetic."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from itertools import count, takewhile
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from dateutil import rrule
from dateutil.relativedelta import relativedelta
from pydantic import BaseModel, ConfigDict, NaiveDatetime

from core.profile import DAY

Unit = Literal["day", "week", "month", "year"]

WEEKDAYS, WEEKENDS, EVERY_DAY = (0, 1, 2, 3, 4), (5, 6), (0, 1, 2, 3, 4, 5, 6)
LAST_DAY = 31  # As a `monthday`.

_FREQUENCIES: dict[Unit, Literal[0, 1, 2, 3]] = {
    "day": rrule.DAILY,
    "week": rrule.WEEKLY,
    "month": rrule.MONTHLY,
    "year": rrule.YEARLY,
}


class Period(NamedTuple):
    """A length of time that may be in months."""

    months: int = 0
    span: timedelta = timedelta()
    in_hours: bool = False  # Whole days that were said in hours, as in "48 hours", are real time.

    @property
    def in_days(self) -> bool:
        return not (self.span % DAY or self.in_hours)

    def before(self, local: datetime) -> datetime:
        """In UTC. Days and months are counted on the calendar, and hours in real time."""
        days = 0 if self.in_hours else self.span.days
        day = local - relativedelta(months=self.months, days=days)
        return day.astimezone(UTC) - (self.span - days * DAY)

    def after(self, local: datetime) -> datetime:
        return local + relativedelta(months=self.months) + self.span


class Ending(NamedTuple):
    """How a repeat ends. One field is set."""

    day: date | None = None
    times: int | None = None
    period: Period | None = None
    done: bool = False


class Occurrence(NamedTuple):
    due: datetime  # In UTC.
    event: datetime  # What it is about. Later than `due` if the reminder comes ahead of its event.


class Repeat(BaseModel):
    """It goes by the calendar and the clock, so 09:00 stays 09:00. Only `in_real_time` is otherwise."""

    model_config = ConfigDict(frozen=True)

    minutes: int | None = None
    unit: Unit | None = None  # Without one, it is weekly on `weekdays` or monthly on `monthday`.
    interval: int = 1
    weekdays: tuple[int, ...] = ()  # From Monday as 0.
    nth: int | None = None  # Which of the month's `weekdays`: from 1, or -1 for the last.
    monthday: int | None = None  # A shorter month takes its last day.
    month: int | None = None
    clock: time = time()
    till: time | None = None  # With `minutes`: on each of its days it comes from `clock` up to this time.
    zone: str | None = None  # Without one, it follows the user from zone to zone.
    lead: Period | None = None
    start: date | None = None  # Intervals count from this day.
    until: NaiveDatetime | None = None  # No event is later, on the rule's own clock.
    times: int | None = None  # How often the user asked for it. `until` is worked out from this.
    until_done: bool = False

    @property
    def frequency(self) -> Unit:
        return self.unit or ("month" if self.monthday or self.nth else "week")

    @property
    def in_real_time(self) -> bool:
        """Whether it comes every so many minutes round the clock."""
        return bool(self.minutes) and self.till is None

    @property
    def floats(self) -> bool:
        """Whether it keeps to the user's clock when they travel."""
        return not (self.in_real_time or self.zone)

    def at(self, event: datetime) -> Occurrence:
        """Return the occurrence for a time on the rule's own clock."""
        return Occurrence(self.lead.before(event) if self.lead else event.astimezone(UTC), event)

    def after(self, now: datetime, last: datetime) -> Occurrence | None:
        return next(self.occurrences(now, last), None)

    def occurrences(self, now: datetime, last: datetime) -> Iterator[Occurrence]:
        """Those that are due after `now`, which is in the user's zone. `minutes` count from `last`."""
        local = now.astimezone(ZoneInfo(self.zone)) if self.zone else now
        events = self._by_minutes(local, last) if self.in_real_time else self._by_calendar(local)
        until = self.until or datetime.max  # noqa: DTZ901
        for event in takewhile(lambda one: one.replace(tzinfo=None) <= until, events):
            occurrence = self.at(event)
            if occurrence.due > now:
                now = occurrence.due  # When the clocks go forward, 02:00 and 03:00 are one moment.
                yield occurrence

    def _by_minutes(self, local: datetime, last: datetime) -> Iterator[datetime]:
        step, last = timedelta(minutes=self.minutes or 0), last.astimezone(UTC)
        first = max((local.astimezone(UTC) - last) // step, 0)
        return ((last + step * number).astimezone(local.tzinfo) for number in count(first))

    def _by_calendar(self, local: datetime) -> Iterator[datetime]:
        first = local.date() - DAY if self.till else local.date()  # Yesterday's hours may pass midnight.
        if self.lead:  # With a margin, since months differ in length.
            first = max(first, self.lead.after(local).date() - 4 * DAY)
        start = self.start or first
        if self.interval == 1:  # Then the days before the first need not be gone through.
            start = max(start, first)
        days = _days(self.frequency, self.interval, self.weekdays, self.nth, self.monthday, self.month, start)
        begins = (
            datetime.combine(day.date(), self.clock, local.tzinfo) for day in days if day.date() >= first
        )
        offsets = self._offsets()
        return (begin + offset for begin in begins for offset in offsets)

    def _offsets(self) -> list[timedelta]:
        """Return how long after `clock` each of a day's times is."""
        if not (self.minutes and self.till):
            return [timedelta()]
        length = (minute_of_day(self.till) - minute_of_day(self.clock)) % (24 * 60)
        return [timedelta(minutes=minutes) for minutes in range(0, length + 1, self.minutes)]


def minute_of_day(clock: time) -> int:
    return 60 * clock.hour + clock.minute


@lru_cache(1000)
def _days(
    unit: Unit,
    interval: int,
    weekdays: tuple[int, ...],
    nth: int | None,
    monthday: int | None,
    month: int | None,
    start: date,
) -> rrule.rrule:
    """Many reminders share their days, and a rule remembers the days that it has worked out."""
    # Of the days from the 28th to the one asked for, the last that the month has.
    monthdays = list(range(min(monthday, 28), monthday + 1)) if monthday else None
    return rrule.rrule(
        _FREQUENCIES[unit],
        dtstart=start,
        interval=interval,
        wkst=rrule.MO,
        byweekday=weekdays or None,
        bymonthday=monthdays,
        bymonth=month,
        bysetpos=-1 if monthday else nth,
        cache=True,
    )
