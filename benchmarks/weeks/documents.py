"""A week's calendar, feeds and forecast at a given moment, in the formats of the real services."""

import math
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from xml.sax.saxutils import escape

import icalendar

from benchmarks.weeks.week import DAY, DAYS, Event, Series, Week

HOUR = timedelta(hours=1)
RAIN = 2.6  # Millimetres in each hour of a spell.
UNITS = {
    "temperature_2m": "°C",
    "precipitation": "mm",
    "precipitation_probability": "%",
    "snowfall": "cm",
    "wind_gusts_10m": "km/h",
}


def calendar(week: Week, now: datetime) -> bytes:
    whole = icalendar.Calendar(version="2.0", prodid="-//Simulated week//EN")
    whole.add("x-wr-calname", week.address)
    entries = [_series(one) for one in week.weekly] + [_event(week, one, now) for one in week.events]
    for number, entry in enumerate(entries):
        if entry is not None:
            entry.add("uid", f"{number}@week{week.number}.example")
            entry.add("dtstamp", now.astimezone(UTC))  # As Google's export has it.
            whole.add_component(entry)
    return whole.to_ical()


def _entry(**fields: object) -> icalendar.Event:
    entry = icalendar.Event()
    for name, value in fields.items():
        if value:
            entry.add(name, value)
    return entry


def _series(series: Series) -> icalendar.Event:
    start, end = (moment - 56 * DAY for moment in series.spans[0])
    days = [DAYS[span.start.weekday()][:2].upper() for span in series.spans]
    return _entry(summary=series.title, dtstart=start, dtend=end, rrule={"freq": "weekly", "byday": days})


def _event(week: Week, event: Event, now: datetime) -> icalendar.Event | None:
    if event.added and now < event.added:
        return None
    moved = bool(event.moved and event.moved[0] <= now)
    cancelled = bool(event.cancelled and event.cancelled <= now)
    start, end = event.moved[1] if moved else event.at
    if end - start == DAY:
        start, end = (one.date().replace(year=one.year - 3 * event.yearly) for one in (start, end))
    entry = _entry(
        summary=event.title,
        dtstart=start,
        dtend=end,
        location=event.where,
        description=event.note,
        rrule=event.yearly and {"freq": "yearly"},
        sequence=moved + cancelled,
        status="CANCELLED" if cancelled else "CONFIRMED",
    )
    if event.declined:
        entry.add("organizer", "mailto:host@elsewhere.example")
        entry.add("attendee", "mailto:host@elsewhere.example", {"PARTSTAT": "ACCEPTED"})
        entry.add("attendee", f"mailto:{week.address}", {"PARTSTAT": "DECLINED"})
    return entry


def feed(week: Week, number: int, now: datetime) -> bytes:
    """The second feed is Atom, and the others are RSS."""
    name, site, entries = escape(week.feeds[number]), week.site(number), ""
    for item in sorted(week.items, key=lambda one: one.at, reverse=True):
        if item.feed != number or item.at > now:
            continue
        title, summary = escape(item.title), escape(item.summary)
        link, at = week.link(item), item.published or item.at
        entries += (
            f'<entry><title>{title}</title><link href="{link}"/><id>{link}</id>'
            f"<updated>{at.isoformat()}</updated><summary>{summary}</summary></entry>"
            if number == 1
            else f"<item><title>{title}</title><link>{link}</link><guid>{link}</guid>"
            f"<pubDate>{format_datetime(at)}</pubDate><description>{summary}</description></item>"
        )
    body = (
        f'<feed xmlns="http://www.w3.org/2005/Atom"><title>{name}</title><id>{site}/</id>'
        f'<link href="{site}/"/>{entries}</feed>'
        if number == 1
        else f'<rss version="2.0"><channel><title>{name}</title><link>{site}/</link>{entries}</channel></rss>'
    )
    return f'<?xml version="1.0" encoding="utf-8"?>{body}'.encode()


def hours(week: Week) -> dict[datetime, tuple[float, ...]]:
    """The values of `UNITS`, from the day before the week to three days after it. They never change."""
    first = (week.midnights[0] - DAY).astimezone(UTC).replace(minute=0)
    return {at: _weather(week, at) for at in (first + HOUR * count for count in range(11 * 24))}


def _weather(week: Week, at: datetime) -> tuple[float, ...]:
    local, (low, high) = at.astimezone(week.midnights[0].tzinfo), week.degrees
    degrees = round(low + (high - low) * (1 + math.cos((local.hour - 15) * math.pi / 12)) / 2, 1)
    spells = {one.kind for one in week.weather if one.span.start <= at <= one.span.end}
    if "frost" in spells:
        return -4.0, 0.0, 0, 0.0, 9.0
    if "rain" in spells:
        return degrees, RAIN, 90, 0.0, 31.0
    return degrees, 0.0, 5 * (local.day % 4), 0.0, 14.0 + 3 * (local.day % 5)


def forecast(week: Week, unix_time: bool = False) -> dict[str, object]:
    rows = hours(week)
    times = [int(at.timestamp()) if unix_time else f"{at:%Y-%m-%dT%H:%M}" for at in rows]
    latitude, longitude = map(float, week.place.split(","))
    return {
        "latitude": latitude,
        "longitude": longitude,
        "utc_offset_seconds": 0,
        "timezone": "GMT",
        "timezone_abbreviation": "GMT",
        "hourly_units": {"time": "unixtime" if unix_time else "iso8601"} | UNITS,
        "hourly": {"time": times} | dict(zip(UNITS, zip(*rows.values(), strict=True), strict=True)),
    }
