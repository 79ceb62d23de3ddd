"""When a calendar's events take place. Whatever is left out for a fault or a limit is named."""

import math
import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, tzinfo
from typing import Any, NamedTuple

import icalendar
import recurring_ical_events
from dateutil.rrule import rrulestr

from bot.connectors.ical import Document, Series, title_of
from core.features.agenda import Flaws
from core.features.agenda.appointments import CALENDAR_AHEAD, CALENDAR_PAST
from core.language.i18n import tr
from core.profile import DAY
from core.status.defanging import defanged
from core.status.readings import quoted

WEEK = 7 * DAY
MAX_SINGLE = 10_000  # Events that happen once.
MAX_REPEATS = 5000  # In the coming week, and about as many beyond it.
MAX_A_DAY = 48  # Repeats of one event, unless it has only a few in all.
FEW = 500
MAX_STEPS = 100_000  # Repeats from an event's start until now, all of which have to be worked out.
NAMED = 3  # Of the events with one kind of fault.

_SECONDS = {"SECONDLY": 1, "MINUTELY": 60, "HOURLY": 3600, "DAILY": 86_400, "WEEKLY": 604_800}
_SECONDS |= {"MONTHLY": 2_629_746, "YEARLY": 31_556_952}
_TIME_PARTS = {"BYSECOND": 1, "BYMINUTE": 60, "BYHOUR": 3600}
_CANCELLED = re.compile(r"(cancell?ed|declined|abgesagt|abgelehnt|отменено):", re.I)  # Outlook's way.


class Occurrence(NamedTuple):
    title: str
    since: datetime
    until: datetime
    all_day: bool
    busy: bool
    repeats: bool
    place: str
    notes: str
    is_invitation: bool  # From someone else, and not accepted.
    uid: str
    instance: datetime | None  # In a series, the start that its rule gives this one.
    has_guests: bool


def occurrences(
    document: Document, midnight: datetime, addresses: Collection[str]
) -> tuple[list[Occurrence], Flaws]:
    """List the events from a month before this day to a year after it. `addresses` are the owner's."""
    expansion = _Expansion(midnight, _owner(document, addresses), bool(addresses), list(document.bad_events))
    single = expansion.single([one for one in document.series if not one.repeats])
    repeated = expansion.repeated([one for one in document.series if one.repeats])
    skipped = tr("I skipped lines that I can't read: {names}.", names=_names(document.bad_lines))
    lines = (skipped,) if document.bad_lines else ()
    return [*single, *repeated], Flaws(tuple(expansion.flaws()), lines, expansion.missing_from)


