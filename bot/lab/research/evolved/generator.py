"""The generator of persona policies. It is data, so nothing that a model wrote is ever run."""

import json
import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Annotated, NamedTuple, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from bot.lab.simulation.taps import TRAITS, Taps
from core.errors import TactError

# These are the moves of the first and the last turn. Their weight is a probability.
GREET = "greet"
CLOSE = "close"
# What the model is told to do for each move.
MOVES = {
    GREET: "only says hello",
    CLOSE: "ends the chat",
    "acknowledge": "gives the barest answer",
    "be polite": "answers politely",
    "doubt": "answers, but is not sure",
    "insist": "answers, and insists",
    "push back": "objects",
    "clarify": "asks what is meant",
    "enquire": "answers, and asks about a detail",
    "feel": "answers with feeling",
    "accuse": "answers, annoyed with the assistant",
    "change course": "changes their mind about a detail",
}
MOST_WORDS, BRIEF_WORDS = 40, 4
FILE = "generator.json"
DIFFICULT = "difficult"

Weight = Annotated[float, Field(ge=0, le=100)]
Share = Annotated[float, Field(ge=0, le=1)]


class Axis(BaseModel):
    share: Share  # This share of the personas has the trait.
    instruction: str
    length: float = Field(default=1, gt=0, le=10)  # It multiplies the generator's `words`.
    moves: dict[str, Weight] = {}  # These are added to the generator's weights.


class Generator(BaseModel):
    axes: dict[str, Axis]
    words: float = Field(ge=1, le=100)  # The median number of words in a turn.
    unevenness: float = Field(ge=0, le=3)  # The standard deviation of that number's logarithm.
    moves: dict[str, Weight]  # Simply saying the line has a weight of 1.

    @model_validator(mode="after")
    def _moves_are_known(self) -> Self:
        moves = set(self.moves).union(*(axis.moves for axis in self.axes.values()))
        if unknown := moves - set(MOVES):
            raise ValueError(f"there is no move {min(unknown)}")
        return self

    @classmethod
    def seed(cls) -> "Generator":
        return cls.model_validate_json(files(__package__).joinpath("seed.json").read_bytes())

    @classmethod
    def load(cls, place: Path) -> "Generator":
        file = place / FILE if place.is_dir() else place
        try:
            return cls.model_validate(json.loads(file.read_bytes()))
        except ValidationError as error:
            problem = error.errors()[0]
            cause = f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}".removeprefix(": ")
        except (OSError, ValueError):
            cause = "it is missing, or not JSON"
        raise TactError(
            f"{file} is no generator ({cause}). Give the folder of a `tact evolve`, {DIFFICULT}, "
            f"or some of {','.join(TRAITS)}."
        )

    def traits(self, rng: random.Random) -> tuple[str, ...]:
        return tuple(name for name, axis in self.axes.items() if rng.random() < axis.share)

    def policy(self, traits: Sequence[str]) -> "Policy":
        axes = [self.axes[name] for name in traits]
        return Policy(
            instruction=" ".join(axis.instruction for axis in axes),
            words=self.words * math.prod(axis.length for axis in axes),
            unevenness=self.unevenness,
            moves={
                move: self.moves.get(move, 0) + sum(axis.moves.get(move, 0) for axis in axes)
                for move in MOVES
            },
        )


class Cue(NamedTuple):
    """How one line is to be said."""

    move: str | None  # Without one, they simply answer.
    words: int


@dataclass(frozen=True)
class Policy:
    """A small model forgets a standing instruction. So code also gives it a cue for each line."""

    instruction: str
    words: float
    unevenness: float
    moves: dict[str, float]

    def cue(self, turn: int, turns: int, rng: random.Random) -> Cue:
        # The same draws are made on every turn, so that two policies can be compared on one seed.
        words = round(min(max(self.words * math.exp(rng.gauss(0, 1) * self.unevenness), 1), MOST_WORDS))
        middle = {move: weight for move, weight in self.moves.items() if move not in (GREET, CLOSE)}
        (move,) = rng.choices([None, *middle], [1, *middle.values()])
        edge_draw = rng.random()
        if turn == 0:
            move = GREET if edge_draw < self.moves[GREET] else None
        elif turn == turns - 1 and edge_draw < self.moves[CLOSE]:
            move = CLOSE
        return Cue(move, min(words, BRIEF_WORDS) if move in (GREET, CLOSE, "acknowledge") else words)


Policies = Generator | tuple[str, ...] | None  # They are evolved, or named traits, or absent.


def named(text: str | None) -> Policies:
    """Read the value of `--policies`."""
    if text is None:
        return None
    traits = tuple(text.replace(",", " ").split())
    return traits if traits and set(traits) <= {DIFFICULT, *TRAITS} else Generator.load(Path(text))


def taps(policies: Policies, rng: random.Random) -> Taps:
    """Draw one person's way of tapping. A difficult person has two of the five traits."""
    if isinstance(policies, Generator):
        return Taps.of(policies.traits(rng))
    traits = list(policies or ())
    if DIFFICULT in traits:
        traits += rng.sample(list(TRAITS), 2)
    return Taps.of(traits)
