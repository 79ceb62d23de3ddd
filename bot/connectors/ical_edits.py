"""Changing an event in its iCalendar document. All else in it stays, whether Tact knows it or not."""

from copy import deepcopy
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Any

import icalendar

from bot.connectors import ical
from bot.connectors.occurrences import moment, on_its_clock
from core.errors import SourceError
from core.features.agenda.publishing import EventChange
from core.language.i18n import tr

_WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_REPEATS = ("RRULE", "RDATE", "EXDATE", "EXRULE")


def edited(content: str, change: EventChange, zone: tzinfo) -> str | None:
    """Return the changed document, or None if nothing is left of it. `zone` is the user's."""
    with ical.own_zones():
        calendar: Any = icalendar.Calendar.from_ical(content)
        events = [event for event in calendar.events if str(event.get("UID")) == change.uid]
        main = next((event for event in events if "RECURRENCE-ID" not in event), events[0])
        if change.instance is None or change.whole_series:
            if change.cancels:
                return None
            _change_series(main, events, change, zone)
        else:
            _change_one(calendar, main, events, change, zone)
        return str(calendar.to_ical(sorted=False).decode()) if calendar.events else None


def _change_one(calendar: Any, main: Any, events: list[Any], change: EventChange, zone: tzinfo) -> None:
    assert change.instance
    original = _like(main.start, change.instance, zone)
    own = [
        event
        for event in events
        if "RECURRENCE-ID" in event and moment(event["RECURRENCE-ID"].dt, zone) == change.instance
    ]
    if change.cancels:
        calendar.subcomponents = [
            part for part in calendar.subcomponents if not any(part is one for one in own)
        ]
        main.add("EXDATE", original)
        _revise(main)
        return
    if not own:
        own = [deepcopy(main)]
        for name in _REPEATS:
            own[0].pop(name, None)
        own[0].add("RECURRENCE-ID", original)
        _set_times(own[0], original, original + main.duration)
        calendar.add_component(own[0])
    _apply(own[0], change, zone)


def _change_series(main: Any, events: list[Any], change: EventChange, zone: tzinfo) -> None:
    """Change a single event, or a series. An occurrence that has a title or a place of its own keeps it."""
    if change.instance is None:
        _apply(main, change, zone)
        return
    for name, text in (("SUMMARY", change.subject), ("LOCATION", change.place)):
        for event in [event for event in events if text is not None and event.get(name) == main.get(name)]:
            event[name] = icalendar.vText(text or "")
    if span := change.times or change.days:
        if isinstance(span[0], datetime) != isinstance(main.start, datetime):
            raise _too_intricate()
        new, old = (_like(main.start, start, zone) for start in (span[0], change.instance))
        _shift(main, events, on_its_clock(new) - on_its_clock(old), span[1] - span[0])
    for event in events:
        _revise(event)


def _shift(main: Any, events: list[Any], shift: timedelta, length: timedelta) -> None:
    """Move a series on its own clock, with its exceptions."""
    start = main.start

    def moved(when: date) -> date:
        is_zoned = isinstance(when, datetime) and isinstance(start, datetime) and when.tzinfo and start.tzinfo
        return (when.astimezone(start.tzinfo) if is_zoned else when) + shift  # type: ignore[attr-defined]

    days = (on_its_clock(moved(start)).date() - on_its_clock(start).date()).days
    for rule in main.rrules:
        _shift_rule(rule, days, shift)
    for name, dates in (("EXDATE", main.exdates), ("RDATE", [first for first, _ in main.rdates])):
        main.pop(name, None)
        for when in dates:
            main.add(name, moved(when))
    for event in events:
        if event is not main:
            original = event.pop("RECURRENCE-ID").dt
            event.add("RECURRENCE-ID", moved(original))
            if event.start == original:
                _set_times(event, moved(original), moved(original) + length)
    _set_times(main, moved(start), moved(start) + length)


def _shift_rule(rule: Any, days: int, shift: timedelta) -> None:
    picks = {part for part in rule if part.startswith("BY")}
    is_plain = picks <= {"BYDAY"} and all(day in _WEEKDAYS for day in rule.get("BYDAY", []))
    if (days and not is_plain) or picks & {"BYHOUR", "BYMINUTE"}:
        raise _too_intricate()
    if days and picks:
        rule["BYDAY"] = [_WEEKDAYS[(_WEEKDAYS.index(day) + days) % 7] for day in rule["BYDAY"]]
        if rule.get("INTERVAL", [1])[0] > 1:  # So that the same days still share a week.
            rule["WKST"] = [_WEEKDAYS[(_WEEKDAYS.index(rule.get("WKST", ["MO"])[0]) + days) % 7]]
    if "UNTIL" in rule:
        rule["UNTIL"] = [rule["UNTIL"][0] + shift]


def _apply(event: Any, change: EventChange, zone: tzinfo) -> None:
    for name, text in (("SUMMARY", change.subject), ("LOCATION", change.place)):
        if text is not None:
            event[name] = icalendar.vText(text)
    if change.days:
        _set_times(event, *change.days)
    elif change.times:
        model = event.start if isinstance(event.start, datetime) else datetime.min.replace(tzinfo=UTC)
        _set_times(event, *(_like(model, edge, zone) for edge in change.times))
    _revise(event)


def _set_times(event: Any, starts: date, ends: date) -> None:
    for name in ("DTSTART", "DTEND", "DURATION"):
        event.pop(name, None)
    event.add("DTSTART", starts)
    event.add("DTEND", ends)


def _revise(event: Any) -> None:
    event.sequence += 1
    event.DTSTAMP = event.LAST_MODIFIED = datetime.now(UTC)


def _like(model: date, when: date, zone: tzinfo) -> date:
    """Write a moment as the event writes its start: as a day, in its zone, or without one."""
    if not isinstance(when, datetime):
        return when
    if not isinstance(model, datetime):
        return when.astimezone(zone).date()
    return when.astimezone(model.tzinfo) if model.tzinfo else when.astimezone(zone).replace(tzinfo=None)


def _too_intricate() -> SourceError:
    return SourceError(tr("That series has a rule that I can't move so. Move one date, or change it there."))
