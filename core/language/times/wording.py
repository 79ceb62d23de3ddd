"""Days, times and repeats, as Tact says them."""

from datetime import date, datetime, time, timedelta

from core.language import i18n
from core.language.i18n import mark, tr, tr_count
from core.language.times.repeats import EVERY_DAY, LAST_DAY, WEEKDAYS, WEEKENDS, Period, Repeat
from core.language.times.series import Gap, Move
from core.profile import DAY

_PLACES = {1: mark("first"), 2: mark("second"), 3: mark("third"), 4: mark("fourth"), -1: mark("last")}


def day(shown: date, today: date) -> str:
    """Such as "tomorrow (Tue 03 Mar)"."""
    named = i18n.weekday_and_date(shown, today)
    near = {0: tr("today"), 1: tr("tomorrow")}.get((shown - today).days)
    return f"{near} ({named})" if near else named


def day_and_time(moment: datetime, now: datetime) -> str:
    """On the clock of `now`."""
    local = moment.astimezone(now.tzinfo)
    return tr("{day} at {time}", day=day(local.date(), now.date()), time=f"{local:%H:%M}")


def gap(shown: Gap, now: datetime) -> str:
    """Word a stretch in which a repeat is silent: as days, as one time, or from one moment to another."""
    start, today = shown.start.astimezone(now.tzinfo), now.date()
    first = day(start.date(), today) if start.time() == time() else day_and_time(start, now)
    if shown.end is None:
        return tr("all until you resume it") if start <= now else tr("all from {start}", start=first)
    end = shown.end.astimezone(now.tzinfo)
    last = day(end.date() - DAY, today) if end.time() == time() else day_and_time(end, now)
    if shown == Gap.at(shown.start):
        return day_and_time(start, now)
    if first == last:
        return first
    if start <= now:
        return (
            tr("all up to and including {end}", end=last)
            if end.time() == time()
            else tr("all before {end}", end=last)
        )
    return f"{first} – {last}"


def move(shown: Move, now: datetime) -> str:
    """Word an occurrence that has moved, with where it was if that is another day or one time of several."""
    new, origin = day_and_time(shown.due, now), shown.origin
    if origin is None or origin.holds(shown.due):
        return new
    start = origin.start.astimezone(now.tzinfo)
    old = day_and_time(start, now) if origin == Gap.at(origin.start) else day(start.date(), now.date())
    return tr("{new} instead of {old}", new=new, old=old)


def period(length: Period) -> str:
    if length.months:
        return tr_count("{n} month", "{n} months", length.months)
    return i18n.length(length.span)


def in_zone(clock: time, zone: str) -> str:
    return tr("{time} {city} time", time=f"{clock:%H:%M}", city=i18n.city(zone))


def repeat(rule: Repeat, today: date) -> str:
    parts = [_how_often(rule)]
    if rule.till:
        hours = tr(
            "{often} from {start} to {end}",
            often=parts[0],
            start=f"{rule.clock:%H:%M}",
            end=f"{rule.till:%H:%M}",
        )
        parts = [hours, _how_often(rule.model_copy(update={"minutes": None}))]
    if rule.lead:
        parts.append(tr("{length} before", length=period(rule.lead)))
    if rule.zone:
        parts.append(in_zone(rule.clock, rule.zone))
    if rule.times:
        parts.append(tr_count("{n} time", "{n} times", rule.times))
    if rule.until:
        last = i18n.weekday_and_date(rule.until.date(), today)
        at_a_time = rule.minutes and not rule.times and not rule.until.second
        parts.append(tr("until {day}", day=f"{last} {rule.until:%H:%M}" if at_a_time else last))
    if rule.until_done:
        parts.append(tr("until it is done"))
    return ", ".join(parts)


def _how_often(rule: Repeat) -> str:
    if rule.minutes == 60:
        return tr("every hour")
    if rule.minutes:
        return tr("every {length}", length=i18n.length(timedelta(minutes=rule.minutes)))
    days, n = ", ".join(i18n.weekdays()[one] for one in rule.weekdays), rule.interval
    match rule.frequency:
        case "day":
            return tr_count("every day", "every {n} days", n)
        case "week" if n == 1:
            named = {EVERY_DAY: tr("every day"), WEEKDAYS: tr("every weekday"), WEEKENDS: tr("at weekends")}
            return named.get(rule.weekdays) or tr("every {days}", days=days)
        case "week":
            return tr_count("every week on {days}", "every {n} weeks on {days}", n, days=days)
        case "year":
            named_day = i18n.day_and_month(date(2000, rule.month or 1, rule.monthday or 1))  # A leap year.
            if n == 1:
                return tr("every year on {day}", day=named_day)
            return tr_count("every year on {day}", "every {n} years on {day}", n, day=named_day)
    months = tr("every month") if n == 1 else tr_count("every month", "every {n} months", n)
    if rule.nth:
        which = tr("working day") if rule.weekdays == WEEKDAYS else days
        return tr("on the {place} {day} of {months}", place=tr(_PLACES[rule.nth]), day=which, months=months)
    if rule.monthday == LAST_DAY:
        return tr("on the last day of {months}", months=months)
    return tr("on day {n} of {months}", n=rule.monthday, months=months)
