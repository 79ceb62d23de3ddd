"""Fuzzing our own parsers, with spoilt copies of the strings in the tests.

    python -m tests.fuzz times|commands|pipe MINUTES [SEED]

The minutes are processor time. Each place that fails is printed once, with an input that makes it fail.
"""

import ast
import json
import logging
import random
import re
import signal
import sys
import tempfile
import time
import traceback
from contextlib import closing, contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from bot.service.settings import Settings
from core.conversation.registry import COMMANDS
from core.language.times import absences, durations, finding, iso, windows, zones
from core.profile import Profile
from tests.doubles.http import Eavesdropper
from tests.doubles.models import ScriptedModel
from tests.drivers import MONDAY, Person
from tests.test_any_input import spoil
from tests.test_undo import SET_UP

SLOW = 3  # Seconds of processor time for one input.
LINES_A_HOME = 150
NIGHT = Profile(timezone="UTC").night
NUMBERS = [0, 1, 2, 12, 13, 24, 25, 29, 31, 32, 53, 59, 60, 366, 1440, 9999, 10**6, 2**31, 2**63, 10**400]
ODD = [
    *"\0\n\t\u00a0\u200b\u202e²½٣İßﬁ😀#-+:.,/\\\"'%{}[]()*?",
    "",
    "00",
    "-1",
    "1e9",
    "0.0",
    "nan",
    "9" * 4400,
]
NOWS = [
    datetime(*moment, tzinfo=ZoneInfo(zone))
    for moment in [(2026, 3, 29, 1, 30), (2026, 10, 25, 2, 30), (2028, 2, 29, 12, 0), (2026, 12, 31, 23, 59)]
    for zone in ("Europe/Berlin", "Pacific/Kiritimati", "Australia/Lord_Howe")
]


