"""An iCalendar file or URL, or the calendars of a CalDAV account."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import icalendar
import recurring_ical_events
from bs4 import UnicodeDammit

from bot.connectors.base import Report
from bot.connectors.dav import CalDav
from bot.connectors.fetching import Fetcher
from core.features.agenda.appointments import CALENDAR_AHEAD, CALENDAR_PAST, Planned
from core.features.sources.setups import SourceError, address, caldav
from core.i18n import mark, tr
from core.profile import DAY
from core.status.readings import Priority, Reading, quoted

AHEAD = 8 * DAY
MAX_EVENTS = 2000  # In that time.
MAX_PLANS = 5000  # About this many events are kept for the agenda.
BREATHER = timedelta(minutes=20)

_IN_EVENT, _ALL_DAY = mark("in an event"), mark("all day")
_AFTER = mark("on a break after an appointment")
_CANCELLED = re.compile(
    r"(cancell?ed|declined|abgesagt|abgelehnt|отменено):", re.IGNORECASE
)  # Outlook's way.
# An event that it is kind to ask about afterwards.
_MOMENTOUS = re.compile(
    r"\b(interview|exam\b|doctor|dentist|surgery|presentation|audition"
    r"|vorstellungsgespräch|bewerbungsgespräch|prüfung|klausur|\w*arzt|präsentation"
    r"|собеседован|экзамен|врач|защит)",
    re.IGNORECASE,
)


class Calendar:
    every = timedelta(minutes=10)

    def __init__(self, setup: str, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._place = Path(setup).expanduser() if fetcher.trusted and "://" not in setup else address(setup)

    def fetch(self, now: datetime) -> Report:
        try:
            data = (
                self._place.read_bytes() if isinstance(self._place, Path) else self._fetcher.get(self._place)
            )
        except OSError:
            raise SourceError(tr("The file cannot be read. Check TACT_CALENDAR.")) from None
        return _read(data, now.date(), now.tzinfo)


class CalDavCalendars:
    every = Calendar.every

    def __init__(self, setup: str, fetcher: Fetcher) -> None:
        self._account = caldav(setup)
        self._server = CalDav(self._account, fetcher)

    def fetch(self, now: datetime) -> Report:
        documents = self._server.read(now - CALENDAR_PAST, now + CALENDAR_AHEAD)
        reports = [_read(one, now.date(), now.tzinfo, self._account.user) for one in documents]
        return Report(
            [reading for one in reports for reading in one.readings],
            [plan for one in reports for plan in one.plans or ()],
        )


class _Occurrence(NamedTuple):
    title: str
    since: datetime
    until: datetime
    all_day: bool
    busy: bool
    repeats: bool
    place: str


@lru_cache(16)
def _read(data: bytes, today: date, zone: tzinfo, account: str = "") -> Report:
    """The coming week says what the user is doing. The agenda gets a year, or less of a crowded calendar."""
    midnight = datetime.combine(today, time(), zone)
    owner = _owner(data, account)
    near = _occurrences(data, owner, midnight - DAY, midnight - DAY + AHEAD, MAX_EVENTS)
    share = min(MAX_PLANS / max(len(near), 1) * AHEAD / (CALENDAR_PAST + CALENDAR_AHEAD), 1)
    far = _occurrences(
        data, owner, midnight - share * CALENDAR_PAST, midnight + share * CALENDAR_AHEAD, 2 * MAX_PLANS
    )
    readings = [reading for one in near for reading in _readings(one)]
    return Report(readings, [_planned(one) for one in dict.fromkeys(near + far)])


def _occurrences(data: bytes, owner: str, start: datetime, end: datetime, most: int) -> list[_Occurrence]:
    assert start.tzinfo
    found = []
    for event, repeats in islice(_events(data, start, end), most):
        if _is_off(event, owner):
            continue
        all_day = not isinstance(event.start, datetime)
        since, until = _moment(event.start, start.tzinfo), _moment(event.end, start.tzinfo)
        if all_day:
            until = max(until, _moment(event.start + DAY, start.tzinfo))
        title, place = str(event.get("SUMMARY", "")), str(event.get("LOCATION", ""))
        found.append(_Occurrence(title, since, until, all_day, _busy(event, all_day), repeats, place))
    return found


def _is_off(event: Any, owner: str) -> bool:
    """It is cancelled, or the owner has declined it."""
    if str(event.get("STATUS", "")).upper() == "CANCELLED" or _CANCELLED.match(str(event.get("SUMMARY", ""))):
        return True
    return _replies(event).get(owner) == "DECLINED"


def _owner(data: bytes, account: str) -> str:
    """Google names a calendar by its owner's address. Failing that, the owner is on the most events."""
    calendars = _parse(data)
    events = [event for one in calendars for event in one.walk("VEVENT")]
    invited = Counter(guest for event in events for guest in _replies(event))
    names = [account, *(str(one.get("X-WR-CALNAME", "")) for one in calendars)]
    if named := next((one.casefold() for one in names if "@" in one and one.casefold() in invited), None):
        return named
    # Whoever sent a lone invitation is on it too, and is not its guest.
    hosts = Counter(_email(event["ORGANIZER"]) for event in events if "ORGANIZER" in event)
    involved = Counter(
        one for event in events for one in {*_replies(event), _email(event.get("ORGANIZER", ""))} if one
    )
    ranked = sorted(((count, -hosts[one]), one) for one, count in involved.items())
    is_clear = len(ranked) == 1 or (len(ranked) > 1 and ranked[-1][0] > ranked[-2][0])
    return ranked[-1][1] if is_clear else ""


