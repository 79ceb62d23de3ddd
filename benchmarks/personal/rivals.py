"""Tact beside the paper's method, memory alone and a heartbeat, with one model, one judge and the same lives.

The paper asks the model some 380 times a day, which two cores cannot do. Here it asks every two hours, and so
cannot pester. Tact and the heartbeat keep their own pace. Only the paper has nights.
"""

from benchmarks.personal.lives import PERSONAS, live, show, study

DAYS = 3
SHORTENED = {"tick_seconds": 2 * 60 * 60, "min_new_pairs": 1}
PRESETS = {"no-dpo": {}, "memory-only": SHORTENED, "heartbeat": {}, "paper": SHORTENED}


def main(settings, *names):
    for preset, own in PRESETS.items():
        results = live(study(settings.model_copy(update=own), preset, days=DAYS), names or PERSONAS)
        show(preset, results, [range(DAYS)])
