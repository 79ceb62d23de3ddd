"""The search. Every draw is seeded and every answer is kept, so a second run resumes the first."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from bot.lab.research.evolved import dialogues
from bot.lab.research.evolved.dialogues import Dialogue, Originals
from bot.lab.research.evolved.fitness import Critic, Score
from bot.lab.research.evolved.generator import FILE, Generator
from bot.lab.research.evolved.mutation import Mutator
from bot.lab.research.evolved.rehearsal import Rehearsal
from bot.lab.research.evolved.roleplay import RolePlay, Transcript
from core.models import LanguageModel

PERSONAS = 10  # A generator is scored on this many. From this number on, coverage is half of the fitness.


class Generation(NamedTuple):
    generator: Generator
    transcripts: list[Transcript]
    score: Score
    critique: str  # This critique of its parent led to it.


@dataclass(frozen=True)
class Outcome:
    generations: list[Generation]
    best: Generation
    before: list[Dialogue]
    after: list[Dialogue]
    seen: list[Dialogue]  # These are the people's dialogues that it evolved on.
    held_out: list[Dialogue]
    by_writer: bool
    critic: Critic  # It knows only the people who were held out.


def evolve(
    people: Sequence[Dialogue], model: LanguageModel, out: Path, generations: int, count: int, seed: int
) -> Outcome:
    """`count` dialogues teach the forest what the plain simulator is like, and as many go into each file."""
    seen, held_out, by_writer = dialogues.split(people, random.Random(seed))
    originals = Originals(people)
    role_play = RolePlay(model, originals)
    total = 3 * count + (generations + 1) * PERSONAS
    with tqdm(total=total, desc="Evolving", unit="dialogue", smoothing=0, delay=0) as bar:

        def play(
            name: str, tasks: Sequence[Dialogue], generator: Generator | None, number: int
        ) -> list[Transcript]:
            transcripts = []
            drawn = random.Random(f"{seed}/{name}").choices(tasks, k=number)
            for index, like in enumerate(drawn, start=1):
                transcript = role_play.play(like.task, len(like.said()), generator, f"{seed}/{name}/{index}")
                transcript.dialogue.id = index
                transcripts.append(transcript)
                bar.update()
            return transcripts

        plain = _texts(play("plain", seen, None, count))
        critic = Critic(seen, plain, seed)
        mutator = Mutator(model, critic, originals)
        history = []
        generator = Generator.seed()
        critique = ""
        for number in range(generations + 1):
            # Every generator gets the same tasks and draws.
            transcripts = play("trial", seen, generator, PERSONAS)
            history.append(Generation(generator, transcripts, critic.score(_texts(transcripts)), critique))
            best = max(history, key=lambda one: one.score.fitness)
            (out / FILE).write_text(best.generator.model_dump_json(indent=1) + "\n", encoding="utf-8")
            bar.set_postfix_str(f"generation {number}, best fitness {best.score.fitness:.0%}")
            if number < generations:
                rng = random.Random(f"{seed}/{number}")
                rehearsal = Rehearsal([transcript for one in history for transcript in one.transcripts])
                generator, critique = mutator.child(best.generator, _texts(best.transcripts), rehearsal, rng)
        before = _texts(play("fresh", held_out, None, count))
        after = _texts(play("fresh", held_out, best.generator, count))
    dialogues.write(out / "before.jsonl", before)
    dialogues.write(out / "after.jsonl", after)
    return Outcome(history, best, before, after, seen, held_out, by_writer, Critic(held_out, plain, seed))


def _texts(transcripts: Sequence[Transcript]) -> list[Dialogue]:
    return [transcript.dialogue for transcript in transcripts]
