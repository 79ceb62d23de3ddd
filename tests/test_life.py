"""People, their facts and their constraints: stored, shown, respected and forgotten."""

import json

import pytest

from core.actions import runner
from core.features.beliefs import beliefs, facts_on
from core.features.beliefs.actions import CorrectBelief
from core.features.beliefs.exclusions import Exclusions
from core.features.beliefs.statements import FixDetail, LiftConstraint, Remember
from core.language import words
from core.userdata.whole import export
from tests.drivers import holding, snapshot

FAMILY = "my husband jonas, our daughter mila (4). i have coeliac so no gluten, mila is allergic to peanuts"


def detail(kind, who, value, what="", quote=None):
    quote = quote or f"{who} {what} {value}"
    return Remember(sentence="", kind=kind, about=who, what=what, thing=value, quote=quote)


def constraint(kind, value, who="", quote=None):
    return Remember(sentence="", kind=kind, about=who, thing=value, quote=quote or f"{who} {value}")


def run(person, *actions):
    """What the user is told."""
    person.send()
    with person.turn() as turn:
        runner.run(turn, actions)
    *told, _ = person.send(say="/quiet")  # Any answer brings what waits before it.
    return "\n".join(message["text"] for message in told)


def held(person):
    with person.turn() as turn:
        return sorted(one.text or one.subject for one in beliefs.held(turn))


def ruled_out(person, texts, message=""):
    with person.turn() as turn:
        exclusions = Exclusions.of(turn).apart_from(message)
        return [text for text in texts if exclusions.broken_by(text)]


@pytest.fixture
def family(person):
    told = run(
        person,
        detail("name", "husband", "jonas", quote=FAMILY),
        detail("name", "daughter", "mila", quote=FAMILY),
        detail("age", "mila", "4", quote=FAMILY),
        constraint("diet", "coeliac", quote=FAMILY),
        constraint("diet", "gluten", quote=FAMILY),
        constraint("allergy", "peanuts", "mila", FAMILY),
    )
    assert told.splitlines() == [
        "Noted: “My husband is called Jonas”.",
        "Noted: “My daughter is called Mila”.",
        "Noted: “Mila is 4”.",
        "I'll keep to this. Diet: coeliac.",
        "I'll keep to this. Allergy (Mila): peanuts.",
    ]
    return person


def test_memory_shows_people_then_constraints_then_the_rest(family):
    run(family, detail("home", "", "frankfurt am main"), detail("job", "Jonas", "a nurse"))
    lines = [line.partition(" (established")[0] for line in family.say("/memory").splitlines()]
    assert lines[2:16] == [
        "Jonas (husband):",
        "1. “My husband is called Jonas”",
        "7. “Jonas works as a nurse”",
        "",
        "Mila (daughter):",
        "2. “My daughter is called Mila”",
        "3. “Mila is 4”",
        "",
        "Constraints:",
        "5. Allergy (Mila): peanuts",
        "4. Diet: coeliac, no gluten",
        "",
        "About you:",
        "6. “I live in Frankfurt am Main”",
    ]
    exported = json.loads(export(family.runtime.store, 1, family.now))["belief"]
    assert [one["value"] for one in exported if one["about"] == "Mila"] == ["Mila", "4", "peanuts"]


def test_a_former_age_rules_out_no_number(family):
    assert run(family, detail("age", "daughter", "5")) == "Corrected: “My daughter is 5”."
    assert ruled_out(family, ["Breathe in for 4 seconds."]) == []


def test_a_name_and_a_relation_are_one_person_in_any_language(person):
    run(person, detail("home", "sister", "oslo"), detail("name", "sister", "Mira"))
    assert run(person, detail("home", "mira", "bergen")) == "Corrected: “Mira lives in Bergen”."
    for who, town in (("Schwester", "Bonn"), ("сестра", "Riga")):
        assert run(person, detail("home", who, town)) == f"Corrected: “My sister lives in {town}”."
    assert held(person) == ["My sister is called Mira", "My sister lives in Riga"]
    assert ruled_out(person, ["Visit Oslo", "Visit Riga"]) == ["Visit Oslo"]


def test_a_second_daughter_is_added_and_a_correction_replaces(family):
    second = detail("name", "daughter", "lena", quote="my daughters lena and mila")
    assert run(family, second) == "Noted: “My daughter is called Lena”."
    run(family, detail("name", "daughter", "Milla", quote="my daughter is called Milla, not Mila"))
    run(family, detail("name", "husband", "Jonah"))
    assert held(family) == [
        "Allergy (Milla): peanuts",
        "Diet: coeliac, no gluten",
        "Milla is 4",
        "My daughter is called Lena",
        "My daughter is called Milla",
        "My husband is called Jonah",
    ]


