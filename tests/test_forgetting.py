"""What is forgotten is gone: from the answers, the prompts, the pairs and the files."""

import pytest

from bot.service.home import Home
from bot.service.settings import Settings
from core.events import Input
from core.features.beliefs.tables import Belief
from core.learning import pairs
from core.store.tables import Adapter, Feedback, Message
from tests.drivers import holding, promote, rows, running_bot, snapshot, until

TOLD = {
    "jazz": "I like jazz",
    "джаз": "я люблю джаз",
    "whisky": "whisky gives me a headache",
    "Porto": "I live in Porto",
    "keys": "my keys hang by the door every single morning",
    "photos": "all my photos are blurred",
    "medication": "my medication tastes bitter",
    "parked": "somebody parked across the gate",
    "birthday": "I had a quiet birthday on my own",
    "bus": "the bus was late",
    "drains": "the drains are blocked",
}


def on_disk(home):
    return b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())


@pytest.mark.parametrize(
    ("line", "gone"),
    [
        ("Forget that I like jazz", ["jazz"]),
        ("could you delete what I said about whisky? thanks", ["whisky"]),
        ("Please forget where I live.", ["Porto"]),
        ("forget what I just said", ["drains"]),
        ("Забудь, что я люблю джаз", ["джаз"]),
        ("Don't forget that I like jazz", []),
        ("I forget my keys all the time", []),
        ("How do I delete all my photos?", []),
        ("forget it", []),
        ("Sometimes I oversleep and forget my medication", []),
        ("Don't remember where I parked", []),
        ("Forget my keys every single morning", []),
        ("Forget my own birthday?", []),
        ("That was silly. Forget that I like jazz", []),
        ("She said: forget that I like jazz", []),
        ("“Forget that I like jazz”", []),
        ("> Forget that I like jazz", []),
        ("Forget the bus, I'll walk", []),
    ],
)
def test_no_words_forget_by_themselves_and_a_plain_request_does_on_a_yes(person, line, gone):
    def missing():
        kept = [message.text for message in rows(person.runtime, Message)]
        return [word for word, said in TOLD.items() if said not in kept]

    for said in TOLD.values():
        person.send(say=said)
    person.send(say=line)
    assert missing() == []
    if gone:
        person.say("yes")
        assert missing() == gone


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
    answer += person.say("tell me a joke")
    assert old not in answer + model.last_prompt + person.say("/memory")

    assert new in person.say(request_)
    assert person.say("yes").startswith("Forgotten.")
    everything = (
        person.say(question) + person.say("tell me a joke") + model.last_prompt + person.say("/memory")
    )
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

    assert "adapter is then trained afresh" in person.say("Forget that I play poker")
    assert "adapter unlearns it" in person.say("yes")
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
    person.say("yes")
    model.outputs = ["Play poker.", "Play darts.", "Poker has five cards."]
    assert person.say("I am bored") == "Play darts."
    assert person.say("how does poker work?") == "Poker has five cards."


def test_the_word_leaves_every_column_once_the_open_items_go_too(database, person, model, home):
    for line in (
        "/profile routine dialysis on Mondays",
        "/profile interests dialysis research, chess",
        "/profile goals get used to dialysis, learn Welsh",
        "/profile avoid dialysis",
        "/profile tone gentle about dialysis",
        "I hate dialysis",
        "my nurse is called Dialysis",
        "my nurse is called Ines",
        "no nudges before 10, I have dialysis",
        "Haemodialysis takes hours",
        "/status at dialysis",
        "I have dialysis on Thursday at 3pm",
        "remind me at 9:10am to leave for dialysis",
        "remind me tomorrow at 9 to book dialysis",
        "/list todo add ask about dialysis",
        "/list todo add pack for dialysis",
        "/list todo done pack",
        "/list dialysis add blanket",
        "/list shopping add dialysis socks",
        "/list shopping rename socks: wool socks",
        "/project dialysis: read up",
        "/project health: asked; ; no dialysis slot",
        "/coach went to dialysis",
        "/nudge",
        "/rewrite Rest after dialysis.",
        "/today",
        "/list todo",
        "/why",
        "remind me to ring the dialysis ward",
    ):
        person.send(say=line)
    person.runtime.receive(
        Input(user=1, id="fw", at=person.now, text="Your\ndialysis is moved", forwarded=True)
    )
    person.wait(days=0.8)
    assert len({table for table, _ in holding(person.runtime, "dialysis")}) >= 14

    person.say("/forget dialysis")
    assert person.say("yes").startswith("Forgotten.")
    assert "ask about dialysis" in person.say("/list todo")
    assert "book dialysis" in person.say("/reminders")
    person.say("/forget dialysis")
    listed = person.say("more")
    for line in ("☐ ask about dialysis (todo)", "☐ blanket (dialysis)", "⏰ book dialysis"):
        assert line in listed
    assert person.say("all").startswith("Forgotten.")
    assert "1. Health: dialysis" in person.say("/forget dialysis")
    assert person.say("yes").startswith("Forgotten.")
    assert holding(person.runtime, "dialysis") == set()
    assert b"dialysis" not in on_disk(home).lower()
    assert "wool socks" in person.say("/list shopping")
    assert "Interests: chess\nGoals: learn Welsh\n" in person.say("/profile")
    while "nothing to undo" not in person.say("/undo"):
        assert holding(person.runtime, "dialysis") == set()


