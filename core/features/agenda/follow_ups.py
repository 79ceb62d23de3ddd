"""A word before and after what is on the agenda, and no word about what is finished."""

from datetime import datetime, timedelta
from functools import partial

from sqlmodel import col, select

from core.features.agenda import appointments, lists
from core.features.agenda.appointments import ASKED_ABOUT_FOR
from core.features.agenda.matching import Subject
from core.features.agenda.tables import Appointment, Reminder, Task
from core.features.base import Opening
from core.i18n import tr
from core.profile import DAY
from core.store import Turn

BEFORE = timedelta(hours=24)
REMEMBERED = 50  # The latest finished things, which no nudge may bring up.
REMINDERS_REST = 14 * DAY  # To tick off "drink water" once is not to be done with water.


def openings(turn: Turn) -> list[Opening]:
    """Each thing is raised once in the day before it, and once in the two days after."""
    found = []
    for plan in appointments.unfinished(turn):
        if plan.raised_at is None and plan.starts - BEFORE <= turn.at < plan.starts:
            text = tr("Coming up {day}: {subject}. Would you like help to prepare?")
        elif plan.ask_after and plan.ends <= turn.at:
            text = tr("How did it go: {subject}?")
        else:
            continue
        text = text.format(day=_day(turn, plan.starts), subject=plan.subject)
        raised = partial(_plan_raised, plan.id)
        found.append(
            (plan.starts, Opening("follow-up", plan.subject, text, raised, named=[f"matter#{plan.id}"]))
        )
    near = col(Task.due).between(turn.today - ASKED_ABOUT_FOR, turn.today + BEFORE)
    for task in turn.db.exec(select(Task).where(lists.is_open(turn), near)):
        due = lists.deadline(turn, task)
        if task.raised_at is None and due - BEFORE <= turn.at < due:
            text = tr("Due {day}: {subject}. Shall we work out the first step?")
        elif due <= turn.at < due + ASKED_ABOUT_FOR and (task.raised_at or task.created_at) < due:
            text = tr("Did you get to it: {subject}?")
        else:
            continue
        text = text.format(day=_day(turn, due), subject=task.text)
        raised = partial(_task_raised, task.id)
        found.append((due, Opening("follow-up", task.text, text, raised, named=[f"task#{task.id}"])))
    return [opening for _, opening in sorted(found, key=lambda pair: pair[0])]


def finished(turn: Turn) -> list[Subject]:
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


def _plan_raised(appointment: int, turn: Turn) -> None:
    """If chat and calendar both know of it, both count as raised."""
    if plan := turn.db.get(Appointment, appointment):
        for other in appointments.unfinished(turn):
            near = abs(other.starts - plan.starts) < BEFORE
            if other is plan or (near and Subject(other.subject, task=False).named_in(plan.subject)):
                other.raised_at, other.finished = turn.at, turn.at >= plan.ends


def _task_raised(task_id: int, turn: Turn) -> None:
    if task := turn.db.get(Task, task_id):
        task.raised_at = turn.at


def _day(turn: Turn, moment: datetime) -> str:
    return tr("today") if moment.astimezone(turn.profile.zone).date() == turn.today else tr("tomorrow")
