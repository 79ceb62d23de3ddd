"""Questions about beliefs. Each takes a tap to answer, and they are rationed like nudges."""

from datetime import timedelta

from sqlmodel import col, func, select

from core.i18n import tr
from core.memory import beliefs
from core.memory.beliefs import FACT, INSIGHT, TASTE, WISH
from core.profile import DAY
from core.store import Turn
from core.store.tables import Belief, Keyboard, Message, State

IN_CHAT = 2  # A day, in answer to a request.
UNASKED_GAP = 4 * DAY  # It doubles with each question that is left unanswered.
SETTLES = timedelta(hours=20)  # What was said only just now is not asked about unprompted.


def may_ask(turn: Turn) -> bool:
    asked = select(func.count()).where(Message.user_id == turn.user.id, Message.kind == "question")
    return turn.db.exec(asked.where(col(Message.conversation), Message.at > turn.at - DAY)).one() < IN_CHAT


def due(turn: Turn) -> Belief | None:
    """The doubt that is most worth a nudge's place, if it is time for one. No doubt is raised twice."""
    held = [one for one in beliefs.held(turn) if one.kind != WISH]
    unanswered = [one.asked_at for one in held if one.asked_at]
    asked = select(func.max(Message.at)).where(Message.user_id == turn.user.id, Message.kind == "question")
    last = turn.db.exec(asked).one() or turn.user.created_at
    if turn.at - last < UNASKED_GAP * 2 ** min(len(unanswered), 4):
        return None
    doubts = [
        one
        for one in held
        if one.liked and not one.asked_at and not beliefs.trusted(one, turn.at) and turn.at - one.at > SETTLES
    ]
    return max(doubts, key=lambda one: (one.state == State.REVISED, one.confidence), default=None)


def wording(belief: Belief) -> str:
    if belief.kind == INSIGHT:
        return tr("I have a hunch about you: {hunch} Is that right?", hunch=belief.text)
    if belief.kind == FACT:
        return tr("You once told me: “{fact}”. Is that still so?", fact=belief.text)
    if belief.state == State.UNCERTAIN:
        return tr("Do you like {subject}? I'm not sure yet.", subject=belief.subject)
    return tr("Are you still into {subject}?", subject=belief.subject)


def buttons(belief: Belief, request: int | None = None) -> Keyboard:
    """`request` is the message that the answer lets us reply to."""
    command = f"/believe #{belief.id}" + (f" #{request}" if request and belief.kind == TASTE else "")
    return [[(tr("Yes"), f"{command} yes"), (tr("No"), f"{command} no")]]


def asked(turn: Turn, belief_id: int, question: Message) -> None:
    """A typed yes or no then counts as a tap."""
    if belief := turn.db.get(Belief, belief_id):
        belief.asked_at = turn.at
    turn.user.awaiting = question.buttons[0][0][1].removesuffix(" yes")
