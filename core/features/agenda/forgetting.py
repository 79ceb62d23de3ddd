"""What the agenda holds of a thing that is to be forgotten."""

from collections.abc import Iterator
from functools import partial

from sqlmodel import col, select

from core.features.agenda import appointments, editing, flaws, lists, reminders
from core.features.agenda.tables import Appointment, Reminder, Task
from core.language.i18n import tr
from core.memory.target import Item, Role, Target
from core.status.readings import CHAT
from core.store import Turn

LONGEST_TITLE = 200  # Characters


def holding(turn: Turn, target: Target) -> list[Item]:
    return [*_tasks(turn, target), *_reminders(turn, target), *_appointments(turn, target)]


def scrub(turn: Turn, target: Target) -> None:
    flaws.forget(turn, target)
    editing.scrub(turn, target)
    lists.copy_goals_to_profile(turn)


def _holds(text: str, target: Target) -> bool:
    return target.found_in(text) or target.describes(text)


def _tasks(turn: Turn, target: Target) -> Iterator[Item]:
    rows = turn.db.exec(select(Task.id, Task.text, Task.list_name).where(Task.user_id == turn.user.id))
    ids = [
        number
        for number, text, name in rows
        if _holds(text, target) or (name not in lists.BUILT_IN and target.found_in(name))
    ]
    for task in lists.with_ids(turn, ids):
        role, box = (Role.RECORD, "☑") if task.closed_at else (Role.IN_USE, "☐")
        line = f"{box} {task.text} ({lists.shown(task.list_name)})"
        text = task.text if _holds(task.text, target) else f"{task.text} ({task.list_name})"
        yield Item(task.ref, role, text, line, partial(turn.db.delete, task))


def _reminders(turn: Turn, target: Target) -> Iterator[Item]:
    rows = turn.db.exec(select(Reminder.id, Reminder.text).where(Reminder.user_id == turn.user.id))
    for reminder in reminders.with_ids(turn, [number for number, text in rows if _holds(text, target)]):
        role, line = Role.RECORD, f"⏰ {reminder.text}"
        if reminder.is_open:
            role, line = Role.IN_USE, f"{line} ({reminders.describe_time(turn, reminder)})"
        yield Item(reminder.ref, role, reminder.text, line, partial(turn.db.delete, reminder))


def _appointments(turn: Turn, target: Target) -> Iterator[Item]:
    """The dates of a calendar's series have one line, and so are shown as one item."""
    query = select(Appointment.id, Appointment.subject, Appointment.place, Appointment.notes)
    rows = turn.db.exec(query.where(Appointment.user_id == turn.user.id))
    ids = [number for number, subject, *more in rows if _holds(subject, target) or target.found_in(more)]
    for event in turn.db.exec(select(Appointment).where(col(Appointment.id).in_(ids))):
        text = ", ".join(filter(None, [event.subject, event.place, event.notes]))
        line = ", ".join(
            filter(None, [f"📅 {appointments.title_in_a_list(event, LONGEST_TITLE)}", event.place])
        )
        note = tr("Your calendar names it too. I will read it there again unless you change it.")
        if event.source == CHAT:
            line, note = f"{line} ({appointments.describe_time(turn, event)})", ""
        role = Role.IN_USE if event.ends > turn.at and not event.finished else Role.RECORD
        yield Item(event.ref, role, text, line, partial(turn.db.delete, event), note=note)
