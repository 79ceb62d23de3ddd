"""Changing events on a real CalDAV server, and reading birthdays from its address books."""

from contextlib import closing
from datetime import date, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import icalendar
import pytest
import recurring_ical_events

from bot.service.settings import Settings
from tests.doubles.radicale import radicale
from tests.drivers import Person, everything, reasons

BERLIN, HOUR = ZoneInfo("Europe/Berlin"), timedelta(hours=1)
TUESDAY = datetime(2026, 3, 3, 18, tzinfo=BERLIN)
CARDS = [
    "VERSION:3.0\r\nFN:Ana Reyes\r\nN:Reyes;Ana\r\nBDAY:1985-03-05\r\nTEL:555 0100",
    "VERSION:3.0\r\nFN:Bo\r\nN:;Bo\r\nBDAY;X-APPLE-OMIT-YEAR=1604:1604-03-06",
    "VERSION:4.0\r\nFN:Cy\r\nN:;Cy\r\nBDAY:--0229",
    "VERSION:3.0\r\nFN:Di\r\nN:;Di",
]


@pytest.fixture
def account(tmp_path):
    with radicale(tmp_path) as server:
        server.home = server.calendar("Private")
        yield server


@pytest.fixture
def person(account, model):
    settings = Settings(caldav=f"{account.url} {account.user} {account.password}")
    with closing(Person(settings, model)) as person:
        person.runtime.watcher.patience = 60
        yield person


def on_server(account):
    document = icalendar.Calendar.from_ical(account.client.get(account.home).content)
    events = recurring_ical_events.of(document).between(date(2026, 3, 1), date(2026, 5, 1))
    return sorted(f"{event.start.astimezone(BERLIN):%d.%m. %a %H:%M} {event['SUMMARY']}" for event in events)


def texts(person, line):
    return "\n".join(message["text"] for message in person.send(say=line))


def choir(account, **more):
    account.put(account.home, "Choir", TUESDAY, TUESDAY + HOUR, **more)


@pytest.mark.parametrize(
    ("line", "after"),
    [
        ("move choir to Thursday at 19:00", ["05.03. Thu 19:00 Choir"]),
        ("rename choir to Band practice", ["03.03. Tue 18:00 Band practice"]),
        ("cancel choir", []),
    ],
)
def test_a_change_reaches_the_server_keeps_the_rest_and_is_undone(account, person, line, after):
    choir(account, **{"x-colour": "teal"})
    answer = texts(person, line)
    answer += texts(person, "yes") if "Your calendar has it." not in answer else ""
    assert (answer.endswith("Your calendar has it."), on_server(account)) == (True, after)
    assert all(event["X-COLOUR"] == "teal" for event in account.events(account.home))
    assert ("Choir" in person.say("/tomorrow"), "event" in reasons(person.wait(hours=1))) == (False, False)
    assert texts(person, "/undo").endswith("Your calendar has it as before.")
    assert (on_server(account), "Choir" in person.say("/tomorrow")) == (["03.03. Tue 18:00 Choir"], True)


@pytest.mark.parametrize(
    ("lines", "after"),
    [
        (["move choir to 19:00", "yes"], ["03.03. Tue 19:00", "17.03. Tue 18:00", "31.03. Tue 18:00"]),
        (
            ["move choir to Wednesday at 19:00", "the whole series"],
            ["01.04. Wed 19:00", "04.03. Wed 19:00", "18.03. Wed 19:00"],
        ),
        (["cancel choir on 17 March", "yes"], ["03.03. Tue 18:00", "31.03. Tue 18:00"]),
        (["cancel choir", "all of them"], []),
    ],
)
def test_one_date_or_the_series_changes_and_its_gaps_and_its_clock_stay(account, person, lines, after):
    gaps = [TUESDAY + timedelta(weeks=weeks) for weeks in (1, 3)]
    choir(account, rrule={"freq": "weekly", "byday": "TU", "count": 5}, exdate=gaps)
    before = on_server(account)
    for line in lines:
        assert on_server(account) == before
        person.send(say=line)
    assert on_server(account) == [f"{start} Choir" for start in after]
    person.send(say="/undo")
    assert on_server(account) == before