def _replies(event: Any) -> dict[str, str]:
    return {_email(one): str(one.params.get("PARTSTAT", "")).upper() for one in event.attendees}


def _email(value: object) -> str:
    return str(value).casefold().removeprefix("mailto:")


def _readings(event: _Occurrence) -> Iterator[Reading]:
    text = _ALL_DAY if event.all_day else _IN_EVENT
    if event.title:
        text += f": {quoted(event.title)}"
    priority = Priority.ASIDE if event.all_day and not event.busy else Priority.PLANNED
    yield Reading(text, event.since, event.until, priority, event.busy)
    if event.busy and not event.all_day and event.since < event.until:
        yield Reading(_AFTER, event.until, event.until + BREATHER, Priority.DEVICE)


def _planned(event: _Occurrence) -> Planned:
    """Only an event that has a title and happens once gets a follow-up."""
    special = bool(event.title) and not (event.repeats or event.all_day)
    momentous = special and _MOMENTOUS.search(event.title) is not None
    return Planned(
        event.title, event.since, event.until, event.all_day, event.busy, special, momentous, event.place
    )


def _events(data: bytes, start: datetime, end: datetime) -> Iterator[tuple[Any, bool]]:
    """Each occurrence, and whether it is one of a series."""
    for calendar in _parse(data):
        series = {
            event.get("UID") for event in calendar.walk("VEVENT") if "RRULE" in event or "RDATE" in event
        }
        for event in recurring_ical_events.of(calendar, skip_bad_series=True).between(start, end):
            yield event, event.get("UID") in series


@lru_cache(8)
def _parse(data: bytes) -> list[Any]:
    # Some programs fold a long line in the middle of a character, which has to be whole to be decoded.
    data = re.sub(rb"[\r\n]+[ \t](?=[\x80-\xbf])", b"", data)
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    text = re.sub(r"\n+[ \t]", "", re.sub(r"\r+\n?", "\n", text.strip()))
    text = "\n".join(filter(None, (line.rstrip(" \t") for line in text.split("\n"))))
    calendars = [one for one in icalendar.Calendar.from_ical(text, multiple=True) if one.name == "VCALENDAR"]
    if not calendars:
        raise ValueError("no calendar")
    return calendars


def _busy(event: Any, all_day: bool) -> bool:
    """An all-day event is busy only if it says so: most are birthdays and notes."""
    if outlook := event.get("X-MICROSOFT-CDO-BUSYSTATUS"):
        return str(outlook).upper() not in ("FREE", "WORKINGELSEWHERE")
    return str(event.get("TRANSP", "TRANSPARENT" if all_day else "OPAQUE")).upper() != "TRANSPARENT"


def _moment(edge: date, zone: tzinfo) -> datetime:
    """A date, or a time without a zone, is on the user's own clock."""
    moment = edge if isinstance(edge, datetime) else datetime.combine(edge, time())
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
