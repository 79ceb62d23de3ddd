"""Not everyone's 👎 means the same. Some people slip, some contradict themselves, and some are harsh."""

from typing import NamedTuple


class Rater(NamedTuple):
    down: float  # The chance of a 👎 for what was right.
    up: float  # The chance of a 👍 for what was wrong.


RATERS = {
    "careful": Rater(0.05, 0.05),
    "erratic": Rater(0.18, 0.18),
    "harsh": Rater(0.33, 0.05),
}
USUAL_RATERS = {"careful": 0.7, "erratic": 0.15, "harsh": 0.15}
