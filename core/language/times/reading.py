"""From a line to what it says, and from that to a `When`."""

import re
from datetime import date, datetime, timedelta

from core.language.times import dates, hours, recurring, stretches, vocabulary  # noqa: F401  Each adds its rules.
from core.language.times.clocks import Clock
from core.language.times.grammar import PARTS, Context, Match
from core.language.times.repeats import EVERY_DAY, Ending, Repeat
from core.language.times.said import PIECES, Days, Said, parse, piece
from core.language.times.vocabulary import Vocabulary
from core.language.times.when import When
from core.profile import DAY

MOST_CANDIDATES = 7  # Of days. With more, Tact asks afresh.

# In digits and without a preposition, it is two hours and not 11:50.
_TEN_TO_TWELVE = re.compile(r"(?i)(?<!at )(?<!by )(?<!to )(?<!for )(?<!til )(?<!till )\b(5|10) to (?=\d)")


@PIECES.add(r"(at|on|by|for|to|of|from|in|during|later) (.+)")
def _after_a_preposition(match: Match, context: Context) -> Said | None:
    """It adds nothing to a day, a part of one or a repeat."""
    said = piece(match[2], context)
    if said is None or not said.only(*dates.DAY_FIELDS, "part", "shade", "repeat", "ending"):
        return None
    if match[1] in ("for", "in", "during") and " from " in match[2] and match[2][0] in "0123456789a":
        return None  # "For a week from Monday" may be a length and its start.
    if match[1] == "at" and (said.within or said.impossible) and re.match(r"\d\d? until ", match[2]):
        return None  # "At 11 until 20 June" is a time and an end.
    if (
        match[1] == "in"
        and (said.days or said.monthday)
        and match[2][0].isdecimal()
        and said.only("days", "monthday")
    ):
        return None
    return said._replace(edge=match[1]) if match[1] in ("from", "by") else said


@PIECES.add("from now(?: on)?")
def _from_now(match: Match, context: Context) -> Said:
    return Said()


def context_of(words: Vocabulary, now: datetime) -> Context:
    return Context(now, now.tzinfo, words.day_first, words.hours_on_clock, words.clock_24)


def said_in(line: str, now: datetime, language: str | None) -> Said | None:
    """In the first language in which it makes sense."""
    found = None
    for text, words in vocabulary.translations(_TEN_TO_TWELVE.sub(r"\1 until ", line), language, now.tzinfo):
        said = parse(text, context_of(words, now))
        if said and not said.impossible:
            return said
        found = found or said
    return found


def settled(said: Said, now: datetime) -> Said | None:
    """With the days worked out, and the time of day made plain. None if it contradicts itself."""
    if said.or_clock and said.length:
        said = _length_or_clock(said, said.or_clock)
    if said.repeat or said.but:
        said = _with_repeat(said)
    days = _days(said, now)
    if said.impossible or days == ():
        return None
    if said.span and (said.span.months or days):
        said = said._replace(span=None) if said.span.in_days else said
    clock = said.clock and hours.in_part(said.clock, said.part)
    if clock and clock.exact and not _fits(clock, said.part):
        return None
    whole = days if said.within and days == said.within else None
    return said._replace(
        days=days, within=whole, clock=clock, weekdays=None, which=None, monthday=None, nth=None
    )


def when_of(words: Said, now: datetime) -> When | None:
    """An impossible time gives an empty `When`, and one that a `When` cannot hold gives None."""
    said = settled(words, now)
    if said is None or (said.length and said.ending):
        return When()
    if said.length and said.only("length"):
        if said.length.months:
            return When(days=(said.length.after(now).date(),))
        return When(said.length.span, in_hours=said.length.in_hours or None)
    if said.repeat and said.repeat.minutes:
        said = _within_hours(said, said.repeat, now)
    if said.within:
        said = _narrowed(said, said.within, now.date())
    if said is None or _is_open(said):
        return None
    span = said.span.span if said.span else None
    days = None if span and said.days == (now.date(),) else said.days  # "Today in two hours".
    ending = Ending(period=said.length) if said.length else said.ending
    in_hours = (said.span and said.span.in_hours) or None
    when = When(span, days, said.repeat, _clock(said), said.part, said.zone, said.lead, ending, in_hours)
    return when if when.given else None


