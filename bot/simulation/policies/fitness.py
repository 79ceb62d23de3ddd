"""How like people a set of simulated dialogues is, and how much of their range it covers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import pairwise_distances

from bot.simulation.policies.dialogues import Dialogue
from bot.simulation.policies.fingerprint import FEATURES, fingerprint

Array = NDArray[np.float64]

DRAWS, TREES = (
    20,
    6,
)  # There are many more people than plain dialogues, so each few trees get a draw of as many.
LEAST_SPREAD = 0.05  # Or a feature that hardly any person has would decide every distance.


class Score(NamedTuple):
    fitness: float
    likeness: float
    coverage: float


class Critic:
    def __init__(self, people: Sequence[Dialogue], plain: Sequence[Dialogue], seed: int) -> None:
        humans, rng = _prints(people), np.random.default_rng(seed)
        self._mean, self._spread = humans.mean(0), np.maximum(humans.std(0), LEAST_SPREAD)
        self.humans, machines = self.standardised(people), self.standardised(plain)
        self._apart = pairwise_distances(self.humans).sum() / (len(humans) * (len(humans) - 1)) or 1
        count = min(len(humans), len(machines))
        self._forest = RandomForestClassifier(warm_start=True, random_state=seed)
        for draw in range(1, DRAWS + 1):
            drawn = [rng.permutation(side)[:count] for side in (machines, self.humans)]
            self._forest.set_params(n_estimators=draw * TREES).fit(
                np.vstack(drawn), [0] * count + [1] * count
            )

    def standardised(self, dialogues: Sequence[Dialogue]) -> Array:
        points: Array = (_prints(dialogues) - self._mean) / self._spread
        return points

    def human(self, dialogues: Sequence[Dialogue]) -> Array:
        """For each, the probability that a person wrote it."""
        return self._human(self.standardised(dialogues))

    def score(self, dialogues: Sequence[Dialogue], least_coverage: float = 0) -> Score:
        """A search needs a slope even where the dialogues cover nothing, and so lowers `least_coverage`."""
        points = self.standardised(dialogues)
        distances = pairwise_distances(self.humans, points)
        chamfer = distances.min(1).mean() + distances.min(0).mean()
        coverage = max(least_coverage, 1 - chamfer / (2 * self._apart))
        likeness, weight = self._human(points).mean(), min(len(points), 10) / 20
        return Score(float((1 - weight) * likeness + weight * coverage), float(likeness), float(coverage))

    def gaps(self, dialogues: Sequence[Dialogue]) -> dict[str, float]:
        """How far each feature is above the people's, in their standard deviations. The widest first."""
        means = zip(FEATURES, self.standardised(dialogues).mean(0).tolist(), strict=True)
        return dict(sorted(means, key=lambda pair: -abs(pair[1])))

    def _human(self, points: Array) -> Array:
        chances: Array = self._forest.predict_proba(points)[:, 1]
        return chances


def _prints(dialogues: Sequence[Dialogue]) -> Array:
    return np.array([fingerprint(one) for one in dialogues])
