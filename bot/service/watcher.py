"""Polling the sources. Fetches run in threads, and a look takes only what they have already brought."""

import logging
import re
import threading
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from bot.connectors.base import Report, Resumable, report
from bot.service.background import Recurring
from bot.service.settings import Settings
from bot.service.subscriptions import Subscription, in_use
from core.assistant import Assistant
from core.errors import SourceError
from core.features import mail
from core.features.news import FeedReport
from core.features.sources import setups
from core.features.sources.actions import SourceReport, SourcesInUse
from core.features.sources.setups import CALENDAR, LABELS, SEVERAL, WEATHER
from core.language.i18n import speaking
from core.profile import DAY, FOREVER
from core.status.readings import Priority, Reading, one_line, weight
from core.store import sources
from core.store.source_health import Attempt
from core.store.tables import User

log = logging.getLogger(__name__)

HEARTBEAT = timedelta(minutes=20)  # How often the assistant hears that a calendar is unchanged.
LOGS_IN = 5  # Seconds that a mailbox may take and still count as prompt.


class Poll:
    """One source of one user."""

    def __init__(self, subscription: Subscription, assistant: Assistant, last: datetime | None) -> None:
        self.subscription, self._source = subscription, subscription.connect()
        self.latest: Report | SourceError | None = None
        self.readings: Sequence[Reading] = ()
        self.retired = False
        self._assistant = assistant
        self._told: Report | None = None
        self._noted: Attempt | None = None
        self._noted_at = FOREVER
        self._cursor = ""
        self._recurring = Recurring(
            self._source.every, LOGS_IN if subscription.kind == mail.MAIL else 1, last
        )

    def refresh(self, user: User, now: datetime, patience: float) -> None:
        self._recurring.start_if_due(partial(self._fetch, user, now), now, patience)

    def _fetch(self, user: User, now: datetime) -> Callable[[], None] | None:
        if isinstance(self._source, Resumable):
            with self._assistant.store.turn(user.id, now) as turn:
                self._cursor = mail.cursor(turn, self.subscription.key)
            self._source.resume(self._cursor)
        try:
            with speaking(lambda: user.language):
                self.latest = report(self._source, now.astimezone(ZoneInfo(user.profile["timezone"])))
            self.readings = self.latest.readings
        except SourceError as error:
            if str(error) != str(self.latest):
                log.warning("%s, for %s: %s", LABELS[self.subscription.kind], user.name, error)
            self.latest = error
            if setups.reads_as(self.subscription.kind) != CALENDAR:  # Its meetings still take place.
                self.readings = ()
        return partial(self._tell, self.latest, _header(user, self.subscription.key, now))

    def _tell(self, latest: Report | SourceError, header: dict[str, Any]) -> None:
        """Pass on what has changed, and how the fetch went."""
        if self.retired:
            return
        kind, key, now = self.subscription.kind, self.subscription.key, header["at"]
        content: dict[str, Any] = {}
        if isinstance(latest, SourceError):
            attempt = Attempt(answered=False, trouble=str(latest))
        else:
            attempt = Attempt(True, latest.trouble, one_line(latest.title), latest.writable)
            if latest != self._told or latest.forecast or latest.post:  # A forecast's age counts.
                content = self._news(latest, header)
        is_overdue = setups.reads_as(kind) == CALENDAR and abs(now - self._noted_at) >= HEARTBEAT
        if content or attempt != self._noted or is_overdue:
            self._assistant.handle(SourceReport(**header | content, source=kind, key=key, attempt=attempt))
            self._noted, self._noted_at = attempt, now
        if isinstance(latest, Report):
            self._told = latest

    def _news(self, latest: Report, header: dict[str, Any]) -> dict[str, Any]:
        """Hand over any feeds or mail, and return the rest as the fields of a `SourceReport`."""
        if latest.feeds is not None:
            self._assistant.handle(FeedReport(**header, key=self.subscription.key, feeds=latest.feeds))
        if latest.post and latest.post.cursor != self._cursor:
            self._assistant.handle(mail.MailReport(**header, key=self.subscription.key, post=latest.post))
        is_new = self._told is None or self._told.flaws != latest.flaws
        if is_new and latest.flaws.all(header["at"].date()):
            log.warning("A part of a calendar could not be read. /status and `tact doctor` name it.")
        if latest.calendars is None and latest.forecast is None:
            return {}
        return {name: getattr(latest, name) for name in ("calendars", "flaws", "forecast")}


class UserPolls:
    def __init__(self, created_at: datetime) -> None:
        self.created_at = created_at  # Erasing the user's data renews it.
        self.polls: dict[Subscription, Poll] | None = None
        self.readings: dict[
            str, object
        ] = {}  # What the assistant was last told, so that it is told only changes.
        self.mail_waits_for = ""  # See `SourcesInUse`.


