"""Tact and its baselines: the same assistant, with another gate, another user, or without its nights."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from bot.lab.simulation.human import Human
from bot.lab.simulation.ideal_users import Candid, ExhaustiveRater
from core.errors import TactError
from core.events import Event, Tick
from core.nudging import rules
from core.nudging.choosing import Choice
from core.nudging.gate import Gate, Go, Hold
from core.nudging.writer import Draft
from core.profile import DAY, MAX_PER_DAY
from core.store import Turn

Start = Literal["blank", "population", "pretrained"]


@dataclass(frozen=True)
class Periodic:
    """Asks the model whenever the user is available and `every` has passed since it last did."""

    every: timedelta

    def obstacle(self, turn: Turn) -> Hold | None:
        if hold := rules.unavailable(turn):
            return hold
        past = rules.recent(turn)
        due = past[0].at + self.every if past else turn.at
        return Hold("it is not time yet", due) if turn.at < due else None

    def assess(self, event: Tick, choice: Choice | None) -> Hold | Go:
        return Go("It was time")


@dataclass(frozen=True)
class AtRandom:
    seed: int
    chance: float  # It applies to each tick at which the user is available.

    def obstacle(self, turn: Turn) -> Hold | None:
        return rules.unavailable(turn)

    def assess(self, event: Tick, choice: Choice | None) -> Hold | Go:
        drawn = random.Random(f"{self.seed}/{event.at}").random() < self.chance
        return Go("It was drawn", trust=0) if drawn else Hold("it was not drawn", event.at)


class NoWriting:
    """This stands in for the writer in runs that measure moments only. A fact goes out as it is."""

    def write(self, event: Event, draft: Draft) -> None:
        draft.text = draft.choice.opening.fact or "(a nudge)"


@dataclass(frozen=True)
class Preset:
    name: str
    every: timedelta | None = None  # How often the model is asked, in place of the scorer.
    at_random: bool = False
    trains: bool = False
    human: type[Human] = Human
    asks: bool = False  # If so, the persona is offered /tune, and asked what would be better.
    tunes: bool = True  # If not, every persona skips /tune.
    pairs_only: bool = False  # If so, a night has the pairs as they are drawn, and nothing else.

    def gate(self, seed: int, chance: float) -> Gate | None:
        """Return None to use the scorer. `chance` is the one that makes a random gate match Tact's rate."""
        if self.at_random:
            return AtRandom(seed, chance)
        return None if self.every is None else Periodic(self.every)


TACT = Preset("tact", trains=True, asks=True)
PRESETS = (
    TACT,
    Preset("no-dpo", asks=True),
    Preset("no-tune", asks=True, tunes=False),
    Preset("told", asks=True, tunes=False, human=Candid),
    Preset("no-scorer", every=DAY / MAX_PER_DAY, trains=True),
    Preset("random", at_random=True),
    Preset("heartbeat", every=timedelta(minutes=30)),
    Preset("paper", every=timedelta(), trains=True, human=ExhaustiveRater, pairs_only=True),
    Preset("memory-only", every=timedelta(), human=ExhaustiveRater),
)


def named(names: Sequence[str], moments_only: bool) -> list[Preset]:
    known = {preset.name: preset for preset in PRESETS}
    for name in names:
        if name not in known:
            raise TactError(f"No preset {name}. There are: {', '.join(known)}.")
        if moments_only and known[name].human is ExhaustiveRater:
            raise TactError(f"The {name} preset leaves every decision to the model. Drop --moments-only.")
    return [known[name] for name in dict.fromkeys(names)]
