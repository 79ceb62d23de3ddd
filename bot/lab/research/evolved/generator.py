"""The generator of persona policies. It is data, so nothing that a model wrote is ever run."""

import json
import math
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from bot.lab.simulation.taps import TRAITS, Taps
from core.errors import TactError
from core.language.words import sentences

LINE = "{line}"  # In a template, this stands for what the model wrote.
# These are the moves of the first and the last turn. Their weight is a probability.
GREET = "greet"
CLOSE = "close"
FILE = "generator.json"
DIFFICULT = "difficult"

Weight = Annotated[float, Field(ge=0, le=100)]
Share = Annotated[float, Field(ge=0, le=1)]

_BREAK = re.compile(r"[,;:]| (?=(?:and|but|so|because|as|which|that|if|since|to|for|with|at|on|in|about) )")
_UNFINISHED = re.compile(r"\b(get|go|be|am|is|are|need|want|like|have|sure|able|ready|\w+ing|\w+ed)$")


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
    templates: dict[str, Annotated[list[str], Field(min_length=1)]]

    @model_validator(mode="after")
    def _every_move_has_templates(self) -> Self:
        moves = set(self.moves)
        for axis in self.axes.values():
            moves.update(axis.moves)
        if unknown := moves - set(self.templates):
            raise ValueError(f"the move {min(unknown)} has no templates")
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
                for move in self.templates
            },
            templates=self.templates,
        )


@dataclass(frozen=True)
class Policy:
    """A small model ignores most of an instruction. So code also picks each turn's move and length."""

    instruction: str
    words: float
    unevenness: float
    moves: dict[str, float]
    templates: dict[str, list[str]]

    def template(self, turn: int, turns: int, rng: random.Random) -> str:
        # The same draws are made on every turn, so that two policies can be compared on one seed.
        edge_draw = rng.random()
        template_draw = rng.random()
        middle = {}
        if turn > 0:
            middle = {move: weight for move, weight in self.moves.items() if move not in (GREET, CLOSE)}
        (move,) = rng.choices([None, *middle], [1, *middle.values()])
        if turn in (0, turns - 1):
            edge = GREET if turn == 0 else CLOSE
            if edge_draw < self.moves.get(edge, 0):
                move = edge
        if not move:
            return LINE
        templates = self.templates[move]
        return templates[int(template_draw * len(templates))]

    def filler(self, rng: random.Random) -> str:
        """Return a turn for someone who has said all that they came to say."""
        texts = {}
        for move, weight in self.moves.items():
            if not weight or move in (GREET, CLOSE):
                continue
            for text in self.templates[move]:
                if LINE not in text:
                    texts[text] = weight / len(self.templates[move])
        return rng.choices(list(texts), list(texts.values()))[0] if texts else "ok"

    def fill(self, template: str, line: str, rng: random.Random) -> str:
        budget = self.words * math.exp(rng.gauss(0, 1) * self.unevenness)
        return template.replace(LINE, _shorten(line, budget))


def _shorten(line: str, words: float) -> str:
    """Drop sentences, and then clauses, until the line has no more than so many words."""
    kept = sentences(line)
    while len(kept) > 1 and len(" ".join(kept).split()) > words:
        opens_idly = len(kept[0].split()) < 4 or re.match(r"Thank|Hi\b|Hello|I'm sorry", kept[0])
        kept.pop(0 if opens_idly else -1)
    text = " ".join(kept)
    while len(text.split()) > words:
        breaks = [match.start() for match in _BREAK.finditer(text)]
        if not breaks:
            break
        shorter = text[: breaks[-1]]
        if len(shorter.split()) < 4 or _UNFINISHED.search(shorter):
            break
        text = f"{shorter}?" if text.endswith("?") else shorter
    return text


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
