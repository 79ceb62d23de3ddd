"""Which voice a user likes: a posterior over what they wish of each attribute.

A text is liked if it meets every wish, so one 👎 does not say which attribute was off. The grid keeps them
together, and several answers tell them apart.
"""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import cache, reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.language.i18n import LANGUAGES
from core.nudging.candidates import Length
from core.nudging.voice.attributes import (
    ANY,
    CASUAL,
    FORMAL,
    LONG,
    MOST_IF_SHORT,
    NEUTRAL,
    NO,
    SHORT,
    YES,
    Traits,
    Voice,
    voices,
)
from core.nudging.voice.faults import Fault
from core.profile import DAY

Array = NDArray[np.floating]

# The least and the most words that a person likes, and how common each range is.
RANGES = {
    (0, 9): 0.04, (0, 10): 0.05, (0, 12): 0.05, (0, 15): 0.05, (0, 18): 0.07, (0, 21): 0.12, (0, 26): 0.18,
    (0, 32): 0.16, (0, 80): 0.16, (16, 32): 0.04, (17, 80): 0.04, (20, 80): 0.04,
}  # fmt: skip
LEAST, MOST = np.array(list(RANGES)).T
_LENGTHS = [SHORT if most <= MOST_IF_SHORT else LONG if least else ANY for least, most in RANGES]

# For each attribute, the wishes that a person may have and their shares before any evidence.
WISHES: dict[str, Sequence[tuple[str, float]]] = {
    "length": list(zip(_LENGTHS, RANGES.values(), strict=True)),
    "emoji": [(ANY, 0.7), (YES, 0.13), (NO, 0.17)],
    "questions": [(ANY, 0.74), (YES, 0.12), (NO, 0.14)],
    "warmth": [(ANY, 0.72), (YES, 0.15), (NO, 0.13)],
    "formality": [(ANY, 0.9), (FORMAL, 0.05), (CASUAL, 0.05)],
    "language": [("", 0.91), *((code, 0.03) for code in LANGUAGES)],
}

FRILL = 0.8  # A text keeps this share of its appeal for each way in which it is not plain.
HALF_RIGHT = 0.25  # How well a neutral text suits a wish for a formal or a casual one.
PLAIN_WORDS = 18
CHANGES = 0.02  # The chance that a taste changes within a day.
SURE = 0.75  # From this chance on, a wish counts as known.


class Noise(NamedTuple):
    """The chances of a 👍 for a text that meets their wishes, and for one that does not."""

    right: float
    wrong: float


SAMPLE = Noise(0.94, 0.05)
RATING = Noise(0.78, 0.06)  # A nudge can be badly put for other reasons too.
REWRITE = Noise(1, 0.001)
UNASKED = 0.03  # The chance that a rewrite changes an attribute about which they have no wish.
NEW_TASTE = 0.5  # A rewrite or a named fault is so strong a sign that what came before it counts only half.
MISNAMED = 0.005  # The chance that they name a fault which goes against no wish of theirs.


class Evidence(NamedTuple):
    at: datetime
    traits: Traits
    liked: bool
    noise: Noise
    instead_of: Traits | None = None  # Of a rewrite, those of the text that it replaced.
    fault: Fault | None = None  # Of a 👎, what they said was off.


