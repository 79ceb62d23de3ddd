"""Forgetting a thing in the agenda. Open reminders and tasks stay until the user says that they go too."""

from sqlmodel import col, delete, select

from core.features.agenda import flaws, lists, reminders
from core.features.agenda.tables import Appointment, Reminder, Task
from core.i18n import tr
from core.memory.target import Target, Traces
from core.status.readings import CHAT
from core.store import Turn
from core.text import clip

LONGEST = 200  # Characters of an item that is named.


def forget(turn: Turn, target: Target) -> Traces:
    traces = Traces()
    for step in (_tasks, _reminders, _appointments):
        step(turn, target, traces)
    flaws.forget(turn, target)
    lists.copy_goals_to_profile(turn)
    return traces


def _tasks(turn: Turn, target: Target, traces: Traces) -> None:
    rows = turn.db.exec(select(Task.id, Task.text, Task.list_name).where(Task.user_id == turn.user.id))
    ids = [
        number
        for number, text, name in rows
        if target.found_in(text) or (name not in lists.BUILT_IN and target.found_in(name))
    ]
    for task in lists.with_ids(turn, ids):
        line = f"☐ {clip(task.text, LONGEST)} ({lists.shown(task.list_name)})"
        if task.closed_at is None and task.list_name != lists.GOALS and not target.open_items:
            traces.kept.append(line)
        else:
            traces.removed.append(line)
            turn.db.delete(task)


def _reminders(turn: Turn, target: Target, traces: Traces) -> None:
    rows = turn.db.exec(select(Reminder.id, Reminder.text).where(Reminder.user_id == turn.user.id))
    for reminder in reminders.with_ids(turn, [number for number, text in rows if target.found_in(text)]):
        line = f"⏰ {clip(reminder.text, LONGEST)}"
        if reminder.is_open and not target.open_items:
            traces.kept.append(f"{line} ({turn.clock(reminder.next_time)})")
        else:
            traces.removed.append(line)
            turn.db.delete(reminder)


def _appointments(turn: Turn, target: Target, traces: Traces) -> None:
    query = select(Appointment.id, Appointment.subject, Appointment.source, Appointment.place)
    found = [
        one
        for one in turn.db.exec(query.where(Appointment.user_id == turn.user.id))
        if target.found_in([one[1], one[3]])
    ]
    turn.db.exec(delete(Appointment).where(col(Appointment.id).in_([number for number, *_ in found])))
    traces.removed += dict.fromkeys(f"📅 {subject}" for _, subject, *_ in found)
    if any(source != CHAT for _, _, source, _ in found):
        traces.notes.append(
            tr("Your calendar names it too. I will read it there again unless you change it.")
        )
