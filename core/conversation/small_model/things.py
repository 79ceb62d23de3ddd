"""The stored things that a message may be about. A small model picks among them by their names."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, datetime
from itertools import islice
from typing import NamedTuple

from core.conversation.services import Services
from core.events import Event
from core.features.agenda import appointments, lists, records, reminders
from core.features.agenda.tables import Appointment, Reminder, Task
from core.features.beliefs import beliefs, lookup
from core.language import alarms, words
from core.language.meanings import Closeness
from core.language.text import clip, flatten
from core.language.times import finding
from core.store import Turn

MOST = 24  # Things in one prompt. Each takes about ten tokens.
FEW = 10  # Up to so many in all, each is shown.
BY_WORD, BY_MEANING = 8, 2  # The second is for each clause.
FROM_EARLIER = 4  # By a word of the last exchange. An offer names no ids.
NEAR, NEAR_IN_A_FOLLOW_UP = 0.3, 0.4  # Cosines
MOST_EMBEDDED, MOST_CLAUSES = 80, 8
FACTS = 2
LONGEST_NAME = 60  # Characters

FACT, REPEATS = "facts", "repeats"

_EVERYTHING = re.compile(r"\b(?:everything|alles|всё)\b", re.IGNORECASE)
_EXCEPTION = re.compile(
    r"\b(?:except|excluding|apart from|other than|(?:all|everything)(?: \w+){,4} but|but (?:not|keep|leave)"
    r"|au(?:ß|ss)er|bis auf|кроме|excepto|sauf|tranne|behalve)\b([^.,;!?]*)",
    re.IGNORECASE,
)


class Thing(NamedTuple):
    ref: str  # Such as "task#3".
    group: str  # Such as "events" or "shopping list".
    name: str  # No other thing of the prompt has it.
    time: str = ""
    outside: bool = False
    is_included: bool = False  # The text says "everything" of its time, so a call must not overlook it.

    @property
    def entry(self) -> str:
        return f"{self.name} ({self.time})" if self.time else self.name


def meant(
    services: Services, event: Event, text: str, spoken_of: Sequence[str] = (), earlier: str = ""
) -> list[Thing]:
    """Return what the text names by a word, a list, a day or its meaning, and what was just spoken of."""
    with services.store.turn(event.user, event.at) as turn:
        texts = _open_texts(turn)
    least = NEAR_IN_A_FOLLOW_UP if texts.keys() & spoken_of else NEAR
    near = _by_meaning(text, texts, services.recall.closeness, least) if len(texts) > FEW else list(texts)
    with services.store.turn(event.user, event.at) as turn:
        texts = _open_texts(turn)
        by_word, at_times = _by_word(text, texts), _at_named_times(turn, text)
        named = [*by_word, *spoken_of[:BY_WORD]]
        if is_by_time := bool(at_times) and words.speaks_of_a_set(text) and len(words.clauses(text)) == 1:
            near = []
        refs = [*named, *_by_word(earlier, texts)[:FROM_EARLIER], *_of_named_kind(turn, text), *near]
        refs += [*at_times, *_bought_with(turn, [*named, *near])]
        chosen = set(islice((ref for ref in dict.fromkeys(refs) if ref in texts), MOST))
        found = [_thing(turn, ref, _name(name)) for ref, name in texts.items() if ref in chosen]
        if is_by_time and not by_word and _EVERYTHING.search(text) and not _EXCEPTION.search(text):
            timed = [ref for ref in at_times if not ref.startswith("task#")]
            found = [one._replace(is_included=one.ref in timed and REPEATS not in one.time) for one in found]
        return _told_apart([*found, *_facts(turn, text, spoken_of)])


def listed(things: list[Thing]) -> list[str]:
    """Return a line for each group."""
    groups = defaultdict(list)
    for thing in things:
        groups[thing.group].append(thing.entry)
    return [f"{group}: {'; '.join(entries)}" for group, entries in groups.items()]


def excepted(text: str, things: list[Thing]) -> list[Thing]:
    """Return those that the text names only as an exception."""
    if not (exception := _EXCEPTION.search(text)):
        return []
    tail, elsewhere = exception[1], text.replace(exception[1], " ")
    only_there = set(words.distinctive(tail)) - set(words.stems(elsewhere))
    named = [thing for thing in things if words.names(tail, thing.name)]
    rest = only_there.difference(*(words.stems(thing.name) for thing in named))
    in_part = [thing for thing in things if rest.intersection(words.stems(thing.name))]
    return [thing for thing in (*named, *in_part) if not words.names(elsewhere, thing.name)]


def _open_texts(turn: Turn) -> dict[str, str]:
    kinds = {
        "matter": appointments.coming_subjects(turn),
        "reminder": reminders.open_texts(turn),
        "task": lists.open_texts(turn),
    }
    return {f"{kind}#{number}": text for kind, texts in kinds.items() for number, text in texts.items()}


def _by_word(text: str, texts: dict[str, str]) -> list[str]:
    """Return those that share the most words with the text."""
    keys = set(words.distinctive(text))
    shared = {ref: len(keys.intersection(words.stems(name))) for ref, name in texts.items()}
    return sorted(filter(shared.get, shared), key=lambda ref: -shared[ref])[:BY_WORD]


def _by_meaning(text: str, texts: dict[str, str], closeness: Closeness, least: float) -> list[str]:
    """Return the nearest to each clause, among the first of each kind."""
    kinds = defaultdict(list)
    for ref in texts:
        kinds[ref.partition("#")[0]].append(ref)
    refs = [ref for its in kinds.values() for ref in its[: MOST_EMBEDDED // len(kinds)]]
    found = []
    for clause in [clause for sentence in words.sentences(text) for clause in words.clauses(sentence)][
        :MOST_CLAUSES
    ]:
        near = {ref: closeness(clause, texts[ref]) for ref in refs}
        found += [
            ref for ref in sorted(near, key=near.__getitem__, reverse=True)[:BY_MEANING] if near[ref] >= least
        ]
    return found


def _of_named_kind(turn: Turn, text: str) -> list[str]:
    said = {
        lists.name_of(word) for word in words.split(text) if word.isalpha() and len(word) <= lists.MAX_NAME
    }
    named = [name for name in lists.sizes(turn) if name in said or words.names(text, lists.shown(name))]
    refs = [f"task#{number}" for name in named for number in lists.open_texts(turn, name)]
    if alarms.speaks_of_several(text):
        refs += [f"reminder#{reminder.id}" for reminder in reminders.pending(turn)]
    return refs


def _at_named_times(turn: Turn, text: str) -> list[str]:
    """Return what falls into the first time that the text names. A second is most often where it goes."""
    folded = finding.fold(flatten(text))
    for run in finding.runs(folded, turn.local):
        said = folded[run.start : run.end].split()
        beginnings = (" ".join(said[:length]) for length in range(len(said), 0, -1))
        if stretch := next(filter(None, (finding.stretch(words, turn.local) for words in beginnings)), None):
            return [row.ref for row in records.between(turn, *stretch)]
    return []


def _bought_with(turn: Turn, refs: list[str]) -> list[str]:
    """Return the shopping list if one of these is on it. "The vegetables" is near to only a few of them."""
    shopping = [f"task#{number}" for number in lists.open_texts(turn, lists.SHOPPING)]
    return [] if set(shopping).isdisjoint(refs) else shopping


def _facts(turn: Turn, text: str, spoken_of: Sequence[str]) -> list[Thing]:
    just_noted = [belief for belief in beliefs.held(turn) if f"belief#{belief.id}" in spoken_of]
    found = {
        f"belief#{belief.id}": belief.text
        for belief in (*just_noted, *lookup.named_by(turn, text))
        if belief.kind in (beliefs.FACT, beliefs.NOTE, beliefs.RULE)
    }
    return [Thing(ref, FACT, _name(found[ref])) for ref in islice(found, FACTS)]


def _thing(turn: Turn, ref: str, name: str) -> Thing:
    kind, _, number = ref.partition("#")
    if kind == "task":
        task = turn.db.get_one(Task, int(number))
        due = "" if not task.due else "overdue" if task.due < turn.today else _day(turn, task.due)
        return Thing(ref, f"{task.list_name} list", name, due, task.outside)
    if kind == "reminder":
        reminder = turn.db.get_one(Reminder, int(number))
        time = _moment(turn, reminder.next_time) if reminder.coming else "paused"
        return Thing(
            ref, "reminders", name, f"{REPEATS}, {time}" if reminder.rule else time, reminder.outside
        )
    event = turn.db.get_one(Appointment, int(number))
    time = _day(turn, appointments.days_of(turn, event)[0]) if event.all_day else _moment(turn, event.starts)
    return Thing(ref, "events", name, time, event.outside)


def _name(text: str) -> str:
    return clip(flatten(text), LONGEST_NAME).replace('"', "'").replace(";", ",")


def _told_apart(things: list[Thing]) -> list[Thing]:
    """Put its time into a name that two things share, and if they share that too, its id."""
    names, entries = Counter(thing.name for thing in things), Counter(thing.entry for thing in things)
    return [
        thing._replace(name=thing.entry + f" {thing.ref}" * (entries[thing.entry] > 1), time="")
        if names[thing.name] > 1
        else thing
        for thing in things
    ]


def _moment(turn: Turn, moment: datetime) -> str:
    local = moment.astimezone(turn.profile.zone)
    return f"{_day(turn, local.date())} {local:%H:%M}"


def _day(turn: Turn, day: date) -> str:
    """Word a day so that a model needs no arithmetic to match it with "tomorrow" or "next week"."""
    ahead = (day - turn.today).days
    if ahead in (0, 1):
        return f"{('today', 'tomorrow')[ahead]} {day:%a}"
    is_next_week = (ahead + turn.today.weekday()) // 7 == 1
    return f"{'next ' * is_next_week}{day:%a} {day.day} {day:%b}"
