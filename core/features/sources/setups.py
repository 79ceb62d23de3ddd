"""The sources, and the line of set-up that each takes. The connectors in `bot` do the fetching."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import httpx

from core.errors import SourceError
from core.features import agenda, mail, news, weather
from core.features.sources import mailboxes
from core.language.i18n import mark, tr
from core.language.text import digest

CALENDAR, CALDAV, FEED, WEATHER = agenda.CALENDAR, agenda.CALDAV, news.FEED, weather.WEATHER
ACTIVITYWATCH, HOMEASSISTANT = "activitywatch", "homeassistant"
CARDDAV, MAIL = "carddav", mail.MAIL
SEVERAL = (CALENDAR, CALDAV, CARDDAV, FEED, MAIL)  # A user can have more than one of these.
MOST = 50  # Of each.
POLLED = (*SEVERAL, WEATHER, ACTIVITYWATCH, HOMEASSISTANT)  # We ask these. The others tell us.
WEBHOOK, LAPTOP, DISCORD = "webhook", "laptop", "discord"

LABELS = {
    CALENDAR: mark("Calendar"),
    CALDAV: "CalDAV",
    CARDDAV: "CardDAV",
    MAIL: mark("Mail"),
    FEED: mark("Feed"),
    WEATHER: mark("Weather"),
    ACTIVITYWATCH: "ActivityWatch",
    HOMEASSISTANT: "Home Assistant",
    WEBHOOK: mark("Webhook"),
    LAPTOP: mark("Laptop"),
    DISCORD: "Discord",
}

_SITE = re.compile(r"https?://\S+|\b[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{2,}(?:/\S*)?", re.IGNORECASE)
_COORDINATES = re.compile(r"([-+]?\d+(?:\.\d+)?)\s*[,\s]\s*([-+]?\d+(?:\.\d+)?)")

# Each role of a Home Assistant entity, and the words in an id that suggest it.
_ROLES = {
    "presence": r"^(person|device_tracker)\.",
    "focus": r"focus|do_not_disturb|dnd",
    "driving": r"android_auto|driving|activity$|carplay",
    "sleep": r"sleep|in_bed",
}


class ActivityWatchSetup(NamedTuple):
    url: httpx.URL
    titles: bool  # Whether window titles may be read.


class HomeAssistantSetup(NamedTuple):
    url: httpx.URL
    token: str
    entities: list[tuple[str, str]]  # Each a role and an id.


class CalDavSetup(NamedTuple):
    url: httpx.URL
    user: str
    password: str


def check(name: str, setup: str, *, files_allowed: bool = False) -> None:
    """Refuse a polled source's set-up if it cannot be used."""
    if name == HOMEASSISTANT:
        homeassistant(setup)
    elif name == ACTIVITYWATCH:
        activitywatch(setup)
    elif name in (CALDAV, CARDDAV):
        caldav(setup)
    elif name == MAIL:
        mailboxes.parse(setup)
    elif name == WEATHER:
        coordinates(setup)
    elif "://" in setup or not files_allowed:
        address(setup)


def each(own: Mapping[str, str], name: str) -> list[str]:
    """A user's set-ups of one kind."""
    return own[name].split("\n") if name in own else []


def split(name: str, text: str, *, files_allowed: bool = False) -> list[str]:
    """Split several calendars, feeds or mailboxes. A comma inside an address or a file's name stays."""
    if name == MAIL:
        return [mailboxes.as_url(box) for box in re.split(r"[\s,]+(?=imaps?://)", text.strip(" ,"))]
    if name not in (CALENDAR, FEED):
        return [" ".join(text.split())]
    if files_allowed:
        whole = "://" not in text and Path(text).expanduser().is_file()
        parts = [text] if whole else re.split(r"\s*,\s+|\s*,(?=\w+://|[/~.]|[\w/-]+\.\w+(?:,|$)|$)", text)
    else:
        parts = [with_scheme(one) if name == FEED else one for one in re.split(r",?\s+|,(?=\w+://)", text)]
    return [one.strip() for one in parts if one.strip()] or [""]


