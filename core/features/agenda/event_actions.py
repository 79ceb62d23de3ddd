"""Adding and moving an event."""

from datetime import time, timedelta
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from core.actions import Action, Ask, Effect, Outcomes, Question
from core.actions.fields import Hidden
from core.actions.requests import Request
from core.actions.scene import Scene
from core.actions.waiting import cancel_button
from core.errors import InputError
from core.events import Planned
from core.features.agenda import appointments, details, editing, publishing, referents, ties
from core.features.agenda.changes import SetDueDay, Spans, requiring
from core.features.agenda.referents import EVENT, ITEM
from core.features.agenda.reminder_actions import MAX_TEXT, SetReminder, promise
from core.features.agenda.tables import Appointment
from core.features.beliefs import Remember
from core.language import words
from core.language.i18n import mark, tr
from core.language.text import check_length
from core.language.times import finding
from core.language.times.scope import Scope
from core.language.times.when import When
from core.profile import DAY
from core.status.readings import CHAT, one_line
from core.store import Turn


class AddEvent(Request):
    """Put an appointment, meeting or trip on the agenda. Without a time of day, it lasts all day."""

    model_config = requiring("what", "when")
    label: ClassVar[str] = "plan"
    title: ClassVar[str] = mark("Add to the agenda")
    effect = Effect.UNDOABLE

    kind: Hidden[Literal["order", "told", "moved"]] = "order"  # The last two are said in passing.
    what: str = ""
    when: Annotated[Spans, Field(description="Its start, in words or ISO")] = []
    end: str = Field(default="", description="A time, the last day, or a length")
    where: str = ""
    whom: str = Field(default="", description="Whose it is, if not the user's")

    @property
    def is_order(self) -> bool:
        return self.kind == "order"

    def actions(self, scene: Scene) -> list[Action]:
        said = scene.time(" ".join(self.when)) if scene.by_model else scene.when(self.when) or When()
        whom = details.person(self.whom) if self.is_order else details.whom_in(scene, self.what, self.when)
        if whom is None or not (self.what or self.is_order):
            return []
        subject = details.with_whom(self.what or tr("Appointment"), whom)
        if said.repeat and not self.is_order:
            return [Remember(sentence=scene.text, quote=scene.message)]
        if said.repeat and (self.end or self.where):
            raise InputError(tr("An event cannot repeat. Set a repeating reminder, or add each date."))
        if said.repeat:
            return [SetReminder(text=subject, when=said)]
        if self.kind == "moved" and (move := self._move(scene, said)):
            return [move]
        said, length = start_and_length(scene, said, " ".join(self.when))
        plan = appointments.planned(subject, said, scene.turn.local)
        if not (plan or self.is_order):
            return []
        length = self._length(scene, plan) if plan and self.end else length
        fields = {"where": self.where, "whom": whom, "kind": self.kind}
        return [ScheduleEvent(subject=subject, when=said, length=length).with_(**fields)]

    def _move(self, scene: Scene, said: When) -> Action | None:
        found = referents.find(scene, [ITEM, EVENT], self.what)
        known = found.things[0] if found.sure and len(found.things) == 1 else None
        if known and known.table == EVENT and said.given:
            return MoveEvent(event=known.id, when=said)
        if known and known.table == ITEM and (due := details.due_of(said, scene.turn.local)):
            return SetDueDay(which=[known.name], due=due[0], due_time=due[1])
        return None

    def _length(self, scene: Scene, plan: Planned) -> timedelta:
        """Read `end`. A time of day or a length counts from the start."""
        now, start = scene.turn.local, plan.starts.astimezone(scene.turn.profile.zone)
        start = start.replace(hour=0, minute=0) if plan.all_day else start
        said = scene.when([self.end])
        if said and said.days:
            stretches = filter(None, (finding.stretch(self.end, at, scene.language) for at in (now, start)))
            ends = (stretch[0 if said.clock else 1] for stretch in stretches)
            length = next((end - start for end in ends if end > start), None)
        else:
            length = finding.time_until(self.end, start, scene.language)
        if length is None:
            raise InputError(tr("Give an end after the start, or a length such as 2 hours."))
        if plan.all_day and length < DAY - appointments.USUAL_LENGTH:
            raise InputError(tr("When is it? For example: Friday at 3pm."))
        return length


