"""Naming a town, asking about any town, and the scale of temperatures. The embeddings are real."""

from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

import pytest

from bot.service.settings import Settings
from core.features.weather import questions, units
from tests.doubles.sources import calendar
from tests.doubles.weather import WeatherServer
from tests.drivers import MONDAY, Person

DAY = timedelta(days=1)


@pytest.fixture
def sky():
    with closing(WeatherServer(date(2026, 3, 2), date(2026, 3, 6))) as server:
        yield server


@pytest.fixture
def person(sky, model, embedder):
    Path("mine.ics").write_bytes(calendar())
    with closing(Person(Settings(weather_url=sky.url, calendar="mine.ics"), model, embedder)) as person:
        person.runtime.watcher.patience = 60
        yield person


def test_the_answer_names_the_town_or_the_failure(person, sky):
    assert "for Portland, Maine, United States," in person.say("/source weather Portland, ME")
    assert person.say("/source weather Atlantis").startswith("No town of that name")
    assert "Portland, Maine" in person.say("will it rain tomorrow?")
    assert person.say("/source weather Kassel, Deutschland").endswith("Before: Portland, ME.")
    assert "Kassel" in person.say("will it rain tomorrow?")
    person.say("/undo")
    assert "Portland, Maine" in person.say("will it rain tomorrow?")


def test_a_service_that_is_down_is_named_until_it_is_back(person, sky):
    sky.response = 503, {}
    for line in ("/source weather Berlin", "will it rain tomorrow?", "what's the weather in Lisbon?"):
        assert "error 503" in person.say(line)
    sky.response = None
    person.wait(minutes=61)
    assert "503" not in person.say("will it rain tomorrow?")
    sky.response = 503, {}
    person.wait(minutes=61)
    assert "°C, dry\n⚠️ I could not renew this forecast." in person.say("will it rain tomorrow?")


def test_a_question_about_an_event_gets_the_forecast_for_its_day(person):
    person.say("/source weather Portland, ME")
    person.say("I have a picnic on Thursday at noon")
    answer = person.say("will it rain at the picnic?")
    assert "Thu" in answer
    assert "Today" not in answer


def test_the_weather_in_another_town_is_that_towns(person, sky):
    person.say("/source weather Portland, ME")
    for question, town, latitude in (
        ("what's the weather in Lisbon tomorrow?", "Lisbon", "38.7167"),
        ("and in Paris, Texas?", "Paris, Texas", "33.6609"),
        ("wie wird das Wetter morgen in Wien?", "Wien", "48.2085"),
        ("какая погода в Москве?", "Москва", "55.7522"),
    ):
        assert town in person.say(question).splitlines()[0]
        assert sky.forecasts[-1]["latitude"] == latitude
    for question in (
        "will it rain tomorrow?",
        "is it raining in Portland?",
        "how's the weather for running?",
    ):
        assert "Portland, Maine" in person.say(question)
    for question in ("why does it snow in Lisbon so rarely?", "what is 70 °F in celsius?"):
        assert "forecast" not in person.say(question)
    assert "Atlantis" in person.say("what's the weather in Atlantis?")


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("will it rain in San Francisco on Friday", ["San Francisco"]),
        ("weather in new york tomorrow morning", ["new york"]),
        ("how cold is it in St. Louis, MO right now?", ["St. Louis, MO"]),
        ("I'm in Berlin now, but what's the weather in Rio de Janeiro or Lima?", ["Rio de Janeiro", "Lima"]),
        ("I'm flying to Rome on Thursday, will it be warm there?", ["Rome"]),
        ("Lisbon weather", ["Lisbon"]),
        ("forecast for The Valley", ["The Valley"]),
        ("and Oslo?", ["Oslo"]),
        ("Jo is in Oslo. Will it snow here?", []),
        ("Wetter München morgen", ["München"]),
        ("regnet es in Frankfurt am Main am Samstag?", ["Frankfurt am Main"]),
        ("погода в Нижнем Новгороде завтра", ["Нижнем Новгороде"]),
        ("will it rain in the morning, or in an hour?", []),
        ("what's the weather in Fahrenheit for Emma's party?", []),
        ("weather report for my run in town please", []),
    ],
)
def test_which_places_a_question_names(question, expected):
    assert [place.name for place in questions.places(question, MONDAY)] == expected


@pytest.mark.parametrize(
    ("text", "scale"),
    [
        ("I prefer fahrenheit", "Fahrenheit"),
        ("can you give me temperatures in °F from now on?", "Fahrenheit"),
        ("I don't understand Celsius, I'm American", "Fahrenheit"),
        ("switch from Fahrenheit to Celsius", "Celsius"),
        ("not celsius, fahrenheit", "Fahrenheit"),
        ("stop using Fahrenheit", "Celsius"),
        ("use metric units", "Celsius"),
        ("lieber Fahrenheit statt Celsius", "Fahrenheit"),
        ("показывай температуру в фаренгейтах", "Fahrenheit"),
        ("how do I convert celsius to fahrenheit", None),
        ("set the oven to 350 Fahrenheit", None),
        ("I drink Celsius every morning", None),
        ("I would like Fahrenheit", "Fahrenheit"),
        ("our thermostat shows degrees Celsius", None),
        ("switch to plan c", None),
        ("I prefer to code in C", None),
    ],
)
def test_which_sentences_wish_for_a_scale(text, scale):
    assert units.wished(text) == scale


def test_fahrenheit_lasts_and_reaches_the_nudges(person, sky):
    sky.set(MONDAY + DAY, MONDAY + 2 * DAY, temperature=35)
    person.say("/source weather Berlin")
    assert "64 to 64 °F" in person.say("what's the weather today in Fahrenheit?")
    assert "18 to 18 °C" in person.say("what's the weather today?")
    assert "Fahrenheit" in person.say("use Fahrenheit please")
    Path("mine.ics").write_bytes(calendar("SUMMARY:Picnic|LOCATION:Hyde Park|DTSTART:20260303T120000Z"))
    person.come_back(minutes=1)
    assert "64 to 95 °F" in person.say("what's the weather tomorrow?")
    told = "\n".join(message["text"] for message in person.wait(hours=26))
    assert "Heat of 95 °F is forecast for “Picnic”" in told
    assert "That is the forecast for Berlin." in told


def test_a_dislike_of_a_scale_is_a_wish_for_the_other(person):
    assert person.say("I hate celsius").startswith("Temperatures: Fahrenheit.")
    assert person.say("no more fahrenheit").startswith("Temperatures: Celsius.")
    assert "Temperatures" not in person.say("I love Fahrenheit 451")


def test_a_wish_for_fahrenheit_beside_an_order(person):
    answer = person.say("use Fahrenheit and remind me at 5pm to call Jo")
    assert "Temperatures: Fahrenheit" in answer
    assert answer.endswith("17:00: call Jo")
