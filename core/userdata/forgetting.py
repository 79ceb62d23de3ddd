"""Removing a thing from everything that is stored about a user. It cannot be undone."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from core.actions import Ack, Action, Done, Offer, Outcomes, Show, changes, edits, undo, waiting
from core.actions.base import listed
from core.events import Sweep
from core.features.beliefs import actions as belief_actions
from core.features.beliefs import beliefs
from core.features.beliefs.forgetting import target_described, target_of
from core.i18n import tr, tr_count
from core.memory.target import Target, Traces
from core.store import Turn, adapters
from core.text import clip
from core.userdata.parts import PARTS

SHOWN = 10  # Of the things that would go.
LONGEST = 250  # Characters of one.


class Forget(Action):
    target: Target

    def topics_on_hold(self) -> Sequence[str]:
        return self.target.things

    def run(self, turn: Turn) -> Outcomes:
        """Its confirmation does not name the thing, since that is stored too."""
        with changes.unrecorded(turn):
            traces = remove(turn, self.target)
        turn.user.forgotten += 1
        turn.defer(Sweep, target=asdict(self.target))
        if not (traces.removed or traces.kept):
            return Show(tr("I found nothing about that. /memory shows what I believe."))
        lines = [tr("Forgotten. It is gone from my beliefs, our history and what I learn from.")]
        if traces.removed and adapters.taint(turn):
            lines.append(tr("Your adapter unlearns it at its next training."))
        done = Done(" ".join([*lines, *traces.notes]), final=True)
        if not traces.kept:
            return done
        question = tr("These are still open and name it, so I have kept them. Shall I delete them too?")
        rest = Forget(target=replace(self.target, open_items=True))
        offer = Offer(
            "\n".join([done.text, "", question, *_lines(traces.kept)]), [(tr("🗑 Delete them too"), rest)]
        )
        return [replace(done, silent=True), offer]


class ForgetDescribed(Action):
    description: str

    def run(self, turn: Turn) -> Outcomes:
        return Forget(target=target_described(turn, self.description)).run(turn)


class ForgetBelief(Action):
    belief: str  # Its id.

    def run(self, turn: Turn) -> Outcomes:
        target = target_of([belief_actions.numbered(turn, self.belief)], beliefs.held(turn))
        return [Ack(buttons=[]), *listed(Forget(target=target).run(turn))]


class ProposeForgetting(Action):
    """For words that may or may not ask to forget. Nothing changes unless the user agrees."""

    target: Target

    def run(self, turn: Turn) -> Outcomes:
        traces = preview(turn, self.target)
        lines = _lines([*traces.kept, *traces.removed])
        agreed = Forget(target=replace(self.target, open_items=len(traces.kept) <= SHOWN))
        return Offer("\n".join([tr("Shall I forget this for good?"), *lines]), [(tr("🗑 Forget it"), agreed)])


def preview(turn: Turn, target: Target) -> Traces:
    """What would go. It is found by removing it and rolling back, so it cannot differ from the real thing."""
    with turn.db.begin_nested() as trial:
        traces = remove(turn, target)
        trial.rollback()
    turn.db.refresh(turn.user)
    return traces


def remove(turn: Turn, target: Target) -> Traces:
    traces = Traces()
    for part in PARTS:
        traces.add(part.forget(turn, target))
    undo.forget(turn, target)
    edits.forget(turn, target)
    if (question := waiting.question(turn)) and target.found_in(question.dump()):
        waiting.wait_for(turn, None)
    return traces


def _lines(found: list[str]) -> list[str]:
    """Our own messages have no description, and are only counted."""
    named = list(dict.fromkeys(filter(None, found)))
    lines = [f"• {clip(one, LONGEST)}" for one in named[:SHOWN]]
    if more := sum(one not in named[:SHOWN] for one in found):
        lines.append(tr_count("… and {n} more message or item", "… and {n} more messages or items", more))
    return lines
