"""The search. Every draw is seeded and every answer is kept, so a second run resumes the first."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from bot.simulation.policies import dialogues
from bot.simulation.policies.dialogues import Dialogue, Originals
from bot.simulation.policies.fitness import Critic, Score
from bot.simulation.policies.generator import FILE, Generator
from bot.simulation.policies.mutation import Mutator
from bot.simulation.policies.roleplay import Stage, Take
from core.models import LanguageModel

PERSONAS = 10  # For one generator's fitness. From here on, coverage is half of it.


class Generation(NamedTuple):
    generator: Generator
    takes: list[Take]
    score: Score
    critique: str  # That led to it.


@dataclass(frozen=True)
class Outcome:
    generations: list[Generation]
    best: Generation
    before: list[Dialogue]
    after: list[Dialogue]
    seen: list[Dialogue]  # The people's that it evolved on.
    held_out: list[Dialogue]
    by_writer: bool
    critic: Critic  # It knows only the people who were held out.


def evolve(
    people: Sequence[Dialogue], model: LanguageModel, out: Path, generations: int, count: int, seed: int
) -> Outcome:
    """`count` dialogues teach the forest what the plain simulator is like, and as many go into each file."""
    seen, held_out, by_writer = dialogues.split(people, random.Random(seed))
    originals = Originals(people)
    stage, total = Stage(model, originals), 3 * count + (generations + 1) * PERSONAS
    with tqdm(total=total, desc="Evolving", unit="dialogue", smoothing=0, delay=0) as bar:

        def play(
            name: str, tasks: Sequence[Dialogue], generator: Generator | None, number: int
        ) -> list[Take]:
            takes = []
            for place, like in enumerate(random.Random(f"{seed}/{name}").choices(tasks, k=number), start=1):
                takes.append(stage.play(like, generator, f"{seed}/{name}/{place}"))
                takes[-1].dialogue.id = place
                bar.update()
            return takes

        plain = _texts(play("plain", seen, None, count))
        critic, history = Critic(seen, plain, seed), []
        generator, critique = Generator.seed(), ""
        for number in range(generations + 1):
            takes = play("trial", seen, generator, PERSONAS)  # The same tasks and draws for every generator.
            history.append(Generation(generator, takes, critic.score(_texts(takes)), critique))
            best = max(history, key=lambda one: one.score.fitness)
            (out / FILE).write_text(best.generator.model_dump_json(indent=1) + "\n", encoding="utf-8")
            bar.set_postfix_str(f"generation {number}, best fitness {best.score.fitness:.0%}")
            if number < generations:
                mutator, rng = Mutator(model, critic, originals), random.Random(f"{seed}/{number}")
                generator, critique = mutator.child(best.generator, best.takes, rng)
        before, after = (_texts(play("fresh", held_out, one, count)) for one in (None, best.generator))
    dialogues.write(out / "before.jsonl", before)
    dialogues.write(out / "after.jsonl", after)
    return Outcome(history, best, before, after, seen, held_out, by_writer, Critic(held_out, plain, seed))


def _texts(takes: Sequence[Take]) -> list[Dialogue]:
    return [take.dialogue for take in takes]
