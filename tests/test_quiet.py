"""Wishes for quiet, the brief's days, pauses, and what a setting says of the one that it replaces."""

from contextlib import closing
from datetime import datetime, time, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.service.settings import Settings
from core.features.agenda.tables import Task
from core.features.profile import windows
from core.profile import QuietWindow
from tests.drivers import MONDAY, Person, times, unpack_home

WEDNESDAY = datetime.fromisoformat("2026-06-03T10:00:00+02:00")
STORED = Path(__file__).with_name("homes") / "quiet-wishes/0009.zip"
NIGHT = "22:00–08:00"


@pytest.fixture
def person(eager):
    eager.now = WEDNESDAY
    eager.send()
    return eager


def profile(person):
    with person.turn() as turn:
        return turn.profile


def quiet(person):
    return windows.describe(profile(person).quiet, person.now.date())


def give_each_day_a_task(person):
    """A day with nothing in it has no brief."""
    with person.turn() as turn:
        for ahead in range(6):
            due = turn.today + timedelta(days=ahead)
            turn.db.add(
                Task(user_id=1, list_name="todo", text=f"pack box {ahead}", created_at=turn.at, due=due)
            )


def briefs(messages):
    return [f"{at:%a %H:%M}" for at in times(one for one in messages if one.get("reason") == "brief")]


def test_family_time_and_the_night_are_both_quiet(person):
    person.come_back(hours=6)
    assert f"{NIGHT}; 17:00–20:00" in person.say("no messages between 5 and 8pm, thats family time")
    hours = {at.hour for at in times(person.wait(days=2))}
    assert {8, 16, 20} <= hours <= {*range(8, 17), 20, 21}


def test_a_window_holds_on_its_weekdays_and_into_the_next_morning(person):
    person.say("/quiet 22:00-07:00, Thursday 20:00-11:00, weekends")
    firsts = {}
    for at in times(person.wait(days=6)):
        firsts.setdefault(f"{at:%a}", at.time())
    assert firsts.keys() == {"Wed", "Thu", "Fri", "Mon", "Tue"}
    assert (firsts["Fri"], firsts["Mon"]) == (time(11), time(7))


def test_a_wish_for_tomorrow_is_for_that_day_alone(person):
    person.say("don't message me tomorrow")
    assert {at.day for at in times(person.wait(days=2))} == {3, 5}
    assert quiet(person) == NIGHT


@pytest.mark.parametrize(
    ("line", "added"),
    [
        ("never message me at night, and also not between 5 and 8pm", "17:00–20:00"),
        ("I have lectures tuesday and thursday 10 to 2 so keep quiet then", "Tue, Thu 10:00–14:00"),
        ("the kids are home by 4, don't ping me from 4 to 8pm on weekdays, and on sundays leave me alone",
         "Mon–Fri 16:00–20:00; Sun all day"),
        ("don't message me on weekdays before 9 or after 6", "Mon–Fri before 09:00; Mon–Fri after 18:00"),
        ("no messages at weekends except sunday evening", "Sat all day; Sun before 18:00"),
        ("no messages from Friday 6pm until Sunday 8pm", "Fri after 18:00; Sat all day; Sun before 20:00"),
        ("only message me between 9 and 5", "before 09:00; after 17:00"),
        ("do not contact me outside of 9am to 6pm", "before 09:00; after 18:00"),
        ("I'd rather not get any suggestions once it's past 8pm", "after 20:00"),
        ("dinner is 6-7 and bath time is 7:30-8:30, no notifications then", "18:00–19:00; 19:30–20:30"),
        ("stop messaging me so late. nothing after 9 and weekends off", "after 21:00; Sat, Sun all day"),
        ("no nudges 14:00-22:00 Tuesdays through Fridays", "Tue–Fri 14:00–22:00"),
        ("quiet hours 13:00-15:00", "13:00–15:00"),
        ("no messages tomorrow between 2 and 4", "Thu 04 Jun 14:00–16:00"),
        ("I have an exam on Monday, leave me alone", "Mon 08 Jun all day"),
        ("nachts bitte nie, und auch nicht zwischen 12 und 14 Uhr", "12:00–14:00"),
        ("Unter der Woche bitte vor 9 nichts schicken, am Wochenende erst ab 11",
         "Mon–Fri before 09:00; Sat, Sun before 11:00"),
        ("по будням с 9 до 18 я на работе, так что не беспокой, а в воскресенье вообще не трогай",
         "Mon–Fri 09:00–18:00; Sun all day"),
        ("no me escribas entre las 5 y las 8 de la tarde", "17:00–20:00"),
    ],
)  # fmt: skip
def test_a_wish_adds_to_the_night(person, line, added):
    person.send(say=line)
    assert quiet(person) == f"{NIGHT}; {added}"


