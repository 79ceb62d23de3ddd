"""Open-Meteo's forecasts and geocoding."""

from datetime import datetime, time, timedelta, timezone
from urllib.parse import parse_qsl, urlsplit

from tests.doubles.http import Server

HOUR = timedelta(hours=1)
FAIR = {"temperature": 18.0, "precipitation": 0.0, "chance": 0, "snowfall": 0.0, "gusts": 12.0}
SERIES = {
    "temperature_2m": "temperature",
    "precipitation": "precipitation",
    "precipitation_probability": "chance",
    "snowfall": "snowfall",
    "wind_gusts_10m": "gusts",
}
TOWN = ("name", "latitude", "longitude", "country", "country_code", "admin1")
TOWNS = [
    ("Berlin", 52.52437, 13.41053, "Germany", "DE", "Land Berlin"),
    ("Paris", 48.85341, 2.3488, "France", "FR", "Île-de-France"),
    ("Paris", 33.66094, -95.55551, "United States", "US", "Texas"),
]


class WeatherServer(Server):
    """Fair weather from the day `first` to the day `last`. It has no clock, so it always sends them all."""

    def __init__(self, first, last, utc_offset=HOUR):
        self.forecasts, self.searches = [], []  # The parameters of each request.
        self.response = None  # If set, it is the answer to everything.
        self._offset = utc_offset
        self._start = datetime.combine(first, time(), timezone(utc_offset))
        self._hours = 24 * ((last - first).days + 1)
        self._spells = []
        super().__init__()

    @property
    def requests(self):
        return len(self.forecasts) + len(self.searches)

    def set(self, start, end, **values):
        """For the hours from `start` up to `end`, which are aware. The names are the fields of `Hour`."""
        assert values.keys() <= FAIR.keys()
        self._spells.append((start, end, values))

    def respond(self, path, headers, body):
        url = urlsplit(path)
        query = dict(parse_qsl(url.query))
        if url.path not in ("/v1/forecast", "/v1/search"):
            return 404, {"error": True, "reason": "Not Found"}
        searching = url.path == "/v1/search"
        (self.searches if searching else self.forecasts).append(query)
        try:
            return self.response or (200, self._search(**query) if searching else self._forecast(**query))
        except (AssertionError, KeyError, TypeError, ValueError) as error:
            return 400, {"error": True, "reason": repr(error)}

    def _search(self, name, count="10", language="en"):
        assert 1 <= int(count) <= 100
        assert language.islower()
        found = [dict(zip(TOWN, town, strict=True)) for town in TOWNS if town[0].lower() == name.lower()]
        return {"generationtime_ms": 0.5} | ({"results": found[: int(count)]} if found else {})

    def _forecast(self, latitude, longitude, hourly, forecast_days="7", timezone="GMT"):
        assert abs(float(latitude)) <= 90
        assert abs(float(longitude)) <= 180
        assert 0 <= int(forecast_days) <= 16
        offset = {"auto": self._offset, "GMT": timedelta()}[timezone]
        times = [self._start + n * HOUR for n in range(self._hours)]
        series = {"time": [f"{at - self._offset + offset:%Y-%m-%dT%H:%M}" for at in times]}
        for name in hourly.split(","):
            # Only the temperature is of the moment. The rest is of the hour before.
            back = timedelta() if name == "temperature_2m" else HOUR
            series[name] = [self._weather(at - back)[SERIES[name]] for at in times]
        return {"utc_offset_seconds": int(offset.total_seconds()), "hourly": series}

    def _weather(self, at):
        weather = dict(FAIR)
        for start, end, values in self._spells:
            if start <= at < end:
                weather |= values
        return weather
