"""What a source that we poll has to offer."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple, Protocol, runtime_checkable

from bot.connectors.fetching import parsing
from core.features.agenda import Flaws, Planned
from core.features.agenda.calendars import Calendars
from core.features.mail import Post
from core.features.news import Feed
from core.features.weather import Forecast
from core.status.readings import Reading


class Report(NamedTuple):
    readings: Sequence[Reading] = ()  # For now, and for as far ahead as the source can see.
    calendars: Calendars | None = None
    feeds: Mapping[str, Feed] | None = None
    forecast: Forecast | None = None
    trouble: str = ""  # With a part of it.
    flaws: Flaws = Flaws()  # Of a calendar.
    title: str = ""  # What a calendar calls itself.
    writable: Mapping[str, str] = {}  # The names of an account's calendars that take new events, by id.
    post: Post | None = None

    @property
    def plans(self) -> list[Planned] | None:
        """The events of all its calendars. None if it is another kind of source."""
        if self.calendars is None:
            return None
        return [plan for plans in self.calendars.values() for plan in plans or ()]


class Source(Protocol):
    every: timedelta

    def fetch(self, now: datetime) -> Report:
        """It may be slow. `now` is in the user's zone."""


@runtime_checkable
class Resumable(Protocol):
    """A source that reports only what is new. Its cursor is stored with what it brought."""

    def resume(self, cursor: str) -> None: ...


def report(source: Source, now: datetime) -> Report:
    """Any failure is a `SourceError`."""
    with parsing():
        return source.fetch(now)
