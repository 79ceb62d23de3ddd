"""Which mails Tact lists under /mail, with a real IMAP server and through the pipe.

    python -m benchmarks.mail held-out
    python -m benchmarks.mail sentences FILE

The inbox is model-written and model-labelled, by a writer who saw none of the letter tagger's examples. With
`tuning`, it also prints each miss. FILE has a JSON object a line, with a `text` and whether it `asks`
something. Each is sent as a mail from a person.
"""

import json
import re
import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path
from time import perf_counter

from bot.service.settings import Settings
from tests.doubles.imap import ME, ImapServer, letter
from tests.doubles.models import ScriptedModel
from tests.drivers import Person

CASES = Path(__file__).with_name("cases")
AT_ONCE = 100


def listed(messages):
    """Deliver the mails, and say of each whether /mail has it."""
    found, model, seconds = set(), ScriptedModel(), 0
    with tempfile.TemporaryDirectory() as home, closing(ImapServer()) as server:
        settings = Settings(home=Path(home), train=False, timezone="Europe/London", mail=server.url)
        with closing(Person(settings, model)) as person:
            person.runtime.watcher.patience = 100
            person.send(say="/pause")
            for start in range(0, len(messages), AT_ONCE):
                batch = dict(enumerate(messages[start : start + AT_ONCE], start))
                for number, message in batch.items():
                    message.replace_header("Subject", f"{message['Subject']} [{number}]")
                server.deliver(*batch.values())
                started = perf_counter()
                person.wait(minutes=2)
                seconds += perf_counter() - started
                found |= set(map(int, re.findall(r"\[(\d+)\]", person.say("/mail"))))
    print(f"Seconds a mail: {seconds / len(messages):.2f}. Calls of the language model: {len(model.prompts)}")
    return [number in found for number in range(len(messages))]


def inbox(part):
    cases = read(CASES / f"inbox-{part}.jsonl")
    messages = [
        letter(
            case["from"],
            case["subject"],
            case["text"],
            to=case.get("to", ME),
            **case.get("headers", {}) | ({"Cc": case["cc"]} if "cc" in case else {}),
        )
        for case in cases
    ]
    raised, counted = Counter(), Counter(case["kind"] for case in cases)
    for case, is_listed in zip(cases, listed(messages), strict=True):
        raised[case["kind"]] += is_listed
        if part == "tuning" and is_listed != (case["kind"] == "need"):
            print(json.dumps(case, ensure_ascii=False))
    for kind in sorted(counted):
        print(f"{kind}: {raised[kind]} of {counted[kind]} are listed")


def sentences(file):
    cases = read(Path(file))
    said = listed([letter("Alex Moor <alex@work.example>", "Hello", case["text"]) for case in cases])
    right, asking = (
        sum(a and case["asks"] for a, case in zip(said, cases, strict=True)),
        sum(c["asks"] for c in cases),
    )
    print(
        f"Precision {right / sum(said):.2f}, recall {right / asking:.2f}, "
        f"F1 {2 * right / (sum(said) + asking):.3f}"
    )


def read(file):
    return list(map(json.loads, file.read_text("utf-8").splitlines()))


if __name__ == "__main__":
    sentences(sys.argv[2]) if sys.argv[1] == "sentences" else inbox(sys.argv[1])
