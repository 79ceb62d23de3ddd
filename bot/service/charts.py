"""The pictures behind /stats and /coach. A command works out the figures, and the channel has them drawn."""

import json
from pathlib import Path


def draw(chart: str) -> bytes:
    """Return a PNG of the figures."""
    from bot.service import plots  # Pillow is loaded only for those who ask for a chart.

    return plots.png(json.loads(chart))


def with_file(text: str, chart: str | None, home: Path) -> str:
    """For a channel that shows only text: save the picture, and say where."""
    if chart is None:
        return text
    file = home / "stats.png"
    file.write_bytes(draw(chart))
    return f"{text}\n🖼 {file}"