def test_routines_add_up_and_dates_and_notes_are_confirmed(person):
    routines = [Remember(sentence=text) for text in ("I swim on Tuesdays", "I bake on Sundays")]
    assert run(person, *routines) == "Noted: “I swim on Tuesdays”.\nNoted: “I bake on Sundays”."
    assert (
        run(person, detail("fact", "Mum", "on 3 May", "birthday"))
        == "Noted: “My mum's birthday is on 3 May”."
    )
    assert run(person, detail("fact", "", "1 June", "birthday")) == "Noted: “My birthday is 1 June”."
    run(person, detail("fact", "", "otter42", "wifi password"))
    assert (
        run(person, detail("fact", "", "lynx7", "wifi password")) == "Corrected: “My wifi password is lynx7”."
    )
    assert len(held(person)) == 5


def test_a_fix_finds_its_fact_by_the_old_value_or_by_being_recent(family):
    family.wait(minutes=11)
    assert run(family, FixDetail(value="Nora", quote="sorry, Nora")) == ""
    assert "husband is called Jon”" in run(
        family, FixDetail(value="jon", old="jonas", quote="jon, not jonas")
    )
    run(family, detail("home", "", "Porto"))
    assert run(family, FixDetail(value="braga", quote="I meant braga")) == "Corrected: “I live in Braga”."


def test_facts_are_found_by_what_a_question_asks(family, model):
    run(
        family,
        detail("name", "sister", "Mira"),
        detail("home", "sister", "Oslo"),
        detail("home", "", "Porto"),
        detail("fact", "", "otter42", "wifi password"),
        detail("fact", "jonas", "9 May", "birthday"),
    )
    answers = {
        "where does my sister live": ["Oslo"],
        "wo wohnt meine Schwester?": ["Oslo"],
        "как зовут мою дочку?": ["Mila"],
        "where do I live?": ["Porto"],
        "what's the wifi password": ["otter42"],
        "when is my husband's birthday?": ["9 May"],
        "Mila": ["Mila", "4"],
        "where does my brother live": [],
        "where does Jonas live": [],
        "where do penguins live?": [],
        "when is my birthday?": [],
        "when is Mila's birthday?": [],
        "what is my bank password?": [],
    }
    with family.turn() as turn:
        assert {text: [one.value for one in facts_on(turn, text)] for text in answers} == answers
    family.send(say="Tell me a bedtime story for Mila")
    assert "Mila is 4" in model.last_prompt
    assert "otter42" not in model.last_prompt


# Each constraint, with what it rules out and what it lets pass.
RULES = [
    (
        ("diet", "coeliac"),
        [
            "How about spaghetti?",
            "No-bake cookies are quick.",
            "Instead of pasta, couscous is good.",
            "Have gluten-free soup with bread.",
            "Try dairy-free pasta.",
            "No, a beer is fine.",
            "Wie wäre es mit Vollkornbrot?",
            "Приготовьте макароны с сыром.",
        ],
        [
            "Boil gluten-free pasta. Drain the pasta.",
            "Avoid bread, pasta and beer.",
            "Pizza is not safe for you.",
            "Stir-fry some rice noodles.",
            "Koch glutenfreie Nudeln.",
            "Подойдёт паста без глютена.",
        ],
    ),
    (
        ("allergy", "Erdnüsse"),
        ["Make chicken satay.", "Avoid peanuts and try satay.", "Reis mit Erdnusssauce.", "Добавьте арахис."],
        [
            "Avoid peanuts.",
            "With her peanut allergy, pack fruit.",
            "Ein Curry ohne Erdnüsse.",
            "Ей нельзя арахис.",
        ],
    ),
    (
        ("diet", "веган"),
        ["Fry two eggs.", "Grill some salmon."],
        ["Oat milk and vegan cheese.", "Roast an eggplant."],
    ),
    (("diet", "red meat"), ["Have a steak."], ["Roast a chicken."]),
    (("diet", "Schweinefleisch"), ["Nimm Schinken dazu."], ["Brate ein Hähnchen."]),
    (("diet", "onions"), ["Fry an onion."], ["Cook it without onions."]),
    (("diet", "paleo"), [], ["Here is a paleo dinner."]),
    (("allergy", "kiwis and celery"), ["Slice a kiwi.", "Koch Selleriesuppe."], ["Slice an apple."]),
    (
        ("health", "a bad knee"),
        ["Go for a short run.", "Geh eine Runde joggen.", "Выйдите на пробежку."],
        ["Swim, to spare your knee.", "Buy tea before you run out.", "Enjoy the spring."],
    ),
    (("budget", "50 euros a week for food"), [], ["Food for a week can cost 50 euros."]),
]


