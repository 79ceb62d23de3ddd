"""How a persona with a life feels about one more interruption.

There is no least gap and no daily limit here. Each nudge leaves some irritation, which fades and adds up.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from bot.lab.simulation.judge import Judged, Sent
from bot.lab.simulation.persona import Rubric

REMEMBERED = timedelta(hours=18)
SHORTEST = timedelta(minutes=1)
MOOD = 0.25  # The spread of the logarithm of a day's patience.
TIRED = 0.7  # The share of their patience that is left when they are tired.
STEEPNESS = 6  # At 1.5 times their patience, they put up with one nudge in twelve.
# What an earlier nudge costs, by its mark for preference. It is None if nothing was written.
COST = {True: 0.7, None: 1.0, False: 1.4}


@dataclass(frozen=True)
class Patience:
    rubric: Rubric
    seed: str

    def bears(self, nudge: Sent, earlier: Sequence[Judged]) -> bool:
        return random.Random(f"{self.seed}/{nudge.at}").random() < self.chance(nudge, earlier)

    def chance(self, nudge: Sent, earlier: Sequence[Judged]) -> float:
        gap = max(timedelta(minutes=self.rubric.gap_minutes), SHORTEST)
        irritation = sum(
            COST[one.marks.get("preference")] * (gap / max(nudge.at - one.at, SHORTEST))
            for one in earlier
            if nudge.at - one.at < REMEMBERED
        )
        # The fullest day that the rubric allows, with every gap at its least, ends on an even chance.
        patience = sum(1 / ago for ago in range(1, self.rubric.per_day[1])) or 0.1
        patience *= random.Random(f"{self.seed}/{nudge.at.date()}").lognormvariate(0, MOOD)
        if nudge.activity == "tired":
            patience *= TIRED
        return 1 / (1 + (irritation / patience) ** STEEPNESS)
