"""Plans, tasks and questions about them, with no model. It is Monday 2 March 2026, 09:00."""

from datetime import date

import pytest

from core.features.agenda.tables import Appointment, Task
from tests.drivers import rows


def tell(person, line):
    """The confirmation, after a "yes" if the tagger is in doubt."""
    answer = person.say(line)
    return person.say("yes") if "?" in answer else answer


def tasks(person):
    return [(task.text, task.due) for task in rows(person.runtime, Task) if not task.closed_at]


def test_free_time_of_a_length_is_within_waking_hours(person):
    person.say("put the course on 9 March from 9am to 6pm in my calendar")
    assert person.say("when am I free for 2 hours next week?").splitlines()[:3] == [
        "Mon 09 Mar – Sun 15 Mar: free for 2 hr",
        "Mon 09 Mar: 18:00–22:00",
        "Tue 10 Mar: 08:00–22:00",
    ]
    assert person.say("do I have 90 minutes free on Friday?").endswith("Free: 08:00–22:00")


def test_on_sunday_evening_the_week_is_the_coming_one_with_its_clash(person):
    person.say("/pause")
    person.say("put the review on 10 March at 10am in my calendar")
    person.say("put the vet on 10 March at 10:30am in my calendar")
    person.come_back(days=6, hours=10)
    week = person.send(say="whats my week look like? any problems?")[0]["text"]
    assert week.startswith("Tomorrow (Mon 09 Mar)")
    assert "⚠️ Two events overlap on Tue 10 Mar" in week


def test_a_reminder_takes_its_time_from_the_event_that_it_names(person):
    person.say("put dentist check-up on Thursday at 3pm in my calendar")
    for line, when in (
        (
            "remind me the evening before the dentist to pack the card",
            "19:00: pack the card",
        ),
        ("remind me to floss the night before the dentist", "Wed 04 Mar at 2"),
        ("remind me the morning of the dentist to skip coffee", "Thu 05 Mar at 09:00"),
    ):
        assert when in person.say(line)
    person.say("/list")
    assert "Thu 05 Mar at 19:00: pack the card" in person.say("move the check-up to Friday")


def test_a_plan_or_a_task_says_whose_it_is(person):
    assert tell(person, "Mia has a maths test tomorrow").startswith("On your agenda: maths test (Mia), ")
    tell(person, "I have a maths test tomorrow")
    tell(person, "my flight is on Friday at 6pm")
    tell(person, "Leo's dentist appointment is on Friday at 3")
    assert [event.whom for event in rows(person.runtime, Appointment)] == ["Mia", "", "", "Leo"]
    assert "maths test (Mia)" in person.nudge()["text"]
    tell(person, "Jonas needs to hand in the form by Friday")
    assert tasks(person) == [("hand in the form (Jonas)", date(2026, 3, 6))]


def test_a_day_between_two_tasks_is_that_of_the_first_and_a_remark_ticks_one_off(person):
    tell(person, "todo: pay the class trip by thursday, book summer holiday, call the plumber")
    others = [("book summer holiday", None), ("call the plumber", None)]
    assert tasks(person) == [("pay the class trip", date(2026, 3, 5)), *others]
    assert tell(person, "paid the class trip") == "Ticked off on todo: pay the class trip"
    assert tasks(person) == others


@pytest.mark.parametrize("opening", ["", "I need to "])
def test_a_task_is_not_cut_in_two(person, opening):
    tell(person, f"{opening}finish the forecast slides by wednesday")
    assert tasks(person) == [("finish the forecast slides", date(2026, 3, 4))]


def test_a_timers_bare_number_is_minutes(person):
    assert "at 09:10" in person.say("set a timer for 10")
    assert person.say("set a timer for 1:30").startswith("When should I remind you?")
