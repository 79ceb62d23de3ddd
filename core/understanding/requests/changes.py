"""Moving, renaming and deleting a reminder, an event or an item."""

from datetime import UTC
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
)
from core.features.agenda.task_actions import RemoveTask, RenameTask, SetDueDay
from core.i18n import mark, tr
from core.times.durations import duration
from core.times.when import When
from core.understanding import referents
from core.understanding.answers import Choose, Tell
from core.understanding.referents import EVENT, ITEM, REMINDER, Found, Table, Thing
from core.understanding.requests.base import SURE_OF_A_BIG_CHANGE, Request
from core.understanding.requests.reminders import Remind, no_such_reminder
from core.understanding.scene import Scene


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
        if points and scene.reminder_just_came:
            return [MoveReminder(when=said)]
        found = referents.find_reminder(scene, _tables(scene, EVENT, ITEM), self.which, self.place, self.old)
        if points and not found.things and self.kind != "to":  # "Two more minutes" goes to a running timer.
            found = Found(referents.timers(scene.turn))
        if found.things:
            return [referents.act_on(scene, found, lambda thing: self._move(scene, thing, said))]
        if not scene.says_reminder:
            return []
        if self.kind == "to" and said.given:
            new = (" ".join([self.which, *self.when]).strip(), SetReminder(text=self.which, when=said))
            return [Choose(question=tr("I found no such reminder. Shall I set a new one?"), options=[new])]
        return [no_such_reminder()]

    def joined_to(self, earlier: Request) -> Request | None:
        """A second thought about a new reminder gives it two times, so Tact asks which."""
        if isinstance(earlier, Remind) and not self.which:
            return earlier.model_copy(update={"when": [*earlier.when, *self.when]})
        return None

    def _move(self, scene: Scene, thing: Thing, said: When) -> Action:
        lengths = (duration(one, scene.language) for one in [" ".join(self.when), *self.when])
        length = next(filter(None, lengths), None) if self.kind != "to" else None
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
        found = referents.find_reminder(scene, _tables(scene, ITEM), self.which, self.place, self.old)
        if not found.things:
            return [no_such_reminder()] if scene.says_reminder else []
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

    @property
    def sure_from(self) -> float:
        return SURE_OF_A_BIG_CHANGE if self.kind == "all" else super().sure_from

    def actions(self, scene: Scene) -> list[Action]:
        points = not (self.which or self.place or self.old)
        if self.kind == "all":
            return self._all(scene) if not points or scene.says_alarm_or_timer else [CancelAllReminders()]
        if points and scene.question and not scene.says_reminder:
            return [waiting.Cancel()]
        if points and scene.reminder_just_came:
            return [FinishReminder()]
        tables = [EVENT] if self.kind == "event" else _tables(scene, EVENT, ITEM)
        found = referents.find_reminder(scene, tables, self.which, self.place, self.old)
        if self.kind == "event" and not found.things and not points:  # It may be kept as a reminder.
            found = referents.find(scene, [REMINDER], self.which, old=self.old)._replace(sure=False)
        if found.things:
            return [referents.act_on(scene, found, _cancel)]
        if self.kind == "event":
            return [Tell(text=tr("I found no such event. /week shows what is coming."))]
        return [no_such_reminder()] if scene.says_reminder else []

    def _all(self, scene: Scene) -> list[Action]:
        found = Found(referents.open_things(scene.turn, [REMINDER]))
        if self.which or self.old or self.place:
            found = referents.find(scene, [REMINDER], self.which, place=self.place, old=self.old)
        if not found.things:
            return [no_such_reminder()]
        if not found.sure:
            return [referents.act_on(scene, found, _cancel)]
        things = referents.of_the_kind_said(scene, found.things)
        if things or self.which or self.old or not scene.says_alarm_or_timer:
            return list(map(_cancel, things or found.things))
        question = tr("None of your reminders is an alarm or a timer. Shall I delete all of them?")
        return [
            Choose(
                question=question,
                options=[("; ".join(one.text for one in found.things[:20]), CancelAllReminders())],
            )
        ]


def _tables(scene: Scene, *others: Table) -> list[Table]:
    return [REMINDER] if scene.says_reminder else [REMINDER, *others]


def _cancel(thing: Thing) -> Action:
    if thing.table == EVENT:
        return CancelEvent(event=thing.id)
    return CancelReminder(which=thing.which) if thing.table == REMINDER else RemoveTask(which=thing.which)
