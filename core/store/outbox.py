"""Messages on their way to the user.

No chat service can tell us whether a send whose response was lost went through. A doubled nudge
pesters and a lost one costs nothing, so a nudge is sent at most once. A reply is sent until it arrives.
"""

from collections.abc import Collection
from datetime import datetime

from sqlmodel import col, select, update

from core.store.database import Store
from core.store.tables import Delivery, Kind, Message, User
from core.store.turn import Turn


class Outbox:
    def __init__(self, store: Store) -> None:
        self._store = store

    def recover(self) -> None:
        """Queue again the replies that were in flight when the last process ended. Call it at start-up."""
        asked_for = (col(Message.kind) != Kind.NUDGE) & col(Message.expires).is_(None)
        in_flight = (col(Message.delivery) == Delivery.SENDING) & asked_for
        with self._store.session() as db:
            db.exec(update(Message).where(in_flight).values(delivery=Delivery.PENDING))

    def take(self, users: Collection[int], now: datetime) -> Message | None:
        """Return the oldest message for one of these users, and mark it as in flight."""
        is_stale, is_theirs = col(Message.expires) < now, col(Message.user_id).in_(users)
        pending = select(Message).where(Message.delivery == Delivery.PENDING, is_stale | is_theirs)
        with self._store.session() as db:
            for message in db.exec(pending.order_by(col(Message.id))).all():
                if message.expires is None or message.expires >= now:
                    message.delivery = Delivery.SENDING
                    return message
                message.delivery = Delivery.DROPPED
        return None

    def settle(self, message: Message, delivery: Delivery) -> None:
        with self._store.session() as db:
            if row := db.get(Message, message.id):  # The user may have erased it meanwhile.
                row.delivery = delivery

    def unsure(self, message: Message) -> None:
        """The message may or may not have arrived."""
        if message.kind != Kind.NUDGE and message.expires is None:
            self.settle(message, Delivery.PENDING)

    def refused(self, message: Message) -> None:
        """The user has blocked the bot."""
        self.settle(message, Delivery.DROPPED)
        with self._store.session() as db:
            db.get_one(User, message.user_id).unreachable = True


def withdraw_nudges(turn: Turn) -> None:
    """Drop the nudges that the user did not ask for and that have not left yet."""
    waiting = select(Message).where(Message.delivery == Delivery.PENDING, Message.user_id == turn.user.id)
    for message in turn.db.exec(waiting):
        if message.expires is not None:
            message.delivery = Delivery.DROPPED
