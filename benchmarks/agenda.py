"""Commands at the agenda's limits, and forgetting at 20,000 messages. No model is called.

    python -m benchmarks.agenda

A time runs from the input to its stored answer, with the commit to disk. Nothing else should be running.
"""

import random
import tempfile
import time
from contextlib import closing
from datetime import timedelta
from statistics import median

import numpy as np

from benchmarks import retrieval
from bot.service.settings import Settings
from core.events import Input
from core.features.agenda import Planned, lists, scheduling, sync
from core.memory import stream
from core.store import nudges
from core.store.tables import Decision, Delivery, Kind, Pair
from tests.doubles.models import ScriptedModel, sentence
from tests.drivers import Person

REPEATS, SPARE = 7, 10
MESSAGES, NUDGES, PAIRS = 20_000, 2000, 1000
WHEN = (
    "every day at 7pm",
    "every 2 weeks on Friday at 9am",
    "on the last day of the month at 8am",
    "tomorrow at 5pm",
)
# Each is undone after it has been timed, if it changes anything.
CHANGES = (
    "/list todo add one more by Friday",
    "/list todo done job 1500",
    "/list todo rename job 1500: another job",
    "/list todo move job 1500: list 7",
    "/list todo clear",
    "remind me every other Tuesday at 7pm to put the bins out",
    "move the errand 250 reminder to 11",
    "/reminders cancel all",
    "I finished job 1500",
)
VIEWS = (
    "/list",
    "/list todo",
    "/list todo page 90",
    "/reminders",
    "/today",
    "/today friday",
    "/week",
    "/week page 30",
)


def timed(person, text):
    """In milliseconds."""
    event = Input(user=1, id=str(time.time_ns()), at=person.now, text=text)
    start = time.perf_counter()
    person.runtime.receive(event)
    return 1000 * (time.perf_counter() - start)


def fill_agenda(person, share=1):
    """To a share of each limit, less a few, so that more can be added."""
    for number in range(int(share * lists.MAX_LISTS) - 2):
        person.say(f"/list list {number} add an item")
    count = int(share * (lists.MAX_OPEN - lists.MAX_LISTS)) - SPARE
    jobs = [f"job {number} in {number % 30 + 1} days" for number in range(count)]
    for start in range(0, len(jobs), 80):
        person.say("/list todo add " + "\n".join(jobs[start : start + 80]))
    for number in range(int(share * scheduling.MAX_OPEN) - SPARE):
        person.say(f"remind me {WHEN[number % len(WHEN)]} to run errand {number}")
    with person.turn() as turn:
        starts = [turn.at + timedelta(hours=3 * number / share) for number in range(int(share * 2900))]
        sync(turn, "calendar", {"": [Planned("Meeting", one, one + timedelta(hours=1)) for one in starts]})


def commands(person):
    fill_agenda(person)
    for line in (*VIEWS, *CHANGES):
        times, undoing = [], []
        for _ in range(REPEATS):
            times.append(timed(person, line))
            if line in CHANGES:
                undoing.append(timed(person, "/undo"))
        undone = f"; /undo {median(undoing):.0f} ms" if undoing else ""
        print(f"{median(times):4.0f} ms (slowest {max(times):.0f}{undone})  {line}", flush=True)


def fill_history(person, share=1):
    """Half of the messages are the user's, with vectors. Each nudge has a real prompt."""
    rng, lines = np.random.default_rng(0), retrieval.year_of_chat(random.Random(0))
    person.say("/profile interests sailing, chess")
    person.nudge()
    with person.turn() as turn:
        real = nudges.latest(turn, 1)[0].decision.model_dump(exclude={"id", "nudge_id"})
        for number in range(int(share * MESSAGES) // 2):
            text = (
                f"dialysis took {number} minutes"
                if number % 200 == 0
                else f"{lines[number % len(lines)]} {number}"
            )
            heard = stream.record(turn, Kind.HEARD, text)
            heard.vector, heard.unread = rng.standard_normal(384, np.float32).tobytes(), False
            ours = turn.say(sentence(number), kind=Kind.NUDGE if number < share * NUDGES else Kind.REPLY)
            ours.delivery, ours.conversation = Delivery.DONE, True
            if number < share * NUDGES:
                # As in real ones, the timeline makes each prompt differ from the others.
                prompts = {
                    name: [
                        real[name][0] | {"content": f"{real[name][0]['content']}\n- {ours.text}"},
                        *real[name][1:],
                    ]
                    for name in ("verdict_prompt", "nudge_prompt")
                }
                turn.db.add(Decision(**real | prompts, nudge_id=ours.id))
            if number < share * PAIRS:
                sides = {"prompt": prompts["nudge_prompt"], "chosen": ours.text, "rejected": "No"}
                turn.db.add(Pair(user_id=1, source="rewrite", nudge_id=ours.id, **sides))


def forgetting(person):
    fill_history(person)
    for word, where in (
        ("dialysis", "in 50 messages"),
        ("糖尿病", "nowhere"),
        ("sailing", "in every prompt"),
    ):
        asked = timed(person, f"/forget {word}")
        answered = timed(person, "yes")
        start = time.perf_counter()
        person.runtime.work_off()
        swept = 1000 * (time.perf_counter() - start)
        print(
            f"{asked:4.0f} ms to ask, {answered:.0f} to delete, {swept:.0f} to rewrite the files",
            f" /forget {word} ({where})",
            flush=True,
        )


if __name__ == "__main__":
    for measure in (commands, forgetting):
        with tempfile.TemporaryDirectory() as home:
            settings = Settings(home=home, train=False, timezone="Europe/Berlin")
            with closing(Person(settings, ScriptedModel())) as person:
                measure(person)
