"""Weather, feeds, several calendars and CalDAV, from the server to the nudge. The embeddings are real."""

from contextlib import ExitStack, closing
from datetime import date, timedelta

import pytest

from bot.doctor import examine
from bot.service.settings import Settings
from tests.doubles.feeds import FeedSite
from tests.doubles.radicale import radicale
from tests.doubles.sources import Site, calendar
from tests.doubles.weather import WeatherServer
from tests.drivers import MONDAY, Person, holding, reasons, tact

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
COMET = "A new comet is bright enough to see with binoculars"


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def start(stack, model, embedder, monkeypatch):
    def start(**settings):
        for name, value in settings.items():
            monkeypatch.setenv(f"TACT_{name.upper()}", str(value))
        return stack.enter_context(closing(Person(Settings(), model, embedder)))

    return start


@pytest.fixture
def sky(stack, monkeypatch):
    server = stack.enter_context(closing(WeatherServer(date(2026, 3, 2), date(2026, 3, 6))))
    monkeypatch.setenv("TACT_WEATHER_URL", server.url)
    return server


@pytest.fixture
def site(stack):
    return stack.enter_context(closing(FeedSite("The Bugle")))


def events(tmp_path, *titled, name="mine.ics"):
    """Each is a title and its hour on Tuesday, in UTC."""
    lines = [f"SUMMARY:{title}|DTSTART:20260303T{hour:02}0000Z|DURATION:PT1H" for title, hour in titled]
    (tmp_path / name).write_bytes(calendar(*lines))
    return tmp_path / name


def test_rain_is_raised_only_where_it_changes_a_plan(start, sky, tmp_path):
    sky.set(MONDAY + DAY, MONDAY + DAY + 8 * HOUR, precipitation=2, chance=90)
    plans = events(tmp_path, ("Budget meeting", 9), ("Picnic with Jo", 12), ("Cinema", 14), ("Bike ride", 18))
    (nudge,) = start(calendar=plans, weather="52.52,13.41").wait(days=1, hours=10)
    assert nudge["reason"] == "weather"
    assert (
        nudge["text"]
        == "Rain is forecast for “Picnic with Jo” tomorrow at 13:00.\nFrom Open-Meteo https://open-meteo.com/"
    )


def test_frost_and_the_early_start_come_in_one_nudge(start, sky, tmp_path):
    sky.set(MONDAY + 15 * HOUR, MONDAY + DAY, temperature=-4)
    (nudge,) = start(calendar=events(tmp_path, ("Drive to Bonn", 5)), weather="Berlin").wait(hours=14)
    assert "An early start tomorrow" in nudge["text"]
    assert "Frost is forecast (-4 °C) before “Drive to Bonn”" in nudge["text"]


def test_stop_telling_me_about_the_weather(start, sky, tmp_path):
    sky.set(MONDAY, MONDAY + 2 * DAY, precipitation=2, chance=90)
    person = start(calendar=events(tmp_path, ("Picnic with Jo", 12)), weather="52.52,13.41")
    assert person.say("Stop telling me about the weather").startswith("No more nudges about weather.")
    assert person.wait(days=1, hours=6) == []


def test_the_forecast_is_off_without_a_place_and_fetched_hourly_at_most(start, sky):
    person = start()
    assert "/source weather TOWN" in person.say("will it rain tomorrow?")
    assert sky.forecasts == []
    person.say("/source weather Berlin")
    sky.set(MONDAY + DAY, MONDAY + DAY + 2 * HOUR, precipitation=2, chance=90)
    heading, tomorrow, source = person.say("will it rain tomorrow?").splitlines()
    assert (heading, source) == (
        "The forecast for Berlin, Germany:",
        "From Open-Meteo https://open-meteo.com/",
    )
    assert tomorrow.endswith("Rain between 09:00 and 11:00")
    person.come_back(minutes=10)
    person.wait(hours=2, minutes=45)
    assert len(sky.forecasts) == 3


def test_a_feed_brings_what_is_new_and_close_once(start, site):
    site.publish("How to photograph a nebula through a telescope", at=MONDAY - HOUR)
    person = start(feeds=site.url)
    person.say("/profile interests astronomy")
    person.say("remind me on Friday at 9 to ring the bank")
    link = site.publish(COMET, "Astronomers say to look west after dusk.", at=MONDAY)
    site.publish("Ten sofas for small flats", at=MONDAY)
    site.publish("Astronomy club finds a galaxy", at=MONDAY - 30 * DAY)
    first = person.wait(hours=12)
    site.publish(
        "Binoculars are enough to see the new comet", "Look west at dusk, say astronomers.", at=person.now
    )
    (nudge,) = first + person.wait(days=1)
    assert (nudge["reason"], nudge["text"]) == ("feed", f"New on astronomy: “{COMET}”\nFrom The Bugle {link}")
    assert site.unchanged > 10
    assert "ring the bank" in person.say("/reminders")
    assert link in person.say("what's in the news today?")
    person.say("/forget comet")
    person.say("yes")
    assert holding(person.runtime, "comet") == set()


def test_a_story_is_known_again_by_a_name_in_its_summary(start, site):
    person = start(feeds=site.url)
    person.say("/pause")
    person.say("/profile interests astronomy")
    site.publish("Astronomy prize goes to Okonkwo", "She mapped the dust between galaxies.", at=MONDAY)
    person.wait(hours=1)
    site.publish("A top honour in astronomy", "The jury chose Okonkwo on Monday.", at=person.now)
    site.publish("Astronomy camp opens for children", "Tents are provided.", at=person.now)
    person.wait(hours=1)
    news = person.say("what's in the news today?")
    assert [word in news for word in ("prize", "honour", "camp")] == [True, False, True]


