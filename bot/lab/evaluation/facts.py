"""Which matters a nudge is about, and whether it has their days and times right."""

import calendar
import re
from collections.abc import Sequence
from datetime import datetime

from bot.lab.simulation.matters import EVENT_LENGTH, Matter
from core.profile import DAY

ROOT = 5  # Letters. Words that begin alike for this long count as one.
ENOUGH = 0.6  # The share of a name's words that a nudge has to have.

_TIME = re.compile(r"\b(\d{1,2})(?::(\d\d) ?(?:([ap])\.?m\b)?| ?([ap])\.?m\b)", re.IGNORECASE)


def matters_in(text: str, at: datetime, matters: Sequence[Matter]) -> list[Matter]:
    """A nudge may raise further matters, each on a line that begins with a bullet."""
    found: list[Matter] = []
    for part in text.split("\n•"):
        named = [one for one in matters if one.known <= at and named_in(part, one.names)]
        # A birthday goes by a person's name alone, which an event or a task may hold too.
        found += [one for one in named if one.reason != "birthday"] or named
    return list(dict.fromkeys(found))


def named_in(text: str, names: Sequence[str]) -> list[str]:
    said = _roots(text)

    def is_named(name: str) -> bool:
        roots = _roots(name, shortest=4) or _roots(name)
        return len(roots & said) >= ENOUGH * len(roots) > 0

    return list(filter(is_named, names))


def is_true(text: str, at: datetime, matters: Sequence[Matter]) -> bool:
    """Every time and every English day in the text belongs to one of the matters."""
    for matter in matters:  # A headline may name a day of its own.
        for name in matter.names:
            text = text.replace(name, "")
    starts = [moment for one in matters for moment in one.moments]
    times = {(one.hour, one.minute) for start in starts for one in (start, start + EVENT_LENGTH)}
    days = {one.date() for one in starts}
    wrong_days = [
        name
        for weekday in set(range(7)) - {one.weekday() for one in days}
        for name in (calendar.day_name[weekday], calendar.day_abbr[weekday])
    ]
    if (at + DAY).date() not in days:
        wrong_days += ["tomorrow", "Tomorrow"]
    return set(_times(text)) <= times and set(wrong_days).isdisjoint(re.findall(r"\w+", text))


def _times(text: str) -> list[tuple[int, int]]:
    found = []
    for hour, minute, *halves in _TIME.findall(text):
        half = "".join(halves).lower()
        found.append((int(hour) % 12 + 12 * (half == "p") if half else int(hour), int(minute or 0)))
    return found


def _roots(text: str, shortest: int = 1) -> set[str]:
    return {word[:ROOT] for word in re.findall(r"\w+", text.casefold()) if len(word) >= shortest}
