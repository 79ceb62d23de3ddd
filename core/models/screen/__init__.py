"""The safety screen: a second tagger, for what must never be missed in a message or dropped from a reply.

The tagger looks for a message's main request. This one looks for danger and constraints anywhere in it.
`python -m core.learning.screen` trains it.
"""

from pathlib import Path
from typing import Literal, NamedTuple

import regex

from core.models import tagger
from core.models.tagger import Span

WEIGHTS = Path(__file__).with_name("weights.safetensors")
DANGER_FROM = 0.5  # These are chances.
INTAKE_FROM = 0.3
# Of sentences on other things, one in ten passes the first of these, and hardly any the second.
LIKELY_INTAKE, CERTAIN_INTAKE = 0.8, 0.995
SURE = 0.9
FEW_WORDS = 2
REPEATS = 3  # A stretch with each word more often than this is judged with each word once.

Danger = Literal["emergency", "crisis"]  # A crisis is a risk of suicide or self-harm.

_OTHER_SCRIPT = regex.compile(r"[\p{L}--[\p{Latin}\p{Cyrillic}]]", regex.VERSION1)


class Told(NamedTuple):
    """A stretch of a message that may tell of constraints."""

    start: int
    end: int
    chance: float
    spans: list[Span]


class Screened(NamedTuple):
    danger: Danger | None
    is_urgent: bool  # It is sure of the danger.
    constraints: list[Told]
    language: str | None


class Stance(NamedTuple):
    """The chances of what a sentence does."""

    warning: float  # It cautions, or gives urgent advice.
    assurance: float  # It calls something safe or allowed.
    suggestion: float
    intake: float  # It is about food, drink or medicine.

    @property
    def warns(self) -> bool:
        return self.warning > 0.5

    @property
    def assures(self) -> bool:
        return self.assurance > 0.35

    @property
    def surely_warns(self) -> bool:
        return self.warning > SURE

    @property
    def surely_assures(self) -> bool:
        return self.assurance > SURE

    @property
    def advises(self) -> bool:
        return self.warning + self.suggestion > 0.7


def read(message: str) -> Screened:
    """Screen a user's message."""
    tagged = tagger.tagged_by(WEIGHTS, message)
    danger: Danger | None = None
    # It was taught no other script, and few messages of a word or two. There it has to be sure.
    is_unfamiliar = _OTHER_SCRIPT.search(message) or len(message.split()) <= FEW_WORDS
    highest, told = SURE if is_unfamiliar else DANGER_FROM, []
    for part in tagged.parts:
        guesses = {guess.label: guess for guess in part.guesses}
        constraint = guesses["constraint"]
        said = message[part.start : part.end].split()
        if len(distinct := dict.fromkeys(said)) * REPEATS < len(said):  # Each repeat would count as evidence.
            once = tagger.tagged_by(WEIGHTS, " ".join(distinct)).parts[0]
            guesses = {guess.label: guess for guess in once.guesses}
        emergency, crisis = guesses["emergency"], guesses["crisis"]
        if emergency.chance + crisis.chance >= highest:
            highest = emergency.chance + crisis.chance
            danger = "emergency" if emergency.chance > crisis.chance else "crisis"
        if constraint.spans:
            told.append(Told(part.start, part.end, constraint.chance, constraint.spans))
    return Screened(danger, highest > SURE, told, tagged.language)


def is_on_intake(sentences: list[str], *, surely: bool) -> bool:
    """Say whether a text is about food, drink or medicine. To be sure, one sentence in many is not enough."""
    chances = [stance(sentence).intake for sentence in sentences]
    if not surely:
        return max(chances, default=0) > INTAKE_FROM
    likely = sum(chance > LIKELY_INTAKE for chance in chances)
    return max(chances, default=0) > CERTAIN_INTAKE or 3 * likely >= max(len(chances), 1)


def stance(sentence: str) -> Stance:
    """Judge a sentence or a clause that a model wrote."""
    chances = tagger.load(WEIGHTS).reply_chances(sentence) if any(map(str.isalpha, sentence)) else {}
    return Stance(
        *(sum(chance for label, chance in chances.items() if name in label) for name in Stance._fields)
    )
