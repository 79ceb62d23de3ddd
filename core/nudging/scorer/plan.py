"""Whether to spend a nudge now or keep it for a better moment, by dynamic programming over the day."""

from datetime import timedelta
from typing import NamedTuple

import numpy as np

from core.nudging.scorer.occasions import Array
from core.nudging.scorer.pace import GAPS, Pace
from core.nudging.scorer.timing import Estimate
from core.profile import MAX_PER_DAY

SLOT = timedelta(minutes=15)
SLOT_MINUTES = SLOT / timedelta(minutes=1)
SINCE = np.arange(GAPS[-1] / SLOT_MINUTES + 1) * SLOT_MINUTES

# A welcome nudge is worth 1.
MISSED = 1.2  # What a welcome one is worth on top, while the day has had too few.
PATIENCE = 0.99  # What is kept of a nudge's worth for each slot that it waits.
PACE_CURIOSITY = 0.5


class Stakes(NamedTuple):
    cost: float  # Of any interruption.
    curiosity: float  # The worth of finding out.
    wasted: int  # Today's nudges that were marked unwelcome.


class Worth(NamedTuple):
    welcome: float  # The chance that timing and frequency are both right.
    now: float  # Of a nudge at this moment, alone.
    lead: float  # Of the day with this nudge, over the day without it.


class Plan:
    def __init__(self, forecast: Estimate, pace: Pace, stakes: Stakes, limit: int) -> None:
        """`forecast` has a row for each slot left in the day, and a column for each way that it may go."""
        self._pace, self._stakes = pace, stakes
        self._good = 1 + MISSED * pace.wanting(np.arange(MAX_PER_DAY) - float(stakes.wasted))[:, None]
        allowed = pace.chance(SINCE)
        # What the rest of the day is worth: from each slot on, for each number sent and each gap.
        self._rest = np.zeros((len(forecast.chance) + 2, MAX_PER_DAY + 1, len(SINCE)))
        later = np.minimum(np.arange(len(SINCE)) + 1, len(SINCE) - 1)
        for slot in reversed(range(len(forecast.chance))):
            then = PATIENCE * self._rest[slot + 1]
            chance, hope = (column[slot, :, None, None] for column in forecast)
            speak = self._alone(chance, hope, allowed) + then[1:, 1:2]
            self._rest[slot, :limit] = np.maximum(speak, then[:-1, later]).mean(0)[:limit]

    def worth(self, estimate: Estimate, slot: int, sent: int, gap: timedelta) -> Worth:
        minutes = gap / timedelta(minutes=1)
        allowed = self._pace.chance(np.array([minutes]))
        now = self._alone(*estimate, allowed)[sent, 0]
        then = PATIENCE * self._rest[slot + 1]
        waited = min(int(minutes / SLOT_MINUTES) + 1, len(SINCE) - 1)
        return Worth(estimate.chance[0] * allowed[sent, 0], now, now + then[sent + 1, 1] - then[sent, waited])

    def _alone(self, chance: Array, hope: Array, allowed: Array) -> Array:
        to_learn = (hope - chance) * allowed + PACE_CURIOSITY * allowed * (1 - allowed)
        return chance * allowed * self._good + self._stakes.curiosity * to_learn - self._stakes.cost
