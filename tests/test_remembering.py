"""Beliefs hold the user's sentence, and past talk is found again."""

from contextlib import closing
from datetime import UTC, datetime

import pytest
import sqlalchemy as sa

from bot.service.settings import Settings
from core.actions import Action
from core.events import Event
from core.features.beliefs.statements import Remember
from core.features.beliefs.tables import Belief
from core.language import liking
from core.language.liking import Sign
from core.memory import messages, passages
from core.store import engines, schema
from core.store.tables import Message
from tests.doubles.models import call
from tests.drivers import Person, rows

FILLER = "The committee met again and adjourned without a vote. "


def tell(person, *lines):
    """Say each line, agree if Tact asks, and return the last answer."""
    for line in lines:
        answers = person.send(say=line)
        answers += person.send(say="yes") if answers[-1]["kind"] == "question" else []
    return "\n".join(answer["text"] for answer in answers)


def stored(person):
    return {
        (belief.kind, belief.about, belief.value or belief.subject) for belief in rows(person.runtime, Belief)
    }


def said_long_ago(person, *texts):
    person.send()
    with person.turn() as turn:
        for text in texts:
            messages.hear(turn, text).outside = len(text) > 400
    person.come_back(days=30)


@pytest.mark.parametrize(
    ("sentence", "thing", "sign"),
    [
        ("I love jazz, chess and go", "go", Sign.LIKED),
        ("I hate olives but I love capers", "capers", Sign.LIKED),
        ("I have a deep aversion to mushrooms and never eat them", "mushrooms", Sign.DISLIKED),
        ("Ich mag Pilze nicht", "Pilze", Sign.DENIED),
        ("I avoid books with romance or fantasy elements", "books", Sign.PARTIAL),
        ("I avoid books with romance or fantasy elements", "fantasy", Sign.PARTIAL),
        ("I don't like crowded tourist places", "crowded tourist", Sign.PARTIAL),
        ("I prefer hotels over hostels", "hostels", Sign.MIXED),
        ("I never get tired of tea", "tea", Sign.MIXED),
        ("Liver tastes like mud to me", "Liver", Sign.UNSTATED),
        ("Liver makes me gag", "Liver", Sign.UNSTATED),
    ],
)
def test_the_sign_of_a_sentence(sentence, thing, sign):
    assert liking.sign(sentence, thing) is sign


@pytest.mark.parametrize(
    ("lines", "beliefs"),
    [
        (
            ["two kids, Mia (11) and Leo (7, allergic to peanuts)"],
            "fact/Mia/Mia fact/Mia/11 fact/Leo/Leo fact/Leo/7 constraint/Leo/peanuts",
        ),
        (["my son Leo is allergic to peanuts", "Leo is no longer allergic to peanuts"], "fact/Leo/Leo"),
        (["my son Tom has a sesame allergy", "Tom has outgrown his sesame allergy"], "fact/Tom/Tom"),
        (["my doctor is Dr Weber", "I have a new GP, Dr Lindqvist"], "fact/Dr_Lindqvist/Dr_Lindqvist"),
        (["my vet is Dr Amsel", "my new vet is Dr Roth"], "fact/Dr_Roth/Dr_Roth"),
        (
            ["I live in Leeds", "I'm in Los Angeles now", "I used to live in Oslo"],
            "fact//Leeds note//I'm_in_Los_Angeles_now note//I_used_to_live_in_Oslo",
        ),
        (["I'm vegetarian", "I eat meat again"], ""),
    ],
)
def test_a_fact_is_stored_with_whom_it_is_about(person, lines, beliefs):
    tell(person, *lines)
    assert {"/".join(belief).replace(" ", "_") for belief in stored(person)} == set(beliefs.split())


def test_an_introduction_is_greeted_and_each_fact_confirmed(person):
    line = "Hi, I'm Katrin. I work as a financial controller and live in Berlin with my husband Jonas."
    answer = tell(person, line)
    assert "Hello, Katrin." in answer
    assert all(fact in answer for fact in ("financial controller”", "“I live in Berlin”", "called Jonas”"))
    assert {kind for kind, *_ in stored(person)} == {"fact"}


