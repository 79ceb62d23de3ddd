"""What must be respected: an allergy, a diet, an injury or a budget. It holds until the user lifts it."""

from typing import Literal

from core.features.beliefs import beliefs
from core.features.beliefs.beliefs import CHAT, CONSTRAINT
from core.features.beliefs.people import People
from core.features.beliefs.tables import Belief
from core.i18n import mark, tr
from core.memory import words
from core.store import Turn
from core.store.outbox import withdraw_nudges

Category = Literal["allergy", "diet", "health", "budget"]

_LABELS = {
    "allergy": mark("Allergy"),
    "diet": mark("Diet"),
    "health": mark("Health"),
    "budget": mark("Budget"),
}


def note(turn: Turn, category: Category, who: str, value: str, quote: str) -> Belief:
    person = People(beliefs.held(turn)).called(who, quote)
    belief = next(iter(matching(turn, who, value, quote)), None)
    belief = belief or beliefs.add(turn, CONSTRAINT, category, CHAT, value=value, about=person.key)
    label = tr(_LABELS[belief.subject])
    belief.text = f"{label} ({person.key}): {value}" if person.key else f"{label}: {value}"
    beliefs.settle(turn, belief, CHAT, quote)
    withdraw_nudges(turn)
    return belief


def matching(turn: Turn, who: str, value: str, quote: str) -> list[Belief]:
    known = People(beliefs.held(turn))
    theirs = [one for one in beliefs.held(turn, CONSTRAINT) if known.of(one) == known.called(who, quote)]
    return [one for one in theirs if words.names(one.value, value)]
