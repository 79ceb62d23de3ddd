"""Giving reminders, events and tasks a new time."""

import re
from datetime import datetime, timedelta
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from core.actions import Action
from core.actions.answers import Choose, Tell
from core.actions.requests import Request
from core.actions.scene import Scene
from core.errors import InputError
from core.features.agenda import details, editing, referents, reminders, repeats, scheduling
from core.features.agenda.changes import AboutThings, SetDueDay, Spans, called, requiring
from core.features.agenda.event_actions import MoveEvent, start_and_length
from core.features.agenda.referents import EVENT, ITEM, REMINDER, Found, Thing
from core.features.agenda.reminder_actions import MoveReminder, SetReminder
from core.features.agenda.reminder_list import no_such_reminder
from core.features.agenda.reminding import Remind
from core.features.agenda.repeat_moves import RepeatMove, shifted
from core.features.agenda.tables import Appointment, Reminder, Task
from core.language.i18n import mark, tr
from core.language.text import unless_none
from core.language.times import finding, scope
from core.language.times.durations import duration
from core.language.times.when import When
from core.profile import DAY

HALF_A_MONTH = 15 * DAY
# "An hour later" counts from the thing's own time, and not from now.
_WAY = re.compile(
    r"(?P<later>^\+|later|später|позже)|(?P<earlier>^-|earlier|sooner|früher|раньше)", re.IGNORECASE
)


class Move(AboutThings):
    """Reschedule reminders, events or tasks, or give a reminder a new repeat. A day alone keeps the time."""

    model_config = requiring("which", "when")
    label: ClassVar[str] = "move"
    title: ClassVar[str] = mark("Move")

    when: Annotated[Spans, Field(description="A time, a length if later or earlier, or none for a task")] = []
    kind: Annotated[Literal["to", "later", "earlier"], called("how", "kind")] = "to"
    old: str = Field(default="", description="Of a repeat, the one day to move, or: from DAY")

    def exact(self, scene: Scene) -> list[Action]:
        phrase = " ".join(self.when)
        if (
            self.kind == "to"
            and (way := _WAY.search(phrase))
            and duration(rest := _WAY.sub("", phrase).strip())
        ):
            return self.with_(kind=way.lastgroup, when=[rest]).exact(scene)
        if self.kind != "to" and not self._shift(scene):
            raise InputError(tr("Give a length, such as: 45 min, or 2 hours."))
        if scope.of(self.old) == "all" and not scope.without_words(self.old):  # "From now on".
            return self.with_(old="from today").exact(scene)
        repeats.absence_given(scene, self.old)
        return super().exact(scene)

    def heard(self, scene: Scene) -> list[Action]:
        said = self._said(scene)
        points = not (self.which or self.place or self.old)
        if points and isinstance(scene.question, MoveReminder):
            return [scene.question.with_(when=said, is_answer=True)]
        if points and scene.reminder_just_came and (came := reminders.last_sent(scene.turn)):
            return [self.step(scene, Thing(REMINDER, came.id, came.text))]
        found = referents.find_reminder(
            scene, referents.tables_meant(scene, EVENT, ITEM), self.words, self.place, self.old
        )
        if self.old and not (found.things and found.sure) and (repeating := self._repeats_then(scene)).things:
            found = repeating
        if points and not found.things and self.kind != "to":  # "Two more minutes" goes to a running timer.
            found = Found(referents.timers(scene.turn))
        if found.things:
            return [self.act_on(scene, found)]
        if not scene.says_reminder:
            return []
        if self.kind == "to" and said.given:
            new = (" ".join([self.words, *self.when]).strip(), SetReminder(text=self.words, when=said))
            return [Choose(question=tr("I found no such reminder. Shall I set a new one?"), options=[new])]
        return [no_such_reminder()]

    def joined_to(self, earlier: Request) -> Request | None:
        """A second thought about a new reminder gives it two times, so Tact asks which."""
        if isinstance(earlier, Remind) and not self.which:
            return earlier.model_copy(update={"when": [*earlier.when, *self.when]})
        return None

    def _repeats_then(self, scene: Scene) -> Found:
        """Find a repeat by a time of its own that is far ahead, or has just come."""
        found = repeats.meant(scene, self.words, lambda reminder: reminder.series)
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

    def _said(self, scene: Scene) -> When:
        if scene.by_model and self.kind == "to":
            return scene.time(" ".join(self.when))
        return scene.when(self.when) or scene.when(_without_scope(scene, self.when)) or When()

    def step(self, scene: Scene, thing: Thing) -> Action:
        row, phrase = thing.row(scene.turn), " ".join(self.when)
        if isinstance(row, Task) and scene.by_model and phrase and not unless_none(phrase):
            return SetDueDay(which=[row.ref], due=None)
        said, shift = self._said(scene), self._shift(scene)
        if isinstance(row, Reminder) and (series := row.series):
            said = self._near(scene, said, row.next_time)
            return RepeatMove(scene, row, series, said, shift).action(self.words, self.old, self.when)
        times = referents.times_of(scene.turn, thing)
        if shift and times:
            said = shifted(times[0], shift)
            said = said._replace(clock=None) if thing.table != REMINDER and not shift.seconds else said
        elif times and (week := details.week_of(phrase, scene.turn.local, scene.language)):
            same_day = week[0] + (times[0].weekday() - week[0].weekday()) % 7 * DAY
            said = said._replace(days=(same_day,)) if same_day <= week[1] else said
        if isinstance(row, Reminder):
            return MoveReminder(which=thing.which, when=said)
        if times and said.days and said.days[0] == scene.turn.today < times[0].date():
            said = said._replace(days=said.days[-1:])  # On a Monday, "to Monday" puts a later thing off.
        if isinstance(row, Appointment):
            said, length = (said, None) if shift else start_and_length(scene, said, phrase)
            return MoveEvent(event=row.id, when=said, length=length, meant=editing.scope_in(scene, row))
        if times and not said.ending and (row.due_time or said.has_time_of_day):
            said = scheduling.moved(said, times[0])
        if due := details.due_of(said, scene.turn.local):
            return SetDueDay(which=[row.ref], due=due[0], due_time=due[1])
        if scene.by_model:
            raise InputError(tr("Give a day, as in: move it to Friday."))
        return Tell(text=tr("Give a day, as in: move it to Friday."))


def _without_scope(scene: Scene, spans: list[str]) -> list[str]:
    """Return the spans without "from now on" and the like, of which the tagger may have marked a part."""
    said = scope.without_words(scene.text)
    return [" ".join(word for word in finding.fold(span).split() if word in said.split()) for span in spans]
