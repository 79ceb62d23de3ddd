"""/today, and any other day or week."""

from contextlib import closing
from pathlib import Path

import pytest

from bot.service.settings import Settings
from tests.doubles.sources import calendar
from tests.drivers import Person

WEEK = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
EVENTS = (
    "SUMMARY:Stand-up|DTSTART:20260223T100000|DURATION:PT30M|RRULE:FREQ=WEEKLY",
    "SUMMARY:Workshop|DTSTART:20260302T130000|DTEND:20260302T160000",
    "SUMMARY:Call|DTSTART:20260302T140000|DTEND:20260302T143000",
    "SUMMARY:Birthday|DTSTART;VALUE=DATE:20260302",
    "SUMMARY:Night train|DTSTART:20260303T220000|DTEND:20260304T070000",
    "SUMMARY:Wedding|DTSTART:20260912T120000|DTEND:20260912T230000",
)


@pytest.fixture
def owner(model, monkeypatch):
    Path("mine.ics").write_bytes(calendar(*EVENTS))
    monkeypatch.setenv("TACT_CALENDAR", "mine.ics")
    with closing(Person(Settings(), model)) as person:
        person.say("/pause")
        yield person


def test_events_reminders_and_due_tasks_come_in_order_with_the_gaps(database, owner):
    owner.say("remind me at 6pm to call Mum")
    owner.say("remind me at 3pm to drink water")
    owner.say("/list todo add tax return today, 2h\npost the letter tomorrow\nsome day")
    assert owner.say("/today").splitlines() == [
        "Today (Mon 02 Mar)",
        "📅 Birthday",
        "10:00–10:30 📅 Stand-up",
        "10:30–13:00 free for 2 hr 30 min",
        "13:00–16:00 📅 Workshop",
        "14:00–14:30 📅 Call",
        "15:00 ⏰ drink water",
        "16:00–18:00 free for 2 hr",
        "18:00 ⏰ call Mum",
        "☐ tax return (2 hr)",
    ]


@pytest.mark.parametrize(
    ("asked", "shown"),
    [
        ("/tomorrow", ["Tomorrow (Tue 03 Mar)", "22:00–00:00 📅 Night train"]),
        ("what do I have on Wednesday?", ["Wed 04 Mar", "00:00–07:00 📅 Night train"]),
        ("/today 12 September", ["Sat 12 Sep", "12:00–23:00 📅 Wedding"]),
        ("/today 2026-11-02", ["Mon 02 Nov", "10:00–10:30 📅 Stand-up"]),
        ("/today 2026-02-23", ["Mon 23 Feb", "10:00–10:30 📅 Stand-up"]),
        ("/today friday", ["Fri 06 Mar", "Nothing planned."]),
    ],
)
def test_any_other_day(owner, asked, shown):
    assert owner.say(asked).splitlines() == shown


def test_a_day_beyond_what_is_read_of_the_calendar_says_so(owner):
    assert "events are missing here" in owner.say("/today 2028-01-03")


def test_a_week_has_each_time_of_a_repeat_until_its_end(owner):
    owner.say("remind me every 2 days at 7pm until 13 March to water the fern")
    days = owner.say("/today next week").split("\n\n")
    assert [day[:10] for day in days] == [f"{name} {9 + n:02} Mar" for n, name in enumerate(WEEK)]
    assert [day[:3] for day in days if "19:00 ⏰ water the fern" in day] == ["Tue", "Thu"]


def test_a_reminder_comes_ahead_of_a_calendars_event(owner):
    assert owner.say("remind me 2 weeks before the wedding").startswith("I'll remind you Sat 29 Aug at 12:00")


def test_a_full_day_is_paged_and_nothing_is_left_out(person):
    person.say("/list todo add " + "\n".join(f"job {number} today" for number in range(100)))
    pages = [person.say(f"/today 2026-03-02 page {number}") for number in (1, 2, 3)]
    assert pages[0].endswith("Next: /today 2026-03-02 page 2")
    shown = [line for page in pages for line in page.splitlines() if line.startswith("☐")]
    assert shown == [f"☐ job {number}" for number in range(100)]


def test_two_plans_of_one_name_are_both_kept(person):
    person.say("I have a meeting on Tuesday at 10am")
    person.say("I have a meeting on Thursday at 10am")
    assert person.say("/week").count("📅 meeting") == 2


def test_a_calendar_that_is_taken_out_of_the_settings_leaves_no_events(owner, model, monkeypatch):
    assert "Wedding" in owner.say("/today 12 September")
    owner.close()
    monkeypatch.delenv("TACT_CALENDAR")
    with closing(Person(Settings(), model)) as person:
        assert person.say("/today 12 September").endswith("Nothing planned.")
