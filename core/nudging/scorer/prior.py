"""What to expect of a person before any rating."""

import math
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
from pydantic import BaseModel

from core.nudging.scorer.contexts import Array, Contexts, kinds
from core.nudging.scorer.raters import USUAL_RATERS
from core.profile import Profile
from core.store import Turn

HARMONICS = 3
UNKNOWN = "unknown"


class Prior(BaseModel):
    """The prior mean runs from -1 (never welcome) to 1 (always). It adds an activity's term to an hour's."""

    kinds: dict[str, float] = {}
    # These are Fourier coefficients over the time since waking, which fits a night worker too.
    waves: list[float] = [0.0] * 2 * HARMONICS
    raters: dict[str, float] = USUAL_RATERS  # How likely each kind of rater is.

    @classmethod
    def fit(cls, contexts: Contexts, wakes: Array, welcome: Sequence[bool], harmonics: int) -> "Prior":
        x = np.hstack([_waves(contexts.hour - wakes, harmonics), contexts.kind])
        ridge = np.eye(x.shape[1]) * len(x) / 1000
        weights = np.linalg.solve(x.T @ x + ridge, x.T @ np.where(welcome, 1.0, -1.0)).round(3).tolist()
        by_kind = dict(zip(_names(), weights[2 * harmonics :], strict=True))
        return cls(kinds=by_kind, waves=weights[: 2 * harmonics])

    def mean(self, contexts: Contexts, wakes: float) -> Array:
        by_kind = np.array([self.kinds.get(name, 0) for name in _names()])
        by_hour = _waves(contexts.hour - wakes, len(self.waves) // 2) @ np.array(self.waves)
        mean: Array = contexts.kind @ by_kind + by_hour
        return mean


@cache
def population() -> Prior:
    """Load the shipped prior, which `tact prior` rebuilds."""
    return Prior.model_validate_json(files(__package__).joinpath("population.json").read_bytes())


def of(turn: Turn) -> Prior:
    """Return the prior that `tact pretrain` left, or else the population's."""
    return Prior.model_validate_json(turn.user.prior) if turn.user.prior else population()


def waking_hour(profile: Profile) -> float:
    if profile.night is None:
        return 7
    wakes = profile.night.hours.end
    return wakes.hour + wakes.minute / 60


def _names() -> list[str]:
    return [*kinds().directions, UNKNOWN]


def _waves(hours: Array, harmonics: int) -> Array:
    angles = np.outer(hours * math.tau / 24, np.arange(1, harmonics + 1))
    return np.hstack([np.sin(angles), np.cos(angles)])