class Posterior:
    def __init__(
        self, evidence: Iterable[Evidence], stated: Mapping[str, str], own_language: str, alike: float = 1
    ) -> None:
        """`stated` has the wishes that the user has put into words. No rating overrules those.

        Two wishes that are both for more, or both for less, are taken to be `alike` times as likely together.
        """
        shares = [
            np.array([share * (stated.get(name, wish) == wish != own_language) for wish, share in wishes])
            for name, wishes in WISHES.items()
        ]
        priors = [one / one.sum() for one in shares]
        prior = _grid(priors) * alike ** _agreement()
        prior /= prior.sum()
        self._joint, previous = prior, None
        for at, traits, liked, noise, instead_of, fault in sorted(evidence, key=lambda one: one.at):
            kept = (1 - CHANGES) ** ((at - (previous or at)) / DAY) * (NEW_TASTE if instead_of else 1)
            joint = kept * self._joint + (1 - kept) * prior
            if fault:
                joint = _blamed(joint, priors, fault, traits)
            else:
                suits = _grid(_suits(traits)) * (_grid(_changed(instead_of, traits)) if instead_of else 1)
                chance = noise.wrong + (noise.right - noise.wrong) * suits
                joint *= chance if liked else 1 - chance
            self._joint, previous = joint / joint.sum(), at

    def chance(self, traits: Traits) -> float:
        """Return the chance that a text meets their wishes."""
        return float(reduce(lambda joint, suits: joint @ suits, _suits(traits)[::-1], self._joint))

    def appeal(self, traits: Traits) -> float:
        """Return that chance, less a cost for each frill, so that none is added without a reason."""
        return self.chance(traits) * FRILL ** (traits.frills + (traits.words > PLAIN_WORDS))

    def ranked(self, language: str = "") -> list[Voice]:
        """Return the voices, the likeliest first."""
        return sorted(
            voices(language),
            key=lambda voice: -self.appeal(voice.traits) * FRILL ** (voice.length == SHORT),
        )

    def is_sure_of(self, voice: Voice, least: float = SURE) -> bool:
        """Return whether each way in which a voice is not plain answers a known wish."""
        differing = {name for name, ours, plain in zip(WISHES, voice, Voice(), strict=True) if ours != plain}
        return differing <= self._known(least).keys()

    def wishes(self, name: str) -> dict[str, float]:
        """Return the chance of each wish for one attribute."""
        chances = dict.fromkeys((wish for wish, _ in WISHES[name]), 0.0)
        for (wish, _), chance in zip(WISHES[name], self._marginal(name), strict=True):
            chances[wish] += chance
        return chances

    @property
    def known(self) -> dict[str, str]:
        """The wishes that are fairly sure."""
        return self._known(SURE)

    def _known(self, least: float) -> dict[str, str]:
        found = ((name, wish, chance) for name in WISHES for wish, chance in self.wishes(name).items())
        return {name: wish for name, wish, chance in found if chance >= least and wish not in (ANY, "")}

    @property
    def length(self) -> Length:
        order = np.argsort(MOST, kind="stable")
        below = self._marginal("length")[order].cumsum()
        return Length(*MOST[order][np.searchsorted(below, [0.2, 0.5])].tolist())

    def _marginal(self, name: str) -> Array:
        others = tuple(axis for axis, other in enumerate(WISHES) if other != name)
        marginal: Array = self._joint.sum(others)
        return marginal


def _blamed(joint: Array, priors: Sequence[Array], fault: Fault, traits: Traits) -> Array:
    """Return the posterior after a fault was named, up to a factor. It says nothing of other attributes."""
    axis = list(WISHES).index(fault.attribute)
    if fault.attribute == "length":
        fits = traits.words > MOST if fault.wish == SHORT else traits.words < LEAST
    else:
        fits = np.array([wish == fault.wish for wish, _ in WISHES[fault.attribute]])
    last = np.moveaxis(joint, axis, -1)
    last = NEW_TASTE * last + (1 - NEW_TASTE) * last.sum(-1, keepdims=True) * priors[axis]
    blamed: Array = np.moveaxis(last * np.where(fits, 1, MISNAMED), -1, axis)
    return blamed


def _changed(old: Traits, new: Traits) -> list[Array]:
    """Return, for each attribute, the chance under each wish that a rewrite does to it what it did."""
    shorter, longer = sorted([old.words, new.words])
    changes = [
        3 * shorter <= 2 * longer,
        *(ours != theirs for ours, theirs in zip(old[1:], new[1:], strict=True)),
    ]
    return [
        np.array([UNASKED if has_changed and wish == ANY else 1 for wish, _ in wishes])
        for has_changed, wishes in zip(changes, WISHES.values(), strict=True)
    ]


def _suits(traits: Traits) -> list[Array]:
    """Return, for each attribute, how well the text suits each wish."""

    def switch(has_it: bool) -> list[float]:
        return [1, has_it, not has_it]

    formality = {NEUTRAL: [1, HALF_RIGHT, HALF_RIGHT], FORMAL: [1, 1, 0], CASUAL: [1, 0, 1]}
    length = (traits.words >= LEAST) & (traits.words <= MOST)
    language = [wish == traits.language for wish, _ in WISHES["language"]]
    rows = [length, *map(switch, traits[1:4]), formality[traits.formality], language]
    return [np.array(row, dtype=float) for row in rows]


@cache
def _agreement() -> Array:
    """Return, for each set of wishes, how many pairs of them point the same way, less those that do not."""
    signs = {YES: 1, LONG: 1, NO: -1, SHORT: -1}
    axes = [np.array([signs.get(wish, 0) for wish, _ in wishes]) for wishes in WISHES.values()]
    pairs: Array = (reduce(np.add.outer, axes) ** 2 - reduce(np.add.outer, map(np.abs, axes))) / 2
    return pairs


def _grid(axes: Sequence[Array]) -> Array:
    return reduce(np.multiply.outer, axes)
