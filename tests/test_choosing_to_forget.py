"""Nothing is deleted unseen: what is offered, what the user chooses of it, and what then goes."""

from contextlib import closing

import pytest
from sqlalchemy import text

from bot.service.settings import Settings
from core.features.agenda.tables import Task
from core.features.beliefs.tables import Belief
from core.store import Store
from core.store.tables import Message
from core.userdata import forgetting
from tests.doubles.bot_api import labels
from tests.drivers import holding, rows, running_bot, snapshot

LIFE = (
    "my son is allergic to eggs",
    "I love eggs",
    "/list shopping add eggs",
    "my sister lives in Paris",
    "I have a flight to Paris on Friday at 9am",
    "the Paris hotel's door code is 4821",
    "I love running",
    "/profile goals run my own bakery",
    "Mum's birthday is on 3 May",
    "my medical insurance number is AB123456",
    "my medication tastes bitter",
    "I'm vegetarian",
    "I'm allergic to peanuts and kiwi",
    "I have a bad knee",
)
NOTES = ["the zither is out of tune", "the zither lesson was dull", "sold the zither case"]


def tell(person, *lines):
    for line in lines:
        person.send(say=line)


def stored(person):
    """Each belief, task and plan in a few words."""
    tables = snapshot(person.runtime)
    beliefs = [row["text"] or row["subject"] for row in tables["belief"] if row["kind"] != "shunned"]
    return {
        *beliefs,
        *(f"☐ {row['text']}" for row in tables["task"]),
        *(row["subject"] for row in tables["matter"]),
    }


def heard(runtime):
    return [message.text for message in rows(runtime, Message) if message.kind == "heard" and message.text]


@pytest.mark.parametrize(
    ("line", "gone"),
    [
        ("forget that I love eggs", {"I love eggs"}),
        ("/forget eggs", {"I love eggs"}),
        ("forget where my sister lives", {"my sister lives in Paris"}),
        ("forget that I love running", {"I love running"}),
        ("/forget May", set()),
        ("/forget medication", set()),
        ("/forget peanuts", set()),
        ("/forget my son", set()),
        ("/forget that I love vegetarian food", set()),
        ("/forget my address", set()),
        ("/forget my son's egg allergy", {"Allergy (son): eggs"}),
        ("forget that I'm allergic to kiwi", {"Allergy: kiwi"}),
        ("/forget my allergies", {"Allergy: kiwi", "Allergy: peanuts"}),
        ("forget that I love running and that I'm vegetarian", {"I love running", "Diet: vegetarian"}),
        ("/forget that I love eggs and peanuts", {"I love eggs"}),
        ("/forget my knee", {"Health: bad knee"}),
        ("/forget vegetarian", {"Diet: vegetarian"}),
        ("/forget my flight to Paris", {"flight to Paris"}),
        ("/forget my goal to run a bakery", {"☐ run my own bakery"}),
    ],
)
def test_a_yes_takes_what_was_named_and_nothing_that_shares_a_word(person, line, gone):
    tell(person, *LIFE)
    before, said = stored(person), heard(person.runtime)
    question = person.say(line)
    assert (stored(person), heard(person.runtime)) == (before, said)
    person.send(say="yes")
    assert before - stored(person) == gone
    for lost in [*gone, *(set(said) - set(heard(person.runtime)))]:
        assert lost in question


@pytest.mark.parametrize(
    ("told", "line", "left"),
    [
        (["ich liebe Eier", "mein Sohn ist allergisch gegen Eier"], "Vergiss, dass ich Eier liebe", "Eier"),
        (["я люблю яйца", "у сына аллергия на яйца"], "Забудь, что я люблю яйца", "яйца"),
    ],
)
def test_an_allergy_outlives_the_taste_in_other_languages(person, told, line, left):
    tell(person, *told, line, "ja")
    beliefs = rows(person.runtime, Belief)
    assert [(belief.kind, belief.value, belief.evidence[0][1]) for belief in beliefs] == [
        ("constraint", left, told[1])
    ]


