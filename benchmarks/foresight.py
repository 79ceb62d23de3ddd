"""Foresight against none: the wording's score, the turns until a persona is content, and the latency.

    python benchmarks/foresight.py [PERSONAS]

Each persona asks for a nudge in four situations, and for another until both marks for wording are good.
"""

import random
import sys
import tempfile
import time
from datetime import timedelta
from functools import partial
from statistics import fmean

from bot.lab.evaluation.rubric_judge import RubricJudge
from bot.lab.simulation import days, files
from bot.lab.simulation.activities import DO_NOT_DISTURB
from bot.lab.simulation.human import interview
from bot.lab.simulation.judge import Sent
from bot.service import logs
from bot.service.settings import Settings
from bot.wiring import language_model, open_runtime
from core.events import WORDING, Input
from core.models.embeddings import LocalEmbedder
from scheduler.clocks import VirtualClock

SITUATIONS = 4
MOST_TURNS = 3


class Shared:
    """Both arms make many of the same calls. Each is run once, and its time is counted for both."""

    def __init__(self, model):
        self.name, self.count_tokens, self.seconds = model.name, model.count_tokens, 0
        self._model, self._answers = model, {}

    def stream(self, chat, listener, **options):
        return self.write(chat, count=1, **options)[0]

    def write(self, chat, **options):
        key = repr((chat, options))
        if key not in self._answers:
            start = time.perf_counter()
            self._answers[key] = self._model.write(chat, **options), time.perf_counter() - start
        self.seconds += self._answers[key][1]
        return self._answers[key][0]


def ask(persona, action, foresight, model, embedder):
    """The first nudge's score and seconds, and the turns needed. One more than the most means never."""
    with (
        tempfile.TemporaryDirectory() as home,
        open_runtime(Settings(home=home, train=False, foresight=foresight), model, embedder) as runtime,
    ):
        user = runtime.store.enrol("pipe", "", action.start, "UTC").id
        runtime.start(VirtualClock(action.start), lambda user: True, lambda: None)

        def say(text, minute=0):
            at = action.start + timedelta(minutes=minute)
            runtime.receive(Input(user=user, id=f"{text}{minute}", at=at, text=text))
            runtime.work_off()
            return [one.text for one in iter(partial(runtime.outbox.take, [user], at), None)][-1]

        for field, answer in interview(persona).items():
            say(f"/profile {field} {answer}")
        say(f"/status {action.status}")
        rounds = []
        while len(rounds) < MOST_TURNS and not (rounds and rounds[-1][0] == len(WORDING)):
            before = model.seconds
            nudge = Sent(
                at=action.start,
                activity=action.activity,
                status=action.status,
                text=say("/nudge", len(rounds)),
            )
            score = sum(RubricJudge(persona.rubric).mark(criterion, nudge, []) for criterion in WORDING)
            rounds.append((score, model.seconds - before))
            print(f"  {foresight:d} {score} {nudge.text}", file=sys.stderr, flush=True)
        return *rounds[0], len(rounds) + (rounds[-1][0] < len(WORDING))


def main(count="6"):
    logs.set_up()
    model, embedder, results = Shared(language_model(Settings())), LocalEmbedder(), {False: [], True: []}
    for name in list(files.built_in())[1::2][: int(count)]:
        persona, rng = files.load(name), random.Random(name)
        awake = [one for one in days.live(persona, 1, rng) if one.activity not in DO_NOT_DISTURB]
        for action in rng.sample(awake, SITUATIONS):
            for foresight, rows in results.items():
                rows.append(ask(persona, action, foresight, model, embedder))
        for foresight, rows in results.items():
            score, seconds, turns = map(fmean, zip(*rows, strict=True))
            print(
                f"foresight {foresight}: {len(rows)} requests, score {score:.2f} of 2, {turns:.2f} turns, "
                f"{seconds:.1f} s",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
