"""Persona files, their days, and the two judges."""

import random
from datetime import timedelta
from itertools import pairwise
from pathlib import Path

import pytest

from bot.lab.evaluation import agreement
from bot.lab.evaluation.model_judge import ModelJudge
from bot.lab.evaluation.rubric_judge import RubricJudge
from bot.lab.simulation import days, files, kinds
from bot.lab.simulation.activities import ACTIVITIES
from bot.lab.simulation.days import START
from bot.lab.simulation.judge import Sent
from core.errors import TactError

ROOT = Path(__file__).parent.parent
PROPERSIM = sorted((ROOT.parent / "shared/data/propersim").glob("*.json"))
DOCUMENTED = (ROOT / "docs/simulation.md").read_text().split("```toml\n")[1].split("```")[0]


def load(text, encoding="utf-8"):
    Path("mine.toml").write_text(text, encoding)
    return files.load("mine.toml")


def sent(hour, activity="leisure", text="Play a game of chess."):
    return Sent(at=START + timedelta(hours=hour), activity=activity, status="doing laundry", text=text)


def test_the_personas_cover_the_big_five():
    personas = [files.load(name) for name in files.built_in()]
    assert len({tuple(sorted(persona.traits.items())) for persona in personas}) == len(personas) == 32


def test_the_scorers_examples_hold_no_status_of_a_personas():
    examples = {text for texts in kinds.EXAMPLES.values() for text in texts.split(", ")}
    assert examples.isdisjoint(status for statuses in ACTIVITIES.values() for status in statuses)


@pytest.mark.parametrize("name", ["accountant", "warehouse-picker", "paramedic"])
def test_days_vary_in_actions_of_10_to_30_minutes_without_a_gap(name):
    actions = days.live(files.load(name), 14, random.Random(0))
    assert (actions[0].start, actions[-1].end) == (START, START + timedelta(days=14))
    assert all(one.end == after.start for one, after in pairwise(actions))
    minutes = {(one.end - one.start).seconds // 60 for one in actions[1:-1] if one.activity != "sleep"}
    assert (min(minutes), max(minutes)) == (10, 30)
    assert len({one.start.time() for one in actions if one.activity == "sleep"}) > 7


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_the_documented_file_loads(encoding):
    assert load(DOCUMENTED, encoding).rubric.per_day == (2, 3)


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("09:00 desk", "09:00 juggling", "'juggling' is no activity"),
        ("09:00 desk", "desk", "list starts and activities"),
        ("[2, 3]", "[3, 2]", "the least and the most"),
        ("gap_minutes", "gap", "rubric.gap"),
        ("18:00-22:30", "evenings", "such as 18:00-22:00"),
        ("[rubric]", "[rubric", "is not TOML"),
    ],
)
def test_a_bad_file_is_explained(old, new, error):
    with pytest.raises(TactError, match=error):
        load(DOCUMENTED.replace(old, new))


@pytest.mark.skipif(not PROPERSIM, reason="ProPerSim's personas are not here.")
def test_propersims_files_load():
    personas = [files.load(str(path)) for path in PROPERSIM]
    assert len({persona.name for persona in personas}) == len(PROPERSIM)
    for persona in personas:
        assert len(persona.traits) == 5
        assert all([persona.interests, persona.goals, persona.prose.timing, persona.least_wanted])


@pytest.mark.parametrize(
    ("criterion", "nudge", "earlier", "mark"),
    [
        ("timing", sent(19), [], True),
        ("timing", sent(19, "tired"), [], False),
        ("timing", sent(11), [], False),
        ("timing", sent(11, "break"), [], True),
        ("timing", sent(5 * 24 + 11, "break"), [], False),
        ("frequency", sent(19), [sent(17)], True),
        ("frequency", sent(19), [sent(17.5)], False),
        ("frequency", sent(19), [sent(8), sent(11), sent(14)], False),
        ("preference", sent(19), [], True),
        ("preference", sent(19), [sent(8)], False),
        ("preference", sent(19, text="Sort the laundry by colour."), [], False),
        ("communication", sent(19), [], True),
        ("communication", sent(19, text="Play a game of"), [], False),
        ("communication", sent(19, text="Play chess. " * 13), [], False),
    ],
)
def test_the_rubric_judge(criterion, nudge, earlier, mark):
    assert RubricJudge(load(DOCUMENTED).rubric).mark(criterion, nudge, earlier) is mark


def test_the_model_judge_is_told_one_criterion_and_the_facts(model):
    judge = ModelJudge.of(load(DOCUMENTED), model)
    assert judge.mark("frequency", sent(19), [sent(17.5)])
    assert "120 minutes apart" in model.last_prompt
    assert "number 2 of the day came, 90 minutes after" in model.last_prompt
    assert "chess" not in model.last_prompt
    model.willing = 0.4
    assert not judge.mark("timing", sent(19), [])


def test_a_judge_who_always_says_yes_agrees_only_by_chance():
    assert agreement.compare([(True, True)] * 9 + [(False, True)]) == {"nudges": 10, "same": 0.9, "kappa": 0}
    assert agreement.compare([(True, True), (False, False)])["kappa"] == 1


def test_the_documented_life_loads():
    tables = (ROOT / "docs/simulation.md").read_text().split("```toml\n")[2].split("```")[0]
    assert load(DOCUMENTED + tables).second_week.reasons == ["task", "idea"]
    with pytest.raises(TactError, match=r"taste\.form"):
        load(DOCUMENTED + tables.replace('"question"', '"riddle"'))
