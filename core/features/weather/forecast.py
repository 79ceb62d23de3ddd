"""A forecast, as the connector hands it over and as it is kept."""

from datetime import datetime, timedelta
from typing import NamedTuple, Protocol

from pydantic import BaseModel

from core.language.i18n import mark
from core.store import Turn, sources

WEATHER = "weather"
ATTRIBUTION = "https://open-meteo.com/"  # Its licence wants this link beside its data.
DAYS = 14  # That a forecast has.
HOUR = timedelta(hours=1)
STALE = 12 * HOUR

NO_SUCH_TOWN = mark(
    "No town of that name was found. Check the spelling, or give coordinates such as 52.52,13.41."
)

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
    place: str  # The town and its country, or empty if it was given by coordinates.
    hours: list[Hour]
    region: str = ""
    utc_offset: timedelta = timedelta()

    @property
    def town(self) -> str:
        return self.place.partition(", ")[0]

    @property
    def label(self) -> str:
        return full_name(self.place, self.region)


class Forecaster(Protocol):
    """The weather service. Both give None if there is no such town, and a failure is a `TactError`."""

    def locate(self, place: str) -> str | None:
        """Give the town's full name."""

    def forecast(self, place: str) -> Forecast | None: ...


def full_name(place: str, region: str) -> str:
    """Add the region to a town and its country, to tell the town from its namesakes."""
    town = place.partition(", ")[0]
    return place if not region or town in region else place.replace(town, f"{town}, {region}", 1)


def keep(turn: Turn, key: str, forecast: Forecast) -> None:
    sources.keep(turn, key, forecast.model_dump_json())


def stored(turn: Turn) -> Forecast | None:
    fresh = [one for one in sources.of_kind(turn, WEATHER) if turn.at - one.at < STALE]
    return Forecast.model_validate_json(fresh[0].data) if fresh else None


def town(turn: Turn) -> str:
    """Return the user's own, if they have named one."""
    return home.town if (home := stored(turn)) else ""
