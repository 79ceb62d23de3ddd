"""The speed table. Each row measures its sides in one run.

    python -m benchmarks.speed [nudge] [engines] [night] [whole-night] [year] [retrieval]
        [taps] [start] [tokens] [idle]

`nudge`, the nights and `taps` use TACT_MODEL. Nothing else should be running.
"""

import subprocess
import sys

from benchmarks import speed_engines, speed_models, speed_service
from bot.service import logs

ROWS = {
    "nudge": speed_models.nudge,
    "engines": speed_engines.engines,
    "night": speed_models.night,
    "whole-night": speed_models.whole_night,
    "year": speed_service.year,
    "retrieval": speed_service.retrieval,
    "taps": speed_service.taps,
    "start": speed_service.start,
    "tokens": speed_service.tokens,
    "idle": speed_service.idle,
}

if __name__ == "__main__":
    logs.set_up()
    names = sys.argv[1:] or list(ROWS)
    if len(names) == 1:
        ROWS[names[0]]()
    else:
        for name in names:  # A process each, so that one row's memory does not count towards the next.
            subprocess.run([sys.executable, "-m", "benchmarks.speed", name], check=True)