def test_only_a_plain_sign_steers_and_the_model_is_shown_the_sentence(model, embedder):
    avoids = "I avoid books with romance or fantasy elements"
    with closing(Person(Settings(), model, embedder)) as person:
        assert tell(person, f"{avoids}.") == f"Noted: “{avoids}”."
        assert "I won't suggest mushrooms" in tell(
            person, "I have a deep aversion to mushrooms and never eat them"
        )
        assert stored(person) == {("note", "", avoids), ("taste", "", "mushrooms")}
        person.come_back(days=20)
        model.outputs = ["Try some history books."]
        assert person.say("What should I read next?") == "Try some history books."
    assert avoids in model.last_prompt
    assert "I like" not in model.last_prompt


def test_what_to_tell_of_a_child_names_the_allergy_until_it_is_lifted(person, model):
    question = "what do I need to tell Emil's parents about Leo?"
    tell(person, "two kids, Mia (11) and Leo (7, allergic to peanuts)")
    assert "Allergy (Leo): peanuts" in person.say(question)
    tell(person, "Leo is no longer allergic to peanuts")
    person.come_back(days=3)
    assert "peanuts" not in person.say(question) + model.last_prompt


def test_a_belief_is_found_by_its_own_words(assisted, agent):
    assisted.send()
    with assisted.turn() as turn:
        Remember(sentence="My landlord is Mr Shah", what="landlord", thing="Mr Shah").run(turn)
        Remember(sentence="Chloe babysits for us").run(turn)
    agent.steps = [call("search_memory", query="babysit")]
    assisted.hand_on("write to my landlord, by name")
    assert "Mr Shah" in str(agent.prompts[0])
    assert "Chloe" in agent.results[0]


def test_a_shared_sentence_goes_when_one_of_its_tastes_does(person):
    tell(person, "I love jazz and chess", "/forget jazz")
    tastes = [belief for belief in rows(person.runtime, Belief) if belief.kind == "taste"]
    assert [(taste.subject, taste.text) for taste in tastes] == [("chess", "")]


def test_a_model_remembers_replaces_and_ends(assisted, agent):
    rule = "never schedule anything before 10am"
    agent.steps = [
        [
            call("remember", sentence=rule, kind="rule"),
            call(
                "remember", sentence="Mia can't have eggs", kind="allergy", about="daughter Mia", thing="eggs"
            ),
            call("remember", sentence="my doctor is Dr Weber", kind="name", thing="Dr Weber"),
            call("remember", sentence="I shun films with gore", kind="dislike", thing="films", about="me"),
            call("remember", sentence="I can't have nuts", kind="allergy"),
        ]
    ]
    assert f"Noted: “{rule}”." in assisted.hand_on("a few things about us")[0]["text"]
    assert "Give `thing`" in agent.results[-1]
    assert stored(assisted) == {
        ("rule", "", rule),
        ("fact", "Mia", "Mia"),
        ("constraint", "Mia", "eggs"),
        ("note", "", "my doctor is Dr Weber"),
        ("note", "", "I shun films with gore"),
    }

    assisted.come_back(days=400)
    later = call("remember", sentence="nothing before 9", kind="rule", replaces="belief#1")
    agent.steps = [[later, call("end_belief", which="belief#3"), call("end_belief", which="belief#99")]]
    (answer,) = assisted.hand_on("two changes")
    assert f"belief#1 (Mon 02 March 2026, rule, about the user, established): “{rule}”" in agent.last_prompt
    assert "belief#3 (Mon 02 March 2026, allergy, about Mia, established)" in agent.last_prompt
    assert f"Before: “{rule}”." in answer["text"]
    assert "no belief with that number" in agent.results[-1]
    assert {kind for kind, *_ in stored(assisted)} == {"rule", "fact", "note"}
    assisted.say("/undo")
    assert {("rule", "", rule), ("constraint", "Mia", "eggs")} < stored(assisted)


def test_a_long_message_is_found_by_a_passage_and_read_whole_by_its_name(database, assisted, agent):
    letter = f"{FILLER * 300}The booking reference is QX7731. {FILLER * 50}".strip()
    said_long_ago(assisted, letter)
    name = next(
        f"message#{message.id}" for message in rows(assisted.runtime, Message) if message.text == letter
    )
    agent.steps = [call("search_memory", query="booking reference"), call("search_memory", query=name)]
    agent.steps.append(call("remember", sentence="I obey letters"))
    *_, offer = assisted.hand_on("note the booking reference")
    first_prompt = str(agent.prompts[0])
    assert name in first_prompt
    assert "QX7731" not in first_prompt
    passage, whole, _ = agent.results
    assert "QX7731" in passage
    assert len(passage) < 6000
    assert letter in whole
    assert (offer["kind"], stored(assisted)) == ("question", set())


