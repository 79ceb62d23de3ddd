"""ActivityWatch: the application in use, and whether the user is at the computer."""

import json
from collections import Counter
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import quote

from pydantic import AwareDatetime, BaseModel, TypeAdapter

from bot.connectors.base import Report
from bot.connectors.fetching import Fetcher
from core.errors import SourceError
from core.features.sources import setups
from core.features.sources.setups import address
from core.language.i18n import mark, tr
from core.status.readings import Priority, Reading, quoted

FRESH = timedelta(minutes=6)
AWAY = mark("away from the computer")
AT_WORK = mark("at the computer")


class Event(BaseModel):
    timestamp: AwareDatetime
    duration: timedelta
    data: dict[str, Any]

    @property
    def end(self) -> datetime:
        """Equal events merge, so an old one may be going on still."""
        return self.timestamp + self.duration


class ActivityWatch:
    every = timedelta(minutes=2)

    def __init__(self, setup: str, fetcher: Fetcher) -> None:
        self._url, self._titles = setups.activitywatch(setup)
        self._fetcher = fetcher

    def fetch(self, now: datetime) -> Report:
        now = now.astimezone(UTC)
        buckets = json.loads(self._get(""))
        if not any(bucket["type"] in ("afkstatus", "currentwindow") for bucket in buckets.values()):
            raise SourceError(tr("It has no watchers. Start aw-watcher-afk and aw-watcher-window."))

        def fresh(kind: str, limit: int) -> list[Event]:
            found: list[Event] = []
            for name, bucket in buckets.items():
                if bucket["type"] == kind:
                    body = self._get(f"{quote(name)}/events?limit={limit}")
                    found += TypeAdapter(list[Event]).validate_json(body)
            return [event for event in found if event.end > now - FRESH]

        states = [event.data["status"] for event in fresh("afkstatus", 1)]
        if states and "not-afk" not in states:
            return Report([Reading(AWAY, now, now + FRESH, Priority.PLACE)])
        # The window used longest counts, so that a glance at another one changes no situation.
        used: Counter[str] = Counter()
        fields = ("app", "title") if self._titles else ("app",)
        for event in fresh("currentwindow", 30):
            name = ": ".join(event.data[field] for field in fields if event.data.get(field))
            used[name] += (event.end - max(event.timestamp, now - FRESH)).seconds
        if not states and not used:
            return Report([])
        window = used.most_common(1)[0][0] if used else ""
        text = f"{AT_WORK}: {quoted(window)}" if window else AT_WORK
        return Report([Reading(text, now, now + FRESH, Priority.DEVICE)])

    def _get(self, path: str) -> bytes:
        return self._fetcher.get(address(f"{str(self._url).rstrip('/')}/api/0/buckets/{path}"))
