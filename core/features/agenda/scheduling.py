"""Giving a reminder its time, or working out what to ask if the words leave that open."""

from datetime import time
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sqlmodel import func, select

from core.errors import InputError
from core.features.agenda import appointments, reminders
from core.features.agenda.tables import Reminder
from core.i18n import tr
from core.profile import DAY
from core.store import Turn
from core.times import wording
from core.times.when import Option, When

MAX_OPEN = 500
USUAL_TIMES = time(9), time(13), time(18)


class Doubt(NamedTuple):
    question: str
    options: list[Option]  # Likely answers.
    known: When  # What the answer is added to.


def check_room(turn: Turn) -> None:
    if turn.db.exec(select(func.count()).where(reminders.is_open(turn))).one() >= MAX_OPEN:
        raise InputError(tr("You have {n} reminders, the most I keep. /reminders cancels some.", n=MAX_OPEN))


def resolve(turn: Turn, said: When) -> Option | Doubt:
    options = said.options(turn.local)
    coming = [one for one in options if one.first.due > turn.at]
    if len(options) == len(coming) == 1:
        return options[0]
    if len(coming) < len(options):
        passed = options[0].first.due.astimezone(turn.profile.zone)
        known = said._replace(days=None, lead=None)
        clock = passed.time() if said.lead else options[0].first.event.time()
        again = known.at(clock)._replace(days=(turn.today + DAY,), span=None).options(turn.local)
        question = tr("{time} has passed. When should I remind you?", time=turn.clock(passed))
        return Doubt(question, again if said.lead else [*coming, *again], known)
    if options:
        times = tr(" or ").join(wording.day_and_time(one.first.due, turn.local) for one in options)
        return Doubt(tr("Do you mean {times}?", times=times), options, said)
    if said.lead and not said.has_time_of_day:
        return Doubt(
            tr("When is it? I'll remind you {length} before.", length=wording.period(said.lead)), [], said
        )
    if (said.days or said.repeat) and not said.has_time_of_day:
        usual = [one for clock in USUAL_TIMES for one in said.at(clock).options(turn.local)]
        return Doubt(tr("At what time?"), [one for one in usual if one.first.due > turn.at], said)
    return Doubt(tr("When should I remind you? For example: tomorrow at 9, or in 2 hours."), [], When())


def apply(turn: Turn, reminder: Reminder, option: Option) -> None:
    if not reminder.is_open:
        check_room(turn)
    reminders.set_next(reminder, option.first)
    reminder.repeat = option.repeat.model_dump_json(exclude_defaults=True) if option.repeat else None
    reminder.said = reminder.snoozed = reminder.done_at = None


def with_event(turn: Turn, said: When, text: str) -> When:
    """For "an hour before the dentist": the appointment that the text names supplies what is missing."""
    if not said.lead or said.repeat or said.span:
        return said
    appointment = appointments.next_named(turn, text, said.days)
    if appointment is None or (said.clock and not said.lead.in_days):
        return said
    starts = appointment.starts.astimezone(turn.profile.zone)
    said = said._replace(days=(starts.date(),))
    return said if said.has_time_of_day or appointment.all_day else said.at(starts.time())


def with_usual_time(said: When, *, any_day: bool) -> When:
    """For a birthday or the rent, the day matters and the hour hardly does. Nine is taken without asking."""
    if said.has_time_of_day or (said.lead and not said.lead.in_days):
        return said
    far_apart = said.repeat and (said.repeat.unit or said.repeat.interval > 1)
    if far_apart or ((said.lead or any_day) and (said.days or said.repeat) and not said.complete):
        return said.at(USUAL_TIMES[0])
    return said


def moved(turn: Turn, reminder: Reminder, said: When) -> When:
    """What the words leave out stays as it was: "to 11" keeps the day, and "to Friday" the time of day."""
    rule = reminder.rule
    old = (reminder.next_time if reminder.is_open else turn.at).astimezone(turn.profile.zone)
    old_clock = rule.clock if rule and not rule.minutes and not said.days else old.time()
    if said.span or not said.given or (said.repeat and said.repeat.minutes):
        return said
    if said.lead and not (said.days or said.clock or rule):
        event = (reminder.event_at or old).astimezone(turn.profile.zone)
        return said.at(event.time())._replace(days=(event.date(),))
    if not said.has_time_of_day:
        said = said.at(old_clock)
    elif said.clock and not said.part and reminder.is_open:
        said = said.at(min(said.clock.times(None), key=lambda one: abs(_minutes(one) - _minutes(old_clock))))
    if said.repeat or said.days:
        return said
    if rule and not rule.minutes:
        # It starts from the day on which it is next due, so that today's does not come a second time.
        coming = (reminder.event_at or reminder.due or turn.at).astimezone(
            ZoneInfo(rule.zone or turn.profile.timezone)
        )
        return said._replace(repeat=rule.model_copy(update={"start": coming.date()}))
    return said._replace(days=(old.date(),), repeat=rule if said.ending else None)


def unmistakable(option: Option) -> str:
    """Its time in words that read back as that time, for a button."""
    event = option.first.event
    return f"{event:%Y-%m-%d %I:%M}{'am' if event.hour < 12 else 'pm'}"


def _minutes(clock: time) -> int:
    return 60 * clock.hour + clock.minute
