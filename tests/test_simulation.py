"""`tact simulate`, `tact pretrain` and `tact prior`."""

import json
import re
from datetime import timedelta
from importlib.resources import files as package
from pathlib import Path

import pytest

from bot.evaluation import metrics, presets, pretraining, report
from bot.evaluation.run import Conditions, Models, Result
from bot.evaluation.study import Study
from bot.service import trainer
from bot.service.settings import Settings
from bot.simulation import files
from bot.simulation.days import START, Move
from bot.simulation.judge import Judged
from core.events import CRITERIA
from core.learning import check, prediction
from core.learning.pairs import TrainingData
from core.nudging.scorer.prior import Prior, population
from core.store.tables import Pair, User
from tests.drivers import rows, tact


@pytest.fixture
def simulate(model, embedder, monkeypatch):
    monkeypatch.setattr(Models, "of", lambda *settings: Models(model, model, embedder))

    def simulate(*names, persona=None, out="out", seed=0, **conditions):
        chosen = presets.named(names or ["tact"], conditions.get("moments_only"))
        simulate.study = Study(Settings(), None, Conditions(**conditions), chosen, Path(out))
        return simulate.study.run([persona or files.load("accountant")], [seed], 1)

    return simulate


def test_the_measures():
    def nudge(day, *marks):
        marks = dict(zip(CRITERIA, marks, strict=True))
        return Judged(at=START + timedelta(days=day), activity="", status="", text="", marks=marks)

    sent = [nudge(0, 1, 1, 1, 1), nudge(0, 0, 1, 1, 1), nudge(0, 0, 1, 1, 1), nudge(1, 1, 1, 0, 1)]
    result = Result.model_construct(least_wanted=2, nudges=sent, ratings=[3, 1, 0], model_calls=[6, 2, 0])
    assert metrics.measures(result, range(2), words=True) == pytest.approx(
        {
            "moment F1": 0.6,  # Precision 3/4. Recall 2/4, since the third of a day is more than is wanted.
            "welcome F1": 0.25,
            "nudge score": 3.25,
            "nudges a day": 2,
            "ratings a day": 2,
            "model calls a day": 4,
        }
    )
    assert metrics.measures(result, range(2, 3), words=True)["welcome F1"] == 0


@pytest.mark.slow
def test_tact_beats_the_baselines_and_follows_a_moved_routine(simulate):
    persona = files.load("data-analyst")
    runs = simulate("tact", "random", "heartbeat", persona=persona, days=10, moments_only=True)
    ours, at_random, heartbeat = (metrics.measures(run, range(7, 10), False)["moment F1"] for run in runs)
    assert ours > 0.7 > 0.5 > max(at_random, heartbeat)
    assert len(runs[1].nudges) == pytest.approx(len(runs[0].nudges), rel=0.4)
    assert sum(runs[0].ratings) < len(runs[0].nudges)
    assert len(runs[2].nudges) < 10 * 16  # Of 32 a day: the persona mutes it.

    (moved,) = simulate(persona=persona, days=12, moments_only=True, move=Move(5, 3))
    assert metrics.measures(moved, range(9, 12), False)["moment F1"] > 0.6


def test_the_assistant_never_sees_the_rubric(simulate, model):
    persona = files.load("accountant")
    rubric = persona.rubric.model_copy(update={"topics": ["zeppelin"], "gap_minutes": 177})
    (run,) = simulate(persona=persona.model_copy(update={"rubric": rubric}), days=2)
    assert len(model.prompts) == sum(run.model_calls) > 0
    assert "crosswords" in model.last_prompt
    assert not any(secret in repr(model.prompts) for secret in ("zeppelin", "177"))


def test_a_study_is_seeded_and_resumes_without_asking_the_model_again(simulate, model):
    first = simulate(days=2)
    assert simulate(days=2, out="elsewhere") == first != simulate(days=2, seed=1)
    model.prompts.clear()
    for saved in Path("out/runs").iterdir():
        saved.write_text('{"persona": "acc')
    assert simulate(days=2) == first
    assert model.prompts == []


@pytest.mark.slow
def test_the_papers_user_rates_both_candidates_and_silence(simulate, model, monkeypatch):
    monkeypatch.setenv("TACT_TICK_SECONDS", "1800")
    (talkative,) = simulate("paper", days=1)
    assert talkative.ratings[0] >= 2 * len(talkative.nudges) > 40
    model.willing = 0
    (silent,) = simulate("paper", days=1, out="silent")
    assert silent.nudges == []
    assert silent.ratings[0] > 25


