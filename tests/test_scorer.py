"""What the assistant learns about moments, seen from the user's side."""

import random
import re
from collections import Counter
from contextlib import closing
from datetime import datetime, timedelta
from functools import partial
from itertools import pairwise

import numpy as np
import pytest

from bot.lab.research.evolved import generator
from bot.lab.simulation.population import raters
from bot.service.settings import Settings
from core.errors import ModelError
from core.nudging.scorer.contexts import Contexts, Moment
from core.nudging.scorer.pace import Mark, Pace
from core.nudging.scorer.timing import Timing
from core.nudging.stats import Stats
from core.store.tables import Decision, Message
from tests.drivers import ALL_GOOD, MONDAY, Person, rows, times


def live(person, days, marks, status=lambda now: None):
    """Each nudge is rated within the half hour, by `marks(time, status)`. Returns both for each."""
    sent = []
    for _ in range(days * 48):
        doing = status(person.now)
        person.send(status=doing)
        for nudge in (one for one in person.wait(minutes=30) if one["kind"] == "nudge"):
            sent.append((datetime.fromisoformat(nudge["at"]), doing))
            person.rate(nudge, **ALL_GOOD | marks(*sent[-1]))
    return sent


def in_the_evening(at, status):
    return {"timing": int(at.hour >= 18)}


def test_it_learns_the_hour_with_no_status_and_says_what_it_learned(person, home):
    live(person, 6, in_the_evening)
    late = live(person, 3, in_the_evening)
    assert len(late) >= 5
    assert sum(at.hour >= 18 for at, _ in late) >= 0.8 * len(late)

    why = person.say("/why")
    assert "Going by your ratings" in why
    assert "I doubt that a nudge is welcome at this hour" in why
    assert f"🖼 {home / 'stats.png'}" in person.say("/stats")
    assert (home / "stats.png").read_bytes().startswith(b"\x89PNG")
    stats = Stats.model_validate_json(rows(person.runtime, Message)[-1].chart)
    assert stats.welcome[1][3] is None
    assert stats.welcome[1][11] < 0.3 < 0.7 < stats.welcome[1][20]
    first_week, second_week = stats.criteria["timing"].values()
    assert first_week < second_week


def test_an_activity_is_known_by_its_meaning(model, embedder):
    def rested(at, status):
        return {"timing": int(status == "relaxing")}

    def evenings(worn_out):
        return lambda now: "busy" if now.hour < 18 else "relaxing" if now.day % 2 else worn_out

    with closing(Person(Settings(), model, embedder)) as person:
        live(person, 8, rested, evenings("exhausted"))
        late = Counter(status for _, status in live(person, 4, rested, evenings("совсем без сил, устал")))
    assert late["relaxing"] >= 4 > 1 >= late["совсем без сил, устал"]


def test_a_thumb_down_that_nothing_explains_marks_a_harsh_rater_and_counts_less():
    def pace(*marks):
        return Pace([Mark(timedelta(days=1), 1, right, timedelta()) for right in marks], 8)

    careful, harsh = pace(*[True] * 12).rater, pace(*[True, True, False] * 4).rater
    assert careful.down < 0.07 < 0.2 < harsh.down
    noon = Contexts.of([Moment(MONDAY)])
    after = (
        Timing(noon, [False], lambda _: np.zeros(1), [one]).estimate(noon).chance for one in (careful, harsh)
    )
    assert next(after) < next(after)


def test_pretraining_learns_what_kinds_of_rater_the_people_are():
    plain, harsh = (raters(partial(generator.taps, one), random.Random(0)) for one in (None, ("harsh",)))
    assert plain["careful"] > 0.8 < harsh["harsh"] + harsh["erratic"]


def test_it_learns_the_gap(person):
    sent = []

    def five_hours_apart(at, status):
        sent.append(at)
        return {"frequency": int(len(sent) == 1 or at - sent[-2] >= timedelta(hours=5))}

    live(person, 9, five_hours_apart)
    assert all(later - earlier >= timedelta(hours=5) for earlier, later in pairwise(sent[-6:]))
    assert float(re.search(r"at least (\S+) hours apart", person.say("/stats"))[1]) > 3


@pytest.mark.slow
def test_it_all_but_stops_for_someone_who_welcomes_nothing_and_never_for_good(person):
    def never(at, status):
        return {"timing": 0, "frequency": 0}

    live(person, 7, never)
    assert 1 <= len(live(person, 7, never)) <= 7
    live(person, 10, lambda at, status: {})
    assert len(live(person, 3, lambda at, status: {})) >= 3


def test_scenario_3_an_ignored_assistant_fades_and_one_message_brings_it_back(person, model):
    person.wait(days=14)
    model.prompts.clear()
    sent = times(person.wait(days=7))
    assert all(later - earlier >= timedelta(days=3) for earlier, later in pairwise(sent))
    assert len(sent) <= 2
    assert len(model.prompts) <= 4
    person.say("sorry, I was away")
    assert len(person.wait(days=1)) >= 2


def test_scenario_3_a_refused_key_is_tried_ever_less(person, model):
    model.error = ModelError("The model server refused the key.")
    assert person.wait(days=21) == []
    tries = Counter((decision.at - MONDAY).days // 7 for decision in rows(person.runtime, Decision))
    assert tries[0] < 40
    assert tries[2] <= 2
