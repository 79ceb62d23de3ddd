"""Every action is taken back whole, and nothing else with it."""

import pytest

from bot.service.settings import Settings
from core.actions import undo
from tests.doubles.bot_api import labels
from tests.drivers import running_bot, snapshot

SET_UP = (
    "/profile interests coffee, jazz",
    "/profile goals learn Welsh, finish the shed",
    "/list shopping add milk\neggs",
    "/list todo add buy milk",
    "/list todo add tax return by Friday",
    "remind me at 5pm to buy milk",
    "remind me every day at 8pm to stretch",
    "my sister is called Mira",
    "I have an interview on Thursday",
    "/project shed: bought wood",
    "/coach went for a run",
    "/status reading",
    "/source webhook",
    "/pause 1h",
    "/nudge",
)
ACTIONS = (
    "/list shopping add tea",
    "/list books add Dune",
    "/list shopping clear",
    "/list goals clear",
    "/list shopping done milk",
    "/list goals done shed",
    "/list shopping remove eggs",
    "/list todo rename tax: file the return",
    "/list todo move tax: goals",
    "/list todo due tax: none",
    "/list todo length tax: 2h",
    "I need to ring the bank by Wednesday",
    "I've finished the tax return",
    "the interview got moved to Friday",
    "the interview was cancelled",
    "I have a recital tomorrow at 7pm",
    "remind me every other Tuesday at 7pm to put the bins out",
    "/reminders move 1 tomorrow",
    "/reminders move 2 9pm",
    "/reminders rename 1 buy cream",
    "/reminders cancel 2",
    "/reminders cancel all",
    "/snooze #1 1h",
    "/done #1",
    "/status cooking for 45m",
    "/status clear",
    "heading into a meeting for an hour",
    "/pause",
    "/resume",
    "/quiet off",
    "/brief 07:30",
    "/mute weather",
    "/mute football",
    "/react no",
    "/profile timezone Tokyo",
    "/profile interests chess",
    "/profile goals run a 10k",
    "/answer tone dry",
    "nothing before noon, and keep it short",
    "I switched from coffee to tea",
    "I love opera",
    "Sorry, her name is Nora, not Mira",
    "/believe #3 no",
    "/memory correct 1 cocoa",
    "/rate timing 0",
    "/rewrite Stand up.",
    "/coach swam",
    "/coach #1 rest",
    "/coach off",
    "/project boat: sanded it",
    "/project close shed",
    "/source calendar https://calendar.invalid/basic.ics",
    "/source webhook",
    "/source webhook off",
)


def test_each_action_changes_something_and_undo_puts_all_of_it_back(database, person, monkeypatch):
    monkeypatch.setattr(person.runtime.watcher, "look", lambda *_: None)  # No source is fetched.
    for line in SET_UP:
        person.send(say=line)
    before = snapshot(person.runtime)
    for line in ACTIONS:
        person.send(say=line)
        assert snapshot(person.runtime) != before, line
        assert person.say("/undo").startswith("Undone: “"), line
        assert snapshot(person.runtime) == before, line


def test_undo_goes_back_step_by_step_across_a_restart_and_says_what_each_was(person):
    person.say("/list todo add paint")
    person.say("/today")
    person.say("/list todo rename paint: paint the door")
    person.restart()
    assert person.say("undo") == "Undone: “Renamed “paint” to: paint the door”"
    assert person.say("/undo") == "Undone: “Added to todo: paint”"
    assert person.say("/undo") == "There is nothing to undo."


def test_an_old_button_undoes_its_own_action_once_and_for_its_owner_only(api, model):
    with running_bot(api, Settings(), model) as bot:
        tone = bot.say(11, "/profile tone dry", 2)
        bot.say(11, "/profile routine shifts")
        bot.say(22, "/help", 2)
        assert "undone already" in bot.tap(22, tone, "Undo")
        as_sent = dict(tone)
        assert bot.press(11, tone, "Undo")["text"] == "Undone: “Tone: dry.”"
        assert "undone already" in bot.tap(11, as_sent, "Undo")
        profile = bot.say(11, "/profile")["text"]
        assert "Routine: shifts" in profile
        assert "Tone: not set" in profile


def test_a_later_change_is_not_overwritten(person):
    person.say("/list todo add paint")
    person.say("/list todo rename paint: paint the door")
    person.say("/list todo rename paint: paint the gate")
    assert "changed since" in person.say("/undo #2")
    assert person.say("/list todo") == "• paint the gate"


def test_a_project_is_not_taken_from_under_its_later_entries(database, person):
    person.say("/project shed: bought wood")
    person.say("/project shed: built the roof")
    assert "changed since" in person.say("/undo #1")
    assert "bought wood" in person.say("/project shed")


def test_a_taste_is_confirmed_in_its_own_words_with_a_button(api, model):
    with running_bot(api, Settings(), model) as bot:
        reply = bot.say(11, "I love opera", 2)
        assert (reply["text"], labels(reply)) == ("Noted: “I love opera”.", ["↩ Undo"])
        bot.press(11, reply, "Undo")
        assert "no beliefs" in bot.say(11, "/memory")["text"]


def test_forgetting_is_not_undone_and_does_not_make_undo_skip_a_step(person):
    person.say("/list todo add paint")
    person.say("I love poker")
    person.say("/forget poker")
    person.say("yes")
    assert "gone for good" in person.say("/undo")
    assert person.say("/list todo") == "• paint"
    assert person.say("/undo") == "Undone: “Added to todo: paint”"


def test_a_refused_action_leaves_nothing_to_undo(person):
    assert "limit is 500" in person.say("/list todo add fine\n" + "x" * 501)
    assert person.say("/undo") == "There is nothing to undo."
    assert "nothing on todo" in person.say("/list todo")


@pytest.mark.parametrize("why", ["too many", "too old"])
def test_old_steps_are_dropped(person, monkeypatch, why):
    monkeypatch.setattr(undo, "KEPT", 2)
    person.say("/list todo add first")
    if why == "too old":
        person.come_back(days=31)
    else:
        person.say("/list todo add second")
        person.say("/list todo add third")
    assert "too old" in person.say("/undo #1")


def test_the_id_of_an_undone_reminder_is_not_given_again(person):
    person.say("remind me at 5pm to call")
    person.say("/undo")
    person.say("remind me at 6pm to cook")
    assert "no such reminder" in person.say("/reminders cancel 1")
