"""Reading a plain reminder when even the tagger cannot be loaded."""

import re
from datetime import datetime

from core.conversation.fast_path.reading import Option, Part, Reading
from core.features.agenda.reminding import Remind
from core.language.text import flatten
from core.language.times import finding

_REMIND_ME = re.compile(r"(?:remind me|напомни(?: мне)?|erinnere? mich)\b(.*)", re.IGNORECASE | re.DOTALL)


def read(text: str, now: datetime) -> Reading:
    if not (match := _REMIND_ME.match(text)):
        return Reading(text)
    rest = flatten(match[1]).rstrip(".!")
    runs = list(finding.runs(finding.fold(rest), now))
    when = [rest[run.start : run.end] for run in runs]
    for run in reversed(runs):
        rest = f"{rest[: run.start]} {rest[run.end :]}"
    what = re.sub(r"^(?:to|about|an) ", "", flatten(rest).strip(" ,"))
    return Reading(text, [Part(text, [Option(Remind(what=[what], when=when), chance=1)])])
