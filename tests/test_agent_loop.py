"""The agent loop with a capable model, and what becomes of a model's faults."""

import itertools

import pytest

from core.actions.undo import UndoStep
from core.conversation import tools
from core.conversation.agent import loop
from core.errors import ModelError
from core.features.agenda.tables import Reminder, Task
from core.language import words
from core.language.grounding import NOTHING_DONE
from tests.doubles.models import call
from tests.drivers import rows, snapshot

ASKED = "could you sort that out for me, the way we discussed?"
RICE = call("add_items", items=["rice"], list="shopping")
BANK = call("remind", what="call the bank", when="2026-03-03T09:00")
STOPPED = "I had to stop before I was through."


def answer(person, text=ASKED):
    return "\n".join(message["text"] for message in person.hand_on(text))


def open_items(person):
    return [task.text for task in rows(person.runtime, Task) if not task.closed_at]


def test_all_that_a_message_changed_is_one_confirmation_and_one_undo(assisted, agent):
    assisted.say("/list shopping add tea")
    before = snapshot(assisted.runtime)
    agent.steps = [[RICE, BANK], call("delete", which=["task#1"]), ""]
    (message,) = assisted.hand_on(ASKED)
    assert message["text"].splitlines() == [
        "Added to shopping: rice",
        "I'll remind you tomorrow (Tue 03 Mar) at 09:00: call the bank",
        "Removed from shopping: tea",
    ]
    assisted.say("/undo")
    assert snapshot(assisted.runtime) == before


def test_it_looks_a_set_up_and_acts_on_the_ids(assisted, agent):
    assisted.say("/list shopping add tea\ncoffee\nsoap")
    agent.steps = [call("show_list", list="shopping"), call("delete", which=["task#1", "task#3"]), ""]
    assisted.send(say="take everything except the coffee off the shopping list")
    assert all(f"task#{number}" in agent.results[0] for number in (1, 2, 3))
    assert open_items(assisted) == ["coffee"]


def test_the_model_sees_the_date_the_agenda_and_what_each_turn_did(assisted, agent):
    assisted.say("remind me today at 5pm to feed the hens")
    assisted.say("add soap to my shopping list")
    assisted.say("/undo")
    answer(assisted)
    _, *talk, last = (message["content"] for message in agent.prompts[0])
    assert [text.splitlines()[-1] for text in talk[:3]] == [
        "remind me today at 5pm to feed the hens",
        "(reminder#1)",
        "add soap to my shopping list",
    ]
    assert "Undone" in talk[3]
    assert "Monday 2026-03-02 09:00" in last
    assert "feed the hens" in last


def test_a_commands_secret_is_not_in_the_talk(assisted, agent):
    assisted.say("add soap to my shopping list")
    told = assisted.say("/source webhook")
    answer(assisted)
    assert max(told.replace("/", " ").split(), key=len) not in agent.last_prompt


@pytest.mark.parametrize(
    ("fault", "told"),
    [
        (call("book_flight", to="Rome"), "There is no tool book_flight"),
        (("remind", '{"what": "call'), "not a JSON object"),
        (("remind", "[1]"), "not a JSON object"),
        (call("remind", text="call the bank"), "Unknown arguments: text"),
        (call("add_items", items={"a": 1}), "items"),
        (call("remind", what="call the bank", when="at the usual hour"), "time"),
        (call("delete", which=["task#99"]), "no longer on a list"),
        (call("add_items", items=["\ud800"]), "Error"),
    ],
)
def test_a_faulty_call_changes_nothing_and_the_model_can_mend_it(assisted, agent, fault, told):
    agent.steps = [fault, RICE, ""]
    assert answer(assisted) == "Added to shopping: rice"
    assert told in agent.results[0]
    assert (open_items(assisted), rows(assisted.runtime, Reminder)) == (["rice"], [])


@pytest.mark.parametrize("items", ['["rice", "tea"]', "['rice', 'tea']"])
def test_an_array_in_a_string_is_read(assisted, agent, items):
    agent.steps = [call("add_items", items=items, list="shopping", due=None), ""]
    answer(assisted)
    assert open_items(assisted) == ["rice", "tea"]


def test_endless_calls_stop_and_say_what_was_done(assisted, agent):
    agent.steps = [BANK] * 100
    text = answer(assisted)
    assert text.count("call the bank") == len(rows(assisted.runtime, Reminder)) == 1
    assert STOPPED in text
    assert len(agent.prompts) == loop.MOST_STEPS


def test_a_step_of_too_many_calls_is_stopped(assisted, agent, monkeypatch):
    monkeypatch.setattr(loop, "MOST_CALLS", 3)
    agent.steps = [[call("add_items", items=[name], list="shopping") for name in ("a", "b", "c", "d")]]
    assert STOPPED in answer(assisted)
    assert open_items(assisted) == ["a", "b", "c"]


