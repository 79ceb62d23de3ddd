"""The speed table. Each row measures its sides in one run.

    python -m benchmarks.speed [interfaces] [crowd] [peer] [engines] [night] [whole-night] [year]
        [retrieval] [taps] [start] [tokens] [idle]

`peer`, `engines`, the nights and `taps` use TACT_MODEL. Nothing else should be running.
"""

import subprocess
import sys

from benchmarks.speed import engines, interfaces, nights, peer, service
from bot.service import logs

ROWS = {
    "interfaces": interfaces.table,
    "crowd": service.crowd,
    "peer": peer.beside_llama_cpp,
    "engines": engines.engines,
    "night": nights.night,
    "whole-night": nights.whole_night,
    "year": service.year,
    "retrieval": service.retrieval,
    "taps": service.taps,
    "start": service.start,
    "tokens": service.tokens,
    "idle": service.idle,
}

if __name__ == "__main__":
    logs.set_up()
    names = sys.argv[1:] or list(ROWS)
    if len(names) == 1:
        ROWS[names[0]]()
    else:
        for name in names:  # A process each, so that one row's memory does not count towards the next.
            subprocess.run([sys.executable, "-m", "benchmarks.speed", name], check=True)
