"""Finding the words about time in a line."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import cache, partial
from typing import Any, NamedTuple

from core.profile import DAY
from core.text import flatten
from core.times import recurring, zones
from core.times.clocks import CLOCKS, PARTS
from core.times.dates import DAYS, Days
from core.times.durations import DURATION, duration
from core.times.recurring import ENDINGS, PERIOD, REPEATS, Ending
from core.times.when import When

LONGEST = 120  # Characters in a line that is only a time.

_Reader = Callable[[re.Match[str], datetime], object]

# Alone, these are more often part of the task: "take the morning pills".
_WEAK = re.compile(r"morning|afternoon|evening|night|[ap]\.?m\.?|утр[оа]|дня|вечера?|ноч[ьи]|\d\d?[./]\d\d?")
_ZONES = (
    *(rf"\(?(?:in )?(?P<zone>[\w/-]+(?: [\w-]+){{{more}}}) time\)?" for more in range(3)),
    r"\(?(?P<zone>(?:utc|gmt)(?: ?[+-] ?\d\d?)?|\w+/\w+)\)?",
    r"\(?(?P<zone>[ecmp][sd]?t|cest|cet|bst|msk|мск|eastern|pacific)\)?",
    r"по (?:времени )?(?P<zone>[\w-]+)(?: времени)?",
)


class Run(NamedTuple):
    """Words about time that stand together."""

    start: int
    end: int
    when: When | None  # None if they name an impossible time, or contradict each other.


def fold(text: str) -> str:
    """In lower case, as the patterns want it, with each character still in its place."""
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
            position = len(text) - len(text[end:].lstrip(" ,"))
        if "days" not in fields and re.search(r"\b(tonight|this (morn|after|even))", text[start:end]):
            fields["days"] = (now.date(),)
        if fields:
            yield Run(start, end, When(**fields) if sound else None)


def read(line: str, now: datetime) -> When | None:
    """What a line says if it is a time and nothing else. An impossible time gives an empty `When`."""
    if len(line) > LONGEST:
        return None
    text = fold(flatten(line)).strip(" .!")
    text = re.sub(r"^(?:(?:yes|no|ok|okay|sorry|make it|i meant?|да|нет|давай|тогда|на)\b[ ,]*)+", "", text)
    text = re.sub(r",? (?:please|then|instead|пожалуйста)$", "", text)
    for attempt in (text, f"at {text}", f"in {text}", f"on {text}"):
        run = next(runs(attempt, now), None)
        if run and (run.start, run.end) == (0, len(attempt)):
            return run.when or When()
    return None


def days_in(line: str, now: datetime) -> Days:
    """Each day that a line can mean, if it is a day and nothing else."""
    said = read(line, now) or When()
    if said.repeat or said.lead or said.ending:
        return ()
    if said.span and not said.span % DAY:
        return (now.date() + said.span,)
    return said.days or ()


def time_until(line: str, now: datetime) -> timedelta | None:
    """How long it is till the clock next shows this."""
    said = read(line, now) or When()
    meant = [said]
    if said.clock and not said.days:
        meant = [said._replace(days=(day,)) for day in (now.date(), now.date() + DAY)]
    return min((moment - now for one in meant for moment in one.moments(now) if moment > now), default=None)


def _longest(text: str, position: int, now: datetime, *, follows: bool) -> tuple[int, str, object] | None:
    """Where the longest phrase at this position ends, the field of `When` that it gives, and its value."""
    if follows and (zone := _zone(text, position)):
        return zone[0], "zone", zone[1]
    matches = [
        (match, name, reader) for name, words, reader in _rules() if (match := words.match(text, position))
    ]
    if not matches:
        return None
    match, name, reader = max(matches, key=lambda found: found[0].end())
    leads_on = text.startswith((" в ", " at "), match.end())
    if _WEAK.fullmatch(match[0]) and not follows and not leads_on:
        return None
    return match.end(), name, reader(match, now)


def _zone(text: str, position: int) -> tuple[int, str] | None:
    for pattern in _ZONES:
        match = re.compile(rf"(?:{pattern})(?![\w:+-])").match(text, position)
        if match and (zone := zones.find(match["zone"])):
            return match.end(), zone
    return None


@cache
def _rules() -> list[tuple[str, re.Pattern[str], _Reader]]:
    """Each a field of `When`, the words for it, and how to read them. They take a while to compile."""
    rules: list[tuple[str, str, _Reader]] = [
        ("span", rf"(?:in|after|через) (?:about |примерно )?({DURATION})", _span),
        ("span", rf"({DURATION}) from now", _span),
        ("span", r"(минут|часа|часов) через (\w+)", lambda match, now: duration(f"{match[2]} {match[1]}")),
        ("lead", rf"({PERIOD}|the day|the week) (?:before(?:hand)?|earlier|in advance|ahead(?: of)?)", _lead),
        ("lead", rf"за ({PERIOD})(?: до|(?=\W*$))", _lead),
    ]
    for words, read_days in DAYS.items():
        rules.append(("days", rf"(?:(?:starting|beginning)(?: from)? |начиная со? )?(?:{words})", read_days))
        rules.append(("ending", rf"(?:until|till|through|до) (?:{words})", partial(_last_day, read_days)))
    for name, table in (("repeat", REPEATS), ("ending", ENDINGS), ("clock", CLOCKS)):
        rules += [(name, words, partial(_timeless, reader)) for words, reader in table.items()]
    for part, (words, _) in PARTS.items():
        rules.append(("part", rf"(?:in the |this |at |с )?(?:{words})", partial(_constant, part)))
    return [(name, re.compile(rf"(?:{words})(?![\w'’])"), reader) for name, words, reader in rules]


def _span(match: re.Match[str], now: datetime) -> timedelta | None:
    return duration(match[1])


def _lead(match: re.Match[str], now: datetime) -> object:
    return recurring.period(match[1].replace("the ", "a "))


def _last_day(read_days: Callable[..., Days], match: re.Match[str], now: datetime) -> Ending | None:
    days = read_days(match, now)
    ambiguous = len(days) > 1 and "/" in match[0]
    return Ending(day=days[-1]) if days and not ambiguous else None


def _timeless(reader: Callable[[re.Match[str]], object], match: re.Match[str], now: datetime) -> object:
    return reader(match)


def _constant(value: str, match: re.Match[str], now: datetime) -> str:
    return value
