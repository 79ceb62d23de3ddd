"""A forecast, as the connector hands it over."""

from datetime import datetime
from typing import NamedTuple

from pydantic import BaseModel


class Hour(NamedTuple):
    """The hour that starts `at`. A value that the service lacks is None."""

    at: datetime
    temperature: float | None = None  # °C
    precipitation: float | None = None  # mm
    chance: float | None = None  # Of precipitation, in percent.
    snowfall: float | None = None  # cm
    gusts: float | None = None  # km/h


class Forecast(BaseModel):
    place: str  # Its name, or empty if it was given by coordinates.
    hours: list[Hour]