def strings():
    trees = (ast.parse(file.read_bytes()) for file in Path(__file__).parent.glob("test_*.py"))
    values = (node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return sorted({text for text in values if isinstance(text, str) and 0 < len(text) < 120})


def mutated(rng, text, others):
    pieces = re.findall(r"\d+|\w+|\W", text, re.DOTALL)
    for _ in range(rng.choice([0, 1, 1, 1, 2, 2, 4])):
        numbers = [place for place, piece in enumerate(pieces) if piece.isdigit()]
        place, other = rng.randint(0, len(pieces)), rng.choice(others)
        match rng.randrange(7):
            case 0 | 1 if numbers:
                pieces[rng.choice(numbers)] = str(rng.choice(NUMBERS))
            case 2:
                pieces[place : place + rng.randrange(2)] = [rng.choice(ODD)]
            case 3:
                del pieces[place : place + 2]
            case 4:
                pieces[place:place] = pieces[place : place + 2] * rng.choice([1, 1, 300])
            case 5:
                pieces += [" ", other]
            case _:
                pieces[place : place + 1] = [" ", rng.choice(other.split() or [""]), " "]
    return "".join(pieces)[:20_000]


def times(rng, seeds):
    """Yield inputs, each with the check to run on it."""
    phrases = [text for text in seeds if finding.is_about_time(text, NOWS[0])]
    while True:
        now = rng.choice(NOWS)
        line = mutated(rng, rng.choice(phrases if rng.random() < 0.9 else seeds), phrases)
        yield (line, str(now)), lambda line=line, now=now: read_time(line, now)


def read_time(line, now):
    if when := finding.read(line, now):
        moments = when.moments(now)
        assert moments == sorted(moments)
    start, end = finding.stretch(line, now) or (now, now)
    assert start <= end
    assert (finding.time_until(line, now) or timedelta.max) > timedelta()
    for read in (finding.days_in, finding.has_end, absences.read):
        read(line, now)
    for read in (finding.clock, finding.hours, finding.weekdays, durations.duration, zones.find):
        read(line)
    list(finding.runs(line, now))
    iso.in_words(line, now.tzinfo)
    windows.of(line, windows.phrases(line, now), NIGHT)


@contextmanager
def someone():
    """A user for whom nothing is fetched."""
    with tempfile.TemporaryDirectory() as home, closing(Eavesdropper()) as forecasts:
        settings = Settings(home=home, train=False, timezone="Europe/Berlin", weather_url=forecasts.url)
        with closing(Person(settings, ScriptedModel())) as person:
            person.runtime.store.forgo_durability()
            person.runtime.watcher.look = lambda *_: None
            for line in SET_UP:
                person.send(say=line)
            yield person


def is_local(text):
    """Say whether it names no address, and none of the commands that fetch or draw."""
    return not re.search(r"://|www\.|\w\.[a-z]{2,}|/(stats|weather)", text, re.IGNORECASE)


def commands(rng, seeds):
    lines = [text for text in seeds if re.match(r"/\w+", text)]
    arguments = [text.partition(" ")[2] for text in lines] + ["yes", "no", "#1", "#2 0"]
    arguments += [text for text in seeds if finding.is_about_time(text, NOWS[0])]
    while True:
        with someone() as person:
            for _ in range(LINES_A_HOME):
                made_up = f"/{rng.choice(sorted(COMMANDS))} {rng.choice(arguments)}"
                name, _, rest = rng.choice([made_up, rng.choice(lines), rng.choice(lines)]).partition(" ")
                line = "yes" if rng.random() < 0.05 else f"{name} {mutated(rng, rest, arguments)}"
                person.now += timedelta(minutes=rng.choice([0, 0, 0, 1, 7]))
                raw = json.dumps({"at": person.now.isoformat(), "say": line}).encode()
                if is_local(line):
                    yield line, lambda raw=raw, person=person: send(person, raw)


def pipe(rng, seeds):
    seeds = list(filter(is_local, seeds))
    while True:
        with someone() as person:
            for _ in range(4 * LINES_A_HOME):
                values = {
                    "status": mutated(rng, rng.choice(seeds), seeds),
                    "say": rng.choice(["/nudge", mutated(rng, rng.choice(seeds), seeds)]),
                    "rate": {"id": mutated(rng, "1", ["#2"]), "timing": 1, "preference": 0},
                    "file": f"{person.runtime.settings.home}/{mutated(rng, 'tact.db', ['a.pdf'])}".replace(
                        "..", ""
                    ),
                }
                at = mutated(rng, MONDAY.isoformat(), ["Z"]) if rng.random() < 0.2 else MONDAY.isoformat()
                line = {"at": at} | dict(rng.sample(sorted(values.items()), rng.randrange(3)))
                text = json.dumps(spoil(rng, line) if rng.random() < 0.3 else line, ensure_ascii=False)
                raw = bytearray(text.encode(errors="surrogatepass"))
                if rng.random() < 0.3:
                    raw[rng.randrange(len(raw))] = rng.choice([0, 0x22, 0x5C, 0x7B, 0x80, 0xFF, 0x0D, 0x39])
                if is_local(values["say"]) and not is_far(raw):
                    yield bytes(raw), lambda raw=bytes(raw), person=person: send(person, raw)


def is_far(raw):
    """Say whether it would move the clock, which would end the home's other lines at their first check."""
    with suppress(ValueError, TypeError, LookupError, OverflowError):
        return timedelta() < datetime.fromisoformat(json.loads(raw)["at"]) - MONDAY <= timedelta(days=400)
    return False


def send(person, raw):
    (answer,) = person.raw(raw)
    assert all(message["text"].strip() for message in answer["messages"])


class Findings(logging.Handler):
    """Tact logs a fault of its own, and goes on. That counts too."""

    def __init__(self):
        super().__init__()
        self.given, self.places = None, set()

    def emit(self, record):
        if record.exc_info:
            self.add(record.exc_info[1])

    def add(self, error):
        frames = [
            frame for frame in traceback.extract_tb(error.__traceback__) if "-packages" not in frame.filename
        ]
        own = [
            f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames if "/core/" in frame.filename
        ]
        place = type(error).__name__, *(own[-2:] or [frames[-1].lineno])
        if place not in self.places:
            self.places.add(place)
            print(*place, f"{str(error)[:100]!r}", ascii(self.given)[:300], flush=True)


def too_slow(*_):
    raise TimeoutError(f"It took {SLOW} seconds.")


def main(target, minutes, seed="0"):
    logging.getLogger().addHandler(findings := Findings())
    signal.signal(signal.SIGPROF, too_slow)
    inputs = {"times": times, "commands": commands, "pipe": pipe}[target](random.Random(seed), strings())
    for count, (given, check) in enumerate(inputs):
        if time.process_time() > 60 * float(minutes):
            return print(f"{count} inputs, {len(findings.places)} findings.")
        findings.given = given
        signal.setitimer(signal.ITIMER_PROF, SLOW)
        try:
            check()
        except Exception as error:
            findings.add(error)
        signal.setitimer(signal.ITIMER_PROF, 0)
    return None


if __name__ == "__main__":
    main(*sys.argv[1:])
