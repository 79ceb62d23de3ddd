"""Which reminders, events or items a request is about."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from difflib import get_close_matches
from itertools import islice
from typing import Literal, NamedTuple

from core.actions import Action
from core.actions.answers import Choose
from core.actions.scene import Scene
from core.features.agenda import appointments, lists, matching, reminders
from core.features.agenda.tables import Appointment, Reminder, Task
from core.language import alarms, words
from core.language.i18n import tr
from core.language.times import finding, numbers
from core.store import Turn

Table = Literal["reminder", "matter", "task"]
REMINDER: Table = "reminder"
EVENT: Table = "matter"
ITEM: Table = "task"

MOST_OPTIONS = 8
OCCURRENCES = 31  # Of a repeating reminder, among which a time is looked for.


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
    events = {thing.id for thing in things if thing.table == EVENT}
    things = [thing for thing in things if not _follows(scene.turn, thing, events)]
    return Found(of_the_kind_said(scene, things) or things, sure)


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
    if found.sure and len(found.things) == 1:
        return action(found.things[0])
    things = found.things[:MOST_OPTIONS]
    return Choose(
        question=tr("Which one do you mean?") if len(things) > 1 else tr("Do you mean this one?"),
        options=[(describe(scene.turn, one), action(one)) for one in things],
        named=[one.name for one in things],
    )


def open_things(turn: Turn, tables: Sequence[Table], list_name: str | None = None) -> list[Thing]:
    sources: dict[Table, Callable[[], Mapping[int, str]]] = {
        REMINDER: lambda: reminders.open_texts(turn),
        EVENT: lambda: appointments.coming_subjects(turn),
        ITEM: lambda: lists.open_texts(turn, list_name),
    }
    return [Thing(table, number, text) for table in tables for number, text in sources[table]().items()]


def by_words(things: list[Thing], description: str) -> Found:
    """It is sure of those that have all of its words, or all of whose words it has, typos aside."""
    things = [thing for thing in things if matching.has_links_of(thing.text, description)]
    texts = dict(enumerate(one.text for one in things))
    if exact := matching.find(texts, description):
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
    if thing.table == EVENT:
        moments = [turn.db.get_one(Appointment, thing.id).starts]
    elif thing.table == ITEM:
        task = turn.db.get_one(Task, thing.id)
        moments = [lists.deadline(turn, task)] if task.due else []
    else:
        reminder = turn.db.get_one(Reminder, thing.id)
        moments = [reminder.next_time if reminder.is_open else turn.at]
        if series := reminder.series:
            moments += [occurrence.due for occurrence in islice(series.coming(), OCCURRENCES)]
    return [moment.astimezone(turn.profile.zone) for moment in moments]


def describe(turn: Turn, thing: Thing) -> str:
    if thing.table == EVENT:
        return f"📅 {thing.text}, {appointments.describe_time(turn, turn.db.get_one(Appointment, thing.id))}"
    if thing.table == ITEM:
        task = turn.db.get_one(Task, thing.id)
        return f"☐ {lists.describe(turn, task)} ({lists.shown(task.list_name)})"
    reminder = turn.db.get_one(Reminder, thing.id)
    return (
        f"⏰ {thing.text}, {reminders.describe_time(turn, reminder)}"
        if reminder.is_open
        else f"⏰ {thing.text}"
    )


def at_place(shown: list[str], place: str) -> list[str]:
    """The one that "second" or "last" picks, if there is one."""
    number = numbers.ordinal(place) or 0
    return shown[-1:] if number == -1 else shown[max(number - 1, 0) : number]


def _follows(turn: Turn, thing: Thing, events: set[int]) -> bool:
    """Return whether it is a reminder that a change to one of those events takes along."""
    return bool(events) and thing.table == REMINDER and turn.db.get_one(Reminder, thing.id).event_id in events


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
