"""Seeing, confirming and correcting a belief."""

from datetime import date
from typing import ClassVar

from core.actions import Ack, Action, Ask, Done, Outcome, Outcomes, Question, Show, TextQuestion, waiting
from core.actions.base import listed
from core.errors import InputError
from core.events import Text
from core.features.beliefs import beliefs, constraints, facts
from core.features.beliefs.beliefs import CHAT, CONSTRAINT, FACT, TASTE, WISH, Taste, numbered
from core.features.beliefs.statements import Statement
from core.features.beliefs.tables import Belief
from core.language import i18n
from core.language.i18n import tr
from core.language.text import check_length, clip
from core.store import Turn
from core.store.tables import Kind, Message

LONGEST_QUOTE = 120  # Characters
MAX_CORRECTION = 300  # Characters


class ShowBelief(Action):
    belief: str  # Its id.

    def run(self, turn: Turn) -> Outcomes:
        belief = numbered(turn, self.belief)
        sure = tr("I am {share:.0%} sure.", share=beliefs.confidence(belief, turn.at))
        lines = [f"{with_standing(turn, belief)}. {sure}"]
        for day, quote in belief.evidence:
            lines.append(
                f"{i18n.short_date(date.fromisoformat(day), turn.today)}: {clip(quote, LONGEST_QUOTE)}"
            )
        row = []
        if belief.kind != WISH:
            row.append((tr("👍 True"), f"/believe #{belief.id} {'yes' if belief.liked else 'no'}"))
            row.append((tr("✏️ Correct it"), f"/memory correct #{belief.id}"))
        row.append((tr("🗑 Forget it"), f"/memory delete #{belief.id}"))
        return Show("\n".join(lines), [row])


class ConfirmBelief(Question):
    """The answer to "Do you like opera?"."""

    goes_first: ClassVar[bool] = True

    belief: str
    request: str | None = None  # The id of the message that led to the question. It is answered next.
    agrees: bool = True

    def answered(self, turn: Turn, text: str) -> Action | None:
        agrees = waiting.yes_or_no(text)
        return None if agrees is None else self.with_(agrees=agrees)

    def run(self, turn: Turn) -> Outcomes:
        belief = numbered(turn, self.belief)
        quote = tr("You said yes when I asked") if self.agrees else tr("You said no when I asked")
        summary = f"{quote}: {belief.text or belief.subject}"
        if belief.kind == TASTE:
            turned = belief.liked != self.agrees
            if turned or belief.confidence < beliefs.DOUBTFUL:
                beliefs.drop_sentence(turn, belief)
            belief.liked = self.agrees
            beliefs.settle(turn, belief, CHAT, quote, revised=turned)
        elif self.agrees:
            beliefs.settle(turn, belief, CHAT, quote)
        else:
            turn.db.delete(belief)
        request = turn.owned(Message, self.request) if self.request else None
        if request and request.kind == Kind.HEARD and request.text:
            turn.defer(Text, text=request.text, heard=True)
        return Done(tr("Thank you, noted."), summary=summary, on_tap=Ack(tr("Thank you, noted."), [], []))


class ChooseOption(Action):
    """One of two options that a reply offered. One choice is weak evidence of a taste."""

    message: str
    option: str

    def run(self, turn: Turn) -> Outcomes:
        reply = turn.owned(Message, self.message)
        buttons = [button for row in reply.buttons for button in row] if reply else []
        label = next((label for label, command in buttons if command.endswith(f" {self.option}")), None)
        if label is None:
            raise InputError(tr("That choice is no longer open. Tell me in words."))
        beliefs.note_taste(turn, Taste(label, liked=True, sure=False), CHAT, tr("You chose it over another"))
        turn.defer(Text, text=label)
        return Done(label, on_tap=Ack(label, [], []))


class CorrectBelief(TextQuestion):
    belief: str
    statements: list[Statement] = []  # What the text says, read as any other message is.

    def run(self, turn: Turn) -> Outcomes:
        belief = numbered(turn, self.belief)
        if not self.text:
            row = [waiting.cancel_button()]
            if belief.kind == TASTE:
                row.insert(
                    0, (tr("The opposite"), f"/believe #{belief.id} {'no' if belief.liked else 'yes'}")
                )
            return Ask(
                tr("What is true instead of this? {belief}", belief=beliefs.describe(belief)), self, [row]
            )
        check_length(self.text, MAX_CORRECTION)
        evidence = list(belief.evidence)
        outcomes: list[Outcome] = [outcome for one in self.statements for outcome in listed(one.run(turn))]
        lifted = belief not in beliefs.held(turn)
        if (
            belief.evidence == evidence and not lifted
        ):  # The words were about something else, or are a bare value.
            self._replace(turn, belief)
        confirmed: list[Outcome] = [outcome for outcome in outcomes if isinstance(outcome, Done)]
        return confirmed or Done(tr("Corrected: “{fact}”.", fact=self.text))

    def _replace(self, turn: Turn, belief: Belief) -> None:
        bare_value = not self.statements
        if belief.kind == WISH:
            raise InputError(tr("Say the wish anew, as in: nothing before 10am."))
        if belief.kind == FACT and bare_value:
            facts.correct(turn, belief, self.text, self.text)
        elif belief.kind == CONSTRAINT and bare_value:
            constraints.reword(turn, belief, self.text)
        elif belief.kind != TASTE and bare_value:
            belief.subject = belief.text = self.text
            beliefs.settle(turn, belief, CHAT, self.text, revised=True)
        else:
            beliefs.end(turn, belief)
            if bare_value:
                beliefs.note_taste(turn, Taste(self.text, belief.liked, change=True), CHAT, self.text)


def with_standing(turn: Turn, belief: Belief) -> str:
    """The belief, with its state, its source and its day."""
    day = i18n.short_date(belief.at.astimezone(turn.profile.zone).date(), turn.today)
    described = beliefs.describe(belief, beliefs.held(turn, TASTE))
    return f"{described} ({tr(beliefs.state(belief, turn.at))}; {tr(belief.source)}, {day})"
