"""What the user tells Tact about themselves. It takes effect at once, and a change is confirmed."""

from datetime import time

from core import i18n
from core.actions import Action, Done, Outcomes
from core.features.beliefs import beliefs
from core.features.beliefs.beliefs import CHAT, SURE, Fact, Taste
from core.features.beliefs.tables import Belief, State
from core.i18n import tr
from core.memory import words
from core.store import Turn


class NoteWish(Action):
    field: str  # Of the profile.
    value: bool | int | time | list[int]
    quote: str

    def run(self, turn: Turn) -> Outcomes:
        beliefs.note_wish(turn, self.field, self.value, self.quote)
        value = getattr(turn.profile, self.field)
        match self.field:
            case "not_before":
                return Done(tr("Got it: no nudges before {time:%H:%M}.", time=value))
            case "not_after":
                return Done(tr("Got it: no nudges after {time:%H:%M}.", time=value))
            case "days_off":
                days = ", ".join(i18n.weekdays()[day] for day in value)
                return Done(tr("Got it: no nudges on {days}.", days=days))
            case "per_day":
                return Done(tr("Got it: at most {n} a day.", n=value))
        return Done(
            tr("Got it: I'll keep it short.") if value else tr("Got it: I'll say more when it helps.")
        )


class NoteFact(Action):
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


Statement = NoteWish | NoteFact | NoteTastes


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
