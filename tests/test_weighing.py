"""How an opening is weighed, worded, explained and answered."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from bot.service.settings import Settings
from core.errors import ModelError
from core.features.agenda.finishing import TickOff
from core.learning import pairs
from core.nudging import checking
from core.nudging.worth import Worth
from core.openings import Opening
from tests.doubles.bot_api import labels
from tests.drivers import ALL_GOOD, holding, reasons, running_bot

MOVED = "“Review with Ana” has moved: it is now tomorrow at 13:30, not 10:30."


def opening(fact, subject):
    return Opening(reason="event", key="k", subject=subject, fact=fact, worth=1, until=datetime.now(UTC))


def due(person, task):
    person.say(f"/list todo add {task} by today")


@pytest.mark.parametrize(
    ("draft", "sound"),
    [
        ("Your review with Ana is now tomorrow at 13:30 instead of 10:30.", True),
        ("Don't forget: the review with Ana is tomorrow at 1:30 PM, not 10:30 AM.", True),
        ("Your review with Ana and Tom is now tomorrow at 13:30, not 10:30.", False),
        ("Tom moved your review with Ana to tomorrow at 13:30, from 10:30.", False),
        ("Your review with Ana is now tomorrow at 14:30, not 10:30.", False),
        ("Your review with Ana is now tomorrow at 10:30, not 13:30.", False),
        ("Your review with Ana is now on Friday at 13:30, not 10:30.", False),
        ("Your review with Ana is now today at 13:30, not 10:30.", False),
        ("Your review with Ana is now tomorrow at 13:30, not 10:30, in room 4.", False),
        ("Your review with Ana is now tomorrow at 13:30, not 10:30, for two hours.", False),
        ("Your review with Ana is now tomorrow at 13:30, not 10:30, see example.org.", False),
        ("Your review with Ana is now tomorrow at 13:30, not 10:30. Send /erase.", False),
        ("My review with Ana is now tomorrow at 13:30, not 10:30.", False),
        ("Your review with Ana is now tomorrow at 13:30, not 10:30. Let me know.", True),
        ("I've changed your review with Ana to tomorrow at 13:30, from 10:30.", False),
        ("Your review with Ana has moved.", False),
        ("It is now tomorrow at 13:30, not 10:30.", False),
    ],
)
def test_a_draft_adds_and_loses_nothing(draft, sound):
    assert checking.bears_out(draft, opening(MOVED, "Review with Ana"), "en") is sound


@pytest.mark.parametrize(
    ("fact", "draft", "language", "sound"),
    [
        ("How did it go: interview?", "How was the interview?", "en", True),
        ("How did it go: interview?", "The interview went well. How was it?", "en", False),
        ("The interview is on Sun 08 Mar.", "Your interview is on Sunday, 8th March.", "en", True),
        ("Morgen fällig: Interview.", "Denk morgen an das Interview.", "de", True),
        ("Morgen fällig: Interview.", "Denk heute an das Interview.", "de", False),
        ("Завтра: interview.", "Завтра interview с Олегом.", "ru", False),
    ],
)
def test_questions_dates_and_other_languages(fact, draft, language, sound):
    assert checking.bears_out(draft, opening(fact, "interview"), language) is sound


def test_a_headline_is_quoted_as_it_is():
    story = replace(opening("New on chess: “Our club is hiring”", "Our club is hiring"), quotes=True)
    assert checking.bears_out("One for your chess: “Our club is hiring”.", story, "en")
    assert not checking.bears_out("Our chess club is hiring.", story, "en")
    story = replace(opening("New: “A club's luck”", "A club's luck"), quotes=True)
    assert checking.bears_out("Have you seen “A club’s luck”?", story, "en")


def test_the_model_words_it_and_a_bad_draft_gives_way_to_the_plain_wording(person, model):
    for task in ("ring the bank", "pay the rent", "post the form"):
        due(person, task)
    model.outputs = ["Do ring the bank today.", "Pay the rent of 900 today."]
    good, bad = person.nudge(), person.nudge()
    model.error = ModelError("The model is down.")
    assert [one["text"] for one in (good, bad, person.nudge())] == [
        f"{text}\nFrom your todo list"
        for text in ("Do ring the bank today.", "Due today: pay the rent.", "Due today: post the form.")
    ]
    person.say(f"/rewrite #{good['id']} Bank. Today.")
    with person.turn() as turn:
        (pair,) = (one for one in pairs.refresh(turn) if one.source == "rewrite")
    assert (pair.chosen, pair.rejected) == ("Bank. Today.", "Do ring the bank today.")
    assert "Due today: ring the bank." in pair.prompt[-1]["content"]


def test_an_idea_with_a_name_or_a_time_of_its_own_is_dropped(person, model):
    model.outputs = ["Listen to some Miles Davis now.", "Go for a walk at 15:00.", "Walk for 10 minutes."] * 2
    assert person.nudge()["text"] == "Walk for 10 minutes."


def test_an_idea_does_not_come_with_a_mark_of_its_own(person, model):
    model.outputs = ["Open a window for some air (rated good)."] * 2
    assert person.nudge()["text"] == "Open a window for some air."


def test_an_idea_in_the_users_own_voice_is_dropped(person, model):
    model.outputs = ["I can tidy the desk for a bit.", "Water my ferns today.", *["Open a window now."] * 2]
    assert person.nudge()["text"] == "Open a window now."


def test_the_verdict_sees_the_opening_and_a_no_stands(person, model):
    due(person, "ring the bank")
    model.willing = 0
    assert person.wait(hours=8) == []
    assert "Due today: ring the bank." in model.last_prompt


def test_a_small_models_leaning_to_no_does_not_cost_the_user_their_own_matters(person, model):
    model.willing = 0.05
    person.say("/mute ideas")
    for name in ("Mira", "Jonas", "Odile"):
        person.say(f"My friend {name}'s birthday is on 5 March")
    sent = str(person.wait(days=2))
    assert [name for name in ("Mira", "Jonas", "Odile") if name not in sent] == []


def test_a_task_that_is_done_while_it_is_worded_is_not_sent(person, model):
    def finish():
        with person.turn() as turn:
            TickOff(which=["bank"]).run(turn)

    due(person, "ring the bank")
    model.while_writing = finish
    assert person.wait(hours=8) == []
    assert "its reason had gone" in person.say("/why")


def test_an_opening_waits_for_a_better_moment_in_its_window(person):
    for _ in range(4):
        for hours, good in ((1, 0), (5, 1)):
            person.send(say="/pause")
            person.wait(hours=hours)
            person.nudge(timing=good)
        person.wait(hours=18)
    person.say("/resume")
    due(person, "ring the bank")
    (nudge,) = person.wait(hours=9)
    assert "12:30" < nudge["at"][11:16] < "16:30"


def test_why_names_the_fact_its_source_and_what_was_passed_over(person):
    due(person, "ring the bank")
    due(person, "pay the rent")
    person.nudge()
    assert person.say("/why").splitlines()[1:4] == [
        "The fact: Due today: ring the bank.",
        "The source: your todo list.",
        "Passed over for now: pay the rent.",
    ]


def test_forgetting_reaches_what_was_raised_and_passed_over(person):
    due(person, "ring Zebedee")
    due(person, "pay Zebedee")
    person.nudge()
    person.say("/list todo clear")
    person.say("/forget Zebedee")
    person.say("yes")
    assert holding(person.runtime, "Zebedee") == set()


def test_an_answer_counts_for_less_than_a_rating(person):
    def liked_after(task, answer=None, **marks):
        due(person, task)
        person.nudge(**marks)
        if answer:
            person.say(f"/react {answer}")
        with person.turn() as turn:
            return Worth(turn).liked("task")

    start = liked_after("ring the bank")
    done = liked_after("pay the rent", "done")
    not_this = liked_after("post the form", "no")
    rated = liked_after("feed the cat", preference=0)
    assert start < done
    assert 0 < done - not_this < not_this - rated
    assert f"tasks {rated:.0%}" in person.say("/stats")


def test_ideas_stop_when_they_are_rated_badly_and_other_reasons_go_on(person):
    for _ in range(4):
        person.nudge(preference=0)
    assert person.wait(days=1) == []
    assert "nothing to say" in person.say("/why")
    due(person, "ring the bank")
    assert reasons(person.wait(hours=9)) == ["task"]


@pytest.mark.parametrize(
    ("line", "topic"),
    [("stop telling me about my tasks", "tasks"), ("/mute Aufgaben", "tasks"), ("/mute bank news", "bank")],
)
def test_muting_works_at_once_and_can_be_lifted(person, line, topic):
    due(person, "ring the bank")
    assert person.say(line) == f"No more nudges about {topic}. /unmute {topic} brings them back."
    assert person.nudge()["reason"] == "idea"
    assert f"Muted: {topic}." in person.say("/mute")
    person.say(f"/unmute {topic}")
    assert person.nudge()["reason"] == "task"


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("done", "Ticked off on todo"),
        ("later", "All right."),
        ("remind me later", "All right."),
        ("not this", "Noted. I'll"),
    ],
)
def test_a_typed_word_answers_as_the_button_does(person, line, answer):
    due(person, "ring the bank")
    person.nudge()
    assert person.say(line).startswith(answer)


def test_a_nudge_has_five_buttons_and_one_opens_the_criteria(api, model):
    with running_bot(api, Settings(), model) as bot:
        bot.say(11, "/resume", 2)
        assert labels(bot.say(11, "/nudge")) == [
            "🔄 Another",
            "⏳ Not now",
            "✕ Not this",
            "👍 All good",
            "Rate…",
        ]
        bot.say(11, "/list todo add ring the bank by today")
        nudge = bot.say(11, "/nudge")
        five = ["✓ Done", "⏳ Not now", "✕ Not this", "👍 All good", "Rate…"]
        assert labels(nudge) == five
        bot.tap(11, bot.criteria(11, nudge), "👎 Timing")
        assert (
            bot.tap(11, bot.when_shown(nudge, "Rest is good"), "Rest is good").count("👍")
            == len(ALL_GOOD) - 1
        )
        assert bot.tap(11, bot.when_shown(nudge, "Done"), "Done") == "Ticked off on todo: ring the bank"
        bot.press(11, bot.when_shown(nudge, "Undo"), "Undo")
        assert labels(bot.when_shown(nudge, "Not now")) == five
        assert "ring the bank" in bot.say(11, "/list todo")["text"]
