"""The pictures behind /stats and /coach. A command works out the figures, and the channel has them drawn."""

import io
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from core import i18n
from core.features.coaching.insights import Progress
from core.i18n import tr
from core.nudging.stats import Stats

if TYPE_CHECKING:
    from matplotlib.axes import Axes


_CHART: TypeAdapter[Stats | Progress] = TypeAdapter(Stats | Progress)


def draw(chart: str) -> bytes:
    """A PNG of `Stats` or `Progress` in JSON."""
    from matplotlib.figure import Figure

    figures, png = _CHART.validate_json(chart), io.BytesIO()
    both = isinstance(figures, Stats)
    figure = Figure(figsize=(7, 6.5 if both else 3.6), dpi=140, layout="constrained")
    axes = figure.subplots(2 if both else 1, squeeze=False)[:, 0]
    with i18n.speaking(lambda: figures.language):
        if isinstance(figures, Stats):
            _week(axes[0], figures.welcome)
        _trend(axes[-1], figures.criteria)
    figure.savefig(png, format="png")
    return png.getvalue()


def _week(axes: "Axes", welcome: list[list[float | None]]) -> None:
    import numpy as np
    from matplotlib.ticker import PercentFormatter

    grid = np.array(welcome, dtype=float)
    image = axes.imshow(grid, cmap="YlGn", vmin=0, vmax=1, aspect="auto", extent=(0, 24, 6.5, -0.5))
    axes.set(title=tr("When a nudge is welcome (grey: quiet hours)"), facecolor="0.85", xlabel=tr("hour"))
    axes.set_xticks(range(0, 25, 3))
    axes.set_yticks(range(7), i18n.weekdays())
    axes.figure.colorbar(image, format=PercentFormatter(1))


def _trend(axes: "Axes", criteria: dict[str, dict[date, float]]) -> None:
    from matplotlib.ticker import PercentFormatter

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


def with_file(text: str, chart: str | None, home: Path) -> str:
    """For a channel that shows only text: save the picture, and say where."""
    if chart is None:
        return text
    file = home / "stats.png"
    file.write_bytes(draw(chart))
    return f"{text}\n🖼 {file}"
