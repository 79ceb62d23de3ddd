"""What a Telegram message holds, in the terms of an `Input`."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from telegram import Audio, Document, Message, MessageEntity, VideoNote, Voice
from telegram.constants import FileSizeLimit
from telegram.error import TelegramError

from bot.channels.files import Attachment
from core.actions.edits import EDITABLE_FOR
from core.events import MAX_AUDIO, Place
from core.models import speech

DOWNLOAD_SECONDS = 20


def needs_answer(album: Sequence[Message], answered_album: str | None) -> bool:
    """A notice such as "message pinned" needs none, nor does the late rest of an album."""
    if any(one.text or one.caption or _has_more_than_words(one) for one in album):
        return True
    is_late = answered_album is not None and album[0].media_group_id == answered_album
    return bool(album[0].effective_attachment) and not is_late


def is_edit_of_words(message: Message) -> bool:
    """Telegram also reports as edits the moves of a live location, and reactions to old messages."""
    is_recent = (message.edit_date or message.date) - message.date < EDITABLE_FOR
    return is_recent and bool(message.text or message.caption) and not _has_more_than_words(message)


def words(album: Sequence[Message]) -> dict[str, Any]:
    """The sender's own text, what they quote or reply to, and whether all of it is someone else's."""
    captioned = [one for one in album if one.text or one.caption] or album[:1]
    texts, quotes = zip(*map(_own_and_quoted, captioned), strict=True)
    # A venue is a place that they picked from a list, and need not be where they are.
    forwarded = any(one.forward_origin or one.venue or _is_all_quotation(one) for one in captioned)
    return {"text": "\n".join(texts), "quoted": quotes[0], "forwarded": forwarded}


def place(message: Message) -> Place | None:
    location = message.location
    return Place(location.latitude, location.longitude) if location else None


def documents(album: Sequence[Message]) -> list[Attachment]:
    files = [one.document for one in album if one.document]
    return [Attachment(one.file_name, one.mime_type, one.file_size, partial(_download, one)) for one in files]


async def audio(message: Message) -> bytes | None:
    """Empty if it is too large, or cannot be fetched."""
    if video := message.video_note:
        fits = (video.file_size or 0) <= FileSizeLimit.FILESIZE_DOWNLOAD
        return await asyncio.to_thread(speech.sound_of, await _download(video)) if fits else b""
    if recording := message.voice or message.audio:
        return await _download(recording) if (recording.file_size or 0) <= MAX_AUDIO else b""
    return None


def _has_more_than_words(message: Message) -> bool:
    has_calendar = any(one.is_calendar for one in documents([message]))
    return has_calendar or bool(message.voice or message.audio or message.video_note or message.location)


async def _download(file: Audio | Document | VideoNote | Voice) -> bytes:
    with suppress(TelegramError, TimeoutError):
        async with asyncio.timeout(DOWNLOAD_SECONDS):
            return bytes(await (await file.get_file()).download_as_bytearray())
    return b""


def _own_and_quoted(message: Message) -> tuple[str, str | None]:
    text, quotations = message.text or message.caption or "", _quotations(message)
    if quotations and not message.forward_origin and not _is_all_quotation(message):
        for quotation in quotations:
            text = text.replace(quotation, " ", 1)
        return text.strip(), "\n".join(quotations)
    if message.quote:  # They replied to a part of a message.
        return text, message.quote.text
    replied = message.reply_to_message
    return text, (replied.text or replied.caption) if replied else None


def _quotations(message: Message) -> list[str]:
    kinds: list[str | None] = [MessageEntity.BLOCKQUOTE, MessageEntity.EXPANDABLE_BLOCKQUOTE]
    return [*message.parse_entities(kinds).values(), *message.parse_caption_entities(kinds).values()]


def _is_all_quotation(message: Message) -> bool:
    quoted = "".join(_quotations(message))
    return bool(quoted) and quoted.split() == (message.text or message.caption or "").split()
