"""A small model in the loop: what it is shown, what it may propose, and its words."""

import json
from contextlib import closing

import jsonschema
import pytest

from bot.service.settings import Settings
from core.conversation import tools
from core.conversation.small_model import excerpts, proposals, replies
from core.features.agenda.tables import Task
from core.models.calling import Step
from tests.doubles.models import ScriptedAgent, call
from tests.drivers import MONDAY, Person, rows

RECIPE = "Pancakes:\n" + "\n".join(f"{n}. Whisk the flour and the milk for {n} minutes." for n in range(1, 7))
FILLER = "Our house lies among old trees and is much loved by its guests. "


class SmallAgent(ScriptedAgent):
    def is_small(self):
        return True


@pytest.fixture
def model():
    return SmallAgent()


@pytest.fixture
def person(model, embedder):
    with closing(Person(Settings(), model, embedder)) as person:
        person.say("/pause")
        yield person


def choices(model, tool):
    (schema,) = [schema for schema in model.tools if schema.name == tool]
    return schema.parameters["properties"]["which"]["items"]["enum"]


def open_items(person):
    return [task.text for task in rows(person.runtime, Task) if not task.closed_at]


def test_each_worked_example_is_a_call_that_its_tool_takes(model):
    schemas = {tool.schema.name: tool.schema.parameters for tool in tools.own()}
    calls = [call for message in proposals.prompt(model, []) for call in Step(message).calls]
    assert {call.name for call in calls} == set(proposals.USUAL)
    for made in calls:
        given, schema = json.loads(made.arguments), schemas[made.name]
        jsonschema.validate(given, schema)
        assert list(given) == [name for name in schema["properties"] if name in given]  # The grammar's order.


def test_an_exception_is_proposed_from_the_list_and_waits_for_a_yes(person, model):
    person.say("/list todo add sweep the yard")
    person.say("add milk, coffee and bread to the shopping list")
    model.steps = [call("delete", which=["milk", "bread"])]
    offer = person.say("take everything except the coffee off the shopping list")
    assert choices(model, "delete") == ["milk", "bread"]
    assert len(model.prompts) == 1
    assert "milk" in offer
    assert len(open_items(person)) == 4
    person.say("yes")
    assert open_items(person) == ["sweep the yard", "coffee"]


def test_the_first_time_in_a_message_picks_the_things(person, model):
    for when, what in (("Friday at 9am", "jog"), ("Sunday at 3pm", "bake"), ("Friday at 3pm", "iron")):
        person.say(f"remind me on {when} to {what}")
    person.say("move everything on Friday afternoon to Sunday")
    assert choices(model, "move") == ["iron"]


@pytest.mark.parametrize(
    "message", ["Why is the sea salty?", "What a grey morning", "write a note to my landlord"]
)
def test_words_alone_take_no_proposal(person, model, message):
    model.outputs = ["Rivers wash salt out of rocks."]
    assert person.say(message) == "Rivers wash salt out of rocks."
    assert (len(model.prompts), model.tools) == (1, [])


def test_a_recipe_stays_whole_and_its_ingredients_can_be_proposed(person, model):
    model.outputs, model.steps = [RECIPE], [call("add_items", items=["flour", "milk"], list="shopping")]
    assert person.say("give me a recipe for pancakes") == RECIPE
    person.say("add the ingredients to my shopping list")
    assert "flour" in model.prompts[-1][-1]["content"]
    person.say("yes")
    assert open_items(person) == ["flour", "milk"]


def test_a_draft_is_redrafted_and_changes_no_setting(person, model):
    draft = (
        "Hi Tom,\n\nI accept your quote. I'll send the deposit on Friday, before the work begins.\n\nKatrin"
    )
    model.outputs = [draft, "Sehr geehrter Herr Berg,\n\nich nehme Ihr Angebot an."]
    assert person.say("write a reply to the plumber accepting his quote").startswith(draft)
    assert person.say("make it more formal, and in German").startswith("Sehr geehrter")
    assert model.prompts[-1][-2]["content"].startswith(draft)
    assert "Answer in English" not in model.last_prompt
    with person.turn() as turn:
        assert not any([turn.profile.tone, turn.profile.language])


def test_an_order_that_led_to_an_offer_is_not_shown_with_the_next_question(person, model):
    person.say("add milk and coffee to the shopping list")
    model.steps = [call("delete", which=["milk"])]
    person.say("take everything except the coffee off the shopping list")
    person.come_back(minutes=1)
    person.say("Why is the sea salty?")
    assert "everything except" not in model.last_prompt


def test_a_paste_offers_its_dates_and_no_tool_that_deletes(person, model):
    model.steps = [call("add_event", what="sports day", when="13 March at 9:00")]
    offer = person.say(f"Dear parents,\n{FILLER * 60}\nSports day is on 13 March at 9:00.\n{FILLER * 60}")
    assert "13 Mar" in offer
    assert "Sports day is on" in model.prompts[-1][-1]["content"]
    assert {schema.name for schema in model.tools} == set(proposals.FOR_PASTES)


def test_of_a_long_paste_the_passages_that_matter_are_read_and_it_says_so(person, model):
    model.outputs = ["It is room 4417."]
    answer = person.say(f"Which room do I have?\n{FILLER * 60}\nYour room is 4417.\n{FILLER * 60}")
    assert answer.startswith("It is room 4417.")
    assert "only the passages" in answer
    assert "4417" in model.last_prompt


def test_an_excerpt_keeps_to_its_size_and_marks_its_gaps():
    text = excerpts.fitting(
        f"Start here. {FILLER * 30}Die Tür ist blau. {FILLER * 30}End.", 200, "Tür", MONDAY
    )
    assert len(text.encode()) <= 200
    assert "[…] Die Tür ist blau. […] End." in text


def test_a_call_that_fails_is_told_of(person, model):
    person.say("add milk, coffee and bread to the shopping list")
    model.steps = [[call("delete", which=["milk"]), call("remind", what="shop", when="at some point")]]
    texts = [message["text"] for message in person.hand_on("I need neither the milk nor the bread now")]
    assert "milk" in texts[-1]
    assert len(texts) == 2


def test_an_order_without_a_proposal_changes_nothing_and_says_so(person):
    person.say("add milk and coffee to the shopping list")
    assert person.say("take everything except the coffee off the shopping list").startswith(replies.IN_VAIN)
    assert open_items(person) == ["milk", "coffee"]


def test_the_reason_for_a_message_is_looked_up_without_the_model(person, model):
    assert "no nudge" in person.say("why did you message me at 2 in the morning??")
    assert model.prompts == []


def test_the_users_own_sentence_is_not_sent_back(person, model):
    model.outputs = [told := "The hedge next door has grown terribly tall this year"]
    assert person.say(told) == "Noted."
