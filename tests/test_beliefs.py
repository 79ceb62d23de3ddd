"""What the user tells Tact about themselves, and what Tact then does."""

from contextlib import closing
from datetime import time

import pytest

from bot.service.settings import Settings
from core.features.beliefs import beliefs
from core.features.beliefs.tables import Belief
from core.profile import USUAL_NIGHT, QuietWindow
from core.store.tables import Decision, Message
from tests.doubles.bot_api import labels
from tests.drivers import Person, rows, running_bot, times

TEA = "Make yourself a cup of mint tea."


@pytest.fixture
def knowing(model, embedder):
    """With the real embeddings, which decide what bears on a request."""
    with closing(Person(Settings(), model, embedder)) as person:
        person.say("/pause")
        yield person


@pytest.mark.parametrize(
    ("line", "read"),
    [
        ("I love jazz and chess", "+jazz +chess"),
        ("I've gone off coffee", "-coffee"),
        ("I don't drink coffee any more, I prefer green tea now", "-coffee +green tea"),
        ("Coffee and I are officially through", "-coffee"),
        ("I might be going off coffee", "?-coffee"),
        ("I think I might like opera", "?+opera"),
        ("I'm allergic to peanuts", "!peanuts"),
        ("I'm vegetarian", "!vegetarian"),
        ("я больше не пью кофе", "-coffee -кофе"),
        ("My husband loves westerns", ""),
        ("I like that idea", ""),
        ("I'd like a coffee", ""),
        ("I'd like some help with my tax return, maybe", ""),
        ("Do I like coffee?", ""),
        ("I don't want coffee right now", ""),
        ("I could never quit coffee", ""),
        ("I'm off to bed", ""),
        ("I'm done with my coffee", ""),
        ("I stopped for a coffee", ""),
        ("You know how I was about coffee. Well, I've gone right off it", "-coffee"),
        ("Had a coffee with Jo. She has sold her old house at last", ""),
        ("I'll never get tired of coffee", ""),
        ("Since the move I can't stand to hear it", ""),
    ],
)
def test_reading_tastes(person, line, read):
    person.say("/profile interests coffee")
    person.say(line)
    told = [one for one in rows(person.runtime, Belief) if one.evidence[-1][1] == line]
    doubted = {one.id for one in told if one.confidence < beliefs.DOUBTFUL}
    # To doubt a taste is to lean the other way.
    liked = {one.id for one in told if one.liked != (one.id in doubted and one.state == "revised")}
    shown = (
        f"{'?' * (one.id in doubted)}{'+' if one.id in liked else '-'}{one.subject.lower()}"
        if one.kind == "taste"
        else f"!{one.value.lower()}"
        for one in told
    )
    assert " ".join(shown) == read


def quiet(*earlier, **last):
    """The profile's windows, once these are added to the night."""
    added = [QuietWindow(**fields) for fields in (*earlier, last)]
    return {"quiet": tuple(window.model_dump() for window in (USUAL_NIGHT, *added))}


@pytest.mark.parametrize(
    ("line", "read"),
    [
        ("Nothing before noon", quiet(end=time(12))),
        ("please don't message me after 9", quiet(start=time(21))),
        ("no nudges before 9:30am or after 8pm", quiet({"end": time(9, 30)}, start=time(20))),
        ("at most two a day", {"per_day": 2}),
        ("3 nudges a day max, and keep it short", {"per_day": 3, "brief": True}),
        ("no messages at weekends", quiet(days=(5, 6))),
        ("не больше двух в день", {"per_day": 2}),
        ("I eat nothing before noon", {}),
        ("I smoke at most two a day", {}),
        ("nothing before 25", {}),
    ],
)
def test_reading_wishes(person, line, read):
    person.send()
    with person.turn() as turn:
        before = turn.profile.model_dump()
    person.say(line)
    with person.turn() as turn:
        assert turn.profile.model_dump() == before | read


def test_what_the_user_has_gone_off_is_never_suggested_again(person, model):
    person.say("/profile interests coffee, jazz")
    assert person.say("I've gone off coffee") == "Noted: “I've gone off coffee”. I won't suggest coffee."
    assert model.prompts == []
    assert "“I've gone off coffee” (revised; chat, 02 Mar)" in person.say("/memory")
    person.come_back(days=700)
    model.outputs = ["Brew a fresh pot of coffee.", "Treat yourself to a latte.", TEA, TEA]
    assert person.nudge()["text"] == TEA
    assert "coffee" not in model.last_prompt
    model.outputs = ["An espresso would wake you up.", TEA]
    assert person.say("I am so sleepy") == TEA
    model.outputs = ["Grind the coffee just before you brew it."]
    assert "Grind" in person.say("how is coffee made for guests?")


def test_a_liked_kind_of_a_disliked_thing_is_allowed(person, model):
    person.say("I hate tea")
    person.say("I love mint tea")
    model.outputs = ["Have some black tea now.", TEA]
    assert person.nudge()["text"] == TEA


def test_wishes_take_effect_at_once_and_end_when_deleted(eager, model):
    assert (
        eager.say("Nothing before noon")
        == "Got it. No nudges: before 12:00.\nQuiet hours: 22:00–08:00; before 12:00."
    )
    assert eager.say("at most two a day") == "Got it: at most 2 a day. Before: 8."
    assert model.prompts == []
    assert [at.hour for at in times(eager.wait(days=2))] == [12] * 4
    eager.say("/memory delete 1")
    eager.say("yes")
    assert times(eager.wait(days=1))[0].hour == 9


