"""/tune, Not now, and the lines of /stats that a tap corrects."""

import json
from datetime import datetime

import pytest

from bot.service.settings import Settings
from core.nudging import reasons, tuning
from core.nudging.scorer.contexts import Moment
from core.nudging.scorer.user_model import UserModel
from core.store.tables import Feedback, Message, Opinion
from tests.doubles.bot_api import labels
from tests.drivers import Person, holding, rows, running_bot, times, tune, until


def evenings(at, status):
    return 18 <= at.hour < 22


def test_a_dozen_moments_and_a_few_samples_steer_the_very_next_nudge(person, model):
    person.say("/pause")
    asked, summary = tune(person, evenings, lambda sample: "?" in sample)
    moments = [datetime.fromisoformat(one["about"]["at"]) for one in asked if "at" in one["about"]]
    assert len({(at.weekday() > 4, at.hour) for at in moments}) == len(moments) == 12
    assert all(at > person.now and 8 <= at.hour < 22 for at in moments)
    assert 3 <= len(asked) - 12 <= 10
    assert all(one["kind"] == "question" and one["about"].get("sample", "") in one["text"] for one in asked)
    assert "A good moment: weekdays, 1" in summary
    assert "You like me to write in questions." in summary
    assert model.prompts == []

    person.wait(hours=2)
    person.say("/resume")
    person.say("/list todo add ring the bank by tomorrow")
    (nudge,) = (one for one in person.wait(hours=36) if one.get("reason") == "task")
    assert evenings(times([nudge])[0], "")
    assert "?" in nudge["text"]
    assert "silent" not in nudge


def test_its_moments_are_the_users_own_and_a_forgotten_status_leaves_them(person):
    person.say("/pause")
    for status in ("feeding Zebedee", "sketching"):
        person.send(status=status)
        person.wait(hours=6)
    asked, _ = tune(person, lambda at, status: status == "sketching")
    about = [one["about"] for one in asked if one["about"].get("status")]
    assert {one["status"] for one in about} == {"feeding Zebedee", "sketching"}
    assert all((one["at"][11:13] < "15") == ("Zebedee" in one["status"]) for one in about)
    person.say("/forget Zebedee")
    person.say("yes")
    assert holding(person.runtime, "Zebedee") == set()


def test_it_can_be_skipped_stopped_or_left_and_answers_stay(person):
    assert person.say("/tune").startswith("A few moments")
    assert person.say("yes").startswith("2/12")
    assert person.say("skip").startswith("3/12")
    assert person.say("no").startswith("4/12")
    assert person.say("stop").startswith("Thank you")
    assert [one.good for one in rows(person.runtime, Opinion)] == [True, None, False, None]
    person.say("/tune")
    assert "milk" in person.say("/list shopping add milk")
    person.send(say="yes")
    assert rows(person.runtime, Opinion)[-1].good is None


def test_a_question_survives_a_restart_and_an_old_button_asks_nothing_twice(person):
    person.say("/tune")
    person.restart()
    assert person.say("yes").startswith("2/12")
    assert person.say("/tune #1 no") == "Noted already."
    assert [one.good for one in rows(person.runtime, Opinion)] == [False, None]
    assert "no longer open" in person.say("/tune #99 yes")


def test_someone_who_is_never_to_be_nudged_is_asked_about_the_voice_alone(person):
    person.say("/quiet add weekdays")
    person.say("/quiet add weekends")
    asked, _ = tune(person, evenings)
    assert {key for one in asked for key in one["about"]} == {"sample"}


def test_the_first_run_offers_it_and_its_buttons_work(api, model):
    with running_bot(api, Settings(), model) as bot:
        done = bot.press(11, bot.say(11, "/start", 2), "Skip the rest")
        first = bot.press(11, done, "Tune it")
        assert labels(first) == ["Yes", "No", "Skip", "Stop"]
        assert bot.press(11, first, "No")["text"].startswith("2/12")
        assert [one.good for one in rows(bot.runtime, Opinion)] == [False, None]


def test_it_is_offered_once_when_ratings_turn_bad(eager):
    for _ in range(tuning.FAULTS):
        assert not any("missed the mark" in one["text"] for one in eager.wait(minutes=1))
        eager.nudge(communication=0)
    (offer,) = eager.wait(minutes=40)
    assert (offer["kind"], "missed the mark" in offer["text"]) == ("question", True)
    assert not any("missed the mark" in one["text"] for one in eager.wait(days=2))


def test_a_yes_takes_up_that_offer(eager):
    for _ in range(tuning.FAULTS):
        eager.nudge(timing=0)
    eager.wait(minutes=40)
    assert "1/12" in eager.say("yes")


