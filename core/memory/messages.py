"""The conversation so far: adding the user's words to it, reading it back, and forgetting in it."""

import json
from itertools import pairwise
from typing import Any

from sqlalchemy import String, cast
from sqlmodel import col, func, select, true

from core.events import Text, Unclear
from core.i18n import tr
from core.memory import stream
from core.memory.target import Target, Traces
from core.store import Turn, backlog
from core.store.tables import Delivery, Kind, Message

HISTORY = 8  # The latest messages, which chat sees in full.
BATCH = 5000  # Ids in one query.


def hear(turn: Turn, text: str) -> Message:
    turn.user.talked_at = turn.latest(turn.user.talked_at)
    turn.note_answer()
    heard = stream.record(turn, Kind.HEARD, text)
    heard.conversation, heard.origin = True, turn.origin
    return heard


def history(turn: Turn) -> list[Message]:
    """Newest first. Of several nudges in a row only the last is kept: it is the one being answered."""
    query = select(Message).where(
        Message.user_id == turn.user.id,
        col(Message.conversation) == true(),
        Message.delivery != Delivery.DROPPED,
    )
    latest = turn.db.exec(query.order_by(col(Message.id).desc()).limit(HISTORY * 4)).all()
    unanswered = {old.id for new, old in pairwise(latest) if new.kind == old.kind == Kind.NUDGE}
    return [message for message in latest if message.id not in unanswered][:HISTORY]


def summary(turn: Turn) -> str:
    heard = select(func.count()).where(
        Message.user_id == turn.user.id, Message.kind == Kind.HEARD, Message.text != ""
    )
    return tr("Your messages that I remember: {heard}", heard=turn.db.exec(heard).one())


def forget(turn: Turn, target: Target) -> Traces:
    """Rows are emptied and not deleted: ratings and old buttons point to them."""
    traces, ids = Traces(), _holding(turn, target)
    for start in range(0, len(ids), BATCH):
        batch = select(Message).where(col(Message.id).in_(ids[start : start + BATCH]))
        for message in turn.db.exec(batch.order_by(col(Message.id))).all():
            on_its_way = message.kind == Kind.REMINDER and message.delivery == Delivery.PENDING
            if on_its_way and not target.open_items:
                traces.kept.append(message.text)
                continue
            if message.text:
                traces.removed.append(f"“{message.text}”" if message.kind == Kind.HEARD else "")
            blank(message)
    for event in backlog.waiting(turn.db):
        if (
            isinstance(event, Text | Unclear)
            and event.user == turn.user.id
            and target.found_in([event.text, event.quoted])
        ):
            backlog.drop(turn.db, event)
            traces.removed.append(f"“{event.text}”")
    return traces


def blank(message: Message) -> None:
    message.text = ""
    message.buttons, message.offers = [], []
    message.conversation = message.unread = False
    message.set_vector(None)
    if message.delivery == Delivery.PENDING:
        message.delivery = Delivery.DROPPED


def _holding(turn: Turn, target: Target) -> list[int]:
    """With the replies to them, which may put it in other words, and the reflections that cite them."""
    # Most of these lists are empty, so they are read as text and decoded only if not.
    columns: Any = [col(one) for one in (Message.id, Message.kind, Message.conversation, Message.text)]
    columns += [cast(col(one), String) for one in (Message.buttons, Message.offers, Message.cites)]
    query = select(*columns).where(Message.user_id == turn.user.id).order_by(col(Message.id))
    found: set[int] = set()
    after_their_line = False
    for number, kind, conversation, text, buttons, offers, cites in turn.db.connection().execute(query).all():
        answers_it = after_their_line and conversation and kind in (Kind.REPLY, Kind.QUESTION)
        cites_it = cites != "[]" and not found.isdisjoint(json.loads(cites))
        attached = buttons != "[]" or offers != "[]"
        in_buttons = attached and target.found_in([json.loads(buttons), json.loads(offers)])
        if answers_it or cites_it or in_buttons or target.found_in(text):
            found.add(number)
        after_their_line = kind == Kind.HEARD and number in found
    return sorted(found)
