"""The pictures behind /stats and /coach. A command works out the figures, and the channel has them drawn."""

import subprocess
import sys
from pathlib import Path


def draw(chart: str) -> bytes:
    """A PNG. It is drawn in a process of its own, since matplotlib would keep 55 MB for good."""
    command = [sys.executable, "-P", "-m", "bot.service.plots"]
    return subprocess.run(command, input=chart.encode(), stdout=subprocess.PIPE, check=True).stdout


def with_file(text: str, chart: str | None, home: Path) -> str:
    """For a channel that shows only text: save the picture, and say where."""
    if chart is None:
        return text
    file = home / "stats.png"
    file.write_bytes(draw(chart))
    return f"{text}\n🖼 {file}"
