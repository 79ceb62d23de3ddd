"""Preference pairs for a user who has rated nothing yet, from simulated people like them."""

import random
import tempfile
from collections.abc import Callable
from pathlib import Path

from tqdm import tqdm

from bot.service.home import Home
from bot.service.settings import Settings
from bot.simulation import cluster, population
from bot.simulation.days import START
from bot.simulation.policies.generator import Policies
from bot.simulation.presets import Preset
from bot.simulation.run import Conditions, Models, Run
from bot.simulation.tireless import Comparing
from core.learning.pairs import Material
from core.profile import Profile
from core.prompts import SILENCE, SPEAK

PRETRAINING = Preset("pretraining", human=Comparing)


def material(
    profile: Profile,
    settings: Settings,
    variations: int,
    days: int,
    ray: str | None = None,
    policies: Policies = None,
) -> Material:
    """Only pairs about wording. When a variation wants its nudges was drawn, and is the prior's business."""
    rng, voice = (
        random.Random(settings.seed),
        profile.model_dump(include={"tone", "language", "avoid", "per_day"}),
    )
    people = [population.someone_like(profile, rng) for _ in range(variations)]
    runs = [
        Run(persona, PRETRAINING, settings.seed, Conditions(days=days, policies=policies), stated=voice)
        for persona in people
    ]
    with tqdm(total=variations * days, desc="Simulating", unit="day", delay=0) as bar:
        if ray:
            lived = {}
            calls = [(cluster.for_workers(settings), run) for run in runs]
            for place, one in cluster.spread(ray, settings, None, _live, calls):
                lived[place] = one
                bar.update(days)
        else:
            models = Models.of(settings)
            lived = {place: _live(models, settings, run, bar.update) for place, run in enumerate(runs)}
    parts = [lived[place] for place in sorted(lived)]
    pairs = [pair for part in parts for pair in part.pairs if pair.chosen not in (SPEAK, SILENCE)]
    return Material(pairs, next((part.probes for part in reversed(parts) if part.probes), []))


def _live(
    models: Models, settings: Settings, run: Run, day_done: Callable[[], object] = lambda: None
) -> Material:
    with tempfile.TemporaryDirectory(prefix="tact-simulation-") as home:
        run.live(settings, Path(home), Path(home, "answers"), models, day_done)
        store = Home(Path(home)).open_store()
        with store.turn(store.users()[0].id, START) as turn:
            found = Material.of(turn)
        store.engine.dispose()
        return found
