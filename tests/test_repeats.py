"""Repeats, leads and zones, and changing a reminder. It is Monday 2 March 2026, 09:00."""

from itertools import islice

import pytest

from bot.service.settings import Settings
from core.errors import ModelError
from core.features.agenda import reminders, scheduling
from core.features.agenda.tables import Reminder
from tests.drivers import rows, running_bot, times


@pytest.fixture
def person(person, model):
    model.error = ModelError("Reminders need no model.")
    person.say("/pause")
    return person


def coming(person, count=4):
    """The next times of the one reminder, on the user's clock."""
    with person.turn() as turn:
        (reminder,) = reminders.pending(turn)
        zone, series = turn.profile.zone, reminder.series
    found = list(filter(None, [reminder.snoozed, None if series else reminder.due]))
    if series:
        found += [occurrence.due for occurrence in islice(series.coming(), count)]
    return ", ".join(
        f"{one.astimezone(zone):%y-%m-%d %H:%M}".removeprefix("26-") for one in sorted(found)[:count]
    )


@pytest.mark.parametrize(
    ("when", "expected"),
    [
        ("every 3 days at 6pm", "03-02 18:00, 03-05 18:00, 03-08 18:00, 03-11 18:00"),
        ("every other day at 8am", "03-04 08:00, 03-06 08:00, 03-08 08:00, 03-10 08:00"),
        ("every 2 weeks on Monday and Friday at 8am", "03-06 08:00, 03-16 08:00, 03-20 08:00, 03-30 08:00"),
        ("every three weeks starting 10 March at 8am", "03-10 08:00, 03-31 08:00, 04-21 08:00, 05-12 08:00"),
        ("every 3 months on the 15th at 8am", "03-15 08:00, 06-15 08:00, 09-15 08:00, 12-15 08:00"),
        ("on the 30th of every month at 8am", "03-30 08:00, 04-30 08:00, 05-30 08:00, 06-30 08:00"),
        (
            "every 11 months starting 30 March at 8am",
            "03-30 08:00, 27-02-28 08:00, 28-01-30 08:00, 28-12-30 08:00",
        ),
        ("every year on 14 March", "03-14 09:00, 27-03-14 09:00, 28-03-14 09:00, 29-03-14 09:00"),
        ("yearly on 1 March at 8am", "27-03-01 08:00, 28-03-01 08:00, 29-03-01 08:00, 30-03-01 08:00"),
        ("every year on 29 February 2028", "28-02-29 09:00, 29-02-28 09:00, 30-02-28 09:00, 31-02-28 09:00"),
        ("on the last day of the month at 8am", "03-31 08:00, 04-30 08:00, 05-31 08:00, 06-30 08:00"),
        ("on the first Monday of the month at 8am", "04-06 08:00, 05-04 08:00, 06-01 08:00, 07-06 08:00"),
        ("every month on the last Friday at 5pm", "03-27 17:00, 04-24 17:00, 05-29 17:00, 06-26 17:00"),
        (
            "on the last working day of each month at 5pm",
            "03-31 17:00, 04-30 17:00, 05-29 17:00, 06-30 17:00",
        ),
        ("every day at 8am until Thursday", "03-03 08:00, 03-04 08:00, 03-05 08:00"),
        ("every Friday at 8am until 13 March", "03-06 08:00, 03-13 08:00"),
        ("every day at 8am, 3 times", "03-03 08:00, 03-04 08:00, 03-05 08:00"),
        ("every day at 8 two times", "03-03 08:00, 03-04 08:00"),
        ("every day at 8pm for 3 days", "03-02 20:00, 03-03 20:00, 03-04 20:00"),
        ("every 2 hours, 2 times", "03-02 11:00, 03-02 13:00"),
        ("on the first Monday of April at 9am", "04-06 09:00"),
        ("a week before 24 March", "03-17 09:00"),
        ("a month before 31 May at 8am", "04-30 08:00"),
        ("2 hours before 7pm on Friday", "03-06 17:00"),
        ("every year 3 days before 1 April", "03-29 09:00, 27-03-29 09:00, 28-03-29 09:00, 29-03-29 09:00"),
        ("tomorrow at 9am New York time", "03-03 15:00"),
        ("tomorrow at 9am Tokyo time", "03-03 01:00"),
        ("at 14:00 UTC", "03-02 15:00"),
        # America changes its clocks on 8 March, and Europe on the 29th.
        (
            "every 2 weeks on Monday at 9am New York time",
            "03-02 15:00, 03-16 14:00, 03-30 15:00, 04-13 15:00",
        ),
    ],
)
def test_when_it_comes(person, when, expected):
    assert person.say(f"remind me {when} to pay").splitlines()[0].endswith(": pay")
    assert coming(person) == expected


@pytest.mark.parametrize(
    "when",
    [
        "every 0 days at 9am",
        "every day at 9am until yesterday",
        "on the fifth Monday of April at 9am",
        "at 9am Narnia time",
        "a week before 4 March",
        "tomorrow at 9am until Friday",
    ],
)
def test_what_cannot_be_kept_gets_a_question(person, when):
    (answer,) = person.send(say=f"remind me {when} to pay")
    assert answer["kind"] == "question"
    assert "no reminders" in person.say("/reminders")


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("remind me every day at 6pm to run round the block 3 times", "run round the block 3 times"),
        ("remind me at 6pm to send weekly figures", "send weekly figures"),
        ("remind me at 6pm to pack food for 3 days", "pack food for 3 days"),
    ],
)
def test_words_about_time_that_belong_to_the_task_stay_in_it(person, line, text):
    person.say(line)
    (reminder,) = rows(person.runtime, Reminder)
    assert reminder.text == text
    assert reminder.rule is None or reminder.rule.until is None


