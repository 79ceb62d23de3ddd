"""What the user says in passing: that something is over, a plan, a status, a wish, a fact or a taste."""

from collections.abc import Iterator
from datetime import timedelta

from core.actions import Action
from core.chat import strategy
from core.events import Tone
from core.features.agenda import appointments, lists, reminders
from core.features.agenda.appointments import CloseAppointment
from core.features.agenda.reminder_actions import CancelReminder, FinishReminder
from core.features.agenda.task_actions import TickOff
from core.features.beliefs import beliefs
from core.features.beliefs.beliefs import FACT, TASTE, Fact
from core.features.beliefs.statements import NoteFact, NoteTastes, NoteWish, Statement
from core.features.status.actions import SetStatus
from core.memory import messages, stream, words
from core.status import readings
from core.status.readings import CHAT
from core.store import Turn
from core.store.tables import Kind
from core.understanding.meaning import Meaning
from core.understanding.phrases import facts, plans, statuses, tastes, wishes

JUST_NOW = timedelta(minutes=10)


def read(turn: Turn, text: str) -> Meaning:
    answered = messages.history(turn)[:1] if plans.is_bare_done(text) else []
    if answered and answered[0].kind == Kind.REMINDER:
        return Meaning([FinishReminder()])
    liked = _liked(turn)
    statements = list(_statements(turn, text, liked))
    planned = plans.coming(turn, text)
    closed = _answered(turn, answered[0].text) if answered else _closed(turn, text)
    wishes_made = {one.field for one in statements if isinstance(one, NoteWish)}
    asks_too = any(stream.is_question(sentence) for sentence in words.sentences(text))
    return Meaning(
        [*closed, *planned, *_status(turn, text), *statements],
        is_order=bool(wishes_made - {"per_day"}),  # "Three a day at most" is an answer in the interview.
        remembered=True,
        wants_reply=bool((statements and strategy.seeks_a_choice(text)) or (planned and asks_too)),
        tone=_tone(text, statements, liked),
    )


def _answered(turn: Turn, ours: str) -> Iterator[Action]:
    """A bare "done" is about what our follow-up named."""
    for plan in appointments.unfinished(turn):
        if f": {plan.subject}" in ours:
            yield CloseAppointment(appointment=plan.id)
    for task in lists.due_soonest(turn, lists.MAX_OPEN):
        if task.raised_at and f": {task.text}" in ours:
            yield TickOff(which=f"#{task.id}")


def _closed(turn: Turn, text: str) -> Iterator[Action]:
    """A task, a reminder or a goal is closed only on all of its words."""
    clauses = plans.over(text)
    if not clauses:
        return
    for plan in appointments.unfinished(turn):
        if any(plans.ends(one, plan.subject, task=False) for one in clauses):
            yield CloseAppointment(appointment=plan.id)
    goals, to_buy = lists.open_texts(turn, lists.GOALS), lists.open_texts(turn, lists.SHOPPING)
    for number, task in (lists.open_texts(turn, lists.TODO) | goals | to_buy).items():
        says_so = plans.achieves if number in goals else plans.bought if number in to_buy else plans.does
        if any(says_so(one, task) for one in clauses):
            yield TickOff(which=f"#{number}")
    texts = reminders.open_texts(turn)
    done = [number for number in texts if any(plans.does(one, texts[number]) for one in clauses)]
    ending = filter(reminders.ends_when_done, reminders.with_ids(turn, done))
    for reminder in sorted(ending, key=lambda one: one.next_time)[:1]:
        yield CancelReminder(which=f"#{reminder.id}", done=True)


def _status(turn: Turn, text: str) -> Iterator[Action]:
    if statuses.is_back(text):
        if any(one.source == CHAT for one in readings.live(turn)):
            yield SetStatus(text="", in_passing=True)
    elif said := statuses.read(text, turn.local):
        yield SetStatus(text=said.text, holds=said.holds, in_passing=True)


def _statements(turn: Turn, text: str, liked: list[str]) -> Iterator[Statement]:
    wished = wishes.read(text)
    for field, value in wished.items():
        yield NoteWish.model_validate({"field": field, "value": value, "quote": text})
    held = beliefs.held(turn, FACT)
    known = [Fact(one.subject, one.value, one.text) for one in held]
    just_said = known[0] if held and turn.at - held[0].at < JUST_NOW else None
    for fact in facts.read(text, known, just_said):
        yield NoteFact(fact=fact, quote=text)
    rest = " ".join(one for one in words.sentences(text) if not wishes.read(one)) if wished else text
    if found := tastes.read(rest, liked):
        yield NoteTastes(tastes=found, quote=text)


def _liked(turn: Turn) -> list[str]:
    believed = [one.subject for one in beliefs.held(turn, TASTE) if one.liked]
    return list(dict.fromkeys([*believed, *turn.profile.interests]))


def _tone(text: str, statements: list[Statement], liked: list[str]) -> Tone | None:
    """None if there is nothing left for the model to read a taste in."""
    noted = [taste.subject for one in statements if isinstance(one, NoteTastes) for taste in one.tastes]
    named = [one for one in liked if words.mentions(text, one)]
    overlooked = any(not any(words.touches(one, subject) for subject in noted) for one in named)
    if (statements and not overlooked) or stream.is_question(text) or strategy.seeks_a_choice(text):
        return None
    return "hedged" if tastes.hedges(text) else "sure"