def test_all_leaves_a_constraint_which_goes_only_by_its_number(person):
    tell(person, "my son is allergic to eggs", "I love eggs", "/list shopping add eggs", "/forget eggs")
    assert "2. Allergy (son): eggs" in person.say("more")
    person.say("all")
    assert stored(person) == {"Allergy (son): eggs"}
    assert "1. Allergy (son): eggs" in person.say("/forget eggs")
    assert "deleted nothing" in person.say("yes")
    assert person.say("1").startswith("Forgotten.")
    assert holding(person.runtime, "eggs") == set()


def test_a_taste_keeps_its_evidence_when_the_allergy_goes(person):
    tell(person, "I love eggs", "my son is allergic to eggs", "/forget my son's egg allergy", "yes")
    assert [(belief.subject, belief.evidence[0][1]) for belief in rows(person.runtime, Belief)] == [
        ("eggs", "I love eggs")
    ]


def test_one_allergen_of_a_list_goes_alone(person):
    tell(
        person, "I'm allergic to peanuts", "/memory correct 1 peanuts, kiwi", "/forget my kiwi allergy", "yes"
    )
    assert stored(person) == {"Allergy: peanuts"}
    assert holding(person.runtime, "kiwi") == set()


def test_what_stays_keeps_its_evidence_its_undo_and_its_place_in_chat(person, model):
    tell(person, "I love running", "/list todo add buy running shoes", "/forget that I love running", "yes")
    model.outputs = ["The shop has running shoes."]
    assert person.say("I am bored") == "The shop has running shoes."
    person.say("/undo")
    assert person.say("/undo") == "Undone: “Added to todo: buy running shoes”"


@pytest.mark.parametrize(
    ("answers", "left"),
    [
        (["yes please"], []),
        (["yes go ahead and delete it all"], []),
        (["yes, the lesson"], [0, 1, 2]),
        (["yes, the lesson", "yes"], [0, 2]),
        (["hmm no, keep it", "yes"], [0, 1, 2]),
        (["2"], [0, 2]),
        (["only the second one"], [0, 2]),
        (["1 and 3"], [1]),
        (["1-2"], [2]),
        (["the last one"], [0, 1]),
        (["all but 2"], [1]),
        (["yes, but keep 1 and 3"], [0, 2]),
        (["yes but only the first"], [1, 2]),
        (["keep 2"], [0, 1, 2]),
        (["keep 2", "yes"], [1]),
        (["yes but not the lesson"], [0, 1, 2]),
        (["yes but not the lesson", "yes"], [1]),
        (["yes, except the one from last week"], [0, 1, 2]),
        (["alle außer 3"], [2]),
        (["только первое"], [1, 2]),
        (["7"], [0, 1, 2]),
        (["7", "1"], [1, 2]),
        (["no", "yes"], [0, 1, 2]),
        (["don't delete them", "yes"], [0, 1, 2]),
        (["not all of them"], [0, 1, 2]),
        (["/list todo add paint", "yes"], [0, 1, 2]),
    ],
)
def test_items_are_chosen_in_words(person, answers, left):
    tell(person, *NOTES, "/forget zither", *answers)
    assert [note for note in heard(person.runtime) if "zither" in note] == [NOTES[place] for place in left]
    for place in {0, 1, 2} - set(left):
        assert holding(person.runtime, NOTES[place]) == set()


def test_items_are_chosen_by_buttons(api, model):
    with running_bot(api, Settings(), model) as bot:
        bot.say(11, "/list todo add tune the zither well", 2)
        for note in NOTES:
            bot.say(11, note)
        question = bot.say(11, "/forget zither")
        assert labels(question) == [
            "🗑 Forget it",
            "Show other matches",
            "Keep 1",
            "Keep 2",
            "Keep 3",
            "Cancel",
        ]
        for label in ("Keep 2", "Show other matches", "Forget 3", "Forget it"):
            question = bot.press(11, question, label)
        assert question["text"].startswith("Forgotten.")
        assert heard(bot.runtime) == [NOTES[1]]
        assert rows(bot.runtime, Task) == []


