"""A persona's calendar and feed, as files that Tact's own connectors read."""

from datetime import datetime
from email.utils import format_datetime
from pathlib import Path
from xml.sax.saxutils import escape

import icalendar
from pydantic import SecretStr

from bot.lab.simulation.days import START
from bot.lab.simulation.matters import EVENT_LENGTH, Fortnight

ADDRESS = "persona@example.org"


class World:
    def __init__(self, fortnight: Fortnight, folder: Path) -> None:
        self.fortnight = fortnight
        self._calendar_file, self._feed_file = folder / "calendar.ics", folder / "feed.xml"
        self.move_to(START)

    @property
    def settings(self) -> dict[str, SecretStr]:
        return {"calendar": SecretStr(str(self._calendar_file)), "feeds": SecretStr(str(self._feed_file))}

    @property
    def changes(self) -> list[datetime]:
        fortnight = self.fortnight
        return sorted({one.since for one in fortnight.calendar} | {at for at, _ in fortnight.headlines})

    def move_to(self, now: datetime) -> None:
        self._calendar_file.write_bytes(self._calendar(now))
        self._feed_file.write_text(self._feed(now), encoding="utf-8")

    def _calendar(self, now: datetime) -> bytes:
        calendar = icalendar.Calendar.new(uid="persona", name=ADDRESS)
        for title, entry in {one.title: one for one in self.fortnight.calendar if one.since <= now}.items():
            event = icalendar.Event.new(
                uid=title,
                stamp=entry.since,
                summary=title,
                start=entry.starts,
                end=entry.starts + EVENT_LENGTH,
            )
            if entry.declined:
                event.add("attendee", f"mailto:{ADDRESS}", {"PARTSTAT": "DECLINED"})
            calendar.add_component(event)
        return bytes(calendar.to_ical())

    def _feed(self, now: datetime) -> str:
        items = "".join(
            f"<item><title>{escape(headline)}</title><link>https://example.org/{number}</link>"
            f"<pubDate>{format_datetime(at)}</pubDate></item>"
            for number, (at, headline) in enumerate(self.fortnight.headlines)
            if at <= now
        )
        return f'<rss version="2.0"><channel><title>The Gazette</title>{items}</channel></rss>'
