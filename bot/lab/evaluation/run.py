"""One persona's life with one preset, in a home of its own."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from bot.lab.evaluation import presets
from bot.lab.evaluation.critic import Critic
from bot.lab.evaluation.life_judge import LifeJudge
from bot.lab.evaluation.model_judge import ModelJudge
from bot.lab.evaluation.patience import Patience
from bot.lab.evaluation.presets import Preset, Start
from bot.lab.evaluation.rubric_judge import RubricJudge
from bot.lab.research.evolved import generator
from bot.lab.research.evolved.generator import Policies
from bot.lab.research.town.history import Biography
from bot.lab.research.town.mind import Minds
from bot.lab.research.town.reacting import Reactions
from bot.lab.simulation import days, matters, pretraining
from bot.lab.simulation.activities import DO_NOT_DISTURB
from bot.lab.simulation.cached_model import CachedModel
from bot.lab.simulation.days import NO_MOVE, START, Action, Move
from bot.lab.simulation.human import Role
from bot.lab.simulation.judge import Judge, Judged, Need
from bot.lab.simulation.persona import Life, Persona
from bot.lab.simulation.world import World
from bot.service import trainer
from bot.service.settings import Settings
from bot.wiring import language_model, open_runtime
from core.events import CRITERIA, MOMENT
from core.learning import night
from core.models import Embedder, LanguageModel
from core.models.embeddings import LocalEmbedder
from core.nudging.scorer.prior import Prior
from core.profile import DAY


class Conditions(BaseModel):
    """What all the runs of one simulation share."""

    days: int = 14
    moments_only: bool = False
    statuses: bool = True
    move: Move = NO_MOVE
    start: Start = "population"
    model_judge: bool = False  # If so, the model also judges personas whose rubric is not prose.
    lives: bool = False  # If so, personas have their lives, tastes and habits, and the judge for those.
    policies: Policies = None  # These govern the personas' taps.
    pretrained_on: Policies = None  # These govern the taps of the people behind a pretrained prior.
    generative: bool = False


@dataclass(frozen=True)
class Models:
    assistant: LanguageModel
    judge: LanguageModel
    embedder: Embedder

    @classmethod
    def of(cls, settings: Settings, judge: str | None = None) -> "Models":
        """Unless one is named, the judge is the assistant's own model."""
        model = language_model(settings)
        return cls(model, judge_model(settings, judge) if judge else model, LocalEmbedder())


def judge_model(settings: Settings, name: str) -> LanguageModel:
    """It runs on the judge's own server if there is one, and otherwise where the assistant's model does."""
    changes: dict[str, Any] = {"model": name}
    if settings.judge_url:
        changes |= {"openai_base_url": settings.judge_url, "openai_api_key": settings.judge_api_key}
        changes |= {"vllm": False}
    return language_model(settings.model_copy(update=changes))


class Result(BaseModel):
    persona: str
    preset: str
    seed: int
    model: str | None  # This is None if nothing was written.
    least_wanted: int
    nudges: list[Judged]
    ratings: list[int]  # There is one count for each day.
    model_calls: list[int]  # There is one count for each day.
    nights: list[str]  # How each night's training went.
    last_day: list[Action]
    needs: list[Need] = []


