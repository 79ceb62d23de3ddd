"""Writing a plan to the user's CalDAV calendar. Others may see it there, so it takes a tap."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date

from core.actions import Action, Done, Offer, Outcomes
from core.errors import InputError, TactError
from core.events import Publish
from core.features.agenda import appointments
from core.features.agenda.tables import Appointment
from core.i18n import tr
from core.profile import DAY
from core.status.readings import CHAT
from core.store import Store, Turn, sources
from core.store.tables import Message
from core.text import digest

CALDAV = "caldav"

# It takes the user, a uid, the subject, the start and the end, and returns the calendar's name.
CalendarWriter = Callable[[int, str, str, date, date], str]


class PublishPlan(Action):
    plan: int

    def run(self, turn: Turn) -> Outcomes:
        turn.defer(Publish, plan=_open_plan(turn, self.plan).id)
        return []


def offered(turn: Turn, done: Done, plan: Appointment) -> Outcomes:
    """The confirmation, with the offer if there is a calendar to write to."""
    if not sources.of_kind(turn, CALDAV):
        return done
    turn.db.flush()
    question = f"{done.text}\n" + tr("Shall I put it in your calendar too?")
    option = tr("📅 Add to calendar"), PublishPlan(plan=plan.id)
    return [replace(done, silent=True), Offer(question, [option], [f"matter#{plan.id}"])]


@dataclass(frozen=True)
class Publisher:
    store: Store
    write: CalendarWriter

    def publish(self, event: Publish) -> list[Message]:
        """The uid follows from the plan, so a second try after a crash makes no second event."""
        try:
            text = self._write(event)
        except TactError as error:
            text = tr("It is on your agenda, but not in your calendar. {cause}", cause=error)
        with self.store.turn(event.user, event.at) as turn:
            if turn.claim(event):
                turn.say(text)
            return turn.outgoing

    def _write(self, event: Publish) -> str:
        with self.store.turn(event.user, event.at) as turn:
            plan = _open_plan(turn, event.plan)
            when, day = (
                appointments.describe_time(turn, plan),
                plan.starts.astimezone(turn.profile.zone).date(),
            )
        starts, ends = (day, day + DAY) if plan.all_day else (plan.starts, plan.ends)
        uid = f"tact-{digest(f'{turn.user.created_at}/{event.user}/{plan.id}')}"
        name = self.write(event.user, uid, plan.subject, starts, ends)
        return tr("In your calendar “{name}”: {subject}, {when}", name=name, subject=plan.subject, when=when)


def _open_plan(turn: Turn, number: int) -> Appointment:
    plan = turn.owned(Appointment, str(number))
    if plan is None or plan.finished or plan.source != CHAT:
        raise InputError(tr("I found no such event. /week shows what is coming."))
    return plan
