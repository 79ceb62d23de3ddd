"""Done, Later and Not this. Each does what it says, and counts as evidence that is weaker than a rating."""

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
from core.nudging import mentions, ratings
from core.openings import Opening
from core.profile import DAY, FOREVER
from core.store import Turn
from core.store.tables import Keyboard, Mention

LATER = timedelta(hours=3)
NEXT_DAY = timedelta(hours=20)

_LABELS = {
    "done": mark("✓ Done"),
    "later": mark("⏳ Later"),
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

    def run(self, turn: Turn) -> Outcomes:
        message = ratings.named(turn, self.nudge).message
        own = [one for one in mentions.of(turn, message) if not one.in_brief]
        if self.answer != "no" and not (own and self.answer in own[0].answers):
            raise InputError(tr("That does not answer this nudge. You can rate it, or tap Not this."))
        feedback = ratings.feedback(turn, message.id)
        if feedback.answer == self.answer:
            return Ack(tr("Noted already."))
        feedback.answer = self.answer
        action = own[0].answers.get(self.answer) if own else None
        outcomes = listed(Action.load(action).run(turn)) if action else []
        keyboard = [ratings.rating_row(message.id, feedback.marks)]
        said = next((one for one in outcomes if isinstance(one, Done) and not one.silent), None)
        if said:
            return replace(said, on_tap=Ack(said.text, keyboard, ratings.keyboard(message)))
        text = self._settle(turn, own)
        return Done(text, on_tap=Ack(text, keyboard, ratings.keyboard(message)))

    def _settle(self, turn: Turn, own: list[Mention]) -> str:
        if self.answer == "later":
            own[0].rests_until = again = _again(turn, own[0])
            return tr("All right. I may bring it up again after {time}.", time=turn.clock(again))
        if self.answer == "no":
            for mention in own:
                mention.rests_until = FOREVER
            return tr("Noted. I'll leave that alone.")
        return tr("Well done!")


def buttons(opening: Opening, nudge_id: int) -> Keyboard:
    """Three at most. Something that can be dropped needs no Not this."""
    answers = [*opening.answers, *(() if "drop" in opening.answers else ("no",))]
    row = [(tr(_LABELS[answer]), f"/react #{nudge_id} {answer}") for answer in answers]
    return [[(tr("🔄 Another"), f"/another #{nudge_id}"), *row] if opening.reason == "idea" else row]


def _again(turn: Turn, mention: Mention) -> datetime:
    """What closes within a day comes back before it does."""
    left = mention.until - turn.at
    return turn.at + (min(LATER, left / 2) if LATER / 2 < left <= DAY else NEXT_DAY)
