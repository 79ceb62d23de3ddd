"""How far the two judges agree."""

import random
from collections.abc import Sequence
from statistics import fmean

from tqdm import tqdm

from bot.lab.evaluation.model_judge import ModelJudge
from bot.lab.evaluation.run import Result
from bot.lab.simulation.persona import Persona
from core.models import LanguageModel


def measure(
    results: Sequence[Result], personas: Sequence[Persona], model: LanguageModel, count: int
) -> dict[str, dict[str, float]]:
    """Have the model mark `count` nudges that the rubric judge has marked, and compare by criterion."""
    judges = {persona.name: ModelJudge.of(persona, model) for persona in personas if persona.rubric}
    cases = []
    for run in results:
        if run.persona in judges:
            cases += [(run, index) for index in range(len(run.nudges))]
    sample = random.Random(0).sample(cases, min(count, len(cases)))
    pairs: dict[str, list[tuple[bool, bool]]] = {}
    for run, index in tqdm(sample, "Judging", unit="nudge"):
        nudge = run.nudges[index]
        for criterion, mark in nudge.marks.items():
            second = judges[run.persona].mark(criterion, nudge, run.nudges[:index])
            pairs.setdefault(criterion, []).append((mark, second))
    return {criterion: compare(marks) for criterion, marks in pairs.items()}


def compare(marks: Sequence[tuple[bool, bool]]) -> dict[str, float]:
    """Cohen's kappa is 0 for what chance would give, such as a judge who always says Yes."""
    same = fmean(first == second for first, second in marks)
    first_yes = fmean(first for first, _ in marks)
    second_yes = fmean(second for _, second in marks)
    by_chance = first_yes * second_yes + (1 - first_yes) * (1 - second_yes)
    kappa = (same - by_chance) / (1 - by_chance) if by_chance < 1 else 0
    return {"nudges": len(marks), "same": same, "kappa": kappa}
