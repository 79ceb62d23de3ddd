"""Ordinary conversation. Nudges are part of it, so a bare "yes" has something to refer to."""

import logging
from dataclasses import dataclass
from itertools import pairwise

from sqlmodel import col, select, true

from core import projects, prompts
from core.chat import recollection, strategy
from core.chat.listening import Listener
from core.chat.replies import Reply, Wording
from core.chat.strategy import Plan
from core.config import Config
from core.errors import ModelError
from core.events import Text
from core.i18n import tr
from core.memory import beliefs, stream
from core.memory.recall import Recall
from core.models import LanguageModel
from core.moment import Moment
from core.nudging import questions
from core.profile import DAY
from core.store import Store, Turn
from core.store.adapters import Adapters
from core.store.tables import Belief, Delivery, Kind, Message

log = logging.getLogger(__name__)

HISTORY = 8  # The latest messages, shown in full.
REMARKS = 3  # Older records, from the memory stream.


@dataclass(frozen=True)
class Conversation:
    store: Store
    config: Config
    model: LanguageModel
    recall: Recall
    adapters: Adapters

    def reply(self, event: Text) -> list[Message]:
        with self.store.turn(event.user, event.at) as turn:
            if turn.handled(event):
                return []
            moment = Moment.of(turn, self.adapters, self.model.name)
        plan, failure = Plan(), tr("Please put it another way.")
        try:
            if confirmed := self._noted(event, moment):
                return confirmed
            plan, reply = self._answer(event, moment)
        except ModelError as error:
            log.warning("No reply. %s", error)
            reply, failure = Reply(""), str(error)
        with self.store.turn(event.user, event.at) as turn:
            # If something was forgotten meanwhile, the event stays in the backlog and is answered anew.
            if turn.user.forgotten == moment.forgotten and turn.claim(event):
                heard = None if event.heard else hear(turn, event.text)
                if reply.text:
                    _send(turn, plan, reply, heard)
                else:
                    turn.say(
                        tr("I have kept your message, but I have no answer to it. {cause}", cause=failure)
                    )
            return turn.outgoing

    def _answer(self, event: Text, moment: Moment) -> tuple[Plan, Reply]:
        if about := recollection.subject(event.text):
            found = self.recall.search(event, about, 4 * recollection.QUOTES)
            return Plan(), Reply(recollection.answer(about, found, moment, self.recall.closeness))
        with self.store.turn(event.user, event.at) as turn:
            recent, lines = history(turn), projects.bearing_on(turn, event.text)
            may_ask = questions.may_ask(turn) and not event.heard
        plan = strategy.plan(event.text, moment.beliefs, event.at, self.recall.closeness, may_ask=may_ask)
        # Shown what is no longer true, a model goes on using it. Shown last week's chat, it brings that up.
        exclusions = moment.exclusions.apart_from(event.text)
        recent = [
            one
            for place, one in enumerate(recent)
            if not exclusions.broken_by(one.text)
            and (event.at - one.at < DAY or (place == 0 and one.kind != Kind.REPLY))
        ]
        shown = {message.id for message in recent}
        related = self.recall.search(event, event.text, REMARKS + len(recent))
        remarks = [one for one in related if one.id not in shown and not exclusions.broken_by(one.text)]
        remarks = [] if plan.strategy == strategy.Strategy.UPDATE else remarks  # They tell of the old taste.
        memories: prompts.Memories = {"history": recent, "remarks": remarks[:REMARKS], "log": lines}
        return plan, Wording(self.model, self.config, moment, event, memories).reply(plan)

    def _noted(self, event: Text, moment: Moment) -> list[Message]:
        """A change of taste is confirmed, in place of an answer."""
        if not (tastes := Listener(self.config, self.model, self.recall).tastes(event, moment.beliefs)):
            return []
        with self.store.turn(event.user, event.at) as turn:
            if turn.user.forgotten == moment.forgotten:
                felt = [
                    one
                    for taste in tastes
                    for one in beliefs.note_taste(turn, taste, beliefs.CHAT, event.text)
                ]
                if (sentences := beliefs.confirmation(turn, felt)) and turn.claim(event):
                    hear(turn, event.text).conversation = False
                    turn.say(" ".join(sentences))
            return turn.outgoing


def hear(turn: Turn, text: str) -> Message:
    turn.user.talked_at = turn.latest(turn.user.talked_at)
    turn.note_answer()
    heard = stream.record(turn, Kind.HEARD, text)
    heard.conversation = True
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


def _send(turn: Turn, plan: Plan, reply: Reply, heard: Message | None) -> None:
    message = turn.say(reply.text, kind=Kind.QUESTION if reply.about or reply.options else Kind.REPLY)
    message.conversation = True
    if reply.about and (belief := turn.db.get(Belief, reply.about.id)):
        message.buttons = questions.buttons(belief, heard.id if heard else None)
        questions.asked(turn, belief.id, message)
    elif reply.options:
        message.buttons = [
            [(label, f"/choose #{message.id} {place}")] for place, label in enumerate(reply.options)
        ]
    elif plan.strategy == strategy.Strategy.UPDATE:
        for used in filter(None, [plan.belief, *plan.avoids]):
            if belief := turn.db.get(Belief, used.id):
                belief.news = False
