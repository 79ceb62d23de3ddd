"""The due day and the length at the end of an item: "tax return by Friday, 2h"."""

import re
from datetime import date, datetime, time, timedelta

from core.features.agenda.list_actions import NewTask
from core.language.text import flatten, masked
from core.language.times import finding
from core.language.times.durations import duration
from core.language.times.when import When
from core.profile import DAY

_BEFORE_A_LENGTH = re.compile(r",? \(?(?:(?:it )?takes |займет |dauert )?(?:about |~ ?|около |примерно )?")
_SET_APART = re.compile(r",|\(|~|takes|займет|dauert")
_DUE = re.compile(r",? \(?(?:due(?: on| by)?|fällig(?: am| bis)?|bis(?: zum)?|срок|до)$")
# As in "pack for tomorrow" and "the notes of Friday".
_OF_THE_ITEM = re.compile(
    r"\b(?:for|of|the|my|a|an|from|about|since|before|after|last|für|von|vom|seit|vor|nach|на|для|за|от)$"
)


def read(text: str, now: datetime, *, any_day: bool) -> NewTask:
    """Without `any_day`, a day counts only after "by" or "due": an item may be "USA Today"."""
    text, minutes = _without_length(flatten(text), now)
    text, due, due_time = _without_due(text, now, any_day)
    if minutes is None and due:
        text, minutes = _without_length(text, now)
    return NewTask(text=text, due=due, due_time=due_time, minutes=minutes)


def due_of(said: When, now: datetime) -> tuple[date, time | None] | None:
    """The day, and the time of day if there is one. Of two days that it can mean, the earlier."""
    if said.ending and said.ending.day and not said.repeat:
        said = said._replace(days=(said.ending.day,), ending=None)
    if said.repeat or said.lead or said.ending:
        return None
    if said.span and not said.span % DAY:
        said = said._replace(days=(now.date() + said.span,), span=None)
    if said.clock and (moments := said.moments(now)):
        local = moments[0].astimezone(now.tzinfo)
        return local.date(), local.time()
    return (said.days[0], None) if said.days else None


def minutes_in(text: str) -> int | None:
    length = duration(text)
    return max(length // timedelta(minutes=1), 1) if length else None


def _without_length(text: str, now: datetime) -> tuple[str, int | None]:
    """It has to be set apart or follow the day, since the "2 m" of "cable 2 m" is no time."""
    folded = finding.fold(masked(text))
    for match in _BEFORE_A_LENGTH.finditer(folded, 1):
        tail = folded[match.end() :].removesuffix(")")
        if duration(tail, bare=True):
            after_a_day = any(run.end == match.start() for run in finding.runs(folded[: match.start()], now))
            if after_a_day or _SET_APART.search(match[0]):
                return text[: match.start()], minutes_in(tail)
            break
    return text, None


def _without_due(text: str, now: datetime, any_day: bool) -> tuple[str, date | None, time | None]:
    folded = finding.fold(masked(text)).rstrip(").")
    last = next((run for run in finding.runs(folded, now) if run.end == len(folded) and run.start), None)
    if last is None or last.when is None or not (last.when.days or last.when.span or last.when.ending):
        return text, None, None
    head = folded[: last.start].rstrip()
    marker = _DUE.search(head)
    marked = marker or re.match(r"(?:by|bis|ко?|до) ", folded[last.start :])
    due = due_of(last.when, now)
    if due is None or not (marked or (any_day and not _OF_THE_ITEM.search(head))):
        return text, None, None
    return text[: marker.start() if marker else len(head)].rstrip(" ,"), *due
