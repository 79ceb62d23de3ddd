"""A small model in the loop: what it is shown, what it may propose, and its words."""

import json
import re
from contextlib import closing
from itertools import chain

import jsonschema
import pytest

from bot.service.settings import Settings
from core.conversation import tools
from core.conversation.small_model import examples, excerpts, proposals, replies, things, tuned
from core.features.agenda.tables import Reminder, Task
from core.models.calling import Step
from core.models.local import ladder
from tests.doubles.models import ScriptedAgent, call
from tests.drivers import MONDAY, Person, rows
from tests.test_outside_text import forwarded

RECIPE = "Pancakes:\n" + "\n".join(f"{n}. Whisk the flour and the milk for {n} minutes." for n in range(1, 7))
FILLER = "Our house lies among old trees and is much loved by its guests. "


class SmallAgent(ScriptedAgent):
    def is_small(self):
        return True


@pytest.fixture
def model(request):
    return getattr(request, "param", SmallAgent)()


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


@pytest.mark.parametrize("file", sorted(examples.FOLDER.glob("*.txt")), ids=lambda file: file.name)
def test_each_example_is_a_call_that_the_model_could_write(file):
    schemas = {tool.schema.name: tool.schema for tool in tools.own()}
    for example in chain.from_iterable(examples.blocks(file)):
        lines = (
            line.partition(": ") for line in example.context if not line.startswith((*examples.TALK, "Tool"))
        )
        entries = [
            (group, *re.fullmatch(r"(.*?)(?: \((.*)\))?", entry).groups(""))
            for group, _, its in lines
            for entry in its.split("; ")
        ]
        stored = things._told_apart([things.Thing("", *entry) for entry in entries])
        for name, arguments in example.calls:
            if name not in proposals.LEARNED:
                assert any(line.startswith(f"Tool {name}(") for line in example.context)
                continue
            given, schema = json.loads(arguments), proposals._narrowed(schemas[name], stored).parameters
            jsonschema.validate(given, schema)
            assert list(given) == [
                field for field in schema["properties"] if field in given
            ]  # The grammar's order.


def test_the_worked_examples_show_each_usual_tool():
    calls = [call for message in proposals.prompt([], "", is_tuned=False) for call in Step(message).calls]
    assert {call.name for call in calls} == set(proposals.USUAL)


def test_an_exception_is_proposed_from_the_list_and_waits_for_a_yes(person, model):
    person.say("/list todo add sweep the yard")
    person.say("add milk, coffee and bread to the shopping list")
    model.steps = [call("delete", which=["milk", "coffee", "bread"])]
    offer = person.say("take everything except the coffee off the shopping list")
    assert "coffee" not in offer
    assert len(model.prompts) == 1
    assert "milk" in offer
    assert len(open_items(person)) == 4
    person.say("yes")
    assert open_items(person) == ["sweep the yard", "coffee"]


def test_the_first_time_in_a_message_picks_the_things(person, model):
    for number in range(things.FEW):
        person.say(f"/list todo add chore {number}")
    for when, what in (("Friday at 9am", "jog"), ("Sunday at 3pm", "bake"), ("Friday at 3pm", "iron")):
        person.say(f"remind me on {when} to {what}")
    person.say("move everything on Friday afternoon to Sunday")
    assert "iron" in choices(model, "move")
    assert "jog" not in choices(model, "move")


def test_everything_at_a_time_includes_what_the_model_overlooks(person, model):
    for when, what in (("Friday at 9am", "jog"), ("Friday at 2pm", "bake"), ("Friday at 3pm", "iron")):
        person.say(f"remind me on {when} to {what}")
    person.come_back(hours=2)
    model.steps = [call("move", which=["iron"], when="Sunday")]
    offer = person.say("move everything on Friday afternoon to Sunday")
    assert ("bake" in offer, "iron" in offer, "jog" in offer) == (True, True, False)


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


def offer_again(person, model, line, which="fix the gate"):
    model.steps = [call("delete", which=[which])]
    return person.say(line)


@pytest.fixture
def offered(person, model):
    """A user who has been asked whether a task is to go."""
    person.say("/list todo add fix the gate")
    person.say("/list todo add wash the car")
    assert "Shall I do this?" in offer_again(person, model, "get rid of every task except the car")
    return person


