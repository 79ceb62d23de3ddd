"""Home Assistant: presence, focus, driving and sleep."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from pydantic import AwareDatetime, BaseModel

from bot.connectors.base import Report
from bot.connectors.fetching import Budget, Fetcher
from core.errors import SourceError
from core.features.sources import setups
from core.features.sources.setups import address
from core.language.i18n import mark, tr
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
# A phone that is off, or an app that has stopped, leaves its last state standing. A confidence comes about
# every ten minutes. The others come only when they change, so they get the longest that they could be true.
_BELIEVED_FOR = {"focus": timedelta(hours=24), "driving": timedelta(hours=6), "sleep": timedelta(hours=12)}
_CONFIDENCE_BELIEVED_FOR = timedelta(minutes=30)


class State(BaseModel):
    state: str
    last_changed: AwareDatetime | None = None
    last_updated: AwareDatetime | None = None  # An attribute has changed.
    last_reported: AwareDatetime | None = None  # Even if nothing has.

    def is_stale(self, role: str, now: datetime) -> bool:
        heard = max(filter(None, [self.last_changed, self.last_updated, self.last_reported]), default=now)
        return now - heard > (_CONFIDENCE_BELIEVED_FOR if _percent(self.state) else _BELIEVED_FOR[role])


class HomeAssistant:
    every = timedelta(minutes=2)

    def __init__(self, setup: str, fetcher: Fetcher) -> None:
        url, self._token, self._entities = setups.homeassistant(setup)
        self._url = str(url).rstrip("/")
        self._fetcher = fetcher
        self._may_use_templates = True

    def fetch(self, now: datetime) -> Report:
        now, readings, stale = now.astimezone(UTC), [], []
        for role, entity in self._entities:
            found = self._state(entity)
            state = found.state
            if state in ("unknown", "unavailable"):
                continue
            if role == "presence":
                text = {"home": AT_HOME, "not_home": OUT}.get(state, f"{AT_PLACE}: {quoted(state)}")
                readings.append(Reading(text, now, now + HOLDS, Priority.PLACE))
            elif state.casefold() in _BUSY[role][1] or (role == "sleep" and _percent(state) >= ASLEEP_FROM):
                if found.is_stale(role, now) and self._as_reported(entity, found).is_stale(role, now):
                    stale.append(tr("{entity} has stopped updating, so I pass it over.", entity=entity))
                else:
                    readings.append(Reading(_BUSY[role][0], now, now + HOLDS, Priority.REPORTED, busy=True))
        return Report(readings, trouble=" ".join(stale))

    def _state(self, entity: str) -> State:
        try:
            answer = self._fetcher.get(address(f"{self._url}/api/states/{entity}"), self._token)
        except SourceError as error:
            raise SourceError(f"{entity}: {error}") from None
        return State.model_validate_json(answer)

    def _as_reported(self, entity: str, state: State) -> State:
        """Add when the entity last reported. /api/states freezes that time while the value stays the same."""
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        body = json.dumps({"template": f"{{{{ states['{entity}'].last_reported }}}}"}).encode()
        with suppress(SourceError, ValueError):
            if self._may_use_templates:
                answer = self._fetcher.send(
                    "POST", address(f"{self._url}/api/template"), headers, Budget(), body
                )
                # It takes an administrator's token, and to keep trying another could get this machine banned.
                self._may_use_templates = answer.status not in (401, 403)
                reported = datetime.fromisoformat(answer.content().decode().strip())
                return State.model_validate(state.model_dump() | {"last_reported": reported})
        return state


def _percent(state: str) -> float:
    return float(state) if re.fullmatch(r"\d+(\.\d+)?", state) else 0
