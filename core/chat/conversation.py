"""Ordinary conversation. Nudges are part of it, so a bare "yes" has something to refer to."""

import logging
from dataclasses import dataclass

from core import prompts
from core.actions import runner, undo
from core.actions.undo import UndoStep
from core.chat import recollection, strategy
from core.chat.listening import Listener
from core.chat.replies import Reply, Wording
from core.chat.strategy import Plan
from core.config import Config
from core.errors import ModelError
from core.events import Text
from core.features import FEATURES
from core.features.beliefs import questions
from core.features.beliefs.statements import NoteTastes
from core.features.beliefs.tables import Belief
from core.i18n import tr
from core.memory.messages import hear, history
from core.memory.recall import Recall
from core.models import LanguageModel
from core.profile import DAY
from core.snapshot import Snapshot
from core.store import Store, Turn
from core.store.adapters import Adapters
from core.store.tables import Kind, Message

log = logging.getLogger(__name__)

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
            snapshot = Snapshot.of(turn, self.adapters, self.model.name)
        plan, failure = Plan(), tr("Please put it another way.")
        try:
            confirmed, step = self._note_tastes(event, snapshot)
            if confirmed:
                return confirmed
            event = event.model_copy(update={"undo": step.id if step else event.undo})
            plan, reply = self._answer(event, snapshot)
        except ModelError as error:
            log.warning("No reply. %s", error)
            reply, failure = Reply(""), str(error)
        with self.store.turn(event.user, event.at) as turn:
            # If something was forgotten meanwhile, the event stays in the backlog and is answered anew.
            if turn.user.forgotten == snapshot.forgotten and turn.claim(event):
                heard = None if event.heard else hear(turn, event.text)
                if reply.text:
                    message = _send(turn, plan, reply, heard)
                else:
                    text = tr("I have kept your message, but I have no answer to it. {cause}", cause=failure)
                    message = turn.say(text)
                if event.undo and (step := turn.db.get(UndoStep, event.undo)):
                    message.buttons = [*message.buttons, [undo.button(step, named=True)]]
            return turn.outgoing

    def _answer(self, event: Text, snapshot: Snapshot) -> tuple[Plan, Reply]:
        if about := recollection.subject(event.text):
            found = self.recall.search(event, about, 4 * recollection.QUOTES)
            return Plan(), Reply(recollection.answer(about, found, snapshot, self.recall.closeness))
        with self.store.turn(event.user, event.at) as turn:
            recent = history(turn)
            context = [line for feature in FEATURES for line in feature.context(turn, event.text)]
            may_ask = questions.may_ask(turn) and not event.heard
        plan = strategy.plan(event.text, snapshot.beliefs, event.at, self.recall.closeness, may_ask=may_ask)
        # Shown what is no longer true, a model goes on using it. Shown last week's chat, it brings that up.
        exclusions = snapshot.exclusions.apart_from(event.text)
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
        memories: prompts.Memories = {"history": recent, "remarks": remarks[:REMARKS], "context": context}
        return plan, Wording(self.model, self.config, snapshot, event, memories).reply(plan)

    def _note_tastes(self, event: Text, snapshot: Snapshot) -> tuple[list[Message], UndoStep | None]:
        """Those that only the model can read. A change of taste is confirmed, in place of an answer."""
        tastes = Listener(self.config, self.model, self.recall).tastes(event, snapshot.beliefs)
        if not tastes:
            return [], None
        with self.store.turn(event.user, event.at) as turn:
            if turn.user.forgotten != snapshot.forgotten:
                return [], None
            result = runner.run(turn, [NoteTastes(tastes=tastes, quote=event.text)])
            if turn.outgoing and turn.claim(event):
                hear(turn, event.text).conversation = False
            return turn.outgoing, result.step


def _send(turn: Turn, plan: Plan, reply: Reply, heard: Message | None) -> Message:
    message = turn.say(reply.text, kind=Kind.QUESTION if reply.about or reply.options else Kind.REPLY)
    message.conversation = True
    if reply.about and (belief := turn.db.get(Belief, reply.about.id)):
        message.buttons = questions.buttons(belief, heard)
        questions.asked(turn, belief, heard)
    elif reply.options:
        message.buttons = [
            [(label, f"/choose #{message.id} {place}")] for place, label in enumerate(reply.options)
        ]
    elif plan.strategy == strategy.Strategy.UPDATE:
        for used in filter(None, [plan.belief, *plan.avoids]):
            if belief := turn.db.get(Belief, used.id):
                belief.news = False
    return message