@dataclass(frozen=True)
class Run:
    persona: Persona
    preset: Preset
    seed: int
    conditions: Conditions
    nudges_to_match: int = 0  # The random preset sends about this many.
    biography: Biography | None = None  # Only a generative agent has one.

    def live(
        self, settings: Settings, home: Path, answers: Path, models: Models, day_done: Callable[[], object]
    ) -> Result:
        """`home` is an empty folder, and `answers` one that runs may share."""
        role = self._role(models, home, answers)
        if self.biography is None:
            return self._live(role, settings, home, answers, models, day_done)
        with Minds.open(CachedModel(models.judge, answers), models.embedder) as minds:
            reactions = Reactions(minds.of(self.persona, self.seed), self.biography.records)
            role = replace(role, actions=list(self.biography.actions), reactions=reactions)
            return self._live(role, settings, home, answers, models, day_done)

    def _live(
        self,
        role: Role,
        settings: Settings,
        home: Path,
        answers: Path,
        models: Models,
        day_done: Callable[[], object],
    ) -> Result:
        preset = self.preset
        conditions = self.conditions
        free = sum(
            (one.end - one.start for one in role.actions if one.activity not in DO_NOT_DISTURB), timedelta()
        )
        chance = self.nudges_to_match * settings.tick_seconds / max(free.total_seconds(), 1)
        is_local = not settings.openai_base_url
        trains = settings.train and is_local and preset.trains and not conditions.moments_only
        sources = role.world.settings if role.world else {}
        night_of = {"train_ratings": 0, "train_balanced": False, "distil": False} if preset.pairs_only else {}
        own = settings.apart(home, seed=self.seed, train=trains, **night_of | sources)
        model = CachedModel(models.assistant, answers)
        ratings_so_far = [0]
        calls_so_far = [0]
        writer = presets.NoWriting() if conditions.moments_only else None
        gate = preset.gate(self.seed, chance)
        with open_runtime(own, model, models.embedder, gate=gate, writer=writer) as runtime:
            runtime.store.forgo_durability()
            rng = random.Random(f"taps/{self.persona.name}/{self.seed}")
            human = preset.human(role, runtime, rng)
            human.begin(statuses=conditions.statuses and (self.persona.habits.status or not conditions.lives))
            if conditions.start == "blank":
                with runtime.store.turn(human.user, START) as turn:
                    turn.user.prior = Prior().model_dump_json()
            elif conditions.start == "pretrained":
                human.live_until(human.has_tuned_by)
                pretraining.leave_prior(
                    runtime.store,
                    human.user,
                    human.has_tuned_by,
                    models.embedder,
                    self.seed,
                    partial(generator.taps, conditions.pretrained_on),
                )
                if trains:
                    trainer.train(own, human.user, human.has_tuned_by, progress_bar=False)
            for day in range(1, conditions.days + 1):
                human.live_until(START + day * DAY)
                ratings_so_far.append(human.ratings)
                calls_so_far.append(model.calls)
                day_done()
            with runtime.store.turn(human.user, START) as turn:
                nights = [f"{one.day}: {one.outcome}" for one in night.runs(turn)] if trains else []
        return Result(
            persona=self.persona.name,
            preset=preset.name,
            seed=self.seed,
            model=None if conditions.moments_only else model.name,
            least_wanted=self.persona.least_wanted,
            nudges=human.judged,
            ratings=[after - before for before, after in pairwise(ratings_so_far)],
            model_calls=[after - before for before, after in pairwise(calls_so_far)],
            nights=nights,
            last_day=[one for one in role.actions if one.end > role.actions[-1].end - DAY],
            needs=role.judge.needs(human.judged) if isinstance(role.judge, LifeJudge) else [],
        )

    def _role(self, models: Models, home: Path, answers: Path) -> Role:
        """The days depend on the persona and the seed alone, so presets are compared on the same ones."""
        persona = self.persona
        conditions = self.conditions
        judge: Judge = ModelJudge.of(persona, models.judge)
        if persona.rubric and not conditions.model_judge:
            judge = RubricJudge(persona.rubric)
        actions = self._actions(conditions.days)
        taps = generator.taps(conditions.policies, random.Random(f"policy/{persona.name}/{self.seed}"))
        criteria = MOMENT if conditions.moments_only else CRITERIA
        world = None
        if conditions.lives and persona.rubric:
            fortnight = matters.Fortnight()
            if persona.life:
                # A constraint bears on wording alone, and may be answered by the model.
                life = persona.life.model_copy(update={"constraints": []} if conditions.moments_only else {})
                fortnight = self.fortnight(life)
                world = World(fortnight, home)
            patience = Patience(persona.rubric, f"patience/{persona.name}/{self.seed}")
            critic = Critic(CachedModel(models.judge, answers))
            judge = LifeJudge(persona, persona.rubric, fortnight.matters, patience, critic)
        if conditions.lives and persona.habits.rates is not None:
            taps = taps._replace(rates=persona.habits.rates)
        tunes = self.preset.asks and self.preset.tunes and persona.habits.tunes
        explains = self.preset.asks and not isinstance(judge, ModelJudge)  # That takes many judgements.
        return Role(persona, actions, conditions.move, judge, criteria, taps, None, world, tunes, explains)

    def fortnight(self, life: Life) -> matters.Fortnight:
        """A shorter run is the start of the same two weeks."""
        rng = random.Random(f"life/{self.persona.name}/{self.seed}")
        return matters.lay_out(life, self._actions(max(self.conditions.days, matters.DAYS)), rng)

    def _actions(self, count: int) -> list[Action]:
        rng = random.Random(f"days/{self.persona.name}/{self.seed}")
        return days.live(self.persona, count, rng, self.conditions.move)
