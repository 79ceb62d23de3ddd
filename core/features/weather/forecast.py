"""A forecast, as the connector hands it over and as it is kept."""

from datetime import datetime, timedelta
from typing import NamedTuple

from pydantic import BaseModel

from core.store import Turn, sources

WEATHER = "weather"
ATTRIBUTION = "https://open-meteo.com/"  # Its licence wants this link beside its data.
HOUR = timedelta(hours=1)
STALE = 12 * HOUR

WET = 0.5  # mm in an hour
LIKELY = 50  # Percent


class Hour(NamedTuple):
    """The hour that starts `at`. A value that the service lacks is None."""

    at: datetime
    temperature: float | None = None  # °C
    precipitation: float | None = None  # mm
    chance: float | None = None  # Of precipitation, in percent.
    snowfall: float | None = None  # cm
    gusts: float | None = None  # km/h

    @property
    def is_wet(self) -> bool:
        if self.precipitation is None:
            return (self.chance or 0) > LIKELY
        return self.precipitation >= WET and (self.chance is None or self.chance >= LIKELY)

    @property
    def is_snowy(self) -> bool:
        return (self.snowfall or 0) >= WET


class Forecast(BaseModel):
    place: str  # Its name, or empty if it was given by coordinates.
    hours: list[Hour]


def keep(turn: Turn, key: str, forecast: Forecast) -> None:
    sources.keep(turn, key, forecast.model_dump_json())


def stored(turn: Turn) -> Forecast | None:
    fresh = [one for one in sources.of_kind(turn, WEATHER) if turn.at - one.at < STALE]
    return Forecast.model_validate_json(fresh[0].data) if fresh else None


def hours(turn: Turn) -> list[Hour]:
    forecast = stored(turn)
    return forecast.hours if forecast else []
