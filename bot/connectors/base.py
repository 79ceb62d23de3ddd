"""What a source that we poll has to offer."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple, Protocol

from bot.connectors.fetching import parsing
from core.features.agenda import Flaws, Planned
from core.features.news import Feed
from core.features.weather import Forecast
from core.status.readings import Reading


class Report(NamedTuple):
    readings: Sequence[Reading] = ()  # For now, and for as far ahead as the source can see.
    plans: Sequence[Planned] | None = None
    feeds: Mapping[str, Feed] | None = None
    forecast: Forecast | None = None
    trouble: str = ""  # With a part of it.
    flaws: Flaws = Flaws()  # Of a calendar.


class Source(Protocol):
    every: timedelta

    def fetch(self, now: datetime) -> Report:
        """It may be slow. `now` is in the user's zone."""


def report(source: Source, now: datetime) -> Report:
    """Any failure is a `SourceError`."""
    with parsing():
        return source.fetch(now)