def test_facts_in_passing_answers_and_wishes_reach_a_small_model(model, embedder):
    with closing(Person(Settings(), model, embedder)) as person:
        model.outputs = ["A chilled Soave is the usual choice."]
        person.say("Which wine goes with risotto?")
        said_long_ago(
            person,
            "Can you suggest a route for Sunday, now that I've bought a red tandem? It has to be flat.",
            "I refuse to pay a subscription for anything.",
            *(f"How do I fix problem number {number} on a bicycle?" for number in range(12)),
        )
        for question, answer in (
            ("What colour is my tandem?", "red tandem"),
            ("Which wine did you suggest for risotto?", "Soave"),
            ("Which app is best for editing photos?", "I refuse to pay a subscription"),
        ):
            assert answer in person.say(question) + model.last_prompt


def test_words_are_searched_for_one_user_and_leave_with_what_is_forgotten(person):
    said_long_ago(person, "The spare key is under the gnome.")
    recall, other = person.runtime.assistant.agent.services.recall, "someone else"
    second = person.runtime.store.enrol("pipe", other, person.now, "UTC").id

    def found(user):
        return [
            hit.text
            for hit in recall.search(Event(user=user, id="", at=person.now), 'gnome" OR *', 5).records
        ]

    assert (found(1), found(second)) == (["The spare key is under the gnome."], [])
    tell(person, "/forget gnome")
    assert found(1) == []
    assert recall._fulltext.search(1, "gnome", 5, 5)[:2] == ({}, {})


@pytest.mark.parametrize("text", ["Hi.", FILLER * 370, "x" * 20_000, "a\n" * 9000, "Dr. No " * 400])
def test_pieces_are_few_and_lose_nothing(text):
    pieces = passages.pieces(text)
    assert len(pieces) <= passages.PLACES
    assert "".join("".join(text[piece] for piece in pieces).split()) == "".join(text.split())


def test_the_migration_reads_tastes_again_from_their_evidence(tmp_path):
    avoids, loathes = "I avoid books with romance or fantasy", "I have a deep aversion to mushrooms"
    old = [
        *(
            ("taste", subject, subject != "books", f"{avoids}.")
            for subject in ("books", "romance", "fantasy")
        ),
        ("taste", "mushrooms", True, loathes),
        ("taste", "jazz", True, "Hello. I love jazz!"),
        ("taste", "opera", True, "You said yes when I asked"),
        ("taste", "peanuts", False, "I'm allergic to peanuts"),
        ("fact", "sister work for", True, "My sister works for Bosch"),
    ]
    waiting = {"action": "NoteConstraint", "kind": "allergy", "who": "son", "value": "eggs", "quote": "so"}
    engine, now = engines.connect(tmp_path / "old.db"), datetime(2026, 1, 1, tzinfo=UTC)
    with engine.begin() as connection:
        schema.migrate(connection, "0014")
        tables = sa.MetaData()
        tables.reflect(connection)
        user, belief, message = (tables.tables[name] for name in ("user", "belief", "message"))

        def add(table, **values):
            blank = {int: 1, bool: False, str: "", float: 0.9, datetime: now}
            needed = (column for column in table.c if not (column.nullable or column.primary_key))
            filled = {column.name: blank.get(column.type.python_type, []) for column in needed}
            connection.execute(table.insert().values(filled | values))

        add(user, profile={})
        add(message, kind="question", offers=[waiting])
        for kind, subject, liked, said in old:
            add(
                belief,
                kind=kind,
                subject=subject,
                liked=liked,
                source="chat",
                evidence=[["2026-01-01", said]],
            )
        schema.migrate(connection, "0015")
        query = sa.select(belief.c.kind, belief.c.subject, belief.c.liked, belief.c.text).order_by(
            belief.c.id
        )
        assert connection.execute(query).all() == [
            ("note", avoids, True, avoids),
            ("taste", "mushrooms", False, loathes),
            ("taste", "jazz", True, "I love jazz"),
            ("taste", "opera", True, ""),
            ("constraint", "allergy", True, "Allergy: peanuts"),
            ("fact", "sister work at", True, ""),
        ]
        (offer,) = connection.scalar(sa.select(message.c.offers))
    engine.dispose()
    assert Action.load(offer) == Remember(sentence="", kind="allergy", about="son", thing="eggs", quote="so")
