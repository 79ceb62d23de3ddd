"""The days and times that a document names. Code reads them, so none can be made up."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from core.language.text import flatten
from core.language.times import finding
from core.language.times.when import When
from core.profile import DAY

HEAD = 12  # Sentences in which a letter's own date is looked for.
DATELINE = 25  # Characters beside the date, such as a town.
OLDEST = 120 * DAY  # An earlier date in a letter's head is not its own, but such as a date of birth.
LONGEST_RANGE = 60 * DAY
FURTHEST = 300 * DAY  # A day without a year that comes out so far ahead is one of the past.

_NUMERIC = re.compile(r"\b(\d\d?)/(\d\d?)(?:/\d{2,4})?\b")
_BARE_NUMBER = re.compile(r"\d+(?:st|nd|rd|th)?")  # Of a room, or of a birthday.
_YEAR = re.compile(r"\b20\d\d\b|\d[./]\d\d?[./]\d\d\b")


class Timing(NamedTuple):
    day: date | None = None
    clock: time | None = None
    last_day: date | None = None
    length: timedelta | None = None

    def plus(self, other: "Timing") -> "Timing":
        """Fill in from the other what this one lacks."""
        return Timing._make(its if mine is None else mine for mine, its in zip(self, other, strict=True))


@dataclass(frozen=True)
class Dates:
    """Reads the times of one document."""

    written: datetime  # "Friday" and "within 14 days" count from then.
    received: date
    month_first: bool

    @classmethod
    def of(cls, sentences: Sequence[str], received: datetime) -> "Dates":
        """Learn from a text when it was written and which way round it puts 03/07, or go by the zone."""
        pairs = [(int(one), int(other)) for line in sentences for one, other in _NUMERIC.findall(line)]
        telling = [other > 12 for one, other in pairs if (one > 12) != (other > 12)]
        dates = cls(
            received,
            received.date(),
            telling[0] if telling else str(received.tzinfo).startswith(("America/", "US/")),
        )
        for line in sentences[:HEAD]:
            phrases = _phrases(line, received) if _YEAR.search(line) else []
            if phrases and len(line) - len(phrases[0]) <= DATELINE:
                day = dates.read(phrases[:1]).day
                if day and received.date() - OLDEST < day < received.date():
                    return replace(dates, written=datetime.combine(day, time(9), received.tzinfo))
        return dates

    def read(self, phrases: Sequence[str]) -> Timing:
        """Read the phrases of one event or deadline. Of one that cannot be read whole, its parts count."""
        phrases = [phrase for phrase in phrases if not _BARE_NUMBER.fullmatch(phrase)]
        timing = self._whole(" ".join(phrases))
        # A bare weekday, which the tagger may have cut off from its date, must not decide the day.
        for phrase in sorted(phrases, key=lambda phrase: not any(map(str.isdigit, phrase))):
            for part in [phrase] if self._whole(phrase) != Timing() else _phrases(phrase, self.written):
                timing = timing.plus(self._whole(part))
        return timing

    def without_times(self, line: str) -> str:
        line = flatten(line)
        for run in reversed(list(finding.runs(finding.fold(line), self.written))):
            line = line[: run.start] + line[run.end :]
        return flatten(line)

    def _whole(self, phrase: str) -> Timing:
        phrase = _NUMERIC.sub(self._in_order, flatten(phrase).strip(" ,;:"))
        said = finding.read(phrase, self.written) or When()
        if said.repeat or said.lead:
            return Timing()
        last = said.ending and said.ending.day
        if said.span and not said.span % DAY:
            day: date | None = self.written.date() + said.span
        else:  # Two days are a weekday that may be this week's or the next. More are vague.
            day = said.days[0] if said.days and len(said.days) <= 2 else None if said.days else last
        if day and day - self.written.date() > FURTHEST and not _YEAR.search(phrase):
            day = date.min
        clock = _clock(said)
        stretch = clock and finding.has_end(phrase, self.written) and finding.stretch(phrase, self.written)
        is_range = day and last and timedelta() < last - day < LONGEST_RANGE
        return Timing(day, clock, last if is_range else None, stretch[1] - stretch[0] if stretch else None)

    def _in_order(self, numeric: re.Match[str]) -> str:
        """Write it with dots, which always have the day first."""
        one, other, *year = numeric[0].split("/")
        if int(other) > 12 or (self.month_first and int(one) <= 12):
            one, other = other, one
        return ".".join([one, other, *(year or [""])])


def _clock(said: When) -> time | None:
    """Without "am" or "pm", it is the one that falls into the day."""
    times = said.clock.times(said.part) if said.clock else []
    return next((clock for clock in times if clock.hour >= 7), times[0] if times else None)


def _phrases(text: str, now: datetime) -> list[str]:
    folded = finding.fold(flatten(text))
    return [folded[run.start : run.end] for run in finding.runs(folded, now) if run.when]
