"""Habits, through the pipe. It begins on Monday 2 March 2026, at 09:00 in Berlin."""

import json
from datetime import date, timedelta

import pytest

from core.features import habits
from core.features.habits import LogHabit, SetHabit, ShowHabits
from core.features.habits.streaks import Streak
from core.features.habits.tables import Habit, HabitDay
from core.userdata import whole
from tests.doubles.models import call
from tests.drivers import holding, rows, snapshot, times

DAY = timedelta(days=1)
MONDAY = date(2026, 3, 2)


def logged(person):
    return sorted((entry.habit_id, entry.day.day) for entry in rows(person.runtime, HabitDay))


def nudges(person, **duration):
    return [message for message in person.wait(**duration) if message.get("reason") == "habit"]


def with_streak(person):
    """Two days in a row, up to yesterday."""
    person.say("/habit stretch: every day")
    person.say("/habit done stretch: Saturday")
    assert "2 days in a row" in person.say("/habit done stretches: yesterday")


@pytest.mark.parametrize(
    ("log", "habit", "expected"),
    [
        ("xxx.", {}, (3, 3, True)),
        ("xxxx", {}, (4, 4, False)),
        ("xxx.x.", {}, (1, 3, True)),
        ("xx..", {}, (0, 2, False)),
        ("x.x.", {"weekdays": [0, 2, 4]}, (2, 2, False)),
        ("x.x..", {"weekdays": [0, 2, 4]}, (2, 2, True)),
        ("x.x...", {"weekdays": [0, 2, 4]}, (0, 2, False)),
        ("x..x.", {"pauses": [["2026-03-03", "2026-03-05"]]}, (2, 2, True)),
        ("x..", {"pauses": [["2026-03-03", "9999-12-31"]]}, (1, 1, False)),
        ("x.x.x.. x....", {"per_week": 3}, (1, 1, False)),
        ("x.x.x.. x.....", {"per_week": 3}, (1, 1, True)),
        ("x.x.x.. x......", {"per_week": 3}, (1, 1, False)),
        ("x.x.x.. x.....x .", {"per_week": 3}, (0, 1, False)),
        ("xxx.... ....... xxx", {"per_week": 3, "pauses": [["2026-03-10", "2026-03-14"]]}, (2, 2, False)),
    ],
)
def test_a_streak_its_best_and_whether_it_ends_today(log, habit, expected):
    """The log has a mark for each day from a Monday up to today."""
    marks = log.replace(" ", "")
    done = frozenset(MONDAY + number * DAY for number, mark in enumerate(marks) if mark == "x")
    row = Habit(name="run", started=MONDAY, **{"weekdays": list(range(7))} | habit)
    streak = Streak(row, done, MONDAY + (len(marks) - 1) * DAY)
    assert (streak.length, streak.best, streak.ends_today) == expected


def test_how_often(person):
    for phrase, expected in [
        ("daily", "every day"),
        ("every morning", "every day"),
        ("three times a week", "3 times a week"),
        ("4x/week", "4 times a week"),
        ("5 days a week", "5 times a week"),
        ("once a week", "1 time a week"),
        ("zweimal pro Woche", "2 times a week"),
        ("3 раза в неделю", "3 times a week"),
        ("Mon, Wed and Fri", "every Mon, Wed, Fri"),
        ("on weekdays", "every weekday"),
        ("every day except Sunday", "every Mon, Tue, Wed, Thu, Fri, Sat"),
    ]:
        assert person.say(f"/habit gym: {phrase}").count(expected) == 1, phrase
    assert len(rows(person.runtime, Habit)) == 1


def test_bad_input_changes_nothing(person):
    assert "no habits yet" in person.say("/habit done stretch")
    person.say("/habit morning run: daily")
    person.say("/habit long run: Sundays")
    before = snapshot(person.runtime)
    for line, remedy in [
        ("/habit yoga: now and then", "Say how often"),
        ("/habit yoga: twice a day", "Say how often"),
        ("/habit yoga: every other week", "Say how often"),
        ("/habit yoga: every day at 7", "set a reminder"),
        ("/habit : daily", "a name of its own"),
        (f"/habit {'y' * 61}: daily", "60"),
        ("/habit done run", "#1 morning run, #2 long run"),
        ("/habit drop #9", "which habit"),
        ("/habit done #1: tomorrow", "one day of the past year"),
        ("/habit done #1: last week", "one day of the past year"),
        ("/habit pause #1: whenever", "how long"),
        ("/habit rename #1: Long Run", "a name of its own"),
        ("/habit rename #1", "a name of its own"),
    ]:
        assert remedy in person.say(line), line
    assert snapshot(person.runtime) == before


def test_each_change_is_undone(database, person):
    with_streak(person)
    for line, confirmation in [
        ("/habit yoga: Mondays", "New habit: yoga, every Mon."),
        ("/habit done stretch", "Logged for today (Mon 02 Mar): stretch – 3 days in a row."),
        ("/habit missed stretch: yesterday", "no streak yet, your best is 1"),
        ("/habit pause stretch: for a week", "paused until Mon 09 Mar"),
        ("/habit rename stretch: mobility", "mobility (every day): 2 days in a row, still to do today"),
        ("/habit drop stretch", "Dropped"),
    ]:
        before = snapshot(person.runtime)
        assert confirmation in person.say(line)
        assert snapshot(person.runtime) != before
        person.say("/undo")
        assert snapshot(person.runtime) == before


def test_the_limit_holds_for_an_undo_too(person):
    person.say("/habit new first")
    person.say("/habit drop first")
    for number in range(20):
        person.say(f"/habit new step{number}")
    assert "the most I keep" in person.say("/habit new last")
    assert "more than 20 habits" in person.say("/undo #2")