@dataclass
class _Expansion:
    midnight: datetime
    owner: set[str]  # Their e-mail addresses.
    is_account: bool  # Whether it is from the user's CalDAV account, and no file that others may write.
    # These four hold titles.
    unreadable: list[str]
    bad_rule: list[str] = field(default_factory=list)
    crowded_out: list[str] = field(default_factory=list)
    garbled: list[str] = field(default_factory=list)
    unknown_zones: dict[str, str] = field(default_factory=dict)  # By title.
    missing_from: date | None = None

    def single(self, series: list[Series]) -> list[Occurrence]:
        """Of too many, those nearest to today stay."""
        start, end = self.midnight - CALENDAR_PAST, self.midnight + CALENDAR_AHEAD
        recent = (one for one in series if not _long_over(one, start))
        found = [occurrence for one in recent for occurrence in self._between(one, start, end)]
        if len(found) > MAX_SINGLE:
            found.sort(key=lambda one: max(one.since - self.midnight, self.midnight - one.until))
            if later := [one.since for one in found[MAX_SINGLE:] if one.until > self.midnight]:
                self._cut_at(min(later))
        return found[:MAX_SINGLE]

    def repeated(self, series: list[Series]) -> list[Occurrence]:
        """Of too many, the most frequent go. The fuller the coming week, the less far the rest reach."""
        paces = [(pace, one) for one in series if (pace := self._pace(one)) is not None]
        near: list[Occurrence] = []
        kept = []
        for _, one in sorted(paces, key=lambda pair: pair[0]):
            if len(near) < MAX_REPEATS:
                near += self._between(one, self.midnight - DAY, self.midnight + WEEK)
                kept.append(one)
            else:
                self.crowded_out.append(one.title)
        share = min(MAX_REPEATS / max(len(near), 1) * (DAY + WEEK) / (CALENDAR_PAST + CALENDAR_AHEAD), 1)
        start = self.midnight - max(share * CALENDAR_PAST, DAY)
        end = self.midnight + max(share * CALENDAR_AHEAD, WEEK)
        if share < 1:
            self._cut_at(end)
        far: list[Occurrence] = []
        for one in kept:
            if len(far) < 2 * MAX_REPEATS:
                far += self._between(one, start, end)
            else:
                self._cut_at(self.midnight + WEEK)
        return list(dict.fromkeys([*near, *far]))

    def flaws(self) -> list[str]:
        sentences = [
            (self.unreadable, tr("I left out {names}: the time is missing or can't be read.")),
            (self.bad_rule, tr("I left out {names}: the repeat is faulty, or too frequent.")),
            (self.crowded_out, tr("I left out {names}: the calendar has too many repeating events.")),
            (self.garbled, tr("Letters are lost in {names}: the calendar is not in UTF-8. Save it as that.")),
        ]
        found = [sentence.format(names=_names(titles)) for titles, sentence in sentences if titles]
        if self.unknown_zones:
            found.append(
                tr(
                    "I don't know the time zone {zones}, so I read {names} as local time.",
                    zones=_names(list(self.unknown_zones.values())),
                    names=_names(list(self.unknown_zones)),
                )
            )
        return found

    @property
    def _zone(self) -> tzinfo:
        assert self.midnight.tzinfo
        return self.midnight.tzinfo

    def _cut_at(self, end: datetime) -> None:
        self.missing_from = min(self.missing_from or date.max, end.astimezone(self._zone).date())

    def _pace(self, series: Series) -> float | None:
        """Roughly its repeats a day. None if to work them out would keep the processor busy."""
        try:
            return sum(
                _checked_pace(rule, on_its_clock(event.start), self.midnight + CALENDAR_AHEAD)
                for event in series.events
                for rule in event.rrules
            )
        except Exception:
            self.bad_rule.append(series.title)
            return None

    def _between(self, series: Series, start: datetime, end: datetime) -> list[Occurrence]:
        calendar = icalendar.Calendar({"X-WR-TIMEZONE": series.default_zone} if series.default_zone else {})
        calendar.subcomponents = series.events
        try:
            events = recurring_ical_events.of(calendar).between(start, end)
            found = [self._occurrence(one, series.repeats) for one in events if not _is_off(one, self.owner)]
        except Exception:
            self.unreadable.append(series.title)
            return []
        if series.unknown_zone and any(one.until > self.midnight for one in found):
            self.unknown_zones[series.title] = series.unknown_zone
        self.garbled += [
            one.title for one in found if one.until > self.midnight and "\ufffd" in one.title + one.place
        ]
        return found

    def _occurrence(self, event: Any, repeats: bool) -> Occurrence:
        all_day = not isinstance(event.start, datetime)
        since, until = moment(event.start, self._zone), moment(event.end, self._zone)
        if all_day:
            until = max(until, moment(event.start + DAY, self._zone))
        place, notes = (str(event.get(name, "")) for name in ("LOCATION", "DESCRIPTION"))
        is_own = self.is_account and "ORGANIZER" not in event  # Every invitation names its sender.
        title = title_of(event) if is_own else defanged(title_of(event))
        busy, is_invitation = _busy(event, all_day), _is_invitation(event, self.owner)
        instance = moment(event["RECURRENCE-ID"].dt, self._zone) if repeats else None
        has_guests = bool(_replies(event).keys() - self.owner - {_email(event.get("ORGANIZER", ""))})
        identity = str(event.get("UID", "")), instance, has_guests or is_invitation
        return Occurrence(title, since, until, all_day, busy, repeats, place, notes, is_invitation, *identity)