def test_two_changes_are_undone_in_turn(account, person):
    choir(account)
    for line in ("move choir to 19:00", "move choir to 20:00", "/undo", "/undo"):
        assert "Your calendar has it" in texts(person, line)
    assert on_server(account) == ["03.03. Tue 18:00 Choir"]


def test_an_event_with_guests_waits_for_a_tap(account, person):
    choir(account, attendee="mailto:bo@else.example")
    assert "It has guests" in texts(person, "move choir to 19:00")
    assert on_server(account) == ["03.03. Tue 18:00 Choir"]
    person.send(say="yes")
    assert on_server(account) == ["03.03. Tue 19:00 Choir"]


@pytest.mark.parametrize("lines", [["/tomorrow", "move choir to 19:00"], ["move choir to 19:00", "/undo"]])
def test_someone_elses_change_is_never_overwritten(account, person, lines):
    choir(account)
    person.send(say=lines[0])
    (address,) = {row["address"] for row in everything(person.runtime)["matter"]}
    account.client.put(
        address, content=account.client.get(address).text.replace("Choir", "Big choir")
    ).raise_for_status()
    theirs = on_server(account)
    assert "changed there since" in texts(person, lines[1])
    assert on_server(account) == theirs


def test_the_user_chooses_the_calendar_for_new_events(account, person):
    family = account.calendar("Family")
    assert "/calendar chooses which" in person.say("put lunch with Ana on Friday at 1")
    for name, url, day in (("Family", family, "Saturday"), ("Private", account.home, "Sunday")):
        assert person.say(f"/calendar {name.lower()}") == f"New events go to “{name}”."
        person.say(f"put lunch with Ana on {day} at 1")
        assert f"“{name}”" in person.say("yes")
        assert len(account.events(url)) == 1


def test_birthdays_come_from_carddav(account, model):
    book = f"{account.url}/{account.user}/contacts/"
    kind = '<resourcetype><collection/><addressbook xmlns="urn:ietf:params:xml:ns:carddav"/></resourcetype>'
    account.client.request(
        "MKCOL", book, content=f'<mkcol xmlns="DAV:"><set><prop>{kind}</prop></set></mkcol>'
    ).raise_for_status()
    for number, card in enumerate(CARDS):
        account.client.put(
            f"{book}{number}.vcf", content=f"BEGIN:VCARD\r\n{card}\r\nUID:{number}\r\nEND:VCARD\r\n"
        ).raise_for_status()
    with closing(
        Person(Settings(carddav=f"{account.url} {account.user} {account.password}"), model)
    ) as person:
        person.runtime.watcher.patience = 60
        week = person.say("/week")
        assert ("Ana Reyes's birthday" in week, "Bo's birthday" in week, "Di" in week) == (True, True, False)
        assert b"555 0100" not in person.runtime.export(1)


def test_birthdays_come_from_a_file_and_again_each_year(model):
    android = (
        "VERSION:2.1\r\nFN;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:=4A=C3=B6=\r\n=72=67\r\nBDAY:19700307"
    )
    Path("contacts.vcf").write_text(
        "".join(f"BEGIN:VCARD\r\n{card}\r\nEND:VCARD\r\n" for card in [*CARDS, android])
    )
    with closing(Person(Settings(), model)) as person:
        (offer,) = person.send(file="contacts.vcf")
        assert ("Jörg's birthday, Sat 07 Mar" in offer["text"], "Sun 28 Feb 2027" in offer["text"]) == (
            True,
            True,
        )
        person.say("yes")
        assert any("Ana Reyes's birthday is on Thu 05 Mar" in nudge["text"] for nudge in person.wait(days=1))
        person.come_back(days=363)
        person.wait(hours=1)
        assert "Ana Reyes's birthday" in person.say("/week")
