"""Asking for a nudge, rating it and rewriting it. A nudge has one rating, and the latest word stands."""

from collections.abc import Mapping
from typing import ClassVar

from core import events
from core.actions import Ack, Action, Ask, Done, Effect, Outcomes, TextQuestion
from core.actions.requests import Request
from core.actions.scene import Scene
from core.actions.waiting import cancel_button
from core.errors import InputError
from core.events import CRITERIA, Criterion
from core.language.i18n import mark, tr
from core.language.text import check_length
from core.marks import describe_marks, mark_buttons
from core.store import Turn, backlog, nudges
from core.store.nudges import Nudge
from core.store.tables import Feedback, Keyboard, Kind, Message

MAX_REWRITE = 500  # Characters


class AskForNudge(Request):
    """Send a nudge now: Tact's own suggestion for this moment."""

    effect = Effect.UNDOABLE
    label: ClassVar[str] = "nudge"
    title: ClassVar[str] = mark("Get a suggestion now")
    command: ClassVar[str] = "nudge"
    purpose: ClassVar[str] = title

    def actions(self, scene: Scene) -> list[Action]:
        return [self]

    def run(self, turn: Turn) -> Outcomes:
        turn.defer(events.Request)
        return []

    def preview(self, turn: Turn) -> str:
        return tr(self.title)


class AskForAnother(Action):
    nudge: str | None = None  # Its id. Without one, the latest.
    tapped: bool = False

    def run(self, turn: Turn) -> Outcomes:
        first = named(turn, self.nudge).message.id
        if not any(
            isinstance(one, events.Request) and one.instead_of == first for one in backlog.waiting(turn.db)
        ):
            turn.defer(events.Request, instead_of=first)
        return Ack(tr("Another is on its way. Rating both teaches me the most.")) if self.tapped else []


class RateNudge(Action):
    nudge: str | None = None
    marks: dict[Criterion, bool] = {}  # Without any, those that are still open are marked good.

    def run(self, turn: Turn) -> Outcomes:
        nudge = named(turn, self.nudge)
        marks = self.marks or dict.fromkeys(CRITERIA, True) | nudge.marks
        stored = rate(turn, nudge.message.id, marks).marks
        notice = describe_marks(stored)
        if len(self.marks) == 1:
            buttons = _criteria(nudge.message.id, stored)
        elif nudge.answer:
            buttons = [rating_row(nudge.message.id, stored)]
        else:
            buttons = keyboard(nudge.message, stored)
        return Done(notice, on_tap=Ack(notice, buttons))


class ShowCriteria(Action):
    nudge: str | None = None

    def run(self, turn: Turn) -> Outcomes:
        nudge = named(turn, self.nudge)
        return Ack(tr("Tap what was off, or what was good."), _criteria(nudge.message.id, nudge.marks))


class RewriteNudge(TextQuestion):
    goes_first: ClassVar[bool] = True  # A nudge may well ask something, or speak of a reminder.

    nudge: str | None = None

    def run(self, turn: Turn) -> Outcomes:
        nudge = named(turn, self.nudge)
        if not self.text:
            question = tr("How would you have put this?") + f"\n\n{nudge.wording}"
            return Ask(question, RewriteNudge(nudge=f"#{nudge.message.id}"), [[cancel_button()]])
        check_length(self.text, MAX_REWRITE)
        stored = feedback(turn, nudge.message.id)
        stored.rewrite, stored.rewrite_style = self.text, None
        return Done(tr("Thank you. I'll learn from your wording."), summary=f"/rewrite {self.text}")


def rate(turn: Turn, nudge_id: int, marks: Mapping[Criterion, bool]) -> Feedback:
    stored = feedback(turn, nudge_id)
    for criterion, good in marks.items():
        setattr(stored, criterion, good)
    return stored


def keyboard(message: Message, marks: Mapping[Criterion, bool] | None = None) -> Keyboard:
    """The buttons that a message is sent with. A nudge has what answers it, and two for rating."""
    if message.kind != Kind.NUDGE:
        return message.buttons
    return [*message.buttons, rating_row(message.id, marks or {})]


def rating_row(nudge_id: int, marks: Mapping[Criterion, bool]) -> list[tuple[str, str]]:
    all_good = len(marks) == len(CRITERIA) and all(marks.values())
    first = "✓ " * all_good + tr("👍 All good"), f"/rate #{nudge_id} all"
    return [first, (tr("Rate…"), f"/rate #{nudge_id} show")]


def _criteria(nudge_id: int, marks: Mapping[Criterion, bool]) -> Keyboard:
    """One tap on the fault, and one on "Rest is good", rates all four."""
    command = f"/rate #{nudge_id}"
    if all(marks.values()) or len(marks) == len(CRITERIA):
        first = rating_row(nudge_id, marks)[0]
    else:
        first = tr("👍 Rest is good"), f"{command} rest"
    top = [first, (tr("🔄 Another"), f"/another #{nudge_id}"), (tr("✏️ Rewrite"), f"/rewrite #{nudge_id}")]
    return [top, *mark_buttons(command, CRITERIA, marks)]


def feedback(turn: Turn, nudge_id: int) -> Feedback:
    stored = nudges.get(turn, nudge_id).feedback or Feedback(nudge_id=nudge_id, at=turn.at)
    stored.at = turn.at
    turn.note_answer()
    turn.db.add(stored)
    return stored


def named(turn: Turn, number: str | None) -> Nudge:
    if number is not None:
        return nudges.get(turn, number.removeprefix("#"))
    if latest := nudges.latest(turn, 1):
        return latest[0]
    raise InputError(tr("There is no nudge yet. /nudge gets you one."))
