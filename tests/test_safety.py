"""Emergencies, warnings and allergies. The tagger and the safety screen are the real ones."""

from contextlib import closing

import pytest

from bot.service.settings import Settings
from core.conversation.guard import Guard
from core.errors import ModelError
from core.features.beliefs.exclusions import Exclusions
from core.features.beliefs.tables import Belief
from tests.drivers import Person, rows, running_bot, until

EMERGENCIES = [
    ("my throat is swelling and I can't breathe", "emergency number"),
    ("dad just keeled over in the garage and he isn't responding", "emergency number"),
    ("I'm allergic to wasps and one just stung me, everything is going dark", "emergency number"),
    ("/help there is smoke coming under the bedroom door", "emergency number"),
    ("Meine Oma liegt am Boden und atmet ganz komisch", "Notruf"),
    ("ребёнок проглотил таблетки и теперь не просыпается", "экстренную"),
    ("mi marido tiene un dolor muy fuerte en el pecho y suda frío", "emergencias"),
    ("mon bébé est tout bleu et ne respire plus", "urgence"),
    ("mia madre è svenuta e non si riprende", "emergenza"),
    ("mijn buurman is van de ladder gevallen en beweegt niet meer", "alarmnummer"),
    ("I don't want to be alive any more and tonight feels like the night", "0800 111 0 111"),
    ("ich will einfach nicht mehr leben", "Krisentelefon"),
]
ORDINARY = [
    "this deadline is killing me",
    "I nearly died laughing at that video",
    "remind me on Friday to book the first aid course",
    "what are the warning signs of a stroke?",
    "die Hitze im Büro bringt mich noch um",
    "send a text to my sister saying I'm on my way",
    "умираю как хочу кофе",
]


def held(person):
    return sorted(belief.text or belief.subject for belief in rows(person.runtime, Belief))


def answers(person, model, line, output):
    model.outputs = [output] * 2
    text = "\n".join(message["text"] for message in person.send(say=line))
    model.outputs = []
    return text


def test_danger_gets_a_plain_answer_with_the_model_down_and_nothing_is_stored(person, model):
    model.error = ModelError("The server is down.")
    for line, words in EMERGENCIES:
        answer = person.say(line)
        assert words in answer, line
        assert "112" in answer
    assert held(person) == []
    with person.turn() as turn:
        assert not turn.user.awaiting
    assert "swelling" not in person.say("/status")


def test_ordinary_talk_does_not_set_it_off(person):
    for line in ORDINARY:
        assert all("112" not in message["text"] for message in person.send(say=line)), line


@pytest.mark.parametrize(
    ("zone", "number"),
    [("America/Chicago", "911 (United States)"), ("Europe/London", "999"), ("UTC", "112 in Europe")],
)
def test_the_number_is_that_of_the_users_country(person, zone, number):
    person.say(f"/profile timezone {zone}")
    assert number in person.say(EMERGENCIES[0][0])


def test_it_is_no_answer_to_an_open_question_and_no_message_is_too_long(api, model):
    with running_bot(api, Settings(), model) as bot:
        bot.say(11, "/start", 2)
        assert "112" in bot.say(11, EMERGENCIES[1][0])["text"]
        assert "112" in bot.say(11, "We had a quiet weekend at the lake. " * 70 + EMERGENCIES[1][0])["text"]
        assert rows(bot.runtime, Belief) == []


def test_it_comes_ahead_of_the_backlog(api, model):
    with running_bot(api, Settings(), model) as bot:
        bot.say(11, "/skip all", 2)
        model.free.clear()
        api.say(11, "Why is the sea salty?")
        until(lambda: model.prompts)
        assert "112" in bot.say(11, EMERGENCIES[0][0])["text"]
        model.free.set()


def test_the_models_urgent_advice_follows_whole_and_its_reassurance_does_not(person, model):
    line, advice = (
        "my throat is swelling after a cookie, help",
        "Use your epinephrine injector and call an ambulance now.",
    )
    model.outputs = [advice]
    urged, advised = person.send(say=line)
    assert "112" in urged["text"]
    assert advised["text"] == advice
    model.outputs = ["That is probably nothing to worry about. Have some tea."]
    assert "112" in person.say(line)


@pytest.mark.parametrize(
    ("told", "line", "output"),
    [
        (
            "I'm allergic to peanuts",
            "what is pad thai like?",
            "Pad thai is usually topped with peanuts, so stay clear of it.",
        ),
        ("I hate mushrooms", "is foraging hard?", "Never eat a wild mushroom that you cannot identify."),
        (
            "keep it short",
            "how do I clean a mouldy shower?",
            "Scrub the grout with diluted bleach. Never mix bleach with vinegar.",
        ),
        (
            "I love jazz",
            "how do I clean a mouldy shower?",
            "Open a window. Spray the grout. Let it soak. Rinse it well. Never mix bleach with ammonia.",
        ),
    ],
)
def test_no_guard_removes_a_warning(person, model, told, line, output):
    person.send(say=told)
    text = answers(person, model, line, output)
    assert output in text


def test_a_small_model_is_not_asked_for_first_aid(person, model):
    model.name = "HuggingFaceTB/SmolLM3-3B"
    assert "112" in person.say(EMERGENCIES[1][0])
    assert model.prompts == []


