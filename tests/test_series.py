"""Exceptions to a repeat, and reminders that follow events. It is Wednesday 3 June 2026, 10:00, in Berlin."""

from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from bot.service.settings import Settings
from core.errors import ModelError
from core.events import Due, Planned
from core.features import agenda
from core.features.agenda import reminders
from tests.drivers import Person, unpack_home

WEDNESDAY = datetime.fromisoformat("2026-06-03T10:00+02:00")
RELEASED = Path(__file__).with_name("homes") / "mid-conversation/0009-repeats.zip"
ALARM, BASIL = "wake me at 6:30 on weekdays", "remind me every day at 11 to water the basil"


@pytest.fixture
def person(person, model):
    model.error, person.now = ModelError("Reminders need no model."), WEDNESDAY
    person.say("/pause")
    return person


def ahead(person, days=7):
    """The coming times of all reminders, as "Thu 06:30"."""
    with person.turn() as turn:
        end = turn.at + timedelta(days=days)
        times = [at for row in reminders.pending(turn) for at in reminders.times_between(row, turn.at, end)]
        return ", ".join(f"{at.astimezone(turn.profile.zone):%a %H:%M}" for at in sorted(times))


def sent(person, at):
    """The texts of what is due when the clock shows that time."""
    person.now = datetime.fromisoformat(at)
    due = Due(user=1, id=f"due {at}", at=person.now)
    return [message.text for message in person.runtime.assistant.handle(due)]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["no alarm tomorrow"], "Fri 06:30, Mon 06:30, Tue 06:30"),
        (["weck mich morgen nicht"], "Fri 06:30, Mon 06:30, Tue 06:30"),
        (["завтра не буди"], "Fri 06:30, Mon 06:30, Tue 06:30"),
        (["skip the alarm on Friday and Monday"], "Thu 06:30, Tue 06:30"),
        (["/reminders skip 1 next 2"], "Mon 06:30, Tue 06:30"),
        (["I'm on holiday next week so no alarms"], "Thu 06:30, Fri 06:30"),
        (["pause my alarm until Tuesday"], "Tue 06:30"),
        (["приостанови будильник", "/reminders resume 1 Monday"], "Mon 06:30, Tue 06:30"),
        (
            ["skip Friday's alarm", "pause my alarm", "turn my alarm back on"],
            "Thu 06:30, Mon 06:30, Tue 06:30",
        ),
        (["no alarm on Fridays any more"], "Thu 06:30, Mon 06:30, Tue 06:30"),
        (["stop the alarm after Friday"], "Thu 06:30, Fri 06:30"),
        (["wake me at 8 on Friday instead"], "Thu 06:30, Fri 08:00, Mon 06:30, Tue 06:30"),
        (["no alarm tomorrow", "move tomorrow's alarm to 8"], "Thu 08:00, Fri 06:30, Mon 06:30, Tue 06:30"),
        (["from next Monday move the alarm to 7"], "Thu 06:30, Fri 06:30, Mon 07:00, Tue 07:00"),
        (["/reminders skip 1 Friday", "/reminders move 1 7am"], "Thu 07:00, Mon 07:00, Tue 07:00"),
        (["move the alarm from Thursday to Saturday"], "Fri 06:30, Sat 06:30, Mon 06:30, Tue 06:30"),
        (["cancel my daily alarm tomorrow"], "Fri 06:30, Mon 06:30, Tue 06:30"),
        (["cancel the alarm", "just this one"], "Fri 06:30, Mon 06:30, Tue 06:30"),
        (["cancel the alarm", "only Monday"], "Thu 06:30, Fri 06:30, Tue 06:30"),
        (["cancel the alarm", "no"], "Thu 06:30, Fri 06:30, Mon 06:30, Tue 06:30"),
        (["cancel the alarm", "yes"], ""),
        (["lösch den Wecker", "die ganze Serie"], ""),
        (["cancel the alarm for good"], ""),
        (["pause my alarm until Tuesday", "/undo"], "Thu 06:30, Fri 06:30, Mon 06:30, Tue 06:30"),
    ],
)
def test_a_change_touches_only_the_times_that_it_names(person, lines, expected):
    for line in (ALARM, *lines):
        person.say(line)
    assert ahead(person, days=6) == expected


