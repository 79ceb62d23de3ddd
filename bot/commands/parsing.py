"""Reading times, zones and lists as people type them."""

import re
from zoneinfo import available_timezones

from core.errors import InputError
from core.i18n import tr
from core.profile import MAX_PER_DAY, QuietHours
from core.times import clocks

_RUSSIAN_CITIES = {
    "москва": "moscow", "санкт-петербург": "moscow", "калининград": "kaliningrad", "самара": "samara",
    "екатеринбург": "yekaterinburg", "омск": "omsk", "новосибирск": "novosibirsk", "иркутск": "irkutsk",
    "красноярск": "krasnoyarsk", "владивосток": "vladivostok", "минск": "minsk", "киев": "kyiv",
    "алматы": "almaty", "ташкент": "tashkent", "тбилиси": "tbilisi", "ереван": "yerevan", "берлин": "berlin",
}  # fmt: skip
_CLOCK = r"\d{1,2}(?:[:.]\d\d)?\s*(?:[ap]m)?|noon|midnight"


def quiet_hours(text: str) -> QuietHours | None:
    text = text.casefold().strip()
    if text in ("off", "none", "нет"):
        return None
    problem = InputError(
        tr("Give quiet hours as two different times, such as 22:00-08:00 or 11pm to 7am, or say off.")
    )
    match = re.fullmatch(rf"(?:(?:from|с)\s+)?({_CLOCK})\s*(?:[-–—\s]|to|until|till|до)\s*({_CLOCK})", text)
    first, second = map(clocks.read, match.groups()) if match else (None, None)
    if not (match and first and second) or first.as_written == second.as_written:
        raise problem
    start, end = first.as_written, second.as_written
    # "11-7" is hardly twenty hours of quiet, and "10-7am" hardly starts in the morning.
    if match[1].strip().isdecimal() and end.hour < start.hour <= 12:
        raise InputError(
            tr("Is that {n}am or {n}pm? Write it like 22:00-08:00 or 11pm to 7am.", n=start.hour)
        )
    return QuietHours(start=start, end=end)


def timezone(text: str) -> str:
    """An IANA name, the city in one, or a whole-hour offset such as UTC+2."""
    wanted = "_".join(text.casefold().split())
    wanted = _RUSSIAN_CITIES.get(wanted, wanted)
    if offset := re.fullmatch(r"(?:utc|gmt)?_?([+-])_?(\d{1,2})(?::00)?", wanted):
        wanted = f"etc/gmt{'-' if offset[1] == '+' else '+'}{int(offset[2])}"  # These names invert the sign.
    zones = sorted(available_timezones(), key=lambda zone: (zone.casefold() != wanted, zone))
    for zone in zones:
        if wanted in (zone.casefold(), zone.casefold().rpartition("/")[2]):
            return zone
    raise InputError(
        tr("I don't know that time zone. Try your capital, a name such as Asia/Kolkata, or UTC+2.")
    )


def per_day(text: str) -> int:
    numbers = re.findall(r"\d+", text)
    if (
        len(numbers) == 1
        and 1 <= int(numbers[0]) <= MAX_PER_DAY
        and not re.search("hour|week|min|час|недел|мин|-", text)
    ):
        return int(numbers[0])
    raise InputError(
        tr("Give a number of nudges a day, from 1 to {n}. /pause stops them altogether.", n=MAX_PER_DAY)
    )


def prose(text: str) -> str:
    return (
        "" if text.casefold() in ("none", "nothing", "no", "-", "нет", "ничего") else " ".join(text.split())
    )


def items(text: str) -> tuple[str, ...]:
    parts = (part.strip(" .") for part in re.split(r"[;\n]|,(?!\d{3})", text if prose(text) else ""))
    return tuple(dict.fromkeys(part.removeprefix("and ") for part in parts if part))