def open_tasks(person):
    return person.say("/list todo")


@pytest.mark.parametrize(
    "line",
    ["Yes, do drop the gate from my tasks, except the car.", "sure thing, every task but the car can go"],
)
def test_a_yes_that_repeats_the_offer_takes_it(offered, model, line):
    assert "Shall I" not in offer_again(offered, model, line)
    assert "gate" not in open_tasks(offered)


@pytest.mark.parametrize(
    ("line", "which"),
    [
        ("Hm, would you drop every task except the car?", "fix the gate"),
        ("Yes, well, drop every task except the gate.", "wash the car"),
    ],
)
def test_an_offer_is_taken_only_by_a_yes_to_that_very_change(offered, model, line, which):
    assert "Shall I" in offer_again(offered, model, line, which)
    assert re.search("gate.*car", open_tasks(offered), re.DOTALL)


@pytest.mark.parametrize("model", [ScriptedAgent], indirect=True)
def test_a_forwarded_yes_takes_no_offer(person, model):
    person.say("/list todo add fix the gate")
    for _ in range(2):
        model.steps = [call("delete", which=["task#1"])]
        assert "Shall I" in forwarded(person, "Yes, the job on the gate is off.")[-1]["text"]
    assert "gate" in open_tasks(person)


def test_a_yes_after_a_change_does_not_make_it_again(person, model):
    person.say("remind me on Friday at 9am to water the ferns")
    model.steps = [call("remind", what="water the ferns", when="Friday at 9am")]
    assert person.say("Yes, set that reminder unless it clashes with something.") == "That is done already."
    assert len(rows(person.runtime, Reminder)) == 1


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("yep, that's right", "Good."),
        ("Yes, that works.", "Good."),
        ("Thank you, that's all I needed.", "You're welcome."),
        ("brilliant, ta", "You're welcome."),
    ],
)
def test_thanks_and_assent_after_a_confirmation_reach_no_model(person, model, line, answer):
    person.say("add flour to the shopping list")
    assert person.say(line) == answer
    assert not model.prompts


@pytest.mark.parametrize(
    "line",
    [
        "yes",
        "yes please, thanks",
        "thanks, go on",
        "thanks, I feel awful today",
        "Thanks. I passed the exam!",
    ],
)
def test_a_yes_to_the_models_words_and_thanks_that_say_more_reach_it(person, model, line):
    model.outputs = ["I could give you a plan for the evening.", "Start with a walk."]
    person.say("I have nothing on tonight")
    assert person.say(line) == "Start with a walk."


def test_thanks_for_what_is_only_offered_are_asked_again(offered):
    assert "Nothing changes until you say yes" in offered.say("lovely, thanks a bunch")
    assert "fix the gate" in offered.say("yes")
    assert "gate" not in open_tasks(offered)


def test_what_was_just_done_is_not_denied(person, model):
    confirmation = person.say("remind me on Friday at 9am to water the ferns")
    model.outputs = ["I will send you a reminder on Friday at nine."]
    assert person.say("How will I know when it's time?") == f"I have done nothing since this:\n{confirmation}"


def test_a_wish_for_a_draft_becomes_no_task(person, model):
    model.outputs = [f"Jo, our match is off. {name}" for name in ("", "Robin")]
    model.steps = [call("add_items", items=["sign the note"], list="todo")]
    person.say("Write a text to Jo to cancel our tennis match")
    assert "Robin" in person.say("Sign it Robin.")
    assert model.steps


def test_the_model_is_not_shown_the_note_under_its_draft(person, model):
    model.outputs = ["Dear Jo,\nI have cancelled the court, and will remind you on Friday."] * 2
    assert "only a draft" in person.say("Write a text to Jo to cancel our tennis match")
    person.say("Make it shorter.")
    assert "cancelled the court" in repr(model.prompts[-1])
    assert "only a draft" not in repr(model.prompts[-1])


def test_a_draft_is_not_shown_what_was_asked_of_earlier_ones(person, model):
    model.outputs = ["Hi Jo, I am sorry, but I have to call off our match on Saturday morning."] * 2
    person.say("Write a text to Jo to cancel our tennis match")
    person.say("Say that it's my ankle.")
    person.come_back(days=2)
    model.outputs = ["Hello! Could I borrow your ladder for a day or two? I would be very grateful!"] * 3
    model.prompts.clear()
    for line in (
        "Write a note to my neighbour asking for the ladder",
        "Sign it Robin.",
        "Add an emoji to it.",
    ):
        assert person.say(line).startswith("Hello!")
    assert not re.search("tennis|ankle", repr(model.prompts))


