"""The loop itself: ask the model, make its calls, and send what came of them."""

import logging
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from datetime import datetime

from core import credentials
from core.actions import Effect, Offer, Outcome, runner, undo
from core.actions.answers import Together, instead_of_offering
from core.actions.undo import UndoStep
from core.conversation import first_aid, tools
from core.conversation.agent import enclosures
from core.conversation.agent.calls import Calls
from core.conversation.agent.large_model import LargeModel
from core.conversation.drafts import Drafts
from core.conversation.registry import FINISHERS
from core.conversation.run import Mind, OvertakenError, Reply, Run
from core.conversation.services import Services
from core.conversation.small_model import conversation
from core.deadline import Deadline
from core.errors import ModelError
from core.events import MAX_INPUT, SLOW, GaveUp, Text
from core.features import routines
from core.features.documents import Paper, proposals
from core.language import pastes
from core.language.i18n import tr
from core.memory.messages import hear
from core.models.calling import ToolCaller, is_capable
from core.snapshot import Snapshot
from core.store import Turn
from core.store.tables import Message, Receipt

log = logging.getLogger(__name__)

MOST_STEPS = 12  # Of the model, for one message.
MOST_CALLS = 60
MOST_TIMEOUTS = 6  # No step begins after so many times the timeout for one.


@dataclass(frozen=True)
class Agent:
    services: Services
    drafts: Drafts = field(default_factory=Drafts)

    def reply(self, event: Text) -> list[Message]:
        """Answer a message, or go on with one that a crash cut short."""
        store, model = self.services.store, self.services.model
        with store.turn(event.user, event.at) as turn:
            if turn.handled(event):
                return []
            run, snapshot = _stored(turn, event), Snapshot.of(turn, self.services.adapters, model.name)
        # One who has been told whom to call needs no apology for a missing answer.
        failure = tr("Please put it another way.") if event.gist.danger == "none" else ""
        trouble = ""
        try:
            event = enclosures.with_document(self.services, event, run)
            reply = self._answer(event, run, snapshot)
        except ModelError as error:
            log.warning("No reply. %s", trouble := str(error))
            with suppress(ModelError):
                enclosures.offer_findings(self.services, event, run)
            reply, failure = (
                Reply(_unfinished() if run.has_news and run.steps else ""),
                failure and str(error),
            )
        except OvertakenError:
            reply = Reply("")
        with store.turn(event.user, event.at) as turn:
            if turn.handled(event):
                return []
            if turn.user.forgotten != run.forgotten:
                if not (run.confirmations and run.undo and turn.db.get(UndoStep, run.undo)):
                    _new(turn, event).save(turn, event)  # It stays in the backlog, and is answered anew.
                    return []
                run, reply = _only_confirmed(run), Reply(_unfinished())
            turn.claim(event)
            if event.routine:
                answer = "\n\n".join(filter(None, [*(shown.text for shown in run.shown), reply.text]))
                routines.note_answer(turn, event, answer, trouble, outside=run.outside)
            else:
                _send(turn, event, run, reply, failure)
            return turn.outgoing

    def give_up(self, event: GaveUp) -> None:
        """Confirm what was done for a message that has failed too often, if anything was."""
        with self.services.store.turn(event.user, event.at) as turn:
            receipt = turn.db.get(Receipt, event.id)
            text = SLOW.validate_json(receipt.waiting) if receipt and receipt.waiting else None
            if isinstance(text, Text) and (run := _stored(turn, text)).confirmations and turn.claim(text):
                _send(turn, text, _only_confirmed(run), Reply(_unfinished()), failure="")

    def warm(self, user: int, at: datetime) -> None:
        """Have a local model read the start of this user's next prompt, so that its first words come soon."""
        conversation.warm(self.services, user, at)

    def _answer(self, event: Text, run: Run, snapshot: Snapshot) -> Reply:
        """Give first aid, or run the loop. A capable model that sees no danger answers as usual."""
        model = self.services.model
        if event.gist.danger == "urgent" and not (run.transcript or event.routine):
            advice = first_aid.advice(model, self.services.config, snapshot, event.text)
            if advice or not is_capable(model):
                return Reply(advice)
        if not is_capable(model) or self.services.config.model_reads == "never":
            enclosures.offer_findings(self.services, event, run)
        is_awaited = event.is_trial or not event.routine
        with self.drafts.answering(event) if is_awaited else nullcontext(lambda text: None) as show:
            mind = self._mind(enclosures.as_read(self.services, event), snapshot, show)
            return self._loop(event, run, mind)

    def _loop(self, event: Text, run: Run, mind: Mind) -> Reply:
        calls = Calls(self.services, event, run, mind)
        deadline = Deadline(MOST_TIMEOUTS * self.services.config.model_timeout)
        while len(run.results) < MOST_CALLS:
            if call := run.next_call():
                calls.make(call)
            elif run.steps >= MOST_STEPS or deadline.has_passed:
                break
            elif isinstance(step := mind.next(run), Reply):
                return step
            else:
                with run.turn(self.services.store, event):
                    run.transcript.append(step.message)
                    run.step_is_suspect = run.outside
        return Reply(_unfinished())

    def _mind(self, event: Text, snapshot: Snapshot, show: Callable[[str], None]) -> Mind:
        services, model = self.services, self.services.model
        offered = [*tools.own(), *tools.connected(services, event.user)]
        if services.config.model_reads == "never" or event.routine:
            offered = [tool for tool in offered if tool.effect == Effect.READ]
        if isinstance(model, ToolCaller) and not model.is_small():
            return LargeModel(services, model, event, snapshot, offered, show)
        return conversation.SmallModel(services, event, snapshot, offered, show)


