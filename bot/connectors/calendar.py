"""An iCalendar file or URL, the calendars of a CalDAV account, or the birthdays of a CardDAV one."""

import re
from collections.abc import Iterator, Mapping
from datetime import date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from pathlib import Path

from bot.connectors import ical, vcards
from bot.connectors.base import Report
from bot.connectors.dav import CalDav
from bot.connectors.fetching import Budget, Fetcher
from bot.connectors.occurrences import WEEK, Occurrence, occurrences
from core.errors import SourceError
from core.events import Planned
from core.features.agenda import Flaws
from core.features.agenda.appointments import CALENDAR_AHEAD, CALENDAR_PAST
from core.features.sources.setups import address, caldav
from core.language import i18n
from core.language.i18n import mark, tr
from core.profile import DAY
from core.status.readings import Priority, Reading, quoted

BREATHER = timedelta(minutes=20)
# Outlook refuses a published calendar to a program that does not look like a browser.
_HEADERS = {"User-Agent": "Mozilla/5.0 (Linux) Chrome/139 Tact"}

_IN_EVENT, _ALL_DAY = mark("in an event"), mark("all day")
_AFTER = mark("on a break after an appointment")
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
        if not isinstance(self._place, Path):
            answer = self._fetcher.follow(self._place, _HEADERS, Budget())
            return read(answer.content(), now, charset=answer.charset)
        try:
            return read(self._place.read_bytes(), now)
        except OSError:
            raise SourceError(tr("The file cannot be read. Check TACT_CALENDAR.")) from None


class CalDavCalendars:
    every = Calendar.every

    def __init__(self, setup: str, fetcher: Fetcher) -> None:
        self._server = CalDav(caldav(setup), fetcher)

    def fetch(self, now: datetime) -> Report:
        """Read each of the account's calendars. One that fails is named, and costs only itself."""
        reports: dict[str, Report] = {}
        troubles: dict[str, str] = {}
        downloads = self._server.read(now - CALENDAR_PAST, now + CALENDAR_AHEAD)
        places = {calendar.id: calendar.places for calendar in downloads}
        for calendar in downloads:
            if isinstance(calendar.content, SourceError):
                troubles[calendar.id] = f"{quoted(calendar.name)}: {calendar.content}"
            else:
                reports[calendar.id] = read(calendar.content, now, calendar.addresses)
        return Report(
            [reading for report in reports.values() for reading in report.readings],
            {name: _placed(report, places[name]) for name, report in reports.items()}
            | dict.fromkeys(troubles),
            trouble=" ".join(troubles.values()),
            flaws=Flaws.joined([report.flaws for report in reports.values()]),
            writable={calendar.id: calendar.name for calendar in downloads if calendar.writable},
        )


class Birthdays:
    """Those of a CardDAV account's contacts, as one more calendar."""

    every = timedelta(hours=6)

    def __init__(self, setup: str, fetcher: Fetcher) -> None:
        self._server = CalDav(caldav(setup), fetcher)

    def fetch(self, now: datetime) -> Report:
        cards = self._server.cards()
        return Report(calendars={"": vcards.birthdays(cards, now) if cards.strip() else []})


def _placed(report: Report, places: Mapping[str, tuple[str, str]]) -> list[Planned]:
    """Give each event that can be changed its address and its ETag."""
    return [
        plan._replace(address=places[plan.uid][0], etag=places[plan.uid][1]) if plan.uid in places else plan
        for plan in report.plans or ()
    ]


def read(data: bytes, now: datetime, addresses: tuple[str, ...] = (), charset: str | None = None) -> Report:
    """Read one calendar. The coming week says what the user is doing, and the agenda gets a year."""
    return _read(data, charset, now.date(), now.tzinfo, addresses, i18n.current_language())


@lru_cache(16)
def _read(
    data: bytes, charset: str | None, today: date, zone: tzinfo, addresses: tuple[str, ...], _language: str
) -> Report:
    midnight = datetime.combine(today, time(), zone)
    document = ical.parse(data, charset)
    found, flaws = occurrences(document, midnight, addresses)
    near = [one for one in found if one.since < midnight + WEEK and one.until >= midnight - DAY]
    readings = [reading for one in near for reading in _readings(one)]
    return Report(readings, {"": [_planned(one) for one in found]}, flaws=flaws, title=document.names[0])


def _readings(event: Occurrence) -> Iterator[Reading]:
    text = _ALL_DAY if event.all_day else _IN_EVENT
    if event.title:
        text += f": {quoted(event.title)}"
    priority = Priority.ASIDE if event.all_day and not event.busy else Priority.PLANNED
    yield Reading(text, event.since, event.until, priority, event.busy)
    if event.busy and not event.all_day and event.since < event.until:
        yield Reading(_AFTER, event.until, event.until + BREATHER, Priority.DEVICE)


def _planned(event: Occurrence) -> Planned:
    """Only an event that has a title and happens once gets a follow-up."""
    special = bool(event.title) and not (event.repeats or event.all_day)
    momentous = special and _MOMENTOUS.search(event.title) is not None
    shared = {name: value for name, value in event._asdict().items() if name in Planned._fields}
    shared |= {"ask_before": special, "ask_after": momentous, "outside": event.is_invitation}
    return Planned(event.title, event.since, event.until, **shared)
