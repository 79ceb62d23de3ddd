"""Many runs: each preset with each persona and seed. Finished runs are kept, so a study can be resumed."""

import hashlib
import multiprocessing
import os
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, wait
from dataclasses import dataclass, field, replace
from multiprocessing.sharedctypes import Synchronized
from pathlib import Path
from typing import Never

from pydantic import ValidationError
from tqdm import tqdm

from bot.lab.evaluation import cluster
from bot.lab.evaluation.presets import TACT, Preset
from bot.lab.evaluation.run import Conditions, Models, Result, Run
from bot.lab.research.town.history import Biography, TownConfig, TownHistory
from bot.lab.simulation.cached_model import CachedModel
from bot.lab.simulation.persona import Persona
from bot.service import logs
from bot.service.settings import Settings
from core.config import Config


@dataclass(frozen=True)
class Study:
    settings: Settings
    judge_model: str | None
    conditions: Conditions
    presets: Sequence[Preset]
    folder: Path
    biographies: dict[tuple[str, int], Biography] = field(default_factory=dict)  # By persona and seed.

    def generate(self, towns: Sequence[TownConfig], models: Models) -> list[TownHistory]:
        """Generate the agents' days. The judge's model plays the agents."""
        model = CachedModel(models.judge, self.folder / "answers" / self.settings.quantize)
        histories = [
            town.history(model, models.embedder, self.folder / "days" / self.settings.quantize)
            for town in towns
        ]
        for town, history in zip(towns, histories, strict=True):
            self.biographies.update({(name, town.seed): life for name, life in history.lives.items()})
        return histories

    def run(
        self, personas: Sequence[Persona], seeds: Sequence[int], jobs: int, ray: str | None = None
    ) -> list[Result]:
        (self.folder / "runs").mkdir(parents=True, exist_ok=True)
        lives = [(persona, seed) for seed in seeds for persona in personas]
        total = len(lives) * len(self.presets) * self.conditions.days
        with tqdm(total=total, desc="Simulating", unit="day", smoothing=0, delay=0) as bar:
            if ray:
                return self._on_cluster(ray, lives, bar.update)
            if jobs > 1:
                return self._in_processes(jobs, lives, bar, total)
            models = self.models()
            results = []
            for persona, seed in lives:
                results += self.live(persona, seed, models, bar.update)
            return results

    def models(self) -> Models:
        return Models.of(self.settings, self.judge_model)

    def live(
        self, persona: Persona, seed: int, models: Models, day_done: Callable[[], object]
    ) -> list[Result]:
        tact = Run(persona, TACT, seed, self.conditions, biography=self.biographies.get((persona.name, seed)))
        results = []
        for preset in self.presets:
            # The random preset sends as many nudges as Tact does.
            matched = len(self._result(tact, models, lambda: None).nudges) if preset.at_random else 0
            run = replace(tact, preset=preset, nudges_to_match=matched)
            results.append(self._result(run, models, day_done))
        return results

    def _in_processes(
        self, jobs: int, lives: Sequence[tuple[Persona, int]], bar: "tqdm[Never]", total: int
    ) -> list[Result]:
        os.environ["OMP_NUM_THREADS"] = str(max((os.cpu_count() or 1) // jobs, 1))
        context = multiprocessing.get_context("spawn")
        days_done = context.Value("i")
        results = []
        with ProcessPoolExecutor(jobs, context, _Worker.start, (self, days_done)) as pool:
            futures = [pool.submit(_Worker.live, persona, seed) for persona, seed in lives]
            try:
                for future in futures:
                    while wait([future], timeout=1).not_done:
                        bar.update(days_done.value - bar.n)
                    results += future.result()
            except BaseException:
                for worker in context.active_children():
                    worker.terminate()
                raise
        bar.update(total - bar.n)
        return results

    def _on_cluster(
        self, address: str, lives: Sequence[tuple[Persona, int]], days_done: Callable[[int], object]
    ) -> list[Result]:
        """A worker is sent the runs that are already saved, and sends back the files of all of them."""
        study = replace(self, settings=cluster.for_workers(self.settings))
        runs = self.folder / "runs"
        calls = []
        for persona, seed in lives:
            saved = {file.name: file.read_bytes() for file in runs.glob(f"*-{persona.name}-{seed}-*")}
            calls.append((study, persona, seed, saved))
        results = {}
        finished = cluster.run_tasks(address, self.settings, self.judge_model, _live_on_worker, calls)
        for index, (found, files) in finished:
            results[index] = found
            for name, data in files.items():
                (runs / name).write_bytes(data)
            days_done(len(self.presets) * self.conditions.days)
        return [result for index in sorted(results) for result in results[index]]

    def _result(self, run: Run, models: Models, day_done: Callable[[], object]) -> Result:
        name = f"{run.preset.name}-{run.persona.name}-{run.seed}"
        file = self.folder / "runs" / f"{name}-{self._fingerprint(run)}.json"
        try:
            result = Result.model_validate_json(file.read_bytes())
        except (FileNotFoundError, ValidationError):  # Not run yet, or cut short while it was saved.
            with tempfile.TemporaryDirectory(prefix="tact-simulation-") as home:
                answers = self.folder / "answers" / self.settings.quantize
                result = run.live(self.settings, Path(home), answers, models, day_done)
            file.write_text(result.model_dump_json(), encoding="utf-8")
        else:
            for _ in range(self.conditions.days):
                day_done()
        return result

    def _fingerprint(self, run: Run) -> str:
        """A run is reused only if all that shaped it is the same."""
        shaping = {*Config.model_fields, "model", "quantize", "tick_seconds"} - {"seed"}
        parts = [run.persona.model_dump_json(), run.conditions.model_dump_json()]
        parts.append(self.settings.model_dump_json(include=shaping))
        if run.biography:
            parts.append(run.biography.model_dump_json())
        if run.persona.prose or run.conditions.model_judge or run.conditions.lives or run.biography:
            parts.append(str(self.judge_model))
        return hashlib.sha256("".join(parts).encode()).hexdigest()[:8]


def _live_on_worker(
    models: Models, study: Study, persona: Persona, seed: int, saved: dict[str, bytes]
) -> tuple[list[Result], dict[str, bytes]]:
    with tempfile.TemporaryDirectory(prefix="tact-simulation-") as folder:
        runs = Path(folder, "runs")
        runs.mkdir()
        for name, data in saved.items():
            (runs / name).write_bytes(data)
        results = replace(study, folder=Path(folder)).live(persona, seed, models, lambda: None)
        return results, {file.name: file.read_bytes() for file in runs.iterdir()}


class _Worker:
    """The state of one of the pool's processes."""

    study: Study
    models: Models
    days_done: "Synchronized[int]"

    @classmethod
    def start(cls, study: Study, days_done: "Synchronized[int]") -> None:
        logs.set_up(study.settings.secrets)
        os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
        cls.study = study
        cls.models = study.models()
        cls.days_done = days_done

    @classmethod
    def live(cls, persona: Persona, seed: int) -> list[Result]:
        return cls.study.live(persona, seed, cls.models, cls._count_day)

    @classmethod
    def _count_day(cls) -> None:
        with cls.days_done.get_lock():
            cls.days_done.value += 1
