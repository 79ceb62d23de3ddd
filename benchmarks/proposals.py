"""What a small model proposes for messages that the tagger hands on: `python -m benchmarks.proposals NAME`.

The cases are model-written. It prints every answer, since its checks catch only plain failures.
"""

import io
import json
import re
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path
from statistics import median
from typing import NamedTuple

from bot.channels.pipe import Pipe
from bot.service.settings import Settings
from bot.wiring import open_runtime
from core.models.local import LocalModel

NOW = datetime.fromisoformat("2026-03-02T09:00:00+01:00")  # A Monday.
LIFE = (
    *(f"/list shopping add {item}" for item in ("oat milk", "rice", "lemons", "soap")),
    *(f"/list todo add {task}" for task in ("sign the lease", "collect the parcel", "descale the kettle")),
    "remind me on Thursday at 14:00 to phone the garage",
    "remind me on Thursday at 16:00 to book the ferry",
    "remind me on Thursday at 8am to take out the glass",
    "I have a haircut on Wednesday at 11am",
)
LETTER = (
    "Dear residents,\nthe water will be shut off on 11 March at 9:00 for repairs.\n"
    "Please return the meter card by 16 March.\nWe are sorry for the trouble.\nYours, R. Olsen, caretaker"
)


class Case(NamedTuple):
    message: str
    wanted: str  # Patterns that the proposal must have, separated by "&".
    unwanted: str = "(?!)"
    before: str = ""


CASES = (
    Case("empty the shopping list but leave the rice", "oat milk&lemons&soap", "rice"),
    Case("got everything from the shopping list apart from soap and lemons", "oat milk&rice", "soap|lemons"),
    Case("shift all of Thursday afternoon to Friday", "garage&ferry&Fri", "glass"),
    Case("cancel all my Thursday reminders except the ferry", "garage&glass", "ferry"),
    Case(
        "hm, Saturday instead, and the ferry as well",
        "ferry&Sat",
        "garage",
        "remind me on Friday at 10am to ring the vet",
    ),
    Case("lease is signed and parcel collected, but the kettle can wait", "lease&parcel", "kettle|haircut"),
    Case("swap the rice for couscous, and drop the soap too", "couscous&soap", "lemons"),
    Case("I also meant the stamps", "stamps", "lease|rice", "put envelopes on the shopping list"),
    Case("push the haircut and the garage thing to next Tuesday", "haircut&garage&Tue", "ferry"),
    Case(LETTER, "11 Mar&16 Mar", "Olsen"),
    Case("alles außer der Seife von der Einkaufsliste streichen", "oat milk&rice&lemons", "soap"),
    Case("twins, Ida and Max, both 5, and Max hates peas", "Ida&peas", "My name"),
    Case("the kettle makes an awful noise", "", "."),
)


def answers(model, cases=CASES):
    """Yield each case with its answer, and the seconds that it took."""
    for case in cases:
        with tempfile.TemporaryDirectory() as home:
            settings = Settings().apart(Path(home), train=False, timezone="Europe/Berlin")
            with open_runtime(settings, model) as runtime:
                pipe = Pipe(runtime)
                for line in filter(None, (*LIFE, case.before)):
                    _say(pipe, line)
                start = time.perf_counter()
                yield case, _say(pipe, case.message), time.perf_counter() - start


def is_right(case, answer):
    proposed = answer.partition("→")[2]
    has_all = all(re.search(pattern, proposed, re.IGNORECASE) for pattern in case.wanted.split("&"))
    return has_all and not re.search(case.unwanted, proposed, re.IGNORECASE)


def _say(pipe, line):
    sink = io.StringIO()
    pipe.serve(io.BytesIO(json.dumps({"at": NOW.isoformat(), "say": line}).encode()), sink)
    return "\n".join(message["text"] for message in json.loads(sink.getvalue())["messages"])


def main(name):
    results = []
    for case, answer, seconds in answers(LocalModel(name)):
        results.append((is_right(case, answer), seconds))
        print(f"> {case.message}\n{answer}\n{'right' if results[-1][0] else 'WRONG'}, {seconds:.0f} s\n")
    right, seconds = zip(*results, strict=True)
    print(f"{sum(right)} of {len(right)} right, {median(seconds):.0f} s at the median")


if __name__ == "__main__":
    main(sys.argv[1])
