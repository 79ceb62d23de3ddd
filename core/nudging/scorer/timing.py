"""When a nudge is welcome: Gaussian-process classifiers over the hour, the weekday and the activity."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from core.nudging.scorer.contexts import Array, Contexts
from core.nudging.scorer.raters import Rater

NOISE = 0.05  # The variance of what no kernel explains.
HOURS_ALIKE = 1.0  # How far apart two times of day can be and still say much about each other.
PRIOR_SCALE = 1.0  # Standard deviations for a prior mean of 1.
SAME_KIND = 0.8  # The share of two activities' likeness that goes by kind. The rest goes by wording.
TASTE_LASTS = 120  # Days
AT_A_BREAK = 0.3  # The prior mean is this much higher there.
BREAKS_DIFFER = 0.1  # The share of a break's variance that it has in common with other breaks alone.

# Each row is a hypothesis about a person: how much the hour matters, the activity, and the two together.
KERNEL_WEIGHTS = np.array([(0.85, 0.05, 0.05), (0.4, 0.3, 0.25), (0.15, 0.7, 0.1)])
# A habit holds for one of these numbers of days. The short one wins when new marks contradict old ones.
HABITS_LAST = np.array([10, 100])


class Estimate(NamedTuple):
    chance: Array
    optimistic: Array  # The chance with the mean raised by its variance, as an upper confidence bound.


class Timing:
    """There is one classifier for each hypothesis, weighted by how well it has predicted the marks.

    Marks go in one at a time (assumed-density filtering), and any of them may be a wrong tap.
    """

    def __init__(
        self,
        seen: Contexts,
        welcome: Sequence[bool],
        prior_mean: Callable[[Contexts], Array],
        raters: Sequence[Rater],
    ) -> None:
        """`raters` says how far each mark can be trusted."""
        self._seen = seen
        self._prior_mean = prior_mean
        kernels = _kernels(seen, seen)
        means = self._start(seen)
        # For a kernel row k, the mean moves by k @ alpha and the variance is 1 - k @ precision @ k.
        self._alpha = np.zeros(kernels.shape[:2])
        self._precision = np.zeros(kernels.shape)
        evidence = np.zeros(len(kernels))
        for n, sign in enumerate(np.where(welcome, 1, -1)):
            down, up = raters[n]
            alike = kernels[:, n, : n + 1]
            # These two are views, so the updates below change the whole arrays.
            alpha = self._alpha[:, : n + 1]
            precision = self._precision[:, : n + 1, : n + 1]
            step = -np.einsum("kij,kj->ki", precision, alike)
            spread = np.sqrt(1 + NOISE + (step * alike).sum(1))
            z = sign * (means[n] + (alpha * alike).sum(1)) / spread
            likelihood = (up if sign > 0 else down) + (1 - down - up) * _normal(z)
            gradient = (1 - down - up) * np.exp(-z * z / 2) / math.sqrt(math.tau) / likelihood
            curvature = gradient * (gradient + z) / spread**2
            step[:, n] += 1
            alpha += (sign * gradient / spread)[:, None] * step
            precision += curvature[:, None, None] * step[:, None] * step[:, :, None]
            evidence += np.log(likelihood)
        self._weights = np.exp(evidence - np.logaddexp.reduce(evidence))

    def estimate(self, contexts: Contexts) -> Estimate:
        """Return the chance that the timing is right, for each moment."""
        alike, mean = self._mean(contexts)
        variance = np.maximum(1 - ((alike @ self._precision) * alike).sum(-1), 0)
        spread = np.sqrt(variance + NOISE)
        return Estimate(
            chance=self._weights @ _normal(mean / spread),
            optimistic=self._weights @ _normal((mean + variance) / spread),
        )

    def gains(self, contexts: Contexts) -> Array:
        """Return, for each moment, how far an answer about it would move the estimates of them all."""
        alike, mean = self._mean(contexts)
        covariance = _kernels(contexts, contexts) - alike @ self._precision @ alike.transpose(0, 2, 1)
        variance = np.maximum(np.einsum("kqq->kq", covariance), 0) + NOISE
        chance = 0.05 + 0.9 * _normal(mean / np.sqrt(variance))
        slope = np.exp(-mean * mean / variance / 2) ** 2 / variance
        moved = np.einsum("kqr,kr->kq", covariance**2, slope) * slope / (chance * (1 - chance))
        gains: Array = self._weights @ moved
        return gains

    def _mean(self, contexts: Contexts) -> tuple[Array, Array]:
        """Return the moments' likeness to the marked ones, and their mean under each hypothesis."""
        alike = _kernels(contexts, self._seen)
        return alike, self._start(contexts) + np.einsum("kqn,kn->kq", alike, self._alpha)

    def _start(self, contexts: Contexts) -> Array:
        return PRIOR_SCALE * self._prior_mean(contexts) + AT_A_BREAK * contexts.is_break


def _kernels(one: Contexts, other: Contexts) -> Array:
    """Return how alike each two moments are, from 0 to 1, under each hypothesis."""
    angle = (one.hour[:, None] - other.hour) * math.tau / 24
    hour = np.exp((np.cos(angle) - 1) / (HOURS_ALIKE * math.tau / 24) ** 2)
    same_part = (one.weekday[:, None] >= 5) == (other.weekday >= 5)
    hour *= 0.85 + 0.12 * same_part + 0.03 * (one.weekday[:, None] == other.weekday)
    kind = _unit(one.kind) @ _unit(other.kind).T
    activity = SAME_KIND * kind + (1 - SAME_KIND) * np.exp(3 * (one.meaning @ other.meaning.T - 1))

    days = np.abs(one.day[:, None] - other.day)
    by_hour, by_activity, by_both = KERNEL_WEIGHTS.T[..., None, None]
    habit = hour * (by_hour + by_both * activity) * np.exp(-days / HABITS_LAST[:, None, None, None])
    taste = (1 - by_hour - by_both - by_activity + by_activity * activity) * np.exp(-days / TASTE_LASTS)
    shared = np.sqrt(np.outer(1 - BREAKS_DIFFER * one.is_break, 1 - BREAKS_DIFFER * other.is_break))
    alike: Array = shared * np.concatenate(habit + taste) + BREAKS_DIFFER * np.outer(
        one.is_break, other.is_break
    )
    return alike


def _unit(rows: Array) -> Array:
    unit: Array = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return unit


def _normal(z: Array) -> Array:
    """The normal distribution function, to within 0.0002."""
    below: Array = (1 + np.tanh(0.79788 * z * (1 + 0.044715 * z * z))) / 2
    return below
