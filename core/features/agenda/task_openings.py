"""When a task is worth a word: it is due, it fits the time or the place, or it keeps being put off."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from itertools import islice

from sqlmodel import col, select

from core.features.agenda import appointments, lists
from core.features.agenda.appointments import ASKED_ABOUT_FOR
from core.features.agenda.cancelling import Delete
from core.features.agenda.changes import PutOff
from core.features.agenda.finishing import TickOff
from core.features.agenda.tables import Task
from core.language import i18n, words
from core.language.i18n import tr
from core.language.meanings import kind_of
from core.language.text import clip, digest
from core.openings import NICE, NOW_OR_NEVER, PRESSING, USEFUL, Opening
from core.profile import DAY, FOREVER
from core.status import situation
from core.store import Turn
from core.store.tables import Situation

HOUR = timedelta(hours=1)
BEFORE = 24 * HOUR
URGENT = 2 * HOUR  # Before the latest time at which to start.
STUCK = 3  # Times put off.
RESTS = 7 * DAY  # Between two offers of one task for free time.
SETTLES = 2 * DAY  # With no sign of free time, a task is offered only once it is this old.
SHORT_GAP = 3 * HOUR  # A gap of this length or less is free time in itself.
MARGIN = timedelta(minutes=5)
SHOWN = 12  # Items of a list.
CONSIDERED = 20  # Tasks for each occasion.
LONGEST = 120  # Characters of a task's text.


def openings(turn: Turn) -> list[Opening]:
    to_do = select(Task.id).where(
        lists.is_open(turn), (col(Task.list_name) != lists.GOALS) | col(Task.due).is_not(None)
    )
    if turn.db.exec(to_do.limit(1)).first() is None:
        return []
    now = situation.current(turn)
    return [*_at_the_place(turn, now), *_stuck(turn), *_due(turn), *_for_free_time(turn, now)]


def _due(turn: Turn) -> Iterator[Opening]:
    """Once in the day before it is due, and once in the two days after."""
    near = col(Task.due).between(turn.today - ASKED_ABOUT_FOR, turn.today + BEFORE)
    query = select(Task).where(lists.is_open(turn), near, Task.put_off < STUCK)
    for task in turn.db.exec(query.order_by(col(Task.due).desc(), col(Task.id)).limit(CONSIDERED)):
        assert task.due
        due = lists.deadline(turn, task)
        if due - BEFORE <= turn.at < due and (task.raised_at is None or task.raised_at < due - BEFORE):
            day = appointments.near_time(turn, due, with_clock=task.due_time is not None)
            fact = tr("Due {day}: {subject}.", day=day, subject=_text(task))
            urgent = due - URGENT - timedelta(minutes=task.minutes or 0)
            yield replace(
                _about(task, f"due/{due:%Y%m%d%H%M}", fact, PRESSING, due),
                since=min(task.created_at + HOUR, urgent),
                in_brief=True,
                listed_on=task.due,
                urgent_from=urgent,
            )
        elif due <= turn.at < due + ASKED_ABOUT_FOR and (task.raised_at or task.created_at) < due:
            fact = tr("Did you get to it: {subject}?", subject=_text(task))
            late = _about(task, f"late/{due:%Y%m%d%H%M}", fact, NICE, due + ASKED_ABOUT_FOR)
            yield replace(late, reason="follow-up", since=due + 12 * HOUR)


def _stuck(turn: Turn) -> Iterator[Opening]:
    for task in turn.db.exec(select(Task).where(lists.is_open(turn), Task.put_off >= STUCK)):
        fact = tr(
            "You have put off “{subject}” {n} times. Try just the first five minutes of it, or drop it?",
            subject=_text(task),
            n=task.put_off,
        )
        which = [task.ref]
        yield replace(
            _about(task, f"stuck/{turn.today}", fact, USEFUL, turn.at + DAY),
            wants_step=True,
            recurs=True,
            answers={"done": TickOff(which=which), "later": None, "drop": Delete(which=which)},
            raised=partial(_raised, task.id, afresh=True),
        )


def _for_free_time(turn: Turn, now: Situation | None) -> Iterator[Opening]:
    """The status or the calendar has to show free time. Without either, only an older task is offered."""
    rest_of_day = appointments.between(turn, turn.at, turn.midnight + DAY)
    coming = next((one for one in rest_of_day if one.busy and not (one.all_day or one.finished)), None)
    free_until = coming.starts if coming else turn.midnight + DAY
    gap = free_until - turn.at
    rested = col(Task.raised_at).is_(None) | (col(Task.raised_at) < turn.at - RESTS)
    not_due = col(Task.due).is_(None) | (col(Task.due) > turn.today + DAY)
    query = select(Task).where(lists.is_open(turn, lists.TODO), rested, not_due, Task.put_off < STUCK)
    doing = now.text if now else ""
    for task in turn.db.exec(query.order_by(col(Task.minutes).is_(None), col(Task.id)).limit(CONSIDERED)):
        length = timedelta(minutes=task.minutes) if task.minutes else None
        if (length or HOUR / 2) + MARGIN > gap:
            continue
        if length and coming:
            fact = tr(
                "Before your next event at {time}, there is time for “{subject}” (about {length}).",
                time=turn.clock(free_until),
                subject=_text(task),
                length=i18n.length(length),
            )
        elif length:
            fact = tr(
                "If you have time now: “{subject}” takes about {length}.",
                subject=_text(task),
                length=i18n.length(length),
            )
        else:
            fact = tr("If you have time now, “{subject}” is still on your list.", subject=_text(task))
        evident = length and (doing or (coming and gap <= SHORT_GAP))
        ends = min(free_until - (length or MARGIN), now.until if now else free_until)
        yield replace(
            _about(task, f"free/{turn.today}", fact, USEFUL if evident else NICE, ends),
            # One with a due day and no length gets its word when it is due.
            since=FOREVER if task.due and not length else task.created_at + (HOUR if evident else SETTLES),
            recurs=True,
            holds=lambda closeness: not doing or kind_of(doing, "status", closeness) == "free",
        )


def _at_the_place(turn: Turn, now: Situation | None) -> Iterator[Opening]:
    """The shopping list in a shop, and any list or task that names the place."""
    if now is None or now.busy:
        return
    doing, ends = now.text, min(now.until, turn.at + HOUR / 2)
    sizes = lists.sizes(turn)
    if sizes[lists.SHOPPING]:
        shopping = _whole_list(turn, lists.SHOPPING, ends)
        yield replace(shopping, holds=lambda closeness: kind_of(doing, "status", closeness) == "shop")
    for name in sizes:
        if name not in lists.BUILT_IN and words.distinctive(name) and words.names(doing, name):
            yield _whole_list(turn, name, ends)
    if words.distinctive(doing):
        texts = lists.open_texts(turn, lists.TODO)
        here = islice((number for number in texts if words.names(texts[number], doing)), CONSIDERED)
        for task in lists.with_ids(turn, list(here)):
            fact = tr("While you are there: {subject}.", subject=_text(task))
            yield _about(task, f"place/{turn.today}", fact, PRESSING, ends)


def _whole_list(turn: Turn, name: str, until: datetime) -> Opening:
    items = lists.open_texts(turn, name)
    shown = dict(islice(items.items(), SHOWN))
    texts = [clip(one, LONGEST) for one in shown.values()]
    listed = ", ".join([*texts, "…"]) if len(items) > SHOWN else i18n.listed(texts)
    if name == lists.SHOPPING:
        fact = tr("While you are at the shop, remember to buy {items}.", items=listed)
    else:
        fact = tr("While you are there, remember to get: {items}.", items=listed)
    return Opening(
        reason="task",
        key=f"list-{digest(name)}-{turn.today}",
        subject=listed,
        fact=fact,
        source=_source(name),
        worth=NOW_OR_NEVER,
        until=until,
        verbatim=True,  # A model may add an item.
        is_own_text=True,
        traits={"list": 1},  # A 👎 for a list in the wrong place says little of tasks that are due.
        outside=any(task.outside for task in lists.with_ids(turn, shown)),
        named=[f"task#{number}" for number in shown],
    )


def _about(task: Task, occasion: str, fact: str, worth: float, until: datetime) -> Opening:
    which = [task.ref]
    return Opening(
        reason="task",
        key=f"{task.ref}/{occasion}",
        subject=_text(task),
        fact=fact,
        source=_source(task.list_name),
        worth=worth,
        until=until,
        answers={"done": TickOff(which=which), "later": PutOff(which=which)},
        named=which,
        outside=task.outside,
        keep=list(filter(None, [task.whom])),
        raised=partial(_raised, task.id),
    )


def _text(task: Task) -> str:
    return clip(task.text, LONGEST)


def _source(list_name: str) -> str:
    return tr("your {list} list", list=lists.shown(list_name))


def _raised(task_id: int, turn: Turn, *, afresh: bool = False) -> None:
    if task := turn.db.get(Task, task_id):
        task.raised_at = turn.at
        if afresh:
            task.put_off = 0
