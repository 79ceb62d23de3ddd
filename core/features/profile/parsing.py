"""Reading times, zones and lists as people type them."""

import re

from core.errors import InputError
from core.i18n import tr
from core.profile import MAX_PER_DAY, QuietHours
from core.text import unless_none
from core.times import finding, zones

_CLOCK = r"\d{1,2}(?:[:.]\d\d)?\s*(?:[ap]m)?|noon|midnight"


def quiet_hours(text: str) -> QuietHours | None:
    text = text.casefold().strip()
    if text in ("off", "none", "aus", "keine", "nein", "нет"):
        return None
    problem = InputError(
        tr("Give quiet hours as two different times, such as 22:00-08:00 or 11pm to 7am, or say off.")
    )
    match = re.fullmatch(rf"(?:(?:from|с)\s+)?({_CLOCK})\s*(?:[-–—\s]|to|until|till|до)\s*({_CLOCK})", text)
    if match is None and (said := finding.hours(text)):
        return QuietHours(start=said[0], end=said[1])
    first, second = map(finding.clock, match.groups()) if match else (None, None)
    if not (match and first and second) or first[0].as_written == second[0].as_written:
        raise problem
    start, end = first[0].as_written, second[0].as_written
    # "11-7" is hardly twenty hours of quiet, and "10-7am" hardly starts in the morning.
    if match[1].strip().isdecimal() and end.hour < start.hour <= 12:
        raise InputError(
            tr("Is that {n}am or {n}pm? Write it like 22:00-08:00 or 11pm to 7am.", n=start.hour)
        )
    return QuietHours(start=start, end=end)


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
    parts = (part.strip(" .") for part in re.split(r"[;\n]|,(?!\d{3})", text if unless_none(text) else ""))
    return tuple(dict.fromkeys(re.sub("^(and|und) ", "", part) for part in parts if part))
