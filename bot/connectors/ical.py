"""Parsing iCalendar part by part, so that a fault costs only the line or the event that has it."""

import re
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

import icalendar
import webencodings
from icalendar.timezone import tzp

from core.errors import SourceError
from core.language.i18n import tr
from core.status.readings import one_line

_PARTS = ("VCALENDAR", "VEVENT", "VTIMEZONE", "VTODO", "VJOURNAL", "VFREEBUSY")
_PROPERTY = re.compile(r"([\w-]+)(?:;.*?)?:(.*)")
# These make up most of a large export, and most of the time to parse it.
_BULKY = re.compile(r"(?:DESCRIPTION|X-ALT-DESC|ATTACH|DTSTAMP|CREATED|LAST-MODIFIED)[;:]", re.IGNORECASE)
_NOTES = re.compile(r'DESCRIPTION(?:;(?:"[^"]*"|[^:"])*)?:(.{1,500})', re.IGNORECASE)  # Their start is kept.

# icalendar keeps the zones that calendars define in one table for the whole process. Outlook calls many
# different zones "Customized Time Zone", so each document gets that table to itself.
_zones_in_use = threading.Lock()


class Series(NamedTuple):
    """An event, with its repeats and the changes to single ones."""

    events: list[Any]
    default_zone: str  # The calendar's, for a time without one.

    @property
    def title(self) -> str:
        return title_of(self.events[0])

    @property
    def repeats(self) -> bool:
        return any("RRULE" in event or "RDATE" in event for event in self.events)

    @property
    def unknown_zone(self) -> str:
        """The name of a zone that neither the calendar defines nor Tact knows."""
        for start in (event["DTSTART"] for event in self.events):
            if isinstance(start.dt, datetime) and start.dt.tzinfo is None and "TZID" in start.params:
                return one_line(start.params["TZID"])
        return ""


@dataclass
class Document:
    names: list[str] = field(default_factory=list)  # Of its calendars.
    series: list[Series] = field(default_factory=list)
    bad_events: list[str] = field(default_factory=list)  # Their titles.
    bad_lines: list[str] = field(default_factory=list)  # Their first words. The rest could be a secret.


def parse(data: bytes, charset: str | None = None) -> Document:
    """Read a document. It is in UTF-8, unless a byte-order mark or its server's `charset` says otherwise."""
    document = Document()
    for parts in _calendars(_lines(data, charset)):
        with own_zones():
            _add_calendar(document, parts)
    return document


@contextmanager
def own_zones() -> Iterator[None]:
    """Give one document the table of zones to itself."""
    with _zones_in_use:
        tzp.use_default()
        yield


def uid_in(content: str) -> str:
    """Return the UID of a server's document, which holds one event or series."""
    lines = (line for line in _lines(content.encode(), None) if line.upper().startswith("UID:"))
    return str(icalendar.vText.from_ical(next(lines, "")[len("UID:") :]))


def title_of(event: Any) -> str:
    return str(event.get("SUMMARY", ""))


def _lines(data: bytes, charset: str | None) -> list[str]:
    # Some programs fold a long line in the middle of a character, which has to be whole to be decoded.
    data = re.sub(rb"(?<![\r\n])[\r\n]+[ \t](?=[\x80-\xbf])", b"", data)
    text, _ = webencodings.decode(data, webencodings.lookup(charset or "") or webencodings.UTF8)
    text = re.sub(r"[\r\n]+", "\n", text.replace("\ufeff", "").strip())
    return list(filter(None, (line.rstrip(" \t") for line in re.sub(r"\n[ \t]", "", text).split("\n"))))


def _calendars(lines: list[str]) -> Iterator[dict[str, list[list[str]]]]:
    """For each calendar, the lines of its parts, by kind. A part that lacks its END stops at the next."""
    if not any(line.upper() == "BEGIN:VCALENDAR" for line in lines):
        if not lines:
            raise SourceError(tr("The calendar file is empty. Export it again, or check the address."))
        if "\0" in lines[0]:
            raise SourceError(tr("The calendar is not UTF-8 text. Export it again, or save it as UTF-8."))
        raise ValueError("It is no calendar.")
    parts: dict[str, list[list[str]]] = defaultdict(list)
    current: list[str] = []
    for line in lines:
        edge, _, name = line.upper().partition(":")
        if edge == "BEGIN" and name in _PARTS:
            current = []
            parts[name].append(current)
        elif edge == "END" and name == "VCALENDAR":
            yield parts
            parts, current = defaultdict(list), []
        elif edge == "END" and name in _PARTS:
            current = parts["VCALENDAR"][-1] if parts["VCALENDAR"] else []
        else:
            current.append(line)
    if any(parts.values()):  # To take its start for the whole would remove the later events from the agenda.
        raise SourceError(tr("The calendar is cut short: it has no END:VCALENDAR. Export it again."))