def test_the_report_needs_nothing_else_and_keeps_text_as_text(simulate, model):
    model.outputs = ["Try <script>one</script> crossword & rest."] * 2
    results = simulate(days=1)
    report.write(simulate.study, results, {})
    page = Path("out/report.html").read_text()
    assert "Try &lt;script&gt;one&lt;/script&gt; crossword &amp; rest." in page
    assert page.count('src="') == page.count('src="data:image') == 2


@pytest.mark.slow
def test_the_command_runs_in_parallel_on_a_server_and_leaves_the_home_alone(server, home):
    people = ["--persona", "baker", "--persona", "florist"]
    result = tact("simulate", *people, "--days", "1", "--jobs", "2", "--agreement", "2")
    assert "The judges agree on" in result.stdout, result.stderr
    assert "Simulating: 100%" in result.stderr
    measures = json.loads(Path("simulation/results.json").read_text())["presets"]["tact"]["personas"]
    assert list(measures["nudge score"]) == ["baker", "florist"]
    assert not home.exists()


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["--persona", "nobody"], "accountant"),
        (["--preset", "best"], "heartbeat"),
        (["--preset", "paper", "--moments-only"], "Drop --moments-only"),
    ],
)
def test_a_bad_option_gets_one_line(arguments, remedy):
    (line,) = tact("simulate", *arguments).stderr.splitlines()
    assert remedy in line


def test_pretraining_leaves_a_prior_that_knows_the_profile(person):
    person.say("/pause")
    assert "Fill it in" in tact("pretrain").stderr
    person.say("/profile routine office 9 to 5, free mornings")
    assert "Saved a prior" in tact("pretrain", "--no-adapter").stdout
    assert Prior.model_validate_json(rows(person.runtime, User)[0].prior) != population()
    person.restart()
    person.wait(hours=20)
    person.say("/resume")
    assert int(person.wait(hours=19)[0]["at"][11:13]) < 12


@pytest.mark.slow
def test_pretraining_trains_on_wording_and_stores_no_simulated_pair(
    simulate, person, monkeypatch, shallow_model
):
    person.say("/profile interests garden, music, tea")
    with person.turn() as turn:
        profile = turn.profile
    pairs, probes = pretraining.training_data(profile, Settings(), variations=2, days=2)
    assert any(pair.is_whole for pair in pairs)
    assert all((one.chosen or one.rejected).startswith("Try") and one.chosen != one.rejected for one in pairs)

    monkeypatch.setattr(check, "measure", lambda *given: check.Measures(1, 1, 1, 1, 1))
    settings = Settings(model=shallow_model, train_pairs=1, train_ratings=0, train_minutes=1e-6)
    outcome = trainer.train(settings, 1, person.now, progress_bar=False, data=TrainingData(pairs, probes))
    assert outcome == "Promoted adapter 1, trained on 1 pair."
    assert rows(person.runtime, Pair) == []


@pytest.mark.slow
def test_the_ctom_preset_trains_by_grpo_on_the_personas_marks_and_replies(
    simulate, monkeypatch, shallow_model
):
    monkeypatch.setattr(check, "measure", lambda *given: check.Measures(1, 1, 1, 1, 1))
    monkeypatch.setattr(prediction, "MAX_TOKENS", 8)
    for name, value in {
        "MODEL": shallow_model,
        "TRAIN": "true",
        "MIN_NEW_PAIRS": "1",
        "TRAIN_PAIRS": "1",
    }.items():
        monkeypatch.setenv(f"TACT_{name}", value)
    (run,) = simulate("ctom", days=2)
    assert re.search(r"trained on 1 group of drafts and \d+ reactions?", run.nights[-1])


@pytest.mark.slow
def test_the_shipped_prior_is_what_its_command_builds():
    assert tact("prior", "built").returncode == 0
    built = Prior.model_validate_json(Path("built/population.json").read_text())
    assert built.kinds == pytest.approx(population().kinds, abs=0.005)
    assert built.waves == pytest.approx(population().waves, abs=0.005)
    ours, theirs = (
        json.loads((folder / "kinds.json").read_text())["directions"]["a break"]
        for folder in (Path("built"), package("core.nudging.scorer"))
    )
    assert ours == pytest.approx(theirs, abs=0.005)
