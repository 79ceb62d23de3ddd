"""The conversation so far: adding the user's words to it, reading it back, and forgetting in it."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

from sqlalchemy import String, cast
from sqlmodel import col, func, select, true

from core.events import Text
from core.language.i18n import tr
from core.language.text import digest
from core.memory import stream
from core.memory.target import Item, Role, Target
from core.store import Turn, backlog
from core.store.tables import Delivery, Kind, Message

HISTORY = 8  # The latest messages, which chat sees in full.
BATCH = 5000  # Ids in one query.

_IS_ON_ITS_WAY = (col(Message.kind) == Kind.REMINDER) & (col(Message.delivery) == Delivery.PENDING)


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


def holding(turn: Turn, target: Target) -> list[Item]:
    """Return the user's messages that hold the target, answered or not, and reminders on their way."""
    heard = select(Message.id, Message.text, Message.conversation).where(
        Message.user_id == turn.user.id, Message.kind == Kind.HEARD, Message.text != ""
    )
    items = [
        _said(text, Role.MESSAGE if in_chat else Role.ORDER, partial(_blank_all, turn, [number]))
        for number, text, in_chat in turn.db.exec(heard.order_by(col(Message.id)))
        if target.found_in(text)
    ]
    for event in backlog.waiting(turn.db):
        is_theirs = event.user == turn.user.id
        if is_theirs and isinstance(event, Text) and target.found_in([event.text, event.quoted]):
            items.append(_said(event.text, Role.MESSAGE, partial(backlog.drop, turn.db, event)))
    unsent = select(Message).where(Message.user_id == turn.user.id, _IS_ON_ITS_WAY)
    return items + [
        Item(f"message#{message.id}", Role.IN_USE, message.text, message.text, partial(blank, message))
        for message in turn.db.exec(unsent)
        if target.found_in(message.text)
    ]


def scrub(turn: Turn, target: Target) -> None:
    """Empty our own messages that hold the target. The rows stay: ratings and old buttons point to them.

    It goes by the user's messages too, so it has to run before those are emptied.
    """
    _blank_all(turn, ours_holding(turn, target))


def _said(text: str, role: Role, delete: Callable[[], None]) -> Item:
    """Its key follows from its text, since a message has no row until it is answered."""
    return Item(f"said#{digest(text)}", role, text, f"“{text}”", delete)


def _blank_all(turn: Turn, ids: Sequence[int]) -> None:
    for start in range(0, len(ids), BATCH):
        batch = select(Message).where(col(Message.id).in_(ids[start : start + BATCH]))
        for message in turn.db.exec(batch).all():
            blank(message)


def blank(message: Message) -> None:
    message.text = ""
    message.buttons, message.offers, message.named, message.about = [], [], [], {}
    message.conversation = message.unread = False
    message.set_vector(None)
    if message.delivery == Delivery.PENDING:
        message.delivery = Delivery.DROPPED


def ours_holding(turn: Turn, target: Target) -> list[int]:
    """Return the ids of our own messages that hold the target, or that answer or cite one of its quotes.

    A reply or a reflection may put the thing in other words.
    """
    # Most of these lists are empty, so they are read as text and decoded only if not.
    columns: Any = [col(one) for one in (Message.id, Message.kind, Message.conversation, Message.text)]
    columns += [cast(col(one), String) for one in (Message.buttons, Message.offers, Message.cites)]
    query = select(*columns).where(Message.user_id == turn.user.id, ~_IS_ON_ITS_WAY).order_by(col(Message.id))
    quotes, quoted = set(target.quotes), set()
    found: set[int] = set()
    after_their_line = False
    for number, kind, conversation, text, buttons, offers, cites in turn.db.connection().execute(query).all():
        if kind == Kind.HEARD:
            if after_their_line := text in quotes:
                quoted.add(number)
            continue
        answers_it = after_their_line and conversation and kind in (Kind.REPLY, Kind.QUESTION)
        cites_it = cites != "[]" and any(cited in found or cited in quoted for cited in json.loads(cites))
        attached = buttons != "[]" or offers != "[]"
        in_buttons = attached and target.found_in([json.loads(buttons), json.loads(offers)])
        if answers_it or cites_it or in_buttons or target.found_in(text):
            found.add(number)
        after_their_line = False
    return sorted(found)