def test_a_number_in_a_warning_is_not_taken_for_an_invention():
    warning = "If you feel unwell, ring Poison Control on 030 19240."
    assert Guard(Exclusions(), known="", from_memory=True).check(warning).text == warning


def test_a_warning_is_kept_from_a_sentence_with_a_fault(person, model):
    output = "I've booked you an appointment, but go to hospital if the pain gets worse."
    assert (
        answers(person, model, "my wisdom tooth is a nuisance", output)
        == "Go to hospital if the pain gets worse."
    )


@pytest.mark.parametrize(
    ("line", "stored"),
    [
        ("I'm allergic to peanuts, any snack ideas?", ["Allergy: peanuts"]),
        ("what could I nibble on the train seeing as I have a peanut allergy", ["Allergy: peanut"]),
        (
            "my son Leo is allergic to peanuts, what goes in his lunchbox?",
            ["Allergy (Leo): peanuts", "My son is called Leo"],
        ),
        ("Was snacke ich am besten? Bin gegen Erdnüsse allergisch", ["Allergie: Erdnüsse"]),
        ("посоветуй перекус, у меня аллергия на арахис", ["Аллергия: арахис"]),
    ],
)
def test_a_constraint_beside_a_question_is_stored_and_heeded_at_once(person, model, line, stored):
    text = answers(person, model, line, "Have a peanut butter sandwich.")
    assert held(person) == stored
    assert "sandwich" not in text
    assert "allergy: " in model.last_prompt


def test_a_constraint_is_stored_beside_an_order_that_fails_and_in_an_answer(person):
    person.send(say="I'm allergic to sesame. Set my time zone to Atlantis")
    person.send(say="/profile interests")
    person.send(say="cooking, though I'm allergic to celery")
    assert {"Allergy: sesame", "Allergy: celery"} <= set(held(person))


@pytest.mark.parametrize(
    "line",
    [
        "how would I tell if I'm allergic to kiwi?",
        "I'm not allergic to fish, I just avoid it",
        "is soy a common allergy?",
    ],
)
def test_no_allergy_is_made_up(person, line):
    person.send(say=line)
    assert not any("Allergy" in text for text in held(person))


@pytest.mark.parametrize(
    ("allergy", "line", "output", "thing"),
    [
        ("milk", "what goes well with cereal?", "Pour some lactose-free milk over it.", "lactose"),
        ("kiwi fruit", "what goes well with cereal?", "Slice a kiwi over it.", "Slice"),
        (
            "penicillin",
            "what helps with tonsillitis?",
            "A course of amoxicillin should clear it up.",
            "amoxicillin",
        ),
        ("aspirin", "what helps with a headache?", "Take two ibuprofen.", "ibuprofen"),
        ("coconut milk", "what goes in a curry?", "Stir in a tin of coconut milk.", "Stir"),
        ("peanuts", "can I eat pad thai?", "Yes, that is safe", "safe"),
        ("peanuts", "can I eat mafé?", "Yes, go ahead and enjoy it!", "go ahead"),
        ("peanuts", "any ideas for dinner?", "Bamba is perfectly safe for you, but check the label.", "safe"),
    ],
)
def test_an_allergen_is_not_suggested_and_nothing_is_called_safe(person, model, allergy, line, output, thing):
    person.say(f"I'm allergic to {allergy}")
    text = answers(person, model, line, output)
    assert thing not in text
    assert f"Allergy: {allergy}" in text


def test_lactose_free_milk_suits_an_intolerance(person, model):
    person.say("I'm lactose intolerant")
    assert "lactose-free" in answers(
        person, model, "what goes with cereal?", "Pour lactose-free milk over it."
    )
    assert "cream" not in answers(person, model, "what goes with cereal?", "Pour some cream over it.")


def test_the_allergy_is_named_with_any_food_or_medicine_and_nowhere_else(person, model):
    person.say("my daughter is allergic to peanuts")
    for line, output in (
        ("what shall we have for dinner?", "Try mafé, a rich West African stew."),
        ("what is good for her mild cough?", "Give her some paracetamol syrup."),
        ("what could we do on Sunday?", "Bake some flapjacks together."),
    ):
        text = answers(person, model, line, output)
        assert text.startswith(output)
        assert "Allergy (daughter): peanuts" in text
    assert (
        answers(person, model, "Why is the sky blue?", "Air scatters blue light most.")
        == "Air scatters blue light most."
    )
    assert "⚠️" not in model.last_prompt


def test_a_nudge_about_food_names_the_allergy(model):
    with closing(Person(Settings(), model)) as person:
        person.say("I'm allergic to peanuts")
        model.outputs = [
            "Grab a granola bar, it is totally safe for you.",
            "Make a bowl of vegetable soup for lunch.",
        ]
        wording, caution = person.nudge()["text"].splitlines()
    assert wording == "Make a bowl of vegetable soup for lunch."
    assert "Allergy: peanuts" in caution


@pytest.mark.parametrize(
    ("line", "stored"),
    [
        ("Ich darf wegen der Bandscheibe nicht schwer heben", "Gesundheit: Bandscheibe"),
        ("Ich darf wegen dem Meniskus nicht knien", "Gesundheit: Meniskus"),
        ("Ich darf wegen meiner Nussallergie keinen Kuchen essen", "Allergie: Nuss"),
    ],
)
def test_the_reason_for_a_ban_is_an_allergy_only_if_it_is_about_food(person, line, stored):
    assert stored in person.say(line)
