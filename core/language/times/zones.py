"""Time zones, by the names that people give them. Babel knows the cities and countries."""

import re
from functools import cache
from zoneinfo import available_timezones

from babel import Locale
from babel.core import get_global

from core.language import words
from core.language.i18n import LANGUAGES

# The usual short names. Each stands for its zone all year round: "3pm EST" in July is 3pm in New York.
_SHORT_NAMES = {
    "America/New_York": "et est edt eastern",
    "America/Chicago": "ct cst cdt central",
    "America/Denver": "mt mst mdt mountain",
    "America/Los_Angeles": "pt pst pdt pacific california",
    "Europe/London": "bst uk",
    "Europe/Berlin": "cet cest",
    "Europe/Moscow": "msk мск московскому санкт-петербург",
    "Asia/Almaty": "алматы",
}


def find(text: str) -> str | None:
    """An IANA name, a city in one, a country that has one zone, a short name, or an offset such as UTC+2."""
    wanted = " ".join(text.casefold().replace("_", " ").split())
    if offset := re.fullmatch(r"(?:utc|gmt)? ?([+-]) ?(\d{1,2})(?::00)?", wanted):
        sign = "-" if offset[1] == "+" else "+"  # These names invert the sign.
        wanted = f"etc/gmt{sign}{int(offset[2])}"
    if wanted in _by_name() or not re.search("[а-я]", wanted):
        return _by_name().get(wanted)
    return _by_stems().get(tuple(words.stems(wanted)))  # Russian declines a city's name.


def at(latitude: float, longitude: float) -> str:
    import tzfpy  # Its map takes 40 MB.

    zone: str = tzfpy.get_tz(longitude, latitude)
    return zone or "UTC"


@cache
def _by_name() -> dict[str, str]:
    """A later source of names overrules an earlier one."""
    zones = sorted(available_timezones(), reverse=True)
    names = {}
    for locale in map(Locale, LANGUAGES):
        for country, its_zones in get_global("territory_zones").items():
            if len(its_zones) == 1 and country in locale.territories:
                names[locale.territories[country]] = its_zones[0]
        names |= {one["city"]: zone for zone, one in locale.time_zones.items() if "city" in one}
    names = {name: zone for name, zone in names.items() if zone in zones}
    names |= {zone.rpartition("/")[2]: zone for zone in zones}
    names |= {zone: zone for zone in zones}
    folded = {name.casefold().replace("_", " "): zone for name, zone in names.items()}
    return folded | {name: zone for zone, short in _SHORT_NAMES.items() for name in short.split()}


@cache
def _by_stems() -> dict[tuple[str, ...], str]:
    return {tuple(words.stems(name)): zone for name, zone in _by_name().items() if re.search("[а-я]", name)}
