"""Requests about reminders, alarms and timers. To move or rename also fits events and items."""

from collections.abc import Sequence
from datetime import UTC, timedelta
from typing import ClassVar, Literal

from core.actions import Action, waiting
from core.features.agenda import details
from core.features.agenda.event_actions import CancelEvent, MoveEvent
from core.features.agenda.reminder_actions import (
    CancelAllReminders,
    CancelReminder,
    FinishReminder,
    MoveReminder,
    RewordReminder,
    SetReminder,
    ShowReminders,
    SnoozeReminder,
)
from core.features.agenda.task_actions import RemoveTask, RenameTask, SetDueDay
from core.i18n import mark, tr
from core.memory import words
from core.store.tables import Kind
from core.times import numbers
from core.times.durations import duration
from core.times.recurring import Ending
from core.times.when import When
from core.understanding import alarms, referents, reminder_times
from core.understanding.answers import Choose, Tell
from core.understanding.referents import EVENT, ITEM, REMINDER, Found, Table, Thing
from core.understanding.requests.base import Request
from core.understanding.scene import Scene, has_pronoun


class Remind(Request):
    """Set a new reminder, alarm or timer."""

    label: ClassVar[str] = "remind"
    title: ClassVar[str] = mark("Set a reminder")

    kind: Literal["", "insist"] = ""
    what: list[str] = []
    when: list[str] = []

    def actions(self, scene: Scene) -> list[Action]:
        times = reminder_times.read(scene, self.when, self.what)
        if not self.what and times[0].given and isinstance(scene.question, MoveReminder):
            return [scene.question.with_(when=times[0], is_answer=True)]
        text, quoted = self._subject(scene)
        kind = _kind(scene, self.what)
        if kind == alarms.ALARM:
            times = [reminder_times.as_alarm(said, scene.turn.local) for said in times]
        if kind in (alarms.ALARM, alarms.TIMER) and not quoted:
            text = f"{text} ({tr(kind)})" if text else tr(kind)
        if self.kind == "insist":
            times = list(map(_until_done, times))
        return [SetReminder(text=text, when=said, quoted=quoted) for said in times]

    def continued_by(self, other: Request) -> Request | None:
        """A second thought gives two times, so Tact asks which."""
        if isinstance(other, Move) and not other.which:
            return self.model_copy(update={"when": [*self.when, *other.when]})
        if isinstance(other, Remind) and not (self.what and other.what) and not (self.when and other.when):
            return self.model_copy(update={"what": self.what or other.what, "when": self.when or other.when})
        return None

    def _subject(self, scene: Scene) -> tuple[str, str]:
        """Its text, and the message that it is about."""
        text = " ".join(self.what)
        for span in self.when:  # In "to leave an hour before the flight", the lead is part of the wording.
            whole = f" {span} ".join(self.what)
            if whole != text and whole in scene.text and (said := scene.when([span])) and said.lead:
                text = whole
        text = text.strip(" ,.!?")
        only_points = not words.distinctive(text) and (has_pronoun(text) or not text)
        quoted = scene.quoted or _just_forwarded(scene)
        if quoted and (only_points or has_pronoun(text)):
            return "" if only_points else text, quoted
        if only_points and has_pronoun(words.without(scene.text, self.when)):
            spoken_of = referents.find(scene, (ITEM, EVENT, REMINDER)).things[: referents.MOST_OPTIONS]
            return scene.earlier or ", ".join(one.text for one in spoken_of), ""
        return text, ""


