"""Draft, predict, revise."""

from contextlib import closing

import pytest

from bot.service.settings import Settings
from core.learning import reactions
from tests.drivers import Person

DRAFT, REVISED = "Go for a long run outside.", "Walk round the block instead."


@pytest.fixture
def foreseeing(model):
    with closing(Person(Settings(foresight=True, candidates=1), model)) as person:
        yield person


def test_the_user_sees_only_the_revision(foreseeing, model):
    model.outputs = [DRAFT, "Too tired for that.", REVISED]
    assert foreseeing.nudge()["text"] == REVISED
    assert "Too tired for that." in model.last_prompt
    model.outputs = ["Go for a run.", "That tells me nothing.", "Start with your shoes."]
    assert foreseeing.say("how?") == "Start with your shoes."


def test_an_unfit_revision_leaves_the_draft(foreseeing, model):
    foreseeing.say("I hate walking")
    model.outputs = [DRAFT, "Too tired for that.", REVISED]
    assert foreseeing.nudge()["text"] == DRAFT


def test_it_is_off_by_default(person, model):
    person.nudge()
    assert len(model.prompts) == 1


def test_only_a_prompt_answer_counts_as_a_reaction(person):
    nudge = person.nudge()
    person.say("good idea")
    person.come_back(hours=2)
    person.say("what a day")
    with person.turn() as turn:
        assert reactions.latest(turn) == [(nudge["text"], "good idea")]
