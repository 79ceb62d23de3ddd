"""From a generator and its dialogues to a child, guided by a critique. The model sees no person's words."""

import json
import math
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass

from bot.lab.research.evolved.dialogues import Dialogue, Originals
from bot.lab.research.evolved.fitness import Critic
from bot.lab.research.evolved.generator import CLOSE, GREET, Generator
from bot.lab.research.evolved.rehearsal import Rehearsal
from core.models import LanguageModel
from core.models.output import first_sentence

TRIALS = 120  # This many changes of the numbers are tried for one child.
FAULTS = 3  # Only this many of the widest gaps guide a mutation.

# The move that brings about each feature. All the others go by length.
_MOVES = {
    "short turns": "acknowledge",
    "acknowledgements": "acknowledge",
    "politeness": "be polite",
    "uncertainty": "doubt",
    "certainty": "insist",
    "pushback": "push back",
    "clarifying questions": "clarify",
    "information seeking": "enquire",
    "emotion": "feel",
    "accusation": "accuse",
    "change of strategy": "change course",
    "length of the first turn": GREET,
}


@dataclass(frozen=True)
class Mutator:
    model: LanguageModel
    critic: Critic
    originals: Originals

    def child(
        self, parent: Generator, dialogues: Sequence[Dialogue], rehearsal: Rehearsal, rng: random.Random
    ) -> tuple[Generator, str]:
        """Return a child and the critique. The model changes the words, and hill climbing the numbers."""
        faults = dict(list(self.critic.gaps(dialogues).items())[:FAULTS])
        critique = self._critique(dialogues, faults, rng)
        child = parent.model_copy(deep=True)
        move = _MOVES.get(rng.choice(list(faults)))
        related = [axis for axis in child.axes.values() if move in axis.moves] or list(child.axes.values())
        axis = rng.choice(related)
        instruction = self._ask(
            f"An actor plays a customer, with the direction {_quoted(axis.instruction)} A critic says: "
            f"{critique}\n"
            'Write a better direction, as one short sentence that starts with "You".',
            rng,
        )
        if re.fullmatch(r"You [^{}]{8,140}", instruction) and not self.originals.copied_in(instruction):
            axis.instruction = instruction
        return self._tuned(child, rehearsal, rng), critique

    def _critique(self, dialogues: Sequence[Dialogue], faults: dict[str, float], rng: random.Random) -> str:
        chances = self.critic.human(dialogues)
        best = _quoted(" / ".join(dialogues[int(chances.argmax())].said())[:300])
        worst = _quoted(" / ".join(dialogues[int(chances.argmin())].said())[:300])
        measured = ", ".join(f"{'more' if gap > 0 else 'less'} {name}" for name, gap in faults.items())
        opinion = self._ask(
            f"Two actors played a customer who is texting.\nThe most convincing wrote: {best}\n"
            f"The least convincing wrote: {worst}\nAgainst real people, the actors have {measured}.\n"
            "In one sentence, what should they do differently?",
            rng,
        )
        return f"They have {measured} than people. {opinion}".strip()

    def _tuned(self, generator: Generator, rehearsal: Rehearsal, rng: random.Random) -> Generator:
        dialogues = rehearsal.dialogues(generator)
        best = self.critic.score(dialogues, -math.inf).fitness
        for _ in range(TRIALS):
            trial = _perturbed(generator, self.critic.gaps(dialogues) if rng.random() < 0.3 else {}, rng)
            rehearsed = rehearsal.dialogues(trial)
            if (fitness := self.critic.score(rehearsed, -math.inf).fitness) > best:
                generator, dialogues, best = trial, rehearsed, fitness
        return generator

    def _ask(self, question: str, rng: random.Random) -> str:
        chat = [{"role": "user", "content": question}]
        (text,) = self.model.write(chat, count=1, max_tokens=48, seed=rng.getrandbits(31), adapter=None)
        return first_sentence(" ".join(text.split())).strip('"')


def _perturbed(generator: Generator, gaps: dict[str, float], rng: random.Random) -> Generator:
    """Change one number, to narrow one of the widest `gaps` or else at random."""
    trial = generator.model_copy(deep=True)
    factor = math.exp(rng.gauss(0, 0.8))
    axis = rng.choice(list(trial.axes.values()))
    move = rng.choice(list(trial.moves))
    knob = rng.choice(["words", "unevenness", "share", "length", "axis move", "move", "move", "move"])
    if gaps:
        feature = rng.choice(list(gaps)[:FAULTS])
        if _MOVES.get(feature) in trial.moves:
            knob = "move"
            move = _MOVES[feature]
        else:
            knob = "words"
        more = gaps[feature] < 0
        if knob == "move" and move == GREET:
            more = not more  # More greetings make the first turn shorter.
        factor = max(factor, 1 / factor) ** (1 if more else -1)
    match knob:
        case "words":
            trial.words = _scaled(trial.words, factor**0.5, 3, 60)
        case "unevenness":
            trial.unevenness = _scaled(trial.unevenness, factor**0.5, 0.05, 1.5)
        case "share":
            axis.share = _scaled(axis.share, factor, 0.05, 0.7)  # No trait dies out, and none is everyone's.
        case "length":
            axis.length = _scaled(axis.length, factor**0.5, 0.3, 3)
        case "axis move":
            axis.moves = {name: _scaled(weight, factor, 0.01, 1) for name, weight in axis.moves.items()}
        case _:
            most = 0.95 if move in (GREET, CLOSE) else 0.6
            trial.moves[move] = _scaled(trial.moves[move], factor**2, 0.005, most)
    return trial


def _scaled(value: float, factor: float, least: float, most: float) -> float:
    return round(min(max(value * factor, least), most), 3)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
