"""Two weeks of each persona's life, and the chart of them."""

import os
from pathlib import Path

from matplotlib.figure import Figure

from bot.lab.evaluation import critic, metrics, presets
from bot.lab.evaluation.run import Conditions
from bot.lab.evaluation.study import Study
from bot.lab.simulation import files

# Of the held-out personas, the first with each kind of taste.
PERSONAS = {
    "barista": "emoji", "bus-mechanic": "terse", "copywriter": "dry", "florist": "German",
    "grandmother": "warm", "illustrator": "questions", "librarian": "chatty", "pharmacist": "statements",
}  # fmt: skip
HELD_OUT = list(files.built_in())[1::2]
FOLDER = Path("simulation/personal")
WINDOWS = range(3), range(3, 7), range(7, 10), range(10, 14)


def study(settings, preset, folder=FOLDER, **conditions):
    conditions = Conditions(lives=True, **conditions)
    return Study(settings, critic.DEFAULT_MODEL, conditions, presets.named([preset], False), folder)


def live(study, names=PERSONAS, jobs=1):
    return study.run([files.load(name) for name in names], [study.settings.seed], jobs)


def interval(values):
    return "{mean:.2f} ({low:.2f}–{high:.2f})".format(**metrics.summarise(values))


def show(title, results, windows=WINDOWS):
    for days in windows:
        found = metrics.by_persona(results, days, words=results[0].model is not None)
        figures = "; ".join(f"{name} {interval(values)}" for name, values in found.items())
        print(f"{title}, days {days[0] + 1} to {days[-1] + 1}: {figures}", flush=True)


def with_the_model(settings, *names):
    for name in names or ["no-dpo"]:
        results = live(study(settings, name))
        show(name, results)
        chart(results).savefig(FOLDER / f"{name}.svg", metadata={"Date": None})


def moments_alone(settings, *names):
    """Personas who never take /tune are left out, so that every preset has the same people."""
    people = [name for name in HELD_OUT if files.load(name).habits.tunes]
    for name in names or ("no-dpo", "no-tune", "told"):
        show(name, live(study(settings, name, moments_only=True), people, os.cpu_count()))


def chart(results):
    figure = Figure(figsize=(7, 2.6), layout="constrained")
    for (name, top), axes in zip(
        {"timing right": 1, "nudge score": 4}.items(), figure.subplots(1, 2), strict=True
    ):
        found = [metrics.summarise(metrics.by_persona(results, days, words=True)[name]) for days in WINDOWS]
        mean, low, high = ([one[part] for one in found] for part in ("mean", "low", "high"))
        labels = [f"{days[0] + 1}–{days[-1] + 1}" for days in WINDOWS]
        axes.plot(labels, mean, marker="o")
        axes.fill_between(labels, low, high, alpha=0.15)
        axes.set(xlabel="days", ylabel=name, ylim=(0, top))
        axes.spines[["top", "right"]].set_visible(False)
    return figure
