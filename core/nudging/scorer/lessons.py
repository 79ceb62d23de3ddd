"""What a user's ratings say about moments. It is worked out from SQL, so nothing of it is stored."""

import math
from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial

import numpy as np

from core.memory.index import unpack
from core.nudging.scorer import prior
from core.nudging.scorer.occasions import Occasions
from core.nudging.scorer.pace import DAILY, Mark, Pace
from core.nudging.scorer.plan import Stakes
from core.nudging.scorer.raters import RATERS
from core.nudging.scorer.timing import Timing
from core.profile import DAY
from core.store import Turn, nudges
from core.store.nudges import Nudge

HISTORY = 240  # The latest nudges. The fit's cost grows with the cube of the rated ones among them.

# All against 1 for a welcome nudge. Curiosity is what finding out is worth.
COST = 0.85
FIRST_CURIOSITY = 2.0
LASTING_CURIOSITY = 0.1
CURIOUS_FOR = 17  # Ratings. An unrated nudge counts as half of one, or we would experiment for ever.
# When the last days have had no welcome nudge at all:
LATELY = 3 * DAY
LACK_CURIOSITY = 2.0
LACK_DISCOUNT = 0.55  # The share of the cost that is let off.
FORGIVES = 2.5


@dataclass(frozen=True)
class Lessons:
    timing: Timing
    pace: Pace
    ratings: int  # Of timing.
    stakes: Stakes
    trust: float  # In the model's verdict.

    @classmethod
    def of(cls, turn: Turn) -> "Lessons":
        history, profile = nudges.latest(turn, HISTORY)[::-1], turn.profile
        moments, welcome, marks = [], [], []
        numbers: Counter[date] = Counter()
        previous = None
        for nudge in history:
            local, decision = nudge.message.at.astimezone(profile.zone), nudge.decision
            numbers[local.date()] += not decision.requested
            asked = decision.requested and decision.instead_of is None  # To ask is to welcome.
            if (timing := nudge.marks.get("timing", asked or None)) is not None:
                moments.append((local, unpack(decision.activity) if decision.activity else None))
                welcome.append(timing)
            if "frequency" in nudge.marks and not decision.requested:
                gap, age = decision.at - previous if previous else DAY, abs(turn.at - decision.at)
                marks.append(Mark(gap, numbers[local.date()], nudge.marks["frequency"], age))
            previous = decision.at
        unasked = [nudge for nudge in history if not nudge.decision.requested]
        expected = prior.of(turn)
        lean = partial(expected.lean, wakes=prior.waking_hour(profile))
        pace = Pace(marks, profile.per_day, expected.raters)
        return cls(
            timing=Timing(Occasions.of(moments), welcome, lean, pace.rater),
            pace=pace,
            ratings=len(welcome),
            stakes=_stakes(turn, unasked, pace),
            trust=_trust(history),
        )


def _unwelcome(nudge: Nudge) -> bool:
    return False in (nudge.marks.get("timing"), nudge.marks.get("frequency"))


def _stakes(turn: Turn, sent: list[Nudge], pace: Pace) -> Stakes:
    """Curiosity is high at first, and again when the last days have had too few welcome nudges.

    The cost melts with each day of silence, so that no belief, however sure, ends the nudges for good.
    """

    def within(span: timedelta) -> list[Nudge]:
        return [nudge for nudge in sent if nudge.message.at > turn.at - span]

    experience = sum(1 if nudge.marks else 0.5 for nudge in within(28 * DAY))
    wanted = pace.wanting(DAILY - 1.0).sum() * (LATELY / DAY)
    # A harsh rater finds fault with many a nudge that they were glad of.
    forgiven = min(FORGIVES * max(pace.rater.down - RATERS["careful"].down, 0), 1)
    had = sum(forgiven if _unwelcome(nudge) else 1 for nudge in within(LATELY))
    lack = max(1 - had / wanted, 0) if turn.at - turn.user.created_at >= LATELY else 0
    novelty = math.exp(-((experience / CURIOUS_FOR) ** 2))
    silent_days = (turn.at - (sent[-1].message.at if sent else turn.user.created_at)) / DAY
    return Stakes(
        cost=COST * (1 - LACK_DISCOUNT * lack) / max(silent_days, 1) ** 2,
        curiosity=LASTING_CURIOSITY + FIRST_CURIOSITY * novelty + LACK_CURIOSITY * lack,
        wasted=sum(_unwelcome(nudge) for nudge in within(turn.at - turn.midnight)),
    )


def _trust(history: list[Nudge]) -> float:
    """From 0, if the model's verdicts are noise, to 1 if they foretell the marks for timing."""
    rated = [one for one in history if one.decision.verdict is not None and "timing" in one.marks]
    both = np.array([(one.decision.verdict, one.marks["timing"]) for one in rated], dtype=float)
    foretells = np.corrcoef(both.T)[0, 1] if len(both) > 2 and both.std(0).all() else 0
    return float(np.clip((0.3 * 10 + 2 * foretells * len(both)) / (10 + len(both)), 0, 1))
