"""What the user has said about a time, and the moments that it can mean."""

from datetime import UTC, date, datetime, time, timedelta
from itertools import islice
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from core.language.times.clocks import Clock
from core.language.times.dates import SMALL_HOURS
from core.language.times.grammar import PARTS
from core.language.times.repeats import Ending, Occurrence, Period, Repeat
from core.language.times.said import Days
from core.profile import DAY

EVENING = 18  # From this hour on, a time in the morning is tomorrow's.
LONG_PAST = timedelta(hours=3)  # A plain time that is so long past is tomorrow's. A later one may be a slip.
HOURLY = Repeat(minutes=60)  # For "until it's done", with no word on how often.


class Option(NamedTuple):
    """One thing that the words can mean."""

    first: Occurrence
    repeat: Repeat | None = None


class When(NamedTuple):
    """It is stored as a JSON list, so a new field goes at the end."""

    span: timedelta | None = None
    days: Days | None = None
    repeat: Repeat | None = None
    clock: Clock | None = None
    part: str | None = None  # Of the day.
    zone: str | None = None
    lead: Period | None = None  # How long before the time the reminder comes.
    ending: Ending | None = None
    in_hours: bool | None = None  # `span` is real time although it is whole days. See `Period`.

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value is not None}

    @property
    def complete(self) -> bool:
        if self.clock:
            return bool(self.days or self.repeat or self.span)
        return bool((self.span and self.span < DAY) or (self.repeat and self.repeat.minutes))

    @property
    def has_time_of_day(self) -> bool:
        return bool(self.clock or self.part or self.span)

    def at(self, clock: time) -> "When":
        return self._replace(clock=Clock(clock.hour, clock.minute, exact=True))

    def moments(self, now: datetime) -> list[datetime]:
        return [option.first.due for option in self.options(now)]

    def options(self, now: datetime) -> list[Option]:
        """Soonest first. They may be past. There are none if the time of day is missing."""
        local = now.astimezone(ZoneInfo(self.zone)) if self.zone else now
        repeat = self.repeat or (HOURLY if self.ending and self.ending.done else None)
        if repeat is None:
            events = [] if self.ending else self._events(local)
            return [Option(self._occurrence(event)) for event in events]
        found = (self._by_minutes if repeat.in_real_time else self._by_calendar)(repeat, local)
        ended = [self._with_ending(option, local) for option in found]
        distinct = {option.first.due: option for option in ended if option}
        return [distinct[due] for due in sorted(distinct)]

    def _occurrence(self, event: datetime) -> Occurrence:
        return Occurrence(self.lead.before(event) if self.lead else event.astimezone(UTC), event)

    def _events(self, now: datetime) -> list[datetime]:
        """The times that are meant, without any repeat or lead, on the clock of `now`."""
        if self.span and (self.span % DAY or self.in_hours):
            alone = not (self.days or self.clock or self.part)
            return [(now.astimezone(UTC) + self.span).astimezone(now.tzinfo)] if alone else []
        if self.span and self.days:
            return []
        days = (now.date() + self.span,) if self.span else self.days or (now.date(),)
        if self.part == "night" and self.clock and self.clock.hour % 12 < 5 and days[0] > now.date():
            days += (days[-1] + DAY,)  # One o'clock on Friday night may be a Saturday.
        found = sorted(self._on(day, one, now) for day in days for one in self._times(now))
        if not (self.days or self.span) and found and found[-1] <= now:
            before = time(12 if now.hour >= EVENING else SMALL_HOURS)
            if (self.part or (self.clock and self.clock.exact)) and now - found[-1] > LONG_PAST:
                before = time.max
            if morning := [self._on(now.date() + DAY, one, now) for one in self._times(now) if one < before]:
                return morning
        # A meaning that is past is dropped, unless it is so recent that the user may have meant it.
        if len(days) > 1 or now.hour >= 12 or (self.clock and self.clock.hour < 8):
            return [moment for moment in found if moment > now] or found
        return found

    def _by_minutes(self, repeat: Repeat, now: datetime) -> list[Option]:
        """It begins at the time that is given, or else after one interval."""
        if self.lead:
            return []
        after_one = When(timedelta(minutes=repeat.minutes or 0), in_hours=True)
        begins = self if self.has_time_of_day or self.days else after_one
        return [Option(self._occurrence(event), repeat) for event in begins._events(now)]

    def _by_calendar(self, repeat: Repeat, now: datetime) -> list[Option]:
        if self.span and self.span % DAY:
            return []
        starts = (now.date() + self.span,) if self.span else self.days
        if starts and len(starts) > 1 and starts[0] == now.date():  # "Starting Monday", said on a Monday.
            starts = starts[:1]
        options = []
        for clock in self._times(now):
            fields = {"clock": clock, "zone": self.zone or repeat.zone, "lead": self.lead or repeat.lead}
            for start in starts or [repeat.start]:
                rule = _pinned(repeat.model_copy(update=fields), start, now)
                if first := rule.after(now, now):
                    options.append(Option(first, rule))
        return options

    def _with_ending(self, option: Option, now: datetime) -> Option | None:
        """None if it would end before it begins."""
        ending, rule, first = self.ending, option.repeat, option.first
        if rule and rule.until and rule.until < first.event.replace(tzinfo=None):
            return None
        if ending is None or rule is None:
            return option
        if ending.done:
            return Option(first, rule.model_copy(update={"until_done": True}))
        if ending.times:
            later = rule.occurrences(first.due.astimezone(now.tzinfo), first.due)
            last = [first, *islice(later, ending.times - 1)][-1].event
            until = last if rule.minutes else datetime.combine(last.date(), time.max)
        elif ending.period:
            end = ending.period.after(first.event)
            until = (
                end - timedelta(seconds=1)
                if rule.in_real_time
                else datetime.combine(end.date() - DAY, time.max)
            )
        else:
            until = datetime.combine(ending.day or now.date(), time.max)
        until = until.replace(tzinfo=None)
        if until < first.event.replace(tzinfo=None):
            return None
        return Option(first, rule.model_copy(update={"until": until, "times": ending.times}))

    def _times(self, now: datetime) -> list[time]:
        if self.clock is None and self.part:
            return [time(PARTS[self.part])]
        if self.clock is None:
            return [now.time()] if self.span else []
        times = self.clock.times(self.part)
        later_day = self.repeat or self.span or (self.days and self.days[-1] > now.date())
        # "Tomorrow at 9" is the morning, and so is "at 9" before nine. Six could be either.
        if times[0].hour > 6 and (later_day or times[0] > now.time()):
            return times[:1]
        return times

    def _on(self, day: date, clock: time, now: datetime) -> datetime:
        tonight = self.part in ("evening", "night") and day == now.date() and now.hour >= 6
        ends_today = clock == time() and day == now.date() and not (self.days and self.part == "morning")
        midnight = self.clock and (self.clock.hour == 24 or ends_today)
        if midnight or (tonight and clock.hour < 6):
            day += DAY
        return datetime.combine(day, clock, now.tzinfo)


def _pinned(rule: Repeat, start: date | None, now: datetime) -> Repeat:
    """With the day that its intervals count from, and with what "every week" or "every year" leaves open."""
    if start is None and (rule.weekdays or rule.monthday):
        soonest = rule.model_copy(update={"interval": 1}).after(now, now)
        start = soonest.event.date() if soonest else None
    start = start or now.date()
    fields: dict[str, Any] = {"start": start}
    if rule.unit == "week" and not rule.weekdays:
        fields["weekdays"] = (start.weekday(),)
    if rule.unit in ("month", "year") and not (rule.monthday or rule.nth):
        fields["monthday"] = start.day
    if rule.unit == "year" and not rule.month:
        fields["month"] = start.month
    return rule.model_copy(update=fields)