def test_what_is_new_or_changed_since_the_question_stays(database, person):
    tell(person, "/list todo add tune the zither", "/list todo add sell the zither")
    (question,) = person.send(say="/forget zither")
    tell(
        person,
        "/list todo rename sell: lend the zither to Ana",
        "/list todo add oil the zither",
        "I love zithers",
    )
    assert "changed since I asked" in person.say(f"/pick #{question['id']}")
    assert stored(person) == {"☐ lend the zither to Ana", "☐ oil the zither", "I love zithers"}
    assert heard(person.runtime) == ["I love zithers"]


def test_a_yes_holds_after_a_reminder_and_a_restart_but_not_after_a_day(person):
    tell(person, "I love zithers", "remind me in 10 minutes to stretch", "/pause", "/forget zithers")
    person.come_back(days=2)
    assert person.send(say="yes")[-1]["text"].startswith("Shall I forget")
    tell(person, "remind me in 10 minutes to stretch", "/forget zithers")
    assert [message["kind"] for message in person.wait(minutes=11)] == ["reminder"]
    person.restart()
    assert person.say("yes").startswith("Forgotten.")


def test_a_long_list_is_deleted_only_as_far_as_it_was_shown(person, monkeypatch):
    monkeypatch.setattr(forgetting, "AT_ONCE", 2)
    tell(person, *NOTES)
    assert NOTES[2] not in person.say("/forget zither")
    done, question = person.send(say="yes")
    assert done["text"].startswith("Forgotten.")
    assert heard(person.runtime) == [NOTES[2]]
    assert NOTES[2] in question["text"]
    person.say("yes")
    assert holding(person.runtime, "zither") == set()


def test_a_question_that_was_turned_down_goes_with_a_later_yes(person):
    tell(person, "the drains are blocked", "forget what I just said", "no", "forget what I just said", "yes")
    assert holding(person.runtime, "drains") == set()


def test_deleting_from_memory_shows_what_goes_with_it(person):
    tell(person, "my sister is called Nora", "my sister lives in Paris")
    assert "lives in Paris" in person.say("/memory delete 1")
    assert len(stored(person)) == 2
    person.say("yes")
    assert stored(person) == set()


def test_what_only_our_own_messages_hold_can_be_forgotten(person):
    tell(person, "/list todo add tune the zither", "/undo")
    assert "Only messages of my own" in person.say("/forget zither")
    person.say("yes")
    assert holding(person.runtime, "zither") == set()


def test_snapshots_lose_what_was_agreed_to_and_keep_the_rest(person, home):
    tell(person, *LIFE[:6], "/pause")
    person.wait(days=1)
    nightly = sorted((home / "backups").glob("nightly-*"))[-1]
    (upgraded := home / "backups/before-upgrade-0009.db").write_bytes(nightly.read_bytes())
    tell(person, "forget that I love eggs", "yes", "forget where my sister lives", "yes")
    for file in (nightly, upgraded):
        assert b"love eggs" not in file.read_bytes()
        assert b"lives in Paris" not in file.read_bytes()
        with closing(Store(file)) as copy, copy.engine.connect() as connection:
            columns = ("value FROM belief", "text FROM task", "subject FROM matter")
            query = " UNION ALL ".join(f"SELECT {column}" for column in columns)
            code, *others = sorted(connection.scalars(text(query)))
        assert "4821" in code
        assert others == ["eggs", "eggs", "flight to Paris"]


def test_where_one_lives_is_found_in_a_message_that_left_no_fact(person):
    tell(person, "я живу в Казани", "забудь, где я живу", "да")
    assert holding(person.runtime, "Казан") == set()


@pytest.mark.parametrize("line", ["/erase", "/forget everything", "forget everything you know about me"])
def test_erasing_counts_what_would_go(person, line):
    tell(person, "I love eggs", "/list shopping add eggs\nmilk")
    assert person.say(line).endswith("\n• Your messages: 1\n• Beliefs: 1\n• Items on lists: 2")
