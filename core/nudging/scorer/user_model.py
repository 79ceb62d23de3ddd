"""What a user's ratings say about moments. It is worked out from SQL, so nothing of it is stored."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial

import numpy as np

from core.models import Vector
from core.nudging.gate import FIRST_TRUST
from core.nudging.scorer import labels, prior
from core.nudging.scorer.contexts import Array, Contexts, Moment
from core.nudging.scorer.pace import DAILY, Mark, Pace
from core.nudging.scorer.plan import RewardTerms
from core.nudging.scorer.prior import Prior
from core.nudging.scorer.raters import RATERS
from core.nudging.scorer.timing import Timing
from core.nudging.scorer.week import Week
from core.profile import DAY
from core.store import Turn, nudges
from core.store.nudges import Nudge

HISTORY = 240  # Only this many recent nudges count, since the fit's cost is cubic in the rated ones.
TOLD_SHIFT, NARROWNESS = 3, 5  # A word on an activity moves the prior mean so far, in standard deviations.

# The unit is the value of one welcome nudge. Exploration is the weight on what a rating would teach.
COST = 0.85
FIRST_EXPLORATION = 2.0
LASTING_EXPLORATION = 0.1
EXPLORES_FOR = 17  # Ratings. An unrated nudge counts as half of one, or we would experiment for ever.
# A shortfall of welcome nudges over the last days raises exploration and lowers the cost, by up to this much.
LATELY = 3 * DAY
SHORTFALL_EXPLORATION = 2.0
SHORTFALL_DISCOUNT = 0.55  # A share of the cost.
HARSHNESS_ALLOWANCE = 2.5  # It scales a rater's excess of wrong 👎 into the credit for a nudge marked down.


@dataclass(frozen=True)
class UserModel:
    timing: Timing
    pace: Pace
    ratings: int  # The number of marks and answers on timing.
    reward_terms: RewardTerms
    trust: float  # How much the language model's verdict counts, from 0 to 1.
    week: Week

    @classmethod
    def of(cls, turn: Turn) -> "UserModel":
        history = nudges.latest(turn, HISTORY)[::-1]
        profile, expected, week = turn.profile, prior.of(turn), Week.of(turn)
        pace = Pace(_frequency_marks(turn, history), profile.per_day, expected.raters)
        found = labels.gather(turn, history, week)
        timing = Timing(
            Contexts.of([label.moment for label in found]),
            [label.welcome for label in found],
            partial(_prior_mean, expected, prior.waking_hour(profile), labels.on_activities(turn)),
            [label.rater or pace.rater for label in found],
        )
        ratings = sum(label.rater is None for label in found)
        unasked = [nudge for nudge in history if not nudge.decision.requested]
        answers = sum(label.rater is None and label.moment.as_of is not None for label in found)
        return cls(timing, pace, ratings, _reward_terms(turn, unasked, answers, pace), _trust(history), week)

    def chances(self, moments: Sequence[Moment]) -> Array:
        """Return the chance that the timing is right for each moment, as Tact sees it now."""
        return self.timing.estimate(
            Contexts.of([one._replace(as_of=self.week.now) for one in moments])
        ).chance


def _prior_mean(
    expected: Prior, wakes: float, told: Sequence[tuple[Vector, bool]], contexts: Contexts
) -> Array:
    """What the user has said of an activity also holds for those of much the same meaning."""
    mean = expected.mean(contexts, wakes)
    for activity, good in told:
        alike = np.exp(NARROWNESS * (contexts.meaning[:, :-1] @ activity - 1))
        mean = mean + (TOLD_SHIFT if good else -TOLD_SHIFT) * alike
    return mean


def _frequency_marks(turn: Turn, history: list[Nudge]) -> Iterator[Mark]:
    sent_on: Counter[date] = Counter()
    previous, zone = None, turn.profile.zone
    for nudge in history:
        decision, day = nudge.decision, nudge.message.at.astimezone(zone).date()
        sent_on[day] += not decision.requested
        if "frequency" in nudge.marks and not decision.requested:
            gap = decision.at - previous if previous else DAY
            yield Mark(gap, sent_on[day], nudge.marks["frequency"], abs(turn.at - decision.at))
        previous = decision.at


def _unwelcome(nudge: Nudge) -> bool:
    return False in (nudge.marks.get("timing"), nudge.marks.get("frequency"))


def _reward_terms(turn: Turn, sent: list[Nudge], answers: int, pace: Pace) -> RewardTerms:
    """Exploration is high at first, and again when the last days have had too few welcome nudges.

    The cost falls with each day of silence, so that no estimate, however sure, ends the nudges for good.
    """

    def within(span: timedelta) -> list[Nudge]:
        return [nudge for nudge in sent if nudge.message.at > turn.at - span]

    experience = answers + sum(1 if nudge.marks else 0.5 for nudge in within(28 * DAY))
    wanted = pace.wanting(DAILY - 1.0).sum() * (LATELY / DAY)
    # A harsh rater finds fault with many a nudge that they were glad of.
    credit = min(HARSHNESS_ALLOWANCE * max(pace.rater.down - RATERS["careful"].down, 0), 1)
    had = sum(credit if _unwelcome(nudge) else 1 for nudge in within(LATELY))
    shortfall = max(1 - had / wanted, 0) if turn.at - turn.user.created_at >= LATELY else 0
    novelty = math.exp(-((experience / EXPLORES_FOR) ** 2))
    last_sent = sent[-1].message.at if sent else turn.user.created_at
    silent_days = (turn.at - last_sent) / DAY
    return RewardTerms(
        cost=COST * (1 - SHORTFALL_DISCOUNT * shortfall) / max(silent_days, 1) ** 2,
        exploration=LASTING_EXPLORATION + FIRST_EXPLORATION * novelty + SHORTFALL_EXPLORATION * shortfall,
        wasted=sum(_unwelcome(nudge) for nudge in within(turn.at - turn.midnight)),
    )


def _trust(history: list[Nudge]) -> float:
    """Return 0 if the model's verdicts are noise, and up to 1 if they predict the marks for timing."""
    rated = [one for one in history if one.decision.verdict is not None and "timing" in one.marks]
    both = np.array([(one.decision.verdict, one.marks["timing"]) for one in rated], dtype=float)
    correlation = np.corrcoef(both.T)[0, 1] if len(both) > 2 and both.std(0).all() else 0
    # The start weighs as much as ten ratings.
    return float(np.clip((FIRST_TRUST * 10 + 2 * correlation * len(both)) / (10 + len(both)), 0, 1))
