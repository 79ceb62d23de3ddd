"""All that a person means to do: tasks on lists, goals, reminders and appointments."""

from datetime import datetime

from sqlalchemy import ColumnElement
from sqlmodel import col, func, select

from core.actions import Finished
from core.actions.limits import Limit
from core.events import Planned
from core.features.agenda import (
    appointments,
    commands,
    context,
    event_openings,
    forgetting,
    lists,
    reminders,
    scheduling,
    task_openings,
)
from core.features.agenda.adding import AddItems, AddTasks
from core.features.agenda.appointments import between as appointments_between
from core.features.agenda.appointments import near_time
from core.features.agenda.birthdays import next_birthday, roll_forward
from core.features.agenda.calendars import CALENDAR, keep_only, sync
from core.features.agenda.cancelling import Delete, Remove
from core.features.agenda.changes import Edit
from core.features.agenda.context import finished_lately
from core.features.agenda.details import NewTask
from core.features.agenda.event_actions import AddEvent, MoveEvent
from core.features.agenda.event_openings import evening_before
from core.features.agenda.finishing import TickOff
from core.features.agenda.flaws import Flaws, keep_flaws, stored_flaws
from core.features.agenda.list_actions import ClearList, ShowList, Transfer
from core.features.agenda.lists import TODO, done_since, open_goals, set_goals, undated_tasks
from core.features.agenda.matching import same_matter
from core.features.agenda.moving import Move
from core.features.agenda.publishing import CALDAV, CalendarWriter, ChooseCalendar
from core.features.agenda.questions import FreeTime, ShowAgenda
from core.features.agenda.received import (
    AddEvents,
    describe_plan,
    event_like,
    follow_update,
    has_the_like,
    is_on_todo,
)
from core.features.agenda.records import between as rows_between
from core.features.agenda.records import holds_outside_text
from core.features.agenda.records import record as record_of
from core.features.agenda.reminder_list import ShowReminders
from core.features.agenda.reminders import follow_zone
from core.features.agenda.reminding import Remind, Snooze
from core.features.agenda.repeats import ChangeRepeat, Restore, instead_of_nudges
from core.features.agenda.review import ReviewWeek
from core.features.agenda.tables import Appointment, Reminder, Task
from core.features.base import Feature
from core.language.i18n import mark
from core.status.readings import CHAT
from core.store import Turn
from core.store.tables import User

__all__ = [
    "CALDAV",
    "CALENDAR",
    "FEATURE",
    "TODO",
    "AddEvents",
    "AddTasks",
    "Appointment",
    "CalendarWriter",
    "Delete",
    "Flaws",
    "MoveEvent",
    "NewTask",
    "Planned",
    "appointments_between",
    "describe_plan",
    "done_since",
    "evening_before",
    "event_like",
    "finished_lately",
    "follow_update",
    "follow_zone",
    "hand_over",
    "has_anything_before",
    "has_the_like",
    "holds_outside_text",
    "instead_of_nudges",
    "is_on_todo",
    "keep_flaws",
    "keep_only",
    "near_time",
    "next_birthday",
    "open_goals",
    "record_of",
    "rows_between",
    "same_matter",
    "set_goals",
    "stored_flaws",
    "sync",
    "undated_tasks",
]


def hand_over(turn: Turn, person: User) -> None:
    """A linked account brings along what is open on its agenda. Its goals rest with its profile."""
    tasks = turn.db.exec(select(Task).where(lists.is_open(turn), col(Task.list_name) != lists.GOALS)).all()
    plans = [one for one in appointments.unfinished(turn) if one.source == CHAT]
    for row in (*reminders.pending(turn), *tasks, *plans):
        row.user_id = person.id


def has_anything_before(turn: Turn, end: datetime) -> bool:
    """Whether an event or a task falls due between now and then."""
    due = select(Task.id).where(lists.is_open(turn), col(Task.due).between(turn.today, end.date()))
    return bool(turn.db.exec(due.limit(1)).first() or appointments.between(turn, turn.at, end))


def _finish(turn: Turn, finished: Finished) -> list[str]:
    return [name for part in (lists, reminders, appointments) for name in part.finish(turn, finished)]


def _count(turn: Turn, rows: ColumnElement[bool]) -> int:
    return turn.db.exec(select(func.count()).where(rows)).one()


LIMITS = (
    Limit(lists.MAX_LISTS, lambda turn: len(lists.sizes(turn)), mark("{n} lists")),
    Limit(lists.MAX_OPEN, lambda turn: _count(turn, lists.is_open(turn)), mark("{n} open items")),
    Limit(scheduling.MAX_OPEN, lambda turn: _count(turn, reminders.is_open(turn)), mark("{n} reminders")),
)

FEATURE = Feature(
    actions=(
        *(Remind, AddEvent, AddItems, Move, Edit, Delete, TickOff, ChangeRepeat, Snooze, ClearList),
        *(ShowAgenda, FreeTime, ShowList, ShowReminders, ReviewWeek, ChooseCalendar),
        *(Remove, Transfer, Restore),  # For the tagger alone.
    ),
    commands=commands.COMMANDS,
    openings=lambda turn: [*event_openings.openings(turn), *task_openings.openings(turn)],
    context=context.bearing_on,
    today=context.today,
    summary=context.summary,
    upkeep=roll_forward,
    finish=_finish,
    holding=forgetting.holding,
    scrub=forgetting.scrub,
    limits=LIMITS,
    reasons={
        "task": mark("tasks, to-dos, todos, deadlines, chores"),
        "event": mark("events, calendar, appointments, meetings"),
    },
    counted={mark("Items on lists"): Task, mark("Reminders"): Reminder, mark("Events"): Appointment},
)
