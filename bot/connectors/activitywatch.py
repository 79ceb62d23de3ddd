"""ActivityWatch: the application in use, and whether the user is at the computer."""

import json
from collections import Counter
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import quote

from pydantic import AwareDatetime, BaseModel, TypeAdapter

from bot.connectors.base import Report, SourceError
from bot.connectors.fetching import Fetcher, address
from core.i18n import mark, tr
from core.status.readings import Priority, Reading, quoted

FRESH = timedelta(minutes=6)
AWAY, AT_WORK = mark("away from the computer"), mark("at the computer")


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
        """Its URL, and then "titles" if window titles may be read."""
        url = setup.removesuffix(" titles")
        self._url, self._titles, self._fetcher = address(url.strip()), url != setup, fetcher

    def fetch(self, now: datetime) -> Report:
        now = now.astimezone(UTC)
        buckets = json.loads(self._get(""))
        if not any(bucket["type"] in ("afkstatus", "currentwindow") for bucket in buckets.values()):
            raise SourceError(tr("It has no watchers. Start aw-watcher-afk and aw-watcher-window."))

        def fresh(kind: str, limit: int) -> list[Event]:
            paths = (
                f"{quote(name)}/events?limit={limit}" for name in buckets if buckets[name]["type"] == kind
            )
            found = (one for path in paths for one in TypeAdapter(list[Event]).validate_json(self._get(path)))
            return [event for event in found if event.end > now - FRESH]

        states = [event.data["status"] for event in fresh("afkstatus", 1)]
        if states and "not-afk" not in states:
            return Report([Reading(AWAY, now, now + FRESH, Priority.PLACE)])
        used: Counter[str] = Counter()  # So that a glance at another window changes no situation.
        for event in fresh("currentwindow", 30):
            name = ": ".join(
                filter(None, map(event.data.get, ("app", "title") if self._titles else ("app",)))
            )
            used[name] += (event.end - max(event.timestamp, now - FRESH)).seconds
        text = AT_WORK + "".join(f": {quoted(name)}" for name, _ in used.most_common(1) if name)
        return Report([Reading(text, now, now + FRESH, Priority.DEVICE)] if states or used else [])

    def _get(self, path: str) -> bytes:
        return self._fetcher.get(address(f"{str(self._url).rstrip('/')}/api/0/buckets/{path}"))
