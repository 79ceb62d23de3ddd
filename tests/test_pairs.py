import random

import pytest

from core.learning import pairs
from core.store.tables import Pair
from tests.drivers import ALL_GOOD


@pytest.fixture
def person(eager):
    return eager


@pytest.fixture
def made(person):
    def made(*sources):
        with person.turn() as turn:
            found = [(pair.source, pair.chosen, pair.rejected) for pair in pairs.refresh(turn)]
        return [pair for pair in found if pair[0] in sources or not sources]

    return made


def test_unrated_is_not_zero(person, made):
    first, second = person.wait(hours=1)
    person.rate(first, preference=1)
    person.nudge(f"/another #{second['id']}", **ALL_GOOD)
    assert made("another", "disliked", "unwelcome") == []


@pytest.mark.parametrize("better", [0, 1])
def test_another_with_both_rated(person, made, better):
    both = [person.nudge(preference=int(better == 0)), person.nudge("/another", preference=int(better == 1))]
    assert made("another", "liked", "disliked") == [
        ("another", both[better]["text"], both[1 - better]["text"])
    ]


def test_a_rewrite_beats_our_text(person, made):
    nudge = person.nudge()
    person.say("/rewrite")
    person.say("Tea?")
    assert made("rewrite") == [("rewrite", "Tea?", nudge["text"])]


def test_both_sides_of_a_pair_were_written_for_its_prompt(person, model):
    person.say("/profile interests jazz, chess, pottery, rowing")
    person.nudge(preference=0)
    asked = model.prompts[-1]
    person.nudge("/another", preference=1)
    assert model.prompts[-1] == asked
    with person.turn() as turn:
        assert [pair.prompt for pair in pairs.refresh(turn) if pair.source == "another"] == [asked]


def test_ratings_on_different_prompts_stay_unpaired(person, made):
    person.send(status="running in the park")
    bad = person.nudge(preference=0)
    person.send(status="cooking dinner")
    good = person.nudge("/another", **ALL_GOOD)
    assert made("another", "liked", "disliked") == [
        ("disliked", "", bad["text"]),
        ("liked", good["text"], ""),
    ]
    person.say("/rewrite Taste it first.")
    assert made("liked") == []


def test_an_unwanted_fact_does_not_blame_the_words(person, made):
    person.say("/list todo add ring the bank by today")
    nudge = person.nudge(preference=0)
    assert made("liked", "disliked") == []
    person.rate(nudge, communication=0)
    assert made("liked", "disliked") == [("disliked", "", "Due today: ring the bank.")]


def test_the_export_keeps_pairs_and_unpaired_ratings_apart(person):
    nudge = person.nudge(communication=0)
    with person.turn() as turn:
        (pair,), (rating,) = (pairs.exported(turn, whole=whole) for whole in (True, False))
    assert set(pair) == {"prompt", "chosen", "rejected", "source"}
    assert (rating["completion"][0]["content"], rating["label"]) == (nudge["text"], False)


@pytest.mark.parametrize("criterion", ["timing", "frequency"])
def test_a_wrong_moment_prefers_silence_and_does_not_blame_the_words(person, made, criterion):
    first, second = person.wait(hours=1)
    person.rate(first, **ALL_GOOD | {criterion: 0})
    person.rate(second, **ALL_GOOD)
    assert made("unwelcome", "welcome") == [("unwelcome", "No", "Yes"), ("welcome", "Yes", "No")]
    assert made("liked", "disliked") == [("liked", one["text"], "") for one in (first, second)]


def test_asking_for_a_nudge_prefers_speaking(person, made):
    person.nudge()
    assert made() == [("requested", "Yes", "No")]


def test_a_changed_rating_replaces_its_pair(person, made):
    (nudge,) = person.wait(minutes=5)
    person.rate(nudge, timing=0)
    assert made() == made() == [("unwelcome", "No", "Yes")]
    person.rate(nudge, **ALL_GOOD)
    assert made() == [("welcome", "Yes", "No"), ("liked", nudge["text"], "")]


def test_a_fifth_is_held_out_and_new_pairs_are_drawn_first(person):
    for _ in range(10):
        person.nudge()
    with person.turn() as turn:
        buffer = pairs.refresh(turn)
    assert sum(pair.held_out for pair in buffer) == 2
    for pair in buffer[:8]:
        pair.new = False
    assert [pair.new for pair in pairs.draw(buffer, 3, random.Random(0))] == [True, True, False]


@pytest.mark.parametrize(
    ("count", "expected"), [(20, ["Rest.", "Yes", "No", "Yes", "No"]), (4, ["Rest.", "Yes", "No"])]
)
def test_as_many_pairs_are_drawn_for_speaking_as_for_silence(count, expected):
    buffer = [Pair(chosen=chosen, rejected="…") for chosen in ["No"] * 7 + ["Yes"] * 2 + ["Rest."]]
    assert [one.chosen for one in pairs.draw_balanced(buffer, count, random.Random(0))] == expected