def test_keep_it_short(person, model):
    assert person.say("keep it short") == "Got it: I'll keep it short."
    long = "Open the window for a minute or two. " + "Fresh air helps you to think and to rest as well. " * 2
    model.outputs = [long] * 3
    assert person.nudge()["text"] == person.say("and then?") == "Open the window for a minute or two."


def test_an_established_taste_is_acted_on_and_only_where_it_matters(knowing, model):
    knowing.say("I love jazz")
    knowing.come_back(days=3)
    model.outputs = ["Put on some Miles Davis. Do you like jazz?"]
    assert knowing.say("What should I listen to?") == "Put on some Miles Davis."
    assert "(I like jazz" in model.last_prompt
    knowing.come_back(days=3)
    knowing.say("How do I fix a dripping tap?")
    assert "jazz" not in model.last_prompt


def test_a_change_is_acknowledged_once(knowing, model):
    knowing.say("I love coffee")
    knowing.say("I switched from coffee to mint tea")
    knowing.come_back(days=3)
    model.outputs = [TEA, TEA]
    assert knowing.say("What should I drink?") == f"Going by your switch to mint tea: {TEA}"
    assert "I switched from coffee to mint tea" in model.last_prompt
    assert "I love coffee" not in model.last_prompt
    assert knowing.say("What should I drink?") == TEA


@pytest.mark.parametrize(
    ("said", "days", "question"),
    [
        (["I think I might like opera"], 2, "Do you like opera?"),
        (["I love opera"], 300, "Are you still into opera?"),
        (["I love opera", "Not sure opera is still doing it for me"], 2, "Are you still into opera?"),
    ],
)
def test_a_doubt_is_checked_and_the_request_is_then_answered(knowing, model, said, days, question):
    for line in said:
        knowing.say(line)
    knowing.come_back(days=days)
    assert question in knowing.say("Recommend some music")
    model.outputs = ["Try the opera Carmen."]
    assert [one["text"] for one in knowing.send(say="yes")] == ["Thank you, noted.", "Try the opera Carmen."]
    (opera,) = rows(knowing.runtime, Belief)
    assert (opera.subject, opera.liked, opera.state, opera.at) == ("opera", True, "established", knowing.now)
    assert opera.text in ("", "I love opera")


def test_options_are_answered_with_a_tap_and_rationed(api, model):
    with running_bot(api, Settings(), model) as bot:
        bot.say(11, "/pause", 2)
        model.outputs = ["Would you prefer a stir-fry or tomato pasta?"] * 2
        offer = bot.say(11, "What shall I cook?")
        assert labels(offer) == ["a stir-fry", "tomato pasta"]
        assert labels(bot.say(11, "What should I have for lunch?"))
        assert not labels(bot.say(11, "What should I eat tomorrow?"))
        bot.press(11, offer, "tomato pasta")
        assert "You like tomato pasta (uncertain" in bot.say(11, "/memory")["text"]
        assert "no belief with that number" in bot.say(22, "/memory delete 1", 2)["text"]


def test_an_unprompted_question_takes_a_nudges_place_and_is_not_repeated(eager):
    eager.say("/profile frequency 1")
    eager.say("I think I might like opera")
    days = [eager.send(say="/resume")[1:] + eager.wait(days=1) for _ in range(14)]
    kinds = [one["kind"] for day in days for one in day]
    assert kinds.count("question") == 1
    assert len(kinds) == 15  # One a day.


def test_memory_shows_evidence_and_corrects(person):
    person.say("/profile interests chess")
    person.say("By the way, my sister is called Mira.")
    assert "You like chess (established; interview" in person.say("/memory")
    assert "02 Mar: By the way, my sister is called Mira." in person.say("/memory 2")
    person.say("/memory correct 2")
    assert person.say("Nora") == "Corrected: “Nora”."
    assert "“By the way, my sister is called Nora” (revised" in person.say("/memory")
    person.say("/memory correct 1 go")
    assert [one.subject for one in rows(person.runtime, Belief) if one.kind == "taste"] == ["go"]
    person.come_back(days=200)
    assert "You like go (uncertain" in person.say("/memory")


def test_what_did_i_tell_you(knowing, model):
    knowing.say("My sister has just started a job at the zoo")
    knowing.say("My brother has just started a job at the bank")
    knowing.come_back(days=40)
    assert knowing.say("What did I tell you about my sister?") == (
        "You told me:\n02 Mar: “My sister has just started a job at the zoo”"
    )
    assert knowing.say("What did I tell you about my cousin?").startswith("I don't know")


def test_a_reflection_cites_its_evidence_and_is_uncertain(knowing, model):
    for day in range(3):
        for line in (
            f"I slept badly again, only {4 + day} hours",
            f"I was awake at {2 + day} and could not sleep",
        ):
            knowing.say(line)
        model.outputs = ["You often sleep badly."] * (day == 2)
        knowing.wait(days=1)
    (reflection,) = [one for one in rows(knowing.runtime, Message) if one.kind == "reflection"]
    assert len(reflection.cites) >= 3
    assert "You often sleep badly. (uncertain; reflection" in knowing.say("/memory")
    assert "I slept badly again" in knowing.say("/memory 1")
    knowing.say("Forget that I slept badly")
    knowing.say("yes")
    assert rows(knowing.runtime, Belief) == []


def test_a_run_of_bad_marks_casts_doubt_on_an_interest(person):
    person.say("/pause")
    person.say("/profile interests jazz")
    person.wait(minutes=1)
    while sum("jazz" in one.topic for one in rows(person.runtime, Decision)) < 3:
        person.nudge(preference=0)
    person.wait(days=1)
    assert "You like jazz (revised" in person.say("/memory")
