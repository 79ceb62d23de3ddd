"""What the user is done with, and no idea may bring up again."""

from sqlmodel import col, select

from core.features.agenda import lists
from core.features.agenda.matching import Subject
from core.features.agenda.tables import Appointment, Reminder, Task
from core.profile import DAY
from core.store import Turn

REMEMBERED = 50
REMINDERS_REST = 14 * DAY  # To tick off "drink water" once is not to be done with water.


def latest(turn: Turn) -> list[Subject]:
    """The latest first. What was bought is left out: milk is a fine topic again tomorrow."""
    tasks = select(Task.closed_at, Task.text).where(
        Task.user_id == turn.user.id, col(Task.done), Task.list_name != lists.SHOPPING
    )
    reminders = select(Reminder.done_at, Reminder.text).where(
        Reminder.user_id == turn.user.id, col(Reminder.done_at) > turn.at - REMINDERS_REST
    )
    plans = select(Appointment.ends, Appointment.subject).where(
        Appointment.user_id == turn.user.id, col(Appointment.finished)
    )
    found = [
        (at or turn.at, Subject(text, task=query is not plans))
        for query in (tasks, reminders, plans)
        for at, text in turn.db.exec(query.order_by(query.selected_columns[0].desc()).limit(REMEMBERED))
    ]
    return [subject for _, subject in sorted(found, reverse=True)[:REMEMBERED]]
