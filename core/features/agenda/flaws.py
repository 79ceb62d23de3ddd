"""What Tact could not read in a calendar. It is kept with the calendar's state, to be shown on request."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple, Self

from pydantic import TypeAdapter

from core import i18n
from core.features.agenda.calendars import CALENDAR
from core.features.agenda.publishing import CALDAV
from core.i18n import tr
from core.memory.target import Target
from core.store import Turn, sources
from core.store.tables import SourceState

SOON = timedelta(days=31)


class Flaws(NamedTuple):
    events: tuple[str, ...] = ()  # Sentences on events that are left out, or perhaps at a wrong time.
    lines: tuple[str, ...] = ()  # Sentences on what else was skipped.
    missing_from: date | None = None  # The calendar is too full to be read whole from this day on.

    @classmethod
    def joined(cls, several: Sequence[Self]) -> Self:
        return cls(
            tuple(sentence for one in several for sentence in one.events),
            tuple(sentence for one in several for sentence in one.lines),
            min(filter(None, (one.missing_from for one in several)), default=None),
        )

    def of_events(self, today: date, last_day: date) -> list[str]:
        """What someone should know who looks at the agenda up to that day."""
        if self.missing_from is None or last_day < self.missing_from:
            return list(self.events)
        day = i18n.short_date(self.missing_from, today)
        return [*self.events, tr("The calendar is so full that events are missing from {day} on.", day=day)]

    def all(self, today: date) -> list[str]:
        return [*self.of_events(today, today + SOON), *self.lines]


_STORED = TypeAdapter(Flaws)


def keep_flaws(turn: Turn, origin: str, flaws: Flaws) -> None:
    if (state := sources.state(turn, origin)) and _of(state) != flaws:
        state.data = _STORED.dump_json(flaws).decode()


def stored_flaws(turn: Turn) -> Flaws:
    return Flaws.joined([_of(one) for one in _states(turn)])


def forget(turn: Turn, target: Target) -> None:
    for state in _states(turn):
        if target.found_in(_of(state)):
            state.data = ""


def _states(turn: Turn) -> list[SourceState]:
    return [one for one in sources.of_kind(turn) if sources.kind_of(one.key) in (CALENDAR, CALDAV)]


def _of(state: SourceState) -> Flaws:
    return _STORED.validate_json(state.data) if state.data else Flaws()
