"""What may pass from a model to a person."""

import pytest

from core.language import grounding
from core.learning import pairs
from core.models.output import answer
from core.nudging import candidates
from core.store.tables import Decision, Message
from tests.drivers import rows

TIP = "Open a window for two minutes."


@pytest.mark.parametrize(
    "marker",
    [
        "NO_REPLY",
        "[SILENT]",
        "No",
        "**HEARTBEAT_OK**",
        "No recommendation.",
        "They seem to be concentrating, so NO_REPLY for now.",
        "All is well at the moment, so I will stay silent.",
        "Nothing is due right now. <silence>",
    ],
)
def test_scenario_1_a_silence_marker_is_never_sent(person, model, marker):
    model.outputs = [marker] * 6
    assert person.wait(minutes=5) == []
    assert model.outputs == []


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        (f"<think>secret</think>{TIP}", TIP),
        (f"<seed:think>secret</seed:think>\n{TIP}", TIP),
        (f'<THINKING depth="2">a <think>secret</think> secret</THINKING> {TIP}', TIP),
        (f"secret, as the template opened the tag</think>{TIP}", TIP),
        (f"{TIP} <think>secret and never closed", TIP),
        ("<mm:think>secret and never closed", ""),
        (f"[THINK]secret[/THINK]<final>{TIP}</final>", TIP),
        (f"<|channel|>analysis<|message|>secret<|end|><|channel|>final<|message|>{TIP}", TIP),
        (f"**Reasoning:** secret\n**Answer:** {TIP}", TIP),
        ("I think 2 < 3 & <b>that</b> is fine.", "I think 2 < 3 & <b>that</b> is fine."),
    ],
)
def test_reasoning_is_dropped(raw, expected):
    assert answer(raw) == expected


def test_scenario_2_reasoning_reaches_no_chat_history_or_pair(person, model):
    model.outputs = [
        f"<think>secret</think>{TIP}",
        "<x:think>secret, unclosed",
        "secret</think>It cools the room down.",
    ]
    assert person.nudge()["text"] == TIP
    assert person.say("thanks") == "It cools the room down."
    person.say("/rewrite Air the room.")
    person.say("and now?")
    with person.turn() as turn:
        stored = pairs.refresh(turn)
    assert TIP in [pair.rejected for pair in stored]
    everything = [stored, rows(person.runtime, Message), rows(person.runtime, Decision), model.prompts]
    assert "secret" not in repr(everything)


def test_a_repeated_sentence_is_malformed_and_an_idea_is_rid_of_it():
    draft = "Rest your eyes. Rest your eyes."
    assert candidates.tidy(draft) is None
    assert candidates.usable([draft], earlier=[], known="", avoid=[]) == ["Rest your eyes."]


def test_a_cut_off_sentence_is_dropped():
    assert answer("Take 2.5 minutes. Then:\n1. Stand up and", cut_off=True) == "Take 2.5 minutes."


@pytest.mark.parametrize(
    "draft",
    [
        "",
        '{"nudge": "Open a window."}',
        "Hi [Name], open a window.",
        "The user might like to open a window.",
        "Here are some ideas for you:",
        "and so on " * 40,
        "It would be good to walk, and it would be good to swim.",
        "As you mentioned, your knee hurts. Rest it.",
        "Take your dog for a walk.",
        "Have a Coffee in the sun.",
        "Drink a glass of cold water right now!",
    ],
)
def test_unfit_drafts(draft):
    earlier = ["Drink a glass of water right now."]
    assert candidates.usable([draft, TIP], earlier=earlier, known="my cat", avoid=["coffee"]) == [TIP]


@pytest.mark.parametrize(
    "draft", ["Play with your cat for a minute.", "Put your phone on silent and skip the next episode."]
)
def test_fit_drafts(draft):
    assert candidates.usable([f'Tip: "{draft}"'], earlier=[], known="my cat", avoid=[]) == [draft]


@pytest.mark.parametrize(
    ("question", "reply", "sent"),
    [
        (
            "that 7 o'clock call is on my mind",
            "Sure, I'll remind you to call at 7 PM.",
            grounding.NOTHING_DONE,
        ),
        ("ugh, 7 is so early", "Done! I've set an alarm for 7.", grounding.NOTHING_DONE),
        ("any ideas?", "You mentioned earlier that you have a cat named Luna.", grounding.DONT_KNOW),
        ("how old am I?", "You are 34.", grounding.DONT_KNOW),
        ("who is my sister?", "Your sister is Nora.", "You told me:\n02 Mar: “my sister is Mira”"),
        ("what should I read?", "You could try Middlemarch. Set a timer for 20 minutes.", None),
    ],
)
def test_a_reply_neither_promises_nor_invents(person, model, question, reply, sent):
    person.say("my sister is Mira")
    model.outputs = [reply] * 2
    assert person.say(question) == (sent or reply)


def test_the_draft_that_is_on_the_topic_wins(person, model):
    person.send(status="cooking dinner")
    model.outputs = ["Set your alarm a little earlier.", "Wash up while the dinner is cooking."]
    assert person.nudge()["text"] == "Wash up while the dinner is cooking."
