"""From a line to what it says, and from that to a `When`."""

from datetime import datetime, timedelta

from core.profile import DAY
from core.times import dates, hours, recurring, vocabulary  # noqa: F401  Each adds its rules.
from core.times.clocks import Clock
from core.times.grammar import PARTS, Context, Match
from core.times.repeats import EVERY_DAY, Ending, Repeat
from core.times.said import PIECES, Days, Said, parse, piece
from core.times.vocabulary import Vocabulary
from core.times.when import When

MOST_CANDIDATES = 7  # Of days. With more, Tact asks afresh.


@PIECES.add(r"(at|on|by|for|to|of|from|in|during|later) (.+)")
def _after_a_preposition(match: Match, context: Context) -> Said | None:
    """It adds nothing to a day, a part of one or a repeat."""
    said = piece(match[2], context)
    if said is None or not said.only(*dates.DAY_FIELDS, "part", "shade", "repeat", "ending"):
        return None
    if match[1] in ("for", "in", "during") and " from " in match[2] and match[2][0] in "0123456789a":
        return None  # "For a week from Monday" may be a length and its start.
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
    return Context(now, words.day_first, words.hours_on_clock, words.clock_24)


def said_in(line: str, now: datetime, language: str | None) -> Said | None:
    """In the first language in which it makes sense."""
    found = None
    for text, words in vocabulary.translations(line, language):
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
    if said is None:
        return When()
    clock, days, span, ending = said.clock, said.days, said.span and said.span.span, said.ending
    if said.edge in ("before", "after") and not said.occasion and (clock or said.part or said.repeat):
        return None
    if said.repeat and (said.till or said.edge == "until") and not (said.till and not said.repeat.minutes):
        return None
    if clock and said.occasion and said.edge == "before":
        clock = clock.shifted(-30)
    if said.part and said.shade and not clock:
        clock = Clock(min(PARTS[said.part] + (2 if said.shade == "late" else -2), 23), 0, exact=True)
    if said.within and days:
        days = tuple(day for day in days if day >= now.date()) or days
        if said.repeat or (ending and ending.day):
            lasts = said.edge != "from" and said.repeat and said.repeat.unit not in ("month", "year")
            days, ending = days[:1], ending or (Ending(day=days[-1]) if lasts else None)
        elif len(days) > MOST_CANDIDATES:
            return None
    if length := said.length:
        if said.only("length"):
            return When(days=(length.after(now).date(),)) if length.months else When(length.span)
        if ending:
            return When()
        ending = Ending(period=length)
    if span and span % DAY and days and days == (now.date(),):  # "Today in two hours".
        days = None
    when = When(span or None, days, said.repeat, clock, said.part, said.zone, said.lead, ending)
    return when if when.given else None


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