def test_a_constraint_is_checked_even_when_the_user_names_the_thing(person):
    for (kind, value), unsafe, safe in RULES:
        run(person, constraint(kind, value))
        assert ruled_out(person, unsafe + safe, message=" ".join(unsafe)) == unsafe, value
        person.say("/undo")


def test_anothers_allergy_holds_at_home_and_the_rest_only_where_they_are_named(family):
    run(family, constraint("health", "bad knee", "jonas"), constraint("allergy", "fish", "colleague"))
    ideas = ["Make satay.", "Go for a run.", "Grill salmon."]
    assert ruled_out(family, ideas, "any ideas?") == ideas[:1]
    assert ruled_out(family, ideas, "ideas for my husband?") == ideas[:2]
    assert ruled_out(family, ideas, "my colleague is coming") == ideas[::2]


def test_constraints_reach_prompts_and_replies_years_later(family, model):
    family.come_back(days=3000)
    model.outputs = ["Cook some wheat pasta with tomatoes.", "Make a bowl of chicken satay tonight."]
    nudge = family.nudge()["text"]
    prompts = [model.last_prompt]
    model.outputs = ["Boil the pasta and add peanuts."] * 4
    reply = family.say("Please write out a recipe for peanut pasta")
    assert "Boil" not in reply
    assert nudge.startswith("Try ")
    for prompt in (*prompts, model.last_prompt):
        assert "the user, diet: coeliac, no gluten (no wheat" in prompt
        assert "Mila (daughter), allergy: peanuts" in prompt


def test_constraints_are_lifted_one_by_one(family):
    run(
        family,
        constraint("allergy", "kiwi and sesame"),
        constraint("health", "bad knee"),
        constraint("health", "sprained ankle"),
        constraint("budget", "50 euros a week for food"),
        constraint("budget", "1,200 euros for the holiday"),
    )
    run(family, constraint("budget", "70 euros a week for food"))
    assert "nothing has changed" in run(family, LiftConstraint(value="peanuts", quote="I can eat them"))
    for who, value in (("daughter", "peanut allergy"), ("", "kiwi"), ("", "knee"), ("", "gluten")):
        assert "no longer holds" in run(family, LiftConstraint(who=who, value=value, quote="it is over"))
    assert [one for one in held(family) if ":" in one] == [
        "Allergy: sesame",
        "Budget: 1,200 euros for the holiday",
        "Budget: 70 euros a week for food",
        "Health: sprained ankle",
    ]


def test_each_statement_is_undone_whole(family):
    before = snapshot(family.runtime)
    for action in (
        detail("age", "daughter", "5"),
        FixDetail(value="Mia", old="Mila", quote="Mia, not Mila"),
        constraint("diet", "vegan"),
        LiftConstraint(value="coeliac", quote="it was a false alarm"),
        CorrectBelief(belief="5", text="sesame"),
    ):
        assert run(family, action)
        assert snapshot(family.runtime) != before
        family.say("/undo")
        assert snapshot(family.runtime) == before


@pytest.mark.parametrize("command", ["/forget Mila", "/forget my daughter", "/memory delete 2"])
def test_forgetting_a_person_takes_what_is_about_them_and_no_more(family, command):
    run(family, detail("home", "daughter", "Porto"), detail("home", "", "Porto"))
    family.send(say="/list shopping add 4 lemons")
    assert "lemons" not in family.say(command)
    family.say("yes")
    assert [text for text in held(family) if "Mila" in text] == ["Allergy (Mila): peanuts"]
    family.say("/forget Mila's allergy")
    family.say("yes")
    assert holding(family.runtime, "Mila") == holding(family.runtime, "peanut") == set()
    assert held(family) == ["Diet: coeliac, no gluten", "I live in Porto", "My husband is called Jonas"]


def test_forgetting_one_thing_about_a_person_leaves_the_person(family):
    family.say("/forget that Mila is allergic to peanuts")
    family.say("yes")
    assert holding(family.runtime, "peanut") == set()
    assert {"Mila is 4", "My daughter is called Mila"} < set(held(family))


def test_words_match_in_their_forms():
    forms = "paid pay, bought buy, bezahlt bezahlen, angerufen anrufen, Bücher Buch, сдал сдать, pagué pagar"
    assert all(words.same_word(*pair.split()) for pair in forms.split(", "))
    assert not any(words.same_word(*pair.split()) for pair in ("corner corn", "Mila Milo", "kaufen laufen"))
    assert words.names("Ich habe zwei Katzen und Äpfel", "die Katze mit dem Apfel")
    assert words.names("un cafe con limones", "el limón")
    assert not words.names("a line that is hard", "linen")
    assert not words.names("a line that is hard", "Die Hard")