def test_an_unclear_topic_is_not_named_and_can_still_be_muted(start, site):
    vague = "Saturn's rings will seem to vanish"
    person = start(feeds=site.url)
    person.say("/pause")
    person.say("/profile interests astronomy, cooking")
    site.publish(vague, at=MONDAY)
    site.publish("Astronomy club finds a galaxy", at=MONDAY)
    person.wait(hours=1)
    brief = person.say("/brief")
    assert f"This may interest you: “{vague}”" in brief
    assert "New on astronomy: “Astronomy club" in brief
    assert vague in person.say("what's in the news today?")
    person.say("/mute astronomy")
    assert vague not in person.say("what's in the news today?")


def test_an_opml_file_brings_its_feeds_and_names_those_that_fail(start, site, tmp_path):
    (secret := tmp_path / "secret.xml").write_text("<rss version='2.0'><channel/></rss>")
    outlines = "".join(f'<outline type="rss" xmlUrl="{one}"/>' for one in (site.feed_url, secret))
    (tmp_path / "feeds.opml").write_text(f'<opml version="2.0"><body>{outlines}</body></opml>')
    person = start(feeds=tmp_path / "feeds.opml")
    person.say("/profile interests astronomy")
    site.publish(COMET, at=MONDAY)
    assert reasons(person.wait(hours=12)) == ["feed"]
    assert "1 of its 2 feeds cannot be read" in person.say("/status")


@pytest.mark.parametrize("line", ["feed {url}", "caldav {url} me secret", "calendar {url}"])
def test_an_address_from_chat_reaches_no_private_host(start, site, line):
    person = start()
    person.say("/source " + line.format(url=site.url))
    assert "private network" in person.say("/status")
    assert not site.requests


def test_a_hanging_feed_holds_up_no_nudge_and_a_feed_can_be_dropped(start, site, stack):
    hanging = stack.enter_context(closing(Site()))
    hanging.response = None
    person = start(private_hosts="127.0.0.1")
    person.say("/profile interests astronomy")
    assert "That makes 2" in person.say(f"/source feed {hanging.url} {site.url}")
    person.send()
    site.publish(COMET, at=MONDAY)
    assert reasons(person.wait(hours=12)) == ["feed"]
    assert person.say("/source feed off 2") == "Feed 2 is off."
    assert "feed 2" not in person.say("/source").partition("\n\n")[0]
    assert ("story", "title") not in holding(person.runtime, "comet")


def test_several_calendars_make_one_agenda(start, stack, tmp_path):
    work = events(tmp_path, ("Budget", 13), ("Choir", 18), name="work.ics")
    home = events(tmp_path, ("Choir", 18), name="home.ics")
    shared = stack.enter_context(closing(Site()))
    shared.response = 200, events(tmp_path, ("Haircut", 13), name="shared.ics").read_bytes()
    person = start(calendar=f"{work},{home}", private_hosts="127.0.0.1")
    person.say(f"/source calendar {shared.url}")
    assert [person.say("/tomorrow").count(title) for title in ("Budget", "Choir", "Haircut")] == [1, 1, 1]
    (nudge,) = person.wait(hours=12)
    assert "overlap" in nudge["text"]
    person.say("/source calendar off")
    assert ["Haircut" in person.say("/tomorrow"), "Budget" in person.say("/tomorrow")] == [False, True]


def test_caldav_is_read_and_written_after_a_tap(start, stack, tmp_path):
    server = stack.enter_context(radicale(tmp_path))
    url = server.calendar("Private")
    server.put(url, "Choir", MONDAY + DAY, MONDAY + DAY + HOUR)
    person = start(private_hosts="127.0.0.1")
    person.runtime.watcher.patience = 60
    person.say(f"/source caldav {server.url} {server.user} {server.password}")
    assert "Choir" in person.say("/tomorrow")
    assert person.say("put lunch with Ana on Friday at 1").endswith("Shall I put it in your calendar too?")
    assert len(server.events(url)) == 1
    assert person.say("yes") == "In your calendar “Private”: lunch with Ana, Fri 06 Mar at 13:00"
    assert len(server.events(url)) == 2
    assert "event" not in reasons(person.wait(hours=8))
    assert person.say("/today Friday").count("lunch with Ana") == 1
    assert server.password.encode() not in person.runtime.export(1)


def test_the_doctor_has_a_line_for_each(server, sky, site, tmp_path, monkeypatch):
    site.publish(COMET)
    monkeypatch.setenv("TACT_FEEDS", f"{site.url},{tmp_path / 'missing.xml'}")
    monkeypatch.setenv("TACT_WEATHER", "Berlin")
    lines = [line for line in examine(Settings()) if line[0] in ("Feed", "Weather")]
    assert [passed for _, passed, _ in lines] == [True, False, True]
    assert lines[0][2].endswith("items: 1.")
    assert "Berlin" in lines[2][2]


@pytest.mark.parametrize("place", ["152.5,13.4", "52.52", "https://example.org"])
def test_a_bad_place_is_refused_with_the_remedy(person, place):
    assert "such as 52.52,13.41" in person.say(f"/source weather {place}")


@pytest.mark.slow
def test_the_demo_plays_a_day_and_leaves_the_real_home_alone(home, site):
    result = tact("demo", "--plain", TACT_FEEDS=site.url)
    assert result.returncode == 0, result.stderr
    for shown in (
        "📅 Team meeting",
        "comet",
        "oat milk, lemons, and basil",
        "Rain is forecast",
        "The source:",
    ):
        assert shown in result.stdout
    assert ("Mail from Ana Ruiz" in result.stdout, "consent form" in result.stdout) == (True, True)
    assert "sofas" not in result.stdout.casefold()
    assert not home.exists()
    assert not site.requests
