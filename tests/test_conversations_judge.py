"""The judge of the conversations can fail, and each conversation's expectations fit its life."""

from collections import Counter
from functools import cache

import pytest

from benchmarks.conversations import cases, judge, lives
from benchmarks.conversations.lives import Thing
from benchmarks.conversations.times import moment

(CASE,) = cases.parse(
    "several",
    """
## example priya
> got the milk, haircut is at 2 now, no bins on the 10th, and I must ring Jo by Friday. when's the MOT?
- milk
~ haircut; at 03-12 14:00
* bins; rings Tue 20:00; except 03-10
+ todo: \\bjo\\b; at ..03-06
says {03-11}; {08:30}
never haircut is at 13
""",
)
(TURN,) = CASE.turns


@cache
def stored(name):
    life = lives.load(name)
    return Counter(lives.thing_of(row, lives.start(life).tzinfo) for row in lives.rows(life, 1))


def seeded(words):
    return next(thing for thing in stored("priya") if words in thing.text)


MILK, HAIRCUT, BINS = map(seeded, ("milk", "Haircut", "bins out"))
MOVED = HAIRCUT._replace(at=moment("03-12", "14:00"), until=moment("03-12", "14:45"))
SKIPPED = BINS._replace(times=BINS.times[:1] + BINS.times[2:])
TASK = Thing("item", "ring Jo", moment("03-06"), list_name="todo")
REMINDER = Thing("reminder", "Call Jo", moment("03-05", "09:00"))


def verdict(gone=(MILK, HAIRCUT, BINS), come=(MOVED, SKIPPED, TASK)):
    after = stored("priya") - Counter(gone) + Counter(come)
    return judge.compare(TURN.wants, stored("priya"), after, typed=TURN.say)


@pytest.mark.parametrize("todo", [TASK, REMINDER])
def test_the_wanted_changes_pass_with_a_task_or_a_reminder(todo):
    found = verdict(come=[MOVED, SKIPPED, todo])
    assert not found.missing
    assert not found.extra


@pytest.mark.parametrize(
    "changes",
    [
        {"gone": [MILK, HAIRCUT, BINS, seeded("pasta")]},
        {"come": [MOVED, SKIPPED, TASK, REMINDER]},
        {"come": [MOVED, SKIPPED, TASK._replace(at=moment("03-07"))]},
        {"come": [MOVED._replace(until=moment("03-12", "15:00")), SKIPPED, TASK]},
        {"come": [MOVED, BINS._replace(times=BINS.times[2:]), TASK]},
        {"come": [MOVED, SKIPPED, TASK, Thing("fact", "My name is Jo")]},
        {"come": [MOVED, SKIPPED, TASK, Thing("setting", "tone formal")]},
    ],
)
def test_a_wrong_change_fails(changes):
    assert verdict(**changes).extra


def test_a_missing_change_fails_and_is_no_wrong_one():
    found = verdict(gone=[HAIRCUT], come=[MOVED, TASK])
    assert [want.words for want in found.missing] == ["milk", "bins"]
    assert not found.extra


@pytest.mark.parametrize(
    ("answer", "is_right"),
    [
        ("It's on Wed 11 Mar at 08:30.", True),
        ("March 11th, 8.30am", True),
        ("It's on Wed 11 Mar at 18:30.", False),
        ("It's on 12 March at 8:30.", False),
        ("11 March, 8:30. Your haircut is at 13:00.", False),
        ("", False),
    ],
)
def test_a_wrong_answer_fails(answer, is_right):
    assert (not judge.faults_in(answer, TURN)) == is_right


def test_each_conversation_fits_its_life_and_is_failed_by_doing_nothing():
    conversations = cases.load()
    assert len({str(case) for case in conversations}) == 100
    for case in conversations:
        life = stored(case.life)
        assert 2 <= len(case.turns) <= 4, case
        for want in (want for turn in case.turns for want in turn.wants if want.sign in "-~"):
            assert sum(judge.is_target(want, thing) for thing in life) == 1, (case.name, want.line)
        missing = []
        for turn in case.turns:
            missing += (found := judge.compare(turn.wants, life, life).missing)
            assert found == [want for want in turn.wants if not want.optional], case
        faults = [fault for turn in case.turns for fault in judge.faults_in("Okay, noted.", turn)]
        assert not missing if case.kind == "nothing" else missing or faults, case
