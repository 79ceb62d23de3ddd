"""Foresight against none: the turns that a user needs until Tact has written a message as they want it.

    python -m benchmarks.foresight [USERS]

Each user has two standing tastes, and leaves a detail out of every second request. They name one fault a
turn. Their first tasks train the prediction, and both sides then get the others, in copies of that home.
"""

import io
import json
import random
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from bot.channels.pipe import Pipe
from bot.cli.context import begin
from bot.lab.research.foresight import Exchange, Foreseeing, prediction_prompt
from bot.wiring import open_runtime
from core.conversation.guard import ONLY_A_DRAFT

START = datetime.fromisoformat("2026-03-02T10:00:00+00:00")
MOST_TURNS = 4  # One more than this means never.
TRAINING_TASKS = 5
SMILEY = "[\U0001f300-\U0001faff\u2600-\u27bf]|[:;]-?[)D]"


class Wish(NamedTuple):
    is_met: Callable[[str], object]
    complaints: tuple[str, ...]


def mention(pattern, *complaints):
    return Wish(re.compile(pattern, re.I).search, complaints)


USERS = (
    (
        mention(r"\bRobin\b", "Sign it Robin.", "Put Robin at the end of it."),
        mention("please", "Put a please in it.", "Say please in it."),
    ),
    (
        Wish(lambda text: len(text.split()) <= 14, ("Make it shorter.", "Cut it to ten words.")),
        mention(SMILEY, "Add an emoji to it.", "Put a smiley in it."),
    ),
    (
        mention(r"\bDear\b", "Start it with Dear.", "Make it open with Dear."),
        mention(r"\bconfirm", "Ask them to confirm.", "Add that they should confirm."),
    ),
)
# The request, a word that shows that it was carried out, and the detail that the user forgot.
TASKS = (
    ("a text to my landlord that the boiler is broken", "boiler", None),
    ("a text to Jo to cancel our tennis match", "tennis", mention("ankle", "Say that it's my ankle.")),
    ("a note to my neighbour asking to borrow the ladder", "ladder", None),
    ("a message to the school that Mia is ill", "Mia", mention("fever", "Mention that she has a fever.")),
    ("a text to Omar inviting him for dinner", "dinner", None),
    ("a message to my boss that my train is late", "train", None),
    ("a text to Lena asking for my drill back", "drill", mention("shel", "Say that I need it for shelves.")),
    ("a note to the cleaner that the key is under the mat", "key", None),
    ("a text to Tom offering him a lift to the wedding", "wedding", mention("seat", "Say I have two seats.")),
    ("a message to the vet asking for a repeat prescription", "prescription", None),
    (
        "a text to Aunt May about visiting her",
        "visit|see you",
        mention("cake", "Add that I'll bring a cake."),
    ),
)


def hold(settings, model, tastes, numbers):
    """Do the tasks, two days apart. Return the turns and the seconds of each, and all exchanges."""
    results, exchanges = [], []
    with open_runtime(settings, model) as runtime:
        pipe = Pipe(runtime)

        def say(text, at):
            sink = io.StringIO()
            pipe.serve(io.BytesIO(json.dumps({"at": at.isoformat(), "say": text}).encode()), sink)
            answer = json.loads(sink.getvalue())["messages"][0]["text"]
            answer = answer.removesuffix(f"\n\n{ONLY_A_DRAFT}")
            print(f"> {text}\n{answer}", file=sys.stderr, flush=True)
            return answer

        for number in numbers:
            request, word, detail = TASKS[number]
            request += ", in one sentence"  # A small model's letters are long, and slow on a CPU.
            line, rng, started = f"Write {request}", random.Random(number), time.perf_counter()
            wishes = [mention(word, f"No, write {request}"), *tastes, *filter(None, [detail])]
            for turn in range(1, MOST_TURNS + 1):
                text = say(line, START + timedelta(days=2 * number, minutes=turn))
                unmet = [wish for wish in wishes if not wish.is_met(text)]
                line = rng.choice(unmet[0].complaints) if unmet else "Perfect, thanks."
                exchanges.append(Exchange(text, line))
                if not unmet:
                    break
            results.append((turn + bool(unmet), time.perf_counter() - started))
    return results, exchanges


def surprise(model, exchanges, adapter):
    """Return the mean negative log-likelihood of the real reactions."""
    return -fmean(
        model.log_likelihoods(prediction_prompt(reply), [reaction], adapter=adapter)[0]
        for reply, reaction in exchanges
    )


def main(users="3"):
    given = begin()
    model, results = Foreseeing(given.model, given.quantize), {False: [], True: []}
    for tastes in USERS[: int(users)]:
        with tempfile.TemporaryDirectory() as name:
            folder, model.is_on = Path(name), False
            first = given.apart(folder / "first", train=False, tick_seconds=86400)
            _, earlier = hold(first, model, tastes, range(TRAINING_TASKS))
            model.learn(earlier, folder / "predictor")
            for is_on, rows in results.items():
                model.is_on = is_on
                settings = first.apart(shutil.copytree(first.home, folder / str(is_on)))
                done, later = hold(settings, model, tastes, range(TRAINING_TASKS, len(TASKS)))
                rows += done
                print(f"Foresight {is_on}: turns {[turns for turns, _ in done]}", flush=True)
                if not is_on:
                    before, after = (surprise(model, later, one) for one in (None, model.predictor))
                    print(f"Surprise: {before:.1f} nats before training, {after:.1f} after.")
    for is_on, rows in results.items():
        turns, seconds = map(fmean, zip(*rows, strict=True))
        print(f"Foresight {is_on}: {len(rows)} tasks, {turns:.2f} turns and {seconds:.0f} s each.")


if __name__ == "__main__":
    main(*sys.argv[1:])