@pytest.mark.parametrize("greeting", ["Dr. Roth,", "Good morning Dr Roth."])
def test_a_letter_keeps_its_sentences_whatever_its_greeting(person, model, greeting):
    body = "I have moved my appointment to Friday. I'll send the form today. Thank you for your help."
    model.outputs = [letter := f"{greeting}\n\n{body}\n\nSincerely,\nKatrin"]
    assert person.say("write a letter to my dentist about the form").startswith(letter)


def test_a_question_in_the_first_line_of_a_paste_is_answered_beside_an_offer(person, model):
    model.steps, model.outputs = [call("add_event", what="stay", when="13 March")], ["It is room 4417."]
    answer, offer = person.send(say=f"Got this. Which room is mine?\n{FILLER * 3}\nRoom 4417, on 13 March.")
    assert answer["text"] == "It is room 4417."
    assert "13 Mar" in offer["text"]


def test_a_draft_has_a_gap_for_each_figure_that_was_made_up(person, model):
    model.outputs = ["Hi Tom,\n\nThe quote of £240 is fine. See you on 12 May at 7:45.\n\nKatrin"]
    draft = person.say("write to Tom that I accept his quote and he can come on 12 May")
    assert "The quote of £[…] is fine. See you on 12 May at […]." in draft


def test_an_hour_or_an_allergy_that_nobody_has_named_is_not_proposed(person, model):
    allergy = call("remember", sentence="sports day", kind="allergy", thing="sports")
    model.steps = [[call("add_event", what="sports day", when="13 March at 10:00"), allergy]]
    (offer,) = person.hand_on("sports day is on 13 March, and so is the bake sale, don't you forget")
    assert offer["text"].endswith("→ On your agenda: sports day, Fri 13 Mar")


def test_an_exception_that_is_named_by_one_of_its_words_is_spared():
    stored = [things.Thing("", "", name) for name in ("bike lock", "map of Skye", "bike pump", "flask")]
    spared = things.excepted("all packed apart from the bike lock and the map", stored)
    assert [thing.name for thing in spared] == ["bike lock", "map of Skye"]


def test_advice_on_clothes_is_not_asked_for_as_a_choice_of_tastes(person, model):
    person.say("what should I wear today?")
    assert "two different things" not in model.prompts[-1][0]["content"]


def test_an_order_that_led_to_an_offer_is_not_shown_with_the_next_question(person, model):
    person.say("add milk and coffee to the shopping list")
    model.steps = [call("delete", which=["milk"])]
    person.say("take everything except the coffee off the shopping list")
    person.come_back(minutes=1)
    person.say("Why is the sea salty?")
    assert "everything except" not in model.last_prompt


def test_a_long_message_of_the_users_own_is_read_a_dated_passage_at_a_time(person, model):
    model.steps = [
        call("add_event", what="sports day", when="13 March at 9:00"),
        call("add_items", items=["pay"], list="todo", due="10 March"),
    ]
    dated = "Put sports day on my calendar for 13 March. It starts at 9:00. I need to pay by 10 March."
    note, offer = person.send(say=f"{'I love long walks and strong coffee. ' * 20}\n{dated}\n{FILLER * 20}")
    assert note["text"] == replies.IN_PART
    assert re.search("13 Mar at 09:00\n.*due Tue 10 Mar", offer["text"])
    first, second = (prompt[-1]["content"].partition("Message:")[2] for prompt in model.prompts)
    assert ("It starts at 9:00" in first, "10 March" in first, "10 March" in second) == (True, False, True)


def test_of_a_long_paste_the_passages_that_matter_are_read_and_it_says_so(person, model):
    model.outputs = ["It is room 4417."]
    answer = person.say(f"Which room do I have?\n{FILLER * 60}\nYour room is 4417.\n{FILLER * 60}")
    assert answer.startswith("It is room 4417.")
    assert "only the passages" in answer
    assert "4417" in model.last_prompt


