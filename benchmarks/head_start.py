"""What pretraining adds on the first three days: its prior and its adapter, each by itself.

    python -m benchmarks.head_start

Run it after `benchmarks.personal lives`, whose personas and answers it shares.
"""

from dataclasses import replace

from benchmarks.personal import PERSONAS, study
from bot.cli.context import begin
from bot.evaluation import metrics, pretraining
from bot.evaluation.presets import Preset
from bot.service import trainer
from bot.simulation import files
from bot.simulation.days import START
from bot.simulation.human import Human

DAYS = 3
VARIATIONS = 1  # In two days, one gives about as many ratings as a night takes.


class Pretrains(Human):
    """After the interview, they have an adapter pretrained."""

    def begin(self, *, statuses):
        super().begin(statuses=statuses)
        settings = self._runtime.settings
        with self._runtime.store.turn(self.user, START) as turn:
            profile = turn.profile
        data = pretraining.training_data(profile, settings, VARIATIONS, 2)
        print(trainer.train(settings, self.user, START, progress_bar=False, data=data), flush=True)


def main(settings):
    shipped = replace(study(settings, "no-dpo", days=DAYS), keeps_homes=False)
    starts = {
        "shipped": shipped,
        "prior": replace(shipped, conditions=shipped.conditions.model_copy(update={"start": "pretrained"})),
        "adapter": replace(shipped, presets=[Preset("pretrained", human=Pretrains)]),
    }
    found = {}
    for name, one in starts.items():
        results = one.run(list(map(files.load, PERSONAS)), [settings.seed], jobs=1)
        found[name] = metrics.by_persona(results, range(DAYS), words=True)["welcome F1"]
        gain = metrics.summarise({who: value - found["shipped"][who] for who, value in found[name].items()})
        mean = metrics.summarise(found[name])["mean"]
        print(
            f"{name}: {mean:.2f},", "gain {mean:+.2f} ({low:+.2f} to {high:+.2f})".format(**gain), flush=True
        )


if __name__ == "__main__":
    main(begin())
