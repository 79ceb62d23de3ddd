"""Sources that are polled, over real HTTP."""

from contextlib import ExitStack, closing
from datetime import timedelta

import pytest

from bot.connectors import fetching
from bot.service.settings import Settings
from core.errors import SourceError
from core.features.sources.setups import address
from tests.doubles.http import Dripper
from tests.doubles.sources import ActivityWatchServer, HomeAssistantServer, Site, calendar
from tests.drivers import MONDAY, Person, running_bot, tact, until

MEETING = calendar("SUMMARY:Budget|DTSTART:20260302T080000|DTEND:20260302T120000")


@pytest.fixture
def opened():
    with ExitStack() as stack:
        yield lambda thing: stack.enter_context(closing(thing))


@pytest.fixture
def site(opened):
    return opened(Site())


def later(person, minutes=3):
    person.wait(minutes=minutes)
    return person.say("/status")


def test_activitywatch_gives_the_main_application_and_titles_only_if_asked(opened, model):
    server = opened(ActivityWatchServer())
    server.saw("afkstatus", MONDAY - timedelta(hours=2), 7200, status="not-afk")
    server.saw("currentwindow", MONDAY - timedelta(minutes=9), 520, app="Code", title="diary.txt")
    server.saw("currentwindow", MONDAY - timedelta(seconds=20), 20, app="Mail", title="Inbox")
    person = opened(Person(Settings(private_hosts="127.0.0.1"), model))
    person.say(f"/source activitywatch {server.url}")
    assert "at the computer: “Code” (" in person.say("/status")
    person.say(f"/source activitywatch {server.url} titles")
    assert "“Code: diary.txt”" in person.say("/status")
    server.saw("afkstatus", MONDAY, 180, status="afk")
    assert "away from the computer" in later(person)
    assert "don't know" in later(person, 15)


@pytest.mark.parametrize(
    ("states", "status"),
    [
        ({}, "at home ("),
        ({"person.me": "Work"}, "at a place: “Work” ("),
        ({"person.me": "unavailable"}, "don't know"),
        ({"sensor.pixel_do_not_disturb": "total_silence"}, "in focus mode"),
        ({"binary_sensor.car": "on"}, "driving"),
        ({"sensor.pixel_sleep_confidence": "95"}, "asleep"),
    ],
)
def test_home_assistant(opened, model, states, status):
    server = opened(HomeAssistantServer())
    calm = {"person.me": "home", "sensor.pixel_do_not_disturb": "off", "sensor.pixel_sleep_confidence": "12"}
    server.states = calm | {"binary_sensor.car": "unknown"} | states
    setup = f"{server.url} {server.TOKEN} {' '.join(calm)} driving=binary_sensor.car"
    shown = opened(Person(Settings(homeassistant=setup), model)).say("/status")
    assert status in shown
    assert ("busy" in shown) == ("person.me" not in states and bool(states))


@pytest.mark.parametrize(
    ("entity", "state", "minutes"),
    [
        ("sensor.pixel_sleep_confidence", "95", 30),
        ("binary_sensor.in_bed", "on", 12 * 60),
        ("binary_sensor.android_auto", "on", 6 * 60),
        ("binary_sensor.focus", "on", 24 * 60),
    ],
)
def test_a_sensor_that_has_stopped_updating_means_silence_no_longer(opened, model, entity, state, minutes):
    server = opened(HomeAssistantServer())
    person = opened(Person(Settings(homeassistant=f"{server.url} {server.TOKEN} {entity}"), model))
    server.states[entity], server.changed[entity] = state, person.now - timedelta(minutes=minutes - 2)
    assert "busy" in person.say("/status")
    person.wait(minutes=6)
    shown = person.say("/status")
    assert "busy" not in shown
    assert f"{entity} has stopped updating" in shown


@pytest.mark.parametrize("is_admin", [True, False])
def test_a_sensor_that_keeps_reporting_one_value_is_believed(opened, model, is_admin):
    server, entity = opened(HomeAssistantServer()), "sensor.pixel_sleep_confidence"
    server.states[entity], server.is_admin = "95", is_admin
    server.changed[entity], server.reported[entity] = MONDAY - timedelta(hours=3), MONDAY
    person = opened(Person(Settings(homeassistant=f"{server.url} {server.TOKEN} {entity}"), model))
    assert ("asleep" if is_admin else "has stopped updating") in later(person, 10)
    assert server.refusals == (not is_admin)


@pytest.mark.parametrize(
    ("setup", "remedy"),
    [("wrong-token person.me", "(401). Check the token"), ("long-lived-token person.you", "404")],
)
def test_home_assistants_errors_are_shown_without_the_token(opened, model, caplog, setup, remedy):
    server = opened(HomeAssistantServer())
    shown = opened(Person(Settings(homeassistant=f"{server.url} {setup}"), model)).say("/status")
    assert remedy in shown
    assert "-token" not in shown + caplog.text


