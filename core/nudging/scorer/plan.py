"""When to send ideas to someone of whose life Tact knows nothing, by dynamic programming over the day."""

from datetime import timedelta
from typing import NamedTuple

import numpy as np

from core.nudging.scorer.contexts import Array
from core.nudging.scorer.pace import GAPS, Pace
from core.nudging.scorer.timing import Estimate
from core.profile import MAX_PER_DAY

SLOT = timedelta(minutes=15)
SLOT_MINUTES = SLOT / timedelta(minutes=1)
SINCE = np.arange(GAPS[-1] / SLOT_MINUTES + 1) * SLOT_MINUTES  # The grid of minutes since the last nudge.

# A welcome nudge is worth 1.
MISSED = 1.2  # A welcome nudge is worth this much more while the day has had too few.
DISCOUNT = 0.99  # A nudge keeps this share of its value for each slot that it waits.
PACE_EXPLORATION = 0.5  # The weight of learning about frequency, against 1 for learning about timing.


class RewardTerms(NamedTuple):
    cost: float  # Every interruption costs this much.
    exploration: float  # The weight on what a rating would teach.
    wasted: int  # The number of today's nudges that were marked unwelcome.


class Value(NamedTuple):
    welcome: float  # The chance that timing and frequency are both right.
    now: float  # The value of a nudge at this moment, leaving the rest of the day aside.
    advantage: float  # The value of the day with this nudge, minus its value without it.


class Plan:
    def __init__(self, forecast: Estimate, pace: Pace, reward_terms: RewardTerms, limit: int) -> None:
        """`forecast` has a row for each slot left in the day, and a column for each way that it may go."""
        self._pace = pace
        self._reward_terms = reward_terms
        self._good = 1 + MISSED * pace.wanting(np.arange(MAX_PER_DAY) - float(reward_terms.wasted))[:, None]
        allowed = pace.chance(SINCE)
        # What the rest of the day is worth: from each slot on, for each number sent and each gap.
        self._rest = np.zeros((len(forecast.chance) + 2, MAX_PER_DAY + 1, len(SINCE)))
        later = np.minimum(np.arange(len(SINCE)) + 1, len(SINCE) - 1)
        for slot in reversed(range(len(forecast.chance))):
            then = DISCOUNT * self._rest[slot + 1]
            chance = forecast.chance[slot, :, None, None]
            optimistic = forecast.optimistic[slot, :, None, None]
            speak = self._immediate(chance, optimistic, allowed) + then[1:, 1:2]
            self._rest[slot, :limit] = np.maximum(speak, then[:-1, later]).mean(0)[:limit]

    def value(self, estimate: Estimate, slot: int, sent: int, gap: timedelta) -> Value:
        minutes = gap / timedelta(minutes=1)
        allowed = self._pace.chance(np.array([minutes]))
        now = self._immediate(estimate.chance, estimate.optimistic, allowed)[sent, 0]
        then = DISCOUNT * self._rest[slot + 1]
        waited = min(int(minutes / SLOT_MINUTES) + 1, len(SINCE) - 1)
        advantage = now + then[sent + 1, 1] - then[sent, waited]
        return Value(estimate.chance[0] * allowed[sent, 0], now, advantage)

    def _immediate(self, chance: Array, optimistic: Array, allowed: Array) -> Array:
        to_learn = (optimistic - chance) * allowed + PACE_EXPLORATION * allowed * (1 - allowed)
        return (
            chance * allowed * self._good
            + self._reward_terms.exploration * to_learn
            - self._reward_terms.cost
        )
