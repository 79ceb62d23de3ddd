"""Whether to raise a matter now or to wait for a better moment in its window: optimal stopping."""

from datetime import timedelta
from typing import NamedTuple

import numpy as np

from core.nudging.scorer.contexts import Array
from core.nudging.scorer.plan import SLOT
from core.nudging.scorer.timing import Estimate

GOOD = 0.8  # A moment with this chance of a welcome is never passed up.
FAIR = 0.55  # What can lapse is not raised below this chance.
HOPE = 0.25  # How far a chance is raised towards its upper confidence bound, so that new hours are tried.
KEEPS = 0.997  # The share of a matter's value that is left after a slot.
FORGIVEN = 0.5  # The share of its value that a nudge has even if it comes too soon after the last.
DOUBT, DOUBTS_FOR = 0.15, 8  # A chance, and the number of ratings by which it is gone.
CLOSING = timedelta(minutes=90)
# Each of these ways out is as good as a moment with this chance.
LAST_MINUTE, IN_THE_BRIEF = 0.5, 0.7


class Outlook(NamedTuple):
    waiting: float  # What it is worth, from 0 to 1.
    is_closing: bool  # No free time is left in the window, but for its last minutes.


def appeal(timing: Estimate, allowed: Array) -> Array:
    """Return what moments are worth. `allowed` is the chance that a nudge is not too frequent then."""
    hoped = timing.chance + HOPE * (timing.optimistic - timing.chance)
    return hoped * (FORGIVEN + (1 - FORGIVEN) * allowed)


def benefit_of_doubt(ratings: int) -> float:
    """Return what the present gains over the future while the estimates are little more than the prior."""
    return DOUBT * max(1 - ratings / DOUBTS_FOR, 0)


def outlook(window: Array, way_out: float) -> Outlook:
    """`window` has the appeal of each later slot (rows) on each day that it may be like, or 0 if taken."""
    waiting = way_out
    for row in window[::-1]:
        waiting = KEEPS * np.maximum(row, waiting).mean()
    return Outlook(float(waiting), not window[CLOSING // SLOT :].any())
