"""`tact simulate`, `tact pretrain` and `tact prior`."""

import json
import re
from datetime import timedelta
from importlib.resources import files as package
from pathlib import Path

import pytest

from bot.lab.evaluation import metrics, presets, report
from bot.lab.evaluation.run import Conditions, Models, Result
from bot.lab.evaluation.study import Study
from bot.lab.simulation import files, pretraining
from bot.lab.simulation.days import START, Move
from bot.lab.simulation.judge import Judged, Need
from bot.service import trainer
from bot.service.settings import Settings
from core.events import CRITERIA
from core.learning import check, distilling, practice
from core.nudging.scorer.prior import Prior, population
from core.store.tables import Adapter, Opinion, Pair, User
from tests.drivers import rows, tact, tiny_model, tune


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
            "preference right": 0.5,
            "frequency right": 1,
            "timing right": 0.75,
            "communication right": 1,
            "nudges a day": 2,
            "ratings a day": 2,
            "model calls a day": 4,
        }
    )
    assert metrics.measures(result, range(2, 3), words=True)["welcome F1"] == 0

    def with_needs(*raised_by):
        needs = [Need(reason="task", name="", until=START, raised_by=one) for one in raised_by]
        return metrics.measures(
            result.model_copy(update={"needs": needs, "nudges": sent[:2]}), range(2), True
        )

    assert with_needs([0], [1])["moment F1"] == 1
    assert with_needs([0], [1], [], [])["welcome F1"] == pytest.approx(1 / 3)  # Precision 1/2, recall 1/4.


@pytest.mark.slow
def test_tact_beats_the_baselines_and_follows_a_moved_routine(simulate):
    persona = files.load("data-analyst")
    runs = simulate("tact", "random", "heartbeat", persona=persona, days=10, moments_only=True)
    ours, at_random, heartbeat = (metrics.measures(run, range(7, 10), False)["moment F1"] for run in runs)
    assert ours > 0.7 > 0.5 > max(at_random, heartbeat)
    assert len(runs[1].nudges) == pytest.approx(len(runs[0].nudges), rel=0.4)
    assert runs[0].ratings[0] >= 9  # The answers to /tune count.
    assert sum(runs[0].ratings[1:]) < len(runs[0].nudges)
    assert len(runs[2].nudges) < 10 * 16  # Of 32 a day: the persona mutes it.

    (moved,) = simulate(persona=persona, days=12, moments_only=True, move=Move(5, 3))
    assert metrics.measures(moved, range(9, 12), False)["moment F1"] > 0.6


def test_the_assistant_never_sees_the_rubric(simulate, model):
    persona = files.load("accountant")
    rubric = persona.rubric.model_copy(update={"topics": ["zeppelin"], "gap_minutes": 177})
    (run,) = simulate(persona=persona.model_copy(update={"rubric": rubric}), days=2)
    assert len(model.prompts) == sum(run.model_calls) > 0
    assert "crosswords" in repr(model.prompts)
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


def test_pretraining_fits_the_answers_and_says_what_it_learned(person, embedder):
    person.say("/pause")
    tune(person, lambda at, status: 8 <= at.hour < 12)
    said = pretraining.leave_prior(person.runtime.store, 1, person.now, embedder, 0, variations=40)
    assert "12 answers" in said
    with person.turn() as turn:
        for opinion in turn.all(Opinion):
            turn.db.delete(opinion)
    with person.turn() as turn:
        good = next(line for line in pretraining.learned(turn) if line.startswith("A good moment: weekdays"))
    assert re.search(r"(08|09):00–1[123]:00", good)


@pytest.mark.slow
def test_pretraining_teaches_the_voice_before_any_nudge(person, monkeypatch):
    monkeypatch.setattr(practice, "openings", lambda turn, every=practice.openings: every(turn)[:9])
    monkeypatch.setattr(distilling, "TESTS", 1)
    monkeypatch.setattr(check, "GENERAL", check.GENERAL[:3])
    person.say("/pause")
    tune(person, lambda at, status: True, lambda sample: "?" in sample)
    outcome = trainer.train(Settings(model=tiny_model()), 1, person.now, progress_bar=False)
    assert re.match(r"Promoted adapter 1, trained on \d distilled pairs?\.", outcome)
    assert all("?" in pair.chosen for pair in rows(person.runtime, Pair))
    assert rows(person.runtime, Adapter)[0].check["voice"] == "medium question"
    with person.turn() as turn:
        assert not distilling.is_due(turn)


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
