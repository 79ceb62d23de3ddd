"""What has been raised, so that it is raised once."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from sqlmodel import col, or_, select

from core.openings import Opening, matter_of
from core.profile import DAY
from core.store import Turn
from core.store.tables import Delivery, Mention, Message

REMEMBERED = 60 * DAY


def unraised(turn: Turn, openings: Sequence[Opening], *, with_declined: bool = False) -> list[Opening]:
    """Return those that are neither raised nor declined. A withdrawn nudge has raised nothing."""
    if not openings:
        return []
    query = (
        select(Mention.key, Mention.at, Mention.in_brief, Mention.rests_until)
        .outerjoin(Message, col(Message.id) == Mention.message_id)
        .where(Mention.user_id == turn.user.id)
        .where(or_(col(Mention.at) > turn.at - REMEMBERED, col(Mention.rests_until) > turn.at))
        .where(or_(col(Message.id).is_(None), col(Message.delivery) != Delivery.DROPPED))
    )
    if with_declined:
        query = query.where(col(Message.id).is_not(None))
    resting, raised, briefed = set(), set(), dict[str, datetime]()
    for key, at, in_brief, rests_until in turn.db.exec(query.order_by(col(Mention.id))):
        if rests_until and rests_until > turn.at:
            resting.add(matter_of(key))
        elif in_brief:
            briefed[key] = at
        elif rests_until is None:
            raised.add(key)

    def is_open(opening: Opening) -> bool:
        if opening.key in raised or opening.matter in resting:
            return False
        if opening.key in briefed:
            return opening.urgent_from is not None and briefed[opening.key] < opening.urgent_from <= turn.at
        return True

    return list(filter(is_open, openings))


def note(
    turn: Turn, opening: Opening, message: Message | None, passed_over: Iterable[Opening] = ()
) -> Mention:
    mention = Mention(
        user_id=turn.user.id,
        key=opening.key,
        at=turn.at,
        message_id=message.id if message else None,
        subject=opening.subject,
        fact=opening.fact,
        source=opening.source,
        passed_over=[one.subject for one in passed_over],
        answers={answer: action and action.dump() for answer, action in opening.answers.items()},
        traits=dict(opening.traits),
        until=opening.until,
    )
    turn.db.add(mention)
    return mention


def of(turn: Turn, message: Message) -> Sequence[Mention]:
    """Return what a message has raised, a nudge's own opening first."""
    query = select(Mention).where(Mention.user_id == turn.user.id, Mention.message_id == message.id)
    return turn.db.exec(query.order_by(col(Mention.id))).all()
