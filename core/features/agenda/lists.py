"""Reading and changing the lists. The actions on lists and their items are built on this."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta

from sqlalchemy import ColumnElement
from sqlmodel import and_, col, func, select

from core.actions import Finished
from core.errors import InputError
from core.features.agenda import matching
from core.features.agenda.appointments import DAY_ENDS
from core.features.agenda.tables import Task
from core.language import i18n, words
from core.language.i18n import mark, tr
from core.language.text import check_length, flatten
from core.store import Turn

TODO, SHOPPING, GOALS = mark("todo"), mark("shopping"), mark("goals")
FORWARDS = "forwards"  # Other people's words, kept as they came.
ALWAYS = (TODO, SHOPPING)
BUILT_IN = (*ALWAYS, GOALS)

MAX_OPEN = 2000
MAX_LISTS = 50
MAX_TEXT = 500  # Characters
MAX_NAME = 40  # Characters
GOALS_IN_PROFILE = 30  # Every prompt holds them.

_OTHER_NAMES = {
    TODO: r"to[ -]?dos?|tasks|дела?|задачи?|aufgaben?(?:liste)?|to[ -]?do[ -]?liste",
    SHOPPING: r"покупки|покупок|einkäufe|einkauf(?:sliste|szettel)?",
    GOALS: r"цели|целей|ziele",
}


def name_of(text: str) -> str:
    """A list's name as it is stored."""
    name = flatten(text).lower().strip(" :\"'“”«»").removesuffix(" list")
    check_length(name, MAX_NAME)
    if not name or name.startswith(("#", "/")):
        raise InputError(tr("Give the list a name that starts with a letter, as in /list books add Dune."))
    return next((ours for ours, others in _OTHER_NAMES.items() if re.fullmatch(others, name)), name)


def shown(name: str) -> str:
    return tr(name) if name in BUILT_IN else name


def is_open(turn: Turn, list_name: str | None = None) -> ColumnElement[bool]:
    mine = and_(Task.user_id == turn.user.id, col(Task.closed_at).is_(None))
    return and_(mine, Task.list_name == list_name) if list_name else mine


def open_texts(turn: Turn, list_name: str | None = None) -> dict[int, str]:
    """By id, oldest first. Loading two columns takes a fraction of the time of whole rows."""
    query = select(Task.id, Task.text).where(is_open(turn, list_name)).order_by(col(Task.id))
    turn.db.flush()
    return dict(turn.db.connection().execute(query).all())


def with_ids(turn: Turn, ids: Iterable[int]) -> Sequence[Task]:
    return turn.db.exec(select(Task).where(col(Task.id).in_(ids)).order_by(col(Task.id))).all()


def open_goals(turn: Turn) -> Sequence[Task]:
    return with_ids(turn, open_texts(turn, GOALS))


def undated_tasks(turn: Turn) -> Sequence[Task]:
    """Return the goals and the to-dos without a day, the newest first."""
    query = select(Task).where(is_open(turn), col(Task.list_name).in_([TODO, GOALS]), col(Task.due).is_(None))
    return turn.db.exec(query.order_by(col(Task.id).desc())).all()


def done_since(turn: Turn, since: datetime) -> list[tuple[datetime, str]]:
    query = select(Task).where(Task.user_id == turn.user.id, col(Task.closed_at) > since, col(Task.done))
    return [(one.closed_at or since, one.text) for one in turn.db.exec(query.where(Task.list_name == TODO))]


def due_soonest(turn: Turn, count: int) -> Sequence[Task]:
    query = select(Task).where(is_open(turn), col(Task.due).is_not(None))
    return turn.db.exec(query.order_by(col(Task.due), col(Task.id)).limit(count)).all()


def sizes(turn: Turn) -> dict[str, int]:
    """Every list, and its number of open items."""
    query = select(Task.list_name, func.count()).where(is_open(turn)).group_by(col(Task.list_name))
    return dict.fromkeys(ALWAYS, 0) | dict(sorted((name, size) for name, size in turn.db.exec(query)))


def existing(turn: Turn, said: str) -> str | None:
    """Return the name of the list that these words mean, if there is one."""
    if not re.match(r"\w", said) or len(said) > MAX_NAME:
        return None
    name, known = name_of(said), [*sizes(turn), GOALS]
    alike = (other for other in known if words.stems(other) == words.stems(name))
    return name if name in known else next(alike, None)


def check_room(turn: Turn, list_name: str, new_items: int) -> None:
    known = sizes(turn)
    if list_name not in known and len(known) >= MAX_LISTS:
        refusal = tr("You have {n} lists, the most I keep. Use one of them, or clear one first.", n=MAX_LISTS)
        raise InputError(refusal)
    if new_items and sum(known.values()) + new_items > MAX_OPEN:
        refusal = tr("I keep {n:,} open items at most. Tick some off, or clear a list first.", n=MAX_OPEN)
        raise InputError(refusal)


def checked(text: str) -> str:
    text = flatten(text)
    if not text:
        raise InputError(tr("Say what the item is, as in /list shopping add milk."))
    check_length(text, MAX_TEXT)
    return text


def new_item(turn: Turn, list_name: str, text: str) -> Task:
    is_forward = list_name == FORWARDS
    return Task(user_id=turn.user.id, list_name=list_name, text=text, created_at=turn.at, outside=is_forward)


def close(turn: Turn, task: Task, *, done: bool) -> None:
    task.closed_at, task.done = turn.at, done


def deadline(turn: Turn, task: Task) -> datetime:
    assert task.due
    return datetime.combine(task.due, task.due_time or DAY_ENDS, turn.profile.zone).astimezone(UTC)


def describe(turn: Turn, task: Task) -> str:
    details = details_of(turn, task)
    return f"{task.text} ({', '.join(details)})" if details else task.text


def details_of(turn: Turn, task: Task) -> list[str]:
    details = []
    if task.due:
        day = i18n.weekday_and_date(task.due, turn.today)
        details.append(tr("due {day}", day=f"{day} {task.due_time:%H:%M}" if task.due_time else day))
    if task.minutes:
        details.append(i18n.length(timedelta(minutes=task.minutes)))
    return details


def set_goals(turn: Turn, goals: Sequence[str]) -> None:
    """The goals become these, and no others."""
    earlier = {task.text: task for task in open_goals(turn)}
    for text, task in earlier.items():
        if text not in goals:
            close(turn, task, done=False)
    if new := [text for text in goals if text not in earlier]:
        check_room(turn, GOALS, len(new))
        turn.db.add_all(new_item(turn, GOALS, text) for text in new)
    copy_goals_to_profile(turn)


def copy_goals_to_profile(turn: Turn) -> None:
    """The list is the truth. Prompts and pretraining read the profile."""
    own = select(Task.text).where(is_open(turn, GOALS), ~col(Task.outside)).order_by(col(Task.id))
    goals = tuple(turn.db.exec(own.limit(GOALS_IN_PROFILE)))
    if goals != turn.profile.goals:
        turn.edit_profile(goals=goals)


def finish(turn: Turn, finished: Finished) -> list[str]:
    """A tick on one list leaves the user's own lists alone: sunscreen that is bought is not yet packed."""
    tasks = with_ids(turn, matching.same_matter(open_texts(turn), finished.text))
    if finished.kind == "task":
        tasks = [task for task in tasks if task.list_name in BUILT_IN]
    for task in tasks:
        close(turn, task, done=True)
    copy_goals_to_profile(turn)
    return [f"{task.text} ({shown(task.list_name)})" for task in tasks]
