"""Drawing `Stats` and `Progress`. matplotlib would take most of a second to import, and keep 55 MB."""

import io
from collections.abc import Sequence
from datetime import date
from functools import cache
from importlib.metadata import distribution
from itertools import pairwise
from typing import Any

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from core.language import i18n
from core.language.i18n import tr

# In pixels. A panel's plot lies between these edges, below its title and above its labels.
WIDTH, PANEL = 980, 460
LEFT, RIGHT, TOP, BOTTOM = 80, 860, 56, 380
FINER = 3  # Lines are drawn this much larger and then scaled down, since Pillow does not smooth them.
SHADES = "#ffffe5", "#d9f0a3", "#78c679", "#238443", "#004529"  # From no chance to certainty.
INK, QUIET = "black", "#d9d9d9"
LINES = "#0072b2", "#e69f00", "#009e73", "#cc79a7"  # People who are colour-blind can tell these apart.
MOST_LABELS = 8  # Of weeks


def png(figures: dict[str, Any]) -> bytes:
    with i18n.speaking(lambda: figures.get("language", "en")):
        panels = [_week(figures["welcome"])] if "welcome" in figures else []
        panels.append(_trend(figures["criteria"]))
    picture, file = Image.new("RGB", (WIDTH, PANEL * len(panels))), io.BytesIO()
    for place, panel in enumerate(panels):
        picture.paste(panel, (0, PANEL * place))
    picture.save(file, "png", compress_level=1)
    return file.getvalue()


def _week(welcome: list[list[float | None]]) -> Image.Image:
    panel, pen = _panel(tr("When a nudge is welcome (grey: quiet hours)"))
    across, down = np.linspace(LEFT, RIGHT, 25), np.linspace(TOP, BOTTOM, 8)
    for day, (name, chances) in enumerate(zip(i18n.weekdays(), welcome, strict=True)):
        pen.text((LEFT - 10, (down[day] + down[day + 1]) / 2), name, INK, anchor="rm")
        for hour, chance in enumerate(chances):
            cell = across[hour], down[day], across[hour + 1], down[day + 1]
            pen.rectangle(cell, QUIET if chance is None else _shade(chance))
    for hour in range(0, 25, 3):
        pen.text((across[hour], BOTTOM + 8), str(hour), INK, anchor="ma")
    pen.text(((LEFT + RIGHT) / 2, BOTTOM + 36), tr("hour"), INK, anchor="ma")
    for share in np.linspace(0, 0.98, 50):
        pen.rectangle((RIGHT + 20, _height(share + 0.02), RIGHT + 40, _height(share)), _shade(share))
    for share in (0, 0.5, 1):
        pen.text((RIGHT + 48, _height(share)), f"{share:.0%}", INK, anchor="lm")
    return panel


def _trend(criteria: dict[str, dict[str, float]]) -> Image.Image:
    panel, pen = _panel(tr("Your good marks, week by week"))
    weeks = sorted({monday for shares in criteria.values() for monday in shares})
    across = {
        monday: LEFT + (RIGHT - LEFT) * (place + 0.5) / len(weeks) for place, monday in enumerate(weeks)
    }
    for share in (0, 0.25, 0.5, 0.75, 1):
        pen.line((LEFT, _height(share), RIGHT, _height(share)), QUIET)
        pen.text((LEFT - 10, _height(share)), f"{share:.0%}", INK, anchor="rm")
    for monday in weeks[:: len(weeks) // MOST_LABELS + 1]:
        pen.text(
            (across[monday], BOTTOM + 12), i18n.day_and_month(date.fromisoformat(monday)), INK, anchor="ma"
        )
    legend_at = float(LEFT)
    for place, ((name, shares), colour) in enumerate(zip(criteria.items(), LINES, strict=True)):
        points = [(across[monday], _height(share)) for monday, share in sorted(shares.items())]
        panel.paste(colour, mask=_line(points, dot=9 - 2 * place))  # An equal share hides no other dot.
        pen.text((legend_at, BOTTOM + 48), label := f"● {tr(name)}", colour)
        legend_at += pen.textlength(label) + 24
    return panel


def _panel(title: str) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    panel = Image.new("RGB", (WIDTH, PANEL), "white")
    pen = ImageDraw.Draw(panel)
    pen.font = _font(19)
    pen.text((WIDTH / 2, TOP / 2), title, INK, font=_font(22), anchor="mm")
    return panel, pen


def _line(points: Sequence[tuple[float, float]], dot: int) -> Image.Image:
    """Return the mask of a line with a dot at each point."""
    mask = Image.new("L", (WIDTH * FINER, PANEL * FINER))
    pen, finer = ImageDraw.Draw(mask), [(x * FINER, y * FINER) for x, y in points]
    for stretch in pairwise(finer):
        pen.line(stretch, 255, 3 * FINER)
    for point in finer:
        pen.circle(point, dot * FINER, 255)
    return mask.reduce(FINER)


def _height(share: float) -> float:
    return BOTTOM - share * (BOTTOM - TOP)


@cache
def _shade(chance: float) -> tuple[int, ...]:
    channels = zip(*map(ImageColor.getrgb, SHADES), strict=True)
    return tuple(round(np.interp(chance, np.linspace(0, 1, len(SHADES)), channel)) for channel in channels)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    """Pillow's own font has no Cyrillic, so this is the one that comes with matplotlib."""
    file = distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf")
    return ImageFont.truetype(str(file), size)
