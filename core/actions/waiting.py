"""Actions that wait for the user: one question to answer in words, and any number of offers to tap."""

import json
from collections.abc import Sequence

from sqlmodel import col, select

from core.actions.base import Ack, Action, Ask, Offer, Outcomes, Question, listed
from core.errors import InputError
from core.language import words
from core.language.i18n import tr
from core.profile import DAY
from core.store import Turn
from core.store.tables import Kind, Message, in_rows

_YES = ("yes", "yeah", "yep", "sure", "i do", "да", "ja")
_NO = ("no", "nope", "not really", "not any more", "нет", "nein")
_SENT = (Kind.NUDGE, Kind.REPLY, Kind.QUESTION, Kind.REMINDER)
_OFFER_HOLDS_TOPICS = 30 * DAY
_MINOR_IN_A_ROW = 3


class Pick(Action):
    """One option of an offer."""

    message: str
    option: int = 0

    def run(self, turn: Turn) -> Outcomes:
        offer = turn.owned(Message, self.message)
        if offer is None or self.option >= len(offer.offers):
            raise InputError(tr("That choice is no longer open. Tell me in words."))
        action = Action.load(offer.offers[self.option])
        offer.offers = []
        turn.follow(offer)
        return [Ack(buttons=[]), *listed(action.run(turn))]


class Cancel(Action):
    message: str | None = None  # The offer to turn down. Without one, whatever was asked last.

    def run(self, turn: Turn) -> Outcomes:
        if offer := turn.owned(Message, self.message) if self.message else latest_offer(turn):
            offer.offers = []
        elif self.message is None:
            wait_for(turn, None)
        return Ack(tr("Never mind."), [])


def yes_or_no(text: str) -> bool | None:
    word = text.casefold().strip(" .!")
    if word in _YES + _NO:
        return word in _YES
    return None


def starts_with_yes(text: str) -> bool:
    return words.every(text)[:1] in ([word] for word in _YES)


def cancel_button() -> tuple[str, str]:
    return tr("Cancel"), "/cancel"


def question(turn: Turn) -> Question | None:
    """The one that the user's next line of text may answer."""
    return load_question(turn.user.awaiting)


def load_question(stored: str | None) -> Question | None:
    action = Action.load(json.loads(stored)) if stored else None
    return action if isinstance(action, Question) else None


def wait_for(turn: Turn, waiting: Question | None) -> None:
    turn.user.awaiting = json.dumps(waiting.dump(), ensure_ascii=False) if waiting else None


def ask(turn: Turn, outcome: Ask) -> Message:
    wait_for(turn, outcome.waiting)
    turn.user.talked_at = turn.at
    message = turn.say(outcome.text, outcome.buttons, Kind.QUESTION)
    message.about = outcome.about
    return message


def offer(turn: Turn, outcome: Offer) -> Message:
    """The options are kept with the message, so its buttons work whatever is said meanwhile."""
    message = turn.say(outcome.text, kind=Kind.QUESTION)
    message.named, message.outside = list(outcome.named), outcome.outside
    buttons = attach(message, [*outcome.options, *outcome.minor])
    major, minor = buttons[: len(outcome.options)], buttons[len(outcome.options) :]
    cancel = [(tr("Cancel"), f"/cancel #{message.id}")]
    message.buttons = [*in_rows(major, 1), *in_rows(minor, _MINOR_IN_A_ROW), cancel]
    if outcome.waiting:
        wait_for(turn, outcome.waiting)
    return message


def attach(message: Message, options: Sequence[tuple[str, Action]]) -> list[tuple[str, str]]:
    """Store actions with a message, and return a button for each."""
    message.offers = [action.dump() for _, action in options]
    return [(label, f"/pick #{message.id} {place}") for place, (label, _) in enumerate(options)]


def latest_sent(turn: Turn) -> Message | None:
    """Our last message, if it is from the past day."""
    sent = select(Message).where(Message.user_id == turn.user.id, col(Message.kind).in_(_SENT))
    recent = sent.where(Message.at > turn.at - DAY)
    return turn.db.exec(recent.order_by(col(Message.id).desc()).limit(1)).first()


def latest_question(turn: Turn) -> Message | None:
    asked = select(Message).where(Message.user_id == turn.user.id, Message.kind == Kind.QUESTION)
    return turn.db.exec(asked.order_by(col(Message.id).desc()).limit(1)).first()


def latest_offer(turn: Turn) -> Message | None:
    """Our last message, if it is an open offer."""
    message = latest_sent(turn)
    return message if message and message.offers else None


def topics_on_hold(turn: Turn) -> list[str]:
    asked = select(Message.offers).where(Message.user_id == turn.user.id, Message.kind == Kind.QUESTION)
    offers = turn.db.exec(asked.where(Message.at > turn.at - _OFFER_HOLDS_TOPICS))
    return [topic for options in offers for one in options for topic in Action.load(one).topics_on_hold()]
