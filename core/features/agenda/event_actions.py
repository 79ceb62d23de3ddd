"""Adding, moving and cancelling an event. Tact changes none that is in a calendar."""

from typing import ClassVar

from core.actions import Action, Ask, Done, Outcomes, Question
from core.actions.waiting import cancel_button
from core.errors import InputError
from core.features.agenda import appointments, publishing, reminders, ties
from core.features.agenda.appointments import NotePlan
from core.features.agenda.reminder_actions import CancelReminder, promise
from core.features.agenda.tables import Appointment
from core.language.i18n import tr
from core.language.times import finding
from core.language.times.when import When
from core.status.readings import CHAT
from core.store import Turn


class EventQuestion(Question):
    """It asks for the time if it has none."""

    goes_first: ClassVar[bool] = True

    when: When = When()

    def answered(self, turn: Turn, text: str) -> Action | None:
        said = finding.read(text, turn.local)
        return None if said is None else self.with_(when=said)

    def unanswered(self, turn: Turn) -> str:
        return tr("I heard no time in that, so your agenda stays as it was.")

    def ask(self) -> Ask:
        return Ask(tr("When is it? For example: Friday at 3pm."), self, [[cancel_button()]])


class AddEvent(EventQuestion):
    subject: str

    def run(self, turn: Turn) -> Outcomes:
        planned = appointments.planned(self.subject, self.when, turn.local)
        if planned is None:
            return self.ask()
        plan = NotePlan(planned=planned).store(turn)
        return publishing.offered(turn, Done(appointments.confirmation(turn, plan)), plan)


class MoveEvent(EventQuestion):
    event: int

    def run(self, turn: Turn) -> Outcomes:
        """What the words leave out stays as it was: the day, the time of day and the length."""
        event, said = _own(turn, self.event), self.when
        old = event.starts.astimezone(turn.profile.zone)
        if said.given and not (said.days or said.span):
            said = said._replace(days=(old.date(),))
        elif said.days and not (said.has_time_of_day or event.all_day):
            said = said.at(old.time())
        planned = appointments.planned(event.subject, said, turn.local)
        if planned is None:
            return self.ask()
        ends = (
            planned.ends if event.all_day or planned.all_day else planned.starts + (event.ends - event.starts)
        )
        event.starts, event.ends, event.all_day, event.raised_at = planned.starts, ends, planned.all_day, None
        followed = [promise(turn, reminder) for reminder in ties.follow_events(turn)]
        return [Done(appointments.confirmation(turn, event)), *followed]


class CancelEvent(Action):
    event: int

    def run(self, turn: Turn) -> Outcomes:
        event = _own(turn, self.event)
        event.finished = True
        when = appointments.describe_time(turn, event)
        taken_off = Done(tr("Taken off your agenda: {subject}, {when}", subject=event.subject, when=when))
        tied = [reminder for reminder in reminders.pending(turn) if reminder.event_id == event.id]
        return [taken_off, *(CancelReminder().change(turn, reminder) for reminder in tied)]


def _own(turn: Turn, number: int) -> Appointment:
    event = turn.owned(Appointment, str(number))
    if event is None or event.finished:
        raise InputError(tr("I found no such event. /week shows what is coming."))
    if event.source != CHAT:
        raise InputError(
            tr(
                "“{subject}” is from your calendar, which I only read. Change it there.",
                subject=event.subject,
            )
        )
    return event
