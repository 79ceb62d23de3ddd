"""A calendar file that is sent in chat."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from core.events import CalendarFile
from core.features.sources.setups import SourceError
from core.language.i18n import speaking, tr
from core.store.tables import User

MAX_CALENDAR = 1_000_000  # Bytes. It is read before the next message is.


class Attachment(NamedTuple):
    name: str | None
    media_type: str | None
    size: int | None
    download: Callable[[], Awaitable[bytes]]  # It gives no bytes if it fails.

    @property
    def is_calendar(self) -> bool:
        named_so = (self.name or "").casefold().endswith((".ics", ".ical"))
        return named_so or (self.media_type or "").startswith("text/calendar")


async def calendar_in(attachments: Sequence[Attachment], user: User, now: datetime) -> CalendarFile | None:
    """The events of all the calendar files among them."""
    files = [one for one in attachments if one.is_calendar]
    if not files:
        return None
    fits = sum(one.size or 0 for one in files) <= MAX_CALENDAR
    contents = [await one.download() for one in files] if fits else None
    with speaking(lambda: user.language):
        if contents is None:
            text = tr("That file is over 1 MB. For a whole calendar, use /source calendar.")
            return CalendarFile([], [text])
        local = now.astimezone(ZoneInfo(user.profile["timezone"]))
        read = [await asyncio.to_thread(_read, one, local) for one in contents]
    return CalendarFile([plan for one in read for plan in one.plans], [f for one in read for f in one.flaws])


def _read(data: bytes, now: datetime) -> CalendarFile:
    from bot.connectors import calendar

    if not data:
        return CalendarFile([], [tr("That file is empty, or I could not fetch it. Please send it again.")])
    try:
        report = calendar.read(data, now)
    except SourceError as error:
        return CalendarFile([], [str(error)])
    except ValueError:
        return CalendarFile([], [tr("That file is no calendar. Export it again, as iCalendar (.ics).")])
    return CalendarFile(list(report.plans or ()), report.flaws.all(now.date()))
