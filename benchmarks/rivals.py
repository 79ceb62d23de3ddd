"""Tact beside the paper's method, memory alone and a heartbeat, with one model, one judge and the same lives.

    python -m benchmarks.rivals [PERSONA ...]

The paper asks the model some 380 times a day, which two cores cannot do. Here it asks every two hours, and so
cannot pester. Tact and the heartbeat keep their own pace.
"""

import sys
from pathlib import Path

from benchmarks.personal import PERSONAS, study
from bot.cli.context import begin
from bot.evaluation import report
from bot.simulation import files

DAYS = 4
FOLDER = Path("simulation/personal/rivals")
SHORTENED = {"tick_seconds": 2 * 60 * 60, "min_new_pairs": 1}
PRESETS = {"tact": {}, "paper": SHORTENED, "memory-only": SHORTENED, "heartbeat": {}}


def main(settings, names):
    studies = [study(settings.model_copy(update=own), name, FOLDER, DAYS) for name, own in PRESETS.items()]
    models = studies[0].models()
    (FOLDER / "runs").mkdir(parents=True, exist_ok=True)
    results = []
    for persona in map(files.load, names or PERSONAS):
        for one in studies:
            results += one.live(persona, settings.seed, models, lambda: None)
        print(f"Up to {persona.name}.", report.in_lines(report.write(studies[0], results, {})), flush=True)


if __name__ == "__main__":
    main(begin(), sys.argv[1:])