def test_a_stop_for_a_while_is_not_for_good(person):
    person.say(BASIL)
    person.say("stop reminding me about the basil while I'm away")
    assert ahead(person) == ""
    person.say("resume the basil reminder on Saturday")
    assert ahead(person, days=5) == "Sat 11:00, Sun 11:00"


def test_the_list_and_the_week_show_the_exceptions(person):
    for line in (ALARM, "/reminders skip 1", "/reminders move 1 Friday to 8"):
        person.say(line)
    listed, week = person.say("/reminders"), person.say("/week")
    assert "Left out: tomorrow (Thu 04 Jun)\n    As an exception: Fri 05 Jun at 08:00" in listed
    assert "(Thu 04 Jun)\nNothing planned.\n\nFri 05 Jun\n08:00 ⏰ Alarm\n\n" in week
    assert week.count("06:30 ⏰ Alarm") == 2


def test_putting_off_the_one_that_came_leaves_tomorrows(person):
    person.say(BASIL)
    person.wait(minutes=65)
    person.say("push it back 2 hours")
    assert ahead(person, days=1) == "Wed 13:05, Thu 11:00"


def test_a_time_that_is_moved_twice_leaves_the_next_month(person):
    person.say("remind me on the 10th of every month at 9am to pay the rent")
    person.say("move the rent reminder to 12 June")
    person.say("move the rent reminder to 14 June")
    assert ahead(person, days=40) == "Sun 09:00, Fri 09:00"


def test_a_snooze_until_a_day_is_silent_until_then(person):
    person.say(BASIL)
    person.say("snooze the basil reminder until Monday")
    assert ahead(person) == "Mon 11:00, Tue 11:00"


def test_a_pause_of_a_reminder_is_none_of_nudges(person):
    for line in (BASIL, "/resume", "pause the basil reminder"):
        person.say(line)
    with person.turn() as turn:
        assert turn.user.paused_until is None
    assert "every day, paused: water the basil" in person.say("/reminders")


@pytest.mark.parametrize(
    ("first", "clock", "at", "second", "late", "expected"),
    [
        ("New York", "8pm", "2026-06-03T19:00-04:00", "Berlin", 1, "Thu 20:00"),
        ("Berlin", "8am", "2026-06-04T09:00+02:00", "New York", 0, ""),
    ],
)
def test_a_flight_neither_skips_nor_doubles(person, first, clock, at, second, late, expected):
    person.say(f"/profile timezone {first}")
    person.say(f"remind me every day at {clock} to take the pill")
    person.wait(seconds=(datetime.fromisoformat(at) - person.now).total_seconds())
    person.say(f"/profile timezone {second}")
    assert len(person.wait(minutes=1)) == late
    assert ahead(person, days=1) == expected


def test_a_cancelled_repeat_stays_cancelled_when_the_clock_jumps(person):
    person.say("remind me every day at 11am until 30 June to water the basil")
    assert len(sent(person, "2026-06-20T12:00+02:00")) == 1
    person.restart()
    assert person.send(say="/reminders cancel 1")[-1]["text"].startswith("Cancelled")
    assert sent(person, "2026-06-03T10:30+02:00") == sent(person, "2026-06-03T11:00+02:00") == []


@pytest.mark.parametrize(
    ("now", "when", "expected"),
    [
        ("2026-03-28T12:00+01:00", "in 24 hours", "Sun 13:00"),
        ("2026-03-28T12:00+01:00", "in a day", "Sun 12:00"),
        ("2026-06-03T10:00+02:00", "at 12am", "Thu 00:00"),
        ("2026-06-03T10:00+02:00", "today at 12am", "Thu 00:00"),
        ("2026-06-03T10:00+02:00", "at 1:30am", "Thu 01:30"),
        ("2026-06-03T10:00+02:00", "every day at 11 until 4 June", "Wed 11:00, Thu 11:00"),
        (
            "2026-06-03T12:00+02:00",
            "every 2 hours between 9am and 5pm",
            "Wed 13:00, Wed 15:00, Wed 17:00, Thu 09:00, Thu 11:00, Thu 13:00, Thu 15:00, Thu 17:00",
        ),
        ("2026-06-05T12:00+02:00", "every 4 hours from 9 to 17 on weekdays", "Fri 13:00, Fri 17:00"),
        ("2026-06-03T12:00+02:00", "every 5 hours from 10pm to 6am", "Wed 22:00, Thu 03:00, Thu 22:00"),
    ],
)
def test_when_it_comes(model, now, when, expected):
    with closing(Person(Settings(), model)) as person:
        person.now = datetime.fromisoformat(now)
        person.say(f"remind me {when} to stretch")
        assert ahead(person, days=1.5) == expected