@pytest.mark.parametrize(
    "line",
    [
        "no messages between 11pm and 6am",
        "you messaged me at night again!",
        "you can message me until 11pm",
        "it's never quiet at night here",
        "it's so quiet on sundays",
        "my boss told me no messages after 6pm",
        "I didn't get any messages on Sunday",
        "remind me to not text Tom after 9pm",
        "remind me every day at 8 to stretch, but not on sundays either",
        "between 9am and 5pm",
    ],
)
def test_other_talk_leaves_the_quiet_hours(person, line):
    person.send(say=line)
    assert quiet(person) == NIGHT


@pytest.mark.parametrize(
    ("line", "left"),
    [
        ("you can message me between 5 and 8pm again", f"{NIGHT}; Sat, Sun all day"),
        ("с 17 до 20 можешь снова писать", f"{NIGHT}; Sat, Sun all day"),
        ("/quiet remove 17-18", f"{NIGHT}; 18:00–20:00; Sat, Sun all day"),
        ("/quiet remove sunday", f"{NIGHT}; Mon–Sat 17:00–20:00; Sat all day"),
        ("you can message me at night, I work nights now", "17:00–20:00; Sat, Sun all day"),
        ("du darfst mir auch nachts schreiben", "17:00–20:00; Sat, Sun all day"),
        ("change my quiet hours to 11pm to 7am", "23:00–07:00; 17:00–20:00; Sat, Sun all day"),
        ("no messages from 8am to 3pm instead of the night", "08:00–15:00; 17:00–20:00; Sat, Sun all day"),
        ("/quiet 23:00-07:00", "23:00–07:00; Sat, Sun all day"),
        ("/profile quiet 13-14, 23-7", "23:00–07:00; 13:00–14:00; Sat, Sun all day"),
        ("/quiet off", ""),
        ("turn off quiet hours", ""),
    ],
)
def test_whatever_takes_quiet_away_says_so_and_can_be_undone(person, line, left):
    person.say("/quiet add 17:00-20:00, weekends")
    before = quiet(person)
    assert NIGHT in person.say(line)
    assert quiet(person) == left
    person.say("/undo")
    assert quiet(person) == before


def test_the_night_is_shortened_only_after_a_yes(person):
    assert "cut into the night" in person.say("you can message me until 11pm")
    person.say("yes")
    assert quiet(person) == "23:00–08:00"


@pytest.mark.parametrize(
    ("answer", "left"), [("5pm to 8pm", f"{NIGHT}; 17:00–20:00"), ("23-7", "23:00–07:00")]
)
def test_an_answer_with_hours_by_day_keeps_the_night(person, answer, left):
    person.say("/profile quiet")
    person.say(answer)
    assert quiet(person) == left


def test_other_requests_beside_a_wish_are_carried_out(person):
    person.send(say="don't disturb me at lunch, 12 to 1, nothing after 9pm, and add milk to my shopping list")
    assert quiet(person) == f"{NIGHT}; 12:00–13:00; after 21:00"
    assert "milk" in person.say("/list shopping")


@pytest.mark.parametrize(
    ("line", "middle"), [("/quiet add 8-18", 3), ("/quiet 17-20, 23-7", 3), ("/quiet night 8-16", 12)]
)
def test_the_night_is_the_window_for_sleep(person, line, middle):
    person.say(line)
    assert profile(person).night.hours.middle == time(middle)


def test_a_short_window_by_day_is_no_night(person):
    assert "can now come at night" in person.say("/quiet 17:00-20:00")
    assert profile(person).night is None


@pytest.mark.parametrize(
    "line",
    [
        "no brief on weekends please",
        "only send the daily brief on weekdays",
        "am Wochenende bitte kein Briefing",
        "по выходным сводку не присылай",
        "/brief weekdays",
    ],
)
def test_the_brief_has_days_of_its_own(person, line):
    person.say("/brief 07:30")
    assert "07:30" in person.say(line)
    assert (profile(person).brief_at, profile(person).brief_days) == (time(7, 30), (0, 1, 2, 3, 4))
    assert quiet(person) == NIGHT


@pytest.mark.parametrize(
    ("line", "days", "nudged"),
    [
        ("no brief on weekends please", "Thu Fri Mon", True),
        ("no brief tomorrow", "Fri Sat Sun Mon", True),
        ("no messages before 10 on saturdays", "Thu Fri Sun Mon", True),
        ("no messages at weekends", "Thu Fri Mon", False),
    ],
)
def test_the_brief_stays_away_as_wished(person, line, days, nudged):
    give_each_day_a_task(person)
    person.say("/profile frequency 3")
    person.say("/brief 07:30")
    person.say(line)
    sent = person.wait(days=5)
    assert briefs(sent) == [f"{day} 07:30" for day in days.split()]
    assert any(at.weekday() == 5 for at in times(one for one in sent if one["kind"] == "nudge")) == nudged


