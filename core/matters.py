"""Things in the user's life that are worth a word before or after, and that end for good."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

from sqlmodel import col, or_, select

from core.i18n import tr
from core.memory.words import stems
from core.status.readings import one_line
from core.store import Turn
from core.store.tables import Matter

BEFORE = timedelta(hours=24)
AFTER = timedelta(hours=48)
REMEMBERED = 50  # The latest finished matters, which no nudge may bring up.
REMINDER = "reminder"
ERRANDS_REST = timedelta(days=14)  # To tick off "drink water" once is not to be done with water.


class Planned(NamedTuple):
    subject: str
    starts: datetime
    ends: datetime
    ask_after: bool = True
    task: bool = False  # Something to do by then, and not an event. Its first word is a verb.


class FollowUp(NamedTuple):
    raised: Callable[[Turn], None]  # Called once it is sent.
    subject: str
    text: str


def note(turn: Turn, source: str, planned: Planned) -> None:
    fields = planned._replace(subject=one_line(planned.subject))._asdict()
    turn.db.add(Matter(user_id=turn.user.id, source=source, **fields))


def replace(turn: Turn, source: str, plans: Sequence[Planned]) -> None:
    """Bring a source's matters in line with what it now shows, without reviving a finished one."""
    stored = {(one.subject, one.starts): one for one in _recent(turn) if one.source == source}
    for planned in plans:
        if planned.starts > turn.at and not stored.pop((one_line(planned.subject), planned.starts), None):
            note(turn, source, planned)
    for gone in stored.values():
        if gone.starts > turn.at and not gone.finished:
            turn.db.delete(gone)


def unfinished(turn: Turn) -> list[Matter]:
    return [one for one in _recent(turn) if not one.finished]


def finished(turn: Turn) -> list[Matter]:
    lasting = or_(Matter.source != REMINDER, Matter.ends > turn.at - ERRANDS_REST)
    query = select(Matter).where(Matter.user_id == turn.user.id, col(Matter.finished), lasting)
    return list(turn.db.exec(query.order_by(col(Matter.ends).desc()).limit(REMEMBERED)))


def finish_task(turn: Turn, source: str, subject: str) -> None:
    """For a reminder or a goal that is done."""
    fields = Planned(subject, turn.at, turn.at, task=True)._asdict()
    turn.db.add(Matter(user_id=turn.user.id, source=source, finished=True, **fields))
    for matter in unfinished(turn):
        matter.finished = matter.task and names(subject, matter.subject, task=True)


def follow_up(turn: Turn) -> FollowUp | None:
    """The most pressing one that fits now. Code words it, so a title in a calendar steers no model."""
    for matter in sorted(unfinished(turn), key=lambda one: one.starts):
        if matter.raised_at is None and matter.starts - BEFORE <= turn.at < matter.starts:
            return FollowUp(partial(raised, matter_id=matter.id), matter.subject, _before(turn, matter))
        if matter.ask_after and matter.ends <= turn.at:
            text = tr("Did you get to it: {subject}?") if matter.task else tr("How did it go: {subject}?")
            return FollowUp(
                partial(raised, matter_id=matter.id), matter.subject, text.format(subject=matter.subject)
            )
    return None


def raised(turn: Turn, matter_id: int) -> None:
    """Each is raised once before and once after, at most, even if chat and calendar both know of it."""
    if matter := turn.db.get(Matter, matter_id):
        for same in unfinished(turn):
            close = abs(same.starts - matter.starts) < BEFORE
            if same is matter or (close and names(matter.subject, same.subject, same.task)):
                same.raised_at, same.finished = turn.at, turn.at >= matter.ends


def names(text: str, subject: str, task: bool) -> bool:
    """Whether the text has at least half of the subject's words, leaving out a task's verb."""
    wanted = stems(subject)
    wanted = wanted[task:] or wanted
    return bool(wanted) and 2 * len(set(wanted) & set(stems(text))) >= len(set(wanted))


def _recent(turn: Turn) -> list[Matter]:
    return list(
        turn.db.exec(select(Matter).where(Matter.user_id == turn.user.id, Matter.ends > turn.at - AFTER))
    )


def _before(turn: Turn, matter: Matter) -> str:
    today = matter.starts.astimezone(turn.profile.zone).date() == turn.local.date()
    values = {"day": tr("today") if today else tr("tomorrow"), "subject": matter.subject}
    if matter.task:
        return tr("Due {day}: {subject}. Shall we work out the first step?", **values)
    return tr("Coming up {day}: {subject}. Would you like help to prepare?", **values)
