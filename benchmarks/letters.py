"""How many of the dates and tasks in letters, tickets and invitations Tact offers, through the pipe.

    python -m benchmarks.letters held-out

With `tuning`, it also prints each miss. With `--ask`, it asks a later question about each.
The letters are model-written and model-labelled, by a writer who saw none of the letter tagger's examples.
"""

import json
import sys
import tempfile
from collections import Counter
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path
from time import perf_counter
from zoneinfo import ZoneInfo

from bot.service import settings
from core.features.agenda.tables import Appointment, Task
from core.models.embeddings import LocalEmbedder
from tests.doubles.models import ScriptedModel
from tests.drivers import Person, rows

CASES = Path(__file__).with_name("cases")
ZONE = ZoneInfo("Europe/London")
NOW = datetime(2026, 3, 2, 9, tzinfo=ZONE)


def stored(person):
    """Return the text, the day and the time of each event and task."""
    starts = [
        (event.subject, event.starts.astimezone(ZONE), event.all_day)
        for event in rows(person.runtime, Appointment)
    ]
    events = [(text, str(at.date()), None if all_day else f"{at:%H:%M}") for text, at, all_day in starts]
    return events + [
        (task.text, task.due and str(task.due), task.due_time and f"{task.due_time:%H:%M}")
        for task in rows(person.runtime, Task)
    ]


def is_found(item, things):
    """An item needs its day, one of its words and, if it is an event, its time."""
    return any(
        any(word in text.casefold() for word in item["about"])
        and item.get("day") in (None, day)
        and (item["kind"] == "task" or item.get("time") in (None, clock))
        for text, day, clock in things
    )


def opened(home, model):
    person = Person(settings.Settings(home=home, train=False, timezone=ZONE.key), model, LocalEmbedder())
    person.now = NOW
    return closing(person)


def hand_over(person, case, folder):
    (file := folder / "letter.txt").write_text(case["text"], encoding="utf-8")
    return person.send(file=str(file))


def offers(cases, folder, verbose):
    counts, seconds = Counter(), []
    for number, case in enumerate(cases):
        with opened(folder / str(number), ScriptedModel()) as person:
            person.send()
            started = perf_counter()
            said = hand_over(person, case, folder)
            seconds.append(perf_counter() - started)
            if said[-1]["kind"] == "question":
                person.send(say="yes")
            things = stored(person)
        missed = [item for item in case["items"] if not is_found(item, things)]
        invented = [thing for thing in things if thing[1] and thing[1] not in case["days"]]
        days = {day for _, day, _ in things}
        counts.update(
            items=len(case["items"]),
            found=len(case["items"]) - len(missed),
            dated=sum("day" in item for item in case["items"]),
            days=sum(item["day"] in days for item in case["items"] if "day" in item),
            offered=len(things),
            invented=len(invented),
        )
        if verbose and (missed or invented):
            print(
                case["text"], said[-1]["text"], f"MISSED {missed}", f"INVENTED {invented}\n", sep="\n-----\n"
            )
    print("Found with its words, day and time: {found} of {items}".format(**counts))
    print("Its day is offered: {days} of {dated}".format(**counts))
    print("Offered: {offered}, of which {invented} on a day that the text does not name".format(**counts))
    print(f"Seconds a letter, at the median: {sorted(seconds)[len(seconds) // 2]:.1f}")


def answers(cases, folder, verbose):
    """Ask about each letter once all are stored, so that the right one has to be found."""
    with opened(folder / "all", ScriptedModel()) as person:
        for case in cases:
            hand_over(person, case, folder)
    right = 0
    with opened(folder / "all", ScriptedModel()) as person:
        person.send(say="/pause")
        for case in cases:
            person.now += timedelta(hours=25)  # So that no earlier answer is in the prompt.
            answer = " ".join(message["text"] for message in person.send(say=case["question"]))
            right += (is_right := case["answer"].casefold() in answer.casefold())
            if verbose and not is_right:
                print(f"{case['question']} [{case['answer']}]\n    {answer!r}")
    print(f"Answered with no language model, by a quotation that holds the answer: {right} of {len(cases)}")


def main(part, *options):
    cases = list(map(json.loads, (CASES / f"letters-{part}.jsonl").read_text("utf-8").splitlines()))
    with tempfile.TemporaryDirectory() as folder:
        (answers if "--ask" in options else offers)(cases, Path(folder), part == "tuning")


if __name__ == "__main__":
    main(*sys.argv[1:])
