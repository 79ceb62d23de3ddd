"""What the rest of Tact asks of words about time.

A line is read whole or not at all. `language` is a hint: that language is tried first, and then the others.
"""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta
from functools import reduce

from dateutil.relativedelta import relativedelta

from core.language.times import iso, stretches, vocabulary
from core.language.times.clocks import Clock
from core.language.times.dates import weekdays_in
from core.language.times.grammar import WEEKDAY
from core.language.times.hours import CLOCK_FIELDS
from core.language.times.prose import Run as Run
from core.language.times.prose import runs as runs
from core.language.times.reading import said_in, settled, when_of
from core.language.times.said import Days, Said
from core.language.times.vocabulary import fold as fold
from core.language.times.when import When
from core.profile import DAY

_BOUNDS = {"morning": 12, "afternoon": 12, "evening": 18, "night": 22}
_ANY_TIME = datetime(2001, 1, 1, 12, tzinfo=UTC)  # For words whose meaning does not depend on the day.


def read(line: str, now: datetime, language: str | None = None) -> When | None:
    """What a line says if it is a time and nothing else. An impossible time gives an empty `When`."""
    said = said_in(line, now, language)
    return when_of(said, now) if said else None


def is_about_time(line: str, now: datetime) -> bool:
    """Return whether a line is words about time and nothing else, even if they name no moment."""
    return said_in(line, now, None) is not None


def read_all(spans: Sequence[str], now: datetime, language: str | None = None) -> When | None:
    """What the spans of one request say together. None if one is unreadable, or if two contradict."""
    pieces = [said for span in spans if (said := said_in(span, now, language))]
    if not pieces or len(pieces) < len(spans):
        return None
    when = when_of(reduce(Said.plus, pieces), now)
    return when if when and when.given else None


def days_in(line: str, now: datetime, language: str | None = None) -> Days:
    """Each day that a line can mean, if it is a day and nothing else."""
    whole = _settled(line, now, language)
    if whole and whole.within and whole.ending and whole.only("days", "within", "ending"):
        return whole.within  # From one day to another.
    said = (whole and when_of(whole, now)) or When()
    if said.repeat or said.lead or said.ending:
        return ()
    if said.span and not said.span % DAY:
        return (now.date() + said.span,)
    return said.days or ()


def stretch(line: str, now: datetime, language: str | None = None) -> tuple[datetime, datetime] | None:
    """The stretch of time that a question is about. Of two days that it can mean, the earlier."""
    if any(text == "now" for text, _ in vocabulary.translations(line, language)):
        return now, now + stretches.HOUR
    said = _settled(_as_range(line), now, language)
    found = stretches.of(said, now) if said else None
    return found if found and found[0] <= found[1] else None  # "Until" a day that is past is no stretch.


def has_end(line: str, now: datetime, language: str | None = None) -> bool:
    """Return whether a line names the time of day at which a stretch ends."""
    said = said_in(_as_range(line), now, language)
    return bool(said and said.till)


def time_until(line: str, now: datetime, language: str | None = None) -> timedelta | None:
    """How long something lasts that begins now: "for an hour", "till 3", "for the rest of the day"."""
    is_later_day = re.fullmatch(iso.DATE, line) and line > now.date().isoformat()
    said = said_in(f"until {line}" if is_later_day else line, now, language)
    if said and said.length and said.only("length", "or_clock"):
        said = Said(span=said.length)
    if said and said.span and said.only("span"):
        end: datetime | None = said.span.after(now if said.span.in_days else now.astimezone(UTC))
    else:
        said = said and settled(said, now)
        end = stretches.end_of(said, now) if said else None
    left = end.astimezone(UTC) - now.astimezone(UTC) if end else None
    return left if left and left > timedelta() else None


def clock(line: str, language: str | None = None) -> tuple[Clock, str | None] | None:
    """A time of day and its part of the day. A leading "before", "after" or "until" is ignored."""
    said = said_in(line, _ANY_TIME, language)
    if said and said.or_clock:
        said = said._replace(clock=said.or_clock, or_clock=None, length=None)
    said = said and settled(said, _ANY_TIME)
    if said is None or not said.only(*CLOCK_FIELDS, "edge", "closing"):
        return None
    if said.clock is None and said.part:  # "In the morning" is before noon.
        return Clock(_BOUNDS[said.part], 0, exact=True), said.part
    return (said.clock, said.part) if said.clock else None


def hours(line: str, language: str | None = None) -> tuple[time, time] | None:
    """Such as "from 10pm to 7am". None for "from 10 to 7", which may be the day or the night."""
    said = _settled(_as_range(line), _ANY_TIME, language)
    if not (said and said.clock and said.till and said.only("clock", "till", "unsure")):
        return None
    start, end = said.clock.as_written, said.till.as_written
    return None if said.unsure and end.hour % 12 < start.hour % 12 else (start, end)


def weekdays(line: str, language: str | None = None) -> tuple[int, ...]:
    """From Monday as 0."""
    name = rf"(?:{WEEKDAY}|workday|weekend)"
    for text, _ in vocabulary.translations(line, language):
        if re.fullmatch(
            rf"(?:(?:{name}|on|at|in|for|during|from|of|every|this|and|to|until|[,-]) )*{name}", text
        ):
            return weekdays_in(text.replace("and at", "and"))
    return ()


def _as_range(line: str) -> str:
    """Where a stretch is expected, "10 to 12" is not ten minutes to twelve."""
    return re.sub(r"(?<![\w:.])(\d\d?) to (?=\d)", r"\1 until ", line)


def _settled(line: str, now: datetime, language: str | None) -> Said | None:
    said = said_in(line, now, language)
    said = said and settled(said, now)
    if said and said.lead and said.lead.in_days and said.days and not (said.within or said.repeat):
        earlier = relativedelta(months=said.lead.months) + said.lead.span  # "The day before the 15th".
        return said._replace(days=tuple(day - earlier for day in said.days), lead=None)
    return said
