"""How a person goes about rating."""

import random
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from core.events import Criterion

Marks = dict[Criterion, bool]

# These sizes are assumptions. Dialogues say how common a trait is, and nothing of what it does to taps.
TRAITS: dict[str, dict[str, Any]] = {
    "terse": {"terse": True},
    "forgetful": {"rates": 0.35, "late": 0.4},
    "harsh": {"harsh": 0.25},
    "contradictory": {"wrong": 0.15},
    "impatient": {"patience": 2, "mutes_for": "1d"},
}


class Taps(NamedTuple):
    rates: float = 0.7  # The share of nudges that they rate.
    late: float = 0.1  # The share of ratings that come hours later; the others take minutes.
    wrong: float = 0.05  # The chance of a wrong tap, for each criterion.
    skips: float = 0.1  # The share of /tune's questions that they skip.
    explains: float = 0.5  # The share of their 👎 after which they say what would be better.
    harsh: float = 0  # The chance of a 👎 for what was good.
    terse: bool = False  # If so, they tap once: All good, or a single fault.
    patience: int = 4  # The nudges in a row that are too frequent before they mute the bot.
    mutes_for: str = "8h"

    @classmethod
    def of(cls, traits: Iterable[str]) -> "Taps":
        fields: dict[str, Any] = {}
        for trait in traits:
            fields |= TRAITS.get(trait, {})
        return cls(**fields)

    def given(self, deserved: Marks, rng: random.Random) -> Marks:
        marks = {criterion: mark != (rng.random() < self.wrong) for criterion, mark in deserved.items()}
        if self.harsh:
            marks = {criterion: mark and rng.random() >= self.harsh for criterion, mark in marks.items()}
        faults = [criterion for criterion, mark in marks.items() if not mark]
        return {rng.choice(faults): False} if self.terse and faults else marks


DrawTaps = Callable[[random.Random], Taps]  # It gives the taps of one person of a population.
