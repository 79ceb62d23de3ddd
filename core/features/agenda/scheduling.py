"""Giving a reminder its time, or working out what to ask if the words leave that open."""

from datetime import date, datetime, time
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sqlmodel import func, select

from core.errors import InputError
from core.features.agenda import reminders
from core.features.agenda.tables import Reminder
from core.language.i18n import tr
from core.language.times import wording
from core.language.times.repeats import minute_of_day
from core.language.times.series import Series
from core.language.times.when import Option, When
from core.profile import DAY
from core.store import Turn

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
    reminder.zone = turn.profile.timezone
    reminder.said = reminder.snoozed = reminder.done_at = reminder.exceptions = None
    reminder.event_id = reminder.lead = None


def with_usual_time(said: When, *, any_day: bool) -> When:
    """For a birthday or the rent, the day matters and the hour hardly does. Nine is taken without asking."""
    if said.has_time_of_day or (said.lead and not said.lead.in_days):
        return said
    far_apart = said.repeat and (said.repeat.unit or said.repeat.interval > 1)
    if far_apart or ((said.lead or any_day) and (said.days or said.repeat) and not said.complete):
        return said.at(USUAL_TIMES[0])
    return said


def moved(said: When, old: datetime) -> When:
    """Fill in a single new time from the old: "to 11" and "weekly" keep the day, and "Friday" the clock."""
    if said.span or not said.given or (said.repeat and said.repeat.minutes):
        return said
    said = near(said, old.time())
    has_its_days = said.repeat and (said.repeat.weekdays or said.repeat.monthday or said.repeat.unit == "day")
    return said if has_its_days or said.days else said._replace(days=(old.date(),))


def changed_rule(series: Series, said: When, since: date | None) -> When:
    """Fill in a change to all occurrences from the rule as it is."""
    rule = series.rule
    if not said.given or (said.repeat and said.repeat.in_real_time and rule.till is None):
        return said
    if rule.in_real_time:
        return said if said.repeat else said._replace(repeat=rule)
    new = said.repeat or rule
    if new.in_real_time:  # A new interval within the same hours.
        new = rule.model_copy(update={"minutes": new.minutes})
    elif said.repeat:
        new = new.model_copy(update={"until": rule.until, "zone": rule.zone, "lead": rule.lead})
    else:  # A time that has come today does not come a second time.
        clock = ZoneInfo(rule.zone) if rule.zone else series.zone
        first = series.first_from(datetime.combine(since, time(), series.zone)) if since else series.cursor
        new, since = rule.model_copy(update={"start": first.event.astimezone(clock).date()}), None
    return near(said, rule.clock)._replace(repeat=new, days=(since,) if since else said.days)


def near(said: When, old: time) -> When:
    """Give the words the old time of day if they have none, or the half of the day that is nearer to it."""
    if not said.has_time_of_day:
        return said.at(old)
    if said.clock and not said.part:
        meanings = said.clock.times(None)
        if said.clock.hour < 6 and not said.clock.exact:  # Alone it is the afternoon, but not for an alarm.
            meanings.append(said.clock.as_written)
        return said.at(min(meanings, key=lambda clock: abs(minute_of_day(clock) - minute_of_day(old))))
    return said


def unmistakable(option: Option) -> str:
    """Its time in words that read back as that time, for a button."""
    event = option.first.event
    return f"{event:%Y-%m-%d %I:%M}{'am' if event.hour < 12 else 'pm'}"
