"""A study's results, as JSON and as one self-contained HTML page."""

import json
import math
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from bot.lab.evaluation import metrics, pages
from bot.lab.evaluation.run import Result
from bot.lab.evaluation.study import Study
from bot.lab.research.town.history import TownHistory
from bot.lab.simulation.activities import ACTIVITIES
from bot.lab.simulation.days import START
from core.events import MOMENT
from core.profile import DAY

LAST_DAYS = 4  # The headline figures are for these.
FIRST_DAYS = 3  # A prior matters most in these.
SAMPLES = 20
CURVES = {"welcome F1": 1, "nudge score": 4, "moment F1": 1}  # Each has its highest value.
PUBLISHED = {1: 2.2, 14: 3.3}  # ProPerSim's mean score by day, over all ticks and from another judge.


def write(study: Study, results: Sequence[Result], agreement: dict[str, dict[str, float]]) -> dict[str, Any]:
    """Write results.json and report.html, and return what went into the former."""
    folder = study.folder
    conditions = study.conditions
    words = not conditions.moments_only
    days = range(conditions.days)
    presets: dict[str, list[Result]] = {}
    for result in results:
        presets.setdefault(result.preset, []).append(result)

    def measure(name: str, runs: Sequence[Result], during: range) -> dict[str, float] | None:
        """There is no nudge score for days without a nudge."""
        values = metrics.by_persona(runs, during, words).get(name)
        return metrics.summarise(values) if values else None

    curves = list(CURVES) if words else ["moment F1"]

    summary: dict[str, Any] = {
        "conditions": conditions.model_dump(),
        "days": [days[-LAST_DAYS:][0] + 1, len(days)],
        "model": results[0].model,
        "agreement": agreement,
        "presets": {},
    }
    for preset, runs in presets.items():
        personas = metrics.by_persona(runs, days[-LAST_DAYS:], words)
        summary["presets"][preset] = {
            "measures": {name: metrics.summarise(values) for name, values in personas.items()},
            "personas": personas,
            "first days": measure("moment F1", runs, days[:FIRST_DAYS]),
        } | {f"{name} by day": [measure(name, runs, range(day, day + 1)) for day in days] for name in curves}
    (folder / "results.json").write_text(json.dumps(summary, indent=1), encoding="utf-8")

    first = next(iter(presets.values()))
    sent = [(run.persona, nudge) for run in first for nudge in run.nudges] if words else []
    page = pages.render(
        "study.html.jinja",
        **summary,
        seeds=len({one.seed for one in results}),
        persona=first[0].persona,
        curves=pages.picture(_curves(summary["presets"], curves)),
        timeline=pages.picture(_timeline([runs[0] for runs in presets.values()], conditions.days)),
        samples=random.Random(0).sample(sent, min(SAMPLES, len(sent))),
    )
    (folder / "report.html").write_text(page, encoding="utf-8")
    return summary


def write_agents(histories: Sequence[TownHistory], folder: Path) -> list[str]:
    """Each town's measures and the pooled interview go into agents.json, and are returned in words."""
    pooled: dict[str, dict[str, list[bool]]] = {}
    for history in histories:
        for version, topics in history.interview.items():
            for topic, marks in topics.items():
                pooled.setdefault(version, {}).setdefault(topic, []).extend(marks)
    towns = [one.society for one in histories if one.society]
    (folder / "agents.json").write_text(json.dumps({"towns": towns, "interview": pooled}, indent=1), "utf-8")
    lines = [f"The agents' days are in {folder / 'days'}."]
    for town in towns:
        lines.append(", ".join(f"{name}: {round(value, 2):g}" for name, value in town.items()))
    for version, topics in pooled.items():
        marks = [mark for answers in topics.values() for mark in answers]
        parts = ", ".join(f"{topic} {sum(answers)}/{len(answers)}" for topic, answers in topics.items())
        lines.append(f"Interview, {version}: {sum(marks)} of {len(marks)} right ({parts})")
    return lines


def in_lines(summary: dict[str, Any]) -> str:
    lines = ["Days {} to {}:".format(*summary["days"])]
    for preset, found in summary["presets"].items():
        means = (f"{name} {value['mean']:.2f}" for name, value in found["measures"].items())
        lines.append(f"  {preset:<12}{', '.join(means)}")
    for criterion, found in summary["agreement"].items():
        lines.append(
            f"The judges agree on {found['same']:.0%} of {criterion} marks (kappa {found['kappa']:.2f})."
        )
    return "\n".join(lines)


def _curves(presets: dict[str, Any], names: Sequence[str]) -> Figure:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    for name, axes in zip(names, figure.subplots(1, len(names), squeeze=False)[0], strict=True):
        for preset, found in presets.items():
            by_day = found[f"{name} by day"]
            mean, low, high = (
                [day[part] if day else math.nan for day in by_day] for part in ("mean", "low", "high")
            )
            days = range(1, len(mean) + 1)
            axes.plot(days, mean, marker=".", label=preset if name == names[0] else None)
            axes.fill_between(days, low, high, alpha=0.15)
        if name == "nudge score" and "paper" in presets:
            axes.plot(list(PUBLISHED), list(PUBLISHED.values()), "k:", label="paper, as published")
        axes.set(xlabel="day", ylabel=name, ylim=(0, CURVES[name]))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=5, frameon=False)
    return figure


def _timeline(runs: Sequence[Result], days: int) -> Figure:
    figure = Figure(figsize=(9, 1.9 + 0.3 * len(runs)), layout="constrained")
    axes = figure.subplots()
    midnight = START + (days - 1) * DAY
    shown = set()
    for action in runs[0].last_day:
        start = (action.start - midnight) / DAY * 24
        length = (action.end - action.start) / DAY * 24
        colour = colormaps["tab20"](list(ACTIVITIES).index(action.activity))
        label = None if action.activity in shown else action.activity
        axes.barh(0, length, left=start, color=colour, label=label)
        shown.add(action.activity)
    for row, run in enumerate(runs, start=1):
        for nudge in run.nudges:
            good = all(nudge.marks[criterion] for criterion in MOMENT)
            axes.plot((nudge.at - midnight) / DAY * 24, row, "go" if good else "rx")
    axes.set(xlim=(0, 24), xticks=range(0, 25, 2), ylim=(len(runs) + 0.6, -0.6), xlabel="hour")
    axes.set_yticks(range(len(runs) + 1), ["activity", *(run.preset for run in runs)])
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=7, frameon=False, fontsize="small")
    return figure
