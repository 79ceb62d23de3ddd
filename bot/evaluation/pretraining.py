"""Preference pairs for a user who has rated nothing yet, from simulated people like them."""

import random
import tempfile
from collections.abc import Callable
from pathlib import Path

from tqdm import tqdm

from bot.evaluation import cluster
from bot.evaluation.presets import Preset
from bot.evaluation.run import Conditions, Models, Run
from bot.service.home import Home
from bot.service.settings import Settings
from bot.simulation import population
from bot.simulation.days import START
from bot.simulation.ideal_users import PairwiseRater
from bot.simulation.research.evolved.generator import Policies
from core.learning.pairs import TrainingData
from core.profile import Profile
from core.prompts import SILENCE, SPEAK

PRETRAINING = Preset("pretraining", human=PairwiseRater)


def training_data(
    profile: Profile,
    settings: Settings,
    variations: int,
    days: int,
    ray: str | None = None,
    policies: Policies = None,
) -> TrainingData:
    """Return only pairs about wording. A variation's timing was drawn at random, and goes into the prior."""
    rng = random.Random(settings.seed)
    voice = profile.model_dump(include={"tone", "language", "avoid", "per_day"})
    people = [population.someone_like(profile, rng) for _ in range(variations)]
    runs = [
        Run(persona, PRETRAINING, settings.seed, Conditions(days=days, policies=policies), stated=voice)
        for persona in people
    ]
    with tqdm(total=variations * days, desc="Simulating", unit="day", delay=0) as bar:
        if ray:
            results = {}
            calls = [(cluster.for_workers(settings), run) for run in runs]
            for index, result in cluster.run_tasks(ray, settings, None, _live, calls):
                results[index] = result
                bar.update(days)
            parts = [results[index] for index in sorted(results)]
        else:
            models = Models.of(settings)
            parts = [_live(models, settings, run, bar.update) for run in runs]
    pairs = []
    probes = []
    for part in parts:
        pairs += [pair for pair in part.pairs if pair.chosen not in (SPEAK, SILENCE)]
        if part.probes:
            probes = part.probes
    return TrainingData(pairs, probes)


def _live(
    models: Models, settings: Settings, run: Run, day_done: Callable[[], object] = lambda: None
) -> TrainingData:
    with tempfile.TemporaryDirectory(prefix="tact-simulation-") as home:
        run.live(settings, Path(home), Path(home, "answers"), models, day_done)
        store = Home(Path(home)).open_store()
        with store.turn(store.users()[0].id, START) as turn:
            found = TrainingData.of(turn)
        store.close()
        return found
