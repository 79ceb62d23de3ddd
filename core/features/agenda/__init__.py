"""All that a person means to do: tasks on lists, goals, reminders and appointments."""

from sqlmodel import col, select

from core.actions import Finished
from core.features.agenda import appointments, commands, context, follow_ups, forgetting, lists, reminders
from core.features.agenda.appointments import Planned, sync
from core.features.agenda.lists import set_goals
from core.features.agenda.matching import same_matter
from core.features.agenda.reminders import follow_zone
from core.features.agenda.tables import Task
from core.features.base import Feature
from core.status.readings import CHAT
from core.store import Turn
from core.store.tables import User

__all__ = ["FEATURE", "Planned", "follow_zone", "hand_over", "same_matter", "set_goals", "sync"]


def hand_over(turn: Turn, person: User) -> None:
    """A linked account brings along what is open on its agenda. Its goals rest with its profile."""
    tasks = turn.db.exec(select(Task).where(lists.is_open(turn), col(Task.list_name) != lists.GOALS)).all()
    plans = [one for one in appointments.unfinished(turn) if one.source == CHAT]
    for row in (*reminders.pending(turn), *tasks, *plans):
        row.user_id = person.id


def _finish(turn: Turn, finished: Finished) -> list[str]:
    return [name for part in (lists, reminders, appointments) for name in part.finish(turn, finished)]


FEATURE = Feature(
    commands=commands.COMMANDS,
    openings=follow_ups.openings,
    context=context.bearing_on,
    summary=context.summary,
    finish=_finish,
    forget=forgetting.forget,
)
