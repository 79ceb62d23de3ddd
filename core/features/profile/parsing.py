"""Reading times, zones and lists as people type them."""

import re
from datetime import datetime
from itertools import groupby

from core.errors import InputError
from core.language.i18n import tr
from core.language.text import split, unless_none
from core.language.times import finding, windows, zones
from core.profile import MAX_PER_DAY, USUAL_NIGHT, QuietHours, QuietWindow

_CLOCK = r"\d{1,2}(?:[:.]\d\d)?\s*(?:[ap]m)?|noon|midnight"
_RANGE = re.compile(rf"(?:(?:from|с)\s+)?({_CLOCK})\s*(?:[-–—\s]|to|until|till|до)\s*({_CLOCK})")
_OFF = ("off", "none", "aus", "keine", "nein", "нет")
_UNITS = {
    "Celsius": ("c", "celsius", "metric", "цельсий"),
    "Fahrenheit": ("f", "fahrenheit", "imperial", "фаренгейт"),
}


def quiet_windows(text: str, now: datetime) -> list[QuietWindow]:
    """Read a list such as "22:00-07:00, weekdays 17:00-20:00, Sunday". "Off" is an empty one."""
    text = text.casefold().strip()
    entries = re.split(r"\s*[,;]\s*|\s+(?:and|und|и)\s+", text)
    if text in _OFF or all(map(_RANGE.fullmatch, entries)):
        return [QuietWindow(start=hours.start, end=hours.end) for hours in map(quiet_hours, entries) if hours]
    found = windows.phrases(text, now)
    rest = windows.blanked(text, found)
    listed = groupby(found, lambda phrase: rest.count(",", 0, phrase.start))
    read = [window for _, entry in listed for window in windows.of(text, list(entry), USUAL_NIGHT)]
    if not read or re.search(r"\d", rest):
        raise _unreadable_hours()
    return read


def quiet_hours(text: str) -> QuietHours | None:
    text = text.casefold().strip()
    if text in _OFF:
        return None
    match = _RANGE.fullmatch(text)
    if match is None and (said := finding.hours(text)):
        return QuietHours(start=said[0], end=said[1])
    first, second = map(finding.clock, match.groups()) if match else (None, None)
    if not (match and first and second) or first[0].as_written == second[0].as_written:
        raise _unreadable_hours()
    start, end = first[0].as_written, second[0].as_written
    # "11-7" is hardly twenty hours of quiet, and "10-7am" hardly starts in the morning.
    if match[1].strip().isdecimal() and end.hour < start.hour <= 12:
        raise InputError(
            tr("Is that {n}am or {n}pm? Write it like 22:00-08:00 or 11pm to 7am.", n=start.hour)
        )
    return QuietHours(start=start, end=end)


def _unreadable_hours() -> InputError:
    return InputError(
        tr("Give quiet hours as two different times, such as 22:00-08:00 or 11pm to 7am, or say off.")
    )


def units(text: str) -> str:
    for name, spellings in _UNITS.items():
        if text.casefold().strip(" °.") in spellings:
            return name
    raise InputError(tr("Say Celsius or Fahrenheit."))


def timezone(text: str) -> str:
    if zone := zones.find(text):
        return zone
    raise InputError(
        tr("I don't know that time zone. Try your capital, a name such as Asia/Kolkata, or UTC+2.")
    )


def per_day(text: str) -> int:
    numbers = re.findall(r"\d+", text)
    if (
        len(numbers) == 1
        and 1 <= int(numbers[0]) <= MAX_PER_DAY
        and not re.search("hour|week|min|stunde|woche|час|недел|мин|-", text.casefold())
    ):
        return int(numbers[0])
    raise InputError(
        tr("Give a number of nudges a day, from 1 to {n}. /pause stops them altogether.", n=MAX_PER_DAY)
    )


def items(text: str) -> tuple[str, ...]:
    parts = (part.strip(" .") for part in split(r"[;\n]|,(?!\d{3})", text if unless_none(text) else ""))
    return tuple(dict.fromkeys(re.sub("^(and|und) ", "", part) for part in parts if part))
