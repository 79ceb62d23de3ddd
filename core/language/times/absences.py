"""Words that pick some times of a repeat: "tomorrow", "until Monday", "on Fridays", "the next two"."""

import re
from datetime import UTC, date, datetime, time
from typing import NamedTuple

from core.language.times import stretches, vocabulary
from core.language.times.durations import period
from core.language.times.grammar import MONTH
from core.language.times.hours import either_half
from core.language.times.reading import context_of, settled
from core.language.times.repeats import EVERY_DAY, Repeat
from core.language.times.said import Said, parse
from core.language.times.series import Gap

MOST_NAMED = 31


class Absence(NamedTuple):
    """It is stored as a JSON list, so a new field goes at the end."""

    gaps: tuple[Gap, ...] = ()
    either: bool = False  # Only one of the gaps is meant, as by "next Friday".
    clocks: tuple[time, ...] = ()  # Only the occurrences at one of these times of day.
    weekdays: tuple[int, ...] = ()  # These days of every week.
    ahead: int = 0  # So many of the next.

    @property
    def names_times(self) -> bool:
        """Whether it picks some occurrences. A time of day alone may only tell which reminder is meant."""
        return bool(self.gaps or self.weekdays or self.ahead)

    def for_rule(self, rule: Repeat) -> "Absence":
        """Drop the weekdays if they only describe the rule, as in "my daily alarm"."""
        return self._replace(weekdays=()) if set(rule.weekdays or EVERY_DAY) <= set(self.weekdays) else self

    @property
    def since(self) -> datetime | None:
        """The start of all the times from then on, if those are meant."""
        return self.gaps[0].start if self.gaps and self.gaps[0].end is None else None


def read(line: str, now: datetime, language: str | None = None) -> Absence | None:
    """Return the times that a line picks, or None if it is not wholly about such times."""
    for text, words in vocabulary.translations(line, language, now.tzinfo):
        if counted := re.fullmatch(
            r"(?:for )?(?:next|coming|following)(?: ([1-9]\d?))?(?: times)?|([1-9]\d?) times", text
        ):
            return Absence(ahead=int(counted[1] or counted[2] or 1))
        context = context_of(words, now)
        if ahead := re.fullmatch(r"(?:for |during |in )?(?:next|coming|following) (\d+ \w+)", text):
            text = f"for {ahead[1]}" if period(ahead[1]) else text
        after_a_day = re.fullmatch(r"after (\D.*|\d+(?:th.*| \D+))", text)
        if (
            after_a_day
            and (said := parse(after_a_day[1], context))
            and (found := _of(said, now))
            and found.gaps
        ):
            return Absence((Gap(found.gaps[0].end or now, None),))
        if (said := parse(text, context)) and (found := _of(said, now)):
            return found
        each = [(said := parse(piece, context)) and _of(said, now) for piece in _listed(text)]
        if 1 < len(each) <= MOST_NAMED and all(found and found.gaps for found in each):
            return Absence(tuple(found.gaps[0] for found in each if found))
    return None


def _listed(text: str) -> list[str]:
    """Split a list of days. In "3 and 4 May", the month is that of both."""
    pieces = re.split(r" (?:, and|,|and) ", text)
    month = re.search(rf"\b{MONTH}\b", text)
    return [
        f"{piece} {month[0]}" if month and re.fullmatch(r"(?:on )?\d\d?(?:th)?", piece) else piece
        for piece in pieces
    ]


def _of(words: Said, now: datetime) -> Absence | None:
    said = settled(words, now)
    if said is None or said.lead:
        return None
    lasts_hours = said.till or (said.length and not said.length.in_days)
    clocks = tuple(either_half(said.clock, said.part)) if said.clock and not lasts_hours else ()
    if said.repeat:
        weekdays = said.repeat.weekdays if said.repeat.frequency == "week" else ()
        days = _of(words._replace(repeat=None, but=None), now) or Absence(clocks=clocks)
        return days._replace(weekdays=weekdays or EVERY_DAY)
    if gap := _from_now(said, now):
        return Absence((gap,))
    if not (said.days or said.span or said.part or said.till) or (clocks and not (said.days or said.span)):
        return Absence(clocks=clocks) if clocks else None
    if said.days and said.edge == "from" and not (said.length or said.ending):
        return Absence((Gap(_day(said.days[0], now).start, None),), clocks=clocks)
    if said.days and said.ending and said.ending.day:
        return Absence((Gap(_day(said.days[0], now).start, _day(said.ending.day, now).end),))
    if said.within and not said.length:
        return Absence((Gap(_day(said.within[0], now).start, _day(said.within[-1], now).end),), clocks=clocks)
    # With a time of day, the whole day is searched for it.
    whole = (
        said._replace(within=None, clock=None, part=None, edge=None) if clocks else said._replace(within=None)
    )
    dates = said.days[:1] if said.days and said.length else said.days
    each = [whole._replace(days=(day,)) for day in dates] if dates else [whole]
    found = [stretches.of(day, now) for day in each]
    gaps = tuple(Gap(start.astimezone(UTC), end.astimezone(UTC)) for start, end in filter(None, found))
    either = len(gaps) > 1 and len(words.weekdays or ()) < 2
    if len(words.weekdays or ()) > 1:  # On a Friday, "Friday and Saturday" is not next week's Friday too.
        gaps = gaps[: len(words.weekdays or ())]
    return Absence(gaps, either, clocks) if gaps else None


def _from_now(said: Said, now: datetime) -> Gap | None:
    """Return the stretch of "for a week" or "until Monday"."""
    if said.length and said.only("length", "or_clock"):
        end: datetime | None = said.length.after(now if said.length.in_days else now.astimezone(UTC))
    elif said.edge in ("until", "by") or (said.ending and not said.days):
        end = stretches.end_of(said, now)
    else:
        return None
    return Gap(now.astimezone(UTC), end.astimezone(UTC)) if end and end > now else None


def _day(day: date, now: datetime) -> Gap:
    return Gap.of_day(day, now.tzinfo)
