"""The pictures of /stats and /coach."""

import io
import json

import pytest
from PIL import Image, ImageColor

from bot.service import charts, plots
from core.events import CRITERIA


def drawn(**figures):
    figures = {"criteria": {name: {} for name in CRITERIA}} | figures
    return Image.open(io.BytesIO(charts.draw(json.dumps(figures))))


@pytest.mark.parametrize("language", ["en", "ru"])
def test_each_hour_has_the_shade_of_its_chance_and_quiet_ones_are_grey(language):
    week = [[None] * 8 + [float(day == 6)] * 16 for day in range(7)]
    picture = drawn(welcome=week, language=language)
    corners = [
        (plots.LEFT + 5, plots.TOP + 5),
        (plots.RIGHT - 5, plots.TOP + 5),
        (plots.RIGHT - 5, plots.BOTTOM - 5),
    ]
    expected = plots.QUIET, plots.SHADES[0], plots.SHADES[-1]
    assert list(map(picture.getpixel, corners)) == list(map(ImageColor.getrgb, expected))


def test_a_single_week_is_a_dot_at_its_share():
    picture = drawn(criteria={name: {"2026-03-02": float(place > 0)} for place, name in enumerate(CRITERIA)})
    assert picture.height == plots.PANEL
    assert picture.getpixel(((plots.LEFT + plots.RIGHT) // 2, plots.BOTTOM)) == ImageColor.getrgb(
        plots.LINES[0]
    )