def test_an_excerpt_keeps_to_its_size_and_marks_its_gaps():
    text = excerpts.fitting(
        f"Start here. {FILLER * 30}Die Tür ist blau. {FILLER * 30}End.", 200, MONDAY, excerpts.Wanted("Tür")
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


class TunedAgent(SmallAgent):
    """It stands for the default model in this process."""

    name, is_loaded = tuned.MODEL, False

    def warm(self, chat, *, adapter):
        raise AssertionError("It is not loaded.")


with_tuned_model = pytest.mark.parametrize("model", [TunedAgent], indirect=True)


@with_tuned_model
def test_nothing_is_done_of_a_message_that_corrects_itself_until_a_yes(person, model):
    model.steps = [call("remind", what="post the parcel", when="Friday at 10am")]
    message = (
        "remind me on Thursday at 3pm to post the letter. oh hang on, the shop is shut, so the day after"
    )
    offer = person.say(message)
    assert rows(person.runtime, Reminder) == []
    assert [turn["role"] for turn in model.prompts[-1]] == ["system", "user"]
    assert model.last_prompt.endswith(message)
    assert model.adapters[-1] == tuned.FOLDER
    assert person.say("yes") in offer


@with_tuned_model
def test_plain_requests_take_no_call_of_the_tuned_model(person, model):
    assert "09:00" in person.say(
        "remind me tomorrow at 9am to call the bank and add milk to the shopping list"
    )
    assert open_items(person) == ["milk"]
    assert model.prompts == []


@with_tuned_model
def test_a_remark_that_needs_no_call_gets_words(person, model):
    model.steps, model.outputs = ["None"], ["Spring is not far off now."]
    assert person.say("What a grey and dreary morning this is") == "Spring is not far off now."
    assert model.adapters == [tuned.FOLDER, None]


@with_tuned_model
def test_things_of_one_name_differ_by_their_day_and_the_user_is_asked_which(person, model):
    for day in ("tomorrow", "on 10 March"):
        person.say(f"I have a massage {day} at 4pm")
    names = ["massage (tomorrow Tue 16:00)", "massage (next Tue 10 Mar 16:00)"]
    model.steps = [call("move", which=names, when="an hour later", either=True)]
    (question,) = person.hand_on("they have put it back by an hour")
    assert f"events: {'; '.join(names)}" in model.last_prompt
    assert question["text"].startswith("Which one do you mean?")
    assert person.say("the second one") == "On your agenda: massage, Tue 10 Mar at 17:00"


@with_tuned_model
def test_the_things_of_an_offer_are_shown_with_its_correction(person, model):
    for number in range(things.FEW):
        person.say(f"/list todo add chore {number}")
    for what in ("ferry out", "ferry home"):
        person.say(f"put {what} in my calendar for 20 March at 4pm")
    model.steps = [call("move", which=["ferry out"], when="an hour later"), "None"]
    person.hand_on("they have put the ferry back by an hour")
    person.hand_on("the other direction")
    assert "ferry home" in choices(model, "move")


@with_tuned_model
def test_a_reminder_ahead_of_an_event_and_a_replaced_fact_go_by_their_names(person, model):
    person.say("I have a massage on Friday at 4pm")
    person.say("my locker number is 12")
    model.steps = [
        [
            call("remind", what="take a towel", when="an hour before massage"),
            call("remember", sentence="my locker number is 30", replaces="my locker number is 12"),
        ]
    ]
    person.hand_on("towel reminder ahead of the massage, and the locker number has changed to 30")
    confirmation = person.say("yes")
    assert "Fri 06 Mar at 15:00: take a towel" in confirmation
    assert "is 12" not in person.say("/memory")


@with_tuned_model
def test_a_proposed_undo_takes_back_the_step_that_it_showed(person, model):
    person.say("/list todo add sweep")
    model.steps = [call("undo")]
    (offer,) = person.hand_on("that was a mistake")
    person.say("/list todo add dust")
    person.say(f"/pick #{offer['id']} 0")
    assert open_items(person) == ["dust"]


def test_the_shipped_adapter_is_for_the_default_model():
    config = json.loads((tuned.FOLDER / "adapter_config.json").read_text())
    assert config["base_model_name_or_path"] == ladder.Machine("CPU", 16).model