def test_busy_comes_first_then_priority_and_the_rest_returns_when_it_ends(opened, model, site):
    home = opened(HomeAssistantServer())
    home.states = {"person.me": "home"}
    site.response = 200, calendar("SUMMARY:Budget|DTSTART:20260302T091000|DTEND:20260302T092000")
    person = opened(
        Person(Settings(calendar=site.url, homeassistant=f"{home.url} {home.TOKEN} person.me"), model)
    )
    person.say("/pause")
    statuses = [later(person, minutes).split(" (")[0] for minutes in (5, 10, 10, 20)]
    assert [status.removeprefix("Your status: ") for status in statuses] == [
        "at home",
        "in an event: “Budget”",
        "on a break after an appointment",
        "at home",
    ]


def test_a_source_that_hangs_holds_up_no_tick(api, model, site):
    site.response = None
    with running_bot(api, Settings(calendar=site.url), model) as bot:
        bot.say(11, "/status", 2)
        bot.exchange(11, lambda: bot.wait(minutes=30))
        assert len(until(lambda: site.paths)) == 1  # That request is still open.


@pytest.mark.parametrize(
    ("response", "remedy"),
    [
        ((500, b""), "error 500"),
        ((200, b"x" * 2001), "smaller"),
        (None, "did not answer"),
        ("down", "cannot be reached"),
    ],
)
def test_a_source_that_fails_reads_as_unknown_until_it_recovers(
    opened, model, site, monkeypatch, caplog, response, remedy
):
    monkeypatch.setattr(fetching, "TIMEOUT", 0.3)
    monkeypatch.setattr(fetching, "MAX_BYTES", 2000)
    site.response = response
    if response == "down":
        site.down()
    person = opened(Person(Settings(calendar=f"{site.url}/private-abc/basic.ics"), model))
    shown = until(lambda: remedy in (text := later(person, 10)) and text)
    assert shown.startswith("I don't know")
    assert "private-abc" not in shown + caplog.text
    site.response = 200, MEETING
    if response == "down":
        site.up()
    until(lambda: "Budget" in later(person, 10))


@pytest.mark.parametrize("start", [Dripper.HEADERS, Dripper.BODY])
def test_the_time_limit_covers_a_server_that_drips(opened, monkeypatch, start):
    monkeypatch.setattr(fetching, "TIMEOUT", 1)
    server = opened(Dripper(start))
    with pytest.raises(SourceError, match="did not answer"):
        fetching.Fetcher(trusted=True).get(address(server.url))
    until(server.hung_up.is_set)


def test_the_doctor_names_a_dead_source(server, site):
    result = tact("doctor", TACT_CALENDAR=f"{site.url}/private-abc")
    assert "FAIL  Calendar       For the owner, at 127.0.0.1: It answers with error 404" in result.stdout
    assert "private-abc" not in result.stdout + result.stderr


def test_the_operators_calendar_is_the_owners_alone(api, model, site):
    site.response = 200, MEETING
    with running_bot(api, Settings(calendar=site.url), model) as bot:
        for user in (22, 11):
            bot.say(user, "/pause", 2)
        until(lambda: bot.wait(seconds=30) or "Budget" in bot.say(11, "/status")["text"])
        assert "Budget" not in bot.say(22, "/status")["text"]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"])
def test_an_address_from_chat_does_not_reach_this_machine(person, site, host):
    person.say(f"/source calendar http://{host}:{site.port}/a.ics")
    assert "TACT_PRIVATE_HOSTS" in person.say("/status")
    assert site.paths == []


def test_nor_by_a_redirect_from_an_allowed_host(opened, model, site):
    inner = opened(Site())
    site.response = 302, b"", ("Location", inner.url)
    person = opened(Person(Settings(private_hosts=f"127.0.0.1:{site.port}"), model))
    person.say(f"/source calendar {site.url}")
    assert "TACT_PRIVATE_HOSTS" in person.say("/status")
    assert (len(site.paths), inner.paths) == (1, [])


@pytest.mark.parametrize("place", ["mine.ics", "file:///mine.ics"])
def test_nor_a_file(person, place):
    assert "starts with https://" in person.say(f"/source calendar {place}")


def test_a_public_host_is_reached_at_the_address_that_was_checked(person, site, monkeypatch):
    monkeypatch.setattr(fetching, "is_public", lambda address: True)
    resolve = fetching.socket.getaddrinfo
    asked = []
    monkeypatch.setattr(
        fetching.socket,
        "getaddrinfo",
        lambda host, *rest, **options: asked.append(host) or resolve("127.0.0.1", *rest, **options),
    )
    site.response = 200, MEETING
    person.say(f"/source calendar http://calendar.test:{site.port}/a.ics")
    assert "Budget" in person.say("/status")
    assert asked.count("calendar.test") == 1
    assert "is off" in person.say("/source calendar off")
    assert "Budget" not in person.say("/status")


@pytest.mark.parametrize(
    "address", ["10.0.0.1", "192.168.1.1", "100.64.0.1", "fd00::1", "64:ff9b::a00:1", "2002:a00:1::"]
)
def test_private_ranges(address):
    assert not fetching.is_public(address)
