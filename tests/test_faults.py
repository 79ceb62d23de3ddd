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
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from bot.service.settings import Settings
from bot.wiring import open_runtime, serve_chats
from core.features.agenda.tables import Appointment, Reminder, Task
from core.store.tables import Feedback, Message
from tests.doubles.bot_api import labels
from tests.doubles.gates import Eager
from tests.doubles.models import WordEmbedder
from tests.doubles.sources import Site, calendar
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


@pytest.fixture
def site():
    with closing(Site()) as site:
        yield site


def publish(site, names):
    """Each name is an event in the calendar, months ahead, and a story in the feed."""
    days = (MONDAY + timedelta(days=200 + number) for number in range(len(names)))
    events = (f"SUMMARY:{name}|DTSTART:{day:%Y%m%d}T100000" for name, day in zip(names, days, strict=True))
    site.response = 200, calendar(*events)
    stories = "".join(f"<item><guid>{name}</guid><title>Chess: {name}</title></item>" for name in names)
    Path("news.xml").write_text(f'<rss version="2.0"><channel><title>News</title>{stories}</channel></rss>')


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="The full disk needs Linux.")
def test_nothing_acknowledged_is_lost_and_nothing_is_doubled(api, server, home, site):
    context, rng = multiprocessing.get_context("forkserver"), random.Random(0)
    context.set_forkserver_preload([__name__, "bot.channels.telegram.channel", "core.models.remote.vllm"])
    offset = context.RawValue("d", MONDAY.timestamp() - time.monotonic() * SPEED)
    api.now = lambda: FastClock(offset).now().timestamp()
    settings = Settings(model_timeout=0.3, calendar=f"{site.url}/mine.ics", feeds="news.xml")
    taps, reminders, items, events, edits = {}, {}, {}, [], 0  # Each message that may be edited, by its text.
    publish(site, events)

    def start():
        polls = api.calls.count("getUpdates")
        process = context.Process(target=serve, args=[settings, offset], daemon=True)
        process.start()
        until(lambda: api.calls.count("getUpdates") > polls)
        return process

    def nudges():
        return [message for message in api.sent[OWNER] if "Rate…" in labels(message)]

    def is_editable(update):
        """With time to spare for the downtime and the jumps that may come before the edit is read."""
        return 0 <= api.now() - update["message"]["date"] < 4 * 3600

    def reminded():
        return {one["text"].split()[2] for one in api.sent[OWNER] if one["text"].startswith("⏰ run")}

    api.say(OWNER, "/quiet off")
    api.say(OWNER, "/profile interests chess")
    for kill in range(KILLS):
        server.script, process = [], start()
        if kill % 2 == 0:  # The other lives are killed while they still load, or work off what waited.
            until(lambda: not api.updates)
        for step in range(rng.randint(2, 8)):
            time.sleep(rng.uniform(0, 0.25))
            name, recent = f"errand{kill}x{step}", [one for one in items if is_editable(items[one])]
            if (draw := rng.random()) < 0.12:
                api.say(OWNER, "/nudge")
            elif draw < 0.27:
                reminders[name] = api.say(OWNER, f"/remind in {rng.randint(2, 9)} hours to run {name} now")
            elif draw < 0.45:
                items[name] = api.say(OWNER, f"/list things add {name}")
            elif draw < 0.6 and recent:
                items[name], edits = items.pop(rng.choice(recent)), edits + 1
                api.edit(items[name], f"/list things add {name}")
            elif draw < 0.7:
                publish(site, events := [*events, name])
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
    until(lambda: reminded() == set(reminders), 60)
    until(lambda: sorted(one.subject for one in rows(home, Appointment)) == sorted(events), 60)
    process.kill()

    assert all([reminders, items, events, edits])
    assert sorted(one.text for one in rows(home, Task)) == sorted(items)
    assert sorted(one.text.split()[1] for one in rows(home, Reminder)) == sorted(reminders)
    rated = {one.nudge_id for one in rows(home, Feedback) if one.timing}
    assert {one.text for one in rows(home, Message) if one.id in rated} == set(taps)
    assert set(Counter(one["text"] for one in nudges()).values()) == {1}
    print(
        f"{KILLS} kills: {len(nudges())} nudges, {len(taps)} ratings, {len(reminders)} reminders, "
        f"{len(items)} items, {edits} edits, {len(events)} events."
    )
