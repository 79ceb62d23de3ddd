"""An edited message: what it did is taken back, so that its new text can act in its place."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from sqlmodel import Field, SQLModel, col, delete, select

from core.actions import waiting
from core.actions.changes import ChangedSinceError
from core.actions.undo import UndoStep, take_back
from core.errors import InputError
from core.events import Input, Sweep
from core.language.i18n import tr
from core.language.text import digest
from core.memory import messages
from core.memory.target import Target
from core.profile import DAY
from core.store import Turn, backlog
from core.store.tables import NOT_EXPORTED, Kind, Message

EDITABLE_FOR = 2 * DAY  # As on Telegram.


class Editable(SQLModel, table=True):
    """A recent message from a chat app."""

    __table_args__ = ({"info": NOT_EXPORTED},)

    key: str = Field(primary_key=True)
    user_id: int = Field(foreign_key="user.id")
    at: datetime
    digest: str  # Of its text. The apps also report an edit for a reaction or a link's preview.
    question: str | None = None  # The one that was open when it came, as JSON.


def note(turn: Turn, message: Input) -> None:
    mine = delete(Editable).where(col(Editable.user_id) == turn.user.id)
    turn.db.exec(mine.where(col(Editable.at) < turn.at - EDITABLE_FOR))
    row = Editable(key=message.key, user_id=turn.user.id, at=turn.at, digest=_digest(message))
    row.question = turn.user.awaiting
    turn.db.merge(row)


def changes_nothing(turn: Turn, edit: Input) -> bool:
    original = turn.db.get(Editable, edit.key)
    return original is not None and original.digest == _digest(edit)


@contextmanager
def redoing(turn: Turn, edit: Input) -> Iterator[list[str]]:
    """Inside, things stand as they did when the message first came. It gives what was taken back."""
    original = turn.db.get(Editable, edit.key)
    if original is None or original.user_id != turn.user.id or original.at < turn.at - EDITABLE_FOR:
        raise InputError(tr("That message is too old for an edit to count. Please send a new one."))
    original.digest, mark = _digest(edit), f"{edit.key} "
    taken_back = _undo_steps(turn, mark)
    _withdraw_words(turn, mark)

    open_now, open_then = waiting.question(turn), waiting.load_question(original.question)
    asked = waiting.latest_question(turn)
    follows_from_it = open_now is not None and asked is not None and mark in asked.origin
    has_moved_on = open_now != open_then and not follows_from_it
    if has_moved_on and open_then:
        open_then = open_then.revisited()
    waiting.wait_for(turn, open_then)
    yield taken_back
    if has_moved_on and waiting.question(turn) in (None, open_then):
        waiting.wait_for(turn, open_now)


def forget(turn: Turn, target: Target) -> None:
    for row in turn.db.exec(select(Editable).where(Editable.user_id == turn.user.id)):
        if (question := waiting.load_question(row.question)) and target.found_in(question.dump()):
            row.question = None


def _undo_steps(turn: Turn, mark: str) -> list[str]:
    """Those of the message, and of the answers to what we asked back. A deletion for good stays."""
    steps = [one for one in turn.all(UndoStep) if mark in one.origin and one.changes]
    summaries = [step.summary for step in steps]
    for step in sorted(steps, key=lambda one: one.id, reverse=True):
        turn.origin = step.origin[: step.origin.index(mark)] + mark  # It may itself have been an answer.
        try:
            take_back(turn, step)
        except ChangedSinceError:
            text = tr(
                "I can't redo that message, because this has changed since: “{what}”. Please send a new one.",
                what=step.summary,
            )
            raise InputError(text) from None
    return summaries


def _withdraw_words(turn: Turn, mark: str) -> None:
    """The old text leaves the memory, our answers to it leave the conversation, and none is still to come."""
    recent = select(Message).where(Message.user_id == turn.user.id, Message.at >= turn.at - EDITABLE_FOR)
    for message in turn.db.exec(recent.where(col(Message.origin).contains(mark, autoescape=True))):
        if message.kind == Kind.HEARD:
            messages.blank(message)
        elif message.kind != Kind.NUDGE:
            message.conversation, message.offers = False, []
    for event in backlog.waiting(turn.db):
        if mark in event.origin and not isinstance(event, Sweep):
            backlog.drop(turn.db, event)


def _digest(message: Input) -> str:
    return digest(f"{message.text}\n{message.quoted}")[:8]