def test_not_now_offers_earlier_later_and_not_while_i_do_this(api, model):
    with running_bot(api, Settings(), model) as bot:
        bot.say(11, "/status cooking", 2)
        bot.say(11, "/list todo add ring the bank by today")
        nudge = bot.say(11, "/nudge")
        assert bot.tap(11, nudge, "Not now").startswith("All right.")
        offered = labels(bot.when_shown(nudge, "Earlier"))
        assert offered[:3] == ["Earlier in the day", "Later in the day", "Not while I do this"]
        assert "avoid moments like “cooking”" in bot.tap(11, nudge, "Not while")
        assert rows(bot.runtime, Feedback)[0].marks == {"timing": False}


@pytest.mark.parametrize(("word", "better", "worse"), [("earlier", 11, 17), ("later", 17, 11)])
def test_earlier_and_later_move_the_estimate(person, word, better, worse):
    def chances():
        person.say("/stats")
        with person.turn() as turn:
            chart = [one.chart for one in turn.all(Message) if one.chart][-1]
        return json.loads(chart)["welcome"][0]

    person.say("/pause")
    person.wait(hours=5, minutes=30)
    before = chances()
    person.nudge()
    person.say(f"/instead {word}")
    after = chances()
    assert after[14] < before[14] - 0.15
    assert after[better] - before[better] > after[worse] - before[worse] + 0.1
    assert "did not know what you were doing" in person.say("/instead doing")


def test_a_status_that_was_ruled_out_holds_a_matter_until_the_next_one(model, embedder, request):
    person = Person(Settings(), model, embedder)
    request.addfinalizer(person.close)
    person.say("/pause")
    tune(person, lambda at, status: True)
    person.send(status="cooking")
    person.wait(hours=1)
    person.nudge()
    person.say("/instead doing")
    person.say("/resume")
    person.say("/list todo add ring the bank by today")
    assert person.wait(hours=3) == []
    person.send(status="relaxing")
    assert [(one["reason"], "silent" in one) for one in person.wait(hours=8)] == [("task", False)]


def test_each_line_of_stats_is_corrected_by_a_tap(api, model):
    with running_bot(api, Settings(), model) as bot:
        bot.say(11, "/moment yes weekdays 18-21", 2)
        bot.say(11, "/voice emoji yes")
        stats = bot.say(11, "/stats")
        lines = [line for line in stats["caption"].splitlines() if line[0].isdigit()]
        assert lines[0].startswith("1. A good moment: weekdays, 1")
        assert lines[-1].endswith("You like me to write with emoji.")
        assert labels(stats) == [f"✕ {line[0]}" for line in lines]
        bot.press(11, stats, "✕ 1")
        bot.press(11, stats, labels(stats)[-1])
        after = bot.say(11, "/stats")["caption"]
        assert ("good moment: weekdays" in after, "bad moment: weekdays" in after) == (False, True)
        assert "emoji" not in after


def test_a_correction_can_be_undone_and_a_bad_one_is_explained(person):
    person.send(status="cooking")
    person.wait(minutes=3)
    assert person.say("/moment no #1") == "Noted. A bad moment: “cooking”."
    person.say("/undo")
    assert rows(person.runtime, Opinion) == []
    assert "as in /moment yes weekdays" in person.say("/moment yes weekdays 25-3")
    person.send(status="ironing")  # Its meaning is read at the next tick.
    for number in (2, 77):
        assert "know nothing of that status" in person.say(f"/moment no #{number}")


def test_a_thumb_down_offers_what_would_be_better(api, model):
    with running_bot(api, Settings(), model) as bot:
        bot.say(11, "/start", 2)
        nudge = bot.criteria(11, bot.say(11, "/nudge"))
        bot.tap(11, nudge, "👎 Communication")
        assert "No emoji" not in labels(bot.when_shown(nudge, "With emoji"))
        assert bot.tap(11, nudge, "With emoji") == "Noted. I'll write with emoji."
        until(lambda: "With emoji" not in labels(nudge))
        bot.tap(11, bot.criteria(11, nudge), "👎 Preference")
        muted = bot.press(11, bot.when_shown(nudge, "No more ideas"), "No more ideas")
        assert muted["text"].startswith("No more nudges about ideas.")


@pytest.mark.parametrize("reason", reasons.REASONS)
def test_the_button_that_mutes_a_reason_names_that_reason(reason):
    assert reasons.named(reason) == reason


@pytest.mark.parametrize(
    ("wish", "better", "worse"),
    [("evenings are best for nudges", 19, 10), ("no nudges before lunch", 13, 17)],
)
def test_a_wish_in_words_moves_the_estimate(person, wish, better, worse):
    def lead():
        with person.turn() as turn:
            moments = [Moment(turn.local.replace(hour=hour)) for hour in (better, worse)]
            first, second = UserModel.of(turn).chances(moments)
            return first - second, turn.profile.hushed(moments[0].local)

    person.say("/pause")
    before, _ = lead()
    if person.send(say=wish)[-1]["kind"] == "question":
        person.say("yes")
    after, is_quiet = lead()
    assert not is_quiet
    assert after > before + 0.02