def _checked_pace(rule: Any, start: datetime, end: datetime) -> float:
    """A rule's repeats a day, at most. dateutil cannot be interrupted, so a costly rule is refused first."""
    unit, interval = _SECONDS[rule["FREQ"][0]], rule.get("INTERVAL", [1])[0]
    picks_dates = any(part.startswith("BY") and part not in ("BYDAY", *_TIME_PARTS) for part in rule)
    if interval < 1 or (unit < 86_400 and picks_dates):
        raise ValueError("The search for its next time may never end.")
    pace: float = 86_400 / (unit * interval)
    for part, seconds in _TIME_PARTS.items():
        if part in rule and seconds < unit:
            pace *= len(rule[part])
    end = min(map(on_its_clock, [end, *rule.get("UNTIL", [])]))
    count = rule.get("COUNT", [-1])[0]
    steps = min(pace * ((end - start) / DAY), count if count >= 0 else math.inf)
    share_of_hours = len(rule.get("BYHOUR", range(24))) / 24 if unit <= 3600 else 1
    if steps > MAX_STEPS or (steps > FEW and pace * share_of_hours > MAX_A_DAY):
        raise ValueError("It is too frequent.")
    # For a day that never comes, such as 30 February, dateutil searches until the year 9999. The calendar
    # repeats every 400 years, so the last such cycle gives the same answer far sooner.
    endless = icalendar.vRecur({name: rule[name] for name in rule if name not in ("UNTIL", "COUNT")})
    late = start.replace(year=start.year + (9899 - start.year) // 400 * 400)
    if next(iter(rrulestr(endless.to_ical().decode(), dtstart=late)), None) is None:
        raise ValueError("It never comes.")
    return pace


def _long_over(series: Series, start: datetime) -> bool:
    """Spot the old events that fill most of a large export, without the cost of working them out."""
    with suppress(Exception):  # Working it out names the fault.
        return all(on_its_clock(event.end) < on_its_clock(start) - 2 * DAY for event in series.events)
    return False


def _is_off(event: Any, owner: set[str]) -> bool:
    """It is cancelled, or the owner has declined it."""
    if str(event.get("STATUS", "")).upper() == "CANCELLED" or _CANCELLED.match(title_of(event)):
        return True
    return _owners_replies(event, owner) == {"DECLINED"}


def _is_invitation(event: Any, owner: set[str]) -> bool:
    """Someone else has organised it, and the owner is not known to have accepted."""
    is_others = "ORGANIZER" in event and _email(event["ORGANIZER"]) not in owner
    return is_others and _owners_replies(event, owner) != {"ACCEPTED"}


def _owners_replies(event: Any, owner: set[str]) -> set[str]:
    return {reply for guest, reply in _replies(event).items() if guest in owner}


def _owner(document: Document, addresses: Collection[str]) -> set[str]:
    """Find the owner's addresses among those on the events. If in doubt there are none, and all events stay.

    Google names a calendar by its owner's address. Failing that, the owner is the one person who is on
    nearly every meeting, whoever called it. One host's meetings prove nothing: they may be the owner's.
    """
    events = [event for one in document.series for event in one.events if "ATTENDEE" in event]
    meetings = [(_email(event.get("ORGANIZER", "")), set(_replies(event))) for event in events]
    involved = Counter(person for host, guests in meetings for person in {host, *guests} if person)
    if known := {_email(name) for name in (*addresses, *document.names) if "@" in name} & involved.keys():
        return known
    (likeliest, most), (_, next_most) = [*involved.most_common(2), ("", 0), ("", 0)][:2]
    hosts = {host for host, guests in meetings if host and likeliest in {host, *guests}}
    is_clear = most > max(next_most, len(meetings) / 2) and len(hosts) > 1
    return {likeliest} if is_clear else set()


def _replies(event: Any) -> dict[str, str]:
    guests = event.get("ATTENDEE", [])
    return {
        _email(one): str(one.params.get("PARTSTAT", "")).upper()
        for one in (guests if isinstance(guests, list) else [guests])
    }


def _email(value: object) -> str:
    return str(value).casefold().removeprefix("mailto:")


def _busy(event: Any, all_day: bool) -> bool:
    """An all-day event is busy only if it says so: most are birthdays and notes."""
    if outlook := event.get("X-MICROSOFT-CDO-BUSYSTATUS"):
        return str(outlook).upper() not in ("FREE", "WORKINGELSEWHERE")
    return str(event.get("TRANSP", "TRANSPARENT" if all_day else "OPAQUE")).upper() != "TRANSPARENT"


def moment(edge: date, zone: tzinfo) -> datetime:
    """A date, or a time without a zone, is on the user's own clock."""
    if isinstance(edge, datetime) and edge.tzinfo:
        return edge.astimezone(UTC)
    return on_its_clock(edge).replace(tzinfo=zone).astimezone(UTC)


def on_its_clock(edge: date) -> datetime:
    return edge.replace(tzinfo=None) if isinstance(edge, datetime) else datetime.combine(edge, time())


def _names(titles: list[str]) -> str:
    distinct = list(dict.fromkeys(titles))
    shown = ", ".join(
        quoted(defanged(one)) if one else tr("an event without a title") for one in distinct[:NAMED]
    )
    return tr("{names} and {n} more", names=shown, n=len(distinct) - NAMED) if distinct[NAMED:] else shown
