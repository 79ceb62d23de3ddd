"""Deleting a reminder, an event or an item, and leaving out some times of a repeat."""

import re
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import ClassVar, Literal

from core.actions import Action, Done, Outcomes, changes, paging, waiting
from core.actions.answers import Choose, Tell
from core.actions.fields import Hidden
from core.actions.requests import SURE_OF_A_BIG_CHANGE, Request
from core.actions.scene import Scene
from core.features.agenda import appointments, editing, lists, referents, reminders, repeats
from core.features.agenda.changes import Change
from core.features.agenda.referents import EVENT, ITEM, REMINDER, Found, Thing
from core.features.agenda.reminder_actions import MAX_TEXT, CancelReminder, FinishReminder
from core.features.agenda.reminder_list import ShowReminders, no_such_reminder
from core.features.agenda.series_actions import CancelOrSkip, PauseReminder, SkipReminder
from core.features.agenda.tables import Appointment, Reminder, Task
from core.language.i18n import mark, tr, tr_count
from core.language.text import clip
from core.language.times import finding
from core.language.times.absences import Absence
from core.language.times.repeats import Repeat
from core.store import Turn

RINGING = timedelta(minutes=30)  # For so long after a repeat has come, "turn it off" is for that time.


class Delete(Change):
    """Cancel reminders or events, or remove items from a list. Of a repeat, the whole series goes."""

    label: ClassVar[str] = "cancel"
    title: ClassVar[str] = mark("Cancel or skip")

    kind: Hidden[Literal["one", "all", "event", "skip", "pause"]] = "one"
    old: Hidden[str] = ""  # Its time, which tells it from others.
    during: Hidden[str] = ""

    @property
    def sure_from(self) -> float:
        return SURE_OF_A_BIG_CHANGE if self.kind == "all" else super().sure_from

    def step(self, scene: Scene, thing: Thing) -> Action:
        """Return the step for one thing. A repeat that is named in words may be meant for one time only."""
        if thing.table != REMINDER:
            return Change.step(Delete(meant=self.meant), scene, thing)
        is_exact = thing.name in self.which or not repeats.row(scene, thing).series
        return (CancelReminder if is_exact else CancelOrSkip)(which=thing.which)

    def change(self, turn: Turn, row: Task | Appointment) -> Outcomes:
        if isinstance(row, Task):
            lists.close(turn, row, done=False)
            item = clip(row.text, 2 * MAX_TEXT)
            return Done(tr("Removed from {list}: {item}", list=lists.shown(row.list_name), item=item))
        draft = editing.draft_of(row)
        draft.finished = True
        if draft is not row:
            return editing.proposed(turn, row, draft, self.meant)
        when = appointments.describe_time(turn, row)
        taken_off = Done(tr("Taken off your agenda: {subject}, {when}", subject=row.subject, when=when))
        tied = [reminder for reminder in reminders.pending(turn) if reminder.event_id == row.id]
        return [taken_off, *(CancelReminder().change(turn, reminder) for reminder in tied)]

    def heard(self, scene: Scene) -> list[Action]:
        absence = repeats.absence_in(scene, [self.old, self.during], self.words)
        if self.kind in ("skip", "pause"):
            return self._leave_out(scene, absence)
        cancel = partial(self._cancel, scene, absence)
        if absence and absence.names_times and (found := self._repeats_in(scene, absence)).things:
            each = self.kind == "all" and found.sure
            return (
                list(map(cancel, found.things)) if each else repeats.act_on(scene, found, self.words, cancel)
            )
        points = not (self.which or self.place or self.old)
        if self.kind == "all":
            is_everything = points and absence == Absence() and not scene.says_alarm_or_timer
            return [CancelAllReminders()] if is_everything else self._all(scene, absence)
        if points and scene.question and not scene.says_reminder:
            return [waiting.Cancel()]
        if points and scene.reminder_just_came and (came := reminders.last_sent(scene.turn)):
            if came.series and repeats.scope_of(scene, "") == "all":
                return [CancelReminder()]
            if reminders.ends_when_done(came) or reminders.came_lately(scene.turn, came, RINGING):
                return [FinishReminder()]
        tables = [EVENT] if self.kind == "event" else referents.tables_meant(scene, EVENT, ITEM)
        found = referents.find_reminder(scene, tables, self.words, self.place, self.old)
        if self.kind == "event" and not found.things and not points:  # It may be kept as a reminder.
            found = referents.find(scene, [REMINDER], self.words, old=self.old)._replace(sure=False)
        if found.things:
            return [referents.act_on(scene, found, cancel)]
        if self.kind == "event":
            return [Tell(text=tr("I found no such event. /week shows what is coming."))]
        return [no_such_reminder()] if scene.says_reminder else []

    def _repeats_in(self, scene: Scene, absence: Absence) -> Found:
        """Find the reminders of those days, if a repeat is among them and no event is meant."""
        others = referents.find(scene, [EVENT, ITEM], self.words) if self.which else Found([])
        if self.kind == "event" or (others.things and not scene.says_reminder):
            return Found([])
        found = repeats.meant(scene, self.words, repeats.comes_in(scene, absence), self.place)
        return found if any(repeats.row(scene, thing).series for thing in found.things) else Found([])

    def _leave_out(self, scene: Scene, absence: Absence | None) -> list[Action]:
        if not ((absence and absence.names_times) or scene.earlier) and scene.message != scene.text:
            in_the_reason = repeats.absence_in(replace(scene, text=scene.message), [], self.words)
            if in_the_reason and in_the_reason.gaps:  # "I'm off on Friday. Skip the alarm."
                absence = in_the_reason
        found = repeats.meant(scene, self.words, repeats.comes_in(scene, absence or Absence()))
        if not found.things:
            return [no_such_reminder()] if scene.says_reminder else []
        if absence is None:
            return [Tell(text=tr("Give the days, such as: tomorrow, Thursday and Friday, or until 15 June."))]
        action: type[PauseReminder | SkipReminder | CancelOrSkip] = PauseReminder
        if self.kind == "skip":
            action = CancelOrSkip if repeats.scope_of(scene, self.words) == "all" else SkipReminder
        return repeats.act_on(
            scene, found, self.words, lambda thing: action(which=thing.which, absence=absence)
        )

    def _all(self, scene: Scene, absence: Absence | None) -> list[Action]:
        found = Found(referents.open_things(scene.turn, [REMINDER]))
        if self.which or self.old or self.place:
            found = referents.find(scene, [REMINDER], self.words, place=self.place, old=self.old)
        elif absence and absence.gaps:
            found = repeats.meant(scene, "", repeats.comes_in(scene, absence))._replace(sure=False)
        if not found.things:
            return [no_such_reminder()]
        if not found.sure or absence is None:
            return [
                referents.act_on(scene, found._replace(sure=False), partial(self._cancel, scene, absence))
            ]
        things = referents.of_the_kind_said(scene, found.things)
        if things or self.which or self.old or not scene.says_alarm_or_timer:
            if absence.names_times:
                return [self._cancel(scene, absence, thing) for thing in things or found.things]
            return [CancelReminder(which=thing.which) for thing in things or found.things]
        question = tr("None of your reminders is an alarm or a timer. Shall I delete all of them?")
        every = "; ".join(thing.text for thing in found.things[:20])
        return [Choose(question=question, options=[(every, CancelAllReminders())])]

    def _cancel(self, scene: Scene, absence: Absence | None, thing: Thing) -> Action:
        """Return the action for one thing. A repeat ends without a question only if the words say so."""
        rule = repeats.row(scene, thing).rule if thing.table == REMINDER else None
        if rule is None:
            return self.step(scene, thing)
        if absence is None:
            return CancelOrSkip(which=thing.which)
        meant = repeats.scope_of(scene, self.words)
        if meant == "one" or (absence.clocks and rule.minutes and not absence.names_times):
            return SkipReminder(which=thing.which, absence=absence)
        if _names_the_rule(scene, rule) and absence.gaps:
            absence = Absence()
        says_how_often = absence.weekdays and not absence.gaps and not absence.for_rule(rule).weekdays
        if says_how_often or (meant == "all" and not absence.names_times):
            return CancelReminder(which=thing.which)
        return CancelOrSkip(which=thing.which, absence=absence)


