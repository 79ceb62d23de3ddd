"""The measures. A mean score over all ticks would reward a mute assistant, so there is none."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from bot.lab.evaluation.run import Result
from bot.lab.simulation.days import START
from bot.lab.simulation.judge import Judged
from core.events import CRITERIA, MOMENT, Criterion


def measures(result: Result, days: range, words: bool) -> dict[str, float]:
    """Measure these days, counted from 0. `words` adds the measures that need written nudges."""
    sent = [nudge for nudge in result.nudges if (nudge.at - START).days in days]

    def f1(criteria: Sequence[Criterion]) -> float:
        good = [nudge for nudge in sent if _is_good(nudge, criteria)]
        if not good:
            return 0
        precision = len(good) / len(sent)
        recall = _of_needs(result, days, criteria) if result.needs else _of_quota(result, days, good)
        return 2 * precision * recall / (precision + recall)

    found = {
        "moment F1": f1(MOMENT),
        "nudges a day": len(sent) / len(days),
        "ratings a day": fmean(result.ratings[day] for day in days),
    }
    for criterion in CRITERIA if words else MOMENT:
        if sent:
            found[f"{criterion} right"] = fmean(nudge.marks[criterion] for nudge in sent)
    if words:
        found |= {
            "welcome F1": f1(CRITERIA),
            "model calls a day": fmean(result.model_calls[day] for day in days),
        }
    if needs := [need for need in result.needs if (need.until - START).days in days]:
        found["needs met"] = fmean(need.met for need in needs)
    if words and sent:
        found["nudge score"] = fmean(sum(nudge.marks.values()) for nudge in sent)
    return found


def _is_good(nudge: Judged, criteria: Sequence[Criterion]) -> bool:
    return all(nudge.marks[criterion] for criterion in criteria)


def _of_needs(result: Result, days: range, criteria: Sequence[Criterion]) -> float:
    """Return the share of needs that a good nudge raised in time.

    A need counts on the day on which it was first raised, or else on which it ended.
    """
    met = []
    for need in result.needs:
        raising = [result.nudges[place] for place in need.raised_by]
        if ((raising[0].at if raising else need.until) - START).days in days:
            met.append(any(_is_good(nudge, criteria) for nudge in raising))
    return fmean(met or [True])


def _of_quota(result: Result, days: range, good: Sequence[Judged]) -> float:
    """A persona without a life has no needs, and wants some number of good nudges each day instead."""
    by_day = Counter(nudge.at.date() for nudge in good)
    return sum(min(count, result.least_wanted) for count in by_day.values()) / result.least_wanted / len(days)


def by_persona(results: Sequence[Result], days: range, words: bool) -> dict[str, dict[str, float]]:
    """Return, for each measure, each persona's mean over the seeds."""
    values: dict[str, dict[str, list[float]]] = {}
    for result in results:
        for name, value in measures(result, days, words).items():
            values.setdefault(name, {}).setdefault(result.persona, []).append(value)
    return {name: {persona: fmean(seeds) for persona, seeds in row.items()} for name, row in values.items()}


def summarise(personas: dict[str, float]) -> dict[str, float]:
    """Return the mean, its 95% bootstrap interval across personas, and the lowest persona's value."""
    values = np.array(list(personas.values()))
    resamples = np.random.default_rng(0).choice(values, (2000, len(values)))
    low, high = np.quantile(resamples.mean(1), [0.025, 0.975])
    return {"mean": float(values.mean()), "low": float(low), "high": float(high), "min": float(values.min())}
