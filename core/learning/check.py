"""The no-harm check. A few held-out pairs cannot prove a gain, but they can show a breakage."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from core.learning.lora import BETA
from core.learning.pairs import Probe
from core.models import Chat
from core.models.local import LocalModel
from core.nudging import candidates, checking
from core.openings import ORDINARY, Opening
from core.profile import FOREVER
from core.prompts import SILENCE, SPEAK
from core.store.tables import Pair

SAMPLES = 3  # Nudges written for each probe.
HELD_OUT = 12  # The check uses at most this many held-out pairs.
TRAINED = 6  # And this many of those that the night trained on.

ANY_MOMENT = "Someone is idle, and has a task due soon. Would they want to be told, Yes or No?"
SPARE_WORDS = 12  # That a voice may add to a fact.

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
    keeps_facts: float  # It is 1 if every probe is an idea.
    drafts: list[str | None] = field(default_factory=list)  # Each is None if it is malformed.


class Agreement(NamedTuple):
    """DPO's own estimate that the user's choice wins. It is 0.5 for the plain model, and without pairs."""

    held_out: float
    trained: float


def measure(
    model: LocalModel,
    adapter: Path | None,
    probes: list[Probe],
    language: str,
    without_habits: Callable[[str, str], str] = lambda text, fact: text,
) -> Measures:
    texts, true = [], []
    for seed, probe in enumerate(probes):
        written = model.write(
            probe.nudge_prompt, count=SAMPLES, max_tokens=candidates.MAX_TOKENS, seed=seed, adapter=adapter
        )
        texts += written
        if probe.fact:
            true += [
                checking.bears_out(
                    without_habits(text, probe.fact), _opening(probe), language, spare=SPARE_WORDS
                )
                for text in written
            ]
    beginnings = {tuple(text.casefold().split()[:8]) for text in texts}
    drafts = list(map(candidates.tidy, texts))
    verdicts = [probe.verdict_prompt for probe in probes if probe.verdict_prompt] or [_quiz(ANY_MOMENT)]
    return Measures(
        well_formed=fmean(one is not None for one in drafts),
        variety=len(beginnings) / len(texts),
        speaks=max(model.choose(prompt, [SPEAK, SILENCE], adapter=adapter)[0] for prompt in verdicts),
        general=fmean(model.choose(_quiz(ask), options, adapter=adapter)[0] for ask, *options in GENERAL),
        keeps_facts=fmean(true or [True]),
        drafts=drafts,
    )


def agreements(
    model: LocalModel, adapters: list[Path | None], held_out: list[Pair], trained: list[Pair]
) -> list[Agreement]:
    """Return one for each adapter."""

    @cache
    def margins(adapter: Path | None) -> list[float]:
        return [_margin(model, pair, adapter) for pair in held_out + trained]

    def agreement(adapter: Path | None) -> Agreement:
        rewards = [BETA * (ours - plain) for ours, plain in zip(margins(adapter), margins(None), strict=True)]
        # This is the sigmoid, in a form that cannot overflow.
        chances = [(1 + math.tanh(reward / 2)) / 2 for reward in rewards]
        return Agreement(fmean(chances[: len(held_out)] or [0.5]), fmean(chances[len(held_out) :] or [0.5]))

    return list(map(agreement, adapters))


def harm(new: Measures, plain: Measures) -> str | None:
    """Say what the new adapter broke. It is set against the plain model, so small losses cannot add up."""
    if new.well_formed < plain.well_formed - 0.35:
        return "its nudges are malformed"
    if new.variety < plain.variety / 2:
        return "it repeats one phrase"
    if new.speaks < min(0.05, plain.speaks / 2):
        return "it has fallen silent"
    if new.general < plain.general - 0.1:
        return "it lost general ability"
    if new.keeps_facts < plain.keeps_facts - 0.35:
        return "it gets facts wrong"
    return None


def setback(new: Agreement, serving: Agreement) -> str | None:
    """Say how it suits the user less than the adapter that serves, even if no pair is held out."""
    if new.held_out < serving.held_out - 0.1:
        return "it does worse on held-out pairs"
    if new.trained < serving.trained - 0.02:
        return "it does worse on the pairs that it trained on"
    return None


def _margin(model: LocalModel, pair: Pair, adapter: Path | None) -> float:
    sides = [(text, sign) for text, sign in ((pair.chosen, 1), (pair.rejected, -1)) if text]
    likelihoods = model.log_likelihoods(pair.prompt, [text for text, _ in sides], adapter=adapter)
    return sum(sign * likelihood for (_, sign), likelihood in zip(sides, likelihoods, strict=True))


def _opening(probe: Probe) -> Opening:
    return Opening(
        reason="task", key="", subject=probe.subject, fact=probe.fact, worth=ORDINARY, until=FOREVER
    )


def _quiz(question: str) -> Chat:
    return [{"role": "user", "content": f"{question} Answer in one word."}]
