"""Ordinary conversation. Nudges are part of it, so a bare "yes" has something to refer to."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial

from core import prompts
from core.conversation import run as agent
from core.conversation.services import Services
from core.conversation.small_model import asking, live_data, strategy
from core.conversation.small_model.asking import Asking
from core.conversation.small_model.recollection import Recollection
from core.conversation.small_model.replies import Reply, Wording, prompt_starts
from core.conversation.small_model.strategy import Plan
from core.conversation.tools import Tool
from core.events import Text
from core.features import FEATURES
from core.features.agenda.context import caveats
from core.features.beliefs import questions
from core.features.beliefs.exclusions import Exclusions
from core.features.beliefs.memories import TIGHT, bearing_on
from core.features.beliefs.tables import Belief
from core.language.grounding import DONT_KNOW
from core.language.i18n import mark, tr
from core.memory.messages import history
from core.models import Warmable
from core.profile import DAY
from core.snapshot import Snapshot
from core.store import Turn
from core.store.tables import Kind, Message

OUTSIDE = mark("I can't do that.")
IN_VAIN = mark("I found nothing of that kind here, so I have changed nothing.")
ABILITIES = mark("I keep your reminders, lists and plans, and remember what you tell me. /help shows how.")


def warm(services: Services, user: int, at: datetime) -> None:
    """Have a local model read the start of this user's next prompt."""
    model = services.model
    if isinstance(model, Warmable) and model.is_loaded:
        with services.store.turn(user, at) as turn:
            snapshot = Snapshot.of(turn, services.adapters, model.name)
            recent = _current(history(turn), snapshot.exclusions, at)
        for prompt in prompt_starts(model, services.config, snapshot, recent):
            model.warm(prompt, adapter=snapshot.adapter)


class SmallModel:
    is_trusted = False

    def __init__(
        self,
        services: Services,
        event: Text,
        snapshot: Snapshot,
        offered: list[Tool],
        show: Callable[[str], None],
    ) -> None:
        self.store, self.config, self.model = services.store, services.config, services.model
        self.recall, self.forecaster = services.recall, services.forecaster
        self._event, self._snapshot, self.tools, self._show = event, snapshot, offered, show

    def next(self, run: agent.Run) -> agent.Reply:
        with self.store.turn(self._event.user, self._event.at) as turn:
            recent = history(turn)
        plan, reply = self._answer(self._event, self._snapshot, recent, self._show)
        return agent.Reply(reply.text, partial(_finish, plan, reply))

    def _answer(
        self, event: Text, snapshot: Snapshot, recent: list[Message], show: Callable[[str], None]
    ) -> tuple[Plan, Reply]:
        """Code answers what it can, and the model the rest."""
        asked = _read(event, recent)
        recollection = Recollection(self.store, self.recall, snapshot, event)
        replies = [recollection.answer(one) for one in asked.recalls]
        if replies == [Reply(tr(DONT_KNOW))] and not asked.text and self._context(event, event.text):
            # A feature knows something of it that code has no words for, such as a project's log.
            asked, replies = Asking(event.text, event.text, is_question=True, may_be_recall=True), []
        if asked.outside or asked.in_vain:
            replies.append(Reply(f"{tr(OUTSIDE if asked.outside else IN_VAIN)} {tr(ABILITIES)}"))

        def after_those(text: str) -> str:
            return "\n\n".join(filter(None, [*(one.text for one in replies), text]))

        def show_unless_forgotten(text: str) -> bool:
            if still_wanted := self.store.user(event.user).forgotten == snapshot.forgotten:
                show(after_those(text))
            return still_wanted

        if asked.text or not replies:
            plan, last = self._by_model(event, asked, snapshot, recent, show_unless_forgotten)
        else:
            plan, last = Plan(), replies.pop()
        return plan, last._replace(text=after_those(last.text))

    def _context(self, event: Text, text: str) -> list[str]:
        with self.store.turn(event.user, event.at) as turn:
            return [line for feature in FEATURES for line in feature.context(turn, text)]

    def _by_model(
        self,
        event: Text,
        asked: Asking,
        snapshot: Snapshot,
        recent: list[Message],
        show: Callable[[str], bool],
    ) -> tuple[Plan, Reply]:
        if asked.is_question and not asked.wants_advice:
            likeness, topic = live_data.nearest(asked.question, self.recall.closeness, snapshot.local, recent)
            if likeness >= live_data.SURELY:
                text = live_data.answer(self.store, self.forecaster, event, topic, asked.question)
                return Plan(), Reply(text)
            asked = replace(asked, may_be_recall=asked.may_be_recall or likeness >= live_data.POSSIBLY)
        context = self._context(event, asked.text)
        with self.store.turn(event.user, event.at) as turn:
            may_ask = questions.may_ask(turn) and not event.heard
            warnings = caveats(turn, asked.question) if asked.is_question else []
        plan = Plan()
        if asked.wants_advice:
            closeness = self.recall.closeness
            plan = strategy.plan(asked.question, snapshot.beliefs, event.at, closeness, may_ask=may_ask)
        exclusions = snapshot.exclusions.apart_from(asked.question)
        recent = _current(recent, exclusions, event.at)
        shown = {message.id for message in recent}
        steering = [*filter(None, [plan.belief]), *plan.avoids]
        found = bearing_on(self, event, asked.text, TIGHT, shown, besides=steering)
        remarks = [memory for memory in found if memory.standing or not exclusions.stale_in(memory.text)]
        memories: prompts.Memories = {"history": recent, "remarks": remarks, "context": context}
        reply = Wording(self.model, self.config, snapshot, event, asked, memories, show).reply(plan)
        return plan, reply._replace(text="\n".join([reply.text, *warnings])) if reply.text else reply


def _read(event: Text, recent: list[Message]) -> Asking:
    """An option that we offered, such as "play some jazz", is no order."""
    if any(label == event.text for one in recent for row in one.buttons for label, _ in row):
        return Asking(event.text, event.text)
    return asking.read(event.text, event.gist)


def _current(recent: list[Message], exclusions: Exclusions, now: datetime) -> list[Message]:
    """Shown what is no longer true, a model goes on using it. Shown last week's chat, it brings that up."""
    return [
        one
        for place, one in enumerate(recent)
        if not exclusions.stale_in(one.text)
        and (now - one.at < DAY or (place == 0 and one.kind != Kind.REPLY))
    ]


def _finish(plan: Plan, reply: Reply, turn: Turn, message: Message, heard: Message | None) -> None:
    if reply.about or reply.options:
        message.kind = Kind.QUESTION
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
