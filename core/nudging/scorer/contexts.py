"""Moments as the scorer sees them: a time, and an activity by its meaning."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache, cached_property
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from core.models import Vector
from core.models.encoder import DIMENSIONS

Array = NDArray[np.floating]

SHARPNESS = 12  # The inverse temperature of the softmax over kinds.


class Kinds(BaseModel):
    """Broad kinds of activity, as directions among embeddings.

    Embeddings alone put "on the bus" hardly nearer to "commuting" than to "cooking", and a few ratings
    a day cannot make up for that.
    """

    directions: dict[str, list[float]]

    @cached_property
    def _matrix(self) -> Array:
        return np.array(list(self.directions.values()))

    def shares(self, embeddings: Array) -> Array:
        """Return each activity's share in each kind. A row sums to 1."""
        weights = np.exp(SHARPNESS * embeddings @ self._matrix.T)
        shares: Array = weights / weights.sum(1, keepdims=True)
        return shares

    def closest(self, embedding: Vector) -> str:
        return list(self.directions)[np.argmax(self._matrix @ embedding)]


@cache
def kinds() -> Kinds:
    """Load the shipped kinds, which `tact prior` rebuilds."""
    return Kinds.model_validate_json(files(__package__).joinpath("kinds.json").read_bytes())


@dataclass(frozen=True)
class Contexts:
    """The scorer's inputs, with a row for each moment. A last column flags an unknown activity."""

    day: Array  # Days since 1970.
    hour: Array
    weekday: Array
    meaning: Array  # The activity's embedding.
    kind: Array  # The activity's share in each kind.

    @classmethod
    def of(cls, moments: Sequence[tuple[datetime, Vector | None]]) -> "Contexts":
        times = [(at.timestamp() / 86400, at.hour + at.minute / 60, at.weekday()) for at, _ in moments]
        vectors = [np.zeros(DIMENSIONS) if vector is None else vector for _, vector in moments]
        meaning = np.array(vectors, dtype=float).reshape(-1, DIMENSIONS)
        unknown = ~meaning.any(1, keepdims=True)
        day, hour, weekday = np.array(times).reshape(-1, 3).T
        kind = kinds().shares(meaning) * ~unknown
        return cls(day, hour, weekday, np.hstack([meaning, unknown]), np.hstack([kind, unknown]))
