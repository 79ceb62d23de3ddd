"""A prior for one user, from simulated people who fit their profile, their calendar and their answers."""

import math
import random
from collections.abc import Sequence
from datetime import datetime

import numpy as np
from tqdm import tqdm

from bot.lab.simulation import population
from bot.lab.simulation.persona import Persona
from bot.lab.simulation.taps import DrawTaps, Taps
from core.errors import TactError
from core.models import Embedder
from core.nudging import learned as plain_words
from core.nudging.scorer import labels, week
from core.nudging.scorer.contexts import Moment, kinds
from core.nudging.scorer.user_model import HISTORY, UserModel
from core.profile import DAY
from core.store import Store, Turn, nudges

INVENTED = 40  # For each variation that is kept.
HARMONICS = 6  # One person's day has sharper edges than a population's.
SLIPS = 0.1  # The chance that an answer goes against even the right variation.
EVENTS = 10  # Of the coming week's. Each makes a variation who is asleep or at leisure then less likely.
UNLIKELY_EVENT = 0.7

# The simulator's activities, in the order of the scorer's kinds.
_ACTIVITIES = (
    "morning", "meal", "commute", "desk", "shift", "study", "break", "care", "chores", "cooking", "exercise",
    "leisure", "tired", "hobby", "social", "bedtime",
)  # fmt: skip


def leave_prior(
    store: Store,
    user: int,
    at: datetime,
    embedder: Embedder,
    seed: int,
    draw_taps: DrawTaps = lambda _: Taps(),
    variations: int = population.VARIATIONS,
    days: int = population.DAYS,
) -> str:
    """Store the user's prior, and say what it rests on."""
    with store.turn(user, at) as turn:
        profile = turn.profile
        found = labels.gather(turn, nudges.latest(turn, HISTORY)[::-1], week.Week.of(turn))
        answers = [(label.moment, _activity(label), label.welcome) for label in found if label.rater is None]
        events = [starts.astimezone(profile.zone) for starts, _ in week.busy_times(turn, 7 * DAY)][:EVENTS]
    if not (profile.routine or profile.interests or profile.goals or answers):
        raise TactError("Your profile has no routine, interests or goals. Fill it in with /start first.")
    rng = random.Random(seed)
    people = [
        population.someone_like(profile, rng)
        for _ in tqdm(range(INVENTED * variations), "Simulating", delay=0, leave=False)
    ]
    fits = np.array([_fit(person, answers, events) for person in people])
    kept = rng.choices(people, np.exp(fits - fits.max()).tolist(), k=variations)
    prior = population.prior(((profile, person) for person in kept), embedder, rng, days, HARMONICS)
    with store.turn(user, at) as turn:
        turn.user.prior = prior.model_copy(
            update={"raters": population.raters(draw_taps, rng)}
        ).model_dump_json()
    basis = f"your profile, {len(answers)} answers and {len(events)} events"
    return f"Saved a prior from {variations} simulated people who fit {basis}."


def learned(turn: Turn) -> list[str]:
    return [line.text for line in plain_words.lines(turn, UserModel.of(turn))]


def _activity(label: labels.Label) -> str | None:
    if not (label.situation and label.moment.activities):
        return None
    return _ACTIVITIES[list(kinds().directions).index(kinds().closest(label.moment.activities[0]))]


def _fit(
    person: Persona, answers: Sequence[tuple[Moment, str | None, bool]], events: Sequence[datetime]
) -> float:
    """Return the log-likelihood that the user is this person."""
    assert person.rubric
    wrong = sum(
        person.rubric.welcomes(moment.local, activity or person.usually(moment.local)) != welcome
        for moment, activity, welcome in answers
    )
    odd = sum(person.usually(starts) in ("sleep", "bedtime", "leisure") for starts in events)
    return wrong * math.log(SLIPS / (1 - SLIPS)) + odd * math.log(UNLIKELY_EVENT)
