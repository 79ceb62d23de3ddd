"""Events from the user's calendar, and plans that they mention in chat."""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta

from sqlmodel import col, select

from core.actions import Done, Finished
from core.events import Planned
from core.features.agenda import matching
from core.features.agenda.tables import Appointment
from core.language import i18n, words
from core.language.i18n import tr
from core.language.text import clip
from core.language.times import wording
from core.language.times.when import When
from core.profile import DAY
from core.status.defanging import DEAD_DOT, has_bait
from core.status.readings import CHAT, quoted
from core.store import Turn

ASKED_ABOUT_FOR = timedelta(hours=48)  # After its end.
NEAR = 8 * DAY  # Talk of a calendar's event is about one within this time.
CALENDAR_PAST, CALENDAR_AHEAD = 31 * DAY, 366 * DAY  # How much of a calendar is kept.
DAY_STARTS, DAY_ENDS = time(9), time(18)  # For a plan or a task with no time of day.
USUAL_LENGTH = timedelta(hours=1)
LONGEST_NAME = 4  # Words of a title that is only a name.
BLOCK = timedelta(hours=5)  # An event of this length, such as "Office", has room for others in it.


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


def confirmation(turn: Turn, plan: Appointment) -> Done:
    when = describe_time(turn, plan) if plan.ends - plan.starts == USUAL_LENGTH else describe_span(turn, plan)
    text = tr("On your agenda: {subject}, {when}", subject=plan.subject, when=when)
    return Done(", ".join(filter(None, [text, plan.place])), outside=plan.outside)


def set_length(plan: Appointment, length: timedelta | None) -> None:
    """Set its end. One with no time of day lasts whole days."""
    if length and plan.all_day:
        working_day = timedelta(hours=DAY_ENDS.hour - DAY_STARTS.hour)
        plan.ends = plan.starts + working_day + (max(round(length / DAY), 1) - 1) * DAY
    elif length:
        plan.ends = plan.starts + length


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


def describe_span(turn: Turn, event: Appointment) -> str:
    """Say when it starts and ends."""
    first, last = days_of(turn, event)
    if event.all_day:
        return describe_time(turn, event) + (f" – {wording.day(last, turn.today)}" if last > first else "")
    if event.ends - event.starts >= DAY:
        is_midnight = clock(turn, event.ends) == "00:00"
        end = wording.day(last, turn.today) if is_midnight else wording.day_and_time(event.ends, turn.local)
        return f"{describe_time(turn, event)} – {end}"
    return f"{describe_time(turn, event)}–{clock(turn, event.ends)}"


def days_of(turn: Turn, event: Appointment) -> tuple[date, date]:
    """Return its first and its last day. A plan for today that was told late at night has no second."""
    last = max(event.starts, event.ends - (USUAL_LENGTH if event.all_day else timedelta.resolution))
    return event.starts.astimezone(turn.profile.zone).date(), last.astimezone(turn.profile.zone).date()


def clock(turn: Turn, moment: datetime) -> str:
    return f"{moment.astimezone(turn.profile.zone):%H:%M}"


def clashes(events: Sequence[Appointment]) -> Iterator[tuple[Appointment, Appointment]]:
    """Give the pairs that overlap, of events in the order of their starts."""
    timed = [
        event for event in events if event.busy and not event.all_day and event.ends - event.starts < BLOCK
    ]
    for place, first in enumerate(timed, start=1):
        for second in timed[place:]:
            if second.starts >= first.ends:
                break
            if not alike(first, second):
                yield first, second


def describe_clash(turn: Turn, first: Appointment, second: Appointment) -> str:
    return tr(
        "Two events overlap {day}: “{first}” at {time} and “{second}” at {other}.",
        day=near_time(turn, first.starts, with_clock=False),
        first=first.subject or tr("Busy"),
        time=clock(turn, first.starts),
        second=second.subject or tr("Busy"),
        other=clock(turn, second.starts),
    )


def alike(one: Appointment, other: Appointment) -> bool:
    """Whether they are one event, from two sources."""
    return one.origin != other.origin and matching.Subject(one.subject, task=False).named_in(other.subject)


def is_message(event: Appointment) -> bool:
    """Whether a calendar's title says enough to be taken for Tact's own words. Anyone can invite."""
    if event.source == CHAT:  # It may be from a file that the user passed on.
        return DEAD_DOT in event.subject
    return has_bait(event.subject) or len(event.subject.split()) > LONGEST_NAME


def title_in_a_list(event: Appointment, length: int) -> str:
    """Return the title for a line of the agenda. One that gives a place to go to is quoted."""
    title = clip(event.subject, length)
    return quoted(title) if is_message(event) and has_bait(event.subject) else title


def title_in_a_sentence(event: Appointment) -> str:
    """Return the title for a sentence that has no quotation marks of its own."""
    return quoted(event.subject) if is_message(event) else event.subject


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
