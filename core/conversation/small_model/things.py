"""The few stored things that a message may be about. A small model picks among them by their names."""

import re
from collections.abc import Sequence
from datetime import datetime
from itertools import groupby, islice
from typing import NamedTuple

from core.conversation.services import Services
from core.events import Event
from core.features.agenda import appointments, lists, records, reminders
from core.features.agenda.tables import Appointment, Reminder, Task
from core.language import alarms, words
from core.language.text import clip, flatten
from core.language.times import finding, wording
from core.store import Turn

MOST = 24  # Things in one prompt.
BY_WORD, BY_MEANING = 5, 3
NEAR = 0.35  # A cosine.
MOST_EMBEDDED = 80
LONGEST_NAME = 60  # Characters

_EXCEPTION = re.compile(
    r"\b(?:except|excluding|apart from|other than|(?:all|everything)(?: \w+){,4} but|but (?:not|keep|leave)"
    r"|au(?:ß|ss)er|bis auf|кроме|excepto|sauf|tranne|behalve)\b([^.;!?]*)",
    re.IGNORECASE,
)


class Thing(NamedTuple):
    ref: str  # Such as "task#3".
    name: str  # No other thing of the prompt has it.
    note: str  # Its list, or its kind and time.
    outside: bool


def meant(services: Services, event: Event, text: str, *, moving: bool) -> list[str]:
    """Return the ids of those that the text names by a word, a list or a day, or else by meaning."""
    with services.store.turn(event.user, event.at) as turn:
        refs = [*_of_named_kind(turn, text), *_in_first_stretch(turn, text, moving=moving)]
        by_word, texts = sharing_a_word(turn, text), _open_texts(turn)
    if refs or by_word:
        return [*refs[: MOST - BY_WORD], *by_word, *refs]
    near = {ref: services.recall.closeness(text, texts[ref]) for ref in islice(texts, MOST_EMBEDDED)}
    return [ref for ref in sorted(near, key=lambda ref: -near[ref])[:BY_MEANING] if near[ref] >= NEAR]


def with_ids(turn: Turn, refs: Sequence[str]) -> list[Thing]:
    texts = _open_texts(turn)
    things: list[Thing] = []
    for ref in [ref for ref in dict.fromkeys(refs) if ref in texts][:MOST]:
        name = clip(texts[ref], LONGEST_NAME).replace('"', "'")
        if any(thing.name == name for thing in things):
            name = f"{name} {ref}"
        things.append(Thing(ref, name, *_noted(turn, ref)))
    return things


def excepted(text: str, things: list[Thing]) -> list[Thing]:
    """Return those that the text names only as an exception. A small model would act on them too."""
    if not (exception := _EXCEPTION.search(text)):
        return []
    tail, elsewhere = exception[1], text.replace(exception[1], " ")
    named = [thing for thing in things if words.names(tail, thing.name)]
    named = named or [
        thing for thing in things if set(words.distinctive(thing.name)) & set(words.distinctive(tail))
    ]
    return [thing for thing in named if not words.names(elsewhere, thing.name)]


def listed(things: list[Thing]) -> str:
    groups = groupby(sorted(things, key=lambda thing: thing.note), key=lambda thing: thing.note)
    return "; ".join(f"{', '.join(thing.name for thing in group)} ({note})" for note, group in groups)


def sharing_a_word(turn: Turn, text: str) -> list[str]:
    """Return the ids of the open things that share the most words with the text."""
    keys = set(words.distinctive(text))
    shared = {ref: len(keys.intersection(words.stems(name))) for ref, name in _open_texts(turn).items()}
    return sorted(filter(shared.get, shared), key=lambda ref: -shared[ref])[:BY_WORD]


def _open_texts(turn: Turn) -> dict[str, str]:
    kinds = {
        "reminder": reminders.open_texts(turn),
        "matter": appointments.coming_subjects(turn),
        "task": lists.open_texts(turn),
    }
    return {f"{kind}#{number}": text for kind, texts in kinds.items() for number, text in texts.items()}


def _of_named_kind(turn: Turn, text: str) -> list[str]:
    said = {
        lists.name_of(word) for word in words.split(text) if word.isalpha() and len(word) <= lists.MAX_NAME
    }
    named = [name for name in lists.sizes(turn) if name in said or words.names(text, lists.shown(name))]
    refs = [f"task#{number}" for name in named for number in lists.open_texts(turn, name)]
    if alarms.speaks_of_several(text):
        refs += [f"reminder#{reminder.id}" for reminder in reminders.pending(turn)]
    return refs


def _in_first_stretch(turn: Turn, text: str, *, moving: bool) -> list[str]:
    """The first time in a sentence says which things are meant.

    In a move, "Friday afternoon to Monday" is no range, so its words count only while they narrow it down.
    """
    folded, found = finding.fold(flatten(text)), None
    for run in islice(finding.runs(folded, turn.local), 1):
        said = folded[run.start : run.end].split()
        for length in range(1, len(said) + 1):
            stretch = finding.stretch(" ".join(said[:length]), turn.local)
            if stretch and not (moving and found and stretch[1] - stretch[0] > found[1] - found[0]):
                found = stretch
    return [row.ref for row in records.between(turn, *found)] if found else []


def _noted(turn: Turn, ref: str) -> tuple[str, bool]:
    kind, _, number = ref.partition("#")
    if kind == "task":
        task = turn.db.get_one(Task, int(number))
        due = f", due {wording.day(task.due, turn.today)}" if task.due else ""
        return f"{task.list_name} list{due}", task.outside
    if kind == "reminder":
        reminder = turn.db.get_one(Reminder, int(number))
        return (
            f"reminder, {_short(turn, reminder.next_time) if reminder.coming else 'paused'}",
            reminder.outside,
        )
    event = turn.db.get_one(Appointment, int(number))
    return f"event, {_short(turn, event.starts, with_clock=not event.all_day)}", event.outside


def _short(turn: Turn, moment: datetime, *, with_clock: bool = True) -> str:
    local = moment.astimezone(turn.profile.zone)
    day = f"{local:%a}" if (local.date() - turn.today).days < 7 else f"{local:%a %d %b}"
    return f"{day} {local:%H:%M}" if with_clock else day