def key(name: str, setup: str) -> str:
    """It names a source without giving its secret away. A new password makes no new calendar."""
    if name in (CALDAV, CARDDAV):
        setup = " ".join(setup.split()[:2])
    elif name == MAIL:
        setup = repr(tuple(mailboxes.parse(setup)._replace(password="")))
    return f"{name}/{digest(setup)}"


def reads_as(name: str) -> str:
    """All calendars give one reading between them."""
    return CALENDAR if name in (CALDAV, CARDDAV) else name


def host(setup: str) -> str:
    """The part that is safe to show."""
    with suppress(SourceError):
        return (mailboxes.parse(setup) if setup.startswith("imap") else address(setup.partition(" ")[0])).host
    return tr("a file")


def site_in(text: str) -> str:
    """The first address in a sentence, or nothing."""
    found = _SITE.search(text)
    return found[0].rstrip(".,!?)") if found else ""


def with_scheme(text: str) -> str:
    return f"https://{text}" if "://" not in text and _SITE.fullmatch(text) else text


def caldav(setup: str) -> CalDavSetup:
    """Its URL, the user's name and their password."""
    match setup.split(maxsplit=2):
        case [url, user, password]:
            return CalDavSetup(address(url), user, password)
    raise SourceError(tr("Give its address, your user name and your password, with spaces between them."))


def coordinates(place: str) -> tuple[float, float] | None:
    """None for the name of a town."""
    match = _COORDINATES.fullmatch(place.strip())
    if match and abs(float(match[1])) <= 90 and abs(float(match[2])) <= 180:
        return float(match[1]), float(match[2])
    if match:
        raise SourceError(
            tr("Give a latitude from -90 to 90 and a longitude from -180 to 180, such as 52.52,13.41.")
        )
    if "://" in place or len(place) > 100 or not any(map(str.isalpha, place)):
        raise SourceError(tr("Give your town, or its coordinates, such as 52.52,13.41."))
    return None


def address(text: str) -> httpx.URL:
    with suppress(httpx.InvalidURL, ValueError):
        url = httpx.URL(text.strip("<>"))
        url = url.copy_with(scheme="https") if url.scheme in ("webcal", "webcals") else url
        if url.scheme in ("http", "https") and url.host and " " not in text:
            return url
    raise SourceError(tr("Give an address that starts with https:// or http://."))


def activitywatch(setup: str) -> ActivityWatchSetup:
    """Its URL, and then "titles" if window titles may be read."""
    url = setup.removesuffix(" titles")
    return ActivityWatchSetup(address(url.strip()), titles=url != setup)


def homeassistant(setup: str) -> HomeAssistantSetup:
    """Its URL, a long-lived token, and entities such as person.me or sleep=binary_sensor.bed."""
    words = setup.replace(",", " ").split()
    if len(words) < 3 or not words[1].isascii():
        raise SourceError(tr("Give its address, a long-lived token, and entities such as person.me."))
    url = address(words[0])
    entities = [_entity(word, place) for place, word in enumerate(words[2:], start=1)]
    return HomeAssistantSetup(url, words[1], entities)


def _entity(word: str, place: int) -> tuple[str, str]:
    """An error gives its place and not its text, which may be a misplaced token."""
    role, _, entity = word.rpartition("=")
    role = role or next((name for name, hints in _ROLES.items() if re.search(hints, entity)), "")
    if role not in _ROLES or not re.fullmatch(r"[a-z_]+\.[a-z0-9_]+", entity):
        text = tr(
            "Write entity {n} as ROLE=ID, such as sleep=binary_sensor.bed. The roles: {roles}.",
            n=place,
            roles=", ".join(_ROLES),
        )
        raise SourceError(text)
    return role, entity
