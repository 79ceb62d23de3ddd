"""A line that is no command. Code acts on what it understands, and the model answers the rest."""

import re

from bot.commands import confiding, presence, reminders
from bot.commands.base import Ack, Input
from bot.phrases import plans, requests, statuses, tastes
from core import matters
from core.chat import conversation, strategy
from core.events import Text
from core.i18n import tr
from core.memory import stream
from core.reminders import pending
from core.status import readings, situation
from core.status.busy import is_busy
from core.status.readings import CHAT
from core.store import Turn
from core.store.tables import Kind


def talk(turn: Turn, event: Input, text: str) -> Ack | None:
    if (
        plans.is_bare_done(text)
        and (latest := conversation.history(turn)[:1])
        and latest[0].kind == Kind.REMINDER
    ):
        return reminders.done(turn, event, "")
    if confiding.forgets(turn, event, text):
        return None
    said, confided = len(turn.outgoing), False
    if requests.stops(text):
        _cancel_or_list(turn, event, text)
    elif request := requests.read(text, turn.local):
        reminders.create(turn, request)
    else:
        _close(turn, text)
        _note_plans(turn, text)
        _set_status(turn, text)
        confided = confiding.note(turn, text)
    if len(turn.outgoing) == said or (confided and strategy.seeks_a_choice(text)):
        line = Text(user=event.user, id=f"{event.id}/text", at=event.at, text=text, quoted=event.quoted)
        unread = not confided or confiding.overlooks(turn, text)
        if unread and not (stream.is_question(text) or strategy.seeks_a_choice(text)):
            line = line.model_copy(update={"tone": "hedged" if tastes.hedges(text) else "sure"})
        turn.defer(line)
    else:
        conversation.hear(
            turn, text
        ).conversation = False  # Shown a confirmation, a model makes up more of them.
    return None


def _cancel_or_list(turn: Turn, event: Input, text: str) -> None:
    named = [one for one in pending(turn) if matters.names(text, one.text, task=True)]
    if len(named) == 1 and not re.search(r"\?|\b(list|show|what|which|покажи|какие)\b", text, re.IGNORECASE):
        reminders.cancel(turn, named[0])
    else:
        reminders.show(turn, event, "")


def _close(turn: Turn, text: str) -> None:
    """A reminder or a goal is dropped only on all of its words, and the user is told."""
    answers_to = conversation.history(turn)[:1] if plans.is_bare_done(text) else []
    clauses = plans.over(text)
    for matter in matters.unfinished(turn):
        answered = any(matter.subject in message.text for message in answers_to)
        matter.finished = answered or any(plans.ends(one, matter.subject, matter.task) for one in clauses)
    for clause in clauses:
        for reminder in pending(turn):
            if reminder.repeat is None and plans.ends(clause, reminder.text, task=True, whole=True):
                reminders.cancel(turn, reminder)
                matters.finish_task(turn, matters.REMINDER, reminder.text)
        for goal in turn.profile.goals:
            if plans.achieves(clause, goal):
                turn.edit_profile(goals=[other for other in turn.profile.goals if other != goal])
                matters.finish_task(turn, CHAT, goal)
                turn.say(tr("Well done! I have taken it off your goals: {goal}", goal=goal))


def _note_plans(turn: Turn, text: str) -> None:
    for planned in plans.coming(text, turn.local):
        for earlier in matters.unfinished(turn):
            if earlier.source == CHAT and matters.names(planned.subject, earlier.subject, earlier.task):
                turn.db.delete(earlier)
        matters.note(turn, CHAT, planned)


def _set_status(turn: Turn, text: str) -> None:
    if statuses.is_back(text):
        if any(one.source == CHAT for one in readings.live(turn)):
            situation.record(turn, "", CHAT, presence.STATUS_HOLDS)
            turn.say(tr("Welcome back. I have cleared your status."))
    elif said := statuses.read(text, turn.local):
        situation.record(turn, said.text, CHAT, said.holds or presence.usually_lasts(said.text))
        if said.holds or is_busy(said.text):
            turn.say(presence.describe(turn))