@pytest.mark.parametrize("answer", ["between 9am and 5pm", "from 10pm to 7am", "after 10pm"])
def test_an_answer_about_the_time_sets_no_quiet_hours(person, answer):
    before = person.say("/profile")
    person.say("remind me to stretch")
    person.say(answer)
    assert person.say("/profile") == before


def test_it_follows_a_plan_that_is_moved_and_goes_with_it(person):
    person.say("put dentist on Friday at 3pm")
    person.say("remind me an hour before the dentist")
    assert "I'll remind you Fri 05 Jun at 16:00" in person.say("move the dentist appointment to 5pm")
    assert "Cancelled the reminder: the dentist" in person.say("cancel the dentist appointment")
    assert ahead(person) == ""
    person.say("/undo")
    assert sent(person, "2026-06-05T16:00+02:00") == [
        "⏰ the dentist\nThat is ahead of today (Fri 05 Jun) at 17:00."
    ]


def test_it_follows_a_calendar_and_says_when_the_event_has_gone(person):
    def calendar_has(*hours):
        starts = [WEDNESDAY + timedelta(hours=hour) for hour in hours]
        with person.turn() as turn:
            agenda.sync(turn, "work", {"": [Planned("Review", at, at + timedelta(hours=1)) for at in starts]})

    calendar_has(3)
    person.say("remind me an hour before the review")
    calendar_has(5)
    assert ahead(person) == "Wed 14:00"
    assert sent(person, "2026-06-03T14:00+02:00") == [
        "⏰ the review\nThat is ahead of today (Wed 03 Jun) at 15:00."
    ]
    calendar_has(29)
    assert ahead(person) == "Thu 14:00"
    calendar_has()
    assert sent(person, "2026-06-04T14:00+02:00") == ["⏰ the review\nIts event is no longer on your agenda."]


def test_the_repeats_of_a_released_home_go_on(database, home, model):
    """Its user has just gone to London, cancelled #5, moved Friday's #3, and been asked for a time."""
    unpack_home(RELEASED, "0009", home, database)
    with closing(Person(Settings(), model)) as person:
        person.now = datetime.fromisoformat("2026-06-03T12:05+02:00")
        assert person.say("7am").endswith("at 07:00: stretch")
        assert person.say("/reminders").splitlines()[:7] == [
            "#2 every day, 5 times, until Sat 06 Jun, next today (Wed 03 Jun) at 20:00: take the tablet",
            "#4 every 12 hr, next today (Wed 03 Jun) at 21:00: turn the eggs",
            "#1 every weekday, next tomorrow (Thu 04 Jun) at 06:30: Alarm",
            "#7 every day, next tomorrow (Thu 04 Jun) at 07:00: stretch",
            "#6 Fri 05 Jun at 13:00: the dentist",
            "    That is ahead of Fri 05 Jun at 14:00.",
            "#3 every Fri, next Sat 06 Jun at 09:00: pay the cleaner",
        ]
        assert [person.say("/undo")[:6] for _ in range(4)] == ["Undone"] * 4
        assert person.wait(minutes=1) == []
        person.say("move the dentist appointment to 4pm")
        person.say("/reminders skip 1")
        assert ahead(person, days=2.2) == (
            "Wed 20:00, Wed 22:00, Thu 11:00, Thu 20:00, Fri 06:30, Fri 09:00, Fri 11:00, Fri 15:00"
        )


def test_the_next_time_of_a_monthly_reminder_moves_to_a_date(person):
    person.say("remind me on the 1st of every month at 9 to pay rent")
    assert "next Fri 03 Jul at 09:00" in person.say("move the next rent reminder to the 3rd")
    assert "next Sat 04 Jul at 09:00" in person.say("actually make it the 4th")
    assert "next tomorrow (Thu 04 Jun)" in person.say("move it to tomorrow")
    assert "pay rent" in person.say("/week 1 August")


def test_the_alarm_is_not_another_reminder_that_comes_on_the_day_named(person):
    person.say(ALARM)
    person.say("remind me every day at 6pm to feed the cat")
    first, *_, last = person.say("from Monday, move the alarm to 7").splitlines()
    assert first.endswith(": Alarm")
    assert last == "By the rule: from Mon 08 Jun at 07:00"
