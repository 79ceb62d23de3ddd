"""The process that draws a chart. It takes `Stats` or `Progress` in as JSON, and writes a PNG out."""

import json
import sys
from datetime import date

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from core.language import i18n
from core.language.i18n import tr


def main() -> None:
    figures = json.load(sys.stdin.buffer)
    both = "welcome" in figures
    criteria = {
        name: {date.fromisoformat(monday): share for monday, share in weeks.items()}
        for name, weeks in figures["criteria"].items()
    }
    figure = Figure(figsize=(7, 6.5 if both else 3.6), dpi=140, layout="constrained")
    axes = figure.subplots(2 if both else 1, squeeze=False)[:, 0]
    with i18n.speaking(lambda: figures.get("language", "en")):
        if both:
            _week(axes[0], figures["welcome"])
        _trend(axes[-1], criteria)
    figure.savefig(sys.stdout.buffer, format="png")


def _week(axes: Axes, welcome: list[list[float | None]]) -> None:
    grid = np.array(welcome, dtype=float)
    image = axes.imshow(grid, cmap="YlGn", vmin=0, vmax=1, aspect="auto", extent=(0, 24, 6.5, -0.5))
    axes.set(title=tr("When a nudge is welcome (grey: quiet hours)"), facecolor="0.85", xlabel=tr("hour"))
    axes.set_xticks(range(0, 25, 3))
    axes.set_yticks(range(7), i18n.weekdays())
    axes.figure.colorbar(image, format=PercentFormatter(1))


def _trend(axes: Axes, criteria: dict[str, dict[date, float]]) -> None:
    weeks = sorted({monday for shares in criteria.values() for monday in shares})
    for (name, shares), marker in zip(criteria.items(), "osD^", strict=True):
        places = [weeks.index(monday) for monday in shares]
        axes.plot(places, list(shares.values()), marker=marker, label=tr(name))
    step = len(weeks) // 8 + 1
    axes.set_xticks(range(0, len(weeks), step), [i18n.day_and_month(monday) for monday in weeks[::step]])
    axes.set(title=tr("Your good marks, week by week"), ylim=(-0.05, 1.05))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(ncols=4, frameon=False, loc="upper center", bbox_to_anchor=(0.5, -0.12), fontsize="small")


if __name__ == "__main__":
    main()