class Move(Request):
    """Give a reminder, event or task a new time (to), or shift it by a length. `old` tells which one."""

    label: ClassVar[str] = "move"
    title: ClassVar[str] = mark("Move")

    kind: Literal["to", "later", "earlier"] = "to"
    which: str = ""
    place: str = ""
    old: str = ""
    when: list[str] = []

    def actions(self, scene: Scene) -> list[Action]:
        said = scene.when(self.when) or When()
        points = not (self.which or self.place or self.old)
        if points and isinstance(scene.question, MoveReminder):
            return [scene.question.with_(when=said, is_answer=True)]
        if points and _just_came(scene):
            return [MoveReminder(when=said)]
        found = _meant(scene, _tables(scene, EVENT, ITEM), self.which, self.place, self.old)
        if found.things:
            return [referents.act_on(scene, found, lambda thing: self._move(scene, thing, said))]
        if not _says_reminder(scene):
            return []
        if self.kind == "to" and said.given:
            new = (" ".join([self.which, *self.when]).strip(), SetReminder(text=self.which, when=said))
            return [Choose(question=tr("I found no such reminder. Shall I set a new one?"), options=[new])]
        return [_none_such()]

    def _move(self, scene: Scene, thing: Thing, said: When) -> Action:
        length = duration(" ".join(self.when), scene.language) if self.kind != "to" else None
        if length and (times := referents.times_of(scene.turn, thing)):
            shift = length if self.kind == "later" else -length
            moment = (
                times[0] + shift
                if length.days
                else (times[0].astimezone(UTC) + shift).astimezone(times[0].tzinfo)
            )
            said = When(days=(moment.date(),))
            said = said if thing.table != REMINDER and not length.seconds else said.at(moment.time())
        if thing.table == REMINDER:
            return MoveReminder(which=thing.which, when=said)
        if thing.table == EVENT:
            return MoveEvent(event=thing.id, when=said)
        if due := details.due_of(said, scene.turn.local):
            return SetDueDay(which=thing.which, due=due[0], due_time=due[1])
        return Tell(text=tr("Give a day, as in: move it to Friday."))


class Snooze(Request):
    """Put off the reminder that has just come."""

    label: ClassVar[str] = "snooze"
    title: ClassVar[str] = mark("Snooze")

    which: str = ""
    when: str = ""

    def actions(self, scene: Scene) -> list[Action]:
        length = duration(self.when, scene.language) or scene.time_until(self.when)
        if self.when and length is None:
            return [Tell(text=tr("Say how long, as in /snooze 30m."))]
        snooze = SnoozeReminder(length=length or timedelta(minutes=10))
        found = _meant(scene, [REMINDER], self.which)
        if not found.things or (_just_came(scene) and not self.which):
            return [snooze]
        return [referents.act_on(scene, found, lambda thing: snooze.with_(which=thing.which))]


class Rename(Request):
    """Give a reminder or an item the new words `what`, or add them to it (more)."""

    label: ClassVar[str] = "rename"
    title: ClassVar[str] = mark("Rename")

    kind: Literal["", "more"] = ""
    which: str = ""
    place: str = ""
    old: str = ""
    what: str = ""

    def actions(self, scene: Scene) -> list[Action]:
        found = _meant(scene, _tables(scene, ITEM), self.which, self.place, self.old)
        if not found.things:
            return [_none_such()] if _says_reminder(scene) else []
        if not self.what:
            return [Tell(text=tr("Give the new words too, as in: rename it to call the bank."))]

        def rename(thing: Thing) -> Action:
            action = RewordReminder if thing.table == REMINDER else RenameTask
            text = self.what.strip('"“”«»')
            return action(which=thing.which, text=f"{thing.text}, {text}" if self.kind else text)

        return [referents.act_on(scene, found, rename)]


