"""When training runs. test_training.py has what it does."""

from datetime import datetime, timedelta

import pytest

from bot.service.home import Home
from bot.service.trainer import TrainerProcess
from core.store.tables import NightRun, Pair
from tests.drivers import promote, rows


@pytest.fixture(autouse=True)
def runs(home, monkeypatch):
    runs = []
    monkeypatch.setenv("TACT_TRAIN", "true")
    monkeypatch.setenv("TACT_MIN_NEW_PAIRS", "2")
    monkeypatch.setattr(TrainerProcess, "run", lambda self, user, at: runs.append(at) or "Done.")
    return runs


def make_pairs(person, count):
    person.say("/pause")
    for _ in range(count):
        person.nudge()


@pytest.mark.parametrize(
    ("quiet", "at"), [("22-8", "2026-03-03T03:00+01:00"), ("8-16", "2026-03-02T12:00+01:00")]
)
def test_it_runs_once_in_the_users_own_night(person, runs, quiet, at):
    person.say(f"/quiet {quiet}")
    make_pairs(person, 2)
    person.wait(hours=24)
    assert runs == [datetime.fromisoformat(at)]


def test_too_few_new_pairs_skip_the_night(person, runs):
    make_pairs(person, 1)
    person.wait(hours=24)
    assert runs == []
    assert "1 of the 2" in rows(person.runtime, NightRun)[0].outcome


def test_a_night_is_due_for_an_adapter_that_must_unlearn_something(person, runs, home):
    person.say("/pause")
    person.say("I love poker")
    promote(person, Home(home).adapters)
    person.say("forget that I like poker")
    person.say("yes")
    person.wait(hours=24)
    assert len(runs) == 1


def test_missed_nights_are_made_up_once(person, runs):
    make_pairs(person, 2)
    person.restart()
    person.now += timedelta(days=5)
    person.wait(hours=3)
    person.restart()
    person.wait(hours=3)
    assert len(runs) == 1


def test_a_run_that_is_cut_short_gets_one_more_try(person, runs, monkeypatch):
    monkeypatch.setattr(TrainerProcess, "run", lambda self, user, at: runs.append(at))
    person.restart()
    make_pairs(person, 2)
    person.wait(hours=24)
    assert len(runs) == 2


@pytest.mark.parametrize("evening", ["2026-10-24T20:00+02:00", "2026-03-28T20:00+01:00"])
def test_a_clock_change_neither_doubles_nor_drops_the_night(person, runs, evening):
    person.now = datetime.fromisoformat(evening)
    person.say("/quiet 22-7")  # Its middle, 02:30, comes twice in autumn and never in spring.
    make_pairs(person, 2)
    person.wait(hours=12)
    assert len(runs) == 1


def test_with_a_remote_model_pairs_are_kept_and_nothing_trains(server, person, runs):
    make_pairs(person, 2)
    person.wait(hours=24)
    assert runs == []
    assert len(rows(person.runtime, Pair)) == 2
