from datetime import datetime, timedelta
from pathlib import Path

import pytest

from bot.service.settings import Settings
from core.errors import ModelError
from core.features.agenda import reminders
from tests.doubles.bot_api import labels
from tests.drivers import running_bot

LINES = Path(__file__).with_name("phrasings.txt").read_text("utf-8").splitlines()
PHRASINGS = [line.split(" | ") for line in LINES if not line.startswith("#")]


@pytest.fixture(autouse=True)
def _no_model(model):
    model.error = ModelError("Reminders need no model.")


def at(person, moment):
    person.now = datetime.fromisoformat(moment)


def stored(person):
    with person.turn() as turn:
        return reminders.pending(turn)


def came(messages):
    assert {message["kind"] for message in messages} <= {"reminder"}
    return [message["at"] for message in messages]


@pytest.mark.parametrize("row", PHRASINGS, ids=lambda row: row[0])
def test_phrasings(person, row):
    line, due, *rest = row
    at(person, "2026-03-04T14:20+01:00")
    (answer,) = person.send(say=line)
    if due == "?":
        assert (answer["kind"], stored(person)) == ("question", [])
        return
    (reminder,) = stored(person)
    with person.turn() as turn:
        zone = turn.profile.zone
    times = [reminder.due.astimezone(zone)]
    if rule := reminder.rule:
        times.append(rule.after(times[0], times[0]).due.astimezone(zone))
    first, *next_time = (f"{one:%m-%d %H:%M}" for one in times)
    assert [first, reminder.text, *next_time] == [due, *rest]
    assert due[-5:] in answer["text"]


@pytest.mark.parametrize(
    ("line", "answers", "confirmed"),
    [
        ("remind me to call", ["tomorrow", "9"], "tomorrow (Tue 03 Mar) at 09:00: call"),
        ("remind me tomorrow at 6 to call", ["pm"], "tomorrow (Tue 03 Mar) at 18:00: call"),
        ("remind me today at 8am to call", ["tomorrow"], "tomorrow (Tue 03 Mar) at 08:00: call"),
        ("remind me later to call", ["in 20 minutes please"], "today (Mon 02 Mar) at 09:20: call"),
        ("remind me every Friday to call", ["10am"], "every Fri, next Fri 06 Mar at 10:00: call"),
        ("напомни завтра позвонить", ["в 7 вечера"], "завтра (вт 03 мар.) в 19:00: позвонить"),
    ],
)
def test_a_question_is_answered_in_words(person, line, answers, confirmed):
    assert [person.say(text) for text in (line, *answers)][-1].endswith(confirmed)


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("remind me what I said about Mira", "I don't know"),
        ("that reminds me of home at 5", "I have kept your message"),
    ],
)
def test_what_is_no_request_is_chat(person, line, answer):
    assert person.say(line).startswith(answer)


def test_the_model_is_shown_no_confirmation_to_imitate(person, model):
    person.say("remind me at 5pm to call the bank")
    person.say("hello")
    assert "bank" not in model.last_prompt


def test_a_question_that_is_passed_over_sets_nothing_and_says_so(person):
    person.say("remind me to call")
    assert "have not set" in person.send(say="how are you")[0]["text"]
    assert stored(person) == []


def test_it_passes_pause_quiet_hours_and_a_busy_status_by(person):
    person.say("/pause")
    person.say("/status driving for 20h")
    person.say("remind me at 11:30pm to take the pill")
    assert came(person.wait(hours=24)) == ["2026-03-02T23:30:00+01:00"]


def test_scenario_5_a_weekday_reminder_leaves_saturday_in_peace(person, model):
    at(person, "2026-03-06T18:00+01:00")
    person.say("remind me every weekday at 9 to check the post")
    model.error, model.outputs = None, ["Nothing is due today, so enjoy your weekend."] * 500
    assert person.wait(hours=54) == []
    assert len(model.outputs) < 500
    assert came(person.wait(hours=10)) == ["2026-03-09T09:00:00+01:00"]


