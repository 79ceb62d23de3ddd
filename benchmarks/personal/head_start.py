"""What /tune and pretraining's prior add on the first three days."""

from benchmarks.personal.lives import interval, live, study
from bot.lab.evaluation import metrics

DAYS = 3
STARTS = {
    "as shipped": ("no-tune", "population"),
    "/tune": ("no-dpo", "population"),
    "and a prior": ("no-dpo", "pretrained"),
}


def main(settings):
    found = {}
    for name, (preset, start) in STARTS.items():
        results = live(study(settings, preset, days=DAYS, start=start))
        found[name] = metrics.by_persona(results, range(DAYS), words=True)["welcome F1"]
        gain = {who: value - found["as shipped"][who] for who, value in found[name].items()}
        print(f"{name}: welcome F1 {interval(found[name])}, gain {interval(gain)}", flush=True)
