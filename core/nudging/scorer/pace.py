"""How often is too often: a posterior over a person's least gap and daily number, on a grid."""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import NamedTuple

import numpy as np

from core.language.i18n import tr
from core.nudging.scorer.contexts import Array
from core.nudging.scorer.raters import RATERS, USUAL_RATERS, Rater
from core.profile import MAX_PER_DAY

GAPS = np.array([30, 45, 60, 75, 90, 105, 120, 150, 180, 210, 240, 300, 360, 480])  # Minutes
DAILY = np.arange(1, MAX_PER_DAY + 1)
HALF_LIFE = timedelta(days=30)
USUAL = 4.2, 120  # Nudges a day, and minutes between them.
WANTED = 0.62  # A person misses nudges until they have had this share of their daily maximum.


class Mark(NamedTuple):
    gap: timedelta  # The time since the nudge before.
    number: int  # This is 1 for the first nudge of its day.
    right: bool
    age: timedelta


class Pace:
    def __init__(self, marks: Iterable[Mark], limit: int, raters: Mapping[str, float] = USUAL_RATERS) -> None:
        """Someone who set a `limit` of their own wants about that many, spread over the day.

        A 👎 that no gap and no number explains tells us what kind of rater they are.
        """
        daily, gap = (limit + 0.5, 500 / limit) if limit < MAX_PER_DAY else USUAL
        # The axes of the log-posterior are the kind of rater, the least gap and the daily number.
        log_posterior = -((np.log(GAPS[:, None] / gap) / 0.6) ** 2 + (np.log(DAILY / daily) / 0.45) ** 2) / 2
        down, up = np.array(list(RATERS.values())).T[..., None, None]
        log_posterior = log_posterior + np.log([raters[name] for name in RATERS])[:, None, None]
        for mark in marks:
            allowed = (mark.gap / timedelta(minutes=1) >= GAPS[:, None]) & (mark.number <= DAILY)
            approves = np.where(allowed, 1 - down, up)
            likelihood = approves if mark.right else 1 - approves
            log_posterior += np.log(likelihood) * 0.5 ** (mark.age / HALF_LIFE)
        joint = np.exp(log_posterior - np.logaddexp.reduce(log_posterior, axis=None))
        self._posterior = joint.sum(0)
        self.rater = Rater(float((joint * down).sum()), float((joint * up).sum()))

    def chance(self, minutes: Array) -> Array:
        """Return the chance that a nudge is not too frequent, by number sent that day (rows) and by gap."""
        chance: Array = (DAILY[:, None] <= DAILY) @ self._posterior.T @ (minutes >= GAPS[:, None])
        return chance

    def wanting(self, had: Array) -> Array:
        """Return the chance that someone who has `had` so many good nudges today would miss another."""
        wanted = np.maximum(WANTED * DAILY, 1)
        chance: Array = np.clip(wanted - had[:, None], 0, 1) @ self._posterior.sum(0)
        return chance

    def describe(self) -> str:
        """Put the median daily number and gap into words."""
        gap = GAPS[np.searchsorted(self._posterior.sum(1).cumsum(), 0.5)]
        daily = DAILY[np.searchsorted(self._posterior.sum(0).cumsum(), 0.5)]
        if daily == 1:
            return tr("one nudge a day at most")
        apart = tr("{n} minutes", n=gap) if gap < 120 else tr("{n:g} hours", n=gap / 60)
        return tr("up to {n} nudges a day, at least {apart} apart", n=daily, apart=apart)