def test_scenario_11_the_clocks_change(person):
    at(person, "2026-10-23T08:00+02:00")
    person.say("remind me on weekdays at 09:00 to start")
    assert came(person.wait(hours=41, minutes=30)) == ["2026-10-23T09:00:00+02:00"]
    assert "at 02:30" in person.say("remind me in 2 hours to look")
    assert person.wait(minutes=119) == []
    assert came(person.wait(minutes=1)) == ["2026-10-25T02:30:00+01:00"]
    assert came(person.wait(hours=31)) == ["2026-10-26T09:00:00+01:00"]


def test_a_repeating_one_follows_its_user_to_another_zone(person):
    person.say("remind me every day at 8pm to call")
    person.say("/profile timezone Tokyo")
    assert came(person.wait(hours=12)) == ["2026-03-02T20:00:00+09:00"]


def test_scenario_12_all_survive_a_restart_and_a_missed_one_comes_once_marked_late(person):
    for when in ("at 10am to eat", "every day at 11am to walk", "on Friday at 9am to pay"):
        person.say(f"remind me {when}")
    person.restart()
    person.now += timedelta(days=3)
    assert [message["text"] for message in person.send()] == [
        "⏰ eat\nThis is late: it was due at Mon 02 Mar 10:00.",
        "⏰ walk\nThis is late: it was due at Mon 02 Mar 11:00.",
    ]
    person.restart()
    assert [message["text"] for message in person.wait(hours=25)] == ["⏰ walk", "⏰ pay"]


def test_scenario_13_a_confirmed_one_is_listed_and_a_past_time_gets_a_question(person):
    assert "today (Mon 02 Mar) at 20:00" in person.say("remind me at 8pm to take my insulin")
    (question,) = person.send(say="remind me at 8am to take my statin")
    assert (question["kind"], question["text"][:16]) == ("question", "08:00 has passed")
    listed = person.say("/reminders")
    assert "#1 today (Mon 02 Mar) at 20:00: take my insulin" in listed
    assert "statin" not in listed


@pytest.mark.parametrize(
    "line",
    [
        "/reminders cancel 1",
        "cancel the bank reminder",
        "don't remind me about the bank",
        "I already called the bank",
    ],
)
def test_cancelling(person, line):
    person.say("remind me at 5pm to call the bank")
    person.say("remind me at 6pm to call Mum")
    assert person.say(line) == "Cancelled the reminder: call the bank"
    assert [reminder.text for reminder in stored(person)] == ["call Mum"]


@pytest.mark.parametrize("line", ["I walked past the bank", "I haven't called the bank", "I called Dad"])
def test_talk_of_a_task_does_not_cancel_it(person, line):
    person.say("remind me at 5pm to call the bank")
    person.say(line)
    assert len(stored(person)) == 1


def test_the_buttons_work_for_their_owner_alone(api, model):
    with running_bot(api, Settings(), model) as bot:
        question = bot.say(11, "remind me at 8am to eat <b>& drink", 2)
        assert "tomorrow (Tue 03 Mar) at 08:00" in bot.press(11, question, "08:00")["text"]
        reminder = bot.exchange(11, lambda: bot.clock.move_to(bot.clock.now() + timedelta(hours=23)))
        assert (reminder["text"], len(labels(reminder))) == ("⏰ eat <b>& drink", 3)
        bot.say(22, "/reminders", 2)
        assert "no such reminder" in bot.tap(22, reminder, "Done")
        assert "until 08:10" in bot.press(11, reminder, "10 min")["text"]
    with running_bot(api, Settings(), model, at=bot.clock.now()) as bot:
        again = bot.exchange(11, lambda: bot.wait(minutes=10))
        assert bot.tap(11, again, "Done") == "Done: eat <b>& drink"
        assert "no reminders" in bot.say(11, "/reminders")["text"]