def _stored(turn: Turn, event: Text) -> Run:
    receipt = turn.db.get(Receipt, event.id)
    progress = Text.model_validate_json(receipt.waiting).progress if receipt and receipt.waiting else None
    return Run.model_validate(progress) if progress else _new(turn, event)


def _new(turn: Turn, event: Text) -> Run:
    return Run(forgotten=turn.user.forgotten, outside=_is_outside(event))


def _is_outside(event: Text) -> bool:
    if event.routine:
        return bool(event.pages)
    return event.forwarded or bool(event.document) or pastes.is_paste(event.text)


def _only_confirmed(run: Run) -> Run:
    return Run(**run.model_dump(include={"forgotten", "outside", "confirmations", "named", "undo"}))


def _unfinished() -> str:
    return tr("I had to stop before I was through. Only what is confirmed here was done. Ask for the rest.")


def _send(turn: Turn, event: Text, run: Run, reply: Reply, failure: str) -> None:
    """Send the confirmations and the model's words as one message. Questions come last, for a "yes"."""
    heard = (
        turn.db.get(Message, event.stored)
        if event.stored
        else None
        if event.heard
        else hear(turn, event.text)
    )
    if heard:
        is_outside = event.forwarded or pastes.is_paste(event.text)
        heard.conversation, heard.outside = bool(heard.text), is_outside
    is_own = heard is not None and not (heard.outside or event.document or event.routine)
    meant = instead_of_offering(turn, event.text, run.previews) if run.held and is_own else None
    paper = enclosures.paper_of(turn, event)
    run.named += [paper.ref] if paper else []
    if text := "\n\n".join(filter(None, ["\n".join(run.confirmations), reply.text])):
        message = turn.say(text, run.buttons)
        message.named = list(dict.fromkeys(run.named))[: runner.MOST_NAMED]
        message.conversation = not credentials.found_in(text)
        reply.finish(turn, message, heard)
    elif failure and not run.has_news:
        turn.say(tr("I have kept your message, but I have no answer to it. {cause}", cause=failure))
    last: list[Outcome] = [
        *run.shown,
        *run.offers,
        *run.questions,
        *([_offer(run, paper)] if run.held and not meant else []),
    ]
    for outcome in last:
        runner.send(turn, outcome)
    if meant:
        runner.run(turn, [meant], FINISHERS)
    for message in turn.outgoing:
        message.outside |= run.outside
    if turn.outgoing and run.undo and (step := turn.db.get(UndoStep, run.undo)):
        first = turn.outgoing[0]
        first.buttons = [*first.buttons, [undo.button(step, named=not run.confirmations)]]


def _offer(run: Run, paper: Paper | None) -> Offer:
    """Show what is held, each with the sentence of the document that it seems to come from."""
    question = tr("Shall I do this? Nothing changes until you say yes.")
    sources = [proposals.source_of(line, paper.text[:MAX_INPUT]) if paper else "" for line in run.previews]
    lines = [
        f"→ {line}" + f"\n   “{source}”" * bool(source)
        for line, source in zip(run.previews, sources, strict=True)
    ]
    text = "\n".join([question, *lines])
    return Offer(text, [(tr("Yes"), Together.of(run.held))])