def test_a_day_is_the_users_own(person):
    person.say("/habit stretch: daily")
    person.say("/profile timezone Pacific/Honolulu")
    assert "Sun 01 Mar" in person.say("/habit done stretch")
    assert "Already logged" in person.say("/habit done stretch: today")
    assert logged(person) == [(1, 1)]


def test_which_sentences_are_claimed(person):
    for name in (
        "stretch",
        "go to the gym",
        "read 20 pages",
        "practise Spanish",
        "run",
        "зарядка",
        "meditieren",
    ):
        person.say(f"/habit new {name}")
    claimed = {
        "did my stretches": LogHabit(which="#1"),
        "I've just stretched!": LogHabit(which="#1"),
        "stretching done ✅": LogHabit(which="#1"),
        "I stretched yesterday": LogHabit(which="#1", day="yesterday"),
        "went to the gym on Saturday": LogHabit(which="#2", day="on saturday"),
        "did my reading last night": LogHabit(which="#3", day="last night"),
        "did my Spanish": LogHabit(which="#4"),
        "I ran this morning": LogHabit(which="#5", day="this morning"),
        "сделала зарядку": LogHabit(which="#6"),
        "ich habe gestern meditiert": LogHabit(which="#7", day="gestern"),
        "how is my streak?": ShowHabits(),
        "Wie ist meine Serie?": ShowHabits(),
        "what's my gym streak": ShowHabits(which="#2"),
        "did I stretch today": ShowHabits(which="#1"),
        "pause my gym habit for a week": SetHabit(name="#2", state="paused", paused_until="for a week"),
        "stop tracking my runs": SetHabit(name="#5", state="dropped"),
        "Start a new habit: Tai Chi twice a week.": SetHabit(name="Tai Chi", how_often="twice a week"),
    }
    left = [
        *("I didn't do my stretches", "I will stretch", "I have to stretch", "stretch", "did my stretches?"),
        *("Leo did his stretches", "did my stretches and add milk", "I'm done with stretching"),
        *("I stretched tomorrow", "I stretched last week", "did I stretch yesterday?", "did my taxes"),
        *("I ran out", "I read 5 pages", "went to Spanish", "how do habits form?", "done", "is it a habit"),
        *(
            "I run in the morning",
            "stretches",
            "pause the run",
            "drop my run habit tomorrow",
            "new habit ideas",
        ),
    ]
    with person.turn() as turn:
        found = {sentence: habits.FEATURE.claim(turn, sentence) for sentence in [*claimed, *left]}
    assert {sentence: action for sentence, action in found.items() if action} == claimed


def test_a_finished_task_of_that_name_logs_it(person):
    person.say("/habit stretch: daily")
    person.say("/list todo add stretch")
    assert "/habit stretch" in person.say("/list todo done stretch")
    assert logged(person) == [(1, 2)]


def test_one_nudge_comes_in_the_evening_and_its_button_logs_that_day(person):
    with_streak(person)
    (nudge,) = nudges(person, hours=16)
    assert 19 <= times([nudge])[0].astimezone(person.now.tzinfo).hour < 22
    assert "stretch" in nudge["text"]
    assert "3 days in a row" in person.say(f"/react #{nudge['id']} done")
    assert logged(person) == [(1, 1), (1, 2), (1, 28)]


def test_the_evening_follows_the_quiet_hours_and_spares_what_is_done_or_paused(person):
    def windows():
        with person.turn() as turn:
            return [(opening.since.hour, opening.until.hour) for opening in habits.FEATURE.openings(turn)]

    with_streak(person)
    assert windows() == [(19, 22)]
    person.say("/quiet 01:00-09:00")
    assert windows() == [(21, 0)]
    person.say("/habit pause stretch")
    assert windows() == []
    person.say("/habit resume stretch")
    assert windows() == [(21, 0)]
    person.say("/habit done stretch")
    assert windows() == []


def test_it_is_shown_exported_forgotten_and_erased(person):
    with_streak(person)
    person.say("/habit juggling: Fridays")
    person.say("/habit done juggling")
    assert "Habits: stretch, juggling" in person.say("/memory")
    exported = json.loads(whole.export(person.runtime.store, 1, person.now))
    assert (len(exported["habit"]), len(exported["habitday"])) == (2, 3)
    assert "/habit juggling" in person.say("/forget juggling")
    person.send(say="1")
    assert holding(person.runtime, "juggling") == set()
    assert logged(person) == [(1, 1), (1, 28)]
    assert "Habits: 1" in person.say("/erase")
    person.say("/erase confirm")
    assert rows(person.runtime, Habit) == logged(person) == []


def test_a_model_sees_habits_and_uses_their_tools(assisted, agent):
    agent.steps = [
        call("set_habit", name="gym", how_often="three times a week"),
        call("log_habit", which="habit#1", day="2026-03-02"),
        call("show_habits"),
        "Good start.",
    ]
    answer = assisted.say("could you help me stick to the gym?")
    assert "1 of 3 this week" in answer
    assert json.loads(agent.prompts[-1][-1]["content"])[0]["latest"] == ["2026-03-02"]
    agent.steps = ["Rest well."]
    assisted.say("any advice for tonight?")
    assert "habit#1 gym (3 times a week)" in str(agent.prompts[-1])


def test_plain_sentences_need_no_model(person, model):
    with_streak(person)
    assert "3 days in a row" in person.say("did my stretches")
    assert person.say("how is my streak?") == "#1 stretch (every day): 3 days in a row, done today"
    assert "Already logged" in person.say("stretching done")
    assert "Dropped" in person.say("delete my stretch habit")
    assert model.prompts == []
