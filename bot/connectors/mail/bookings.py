"""Invitations in iCalendar, and reservations in schema.org's JSON-LD or microdata."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

import icalendar
from dateutil.parser import isoparse

from bot.connectors import calendar, ical
from bot.connectors.occurrences import moment
from core.events import Planned
from core.features.mail import Booking
from core.language.text import digest
from core.profile import DAY
from core.status.defanging import defanged

MOST_DATES = 60  # Of a series.
USUAL_LENGTH = timedelta(hours=1)

# Each list has schema.org's names, and then Gmail's.
_STARTS = ("departureTime", "checkinTime", "checkinDate", "pickupTime", "startTime", "startDate")
_ENDS = ("arrivalTime", "checkoutTime", "checkoutDate", "dropoffTime", "endTime", "endDate")
_FROM = ("departureAirport", "departureStation", "departureBusStop", "departureBoatTerminal")
_TO = ("arrivalAirport", "arrivalStation", "arrivalBusStop", "arrivalBoatTerminal")
_NUMBERS = ("flightNumber", "trainNumber", "busNumber")

Json = dict[str, Any]


def of_invitation(text: str, now: datetime) -> list[Booking]:
    """Read a request or a cancellation, of a whole event or of single dates. A guest's reply is neither."""
    with ical.own_zones():
        document: Any = icalendar.Calendar.from_ical(text)
    method = str(document.get("METHOD", "PUBLISH")).upper()
    if method not in ("REQUEST", "CANCEL", "PUBLISH") or not now.tzinfo:
        return []
    plans = [] if method == "CANCEL" else calendar.read(text.encode(), now).plans or []
    whole = {str(event["UID"]) for event in document.events if "RECURRENCE-ID" not in event}
    found = []
    for event in document.events:
        uid = str(event["UID"])
        base = f"invitation/{digest(uid + str(event.get('ORGANIZER', '')).casefold())}/"
        its = [plan for plan in plans if plan.uid == uid and plan.ends > now][:MOST_DATES]
        if "RECURRENCE-ID" not in event:
            dates = [_taken(plan, base + _stamp(plan.instance)) for plan in its]
            found.append(Booking(base, dates, event.sequence))
        elif uid not in whole:
            own = base + _stamp(moment(event["RECURRENCE-ID"].dt, now.tzinfo))
            starts = moment(event.start, now.tzinfo) if its else None
            found.append(
                Booking(own, [_taken(plan, own) for plan in its if plan.starts == starts], event.sequence)
            )
    return found


def of_reservations(html: str, sender: str, now: datetime) -> list[Booking]:
    if "schema.org" not in html:
        return []

    import extruct

    data = extruct.extract(html, syntaxes=["json-ld", "microdata"], uniform=True, errors="ignore")
    return list(filter(None, (_booking(item, sender, now) for item in _reservations(data))))


def _taken(plan: Planned, uid: str) -> Planned:
    return plan._replace(uid=uid, instance=None, has_guests=False, outside=True)


def _stamp(instance: datetime | None) -> str:
    return f"{instance.astimezone(UTC):%Y%m%dT%H%M}" if instance else ""


def _reservations(value: Any) -> Iterator[Json]:
    if isinstance(value, dict) and str(value.get("@type", "")).endswith("Reservation"):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _reservations(part)


def _booking(reservation: Json, sender: str, now: datetime) -> Booking | None:
    """Only mail from the same domain can change it, and each leg of a journey is one of its own."""
    thing = reservation.get("reservationFor")
    thing = thing if isinstance(thing, dict) else {}
    fields = thing | reservation
    number, start = _first(fields, "reservationId", "reservationNumber"), _first(fields, *_FROM)
    domain = ".".join(sender.rpartition("@")[2].split(".")[-2:])
    identity = number or f"{_name(thing)} {_first(fields, *_STARTS)}"
    uid = f"booking/{digest(f'{domain} {identity}')}/{digest(start) if start else ''}"
    if "cancel" in _first(fields, "reservationStatus").casefold():
        return Booking(uid, [])
    if not (begins := _first(fields, *_STARTS)):
        return None
    starts, all_day = _moment(begins, now), len(begins) <= len("2026-03-02")
    ends = _moment(end, now) + DAY * all_day if (end := _first(fields, *_ENDS)) else starts
    is_stay = ends - starts >= DAY / 2 and not start
    route = f"{start} → {_first(fields, *_TO)}" if start else _name(thing)
    subject = " ".join(
        filter(None, [_first(fields, "airline", "provider") * bool(start), _first(fields, *_NUMBERS), route])
    )
    plan = Planned(
        defanged(subject or _first(fields, "provider", "rentalCompany") or domain),
        starts,
        ends if ends > starts else starts + (DAY if all_day else USUAL_LENGTH),
        all_day,
        busy=not (all_day or is_stay),
        ask_after=False,
        place=defanged(start or _first(fields, "location", "pickupLocation", "address")),
        notes=defanged(number),
        outside=True,
        uid=uid,
    )
    return Booking(uid, [plan])


def _first(fields: Json, *keys: str) -> str:
    return next(filter(None, (_name(fields.get(key)) for key in keys)), "")


def _name(value: Any) -> str:
    if isinstance(value, dict):
        return _first(value, "name", "iataCode", "streetAddress", "addressLocality", "@id")
    return str(value).strip() if isinstance(value, str | int) else ""


def _moment(text: str, now: datetime) -> datetime:
    """A time without an offset is on the user's clock."""
    when = isoparse(text)
    return (when if when.tzinfo else when.replace(tzinfo=now.tzinfo)).astimezone(UTC)