class EventQuestion(Question):
    """It asks for the time if it has none."""

    goes_first: ClassVar[bool] = True

    when: When = When()
    length: timedelta | None = None

    def answered(self, turn: Turn, text: str) -> Action | None:
        said = finding.read(text, turn.local)
        return None if said is None else self.with_(when=said)

    def unanswered(self, turn: Turn) -> str:
        return tr("I heard no time in that, so your agenda stays as it was.")

    def ask(self) -> Ask:
        return Ask(tr("When is it? For example: Friday at 3pm."), self, [[cancel_button()]])


class ScheduleEvent(EventQuestion):
    """Store a plan. It takes the place of the same one at that time or, if it has moved, at any."""

    subject: str
    where: str = ""
    whom: str = ""
    kind: Literal["order", "told", "moved"] = "order"

    def run(self, turn: Turn) -> Outcomes:
        check_length(self.subject + self.where, MAX_TEXT)
        planned = appointments.planned(one_line(self.subject, MAX_TEXT), self.when, turn.local)
        if planned is None:
            return self.ask()
        plan = self._earlier(turn, planned) or Appointment(
            user_id=turn.user.id, source=CHAT, **planned._asdict()
        )
        plan.starts, plan.ends, plan.all_day = planned.starts, planned.ends, planned.all_day
        plan.place, plan.whom, plan.raised_at = one_line(self.where, MAX_TEXT) or plan.place, self.whom, None
        plan.busy = not (self.whom and plan.all_day)
        appointments.set_length(plan, self.length)
        turn.db.add(plan)
        done = appointments.confirmation(turn, plan)
        return publishing.offered(turn, done, plan) if self.kind == "order" else done

    def _earlier(self, turn: Turn, planned: Planned) -> Appointment | None:
        zone, wanted = turn.profile.zone, set(words.stems(planned.subject))
        for plan in appointments.unfinished(turn):
            its = set(words.stems(plan.subject))
            same_day = plan.starts.astimezone(zone).date() == planned.starts.astimezone(zone).date()
            same_time = same_day and (plan.all_day or plan.starts == planned.starts)
            is_same = plan.whom == self.whom and (wanted <= its or its <= wanted)
            if plan.source == CHAT and is_same and (self.kind == "moved" or same_time):
                return plan
        return None


class MoveEvent(EventQuestion):
    """Move a plan. What the words leave out stays as it was: the day, the time of day and the length."""

    event: int
    meant: Scope | None = None  # Of a calendar's series.

    def run(self, turn: Turn) -> Outcomes:
        stored, said = turn.owned(Appointment, str(self.event)), self.when
        if stored is None or stored.finished:
            raise InputError(tr("I found no such event. /week shows what is coming."))
        event = editing.draft_of(stored)
        first, last = appointments.days_of(turn, event)
        if said.given and not (said.days or said.span):
            said = said._replace(days=(first,))
        elif said.days and not (said.has_time_of_day or event.all_day):
            said = said.at(event.starts.astimezone(turn.profile.zone).time())
        planned = appointments.planned(event.subject, said, turn.local)
        if planned is None:
            return self.ask()
        length = last - first + DAY if event.all_day else event.ends - event.starts
        kept = length if event.all_day == planned.all_day else None
        event.starts, event.ends, event.all_day = planned.starts, planned.ends, planned.all_day
        event.raised_at = None
        appointments.set_length(event, self.length or kept)
        if event is not stored:
            return editing.proposed(turn, stored, event, self.meant)
        followed = [promise(turn, reminder) for reminder in ties.follow_events(turn)]
        return [appointments.confirmation(turn, event), *followed]


def start_and_length(scene: Scene, said: When, phrase: str) -> tuple[When, timedelta | None]:
    """Split "Friday from 3 to 5" or "6 to 8 March". The length is None unless the words give an end."""
    stretch = finding.stretch(phrase, scene.turn.local, scene.language)
    if stretch is None or said.repeat:
        return said, None
    start, end = stretch
    if said.clock:
        # A question about "at 3" is about an hour, and one about "after 6" about the rest of the day.
        is_open = start not in said._replace(ending=None).moments(scene.turn.local)
        is_open |= end.time() == time() and not finding.has_end(phrase, scene.turn.local, scene.language)
        has_end = end - start != appointments.USUAL_LENGTH and not is_open
        return (said._replace(ending=None), end - start) if has_end or said.ending else (said, None)
    if said.days and said.ending:
        return When(days=(start.date(),)), end - start
    return said, None
