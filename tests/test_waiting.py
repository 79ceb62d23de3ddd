"""A matter waits for a good moment, shares it with others, and is not lost if none comes."""

from datetime import timedelta

import pytest

from bot.service.settings import Settings
from core.nudging import rules
from core.nudging.scorer import labels as evidence
from core.nudging.scorer import week
from core.store import nudges
from tests.doubles.bot_api import labels
from tests.drivers import reasons, running_bot, times


@pytest.fixture
def settled(person):
    """Past the first hour, in which anything is sent at once."""
    for command in ("/pause", "/mute ideas", "/moment no weekdays 8-22"):
        person.say(command)
    person.wait(hours=1)
    person.say("/resume")
    return person


def test_matters_that_share_a_moment_go_in_one_message(settled):
    settled.say("/moment yes weekdays 13-15")
    for task in ("ring the bank", "pay the rent"):
        settled.say(f"/list todo add {task} by today")
    (nudge,) = settled.wait(hours=11)
    assert 12 <= times([nudge])[0].hour < 15
    assert nudge["text"].splitlines()[:2] in (
        ["Due today: ring the bank.", "• Due today: pay the rent."],
        ["Due today: pay the rent.", "• Due today: ring the bank."],
    )


def test_a_matter_that_the_model_declines_does_not_ride_along(settled, model, monkeypatch):
    monkeypatch.setattr(
        model, "choose", lambda chat, *rest, adapter: [int("rent" not in chat[-1]["content"]), 0]
    )
    settled.say("/moment yes weekdays 13-15")
    for task in ("ring the bank", "pay the rent"):
        settled.say(f"/list todo add {task} by today")
    assert [one["text"] for one in settled.wait(hours=11)] == [
        "Due today: ring the bank.\nFrom your todo list"
    ]


def test_each_matter_of_a_shared_message_has_its_own_done(api, model):
    with running_bot(api, Settings(), model) as bot:
        bot.say(11, "/moment yes weekdays 9-13", 2)
        for command in ("/mute ideas", "/skip all", "/list todo add ring the bank by today"):
            bot.say(11, command)
        bot.say(11, "/list todo add pay the rent by today")
        nudge = bot.exchange(11, lambda: bot.wait(hours=2))
        assert labels(nudge)[:4] == ["✓ Done", "⏳ Not now", "✕ Not this", "✓ pay the rent"]
        assert bot.tap(11, nudge, "✓ Done") == "Ticked off on todo: ring the bank"
        bot.when_shown(nudge, "Undo")
        assert "Ticked off on todo: pay the rent" in bot.press(11, nudge, "✓ pay the rent")["text"]


def test_a_window_that_closes_without_a_good_moment_ends_in_a_silent_message(settled):
    settled.say("/list todo add ring the bank by today")
    (nudge,) = settled.wait(hours=13)
    assert nudge["silent"] is True
    assert "15:00" < nudge["at"][11:16] < "22:00"
    assert "without a sound" in settled.say("/why")


def test_telegram_is_told_to_make_no_sound(api, model):
    with running_bot(api, Settings(), model) as bot:
        bot.say(11, "/moment no weekdays 8-22", 2)
        for command in ("/mute ideas", "/skip all", "/list todo add ring the bank by today"):
            assert not bot.say(11, command)["disable_notification"]
        assert bot.exchange(11, lambda: bot.wait(hours=13))["disable_notification"] is True


def test_what_cannot_wait_rings_even_at_a_bad_moment(settled):
    settled.say("/list shopping add oats")
    settled.send(status="at the supermarket")
    (nudge,) = settled.wait(minutes=30)
    assert ("oats" in nudge["text"], "silent" in nudge) == (True, False)


def test_what_the_brief_can_carry_waits_for_it(settled):
    settled.say("/brief 08:00")
    settled.say("My sister Mira's birthday is on 5 March")
    sent = settled.wait(days=3)
    assert {one["reason"] for one in sent} == {"brief"}
    assert "Mira" in sent[0]["text"]


def test_what_can_lapse_is_not_sent_at_a_bad_moment(settled):
    settled.say("/profile goals run a 10k")
    settled.say("/list todo add oil the gate")
    settled.say("/list todo add send the report by Sunday")
    assert settled.wait(days=4) == []


def test_a_break_is_the_end_of_an_event_or_of_a_talk(person):
    def is_break():
        with person.turn() as turn:
            return week.is_break(turn, rules.CONVERSATION_LINGERS)

    person.say("/pause")
    person.say("/status in a meeting for 30 minutes")
    found = []
    for minutes in (20, 15, 30):
        person.wait(minutes=minutes)
        found.append(is_break())
    person.send(say="what a morning")
    person.wait(minutes=12)
    assert [*found, is_break()] == [False, True, False, True]


def test_a_quick_answer_and_writing_first_are_weak_signs(person):
    person.say("/pause")
    first = person.nudge()
    person.wait(hours=2)
    person.send(say="what a morning")
    person.say(f"/another #{first['id']}")
    person.say("/rate preference 1")
    person.say(f"/another #{first['id']}")
    person.wait(hours=3)
    person.say("/rate preference 1")
    with person.turn() as turn:
        found = evidence.gather(turn, nudges.latest(turn, 9)[::-1], week.Week.of(turn))
    weak = [(label.at - found[0].at, label.welcome) for label in found if label.rater == evidence.SIGN]
    assert sorted(weak) == [(timedelta(hours=2), welcome) for welcome in (False, True, True)]


def test_one_thumb_down_rests_suggestions_for_a_week_if_there_are_real_reasons(eager):
    eager.say("/list todo add send the report by 8 March")
    eager.say("/mute tasks")
    eager.say("/profile goals run a 10k, learn Spanish")
    eager.say("/mute ideas")
    eager.say("/pause")
    eager.wait(days=2, hours=1)
    assert eager.nudge(preference=0)["reason"] == "goal"
    eager.say("/resume")
    assert "goal" not in reasons(eager.wait(days=2))
    assert eager.nudge()["reason"] == "goal"
