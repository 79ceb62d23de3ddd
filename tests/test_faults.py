"""A seeded run of kills, a full disk, a bad model server and a clock that jumps. FAULT_KILLS sets its length.

The bot is the real runtime and Telegram channel, in a process of its own, on a clock that runs fast.
"""

import asyncio
import logging
import multiprocessing
import os
import random
import resource
import threading
import time
from collections import Counter
from datetime import datetime, timedelta

import pytest

from bot.service.settings import Settings
from bot.wiring import open_runtime, serve_chats
from core.store.tables import Feedback, Message
from tests.doubles.bot_api import labels
from tests.doubles.gates import Eager
from tests.doubles.models import WordEmbedder
from tests.drivers import MONDAY, rows, until

KILLS = int(os.environ.get("FAULT_KILLS", 10))
SPEED = 3000
OWNER = 11
NONSENSE = [
    "hang",
    "",
    "NO_REPLY",
    "<think>",
    "{}" * 300,
    (500, {}),
    (200, {"choices": []}),
    (200, b"<html>"),
]


class FastClock:
    waits = False

    def __init__(self, offset):
        self._offset = offset

    def now(self):
        return datetime.fromtimestamp(time.monotonic() * SPEED + self._offset.value, MONDAY.tzinfo)

    def start(self, jobs, run):
        def repeat():
            while True:
                for job in jobs[:2]:
                    run(job, self.now())
                time.sleep(0.03)

        threading.Thread(target=repeat, daemon=True).start()


def serve(settings, offset):
    logging.disable()
    with open_runtime(settings, embedder=WordEmbedder(), gate=Eager()) as runtime:
        asyncio.run(serve_chats(runtime, FastClock(offset)))


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="The full disk needs Linux.")
def test_no_acknowledged_rating_or_reminder_is_lost_and_no_nudge_is_doubled(api, server, home):
    context, rng = multiprocessing.get_context("forkserver"), random.Random(0)
    context.set_forkserver_preload([__name__, "bot.channels.telegram.channel", "core.models.vllm"])
    offset = context.RawValue("d", MONDAY.timestamp() - time.monotonic() * SPEED)
    api.now = lambda: FastClock(offset).now().timestamp()
    settings, taps, reminders = Settings(model_timeout=0.3), {}, 0

    def start():
        polls = api.calls.count("getUpdates")
        process = context.Process(target=serve, args=[settings, offset], daemon=True)
        process.start()
        until(lambda: api.calls.count("getUpdates") > polls)
        return process

    def nudges():
        return [message for message in api.sent[OWNER] if "Rate…" in labels(message)]

    def reminded():
        return {one["text"].split()[2] for one in api.sent[OWNER] if one["text"].startswith("⏰ run")}

    api.say(OWNER, "/quiet off")
    for kill in range(KILLS):
        server.script, process = [], start()
        for step in range(rng.randint(2, 8)):
            time.sleep(rng.uniform(0, 0.25))
            if (draw := rng.random()) < 0.15:
                api.say(OWNER, "/nudge")
            elif draw < 0.4:
                api.say(
                    OWNER,
                    f"/remind in {rng.randint(2, 9)} hours to run errand{(reminders := reminders + 1)} now",
                )
            elif untapped := [one for one in nudges() if one["text"] not in taps]:
                taps[untapped[0]["text"]] = api.tap(OWNER, untapped[0], "All good")
            if step == 0 and kill % 5 == 1:  # From now on, no file takes another byte.
                resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (0, 0))
            elif step == 0 and kill % 5 == 2:
                server.script = rng.choices(NONSENSE, k=4)
            elif step == 0 and kill % 5 == 3:
                offset.value += 3600 * rng.choice([-3, -1, 5, 30])
        time.sleep(rng.uniform(0, 0.05))
        process.kill()
        process.join()
        offset.value += 3 * 3600

    server.script, process = [], start()
    api.say(OWNER, "/nudge")
    last = until(lambda: next((one for one in nudges() if one["text"] not in taps), None))
    taps[last["text"]] = api.tap(OWNER, last, "All good")
    until(lambda: not api.updates and taps[last["text"]] in api.answers)
    offset.value += timedelta(days=1).total_seconds()
    until(lambda: len(reminded()) == reminders, 60)
    process.kill()

    assert reminders
    rated = {one.nudge_id for one in rows(home, Feedback) if one.timing}
    assert {one.text for one in rows(home, Message) if one.id in rated} == set(taps)
    assert set(Counter(one["text"] for one in nudges()).values()) == {1}
    print(f"{KILLS} kills: {len(nudges())} nudges, {len(taps)} ratings, {reminders} reminders.")
