"""The agenda as data: what falls into a stretch of time, and what a model is given of each row."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Any

from sqlmodel import col, select

from core.features.agenda import appointments, flaws, lists, reminders
from core.features.agenda.tables import Appointment, Reminder, Row, Task
from core.language.times import wording
from core.language.times.series import NEVER
from core.language.times.stretches import Stretch
from core.status.readings import CHAT
from core.store import Turn

MOST = 100  # Rows in one answer to a model.


def between(turn: Turn, start: datetime, end: datetime) -> list[Row]:
    """Return the events, reminders and due tasks. If the stretch holds this moment, overdue tasks follow."""
    (first, last), is_now = days_of(turn, start, end), start <= turn.at < end
    due = col(Task.due) <= last if is_now else col(Task.due).between(first, last)
    order = col(Task.due) < first, col(Task.due), col(Task.id)
    tasks = [
        task
        for task in turn.db.exec(select(Task).where(lists.is_open(turn), due).order_by(*order))
        if not task.due_time or ((at := lists.deadline(turn, task)) < end and (is_now or at >= start))
    ]
    waiting = reminders.pending(turn, before=end)
    coming = [reminder for reminder in waiting if reminders.times_between(reminder, start, end)]
    return [*events(turn, start, end), *coming, *tasks]


def events(turn: Turn, start: datetime, end: datetime) -> list[Appointment]:
    """Return those in the stretch that are not called off."""
    found = appointments.between(turn, start, end)
    return [
        event
        for event in found
        if (event.ends > start or event.starts == start) and not (event.finished and event.ends > turn.at)
    ]


def holds_outside_text(turn: Turn, start: datetime, end: datetime) -> bool:
    """Whether a view of the stretch may show someone else's words. It loads no rows, for speed."""
    overlaps = col(Appointment.ends) > start, col(Appointment.starts) < end
    is_due = col(Task.due) <= days_of(turn, start, end)[1]
    queries = (
        select(Appointment.id).where(
            Appointment.user_id == turn.user.id, col(Appointment.outside), *overlaps
        ),
        select(Task.id).where(lists.is_open(turn), col(Task.outside), is_due),
    )
    quoting = select(Reminder).where(reminders.is_open(turn), col(Reminder.outside))
    if flaws.stored_flaws(turn).events:  # The warnings quote titles.
        return True
    return any(turn.db.exec(query.limit(1)).first() for query in queries) or any(
        reminders.times_between(reminder, start, end) for reminder in turn.db.exec(quoting)
    )


def days_of(turn: Turn, start: datetime, end: datetime) -> tuple[date, date]:
    """Return the first and the last day of a stretch."""
    zone = turn.profile.zone
    return start.astimezone(zone).date(), (end - timedelta.resolution).astimezone(zone).date()


def listing(
    turn: Turn, rows: Sequence[Row], total: int = 0, stretch: Stretch | None = None, **if_cut: int
) -> dict[str, Any]:
    """Return the first rows as data, and how many of the `total` are left out."""
    left_out = max(total, len(rows)) - len(rows[:MOST])
    found = [record(turn, row, stretch) for row in rows[:MOST]]
    return {"found": found} | ({"left_out": left_out, **if_cut} if left_out else {})


def iso(turn: Turn, moment: datetime) -> str:
    """Write a moment on the user's clock, with its weekday, which a model would work out wrongly."""
    return f"{moment.astimezone(turn.profile.zone):%a %Y-%m-%d %H:%M}"


def record(turn: Turn, row: Row, stretch: Stretch | None = None) -> dict[str, Any]:
    fields: dict[str, Any] = {"id": row.ref, "text": row.text, "by_someone_else": row.outside}
    if isinstance(row, Appointment):
        times = [f"{day:%a %Y-%m-%d}" for day in appointments.days_of(turn, row)]
        times = times if row.all_day else [iso(turn, row.starts), iso(turn, row.ends)]
        fields |= {"start": times[0], "end": times[1], "all_day": row.all_day, "free": not row.busy}
        fields |= {"where": row.place, "whom": row.whom, "notes": row.notes, "repeats": bool(row.instance)}
        fields["read_only"] = row.source != CHAT and not row.address
    elif isinstance(row, Task):
        due = row.due and (iso(turn, lists.deadline(turn, row)) if row.due_time else f"{row.due:%a %Y-%m-%d}")
        fields |= {"list": row.list_name, "due": due, "minutes": row.minutes, "whom": row.whom}
    else:
        moments = reminders.times_between(row, *stretch) if stretch else [row.next_time]
        fields["at"] = [iso(turn, moment) for moment in moments if moment < NEVER]
        fields["repeats"] = row.rule and wording.repeat(row.rule, turn.today)
        fields["exceptions"] = reminders.describe_exceptions(turn, row)
    return {name: value for name, value in fields.items() if value}
