"""Writing a plan to the user's CalDAV calendar, and deleting it there when the plan is undone.

Others may see it there, so the writing takes a tap.
"""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, tzinfo
from typing import ClassVar, NamedTuple, Protocol

from sqlmodel import Field, SQLModel, select

from core.actions import Action, Done, Effect, Offer, Outcomes, Show, changes
from core.errors import InputError, TactError
from core.events import Publish
from core.features.agenda import appointments, calendars
from core.features.agenda.calendars import CALENDAR, Calendars
from core.features.agenda.tables import Appointment
from core.language import words
from core.language.i18n import tr
from core.language.text import digest
from core.profile import DAY
from core.status.readings import CHAT, one_line
from core.store import Store, Turn, source_health, sources
from core.store.tables import NOT_EXPORTED, Message

CALDAV = "caldav"


class Written(NamedTuple):
    """Where an event went."""

    calendar: str  # Its id in the account.
    name: str  # The calendar's.
    url: str
    etag: str  # Empty if the server gives none.
    uid: str


@dataclass(frozen=True)
class EventChange:
    """What is to change in an event. What is None stays."""

    uid: str = ""
    instance: datetime | None = None  # See `Planned`.
    whole_series: bool = False
    cancels: bool = False
    subject: str | None = None
    place: str | None = None
    times: tuple[datetime, datetime] | None = None
    days: tuple[date, date] | None = None  # It lasts all day, and ends before the second.


class Resource(NamedTuple):
    """An event's document on the server."""

    address: str
    etag: str  # That it is expected to have now. Empty if it is expected to be gone.
    content: str


class CalendarWriter(Protocol):
    """Each failure is a `TactError`."""

    def add(
        self, user: int, uid: str, subject: str, starts: date, ends: date, place: str
    ) -> tuple[str, Written]:
        """Write an event to the chosen calendar, and return the key of its source with its place there."""

    def remove(self, user: int, source: str, url: str, etag: str) -> None:
        """Delete an event, unless it has changed since."""

    def edit(
        self, user: int, source: str, url: str, etag: str, change: EventChange, zone: tzinfo
    ) -> tuple[str, str]:
        """Change an event unless it has changed since. Return its earlier document, and its new ETag."""

    def restore(self, user: int, source: str, resource: Resource) -> str:
        """Put an earlier document back unless the event has changed since. Return its new ETag."""

    def read(self, user: int, source: str, now: datetime) -> Calendars | None:
        """Read an account's calendars now. None if that fails."""


class Publication(SQLModel, table=True):
    """A plan that Tact has written to a calendar."""

    __table_args__ = ({"info": NOT_EXPORTED},)

    user_id: int = Field(foreign_key="user.id", primary_key=True)
    plan: int = Field(primary_key=True)  # The id that it had, by which an undo step knows it.
    event: int  # The id of the calendar's event that took its place.
    source: str
    url: str
    etag: str


class PublishPlan(Action):
    plan: int

    def run(self, turn: Turn) -> Outcomes:
        plan = _open_plan(turn, self.plan)
        if plan is None:
            raise InputError(tr("I found no such event. /week shows what is coming."))
        turn.defer(Publish, plan=plan.id)
        return []


class ChooseCalendar(Action):
    """List the calendars that new events can go to, or choose one by its name."""

    effect = Effect.UNDOABLE
    command: ClassVar[str] = "calendar"

    name: str = ""

    def run(self, turn: Turn) -> Outcomes:
        known = _writable(turn)
        if not known:
            raise InputError(tr("You have no CalDAV calendar. /source shows how to connect one."))
        exact = [
            origin for origin, name in known.items() if self.name.casefold() in (origin, name.casefold())
        ]
        named = exact or [
            origin for origin, name in known.items() if self.name and words.names(name, self.name)
        ]
        if len(named) == 1:
            turn.edit_profile(calendar=named[0])
            return Done(tr("New events go to “{name}”.", name=known[named[0]]))
        lines = [
            f"{'✓' if origin == turn.profile.calendar else '•'} {name}" for origin, name in known.items()
        ]
        choices = [(name, ChooseCalendar(name=origin)) for origin, name in known.items()]
        return Show(
            "\n".join([tr("Choose one for new events, as in /calendar NAME:"), *lines]), offers=choices
        )


def _writable(turn: Turn) -> dict[str, str]:
    """Return the name of each, by its origin."""
    return {
        calendars.origin_of(account.key, calendar): one_line(name)
        for account in source_health.of_kinds(turn, CALDAV)
        for calendar, name in account.writable.items()
    }


def offered(turn: Turn, done: Done, plan: Appointment) -> Outcomes:
    """The confirmation, with the offer if there is a calendar to write to."""
    if not sources.of_kind(turn, CALDAV):
        return done
    turn.db.flush()
    question = f"{done.text}\n" + tr("Shall I put it in your calendar too?")
    if len(known := _writable(turn)) > 1 and turn.profile.calendar not in known:
        question += " " + tr("/calendar chooses which.")
    option = tr("📅 Add to calendar"), PublishPlan(plan=plan.id)
    return [replace(done, silent=True), Offer(question, [option], [plan.ref])]