class Cancel(Request):
    """Delete one reminder or alarm, all of them, or a calendar event. `old` is the time that tells which."""

    label: ClassVar[str] = "cancel"
    title: ClassVar[str] = mark("Delete")

    kind: Literal["one", "all", "event"] = "one"
    which: str = ""
    place: str = ""
    old: str = ""

    def actions(self, scene: Scene) -> list[Action]:
        points = not (self.which or self.place or self.old)
        if self.kind == "all":
            return self._all(scene) if not points or _is_alarm_or_timer(scene) else [CancelAllReminders()]
        if points and scene.question and not _says_reminder(scene):
            return [waiting.Cancel()]
        if points and _just_came(scene):
            return [FinishReminder()]
        tables = [EVENT] if self.kind == "event" else _tables(scene, EVENT, ITEM)
        found = _meant(scene, tables, self.which, self.place, self.old)
        if self.kind == "event" and not found.things and not points:  # It may be kept as a reminder.
            found = referents.find(scene, [REMINDER], self.which, old=self.old)._replace(sure=False)
        if found.things:
            return [referents.act_on(scene, found, _cancel)]
        if self.kind == "event":
            return [Tell(text=tr("I found no such event. /week shows what is coming."))]
        return [_none_such()] if _says_reminder(scene) else []

    def _all(self, scene: Scene) -> list[Action]:
        found = Found(referents.open_things(scene.turn, [REMINDER]))
        if self.which or self.old or self.place:
            found = referents.find(scene, [REMINDER], self.which, place=self.place, old=self.old)
        if not found.things:
            return [_none_such()]
        if not found.sure:
            return [referents.act_on(scene, found, _cancel)]
        things = _of_the_kind_said(scene, found.things)
        if things or self.which or self.old or not _is_alarm_or_timer(scene):
            return list(map(_cancel, things or found.things))
        question = tr("None of your reminders is an alarm or a timer. Shall I delete all of them?")
        return [
            Choose(
                question=question,
                options=[("; ".join(one.text for one in found.things[:20]), CancelAllReminders())],
            )
        ]


class ListReminders(Request):
    """Show the reminders and alarms that are set, or those on a matter or at a time."""

    label: ClassVar[str] = "reminders"
    only_shows: ClassVar[bool] = True

    which: str = ""
    when: str = ""

    def actions(self, scene: Scene) -> list[Action]:
        if not (self.which or self.when):
            return [ShowReminders()]
        found = referents.find(scene, [REMINDER], self.which, old=self.when)
        return [ShowReminders(only=[one.id for one in found.things]) if found.things else _none_such()]


def _meant(scene: Scene, tables: list[Table], which: str, place: str = "", old: str = "") -> Found:
    """If nothing tells which and none was just spoken of, "my alarm" can be any that there is."""
    things, sure = referents.find(scene, tables, which, place=place, old=old)
    if not (which or old or (place and things)) and (len(tables) == 1 or _says_reminder(scene)):
        every = referents.open_things(scene.turn, tables)
        if place:  # "My last reminder" is the one that was set last.
            its_kind = _of_the_kind_said(scene, every) or every
            return Found(its_kind[-1:] if numbers.ordinal(place) == -1 else its_kind)
        things = _of_the_kind_said(scene, things) or _of_the_kind_said(scene, every) or things or every
    return Found(_of_the_kind_said(scene, things) or things, sure)


def _of_the_kind_said(scene: Scene, things: list[Thing]) -> list[Thing]:
    """The alarms, or the timers, if that is the word used."""
    kind = _kind(scene) if _is_alarm_or_timer(scene) else None
    return [one for one in things if kind and alarms.named_in(one.text) == kind]


def _kind(scene: Scene, apart_from: Sequence[str] = ()) -> str | None:
    return alarms.named_in(words.without(scene.text, apart_from))


def _is_alarm_or_timer(scene: Scene) -> bool:
    return _kind(scene) in (alarms.ALARM, alarms.TIMER)


def _says_reminder(scene: Scene) -> bool:
    """Then "the dentist reminder" is not the event or the task of that name."""
    return _kind(scene) is not None


def _tables(scene: Scene, *others: Table) -> list[Table]:
    return [REMINDER] if _says_reminder(scene) else [REMINDER, *others]


def _until_done(said: When) -> When:
    keeps_its_own = said.ending or (said.repeat and not said.repeat.minutes) or not said.given
    return said if keeps_its_own else said._replace(ending=Ending(done=True))


def _just_came(scene: Scene) -> bool:
    return [one.kind for one in scene.last_turns[:1]] == [Kind.REMINDER]


def _just_forwarded(scene: Scene) -> str | None:
    offer = waiting.latest_offer(scene.turn)
    action = Action.load(offer.offers[0]) if offer else None
    return action.quoted if isinstance(action, SetReminder) else None


def _cancel(thing: Thing) -> Action:
    if thing.table == EVENT:
        return CancelEvent(event=thing.id)
    return CancelReminder(which=thing.which) if thing.table == REMINDER else RemoveTask(which=thing.which)


def _none_such() -> Action:
    return Tell(text=tr("I found no such reminder."), then=ShowReminders())
