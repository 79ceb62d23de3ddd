"""The rows of the speed table that are about training."""

import os
import resource
import tempfile
import time
from contextlib import closing
from pathlib import Path

import torch
from trl import DPOTrainer

from bot.service import trainer
from bot.service.settings import Settings
from core.learning import dpo, lora, pairs
from core.models import memory
from core.models.local import LocalModel, weights
from tests.doubles.models import ScriptedModel
from tests.drivers import Person

STATUSES = ["answering email", "on a coffee break", "washing the dishes", "on the bus", "cooking", "relaxing"]
# In place of an empty one, Tact sends an idea, whose prompt is far longer.
TASKS = (
    "ring the bank", "pay the rent", "post the form", "book the dentist", "", "water the ferns",
    "return the library books", "send the invoice", "order printer ink", "", "renew the permit",
    "call the plumber", "back up the laptop", "sign the lease", "", "defrost the freezer",
)  # fmt: skip


def material():
    """The prompts and pairs of a user with a profile and a morning's history."""
    with (
        tempfile.TemporaryDirectory() as home,
        closing(Person(Settings(home=home), ScriptedModel())) as person,
    ):
        for line in ("pause", "profile interests jazz, chess", "profile goals run a 10k"):
            person.say(f"/{line}")
        for status in STATUSES:
            person.send(status=status)
            person.nudge(timing=0)
            person.say("/rewrite Stand up and stretch for a minute, and then have a glass of water.")
            person.wait(minutes=40)
        with person.turn() as turn:
            return pairs.TrainingData.of(turn)


def timed(call, *arguments, **options):
    start = time.perf_counter()
    return call(*arguments, **options), time.perf_counter() - start


def night():
    """Half the pairs are about the moment and half about wording, as they tend to be."""
    name, chosen = LocalModel(Settings().model).name, material().pairs
    count = int(os.environ.get("PAIRS", 2)) // 2
    chosen = [
        one
        for source in ("unwelcome", "rewrite")
        for one in [p for p in chosen if p.source == source][-count:]
    ]
    results = {}
    for kind in (dpo.Packed, DPOTrainer)[: int(os.environ.get("SIDES", 2))]:
        results[kind] = losses, seconds = _train(kind, name, chosen)
        memory.release()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(
            f"night, {kind.__name__}: {seconds / len(chosen):.1f} s a pair, peak so far {peak:.1f} GB, "
            f"losses {losses}",
            flush=True,
        )
    if len(results) == 2:
        print(f"  {results[DPOTrainer][1] / results[dpo.Packed][1]:.1f}x")


def whole_night():
    """All of a night, with its loading and its check. Its 30 pairs are 16 rewrites and 14 moments."""
    with tempfile.TemporaryDirectory() as home:
        with closing(Person(Settings(home=home), ScriptedModel())) as person:
            for line in ("pause", "profile interests jazz, chess", "profile goals run a 10k", "mute goals"):
                person.say(f"/{line}")
            for number, task in enumerate(TASKS):
                person.send(status=STATUSES[number % len(STATUSES)])
                if task:
                    person.say(f"/list todo add {task} by today")
                person.nudge(timing=number % 2)
                person.say(f"/rewrite A gentle reminder: {task or 'stand up and stretch'}, when you can.")
                person.wait(minutes=40)
        settings = Settings(home=home, train_pairs=30, distil=False)
        outcome, seconds = timed(trainer.train, settings, 1, person.now, progress_bar=True)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"whole night: {outcome} {seconds / 60:.1f} minutes, peak {peak:.1f} GB.")


def _train(kind, name, chosen):
    with tempfile.TemporaryDirectory() as folder:
        torch.manual_seed(0)
        loaded = weights.load(name, "none", narrow=kind is dpo.Packed)
        made = dpo.prepare(kind, loaded, chosen, None, Path(folder), 0)
        losses, step = [], made.training_step
        made.training_step = lambda *given: losses.append(step(*given)) or losses[-1]
        _, seconds = timed(lora.run, made, None, Path(folder), lambda done, planned: True)
    return [round(loss.item(), 4) for loss in losses], seconds