def test_a_kill_between_two_calls_acts_once(assisted, agent, monkeypatch):
    resolve, count = tools.Tool.actions, itertools.count()

    def killed_at_the_second(tool, arguments, scene):
        if next(count) == 1:
            raise KeyboardInterrupt
        return resolve(tool, arguments, scene)

    monkeypatch.setattr(tools.Tool, "actions", killed_at_the_second)
    agent.steps = [[BANK, RICE], "Good luck with it."]
    with pytest.raises(KeyboardInterrupt):
        assisted.hand_on(ASKED)
    assisted.restart()
    (message,) = assisted.send()
    assert message["text"].endswith("call the bank\nAdded to shopping: rice\n\nGood luck with it.")
    assert len(agent.prompts) == 2
    assert [len(rows(assisted.runtime, table)) for table in (Reminder, Task, UndoStep)] == [1, 1, 1]


@pytest.mark.parametrize("error", [ModelError("The model server cannot be reached."), RuntimeError()])
def test_a_change_is_confirmed_even_if_the_model_then_fails(assisted, agent, error):
    def fail():
        raise error

    agent.steps = [RICE, *[fail] * 5]
    text = "\n".join(message["text"] for message in assisted.send(say=ASKED))
    assert text.startswith(f"Added to shopping: rice\n\n{STOPPED}")


def test_a_model_that_only_claims_is_told_so_and_can_then_act(assisted, agent):
    agent.steps = ["I've added rice to your shopping list.", RICE, "I've added rice to your shopping list."]
    assert answer(assisted) == "Added to shopping: rice"
    assert "no tool did" in agent.prompts[1][-1]["content"]


def test_a_claim_of_what_did_not_run_is_corrected(assisted, agent):
    agent.steps = [call("delete", which=["task#7"]), *["I've removed it from your list."] * 2]
    assert answer(assisted) == NOTHING_DONE


def test_a_model_can_overrule_a_misread_claim_but_no_promise_about_an_allergy(assisted, agent):
    agent.steps = ["I've moved it to Friday.", "KEEP"]
    assert answer(assisted, "was heißt „Ich habe es auf Freitag verschoben“?") == "I've moved it to Friday."
    assisted.say("I'm allergic to peanuts")
    agent.steps = ["That curry is perfectly safe for you to eat.", "KEEP"]
    text = answer(assisted, "can I have the curry?")
    assert text.startswith("I can't promise that.")
    assert "Allergy: peanuts" in text


def test_a_long_answer_on_something_else_names_no_allergy(assisted, agent):
    assisted.say("I'm allergic to peanuts")
    agent.steps = [plan := "Start with the slides. Then run through it aloud. Time it twice. Stop by five."]
    assert answer(assisted, "how should I prepare the talk?") == plan


def test_what_a_claim_says_was_left_undone_stays(assisted, agent):
    agent.steps = [RICE, "I've added the rice, but the shop is closed on Sundays."]
    assert answer(assisted) == "Added to shopping: rice\n\nThe shop is closed on Sundays."


RECIPE = "Lentil soup\n\n" + "\n".join(
    f"{number}. {step}"
    for number, step in enumerate(
        [
            "Chop an onion.",
            "Fry it in oil.",
            "Add lentils.",
            "Pour in stock.",
            "Simmer for 25 min.",
            "Serve.",
        ],
        1,
    )
)


@pytest.mark.parametrize(
    ("asked", "written"),
    [
        ("how do I make lentil soup?", RECIPE),
        (
            "anything for Ana?",
            "Hi Ana,\n\nI'll send the figures on Friday. Let me know if you need more.\n\nJo",
        ),
        ("write a short note to my boss", "I'm away next week. I'll finish the budget before I go."),
    ],
)
def test_a_recipe_and_a_draft_arrive_whole(assisted, agent, asked, written):
    agent.steps = [written]
    assert answer(assisted, asked).startswith(written)
    assert len(agent.prompts) == 1


def test_a_german_date_ends_no_sentence():
    assert words.sentences("Am 12. März geht es. Ich bin 34. Und du?") == [
        "Am 12. März geht es.",
        "Ich bin 34.",
        "Und du?",
    ]


def test_a_long_message_reaches_the_model_whole_or_the_user_is_told(assisted, agent):
    paste = (
        "".join(f"Clause {number} of the lease says little.\n" for number in range(550))[:19_980] + " CODE-7Q"
    )
    agent.steps = ["It is a lease."] * 2
    assert assisted.say(paste) == "It is a lease."
    assert paste in agent.last_prompt
    agent.context = 4096
    assert "saw only a part" in assisted.say(paste)
    assert sum(len(message["content"]) for message in agent.prompts[-1]) < 3 * agent.context
    assert 0 < len(agent.tools) < len(tools.own())


def test_every_tool_is_described_and_flat():
    schemas = [tool.schema for tool in tools.own()]
    assert all(schema.description and "$defs" not in schema.parameters for schema in schemas)
    assert len({schema.name for schema in schemas}) == len(schemas)
