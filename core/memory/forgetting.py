"""Removing a thing from everything that is stored about a user."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, TypeVar

from sqlmodel import select

from core import reminders
from core.events import Text
from core.memory import beliefs, words
from core.models import Chat
from core.profile import Profile
from core.store import Turn, backlog, tables
from core.store.tables import Adapter, Belief, Decision, Delivery, Feedback, Kind, Message, UserRow

R = TypeVar("R", bound=UserRow | tables.LastReading)
Test = Callable[[str], bool]

BLANK = "…"


@dataclass(frozen=True)
class Target:
    """A text holds the thing if it names one of `things`, or repeats one of `quotes`."""

    things: Sequence[str]
    quotes: Sequence[str] = ()
    beliefs: Sequence[Belief] = ()

    @classmethod
    def described(cls, turn: Turn, description: str) -> "Target":
        """With the beliefs about it, and all the values that those have had."""
        found = [
            one for one in beliefs.held(turn) if one.kind != beliefs.WISH and _is_about(one, description)
        ]
        things = [description] * bool(words.distinctive(description))
        things += re.findall(r"(?<=\w )[A-ZА-Я]\w{2,}(?: [A-ZА-Я]\w+)*", description)
        whole = cls.of(found)
        return cls([*things, *whole.things], whole.quotes, found)

    @classmethod
    def of(cls, found: Sequence[Belief]) -> "Target":
        things = [one.subject for one in found if one.kind == beliefs.TASTE]
        things += [value for one in found if one.kind == beliefs.FACT for value in (one.value, *one.former)]
        quotes = [text for one in found if one.source == beliefs.CHAT for _, text in one.evidence]
        return cls(things, quotes + [one.text for one in found if one.kind == beliefs.INSIGHT], found)

    def held_by(self, text: str) -> bool:
        return any(words.names(text, one) for one in self.things) or text in self.quotes


class Outcome(NamedTuple):
    removed: int
    reminders: int  # That name it and are still to come. The user may be counting on them, so they stay.
    adapter: bool  # There is one that has yet to unlearn it.


def forget(turn: Turn, target: Target) -> Outcome:
    """A `Sweep` has to follow, for the files."""
    holds = target.held_by
    removed = sum(step(turn, holds) for step in (_profile, _chat, _decisions, _rows)) + _beliefs(turn, target)
    turn.user.forgotten += 1
    adapters = _mine(turn, Adapter) if removed else []
    for adapter in adapters:
        adapter.tainted = True
    return Outcome(removed, sum(holds(one.text) for one in reminders.pending(turn)), bool(adapters))


def _is_about(belief: Belief, description: str) -> bool:
    if belief.kind == beliefs.INSIGHT:
        return words.names(belief.text, description)
    if belief.kind == beliefs.TASTE:
        return words.names(belief.subject, description) or words.names(description, belief.subject)
    by_value = any(words.names(description, one) for one in (belief.value, *belief.former))
    return by_value or words.names(f"{belief.subject} {belief.text}", description)


def _mine(turn: Turn, table: type[R]) -> Sequence[R]:
    return turn.db.exec(select(table).where(table.user_id == turn.user.id)).all()


def _beliefs(turn: Turn, target: Target) -> int:
    removed = 0
    for belief in beliefs.held(turn):
        cited = [(day, text) for day, text in belief.evidence if not target.held_by(text)]
        unfounded = belief.kind == beliefs.INSIGHT and len(cited) < len(belief.evidence)
        named = belief.kind != beliefs.WISH and target.held_by(f"{belief.subject} {belief.text}")
        if belief in target.beliefs or unfounded or named:
            if belief.kind == beliefs.WISH:
                turn.edit_profile(**{belief.subject: Profile.model_fields[belief.subject].default})
            elif belief.kind == beliefs.TASTE and belief.liked:
                beliefs.shun(turn, belief.subject)
            turn.db.delete(belief)
            removed += 1
        else:
            belief.evidence, belief.text = cited, BLANK if target.held_by(belief.text) else belief.text
    return removed


def _profile(turn: Turn, holds: Test) -> int:
    before = turn.profile
    turn.edit_profile(
        interests=[one for one in before.interests if not holds(one)],
        goals=[one for one in before.goals if not holds(one)],
        routine=_scrub(before.routine, holds),
    )
    return turn.profile != before


def _chat(turn: Turn, holds: Test) -> int:
    """Rows are emptied and not deleted: ratings and old buttons point to them."""
    everything = sorted(_mine(turn, Message), key=lambda one: one.id)
    gone = {one.id for one in everything if holds(one.text) or any(holds(label) for label in _labels(one))}
    # A reply may put it in other words, and a reflection rests on what it cites.
    gone |= {
        reply.id
        for line, reply in pairwise(everything)
        if line.id in gone and (line.kind, reply.kind) == (Kind.HEARD, Kind.REPLY)
    }
    for message in everything:
        if message.id in gone or not gone.isdisjoint(message.cites):
            gone.add(message.id)
            if message.kind != Kind.REMINDER or message.delivery != Delivery.PENDING:
                _blank(message)
    waiting = [one for one in backlog.waiting(turn.db) if isinstance(one, Text) and one.user == turn.user.id]
    return len(gone) + sum(turn.claim(one) for one in waiting if holds(one.text))


def _labels(message: Message) -> Iterable[str]:
    return (label for row in message.buttons for label, _ in row)


def _blank(message: Message) -> None:
    message.text, message.buttons, message.conversation, message.unread = "", [], False, False
    message.set_vector(None)
    if message.delivery == Delivery.PENDING:
        message.delivery = Delivery.DROPPED


def _decisions(turn: Turn, holds: Test) -> int:
    """The marks stay, for the scorer. A nudge without a prompt makes no pair about wording."""
    removed = 0
    for decision in _mine(turn, Decision):
        nudge = turn.db.get(Message, decision.nudge_id) if decision.nudge_id else None
        feedback = turn.db.get(Feedback, decision.nudge_id) if decision.nudge_id else None
        if feedback and holds(feedback.rewrite or ""):
            feedback.rewrite, removed = None, removed + 1
        if holds(decision.situation):
            decision.situation, decision.activity = "", None
            if nudge:
                nudge.set_vector(None)
        if holds(decision.topic or ""):
            decision.topic, decision.topic_kind, decision.nudge_prompt = None, None, []
            if nudge:
                _blank(nudge)
        decision.candidates = [one for one in decision.candidates if not holds(one)]
        decision.reason = _scrub(decision.reason, holds)
        decision.verdict_prompt = _scrub_chat(decision.verdict_prompt, holds)
        decision.nudge_prompt = _scrub_chat(decision.nudge_prompt, holds) if nudge and nudge.text else []
    for pair in _mine(turn, tables.Pair):  # What is left of them is made again at the next refresh.
        if holds(pair.chosen) or holds(pair.rejected):
            turn.db.delete(pair)
        else:
            pair.prompt = _scrub_chat(pair.prompt, holds)
    return removed


def _rows(turn: Turn, holds: Test) -> int:
    projects = [one for one in _mine(turn, tables.Project) if holds(one.name)]
    ids = {one.id for one in projects}
    gone: list[object] = [
        *(
            one
            for one in _mine(turn, tables.Entry)
            if one.project_id in ids or holds(f"{one.action} {one.result} {one.blocker}")
        ),
        *(one for one in _mine(turn, tables.Matter) if holds(one.subject)),
        *(one for one in _mine(turn, tables.Reminder) if holds(one.text) and not (one.due or one.snoozed)),
        *(one for one in _mine(turn, tables.Situation) if holds(one.text)),
        *(one for one in _mine(turn, tables.LastReading) if holds(one.text)),
        *(one for one in _mine(turn, tables.Action) if holds(one.text)),
    ]
    for rows in (gone, projects):
        for row in rows:
            turn.db.delete(row)
        turn.db.flush()
    return len(gone) + len(projects)


def _scrub_chat(chat: Chat, holds: Test) -> Chat:
    return [one | {"content": _scrub(one["content"], holds) or BLANK} for one in chat]


def _scrub(text: str, holds: Test) -> str:
    """By lines. Of a list such as "Interests: jazz, chess", the other items stay."""

    def rest(line: str) -> str:
        label, colon, items = line.rpartition(": ")
        kept = ", ".join(item for item in items.split(", ") if not holds(item))
        return label + colon + kept if kept and not holds(label + colon + kept) else ""

    lines = [rest(line) if holds(line) else line for line in text.split("\n")]
    return "\n".join(filter(None, lines)) if holds(text) else text