def _add_calendar(document: Document, parts: dict[str, list[list[str]]]) -> None:
    header = {}
    for line in (line for lines in parts["VCALENDAR"] for line in lines):
        if match := _PROPERTY.fullmatch(line):
            header[match[1].upper()] = match[2]
        else:
            document.bad_lines.append(_first_word(line))
    document.names.append(header.get("X-WR-CALNAME", ""))
    for lines in parts["VTIMEZONE"]:
        with suppress(Exception):  # The events in that zone are then named for having an unknown one.
            _component("VTIMEZONE", [line for line in lines if _PROPERTY.fullmatch(line)])
    default_zone = header.get("X-WR-TIMEZONE", "")
    if default_zone and tzp.timezone(default_zone) is None:
        document.bad_lines.append("X-WR-TIMEZONE")
        default_zone = ""
    by_uid = defaultdict(list)
    for number, lines in enumerate(parts["VEVENT"]):
        if event := _event(document, lines):
            by_uid[str(event.get("UID", "")) or number].append(event)
    document.series += [Series(its, default_zone) for events in by_uid.values() for its in _apart(events)]


def _apart(events: list[Any]) -> list[list[Any]]:
    """Split the events of one UID into series. Some programs give the same UID to unrelated events.

    An event is an old version of another only if that one has a higher SEQUENCE, and its title or its start.
    """
    mains = [event for event in events if "RECURRENCE-ID" not in event]
    if len(mains) < 2:
        return [events]
    newest: dict[object, int] = {}
    for event in mains:
        for trait in (title_of(event), event.start):
            newest[trait] = max(newest.get(trait, 0), _sequence(event))
    series = [
        [event] for event in mains if _sequence(event) >= max(newest[title_of(event)], newest[event.start])
    ]
    repeating = [its for its in series if "RRULE" in its[0] or "RDATE" in its[0]] or series
    by_title = {title_of(its[0]): its for its in repeating}
    for change in (event for event in events if "RECURRENCE-ID" in event):
        by_title.get(title_of(change), repeating[0]).append(change)
    return series


def _sequence(event: Any) -> int:
    number = event.get("SEQUENCE")
    return max(number, 0) if isinstance(number, int) else 0


def _event(document: Document, lines: list[str]) -> Any:
    """None if it has no start that can be read."""
    lines = list(_without_subcomponents(lines))
    own = [line for line in lines if not _BULKY.match(line)]
    document.bad_lines += [_first_word(line) for line in own if not _PROPERTY.fullmatch(line)]
    try:
        event = _component("VEVENT", own)
        event.start  # noqa: B018  It raises if it is missing or broken.
    except Exception:
        titles = (line.partition(":")[2] for line in own if line.upper().startswith("SUMMARY"))
        document.bad_events.append(next(titles, ""))
        return None
    if notes := next(filter(None, map(_NOTES.match, lines)), None):
        text = re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nN" else escape[1], notes[1])
        event["DESCRIPTION"] = text if notes.end() == len(notes.string) else f"{text}…"
    return event


def _without_subcomponents(lines: list[str]) -> Iterator[str]:
    """Tact has no use for an event's alarms, and a fault in one would take the event with it."""
    inside = False
    for line in lines:
        if line.upper().startswith(("BEGIN:", "END:")):
            inside = line.upper().startswith("BEGIN:")
        elif not inside:
            yield line


def _component(name: str, lines: list[str]) -> Any:
    return icalendar.Component.from_ical("\n".join([f"BEGIN:{name}", *lines, f"END:{name}"]))


def _first_word(line: str) -> str:
    return one_line(re.split(r"[\s/=?]", line)[0], 30)
