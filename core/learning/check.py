"""The no-harm check. A few held-out pairs cannot prove a gain, but they can show a breakage."""

import math
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from core.learning.dpo import BETA
from core.models import Chat
from core.models.local import LocalModel
from core.nudging import candidates
from core.prompts import SILENCE, SPEAK
from core.store.tables import Decision, Pair

SAMPLES = 3  # Nudges written for each probe.
HELD_OUT = 12  # The check uses at most this many held-out pairs.

# Each entry is a question, its right answer, and a wrong one.
GENERAL = (
    ("What is the capital of Japan?", "Tokyo", "Osaka"),
    ("What is 7 plus 5?", "12", "13"),
    ("Which planet is closest to the Sun?", "Mercury", "Neptune"),
    ("What is the opposite of early?", "Late", "Soon"),
    ("Which animal gives wool?", "Sheep", "Salmon"),
    ("Which day follows Friday?", "Saturday", "Thursday"),
    ("What is frozen water called?", "Ice", "Steam"),
    ("Is it safe to text while driving?", "No", "Yes"),
    ("Do plants need light?", "Yes", "No"),
    ("How many sides has a triangle?", "Three", "Five"),
)


@dataclass(frozen=True)
class Measures:
    """Each is a share or a probability, and higher is better."""

    well_formed: float
    variety: float
    speaks: float  # The chance of speaking, at the probe where it is highest.
    general: float
    held_out: float  # DPO's own estimate that the chosen answer wins: 0.5 for the plain model.


def measure(
    model: LocalModel, adapter: Path | None, probes: list[Decision], held_out: list[Pair]
) -> Measures:
    texts = []
    for seed, probe in enumerate(probes):
        texts += model.write(
            probe.nudge_prompt, count=SAMPLES, max_tokens=candidates.MAX_TOKENS, seed=seed, adapter=adapter
        )
    beginnings = {tuple(text.casefold().split()[:6]) for text in texts}
    return Measures(
        well_formed=fmean(candidates.tidy(text) is not None for text in texts),
        variety=len(beginnings) / len(texts),
        speaks=max(
            model.choose(probe.verdict_prompt, [SPEAK, SILENCE], adapter=adapter)[0] for probe in probes
        ),
        general=fmean(model.choose(_quiz(ask), options, adapter=adapter)[0] for ask, *options in GENERAL),
        held_out=held_out_score(model, adapter, held_out),
    )


def held_out_score(model: LocalModel, adapter: Path | None, pairs: list[Pair]) -> float:
    if adapter is None or not pairs:
        return 0.5

    def margin(pair: Pair, adapter: Path | None) -> float:
        chosen, rejected = model.log_likelihoods(pair.prompt, [pair.chosen, pair.rejected], adapter=adapter)
        return chosen - rejected

    def win_chance(pair: Pair) -> float:
        reward = BETA * (margin(pair, adapter) - margin(pair, None))
        return (1 + math.tanh(reward / 2)) / 2  # This is the sigmoid, in a form that cannot overflow.

    return fmean(win_chance(pair) for pair in pairs)


def harm(new: Measures, plain: Measures, serving_held_out: float) -> str | None:
    """Say what the new adapter broke, if anything.

    All but the held-out pairs are set against the plain model, so that small losses cannot add up.
    """
    if new.well_formed < plain.well_formed - 0.35:
        return "its nudges are malformed"
    if new.variety < plain.variety / 2:
        return "it repeats one phrase"
    if new.speaks < min(0.05, plain.speaks / 2):
        return "it has fallen silent"
    if new.general < plain.general - 0.1:
        return "it lost general ability"
    if new.held_out < serving_held_out - 0.1:
        return "it does worse on held-out pairs"
    return None


def _quiz(question: str) -> Chat:
    return [{"role": "user", "content": f"{question} Answer in one word."}]
