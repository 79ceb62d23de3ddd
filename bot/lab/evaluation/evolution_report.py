"""An evolution's results, as JSON and as a page."""

import json
import random
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from bot.lab.evaluation import pages
from bot.lab.research.evolved.evolution import Outcome


def write(outcome: Outcome, model: str, out: Path) -> dict[str, dict[str, float]]:
    """Return the scores against the people who were held out. Other people's show what can be reached."""
    people = random.Random(0).sample(outcome.seen, min(len(outcome.after), len(outcome.seen)))
    sides = {"plain simulator": outcome.before, "evolved simulator": outcome.after, "other people": people}
    scores = {name: outcome.critic.score(side)._asdict() for name, side in sides.items()}
    history = [one.score._asdict() | {"critique": one.critique} for one in outcome.generations]
    results = {"model": model, "held out": scores, "generations": history}
    (out / "results.json").write_text(json.dumps(results, indent=1), encoding="utf-8")
    plots = {"progress": pages.picture(_progress(outcome)), "features": pages.picture(_features(outcome))}
    page = pages.render("evolution.html.jinja", outcome=outcome, model=model, scores=scores, **plots)
    (out / "report.html").write_text(page, encoding="utf-8")
    return scores


def _progress(outcome: Outcome) -> Figure:
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    curve, cloud = figure.subplots(1, 2)
    curve.plot(
        [one.score for one in outcome.generations],
        marker=".",
        label=["fitness", "human-likeness", "coverage"],
    )
    curve.set(xlabel="generation", ylim=(0, 1), title="On the people that it evolved on")
    curve.xaxis.set_major_locator(MaxNLocator(integer=True))
    components = np.linalg.svd(outcome.critic.humans, full_matrices=False)[2][:2].T
    for name, side in (("people", outcome.held_out), ("plain", outcome.before), ("evolved", outcome.after)):
        cloud.scatter(*(outcome.critic.standardised(side) @ components).T, s=14, alpha=0.7, label=name)
    cloud.set(title="Fingerprints", xticks=[], yticks=[])
    for axes in (curve, cloud):
        axes.legend(frameon=False)
        axes.spines[["top", "right"]].set_visible(False)
    return figure


def _features(outcome: Outcome) -> Figure:
    figure = Figure(figsize=(9, 5), layout="constrained")
    axes = figure.subplots()
    before = outcome.critic.gaps(outcome.before)
    after = outcome.critic.gaps(outcome.after)
    places = np.arange(len(before))
    axes.barh(places - 0.2, list(before.values()), 0.4, label="plain", color="C1")
    axes.barh(places + 0.2, [after[name] for name in before], 0.4, label="evolved", color="C2")
    axes.set_yticks(places, list(before))
    axes.set(xlabel="standard deviations above the people's mean", ylim=(len(before), -1))
    axes.legend(frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
    return figure