class Watcher:
    def __init__(self, assistant: Assistant, settings: Settings) -> None:
        self.patience = 0.0  # Seconds. A virtual clock would outrun even a prompt source, so it waits.
        self._assistant = assistant
        self._settings = settings
        self._users: dict[int, UserPolls] = {}
        self._lock = threading.Lock()

    def look(self, user: User, owner: bool, now: datetime) -> bool:
        """Return whether the user may have been asked something."""
        now = now.astimezone(UTC)
        with self._lock:
            theirs = self._users.setdefault(user.id, UserPolls(user.created_at))
            wanted, host = in_use(user, self._settings, owner)
            asks, theirs.mail_waits_for = host != theirs.mail_waits_for, host
            polls = self._polls(theirs, user, wanted, now, is_changed=asks)
            by_reading: dict[str, list[Poll]] = {}
            for poll in polls:
                poll.refresh(user, now, self.patience)
                by_reading.setdefault(setups.reads_as(poll.subscription.kind), []).append(poll)
            for source, its in by_reading.items():
                self._keep_reading(theirs, user, source, its, now)
        return asks

    def _polls(
        self,
        theirs: UserPolls,
        user: User,
        wanted: Sequence[Subscription],
        now: datetime,
        *,
        is_changed: bool,
    ) -> list[Poll]:
        """A source can also go by an undo, or from the settings while Tact is down."""
        is_current = theirs.created_at == user.created_at
        if theirs.polls is not None and is_current and not is_changed and list(theirs.polls) == list(wanted):
            return list(theirs.polls.values())
        old = theirs.polls or {}
        kept = {one: poll for one, poll in old.items() if is_current and one in wanted}
        for one in old.keys() - kept.keys():
            old[one].retired = True
        keys = {one.key: one.host for one in wanted}
        self._assistant.handle(
            SourcesInUse(**_header(user, "sources", now), keys=keys, mail_waits_for=theirs.mail_waits_for)
        )
        theirs.polls = {one: kept.get(one) or self._new_poll(user, one, now) for one in wanted}
        theirs.created_at, theirs.readings = user.created_at, {}
        return list(theirs.polls.values())

    def _new_poll(self, user: User, subscription: Subscription, now: datetime) -> Poll:
        """Not even a restart has the forecast fetched more than hourly."""
        with self._assistant.store.turn(user.id, now) as turn:
            state = sources.state(turn, subscription.key) if subscription.kind == WEATHER else None
        return Poll(subscription, self._assistant, state.at if state else None)

    def _keep_reading(
        self, theirs: UserPolls, user: User, source: str, polls: list[Poll], now: datetime
    ) -> None:
        answers = [poll.latest for poll in polls]
        reading = _under_way([reading for poll in polls for reading in poll.readings], now)
        if reading is None and None in answers:
            return  # What they said before a restart holds until they have answered.
        # An event under way would hide a calendar's trouble here, so /status takes that from its health.
        troubles = [_trouble(poll, named=len(polls) > 1) for poll in polls if source != CALENDAR]
        trouble = " ".join(list(filter(None, troubles))[:3])
        state = reading, trouble, user.answers, now.date()  # The user may have switched it off and on.
        if state != theirs.readings.get(source):
            reading = reading or Reading(trouble, now, now + DAY, Priority.ASIDE)
            self._assistant.handle(SourceReport(**_header(user, source, now), source=source, reading=reading))
            theirs.readings[source] = state


def _header(user: User, name: str, now: datetime) -> dict[str, Any]:
    return {"user": user.id, "id": f"{name}/{user.id}/{now.isoformat()}", "at": now}


def _trouble(poll: Poll, *, named: bool) -> str:
    trouble = poll.latest.trouble if isinstance(poll.latest, Report) else str(poll.latest or "")
    if trouble and named and poll.subscription.kind in SEVERAL:
        trouble = f"{setups.host(poll.subscription.setup)}: {trouble}"
    return trouble and f"⚠️ {trouble}"


def _under_way(readings: Sequence[Reading], now: datetime) -> Reading | None:
    """The weightiest reading, with the names of any others."""
    under_way = [one for one in readings if one.since <= now < one.until]
    if not under_way:
        return None
    first, *others = sorted(under_way, key=weight, reverse=True)
    names = dict.fromkeys(name for one in others[:2] for name in re.findall("“.*”", one.text))
    more = [name for name in names if name not in first.text and "“" in first.text]
    return first._replace(text=", ".join([first.text, *more]))
