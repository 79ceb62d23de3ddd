"""The hourly forecast from Open-Meteo."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, timezone
from itertools import product
from typing import Any, NamedTuple

from babel import Locale

from bot.connectors.base import Report
from bot.connectors.fetching import Budget, Fetcher, parsing
from core.errors import SourceError
from core.features.sources.setups import address, coordinates
from core.features.weather.forecast import DAYS, NO_SUCH_TOWN, Forecast, Hour, full_name
from core.language import i18n, words
from core.language.i18n import tr
from core.language.text import clip

FORECASTS, GEOCODING = "https://api.open-meteo.com", "https://geocoding-api.open-meteo.com"
_SHORT_NAMES = {"GB": "UK", "US": "USA"}

# In the order of the fields of `Hour`. All but the temperature describe the hour that ends at their time,
# so an hour's value stands one row later.
_ROWS_LATER = {
    "temperature_2m": 0,
    "precipitation": 1,
    "precipitation_probability": 1,
    "snowfall": 1,
    "wind_gusts_10m": 1,
}


class UnknownPlaceError(SourceError):
    """No town has that name."""


class _Location(NamedTuple):
    latitude: float
    longitude: float
    name: str = ""
    region: str = ""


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
            offset = timedelta(seconds=data.get("utc_offset_seconds", 0))
            place, region = self._location.name, self._location.region
            return Forecast(place=place, region=region, utc_offset=offset, hours=_hours(data, offset))

    def locate(self) -> str:
        """Give the town's full name."""
        with parsing():
            found = self._look_up(Budget())
        return full_name(found.name, found.region)

    def _look_up(self, budget: Budget) -> _Location:
        """Find the best match, in the region or country that follows the town's name."""
        parts = [part.strip() for part in self._place.split(",") if part.strip()]
        readings = [parts]
        if len(parts) == 1 and " " in parts[0]:  # The comma may be left out, as in "Portland ME".
            readings.append(parts[0].rsplit(maxsplit=1))
        # The service knows a town by its usual name, and by its name in the one language that it is asked in.
        languages = dict.fromkeys([i18n.current_language(), *i18n.LANGUAGES])
        for (name, *regions), language in product(readings, languages):
            if town := next(self._towns(name, regions, language, budget), None):
                label = clip(", ".join(filter(None, [town["name"], town.get("country")])), 100)
                region = clip(town.get("admin1") or "", 100)
                return _Location(float(town["latitude"]), float(town["longitude"]), label, region)
        raise UnknownPlaceError(tr(NO_SUCH_TOWN))

    def _towns(self, name: str, regions: list[str], language: str, budget: Budget) -> Iterator[Any]:
        """Yield the matches, best first. The service takes one region, also by its abbreviation."""

        def search(text: str) -> list[Any]:
            data = self._ask(GEOCODING, "/v1/search", budget, name=text, count=100, language=language)
            towns: list[Any] = data.get("results", [])
            return towns

        if regions:
            yield from (town for town in search(f"{name}, {regions[0]}") if _lies_in(town, regions[1:]))
        yield from (town for town in search(name) if _lies_in(town, regions))

    def _ask(self, service: str, path: str, budget: Budget, **parameters: str | int) -> Any:
        server = address(self._server or service)
        url = server.copy_with(path=server.path.rstrip("/") + path).copy_merge_params(parameters)
        answer = self._fetcher.follow(url, {}, budget)
        if answer.status == 429:
            raise SourceError(tr("Open-Meteo has had too many requests from this machine. Try again later."))
        return json.loads(answer.content())


def _lies_in(town: Any, regions: list[str]) -> bool:
    """Tell whether each of these is the town's state, county or country, that in any of our languages."""
    code = town.get("country_code", "")
    names = [code, _SHORT_NAMES.get(code), *(town.get(key) for key in ("country", "admin1", "admin2"))]
    names += [Locale(language).territories.get(code) for language in i18n.LANGUAGES]
    around = {_plain(name) for name in names if name}
    return around.issuperset(map(_plain, regions))


def _plain(name: str) -> str:
    return words.unaccented(words.fold(name)).replace(".", "")


def _hours(data: Any, offset: timedelta) -> list[Hour]:
    zone = timezone(offset)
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