class Remove(Request):
    """Take items off a list."""

    label: ClassVar[str] = "remove"
    title: ClassVar[str] = mark("Take off a list")

    item: list[str] = []
    place: str = ""
    name: str = ""

    def actions(self, scene: Scene) -> list[Action]:
        return Delete(which=self.item, place=self.place, name=self.name).on_each_item(scene)


class CancelAllReminders(Action):
    def run(self, turn: Turn) -> Outcomes:
        waiting = reminders.open_texts(turn)
        if not waiting:
            return ShowReminders().run(turn)
        lines = [tr("Cancelled the reminder: {text}", text=clip(one, MAX_TEXT)) for one in waiting.values()]
        outside = any(reminder.outside for reminder in reminders.with_ids(turn, waiting))
        changes.update_many(turn, Reminder, list(waiting), **reminders.CANCELLED)
        count = tr_count("Cancelled {n} reminder.", "Cancelled {n} reminders.", len(waiting))
        return Done(
            "\n".join(lines) if len(waiting) <= paging.SIZE else count, summary=count, outside=outside
        )


def _names_the_rule(scene: Scene, rule: Repeat) -> bool:
    """Return whether the days only say which repeat is meant, as in "my Monday alarm"."""
    before = re.search(r"(\w+) (?:alarm|reminder)\W*$", scene.text)
    return bool(before and finding.weekdays(before[1]) == rule.weekdays)
