"""Polling the sources. Fetches run in threads, and a look takes only what they have already brought."""

import logging
import re
import threading
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from bot.connectors import POLLED
from bot.connectors.base import Report, report
from bot.connectors.fetching import Fetcher
from bot.service.settings import Settings
from core.assistant import Assistant
from core.features.sources.actions import SourceReport
from core.features.sources.setups import CALENDAR, LABELS, SourceError
from core.i18n import speaking
from core.profile import DAY
from core.status.readings import Priority, Reading, weight
from core.store.tables import User

log = logging.getLogger(__name__)

PROMPT = 1  # Seconds. A source that took longer last time is never waited for.


class Feed:
    def __init__(self, name: str, setup: str, fetcher: Fetcher) -> None:
        self.name, self.setup, self.source = name, setup, POLLED[name](setup, fetcher)
        self.latest: Report | SourceError | None = None
        self.stored: object = None  # What the assistant was last told, so that it is told only changes.
        self.stored_plans: object = None
        self._asked: datetime | None = None
        self._fetching = threading.Thread()
        self._prompt = True

    def refresh(self, user: User, now: datetime, patience: float) -> None:
        recent = self._asked and self._asked <= now < self._asked + self.source.every
        if not recent and not self._fetching.is_alive():
            self._asked, wait = now, patience * self._prompt
            self._fetching = threading.Thread(
                target=self._fetch, args=[user, now], name=self.name, daemon=True
            )
            self._fetching.start()
            self._fetching.join(wait)

    def _fetch(self, user: User, now: datetime) -> None:
        started, self._prompt = time.monotonic(), False
        try:
            with speaking(lambda: user.language):
                self.latest = report(self.source, now.astimezone(ZoneInfo(user.profile["timezone"])))
        except SourceError as error:
            if str(error) != str(self.latest):
                log.warning("%s, for %s: %s", LABELS[self.name], user.name, error)
            self.latest = error
        self._prompt = time.monotonic() - started < PROMPT


class Watcher:
    def __init__(self, assistant: Assistant, settings: Settings) -> None:
        self.patience = 0.0  # Seconds. A virtual clock would outrun even a prompt source, so it waits.
        self._assistant = assistant
        self._settings = settings
        self._feeds: dict[tuple[int, str], Feed] = {}
        self._without_calendar: set[int] = set()  # The users who are known to have no events stored.
        self._lock = threading.Lock()

    def look(self, user: User, owner: bool, now: datetime) -> None:
        if user.id in self._without_calendar and not (user.sources or self._settings.sources or self._feeds):
            return
        now = now.astimezone(UTC)
        with self._lock:
            for name in set(POLLED) - set(user.sources) - set(self._settings.sources if owner else ()):
                self._feeds.pop((user.id, name), None)
            for name, setup, fetcher in setups(user.sources, self._settings, owner):
                feed = self._feeds.get((user.id, name))
                if feed is None or feed.setup != setup:
                    feed = self._feeds[user.id, name] = Feed(name, setup, fetcher)
                feed.refresh(user, now, self.patience)
                self._keep(user, feed, now)
            self._drop_stale_events(user, now)

    def _drop_stale_events(self, user: User, now: datetime) -> None:
        """A calendar can also go by an undo, or from the settings while Tact is down."""
        if (user.id, CALENDAR) in self._feeds:
            self._without_calendar.discard(user.id)
        elif user.id not in self._without_calendar:
            event_id = f"{CALENDAR}/{user.id}/{now.isoformat()}"
            self._assistant.handle(SourceReport(user=user.id, id=event_id, at=now, source=CALENDAR, plans=[]))
            self._without_calendar.add(user.id)

    def _keep(self, user: User, feed: Feed, now: datetime) -> None:
        if (latest := feed.latest) is None:
            return  # What it said before a restart holds until it has answered.
        reading = _under_way(latest, now) if isinstance(latest, Report) else None
        state = reading, latest, user.answers  # The user may have switched it off and on.
        if state == feed.stored:
            return
        plans, trouble = (latest.plans, "") if isinstance(latest, Report) else (None, f"⚠️ {latest}")
        plans_state = plans, user.created_at  # Erasing the user's data renews that.
        self._assistant.handle(
            SourceReport(
                user=user.id,
                id=f"{feed.name}/{user.id}/{now.isoformat()}",
                at=now,
                source=feed.name,
                reading=reading or Reading(trouble, now, now + DAY, Priority.ASIDE),
                plans=None if plans_state == feed.stored_plans else plans,
            )
        )
        feed.stored, feed.stored_plans = state, plans_state


def _under_way(latest: Report, now: datetime) -> Reading | None:
    """The weightiest reading, with the names of any others."""
    under_way = [one for one in latest.readings if one.since <= now < one.until]
    if not under_way:
        return None
    first, *others = sorted(under_way, key=weight, reverse=True)
    names = dict.fromkeys(name for one in others[:2] for name in re.findall("“.*”", one.text))
    more = [name for name in names if name not in first.text and "“" in first.text]
    return first._replace(text=", ".join([first.text, *more]))


def setups(own: dict[str, str], settings: Settings, owner: bool) -> Iterator[tuple[str, str, Fetcher]]:
    """A user's own set-up of a source stands in place of the operator's."""
    for name in POLLED:
        if name in own:
            yield name, own[name], Fetcher(private_hosts=settings.private_hosts)
        elif owner and name in settings.sources:
            yield name, settings.sources[name], Fetcher(trusted=True)
