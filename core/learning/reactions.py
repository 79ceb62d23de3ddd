"""What the user really answered to what the assistant said. Foresight learns to predict it."""

from datetime import timedelta
from itertools import pairwise
from typing import NamedTuple

from sqlmodel import col, select

from core.store import Turn
from core.store.tables import Kind, Message

SOON = timedelta(hours=1)  # A later line is on something else.
LATEST = 32
LONGEST = 200  # Characters


class Reaction(NamedTuple):
    to: str
    text: str


def latest(turn: Turn) -> list[Reaction]:
    query = select(Message).where(Message.user_id == turn.user.id, col(Message.conversation))
    messages = turn.db.exec(query.order_by(col(Message.id).desc()).limit(20 * LATEST))
    return [
        Reaction(ours.text, theirs.text)
        for theirs, ours in pairwise(messages)
        if theirs.kind == Kind.HEARD and ours.kind in (Kind.NUDGE, Kind.REPLY)
        if theirs.at - ours.at < SOON and len(theirs.text) <= LONGEST
    ][:LATEST]
