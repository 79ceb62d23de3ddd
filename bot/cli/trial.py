"""Trying the chosen model on an action and a nudge, in a scratch home."""

import tempfile
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from bot.cli import choosing_model
from bot.service.settings import Settings
from bot.wiring import language_model, open_runtime
from core.errors import TactError
from core.events import Input
from core.features import usage
from core.features.agenda.tables import Reminder
from core.store.tables import Delivery
from scheduler.clocks import VirtualClock

# What is tried, and how often its like reaches the model in a day.
LINES = {"remind me in two hours to call the bank": 20, "/nudge": 6}
HELLO = [{"role": "user", "content": "Say hello."}]


def try_out(settings: Settings) -> None:
    if settings.openai_base_url:  # It may load its model now. If it fails, there is nothing more to try.
        language_model(settings).write(HELLO, count=1, max_tokens=4, seed=0, adapter=None)
    clock, reads = VirtualClock(datetime.now(UTC)), "always" if settings.openai_base_url else "unsure"
    with (
        tempfile.TemporaryDirectory(prefix="tact-trial-") as home,
        open_runtime(settings.apart(Path(home), train=False, model_reads=reads)) as runtime,
    ):
        runtime.load_models().result()
        user = runtime.store.enrol("terminal", "", clock.now(), settings.timezone).id
        runtime.start(clock, lambda account: True, lambda: None)
        spent = daily = 0
        for line, times in LINES.items():
            print(f"You: {line}", flush=True)
            started = time.monotonic()
            runtime.receive(Input(user=user, id=line, at=clock.now(), text=line))
            runtime.work_off()
            while message := runtime.outbox.take([user], clock.now()):
                print(f"Tact, after {time.monotonic() - started:.1f} s: {message.text}")
                runtime.outbox.settle(message, Delivery.DONE)
            with runtime.store.turn(user, clock.now()) as turn:
                tokens = max(0, usage.of_today(turn).tokens - spent)
            spent, daily = spent + tokens, daily + tokens * times
        with runtime.store.turn(user, clock.now()) as turn:
            if not turn.all(Reminder):
                print("The model set no reminder. Unless it calls tools, only plain requests will act.")
    if spent:
        print("The server read that order for this trial. Tact reads most orders by itself, and at once.")
        print(_cost(settings, 30 * daily))


def _cost(settings: Settings, tokens: float) -> str:
    """Few servers publish their prices. Nearly all of Tact's tokens are the prompt's."""
    use = f"With twenty messages a day, that is about {tokens / 1e6:.1f} million tokens a month"
    key = settings.openai_api_key.get_secret_value() if settings.openai_api_key else None
    with suppress(TactError, LookupError, TypeError, ValueError):
        model = choosing_model.offered(str(settings.openai_base_url), key)[str(settings.model)]
        return f"{use}, or ${tokens * float(model['pricing']['prompt']):.2f} at this model's price."
    if key is None:
        return f"{use}, which a server of your own does not charge for."
    return f"{use}: ${tokens / 1e6:.2f} for each dollar that a million input tokens cost there."
