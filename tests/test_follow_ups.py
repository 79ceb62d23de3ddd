"""What the user says in passing: a status, a plan, or that something is over."""

from datetime import datetime

import pytest

from bot.service.settings import Settings
from core.features.agenda.tables import Appointment
from core.learning import pairs
from core.status import situation
from tests.drivers import ALL_GOOD, Person, rows


def about(word, messages):
    return [(message["at"][:10], message["text"]) for message in messages if word in message["text"]]


def stay(person, days):
    """Around enough that the assistant does not fade."""
    return [message for _ in range(days) for message in person.send(say="/resume") + person.wait(days=1)]


@pytest.mark.parametrize(
    ("line", "status", "until", "busy"),
    [
        ("heading into a meeting for an hour", "in a meeting", "10:00", True),
        ("I'm in a lecture until 10:30.", "in a lecture", "10:30", True),
        ("jumping on a call, back in 20 min", "on a call", "09:20", True),
        ("I'm cooking dinner", "cooking dinner", "11:00", False),
        ("at the gym till 3", "at the gym", "15:00", False),
        ("going to bed", "sleeping", "16:00", True),
        ("иду на встречу на полчаса", "на встречу", "09:30", True),
        ("я за рулём до 11", "за рулём", "11:00", True),
    ],
)
def test_chat_sets_the_status_and_its_expiry(person, line, status, until, busy):
    person.say(line)
    with person.turn() as turn:
        now = situation.current(turn)
        assert (now.text, turn.clock(now.until), now.busy) == (status, until, busy)


@pytest.mark.parametrize(
    "line",
    [
        "I was in a meeting for an hour",
        "should I go for a walk for an hour?",
        "I'm thinking about a new job",
        "I'm in a meeting tomorrow",
        "meeting new people is hard",
        "I've been running for an hour",
        "driving lessons are expensive",
        "meeting new people",
        "I'm sleeping badly",
    ],
)
def test_other_talk_sets_none(person, line):
    assert person.say(line).startswith("Try")  # The model's answer, and no confirmation.
    assert "don't know" in person.say("/status")


def test_being_back_ends_it(person):
    person.say("heading into a meeting for an hour")
    assert "cleared" in person.say("I'm back")


@pytest.mark.parametrize(
    ("line", "subject", "starts"),
    [
        ("I have an interview on Thursday", "interview", "2026-03-05T09:00"),
        ("Ugh, I've got a dentist appointment tomorrow at 3pm.", "dentist appointment", "2026-03-03T15:00"),
        ("my driving test is on 12 March", "driving test", "2026-03-12T09:00"),
        ("у меня в четверг собеседование", "собеседование", "2026-03-05T09:00"),
        ("I have no plans tomorrow", None, None),
        ("do I have an exam on Friday?", None, None),
        ("I had an interview yesterday", None, None),
    ],
)
def test_plans(person, line, subject, starts):
    person.say(line)
    found = [(one.subject, one.starts) for one in rows(person.runtime, Appointment)]
    assert found == ([(subject, datetime.fromisoformat(f"{starts}+01:00"))] if subject else [])


def test_something_to_do_by_a_day_is_a_task_that_is_raised_twice_and_stays_open(person):
    assert (
        person.say("I need to send the report by Friday") == "Added to todo: send the report (due Fri 06 Mar)"
    )
    assert [text[:14] for _, text in about("report", stay(person, 8))] in (
        ["Due today: sen", "Did you get to"],
        ["Due tomorrow: ", "Did you get to"],
    )
    assert "☐ send the report (was due Fri 06 Mar)" in person.say("/today")


def test_a_plan_is_raised_once_before_and_once_after_as_a_nudge(person):
    person.say("I have an interview on Thursday")
    (day, before), (later, after) = about("interview", messages := stay(person, 7))
    assert day in ("2026-03-04", "2026-03-05")
    assert later in ("2026-03-05", "2026-03-06")
    assert (before[:9], after) == ("Coming up", "How did it go: interview?\nFrom what you told me")
    for nudge in messages:
        if "interview" in nudge["text"]:
            person.rate(nudge, **ALL_GOOD | {"timing": 0})
    with person.turn() as turn:
        assert [pair.source for pair in pairs.refresh(turn) if pair.is_whole] == ["unwelcome"] * 2


def test_the_rules_hold_a_follow_up_back(person):
    person.say("/pause")
    person.say("I have an interview tomorrow")
    assert person.wait(days=3) == []


def test_disliked_follow_ups_stop(person):
    raised = []
    for subject in ("recital", "checkup", "audition", "meetup", "tryout", "wedding"):
        person.say(f"I have a {subject} today at 9pm")
        nudge = person.nudge()
        raised.append(subject in nudge["text"])
        person.rate(nudge, preference=int(not raised[-1]))
    assert raised[0]
    assert not raised[-1]


def test_a_moved_plan_replaces_the_old_one(person):
    person.say("I have an interview on Tuesday")
    person.say("the interview got moved to Friday")
    assert about("interview", stay(person, 2)) == []
    assert "interview (Fri 06 Mar 09:00)" in person.say("/memory")


@pytest.mark.parametrize(
    ("plan", "over", "word"),
    [
        ("I need to send the report by Wednesday", "I've sent the report", "report"),
        ("I have an interview on Wednesday", "the interview was cancelled", "interview"),
        ("мне нужно сдать отчёт в среду", "отчёт уже сдал", "отчёт"),
    ],
)
def test_scenario_6_a_finished_matter_never_comes_back(person, model, plan, over, word):
    person.say(plan)
    if person.send(say=over)[0]["kind"] == "question":  # What the tagger is not sure of takes a yes.
        person.say("yes")
    model.outputs = [f"Spend ten minutes on the {word} now."] * 4
    assert about(word, stay(person, 5)) == []
    assert model.outputs == []


def test_scenario_6_nor_in_other_words(model, embedder, request):
    person = Person(Settings(), model, embedder)
    request.addfinalizer(person.close)
    person.say("/profile goals do my tax return, learn Spanish")
    assert "off your goals" in person.say("I finally finished my tax return")
    person.say("/mute goals")
    model.outputs = ["Заполните налоговую декларацию."] * 2
    assert person.nudge()["text"].startswith("Try")
    person.say("I finished my Spanish lesson")
    assert "Goals: learn Spanish\n" in person.say("/profile")
