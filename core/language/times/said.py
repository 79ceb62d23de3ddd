"""What words about time say, piece by piece, before it is put together."""

from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple

from core.language.times.clocks import Clock
from core.language.times.grammar import Context, Rules
from core.language.times.repeats import Ending, Period, Repeat

Days = tuple[date, ...]

MOST_WORDS = 24


class Said(NamedTuple):
    days: Days | None = None  # Each day that the words can mean.
    within: Days | None = None  # All days of a stretch, such as next week.
    weekdays: tuple[int, ...] | None = None
    which: str | None = None  # Of a weekday: this, next, last and so on.
    monthday: int | None = None
    nth: int | None = None  # Which of a month's `weekdays`.
    closing: bool | None = None  # "The end of the week" lasts till its last day is over.

    clock: Clock | None = None
    till: Clock | None = None  # The end of a stretch that starts at `clock`.
    till_day: date | None = None  # The day of `till`, where that is said.
    unsure: bool | None = None  # That stretch may be twelve hours off.
    edge: str | None = None  # Before, after, from or until the time or the day.
    occasion: bool | None = None  # `clock` stands for something like lunch.
    part: str | None = None
    shade: str | None = None  # Early or late in `part`.
    zone: str | None = None

    span: Period | None = None  # From now.
    length: Period | None = None
    or_clock: Clock | None = None  # What `length` means if its "hours" are "o'clock".
    lead: Period | None = None

    repeat: Repeat | None = None
    but: tuple[int, ...] | None = None  # Weekdays that a repeat leaves out.
    ending: Ending | None = None

    impossible: bool | None = None

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in zip(self._fields, self, strict=True) if value is not None}

    def only(self, *names: str) -> bool:
        return self.given.keys() <= {*names, "impossible"}

    def plus(self, other: "Said") -> "Said":
        mine, theirs = self.given, other.given
        if self.repeat and other.repeat and (both := _combined(self.repeat, other.repeat)):
            mine["repeat"] = theirs["repeat"] = both
        if {self.part, other.part} == {"evening", "night"}:
            mine["part"] = theirs["part"] = "night"
        if any(mine[name] != theirs[name] for name in mine.keys() & theirs.keys()):
            return IMPOSSIBLE
        return Said(**mine | theirs)


IMPOSSIBLE = Said(impossible=True)
PIECES = Rules[Said]()


@lru_cache(2000)
def piece(words: str, context: Context) -> Said | None:
    return PIECES.read(words, context)


@lru_cache(2000)
def parse(text: str, context: Context) -> Said | None:
    """None unless every word belongs to a piece. Longer pieces are tried first."""
    words = text.removeprefix(", ").split()
    for cut in range(len(words), 0, -1) if len(words) <= MOST_WORDS else ():
        if first := piece(" ".join(words[:cut]), context):
            if cut == len(words):
                return first
            if rest := parse(" ".join(words[cut:]), context):
                return first.plus(rest)
    return None


def _combined(one: Repeat, other: Repeat) -> Repeat | None:
    """Of "every other week" and "on Mondays", "on weekdays" and "every morning", or "monthly" and a day."""
    for general, special in ((one, other), (other, one)):
        if general == Repeat(unit="month") and (special.monthday or special.nth):
            return special
        if special.minutes and not special.weekdays and general == Repeat(weekdays=general.weekdays):
            return special.model_copy(update={"weekdays": general.weekdays})  # "Hourly on weekdays".
        if special.weekdays and not special.unit and special.interval == 1:
            if general.unit == "week":
                return special.model_copy(update={"interval": general.interval})
            if len(general.weekdays) == 7:
                return special
    return None
