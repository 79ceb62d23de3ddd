"""What the rest of Tact asks of words about time.

A line is read whole or not at all. `language` is a hint: that language is tried first, and then the others.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta
from functools import reduce
from itertools import groupby
from typing import NamedTuple
from zoneinfo import ZoneInfo

from core.profile import DAY
from core.times import vocabulary
from core.times.clocks import Clock
from core.times.dates import DAY_FIELDS, weekdays_in
from core.times.durations import duration
from core.times.grammar import PARTS, WEEKDAY, Context
from core.times.hours import CLOCK_FIELDS
from core.times.reading import context_of, said_in, settled, when_of
from core.times.repeats import Ending
from core.times.said import MOST_WORDS, Days, Said, parse
from core.times.vocabulary import Vocabulary, Word
from core.times.vocabulary import fold as fold
from core.times.when import When

HOUR = timedelta(hours=1)
PROSE_LANGUAGES = ("en", "ru", "de")  # Looked for in any text. More would take its own words for times.

_HOURS_OF = {"morning": (0, 12), "afternoon": (12, 18), "evening": (17, 24), "night": (18, 30)}
_BOUNDS = {"morning": 12, "afternoon": 12, "evening": 18, "night": 22}
_ANY_TIME = datetime(2001, 1, 1, 12, tzinfo=UTC)  # For words whose meaning does not depend on the day.

# In prose, a time does not begin or end with these.
_NO_BEGINNING = re.compile(r"|[,.-]|and|of|to|for|later|th|zone=.*")
_NO_END = re.compile(r"|[,.-]|the|a|of")
# Alone, these are more often part of the task: "take the morning pills".
_WEAK = re.compile(
    r"(?:late |early )?(?:morning|afternoon|evening|night)|[ap]m|weekend|easter|[\d./]{,5}|\d+th"
)


class Run(NamedTuple):
    """Words about time that stand together."""

    start: int
    end: int
    when: When | None  # None if they name an impossible time, or contradict each other.


def read(line: str, now: datetime, language: str | None = None) -> When | None:
    """What a line says if it is a time and nothing else. An impossible time gives an empty `When`."""
    said = said_in(line, now, language)
    return when_of(said, now) if said else None


def read_all(spans: Sequence[str], now: datetime, language: str | None = None) -> When | None:
    """What the spans of one request say together. None if one is unreadable, or if two contradict."""
    pieces = [said for span in spans if (said := said_in(span, now, language))]
    if not pieces or len(pieces) < len(spans):
        return None
    when = when_of(reduce(Said.plus, pieces), now)
    return when if when and when.given else None


def days_in(line: str, now: datetime, language: str | None = None) -> Days:
    """Each day that a line can mean, if it is a day and nothing else."""
    said = read(line, now, language) or When()
    if said.repeat or said.lead or said.ending:
        return ()
    if said.span and not said.span % DAY:
        return (now.date() + said.span,)
    return said.days or ()


def stretch(line: str, now: datetime, language: str | None = None) -> tuple[datetime, datetime] | None:
    """The stretch of time that a question is about. Of two days that it can mean, the earlier."""
    if any(text == "now" for text, _ in vocabulary.translations(line, language)):
        return now, now + HOUR
    said = _settled(_as_range(line), now, language)
    return _stretch(said, now) if said else None


def time_until(line: str, now: datetime, language: str | None = None) -> timedelta | None:
    """How long something lasts that begins now: "for an hour", "till 3", "for the rest of the day"."""
    said = said_in(line, now, language)
    if said and said.length and said.only("length", "or_clock"):
        said = Said(span=said.length)
    if said and said.span and said.only("span"):
        end: datetime | None = said.span.after(now if said.span.in_days else now.astimezone(UTC))
    else:
        said = said and settled(said, now)
        end = _end(said, now) if said else None
    left = end.astimezone(UTC) - now.astimezone(UTC) if end else duration(line, language)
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


def runs(text: str, now: datetime, language: str | None = None) -> Iterator[Run]:
    """The times among other words. `text` is folded, and has single spaces."""
    languages = dict.fromkeys(
        [language, *PROSE_LANGUAGES] if language in vocabulary.LANGUAGES else PROSE_LANGUAGES
    )
    found = [run for code in languages if code for run in _runs(text, now, vocabulary.of(code))]
    end = 0
    for run in sorted(found, key=lambda run: (run.start, -run.end)):
        if run.start >= end:
            end = run.end
            yield run


def _runs(text: str, now: datetime, language: Vocabulary) -> Iterator[Run]:
    context = context_of(language, now)._replace(in_prose=True)
    for known, group in groupby(language.words(text), lambda word: word.meaning is not None):
        words, first = list(group), 0
        while known and first < len(words):
            for last in range(min(len(words), first + MOST_WORDS // 2), first, -1):
                if run := _run(text, words[first:last], language, context):
                    yield run
                    first = last - 1
                    break
            first += 1


def _run(text: str, words: list[Word], language: Vocabulary, context: Context) -> Run | None:
    start, end = words[0].start, words[-1].end
    meanings = [word.meaning or "" for word in words]
    if _NO_BEGINNING.fullmatch(meanings[0]) or _NO_END.fullmatch(meanings[-1]):
        return None
    if re.match(r"[\w:/-]", text[start - 1 : start]) or re.match(r"[\w'’%]", text[end : end + 1]):
        return None
    if meanings[0] == "the" and not re.match(r"the (?:day|week|last|end|\d+ ?th)\b", " ".join(meanings)):
        return None
    canonical = language.join(meanings)
    if _WEAK.fullmatch(canonical) or re.fullmatch(r"[a-z]{2}|sat|sun", text[start:end]):
        return None
    said = parse(canonical, context)
    if said is None:
        return None
    when = when_of(said, context.now)
    if said.only("length"):
        when = When(ending=Ending(period=said.length))
    return Run(start, end, when if when and when.given else None)


def _as_range(line: str) -> str:
    """Where a stretch is expected, "10 to 12" is not ten minutes to twelve."""
    return re.sub(r"(?<![\w:.])(\d\d?) to (?=\d)", r"\1 until ", line)


def _settled(line: str, now: datetime, language: str | None) -> Said | None:
    said = said_in(line, now, language)
    return said and settled(said, now)


def _at(day: date, hour: float, now: datetime) -> datetime:
    return datetime.combine(day, time(), now.tzinfo) + hour * HOUR


def _stretch(said: Said, now: datetime) -> tuple[datetime, datetime] | None:
    if said.repeat or said.lead:
        return None
    today = now.date()
    if said.span and not said.span.in_days:
        return (now + said.span.span, now + said.span.span + HOUR) if said.only("span") else None
    if said.length and said.only("length"):
        return now, said.length.after(now)
    days = (today + said.span.span,) if said.span else said.within or (said.days or (today,))[:1]
    if said.ending and not said.within:
        if said.ending.day is None or said.days or said.clock:
            return None
        return now, _at(said.ending.day, 0 if said.edge == "before" else 24, now)
    first, last = _HOURS_OF[said.part] if said.part else (0, 24)
    start, end = _at(days[0], first, now), _at(days[-1], last, now)
    if len(days) > 1 and (said.clock or said.part):
        return None
    if said.clock is None and said.edge == "by":
        return now, end
    if said.clock is None:
        return (start, said.length.after(start)) if said.length else (start, end)
    zone = ZoneInfo(said.zone) if said.zone else now.tzinfo
    moments = [datetime.combine(days[0], one, zone) for one in said.clock.times(said.part)]
    moment = next((one for one in moments if one + HOUR > now), moments[0]).astimezone(now.tzinfo)
    if said.clock.hour == 24 or (said.part in ("evening", "night") and moment < start - 6 * HOUR):
        moment += DAY
    if said.till:
        till = datetime.combine(days[0], said.till.as_written, zone).astimezone(now.tzinfo)
        return moment, till if till > moment else till + DAY
    if said.edge in ("before", "until", "by"):
        return _at(days[0], 0, now), moment
    if said.edge in ("after", "from"):
        return moment, max(_at(days[0], 24, now), moment + HOUR)
    return moment, said.length.after(moment) if said.length else moment + HOUR


def _end(said: Said, now: datetime) -> datetime | None:
    """Of something that begins now."""
    if said.repeat or said.lead or said.length:
        return None
    today, last_day = now.date(), said.ending and said.ending.day
    if said.ending and not last_day:
        return None
    if said.closing and said.occasion and not last_day:  # "Until the end of the day".
        return _at(today, 24, now)
    until = said.edge in ("until", "by") or (last_day and not said.within)
    if said.clock or (said.part and until):
        days = (last_day,) if last_day else said.days or (today, today + DAY)
        exact = said.till or said.clock or Clock(PARTS[said.part or "morning"], 0, exact=True)
        meant = [When(days=(day,), clock=exact, part=said.part, zone=said.zone) for day in days]
        return min((moment for one in meant for moment in one.moments(now) if moment > now), default=None)
    if last_day and until:
        return _at(last_day, 24 if said.closing or last_day == today else 0, now)
    whole = _stretch(said, now) if said.only(*DAY_FIELDS, "part", "ending") else None
    return whole[1] if whole and whole[0].date() <= today else None
