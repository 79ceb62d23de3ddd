"""Stretches of time: the one that a question is about, and the one that begins now."""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from core.language.times.clocks import Clock
from core.language.times.dates import DAY_FIELDS
from core.language.times.grammar import PARTS
from core.language.times.hours import either_half
from core.language.times.said import Said
from core.language.times.when import When
from core.profile import DAY

Stretch = tuple[datetime, datetime]

HOUR = timedelta(hours=1)

_HOURS_OF = {"morning": (0, 12), "afternoon": (12, 18), "evening": (17, 24), "night": (18, 30), None: (0, 24)}


def of(said: Said, now: datetime) -> Stretch | None:
    """`said` is settled."""
    if said.repeat or said.lead:
        return None
    if said.span and not said.span.in_days:
        return (now + said.span.span, now + said.span.span + HOUR) if said.only("span") else None
    if said.length and said.only("length"):
        return now, said.length.after(now)
    if said.ending and not said.within:
        if said.ending.day is None or said.days or said.clock:
            return None
        return now, _at(said.ending.day, 0 if said.edge == "before" else 24, now)
    days = (now.date() + said.span.span,) if said.span else said.within or (said.days or (now.date(),))[:1]
    if len(days) > 1 and (said.clock or said.part):
        return None
    if said.clock:
        return _around(said.clock, said, days[0], now)
    first, last = _HOURS_OF[said.part]
    start, end = _at(days[0], first, now), _at(days[-1], last, now)
    if said.only("part", "shade") and end <= now:  # "In the morning", said in the evening.
        return start + DAY, end + DAY
    if said.edge in ("by", "until", "before"):
        return now, start if said.edge == "before" else end
    return start, said.length.after(start) if said.length else end


def end_of(said: Said, now: datetime) -> datetime | None:
    """Of something that begins now. "Until Monday" is over when Monday begins."""
    today, last_day = now.date(), said.ending.day if said.ending else said.till_day
    if said.repeat or said.lead or said.length or (said.ending and not last_day):
        return None
    if said.closing and said.occasion:  # "Until the end of the day".
        return _at(last_day or today, 24, now)
    until = said.edge in ("until", "by") or (last_day and not said.within)
    if said.clock or (said.part and until):
        clock = said.till or said.clock or Clock(PARTS[said.part or "morning"], 0, exact=True)
        if days := (last_day,) if last_day else said.days:
            meant = [When(days=days, clock=clock, part=said.part, zone=said.zone)]
        else:
            times = either_half(clock, said.part)
            meant = [When(days=(today, today + DAY), zone=said.zone).at(one) for one in times]
        return min((moment for one in meant for moment in one.moments(now) if moment > now), default=None)
    if last_day and until:
        return _at(last_day, 24 if said.closing or last_day == today else 0, now)
    whole = of(said, now) if said.only(*DAY_FIELDS, "part", "ending") else None
    return whole[1] if whole and whole[0].date() <= today else None


def _around(clock: Clock, said: Said, day: date, now: datetime) -> Stretch:
    zone = ZoneInfo(said.zone) if said.zone else now.tzinfo
    moments = [datetime.combine(day, one, zone).astimezone(now.tzinfo) for one in clock.times(said.part)]
    if said.edge in ("after", "from") and clock.hour < 9:  # "After 6" is the evening.
        moments.reverse()
    moment = next((one for one in moments if one + HOUR > now), moments[0])
    if clock.hour == 24 or (said.part in ("evening", "night") and moment < _at(day, 6, now)):
        moment += DAY
    if said.till:
        till = datetime.combine(said.till_day or day, said.till.as_written, zone).astimezone(now.tzinfo)
        return moment, till if till > moment else till + DAY
    if said.edge in ("before", "until", "by"):
        return _at(day, 0, now), moment
    if said.edge in ("after", "from"):
        return moment, max(_at(day, 24, now), moment + HOUR)
    return moment, said.length.after(moment) if said.length else moment + HOUR


def _at(day: date, hour: int, now: datetime) -> datetime:
    return datetime.combine(day, time(), now.tzinfo) + hour * HOUR
