"""Reminders that come ahead of an appointment, and move when it does."""

from pydantic import TypeAdapter
from sqlmodel import col, or_, select

from core.features.agenda import appointments
from core.features.agenda.tables import Appointment, Reminder
from core.language.times.when import When
from core.store import Turn

_LEAD = TypeAdapter(When)


def event_named(turn: Turn, said: When, text: str) -> Appointment | None:
    """Return the appointment of "an hour before the dentist", unless the words give it another time."""
    event = appointments.next_named(turn, text, said.days) if said.lead else None
    return event if event and can_follow(turn, said, event) else None


def can_follow(turn: Turn, said: When, event: Appointment) -> bool:
    """Whether the words give a time ahead of the event, and no other time for the event itself."""
    if not said.lead or said.repeat or said.span:
        return False
    if said.lead.in_days or said.clock is None:
        return said.lead.in_days or not event.all_day
    return event.starts.astimezone(turn.profile.zone).time() in said.clock.times(said.part)


def ahead_of(turn: Turn, event: Appointment, said: When) -> When:
    """Complete the words with the event's day, and with its time unless they have one of their own."""
    starts = event.starts.astimezone(turn.profile.zone)
    has_its_own = said.has_time_of_day and said.lead and said.lead.in_days
    on_the_day = said._replace(days=(starts.date(),))
    if has_its_own:
        return on_the_day
    return on_the_day._replace(part=None).at(appointments.DAY_STARTS if event.all_day else starts.time())


def tie(reminder: Reminder, event: Appointment, said: When) -> None:
    reminder.event_id, reminder.event_at = event.id, event.starts
    reminder.lead = _LEAD.dump_json(said._replace(days=None)).decode()


def hand_over(turn: Turn, plan: Appointment, event: Appointment) -> None:
    """Tie a plan's reminders to the calendar's event that takes its place."""
    turn.db.flush()
    tied = select(Reminder).where(Reminder.user_id == turn.user.id, Reminder.event_id == plan.id)
    for reminder in turn.db.exec(tied).all():
        reminder.event_id = event.id


def event_of(turn: Turn, reminder: Reminder) -> Appointment | None:
    """Return the appointment that it follows, if that is still on the agenda."""
    event = turn.owned(Appointment, str(reminder.event_id)) if reminder.event_id else None
    return None if event is None or event.finished else event


def follow_events(turn: Turn) -> list[Reminder]:
    """Move the reminders whose events have moved, and return them. One that has come already comes again."""
    tied = select(Reminder).where(Reminder.user_id == turn.user.id, col(Reminder.event_id).is_not(None))
    live = or_(col(Reminder.due).is_not(None), col(Reminder.event_at) > turn.at - appointments.NEAR)
    return [reminder for reminder in turn.db.exec(tied.where(live)).all() if _follow(turn, reminder)]


def _follow(turn: Turn, reminder: Reminder) -> bool:
    event = event_of(turn, reminder) or _successor(turn, reminder)
    if event is None or reminder.lead is None:
        return False
    if reminder.event_id != event.id:
        reminder.event_id = event.id
    if event.starts == reminder.event_at:
        return False
    reminder.event_at = event.starts
    due = ahead_of(turn, event, _LEAD.validate_json(reminder.lead)).moments(turn.local)[0]
    if due <= turn.at and not reminder.due:
        return False
    reminder.due, reminder.snoozed = max(due, turn.at), None
    return True


def _successor(turn: Turn, reminder: Reminder) -> Appointment | None:
    """Find the event again on its day, after its calendar was read afresh."""
    if not (reminder.due and reminder.event_at):
        return None
    return appointments.next_named(
        turn, reminder.text, [reminder.event_at.astimezone(turn.profile.zone).date()]
    )