def test_a_series_is_sent_as_often_as_asked_and_ends(person):
    person.say("remind me every day at 10am, 2 times, to take it")
    assert [at.day for at in times(person.wait(days=3))] == [2, 3]
    assert "no reminders" in person.say("/reminders")


def test_one_that_comes_ahead_names_its_events_day(person):
    person.say("remind me a day before the party on Wednesday")
    (came,) = person.wait(days=1)
    assert came["text"] == "⏰ party\nThat is ahead of tomorrow (Wed 04 Mar)."


def test_one_in_another_zone_stays_there_when_the_user_moves(person):
    person.say("remind me every day at 9am New York time to dial in")
    person.say("/profile timezone Tokyo")
    assert coming(person, 1) == "03-02 23:00"


def test_one_returns_until_it_is_done_but_not_in_the_night(person):
    person.say("remind me at 8pm to send the form until it's done")
    assert [at.hour for at in times(person.wait(hours=24))] == [20, 21, 8, 9]
    person.say("/snooze 2h")
    assert [at.hour for at in times(person.wait(hours=3))] == [11, 12]
    person.say("/done")
    assert person.wait(hours=3) == []


@pytest.mark.parametrize(
    ("when", "change", "expected"),
    [
        ("on Friday at 9am", "move the rent reminder to 11", "03-06 11:00"),
        ("on Friday at 8pm", "make that 9", "03-06 21:00"),
        ("on Friday at 9am", "reschedule the rent to Saturday", "03-07 09:00"),
        ("on Friday at 9am", "/reminders move 1 in 2 hours", "03-02 11:00"),
        ("on Friday at 9am", "/reminders move 1 every Friday", "03-06 09:00, 03-13 09:00, 03-20 09:00"),
        ("on Friday at 9am", "перенеси напоминание на завтра", "03-03 09:00"),
        ("every day at 8am", "/reminders move 1 10am", "03-03 10:00, 03-04 10:00, 03-05 10:00"),
        ("every Friday at 9am", "/reminders move 1 Thursday", "03-05 09:00, 03-13 09:00, 03-20 09:00"),
        ("every Friday at 9am", "/reminders move 1 Saturday", "03-07 09:00, 03-13 09:00, 03-20 09:00"),
    ],
)
def test_moving_keeps_what_is_not_said(person, when, change, expected):
    person.say(f"remind me {when} to pay the rent")
    person.say(change)
    assert coming(person, 3) == expected


def test_a_move_into_the_past_asks_and_the_reminder_stands_meanwhile(person):
    person.say("remind me at 5pm to pay the rent")
    assert "has passed" in person.say("/reminders move 1 8am")
    assert coming(person) == "03-02 17:00"
    person.say("tomorrow")
    assert coming(person) == "03-03 08:00"


@pytest.mark.parametrize(
    "line", ["/reminders rename 1 Pay the landlord", "change the rent reminder to say Pay the landlord"]
)
def test_rewording_keeps_the_time(person, line):
    person.say("remind me at 5pm to pay the rent")
    assert person.say(line) == "I'll remind you today (Mon 02 Mar) at 17:00: Pay the landlord"


def test_the_limit_is_refused_with_a_remedy_and_a_long_list_is_paged(person):
    with person.turn() as turn:
        turn.db.add_all(Reminder(user_id=1, text=f"r{n}", due=turn.at.replace(year=2027)) for n in range(499))
    assert person.say("remind me at 5pm to call").startswith("I'll remind you")
    assert f"{scheduling.MAX_OPEN} reminders, the most" in person.say("remind me at 6pm to cook")
    pages = [person.say(f"/reminders page {number}") for number in range(1, 26)]
    assert sum(line.startswith("#") for page in pages for line in page.splitlines()) == 500
    assert max(map(len, pages)) < 2000


@pytest.mark.parametrize(
    "original",
    [
        {"text": "Bring the blue folder.\nRoom 4, at 5pm"},
        {
            "caption": "Bring the blue folder.\nRoom 4, at 5pm",
            "forward_origin": {"type": "hidden_user", "date": 1, "sender_user_name": "x"},
        },
    ],
)
def test_a_reply_keeps_the_text_of_the_message_that_it_is_about(api, model, original):
    replied = {"message_id": 1, "date": 1, "chat": {"id": 11, "type": "private"}, **original}
    with running_bot(api, Settings(), model) as bot:
        bot.say(11, "/pause", 2)
        assert (
            "(Tue 03 Mar) at 09:00"
            in bot.say(11, "remind me about this tomorrow", reply_to_message=replied)["text"]
        )
        reminder = bot.exchange(11, lambda: bot.clock.move_to(bot.clock.now().replace(day=3)))
        assert reminder["text"] == "⏰ Bring the blue folder.\nRoom 4, at 5pm"
