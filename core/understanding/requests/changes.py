"""Moving, renaming and deleting a reminder, an event or an item."""

import re
from datetime import timedelta
from functools import partial
from typing import ClassVar, Literal

from core.actions import Action, waiting
from core.features.agenda import details, reminders
from core.features.agenda.event_actions import CancelEvent, MoveEvent
from core.features.agenda.reminder_actions import (
    CancelAllReminders,
    CancelReminder,
    FinishReminder,
    MoveReminder,
    RewordReminder,
    SetReminder,
)
from core.features.agenda.series_actions import (
    CancelOrSkip,
    PauseReminder,
    SkipReminder,
)
from core.features.agenda.task_actions import RemoveTask, RenameTask, SetDueDay
from core.i18n import mark, tr
from core.times import finding, scope
from core.times.absences import Absence
from core.times.durations import duration
from core.times.repeats import Repeat
from core.times.when import When
from core.understanding import referents, repeats
from core.understanding.answers import Choose, Tell
from core.understanding.referents import EVENT, ITEM, REMINDER, Found, Table, Thing
from core.understanding.repeat_moves import RepeatMove, shifted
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
        said = scene.when(self.when) or scene.when(_without_scope(scene, self.when)) or When()
        points = not (self.which or self.place or self.old)
        if points and isinstance(scene.question, MoveReminder):
            return [scene.question.with_(when=said, is_answer=True)]
        if points and scene.reminder_just_came and (came := reminders.last_sent(scene.turn)):
            return [self._move(scene, Thing(REMINDER, came.id, came.text), said)]
        found = referents.find_reminder(scene, _tables(scene, EVENT, ITEM), self.which, self.place, self.old)
        if self.old and not (found.things and found.sure) and (repeating := self._repeats_then(scene)).things:
            found = repeating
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

    def _repeats_then(self, scene: Scene) -> Found:
        """Find a repeat by a time of its own that is far ahead, or has just come."""
        found = repeats.meant(scene, self.which, lambda reminder: reminder.series)
        return found._replace(things=[thing for thing in found.things if repeats.row(scene, thing).series])

    def _shift(self, scene: Scene) -> timedelta | None:
        lengths = (duration(span, scene.language) for span in [" ".join(self.when), *self.when])
        length = next(filter(None, lengths), None) if self.kind != "to" else None
        return -length if length and self.kind == "earlier" else length

    def _move(self, scene: Scene, thing: Thing, said: When) -> Action:
        shift = self._shift(scene)
        if thing.table == REMINDER and (series := (reminder := repeats.row(scene, thing)).series):
            return RepeatMove(scene, reminder, series, said, shift).action(self.which, self.old, self.when)
        if shift and (times := referents.times_of(scene.turn, thing)):
            said = shifted(times[0], shift)
            said = said._replace(clock=None) if thing.table != REMINDER and not shift.seconds else said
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
    """Delete one reminder or alarm, all, or an event (`old` tells which), or skip or pause a repeat."""

    label: ClassVar[str] = "cancel"
    title: ClassVar[str] = mark("Cancel or skip")

    kind: Literal["one", "all", "event", "skip", "pause"] = "one"
    which: str = ""
    place: str = ""
    old: str = ""
    during: str = ""

    @property
    def sure_from(self) -> float:
        return SURE_OF_A_BIG_CHANGE if self.kind == "all" else super().sure_from

    def actions(self, scene: Scene) -> list[Action]:
        points = not (self.which or self.place or self.old)
        absence = repeats.absence_in(scene, [self.old, self.during], self.which)
        if self.kind in ("skip", "pause"):
            return self._leave_out(scene, absence)
        if (
            self.kind != "event"
            and absence
            and absence.names_times
            and (found := self._repeats_in(scene, absence)).things
        ):
            action = partial(_cancel, scene, self.which, absence)
            return (
                list(map(action, found.things))
                if self.kind == "all" and found.sure
                else repeats.act_on(scene, found, self.which, action)
            )
        if self.kind == "all":
            return (
                self._all(scene, absence)
                if not points or scene.says_alarm_or_timer
                else [CancelAllReminders()]
            )
        if points and scene.question and not scene.says_reminder:
            return [waiting.Cancel()]
        if points and scene.reminder_just_came:
            return [CancelReminder() if scope.of(scene.text) == "all" else FinishReminder()]
        tables = [EVENT] if self.kind == "event" else _tables(scene, EVENT, ITEM)
        found = referents.find_reminder(scene, tables, self.which, self.place, self.old)
        if self.kind == "event" and not found.things and not points:  # It may be kept as a reminder.
            found = referents.find(scene, [REMINDER], self.which, old=self.old)._replace(sure=False)
        if found.things:
            return [referents.act_on(scene, found, partial(_cancel, scene, self.which, absence))]
        if self.kind == "event":
            return [Tell(text=tr("I found no such event. /week shows what is coming."))]
        return [no_such_reminder()] if scene.says_reminder else []

    def _repeats_in(self, scene: Scene, absence: Absence) -> Found:
        """Find the reminders that are meant on those days, if there is a repeat among them."""
        found = repeats.meant(scene, self.which, repeats.comes_in(scene, absence), self.place)
        has_a_repeat = any(repeats.row(scene, thing).series for thing in found.things)
        return found if has_a_repeat and (scene.says_reminder or not self.which or found.sure) else Found([])

    def _leave_out(self, scene: Scene, absence: Absence | None) -> list[Action]:
        found = repeats.meant(scene, self.which, repeats.comes_in(scene, absence or Absence()))
        if not found.things:
            return [no_such_reminder()] if scene.says_reminder else []
        if absence is None:
            return [Tell(text=tr("Give the days, such as: tomorrow, Thursday and Friday, or until 15 June."))]
        if scope.of(scene.text) == "all" and self.kind == "skip" and not absence.names_times:
            return repeats.act_on(scene, found, self.which, lambda thing: CancelOrSkip(which=thing.which))
        action = PauseReminder if self.kind == "pause" else SkipReminder
        return repeats.act_on(
            scene, found, self.which, lambda thing: action(which=thing.which, absence=absence)
        )

    def _all(self, scene: Scene, absence: Absence | None) -> list[Action]:
        found = Found(referents.open_things(scene.turn, [REMINDER]))
        if self.which or self.old or self.place:
            found = referents.find(scene, [REMINDER], self.which, place=self.place, old=self.old)
        if not found.things:
            return [no_such_reminder()]
        if not found.sure or absence is None:
            return [
                referents.act_on(
                    scene, found._replace(sure=False), partial(_cancel, scene, self.which, absence)
                )
            ]
        things = referents.of_the_kind_said(scene, found.things)
        if things or self.which or self.old or not scene.says_alarm_or_timer:
            if absence.names_times:
                return [_cancel(scene, self.which, absence, thing) for thing in things or found.things]
            return [CancelReminder(which=thing.which) for thing in things or found.things]
        question = tr("None of your reminders is an alarm or a timer. Shall I delete all of them?")
        return [
            Choose(
                question=question,
                options=[("; ".join(one.text for one in found.things[:20]), CancelAllReminders())],
            )
        ]


