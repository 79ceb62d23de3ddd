"""Which reminders, events or items a request is about."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from difflib import get_close_matches
from itertools import islice
from typing import Any, Literal, NamedTuple

from core.actions import Action, Done, Outcome, Outcomes
from core.actions.answers import Choose
from core.actions.base import listed
from core.actions.scene import Scene
from core.errors import InputError
from core.features.agenda import appointments, lists, matching, reminders
from core.features.agenda.tables import Appointment, Reminder, Row, Task
from core.language import alarms, words
from core.language.i18n import mark, tr
from core.language.text import clip
from core.language.times import finding, numbers
from core.store import Turn

Table = Literal["reminder", "matter", "task"]
REMINDER: Table = "reminder"
EVENT: Table = "matter"
ITEM: Table = "task"

MOST_OPTIONS = 8
OCCURRENCES = 31  # Of a repeating reminder, among which a time is looked for.
LONGEST = 500  # Characters of a text in a line that names it.

_ID = re.compile(r"(reminder|matter|task|)#(\d+)", re.IGNORECASE)
_ROWS: dict[Table, Any] = {REMINDER: Reminder, EVENT: Appointment, ITEM: Task}
_GONE: dict[str, str] = {
    REMINDER: mark("There is no such reminder. /reminders lists them."),
    EVENT: mark("I found no such event. /week shows what is coming."),
    ITEM: mark("That item is no longer on a list. /list shows what is."),
}


class Thing(NamedTuple):
    table: Table
    id: int
    text: str

    @property
    def name(self) -> str:
        """As a message lists it."""
        return f"{self.table}#{self.id}"

    @property
    def which(self) -> str:
        """As an action takes it."""
        return f"#{self.id}"

    def row(self, turn: Turn) -> Row:
        row: Row = turn.db.get_one(_ROWS[self.table], self.id)
        return row


class Found(NamedTuple):
    things: list[Thing]
    sure: bool = True  # False if they only resemble what was said.


def find(
    scene: Scene,
    tables: Sequence[Table],
    which: str = "",
    *,
    place: str = "",
    old: str = "",
    list_name: str | None = None,
) -> Found:
    """By words, by time, or by place in what was last shown. With none of these, what was last spoken of."""
    things = open_things(scene.turn, tables, list_name)
    number = (which or place).lstrip("# ")  # /reminders shows each with its id.
    if numbered := [one for one in things if one.table == REMINDER and str(one.id) == number]:
        return Found(numbered)
    if place and which and len((named := by_words(things, which)).things) == 1:
        return named  # In "the next rent reminder", the place is among that one's times.
    if place or not (which or old):
        return _pointed_to(scene, things, place)
    in_time = at_time(scene, things, old) if old else things
    if not which:
        return Found(in_time)
    found = by_words(in_time, which)
    if found.things:
        return found
    if finding.read(which, scene.turn.local, scene.language):  # "The 7:30 one".
        return Found(at_time(scene, in_time, which))
    # Either the words or the time may be wrong.
    return Found(by_words(things, which).things or in_time, sure=False) if old else found


def by_id(turn: Turn, ref: str, tables: Sequence[Table]) -> list[Thing] | None:
    """Return what "task#3" or "task#3 or task#4" names, or None for words. A reminder that is over counts."""
    if " or " in ref and all(map(_ID.fullmatch, several := ref.split(" or "))):
        return [thing for each in several for thing in by_id(turn, each, tables) or []]
    if not (match := _ID.fullmatch(ref.strip())):
        return None
    named = match[1].lower()
    if named and named not in tables:
        raise InputError(tr("That cannot be done to “{text}”.", text=ref))
    rows = ((table, turn.owned(_ROWS[table], match[2])) for table in tables if named in ("", table))
    if things := [Thing(table, row.id, row.text) for table, row in rows if row and not _is_closed(row)]:
        return things
    raise InputError(tr(_GONE[named]) if named else _nothing_fits(ref))


def exactly(turn: Turn, ref: str, tables: Sequence[Table], list_name: str | None = None) -> Found:
    """Find by id or by words, for a model or a command. It is sure only of what has all the words."""
    if not list_name and (named := by_id(turn, ref, tables)):
        return Found(named)
    things = open_things(turn, [ITEM] if list_name else tables, list_name)
    if exact := matching.find(dict(enumerate(thing.text for thing in things)), ref):
        return Found([things[place] for place in exact])
    if near := by_words(things, ref).things:
        return Found(near, sure=False)
    raise InputError(no_such_item(ref) if list_name else _nothing_fits(ref))


def no_such_item(item: str) -> str:
    if not item:
        return tr("Say which item you mean. /list shows your lists.")
    return tr("I found no open item “{text}”. /list shows your lists.", text=clip(item, 60))


def marked(outcomes: Outcomes, row: Row) -> list[Outcome]:
    """Mark the confirmations that are about a row with outside text."""
    return [
        replace(outcome, outside=True) if row.outside and isinstance(outcome, Done) else outcome
        for outcome in listed(outcomes)
    ]


def find_reminder(scene: Scene, tables: list[Table], which: str, place: str = "", old: str = "") -> Found:
    """If nothing tells which and none was just spoken of, "my alarm" can be any that there is."""
    things, sure = find(scene, tables, which, place=place, old=old)
    if not (which or old or (place and things)) and (len(tables) == 1 or scene.says_reminder):
        every = open_things(scene.turn, tables)
        if place:  # "My last reminder" is the one that was set last.
            its_kind = of_the_kind_said(scene, every) or every
            return Found(its_kind[-1:] if numbers.ordinal(place) == -1 else its_kind)
        things = of_the_kind_said(scene, things) or of_the_kind_said(scene, every) or things or every
    if which and not things and scene.says_reminder:  # The wrong words may have been taken for its name.
        every = open_things(scene.turn, [REMINDER])
        named = [one for one in every if words.distinctive(one.text) and words.names(scene.text, one.text)]
        return Found(named or of_the_kind_said(scene, every), sure=False)
    things = without_followers(scene.turn, things)
    if its_kind := of_the_kind_said(scene, things):
        return Found(its_kind, sure)
    # While there is an alarm, a time alone does not make another reminder "the alarm".
    has_rival = old and not which and of_the_kind_said(scene, open_things(scene.turn, [REMINDER]))
    return Found(things, sure and not has_rival)


def tables_meant(scene: Scene, *others: Table) -> list[Table]:
    """Return the reminders and those others, or the reminders alone if the request says so."""
    return [REMINDER] if scene.says_reminder else [REMINDER, *others]


def of_the_kind_said(scene: Scene, things: list[Thing]) -> list[Thing]:
    """The alarms, or the timers, if that is the word used."""
    kind = alarms.named_in(scene.text)
    return [one for one in things if scene.says_alarm_or_timer and alarms.named_in(one.text) == kind]


def timers(turn: Turn) -> list[Thing]:
    return [one for one in open_things(turn, [REMINDER]) if alarms.named_in(one.text) == alarms.TIMER]


def act_on(scene: Scene, found: Found, action: Callable[[Thing], Action]) -> Action:
    """The action on the one thing that was found, or else a question."""
    if found.sure and (len(found.things) == 1 or _are_one_series(scene.turn, found.things)):
        return action(found.things[0])
    things = found.things[:MOST_OPTIONS]
    return Choose(
        question=tr("Which one do you mean?") if len(things) > 1 else tr("Do you mean this one?"),
        options=[(describe(scene.turn, thing.row(scene.turn)), action(thing)) for thing in things],
        named=[thing.name for thing in things],
        outside=any(thing.row(scene.turn).outside for thing in things),
    )


def _are_one_series(turn: Turn, things: list[Thing]) -> bool:
    """Whether they are dates of one calendar series. Then the next is meant, or else all of them."""
    rows = [thing.row(turn) for thing in things[:MOST_OPTIONS]]
    addresses = {row.address if isinstance(row, Appointment) else "" for row in rows}
    return len(addresses) == 1 and "" not in addresses


def open_things(turn: Turn, tables: Sequence[Table], list_name: str | None = None) -> list[Thing]:
    sources: dict[Table, Callable[[], Mapping[int, str]]] = {
        REMINDER: lambda: reminders.open_texts(turn),
        EVENT: lambda: appointments.coming_subjects(turn),
        ITEM: lambda: lists.open_texts(turn, list_name),
    }
    return [Thing(table, number, text) for table in tables for number, text in sources[table]().items()]


def by_words(things: list[Thing], description: str, *, every: bool = False) -> Found:
    """Find those that have all of its words, or all of whose words it has, typos aside.

    Unless `every` one is wanted, a text that equals the description hides the others.
    """
    things = [thing for thing in things if matching.has_links_of(thing.text, description)]
    texts = dict(enumerate(one.text for one in things))
    if not every and (exact := matching.find(texts, description)):
        return Found([things[place] for place in exact])
    wanted = set(words.keys(description))
    its_words = [set(words.keys(one.text)) for one in things]
    known = set().union(*its_words)
    wanted = {stem if stem in known else _respelled(stem, known) for stem in wanted}
    whole = [
        one
        for one, its in zip(things, its_words, strict=True)
        if its and wanted and (its <= wanted or wanted <= its)
    ]
    if whole:
        return Found(whole)
    shared = [len(its & wanted) for its in its_words]
    most = max(shared, default=0)
    return Found([one for one, count in zip(things, shared, strict=True) if count == most > 0], sure=False)


def at_time(scene: Scene, things: list[Thing], text: str) -> list[Thing]:
    """Words that give no time rule nothing out."""
    now = scene.turn.local
    said, stretch = finding.read(text, now, scene.language), finding.stretch(text, now, scene.language)

    def fits(moment: datetime) -> bool:
        if said and said.repeat and said.repeat.weekdays and moment.weekday() not in said.repeat.weekdays:
            return False
        if said and said.clock:
            clocks = {*said.clock.times(said.part), *([] if said.part else [said.clock.as_written])}
            same_clock = moment.time().replace(second=0, microsecond=0) in clocks
            return same_clock and (not said.days or moment.date() in said.days)
        return (
            stretch is None
            or bool(said and said.span and not said.span.days)
            or stretch[0] <= moment < stretch[1]
        )

    return [one for one in things if any(map(fits, times_of(scene.turn, one)))]


def times_of(turn: Turn, thing: Thing) -> list[datetime]:
    """On the user's clock, soonest first."""
    match thing.row(turn):
        case Appointment() as event:
            moments = [event.starts]
        case Task() as task:
            moments = [lists.deadline(turn, task)] if task.due else []
        case reminder:
            moments = [reminder.next_time if reminder.is_open else turn.at]
            if series := reminder.series:
                moments += [occurrence.due for occurrence in islice(series.coming(), OCCURRENCES)]
    return [moment.astimezone(turn.profile.zone) for moment in moments]


