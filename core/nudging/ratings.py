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
from core.nudging import reasons
from core.nudging.voice import faults
from core.nudging.voice.attributes import Traits
from core.store import Turn, backlog, nudges
from core.store.nudges import Nudge
from core.store.tables import Feedback, Keyboard, Kind, Message, in_rows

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
        nudge = nudge._replace(feedback=rate(turn, nudge.message.id, marks))
        notice = describe_marks(nudge.marks)
        if len(self.marks) != 1:
            return Done(notice, on_tap=Ack(notice, keyboard_now(nudge)))
        ((criterion, good),) = self.marks.items()
        better = [] if good else what_instead(nudge, criterion)
        return Done(notice, better, on_tap=Ack(notice, [*_criteria(nudge.message.id, nudge.marks), *better]))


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


def keyboard_now(nudge: Nudge) -> Keyboard:
    """Return a nudge's buttons. Once it is answered, only those for its other matters and for rating stay."""
    *own, rating = keyboard(nudge.message, nudge.marks)
    others = [row for row in own if row[0][1].startswith("/react") and row[0][1][-1].isdigit()]
    return [*(others if nudge.answer else own), rating]


def what_instead(nudge: Nudge, criterion: Criterion) -> Keyboard:
    """Return the buttons that say what would have been better."""
    options = {}
    if criterion == "preference" and (reason := nudge.message.reason):
        return [[(tr("🔕 No more {kind}", kind=reasons.name_of(reason)), f"/mute {reason}")]]
    if criterion == "timing":
        options = {"earlier": tr("Earlier in the day"), "later": tr("Later in the day")}
        options |= {"doing": tr("Not while I do this")} if nudge.decision.activity else {}
    if criterion == "communication":
        found = faults.possible_in(Traits.of(nudge.wording, nudge.decision.style))
        options = {word: tr(faults.FAULTS[word].label) for word in found}
    return in_rows([(label, f"/instead #{nudge.message.id} {word}") for word, label in options.items()], 2)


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
