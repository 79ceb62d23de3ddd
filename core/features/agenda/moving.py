"""Moving and renaming a reminder, an event or an item."""

from datetime import datetime, timedelta
from typing import ClassVar, Literal

from core.actions import Action
from core.actions.answers import Choose, Tell
from core.actions.requests import Request
from core.actions.scene import Scene
from core.features.agenda import details, referents, reminders, repeats
from core.features.agenda.event_actions import MoveEvent
from core.features.agenda.referents import EVENT, ITEM, REMINDER, Found, Thing
from core.features.agenda.reminder_actions import (
    MoveReminder,
    RewordReminder,
    SetReminder,
)
from core.features.agenda.reminding import Remind, no_such_reminder
from core.features.agenda.repeat_moves import RepeatMove, shifted
from core.features.agenda.task_actions import RenameTask, SetDueDay
from core.language.i18n import mark, tr
from core.language.times import finding, scope
from core.language.times.durations import duration
from core.language.times.when import When
from core.profile import DAY

HALF_A_MONTH = 15 * DAY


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
        found = referents.find_reminder(
            scene, referents.tables_meant(scene, EVENT, ITEM), self.which, self.place, self.old
        )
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

    def _near(self, scene: Scene, said: When, due: datetime) -> When:
        """Take a bare day of the month, such as "the 3rd", for the one nearest to the time that moves."""
        start = (due - HALF_A_MONTH).astimezone(scene.turn.profile.zone)
        if not said.days or start <= scene.turn.at:
            return said
        # "Tomorrow" and "Friday" depend on the day from which they are read, and "the 3rd" does not.
        one, other = (finding.read_all(self.when, now, scene.language) for now in (start, start - DAY))
        days = [*((one and one.days) or ())[:1], *((other and other.days) or ())[:1]]
        return one if one and [day.day for day in days] == [said.days[0].day] * 2 else said

    def _move(self, scene: Scene, thing: Thing, said: When) -> Action:
        shift = self._shift(scene)
        if thing.table == REMINDER and (series := (reminder := repeats.row(scene, thing)).series):
            said = self._near(scene, said, reminder.next_time)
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
        found = referents.find_reminder(
            scene, referents.tables_meant(scene, ITEM), self.which, self.place, self.old
        )
        if not found.things:
            return [no_such_reminder()] if scene.says_reminder else []
        if not self.what:
            return [Tell(text=tr("Give the new words too, as in: rename it to call the bank."))]

        def rename(thing: Thing) -> Action:
            action = RewordReminder if thing.table == REMINDER else RenameTask
            text = self.what.strip('"“”«»')
            return action(which=thing.which, text=f"{thing.text}, {text}" if self.kind else text)

        return [referents.act_on(scene, found, rename)]


def _without_scope(scene: Scene, spans: list[str]) -> list[str]:
    """Return the spans without "from now on" and the like, of which the tagger may have marked a part."""
    said = scope.without_words(scene.text)
    return [" ".join(word for word in finding.fold(span).split() if word in said.split()) for span in spans]