def _within_hours(said: Said, rule: Repeat, now: datetime) -> Said:
    """Give an interval the hours of the day, or the last time, that are said with it."""
    if said.clock and said.till:
        rule = rule.model_copy(update={"till": said.till.as_written})
        only_that_day = said.days and not (said.within or said.ending or said.length or said.edge == "from")
        ending = Ending(day=said.days[0]) if said.days and only_that_day else said.ending
        days = said.days[:1] if said.days and only_that_day else said.days
        return said._replace(repeat=rule, till=None, unsure=None, part=None, days=days, ending=ending)
    if said.clock and said.edge == "until" and (end := stretches.end_of(said._replace(repeat=None), now)):
        until = end.astimezone(now.tzinfo).replace(tzinfo=None)
        return Said(repeat=rule.model_copy(update={"until": until}))
    return said


def _narrowed(said: Said, days: Days, today: date) -> Said | None:
    """A stretch of days gives a repeat its start and end. For anything else, each is a candidate."""
    days = tuple(day for day in days if day >= today) or days
    if said.ending and said.ending.day:
        return said._replace(days=days[:1])
    if said.repeat is None:
        return said._replace(days=days) if len(days) <= MOST_CANDIDATES else None
    if said.repeat.unit not in (None, "day"):
        return None  # "Every year in March" leaves the day open.
    ends = said.edge != "from" and not (said.ending or said.length)
    return said._replace(days=days[:1], ending=Ending(day=days[-1]) if ends else said.ending)


def _is_open(said: Said) -> bool:
    """Such as "after 5", which names no moment, or "hourly on weekdays", which names no hours."""
    if said.edge in ("before", "after") and not said.occasion:
        return bool(said.clock or said.part or said.repeat)
    rule = said.repeat
    return bool(rule and (said.edge == "until" or (rule.in_real_time and rule.weekdays)))


def _clock(said: Said) -> Clock | None:
    if said.clock and said.occasion and said.edge == "before":
        return said.clock.shifted(-30)
    if said.part and said.shade and not said.clock:
        return Clock(min(PARTS[said.part] + (2 if said.shade == "late" else -2), 23), 0, exact=True)
    return said.clock


def _length_or_clock(said: Said, clock: Clock) -> Said:
    """French "pour 2 heures" is a timer's length, and "pour 7 heures" an alarm's time. In between, we ask."""
    alone = said.only("length", "or_clock")
    if said.clock or (alone and 0 < clock.hour < 3):
        return said._replace(or_clock=None)
    if alone and 0 < clock.hour < 5:
        return said._replace(impossible=True)
    return said._replace(length=None, or_clock=None, clock=clock)


def _with_repeat(said: Said) -> Said:
    """The days that are named apart become part of the rule."""
    rule = said.repeat
    if rule and rule.minutes and said.till and not rule.weekdays:
        rule = rule.model_copy(update={"weekdays": EVERY_DAY})
    if rule is None or (said.but and not rule.weekdays):
        return said._replace(impossible=True)
    weekly = rule.unit == "week" and said.weekdays and not (said.which or said.days or said.within)
    if weekly and said.edge != "from":
        rule, said = (
            Repeat(weekdays=said.weekdays or (), interval=rule.interval),
            said._replace(weekdays=None),
        )
    elif rule.unit == "month" and said.monthday and not (rule.nth or said.within):
        rule, said = Repeat(monthday=said.monthday, interval=rule.interval), said._replace(monthday=None)
    elif said.weekdays and not said.days and said.edge != "from" and rule.weekdays:
        if len(said.weekdays) == 1 and rule.weekdays != EVERY_DAY and said.weekdays != rule.weekdays:
            return said._replace(impossible=True)
        rule, said = rule.model_copy(update={"weekdays": said.weekdays}), said._replace(weekdays=None)
    if said.but:
        kept = tuple(day for day in rule.weekdays if day not in said.but)
        rule, said = (
            rule.model_copy(update={"weekdays": kept}),
            said._replace(impossible=said.impossible or not kept or None),
        )
    return said._replace(repeat=rule, but=None)


def _days(said: Said, now: datetime) -> Days | None:
    today, span = now.date(), said.span
    days = dates.days_of(said, today)
    if span is None or not span.in_days or not (days or span.months):
        return days
    ahead = span.after(now).date() - today
    if not days:
        return (today + ahead,)
    if span.months or span.span % timedelta(weeks=1):
        return tuple(day for day in days if day == today + ahead) or (
            (today + ahead,) if days == (today,) else ()
        )
    # "On Monday in two weeks" is counted from the coming Monday, or from this week.
    week = today + ahead - today.weekday() * DAY
    by_week = {week + weekday * DAY for weekday in said.weekdays or ()}
    return tuple(sorted({days[0] + ahead, *by_week}))


def _fits(clock: Clock, part: str | None) -> bool:
    hour = clock.hour % 24
    return {"morning": hour <= 12, "afternoon": hour >= 10, "evening": not 12 < hour < 16}.get(
        part or "", True
    )