def _tables(scene: Scene, *others: Table) -> list[Table]:
    return [REMINDER] if scene.says_reminder else [REMINDER, *others]


def _cancel(scene: Scene, which: str, absence: Absence | None, thing: Thing) -> Action:
    if thing.table == EVENT:
        return CancelEvent(event=thing.id)
    if thing.table == ITEM:
        return RemoveTask(which=thing.which)
    meant, absence = repeats.scope_of(scene, which) if absence else None, absence or Absence()
    rule = repeats.row(scene, thing).rule
    if rule is None:
        return CancelReminder(which=thing.which)
    if absence.gaps and meant != "one" and _names_the_rule(scene, rule):
        absence = Absence()
    if absence.weekdays and set(rule.weekdays) <= set(absence.weekdays):  # "My daily alarm".
        return CancelReminder(which=thing.which)
    if meant == "one" or (absence.clocks and rule.minutes and not absence.names_times):
        return SkipReminder(which=thing.which, absence=absence)
    if meant == "all" and not absence.names_times:
        return CancelReminder(which=thing.which)
    return CancelOrSkip(which=thing.which, absence=absence)


def _names_the_rule(scene: Scene, rule: Repeat) -> bool:
    """Return whether the days only say which repeat is meant, as in "my Monday alarm"."""
    before = re.search(r"(\w+) (?:alarm|reminder)", scene.text)
    return bool(before and finding.weekdays(before[1]) == rule.weekdays)


def _without_scope(scene: Scene, spans: list[str]) -> list[str]:
    """Return the spans without "from now on" and the like, of which the tagger may have marked a part."""
    said = scope.without_words(scene.text)
    return [" ".join(word for word in finding.fold(span).split() if word in said.split()) for span in spans]
