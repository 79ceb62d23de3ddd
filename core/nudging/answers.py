"""Done, Not now and Not this. Each does what it says, and counts as evidence that is weaker than a rating."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Literal

from pydantic import Field

from core.actions import Ack, Action, Done, Effect, Outcomes
from core.actions.base import listed
from core.actions.requests import Request
from core.actions.scene import Scene
from core.errors import InputError
from core.events import Answer, Criterion
from core.language.i18n import mark, tr
from core.language.text import clip
from core.nudging import mentions, ratings
from core.openings import Opening
from core.profile import DAY, FOREVER
from core.store import Turn
from core.store.tables import Keyboard, Mention

LATER = timedelta(hours=3)
NEXT_DAY = timedelta(hours=20)
LABEL = 30  # Characters of a subject on a button.

_LABELS = {
    "done": mark("✓ Done"),
    "later": mark("⏳ Not now"),
    "drop": mark("🗑 Drop it"),
    "no": mark("✕ Not this"),
}


class ReviewNudge(Request):
    """Answer, rate or reword the last nudge, or get another."""

    effect = Effect.UNDOABLE

    answer: Literal["done", "later", "drop", "no", "another"] | None = None
    good: list[Criterion] = []
    bad: list[Criterion] = []
    rewrite: str = Field(default="", description="The user's own wording of it")

    def actions(self, scene: Scene) -> list[Action]:
        nudge = f"#{(scene.nudge or ratings.named(scene.turn, None).message).id}"
        marks = dict.fromkeys(self.good, True) | dict.fromkeys(self.bad, False)
        steps: list[Action] = [ratings.RateNudge(nudge=nudge, marks=marks)] if marks else []
        steps += [ratings.RewriteNudge(nudge=nudge, text=self.rewrite)] if self.rewrite else []
        if self.answer == "another":
            steps.append(ratings.AskForAnother(nudge=nudge))
        elif self.answer:
            steps.append(AnswerNudge(nudge=nudge, answer=self.answer))
        if not steps:
            raise InputError("Give an answer, a criterion or a rewrite.")
        return steps


class AnswerNudge(Action):
    nudge: str | None = None  # Its id. Without one, the latest.
    answer: Answer
    place: int = 0  # Of the matter, in a nudge that has several.

    def run(self, turn: Turn) -> Outcomes:
        nudge = ratings.named(turn, self.nudge)
        message = nudge.message
        own = [one for one in mentions.of(turn, message) if not one.in_brief][self.place :]
        is_general = self.answer == "no" or (self.answer == "later" and own)
        if not is_general and not (own and self.answer in own[0].answers):
            raise InputError(tr("That does not answer this nudge. You can rate it, or tap Not this."))
        action = own[0].answers.get(self.answer) if own else None
        if self.place:
            turn.note_answer()
            done = listed(Action.load(action).run(turn)) if action else [Ack(tr("Well done!"))]
            # The nudge keeps its buttons, for its other matters.
            return [replace(one, on_tap=None) if isinstance(one, Done) else one for one in done]
        feedback = ratings.feedback(turn, message.id)
        if feedback.answer == self.answer:
            return Ack(tr("Noted already."))
        feedback.answer = self.answer
        outcomes = listed(Action.load(action).run(turn)) if action else []
        *keyboard, rating = ratings.keyboard_now(nudge._replace(feedback=feedback))
        keyboard += [*(ratings.what_instead(nudge, "timing") if self.answer == "later" else []), rating]
        said = next((one for one in outcomes if isinstance(one, Done) and not one.silent), None)
        if said:
            return replace(said, on_tap=Ack(said.text, keyboard, ratings.keyboard(message)))
        text = self._settle(turn, own)
        return Done(text, on_tap=Ack(text, keyboard, ratings.keyboard(message)))

    def _settle(self, turn: Turn, own: list[Mention]) -> str:
        if self.answer == "later" and not own[0].fact:  # An idea does not come back.
            return tr("Noted. I'll leave that alone.")
        if self.answer == "later":
            for mention in own:
                mention.rests_until = _again(turn, mention)
            for action in filter(None, (mention.answers.get("later") for mention in own[1:])):
                Action.load(action).run(turn)
            return tr(
                "All right. I may bring it up again after {time}.", time=turn.clock(_again(turn, own[0]))
            )
        if self.answer == "no":
            for mention in own:
                if not mention.is_extra:
                    mention.rests_until = FOREVER
            return tr("Noted. I'll leave that alone.")
        return tr("Well done!")


def buttons(openings: Sequence[Opening], extra: Sequence[Opening], nudge_id: int) -> Keyboard:
    """Return three at most for the first opening, and one for each `extra` matter that can be done.

    Something that can be dropped needs no Not this.
    """
    first = openings[0]
    answers = [
        one for one in _LABELS if one in (*first.answers, "later", "no" * ("drop" not in first.answers))
    ]
    row = [(tr(_LABELS[answer]), f"/react #{nudge_id} {answer}") for answer in answers]
    others = [
        [(f"✓ {clip(one.subject, LABEL)}", f"/react #{nudge_id} done {openings.index(one) + 1}")]
        for one in extra
        if "done" in one.answers
    ]
    return [[(tr("🔄 Another"), f"/another #{nudge_id}"), *row] if first.reason == "idea" else row, *others]


def _again(turn: Turn, mention: Mention) -> datetime:
    """What closes within a day comes back before it does."""
    left = mention.until - turn.at
    return turn.at + (min(LATER, left / 2) if LATER / 2 < left <= DAY else NEXT_DAY)
