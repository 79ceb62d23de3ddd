"""What the assistant learns about topics and wording."""

from contextlib import closing

import pytest

from bot.service.settings import Settings
from core.store.tables import Decision
from tests.doubles.models import sentence
from tests.drivers import Person, rows


@pytest.fixture
def person(model, embedder):
    with closing(Person(Settings(), model, embedder)) as person:
        for command in ("/pause", "/profile interests jazz, chess, birds", "/profile goals run a 10k"):
            person.say(command)
        person.say("/mute goals")  # Or the goal's first step would come before any idea.
        yield person


def decide(person, count, marks=lambda decision: {}):
    decisions = []
    for _ in range(count):
        person.wait(minutes=1)
        nudge = person.nudge()
        decisions.append(rows(person.runtime, Decision)[-1])
        if given := marks(decisions[-1]):
            person.rate(nudge, **given)
    return decisions


@pytest.mark.parametrize(
    ("status", "kinds"),
    [("debugging", {"tip"}), ("на перерыве", {"interest", "goal"}), ("exhausted, on the sofa", {"everyday"})],
)
def test_the_first_topic_fits_the_activity(person, status, kinds):
    person.send(status=status)
    assert decide(person, 1)[0].topic_kind in kinds


def test_what_was_said_lately_rests(person):
    topics = [decision.topic for decision in decide(person, 12)]
    assert all(len(set(topics[start : start + 3])) == 3 for start in range(10))


def test_a_disliked_topic_goes(person):
    def marks(decision):
        return {"preference": int("chess" not in decision.topic)}

    assert any("chess" in decision.topic for decision in decide(person, 14, marks))
    assert sum("chess" in decision.topic for decision in decide(person, 10, marks)) <= 1


def test_disliked_tips_give_way_to_interests_in_another_activity_too(person):
    for status in ("debugging", "cooking", "studying", "jogging"):
        person.send(status=status)
        decide(person, 2, lambda decision: {"preference": int(decision.topic_kind in ("interest", "goal"))})
    person.send(status="ironing")
    kinds = [decision.topic_kind for decision in decide(person, 4)]
    assert "tip" not in kinds
    assert kinds.count("everyday") <= 1


def test_nudges_get_as_short_as_they_are_liked(person, model):
    lengths = []
    for seed in range(0, 24, 3):
        model.outputs = [" ".join(map(sentence, range(seed, seed + 3)))] * 2
        nudge = person.nudge()
        lengths.append(len(nudge["text"].split()))
        person.rate(nudge, communication=int(lengths[-1] <= 12))
    assert lengths[0] == 24
    assert max(lengths[4:]) <= 12
    assert "one short sentence" in model.last_prompt
