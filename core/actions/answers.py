"""The actions by which understanding itself answers: it says something, or asks what is meant."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from core.actions import Action, AnyAction, Offer, Outcome, Outcomes, Show, waiting
from core.actions.base import listed
from core.language.i18n import tr
from core.language.text import clip_label
from core.store import Turn
from core.store.tables import Message

LABEL = 60  # Characters on a button.


class Tell(Action):
    """With `then`, the text goes above what that action shows."""

    text: str
    then: AnyAction | None = None
    named: list[str] = []
    outside: bool = False

    def run(self, turn: Turn) -> Outcomes:
        shown = self.then.run(turn) if self.then else Show("", named=self.named)
        assert isinstance(shown, Show)
        return replace(
            shown, text=f"{self.text}\n{shown.text}".strip(), outside=self.outside or shown.outside
        )


class Choose(Action):
    """The options are in the text too, for a channel without buttons."""

    question: str
    options: list[tuple[str, AnyAction]]
    named: list[str] = []
    outside: bool = False

    def run(self, turn: Turn) -> Outcomes:
        lines = [f"{number}. {label}" for number, (label, _) in enumerate(self.options, start=1)]
        if len(self.options) == 1:
            return Offer(
                f"{self.question}\n{self.options[0][0]}",
                [(tr("Yes"), self.options[0][1])],
                self.named,
                outside=self.outside,
            )
        buttons = [(clip_label(label, LABEL), action) for label, action in self.options]
        return Offer("\n".join([self.question, *lines]), buttons, self.named, outside=self.outside)


class Together(Action):
    """Several actions behind one button."""

    steps: list[dict[str, Any]]

    @classmethod
    def of(cls, actions: Sequence[Action]) -> Action:
        return actions[0] if len(actions) == 1 else cls(steps=[one.dump() for one in actions])

    def run(self, turn: Turn) -> list[Outcome]:
        return [outcome for step in self.steps for outcome in listed(Action.load(step).run(turn))]


def previews_in(offer: Message) -> list[str]:
    """Return the lines in which an offer shows its changes."""
    return re.findall("^→ (.*)", offer.text, re.MULTILINE)


def instead_of_offering(turn: Turn, said: str, previews: Sequence[str]) -> Action | None:
    """Return what a wordy yes means, if it comes to just what our last message offered or confirmed."""
    last = waiting.latest_sent(turn)
    if last is None or not waiting.starts_with_yes(said):
        return None
    lines, shown = "\n".join(previews).splitlines(), last.text.splitlines()
    if len(last.offers) == 1 and previews_in(last) == lines:
        return waiting.Pick(message=f"#{last.id}")
    return Tell(text=tr("That is done already."), named=last.named) if shown == lines else None
