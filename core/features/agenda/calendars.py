"""Keeping the agenda in step with the user's calendars, and noticing what has changed in them."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlmodel import col, delete, select

from core.events import Planned
from core.features.agenda.appointments import NEAR
from core.features.agenda.tables import Appointment
from core.status.readings import CHAT, one_line
from core.store import Turn, sources

CALENDAR = "calendar"
MOST_NEWS = 6  # More changes than this at once are an import or a change of zone, and no news.

Key = tuple[str, datetime]


def sync(turn: Turn, origin: str, plans: Sequence[Planned]) -> None:
    """Bring one calendar's events in line with what it now shows. Its first reading is no news."""
    rows = turn.db.exec(select(Appointment).where(Appointment.user_id == turn.user.id)).all()
    # Formats before 0008 knew one calendar, so their events have no origin.
    stored = {_key(one): one for one in rows if one.source == CALENDAR and one.origin in (origin, "")}
    elsewhere = {_key(one): one for one in rows if _key(one) not in stored}
    fresh = []
    for planned in {_key(one): one for one in map(on_one_line, plans)}.values():
        if known := stored.pop(_key(planned), None):
            _update(known, origin, planned)
        else:
            fresh.append(planned)

    changed = []
    gone = [one for one in stored.values() if one.ends > turn.at]
    for planned in sorted(fresh, key=lambda one: one.starts):
        event = _moved(planned, gone)
        if event:
            del stored[_key(event)]
            event.moved_from, event.raised_at, event.finished = event.starts, None, False
            _update(event, origin, planned)
        else:
            if planned.starts <= turn.at:  # It is not news to the user, so it gets no follow-up.
                planned = planned._replace(ask_before=False, ask_after=False)
            event = Appointment(user_id=turn.user.id, source=CALENDAR, origin=origin, **planned._asdict())
            turn.db.add(event)
        twin = elsewhere.get(_key(planned))
        if twin and twin.source == CHAT:  # A plan from chat has been written to the calendar.
            event.raised_at, event.ask_after = twin.raised_at, twin.ask_after
            turn.db.delete(twin)
        renamed = not event.moved_from and any(one.starts == event.starts for one in gone)
        if not (twin or renamed) and turn.at < event.starts < turn.at + NEAR:
            changed.append(event)

    if sources.state(turn, origin) is None:
        sources.keep(turn, origin)
    else:
        _note_news(turn, changed)
    turn.db.exec(delete(Appointment).where(col(Appointment.id).in_([one.id for one in stored.values()])))


def keep_only(turn: Turn, origins: Collection[str]) -> None:
    """Drop the events of every other calendar."""
    wanted = [*origins, ""] if origins else []
    mine = delete(Appointment).where(col(Appointment.user_id) == turn.user.id)
    turn.db.exec(mine.where(col(Appointment.source) == CALENDAR, col(Appointment.origin).not_in(wanted)))


def _moved(planned: Planned, gone: list[Appointment]) -> Appointment | None:
    """Take from `gone` the nearest event of that name. A series that loses one date has not moved."""
    same = [one for one in gone if one.subject == planned.subject and one.subject]
    nearest = min(same, key=lambda one: abs(one.starts - planned.starts), default=None)
    if nearest is None or not (planned.ask_before or abs(nearest.starts - planned.starts) < NEAR):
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
    values = {name: getattr(planned, name) for name in ("starts", "ends", "all_day", "busy", "place")}
    for name, value in (values | {"origin": origin}).items():
        if getattr(event, name) != value:
            setattr(event, name, value)


def on_one_line(planned: Planned) -> Planned:
    return planned._replace(subject=one_line(planned.subject), place=one_line(planned.place))


def _key(event: Appointment | Planned) -> Key:
    return event.subject, event.starts
