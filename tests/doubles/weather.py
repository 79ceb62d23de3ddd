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
    ("Portland", 45.52345, -122.67621, "United States", "US", "Oregon"),
    ("Portland", 43.65737, -70.2589, "United States", "US", "Maine"),
    ("London", 51.50853, -0.12574, "United Kingdom", "GB", "England"),
    ("Kassel", 51.31667, 9.5, "Germany", "DE", "Hesse"),
    ("Lisbon", 38.71667, -9.13333, "Portugal", "PT", "Lisbon"),
    ("Vienna", 48.20849, 16.37208, "Austria", "AT", "Vienna"),
    ("Moscow", 55.75222, 37.61556, "Russia", "RU", "Moscow"),
    ("New York", 40.71427, -74.00597, "United States", "US", "New York"),
    ("Running Springs", 34.20779, -117.10921, "United States", "US", "California"),
]
TRANSLATED = {"de": {"Vienna": "Wien", "Lisbon": "Lissabon"}, "ru": {"Moscow": "Москва"}}
ABBREVIATED = {"Oregon": "OR", "Maine": "ME", "Texas": "TX"}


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
        start, _, region = (part.strip() for part in name.lower().partition(","))
        found = []
        for town in (dict(zip(TOWN, town, strict=True)) for town in TOWNS):
            names = town["name"], TRANSLATED.get(language, {}).get(town["name"], town["name"])
            around = (
                town["country"],
                town["country_code"],
                town["admin1"],
                ABBREVIATED.get(town["admin1"], ""),
            )
            is_named = len(start) > 2 and any(known.lower().startswith(start) for known in names)
            if is_named and region in ("", *map(str.lower, around)):
                found.append(town | {"name": names[1]})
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
