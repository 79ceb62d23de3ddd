"""Moments as the scorer sees them: a time, and an activity by its meaning."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache, cached_property
from importlib.resources import files
from typing import NamedTuple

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


class Moment(NamedTuple):
    local: datetime
    activities: Sequence[Vector] = ()  # The user was doing one of these. Without any, it is unknown.
    is_break: bool = False
    as_of: datetime | None = None  # When it was spoken of, if not then. Old marks fade from that time.


@dataclass(frozen=True)
class Contexts:
    """The scorer's inputs, with a row for each moment. A last column flags an unknown activity."""

    day: Array  # Days since 1970.
    hour: Array
    weekday: Array
    is_break: Array
    meaning: Array  # The activity's embedding.
    kind: Array  # The activity's share in each kind.

    @classmethod
    def of(cls, moments: Sequence[Moment]) -> "Contexts":
        times = [
            ((as_of or at).timestamp() / 86400, at.hour + at.minute / 60, at.weekday(), is_break)
            for at, _, is_break, as_of in moments
        ]
        counts = np.array([len(moment.activities) for moment in moments], dtype=int)
        vectors = np.array([vector for moment in moments for vector in moment.activities], dtype=float)
        vectors = vectors.reshape(-1, DIMENSIONS)
        owners = np.repeat(np.arange(len(moments)), counts)

        def mean(rows: Array) -> Array:
            sums = np.zeros((len(moments), rows.shape[1]))
            np.add.at(sums, owners, rows / counts[owners, None])
            return np.hstack([sums, counts[:, None] == 0])

        day, hour, weekday, is_break = np.array(times).reshape(-1, 4).T
        return cls(day, hour, weekday, is_break, mean(vectors), mean(kinds().shares(vectors)))
