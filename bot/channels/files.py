"""The files that are sent in chat: calendars and contacts for the agenda, and any other as a document."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from bot.connectors import files
from core.errors import InputError, SourceError
from core.events import CalendarFile, Upload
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
        return self._is((".ics", ".ical"), ("text/calendar",))

    @property
    def is_contacts(self) -> bool:
        return self._is((".vcf", ".vcard"), ("text/vcard", "text/x-vcard"))

    def _is(self, endings: tuple[str, ...], types: tuple[str, ...]) -> bool:
        return (self.name or "").casefold().endswith(endings) or (self.media_type or "").startswith(types)


async def contents(attachments: Sequence[Attachment], user: User, now: datetime) -> dict[str, Any]:
    """Return what they hold, as fields of an `Input`. Calendars and contacts go before any other file."""
    local = now.astimezone(ZoneInfo(user.profile["timezone"]))
    with speaking(lambda: user.language):
        if dated := [file for file in attachments if file.is_calendar or file.is_contacts]:
            return {"calendar": await _events(dated, local)}
        return {"upload": await _document(attachments)} if attachments else {}


def on_disk(path: str, user: User, now: datetime) -> dict[str, Any]:
    """Do as `contents` does, for a file on this machine."""
    file = Path(path).expanduser()

    async def download() -> bytes:
        return file.read_bytes()

    with suppress(OSError, ValueError):
        if file.is_file():
            return asyncio.run(
                contents([Attachment(file.name, None, file.stat().st_size, download)], user, now)
            )
    raise InputError("file: it cannot be read; check its path and permissions")


async def _document(attachments: Sequence[Attachment]) -> Upload:
    try:
        if sum(file.size or 0 for file in attachments) > files.MAX_BYTES:
            raise files.too_large()
        read = [
            await asyncio.to_thread(files.read, file.name or "", await file.download())
            for file in attachments
        ]
        return files.joined(read)
    except SourceError as error:
        return Upload(trouble=str(error))


async def _events(attachments: Sequence[Attachment], now: datetime) -> CalendarFile:
    if sum(file.size or 0 for file in attachments if file.is_calendar) > MAX_CALENDAR:
        return CalendarFile([], [tr("That file is over 1 MB. For a whole calendar, use /source calendar.")])
    if sum(file.size or 0 for file in attachments) > files.MAX_BYTES:
        return CalendarFile([], [str(files.too_large())])
    read = [await asyncio.to_thread(_read, file, await file.download(), now) for file in attachments]
    return CalendarFile([plan for one in read for plan in one.plans], [f for one in read for f in one.flaws])


def _read(file: Attachment, data: bytes, now: datetime) -> CalendarFile:
    from bot.connectors import calendar, vcards

    if not data:
        return CalendarFile([], [tr("That file is empty, or I could not fetch it. Please send it again.")])
    try:
        if file.is_contacts:
            plans = vcards.birthdays(data, now)
            return CalendarFile(plans, [] if plans else [tr("None of those contacts has a birthday.")])
        report = calendar.read(data, now)
    except SourceError as error:
        return CalendarFile([], [str(error)])
    except ValueError:
        return CalendarFile([], [tr("That file is no calendar. Export it again, as iCalendar (.ics).")])
    return CalendarFile(list(report.plans or ()), report.flaws.all(now.date()))
