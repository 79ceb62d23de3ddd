from contextlib import closing
from datetime import UTC, date, datetime, timedelta

import pytest

from bot.connectors.fetching import Fetcher
from bot.connectors.weather import OpenMeteo
from core.errors import SourceError
from core.features.weather.forecast import Hour
from tests.doubles.weather import HOUR, WeatherServer

FIRST, LAST = date(2026, 3, 2), date(2026, 3, 5)
NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)


@pytest.fixture
def weather():
    with closing(WeatherServer(FIRST, LAST)) as weather:
        yield weather


def service(weather, place="52.52,13.41"):
    return OpenMeteo(place, Fetcher(trusted=True), weather.url)


@pytest.mark.parametrize("offset", [-8, 0, 13])
def test_rain_belongs_to_the_hour_in_which_it_falls(offset):
    with closing(WeatherServer(FIRST, LAST, timedelta(hours=offset))) as weather:
        weather.set(NOON, NOON + HOUR, temperature=1, precipitation=2, chance=80, snowfall=0.7, gusts=60)
        hours = service(weather).read().hours
    assert len(hours) == 96
    assert [hour for hour in hours if hour.precipitation] == [Hour(NOON, 1, 2, 80, 0.7, 60)]


@pytest.mark.parametrize("place", ["-33.87,151.21", " -33.87, 151.21 ", "-33.87 +151.21"])
def test_coordinates_need_no_search(weather, place):
    assert service(weather, place).read().place == ""
    [asked] = weather.forecasts
    assert (float(asked["latitude"]), float(asked["longitude"])) == (-33.87, 151.21)
    assert (asked["forecast_days"], weather.searches) == ("14", [])


@pytest.mark.parametrize(
    ("place", "name"),
    [("berlin", "Berlin, Germany"), ("Paris", "Paris, France"), ("Paris, Texas", "Paris, United States")],
)
def test_a_town_is_looked_up_once(weather, place, name):
    source = service(weather, place)
    assert [source.read().place, source.read().place] == [name, name]
    assert (len(weather.searches), len(weather.forecasts)) == (1, 2)


@pytest.mark.parametrize(
    ("place", "remedy"),
    [("Atlantis", "spelling"), ("Berlin, Peru", "spelling"), ("91,0", "latitude"), ("0,-181", "longitude")],
)
def test_a_place_that_does_not_exist(weather, place, remedy):
    with pytest.raises(SourceError, match=remedy):
        service(weather, place).read()
    assert weather.forecasts == []


def test_series_may_be_missing_short_or_null(weather):
    times = ["2026-03-02T17:30", "2026-03-02T18:30"]
    hourly = {"time": times, "temperature_2m": [3], "precipitation": [9, None], "snowfall": None}
    weather.response = 200, {"utc_offset_seconds": 19800, "hourly": hourly}
    assert service(weather).read().hours == [Hour(NOON, 3), Hour(NOON + HOUR)]


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        ((429, {}), "too many requests"),
        ((500, {}), "error 500"),
        ((200, b"<html>"), "expected format"),
        ((200, {}), "expected format"),
        ((200, {"hourly": {"time": ["2026-03-02T12:00"], "temperature_2m": ["warm"]}}), "expected format"),
    ],
)
def test_a_failure_names_its_cause(weather, response, cause):
    weather.response = response
    with pytest.raises(SourceError, match=cause):
        service(weather).read()


def test_the_rule_on_private_hosts_holds(weather):
    with pytest.raises(SourceError, match="TACT_PRIVATE_HOSTS"):
        OpenMeteo("Berlin", Fetcher(), weather.url).read()
    assert weather.requests == 0


@pytest.mark.parametrize(
    ("place", "label"),
    [
        ("Portland, ME", "Portland, Maine, United States"),
        ("portland me", "Portland, Maine, United States"),
        ("Portland, Maine, U.S.A.", "Portland, Maine, United States"),
        ("Kassel, Deutschland", "Kassel, Hesse, Germany"),
        ("London, UK", "London, England, United Kingdom"),
        ("Wien, Österreich", "Wien, Vienna, Austria"),
        ("Москва, Россия", "Москва, Moscow, Russia"),
        ("New York", "New York, United States"),
    ],
)
def test_a_town_is_found_by_its_region_and_in_any_of_our_languages(weather, place, label):
    assert service(weather, place).read().label == label
