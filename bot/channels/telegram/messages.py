"""What a Telegram message holds, in the terms of an `Input`."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from telegram import Audio, Document, Message, PhotoSize, Update, VideoNote, Voice
from telegram.constants import FileSizeLimit
from telegram.error import TelegramError
from telegram.ext import filters

from bot.channels.files import Attachment
from bot.channels.telegram import plain_text
from core.actions.edits import EDITABLE_FOR
from core.events import MAX_AUDIO, Place
from core.models import speech

DOWNLOAD_SECONDS = 20


def needs_answer(album: Sequence[Message], answered_album: str | None) -> bool:
    """All content does, even of an unknown kind, but for a notice and the late rest of an album."""
    if any(plain_text.of(one) or _has_more_than_words(one) for one in album):
        return True
    is_late = answered_album is not None and album[0].media_group_id == answered_album
    return not (is_late or _is_notice(album[0]))


def is_edit_of_words(message: Message) -> bool:
    """Telegram also reports as edits the moves of a live location, ticks, and reactions to old messages."""
    is_recent = (message.edit_date or message.date) - message.date < EDITABLE_FOR
    return (
        is_recent
        and bool(plain_text.of(message))
        and not (message.checklist or _has_more_than_words(message))
    )


def words(album: Sequence[Message]) -> dict[str, Any]:
    """The sender's own text, what they quote or reply to, and whether all of it is someone else's."""
    captioned = [one for one in album if plain_text.of(one)] or album[:1]
    texts, quotes = zip(*map(_own_and_quoted, captioned), strict=True)
    # A venue is a place that they picked from a list, and need not be where they are.
    forwarded = any(one.forward_origin or one.venue or _is_all_quotation(one) for one in captioned)
    return {"text": "\n".join(texts), "quoted": quotes[0], "forwarded": forwarded}


def place(message: Message) -> Place | None:
    location = message.location
    return Place(location.latitude, location.longitude) if location else None


def documents(album: Sequence[Message]) -> list[Attachment]:
    """Return the files, and each photo in its largest size. A GIF is a file too, and no document."""
    files = [one.document for one in album if one.document and not one.animation]
    photos = [one.photo[-1] for one in album if one.photo]
    return [
        *(
            Attachment(file.file_name, file.mime_type, file.file_size, partial(_download, file))
            for file in files
        ),
        *(Attachment(None, "image/jpeg", photo.file_size, partial(_download, photo)) for photo in photos),
    ]


async def audio(message: Message) -> bytes | None:
    """Empty if it is too large, or cannot be fetched."""
    if video := message.video_note:
        fits = (video.file_size or 0) <= FileSizeLimit.FILESIZE_DOWNLOAD
        return await asyncio.to_thread(speech.sound_of, await _download(video)) if fits else b""
    if recording := message.voice or message.audio:
        return await _download(recording) if (recording.file_size or 0) <= MAX_AUDIO else b""
    return None


def _has_more_than_words(message: Message) -> bool:
    return bool(
        documents([message]) or message.voice or message.audio or message.video_note or message.location
    )


async def _download(file: Audio | Document | PhotoSize | VideoNote | Voice) -> bytes:
    with suppress(TelegramError, TimeoutError):
        async with asyncio.timeout(DOWNLOAD_SECONDS):
            return bytes(await (await file.get_file()).download_as_bytearray())
    return b""


def _is_notice(message: Message) -> bool:
    return bool(filters.StatusUpdate.ALL.check_update(Update(0, message)))


def _own_and_quoted(message: Message) -> tuple[str, str | None]:
    text, quotations = plain_text.of(message), plain_text.quotations(message)
    if quotations and not message.forward_origin and not _is_all_quotation(message):
        for quotation in quotations:
            text = text.replace(quotation, " ", 1)
        return text.strip(), "\n".join(quotations)
    return text, plain_text.replied_to(message) or None


def _is_all_quotation(message: Message) -> bool:
    quoted = " ".join(plain_text.quotations(message))
    return bool(quoted) and quoted.split() == plain_text.of(message).split()
