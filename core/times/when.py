"""Finding the words about time in a line, and the moments that they can mean."""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from typing import Any, NamedTuple

from core.profile import DAY
from core.reminders import Repeat
from core.times.clocks import CLOCKS, PARTS, Clock
from core.times.dates import DAYS, REPEATS, Days
from core.times.durations import DURATION, duration

EVENING = 18  # From this hour on, a time in the morning is tomorrow's.


class When(NamedTuple):
    span: timedelta | None = None
    days: Days | None = None
    repeat: Repeat | None = None
    clock: Clock | None = None
    part: str | None = None  # Of the day.

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value is not None}

    @property
    def complete(self) -> bool:
        if self.clock:
            return bool(self.days or self.repeat or self.span)
        return bool((self.span and self.span < DAY) or (self.repeat and self.repeat.minutes))

    def moments(self, now: datetime) -> list[datetime]:
        """In UTC, soonest first. They may be past, and there are none if the time of day is missing."""
        if self.repeat and self.repeat.minutes:
            return [] if len(self.given) > 1 else [self.repeat.after(now, now)]
        if self.span and self.span % DAY:
            return [] if len(self.given) > 1 else [now.astimezone(UTC) + self.span]
        if self.repeat:
            rules = [self.repeat.model_copy(update={"clock": one}) for one in self.times(now)]
            start = max(now, datetime.combine(self.days[-1], time(), now.tzinfo)) if self.days else now
            return sorted(rule.after(start, now) for rule in rules)
        if self.span and self.days:
            return []
        days = (now.date() + self.span,) if self.span else self.days or (now.date(),)
        if self.part == "night" and self.clock and self.clock.hour % 12 < 6 and days[0] > now.date():
            days += (days[-1] + DAY,)  # Is one o'clock on Friday night a Friday?
        found = sorted(self._on(day, one, now) for day in days for one in self.times(now))
        if not (self.days or self.span) and found and found[-1] <= now and now.hour >= EVENING:
            morning = [self._on(now.date() + DAY, one, now) for one in self.times(now) if one < time(12)]
            return morning or found
        # What is past is no rival if it is Monday a week ago, or seven in the morning.
        lenient = len(days) > 1 or now.hour >= 12 or (self.clock and self.clock.hour < 8)
        return [moment for moment in found if moment > now and lenient] or found

    def at(self, clock: time) -> "When":
        return self._replace(clock=Clock(clock.hour, clock.minute, exact=True))

    def times(self, now: datetime) -> list[time]:
        if self.clock is None:
            return [time(PARTS[self.part][1])] if self.part else [now.time()] if self.span else []
        times = self.clock.times(self.part)
        later_day = self.repeat or self.span or (self.days and self.days[-1] > now.date())
        # "Tomorrow at 9" is the morning, and so is "at 9" before nine. Six could be either.
        return times[:1] if times[0].hour > 6 and (later_day or times[0] > now.time()) else times

    def _on(self, day: date, clock: time, now: datetime) -> datetime:
        past_midnight = (self.clock and self.clock.hour == 24) or (
            self.part in ("evening", "night") and clock.hour < 6 and day == now.date() and now.hour >= 6
        )
        return datetime.combine(day + DAY * bool(past_midnight), clock, now.tzinfo).astimezone(UTC)


class Run(NamedTuple):
    """Words about time that stand together."""

    start: int
    end: int
    when: When | None  # None if they name an impossible time, or contradict each other.


def fold(text: str) -> str:
    """As the patterns want it, with each character in its place."""
    return "".join(character.lower()[0] for character in text).replace("ё", "е")


def runs(text: str, now: datetime) -> Iterator[Run]:
    """`text` is folded, and has single spaces."""
    end = 0
    for word in re.finditer(r"(?<![\w:./-])[\w@]", text):
        start = position = word.start()
        if start < end:
            continue
        fields: dict[str, Any] = {}
        sound = True
        while found := _longest(text, position, now, follows=bool(fields)):
            end, name, value = found
            sound = sound and bool(value) and name not in fields
            fields[name] = value
            position = end + len(text[end:]) - len(text[end:].lstrip(" ,"))
        if fields:
            if "days" not in fields and re.search(r"\b(tonight|this (morn|after|even))", text[start:end]):
                fields["days"] = (now.date(),)
            yield Run(start, end, When(**fields) if sound else None)


_Read = Callable[[re.Match[str], datetime], object]


def _rules() -> Iterator[tuple[str, str, _Read]]:
    for words in (rf"(?:in|after|через) (?:about |примерно )?({DURATION})", rf"({DURATION}) from now"):
        yield "span", words, lambda match, now: duration(match[1])
    yield "span", r"(минут|часа|часов) через (\w+)", lambda match, now: duration(f"{match[2]} {match[1]}")
    yield from (("days", words, read) for words, read in DAYS.items())
    yield from (("repeat", words, read) for words, read in REPEATS.items())
    for words, read in CLOCKS.items():
        yield "clock", words, lambda match, now, read=read: read(match)  # type: ignore[misc]
    for part, (words, _) in PARTS.items():
        yield "part", rf"(?:in the |this |at |с )?(?:{words})", lambda match, now, part=part: part  # type: ignore[misc]


_RULES = [(name, re.compile(rf"(?:{words})(?![\w'’])"), read) for name, words, read in _rules()]
# Alone, these are more often part of the task: "take the morning pills".
_WEAK = re.compile(r"morning|afternoon|evening|night|[ap]\.?m\.?|утр[оа]|дня|вечера?|ноч[ьи]|\d\d?[./]\d\d?")


def _longest(text: str, position: int, now: datetime, *, follows: bool) -> tuple[int, str, object] | None:
    matches = [(match, name, read) for name, words, read in _RULES if (match := words.match(text, position))]
    if not matches:
        return None
    match, name, read = max(matches, key=lambda found: found[0].end())
    leads_on = text.startswith((" в ", " at "), match.end())
    if _WEAK.fullmatch(match[0]) and not follows and not leads_on:
        return None
    return match.end(), name, read(match, now)
