"""Reading nudges back, each with the decision behind it and the user's feedback."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

import sqlalchemy
from sqlalchemy import ColumnElement
from sqlmodel import and_, col, or_, select

from core.errors import InputError
from core.events import CRITERIA, Criterion
from core.language.i18n import tr
from core.store.tables import Decision, Delivery, Feedback, Kind, Message
from core.store.turn import Turn

LARGEST_ID = 2**31 - 1  # PostgreSQL's integer
_NEWEST_FIRST = col(Message.at).desc(), col(Message.id).desc()


class Nudge(NamedTuple):
    message: Message
    decision: Decision
    feedback: Feedback | None

    @property
    def wording(self) -> str:
        """The part that a model can write. The source is on a line of its own."""
        return self.message.text.partition("\n")[0]

    @property
    def answer(self) -> str | None:
        return self.feedback.answer if self.feedback else None

    @property
    def marks(self) -> dict[Criterion, bool]:
        return self.feedback.marks if self.feedback else {}


class Sent(NamedTuple):
    """A nudge in brief. Thousands load in the time of a hundred whole ones."""

    at: datetime
    text: str
    reason: str | None
    marks: dict[Criterion, bool]


def get(turn: Turn, nudge_id: int | str) -> Nudge:
    """Another user's nudge is as unknown as one that does not exist."""
    text = str(nudge_id)
    found = text.isdecimal() and len(text) < 20 and int(text) <= LARGEST_ID and with_ids(turn, [int(text)])
    if not found:
        raise InputError(tr("no nudge has the id {id}", id=text[:40]))
    return found[0]


def with_ids(turn: Turn, ids: Collection[int]) -> list[Nudge]:
    return _select(turn, col(Message.id).in_(ids))


def between(turn: Turn, start: datetime, end: datetime) -> list[Nudge]:
    return _select(turn, col(Message.at).between(start, end))


def latest(turn: Turn, count: int | None) -> list[Nudge]:
    """Newest first; all of them if `count` is None."""
    return _select(turn, limit=count)


def in_brief(turn: Turn, since: datetime | None = None) -> list[Sent]:
    """Return all nudges, or those from a moment until now. The newest comes first."""
    given = (getattr(Feedback, criterion) for criterion in CRITERIA)
    query = (
        sqlalchemy.select(col(Message.at), col(Message.text), col(Message.reason), *given)
        .outerjoin(Feedback, col(Feedback.nudge_id) == Message.id)
        .where(_is_sent(turn), *([col(Message.at).between(since, turn.at)] if since else []))
        .order_by(*_NEWEST_FIRST)
    )
    turn.db.flush()
    return [
        Sent(
            at,
            text,
            reason,
            {name: mark for name, mark in zip(CRITERIA, marks, strict=True) if mark is not None},
        )
        for at, text, reason, *marks in turn.db.connection().execute(query)
    ]


def latest_rated(turn: Turn, count: int) -> Sequence[Feedback]:
    """Return the feedback on the latest nudges that have marks, newest first."""
    has_marks = or_(*(getattr(Feedback, criterion).is_not(None) for criterion in CRITERIA))
    query = select(Feedback).join(Message).where(Message.user_id == turn.user.id, has_marks)
    return turn.db.exec(query.order_by(col(Feedback.nudge_id).desc()).limit(count)).all()


def _select(turn: Turn, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Nudge]:
    query = (
        select(Message, Decision, Feedback)
        .join(Decision, col(Decision.nudge_id) == Message.id)
        .outerjoin(Feedback, col(Feedback.nudge_id) == Message.id)
        .where(_is_sent(turn), *conditions)
        .order_by(*_NEWEST_FIRST)
        .limit(limit)
    )
    return [Nudge(*row) for row in turn.db.exec(query)]


def _is_sent(turn: Turn) -> ColumnElement[bool]:
    return and_(
        Message.user_id == turn.user.id, Message.kind == Kind.NUDGE, Message.delivery != Delivery.DROPPED
    )
