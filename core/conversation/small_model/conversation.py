"""A small model in the loop: one step of proposals if the message needs it, and then the words."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property, partial

from core import prompts
from core.actions import Offer, waiting
from core.conversation import run as agent
from core.conversation.guard import ONLY_A_DRAFT
from core.conversation.registry import PARTS
from core.conversation.services import Services
from core.conversation.small_model import (
    asking,
    closing,
    excerpts,
    live_data,
    papers,
    proposals,
    strategy,
    tuned,
)
from core.conversation.small_model.asking import Asking
from core.conversation.small_model.proposals import Proposer
from core.conversation.small_model.recollection import Recollection
from core.conversation.small_model.replies import (
    IN_PART,
    IN_VAIN,
    Reply,
    Said,
    Wording,
    prompt_starts,
    refusal,
)
from core.conversation.small_model.strategy import Plan
from core.conversation.tools import Tool, without_ids
from core.events import Text
from core.features import agenda, documents, routines, weather
from core.features.agenda.context import caveats
from core.features.base import Outside
from core.features.beliefs import allergies, questions
from core.features.beliefs.exclusions import Exclusions
from core.features.beliefs.memories import TIGHT, Memory, bearing_on
from core.features.beliefs.tables import Belief
from core.language import pastes, words
from core.language.grounding import DONT_KNOW, NOTHING_DONE
from core.language.i18n import tr
from core.language.text import links_in
from core.memory.messages import history
from core.models import Warmable, tool_text
from core.models.calling import Call, Step, ToolCaller, is_capable
from core.profile import DAY
from core.snapshot import Snapshot
from core.store import Turn
from core.store.tables import Kind, Message

LONGEST_LAST, LONGEST_EARLIER = 1600, 300  # Bytes of a message of the last exchange, and of one before it.


def warm(services: Services, user: int, at: datetime) -> None:
    """Have a small local model read the start of this user's next prompts."""
    model = services.model
    if isinstance(model, Warmable) and model.is_loaded and not is_capable(model):
        with services.store.turn(user, at) as turn:
            snapshot = Snapshot.of(turn, services.adapters, model.name)
            recent = _current(history(turn), snapshot.exclusions, at)
        for prompt in prompt_starts(model, services.config, snapshot, _talk(recent, snapshot)):
            model.warm(prompt, adapter=snapshot.adapter)
        if isinstance(model, ToolCaller) and not tuned.adapter_for(model):
            model.warm(tool_text.as_chat(proposals.prompt([], "", is_tuned=False), ()), adapter=None)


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
        self._services, self._event, self._snapshot, self._show = services, event, snapshot, show
        self.tools = offered
        with services.store.turn(event.user, event.at) as turn:
            self._recent = history(turn)
            self._last = waiting.latest_sent(turn)
        self._recent = [
            message for message in self._recent if message.id != event.stored and not event.routine
        ]
        # An option that we offered, such as "play some jazz", is no order.
        labels = [label for message in self._recent for row in message.buttons for label, _ in row]
        is_option = event.text in labels
        closeness = services.recall.closeness
        self._closing = closing.answer(event, self._last, closeness)
        asked = Asking(event.text, event.text) if is_option else asking.read(event, self._recent, closeness)
        self._live = live_data.nearest(asked, closeness, snapshot.local, self._recent)
        self._asked = replace(asked, may_be_recall=asked.may_be_recall or self._live.is_possible)

    def next(self, run: agent.Run) -> Step | agent.Reply:
        if isinstance(self._closing, Offer):
            run.offers.append(self._closing)
            return agent.Reply("")
        if self._closing:
            return agent.Reply(self._closing)
        if self._plain_call:
            return (
                agent.Reply("\n".join(_failures(run)))
                if run.steps
                else tool_text.calling([self._plain_call], 0)
            )
        if self._event.document and run.has_news and not self._asked.asks_besides:
            return agent.Reply("")  # Code has said what it wants.
        if self._event.document:
            run.shown.clear()  # Beside an answer, that is only worth saying with an offer.
        if not run.steps and (quoted := self._quoted(run)):
            return quoted
        if not run.steps and (step := self._first_step(run)):
            return step
        plan, reply = self._answer(run)
        asked = self._asked
        is_dropped = asked.has_order and not run.steps and (asked.asks_besides or self._tells_more)
        notes = [_left_undone(asked)] if is_dropped and not asked.is_draft else _failures(run)
        if run.steps and not (reply.text or excerpts.is_read_whole(self._event.text)):
            notes.append(tr(IN_PART))
        text = "\n\n".join(filter(None, [reply.text, *notes]))
        return agent.Reply(text, partial(_finish, plan, reply))

    def _quoted(self, run: agent.Run) -> agent.Reply | None:
        """Answer from a document or a mail by quoting it. Given one, a small model rewrites it freely."""
        asked, event = self._asked, self._event
        if not self._may_ask_of_a_paper or asked.job not in ("", "task"):
            return None
        recollection = Recollection(self._services.store, self._services.recall, self._snapshot, event)
        if any(
            recollection.answer(question).text.startswith(tr("You told me:")) for question in asked.recalls
        ):
            return None
        is_meant = self._paper and (papers.is_sure(self._paper) or self._paper.is_named or asked.recalls)
        match = self._paper if is_meant else None
        if match is None and asked.is_search:
            sought = next((part.subject for part in asked.recalls if part.subject), event.text)
            match = papers.on_servers(self._services, event, sought)
        if match is None:
            return None
        with self._services.store.turn(event.user, event.at) as turn:
            run.shown.append(documents.quoted(turn, [match]))
        return agent.Reply("")

    @property
    def _may_ask_of_a_paper(self) -> bool:
        asked, event = self._asked, self._event
        is_elsewhere = event.document or event.routine or event.gist.acted or self._live.is_answered
        is_other = (
            (asked.wants_advice and not asked.job)
            or asked.has_order
            or (asked.outside and not asked.is_search)
        )
        return bool(asked.is_question or asked.recalls) and not (is_elsewhere or is_other)

    @cached_property
    def _paper(self) -> documents.Match | None:
        """The document or the mail that the message asks about."""
        question, is_draft = self._asked.question or self._event.text, self._asked.is_draft
        return (
            papers.meant(self._services, self._event, question, is_draft=is_draft)
            if self._may_ask_of_a_paper
            else None
        )

    @cached_property
    def _plain_call(self) -> tuple[str, str] | None:
        """The call that code can tell from the meaning of the words, for a feature that has no label."""
        event, closeness = self._event, self._services.recall.closeness
        own = event.text.partition("\n\n")[0] if event.document else event.text
        is_own = not (event.forwarded or event.routine or event.gist.acted or pastes.is_paste(own))
        if is_own and links_in(own) not in ([], [own]) and routines.is_a_watch(own, closeness):
            return "set_routine", json.dumps({"what": own})
        parts = [part.text for part in event.gist.parts if not (part.done or event.document or event.pages)]
        return (tool, "{}") if (tool := live_data.unlabelled(parts, closeness)) else None

    @property
    def _tells_more(self) -> bool:
        """Whether words can answer a message whose order has come to nothing, as when it was only a sigh."""
        gist = self._event.gist
        return not gist.acted and any(part.label == "chat.remark" for part in gist.parts)

    def _first_step(self, run: agent.Run) -> Step | None:
        """Code makes the look-ups that it can tell from the words, and the model proposes the other calls."""
        model, calls = self._services.model, self._live.calls
        if self._event.document or self._event.pages or (self._paper and self._asked.is_draft):
            return None
        if isinstance(model, ToolCaller) and (self._asked.changes or not self._live.is_answered):
            calls += Proposer(self._services, model, self._event, self._asked, self.tools).calls(run)
        return tool_text.calling(list(dict.fromkeys(calls)), 0) if calls else None

    def _answer(self, run: agent.Run) -> tuple[Plan, Reply]:
        """Code answers what it can, and the model the rest."""
        services, event, asked = self._services, self._event, self._asked
        if self._live.is_sure and self._live.tool == "weather" and not run.shown:
            return Plan(), Reply(weather.outlook(services.store, services.forecaster, event, asked.question))
        # "Tick off the rest of the list" can be taken for a wish to have a list written.
        is_all_order = run.held and asked.job in ("text", "task") and _only_on_stored_things(run)
        if run.steps and (run.shown or is_all_order or not asked.asks_besides) and asked.job != "draft":
            return Plan(), Reply("")  # What the calls led to is the answer.
        if self._live.is_sure:
            return Plan(), Reply("" if run.steps else tr(live_data.NONE))
        if asked.changes and event.gist.acted and not (asked.asks_besides or event.gist.tells_constraint):
            return Plan(), Reply(_left_undone(asked))
        if asked.has_order and not (asked.is_question or event.gist.tells_constraint or self._tells_more):
            return Plan(), Reply(refusal(IN_VAIN))
        if asked.text and not (run.steps or event.gist.acted or asked.recalls or asked.outside):
            asked = replace(asked, text=event.text)  # No part has been dealt with, whatever its label.
        elif run.held and asked.text and not (asked.job or pastes.is_paste(event.text)):
            asked = replace(asked, text=asked.question)  # Or it would tell of the rest as done.
        recollection = Recollection(services.store, services.recall, self._snapshot, event)
        replies = [recollection.answer(question) for question in asked.recalls]
        if replies == [Reply(tr(DONT_KNOW))] and not asked.text and self._context(event.text):
            # A feature knows something of it that code has no words for, such as a project's log.
            asked, replies = Asking(event.text, event.text, is_question=True, may_be_recall=True), []
        if asked.outside and not run.steps:
            replies.append(Reply(refusal()))

        def after_those(text: str) -> str:
            return "\n\n".join(filter(None, [*(reply.text for reply in replies), text]))

        def show_unless_forgotten(text: str) -> bool:
            if still_wanted := services.store.user(event.user).forgotten == self._snapshot.forgotten:
                self._show(after_those(text))
            return still_wanted

        if asked.text:
            plan, last = self._by_model(run, asked, show_unless_forgotten)
        else:
            plan, last = Plan(), replies.pop() if replies else Reply("")
        return plan, last._replace(text=after_those(last.text))

    def _context(self, text: str, *, with_weather: bool = False, with_today: bool = False) -> list[str]:
        parts = [part for part in PARTS if with_weather or part is not weather.FEATURE]
        with self._services.store.turn(self._event.user, self._event.at) as turn:
            lines = [line for part in parts for line in part.context(turn, text)]
            lines += agenda.FEATURE.today(turn) if with_today else []
        return list(dict.fromkeys(lines))

    def _by_model(self, run: agent.Run, asked: Asking, show: Callable[[str], bool]) -> tuple[Plan, Reply]:
        services, event, snapshot = self._services, self._event, self._snapshot
        exclusions = snapshot.exclusions.apart_from(asked.question)
        recent = (
            [] if self._paper and asked.job != "redraft" else _current(self._recent, exclusions, event.at)
        )
        # A "yes" or an "any tips?" after a nudge is about that nudge's matter.
        matter = " ".join(
            [asked.question or asked.text, *(last.text for last in recent[:1] if last.kind == Kind.NUDGE)]
        )
        has_time = excerpts.has_time(asked.question, snapshot.local)
        is_plan = asked.job == "plan" or (asked.job == "task" and has_time)
        context = self._context(
            matter,
            with_weather=is_plan or self._live.concerns_weather or bool(event.routine and not event.pages),
            with_today=is_plan and not has_time,
        )
        if self._paper:
            context.insert(0, papers.note(self._paper, whole=asked.is_draft))
            run.named.append(self._paper.paper.ref)
            # What reads like a task is for the draft.
            asked = replace(asked, text=event.text) if asked.is_draft else replace(asked, may_be_recall=True)
        with services.store.turn(event.user, event.at) as turn:
            may_ask = questions.may_ask(turn) and not (event.heard or asked.job)
            on_hold = waiting.topics_on_hold(turn)
            warnings = caveats(turn, asked.question) if asked.is_question else []
        plan = Plan()
        if asked.wants_advice and not (asked.is_draft or self._live.hangs_on_weather):
            closeness = services.recall.closeness
            plan = strategy.plan(asked.question, snapshot.beliefs, event.at, closeness, may_ask=may_ask)
        shown, steering = {message.id for message in recent}, [*filter(None, [plan.belief]), *plan.avoids]
        found = bearing_on(services, event, asked.question or asked.text, TIGHT, shown, besides=steering)
        found = [
            memory for memory in found if not any(words.touches(memory.text, topic) for topic in on_hold)
        ]
        if asked.is_draft:
            found = [memory for memory in found if _may_enter_a_draft(memory)]
        if plan.strategy == strategy.Strategy.OPTIONS and any(
            memory.hit and memory.is_close for memory in found
        ):
            plan = Plan()  # Something that they have said may well answer it.
        remarks = [
            memory
            for memory in found
            if memory.standing or not (event.routine or exclusions.stale_in(memory.text))
        ]
        run.outside |= any(isinstance(line, Outside) for line in context)
        run.outside |= any(message.outside for message in recent) or any(memory.outside for memory in remarks)
        talk = _talk(
            recent, snapshot, excerpts.Wanted(asked.question or asked.text, services.recall.closeness)
        )
        notes = [without_ids(line) for line in context]
        memories: prompts.Memories = {"history": talk, "remarks": remarks, "context": notes}
        reply = Wording(services.model, services.config, snapshot, event, asked, memories, show).reply(plan)
        if (
            reply.text == tr(NOTHING_DONE)
            and self._last
            and closing.confirms(self._last)
            and asked.is_question
            and not asked.changes
        ):
            run.outside |= self._last.outside  # What the model claimed may be just that, and true.
            reply = Reply(f"{tr('I have done nothing since this:')}\n{self._last.text}")
        return plan, reply._replace(text="\n".join([reply.text, *warnings])) if reply.text else reply


