"""Home Assistant: presence, focus, driving and sleep."""

import json
import re
from datetime import UTC, datetime, timedelta

from bot.connectors.base import Report
from bot.connectors.fetching import Fetcher
from core.features.sources import setups
from core.features.sources.setups import SourceError, address
from core.i18n import mark
from core.status.readings import Priority, Reading, quoted

HOLDS = timedelta(minutes=6)
ASLEEP_FROM = 70  # Percent, of Android's sleep confidence.
AT_HOME, OUT, AT_PLACE = mark("at home"), mark("out and about"), mark("at a place")

# For the roles that mean busy: the status, and the states in which it holds.
_BUSY = {
    "focus": (mark("in focus mode"), {"on", "priority_only", "total_silence", "alarms_only"}),
    "driving": (mark("driving"), {"on", "in_vehicle", "automotive"}),
    "sleep": (mark("asleep"), {"on"}),
}


class HomeAssistant:
    every = timedelta(minutes=2)

    def __init__(self, setup: str, fetcher: Fetcher) -> None:
        url, self._token, self._entities = setups.homeassistant(setup)
        self._url = str(url).rstrip("/")
        self._fetcher = fetcher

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


def _percent(state: str) -> float:
    return float(state) if re.fullmatch(r"\d+(\.\d+)?", state) else 0
