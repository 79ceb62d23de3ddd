"""How often is too often: a posterior over a person's least gap and daily number, on a grid."""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import NamedTuple

import numpy as np

from core.i18n import tr
from core.nudging.scorer.occasions import Array
from core.nudging.scorer.raters import RATERS, USUAL_RATERS, Rater
from core.profile import MAX_PER_DAY

GAPS = np.array([30, 45, 60, 75, 90, 105, 120, 150, 180, 210, 240, 300, 360, 480])  # Minutes
DAILY = np.arange(1, MAX_PER_DAY + 1)
HALF_LIFE = timedelta(days=30)
USUAL = 4.2, 120  # Nudges a day, and minutes between them.
WANTED = 0.62


class Mark(NamedTuple):
    gap: timedelta  # Since the nudge before.
    number: int  # 1 for the first nudge of its day.
    right: bool
    age: timedelta


class Pace:
    def __init__(self, marks: Iterable[Mark], limit: int, raters: Mapping[str, float] = USUAL_RATERS) -> None:
        """Someone who set a `limit` of their own wants about that many, spread over the day.

        A 👎 that no gap and no number explains tells us what kind of rater they are.
        """
        daily, gap = (limit + 0.5, 500 / limit) if limit < MAX_PER_DAY else USUAL
        belief = -((np.log(GAPS[:, None] / gap) / 0.6) ** 2 + (np.log(DAILY / daily) / 0.45) ** 2) / 2
        down, up = np.array(list(RATERS.values())).T[..., None, None]
        belief = belief + np.log([raters[name] for name in RATERS])[:, None, None]
        for mark in marks:
            allowed = (mark.gap / timedelta(minutes=1) >= GAPS[:, None]) & (mark.number <= DAILY)
            approves = np.where(allowed, 1 - down, up)
            belief += np.log(approves if mark.right else 1 - approves) * 0.5 ** (mark.age / HALF_LIFE)
        joint = np.exp(belief - np.logaddexp.reduce(belief, axis=None))
        self._posterior = joint.sum(0)
        self.rater = Rater(float((joint * down).sum()), float((joint * up).sum()))

    def chance(self, minutes: Array) -> Array:
        """That a nudge is not too frequent: a row for each number sent that day, a column for each gap."""
        chance: Array = (DAILY[:, None] <= DAILY) @ self._posterior.T @ (minutes >= GAPS[:, None])
        return chance

    def wanting(self, had: Array) -> Array:
        """That someone who has `had` so many good nudges today would miss another."""
        wanted = np.maximum(WANTED * DAILY, 1)
        chance: Array = np.clip(wanted - had[:, None], 0, 1) @ self._posterior.sum(0)
        return chance

    def describe(self) -> str:
        """The median daily number and gap, in words."""
        gap = GAPS[np.searchsorted(self._posterior.sum(1).cumsum(), 0.5)]
        daily = DAILY[np.searchsorted(self._posterior.sum(0).cumsum(), 0.5)]
        if daily == 1:
            return tr("one nudge a day at most")
        apart = tr("{n} minutes", n=gap) if gap < 120 else tr("{n:g} hours", n=gap / 60)
        return tr("up to {n} nudges a day, at least {apart} apart", n=daily, apart=apart)
