"""Asking for a nudge, rating it and rewriting it. A nudge has one rating, and the latest word stands."""

from collections.abc import Mapping
from typing import ClassVar

from core.actions import Ack, Action, Ask, Done, Outcomes, TextQuestion
from core.actions.waiting import cancel_button
from core.errors import InputError, check_length
from core.events import CRITERIA, Criterion, Request
from core.i18n import tr
from core.marks import describe_marks, mark_buttons
from core.store import Turn, backlog, nudges
from core.store.nudges import Nudge
from core.store.tables import Feedback, Keyboard, Kind, Message

MAX_REWRITE = 500  # Characters


class AskForNudge(Action):
    def run(self, turn: Turn) -> Outcomes:
        turn.defer(Request)
        return []


class AskForAnother(Action):
    nudge: str | None = None  # Its id. Without one, the latest.
    tapped: bool = False

    def run(self, turn: Turn) -> Outcomes:
        first = _named(turn, self.nudge).message.id
        if not any(isinstance(one, Request) and one.instead_of == first for one in backlog.waiting(turn.db)):
            turn.defer(Request, instead_of=first)
        return Ack(tr("Another is on its way. Rating both teaches me the most.")) if self.tapped else []


class RateNudge(Action):
    nudge: str | None = None
    marks: dict[Criterion, bool] = {}  # Without any, those that are still open are marked good.

    def run(self, turn: Turn) -> Outcomes:
        nudge = _named(turn, self.nudge)
        marks = self.marks or dict.fromkeys(CRITERIA, True) | nudge.marks
        stored = rate(turn, nudge.message.id, marks).marks
        notice = describe_marks(stored)
        return Done(notice, on_tap=Ack(notice, _keyboard(nudge.message.id, stored)))


class RewriteNudge(TextQuestion):
    goes_first: ClassVar[bool] = True  # A nudge may well ask something, or speak of a reminder.

    nudge: str | None = None

    def run(self, turn: Turn) -> Outcomes:
        original = _named(turn, self.nudge).message
        if not self.text:
            question = tr("How would you have put this?") + f"\n\n{original.text}"
            return Ask(question, RewriteNudge(nudge=f"#{original.id}"), [[cancel_button()]])
        check_length(self.text, MAX_REWRITE)
        _feedback(turn, original.id).rewrite = self.text
        return Done(tr("Thank you. I'll learn from your wording."), summary=f"/rewrite {self.text}")


def rate(turn: Turn, nudge_id: int, marks: Mapping[Criterion, bool]) -> Feedback:
    feedback = _feedback(turn, nudge_id)
    for criterion, mark in marks.items():
        setattr(feedback, criterion, mark)
    return feedback


def keyboard(message: Message) -> Keyboard:
    """The buttons that a message is sent with."""
    return _keyboard(message.id, {}) if message.kind == Kind.NUDGE else message.buttons


def _keyboard(nudge_id: int, marks: dict[Criterion, bool]) -> Keyboard:
    """A good nudge takes one tap. One with a fault takes two: the fault, and "Rest is good"."""
    command = f"/rate #{nudge_id}"
    complete, faultless = len(marks) == len(CRITERIA), all(marks.values())
    if faultless and complete:
        first = "✓ " + tr("👍 All good"), f"{command} all"
    elif faultless or complete:
        first = tr("👍 All good"), f"{command} all"
    else:
        first = tr("👍 Rest is good"), f"{command} rest"
    top = [first, (tr("🔄 Another"), f"/another #{nudge_id}"), (tr("✏️ Rewrite"), f"/rewrite #{nudge_id}")]
    return [top, *mark_buttons(command, CRITERIA, marks)]


def _feedback(turn: Turn, nudge_id: int) -> Feedback:
    feedback = nudges.get(turn, nudge_id).feedback or Feedback(nudge_id=nudge_id, at=turn.at)
    feedback.at = turn.at
    turn.note_answer()
    turn.db.add(feedback)
    return feedback


def _named(turn: Turn, number: str | None) -> Nudge:
    if number is not None:
        return nudges.get(turn, number.removeprefix("#"))
    if latest := nudges.latest(turn, 1):
        return latest[0]
    raise InputError(tr("There is no nudge yet. /nudge gets you one."))
