"""The hourly forecast from Open-Meteo."""

import json
from datetime import UTC, datetime, timedelta, timezone
from typing import Any, NamedTuple

from bot.connectors.base import Report
from bot.connectors.fetching import Budget, Fetcher, parsing
from core.features.sources.setups import SourceError, address, coordinates
from core.features.weather.forecast import Forecast, Hour
from core.i18n import tr
from core.text import clip

FORECASTS, GEOCODING = "https://api.open-meteo.com", "https://geocoding-api.open-meteo.com"
DAYS = 4

# In the order of the fields of `Hour`. All but the temperature describe the hour that ends at their time,
# so an hour's value stands one row later.
_ROWS_LATER = {
    "temperature_2m": 0,
    "precipitation": 1,
    "precipitation_probability": 1,
    "snowfall": 1,
    "wind_gusts_10m": 1,
}


class _Location(NamedTuple):
    latitude: float
    longitude: float
    name: str = ""


class OpenMeteo:
    every = timedelta(hours=1)

    def __init__(self, place: str, fetcher: Fetcher, server: str | None = None) -> None:
        """`place` is like "52.52,13.41", "Berlin" or "Paris, Texas"."""
        self._place, self._fetcher, self._server = place, fetcher, server
        given = coordinates(place)
        self._location = _Location(*given) if given else None

    def fetch(self, now: datetime) -> Report:
        return Report(forecast=self.read())

    def read(self) -> Forecast:
        budget = Budget()
        with parsing():
            self._location = self._location or self._look_up(budget)
            data = self._ask(
                FORECASTS,
                "/v1/forecast",
                budget,
                latitude=f"{self._location.latitude:.4f}",
                longitude=f"{self._location.longitude:.4f}",
                hourly=",".join(_ROWS_LATER),
                forecast_days=DAYS,
                timezone="auto",  # So that the days are the place's own.
            )
            return Forecast(place=self._location.name, hours=_hours(data))

    def _look_up(self, budget: Budget) -> _Location:
        """The best match, in the country or region that follows a comma."""
        name, *regions = (part.strip().casefold() for part in self._place.split(","))
        data = self._ask(GEOCODING, "/v1/search", budget, name=name, count=20)
        for town in data.get("results", []):
            around = {str(town.get(key)).casefold() for key in ("country", "country_code", "admin1")}
            if around.issuperset(filter(None, regions)):
                label = ", ".join(filter(None, [town["name"], town.get("country")]))
                return _Location(float(town["latitude"]), float(town["longitude"]), clip(label, 100))
        raise SourceError(
            tr("No town of that name was found. Check the spelling, or give coordinates such as 52.52,13.41.")
        )

    def _ask(self, service: str, path: str, budget: Budget, **parameters: str | int) -> Any:
        server = address(self._server or service)
        url = server.copy_with(path=server.path.rstrip("/") + path).copy_merge_params(parameters)
        answer = self._fetcher.follow(url, {}, budget)
        if answer.status == 429:
            raise SourceError(tr("Open-Meteo has had too many requests from this machine. Try again later."))
        return json.loads(answer.content())


def _hours(data: Any) -> list[Hour]:
    zone = timezone(timedelta(seconds=data.get("utc_offset_seconds", 0)))
    hourly = data["hourly"]
    return [
        Hour(
            datetime.fromisoformat(time).replace(tzinfo=zone).astimezone(UTC),
            *(_value(hourly.get(name), row + later) for name, later in _ROWS_LATER.items()),
        )
        for row, time in enumerate(hourly["time"])
    ]


def _value(series: list[float | None] | None, row: int) -> float | None:
    return series[row] if series and row < len(series) else None