def _may_enter_a_draft(memory: Memory) -> bool:
    """A small model works in all that it is shown, and so would mix up two letters."""
    return bool(memory.standing) or (memory.is_close and not asking.asks_to_write(memory.text))


def _only_on_stored_things(run: agent.Run) -> bool:
    return all(call.name in ("move", "delete", "tick_off") for call in run.calls)


def _left_undone(asked: Asking) -> str:
    return tr("I did nothing about this part: “{part}”", part=asking.joined(list(asked.changes)))


def _failures(run: agent.Run) -> list[str]:
    """Tell of each call that came to nothing, since a small model cannot mend one."""
    causes = [
        f"{_subject(call)}{result.removeprefix(agent.ERROR)}"
        for call, result in run.results
        if result.startswith(agent.ERROR)
    ]
    return [tr("I could not do a part of that. {cause}", cause=cause) for cause in dict.fromkeys(causes)]


def _subject(call: Call) -> str:
    """Quote what a call would have added, and its time."""
    with suppress(ValueError, TypeError, AttributeError):
        given = json.loads(call.arguments)
        if said := [
            *given.get("items", []),
            *filter(None, map(given.get, ("what", "when", "due", "during"))),
        ]:
            return f"“{', '.join(said)}”: "
    return ""


def _current(recent: list[Message], exclusions: Exclusions, now: datetime) -> list[Message]:
    """Leave out what is no longer true, and last week's chat. A model would bring both up.

    Orders that were answered with an offer go too, since it would claim to have carried them out.
    """
    answered = {message.at for message in recent if message.kind != Kind.HEARD}
    return [
        message
        for place, message in enumerate(recent)
        if not exclusions.stale_in(message.text)
        and (message.at in answered or message.outside)
        and (now - message.at < DAY or (place == 0 and message.kind != Kind.REPLY))
    ]


def _talk(recent: list[Message], snapshot: Snapshot, wanted: excerpts.Wanted | None = None) -> list[Said]:
    """Shorten long messages. Code's notes go too: shown one, a model writes its own."""
    talk: list[Said] = []
    last_paste = next((message for message in recent if message.kind == Kind.HEARD and message.outside), None)
    for place, message in enumerate(recent):
        if message.kind == Kind.HEARD and (not talk or talk[-1].kind == Kind.HEARD):
            talk.append(Said(Kind.REPLY, "I have read that."))  # Or it would run into the next message.
        text = message.text.partition(f"\n{allergies.SIGN}")[0].removesuffix(f"\n\n{tr(ONLY_A_DRAFT)}")
        size = LONGEST_LAST if place < 2 or message is last_paste else LONGEST_EARLIER
        talk.append(Said(message.kind, excerpts.fitting(text, size, snapshot.local, wanted)))
    return talk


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