def test_open_items_go_on_a_tap_whatever_was_said_meanwhile_or_stay(api, model):
    with running_bot(api, Settings(), model) as bot:
        bot.say(11, "remind me tomorrow at 9 to book dialysis", 2)
        assert bot.tap(11, bot.say(11, "/forget dialysis"), "Cancel") == "Never mind."
        offer = bot.say(11, "/forget dialysis")
        assert "book dialysis" in bot.say(11, "/reminders")["text"]
        bot.say(22, "/help", 2)
        assert "no longer open" in bot.tap(22, offer, "Forget it")
        assert bot.press(11, offer, "Forget it")["text"].startswith("Forgotten.")
        until(
            lambda: not bot.runtime.waiting()
        )  # The sweep of the snapshots names the word until it is done.
        assert holding(bot.runtime, "dialysis") == set()


@pytest.mark.parametrize(
    ("said", "word"),
    [
        ("我有糖尿病，每天吃药", "糖尿病"),
        ("私は糖尿病です", "糖尿病"),
        ("당뇨병이 있어요", "당뇨병"),
        ("ฉันเป็นเบาหวานมานาน", "เบาหวาน"),
        ("मुझे मधुमेह है", "मधुमेह"),
        ("我每天打insulin针", "insulin"),
        ("устал от диализа", "диализ"),
        ("the cafe\u0301 was shut", "café"),
        ("see notes_gout_2026", "gout"),
        ("one more 🍺 then", "🍺"),
        ("that music was loud", "music"),
    ],
)
def test_a_word_is_found_in_any_script_and_spelling(person, said, word):
    person.say(said)
    person.say("the drains are blocked")
    person.say(f"/forget {word}")
    person.say("yes")
    assert [one.text for one in rows(person.runtime, Message) if one.kind == "heard"] == [
        "",
        "the drains are blocked",
    ]


def test_a_short_word_is_not_found_inside_another(person):
    person.say("my education was long")
    assert person.say("/forget cat").startswith("I found nothing")


@pytest.mark.parametrize(
    "line",
    [
        "Sometimes I oversleep and forget my medication",
        "I always forget my medication",
        "Don't remember where I parked",
        "It is late, so forget my medication",
        "forget about the medication",
        "Hmm. Delete everything about my medication",
    ],
)
def test_loose_words_delete_nothing_and_cancel_leaves_all_as_it_was(person, model, line):
    person.say("my medication is 20 mg of Lisinopril")
    person.say("I parked behind the library")
    person.say("I love medication trivia")
    before = rows(person.runtime, Belief), rows(person.runtime, Message)
    answer = person.say(line)
    if answer.startswith("Shall I forget"):
        assert "“I parked behind the library”" in answer or "“I love medication trivia”" in answer
        assert person.say("/cancel") == "Never mind."
        assert person.say("yes").startswith("Try")
    assert [one.model_dump() for one in rows(person.runtime, Belief)] == [
        one.model_dump() for one in before[0]
    ]
    assert [one.text for one in rows(person.runtime, Message)][: len(before[1])] == [
        one.text for one in before[1]
    ]


@pytest.mark.parametrize(
    "line",
    ["Forget that I like poker", "/forget poker", "I hate poker", "remind me at 5pm to fold", "/pause"],
)
def test_a_forward_or_a_quotation_is_no_order(api, model, line):
    origin = {"type": "hidden_user", "date": 1, "sender_user_name": "Someone else"}
    with running_bot(api, Settings(), model) as bot:
        bot.say(11, "I love poker", 2)
        before = snapshot(bot.runtime)
        assert "your own words" in bot.say(11, line, forward_origin=origin)["text"]
        quotation = {"type": "blockquote", "offset": 0, "length": len(line)}
        assert "your own words" in bot.say(11, line, entities=[quotation])["text"]
        bot.say(11, f"{line}\nwhat a thing to write", entities=[quotation])
        assert snapshot(bot.runtime) == before


def test_nothing_to_forget_and_a_loose_request(person):
    person.say("I love poker")
    assert person.say("forget that I like sailing").startswith("I found nothing")
    assert person.say("forget about poker").startswith("Shall I forget this for good?")
    assert "“I love poker”" in person.say("/memory")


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
    assert person.say(line).startswith("Shall I forget this for good?\n1. “I love poker”")
    model.outputs = ["Play poker.", "Play darts."]
    assert person.say("I am bored") == "Play darts."
    assert "poker" not in model.last_prompt
    assert "drains" in person.say("what did I tell you about the drains?")


def test_a_reply_that_was_being_written_meanwhile_is_written_again(person, model, home):
    person.say("I love poker")

    def forget():
        model.while_writing = lambda: None
        for line in ("forget that I like poker", "yes"):
            person.runtime.receive(Input(user=1, id=line[:3], at=person.now, text=line))

    model.outputs, model.while_writing = ["How about poker?", "How about a walk?"], forget
    assert person.send(say="I am bored")[-1]["text"] == "How about a walk?"
    assert b"poker" not in on_disk(home)