def describe(turn: Turn, row: Row) -> str:
    if isinstance(row, Appointment):
        return f"📅 {row.subject or tr('Busy')}, {appointments.describe_time(turn, row)}"
    if isinstance(row, Task):
        return f"☐ {clip(lists.describe(turn, row), 2 * LONGEST)} ({lists.shown(row.list_name)})"
    when = f", {reminders.describe_time(turn, row)}" if row.is_open else ""
    return f"⏰ {clip(row.text, LONGEST)}{when}"


def at_place(shown: list[str], place: str) -> list[str]:
    """The one that "second" or "last" picks, if there is one."""
    number = numbers.ordinal(place) or 0
    return shown[-1:] if number == -1 else shown[max(number - 1, 0) : number]


def without_followers(turn: Turn, things: list[Thing]) -> list[Thing]:
    """Drop the reminders that a change to one of the events takes along."""
    events = {thing.id for thing in things if thing.table == EVENT}
    return [
        thing
        for thing in things
        if not (events and thing.table == REMINDER and turn.db.get_one(Reminder, thing.id).event_id in events)
    ]


def _is_closed(row: Row) -> bool:
    return bool(row.closed_at) if isinstance(row, Task) else isinstance(row, Appointment) and row.finished


def _nothing_fits(ref: str) -> str:
    text = tr("I found nothing that fits “{text}”. /week, /list and /reminders show what there is.")
    return text.format(text=clip(ref, 60))


def _pointed_to(scene: Scene, things: list[Thing], place: str) -> Found:
    named = at_place(scene.named, place) if place else scene.named
    by_name = {one.name: one for one in things}
    return Found([by_name[name] for name in named if name in by_name])


def _respelled(stem: str, known: set[str]) -> str:
    """A typo, or a compound that starts with a known word, as "Zahnarzttermin" does."""
    if len(stem) < 5 or not stem.isalpha():
        return stem
    starts = [one for one in sorted(known) if len(one) > 4 and (stem.startswith(one) or one.startswith(stem))]
    return next(iter(starts or get_close_matches(stem, known, n=1, cutoff=0.82)), stem)
