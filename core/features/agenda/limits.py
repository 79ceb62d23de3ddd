"""The most lists, items and reminders that a user can have."""

from sqlalchemy import ColumnElement
from sqlmodel import func, select

from core.actions.limits import Limit
from core.features.agenda import lists, reminders, scheduling
from core.language.i18n import mark
from core.store import Turn


def _count(turn: Turn, rows: ColumnElement[bool]) -> int:
    return turn.db.exec(select(func.count()).where(rows)).one()


LIMITS = (
    Limit(lists.MAX_LISTS, lambda turn: len(lists.sizes(turn)), mark("{n} lists")),
    Limit(lists.MAX_OPEN, lambda turn: _count(turn, lists.is_open(turn)), mark("{n} open items")),
    Limit(scheduling.MAX_OPEN, lambda turn: _count(turn, reminders.is_open(turn)), mark("{n} reminders")),
)