@dataclass(frozen=True)
class Publisher:
    store: Store
    writer: CalendarWriter

    def publish(self, event: Publish) -> list[Message]:
        """Write the plan or, if it was undone, delete it. To do either twice after a crash does no harm."""
        return self._withdraw(event) if event.undone else self._write(event)

    def _write(self, event: Publish) -> list[Message]:
        with self.store.turn(event.user, event.at) as turn:
            plan = _open_plan(turn, event.plan)
            if plan is None:  # It was undone or written while this waited.
                turn.claim(event)
                return []
            when = appointments.describe_time(turn, plan)
            first, last = appointments.days_of(turn, plan)
        starts, ends = (first, last + DAY) if plan.all_day else (plan.starts, plan.ends)
        uid = f"tact-{digest(f'{turn.user.created_at}/{event.user}/{plan.id}')}"
        try:
            source, written = self.writer.add(event.user, uid, plan.subject, starts, ends, plan.place)
        except TactError as error:
            return self._say(
                event, tr("It is on your agenda, but not in your calendar. {cause}", cause=error)
            )
        with self.store.turn(event.user, event.at) as turn:
            if turn.claim(event):
                _record(turn, plan, source, written)
                text = tr("In your calendar “{name}”: {subject}, {when}")
                turn.say(text.format(name=one_line(written.name), subject=plan.subject, when=when))
            return turn.outgoing

    def _withdraw(self, event: Publish) -> list[Message]:
        with self.store.turn(event.user, event.at) as turn:
            publication = turn.db.get(Publication, (event.user, event.plan))
        if publication is None:
            return self._say(event, tr("It is still in your calendar. Please delete it there."))
        try:
            self.writer.remove(event.user, publication.source, publication.url, publication.etag)
        except TactError as error:
            text = tr("It is still in your calendar. Please delete it there.")
            return self._say(event, f"{text} {error}")
        with self.store.turn(event.user, event.at) as turn:
            if turn.claim(event):
                shown = turn.owned(Appointment, str(publication.event))
                for row in filter(None, [shown, turn.db.get(Publication, (event.user, event.plan))]):
                    turn.db.delete(row)
                turn.say(tr("It is gone from your calendar too."))
            return turn.outgoing

    def _say(self, event: Publish, text: str) -> list[Message]:
        with self.store.turn(event.user, event.at) as turn:
            if turn.claim(event):
                turn.say(text)
            return turn.outgoing


def _record(turn: Turn, plan: Appointment, source: str, written: Written) -> None:
    """Show the plan as the calendar's event from now on, as the next reading would."""
    starts, ends = plan.starts, plan.ends
    if plan.all_day:
        first, last = appointments.days_of(turn, plan)
        starts, ends = (datetime.combine(day, time(), turn.profile.zone) for day in (first, last + DAY))
    event = _in_calendar(turn, plan.subject, starts)
    current = turn.owned(Appointment, str(plan.id))
    was_undone = current is None and event is None
    if event is None:
        origin = calendars.origin_of(source, written.calendar)
        event = Appointment(
            **plan.model_dump(include={"user_id", "subject", "all_day", "place", "outside"}),
            source=CALENDAR,
            origin=origin,
            uid=written.uid,
            address=written.url,
            etag=written.etag,
            starts=starts,
            ends=ends,
        )
        turn.db.add(event)
        turn.db.flush()
    if current:
        calendars.replace_plan(turn, current, event)
    where = {"source": source, "url": written.url, "etag": written.etag}
    turn.db.merge(Publication(user_id=plan.user_id, plan=plan.id, event=event.id, **where))
    if was_undone:
        turn.defer(Publish, plan=plan.id, undone=True)


def _follow_undo(turn: Turn, plan: changes.Values) -> None:
    """Have an undone plan deleted from the calendar, or the user told that it is still there."""
    starts = datetime.fromisoformat(plan["starts"])
    is_ours = turn.db.get(Publication, (turn.user.id, plan["id"])) is not None
    if is_ours or _in_calendar(turn, plan["subject"], starts):
        # One undo can remove several plans, and an edit drops the waiting work that has its origin.
        own_turn = replace(turn, event_id=f"{turn.event_id}/{plan['id']}", origin="")
        own_turn.defer(Publish, plan=plan["id"], undone=True)


changes.AFTER_REMOVAL[str(Appointment.__tablename__)] = _follow_undo


def _in_calendar(turn: Turn, subject: str, starts: datetime) -> Appointment | None:
    query = select(Appointment).where(Appointment.user_id == turn.user.id, Appointment.source == CALENDAR)
    return turn.db.exec(query.where(Appointment.subject == subject, Appointment.starts == starts)).first()


def _open_plan(turn: Turn, number: int) -> Appointment | None:
    plan = turn.owned(Appointment, str(number))
    return plan if plan and not plan.finished and plan.source == CHAT else None
