"""How like people a set of simulated dialogues is, and how much of their range it covers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import pairwise_distances

from bot.lab.research.evolved.dialogues import Dialogue
from bot.lab.research.evolved.fingerprint import FEATURES, fingerprint

Array = NDArray[np.float64]

# There are many more people's dialogues than plain ones, so every few trees are fitted on a balanced draw.
DRAWS = 20
TREES = 6  # Each draw adds this many.
LEAST_SPREAD = 0.05  # Without a floor, a feature that hardly any person has would decide every distance.


class Score(NamedTuple):
    fitness: float
    likeness: float
    coverage: float


class Critic:
    def __init__(self, people: Sequence[Dialogue], plain: Sequence[Dialogue], seed: int) -> None:
        humans = _fingerprints(people)
        rng = np.random.default_rng(seed)
        self._mean = humans.mean(0)
        self._spread = np.maximum(humans.std(0), LEAST_SPREAD)
        self.humans = self.standardised(people)
        machines = self.standardised(plain)
        pairs = len(humans) * (len(humans) - 1)
        self._mean_distance = pairwise_distances(self.humans).sum() / pairs or 1
        count = min(len(humans), len(machines))
        self._forest = RandomForestClassifier(warm_start=True, random_state=seed)
        for draw in range(1, DRAWS + 1):
            drawn = [rng.permutation(side)[:count] for side in (machines, self.humans)]
            self._forest.set_params(n_estimators=draw * TREES)
            self._forest.fit(np.vstack(drawn), [0] * count + [1] * count)

    def standardised(self, dialogues: Sequence[Dialogue]) -> Array:
        points: Array = (_fingerprints(dialogues) - self._mean) / self._spread
        return points

    def human(self, dialogues: Sequence[Dialogue]) -> Array:
        """Return, for each dialogue, the probability that a person wrote it."""
        return self._human(self.standardised(dialogues))

    def score(self, dialogues: Sequence[Dialogue], least_coverage: float = 0) -> Score:
        """A search needs a slope even where the dialogues cover nothing, and so lowers `least_coverage`."""
        points = self.standardised(dialogues)
        distances = pairwise_distances(self.humans, points)
        chamfer = distances.min(1).mean() + distances.min(0).mean()
        coverage = max(least_coverage, 1 - chamfer / (2 * self._mean_distance))
        likeness = self._human(points).mean()
        weight = min(len(points), 10) / 20
        return Score(float((1 - weight) * likeness + weight * coverage), float(likeness), float(coverage))

    def gaps(self, dialogues: Sequence[Dialogue]) -> dict[str, float]:
        """Return how far each feature is above the people's, in standard deviations, the widest first."""
        means = zip(FEATURES, self.standardised(dialogues).mean(0).tolist(), strict=True)
        return dict(sorted(means, key=lambda pair: -abs(pair[1])))

    def _human(self, points: Array) -> Array:
        chances: Array = self._forest.predict_proba(points)[:, 1]
        return chances


def _fingerprints(dialogues: Sequence[Dialogue]) -> Array:
    return np.array([fingerprint(one) for one in dialogues])
