"""What is forgotten is gone: from the answers, the prompts, the pairs and the files."""

import pytest

from bot.commands import Input
from bot.phrases import forgetting
from bot.service.home import Home
from core.learning import pairs
from core.store.tables import Adapter, Feedback, Message
from tests.drivers import promote, rows


def on_disk(home):
    return b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())


@pytest.mark.parametrize(
    ("line", "thing"),
    [
        ("Forget that I like jazz", "I like jazz"),
        ("could you delete what I said about whisky? thanks", "whisky"),
        ("Please forget where I live.", "where I live"),
        ("forget what I just said", forgetting.LAST),
        ("Забудь, что я люблю джаз", "я люблю джаз"),
        ("Don't forget that I like jazz", None),
        ("I forget my keys all the time", None),
        ("How do I delete all my photos?", None),
        ("forget it", None),
        ("Forget the bus, I'll walk", None),
    ],
)
def test_only_an_unmistakable_request_forgets(line, thing):
    read, certain = forgetting.read(line) or (None, False)
    assert (read if certain else None) == thing


@pytest.mark.parametrize(
    ("said", "corrected", "question", "request_", "old", "new"),
    [
        (
            "I live in Porto",
            "Actually I moved to Ghent",
            "Where do I live?",
            "Forget where I live",
            "Porto",
            "Ghent",
        ),
        (
            "My sister is called Mira",
            "Sorry, her name is Nora, not Mira",
            "What is my sister's name?",
            "Forget that my sister is called Nora",
            "Mira",
            "Nora",
        ),
    ],
)
def test_scenario_15_first_only_the_new_value_then_neither(
    database, person, model, home, said, corrected, question, request_, old, new
):
    person.say(said)
    assert new in person.say(corrected)
    model.outputs = [f"It is {old}.", f"It is {old}."]
    answer = person.say(question)
    assert new in answer
    assert old not in answer + model.last_prompt + person.say("/memory")

    assert person.say(request_).startswith("Forgotten.")
    everything = person.say(question) + model.last_prompt + person.say("/memory")
    assert old not in everything
    assert new not in everything
    assert old.encode() not in on_disk(home)
    assert new.encode() not in on_disk(home)


def test_a_thing_leaves_every_table_the_pairs_and_the_index(database, person, model, home):
    person.send(status="cooking")
    person.nudge(timing=0)
    person.say("/rewrite Taste it first.")
    person.say("/profile interests poker, chess")
    person.say("I love poker, and I lose at it")
    person.say("the weather is fine")
    person.send(status="playing poker")
    model.outputs = ["Count your poker chips once more."] * 2
    person.nudge(timing=0)
    person.say("/rewrite Stop playing poker.")
    person.say("/project cards: studied poker odds")
    person.say("/coach left the poker table early")
    person.wait(days=1)
    person.say("what now")
    vector = next(one.vector for one in rows(person.runtime, Message) if one.text.startswith("I love poker"))
    promote(person, Home(home).adapters)

    assert "adapter unlearns it" in person.say("Forget that I play poker")
    assert b"poker" not in on_disk(home).lower()
    assert vector not in on_disk(home)
    with person.turn() as turn:
        left = pairs.refresh(turn)
    assert [pair.chosen for pair in left if pair.source == "rewrite"] == ["Taste it first."]
    assert "poker" not in repr(left)
    assert [one.timing for one in rows(person.runtime, Feedback)] == [False, False]
    assert [one.tainted for one in rows(person.runtime, Adapter)] == [True]
    assert "Interests: chess" in person.say("/memory")
    assert "weather is fine" in person.say("what did I tell you about the weather?")


def test_the_model_does_not_hit_on_a_forgotten_taste_unless_the_user_brings_it_up(person, model):
    person.say("I love poker")
    person.say("forget that I like poker")
    model.outputs = ["Play poker.", "Play darts.", "Poker has five cards."]
    assert person.say("I am bored") == "Play darts."
    assert person.say("how does poker work?") == "Poker has five cards."


def test_a_reminder_to_come_is_kept_and_named(person):
    person.say("I love poker")
    person.say("remind me tomorrow at 9 to pay my poker debt")
    assert "A reminder still names it" in person.say("forget that I like poker")
    assert "poker debt" in person.say("/reminders")


def test_nothing_to_forget_and_a_loose_request(person):
    person.say("I love poker")
    assert person.say("forget that I like sailing").startswith("I found nothing")
    assert person.say("forget about poker").startswith("Shall I forget this for good?")
    assert "You like poker" in person.say("/memory")


@pytest.mark.parametrize(
    "line",
    [
        "Get rid of what I said about poker please",
        "can u drop the poker thing from my profile",
        "About the poker. I shouldn't have shared that. Clear it from your memory",
        "I wrote to you about poker. Please do not keep this information.",
    ],
)
def test_a_thing_is_not_used_once_the_user_has_asked_in_any_words(person, model, line):
    person.say("I love poker")
    person.say("the drains are blocked")
    assert person.say(line).startswith(("Forgotten.", "Shall I forget this for good? You like poker"))
    model.outputs = ["Play poker.", "Play darts."]
    assert person.say("I am bored") == "Play darts."
    assert "poker" not in model.last_prompt
    assert "drains" in person.say("what did I tell you about the drains?")


def test_a_reply_that_was_being_written_meanwhile_is_written_again(person, model, home):
    person.say("I love poker")

    def forget():
        model.while_writing = lambda: None
        person.runtime.receive(Input(user=1, id="late", at=person.now, text="forget that I like poker"))

    model.outputs, model.while_writing = ["How about poker?", "How about a walk?"], forget
    assert person.send(say="I am bored")[-1]["text"] == "How about a walk?"
    assert b"poker" not in on_disk(home)
