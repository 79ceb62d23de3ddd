"""Telling a routine from a reminder: without its repeat, the sentence asks Tact for something."""

from dataclasses import replace
from datetime import datetime

from core.conversation.fast_path import reading
from core.conversation.fast_path.reading import Option, Part, Reading
from core.features.routines import SetRoutine
from core.language.text import flatten
from core.language.times import finding
from core.memory import stream
from core.models import tagger

_ASKS = ("agenda.", "show.", "reminders", "chat.question", "recall")  # Labels
_HAS_ITS_OWN_REPEAT = ("remind", "brief", "fact", "wish", "move", "cancel")


def recognised(found: Reading, now: datetime) -> Reading:
    """Read "every Friday at 5 sum up my week" as one request to set a routine."""
    text = flatten(found.text).rstrip(".!")
    repeats = [run for run in finding.runs(finding.fold(text), now) if run.when and run.when.repeat]
    is_other = any(
        request.label in _HAS_ITS_OWN_REPEAT and chance > tagger.SURE
        for (request, chance), *_ in (part.options for part in found.parts)
    )
    if len(repeats) != 1 or is_other:
        return found
    start, end, _ = repeats[0]
    job = (
        text[end:]
        if start == 0
        else text[:start]
        if end == len(text) and not stream.is_question(text)
        else ""
    ).strip(" ,:")
    parts = reading.read(job).gist.parts if job else []
    if not (parts and all(part.label.startswith(_ASKS) and part.chance >= tagger.SURE for part in parts)):
        return found
    return replace(
        found, parts=[Part(found.text, [Option(SetRoutine(when=text[start:end], what=job), chance=1)])]
    )
