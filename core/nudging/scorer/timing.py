"""When a nudge is welcome: Gaussian-process classifiers over the hour, the weekday and the activity."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from core.nudging.scorer.occasions import Array, Occasions
from core.nudging.scorer.raters import RATERS, Rater

BLUR = 0.05  # The variance of what no kernel explains.
HOURS_ALIKE = 1.35  # How far apart two times of day can be and still say much about each other.
LEAN = 1.0  # Standard deviations for a lean of 1.
SAME_KIND = 0.8  # The share of two activities' likeness that goes by kind. The rest goes by wording.
TASTE_LASTS = 120  # Days

# Guesses at what drives a person: how much the hour matters, the activity, and the two together.
DRIVES = np.array([(0.8, 0.05, 0.05), (0.4, 0.3, 0.2), (0.05, 0.8, 0.05)])
# For how many days a habit holds. The short guess wins when new marks contradict old ones.
HABITS_LAST = np.array([10, 100])


class Estimate(NamedTuple):
    chance: Array
    hope: Array  # The chance if our doubt were to turn out in its favour, by one standard deviation.


class Timing:
    """One classifier for each guess, averaged by how well each has foretold the marks.

    Marks go in one at a time (assumed-density filtering), and any of them may be a wrong tap.
    """

    def __init__(
        self,
        seen: Occasions,
        welcome: Sequence[bool],
        lean: Callable[[Occasions], Array],
        rater: Rater = RATERS["careful"],
    ) -> None:
        self._seen, self._lean = seen, lean
        kernels, means = _kernels(seen, seen), LEAN * lean(seen)
        self._pull = np.zeros(kernels.shape[:2])
        self._known = np.zeros(kernels.shape)
        evidence, meant = np.zeros(len(kernels)), 1 - rater.down - rater.up
        for n, sign in enumerate(np.where(welcome, 1, -1)):
            alike, pull, known = (
                kernels[:, n, : n + 1],
                self._pull[:, : n + 1],
                self._known[:, : n + 1, : n + 1],
            )
            step = -np.einsum("kij,kj->ki", known, alike)
            spread = np.sqrt(1 + BLUR + (step * alike).sum(1))
            z = sign * (means[n] + (pull * alike).sum(1)) / spread
            likelihood = (rater.up if sign > 0 else rater.down) + meant * _normal(z)
            surprise = meant * np.exp(-z * z / 2) / math.sqrt(math.tau) / likelihood
            step[:, n] += 1
            pull += (sign * surprise / spread)[:, None] * step
            known += (surprise * (surprise + z) / spread**2)[:, None, None] * step[:, None] * step[:, :, None]
            evidence += np.log(likelihood)
        self._weights = np.exp(evidence - np.logaddexp.reduce(evidence))

    def estimate(self, occasions: Occasions) -> Estimate:
        """That the timing is right."""
        alike = _kernels(occasions, self._seen)
        mean = LEAN * self._lean(occasions) + np.einsum("kqn,kn->kq", alike, self._pull)
        doubt = np.maximum(1 - ((alike @ self._known) * alike).sum(-1), 0)
        spread = np.sqrt(doubt + BLUR)
        return Estimate(
            self._weights @ _normal(mean / spread), self._weights @ _normal((mean + doubt) / spread)
        )


def _kernels(one: Occasions, other: Occasions) -> Array:
    """For each guess, how alike these are, from 0 to 1."""
    turn = (one.hour[:, None] - other.hour) * math.tau / 24
    hour = np.exp((np.cos(turn) - 1) / (HOURS_ALIKE * math.tau / 24) ** 2)
    same_part = (one.weekday[:, None] >= 5) == (other.weekday >= 5)
    hour *= 0.85 + 0.12 * same_part + 0.03 * (one.weekday[:, None] == other.weekday)
    kind = _unit(one.kind) @ _unit(other.kind).T
    activity = SAME_KIND * kind + (1 - SAME_KIND) * np.exp(3 * (one.meaning @ other.meaning.T - 1))

    days = np.abs(one.day[:, None] - other.day)
    by_hour, by_activity, by_both = DRIVES.T[..., None, None]
    habit = hour * (by_hour + by_both * activity) * np.exp(-days / HABITS_LAST[:, None, None, None])
    taste = (1 - by_hour - by_both - by_activity + by_activity * activity) * np.exp(-days / TASTE_LASTS)
    return np.concatenate(habit + taste)


def _unit(rows: Array) -> Array:
    unit: Array = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return unit


def _normal(z: Array) -> Array:
    """The normal distribution function, to within 0.0002."""
    below: Array = (1 + np.tanh(0.79788 * z * (1 + 0.044715 * z * z))) / 2
    return below
