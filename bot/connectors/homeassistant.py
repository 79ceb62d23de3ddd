"""Home Assistant: presence, focus, driving and sleep."""

import json
import re
from datetime import UTC, datetime, timedelta

from bot.connectors.base import Report, SourceError
from bot.connectors.fetching import Fetcher, address
from core.i18n import mark, tr
from core.status.readings import Priority, Reading, quoted

HOLDS = timedelta(minutes=6)
ASLEEP_FROM = 70  # Percent, of Android's sleep confidence.
AT_HOME, OUT, AT_PLACE = mark("at home"), mark("out and about"), mark("at a place")

# Each role, and the words in an entity's id that suggest it.
ROLES = {
    "presence": r"^(person|device_tracker)\.",
    "focus": r"focus|do_not_disturb|dnd",
    "driving": r"android_auto|driving|activity$|carplay",
    "sleep": r"sleep|in_bed",
}
# For the roles that mean busy: the status, and the states in which it holds.
_BUSY = {
    "focus": (mark("in focus mode"), {"on", "priority_only", "total_silence", "alarms_only"}),
    "driving": (mark("driving"), {"on", "in_vehicle", "automotive"}),
    "sleep": (mark("asleep"), {"on"}),
}


class HomeAssistant:
    every = timedelta(minutes=2)

    def __init__(self, setup: str, fetcher: Fetcher) -> None:
        """Its URL, a long-lived token, and entities such as person.me or sleep=binary_sensor.bed."""
        words = setup.replace(",", " ").split()
        if len(words) < 3 or not words[1].isascii():
            raise SourceError(tr("Give its address, a long-lived token, and entities such as person.me."))
        self._url, self._token, self._fetcher = str(address(words[0])).rstrip("/"), words[1], fetcher
        self._entities = [_entity(word, place) for place, word in enumerate(words[2:], start=1)]

    def fetch(self, now: datetime) -> Report:
        now, readings = now.astimezone(UTC), []
        for role, entity in self._entities:
            try:
                state = json.loads(
                    self._fetcher.get(address(f"{self._url}/api/states/{entity}"), self._token)
                )["state"]
            except SourceError as error:
                raise SourceError(f"{entity}: {error}") from None
            if state in ("unknown", "unavailable"):
                continue
            if role == "presence":
                text = {"home": AT_HOME, "not_home": OUT}.get(state, f"{AT_PLACE}: {quoted(state)}")
                readings.append(Reading(text, now, now + HOLDS, Priority.PLACE))
            elif state.casefold() in _BUSY[role][1] or (role == "sleep" and _percent(state) >= ASLEEP_FROM):
                readings.append(Reading(_BUSY[role][0], now, now + HOLDS, Priority.REPORTED, busy=True))
        return Report(readings)


def _entity(word: str, place: int) -> tuple[str, str]:
    """An error gives its place and not its text, which may be a misplaced token."""
    role, _, entity = word.rpartition("=")
    role = role or next((name for name, hints in ROLES.items() if re.search(hints, entity)), "")
    if role not in ROLES or not re.fullmatch(r"[a-z_]+\.[a-z0-9_]+", entity):
        text = tr(
            "Write entity {n} as ROLE=ID, such as sleep=binary_sensor.bed. The roles: {roles}.",
            n=place,
            roles=", ".join(ROLES),
        )
        raise SourceError(text)
    return role, entity


def _percent(state: str) -> float:
    return float(state) if re.fullmatch(r"\d+(\.\d+)?", state) else 0
