"""Events from the user's calendar, and plans that they mention in chat."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta

from sqlmodel import col, select

from core.actions import Action, Done, Finished, Outcomes
from core.events import Planned
from core.features.agenda import matching
from core.features.agenda.tables import Appointment
from core.language import i18n, words
from core.language.i18n import tr
from core.language.times import wording
from core.language.times.when import When
from core.profile import DAY
from core.status.readings import CHAT, one_line
from core.store import Turn

ASKED_ABOUT_FOR = timedelta(hours=48)  # After its end.
NEAR = 8 * DAY  # Talk of a calendar's event is about one within this time.
CALENDAR_PAST, CALENDAR_AHEAD = 31 * DAY, 366 * DAY  # How much of a calendar is kept.
DAY_STARTS, DAY_ENDS = time(9), time(18)  # For a plan or a task with no time of day.
USUAL_LENGTH = timedelta(hours=1)


class NotePlan(Action):
    planned: Planned
    moved: bool = False  # It is said of a known plan, so it replaces one of that name on another day.

    def run(self, turn: Turn) -> Outcomes:
        return Done(confirmation(turn, self.store(turn)))

    def store(self, turn: Turn) -> Appointment:
        planned = self.planned._replace(subject=one_line(self.planned.subject))
        plan = self._earlier(turn) or Appointment(user_id=turn.user.id, source=CHAT, **planned._asdict())
        plan.starts, plan.ends, plan.all_day = planned.starts, planned.ends, planned.all_day
        plan.raised_at = None
        turn.db.add(plan)
        return plan

    def _earlier(self, turn: Turn) -> Appointment | None:
        zone, wanted = turn.profile.zone, set(words.stems(self.planned.subject))
        for plan in unfinished(turn):
            its = set(words.stems(plan.subject))
            same_day = plan.starts.astimezone(zone).date() == self.planned.starts.astimezone(zone).date()
            same_time = same_day and (plan.all_day or plan.starts == self.planned.starts)
            if plan.source == CHAT and (wanted <= its or its <= wanted) and (self.moved or same_time):
                return plan
        return None


class CloseAppointment(Action):
    """It is over, or called off."""

    appointment: int

    def run(self, turn: Turn) -> Outcomes:
        closed = turn.db.get_one(Appointment, self.appointment)
        closed.finished = True
        return Done(tr("Closed: {name}. I won't bring it up again.", name=closed.subject), silent=True)


def planned(subject: str, said: When, now: datetime) -> Planned | None:
    """None unless the words give one time or day, and that is still to come."""
    if said.repeat or said.lead:
        return None
    if said.span and not said.span % DAY:
        said = said._replace(span=None, days=(now.date() + said.span,))
    if starts := next((moment for moment in said.moments(now) if moment > now), None):
        return Planned(subject, starts, starts + USUAL_LENGTH)
    # Two days are a weekday that may be today's or next week's. More are a vague time, such as "next week".
    if not said.days or len(said.days) > 2 or said.days[-1] < now.date() or said.clock:
        return None
    first, last = (
        datetime.combine(said.days[-1], one, now.tzinfo).astimezone(UTC) for one in (DAY_STARTS, DAY_ENDS)
    )
    return Planned(subject, first, max(last, now + USUAL_LENGTH), all_day=True)


def confirmation(turn: Turn, plan: Appointment) -> str:
    return tr("On your agenda: {subject}, {when}", subject=plan.subject, when=describe_time(turn, plan))


def between(turn: Turn, start: datetime, end: datetime) -> Sequence[Appointment]:
    """An event that two calendars have comes once."""
    query = select(Appointment).where(Appointment.user_id == turn.user.id)
    overlapping = query.where(Appointment.ends >= start, Appointment.starts < end)
    distinct: dict[tuple[str, datetime], Appointment] = {}
    for event in turn.db.exec(overlapping.order_by(col(Appointment.starts), col(Appointment.id))):
        if distinct.setdefault((event.subject, event.starts), event).finished:
            distinct[event.subject, event.starts] = event
    return list(distinct.values())


def unfinished(turn: Turn) -> list[Appointment]:
    """Those that may yet get a follow-up, soonest first."""
    query = select(Appointment).where(
        Appointment.user_id == turn.user.id,
        Appointment.ends > turn.at - ASKED_ABOUT_FOR,
        (col(Appointment.source) == CHAT) | (col(Appointment.starts) < turn.at + NEAR),
        col(Appointment.ask_before),
        ~col(Appointment.finished),
    )
    return list(turn.db.exec(query.order_by(col(Appointment.starts), col(Appointment.id))))


def coming_subjects(turn: Turn) -> dict[int, str]:
    """By id, soonest first."""
    query = select(Appointment.id, Appointment.subject).where(
        Appointment.user_id == turn.user.id, Appointment.ends > turn.at, ~col(Appointment.finished)
    )
    return dict(turn.db.exec(query.order_by(col(Appointment.starts))).all())


def next_named(turn: Turn, text: str, days: Sequence[date] | None) -> Appointment | None:
    """The next one that has the text's words, or whose words the text has."""
    subjects = coming_subjects(turn)
    named = matching.find(subjects, text) or [one for one in subjects if words.names(text, subjects[one])]
    found = (turn.db.get_one(Appointment, number) for number in named)
    zone = turn.profile.zone
    return next((one for one in found if not days or one.starts.astimezone(zone).date() in days), None)


def describe_time(turn: Turn, appointment: Appointment) -> str:
    if appointment.all_day:
        return wording.day(appointment.starts.astimezone(turn.profile.zone).date(), turn.today)
    return wording.day_and_time(appointment.starts, turn.local)


def near_time(turn: Turn, moment: datetime, *, with_clock: bool = True) -> str:
    """As briefly as a nudge puts it: "tomorrow at 09:00", or "on Fri 06 Mar"."""
    local = moment.astimezone(turn.profile.zone)
    near = {0: tr("today"), 1: tr("tomorrow")}.get((local.date() - turn.today).days)
    day = near or tr("on {day}", day=i18n.weekday_and_date(local.date(), turn.today))
    return tr("{day} at {time}", day=day, time=f"{local:%H:%M}") if with_clock else day


def finish(turn: Turn, finished: Finished) -> list[str]:
    """Only plans of that very name: having booked the dentist, one still has to go."""
    same = [
        one for one in unfinished(turn) if matching.essence(one.subject) == matching.essence(finished.text)
    ]
    under_way = [one for one in same if one.source == CHAT or one.starts <= turn.at][:1]
    for appointment in under_way:
        appointment.finished = True
    return [one.subject for one in under_way]
