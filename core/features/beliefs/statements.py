"""What the user tells Tact about themselves. It takes effect at once, and a change is confirmed."""

from typing import Literal

from core.actions import Action, Done, Outcomes, Show
from core.errors import InputError
from core.features.beliefs import beliefs, constraints, facts
from core.features.beliefs.beliefs import CHAT, SURE, Fact, Taste
from core.features.beliefs.tables import Belief, State
from core.language import words
from core.language.i18n import tr
from core.language.text import check_length
from core.store import Turn

LONGEST_VALUE = 300  # Characters


class NoteWish(Action):
    """Set how many nudges come a day, or whether they are short."""

    field: Literal["per_day", "brief"]
    value: bool | int
    quote: str

    def run(self, turn: Turn) -> Outcomes:
        before = getattr(turn.profile, self.field)
        turn.edit_profile(**{self.field: self.value})
        beliefs.note_wish(turn, self.field, str(self.value), self.quote)
        if self.field == "per_day":
            text, replaced = tr("Got it: at most {n} a day.", n=self.value), str(before)
        elif self.value:
            text, replaced = tr("Got it: I'll keep it short."), ""
        else:
            text, replaced = tr("Got it: I'll say more when it helps."), tr("short messages")
        if replaced and before != self.value:
            text += " " + tr("Before: {setting}.", setting=replaced)
        return Done(text)


class NoteDetail(Action):
    """A fact about the user, or about one of their people."""

    kind: facts.Detail
    who: str = ""  # A relation or a name. Empty for the user.
    what: str = ""  # Of a date or another thing to keep: "birthday", "wifi password".
    value: str
    quote: str

    def run(self, turn: Turn) -> Outcomes:
        belief = facts.note(turn, self.kind, self.who, self.what.strip(), _checked(self.value), self.quote)
        if belief.news:
            return Done(tr("Corrected: “{fact}”.", fact=belief.text))
        if self.kind in ("date", "other"):
            return Done(tr("Noted: “{fact}”.", fact=belief.text))
        return Done(belief.text, silent=True)


class FixDetail(Action):
    """A correction that does not name its fact: "sorry, Nora, not Mira"."""

    value: str
    old: str = ""
    quote: str

    def run(self, turn: Turn) -> Outcomes:
        belief = facts.meant(turn, self.old)
        if belief is None:
            return []
        facts.correct(turn, belief, _checked(self.value), self.quote)
        return Done(tr("Corrected: “{fact}”.", fact=belief.text))


class NoteConstraint(Action):
    kind: constraints.Category
    who: str = ""
    value: str
    quote: str

    def run(self, turn: Turn) -> Outcomes:
        belief, repeated = constraints.note(turn, self.kind, self.who, _checked(self.value), self.quote)
        return Done(tr("I'll keep to this. {constraint}.", constraint=belief.text), silent=repeated)


class LiftConstraint(Action):
    who: str = ""
    value: str
    quote: str

    def run(self, turn: Turn) -> Outcomes:
        lifted = constraints.lift(turn, self.who, _checked(self.value), self.quote)
        if not lifted:
            return Show(tr("I know of no such constraint, so nothing has changed. /memory lists them."))
        return Done(tr("This no longer holds. {constraint}.", constraint="; ".join(lifted)))


class NoteFact(Action):
    """A fact that is worded already."""

    fact: Fact
    quote: str

    def run(self, turn: Turn) -> Outcomes:
        belief = beliefs.note_fact(turn, self.fact, self.quote)
        if belief.news:
            return Done(tr("Corrected: “{fact}”.", fact=belief.text))
        return Done(belief.text, silent=True)


class NoteTastes(Action):
    """Those of one message, since "I switched from coffee to tea" is one change."""

    tastes: list[Taste]
    quote: str

    def run(self, turn: Turn) -> Outcomes:
        beliefs.follow_profile(turn)
        noted = [one for taste in self.tastes for one in beliefs.note_taste(turn, taste, CHAT, self.quote)]
        if confirmation := _confirmation(turn, noted):
            return Done(confirmation)
        return Done("; ".join(dict.fromkeys(map(beliefs.describe, noted))), silent=True)


Statement = NoteWish | NoteFact | NoteTastes | NoteDetail | NoteConstraint | FixDetail | LiftConstraint


def _checked(value: str) -> str:
    check_length(value, LONGEST_VALUE)
    if not value.strip():
        raise InputError(tr("I did not catch what to note. Please say it again in full."))
    return " ".join(value.split())


def _confirmation(turn: Turn, tastes: list[Belief]) -> str:
    """It is empty for a new liking, which needs none."""
    dropped = {
        one.subject: set(words.keys(one.subject))
        for one in tastes
        if not one.liked and one.confidence == SURE
    }
    widest = [name for name, keys in dropped.items() if not any(other < keys for other in dropped.values())]
    if widest:
        instead = [tr("It's {thing} now.", thing=one.subject) for one in tastes if one.liked and one.news]
        return " ".join([tr("Got it: I won't suggest {things}.", things=", ".join(widest)), *instead[:1]])
    for taste in tastes:
        if taste.state == State.REVISED and not beliefs.trusted(taste, turn.at):
            return tr("Noted. I'll check with you before I suggest {thing}.", thing=taste.subject)
    return ""