def test_a_brief_that_waited_does_not_run_into_quiet_hours(person):
    give_each_day_a_task(person)
    person.say("/brief 10:30")
    person.say("/quiet add 11:00-12:00")
    person.say("/status in a meeting for 75m")
    assert briefs(person.wait(hours=3)) == ["Wed 12:00"]


@pytest.mark.parametrize("line", ["leave me alone for an hour", "/pause 1h"])
def test_a_shorter_pause_asks_before_it_ends_a_longer_one(person, line):
    person.say("/pause 3 days")
    assert "already paused until Sat 06 Jun 10:00" in person.say(line)
    assert person.wait(minutes=50) == []
    assert "Before: paused until Sat 06 Jun 10:00" in person.say("yes")
    assert person.wait(minutes=30)


def test_a_longer_pause_outlasts_a_shorter_wish(person):
    person.say("/pause")
    person.say("no messages today")
    assert person.wait(days=2) == []


@pytest.mark.parametrize(
    ("first", "second", "replaced"),
    [
        ("/profile timezone Lisbon", "/profile timezone Tokyo", "Europe/Lisbon"),
        ("/profile tone dry", "/profile tone brisk", "dry"),
        ("/profile language English", "/profile language Italiano", "English"),
        ("/profile frequency 5", "at most two a day", "5"),
        ("/profile interests jazz, chess", "/profile interests golf", "jazz, chess"),
        ("/profile goals run a 10k", "/profile goals none", "run a 10k"),
        ("/mute football", "/profile avoid wine", "football"),
        ("/brief 07:30 weekdays", "/brief 8", "Mon–Fri at 07:30"),
        ("/brief 07:30", "/brief off", "every day at 07:30"),
        ("/pause", "/pause 1h", "paused until you send /resume"),
        ("/pause 1h", "/resume", "paused until 11:00"),
    ],
)
def test_a_setting_names_the_one_that_it_replaces(person, first, second, replaced):
    person.say(first)
    assert f"Before: {replaced}." in person.say(second)


def test_too_many_windows_are_refused_and_none_is_lost(person):
    for minute in range(29):
        person.say(f"/quiet add 12:{minute:02}-12:{minute + 1:02}")
    assert "up to 30" in person.say("/quiet add 17-18")
    assert len(profile(person).quiet) == 30


clocks = st.builds(time, st.integers(0, 23), st.sampled_from([0, 30]))
weekdays = st.sets(st.integers(0, 6), min_size=1).map(lambda days: tuple(sorted(days)))
any_window = st.builds(QuietWindow, start=st.none() | clocks, end=st.none() | clocks, days=weekdays)
ranges = st.builds(QuietWindow, start=clocks, end=clocks, days=weekdays).filter(
    lambda one: one.start != one.end
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(any_window, ranges)
def test_lifting_frees_those_hours_and_no_others(window, lifted):
    left = windows.without(window, [lifted])
    for moment in (MONDAY + timedelta(minutes=30 * step) for step in range(7 * 48)):
        assert any(rest.left(moment) for rest in left) == bool(
            window.left(moment) and not lifted.left(moment)
        )


def test_stored_wishes_become_windows_with_their_undo_steps_and_offers(database, home, model):
    """It has /quiet 23-7, a brief, an offer, and wishes: weekends, before 10, before noon and after 9."""
    unpack_home(STORED, "0009", home, database)
    with closing(Person(Settings(), model)) as person:
        assert "23:00–07:00; before 12:00; after 21:00; Sat, Sun all day." in person.say("/quiet")
        assert "No nudges: before 09:00" in person.say("/pick #13 0")
        person.say("/undo #6")
        person.say("/undo #5")
        assert quiet(person) == "23:00–07:00; before 10:00; Sat, Sun all day"
        person.say("/profile tone dry")  # It drops the wishes that no longer hold.
        memory = person.say("/memory")
        assert "nothing before 10am" in memory
        assert "no messages at weekends" in memory
        assert profile(person).has_brief_on(MONDAY.date())
        assert not profile(person).has_brief_on(MONDAY.date() - timedelta(days=1))


def test_a_wish_about_one_reason_does_not_silence_the_others(person):
    assert "only altogether" in person.say("stop weather messages on weekends")
    assert "Sat" not in person.say("/quiet")
