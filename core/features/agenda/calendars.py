"""Keeping the agenda in step with the user's calendars, and noticing what has changed in them."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from sqlmodel import col, delete, select

from core.events import Planned
from core.features.agenda import ties
from core.features.agenda.appointments import NEAR
from core.features.agenda.tables import Appointment
from core.status.readings import CHAT, one_line
from core.store import Turn, sources

CALENDAR = "calendar"
LONGEST_TITLE = 100  # Characters. A longer one is a message, whoever seems to have written it.
LONGEST_NOTES = 600  # Characters
MOST_NEWS = 6  # More changes than this at once are an import or a change of zone, and no news.

Key = tuple[str, datetime]
# The events of each calendar of a source, by the calendar's id. None for one that could not be read.
Calendars = Mapping[str, Sequence[Planned] | None]


def origin_of(source: str, calendar: str) -> str:
    """Name a calendar by its source's key and, if the source is an account, its id there."""
    return f"{source}#{calendar}" if calendar else source


def sync(turn: Turn, source: str, calendars: Calendars, *, is_news: bool = True) -> None:
    """Bring one source's events in line with what it now shows. Its first reading is no news.

    The events of a calendar that could not be read stay as they are.
    """
    read = {origin_of(source, name): plans for name, plans in calendars.items() if plans is not None}
    shown = {
        _key(planned): (origin, planned)
        for origin, plans in read.items()
        for planned in map(on_one_line, plans)
    }
    rows = turn.db.exec(select(Appointment).where(Appointment.user_id == turn.user.id)).all()
    stored = {_key(one): one for one in rows if one.source == CALENDAR and source_of(one.origin) == source}
    elsewhere = {_key(one): one for one in rows if _key(one) not in stored}
    fresh = []
    for origin, planned in shown.values():
        if known := stored.pop(_key(planned), None):
            _update(known, origin, planned)
        else:
            fresh.append((origin, planned))
    if len(read) < len(calendars):
        stored = {key: event for key, event in stored.items() if event.origin in read}

    changed = []
    gone = [one for one in stored.values() if one.ends > turn.at]
    for origin, planned in sorted(fresh, key=lambda pair: pair[1].starts):
        event = _moved(planned, gone)
        renamed = any(one.starts == planned.starts for one in ([event] if event else gone))
        if event:
            del stored[_key(event)]
            if not renamed:
                event.moved_from, event.raised_at, event.finished = event.starts, None, False
            _update(event, origin, planned)
        else:
            if planned.starts <= turn.at:  # It is not news to the user, so it gets no follow-up.
                planned = planned._replace(ask_before=False, ask_after=False)
            event = Appointment(user_id=turn.user.id, source=CALENDAR, origin=origin, **planned._asdict())
            turn.db.add(event)
        twin = elsewhere.get(_key(planned))
        if twin and twin.source == CHAT:  # A plan from chat has been written to the calendar.
            replace_plan(turn, twin, event)
        if not (twin or renamed) and turn.at < event.starts < turn.at + NEAR:
            changed.append(event)

    if sources.state(turn, source) is None:
        sources.keep(turn, source)
    elif is_news:
        _note_news(turn, changed)
    turn.db.exec(delete(Appointment).where(col(Appointment.id).in_([one.id for one in stored.values()])))
    ties.follow_events(turn)


def replace_plan(turn: Turn, plan: Appointment, event: Appointment) -> None:
    """Let a calendar's event take the place of the same plan from chat."""
    event.raised_at, event.ask_after, event.whom = plan.raised_at, plan.ask_after, plan.whom
    ties.hand_over(turn, plan, event)
    turn.db.delete(plan)


def keep_only(turn: Turn, keys: Collection[str]) -> None:
    """Drop the events of every other source."""
    mine = (col(Appointment.user_id) == turn.user.id) & (col(Appointment.source) == CALENDAR)
    origins = turn.db.exec(select(Appointment.origin).where(mine).distinct())
    dropped = [origin for origin in origins if source_of(origin) not in keys]
    turn.db.exec(delete(Appointment).where(mine, col(Appointment.origin).in_(dropped)))


def source_of(origin: str) -> str:
    return origin.partition("#")[0]


def _moved(planned: Planned, gone: list[Appointment]) -> Appointment | None:
    """Take from `gone` the very event, or the nearest of that name. To lose a date is no move."""
    itself = [
        one
        for one in gone
        if planned.address and (one.address, one.instance) == (planned.address, planned.instance)
    ]
    same = itself or [one for one in gone if one.subject == planned.subject and one.subject]
    nearest = min(same, key=lambda one: abs(one.starts - planned.starts), default=None)
    if nearest is None or not (itself or planned.ask_before or abs(nearest.starts - planned.starts) < NEAR):
        return None
    gone.remove(nearest)
    return nearest


def _note_news(turn: Turn, changed: list[Appointment]) -> None:
    """Of a series, only the next date is news."""
    first = {one.subject: one for one in reversed(changed)}
    if len(first) <= MOST_NEWS:
        for event in first.values():
            event.changed_at = turn.at


def _update(event: Appointment, origin: str, planned: Planned) -> None:
    """Only what differs is set, so that an unchanged calendar writes nothing."""
    values = {name: value for name, value in planned._asdict().items() if not name.startswith("ask_")}
    for name, value in (values | {"origin": origin}).items():
        if getattr(event, name) != value:
            setattr(event, name, value)


def on_one_line(planned: Planned) -> Planned:
    return planned._replace(
        subject=one_line(planned.subject),
        place=one_line(planned.place),
        notes=one_line(planned.notes, LONGEST_NOTES),
        outside=planned.outside or len(planned.subject) > LONGEST_TITLE,
    )


def _key(event: Appointment | Planned) -> Key:
    return event.subject, event.starts
