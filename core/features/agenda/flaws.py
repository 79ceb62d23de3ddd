"""What Tact could not read of the user's calendars, and the warnings for the answers that rest on them."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple, Self

from pydantic import TypeAdapter

from core.features.agenda.appointments import CALENDAR_AHEAD, CALENDAR_PAST
from core.features.agenda.calendars import CALENDAR
from core.features.agenda.publishing import CALDAV
from core.language import i18n
from core.language.i18n import tr
from core.memory.target import Target
from core.status.readings import quoted
from core.store import Turn, source_health, sources
from core.store.source_health import SourceHealth
from core.store.tables import SourceState

STALE = timedelta(hours=1)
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

    def missing(self, today: date, last_day: date) -> list[str]:
        """Say so if the calendar is too full to be read up to that day."""
        if self.missing_from is None or last_day < self.missing_from:
            return []
        day = i18n.short_date(self.missing_from, today)
        return [tr("The calendar is so full that events are missing from {day} on.", day=day)]

    def all(self, today: date) -> list[str]:
        return [*self.events, *self.missing(today, today + SOON), *self.lines]


_STORED = TypeAdapter(Flaws)


def keep_flaws(turn: Turn, origin: str, flaws: Flaws) -> None:
    if (state := sources.state(turn, origin)) and _of(state) != flaws:
        state.data = _STORED.dump_json(flaws).decode()


def stored_flaws(turn: Turn) -> Flaws:
    """Gather all that is wrong with the user's calendars, for /status."""
    calendars = source_health.of_kinds(turn, CALENDAR, CALDAV)
    troubles = tuple(
        f"{_name(calendar)}: {calendar.trouble}" if len(calendars) > 1 else calendar.trouble
        for calendar in calendars
        if calendar.trouble
    )
    return Flaws.joined([Flaws(lines=troubles), *map(_of, _states(turn))])


def blind_spots(turn: Turn, first: date, last: date) -> list[str]:
    """Give each reason why Tact cannot tell that these days are free."""
    calendars = source_health.of_kinds(turn, CALENDAR, CALDAV)
    if not calendars:
        return []
    found = [*_outages(turn, calendars), *stored_flaws(turn).missing(turn.today, last)]
    if first < turn.today - CALENDAR_PAST or last >= turn.today + CALENDAR_AHEAD:
        found.append(
            tr("I read your calendar from a month back to a year ahead, so its events are missing here.")
        )
    return found


def warnings(turn: Turn, first: date, last: date) -> list[str]:
    """Give the lines that go below any answer about these days."""
    return [f"⚠️ {sentence}" for sentence in (*blind_spots(turn, first, last), *stored_flaws(turn).events)]


def forget(turn: Turn, target: Target) -> None:
    for state in _states(turn):
        if target.found_in(_of(state)):
            state.data = ""
    for calendar in source_health.of_kinds(turn, CALENDAR, CALDAV):
        if target.found_in(calendar.title):
            calendar.title = ""


def _outages(turn: Turn, calendars: Sequence[SourceHealth]) -> Iterator[str]:
    for calendar in calendars:
        name = _name(calendar)
        if calendar.trouble:
            text = tr(
                "Your calendar ({name}) has a problem, so events may be missing or out of date.", name=name
            )
            yield f"{text} {calendar.trouble}"
        elif calendar.read_at is None:
            yield tr("I have not read your calendar ({name}) yet. Ask again in a minute.", name=name)
        elif abs(turn.at - calendar.read_at) > STALE:
            yield tr(
                "I last read your calendar ({name}) at {time}, so events may be missing or out of date.",
                name=name,
                time=turn.clock(calendar.read_at),
            )


def _name(calendar: SourceHealth) -> str:
    return f"{quoted(calendar.title)}, {calendar.host}" if calendar.title else calendar.host


def _states(turn: Turn) -> list[SourceState]:
    return [one for one in sources.of_kind(turn) if sources.kind_of(one.key) in (CALENDAR, CALDAV)]


def _of(state: SourceState) -> Flaws:
    return _STORED.validate_json(state.data) if state.data else Flaws()
