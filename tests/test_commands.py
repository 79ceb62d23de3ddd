from datetime import timedelta

import pytest

from core.conversation.registry import MENU
from core.errors import InputError
from core.features.profile import parsing
from core.language.times.durations import duration
from core.store.tables import Feedback, Message
from tests.drivers import rows


def profile(person):
    with person.turn() as turn:
        return turn.profile


def test_the_interview_fills_the_profile(person, model):
    person.send(say="/start")
    assert "/skip" in person.say("Atlantis")
    assert "America/New_York, where it is 03:00" in person.say("new york")
    for answer in ["nurse, early shifts", "9pm to 5am", "baking, jazz", "/skip", "3 a day"]:
        person.say(answer)
    assert "All set" in person.say("dry")
    for answer in ["/profile personality", "yes", "no", "skip", "/skip all"]:
        person.say(answer)
    assert profile(person).model_dump(mode="json", exclude_defaults=True) == {
        "timezone": "America/New_York",
        "routine": "nurse, early shifts",
        "quiet": [{"start": "21:00:00", "end": "05:00:00"}],
        "interests": ["baking", "jazz"],
        "per_day": 3,
        "tone": "dry",
        "traits": {"openness": True, "conscientiousness": False},
    }
    assert model.prompts == []
    person.nudge()
    for fact in ("early shifts", "baking", "dry", "low conscientiousness"):
        assert fact in model.last_prompt


@pytest.mark.parametrize("command", MENU)
def test_every_command_works_during_the_interview(person, command):
    person.send(say="/start")
    assert "don't know /" not in person.say(f"/{command}@tact_bot")


def test_a_question_during_the_interview_is_chat_and_the_interview_goes_on(person, model):
    person.send(say="/start")
    person.say("why is the sky blue?")
    assert "/help" in person.say("what can you do?")
    person.say("/status")
    assert len(model.prompts) == 1
    assert "Europe/Paris" in person.say("Paris")


def test_a_field_is_edited_by_question_or_in_one_line(person):
    person.say("/profile goals")
    assert person.say("save 1,000 euros; and sleep more") == "Goals: save 1,000 euros, sleep more."
    person.say("/profile tone brisk")
    assert "Tone: brisk" in person.say("/profile")
    person.say("/profile goals none")
    assert profile(person).goals == ()


def test_a_status_is_shown_until_it_expires(person):
    person.say("/pause")
    person.say("/status waiting for a friend for 45m")
    assert "waiting for a friend (since 09:00, until 09:45)" in person.say("/status")
    person.wait(minutes=45)
    assert "don't know" in person.say("/status")


def test_ratings_can_be_changed_and_count_once(person):
    person.nudge()
    for command in ("/rate timing 0", "/rate timing 0", "/rate rest", "/rate preference 0"):
        person.say(command)
    (feedback,) = rows(person.runtime, Feedback)
    assert feedback.marks == {"preference": False, "frequency": True, "timing": False, "communication": True}


def test_a_rewrite_that_starts_with_a_number_is_text(person):
    person.nudge()
    person.say("/rewrite 5 minutes outside?")
    assert rows(person.runtime, Feedback)[0].rewrite == "5 minutes outside?"


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ("/frobnicate", "/help"),
        ("/pause soonish", "/pause 2h"),
        ("/quiet 25:00-08:00", "22:00-08:00"),
        ("/quiet 11-7", "11am or 11pm"),
        ("/profile frequency 20", "1 to 8"),
        ("/profile frequency 2 an hour", "a day"),
        ("/profile shoe 42", "interests"),
        ("/rate all", "/nudge"),
        ("/rate #99999999999999999999999 all", "No nudge has the id"),
        ("/status " + "x" * 201, "limit is 200"),
        ("/profile routine " + "x" * 301, "limit is 300"),
        ("  ", "type it"),
    ],
)
def test_bad_input_gets_a_remedy_and_changes_nothing(person, model, text, remedy):
    person.send()
    before = profile(person)
    assert remedy in person.say(text)
    assert profile(person) == before
    assert model.prompts == []


def test_a_message_that_keeps_failing_is_kept_and_the_user_is_told(person, model):
    model.error = ZeroDivisionError()
    assert "I failed" in person.say("hello")
    assert "hello" in [message.text for message in rows(person.runtime, Message)]


@pytest.mark.parametrize(
    ("text", "minutes"),
    [("90m", 90), ("1h 30m", 90), ("1,5 hours", 90), ("half an hour", 30), ("a day", 1440)],
)
def test_durations(text, minutes):
    assert duration(text) == timedelta(minutes=minutes)


@pytest.mark.parametrize(
    "text", ["23:00-07:00", "23-7", "11pm to 7am", "from 23.00 until 7.00", "23:00 07:00"]
)
def test_quiet_hours(text):
    assert str(parsing.quiet_hours(text)) == "23:00–07:00"


@pytest.mark.parametrize(
    ("text", "zone"),
    [("berlin", "Europe/Berlin"), ("UTC+3", "Etc/GMT-3"), ("gmt -5", "Etc/GMT+5"), ("utc", "UTC")],
)
def test_time_zones(text, zone):
    assert parsing.timezone(text) == zone


def test_a_zone_is_not_guessed():
    with pytest.raises(InputError):
        parsing.timezone("UTC+5:30")
