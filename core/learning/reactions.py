"""What the user really answered to what the assistant said. Foresight learns to predict it."""

from datetime import timedelta
from itertools import pairwise
from typing import NamedTuple

from sqlmodel import col, select

from core.store import Turn
from core.store.tables import Kind, Message

SOON = timedelta(hours=1)  # A message that comes later than this is taken to be about something else.
LATEST = 32  # Reactions
LONGEST = 200  # Characters


class Reaction(NamedTuple):
    to: str
    text: str


def latest(turn: Turn) -> list[Reaction]:
    query = select(Message).where(Message.user_id == turn.user.id, col(Message.conversation))
    messages = turn.db.exec(query.order_by(col(Message.id).desc()).limit(20 * LATEST))
    found = []
    for theirs, ours in pairwise(messages):
        is_reply = theirs.kind == Kind.HEARD and ours.kind in (Kind.NUDGE, Kind.REPLY)
        if is_reply and theirs.at - ours.at < SOON and len(theirs.text) <= LONGEST:
            found.append(Reaction(ours.text, theirs.text))
    return found[:LATEST]
