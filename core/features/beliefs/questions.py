"""Questions about beliefs. Each takes a tap to answer, and they are rationed like nudges."""

from datetime import timedelta
from functools import partial

from sqlmodel import col, func, select

from core.actions import waiting
from core.features.beliefs import beliefs
from core.features.beliefs.actions import ConfirmBelief
from core.features.beliefs.beliefs import FACT, INSIGHT, NOTE, TASTE, WISH
from core.features.beliefs.tables import Belief, State
from core.language.i18n import tr
from core.openings import ORDINARY, Opening
from core.profile import DAY
from core.store import Turn
from core.store.tables import Keyboard, Message

IN_CHAT = 2  # A day, in answer to a request.
UNASKED_GAP = 4 * DAY  # It doubles with each question that is left unanswered.
SETTLES = timedelta(hours=20)  # What was said only just now is not asked about unprompted.


def may_ask(turn: Turn) -> bool:
    asked = select(func.count()).where(Message.user_id == turn.user.id, Message.kind == "question")
    return turn.db.exec(asked.where(col(Message.conversation), Message.at > turn.at - DAY)).one() < IN_CHAT


def openings(turn: Turn) -> list[Opening]:
    doubt = _due(turn)
    if doubt is None:
        return []
    return [
        Opening(
            reason="question",
            key=f"belief#{doubt.id}/{turn.today}",
            subject=doubt.subject,
            fact=wording(doubt),
            worth=ORDINARY,
            until=turn.at + DAY,
            buttons=buttons(doubt),
            raised=partial(asked, belief=doubt),
        )
    ]


def _due(turn: Turn) -> Belief | None:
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
    if belief.kind in (FACT, NOTE):
        return tr("You once told me: “{fact}”. Is that still so?", fact=belief.text)
    if belief.state == State.UNCERTAIN:
        return tr("Do you like {subject}? I'm not sure yet.", subject=belief.subject)
    return tr("Are you still into {subject}?", subject=belief.subject)


def buttons(belief: Belief, request: Message | None = None) -> Keyboard:
    """`request` is the message that the answer lets us reply to."""
    command = " ".join(filter(None, [f"/believe #{belief.id}", _id_of(request, belief)]))
    return [[(tr("Yes"), f"{command} yes"), (tr("No"), f"{command} no")]]


def asked(turn: Turn, belief: Belief, request: Message | None = None) -> None:
    """A typed yes or no then counts as a tap."""
    if stored := turn.db.get(Belief, belief.id):
        stored.asked_at = turn.at
    waiting.wait_for(turn, ConfirmBelief(belief=f"#{belief.id}", request=_id_of(request, belief)))


def _id_of(request: Message | None, belief: Belief) -> str | None:
    """A question about a fact is itself the answer to the request."""
    return f"#{request.id}" if request and belief.kind == TASTE else None
