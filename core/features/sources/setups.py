"""The sources, and the line of set-up that each takes. The connectors in `bot` do the fetching."""

import re
from contextlib import suppress
from typing import NamedTuple

import httpx

from core.errors import InputError
from core.i18n import mark, tr

CALENDAR, ACTIVITYWATCH, HOMEASSISTANT = "calendar", "activitywatch", "homeassistant"
POLLED = (CALENDAR, ACTIVITYWATCH, HOMEASSISTANT)  # We ask these. The others tell us.
WEBHOOK, LAPTOP, DISCORD = "webhook", "laptop", "discord"

LABELS = {
    CALENDAR: mark("Calendar"),
    ACTIVITYWATCH: "ActivityWatch",
    HOMEASSISTANT: "Home Assistant",
    WEBHOOK: mark("Webhook"),
    LAPTOP: mark("Laptop"),
    DISCORD: "Discord",
}

# Each role of a Home Assistant entity, and the words in an id that suggest it.
_ROLES = {
    "presence": r"^(person|device_tracker)\.",
    "focus": r"focus|do_not_disturb|dnd",
    "driving": r"android_auto|driving|activity$|carplay",
    "sleep": r"sleep|in_bed",
}


class SourceError(InputError):
    """Its text holds no URL and no token: both are secrets."""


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
    elif "://" in setup or not files_allowed:
        address(setup)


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
